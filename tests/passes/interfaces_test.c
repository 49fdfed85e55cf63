#include "tests/support/snippet.h"

static const char FRAGMENT[] =
    "#version 450\n"
    "layout(location = 0) in float used; layout(location = 1) in float unused;\n"
    "layout(location = 2) sample in float sampled;\n"
    "layout(location = 0) out float written; layout(location = 1) out float unwritten;\n"
    "layout(binding = 0) uniform A { float a; } kept;\n"
    "layout(binding = 1) uniform B { float b; } lost;\n"
    "void main() { float dead = unused + sampled + lost.b + gl_SampleID + gl_FragCoord.x;\n"
    "written = used * kept.a; }\n";

Test(interfaces, keep_outputs_and_the_inputs_that_turn_on_sample_shading)
{
    Module after = optimize(compile_glsl("vulkan1.1", "frag", FRAGMENT), "-O");
    assert_interface(after, "main", "%gl_SampleID %sampled %unwritten %used %written");
}

Test(interfaces, list_every_used_global_from_version_1_4)
{
    Module before = compile_glsl("vulkan1.2", "frag", FRAGMENT);
    assert_interface(optimize(before, "-O"), "main",
                     "%gl_SampleID %kept %sampled %unwritten %used %written");
    assert_interface(
        optimize(before, "--preserve-interface -O"), "main",
        "%gl_FragCoord %gl_SampleID %kept %lost %sampled %unused %unwritten %used %written");
}

Test(interfaces, gain_what_a_callee_uses_and_lose_duplicates)
{
    Module before = compute_assembly(
            .env = "vulkan1.2", .interface = "%dst",
            .notes = "OpName %dst \"dst\" OpName %src \"src\" OpName %state \"state\"",
            .globals = "%private = OpTypePointer Private %int %state = OpVariable %private Private",
            .functions = "%set = OpFunction %void None %action %start = OpLabel\n"
                         "OpStore %state %c1 OpReturn OpFunctionEnd\n",
            .body = "%none = OpFunctionCall %void %set");
    assert_invalid(before);
    assert_interface(optimize(before, "--remove-unused-interface-variables"), "main",
                     "%dst %src %state");
}

Test(interfaces, keep_the_shape_of_a_block_that_is_partly_used)
{
    Module before = stage_glsl("vert", "",
                               "layout(location = 3) out Block { vec4 a; vec2 b; float c; } o;\n"
                               "void main() { o.b = vec2(1); gl_Position = vec4(0); }\n");
    Module after = optimize(before, "-Os");
    assert_matches(after, "%Block = OpTypeStruct %v4float %v2float %float$");
    assert_matches(after, "OpDecorate %o Location 3");
}
