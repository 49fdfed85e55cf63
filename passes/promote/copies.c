/* Reads the original in place of a local copy that is written once and never changed.
 *
 *   float t[9] = block.weights; x = t[i];   =>   x = block.weights[i];
 *
 * A copy of a constant becomes a variable with an initializer, one for each constant. */
#include "ir/cfg.h"
#include "ir/memory.h"
#include "passes/promote/promote.h"

enum { MAX_COPY_DEPTH = 6 };

typedef struct {
    IrInst *store;
    IrInstVector loads;
    bool is_blocked;
} Copy;

/* Read-only memory that a value was taken from. */
typedef struct {
    IrInst *root;
    AccessPath path;
    uint16_t flags;
} Source;

static bool are_same_index(const IrInst *a, const IrInst *b)
{
    uint64_t x, y;
    return a == b || (ir_scalar_bits(a, &x) && ir_scalar_bits(b, &y) && x == y);
}

static IrInst *type_at(const Source *source)
{
    IrInst *type = ir_pointee(source->root->type);
    for (unsigned i = 0; i < source->path.count; i++) {
        uint64_t index = 0;
        ir_scalar_bits(source->path.indices[i].ref, &index);
        type = ir_member_type(type, index);
    }
    return type;
}

static bool is_member_of(const Source *member, const Source *whole, uint32_t index)
{
    uint64_t bits;
    unsigned count = whole->path.count;
    if (member->root != whole->root || member->path.count != count + 1 ||
        !ir_scalar_bits(member->path.indices[count].ref, &bits) || bits != index)
        return false;
    for (unsigned i = 0; i < count; i++)
        if (!are_same_index(member->path.indices[i].ref, whole->path.indices[i].ref))
            return false;
    return true;
}

/* Compilers copy between layouts member by member, so a construct can be a copy too. */
static bool find_source(IrModule *module, IrInst *value, Source *source, unsigned depth)
{
    if (value->op == SpvOpLoad) {
        source->root = ir_root(ir_pointer(value));
        source->flags = (value->flags | ir_pointer(value)->flags) & IR_NON_UNIFORM;
        return ir_is_read_only_load(value) && value->count == 1 &&
               source->root->op == SpvOpVariable &&
               find_access_path(ir_pointer(value), &source->path);
    }
    bool is_derived = value->op == SpvOpCopyLogical || value->op == SpvOpCompositeExtract ||
                      (value->op == SpvOpCompositeConstruct && value->count &&
                       value->count == ir_member_count(value->type));
    if (!is_derived || !depth || !find_source(module, ir_arg(value, 0), source, depth - 1))
        return false;
    if (value->op == SpvOpCompositeExtract) {
        if (source->path.count + value->count > MAX_ACCESS_DEPTH)
            return false;
        for (unsigned i = 1; i < value->count; i++)
            source->path.indices[source->path.count++].ref =
                ir_uint_constant(module, ir_word(value, i));
    } else if (value->op == SpvOpCompositeConstruct) {
        if (!source->path.count--)
            return false;
        for (unsigned i = 0; i < value->count; i++) {
            Source member;
            if (!find_source(module, ir_arg(value, i), &member, depth - 1) ||
                !is_member_of(&member, source, i))
                return false;
        }
        /* A struct takes only constant indices, so it cannot stand in for an array. */
        return type_at(source)->op == value->type->op;
    }
    return true;
}

static bool extend(Source *source, const IrInst *load)
{
    AccessPath path;
    if (!find_access_path(ir_pointer(load), &path) ||
        source->path.count + path.count > MAX_ACCESS_DEPTH)
        return false;
    for (unsigned i = 0; i < path.count; i++)
        source->path.indices[source->path.count++] = path.indices[i];
    return type_at(source) == load->type;
}

/* These may be indexed only in ways that a local array does not have to keep to. */
static bool may_index_freely(const Source *source)
{
    uint32_t storage = ir_storage(source->root);
    return storage != SpvStorageClassPushConstant && storage != SpvStorageClassInput;
}

static bool read_original(IrModule *module, const Copy *copy)
{
    Source source;
    if (!find_source(module, ir_store_value(copy->store), &source, MAX_COPY_DEPTH) ||
        !may_index_freely(&source))
        return false;
    ir_foreach (copy->loads, load) {
        Source whole = source;
        if (!extend(&whole, load))
            return false;
    }
    ir_foreach (copy->loads, load) {
        Source whole = source;
        extend(&whole, load);
        IrBuilder builder = ir_builder_before(module, load);
        builder.flags = source.flags | (ir_pointer(load)->flags & IR_NON_UNIFORM);
        load->args[0].ref =
            ir_build_chain(&builder, whole.root, whole.path.count, whole.path.indices);
    }
    ir_remove(copy->store);
    return true;
}

/* The constant is stamped with the variable that holds it. */
static bool make_table(IrModule *module, IrInst *variable, const Copy *copy, uint32_t stamp)
{
    IrInst *constant = copy->store ? ir_store_value(copy->store) : ir_initializer(variable);
    bool changed = !(variable->flags & IR_READ_ONLY);
    if (copy->store)
        ir_remove(copy->store);
    ir_rewrite(module, variable, SpvOpVariable, IR_ARGS(variable->args[0], {constant}));
    variable->flags |= IR_READ_ONLY;
    ir_foreach (copy->loads, load) {
        IrInst *value = constant_at(module, load, constant);
        if (value)
            ir_replace(load, value);
        changed |= value != nullptr;
    }
    if (constant->stamp == stamp && constant->map->flags == variable->flags) {
        ir_replace(variable, constant->map);
        return true;
    }
    constant->stamp = stamp;
    constant->map = variable;
    return changed;
}

static void record_inst(IrModule *module, IrInst *inst, uint32_t stamp)
{
    ir_foreach_id (inst, i) {
        const IrInst *root = ir_root(ir_arg(inst, i));
        if (root->stamp != stamp || ir_is_chain(inst) || inst->op == IR_DEBUG)
            continue;
        Copy *copy = root->data;
        if (inst->op == SpvOpLoad) {
            ir_push(module->scratch, copy->loads, inst);
            copy->is_blocked |= copy->store && !ir_dominates(copy->store->block, inst->block);
        } else if (inst->op == SpvOpStore && !i && root == ir_pointer(inst) && !copy->store &&
                   !copy->loads.count) {
            copy->store = inst;
        } else {
            copy->is_blocked = true;
        }
        copy->is_blocked |= (inst->flags & IR_ORDERED) != 0;
    }
}

bool forward_copies(IrModule *module, IrFunction *function, IrInstVector accesses)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    uint32_t stamp = ir_new_stamp(module), table_stamp = ir_new_stamp(module);
    ir_foreach_inst (&function->variables, variable) {
        variable->stamp = stamp;
        variable->data = ir_new(module->scratch, Copy, 1);
    }
    ir_foreach (accesses, inst)
        record_inst(module, inst, stamp);
    bool changed = false;
    ir_foreach_inst (&function->variables, variable) {
        const Copy *copy = variable->data;
        if (copy->is_blocked || !copy->loads.count || !is_plain_variable(variable))
            continue;
        const IrInst *value = copy->store ? ir_store_value(copy->store) : ir_initializer(variable);
        if (value && ir_is_constant(value) && !(value->type->flags & IR_OPAQUE))
            changed |= make_table(module, variable, copy, table_stamp);
        else if (copy->store)
            changed |= read_original(module, copy);
    }
    ir_arena_release(module->scratch, mark);
    return changed;
}
