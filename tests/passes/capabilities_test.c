/* Trimming capabilities and their extensions. */

#include <string.h>

#include "tests/support/support.h"

/* Each is one that the shader does not use, unless the test makes it. */
static const char DECLARED[] =
    "OpCapability Float64\nOpCapability Int64\nOpCapability Int16\nOpCapability MinLod\n"
    "OpCapability ImageQuery\nOpCapability ImageGatherExtended\nOpCapability DerivativeControl\n"
    "OpCapability InterpolationFunction\nOpCapability StorageImageReadWithoutFormat\n"
    "OpCapability StorageImageWriteWithoutFormat\nOpCapability GroupNonUniformVote\n"
    "OpCapability GroupNonUniformArithmetic\nOpCapability GroupNonUniformClustered\n"
    "OpCapability VariablePointers\nOpCapability FragmentShaderPixelInterlockEXT\n";

static Module trimmed_fragment(const char *declarations, const char *code)
{
    Module module = compile_glsl(
        "vulkan1.1", "frag",
        format_text("#version 450\n"
                    "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                    "#extension GL_KHR_shader_subgroup_clustered : require\n"
                    "#extension GL_EXT_shader_image_load_formatted : require\n"
                    "#extension GL_ARB_sparse_texture_clamp : require\n"
                    "layout(location = 0) in vec4 v; layout(location = 0) out vec4 o;\n"
                    "%s\nvoid main() { %s }",
                    declarations, code));
    const char *text = disassemble(module), *rest = text;
    while (strncmp(rest, "OpCapability", strlen("OpCapability")) == 0)
        rest = strchr(rest, '\n') + 1;
    const char *padded =
        format_text("OpCapability Shader\n%sOpExtension \"SPV_EXT_fragment_shader_interlock\"\n%s",
                    DECLARED, rest);
    return optimize(assemble("vulkan1.1", padded), "--trim-capabilities");
}

#define TEXTURE "layout(binding = 0) uniform sampler2D t;"
#define IMAGE(qualifier) "layout(binding = 0) " qualifier " uniform image2D t;"

Test(capabilities, only_the_one_in_use_stays)
{
    const struct {
        const char *declarations, *code, *kept;
        unsigned count;
    } cases[] = {
        {"", "o = v;", "Shader", 0},
        {"", "o = vec4(dvec4(v) * 0.1lf);", "Float64", 1},
        {"", "o = dFdxFine(v);", "DerivativeControl", 1},
        {"", "o = dFdx(v);", "Shader", 0},
        {"", "o = interpolateAtCentroid(v);", "InterpolationFunction", 1},
        {TEXTURE, "o = textureClampARB(t, v.xy, v.z);", "MinLod", 1},
        {TEXTURE, "o = textureSize(t, 0).xyxy;", "ImageQuery", 1},
        {TEXTURE, "o = textureGatherOffset(t, v.xy, ivec2(v.zw));", "ImageGatherExtended", 1},
        {TEXTURE, "o = textureGatherOffset(t, v.xy, ivec2(1));", "Shader", 0},
        {IMAGE("readonly"), "o = imageLoad(t, ivec2(v));", "StorageImageReadWithoutFormat", 1},
        {IMAGE("writeonly"), "imageStore(t, ivec2(v), v);", "StorageImageWriteWithoutFormat", 1},
        {IMAGE("layout(rgba8)"), "o = imageLoad(t, ivec2(v));", "Shader", 0},
        {"", "o = subgroupAdd(v);", "GroupNonUniformArithmetic", 1},
        {"", "o = vec4(subgroupElect());", "GroupNonUniform", 1},
        {"", "o = subgroupClusteredAdd(v, 2);", "GroupNonUniformClustered", 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Module module = trimmed_fragment(cases[i].declarations, cases[i].code);
        assert_matches(module, format_text("^OpCapability %s$", cases[i].kept));
        assert_opcode_count(module, SpvOpCapability, 1 + cases[i].count);
        assert_opcode_count(module, SpvOpExtension, 0);
    }
}

Test(capabilities, extension_that_also_gives_a_storage_class_stays)
{
    Module module = assemble(
        "vulkan1.0",
        "OpCapability Shader OpCapability VariablePointers OpExtension "
        "\"SPV_KHR_variable_pointers\"\n"
        "OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\"\n"
        "OpExecutionMode %main LocalSize 1 1 1 %void = OpTypeVoid %action = OpTypeFunction %void\n"
        "%uint = OpTypeInt 32 0 %pointer = OpTypePointer StorageBuffer %uint\n"
        "%main = OpFunction %void None %action %entry = OpLabel OpReturn OpFunctionEnd");
    Module trimmed = optimize(module, "--trim-capabilities");
    assert_opcode_count(trimmed, SpvOpCapability, 1);
    assert_matches(trimmed, "SPV_KHR_variable_pointers");
}

/* DXC declares twelve capabilities and five extensions in every raw module. */
TestEachFile(capabilities, fixed_modules_declare_what_dxcs_own_do, "dxc/opaque/*.raw.spv")
{
    Module fixed = optimize(load_dxc_module(file->path), "--fix-dxc");
    int stem = (int)(strlen(file->path) - strlen("raw.spv"));
    Module reference = load_dxc_module(format_text("%.*sref.spv", stem, file->path));
    /* Gradients under a divergent choice add one. */
    size_t added = count_matches(fixed, "OpCapability DerivativeControl");
    assert_opcode_count(fixed, SpvOpCapability, count_opcode(reference, SpvOpCapability) + added);
    assert_opcode_count(fixed, SpvOpExtension, count_opcode(reference, SpvOpExtension));
}

Test(capabilities, ray_tracing_does_not_keep_ray_queries)
{
    Module fixed = optimize(load_dxc_module("dxc/engine/path-tracer.raw.spv"), "--fix-dxc");
    assert_matches(fixed, "OpCapability RayTracingKHR");
    assert_no_match(fixed, "RayQuery|ray_query|Interlock|Partitioned|QuadControl");
}

Test(capabilities, the_recipes_drop_those_that_dxc_declares_in_case)
{
    Module raw = load_dxc_module("dxc/engine/taa.raw.spv");
    assert_matches(raw, "OpCapability RayQueryKHR");
    assert_no_match(optimize(raw, "-O"), "RayQuery|Interlock|QuadControl|OpExtension");
    assert_no_match(optimize(raw, "-Os"), "RayQuery|Interlock|QuadControl|OpExtension");
}
