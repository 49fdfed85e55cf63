#include "tests/support/support.h"

static Module with_duplicates(void)
{
    return assemble(
        "vulkan1.1",
        "OpCapability Shader\nOpCapability Shader\n"
        "OpExtension \"SPV_KHR_multiview\"\nOpExtension \"SPV_KHR_multiview\"\n"
        "%glsl = OpExtInstImport \"GLSL.std.450\"\n%again = OpExtInstImport \"GLSL.std.450\"\n"
        "OpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\nOpExecutionMode "
        "%main LocalSize 1 1 1\n"
        "OpName %two \"two\"\nOpName %two \"two\"\nOpName %deux \"deux\"\nOpName %Named \"Named\"\n"
        "OpDecorate %Block Block\nOpMemberDecorate %Block 0 Offset 0\nOpDecorate %dst Binding 0\n"
        "OpMemberDecorate %Block 0 Restrict\nOpDecorate %group DescriptorSet 0\n"
        "%group = OpDecorationGroup\nOpGroupDecorate %group %dst\n"
        "%void = OpTypeVoid\n%signature = OpTypeFunction %void\n%int = OpTypeInt 32 1\n"
        "%zero = OpConstant %int 0\n%two = OpConstant %int 2\n%deux = OpConstant %int 2\n"
        "%Block = OpTypeStruct %int\n%A = OpTypeStruct %int\n%B = OpTypeStruct %int\n%Named = "
        "OpTypeStruct %int\n"
        "%pBlock = OpTypePointer StorageBuffer %Block\n%pint = OpTypePointer StorageBuffer %int\n"
        "%dst = OpVariable %pBlock StorageBuffer\n"
        "%main = OpFunction %void None %signature\n%1 = OpLabel\n"
        "%2 = OpCompositeConstruct %B %two\n%3 = OpCompositeExtract %int %2 0\n%4 = OpExtInst %int "
        "%again SAbs %deux\n"
        "%5 = OpIAdd %int %3 %4\n%900 = OpAccessChain %pint %dst %zero\nOpStore %900 "
        "%5\nOpReturn\nOpFunctionEnd\n");
}

Test(encoding, duplicates_go_but_types_that_differ_in_notes_stay)
{
    Module module = optimize(with_duplicates(), "--remove-duplicates");
    assert_match_count(module, "OpCapability|OpExtension|OpExtInstImport|OpName %two", 4);
    assert_opcode_count(module, SpvOpTypeStruct, 3);
    assert_opcode_count(module, SpvOpConstant, 3);
    assert_output(module, "4");
}

Test(encoding, named_constants_are_unified)
{
    Module module = optimize(with_duplicates(), "--unify-const");
    assert_opcode_count(module, SpvOpConstant, 2);
    assert_opcode_count(module, SpvOpTypeStruct, 4);
    assert_output(module, "4");
}

Test(encoding, groups_are_flattened)
{
    Module module = optimize(with_duplicates(), "--flatten-decorations");
    assert_no_match(module, "Group");
    assert_matches(module, "DescriptorSet 0");
}

static uint32_t id_of_first(Module module, SpvOp opcode)
{
    module_foreach (module, instruction)
        if (opcode_of(instruction) == opcode)
            return instruction[2];
    fail_test("the module lacks opcode %d", opcode);
}

Test(encoding, equal_code_gets_equal_ids_in_different_modules)
{
    Module a = compute_glsl("void main() { dst[0] = src[0] ^ 5; }");
    Module b =
        compute_glsl("void main() { dst[1] = int(sqrt(float(src[2]))); dst[0] = src[0] ^ 5; }");
    a = optimize_keeping_behaviour(a, "--canonicalize-ids --strip-debug");
    b = optimize_keeping_behaviour(b, "--canonicalize-ids --strip-debug");
    cr_assert_eq(id_of_first(a, SpvOpBitwiseXor), id_of_first(b, SpvOpBitwiseXor));
    cr_assert_lt(id_bound_of(optimize(b, "--canonicalize-ids --compact-ids")),
                 count_instructions(b));
}

Test(encoding, passes_may_follow_canonical_ids)
{
    Module module = compute_glsl(
        "int f(int x) { return x * 8; }\nvoid main() { dst[0] = f(src[0]) + f(src[1]); }");
    optimize_keeping_behaviour(
        module, "-Os --canonicalize-ids --graphics-robust-access --strength-reduction -O",
        .input = "1 2");
}

Test(encoding, strip_reflect_is_strip_nonsemantic)
{
    Module before = compile_glsl("vulkan1.2", "comp -gV", "#version 450\nvoid main() {}");
    assert_no_match(optimize(before, "--strip-reflect"), "NonSemantic.Shader.DebugInfo.100\"$");
    assert_equivalent(optimize(before, "--strip-reflect"), optimize(before, "--strip-nonsemantic"));
}
