#include "tests/support/snippet.h"

static Module with_unused_declarations(void)
{
    return compute_assembly(
            .notes = "OpDecorate %spare DescriptorSet 0 OpDecorate %spare Binding 5\n"
                     "OpDecorate %option SpecId 9\n",
            .globals =
                "%spare = OpVariable %buffer StorageBuffer %option = OpSpecConstant %int 1\n"
                "%private = OpTypePointer Private %float %idle = OpVariable %private Private\n",
            .functions =
                "%uncalled = OpFunction %void None %action %l = OpLabel OpReturn OpFunctionEnd",
            .body = "OpStore %out0 %x");
}

Test(sweep, removes_all_that_no_entry_point_reaches)
{
    Module after = optimize_keeping_behaviour(with_unused_declarations(), "-O", .input = "3");
    assert_opcode_count(after, SpvOpFunction, 1);
    assert_no_match(after, "Binding 5|SpecId|Private|OpTypeFloat|OpTypeBool");
}

Test(sweep, removes_only_what_its_flag_names)
{
    Module after = optimize(with_unused_declarations(), "--eliminate-dead-functions");
    assert_opcode_count(after, SpvOpFunction, 1);
    assert_opcode_count(after, SpvOpVariable, 4);
    after = optimize(with_unused_declarations(), "--eliminate-dead-variables");
    assert_opcode_count(after, SpvOpFunction, 2);
    assert_opcode_count(after, SpvOpVariable, 2);
}

Test(sweep, preserves_on_request)
{
    assert_matches(optimize(with_unused_declarations(), "--preserve-bindings -O"), "Binding 5");
    assert_matches(optimize(with_unused_declarations(), "--preserve-spec-constants -O"),
                   "SpecId 9");
}

Test(sweep, keeps_exports_and_calls_to_imports_without_an_entry_point)
{
    Module before = assemble(
        "spv1.3", "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n"
                  "OpDecorate %offered LinkageAttributes \"offered\" Export\n"
                  "OpDecorate %state LinkageAttributes \"state\" Export\n"
                  "OpDecorate %needed LinkageAttributes \"needed\" Import\n"
                  "%int = OpTypeInt 32 1 %one = OpConstant %int 1 %getter = OpTypeFunction %int\n"
                  "%private = OpTypePointer Private %int %state = OpVariable %private Private\n"
                  "%needed = OpFunction %int None %getter OpFunctionEnd\n"
                  "%offered = OpFunction %int None %getter %entry = OpLabel\n"
                  "OpStore %state %one %ignored = OpFunctionCall %int %needed\n"
                  "%now = OpLoad %int %state OpReturnValue %now OpFunctionEnd\n");
    Module after = optimize(before, "-O");
    assert_match_count(after, "LinkageAttributes", 3);
    assert_matches(after, "OpStore" THEN "OpFunctionCall" THEN "OpLoad");
}

Test(sweep, keeps_the_workgroup_size_apart_from_an_equal_constant)
{
    Module before = compute_assembly(
            .notes = "OpDecorate %size BuiltIn WorkgroupSize",
            .globals =
                "%uint = OpTypeInt 32 0 %u1 = OpConstant %uint 1 %u3 = OpConstant %uint 3\n"
                "%triple = OpTypeVector %uint 3 %plain = OpConstantComposite %triple %u3 %u1 %u1\n"
                "%size = OpConstantComposite %triple %u3 %u1 %u1\n",
            .body = "%lane = OpVectorExtractDynamic %uint %plain %x %step = OpBitcast %int %lane\n"
                    "%old = OpAtomicIAdd %int %out0 %c1 %c0 %step\n");
    Module after = optimize(before, "-O");
    assert_opcode_count(after, SpvOpConstantComposite, 2);
    assert_output(after, "9");
}

Test(sweep, counts_the_operands_of_an_execution_mode_as_uses)
{
    Module before = assemble(
        "vulkan1.3",
        "OpCapability Shader OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %main \"main\" OpExecutionModeId %main LocalSizeId %width %one "
        "%one\n"
        "OpDecorate %width SpecId 4 %uint = OpTypeInt 32 0 %one = OpConstant %uint 1\n"
        "%width = OpSpecConstant %uint 8 %void = OpTypeVoid %action = OpTypeFunction %void\n"
        "%main = OpFunction %void None %action %entry = OpLabel OpReturn OpFunctionEnd\n");
    assert_matches(optimize(before, "-O"), "SpecId 4");
}
