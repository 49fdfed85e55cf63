/* What -Os does about calls, and about size. */

#include "tests/support/support.h"

static const char HELPER[] =
    "int mix3(int a, int ignored, int scale) { a *= scale; a ^= a >> 3; a *= a + src[4];\n"
    "    a ^= a >> 5; a += src[a & 3]; dst[3] += a; return a * 7; }\n";

Test(signatures, passes_only_the_values_that_matter)
{
    Module before = compute_glsl(format_text(
        "%svoid main() { dst[0] = mix3(src[0], src[1], 9); dst[1] = mix3(src[2], 4, 9);\n"
        "    dst[2] = mix3(src[3], 5, 9); }",
        HELPER));
    Module after = optimize_keeping_behaviour(before, "-Os", .input = "3 5 8 13 21");
    assert_opcode_count(after, SpvOpFunctionCall, 3);
    assert_match_count(after, "OpFunctionParameter %int$", 1);
    assert_opcode_count(after, SpvOpFunctionParameter, 1);
}

static Module with_global_scale(const char *assignments)
{
    return compute_glsl(format_text(
        "int scale; int scaled(int a) { a *= scale; a ^= a >> 3; a *= a + src[4]; a ^= a >> 5;\n"
        "    a += src[a & 3]; dst[3] += a; return a * 7; }\n"
        "void main() { scale = 3; dst[0] = scaled(src[0]); %s\n"
        "    dst[1] = scaled(src[1]); dst[2] = scaled(src[2]); }",
        assignments));
}

Test(signatures, helpers_see_a_global_that_holds_one_constant)
{
    static const struct {
        const char *assignments;
        size_t variables;
    } rows[] = {{"", 0}, {"scale = 3;", 0}, {"scale = 4;", 1}, {"scale = src[3];", 1}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Module after = optimize_keeping_behaviour(with_global_scale(rows[i].assignments), "-Os",
                                                  .input = "3 5 8 13 21");
        assert_opcode_count(after, SpvOpFunctionCall, 3);
        assert_match_count(after, "OpVariable .* Private$", rows[i].variables);
    }
}

Test(signatures, drops_a_result_that_nobody_reads)
{
    Module before = compute_glsl(format_text(
        "%svoid main() { mix3(src[0], 1, 2); mix3(src[1], 1, 3); mix3(src[2], 1, 4); }", HELPER));
    assert_opcode_count(optimize_keeping_behaviour(before, "-Os", .input = "3 5 8 13 21"),
                        SpvOpReturnValue, 0);
}

Test(signatures, keeps_a_pointer_that_the_caller_reads_back)
{
    Module before = compute_glsl(
        "void churn(inout int a) { a ^= a >> 3; a *= a + src[4]; a ^= a >> 5; a += src[a & 3];\n"
        "    a *= 11; a ^= a >> 7; }\n"
        "void main() { int x = src[0]; churn(x); dst[0] = x; churn(x); churn(x); dst[1] = x; }");
    assert_matches(optimize_keeping_behaviour(before, "-Os", .input = "3 5 8 13 21"),
                   "OpFunctionParameter %_ptr_Function_int");
}

/* One shuffle would do for these two instructions, but needs a constant vector. */
Test(size, is_never_larger_than_a_valid_input)
{
    Module module = assemble(
        "vulkan1.1",
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
        "OpEntryPoint Fragment %main \"main\" %in %out\nOpExecutionMode %main OriginUpperLeft\n"
        "OpDecorate %in Location 0\nOpDecorate %out Location 0\n%void = OpTypeVoid\n"
        "%signature = OpTypeFunction %void\n%float = OpTypeFloat 32\n%one = OpConstant %float 1\n"
        "%vec4 = OpTypeVector %float 4\n%input = OpTypePointer Input %vec4\n"
        "%output = OpTypePointer Output %vec4\n%in = OpVariable %input Input\n"
        "%out = OpVariable %output Output\n%main = OpFunction %void None %signature\n"
        "%entry = OpLabel\n%colour = OpLoad %vec4 %in\n%red = OpCompositeExtract %float %colour 0\n"
        "%grey = OpCompositeConstruct %vec4 %red %red %red %one\nOpStore %out %grey\n"
        "OpReturn\nOpFunctionEnd\n");
    cr_assert_gt(optimize(module, "-O").word_count, module.word_count);
    cr_assert_leq(optimize(module, "-Os").word_count, module.word_count);
}

Test(size, merges_functions_only_if_their_code_is_the_same)
{
    const char *twin = "int %s(int a) { a ^= a >> 3; a *= a + src[4]; a ^= a >> 5;\n"
                       "    if (a > 9) a += src[a & 3]; a ^= a >> 7; return %s; }\n";
    Module before = compute_glsl(format_text(
        "%s%s%svoid main() { dst[0] = f(src[0]) + f(src[1]) + f(src[2]);\n"
        "    dst[1] = g(src[1]) + g(src[2]) + g(src[3]); dst[2] = h(src[0]) + h(src[2]) + "
        "h(src[3]); }",
        format_text(twin, "f", "a * a - (a >> 1)"), format_text(twin, "g", "a * a - (a >> 1)"),
        format_text(twin, "h", "a * a - (a * a >> 1)")));
    Module after = optimize_keeping_behaviour(before, "-Os", .input = "3 5 8 13 21");
    assert_opcode_count(after, SpvOpFunctionCall, 9);
    assert_opcode_count(after, SpvOpFunction, 3);
}
