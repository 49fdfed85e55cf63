#include <string.h>

#include "tests/ir/fold/formulas.h"

static const Rule CONSTANTS[] = {
    {"a SNegate", "0"},
    {"a Not", "0"},
    {"a .SAbs", "0"},
    {"a .SSign", "0"},
    {"a b IAdd", "0"},
    {"a b ISub", "0"},
    {"a b IMul", "0"},
    {"a b BitwiseAnd", "0"},
    {"a b BitwiseOr", "0"},
    {"a b BitwiseXor", "0"},
    {"a b .UMin", "0"},
    {"a b .UMax", "0"},
    {"a b .SMin", "0"},
    {"a b .SMax", "0"},
    {"a b IEqual", "0"},
    {"a b INotEqual", "0"},
    {"a b ULessThan", "0"},
    {"a b ULessThanEqual", "0"},
    {"a b UGreaterThan", "0"},
    {"a b UGreaterThanEqual", "0"},
    {"a b SLessThan", "0"},
    {"a b SLessThanEqual", "0"},
    {"a b SGreaterThan", "0"},
    {"a b SGreaterThanEqual", "0"},
    {"a s ShiftLeftLogical", "0"},
    {"a s ShiftRightLogical", "0"},
    {"a s ShiftRightArithmetic", "0"},
    {"a d SDiv", "0"},
    {"a -3 SDiv", "0"},
    {"d e SRem", "0"},
    {"d e SMod", "0"},
    {"a b c .UMin b c .UMax .UClamp", "0"},
    {"a b c .SMin b c .SMax .SClamp", "0"},
    {"a b SLessThan b c Select", "0"},
    {"a b ULessThan b c SLessThan LogicalAnd", "0"},
    {"a b ULessThan b c SLessThan LogicalOr", "0"},
    {"a b ULessThan b c SLessThan LogicalEqual", "0"},
    {"a b ULessThan b c SLessThan LogicalNotEqual", "0"},
    {"a 255 BitwiseAnd ConvertUToF:f16", "0"},
    {"a ConvertSToF:f32", "0"},
    {"a ConvertUToF:f32", "0"},
    {"a ConvertSToF:f64", "0"},
};

static const Rule IDENTITIES[] = {
    {"x 0 IAdd", "x"},
    {"0 x IAdd", "x"},
    {"x 0 ISub", "x"},
    {"0 x ISub", "x SNegate"},
    {"x 1 IMul", "x"},
    {"x 0 IMul", "0"},
    {"x -1 IMul", nullptr},
    {"x 1 SDiv", "x"},
    {"p 1 SMod", "0"},
    {"p 1 SRem", "0"},
    {"x 0 BitwiseOr", "x"},
    {"x -1 BitwiseOr", "-1"},
    {"x 0 BitwiseAnd", "0"},
    {"x -1 BitwiseAnd", "x"},
    {"x 0 BitwiseXor", "x"},
    {"x -1 BitwiseXor", nullptr},
    {"x 0 .UMax", "x"},
    {"x 0 .UMin", nullptr},
    {"x 0 .SMax", nullptr},
    {"x 0 ShiftLeftLogical", "x"},
    {"x 0 ShiftRightLogical", "x"},
    {"x 0 ShiftRightArithmetic", "x"},
    {"x x ISub", "0"},
    {"x x BitwiseXor", "0"},
    {"x x BitwiseAnd", "x"},
    {"x x BitwiseOr", "x"},
    {"x x .UMin", "x"},
    {"x x .SMax", "x"},
    {"x SNegate SNegate", "x"},
    {"x Not Not", "x"},
    {"x Not SNegate", nullptr},
    {"x y SNegate IAdd", "x y ISub"},
    {"x y SNegate ISub", "x y IAdd"},
    {"x y ISub y IAdd", "x"},
    {"x y IAdd y ISub", "x"},
    {"x y IAdd x ISub", "y"},
    {"x x y ISub ISub", "y"},
    {"x y ISub x IAdd", nullptr},
    {"x y ISub x ISub", nullptr},
    {"y x y ISub ISub", nullptr},
    {"x a IAdd b IAdd", "x a IAdd"},
    {"x a IAdd b ISub", "x a IAdd"},
    {"x a ISub b IAdd", "x a IAdd"},
    {"x a ISub b ISub", "x a IAdd"},
    {"a x ISub b IAdd", "a x ISub"},
    {"a x ISub b ISub", nullptr},
    {"b x a IAdd ISub", nullptr},
    {"b a x ISub ISub", nullptr},
    {"x a IMul b IMul", "x a IMul"},
    {"x a BitwiseAnd b BitwiseAnd", "x a BitwiseAnd"},
    {"x a BitwiseOr b BitwiseOr", "x a BitwiseOr"},
    {"x a BitwiseXor b BitwiseXor", "x a BitwiseXor"},
    {"x a BitwiseOr b BitwiseAnd", nullptr},
    {"x a BitwiseAnd y b BitwiseAnd BitwiseXor c BitwiseAnd", nullptr},
    {"x s ShiftLeftLogical t ShiftLeftLogical", "x s ShiftLeftLogical"},
    {"x s ShiftRightLogical t ShiftRightLogical", "x s ShiftRightLogical"},
    {"x s ShiftRightArithmetic t ShiftRightArithmetic", "x s ShiftRightArithmetic"},
    {"x s ShiftLeftLogical t ShiftRightLogical", nullptr},
    {"x s ShiftLeftLogical a BitwiseAnd", nullptr},
    {"x s ShiftRightLogical a BitwiseAnd", nullptr},
    {"x s ShiftRightArithmetic a BitwiseAnd", nullptr},
    {"x a BitwiseAnd s ShiftRightLogical", nullptr},
    {"x 3 BitwiseAnd 2 ShiftRightLogical", "0"},
    {"x d SDiv e SDiv", nullptr},
    {"x b IMul x a IAdd b IMul BitwiseXor", nullptr},
    {"x s ShiftLeftLogical x a IAdd s ShiftLeftLogical BitwiseXor", nullptr},
    {"x y ISub x a IAdd y ISub BitwiseXor", nullptr},
    {"x y IAdd y x a IAdd IAdd BitwiseXor", nullptr},
};

