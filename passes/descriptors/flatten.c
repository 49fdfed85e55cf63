/* Gives an array of arrays of resources the single dimension that Vulkan allows.
 *
 *   t[2][3]; t[i][j]   =>   t[6]; t[i * 3 + j] */
#include "ir/cfg.h"
#include "ir/notes.h"
#include "passes/descriptors/variables.h"

/* A pointer to some of the old dimensions. */
typedef struct {
    IrInst *variable;
    IrInst *type;  /* What it pointed to. */
    IrInst *index; /* Counts in units of `type`; null for the variable itself. */
} Slice;

static void mark_slice(IrModule *module, IrInst *pointer, Slice slice, uint32_t stamp)
{
    pointer->stamp = stamp;
    pointer->data = memcpy(ir_new(module->scratch, Slice, 1), &slice, sizeof slice);
}

/* Null unless the type has several dimensions, and the inner ones have fixed lengths. */
static IrInst *flat_type(IrModule *module, IrInst *type)
{
    if (!ir_is_array(type) || !ir_is_array(ir_member_type(type, 0)))
        return nullptr;
    bool is_unbounded = type->op == SpvOpTypeRuntimeArray;
    uint64_t length = is_unbounded ? 1 : ir_member_count(type);
    for (type = ir_member_type(type, 0); ir_is_array(type); type = ir_member_type(type, 0))
        if (!(length *= ir_member_count(type)) || length > UINT32_MAX)
            return nullptr;
    if (is_unbounded)
        return ir_intern(module, SpvOpTypeRuntimeArray, &ir_no_type, IR_ARGS({type}));
    return ir_intern(module, SpvOpTypeArray, &ir_no_type,
                     IR_ARGS({type}, {ir_uint_constant(module, length)}));
}

static void descend(IrBuilder *builder, Slice *slice, IrInst *index)
{
    IrModule *module = builder->module;
    IrInst *type = ir_uint_type(module);
    builder->flags |= index->flags & IR_NON_UNIFORM;
    if (ir_bit_width(index->type) != 32)
        index = ir_build(builder, SpvOpUConvert, type, IR_ARGS({index}));
    if (slice->index) {
        builder->flags |= slice->index->flags & IR_NON_UNIFORM;
        IrInst *length = ir_uint_constant(module, ir_member_count(slice->type));
        IrInst *start = ir_build(builder, SpvOpIMul, type, IR_ARGS({slice->index}, {length}));
        index = ir_build(builder, SpvOpIAdd, type, IR_ARGS({start}, {index}));
    }
    slice->index = index;
    slice->type = ir_member_type(slice->type, 0);
}

static void flatten_chain(IrModule *module, IrInst *chain, uint32_t stamp)
{
    Slice slice = *(Slice *)ir_pointer(chain)->data;
    IrBuilder builder = ir_builder_before(module, chain);
    builder.folds = IR_FOLD_CONSTANTS;
    unsigned at = 1;
    while (at < chain->count && ir_is_array(slice.type))
        descend(&builder, &slice, ir_arg(chain, at++));
    if (ir_is_array(slice.type)) {
        mark_slice(module, chain, slice, stamp);
        ir_remove(chain);
        return;
    }
    memmove(chain->args + 2, chain->args + at, (chain->count - at) * sizeof *chain->args);
    chain->count -= at - 2;
    chain->args[0].ref = slice.variable;
    chain->args[1].ref = slice.index;
}

static void visit(IrModule *module, IrInst *inst, uint32_t stamp)
{
    ir_foreach_id (inst, i) {
        const IrInst *pointer = ir_arg(inst, i);
        if (pointer->stamp != stamp)
            continue;
        if (ir_is_chain(inst) || inst->op == SpvOpCopyObject)
            flatten_chain(module, inst, stamp);
        else if (inst->op == IR_DEBUG)
            ir_remove(inst);
        else
            ir_fail(module, "cannot give %s one dimension: %s uses a whole array of it",
                    ir_display_name(module, ((Slice *)pointer->data)->variable),
                    ir_display_location(module, inst));
        return;
    }
}

void pass_flatten_descriptor_arrays(IrModule *module)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    uint32_t stamp = ir_new_stamp(module);
    bool has_any = false;
    PassBinding place;
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        IrInst *type = ir_pointee(inst->type);
        IrInst *flat = find_binding(inst, &place) ? flat_type(module, type) : nullptr;
        if (!flat)
            continue;
        mark_slice(module, inst, (Slice){inst, type, nullptr}, stamp);
        retype_variable(module, inst, flat);
        has_any = true;
    }
    for (uint32_t i = 0; has_any && i < module->functions.count; i++) {
        ir_update_cfg(module, module->functions.items[i]);
        ir_foreach_in_function (module->functions.items[i], inst)
            visit(module, inst, stamp);
    }
    ir_arena_release(module->scratch, mark);
}
