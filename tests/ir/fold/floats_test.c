#include "tests/ir/fold/formulas.h"

/* Vulkan defines these to the bit, for any operand. */
static const Rule EXACT[] = {
    {"a FNegate", "0"},
    {"a b FAdd", "0"},
    {"a b FSub", "0"},
    {"a b FMul", "0"},
    {"a .FAbs", "0"},
    {"a IsNan", "0"},
    {"a IsInf", "0"},
    {"a b FOrdEqual", "0"},
    {"a b FOrdNotEqual", "0"},
    {"a b FOrdLessThan", "0"},
    {"a b FOrdLessThanEqual", "0"},
    {"a b FOrdGreaterThan", "0"},
    {"a b FOrdGreaterThanEqual", "0"},
    {"a b FUnordEqual", "0"},
    {"a b FUnordNotEqual", "0"},
    {"a b FUnordLessThan", "0"},
    {"a b FUnordLessThanEqual", "0"},
    {"a b FUnordGreaterThan", "0"},
    {"a b FUnordGreaterThanEqual", "0"},
    {"x 0 FAdd", "x"},
    {"x -0 FAdd", "x"},
    {"x 0 FSub", "x"},
    {"0 x FSub", "x FNegate"},
    {"x x FSub", "0"},
    {"x 0 FMul", "0"},
    {"x 1 FMul", "x"},
    {"x -1 FMul", "x FNegate"},
    {"x FNegate FNegate", "x"},
    {"x FNegate a FMul", "x a FMul"},
    {"x FNegate y FNegate FMul", "x y FMul"},
    {"x y FNegate FAdd", "x y FSub"},
    {"x FNegate y FAdd", "y x FSub"},
    {"x y FNegate FSub", "x y FAdd"},
    {"x y FSub FNegate", "y x FSub"},
    {"x a FMul FNegate", "x a FMul"},
    {"x a FMul b FMul", "x a FMul"},
    {"x a FAdd b FAdd", "x a FAdd"},
    {"x a FAdd b FSub", "x a FAdd"},
    {"x a FSub b FAdd", "x a FAdd"},
    {"x a FSub b FSub", "x a FAdd"},
    {"a x FSub b FAdd", "a x FSub"},
    {"a x FSub b FSub", "a x FSub"},
    {"b x a FAdd FSub", "a x FSub"},
    {"b x a FSub FSub", "a x FSub"},
    {"b a x FSub FSub", "x a FAdd"},
    {"x a FAdd a FSub", "x"},
    {"x y FAdd y FSub", nullptr},
    {"x a FMul x b FMul FAdd", nullptr},
    {"x FNegate .FAbs", "x .FAbs"},
    {"x .FAbs .FAbs", "x .FAbs"},
    {"x x FOrdEqual", nullptr},
    {"x x FUnordNotEqual", nullptr},
    {"x y FOrdLessThan LogicalNot", nullptr},
    {"x IsNan", nullptr},
    {"x y FOrdLessThan a b Select c FMul", nullptr},
};

/* Likewise, for finite operands. */
static const Rule EXACT_IF_FINITE[] = {
    {"a .Floor", "0"},
    {"a .Ceil", "0"},
    {"a .Trunc", "0"},
    {"a .RoundEven", "0"},
    {"a .FSign", "0"},
    {"a b .FMin", "0"},
    {"a b .FMax", "0"},
    {"a b .NMin", "0"},
    {"a b .NMax", "0"},
    {"a b .Step", "0"},
    {"a b c .FMin b c .FMax .FClamp", "0"},
    {"a ConvertFToS:i32", "0"},
    {"d ConvertFToU:u32", "0"},
    {"a ConvertFToS:i8", "0"},
    {"x .Floor .Floor", "x .Floor"},
    {"x .Ceil .Ceil", "x .Ceil"},
    {"x .Trunc .Floor", nullptr},
    {"x x .FMin", "x"},
    {"x x .NMax", "x"},
    {"x 0 1 .FClamp 0 1 .FClamp", "x 0 1 .FClamp"},
    {"x 0 d .FClamp 0 e .FClamp", nullptr},
    {"x 0 .FMax 1 .FMin", nullptr},
    {"x 2 FDiv", "x a FMul"},
    {"x -0.25 FDiv", "x a FMul"},
};

static const Rule APPROXIMATE[] = {
    {"a d FDiv", "0"},
    {"a b s .FMix", "0"},
    {"a b c .Fma", "0"},
    {"d .Sqrt", "0"},
    {"d .InverseSqrt", "0"},
    {"d .Fract", "0"},
    {"0 d s .SmoothStep", "0"},
    {"x d FDiv", nullptr},
    {"x 1 FDiv", "x"},
    {"0 p FDiv", "0"},
    {"x FNegate p FNegate FDiv", "x p FDiv"},
    {"x FNegate 3 FDiv", "x 3 FDiv"},
    {"x a FMul 3 FDiv", "x a FMul"},
    {"x 3 FDiv a FMul", "x a FMul"},
    {"a p FDiv b FMul", "a p FDiv"},
    {"x 3 FDiv 5 FDiv", "x 3 FDiv"},
    {"x d FDiv e FDiv", nullptr},
    {"a p FDiv d FDiv", nullptr},
    {"x 3 FDiv FNegate", "x 3 FDiv"},
    {"x y 0 .FMix", "x"},
    {"x y 1 .FMix", "y"},
    {"x x z .FMix", "x"},
    {"x 0 z .Fma", "z"},
    {"x y 0 .Fma", "x y FMul"},
    {"x 1 z .Fma", nullptr},
    {"x a b .Fma", nullptr},
};

