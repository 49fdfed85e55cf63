#include "tests/support/snippet.h"

static void assert_loops_after(const char *body, size_t loops, const char *input)
{
    Module before = compute_glsl(format_text("void main() { int n = 1;\n%s\ndst[0] = n; }", body));
    Module after = optimize_keeping_behaviour(before, "-O", .input = input);
    assert_opcode_count(after, SpvOpLoopMerge, loops);
}

Test(unroll, takes_no_trips_and_one_trip)
{
    assert_loops_after("[[unroll]] for (int i = 5; i < 5; i++) n += src[i];\n"
                       "[[unroll]] for (int i = 0; i < 1; i++) n += src[i];\n",
                       0, "4");
}

Test(unroll, takes_an_inner_loop_that_the_outer_one_sizes)
{
    assert_loops_after("[[unroll]] for (int i = 0; i < 3; i++)\n"
                       "[[unroll]] for (int j = 0; j <= i; j++) n = n * 3 + src[j];\n",
                       0, "1 2 3");
}

Test(unroll, values_after_a_loop_come_from_its_last_test)
{
    assert_loops_after("int a = 2, b = 3, i = 0;\n"
                       "[[unroll]] for (; n += a, i < 3; i++) {\n"
                       "int t = a; a = b + src[i]; b = t; }\n"
                       "[[unroll]] do { n = n * 5 + a - b; } while (++i < 6);\n"
                       "[[unroll]] for (;; i++) { n ^= src[i & 3]; if (i == 8) break; n *= 3; }\n"
                       "n += i;\n",
                       0, "1 2 3 4");
}

Test(unroll, keeps_breaks_and_continues_that_depend_on_data)
{
    Module before = compute_glsl("void main() { int n = 0, i;\n"
                                 "[[unroll]] for (i = 0; i < 4; i++) {\n"
                                 "if (src[i] == 1) continue;\n"
                                 "if (src[i] == 2) break;\n"
                                 "n += src[i]; }\n"
                                 "dst[0] = n; dst[1] = i; }\n");
    Module after = optimize(before, "-O");
    assert_output(after, "5 2", .input = "1 5 2 7");
    assert_output(after, "15 4", .input = "3 5 1 7");
}

Test(unroll, counts_in_every_width_with_wrapping)
{
    Module before =
        stage_glsl("comp", "EXT_shader_explicit_arithmetic_types EXT_control_flow_attributes",
                   "layout(std430, binding = 0) buffer Dst { int dst[]; };\n"
                   "void main() {\n"
                   "[[unroll]] for (uint8_t i = uint8_t(254); i != uint8_t(1); i++) dst[0]++;\n"
                   "[[unroll]] for (int16_t i = 32766s; i > 0s; i++) dst[1]++;\n"
                   "[[unroll]] for (uint64_t i = 1ul << 60; i != 0ul; i <<= 1) dst[2]++;\n"
                   "[[unroll]] for (float x = 0; x < 1.1; x += 0.25) dst[3]++; }\n");
    Module after = optimize(before, "-O");
    assert_opcode_count(after, SpvOpLoopMerge, 0);
    assert_output(after, "3 2 4 5");
}

Test(unroll, leaves_loops_that_are_unknown_or_marked)
{
    assert_loops_after("[[unroll]] for (int i = 0; i < src[0]; i++) n = n * 3 + i;\n"
                       "[[dont_unroll]] for (int i = 0; i < 2; i++) n = n * 3 + src[i];\n",
                       2, "4 5");
}

Test(unroll, leaves_a_loop_that_would_grow_too_large)
{
    Module before = compute_glsl(
        "void main() { [[unroll]] for (int i = 0; i < 9000000; i++) dst[i & 3] += i; }");
    assert_opcode_count(optimize(before, "-O"), SpvOpLoopMerge, 1);
}

Test(unroll, leaves_a_long_loop_that_may_end_early_to_the_driver)
{
    const char *loop = "[[unroll]] for (int i = 0; i < %d; i++) {\n"
                       "if (n > src[0]) %s; n = n * 3 + i; dst[1 + (i & 3)] = n; }";
    assert_loops_after(format_text(loop, 4, "return"), 0, "50");
    assert_loops_after(format_text(loop, 256, "return"), 1, "50");
    assert_loops_after(format_text(loop, 256, "break"), 1, "50");
    assert_loops_after(format_text(loop, 256, "n = 0"), 0, "50");
}

Test(unroll, a_loop_with_two_entries_and_no_back_edge_is_an_error)
{
    Module module = compute_assembly(
            .body = "%less = OpSLessThan %bool %x %y OpSelectionMerge %loop None\n"
                    "OpBranchConditional %less %arm %loop %arm = OpLabel OpBranch %loop\n"
                    "%loop = OpLabel OpLoopMerge %end %latch Unroll\n"
                    "OpBranchConditional %less %latch %end %latch = OpLabel OpBranch %end\n"
                    "%end = OpLabel");
    assert_contains(optimize_error(module, "--loop-unroll"), "the module is invalid");
}

Test(unroll, takes_long_loops_in_stages)
{
    assert_loops_after("int a = 2, b = 3, i = 0, t[4] = int[](1, 2, 3, 4);\n"
                       "[[unroll]] for (; n += a, i < 400; i++) {\n"
                       "if (src[i & 3] > n) n = n * 3 + i; else n ^= src[(i + 1) & 3];\n"
                       "int old = a; a = b + t[i & 3]; b = old; t[(i + 1) & 3] = n; }\n"
                       "[[unroll]] do { n = n * 5 + a - src[i & 1]; } while (++i < 1500);\n"
                       "n += a + b + i + t[2];\n",
                       0, "7 -100 3000 4");
}

Test(unroll, takes_a_long_loop_inside_and_behind_others)
{
    assert_loops_after("for (int k = 0; k < src[0]; k++) {\n"
                       "[[unroll]] for (int i = 0; i < 500; i++) n = n * 3 + (src[i & 3] ^ k);\n"
                       "if (n == src[1]) break; }\n"
                       "[[unroll]] for (int i = 0; i < 900; i++) n = (n << 1) - src[i & 3] * n;\n",
                       1, "3 5 7 11");
}
