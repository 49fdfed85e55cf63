/* Runs instructions on constants. What SPIR-V leaves undefined is left to run time. */
#include <math.h>

#include "ir/fold/fold.h"

enum { MAX_OPERANDS = 4 };

/* One lane of each operand. */
typedef struct {
    uint64_t bits[MAX_OPERANDS];
    unsigned widths[MAX_OPERANDS], result_width;
} Lane;

static bool divide(unsigned op, const Lane *lane, uint64_t *result)
{
    unsigned width = lane->widths[0];
    uint64_t a = lane->bits[0], b = lane->bits[1];
    int64_t x = ir_sign_extend(a, width), y = ir_sign_extend(b, width);
    if (!b)
        return false;
    if (op == SpvOpUDiv || op == SpvOpUMod) {
        *result = op == SpvOpUDiv ? a / b : a % b;
        return true;
    }
    if (y == -1 && a == (uint64_t)1 << (width - 1))
        return false;
    int64_t remainder = x % y;
    if (op == SpvOpSMod && remainder && (remainder < 0) != (y < 0))
        remainder += y;
    *result = (uint64_t)(op == SpvOpSDiv ? x / y : remainder);
    return true;
}

static bool bit_field(unsigned op, const Lane *lane, uint64_t *result)
{
    bool inserts = op == SpvOpBitFieldInsert;
    uint64_t offset = lane->bits[1 + inserts], count = lane->bits[2 + inserts];
    if (offset >= lane->widths[0] || count > lane->widths[0] - offset)
        return false;
    uint64_t mask = ir_width_mask(count), field = lane->bits[0] >> offset & mask;
    if (inserts)
        *result = (lane->bits[0] & ~(mask << offset)) | (lane->bits[1] & mask) << offset;
    else
        *result = op == SpvOpBitFieldSExtract ? (uint64_t)ir_sign_extend(field, count) : field;
    return true;
}

static uint64_t highest_bit(uint64_t bits)
{
    return bits ? 63U - __builtin_clzll(bits) : UINT64_MAX;
}

static uint64_t reverse_bits(uint64_t bits, unsigned width)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < width; i++)
        reversed = reversed << 1 | (bits >> i & 1);
    return reversed;
}

/* clang-format off */
static bool integer_lane(unsigned op, const Lane *lane, uint64_t *result)
{
    unsigned width = lane->widths[0];
    uint64_t a = lane->bits[0], b = lane->bits[1], c = lane->bits[2];
    int64_t x = ir_sign_extend(a, width), y = ir_sign_extend(b, width), z = ir_sign_extend(c, width);
    switch (op) {
    case SpvOpSNegate:                *result = -a; return true;
    case SpvOpIAdd:                   *result = a + b; return true;
    case SpvOpISub:                   *result = a - b; return true;
    case SpvOpIMul:                   *result = a * b; return true;
    case SpvOpUConvert:               *result = a; return true;
    case SpvOpSConvert:               *result = (uint64_t)x; return true;
    case SpvOpNot:
    case SpvOpLogicalNot:             *result = ~a; return true;
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:              *result = a | b; return true;
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:             *result = a & b; return true;
    case SpvOpBitwiseXor:             *result = a ^ b; return true;
    case SpvOpIEqual:
    case SpvOpLogicalEqual:           *result = a == b; return true;
    case SpvOpINotEqual:
    case SpvOpLogicalNotEqual:        *result = a != b; return true;
    case SpvOpUGreaterThan:           *result = a > b; return true;
    case SpvOpSGreaterThan:           *result = x > y; return true;
    case SpvOpUGreaterThanEqual:      *result = a >= b; return true;
    case SpvOpSGreaterThanEqual:      *result = x >= y; return true;
    case SpvOpULessThan:              *result = a < b; return true;
    case SpvOpSLessThan:              *result = x < y; return true;
    case SpvOpULessThanEqual:         *result = a <= b; return true;
    case SpvOpSLessThanEqual:         *result = x <= y; return true;
    case SpvOpSelect:                 *result = a ? b : c; return true;
    case SpvOpShiftLeftLogical:       *result = a << (b & 63); return b < width;
    case SpvOpShiftRightLogical:      *result = a >> (b & 63); return b < width;
    case SpvOpShiftRightArithmetic:   *result = (uint64_t)(x >> (b & 63)); return b < width;
    case SpvOpBitCount:               *result = __builtin_popcountll(a); return true;
    case SpvOpBitReverse:             *result = reverse_bits(a, width); return true;
    case IR_GLSL(SAbs):               *result = x < 0 ? -a : a; return true;
    case IR_GLSL(SSign):              *result = (uint64_t)((x > 0) - (x < 0)); return true;
    case IR_GLSL(UMin):               *result = a < b ? a : b; return true;
    case IR_GLSL(SMin):               *result = x < y ? a : b; return true;
    case IR_GLSL(UMax):               *result = a > b ? a : b; return true;
    case IR_GLSL(SMax):               *result = x > y ? a : b; return true;
    case IR_GLSL(UClamp):             *result = a < b ? b : a > c ? c : a; return b <= c;
    case IR_GLSL(SClamp):             *result = x < y ? b : x > z ? c : a; return y <= z;
    case IR_GLSL(FindILsb):           *result = highest_bit(a & -a); return true;
    case IR_GLSL(FindUMsb):           *result = highest_bit(a); return true;
    case IR_GLSL(FindSMsb):           *result = highest_bit((uint64_t)(x < 0 ? ~x : x)); return true;
    case SpvOpUDiv: case SpvOpSDiv: case SpvOpUMod: case SpvOpSRem: case SpvOpSMod:
        return divide(op, lane, result);
    case SpvOpBitFieldInsert: case SpvOpBitFieldSExtract: case SpvOpBitFieldUExtract:
        return bit_field(op, lane, result);
    default:
        return false;
    }
}

