#include "ir/constants.h"

bool ir_lane_bits(const IrInst *value, unsigned lane, uint64_t *bits)
{
    if (!ir_is_vector(value->type))
        return ir_scalar_bits(value, bits);
    if (value->op == SpvOpConstantComposite)
        return lane < value->count && ir_scalar_bits(ir_arg(value, lane), bits);
    *bits = 0;
    return value->op == SpvOpConstantNull;
}

bool ir_constant_is_splat(const IrInst *value, uint64_t *bits)
{
    if (!ir_lane_bits(value, 0, bits))
        return false;
    for (unsigned lane = 1; lane < ir_lane_count(value->type); lane++) {
        uint64_t other;
        if (!ir_lane_bits(value, lane, &other) || other != *bits)
            return false;
    }
    return true;
}

bool ir_is_float(IrInst *type)
{
    const IrInst *lane = ir_lane_type(type);
    if (lane->op != SpvOpTypeFloat || lane->count != 1)
        return false;
    return ir_word(lane, 0) == 32 || ir_word(lane, 0) == 16 || ir_word(lane, 0) == 64;
}

typedef union {
    _Float16 value;
    uint16_t bits;
} Half;

typedef union {
    float value;
    uint32_t bits;
} Single;

typedef union {
    double value;
    uint64_t bits;
} Double;

double ir_float_from_bits(uint64_t bits, unsigned width)
{
    if (width == 32)
        return (Single){.bits = (uint32_t)bits}.value;
    if (width == 64)
        return (Double){.bits = bits}.value;
    return (Half){.bits = (uint16_t)bits}.value;
}

uint64_t ir_float_to_bits(double value, unsigned width)
{
    if (width == 32)
        return (Single){.value = (float)value}.bits;
    if (width == 64)
        return (Double){.value = value}.bits;
    return (Half){.value = (_Float16)value}.bits;
}

static IrInst *scalar_constant(IrModule *module, IrInst *type, uint64_t bits)
{
    unsigned width = ir_bit_width(type);
    bits &= ir_width_mask(width);
    if (type->op == SpvOpTypeBool)
        return ir_intern(module, bits ? SpvOpConstantTrue : SpvOpConstantFalse, type, 0, nullptr);
    if (type->op == SpvOpTypeInt && ir_word(type, 1))
        bits = (uint64_t)ir_sign_extend(bits, width);
    IrOperand words[] = {{.word = (uint32_t)bits}, {.word = bits >> 32}};
    return ir_intern(module, SpvOpConstant, type, width > 32 ? 2 : 1, words);
}

IrInst *ir_constant_lanes(IrModule *module, IrInst *type, const uint64_t *bits)
{
    if (!ir_is_vector(type))
        return scalar_constant(module, type, bits[0]);
    IrOperand lanes[IR_MAX_LANES];
    for (unsigned i = 0; i < ir_lane_count(type); i++)
        lanes[i].ref = scalar_constant(module, ir_lane_type(type), bits[i]);
    return ir_intern(module, SpvOpConstantComposite, type, ir_lane_count(type), lanes);
}

IrInst *ir_constant(IrModule *module, IrInst *type, uint64_t bits)
{
    uint64_t lanes[IR_MAX_LANES];
    lanes[0] = bits;
    for (unsigned i = 1; i < ir_lane_count(type); i++)
        lanes[i] = bits;
    return ir_constant_lanes(module, type, lanes);
}

IrInst *ir_float_constant(IrModule *module, IrInst *type, double value)
{
    return ir_constant(module, type, ir_float_to_bits(value, ir_bit_width(type)));
}

IrInst *ir_uint_constant(IrModule *module, uint32_t value)
{
    return scalar_constant(module, ir_uint_type(module), value);
}

IrInst *ir_null(IrModule *module, IrInst *type)
{
    if (ir_is_scalar(ir_lane_type(type)) && ir_bit_width(type) <= 64)
        return ir_constant(module, type, 0);
    return ir_intern(module, SpvOpConstantNull, type, 0, nullptr);
}

IrInst *ir_undef(IrModule *module, IrInst *type)
{
    return ir_intern(module, SpvOpUndef, type, 0, nullptr);
}
