#include "tests/support/snippet.h"

static void assert_no_wrapper(Module module, size_t loops)
{
    assert_opcode_count(module, SpvOpFunctionCall, 0);
    assert_opcode_count(module, SpvOpSwitch, 0);
    assert_opcode_count(module, SpvOpLoopMerge, loops);
}

Test(inlining, passes_values_and_out_parameters)
{
    Module before =
        compute_glsl("int split(int v, out int low) { low = v & 15; return v >> 4; }\n"
                     "void main() { int a, b; dst[0] = split(src[0], a) + split(src[1], b);\n"
                     "dst[1] = a; dst[2] = b; }\n");
    Module after = optimize(before, "-O");
    assert_opcode_count(after, SpvOpFunction, 1);
    assert_no_match(after, "OpVariable .* Function");
    assert_output(after, "7 1 2", .input = "0x31 0x42");
}

Test(inlining, turns_nested_returns_into_selections)
{
    Module before = compute_glsl("int f(int v) {\n"
                                 "if (v > 0) { if (v > 9) return 1; dst[4] += v; }\n"
                                 "else if (v < -9) return 2;\n"
                                 "return 3; }\n"
                                 "void main() { dst[0] = f(src[0]); dst[1] = f(src[1]);\n"
                                 "dst[2] = f(src[2]); dst[3] = f(src[3]); }\n");
    Module after = optimize(before, "-O");
    assert_no_wrapper(after, 0);
    assert_output(after, "1 3 2 3 5", .input = "10 5 -10 -5");
}

Test(inlining, returns_from_a_switch_in_nested_loops)
{
    Module before = compute_glsl(
        "int f(int goal) {\n"
        "for (int i = 0; i < src[0]; i++) {\n"
        "for (int j = 0; j < src[0]; j++)\n"
        "switch (i * 10 + j - goal) { case 0: return i + j; case 5: break; default: dst[2]++; }\n"
        "dst[3]++; }\n"
        "return -1; }\n"
        "void main() { dst[0] = f(src[1]); dst[1] = f(99); }\n");
    assert_output(optimize(before, "-O"), "3 -1 14 4", .input = "3 12");
    assert_output(optimize(before, "--merge-return"), "3 -1 14 4", .input = "3 12");
}

Test(inlining, forgets_an_early_return_at_the_next_call)
{
    Module before =
        compute_glsl("int find(int v) {\n"
                     "for (int i = 0; i < src[0]; i++) if (i == v) return 7;\n"
                     "return 1; }\n"
                     "void main() { for (int k = 0; k < src[1]; k++) dst[k] = find(k); }\n");
    Module after = optimize(before, "-O");
    assert_no_wrapper(after, 2);
    assert_output(after, "7 7 1 1", .input = "2 4");
}

Test(inlining, takes_hundreds_of_guard_clauses)
{
    const char *guards = "";
    for (int i = 0; i < 300; i++)
        guards = format_text("%sif (v == %d) { dst[1] = %d; return; }\n", guards, i, i);
    Module after = optimize(
        compute_glsl(format_text("void f(int v) {%s} void main() { f(src[0]); }", guards)), "-O");
    assert_opcode_count(after, SpvOpFunctionCall, 0);
    assert_opcode_count(after, SpvOpStore, 300);
}

Test(inlining, runs_an_initializer_at_each_call_even_from_a_loop_header)
{
    Module before = compute_assembly(
            .globals = "%getter = OpTypeFunction %int",
            .functions = "%next = OpFunction %int None %getter %start = OpLabel\n"
                         "%count = OpVariable %local Function %c3 %old = OpLoad %int %count\n"
                         "%new = OpIAdd %int %old %c1 OpStore %count %new OpBranch %end\n"
                         "%end = OpLabel OpReturnValue %new OpFunctionEnd\n",
            .body = "OpBranch %loop %loop = OpLabel %sum = OpPhi %int %c0 %entry %more %loop\n"
                    "%step = OpFunctionCall %int %next %more = OpIAdd %int %sum %step\n"
                    "%again = OpSLessThan %bool %more %x\n"
                    "OpLoopMerge %done %loop None OpBranchConditional %again %loop %done\n"
                    "%done = OpLabel OpStore %out0 %more\n");
    Module after = optimize(before, "-O");
    assert_opcode_count(after, SpvOpFunctionCall, 0);
    assert_output(after, "12", .input = "10");
}

Test(inlining, leaves_a_call_that_discards_in_a_continue_construct)
{
    Module before =
        stage_glsl("frag", "",
                   "layout(location = 0) in float v; layout(location = 0) out float o;\n"
                   "float next(float x) { if (x > v) discard; return x + 1; }\n"
                   "void main() { o = next(v); for (float x = 0; x < 9; x = next(x)) o += x; }\n");
    assert_opcode_count(optimize(before, "-O"), SpvOpFunctionCall, 1);
}

Test(inlining, honours_dont_inline)
{
    Module before = compute_assembly(
            .globals = "%unary = OpTypeFunction %int %int",
            .functions =
                "%square = OpFunction %int DontInline %unary %v = OpFunctionParameter %int\n"
                "%start = OpLabel %product = OpIMul %int %v %v OpReturnValue %product "
                "OpFunctionEnd\n",
            .body = "%r = OpFunctionCall %int %square %x OpStore %out0 %r");
    Module after = optimize(before, "-O");
    assert_opcode_count(after, SpvOpFunctionCall, 1);
    assert_output(after, "49", .input = "7");
}

Test(inlining, many_copies_keep_arguments_that_the_callee_changes)
{
    const char *calls = "";
    for (int i = 0; i < 9; i++)
        calls = format_text("%s dst[%d] = step(src[%d], total) + square(total);", calls, i, i % 3);
    Module module = optimize_keeping_behaviour(
        compute_glsl(format_text("int square(int x) { return x * x; }\n"
                                 "int step(int x, inout int total) { x += total; if (x > 9) return "
                                 "x; total = x; return 1; }\n"
                                 "void main() { int total = 0; %s }",
                                 calls)),
        "-O", .input = "1 2 3");
    assert_opcode_count(module, SpvOpFunction, 1);
    assert_no_match(module, "OpVariable .* Function");
}

Test(inline, follows_settings_in_globals_before_it_copies)
{
    Module before = compute_glsl(
        "int mode = 2; int varying_mode;\n"
        "int step(int x) { for (int i = 0; i < src[1]; i++) x = x * 3 + (x >> 4 ^ i); return x; }\n"
        "#define FOUR(x) step(step(step(step(x))))\n"
        "int apply(int x) { if (mode == 1) x = FOUR(FOUR(FOUR(x))) + 777;\n"
        "    return varying_mode == 1 ? FOUR(x) : step(x); }\n"
        "void main() { varying_mode = 0; dst[0] = apply(src[0]);\n"
        "    varying_mode = 1; dst[1] = apply(src[0]); }");
    Module after = optimize_keeping_behaviour(before, "-O", .input = "5 2");
    assert_no_match(after, "777");
    assert_opcode_count(after, SpvOpLoopMerge, 5);
}
