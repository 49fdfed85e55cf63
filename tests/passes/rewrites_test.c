/* The smaller passes that stand behind one flag each. */

#include "tests/support/support.h"

Test(rewrites, invariants_leave_the_loop_unless_they_may_trap)
{
    Module module =
        optimize_keeping_behaviour(compute_glsl("void main() { int a = src[0], b = src[1];\n"
                                                "  for (int i = 0; i < a; i++) for (int j = 0; j < "
                                                "a; j++) dst[j] += (a ^ b) + (i << 2) + a / b; }"),
                                   "--ssa-rewrite --loop-invariant-code-motion", .input = "3 2");
    assert_matches(
        module,
        "OpBitwiseXor(.*\n)*OpLoopMerge(.*\n)*.*OpShiftLeft(.*\n)*OpLoopMerge(.*\n)*.*OpSDiv");
}

Test(rewrites, only_powers_of_two_become_shifts)
{
    Module module = optimize_keeping_behaviour(
        compute_glsl("void main() { dst[0] = 8 * src[0]; dst[1] = src[0] * 6; }"),
        "--strength-reduction", .input = "-3");
    assert_opcode_count(module, SpvOpShiftLeftLogical, 1);
    assert_opcode_count(module, SpvOpIMul, 1);
}

Test(rewrites, local_chains_convert_unless_an_index_varies)
{
    Module module = optimize_keeping_behaviour(
        compute_glsl(
            "void main() { ivec2 fixed_[2]; int varied[2];\n"
            "  fixed_[1].y = src[0]; varied[0] = 4; dst[0] = fixed_[1].y + varied[src[1]]; }"),
        "--convert-local-access-chains", .input = "3 0");
    assert_no_match(module, "OpAccessChain .* %fixed_");
    assert_match_count(module, "OpAccessChain .* %varied", 2);
}

/* `body` may use the pointer types %pArray and %pint, of the Function class. */
static Module with_body(const char *body)
{
    return assemble(
        "vulkan1.1",
        format_text(
            "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
            "OpEntryPoint GLCompute %%main \"main\"\nOpExecutionMode %%main LocalSize 1 1 1\n"
            "OpDecorate %%Block Block\nOpMemberDecorate %%Block 0 Offset 0\n"
            "OpDecorate %%dst Binding 0\nOpDecorate %%dst DescriptorSet 0\n"
            "%%void = OpTypeVoid\n%%signature = OpTypeFunction %%void\n%%int = OpTypeInt 32 1\n"
            "%%zero = OpConstant %%int 0\n%%two = OpConstant %%int 2\n%%Block = OpTypeStruct "
            "%%int\n"
            "%%Array = OpTypeArray %%int %%two\n%%Grid = OpTypeArray %%Array %%two\n"
            "%%pGrid = OpTypePointer Function %%Grid\n%%pArray = OpTypePointer Function %%Array\n"
            "%%pint = OpTypePointer Function %%int\n%%pBlock = OpTypePointer StorageBuffer "
            "%%Block\n"
            "%%pout = OpTypePointer StorageBuffer %%int\n%%setter = OpTypeFunction %%void %%pint\n"
            "%%dst = OpVariable %%pBlock StorageBuffer\n"
            "%%set = OpFunction %%void None %%setter\n%%target = OpFunctionParameter %%pint\n%%1 = "
            "OpLabel\n"
            "OpStore %%target %%two\nOpReturn\nOpFunctionEnd\n"
            "%%main = OpFunction %%void None %%signature\n%%2 = OpLabel\n%%grid = OpVariable "
            "%%pGrid Function\n"
            "%sOpReturn\nOpFunctionEnd\n",
            body));
}

Test(rewrites, chains_combine)
{
    Module module = optimize_keeping_behaviour(
        with_body("%row = OpAccessChain %pArray %grid %zero\n"
                  "%cell = OpAccessChain %pint %row %zero\nOpStore %cell %two\n%value = OpLoad "
                  "%int %cell\n"
                  "%out = OpAccessChain %pout %dst %zero\nOpStore %out %value\n"),
        "--combine-access-chains");
    assert_opcode_count(module, SpvOpAccessChain, 2);
}

Test(rewrites, a_chain_gets_the_storage_class_of_its_base)
{
    Module before = with_body("%out = OpAccessChain %pint %dst %zero\nOpStore %out %two\n");
    assert_invalid(before);
    assert_output(optimize(before, "--fix-storage-class"), "2");
}

Test(rewrites, a_chain_argument_is_copied_in_and_out)
{
    Module before =
        with_body("%out = OpAccessChain %pout %dst %zero\n%3 = OpFunctionCall %void %set %out\n");
    assert_invalid(before);
    Module after = optimize(before, "--fix-func-call-param");
    assert_opcode_count(after, SpvOpFunctionCall, 1);
    assert_output(after, "2");
}

