/* The passes run before the validator, so what they rely on is checked first. */
#include "tests/support/snippet.h"

static const char *error_of(const char *body)
{
    Module module = compute_assembly(
            .globals = "%pair = OpTypeVector %int 2 %both = OpConstantComposite %pair %c1 %c2\n"
                       "%triple = OpTypeVector %int 3\n",
            .body = body);
    assert_invalid(module);
    return optimize_error(module, "--skip-validation -O");
}

Test(verifier, names_an_instruction_whose_operands_do_not_fit)
{
    static const char *const cases[][2] = {
        {"%r = OpLoad %float %in0", "OpLoad"},
        {"OpStore %out0 %true", "OpStore"},
        {"%r = OpAccessChain %word %src %x %c0", "OpAccessChain"},
        {"%r = OpAccessChain %word %src %c1 %c0", "OpAccessChain"},
        {"%r = OpCompositeExtract %int %both 2", "OpCompositeExtract"},
        {"%r = OpCompositeInsert %pair %true %both 0", "OpCompositeInsert"},
        {"%r = OpCompositeConstruct %triple %x %y", "OpCompositeConstruct"},
        {"%r = OpVectorShuffle %pair %both %both 0 4", "OpVectorShuffle"},
        {"%r = OpIAdd %triple %both %both", "OpIAdd"},
        {"%r = OpDot %float %in0 %in0", "OpDot"},
        {"%r = OpSelect %int %true %x %false", "OpSelect"},
        {"%r = OpFunctionCall %void %main %x", "OpFunctionCall"},
        {"OpReturnValue %x %next = OpLabel", "OpReturnValue"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *error = error_of(cases[i][0]);
        assert_contains(error, cases[i][1]);
        assert_contains(error, "do not fit");
    }
}

#define ARM                                                                                        \
    "OpSelectionMerge %end None OpBranchConditional %true %arm %end\n"                             \
    "%arm = OpLabel %sum = OpIAdd %int %x %y OpBranch %end %end = OpLabel\n"

Test(verifier, refuses_a_value_that_does_not_dominate_its_use)
{
    assert_contains(error_of("%r = OpIAdd %int %r %x"), "where it is not defined");
    assert_contains(error_of(ARM "OpStore %out0 %sum"), "where it is not defined");
    assert_contains(error_of(ARM "%r = OpPhi %int %sum %arm %sum %entry"), "does not reach it");
}

Test(verifier, names_values_by_the_ids_of_the_input)
{
    Module module = compute_assembly(.body = ARM "OpStore %out0 %sum");
    module_foreach (module, instruction)
        if (opcode_of(instruction) == SpvOpIAdd)
            assert_contains(optimize_error(module, "-O"),
                            format_text("uses %%%u ", instruction[2]));
    assert_opcode_count(module, SpvOpIAdd, 1);
}

Test(verifier, refuses_an_index_that_is_negative_in_a_struct_or_no_integer)
{
    Module negative = compute_assembly(
            .globals = "%bit = OpTypeInt 1 1 %minus_one = OpConstant %bit !1\n"
                       "%two = OpTypeStruct %int %int %to_two = OpTypePointer Function %two\n",
            .variables = "%v = OpVariable %to_two Function",
            .body = "%p = OpAccessChain %local %v %minus_one");
    assert_contains(optimize_error(negative, "--skip-validation -O"), "do not fit");
    Module fraction = compute_assembly(
            .globals = "%event = OpTypeNamedBarrier %to_event = OpTypePointer Function %event\n"
                       "%half = OpConstant %float 0.5\n",
            .variables = "%v = OpVariable %to_event Function",
            .body = "%p = OpAccessChain %local %v %half");
    assert_contains(optimize_error(fraction, "--skip-validation -O"), "do not fit");
}

Test(verifier, a_merge_block_that_is_never_reached_may_be_a_loop_of_one_block)
{
    Module module =
        compute_assembly(.body = "OpStore %out0 %x %any = OpINotEqual %bool %x %c0\n"
                                 "OpSelectionMerge %dead None OpBranchConditional %any %a %b\n"
                                 "%a = OpLabel OpReturn %b = OpLabel OpStore %out0 %c4 OpReturn\n"
                                 "%dead = OpLabel OpLoopMerge %end %dead None\n"
                                 "OpBranchConditional %any %end %dead %end = OpLabel\n");
    assert_valid(module);
    assert_output(optimize(module, "-O"), "4", .input = "0");
    assert_output(optimize(module, "--cfg-cleanup"), "7", .input = "7");
}

Test(verifier, a_dead_latch_that_is_also_a_merge_block_is_an_error_and_no_crash)
{
    Module module = compute_assembly(
            .body = "%any = OpINotEqual %bool %x %c0 OpBranch %loop\n"
                    "%loop = OpLabel OpLoopMerge %end %latch None OpBranch %body\n"
                    "%body = OpLabel OpSelectionMerge %latch None OpBranchConditional %any %a %b\n"
                    "%a = OpLabel OpStore %out0 %x OpReturn %b = OpLabel OpReturn\n"
                    "%latch = OpLabel OpBranch %loop %end = OpLabel\n");
    assert_contains(optimize_error(module, "--merge-blocks"), "the module is invalid");
}

Test(verifier, refuses_constructs_that_share_a_merge_block)
{
    assert_contains(
        error_of(
            "OpSelectionMerge %end None OpBranchConditional %true %outer %end\n"
            "%outer = OpLabel OpSelectionMerge %end None OpBranchConditional %true %inner %end\n"
            "%inner = OpLabel OpBranch %end %end = OpLabel\n"),
        "not structured");
}

Test(verifier, refuses_a_construct_that_is_entered_past_its_header)
{
    assert_contains(error_of("OpSelectionMerge %end None OpBranchConditional %true %loop %latch\n"
                             "%loop = OpLabel OpLoopMerge %exit %latch None\n"
                             "OpBranchConditional %true %latch %exit\n"
                             "%latch = OpLabel OpBranch %loop\n"
                             "%exit = OpLabel OpBranch %end %end = OpLabel\n"),
                    "not structured");
}

Test(verifier, refuses_a_function_or_a_void_result_as_a_value)
{
    assert_contains(error_of("%r = OpBitcast %int %main"), "where it is not defined");
    assert_contains(error_of("%none = OpFunctionCall %void %main %r = OpBitcast %int %none"),
                    "where it is not defined");
}

Test(verifier, refuses_a_pointer_argument_to_another_kind_of_value)
{
    Module module = compute_assembly(
            .globals = "%pair = OpTypeVector %int 2 %to_pair = OpTypePointer Function %pair\n"
                       "%taker = OpTypeFunction %void %to_pair\n",
            .functions = "%take = OpFunction %void None %taker %p = OpFunctionParameter %to_pair\n"
                         "%start = OpLabel OpReturn OpFunctionEnd\n",
            .variables = "%v = OpVariable %local Function",
            .body = "%r = OpFunctionCall %void %take %v");
    assert_contains(optimize_error(module, "--skip-validation -O"), "do not fit");
}

Test(verifier, drops_debug_information_that_names_dropped_debug_information)
{
    Module module =
        compute_assembly(.capabilities =
                             "OpExtension \"SPV_KHR_non_semantic_info\"\n"
                             "%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"",
                         .body = ARM "%first = OpExtInst %void %debug DebugOperation %sum\n"
                                     "%second = OpExtInst %void %debug DebugExpression %first\n");
    assert_opcode_count(optimize(module, "--cfg-cleanup"), SpvOpExtInst, 0);
}

Test(verifier, a_fold_never_changes_the_type_of_a_value)
{
    Module module = compute_assembly(
            .capabilities = "%glsl = OpExtInstImport \"GLSL.std.450\"",
            .globals = "%two = OpTypeVector %float 2 %four = OpTypeVector %float 4\n",
            .body = "%f = OpConvertSToF %float %x %wide = OpExtInst %two %glsl FMin %f %f\n"
                    "%all = OpCompositeConstruct %four %wide %wide\n"
                    "%lane = OpCompositeExtract %float %all 3 %r = OpConvertFToS %int %lane\n"
                    "OpStore %out0 %r");
    assert_contains(optimize_error(module, "-O"), "the module is invalid");
}

Test(verifier, a_kernel_may_skip_a_hinted_loop_for_its_merge_block)
{
    Module kernel = assemble(
        "spv1.3",
        "OpCapability Addresses OpCapability Kernel OpMemoryModel Physical32 OpenCL\n"
        "OpEntryPoint Kernel %main \"main\" %void = OpTypeVoid %bool = OpTypeBool %int =\n"
        "OpTypeInt 32 0 %p = OpTypePointer CrossWorkgroup %int %c0 = OpConstant %int 0 %c1 =\n"
        "OpConstant %int 1 %c4 = OpConstant %int 4 %f = OpTypeFunction %void %p %int %main =\n"
        "OpFunction %void None %f %out = OpFunctionParameter %p %n = OpFunctionParameter %int\n"
        "%entry = OpLabel %any = OpINotEqual %bool %n %c0 OpBranchConditional %any %exit\n"
        "%loop %loop = OpLabel %i = OpPhi %int %c0 %entry %next %loop OpStore %out %i %next =\n"
        "OpIAdd %int %i %c1 %more = OpULessThan %bool %next %c4 OpLoopMerge %exit %loop\n"
        "Unroll OpBranchConditional %more %loop %exit %exit = OpLabel %r = OpPhi %int %n\n"
        "%entry %next %loop OpStore %out %r OpReturn OpFunctionEnd\n");
    assert_opcode_count(optimize(kernel, "-O"), SpvOpStore, 5);
}

Test(verifier, an_array_of_pointers_that_are_declared_forward_may_be_constructed)
{
    Module module =
        stage_glsl("comp", "EXT_buffer_reference",
                   "layout(buffer_reference) buffer Node;\n"
                   "layout(buffer_reference, std430) buffer Node { Node children[2]; };\n"
                   "layout(push_constant) uniform Tree { Node root; };\n"
                   "void main() { root.children = Node[2](root.children[1], root.children[0]); }");
    Module once = optimize(module, "-O");
    assert_opcode_count(once, SpvOpCopyLogical, 0);
    assert_opcode_count(optimize(once, "-O"), SpvOpCompositeConstruct, 1);
}
