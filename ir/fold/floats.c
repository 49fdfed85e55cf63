/* Float identities. Constants of commutative instructions come second.
 *
 * Exact rules keep every bit of the result. The others need ir_floats_are_free, for each
 * instruction that they look into. */
#include <math.h>

#include "ir/fold/fold.h"

static bool splat_value(const IrInst *value, double *number)
{
    uint64_t bits;
    if (!ir_splat_bits(value, &bits) || !ir_is_float(value->type))
        return false;
    *number = ir_float_from_bits(bits, ir_bit_width(value->type));
    return true;
}

static bool is_number(const IrInst *value, double wanted)
{
    double number;
    return splat_value(value, &number) && number == wanted;
}

static bool is_free(const IrBuilder *builder, const IrInst *inst, unsigned op)
{
    return inst->op == op && ir_floats_are_free(builder->module, inst);
}

/* `a op b` for constants, of which one may be a scalar; null if it would leave the usual range. */
static IrInst *compute(const IrBuilder *builder, unsigned op, IrInst *a, IrInst *b)
{
    if (!ir_is_constant(a) || !ir_is_constant(b))
        return nullptr;
    IrInst key = {
        .op = op, .type = ir_is_vector(a->type) ? a->type : b->type, .count = 2, .id_mask = 3};
    return ir_evaluate(builder->module, &key, (IrOperand[]){{a}, {b}});
}

static IrInst *negated(const IrBuilder *builder, IrInst *constant)
{
    return compute(builder, SpvOpFMul, constant,
                   ir_float_constant(builder->module, ir_lane_type(constant->type), -1));
}

static IrInst *become_binary(const IrBuilder *builder, IrInst *inst, unsigned op, IrInst *a,
                             IrInst *b)
{
    if (!a || !b)
        return nullptr;
    if (op == SpvOpFMul && a->type != b->type)
        op = SpvOpVectorTimesScalar;
    if (op == SpvOpVectorTimesScalar && !ir_is_vector(a->type))
        return ir_become(builder, inst, op, IR_ARGS({b}, {a}));
    return ir_become(builder, inst, op, IR_ARGS({a}, {b}));
}

static bool is_product(const IrBuilder *builder, const IrInst *inst)
{
    return is_free(builder, inst, SpvOpFMul) || is_free(builder, inst, SpvOpVectorTimesScalar);
}

/* x * constant, as OpFMul or OpVectorTimesScalar with the constant on either side. */
static IrInst *fold_scaling(const IrBuilder *builder, IrInst *inst, IrInst *x, IrInst *factor)
{
    if (is_number(factor, 0))
        return ir_null(builder->module, inst->type);
    if (x->type == inst->type && is_number(factor, 1))
        return x;
    if (x->type == inst->type && is_number(factor, -1))
        return ir_become(builder, inst, SpvOpFNegate, IR_ARGS({x}));
    if (is_number(factor, 1))
        return ir_build_splat(builder, x, ir_lane_count(inst->type));
    if (x->op == SpvOpFNegate)
        return become_binary(builder, inst, SpvOpFMul, ir_arg(x, 0), negated(builder, factor));
    if (is_product(builder, x)) {
        unsigned side = !ir_is_constant(ir_arg(x, 0));
        return become_binary(builder, inst, SpvOpFMul, ir_arg(x, !side),
                             compute(builder, SpvOpFMul, ir_arg(x, side), factor));
    }
    if (!is_free(builder, x, SpvOpFDiv) || x->type != inst->type)
        return nullptr;
    if (ir_is_constant(ir_arg(x, 0)))
        return become_binary(builder, inst, SpvOpFDiv,
                             compute(builder, SpvOpFMul, ir_arg(x, 0), factor), ir_arg(x, 1));
    return become_binary(builder, inst, SpvOpFMul, ir_arg(x, 0),
                         compute(builder, SpvOpFDiv, factor, ir_arg(x, 1)));
}

static IrInst *fold_product(const IrBuilder *builder, IrInst *inst, IrInst *a, IrInst *b)
{
    if (ir_is_constant(b))
        return fold_scaling(builder, inst, a, b);
    if (ir_is_constant(a))
        return fold_scaling(builder, inst, b, a);
    if (is_free(builder, a, SpvOpFDiv) && ir_arg(a, 1) == b)
        return ir_arg(a, 0);
    if (is_free(builder, b, SpvOpFDiv) && ir_arg(b, 1) == a)
        return ir_arg(b, 0);
    if (a->op == SpvOpFNegate && b->op == SpvOpFNegate)
        return become_binary(builder, inst, SpvOpFMul, ir_arg(a, 0), ir_arg(b, 0));
    return nullptr;
}