static const Rule ONLY_32_BITS[] = {
    {"s .Sin", "0"},
    {"s .Cos", "0"},
    {"s .Tan", "0"},
    {"s .Asin", "0"},
    {"s .Acos", "0"},
    {"s .Atan", "0"},
    {"s .Sinh", "0"},
    {"s .Cosh", "0"},
    {"s .Tanh", "0"},
    {"s .Exp", "0"},
    {"s .Log", "0"},
    {"s .Exp2", "0"},
    {"s .Log2", "0"},
    {"s .Radians", "0"},
    {"s .Degrees", "0"},
    {"s .Round", "0"},
    {"a d .Atan2", "0"},
    {"d s .Pow", "0"},
    {"a 0.7 FMod", "0"},
    {"a 0.7 FRem", "0"},
    {"a FConvert:f64", "0"},
    {"p 1 .Pow", nullptr},
    {"p 2 .Pow", nullptr},
    {"p 0.5 .Pow", nullptr},
    {"x FConvert:f64 FConvert:f32", "x"},
};

static void check(const Rule *rules, size_t count, FloatMode mode)
{
    assert_folds_like_execution("f16", mode, rules, count);
    assert_folds_like_execution("f32", mode, rules, count);
    assert_folds_like_execution("f64", mode, rules, count);
}

Test(fold_floats, when_free)
{
    assert_rules_apply("f32", EXACT, COUNT_OF(EXACT));
    check(EXACT, COUNT_OF(EXACT), FREE);
    assert_rules_apply("f32", EXACT_IF_FINITE, COUNT_OF(EXACT_IF_FINITE));
    check(EXACT_IF_FINITE, COUNT_OF(EXACT_IF_FINITE), FREE);
    assert_rules_apply("f32", APPROXIMATE, COUNT_OF(APPROXIMATE));
    check(APPROXIMATE, COUNT_OF(APPROXIMATE), FREE);
}

Test(fold_floats, functions)
{
    skip_without_current_packages(); /* The older lavapipe has a coarse arcsine. */
    assert_rules_apply("f32", ONLY_32_BITS, COUNT_OF(ONLY_32_BITS));
    assert_folds_like_execution("f32", FREE, ONLY_32_BITS, COUNT_OF(ONLY_32_BITS));
}

Test(fold_floats, when_precise)
{
    check(EXACT, COUNT_OF(EXACT), PRECISE);
    check(EXACT_IF_FINITE, COUNT_OF(EXACT_IF_FINITE), PRECISE);
}

Test(fold_floats, when_special_values_are_preserved)
{
    skip_without_current_packages(); /* The older lavapipe ignores the mode. */
    check(EXACT, COUNT_OF(EXACT), STRICT);
}

Test(fold_floats, narrowing_rounds_to_nearest_even)
{
    static const Rule from_64[] = {{"a FConvert:f32", nullptr},
                                   {"x FConvert:f32 FConvert:f64", nullptr}};
    static const Rule from_32[] = {{"d FConvert:f16", nullptr},
                                   {"p FConvert:f16 FConvert:f32", nullptr}};
    assert_folds_like_execution("f64", PRECISE, from_64, COUNT_OF(from_64));
    assert_folds_like_execution("f32", PRECISE, from_32, COUNT_OF(from_32));
}

Test(fold_floats, keep_to_the_declared_modes)
{
    /* Lavapipe lacks most of these modes, so the instruction itself must remain. */
    assert_opcode_count(fold_formula("f32", "x 0 FAdd", "SignedZeroInfNanPreserve 32"), SpvOpFAdd,
                        1);
    assert_opcode_count(fold_formula("f32", "x 0 FMul", "SignedZeroInfNanPreserve 32"), SpvOpFMul,
                        1);
    assert_opcode_count(fold_formula("f16", "x x FSub", "SignedZeroInfNanPreserve 16"), SpvOpFSub,
                        1);
    assert_opcode_count(fold_formula("f32", "x 1 FMul", "DenormFlushToZero 32"), SpvOpFMul, 1);
    assert_opcode_count(fold_formula("f32", "1 0x3p-25 FAdd", "RoundingModeRTZ 32"), SpvOpFAdd, 1);
    assert_opcode_count(fold_formula("f32", "0.9999 FConvert:f16", "RoundingModeRTZ 16"),
                        SpvOpFConvert, 1);
    assert_opcode_count(fold_formula("u32", "-1 ConvertUToF:f32", "RoundingModeRTZ 32"),
                        SpvOpConvertUToF, 1);
    assert_opcode_count(fold_formula("f32", "0x1p-126 0.5 FMul", "DenormFlushToZero 32"), SpvOpFMul,
                        1);
}

Test(fold_floats, leave_undefined_results_and_nan_tests_to_the_device)
{
    assert_opcode_count(fold_formula("f32", "1e20 ConvertFToS:i32", nullptr), SpvOpConvertFToS, 1);
    assert_opcode_count(fold_formula("f32", "-2 ConvertFToU:u32", nullptr), SpvOpConvertFToU, 1);
    assert_opcode_count(fold_formula("f32", "1 0 FDiv", nullptr), SpvOpFDiv, 1);
    assert_opcode_count(fold_formula("f32", "x IsNan", nullptr), SpvOpIsNan, 1);
    assert_opcode_count(fold_formula("f32", "x x FUnordNotEqual", nullptr), SpvOpFUnordNotEqual, 1);
}
