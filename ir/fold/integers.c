/* Integer identities, and conversions. Constants of commutative instructions come second. */
#include <stdckdint.h>

#include "ir/fold/fold.h"
#include "ir/numbering.h"

/* SPIR-V lets an operand's signedness differ from the result's. */
static IrInst *same_bits(const IrBuilder *builder, IrInst *inst, IrInst *value)
{
    if (value->type == inst->type)
        return value;
    return ir_become(builder, inst, SpvOpBitcast, IR_ARGS({value}));
}

static IrInst *with_constant(const IrBuilder *builder, IrInst *inst, unsigned op, IrInst *value,
                             uint64_t bits)
{
    return ir_become(builder, inst, op,
                     IR_ARGS({value}, {ir_constant(builder->module, inst->type, bits)}));
}

static bool has_constant(const IrInst *inst, unsigned op, uint64_t *bits)
{
    return inst->op == op && ir_splat_bits(ir_arg(inst, 1), bits);
}

/* The bits that may be set, seen through a few instructions. */
static uint64_t possible_bits(const IrInst *value, unsigned depth)
{
    unsigned width = ir_bit_width(value->type);
    uint64_t all = ir_width_mask(width), bits;
    if (ir_splat_bits(value, &bits))
        return bits;
    if (!depth--)
        return all;
    switch (value->op) {
    case SpvOpBitwiseAnd:
        return possible_bits(ir_arg(value, 0), depth) & possible_bits(ir_arg(value, 1), depth);
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
        return possible_bits(ir_arg(value, 0), depth) | possible_bits(ir_arg(value, 1), depth);
    case SpvOpBitFieldUExtract:
        return ir_scalar_bits(ir_arg(value, 2), &bits) && bits < width ? ir_width_mask(bits) : all;
    case SpvOpSelect:
        return possible_bits(ir_arg(value, 1), depth) | possible_bits(ir_arg(value, 2), depth);
    case SpvOpBitcast:
        return ir_bit_width(ir_arg(value, 0)->type) == width
                   ? possible_bits(ir_arg(value, 0), depth)
                   : all;
    case SpvOpUConvert:
        return possible_bits(ir_arg(value, 0), depth) & all;
    case SpvOpShiftRightLogical:
    case SpvOpShiftLeftLogical:
        if (!ir_splat_bits(ir_arg(value, 1), &bits) || bits >= width)
            return all;
        return value->op == SpvOpShiftLeftLogical
                   ? possible_bits(ir_arg(value, 0), depth) << bits & all
                   : possible_bits(ir_arg(value, 0), depth) >> bits;
    case SpvOpUMod:
        return ir_splat_bits(ir_arg(value, 1), &bits) && bits > 1
                   ? UINT64_MAX >> __builtin_clzll(bits - 1)
                   : all;
    default:
        return all;
    }
}

/* (x op a) op b */
static IrInst *combine_constants(const IrBuilder *builder, IrInst *inst, uint64_t b)
{
    const IrInst *inner = ir_arg(inst, 0);
    unsigned op = inst->op, width = ir_bit_width(inst->type);
    uint64_t a, product;
    if (op == SpvOpIAdd && inner->op == SpvOpISub && ir_splat_bits(ir_arg(inner, 0), &a))
        return ir_become(
            builder, inst, SpvOpISub,
            IR_ARGS({ir_constant(builder->module, inst->type, a + b)}, inner->args[1]));
    if ((op == SpvOpIAdd || op == SpvOpISub) &&
        (has_constant(inner, SpvOpIAdd, &a) || has_constant(inner, SpvOpISub, &a)))
        return with_constant(builder, inst, op, ir_arg(inner, 0), inner->op == op ? a + b : b - a);
    if (!has_constant(inner, op, &a))
        return nullptr;
    IrInst *x = ir_arg(inner, 0);
    switch (op) {
    case SpvOpIMul:
        return with_constant(builder, inst, op, x, a * b);
    case SpvOpBitwiseAnd:
        return with_constant(builder, inst, op, x, a & b);
    case SpvOpBitwiseOr:
        return with_constant(builder, inst, op, x, a | b);
    case SpvOpBitwiseXor:
        return with_constant(builder, inst, op, x, a ^ b);
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return a < width && b < width - a ? with_constant(builder, inst, op, x, a + b) : nullptr;
    case SpvOpUDiv:
        if (ckd_mul(&product, a, b) || !product || product > ir_width_mask(width))
            return nullptr;
        return with_constant(builder, inst, op, x, product);
    default:
        return nullptr;
    }
}

