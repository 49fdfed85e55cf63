/* Splits a composite variable into one variable for each part, along the paths that are used.
 *
 *   S s; s.a = x; y = s.b[i];   =>   float s_a; float s_b[4]; s_a = x; y = s_b[i];
 *
 * A part with a run-time index stays whole, but no longer keeps its neighbours in memory. */
#include "ir/debug.h"
#include "ir/memory.h"
#include "passes/promote/promote.h"

enum { ALWAYS_SPLIT = 32, MAX_MEMBERS = 65000, COPIES_PER_ACCESS = 8 };

typedef struct Part Part;
struct Part {
    IrInst *type, *variable;
    Part *members;                      /* Made on first use. */
    uint32_t loads, stores;             /* Of the part as a whole. */
    uint32_t inner_loads, inner_stores; /* Of anything inside. */
    bool is_indexed;                    /* At run time. */
    bool holds_indexed, is_split;
    bool is_read;
};

typedef struct {
    IrModule *module;
    IrFunction *function;
    uint32_t stamp; /* On variables and their access chains; `data` is the variable's Part. */
    IrInstVector accesses, chains;
    uint32_t max_members;
    uint64_t parts;   /* So far. */
    IrInst *original; /* The variable being rewritten. */
} Splitter;

static bool can_split(const IrInst *type)
{
    uint32_t count = ir_member_count(type);
    return count && count <= MAX_MEMBERS && !ir_is_vector(type);
}

/* Many long arrays with a few accesses each must not cost more memory than the module does. */
static bool can_afford(const Splitter *splitter, const Part *part)
{
    return part->members || (can_split(part->type) &&
                             (ir_member_count(part->type) <= ALWAYS_SPLIT ||
                              splitter->parts < (uint64_t)MAX_MEMBERS + splitter->module->size));
}

static Part *members_of(Splitter *splitter, Part *part)
{
    if (!part->members) {
        uint32_t count = ir_member_count(part->type);
        splitter->parts += count;
        part->members = ir_new(splitter->module->scratch, Part, count);
        for (uint32_t i = 0; i < count; i++)
            part->members[i].type = ir_member_type(part->type, i);
    }
    return part->members;
}

static Part *root_part(const Splitter *splitter, const IrInst *pointer)
{
    return pointer->stamp == splitter->stamp ? pointer->data : nullptr;
}

/* `pins` is for a use that needs the pointer itself. */
static void record_access(Splitter *splitter, const IrInst *pointer, bool is_store, bool pins)
{
    Part *part = root_part(splitter, pointer), *trail[MAX_ACCESS_DEPTH];
    AccessPath path;
    unsigned depth = 0;
    if (!find_access_path(pointer, &path)) {
        part->is_indexed = true;
        return;
    }
    for (uint32_t member; depth < path.count; depth++) {
        bool is_fixed = is_member_index(part->type, path.indices[depth].ref, &member);
        if (!is_fixed || !can_afford(splitter, part)) {
            pins |= !is_fixed || !ir_is_vector(part->type);
            break;
        }
        trail[depth] = part;
        part = &members_of(splitter, part)[member];
    }
    part->is_indexed |= pins;
    (*(is_store ? &part->stores : &part->loads))++;
    while (depth--) {
        trail[depth]->holds_indexed |= pins;
        (*(is_store ? &trail[depth]->inner_stores : &trail[depth]->inner_loads))++;
    }
}

