/* Moves what a loop computes anew in each iteration, from the same operands, ahead of the loop.
 *
 * It then runs even if the loop would not have reached it, so it must be harmless to run. */
#include "ir/cfg.h"
#include "ir/memory.h"
#include "passes/rewrites/rewrites.h"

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
    return loop->dominator &&
           loop->dominator->loop == (loop->header ? loop->header->loop : nullptr);
}

void pass_hoist_invariants(IrModule *module, IrFunction *function)
{
    ir_update_cfg(module, function);
    ir_foreach_in_function (function, inst) {
        IrBlock *place = inst->block;
        if (!place->loop || !ir_is_speculatable(inst))
            continue;
        while (place->loop && has_preheader(place->loop) && is_invariant(inst, place->loop))
            place = place->loop->dominator;
        if (place != inst->block)
            ir_move(place, place->last, inst);
    }
}
