/* Reading and making constants. A specialization constant is never a constant here.
 * Scalars are handled as their bits, zero-extended. */
#ifndef IR_CONSTANTS_H
#define IR_CONSTANTS_H

#include "ir/types.h"

static inline bool ir_is_constant(const IrInst *value)
{
    return (value->op >= SpvOpConstantTrue && value->op <= SpvOpConstantComposite) ||
           value->op == SpvOpConstantNull;
}

static inline uint64_t ir_width_mask(unsigned width)
{
    return width >= 64 ? UINT64_MAX : ((uint64_t)1 << width) - 1;
}

static inline int64_t ir_sign_extend(uint64_t bits, unsigned width)
{
    uint64_t sign = ir_width_mask(width) - (ir_width_mask(width) >> 1);
    return (int64_t)((bits ^ sign) - sign);
}

/* These return false if the value is no constant of that shape. */
static inline bool ir_scalar_bits(const IrInst *value, uint64_t *bits)
{
    if (value->op == SpvOpConstant) {
        *bits = value->args[0].word | (value->count > 1 ? value->args[1].word << 32 : 0);
        *bits &= ir_width_mask(ir_word(value->type, 0));
        return value->count <= 2;
    }
    if (value->op != SpvOpConstantTrue && value->op != SpvOpConstantFalse &&
        value->op != SpvOpConstantNull)
        return false;
    *bits = value->op == SpvOpConstantTrue;
    return ir_is_scalar(value->type);
}

static inline bool ir_is_negative_integer(const IrInst *value)
{
    uint64_t bits;
    return value->op == SpvOpConstant && value->type->op == SpvOpTypeInt &&
           ir_word(value->type, 1) && ir_scalar_bits(value, &bits) &&
           ir_sign_extend(bits, ir_word(value->type, 0)) < 0;
}

bool ir_lane_bits(const IrInst *value, unsigned lane, uint64_t *bits);
bool ir_constant_is_splat(const IrInst *value, uint64_t *bits);

/* A scalar, or a vector whose lanes are all equal. */
static inline bool ir_splat_bits(const IrInst *value, uint64_t *bits)
{
    if (value->op == SpvOpConstant)
        return ir_scalar_bits(value, bits);
    return ir_is_constant(value) && ir_constant_is_splat(value, bits);
}

/* Whether the type is an IEEE float of 16, 32 or 64 bits, or a vector of them. */
bool ir_is_float(IrInst *type);
double ir_float_from_bits(uint64_t bits, unsigned width);
/* Rounds to nearest, ties to even. */
uint64_t ir_float_to_bits(double value, unsigned width);

/* A scalar, or a vector with these bits in each lane. */
IrInst *ir_constant(IrModule *module, IrInst *type, uint64_t bits);
IrInst *ir_constant_lanes(IrModule *module, IrInst *type, const uint64_t *bits);
IrInst *ir_float_constant(IrModule *module, IrInst *type, double value);
IrInst *ir_uint_constant(IrModule *module, uint32_t value);
IrInst *ir_null(IrModule *module, IrInst *type);
IrInst *ir_undef(IrModule *module, IrInst *type);

#endif
