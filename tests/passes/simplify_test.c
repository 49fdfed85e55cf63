#include "tests/support/snippet.h"

Test(simplify, follows_constant_branches_and_switches)
{
    Module before = compute_glsl(
        "void main() { int mode = 2, r = src[0];\n"
        "if (mode > 5) r = 0;\n"
        "switch (mode) { case 1: r += 1; case 2: r *= 3; case 3: r += 4; break; default: r = 0; }\n"
        "dst[0] = r; }\n");
    Module after = optimize(before, "-O");
    assert_opcode_count(after, SpvOpLabel, 1);
    assert_output(after, "19", .input = "5");
}

Test(simplify, matches_negative_cases_of_narrow_and_wide_switches)
{
    static const char *const widths[] = {"8", "16", "64"};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        Module before = compute_assembly(
                .capabilities = format_text("OpCapability Int%s", widths[i]),
                .globals = format_text("%%t = OpTypeInt %s 1 %%key = OpConstant %%t -2", widths[i]),
                .body = "OpSelectionMerge %end None OpSwitch %key %end 126 %other -2 %hit\n"
                        "%other = OpLabel OpStore %out0 %y OpBranch %end\n"
                        "%hit = OpLabel OpStore %out0 %x OpBranch %end %end = OpLabel\n");
        Module after = optimize(before, "-O");
        assert_opcode_count(after, SpvOpSwitch, 0);
        assert_output(after, "7", .input = "7 8");
    }
}

Test(simplify, merges_equal_values_in_either_order)
{
    Module before = compute_glsl("void main() { int a = src[0], b = src[1];\n"
                                 "dst[0] = a * b; if (a > 1) dst[1] = b * a; }\n");
    Module after = optimize(before, "-O");
    assert_opcode_count(after, SpvOpIMul, 1);
    assert_output(after, "6 6", .input = "2 3");
}

Test(simplify, knows_a_condition_inside_its_arms_only)
{
    Module before = compute_glsl("void main() { bool c = src[0] > 0;\n"
                                 "if (c) { if (c) dst[0] = 1; else dst[0] = 2; }\n"
                                 "dst[1] = c ? 3 : 4; }\n");
    Module after = optimize(before, "-O");
    assert_opcode_count(after, SpvOpBranchConditional, 1);
    assert_output(after, "1 3", .input = "1");
    assert_output(after, "0 4", .input = "0");
}

Test(simplify, traces_lanes_through_swizzles)
{
    Module before =
        compute_glsl("void main() { ivec4 v = ivec4(src[0], src[1], 3, 4);\n"
                     "v.zx = v.xy; ivec3 w = v.wzx; dst[0] = w.x; dst[1] = w.y; dst[2] = w.z; }\n");
    Module after = optimize(before, "-O");
    assert_no_match(after, "OpComposite|OpVectorShuffle");
    assert_output(after, "4 7 8", .input = "7 8");
}

Test(loads, are_forwarded_past_a_store_to_another_element)
{
    Module before = compute_glsl("void main() { dst[0] = src[0]; dst[1] = 5; dst[2] = dst[0]; }");
    Module after = optimize(before, "-O");
    assert_opcode_count(after, SpvOpLoad, 1);
    assert_output(after, "9 5 9", .input = "9");
}

Test(loads, are_repeated_after_a_store_that_may_hit_them)
{
    Module before = compute_glsl("void main() { int i = src[0], j = src[1];\n"
                                 "dst[0] = 1; dst[i] = 2; dst[1] = dst[0];\n"
                                 "if (j > 0) dst[0] = 3;\n"
                                 "dst[2] = dst[0];\n"
                                 "atomicAdd(dst[0], 1); dst[3] = dst[0]; }\n");
    assert_output(optimize(before, "-O"), "4 2 3 4", .input = "0 1");
}

Test(loads, see_what_an_inner_loop_wrote_in_the_last_iteration)
{
    Module before = compute_glsl("void main() { int n = src[0]; dst[0] = 1;\n"
                                 "for (int i = 1; i <= n; i++) {\n"
                                 "dst[i] = dst[0];\n"
                                 "for (int j = 0; j < n; j++) dst[0] += 1; } }\n");
    assert_output(optimize(before, "-O"), "5 1 3", .input = "2");
    before = compute_glsl("void main() { int n = src[0], list[2] = int[](0, 0); list[n & 1] = 1;\n"
                          "for (int i = 0; i < n; i++) {\n"
                          "dst[i] = list[n & 1];\n"
                          "for (int j = 0; j < n; j++) list[j & 1] += 1; } }\n");
    assert_output(optimize(before, "-O"), "1 2", .input = "2");
}

Test(loads, keep_a_store_that_is_read_before_it_is_overwritten)
{
    Module before =
        compute_glsl("void main() { int list[2] = int[](0, 0), i = src[0], j = src[1];\n"
                     "list[i] = 5; dst[0] = list[j]; list[i] = 6; dst[1] = list[j]; }\n");
    assert_output(optimize(before, "-O"), "5 6", .input = "1 1");
}
