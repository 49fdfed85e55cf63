/* Moves what a loop computes anew in each iteration, from the same operands, ahead of the loop.
 *
 * It then runs even if the loop would not have reached it, so it must be harmless to run. */
#include "ir/cfg.h"
#include "ir/memory.h"
#include "passes/rewrites/rewrites.h"

/* Not a resource: its descriptor may be unbound where the shader would not have used it. */
static bool is_always_readable(const IrInst *pointer)
{
    for (; ir_is_chain(pointer); pointer = ir_pointer(pointer))
        for (unsigned i = 1; i < pointer->count; i++)
            if (!ir_is_constant(ir_arg(pointer, i)))
                return false;
    return ir_storage(pointer) == SpvStorageClassInput ||
           ir_storage(pointer) == SpvStorageClassPushConstant;
}

static bool may_hoist(const IrInst *inst)
{
    if (inst->type->flags & IR_HOLDS_HANDLE)
        return false;
    if (ir_is_chain(inst))
        return is_always_readable(inst);
    if (inst->op == SpvOpLoad)
        return ir_is_read_only_load(inst) && is_always_readable(ir_pointer(inst));
    return ir_effects(inst) & IR_SPECULATABLE && !(inst->flags & IR_ORDERED);
}

static bool is_invariant(const IrInst *inst, const IrBlock *loop)
{
    ir_foreach_id (inst, i)
        if (!ir_dominates(ir_arg(inst, i)->block, loop->dominator))
            return false;
    return true;
}

/* The block ahead of a loop may lie in another loop that ends there, and would run more often. */
static bool has_preheader(const IrBlock *loop)
{
    return loop->dominator && loop->dominator->loop == (loop->header ? loop->header->loop : NULL);
}

void pass_hoist_invariants(IrModule *module, IrFunction *function)
{
    ir_update_cfg(module, function);
    ir_foreach_in_function (function, inst) {
        IrBlock *place = inst->block;
        if (!place->loop || !may_hoist(inst))
            continue;
        while (place->loop && has_preheader(place->loop) && is_invariant(inst, place->loop))
            place = place->loop->dominator;
        if (place != inst->block)
            ir_move(place, place->last, inst);
    }
}
