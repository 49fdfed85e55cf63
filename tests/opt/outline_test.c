/* Passes that need no code work on an outline. With --compact-ids they get the whole module. */

#include "tests/support/snippet.h"

static const char *const FLAGS[] = {
    "--strip-debug",
    "--strip-nonsemantic",
    "--remove-dont-inline",
    "--eliminate-dead-functions",
    "--switch-descriptorset=0:3",
    "--modify-maximal-reconvergence=remove",
    "--switch-descriptorset=0:1 --eliminate-dead-functions --strip-reflect --strip-debug",
};

static void assert_outlines_suffice(Module module)
{
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        const char *flags = format_text("--skip-validation %s", FLAGS[i]);
        const char *difference =
            find_difference(optimize_unchecked(module, format_text("%s --compact-ids", flags)),
                            optimize_unchecked(module, flags));
        cr_assert_null(difference, "%s: %s", FLAGS[i], difference);
    }
}

TestEachFile(outline, of_a_case_gives_the_same, "cases/*.{comp,frag,spvasm}")
{
    if (!case_header(file->path, "heavy") && !case_header(file->path, "validity"))
        assert_outlines_suffice(load_case(file->path).module);
}

TestEachFile(outline, of_a_dxc_module_gives_the_same, "dxc/interface/*.raw.spv")
{
    assert_outlines_suffice(load_dxc_module(file->path));
}

Test(outline, the_code_keeps_every_word)
{
    Module module = compute_glsl("int twice(int x) { mediump int y = x; return y + y; }"
                                 "void main() { dst[0] = twice(src[0]); }");
    Module result = optimize(module, "--strip-debug --switch-descriptorset=0:2 "
                                     "--modify-maximal-reconvergence=add");
    assert_opcode_count(result, SpvOpName, 0);
    assert_match_count(result, "DescriptorSet 2", 2);
    assert_match_count(result, "RelaxedPrecision", count_matches(module, "RelaxedPrecision"));
    assert_matches(result, "MaximallyReconvergesKHR");
    const uint32_t *code = nullptr;
    module_foreach (module, inst)
        if (!code && opcode_of(inst) == SpvOpTypeVoid)
            code = inst;
    cr_assert_not_null(code);
    size_t count = (size_t)(module.words + module.word_count - code);
    cr_assert_arr_eq(result.words + result.word_count - count, code, count * sizeof *code);
    cr_assert_eq(id_bound_of(result), id_bound_of(module));
}

Test(outline, functions_that_only_call_each_other_are_dead)
{
    Module module =
        compute_assembly(.notes = "OpDecorate %sum RelaxedPrecision",
                         .functions = "%a = OpFunction %void None %action %a0 = OpLabel "
                                      "%sum = OpIAdd %int %c1 %c2 %a1 = OpFunctionCall %void %b "
                                      "OpReturn OpFunctionEnd "
                                      "%b = OpFunction %void None %action %b0 = OpLabel "
                                      "%b1 = OpFunctionCall %void %a OpReturn OpFunctionEnd",
                         .body = "OpStore %out0 %x");
    Module result = optimize(module, "--eliminate-dead-functions");
    assert_opcode_count(result, SpvOpFunction, 1);
    assert_no_match(result, "RelaxedPrecision");
}

Test(outline, a_truncated_module_is_an_error_without_validation_too)
{
    Module module = compute_glsl("int one() { return 1; } void main() { dst[0] = one(); }");
    for (size_t half = module.word_count / 2; --module.word_count > half;)
        optimize_error(module, "--skip-validation --strip-debug");
}

Test(outline, an_invalid_module_is_an_error)
{
    Module module = compute_assembly(.body = "%sum = OpFAdd %int %x %y OpStore %out0 %sum");
    assert_contains(optimize_error(module, "--strip-debug"), "the module is invalid");
}