/* A multiplier must be exact: `floor(x / 3.0)` would change at whole numbers otherwise. */
static IrInst *fold_quotient(const IrBuilder *builder, IrInst *inst, IrInst *a, IrInst *b)
{
    double divisor;
    int exponent;
    if (is_number(a, 0))
        return a;
    if (is_free(builder, a, SpvOpFMul) && (ir_arg(a, 0) == b || ir_arg(a, 1) == b))
        return ir_arg(a, ir_arg(a, 0) == b);
    if (a->op == SpvOpFNegate && b->op == SpvOpFNegate)
        return become_binary(builder, inst, SpvOpFDiv, ir_arg(a, 0), ir_arg(b, 0));
    if (!ir_is_constant(b))
        return nullptr;
    if (splat_value(b, &divisor) && fabs(frexp(divisor, &exponent)) == 0.5)
        return become_binary(
            builder, inst, SpvOpFMul, a,
            compute(builder, SpvOpFDiv, ir_float_constant(builder->module, b->type, 1), b));
    if (a->op == SpvOpFNegate)
        return become_binary(builder, inst, SpvOpFDiv, ir_arg(a, 0), negated(builder, b));
    if (is_product(builder, a) && ir_is_constant(ir_arg(a, 1)))
        return become_binary(builder, inst, SpvOpFMul, ir_arg(a, 0),
                             compute(builder, SpvOpFDiv, ir_arg(a, 1), b));
    if (is_free(builder, a, SpvOpFDiv))
        return become_binary(builder, inst, SpvOpFDiv, ir_arg(a, 0),
                             compute(builder, SpvOpFMul, ir_arg(a, 1), b));
    return nullptr;
}

/* sign * x + constant */
typedef struct {
    IrInst *x, *constant;
    bool is_negated;
} Offset;

static bool match_offset(const IrBuilder *builder, const IrInst *inst, Offset *offset)
{
    bool subtracts = is_free(builder, inst, SpvOpFSub);
    if (!subtracts && !is_free(builder, inst, SpvOpFAdd))
        return false;
    IrInst *a = ir_arg(inst, 0), *b = ir_arg(inst, 1);
    if (ir_is_constant(a))
        *offset = (Offset){b, a, subtracts};
    else if (ir_is_constant(b))
        *offset = (Offset){a, b, false};
    else
        return false;
    return true;
}

static IrInst *signed_constant(const IrBuilder *builder, const IrInst *sum, const Offset *offset)
{
    bool is_subtracted = sum->op == SpvOpFSub && !offset->is_negated;
    return is_subtracted ? negated(builder, offset->constant) : offset->constant;
}

static IrInst *combine_offsets(const IrBuilder *builder, IrInst *inst)
{
    Offset outer, inner;
    if (!match_offset(builder, inst, &outer) || !match_offset(builder, outer.x, &inner))
        return nullptr;
    IrInst *a = signed_constant(builder, inst, &outer);
    IrInst *b = signed_constant(builder, outer.x, &inner);
    IrInst *sum =
        a && b ? compute(builder, outer.is_negated ? SpvOpFSub : SpvOpFAdd, a, b) : nullptr;
    if (outer.is_negated != inner.is_negated)
        return become_binary(builder, inst, SpvOpFSub, sum, inner.x);
    return become_binary(builder, inst, SpvOpFAdd, inner.x, sum);
}

static IrInst *fold_sum(const IrBuilder *builder, IrInst *inst, IrInst *a, IrInst *b)
{
    bool subtracts = inst->op == SpvOpFSub;
    if (is_number(b, 0))
        return a;
    if (subtracts && a == b)
        return ir_null(builder->module, inst->type);
    if (subtracts && is_number(a, 0))
        return ir_become(builder, inst, SpvOpFNegate, IR_ARGS({b}));
    if (b->op == SpvOpFNegate)
        return become_binary(builder, inst, subtracts ? SpvOpFAdd : SpvOpFSub, a, ir_arg(b, 0));
    if (!subtracts && a->op == SpvOpFNegate)
        return become_binary(builder, inst, SpvOpFSub, b, ir_arg(a, 0));
    return combine_offsets(builder, inst);
}

