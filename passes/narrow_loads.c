/* Loads just the members that are used, where a whole composite was loaded.
 *
 *   s = load p; x = s.a;   =>   x = load p.a;
 *
 * The new loads stand where the old one stood, so they see the same memory. */
#include "ir/cfg.h"
#include "ir/memory.h"
#include "passes/passes.h"

enum { MAX_PATH = 16, WIDE = 16, MAX_WIDTH = 1 << 20 };

typedef struct {
    IrInstVector extracts;
    bool is_used_whole;
} Uses;

/* In vectors and scalars, roughly: a struct's members are not looked into beyond `depth`. */
static uint64_t width_of(const IrInst *type, unsigned depth)
{
    if (!ir_is_aggregate(type) || !depth)
        return type->op == SpvOpTypeMatrix ? ir_member_count(type) : 1;
    uint64_t width = 0;
    if (type->op == SpvOpTypeArray)
        width = ir_member_count(type) * width_of(ir_member_type(type, 0), depth - 1);
    for (unsigned i = 0; type->op == SpvOpTypeStruct && i < type->count && i < 4 * WIDE; i++)
        width += width_of(ir_member_type(type, i), depth - 1);
    return width < MAX_WIDTH ? width : MAX_WIDTH;
}

static bool narrow(IrModule *module, IrInst *load, double share)
{
    const Uses *uses = load->data;
    uint32_t count = uses->extracts.count;
    if (uses->is_used_whole || !count)
        return false;
    /* Each member costs an access chain and a load, in place of an extract. */
    uint64_t width = width_of(load->type, 3);
    if (share > 0 ? share < 1 && count >= share * ir_member_count(load->type)
                  : count > 1 && (width < WIDE || width < (uint64_t)2 * count))
        return false;
    IrBuilder builder = ir_builder_before(module, load);
    builder.flags = (load->flags | ir_pointer(load)->flags) & IR_NON_UNIFORM;
    ir_foreach (uses->extracts, extract) {
        IrOperand indices[MAX_PATH];
        for (unsigned i = 1; i < extract->count; i++)
            indices[i - 1].ref = ir_uint_constant(module, ir_word(extract, i));
        IrInst *pointer = ir_build_chain(&builder, ir_pointer(load), extract->count - 1, indices);
        IrInst *member = ir_build_load(&builder, pointer);
        member->flags |= extract->flags & IR_RELAXED;
        ir_replace(extract, member);
    }
    return true;
}

static void record_uses(IrModule *module, IrInst *inst, uint32_t stamp)
{
    ir_foreach_id (inst, i) {
        const IrInst *operand = ir_arg(inst, i);
        if (operand->stamp != stamp)
            continue;
        Uses *uses = operand->data;
        if (inst->op == SpvOpCompositeExtract && inst->count <= MAX_PATH)
            ir_push(module->scratch, uses->extracts, inst);
        else
            uses->is_used_whole = true;
    }
}

/* The index of a lane costs nothing if the pointer is a chain already. */
static bool is_worth_narrowing(const IrInst *load)
{
    return (ir_is_aggregate(load->type) && width_of(load->type, 2) > 1) ||
           (ir_member_count(load->type) && ir_is_chain(ir_pointer(load)));
}

bool pass_narrow_loads_below(IrModule *module, IrFunction *function, double share)
{
    ir_update_cfg(module, function);
    IrArenaMark mark = ir_arena_mark(module->scratch);
    uint32_t stamp = ir_new_stamp(module);
    IrInstVector loads = {};
    ir_foreach_in_function (function, inst) {
        if (loads.count && inst->op != IR_DEBUG)
            record_uses(module, inst, stamp);
        if (inst->op == SpvOpLoad && is_worth_narrowing(inst) && inst->count == 1 &&
            ir_pointer(inst)->type->op == SpvOpTypePointer && !ir_is_ordered(inst)) {
            inst->stamp = stamp;
            inst->data = ir_new(module->scratch, Uses, 1);
            ir_push(module->scratch, loads, inst);
        }
    }
    bool changed = false;
    ir_foreach (loads, load)
        changed |= narrow(module, load, share);
    ir_arena_release(module->scratch, mark);
    module->edits += changed;
    return changed;
}

bool pass_narrow_loads(IrModule *module, IrFunction *function)
{
    return pass_narrow_loads_below(module, function, 0);
}
