/* DXC's later steps: volatile built-ins, interpolation functions and layouts of local copies. */

#include "tests/passes/legalize/shaders.h"

static Module reading_built_in(const char *model, const char *built_in, bool has_vulkan_model)
{
    return assemble(
        "vulkan1.2",
        format_text(
            "OpCapability Shader OpCapability RayTracingKHR OpCapability GroupNonUniform %s\n"
            "OpExtension \"SPV_KHR_ray_tracing\" OpMemoryModel Logical %s\n"
            "OpEntryPoint %s %%main \"main\" %%input %%dst OpName %%input \"input\"\n"
            "OpDecorate %%input BuiltIn %s OpDecorate %%block Block OpMemberDecorate %%block 0 "
            "Offset 0\n"
            "OpDecorate %%dst DescriptorSet 0 OpDecorate %%dst Binding 0\n"
            "%%void = OpTypeVoid %%action = OpTypeFunction %%void %%word = %s\n"
            "%%block = OpTypeStruct %%word %%block_ptr = OpTypePointer StorageBuffer %%block\n"
            "%%dst = OpVariable %%block_ptr StorageBuffer\n"
            "%%input_ptr = OpTypePointer Input %%word %%input = OpVariable %%input_ptr Input\n"
            "%%main = OpFunction %%void None %%action %%entry = OpLabel\n"
            "%%a = OpLoad %%word %%input %%b = OpLoad %%word %%input %%sum = %s %%word %%a %%b\n"
            "%%all = OpCompositeConstruct %%block %%sum OpStore %%dst %%all OpReturn OpFunctionEnd",
            has_vulkan_model ? "OpCapability VulkanMemoryModel" : "",
            has_vulkan_model ? "Vulkan" : "GLSL450", model, built_in,
            *built_in == 'R' ? "OpTypeFloat 32" : "OpTypeInt 32 0",
            *built_in == 'R' ? "OpFAdd" : "OpIAdd"));
}

Test(legalize_declarations, built_ins_that_change_become_volatile)
{
    foreach_recipe (flags) {
        Module size = repair(reading_built_in("RayGenerationKHR", "SubgroupSize", false), flags);
        assert_matches(size, "OpDecorate %input Volatile");
        assert_opcode_count(size, SpvOpLoad, 2);
        Module limit = repair(reading_built_in("IntersectionKHR", "RayTmaxKHR", false), flags);
        assert_matches(limit, "OpDecorate %input Volatile");
        assert_no_match(repair(reading_built_in("ClosestHitKHR", "RayTmaxKHR", false), flags),
                        "Volatile");
    }
}

Test(legalize_declarations, under_vulkans_memory_model_their_loads_do)
{
    foreach_recipe (flags) {
        Module module = repair(reading_built_in("MissKHR", "SubgroupSize", true), flags);
        assert_no_match(module, "OpDecorate .* Volatile");
        assert_match_count(module, "OpLoad %uint %input Volatile$", 2);
    }
}

Test(legalize_declarations, helper_invocation_is_volatile_from_version_1_6)
{
    const char *source = "#version 450\nlayout(location = 0) out float colour;\n"
                         "void main() { colour = gl_HelperInvocation ? 1.0 : 2.0; }";
    save_module(compile_glsl("vulkan1.2", "frag", source), "old.spv");
    Module old = load_module("vulkan1.2", scratch_path("old.spv"));
    assert_no_match(repair(old, "--fix-dxc"), "Volatile");
    Module current = assemble("vulkan1.3", disassemble(old));
    assert_no_match(current, "Volatile");
    assert_matches(repair(current, "--fix-dxc"), "OpDecorate %gl_HelperInvocation Volatile");
}