Test(rewrites, interpolation_gets_a_pointer)
{
    Module before = assemble(
        "vulkan1.1",
        "OpCapability Shader\nOpCapability InterpolationFunction\n"
        "%glsl = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel Logical GLSL450\n"
        "OpEntryPoint Fragment %main \"main\" %in\nOpExecutionMode %main OriginUpperLeft\nOpName "
        "%in \"in\"\n"
        "OpDecorate %in Location 0\n%void = OpTypeVoid\n%signature = OpTypeFunction %void\n"
        "%float = OpTypeFloat 32\n%pointer = OpTypePointer Input %float\n%in = OpVariable %pointer "
        "Input\n"
        "%main = OpFunction %void None %signature\n%1 = OpLabel\n%2 = OpLoad %float %in\n"
        "%3 = OpExtInst %float %glsl InterpolateAtCentroid %2\nOpReturn\nOpFunctionEnd\n");
    assert_matches(optimize(before, "--interpolate-fixup"), "InterpolateAtCentroid %in$");
}

Test(rewrites, forward_references_are_declared)
{
    skip_without_current_packages();
    Module before = assemble(
        "vulkan1.3",
        "OpCapability Shader\n"
        "%set = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\nOpMemoryModel Logical "
        "GLSL450\n"
        "OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1\n"
        "%void = OpTypeVoid\n%signature = OpTypeFunction %void\n%uint = OpTypeInt 32 0\n%zero = "
        "OpConstant %uint 0\n"
        "%early = OpExtInst %void %set DebugExpression %late\n%late = OpExtInst %void %set "
        "DebugOperation %zero\n"
        "%main = OpFunction %void None %signature\n%1 = OpLabel\nOpReturn\nOpFunctionEnd\n");
    assert_match_count(optimize(before, "--fix-opextinst-opcodes"), "OpExtInstWithForwardRefsKHR",
                       1);
}

Test(rewrites, volatile_spreads_only_in_the_stages_that_need_it)
{
    const char *source =
        "#version 460\n#extension GL_KHR_shader_subgroup_basic : require\n"
        "layout(binding = 0) buffer B { uint x; };\nvoid main() { x = gl_SubgroupSize; }";
    const char *flag = "--spread-volatile-semantics";
    Module compute = compile_glsl("vulkan1.2", "comp", source);
    assert_no_match(optimize(compute, flag), "Volatile");
    Module ray =
        assemble("vulkan1.2",
                 "OpCapability RayTracingKHR\nOpCapability GroupNonUniform\n"
                 "OpExtension \"SPV_KHR_ray_tracing\"\nOpMemoryModel Logical GLSL450\n"
                 "OpEntryPoint RayGenerationKHR %main \"main\" %size\nOpDecorate %size BuiltIn "
                 "SubgroupSize\n"
                 "%void = OpTypeVoid\n%signature = OpTypeFunction %void\n%uint = OpTypeInt 32 0\n"
                 "%pointer = OpTypePointer Input %uint\n%size = OpVariable %pointer Input\n"
                 "%main = OpFunction %void None %signature\n%1 = OpLabel\n%2 = OpLoad %uint "
                 "%size\nOpReturn\nOpFunctionEnd\n");
    assert_matches(optimize(ray, flag), "OpDecorate .* Volatile");
}

Test(rewrites, a_wrapped_kill_lets_its_function_into_a_continue_construct)
{
    Module before = compile_glsl(
        "vulkan1.1", "frag",
        "#version 450\nlayout(location = 0) out int sum;\n"
        "int next(int i) { if (i > 9) discard; return i + 1; }\n"
        "void main() { for (int i = 0; i < sum; i = next(i)) sum--; if (sum > 3) discard; }");
    assert_matches(optimize(before, "--inline-entry-points-exhaustive"),
                   "OpFunctionCall %int %next");
    Module after = optimize(before, "--wrap-opkill --wrap-opkill --inline-entry-points-exhaustive");
    assert_no_match(after, "%next");
    assert_opcode_count(after, SpvOpFunctionCall, 1);
    assert_opcode_count(after, SpvOpKill, 2);
}

Test(rewrites, dead_members_go_and_the_rest_keep_their_offsets)
{
    Module module = optimize_keeping_behaviour(
        compute_glsl("struct Lamp { int a, b, c; };\n"
                     "layout(binding = 2) uniform U { int x; Lamp lamps[2]; int y, z; };\n"
                     "layout(binding = 3) buffer B { int p, q; };\n"
                     "void main() { dst[0] = lamps[1].b; dst[1] = z; dst[2] = q; }"),
        "--eliminate-dead-members");
    assert_matches(module, "%Lamp = OpTypeStruct %int$");
    assert_matches(module, "OpMemberName %U 1 \"z\"");
    assert_matches(module, "OpMemberDecorate %U 1 Offset 52");
    assert_matches(module, "%B = OpTypeStruct %int %int$");
}