static IrInst *fold_with_constant(const IrBuilder *builder, IrInst *inst, uint64_t constant)
{
    IrInst *x = ir_arg(inst, 0);
    bool is_identity = false, is_zero = false;
    switch (inst->op) {
    case SpvOpBitwiseOr:
        if (constant == ir_width_mask(ir_bit_width(inst->type)))
            return ir_constant(builder->module, inst->type, constant);
        is_identity = !constant;
        break;
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpBitwiseXor:
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightArithmetic:
    case IR_GLSL(UMax):
        is_identity = !constant;
        break;
    case SpvOpShiftRightLogical:
        is_identity = !constant;
        is_zero = !possible_bits(inst, 3);
        break;
    case SpvOpIMul:
        is_identity = constant == 1;
        is_zero = !constant;
        break;
    case SpvOpUDiv:
        is_zero = possible_bits(x, 2) < constant;
        is_identity = constant == 1;
        break;
    case SpvOpSDiv:
        is_identity = constant == 1;
        break;
    case SpvOpUMod:
        is_identity = possible_bits(x, 2) < constant;
        is_zero = constant == 1;
        break;
    case SpvOpSMod:
    case SpvOpSRem:
        is_zero = constant == 1;
        break;
    case SpvOpBitwiseAnd:
        is_identity = !(possible_bits(x, 3) & ~constant);
        is_zero = !(possible_bits(x, 3) & constant);
        break;
    default:
        return nullptr;
    }
    if (is_zero)
        return ir_null(builder->module, inst->type);
    return is_identity ? same_bits(builder, inst, x) : combine_constants(builder, inst, constant);
}

static IrInst *fold_sum(const IrBuilder *builder, IrInst *inst, IrInst *a, IrInst *b)
{
    if (b->op == SpvOpSNegate)
        return ir_become(builder, inst, SpvOpISub, IR_ARGS({a}, b->args[0]));
    if (a->op == SpvOpISub && ir_arg(a, 1) == b)
        return same_bits(builder, inst, ir_arg(a, 0));
    return nullptr;
}

static IrInst *fold_difference(const IrBuilder *builder, IrInst *inst, IrInst *a, IrInst *b)
{
    uint64_t bits;
    if (ir_splat_bits(a, &bits) && !bits)
        return ir_become(builder, inst, SpvOpSNegate, IR_ARGS({b}));
    if (b->op == SpvOpSNegate)
        return ir_become(builder, inst, SpvOpIAdd, IR_ARGS({a}, b->args[0]));
    if (a->op == SpvOpIAdd && (ir_arg(a, 0) == b || ir_arg(a, 1) == b))
        return same_bits(builder, inst, ir_arg(a, ir_arg(a, 0) == b));
    if (b->op == SpvOpISub && ir_arg(b, 0) == a)
        return same_bits(builder, inst, ir_arg(b, 1));
    return nullptr;
}

/* (x + c) op y, where x op y is at hand: the addresses of an unrolled loop share their work. */
static IrInst *move_offset_out(const IrBuilder *builder, IrInst *inst, const IrInst *sum, IrInst *y)
{
    uint64_t offset, factor = 1;
    if (!has_constant(sum, SpvOpIAdd, &offset))
        return nullptr;
    if (inst->op != SpvOpIAdd && inst->op != SpvOpISub && !ir_splat_bits(y, &factor))
        return nullptr;
    if (inst->op == SpvOpShiftLeftLogical) {
        if (factor >= ir_bit_width(inst->type))
            return nullptr;
        factor = (uint64_t)1 << factor;
    }
    IrInst *shared = ir_find_value(builder, inst->op, inst->type, ir_arg(sum, 0), y);
    return shared ? with_constant(builder, inst, SpvOpIAdd, shared, offset * factor) : nullptr;
}

static IrInst *share_work(const IrBuilder *builder, IrInst *inst, IrInst *a, IrInst *b)
{
    unsigned op = inst->op;
    if (op != SpvOpIAdd && op != SpvOpISub && op != SpvOpIMul && op != SpvOpShiftLeftLogical)
        return nullptr;
    IrInst *result = move_offset_out(builder, inst, a, b);
    return result || op != SpvOpIAdd ? result : move_offset_out(builder, inst, b, a);
}

