#include "tests/support/support.h"

/* for (i = 0; i < 3; i++) { if (src[i] == 1) continue; sum += fetch(image, 0, offset i); } */
static const char *const LOOP_WITH_OFFSETS =
    "OpCapability Shader\nOpCapability ImageGatherExtended\nOpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1\n"
    "OpDecorate %words ArrayStride 4\nOpMemberDecorate %block 0 Offset 0\nOpDecorate %block Block\n"
    "OpDecorate %dst DescriptorSet 0\nOpDecorate %dst Binding 0\n"
    "OpDecorate %src DescriptorSet 0\nOpDecorate %src Binding 1\n"
    "OpDecorate %texture DescriptorSet 0\nOpDecorate %texture Binding 2\n"
    "%void = OpTypeVoid\n%signature = OpTypeFunction %void\n%bool = OpTypeBool\n"
    "%int = OpTypeInt 32 1\n%int2 = OpTypeVector %int 2\n%int4 = OpTypeVector %int 4\n"
    "%0_ = OpConstant %int 0\n%1_ = OpConstant %int 1\n%3_ = OpConstant %int 3\n"
    "%corner = OpConstantComposite %int2 %0_ %0_\n"
    "%words = OpTypeRuntimeArray %int\n%block = OpTypeStruct %words\n"
    "%buffer = OpTypePointer StorageBuffer %block\n%word = OpTypePointer StorageBuffer %int\n"
    "%image = OpTypeImage %int 2D 0 0 0 1 Unknown\n%handle = OpTypePointer UniformConstant %image\n"
    "%dst = OpVariable %buffer StorageBuffer\n%src = OpVariable %buffer StorageBuffer\n"
    "%texture = OpVariable %handle UniformConstant\n"
    "%main = OpFunction %void None %signature\n%entry = OpLabel\nOpBranch %loop\n"
    "%loop = OpLabel\n%i = OpPhi %int %0_ %entry %next %latch\n"
    "%sum = OpPhi %int %0_ %entry %new_sum %latch\n%goes_on = OpSLessThan %bool %i %3_\n"
    "OpLoopMerge %done %latch None\nOpBranchConditional %goes_on %body %done\n"
    "%body = OpLabel\n%place = OpAccessChain %word %src %0_ %i\n%flag = OpLoad %int %place\n"
    "%skips = OpIEqual %bool %flag %1_\nOpSelectionMerge %read None\n"
    "OpBranchConditional %skips %skip %read\n%skip = OpLabel\nOpBranch %latch\n"
    "%read = OpLabel\n%offset = OpCompositeConstruct %int2 %i %0_\n"
    "%loaded = OpLoad %image %texture\n"
    "%texel = OpImageFetch %int4 %loaded %corner Lod|Offset %0_ %offset\n"
    "%red = OpCompositeExtract %int %texel 0\n%added = OpIAdd %int %sum %red\nOpBranch %latch\n"
    "%latch = OpLabel\n%new_sum = OpPhi %int %sum %skip %added %read\n"
    "%next = OpIAdd %int %i %1_\nOpBranch %loop\n"
    "%done = OpLabel\n%result = OpAccessChain %word %dst %0_ %0_\nOpStore %result %sum\n"
    "OpReturn\nOpFunctionEnd\n";

Test(unroll_for_legality, makes_offsets_constant_in_a_loop_that_continues)
{
    const char *const recipes[] = {"--fix-dxc", "-O", "-Os"};
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        Module module = optimize(assemble("vulkan1.1", LOOP_WITH_OFFSETS), recipes[i]);
        assert_match_count(module, "ConstOffset", 2);
        assert_output(module, "40002", .input = "0 1 0");
        assert_output(module, "40003", .input = "1 0 0");
    }
}
