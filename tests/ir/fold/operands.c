#include "tests/ir/fold/operands.h"

#include <math.h>
#include <string.h>

static uint64_t random_bits(void)
{
    static uint64_t state = 0x9E3779B97F4A7C15;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static uint64_t mask_of(unsigned width)
{
    return UINT64_MAX >> (64 - width);
}

static int fraction_width(Scalar type)
{
    return type.width == 16 ? 10 : type.width == 32 ? 23 : 52;
}

static int exponent_bias(Scalar type)
{
    return (1 << (type.width - fraction_width(type) - 2)) - 1;
}

/* Truncates. The harness does not use the product's conversions, which are under test. */
static uint64_t encode_float(Scalar type, double number)
{
    int fraction = fraction_width(type), bias = exponent_bias(type), exponent;
    uint64_t sign = (uint64_t)(signbit(number) != 0) << (type.width - 1);
    if (number == 0)
        return sign;
    if (!isfinite(number))
        return sign | (uint64_t)(2 * bias + 1) << fraction |
               (uint64_t)(isnan(number) != 0) << (fraction - 1);
    uint64_t digits = (uint64_t)ldexp(frexp(fabs(number), &exponent), fraction + 1);
    return sign | (uint64_t)(exponent - 1 + bias) << fraction | (digits & mask_of(fraction));
}

/* Denormals count as zero, since a device may flush them. */
static double decode_float(Scalar type, uint64_t bits)
{
    int fraction = fraction_width(type), bias = exponent_bias(type);
    int exponent = (int)(bits >> fraction & (2 * bias + 1));
    double digits = 1 + ldexp((double)(bits & mask_of(fraction)), -fraction);
    double magnitude = exponent ? ldexp(digits, exponent - bias) : 0;
    if (exponent == 2 * bias + 1)
        magnitude = digits == 1 ? INFINITY : NAN;
    return bits >> (type.width - 1) ? -magnitude : magnitude;
}

uint64_t bits_of_number(Scalar type, double number)
{
    return type.kind == 'f' ? encode_float(type, number)
                            : (uint64_t)(int64_t)number & mask_of(type.width);
}

static uint64_t draw_integer(unsigned width, char letter)
{
    if (strchr("stfg", letter))
        return random_bits() % (strchr("st", letter) ? width : width / 2 + 1);
    uint64_t top = (uint64_t)1 << (width - 1), power = (uint64_t)1 << random_bits() % width;
    uint64_t small = random_bits() % 10, any = random_bits();
    uint64_t choices[] = {0,         1,     UINT64_MAX, top, top - 1, power,
                          power - 1, small, -small,     any, any};
    uint64_t bits = choices[random_bits() % COUNT_OF(choices)] & mask_of(width);
    if (strchr("dep", letter))
        bits &= top - 1;
    return strchr("de", letter) && !bits ? 3 : bits;
}

static double draw_float(Scalar type, FloatMode mode, char letter)
{
    double unit = ldexp((double)(random_bits() >> 11), -53);
    if (strchr("st", letter))
        return 0.05 + 0.9 * unit;
    double moderate = 0.25 + 3.5 * unit, sign = random_bits() % 2 ? 1 : -1;
    if (strchr("dep", letter))
        return random_bits() % 3 ? moderate : ldexp(1, (int)(random_bits() % 4) - 2);
    double whole = ldexp(1, fraction_width(type)), tiny = ldexp(1, 1 - exponent_bias(type));
    double huge = ldexp(1.999, exponent_bias(type));
    double choices[] = {0,        1,        0.5,       2.5,           moderate, moderate,
                        moderate, moderate, 1 / whole, 1 + 1 / whole, 0,        INFINITY,
                        NAN,      huge,     tiny,      whole};
    static const size_t counts[] = {[FREE] = 8, [PRECISE] = 10, [STRICT] = COUNT_OF(choices)};
    return sign * choices[random_bits() % counts[mode]];
}

uint64_t draw_operand(Scalar type, FloatMode mode, char letter)
{
    return type.kind == 'f' ? encode_float(type, draw_float(type, mode, letter))
                            : draw_integer(type.width, letter);
}

bool results_agree(Scalar type, FloatMode mode, uint64_t a, uint64_t b)
{
    if (a == b || type.kind != 'f')
        return a == b;
    double x = decode_float(type, a), y = decode_float(type, b);
    if (mode != FREE)
        return (isnan(x) && isnan(y)) ||
               (x == y && (mode == PRECISE || !signbit(x) == !signbit(y)));
    double tolerance = type.width == 16 ? 2e-2 : type.width == 32 ? 1e-4 : 1e-12;
    return fabs(x - y) <= tolerance * (1 + fabs(x));
}