static void record_operands(Splitter *splitter, IrInst *inst)
{
    bool is_access = false;
    ir_foreach_id (inst, i) {
        IrInst *operand = ir_arg(inst, i);
        Part *root = root_part(splitter, inst->op == SpvOpPhi ? ir_root(operand) : operand);
        if (!root)
            continue;
        bool is_memory = (inst->op == SpvOpLoad || inst->op == SpvOpStore) && i == 0;
        if (ir_is_chain(inst)) {
            inst->stamp = splitter->stamp;
            inst->data = root;
            ir_push(splitter->module->scratch, splitter->chains, inst);
        } else if (inst->op == IR_DEBUG) {
            is_access = true;
        } else if (is_memory && !(inst->flags & IR_ORDERED)) {
            record_access(splitter, operand, inst->op == SpvOpStore, false);
            is_access = true;
        } else if (ir_pointee(operand->type)->op == SpvOpTypeRayQueryKHR && inst->op != SpvOpPhi) {
            record_access(splitter, operand, false, true);
            is_access = true;
        } else {
            root->is_indexed = true;
        }
    }
    if (is_access)
        ir_push(splitter->module->scratch, splitter->accesses, inst);
}

/* `loads` and `stores` count the accesses to whole parts around this one. */
static void decide(Splitter *splitter, Part *part, uint64_t loads, uint64_t stores, unsigned depth)
{
    loads += part->loads;
    stores += part->stores;
    part->is_read = loads || part->inner_loads;
    uint32_t count = ir_member_count(part->type);
    if (part->is_indexed || !can_afford(splitter, part) || depth == MAX_ACCESS_DEPTH ||
        count > splitter->max_members)
        return;
    bool changes = part->inner_stores || (stores > 1 && ir_is_aggregate(part->type));
    uint64_t inner = (uint64_t)part->inner_loads + part->inner_stores;
    if (part->type->flags & IR_OPAQUE)
        part->is_split = changes || part->holds_indexed;
    else if (part->members && (changes || part->holds_indexed))
        part->is_split =
            count <= ALWAYS_SPLIT || count * (loads + stores) <= COPIES_PER_ACCESS * inner;
    for (uint32_t i = 0; part->is_split && i < count; i++)
        decide(splitter, &members_of(splitter, part)[i], loads, stores, depth + 1);
}

static IrInst *variable_of(Splitter *splitter, Part *part)
{
    if (!part->variable) {
        part->variable = ir_new_variable(splitter->module, splitter->function, part->type);
        part->variable->location = splitter->original->location;
        if (part->type->op != SpvOpTypeStruct && ir_lane_type(part->type)->op != SpvOpTypeBool)
            part->variable->flags = splitter->original->flags & IR_RELAXED;
        if (!(splitter->original->flags & IR_DECORATED))
            part->variable->notes = splitter->original->notes;
    }
    return part->variable;
}

static IrInst *load_part(Splitter *splitter, const IrBuilder *builder, Part *part)
{
    if (!part->is_split)
        return ir_build_load(builder, variable_of(splitter, part));
    uint32_t count = ir_member_count(part->type);
    IrInst *whole = ir_new_inst(splitter->module, SpvOpCompositeConstruct, part->type, count);
    for (uint32_t i = 0; i < count; i++)
        whole->args[i].ref = load_part(splitter, builder, &part->members[i]);
    return ir_emit(builder, whole);
}

static void store_part(Splitter *splitter, const IrBuilder *builder, Part *part, IrInst *value)
{
    if (!part->is_split) {
        ir_build_store(builder, variable_of(splitter, part), value);
        return;
    }
    for (uint32_t i = 0; i < ir_member_count(part->type); i++)
        if (part->members[i].is_read)
            store_part(splitter, builder, &part->members[i], ir_build_extract(builder, value, i));
}

/* Only members that have variables anyway: debug information must not add any. */
static void declare_members(Splitter *splitter, IrInst *declare, const Part *part)
{
    IrModule *module = splitter->module;
    for (uint32_t i = 0; i < ir_member_count(part->type); i++) {
        const Part *member = &part->members[i];
        if (!member->variable && !member->is_split)
            continue;
        IrInst *copy = ir_debug_member(module, declare, member->variable,
                                       IR_ARGS({ir_uint_constant(module, i)}));
        ir_insert(declare->block, declare, copy);
        if (member->is_split)
            declare_members(splitter, copy, member);
    }
    ir_remove(declare);
}