static IrInst *fold_negation(const IrBuilder *builder, IrInst *inst, IrInst *x)
{
    if (x->op == SpvOpFNegate)
        return ir_arg(x, 0);
    if (is_free(builder, x, SpvOpFSub))
        return become_binary(builder, inst, SpvOpFSub, ir_arg(x, 1), ir_arg(x, 0));
    if ((is_product(builder, x) || is_free(builder, x, SpvOpFDiv)) && ir_is_constant(ir_arg(x, 1)))
        return become_binary(builder, inst, x->op, ir_arg(x, 0), negated(builder, ir_arg(x, 1)));
    return nullptr;
}

/* A constant with one lane that is not zero picks that lane. */
static IrInst *fold_dot(const IrBuilder *builder, IrInst *inst, IrInst *a, IrInst *b)
{
    unsigned count = 0, lane = 0;
    for (unsigned i = 0; i < ir_lane_count(b->type); i++) {
        uint64_t bits;
        if (!ir_lane_bits(b, i, &bits))
            return nullptr;
        if (bits) {
            count++;
            lane = i;
        }
    }
    if (!count)
        return ir_null(builder->module, inst->type);
    if (count > 1 || !ir_is_vector(b->type) || !is_number(ir_build_extract(builder, b, lane), 1))
        return nullptr;
    return ir_build_extract(builder, a, lane);
}

static IrInst *fold_extended(const IrBuilder *builder, IrInst *inst, IrInst *a, IrInst *b)
{
    switch (inst->op) {
    case IR_GLSL(FAbs):
        if (a->op == SpvOpFNegate)
            return ir_become(builder, inst, inst->op, IR_ARGS(a->args[0]));
        return a->op == inst->op ? a : nullptr;
    case IR_GLSL(Floor):
    case IR_GLSL(Ceil):
    case IR_GLSL(Trunc):
        return a->op == inst->op ? a : nullptr;
    case IR_GLSL(FMin):
    case IR_GLSL(FMax):
    case IR_GLSL(NMin):
    case IR_GLSL(NMax):
        return a == b ? a : nullptr;
    case IR_GLSL(FClamp):
    case IR_GLSL(NClamp):
        return a->op == inst->op && ir_arg(a, 1) == b && ir_arg(a, 2) == ir_arg(inst, 2) ? a
                                                                                         : nullptr;
    case IR_GLSL(FMix):
        if (a == b || is_number(ir_arg(inst, 2), 0))
            return a;
        return is_number(ir_arg(inst, 2), 1) ? b : nullptr;
    case IR_GLSL(Fma):
        if (is_number(a, 0) || is_number(b, 0))
            return ir_arg(inst, 2);
        return is_number(ir_arg(inst, 2), 0) ? become_binary(builder, inst, SpvOpFMul, a, b)
                                             : nullptr;
    default:
        return nullptr;
    }
}

/* Exact: a vector times one value in every lane needs no such vector. */
static IrInst *multiply_by_splat(const IrBuilder *builder, IrInst *inst)
{
    for (unsigned side = 0; side < 2; side++) {
        IrInst *scalar = ir_splat_source(ir_arg(inst, side));
        if (scalar && !ir_is_constant(scalar))
            return become_binary(builder, inst, SpvOpFMul, ir_arg(inst, !side), scalar);
    }
    return nullptr;
}

IrInst *ir_fold_float(const IrBuilder *builder, IrInst *inst)
{
    IrInst *result = inst->op == SpvOpFMul ? multiply_by_splat(builder, inst) : nullptr;
    if (result || !ir_floats_are_free(builder->module, inst) || !inst->count)
        return result;
    IrInst *a = ir_arg(inst, 0), *b = inst->count > 1 && ir_is_ref(inst, 1) ? ir_arg(inst, 1) : a;
    switch (inst->op) {
    case SpvOpFMul:
    case SpvOpVectorTimesScalar:
        return fold_product(builder, inst, a, b);
    case SpvOpFDiv:
        return fold_quotient(builder, inst, a, b);
    case SpvOpFAdd:
    case SpvOpFSub:
        return fold_sum(builder, inst, a, b);
    case SpvOpFNegate:
        return fold_negation(builder, inst, a);
    case SpvOpDot:
        return fold_dot(builder, inst, a, b);
    default:
        return fold_extended(builder, inst, a, b);
    }
}