Test(rewrites, dead_members_leave_constructs_and_inserts)
{
    Module before = optimize(compute_glsl("struct S { int a, b, c; };\n"
                                          "void main() { S s = S(1, 2, 3), t = S(src[0], src[1], "
                                          "src[2]); s.a = 9; t.c = s.c; dst[0] = t.c + t.b; }"),
                             "--convert-local-access-chains --ssa-rewrite");
    Module after = optimize_keeping_behaviour(before, "--eliminate-dead-members", .input = "4 5 6");
    assert_matches(after, "%S = OpTypeStruct %int %int$");
    assert_opcode_count(after, SpvOpCompositeInsert, 1);
}

Test(rewrites, a_struct_that_is_constructed_keeps_one_member)
{
    Module module = optimize_keeping_behaviour(
        compute_glsl("struct S { int a, b; };\nvoid main() { S s = S(src[0], 2); dst[0] = 1; }"),
        "--ssa-rewrite --eliminate-dead-members");
    assert_matches(module, "%S = OpTypeStruct %int$");
}

Test(rewrites, case_size_goal_keeps_block_layouts)
{
    Case loaded = load_case("cases/unused-block-members-keep-layout.frag");
    save_module(optimize(loaded.module, loaded.flags), "out.spv");
    assert_contains(shell_output("spirv-cross --es --version 300 out.spv"), "vec4 reach;");
}

Test(rewrites, only_vertex_inputs_are_shortened)
{
    const char *source = "#version 450\nlayout(location = 0) in vec4 cut[4]; layout(location = 4) "
                         "in vec4 whole[4];\n"
                         "layout(location = 0) out vec4 result;\nvoid main() { result = cut[1] + "
                         "whole[int(cut[0].x)]; }";
    const char *flag = "--eliminate-dead-input-components";
    Module vertex = optimize(compile_glsl("vulkan1.1", "vert", source), flag);
    assert_matches(vertex, "%cut = OpVariable .*uint_2 ");
    assert_matches(vertex, "%whole = OpVariable .*uint_4 ");
    assert_matches(optimize(compile_glsl("vulkan1.1", "frag", source), flag),
                   "%cut = OpVariable .*uint_4 ");
}

Test(rewrites, maximal_reconvergence_comes_and_goes)
{
    skip_without_current_packages();
    Module before = compute_glsl("void main() { dst[0] = 1; }");
    Module added =
        optimize(before, "--modify-maximal-reconvergence=add --modify-maximal-reconvergence=add");
    assert_match_count(added, "MaximallyReconverges", 1);
    assert_equivalent(before, optimize(added, "--modify-maximal-reconvergence=remove"));
    assert_contains(optimize_error(load_dxc_module("dxc/engine/path-tracer.raw.spv"),
                                   "--modify-maximal-reconvergence=add"),
                    "regroups invocations");
}

Test(rewrites, accesses_say_what_the_decorations_said)
{
    Module module = optimize_keeping_behaviour(
        compute_glsl(
            "layout(binding = 2) buffer B { volatile int v; int plain; coherent int c; };\n"
            "layout(binding = 3, r32i) coherent uniform iimage2D image; shared int s;\n"
            "layout(binding = 4) coherent buffer F { float whole; };\n"
            "void main() { s = v + plain; memoryBarrier(); c = s; atomicAdd(v, 1);\n"
            "  imageStore(image, ivec2(0), imageLoad(image, ivec2(1))); dst[0] = int(8 * modf(2.5 "
            "+ src[0], whole)); }"),
        "--upgrade-memory-model");
    assert_no_match(module, "Coherent|Decorate.*Volatile");
    assert_match_count(module,
                       "OpLoad .* Volatile\\|MakePointerVisible\\|NonPrivatePointer %uint_5", 1);
    assert_match_count(module, "OpLoad .*NonPrivatePointer", 2);
    assert_match_count(module, "OpStore .*MakePointerAvailable\\|NonPrivatePointer %uint_5", 2);
    assert_matches(module, "OpStore %s .*NonPrivatePointer %uint_2");
    assert_matches(module, "OpAtomicIAdd %int %[^ ]+ %uint_5 %uint_32768");
    assert_match_count(module, "MakeTexel(Visible|Available)\\|NonPrivateTexel", 2);
}

Test(rewrites, barriers_of_tessellation_control_order_outputs)
{
    Module module = optimize(compile_glsl("vulkan1.1", "tesc",
                                          "#version 450\nlayout(vertices = 3) out;\n"
                                          "layout(location = 0) out int x[];\nvoid main() { "
                                          "x[gl_InvocationID] = 1; barrier(); }"),
                             "--upgrade-memory-model");
    assert_matches(module, "OpControlBarrier %uint_2 %uint_2 %uint_4104");
}