static const Rule LOGIC[] = {
    {"x x IEqual", "0"},
    {"x x INotEqual", "0"},
    {"x x ULessThan", "0"},
    {"x x ULessThanEqual", "0"},
    {"x x UGreaterThan", "0"},
    {"x x UGreaterThanEqual", "0"},
    {"x x SLessThan", "0"},
    {"x x SLessThanEqual", "0"},
    {"x x SGreaterThan", "0"},
    {"x x SGreaterThanEqual", "0"},
    {"x y IEqual LogicalNot", "x y IEqual"},
    {"x y INotEqual LogicalNot", "x y INotEqual"},
    {"x y ULessThan LogicalNot", "x y ULessThan"},
    {"x y ULessThanEqual LogicalNot", "x y ULessThanEqual"},
    {"x y UGreaterThan LogicalNot", "x y UGreaterThan"},
    {"x y UGreaterThanEqual LogicalNot", "x y UGreaterThanEqual"},
    {"x y SLessThan LogicalNot", "x y SLessThan"},
    {"x y SLessThanEqual LogicalNot", "x y SLessThanEqual"},
    {"x y SGreaterThan LogicalNot", "x y SGreaterThan"},
    {"x y SGreaterThanEqual LogicalNot", "x y SGreaterThanEqual"},
    {"x 0 ULessThan", "0"},
    {"x 0 UGreaterThanEqual", "0"},
    {"x 0 SLessThan", nullptr},
    {"x 0 UGreaterThan", nullptr},
    {"0 x ULessThan", nullptr},
    {"x a BitwiseAnd b ULessThan", nullptr},
    {"x y ULessThan a b Select c IAdd", "x y ULessThan a b Select"},
    {"x y ULessThan a b Select c SLessThan", nullptr},
    {"x y ULessThan a b Select a IEqual", "x y ULessThan"},
    {"x y ULessThan a b Select c BitwiseAnd", nullptr},
    {"x y ULessThan LogicalNot x z Select", "x y ULessThan z x Select"},
    {"x y ULessThan z z Select", "z"},
    {"x y ULessThan x y ULessThan a x Select z Select", "x y ULessThan a z Select"},
    {"x y ULessThan z x y ULessThan a x Select Select", nullptr},
    {"x y ULessThan x y Select", nullptr},
    {"x y SGreaterThan x y Select", nullptr},
    {"x y IEqual x y Select", nullptr},
    {"x y ULessThan a b ULessThan LogicalAnd", "x y ULessThan"},
    {"x y ULessThan a b ULessThan LogicalOr", "x y ULessThan"},
    {"x y ULessThan a b ULessThan LogicalEqual", "x y ULessThan"},
    {"x y ULessThan a b ULessThan LogicalNotEqual", "x y ULessThan"},
    {"x y ULessThan a b ULessThan b c ULessThan Select", nullptr},
    {"x y ULessThan a b ULessThan y z SLessThan Select", nullptr},
    {"x y ULessThan y z SLessThan a b ULessThan Select", nullptr},
    {"x y ULessThan x y ULessThan y z SLessThan Select", nullptr},
};

