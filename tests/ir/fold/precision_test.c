#include "tests/support/support.h"

Test(fold_precision, leaves_zero_over_zero)
{
    Module module = compute_glsl("void main() { float zero = 0.0; float nan = zero / zero;\n"
                                 "dst[0] = floatBitsToInt(nan); }");
    assert_opcode_count(optimize(module, "-O"), SpvOpFDiv, 1);
}

Test(fold_precision, keeps_a_precise_step_out_of_a_relaxed_instruction)
{
    Module module = compile_glsl("vulkan1.1", "frag",
                                 "#version 310 es\n"
                                 "layout(location = 0) in highp float time;\n"
                                 "layout(location = 0) out mediump float colour;\n"
                                 "void main() { mediump float seconds = time * 0.001;\n"
                                 "colour = seconds * 2.0; }\n");
    assert_matches(module, "OpDecorate %[0-9]+ RelaxedPrecision");
    Module optimized = optimize(module, "-O");
    assert_opcode_count(optimized, SpvOpFMul, 1);
    assert_no_match(optimized, "OpDecorate %[0-9]+ RelaxedPrecision");
}
