/* Integer and Boolean arithmetic on specialization constants is done once, when the pipeline is
 * made, so it becomes a specialization constant itself. */
#include "ir/fold/fold.h"

static bool is_plain_scalar(const IrInst *type)
{
    return type->op == SpvOpTypeBool || (type->op == SpvOpTypeInt && ir_word(type, 0) == 32);
}

/* It would then run on every path, so no values may make it undefined. */
static bool is_total(const IrInst *inst)
{
    uint64_t bits = 0;
    switch (inst->op) {
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
    case SpvOpBitwiseAnd:
        return true;
    case SpvOpUDiv:
    case SpvOpUMod:
        return ir_scalar_bits(ir_arg(inst, 1), &bits) && bits;
    case SpvOpShiftRightLogical:
    case SpvOpShiftLeftLogical:
        return ir_scalar_bits(ir_arg(inst, 1), &bits) && bits < 32;
    default:
        return inst->op >= SpvOpLogicalEqual && inst->op <= SpvOpSLessThanEqual;
    }
}

IrInst *ir_fold_specialization(IrModule *module, const IrInst *inst)
{
    if (!is_plain_scalar(inst->type) || !is_total(inst) || inst->flags & IR_DECORATED)
        return nullptr;
    IrOperand args[4] = {{.word = inst->op}};
    for (unsigned i = 0; i < inst->count; i++) {
        IrInst *operand = args[i + 1].ref = ir_arg(inst, i);
        if (!(ir_effects(operand) & IR_DECLARES_CONSTANT) || !is_plain_scalar(operand->type))
            return nullptr;
    }
    IrInst *constant = ir_intern(module, SpvOpSpecConstantOp, inst->type, inst->count + 1, args);
    constant->id_mask = (uint16_t)~1U;
    return constant;
}
