/* The bindings and names expected here are those that spirv-opt 2026.4 gives. What a test reads
 * from a descriptor tells its binding and element: see tests/support/run.h. */

#include "tests/support/snippet.h"

static void assert_bound(Module module, const char *name, unsigned binding)
{
    assert_matches(module, format_text("OpDecorate %%%s Binding %u$", name, binding));
}

Test(descriptors, array_elements_get_consecutive_bindings)
{
    Module module = optimize(
        compute_glsl(
            "layout(binding = 4) uniform isampler2D t[3];\n"
            "layout(binding = 8) buffer B { int a, b; } buffers[2];\n"
            "void main() { dst[0] = texelFetch(t[2], ivec2(1, 0), 0).x; dst[1] = buffers[1].b; }"),
        "--descriptor-scalar-replacement");
    assert_output(module, "60001 90001");
    assert_matches(module, "OpName %t_2_ \"t\\[2\\]\"");
    assert_bound(module, "t_0_", 4);
    assert_bound(module, "buffers_0_", 8);
}

static Module with_structs(void)
{
    return assemble(
        "spv1.5",
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %main \"main\" %g %m\nOpExecutionMode %main LocalSize 1 1 1\n"
        "OpName %g \"g\"\nOpName %m \"m\"\nOpMemberName %S 0 \"t\"\nOpMemberName %S 1 \"u\"\n"
        "OpDecorate %g DescriptorSet 1\nOpDecorate %g Binding 3\n"
        "OpDecorate %m DescriptorSet 1\nOpDecorate %m Binding 20\n"
        "%void = OpTypeVoid\n%signature = OpTypeFunction %void\n%uint = OpTypeInt 32 0\n"
        "%one = OpConstant %uint 1\n%two = OpConstant %uint 2\n"
        "%T = OpTypeImage %uint 2D 0 0 0 1 Unknown\n%T2 = OpTypeArray %T %two\n"
        "%S = OpTypeStruct %T2 %T\n%S2 = OpTypeArray %S %two\n"
        "%pS2 = OpTypePointer UniformConstant %S2\n%pS = OpTypePointer UniformConstant %S\n"
        "%pT2 = OpTypePointer UniformConstant %T2\n"
        "%g = OpVariable %pS2 UniformConstant\n%m = OpVariable %pT2 UniformConstant\n"
        "%main = OpFunction %void None %signature\n%1 = OpLabel\n"
        "%2 = OpAccessChain %pS %g %one\n%3 = OpLoad %S %2\n%4 = OpCompositeExtract %T %3 0 1\n"
        "OpReturn\nOpFunctionEnd\n");
}

Test(descriptors, structs_and_arrays_split_together_or_apart)
{
    Module all = optimize(with_structs(), "--descriptor-scalar-replacement");
    assert_matches(all, "OpName %g_1__t_1_ \"g\\[1\\].t\\[1\\]\"");
    assert_bound(all, "g_1__t_1_", 7);
    assert_matches(all, "OpLoad .* %g_1__t_1_$");
    assert_opcode_count(all, SpvOpLoad, 1);
    assert_interface(optimize(with_structs(), "--descriptor-array-scalar-replacement"), "main",
                     "%g_0_ %g_1_ %m_0_ %m_1_");
    Module structs = optimize(with_structs(), "--descriptor-composite-scalar-replacement");
    assert_interface(structs, "main", "%g_0__t %g_0__u %g_1__t %g_1__u %m");
    assert_bound(structs, "g_1__u", 8);
}

Test(descriptors, a_variable_index_becomes_a_branch)
{
    Module before = compute_glsl(
        "layout(binding = 4) uniform isampler2D t[3];\n"
        "layout(binding = 8) buffer B { int a; } buffers[2];\n"
        "void main() { for (int i = 0; i < 3; i++) dst[i] = texelFetch(t[i], ivec2(0), 0).x;\n"
        "  buffers[src[0]].a += 5; dst[3] = buffers[1].a; }");
    assert_contains(optimize_error(before, "--descriptor-scalar-replacement"), "cannot split t");
    Module after = optimize_keeping_behaviour(before, "--replace-desc-array-access-using-var-index",
                                              .input = "1");
    assert_opcode_count(after, SpvOpImageFetch, 3);
    assert_output(optimize(after, "--descriptor-scalar-replacement"), "40000 50000 60000 90005",
                  .input = "1");
}

