#include "ir/images.h"

enum {
    TAKES_A_VALUE = (SpvImageOperandsMakeTexelVisibleMask * 2 - 1) | SpvImageOperandsOffsetsMask,
};

unsigned ir_image_mask_index(unsigned op)
{
    bool is_dense = op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageWrite;
    bool is_sparse =
        (op >= SpvOpImageSparseSampleImplicitLod && op <= SpvOpImageSparseDrefGather) ||
        op == SpvOpImageSparseRead;
    return is_dense || is_sparse ? ir_opcode_info(op)->plain_count : 0;
}

IrImageOperands ir_image_operands(const IrInst *inst)
{
    IrImageOperands operands = {};
    unsigned at = ir_image_mask_index(inst->op);
    if (at >= inst->count)
        return operands;
    operands.mask = ir_word(inst, at++);
    for (unsigned bit = 0; bit < IR_IMAGE_OPERAND_BITS; bit++) {
        if (!((operands.mask & TAKES_A_VALUE) >> bit & 1))
            continue;
        operands.values[bit] = ir_arg(inst, at++);
        if (bit == SpvImageOperandsGradShift)
            operands.second_gradient = ir_arg(inst, at++);
    }
    return operands;
}

void ir_set_image_operands(IrModule *module, IrInst *inst, const IrImageOperands *operands)
{
    unsigned index = ir_image_mask_index(inst->op), at = index;
    ir_resize(module, inst, index + 2 + __builtin_popcount(operands->mask));
    if (operands->mask)
        inst->args[at++].word = operands->mask;
    for (unsigned bit = 0; bit < IR_IMAGE_OPERAND_BITS; bit++) {
        if (!((operands->mask & TAKES_A_VALUE) >> bit & 1))
            continue;
        inst->args[at++].ref = operands->values[bit];
        if (bit == SpvImageOperandsGradShift)
            inst->args[at++].ref = operands->second_gradient;
    }
    inst->count = at;
    inst->id_mask = ~(1U << index);
}

IrInst *ir_image_type(IrInst *type)
{
    if (type->op == SpvOpTypeSampledImage)
        return type->args[0].ref;
    return type->op == SpvOpTypeImage ? type : nullptr;
}