static const Rule UNSIGNED[] = {
    {"a d UDiv", "0"},
    {"a d UMod", "0"},
    {"d SNegate e UDiv", "0"},
    {"x 1 UDiv", "x"},
    {"x 1 UMod", "0"},
    {"x d UDiv e UDiv", "x d UDiv"},
    {"x d UMod e UMod", nullptr},
    {"x d UMod e UDiv", nullptr},
    {"x d UMod a BitwiseAnd", nullptr},
    {"x a BitwiseAnd d UMod", nullptr},
    {"x a BitwiseAnd d UDiv", nullptr},
    {"x 3 BitwiseAnd 4 UMod", "x 3 BitwiseAnd"},
    {"x 3 BitwiseAnd 4 UDiv", "0"},
    {"x d IMul e UDiv", nullptr},
};

static const Rule ONLY_32_BITS[] = {
    {"a BitCount", "0"},
    {"a BitReverse", "0"},
    {"a .FindILsb", "0"},
    {"a .FindUMsb", "0"},
    {"a .FindSMsb", "0"},
    {"a f g BitFieldUExtract", "0"},
    {"a f g BitFieldSExtract", "0"},
    {"a b f g BitFieldInsert", "0"},
    {"x f g BitFieldUExtract a BitwiseAnd", nullptr},
    {"x f g BitFieldSExtract a BitwiseAnd", nullptr},
    {"a UConvert:u8", "0"},
    {"a SConvert:i8", "0"},
    {"a SConvert:i16", "0"},
    {"a UConvert:u64", "0"},
    {"a SConvert:i64", "0"},
    {"a SConvert:u64", "0"},
    {"a SConvert:i8 UConvert:u64", "0"},
    {"a SConvert:i16 SConvert:i64", "0"},
    {"a Bitcast:f32 Bitcast:i32", "0"},
    {"x UConvert:u64 UConvert:u32", "x"},
    {"x SConvert:i64 SConvert:u32", "x"},
    {"x UConvert:u8 UConvert:u32", nullptr},
    {"x SConvert:i8 SConvert:u32", nullptr},
    {"x SConvert:i8 UConvert:u32 a BitwiseAnd", nullptr},
    {"x SConvert:i8 SConvert:u32 a BitwiseAnd", nullptr},
    {"x Bitcast:i32 Bitcast:u32", "x"},
    {"x Bitcast:i32 y Bitcast:i32 IAdd Bitcast:u32", nullptr},
    {"x Bitcast:i32 SConvert:i64", nullptr},
    {"x Bitcast:i32 ConvertUToF:f32", nullptr},
    {"x Bitcast:i32 y ULessThan", nullptr},
};

static void check(const Rule *rules, size_t count, const char *types)
{
    assert_rules_apply("u32", rules, count);
    for (char *rest = format_text("%s", types), *type; (type = strsep(&rest, " "));)
        assert_folds_like_execution(type, PRECISE, rules, count);
}

Test(fold_integers, constants)
{
    check(CONSTANTS, COUNT_OF(CONSTANTS), "u8 i8 u16 i16 u32 i32 u64 i64");
}

Test(fold_integers, identities)
{
    check(IDENTITIES, COUNT_OF(IDENTITIES), "u8 i16 i32 u64");
}

Test(fold_integers, comparisons_and_selects)
{
    check(LOGIC, COUNT_OF(LOGIC), "i8 u16 u32 i64");
}

Test(fold_integers, unsigned_division)
{
    check(UNSIGNED, COUNT_OF(UNSIGNED), "u8 u16 u32 u64");
}

Test(fold_integers, bits_and_conversions)
{
    check(ONLY_32_BITS, COUNT_OF(ONLY_32_BITS), "u32");
}

Test(fold_integers, leave_undefined_results_to_the_device)
{
    assert_opcode_count(fold_formula("u32", "a 0 UDiv", nullptr), SpvOpUDiv, 1);
    assert_opcode_count(fold_formula("i32", "a 0 SRem", nullptr), SpvOpSRem, 1);
    assert_opcode_count(fold_formula("i32", "-2147483648 -1 SDiv", nullptr), SpvOpSDiv, 1);
    assert_opcode_count(fold_formula("i64", "-0x1p63 -1 SMod", nullptr), SpvOpSMod, 1);
    assert_opcode_count(fold_formula("u8", "a 8 ShiftLeftLogical", nullptr), SpvOpShiftLeftLogical,
                        1);
    assert_opcode_count(fold_formula("u32", "a 30 3 BitFieldUExtract", nullptr),
                        SpvOpBitFieldUExtract, 1);
}
