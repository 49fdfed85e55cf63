#include "tests/support/support.h"

Test(precision, only_relaxed_operations_are_rounded_to_half)
{
    Module module =
        optimize(compute_glsl("void main() { mediump float a = src[0]; highp float b = src[0];\n"
                              "  dst[0] = int(a + 1.0); dst[1] = int(b + 1.0); }"),
                 "--convert-relaxed-to-half");
    assert_matches(module, "OpFAdd %half");
    assert_output(module, "4096 4097", .input = "4096");
}

Test(precision, aggregates_matrices_loops_and_image_operands_survive)
{
    Module before = compute_glsl(
        "layout(binding = 2) uniform sampler2D image; struct S { vec2 v[2]; mat2 m; };\n"
        "float scale(float x) { return x * 2.0; }\n"
        "void main() { float f = src[0]; S s = S(vec2[](vec2(f), vec2(1, 2)), mat2(f, 1, 0, f));\n"
        "  for (int i = 0; i < src[1]; i++) s.v[i & 1] = s.m * s.v[0] + s.v[1];\n"
        "  dst[0] = int(scale(s.v[1].y));\n"
        "  dst[1] = textureLod(image, vec2(f * 0.125), f - 2.0).x > 20005.0 ? 1 : 2; }");
    const char *flags[] = {"--relax-float-ops --convert-relaxed-to-half",
                           "-O --relax-float-ops --convert-relaxed-to-half -O"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        Module after = optimize_keeping_behaviour(before, flags[i], .input = "2 2");
        assert_matches(after, "OpMatrixTimesVector %v2half");
        assert_no_match(after, "RelaxedPrecision");
    }
}

Test(precision, relaxing_marks_no_variable_and_no_integer)
{
    Module module =
        optimize(compute_glsl("void main() { float f = src[0] + 1; dst[0] = int(f * f); }"),
                 "--relax-float-ops");
    /* The conversion, two loads and the product. */
    assert_match_count(module, "RelaxedPrecision", 4);
    assert_no_match(module, "%f RelaxedPrecision");
}

Test(precision, case_aggregates_keep_their_types)
{
    Case loaded = load_case("cases/relaxed-precision-struct-member.frag");
    Module module = optimize(loaded.module, loaded.flags);
    assert_matches(module, "OpFMul %v4half");
    assert_no_match(module, "OpType(Array|Struct).*half");
}
