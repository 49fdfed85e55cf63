#include "tests/support/snippet.h"

static Module flatten(const char *attribute, const char *value)
{
    const char *source = "void main() { int a = src[0], b = src[1], r;\n"
                         "%s if (a > 0) r = %s; else r = b; dst[0] = r; }";
    return optimize(compute_glsl(format_text(source, attribute, value)), "-O");
}

Test(flatten, turns_a_cheap_selection_into_a_select)
{
    Module after = flatten("", "a + 1");
    assert_opcode_count(after, SpvOpLabel, 1);
    assert_output(after, "4", .input = "3 9");
    assert_output(after, "9", .input = "0 9");
}

Test(flatten, follows_hints)
{
    assert_opcode_count(flatten("[[dont_flatten]]", "a + 1"), SpvOpSelect, 0);
    const char *costly = "((((((a * a + b) * a + b) * a + b) * a + b) * a + b) * a + b) * a";
    assert_opcode_count(flatten("", costly), SpvOpSelect, 0);
    assert_opcode_count(flatten("[[flatten]]", costly), SpvOpSelect, 1);
}

Test(flatten, speculates_nothing_that_may_be_undefined_or_unbound)
{
    static const char *const values[] = {"b / a", "int(intBitsToFloat(b))", "ivec2(a, b)[b]",
                                         "src[2]"};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        assert_matches(flatten("[[flatten]]", values[i]),
                       "OpBranchConditional" THEN "Op(SDiv|ConvertFToS|VectorExtractDynamic|Load)");
}

Test(flatten, dissolves_constructs_that_run_once)
{
    Module before = compute_glsl("void main() { do { dst[0] = src[0]; } while (false);\n"
                                 "switch (src[1]) { default: dst[1] = 2; } }\n");
    Module after = optimize(before, "-O");
    assert_opcode_count(after, SpvOpLabel, 1);
    assert_output(after, "5 2", .input = "5");
}

Test(flatten, keeps_empty_cases_that_give_a_phi_different_values)
{
    Module before = compute_glsl("void main() { for (int i = 0; i < src[0]; i++) { int r = 9;\n"
                                 "switch (i) { case 0: r = 4; break; case 1: r = 6; break; }\n"
                                 "dst[i] = r; } }\n");
    assert_output(optimize(before, "-O"), "4 6 9", .input = "3");
}

Test(flatten, a_back_edge_is_no_arm_of_the_selection_before_the_loop)
{
    Module before = compute_assembly(
            .body =
                "%more = OpSLessThan %bool %x %y OpSelectionMerge %loop None\n"
                "OpBranchConditional %more %arm %arm %arm = OpLabel OpBranch %loop\n"
                "%loop = OpLabel %i = OpPhi %int %x %arm %next %loop %next = OpIAdd %int %i %c3\n"
                "%again = OpSLessThan %bool %next %y OpLoopMerge %end %loop None\n"
                "OpBranchConditional %again %loop %end %end = OpLabel OpStore %out0 %next");
    assert_output(optimize(before, "--if-conversion"), "10", .input = "1 8");
}