/* Vulkan fixes these results to the bit. NaN means that `op` is none of them. */
static double exact_float(unsigned op, double a, double b, double c)
{
    switch (op) {
    case SpvOpFConvert:               return a;
    case SpvOpFNegate:                return -a;
    case SpvOpFAdd:                   return a + b;
    case SpvOpFSub:                   return a - b;
    case SpvOpFMul:
    case SpvOpVectorTimesScalar:      return a * b;
    case IR_GLSL(FAbs):               return fabs(a);
    case IR_GLSL(Floor):              return floor(a);
    case IR_GLSL(Ceil):               return ceil(a);
    case IR_GLSL(Trunc):              return trunc(a);
    case IR_GLSL(RoundEven):          return nearbyint(a);
    case IR_GLSL(Step):               return b < a ? 0 : 1;
    case IR_GLSL(FMin):
    case IR_GLSL(NMin):               return b < a ? b : a;
    case IR_GLSL(FMax):
    case IR_GLSL(NMax):               return a < b ? b : a;
    case IR_GLSL(FClamp):
    case IR_GLSL(NClamp):             return b > c ? NAN : a < b ? b : a > c ? c : a;
    default:                          return NAN;
    }
}

static double approximate_float(unsigned op, double a, double b, double c)
{
    double ramp = op == IR_GLSL(SmoothStep) && a < b ? fmin(fmax((c - a) / (b - a), 0), 1) : NAN;
    switch (op) {
    case SpvOpFDiv:                   return b == 0 ? NAN : a / b;
    case SpvOpFMod:                   return b == 0 ? NAN : a - b * floor(a / b);
    case SpvOpFRem:                   return fmod(a, b);
    case IR_GLSL(Round):              return a - floor(a) == 0.5 ? NAN : round(a);
    case IR_GLSL(FSign):              return (a > 0) - (a < 0);
    case IR_GLSL(Fract):              return a - floor(a);
    case IR_GLSL(Radians):            return a * (M_PI / 180);
    case IR_GLSL(Degrees):            return a * (180 / M_PI);
    case IR_GLSL(Sin):                return sin(a);
    case IR_GLSL(Cos):                return cos(a);
    case IR_GLSL(Tan):                return tan(a);
    case IR_GLSL(Asin):               return asin(a);
    case IR_GLSL(Acos):               return acos(a);
    case IR_GLSL(Atan):               return atan(a);
    case IR_GLSL(Sinh):               return sinh(a);
    case IR_GLSL(Cosh):               return cosh(a);
    case IR_GLSL(Tanh):               return tanh(a);
    case IR_GLSL(Atan2):              return a == 0 && b <= 0 ? NAN : atan2(a, b);
    case IR_GLSL(Pow):                return a < 0 || (a == 0 && b <= 0) ? NAN : pow(a, b);
    case IR_GLSL(Exp):                return exp(a);
    case IR_GLSL(Log):                return log(a);
    case IR_GLSL(Exp2):               return exp2(a);
    case IR_GLSL(Log2):               return log2(a);
    case IR_GLSL(Sqrt):               return sqrt(a);
    case IR_GLSL(InverseSqrt):        return a <= 0 ? NAN : 1 / sqrt(a);
    case IR_GLSL(FMix):               return a * (1 - c) + b * c;
    case IR_GLSL(Fma):                return fma(a, b, c);
    case IR_GLSL(SmoothStep):         return ramp * ramp * (3 - 2 * ramp);
    default:                          return NAN;
    }
}

