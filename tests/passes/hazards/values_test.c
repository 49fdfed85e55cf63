/* Values that must not be made, merged or taken for others. */
#include <string.h>

#include "tests/support/snippet.h"

Test(values, an_image_is_loaded_in_the_block_that_uses_it)
{
    Module before = stage_glsl(
        "frag", "",
        "layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s;\n"
        "layout(location = 0) in vec2 uv; layout(location = 0) out vec4 o;\n"
        "vec2 place() { if (uv.x > 0) { o.x += 1; return uv; } return -uv; }\n"
        "void main() { o = textureLod(sampler2D(t, s), uv, 0);\n"
        "o += textureLod(sampler2D(t, s), place(), 1); }\n");
    static const char *const flags[] = {
        "-O", "-Os", "--inline-entry-points-exhaustive --redundancy-elimination"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        Module after = optimize(before, flags[i]);
        const char *last_block = strrchr(disassemble(after), '\0');
        while (strncmp(last_block, "OpLabel", strlen("OpLabel")) != 0)
            last_block--;
        assert_contains(last_block, " %t\n");
        assert_contains(last_block, " %s\n");
        assert_contains(last_block, "OpSampledImage");
    }
}

Test(values, storage_only_types_get_no_constants_phis_or_selects)
{
    Module before =
        stage_glsl("comp", "EXT_shader_16bit_storage EXT_shader_8bit_storage",
                   "layout(binding = 0) buffer B { f16vec2 h[2]; uint8_t b[2]; int c; };\n"
                   "void main() { h[0] = f16vec2(vec2(1.5)); b[0] = uint8_t(3u);\n"
                   "if (c > 0) h[1] = h[0]; else h[1] = f16vec2(vec2(c));\n"
                   "c = int(uint(b[0])) + int(float(h[1].x)); }\n");
    assert_no_match(optimize(before, "-O"),
                    "Op(Constant[A-Za-z]*|Phi|Select|Undef) %(v2)?(half|uchar)");
}

Test(values, an_index_that_folds_out_of_range_leaves_valid_code)
{
    Module before =
        compute_glsl("void main() { int below = -1, above = 7, list[2] = int[](src[1], 2);\n"
                     "ivec2 v = ivec2(src[1], 2);\n"
                     "if (src[0] > 0) { list[above] = 1; v[above] = 1; dst[1] = list[below] + "
                     "v[below] + src[below]; }\n"
                     "dst[0] = list[0] + v.y; }\n");
    assert_output(optimize(before, "-O"), "7 0", .input = "0 5");
}

Test(values, aggregates_are_not_selected_before_version_1_4)
{
    Module before =
        compute_glsl("struct S { int a, b; };\n"
                     "void main() { S s = S(1, 2); mat2 m = mat2(1); ivec2 v = ivec2(1);\n"
                     "if (src[0] > 0) { s = S(3, 4); m = mat2(2); v = ivec2(5, 6); }\n"
                     "dst[0] = s.a + s.b; dst[1] = int(determinant(m)); dst[2] = v[src[1]]; }\n");
    assert_output(optimize(before, "-O"), "7 4 6", .input = "1 1");
}

Test(values, constants_are_compared_by_bits)
{
    Module before =
        compute_assembly(.globals = "%plus = OpConstant %float 0 %minus = OpConstant %float -0.0",
                         .body =
                             "%c = OpIEqual %bool %x %c0 %zero = OpSelect %float %c %minus %plus\n"
                             "%bits = OpBitcast %int %zero OpStore %out0 %bits\n");
    assert_output(optimize(before, "--unify-const --remove-duplicates -O"), "0x80000000");
}

Test(values, specialization_constants_are_neither_folded_nor_merged)
{
    Module before = compute_glsl(
        "layout(constant_id = 1) const int a = 1; layout(constant_id = 2) const int b = 1;\n"
        "layout(constant_id = 3) const float f = 0; layout(constant_id = 4) const bool on = "
        "false;\n"
        "void main() { int x = a, y = b; float z = f; ivec2 v = ivec2(x, 3);\n"
        "dst[0] = x - y; dst[1] = int(z * 2 + 1); dst[2] = v[src[0]]; if (on) dst[3] = 1; }\n");
    assert_output(optimize(before, "--unify-const --ccp -O"), "5 4 9 1",
                  .specialization = "1:9 2:4 3:1.5 4:1");
}

Test(values, equal_structs_keep_their_own_names_and_layouts)
{
    Module before =
        compute_glsl("layout(std140, binding = 2) buffer Wide { int wide[2]; };\n"
                     "layout(std430, binding = 3) buffer Tight { int tight[2]; };\n"
                     "layout(std430, binding = 4) buffer Twin { int twin[2]; };\n"
                     "void main() { dst[0] = wide[1]; dst[1] = tight[1]; dst[2] = twin[1]; }\n");
    Module after = optimize(before, "-Os");
    assert_match_count(after, "%(Wide|Tight|Twin) = OpTypeStruct", 3);
    assert_output(after, "20004 30001 40001");
}

