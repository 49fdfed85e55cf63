#include "tests/support/snippet.h"

Test(prune, removes_constructs_and_arrays_that_feed_nothing)
{
    Module before = compute_glsl(
        "void main() { int unused = 0, n = src[1], list[4];\n"
        "for (int i = 0; i < n; i++) { if (src[i] > 2) unused += i; list[i & 3] = unused; }\n"
        "switch (src[2]) { case 1: unused++; break; case 2: unused--; }\n"
        "dst[0] = src[0]; }\n");
    Module after = optimize(before, "-O");
    assert_opcode_count(after, SpvOpLabel, 1);
    assert_opcode_count(after, SpvOpVariable, 2);
    assert_output(after, "6", .input = "6 2 1");
}

Test(prune, removes_the_work_for_a_lane_that_is_not_read)
{
    Module before = compute_glsl("void main() { ivec2 v = ivec2(src[0], src[1] * src[2]);\n"
                                 "for (int i = 0; i < src[3]; i++) v += v;\n"
                                 "dst[0] = v.x; }\n");
    Module after = optimize(before, "-O");
    assert_opcode_count(after, SpvOpIMul, 0);
    assert_output(after, "12", .input = "3 4 5 2");
}

Test(prune, keeps_the_rest_of_a_member_that_is_partly_replaced)
{
    Module before =
        compute_assembly(.globals = "%pair = OpTypeVector %int 2 %box = OpTypeStruct %pair %int",
                         .body =
                             "%both = OpCompositeConstruct %pair %x %y %first = "
                             "OpCompositeConstruct %box %both %c0\n"
                             "%second = OpCompositeInsert %box %c3 %first 0 0\n"
                             "%kept = OpCompositeExtract %int %second 0 1 OpStore %out0 %kept\n");
    assert_output(optimize(before, "--eliminate-dead-code-aggressive"), "8", .input = "7 8");
}

Test(prune, keeps_the_exits_of_a_loop_that_has_effects)
{
    Module before = compute_glsl("void main() {\n"
                                 "for (int i = 0; i < 9; i++) {\n"
                                 "if (i == src[0]) continue;\n"
                                 "if (i == src[1]) break;\n"
                                 "dst[i] = 1; } }\n");
    assert_output(optimize(before, "--eliminate-dead-code-aggressive"), "1 0 1 0 0",
                  .input = "1 3");
}
