#include <string.h>

#include "tests/support/snippet.h"

static Module copying(void)
{
    return compute_assembly(.notes = "OpName %x \"abc\"", .body = "OpStore %out0 %x");
}

static uint32_t *first_of(Module module, SpvOp opcode)
{
    module_foreach (module, instruction)
        if (opcode_of(instruction) == opcode)
            return (uint32_t *)instruction;
    fail_test("no opcode %d", opcode);
}

/* Changes one word of the first instruction of a kind. */
static const char *error_after_change(SpvOp opcode, unsigned index, uint32_t word)
{
    Module module = copying();
    first_of(module, opcode)[index] = word;
    return optimize_error(module, "--skip-validation");
}

Test(reader, names_what_is_wrong_with_an_instruction)
{
    assert_contains(error_after_change(SpvOpStore, 0, 3 << 16 | 0xFFF0), "unknown opcode 65520");
    assert_contains(error_after_change(SpvOpStore, 0, SpvOpStore), "too few operands");
    assert_contains(error_after_change(SpvOpStore, 0, 900 << 16 | SpvOpStore), "truncated");
    assert_contains(error_after_change(SpvOpStore, 2, 9999), "uses %9999, which is not defined");
    assert_contains(error_after_change(SpvOpLoad, 2, 9999), "outside the module's bound");
    assert_contains(error_after_change(SpvOpLoad, 2, 1), "defines %1 a second time");
    assert_contains(error_after_change(SpvOpLoad, 2, 0), "%0");
    assert_contains(error_after_change(SpvOpLoad, 1, 1), "no type");
    assert_contains(error_after_change(SpvOpName, 2, 0x41414141), "string without an end");
    assert_contains(error_after_change(SpvOpDecorate, 2, 0x7FFF), "unknown Decoration");
}

Test(reader, refuses_every_truncation)
{
    Module module = copying();
    while (module.word_count--)
        cr_assert(strlen(optimize_error(module, "")) > 0);
}

Test(reader, refuses_a_future_version)
{
    Module module = copying();
    ((uint32_t *)module.words)[1] = 0x10700;
    assert_contains(optimize_error(module, ""), "SPIR-V 1.7 is not supported");
}

Test(reader, refuses_instructions_out_of_place)
{
    static const struct {
        Snippet snippet;
        const char *message;
    } cases[] = {
        {{.globals = "%sum = OpIAdd %int %c1 %c2"}, "outside a function"},
        {{.globals = "%r = OpFunctionCall %int %c1"}, "outside a function"},
        {{.globals = "OpStore %c1 %c2"}, "outside a function"},
        {{.globals = "%alone = OpLabel"}, "outside a function"},
        {{.body = "OpBranch %sum %next = OpLabel %sum = OpIAdd %int %x %y"}, "used as an OpLabel"},
        {{.globals = "OpTypeForwardPointer %soon Private %soon = OpTypeVector %int 2"},
         "used as an OpTypePointer"},
        {{.globals = "%list = OpTypeArray %int %later %later = OpConstant %int 9"},
         "before its declaration"},
        {{.body = "%late = OpPhi %int %x %entry"}, "does not open its block"},
        {{.body = "%unended = OpLabel"}, "where no block can start"},
        {{.body = "OpReturn OpStore %out0 %x %next = OpLabel"}, "between two blocks"},
        {{.body = "OpBranch %x %next = OpLabel"}, "has no such block"},
        {{.body = "%r = OpFunctionCall %int %x"}, "names no function"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(optimize_error(assemble_snippet(cases[i].snippet), "--skip-validation"),
                        cases[i].message);
}

Test(reader, names_the_first_use_of_an_id_that_is_never_defined)
{
    Module module = compute_assembly(.notes = "OpName %ghost \"ghost\"");
    const char *error = optimize_error(module, "--skip-validation");
    assert_contains(error, "OpName at byte");
    assert_contains(error, "which is not defined");
}

Test(reader, keeps_the_notes_of_blocks_and_functions_that_are_used_before_they_come)
{
    Module before = compute_assembly(
            .notes = "OpName %late \"late\" OpName %join \"join\" OpName %latch \"latch\"\n"
                     "OpDecorate %late RelaxedPrecision OpDecorate %next RelaxedPrecision",
            .globals = "%source = OpTypeFunction %int",
            .functions = "%early = OpFunction %int None %source %a = OpLabel\n"
                         "%r = OpFunctionCall %int %late OpReturnValue %r OpFunctionEnd\n"
                         "%late = OpFunction %int None %source %b = OpLabel\n"
                         "OpReturnValue %c2 OpFunctionEnd\n",
            .body = "OpBranch %loop %loop = OpLabel %i = OpPhi %int %c0 %entry %next %latch\n"
                    "OpLoopMerge %join %latch None OpBranch %latch %latch = OpLabel\n"
                    "%step = OpFunctionCall %int %early %next = OpIAdd %int %i %step\n"
                    "%more = OpSLessThan %bool %next %c3 OpBranchConditional %more %loop %join\n"
                    "%join = OpLabel OpStore %out0 %next");
    assert_equivalent(before, optimize(before, ""));
    assert_output(optimize(before, "-O"), "4");
}

Test(reader, applies_decoration_groups)
{
    Module before = compute_assembly(
            .notes = "OpDecorate %group RelaxedPrecision %group = OpDecorationGroup\n"
                     "OpGroupDecorate %group %x %y OpGroupMemberDecorate %group %block 0\n");
    Module after = optimize(before, "");
    assert_match_count(after, "OpDecorate .* RelaxedPrecision", 2);
    assert_match_count(after, "OpMemberDecorate .* 0 RelaxedPrecision", 1);
}

Test(reader, keeps_wide_literals_and_strings_of_every_length)
{
    Module before = compute_assembly(
            .capabilities = "OpCapability Int64",
            .notes = "OpName %x \"\" OpName %y \"abcd\" OpName %key \"größe\"",
            .globals = "%long = OpTypeInt 64 0 %key = OpConstant %long 0x100000002",
            .body = "OpSelectionMerge %end None OpSwitch %key %end 2 %low 0x100000002 %high\n"
                    "%low = OpLabel OpStore %out0 %c1 OpBranch %end\n"
                    "%high = OpLabel OpStore %out0 %c2 OpBranch %end %end = OpLabel\n");
    assert_equivalent(before, optimize(before, ""));
    assert_output(optimize(before, "-O"), "2");
}

Test(reader, keeps_names_of_any_length_and_the_order_of_notes)
{
    const char *name = format_text("%01500d", 7);
    Module module = optimize(
        compute_assembly(.notes = format_text(
                             "OpName %%x \"%s\" OpName %%y \"abc\"\n"
                             "OpDecorate %%sum NoSignedWrap OpDecorate %%sum NoUnsignedWrap",
                             name),
                         .env = "vulkan1.2", .body = "%sum = OpIAdd %int %x %y OpStore %out0 %sum"),
        "");
    assert_contains(disassemble(module), format_text("\"%s\"", name));
    assert_matches(module, "OpName %abc \"abc\"");
    assert_matches(module, "NoSignedWrap\n.*NoUnsignedWrap");
}
