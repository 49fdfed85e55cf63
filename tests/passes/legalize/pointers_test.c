/* Modules that declare variable pointers. */

#include "tests/passes/legalize/shaders.h"

#define EITHER_BUFFER                                                                              \
    "%me = OpLoad %uint %lane %is = OpIEqual %bool %me %u1\n"                                      \
    "%buffer = OpSelect %descriptor %is %r1 %r0\n"

static Module with_variable_pointers(const char *declarations, const char *code)
{
    return raw_module(&STORAGE_BUFFER, .lanes = 2, .capabilities = "OpCapability VariablePointers",
                      .annotations = "OpDecorate %word_ptr ArrayStride 4",
                      .declarations = declarations,
                      .body = format_text("%s %%out = OpAccessChain %%io_word %%dst %%u0 %%me\n"
                                          "OpStore %%out %%result",
                                          code));
}

static void check_kept(Module module, const char *expected, const char *pattern)
{
    skip_without_current_packages();
    assert_valid(module);
    foreach_recipe (flags) {
        Module result = optimize(module, flags);
        assert_matches(result, "OpCapability VariablePointers$");
        assert_matches(result, pattern);
        assert_output(result, expected);
    }
}

Test(legalize_pointers, choice_of_a_word_stays)
{
    check_kept(
        with_variable_pointers("", "%me = OpLoad %uint %lane %is = OpIEqual %bool %me %u1\n"
                                   "%a = OpAccessChain %word_ptr %r0 %u0 %u3\n"
                                   "%b = OpAccessChain %word_ptr %r0 %u0 %u5\n"
                                   "%p = OpSelect %word_ptr %is %b %a %result = OpLoad %uint %p"),
        "1000003 1000005", "OpSelect %_ptr_StorageBuffer");
}

Test(legalize_pointers, pointer_that_walks_through_a_chosen_buffer_stays)
{
    check_kept(with_variable_pointers(
                   "", EITHER_BUFFER
                   "%start = OpAccessChain %word_ptr %buffer %u0 %u0 OpBranch %head\n"
                   "%head = OpLabel %p = OpPhi %word_ptr %start %entry %step %body\n"
                   "%i = OpPhi %uint %u0 %entry %next %body %more = OpULessThan %bool %i %u3\n"
                   "OpLoopMerge %end %body None OpBranchConditional %more %body %end\n"
                   "%body = OpLabel %step = OpPtrAccessChain %word_ptr %p %u2\n"
                   "%next = OpIAdd %uint %i %u1 OpBranch %head\n"
                   "%end = OpLabel %result = OpLoad %uint %p"),
               "1000006 1010006", "OpPtrAccessChain");
}

Test(legalize_pointers, chosen_buffer_kept_in_a_local_array_stays)
{
    Module module = with_variable_pointers(
        "%row_ptr = OpTypePointer Function %row",
        "%array = OpVariable %row_ptr Function\n" EITHER_BUFFER
        "%slot = OpAccessChain %local %array %me OpStore %slot %buffer\n"
        "%bit = OpBitwiseAnd %uint %me %u1 %again = OpAccessChain %local %array %bit\n"
        "%kept = OpLoad %descriptor %again\n"
        "%p = OpAccessChain %word_ptr %kept %u0 %u0 %result = OpLoad %uint %p");
    assert_valid(module);
    foreach_recipe (flags)
        assert_matches(optimize(module, flags), "OpSelect %_ptr_StorageBuffer");
}

/* OpArrayLength takes no variable pointer, whatever the module declares. */
Test(legalize_pointers, choice_of_a_whole_buffer_goes_with_its_capability)
{
    skip_without_current_packages();
    Module module =
        with_variable_pointers("", EITHER_BUFFER "%length = OpArrayLength %uint %buffer 0\n"
                                                 "%last = OpShiftRightLogical %uint %length %u8\n"
                                                 "%p = OpAccessChain %word_ptr %buffer %u0 %last\n"
                                                 "%result = OpLoad %uint %p");
    Module result = repair(module, "--fix-dxc");
    assert_no_match(result, "VariablePointers");
    assert_output(result, "1000016 1010016");
}

Test(legalize_pointers, workgroup_pointer_passed_as_a_function_pointer)
{
    Module module = raw_module(
        &STORAGE_BUFFER,
        .declarations =
            "%shared_ptr = OpTypePointer Workgroup %uvec2\n"
            "%shared = OpVariable %shared_ptr Workgroup\n"
            "%pair_ptr = OpTypePointer Function %uvec2 %part_ptr = OpTypePointer Function %uint\n"
            "%filler = OpTypeFunction %void %pair_ptr",
        .functions =
            "%fill = OpFunction %void None %filler %pair = OpFunctionParameter %pair_ptr\n"
            "%start = OpLabel %part = OpAccessChain %part_ptr %pair %u1 OpStore %part %u7\n"
            "OpReturn OpFunctionEnd",
        .body = "%call = OpFunctionCall %void %fill %shared %both = OpLoad %uvec2 %shared\n"
                "%second = OpCompositeExtract %uint %both 1\n"
                "%out = OpAccessChain %io_word %dst %u0 %u0 OpStore %out %second");
    foreach_recipe (flags)
        assert_output(repair(module, flags), "7");
}