/* Neither operand is NaN, so ordered and unordered comparisons agree. */
static bool compare_floats(unsigned op, double a, double b, uint64_t *result)
{
    switch (op) {
    case SpvOpIsNan: case SpvOpIsInf:                                 *result = 0; return true;
    case SpvOpFOrdEqual: case SpvOpFUnordEqual:                       *result = a == b; return true;
    case SpvOpFOrdNotEqual: case SpvOpFUnordNotEqual:                 *result = a != b; return true;
    case SpvOpFOrdLessThan: case SpvOpFUnordLessThan:                 *result = a < b; return true;
    case SpvOpFOrdGreaterThan: case SpvOpFUnordGreaterThan:           *result = a > b; return true;
    case SpvOpFOrdLessThanEqual: case SpvOpFUnordLessThanEqual:       *result = a <= b; return true;
    case SpvOpFOrdGreaterThanEqual: case SpvOpFUnordGreaterThanEqual: *result = a >= b; return true;
    default:                                                          return false;
    }
}
/* clang-format on */

/* Devices differ on infinities, NaN and denormals, so those are never folded. */
static bool is_ordinary(uint64_t bits, unsigned width)
{
    double magnitude = fabs(ir_float_from_bits(bits, width));
    double smallest = width == 16 ? 0x1p-14 : width == 32 ? 0x1p-126 : 0x1p-1022;
    return magnitude == 0 || (isfinite(magnitude) && magnitude >= smallest);
}

static bool round_result(double value, unsigned width, uint64_t *result)
{
    *result = ir_float_to_bits(value, width);
    return is_ordinary(*result, width) && (value == 0) == (ir_float_from_bits(*result, width) == 0);
}

static bool float_to_integer(bool is_signed, double value, unsigned width, uint64_t *result)
{
    double whole = trunc(value), limit = ldexp(1, (int)width - is_signed);
    if (whole >= limit || whole < (is_signed ? -limit : 0))
        return false;
    *result = is_signed ? (uint64_t)(int64_t)whole : (uint64_t)whole;
    return true;
}

static bool float_lane(const IrModule *module, const IrInst *inst, const Lane *lane,
                       uint64_t *result)
{
    double values[MAX_OPERANDS] = {};
    for (unsigned i = 0; i < inst->count; i++) {
        if (!is_ordinary(lane->bits[i], lane->widths[i]))
            return false;
        values[i] = ir_float_from_bits(lane->bits[i], lane->widths[i]);
    }
    unsigned op = inst->op;
    if (op == SpvOpConvertFToS || op == SpvOpConvertFToU)
        return float_to_integer(op == SpvOpConvertFToS, values[0], lane->result_width, result);
    if (!ir_is_float(inst->type))
        return compare_floats(op, values[0], values[1], result);
    double value = exact_float(op, values[0], values[1], values[2]);
    if (isnan(value) && ir_floats_are_free(module, inst))
        value = approximate_float(op, values[0], values[1], values[2]);
    return !module->unusual_rounding && round_result(value, lane->result_width, result);
}

static bool integer_to_float(const IrModule *module, unsigned op, const Lane *lane,
                             uint64_t *result)
{
    uint64_t bits = lane->bits[0];
    double value =
        op == SpvOpConvertSToF ? (double)ir_sign_extend(bits, lane->widths[0]) : (double)bits;
    /* Beyond 2^53 the way through a double would round twice. */
    return fabs(value) < 0x1p53 && round_result(value, lane->result_width, result) &&
           (!module->unusual_rounding || ir_float_from_bits(*result, lane->result_width) == value);
}

static bool is_plain(IrInst *type)
{
    const IrInst *lane = ir_lane_type(type);
    return ir_is_float(type) ||
           ((lane->op == SpvOpTypeInt || lane->op == SpvOpTypeBool) && ir_bit_width(type) <= 64);
}

static bool evaluate_lanes(const IrModule *module, const IrInst *inst, const IrOperand *operands,
                           uint64_t *results)
{
    bool takes_floats = ir_is_float(operands[0].ref->type);
    for (unsigned index = 0; index < ir_lane_count(inst->type); index++) {
        Lane lane = {.result_width = ir_bit_width(inst->type)};
        for (unsigned i = 0; i < inst->count; i++) {
            IrInst *type = operands[i].ref->type;
            lane.widths[i] = ir_bit_width(type);
            if (!ir_lane_bits(operands[i].ref, index, &lane.bits[i]) ||
                (takes_floats && !ir_is_float(type)))
                return false;
        }
        bool is_known;
        if (inst->op == SpvOpConvertSToF || inst->op == SpvOpConvertUToF)
            is_known = ir_is_float(inst->type) &&
                       integer_to_float(module, inst->op, &lane, &results[index]);
        else if (takes_floats)
            is_known = float_lane(module, inst, &lane, &results[index]);
        else
            is_known = integer_lane(inst->op, &lane, &results[index]);
        if (!is_known)
            return false;
    }
    return true;
}