static bool takes_either_sign(unsigned op)
{
    return op == SpvOpIAdd || op == SpvOpISub || op == SpvOpIMul || op == SpvOpSConvert ||
           op == SpvOpUConvert || op == SpvOpConvertSToF || op == SpvOpConvertUToF ||
           (op >= SpvOpShiftRightLogical && op <= SpvOpNot) ||
           (op >= SpvOpIEqual && op <= SpvOpSLessThanEqual);
}

IrInst *ir_drop_sign_casts(const IrBuilder *builder, IrInst *inst)
{
    IrInst *result = nullptr;
    if (builder->module->is_for_transpiler || !takes_either_sign(inst->op))
        return nullptr;
    for (unsigned i = 0; i < inst->count; i++) {
        const IrInst *cast = inst->args[i].ref;
        if (cast->op != SpvOpBitcast)
            continue;
        IrInst *source = ir_arg(cast, 0);
        if (ir_lane_type(source->type)->op == SpvOpTypeInt &&
            !(source->type->flags & IR_STORAGE_ONLY) &&
            ir_bit_width(source->type) == ir_bit_width(cast->type) &&
            !((cast->flags | source->flags) & (IR_RELAXED | IR_NON_UNIFORM))) {
            inst->args[i].ref = source;
            result = inst;
        }
    }
    return result;
}

IrInst *ir_fold_integer(const IrBuilder *builder, IrInst *inst)
{
    if (!(ir_effects(inst) & IR_LANEWISE))
        return nullptr;
    IrInst *a = ir_arg(inst, 0);
    if ((inst->op == SpvOpSNegate || inst->op == SpvOpNot) && a->op == inst->op)
        return same_bits(builder, inst, ir_arg(a, 0));
    if (inst->count != 2)
        return nullptr;
    IrInst *b = ir_arg(inst, 1), *result = nullptr;
    uint64_t constant;
    if (ir_splat_bits(b, &constant))
        result = fold_with_constant(builder, inst, constant);
    if (result || (result = share_work(builder, inst, a, b)))
        return result;
    switch (inst->op) {
    case SpvOpIAdd:
        result = fold_sum(builder, inst, a, b);
        return result ? result : fold_sum(builder, inst, b, a);
    case SpvOpISub:
        return a == b ? ir_null(builder->module, inst->type) : fold_difference(builder, inst, a, b);
    case SpvOpBitwiseXor:
        return a == b ? ir_null(builder->module, inst->type) : nullptr;
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseOr:
    case IR_GLSL(UMin):
    case IR_GLSL(SMin):
    case IR_GLSL(UMax):
    case IR_GLSL(SMax):
        return a == b ? same_bits(builder, inst, a) : nullptr;
    default:
        return nullptr;
    }
}

static bool is_numeric(IrInst *type)
{
    return ir_lane_type(type)->op == SpvOpTypeInt || ir_lane_type(type)->op == SpvOpTypeFloat;
}

IrInst *ir_fold_conversion(const IrBuilder *builder, IrInst *inst)
{
    IrInst *value = ir_arg(inst, 0);
    if (inst->op == SpvOpBitcast && value->type == inst->type)
        return value;
    if (value->op != inst->op || value->flags & IR_DECORATED)
        return nullptr;
    IrInst *source = ir_arg(value, 0);
    if (!is_numeric(source->type) || !is_numeric(inst->type) ||
        source->type->flags & IR_STORAGE_ONLY)
        return nullptr;
    if (inst->op == SpvOpBitcast) {
        unsigned from = ir_lane_count(source->type), to = ir_lane_count(inst->type);
        return from % to && to % from ? nullptr
                                      : ir_become(builder, inst, inst->op, IR_ARGS({source}));
    }
    /* Widening loses nothing, so converting back gives the value again. */
    bool is_resize = inst->op == SpvOpUConvert || inst->op == SpvOpSConvert ||
                     (inst->op == SpvOpFConvert && ir_floats_are_free(builder->module, inst));
    if (is_resize && source->type == inst->type &&
        ir_bit_width(value->type) > ir_bit_width(source->type))
        return source;
    return nullptr;
}