/* `code` makes the interpolant %from out of %copy, a local copy of the input. */
static Module interpolating(const char *code, const char *function)
{
    return assemble(
        "vulkan1.1",
        format_text(
            "OpCapability Shader OpCapability InterpolationFunction %%glsl = OpExtInstImport "
            "\"GLSL.std.450\"\n"
            "OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %%main \"main\" %%uv %%colour\n"
            "OpExecutionMode %%main OriginUpperLeft %%file = OpString \"water.hlsl\"\n"
            "OpName %%uv \"uv\" OpName %%shade \"shade\"\n"
            "OpDecorate %%uv Location 0 OpDecorate %%colour Location 0\n"
            "%%void = OpTypeVoid %%action = OpTypeFunction %%void %%float = OpTypeFloat 32\n"
            "%%vec2 = OpTypeVector %%float 2 %%int = OpTypeInt 32 1 %%one = OpConstant %%int 1\n"
            "%%offset = OpConstantNull %%vec2 %%local = OpTypePointer Function %%vec2\n"
            "%%in = OpTypePointer Input %%vec2 %%uv = OpVariable %%in Input\n"
            "%%out = OpTypePointer Output %%vec2 %%colour = OpVariable %%out Output\n"
            "%%shader = OpTypeFunction %%vec2 %%local\n"
            "%%shade = OpFunction %%vec2 None %%shader %%copy = OpFunctionParameter %%local\n"
            "%%start = OpLabel OpLine %%file 9 1 %%value = OpLoad %%vec2 %%copy %s\n"
            "%%result = OpExtInst %%vec2 %%glsl %s OpReturnValue %%result OpFunctionEnd\n"
            "%%main = OpFunction %%void None %%action %%entry = OpLabel\n"
            "%%argument = OpVariable %%local Function %%loaded = OpLoad %%vec2 %%uv\n"
            "OpStore %%argument %%loaded %%call = OpFunctionCall %%vec2 %%shade %%argument\n"
            "OpStore %%colour %%call OpReturn OpFunctionEnd",
            code, function));
}

Test(legalize_declarations, interpolation_takes_the_input_itself)
{
    const char *swizzle = "%from = OpVectorShuffle %vec2 %value %value 1 0";
    foreach_recipe (flags) {
        assert_matches(repair(interpolating("", "InterpolateAtCentroid %value"), flags),
                       "InterpolateAtCentroid %uv$");
        assert_matches(repair(interpolating("", "InterpolateAtOffset %copy %offset"), flags),
                       "InterpolateAtOffset %uv ");
        Module swizzled = repair(interpolating(swizzle, "InterpolateAtSample %from %one"), flags);
        assert_matches(swizzled, "InterpolateAtSample %uv %int_1\n(.*\n)*.*OpVectorShuffle");
        assert_matches(swizzled, "OpCapability InterpolationFunction");
    }
}

Test(legalize_declarations, interpolation_of_a_computed_value_is_an_error)
{
    Module module =
        interpolating("%from = OpFMul %vec2 %value %value", "InterpolateAtCentroid %from");
    assert_contains(optimize_error(module, "--fix-dxc"),
                    "function shade (water.hlsl:9) interpolates a value that is no input");
}

Test(legalize_declarations, local_copy_of_a_buffer_loses_its_layout)
{
    skip_without_current_packages();
    const ResourceKind table = {
        "Uniform", .types = "%four = OpTypeArray %uint %u4 %object = OpTypeStruct %four\n",
        .annotations = "OpDecorate %object Block OpMemberDecorate %object 0 Offset 0\n"
                       "OpDecorate %four ArrayStride 16",
        .is_buffer = true};
    Module module = raw_module(
        &table, .env = "vulkan1.3", .lanes = 2,
        .declarations =
            "%copy_ptr = OpTypePointer Function %object %part_ptr = OpTypePointer Function %uint",
        .body =
            "%copy = OpVariable %copy_ptr Function %all = OpLoad %object %r1 OpStore %copy %all\n"
            "%me = OpLoad %uint %lane %mine = OpAccessChain %part_ptr %copy %u0 %me\n"
            "OpStore %mine %u7 %second = OpAccessChain %part_ptr %copy %u0 %u1\n"
            "%word = OpLoad %uint %second %out = OpAccessChain %io_word %dst %u0 %me\n"
            "OpStore %out %word");
    foreach_recipe (flags)
        assert_output(repair(module, flags), "1010004 7");
}
