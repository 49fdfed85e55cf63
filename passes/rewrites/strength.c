/* Multiplies by a power of two with a shift.
 *
 *   x * 8   =>   x << 3 */
#include "passes/rewrites/rewrites.h"

void pass_reduce_strength(IrModule *module, IrFunction *function)
{
    ir_foreach_in_function (function, inst) {
        /* A promise not to wrap means something else on a shift. */
        for (unsigned i = 0; i < 2 && inst->op == SpvOpIMul && !(inst->flags & IR_DECORATED); i++) {
            uint64_t factor;
            if (!ir_splat_bits(ir_arg(inst, i), &factor) || __builtin_popcountll(factor) != 1)
                continue;
            IrInst *shift = ir_constant(module, ir_arg(inst, i)->type, __builtin_ctzll(factor));
            ir_rewrite(module, inst, SpvOpShiftLeftLogical, IR_ARGS({ir_arg(inst, !i)}, {shift}));
        }
    }
}