Test(values, a_relaxed_value_never_stands_for_a_full_one)
{
    Module before =
        compute_assembly(.notes = "OpName %full \"full\" OpDecorate %relaxed RelaxedPrecision",
                         .body = "%relaxed = OpIMul %int %x %y OpStore %out0 %relaxed\n"
                                 "%full = OpIMul %int %x %y OpStore %out1 %full\n");
    Module after = optimize(before, "-O");
    assert_matches(after, "OpStore .* %full$");
    assert_no_match(after, "%full RelaxedPrecision");
    assert_match_count(after, "RelaxedPrecision", 1);
}

Test(values, folding_adds_no_promise_against_wrapping)
{
    Module before = compute_assembly(
            .env = "vulkan1.2",
            .notes = "OpDecorate %outer NoSignedWrap OpDecorate %promised NoSignedWrap",
            .body =
                "%promised = OpIMul %int %x %y %plain = OpIMul %int %x %y OpStore %out0 %plain\n"
                "%inner = OpIAdd %int %x %c3 %outer = OpIAdd %int %inner %c4 OpStore %out1 "
                "%outer\n");
    Module after = optimize(before, "-O");
    cr_assert(count_matches(after, "NoSignedWrap") < count_opcode(after, SpvOpIAdd));
}

/* Each freeze of one poison value may give another result. */
Test(values, freezes_are_neither_merged_nor_folded)
{
    skip_without_current_packages();
    Module before =
        compute_assembly(.capabilities =
                             "OpCapability PoisonFreezeKHR OpExtension \"SPV_KHR_poison_freeze\"",
                         .globals = "%poison = OpPoisonKHR %int",
                         .body = "%a = OpFreezeKHR %int %poison %b = OpFreezeKHR %int %poison\n"
                                 "%unused = OpFreezeKHR %int %x OpStore %out0 %a OpStore %out1 %b");
    cr_assert_eq(count_matches(optimize(before, "-O"), "OpFreezeKHR"), 2);
}

Test(values, a_rounding_mode_stays_on_the_conversion_that_is_stored)
{
    Module before = compute_assembly(
            .capabilities = "OpCapability Float16 OpCapability StorageBuffer16BitAccess",
            .notes = "OpDecorate %narrow FPRoundingMode RTZ\n"
                     "OpDecorate %box Block OpMemberDecorate %box 0 Offset 0\n"
                     "OpDecorate %halves DescriptorSet 0 OpDecorate %halves Binding 2\n",
            .globals = "%half = OpTypeFloat 16 %box = OpTypeStruct %half %near = OpConstant %float "
                       "0.9999\n"
                       "%whole = OpTypePointer StorageBuffer %box %part = OpTypePointer "
                       "StorageBuffer %half\n"
                       "%halves = OpVariable %whole StorageBuffer\n",
            .body = "%p = OpAccessChain %part %halves %c0 %narrow = OpFConvert %half %near OpStore "
                    "%p %narrow\n"
                    "%back = OpLoad %half %p %r = OpConvertFToS %int %back OpStore %out0 %r\n");
    assert_matches(optimize(before, "-O"),
                   "FPRoundingMode RTZ" THEN "OpFConvert" THEN "OpLoad %half");
}

Test(values, a_shared_function_obeys_its_strictest_entry_point)
{
    Module before = assemble(
        "vulkan1.2",
        "OpCapability Shader OpCapability SignedZeroInfNanPreserve\n"
        "OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint Vertex %loose \"loose\" %in %out OpEntryPoint Vertex %strict \"strict\" %in "
        "%out\n"
        "OpExecutionMode %strict SignedZeroInfNanPreserve 32\n"
        "OpDecorate %in Location 0 OpDecorate %out Location 0\n"
        "%void = OpTypeVoid %action = OpTypeFunction %void %float = OpTypeFloat 32\n"
        "%zero = OpConstant %float 0\n"
        "%input = OpTypePointer Input %float %in = OpVariable %input Input\n"
        "%output = OpTypePointer Output %float %out = OpVariable %output Output\n"
        "%shared = OpFunction %void DontInline %action %1 = OpLabel %x = OpLoad %float %in\n"
        "%r = OpFMul %float %x %zero OpStore %out %r OpReturn OpFunctionEnd\n"
        "%loose = OpFunction %void None %action %2 = OpLabel\n"
        "%3 = OpFunctionCall %void %shared OpReturn OpFunctionEnd\n"
        "%strict = OpFunction %void None %action %4 = OpLabel\n"
        "%5 = OpFunctionCall %void %shared OpReturn OpFunctionEnd\n");
    assert_opcode_count(optimize(before, "-O"), SpvOpFMul, 1);
}

Test(values, a_strict_fast_math_default_allows_no_algebra)
{
    skip_without_current_packages();
    Module before =
        compute_assembly(.env = "vulkan1.2",
                         .capabilities =
                             "OpCapability FloatControls2 OpExtension \"SPV_KHR_float_controls2\"",
                         .modes = "OpExecutionModeId %main FPFastMathDefault %float %c0",
                         .globals = "%zero = OpConstant %float 0",
                         .body = "%f = OpBitcast %float %x %r = OpFMul %float %f %zero\n"
                                 "%bits = OpBitcast %int %r OpStore %out0 %bits\n");
    assert_opcode_count(optimize(before, "-O"), SpvOpFMul, 1);
}