Test(descriptors, only_a_non_uniform_index_needs_explicit_gradients)
{
    Module module =
        optimize(compile_glsl("vulkan1.2", "frag",
                              "#version 450\n#extension GL_EXT_nonuniform_qualifier : require\n"
                              "layout(binding = 0) uniform sampler2D t[2];\nlayout(location = 0) "
                              "flat in int i;\nlayout(location = 0) out vec4 result;\n"
                              "void main() { result = texture(t[i], gl_FragCoord.xy) + "
                              "texture(t[nonuniformEXT(i)], gl_FragCoord.yx); }"),
                 "--replace-desc-array-access-using-var-index");
    assert_opcode_count(module, SpvOpImageSampleImplicitLod, 2);
    assert_match_count(module, "OpImageSampleExplicitLod .* Grad", 2);
}

Test(descriptors, arrays_of_arrays_get_one_dimension)
{
    Module module = optimize(
        compute_glsl("layout(binding = 4) buffer B { int a, b; } grid[2][3];\n"
                     "void main() { dst[0] = grid[1][2].b; dst[1] = grid[src[0]][src[1]].a; }"),
        "--legalize-multidim-array");
    assert_matches(module, "OpTypeArray %B %uint_6");
    assert_output(module, "40501 40300", .input = "1 0");
}

static Module with_combined_samplers(void)
{
    return compute_glsl(
        "layout(binding = 2) uniform isampler2D a;\nlayout(binding = 3) uniform isampler2D b[2];\n"
        "layout(binding = 4) uniform U { int x; } u;\nlayout(binding = 9) uniform V { int x; } v;\n"
        "layout(binding = 12) uniform isampler2D unused;\n"
        "int sample_(isampler2D s) { return textureLod(s, vec2(0.3, 0), 0).x; }\n"
        "void main() { dst[0] = sample_(a); dst[1] = texelFetch(b[1], ivec2(2, 0), 0).x; dst[2] = "
        "u.x + v.x; }");
}

Test(descriptors, combined_samplers_split_at_the_same_binding)
{
    Module module = optimize(with_combined_samplers(), "--split-combined-image-sampler");
    assert_bound(module, "b_image", 3);
    assert_bound(module, "b_sampler", 3);
    assert_matches(module, "%s_image = OpFunctionParameter .*\n%s_sampler = OpFunctionParameter");
    assert_opcode_count(module, SpvOpSampledImage, 1);
}

Test(descriptors, conflicts_ripple_up_no_further_than_they_must)
{
    Module module = optimize(with_combined_samplers(),
                             "--split-combined-image-sampler --resolve-binding-conflicts");
    assert_bound(module, "a_sampler", 3);
    assert_bound(module, "b_sampler", 5);
    assert_bound(module, "u", 6);
    assert_bound(module, "unused_sampler", 12);
    assert_output(optimize(module, "--eliminate-dead-code-aggressive"), "20001 40102 150000");
}

Test(descriptors, an_image_joins_the_sampler_of_its_binding)
{
    Module module = optimize(
        compute_glsl(
            "layout(binding = 2) uniform itexture2D t;\nlayout(binding = 2) uniform sampler same;\n"
            "layout(binding = 3) uniform sampler other;\nlayout(binding = 4) uniform itexture2D "
            "apart;\n"
            "void main() { vec2 at = vec2(1.375, 0);\n"
            "  dst[0] = textureLod(isampler2D(t, same), at, 0).x;\n"
            "  dst[1] = textureLod(isampler2D(t, other), at, 0).x;\n"
            "  dst[2] = textureLod(isampler2D(apart, other), at, 0).x; }"),
        "--convert-to-sampled-image \"0:2 5:5\" --eliminate-dead-code-aggressive");
    assert_opcode_count(module, SpvOpSampledImage, 2);
    assert_output(module, "20003 20001 40001");
}

Test(descriptors, one_set_moves)
{
    Module module = optimize(compute_glsl("layout(set = 1, binding = 2) buffer A { int a; "
                                          "};\nlayout(set = 2, binding = 3) buffer B { int b; };\n"
                                          "void main() { dst[0] = a; dst[1] = b; }"),
                             "--switch-descriptorset=1:3");
    assert_output(module, "3020000 2030000");
}

Test(descriptors, switching_sets_moves_a_resource_that_has_no_binding_yet)
{
    Module before =
        compute_assembly(.env = "spv1.5", .notes = "OpDecorate %sampler DescriptorSet 1",
                         .globals =
                             "%type = OpTypeSampler %pointer = OpTypePointer UniformConstant %type "
                             "%sampler = OpVariable %pointer UniformConstant");
    assert_matches(optimize(before, "--switch-descriptorset=1:3"), "DescriptorSet 3");
    assert_matches(optimize(before, "--switch-descriptorset=1:3 --compact-ids"), "DescriptorSet 3");
}