/* Lanes are packed from the lowest bit up. */
static bool reinterpret(IrInst *type, const IrInst *value, uint64_t *results)
{
    unsigned from = ir_bit_width(value->type), to = ir_bit_width(type);
    unsigned total = to * ir_lane_count(type);
    if (from % 8 || to % 8 || total != from * ir_lane_count(value->type))
        return false;
    for (unsigned bit = 0; bit < total; bit += 8) {
        uint64_t bits;
        if (!ir_lane_bits(value, bit / from, &bits))
            return false;
        results[bit / to] |= (bits >> bit % from & 0xFF) << bit % to;
    }
    return true;
}

static bool read_floats(const IrInst *value, double *lanes)
{
    for (unsigned i = 0; i < ir_lane_count(value->type); i++) {
        uint64_t bits;
        if (!ir_is_float(value->type) || !ir_lane_bits(value, i, &bits) ||
            !is_ordinary(bits, ir_bit_width(value->type)))
            return false;
        lanes[i] = ir_float_from_bits(bits, ir_bit_width(value->type));
    }
    return true;
}

static bool evaluate_geometry(const IrInst *inst, const IrOperand *operands, uint64_t *results)
{
    double a[IR_MAX_LANES] = {}, b[IR_MAX_LANES] = {}, dot = 0, square = 0;
    if (!ir_is_float(inst->type) || !read_floats(operands[0].ref, a) ||
        (inst->count > 1 && !read_floats(operands[1].ref, b)))
        return false;
    for (unsigned i = 0; i < IR_MAX_LANES; i++) {
        dot += a[i] * b[i];
        square += (a[i] - b[i]) * (a[i] - b[i]);
    }
    for (unsigned i = 0; i < ir_lane_count(inst->type); i++) {
        unsigned j = (i + 1) % 3, k = (i + 2) % 3;
        double value = inst->op == SpvOpDot             ? dot
                       : inst->op == IR_GLSL(Cross)     ? a[j] * b[k] - a[k] * b[j]
                       : inst->op == IR_GLSL(Normalize) ? a[i] / sqrt(square)
                                                        : sqrt(square);
        if (!round_result(value, ir_bit_width(inst->type), &results[i]))
            return false;
    }
    return true;
}

static bool reduce_booleans(bool wants_all, const IrInst *vector, uint64_t *result)
{
    *result = wants_all;
    for (unsigned i = 0; i < ir_lane_count(vector->type); i++) {
        uint64_t bit;
        if (!ir_lane_bits(vector, i, &bit))
            return false;
        if (bit != wants_all)
            *result = bit;
    }
    return true;
}

static bool evaluate(const IrModule *module, const IrInst *inst, const IrOperand *operands,
                     uint64_t *results)
{
    switch (inst->op) {
    case SpvOpBitcast:
        memset(results, 0, IR_MAX_LANES * sizeof *results);
        return reinterpret(inst->type, operands[0].ref, results);
    case SpvOpAny:
    case SpvOpAll:
        return reduce_booleans(inst->op == SpvOpAll, operands[0].ref, results);
    case SpvOpDot:
    case IR_GLSL(Length):
    case IR_GLSL(Distance):
    case IR_GLSL(Normalize):
    case IR_GLSL(Cross):
        return ir_floats_are_free(module, inst) && evaluate_geometry(inst, operands, results);
    default:
        return ir_effects(inst) & IR_LANEWISE && evaluate_lanes(module, inst, operands, results);
    }
}

IrInst *ir_evaluate(IrModule *module, const IrInst *inst, const IrOperand *operands)
{
    if (!inst->count || inst->count > MAX_OPERANDS || !is_plain(inst->type) ||
        inst->type->flags & IR_STORAGE_ONLY)
        return nullptr;
    /* A decoration may set the rounding or saturation of a conversion. */
    if (inst->flags & IR_DECORATED && (ir_is_float(inst->type) || inst->op < SpvOpSNegate))
        return nullptr;
    for (unsigned i = 0; i < inst->count; i++)
        if (!ir_is_ref(inst, i) || !is_plain(operands[i].ref->type))
            return nullptr;
    uint64_t results[IR_MAX_LANES];
    if (!evaluate(module, inst, operands, results))
        return nullptr;
    return ir_constant_lanes(module, inst->type, results);
}