static void rewrite_operand(Splitter *splitter, IrInst *inst, unsigned index)
{
    IrInst *pointer = ir_arg(inst, index);
    Part *part = root_part(splitter, pointer);
    if (!part || !part->is_split)
        return;
    splitter->original = ir_root(pointer);
    if (inst->op == IR_DEBUG) {
        /* The older sets cannot declare a member. */
        if (ir_is_debug_declare(inst) && pointer == splitter->original &&
            ir_is_non_semantic_set(ir_arg(inst, 0)))
            declare_members(splitter, inst, part);
        else
            ir_forget(splitter->module, inst);
        return;
    }
    AccessPath path;
    find_access_path(pointer, &path);
    unsigned depth = 0;
    for (uint32_t member = 0; part->is_split && depth < path.count; depth++) {
        is_member_index(part->type, path.indices[depth].ref, &member);
        part = &part->members[member];
    }
    IrBuilder builder = ir_builder_before(splitter->module, inst);
    if (!part->is_split) {
        inst->args[index].ref = ir_build_chain(&builder, variable_of(splitter, part),
                                               path.count - depth, path.indices + depth);
    } else if (inst->op == SpvOpLoad) {
        ir_replace(inst, load_part(splitter, &builder, part));
    } else {
        store_part(splitter, &builder, part, ir_store_value(inst));
        ir_remove(inst);
    }
}

static void rewrite_inst(Splitter *splitter, IrInst *inst)
{
    for (unsigned i = 0; inst->block && i < inst->count; i++)
        if (ir_is_ref(inst, i))
            rewrite_operand(splitter, inst, i);
}

static bool is_splittable(const IrInst *variable)
{
    return is_plain_variable(variable) && can_split(ir_pointee(variable->type)) &&
           !(variable->flags & IR_READ_ONLY);
}

bool has_splittable_variable(const IrFunction *function)
{
    ir_foreach_inst (&function->variables, variable)
        if (is_splittable(variable))
            return true;
    return false;
}

static bool start_variables(Splitter *splitter)
{
    bool found = false;
    ir_foreach_inst (&splitter->function->variables, variable) {
        IrInst *type = ir_pointee(variable->type);
        if (!is_splittable(variable))
            continue;
        Part *part = ir_new(splitter->module->scratch, Part, 1);
        *part = (Part){.type = type, .stores = ir_initializer(variable) != nullptr};
        variable->stamp = splitter->stamp;
        variable->data = part;
        found = true;
    }
    return found;
}

static bool decide_variables(Splitter *splitter)
{
    bool found = false;
    IrBuilder builder = ir_builder_before(splitter->module, splitter->function->entry->first);
    ir_foreach_inst (&splitter->function->variables, variable) {
        Part *part = root_part(splitter, variable);
        if (part)
            decide(splitter, part, 0, 0, 0);
        if (!part || !part->is_split)
            continue;
        splitter->original = variable;
        if (ir_initializer(variable))
            store_part(splitter, &builder, part, ir_initializer(variable));
        ir_remove(variable);
        found = true;
    }
    return found;
}

static bool split(Splitter *splitter, IrInstVector accesses)
{
    if (!start_variables(splitter))
        return false;
    ir_foreach (accesses, inst)
        record_operands(splitter, inst);
    if (!decide_variables(splitter))
        return false;
    ir_foreach (splitter->accesses, inst)
        if (inst->op != IR_DEBUG)
            rewrite_inst(splitter, inst);
    ir_foreach (splitter->accesses, inst)
        if (inst->op == IR_DEBUG)
            rewrite_inst(splitter, inst);
    ir_foreach (splitter->chains, chain)
        if (root_part(splitter, chain)->is_split)
            ir_remove(chain);
    return true;
}

bool split_variables(IrModule *module, IrFunction *function, IrInstVector accesses,
                     uint32_t max_members)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    bool changed = split(&(Splitter){.module = module,
                                     .function = function,
                                     .stamp = ir_new_stamp(module),
                                     .max_members = max_members},
                         accesses);
    ir_arena_release(module->scratch, mark);
    return changed;
}
