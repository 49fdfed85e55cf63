/* The files of tests/data/cases, each held to its header. */

#include "tests/support/support.h"

TestEachFile(cases, come_out_valid_and_give_their_output, "cases/*.{comp,frag,hlsl,spvasm}")
{
    /* The older lavapipe reconverges too early. */
    if (strstr(file->path, "subgroup"))
        skip_without_current_packages();
    Case loaded = load_case(file->path);
    Module optimized = optimize(loaded.module, loaded.flags);
    if (loaded.output)
        assert_output(optimized, loaded.output, .input = loaded.input, .entry = loaded.entry);
}

static Module optimize_case(const char *path)
{
    Case loaded = load_case(path);
    return optimize(loaded.module, loaded.flags);
}

Test(cases, image_chosen_by_spec_constant)
{
    Module module = optimize_case("cases/image-chosen-by-spec-constant.spvasm");
    assert_no_opaque_values(module);
    assert_opcode_count(module, SpvOpFunctionCall, 0);
    assert_opcode_count(module, SpvOpBranchConditional, 1);
    assert_opcode_count(module, SpvOpImageFetch, 2);
    assert_matches(module, "SpecId 3$");
    assert_output(module, "1000000.0");
    assert_output(module, "1010200.0", .specialization = "3:1");
}

Test(cases, push_constant_block_per_entry_point)
{
    Module module = optimize_case("cases/push-constant-block-per-entry-point.spvasm");
    /* The case has no names. A valid module lists all that is used, so the counts settle it. */
    assert_matches(module, "\"fill\"( %[^ ]+){2}$");
    assert_matches(module, "\"shade\"( %[^ ]+){3}$");
    assert_match_count(module, "OpVariable .* PushConstant$", 2);
    assert_match_count(module, "OpVariable .* Input$", 1);
    assert_match_count(module, "Location 0$", 2);
    assert_output(module, "12", .entry = "fill", .push_constants = "12");
}

Test(cases, unused_inputs_kept_through_legalization)
{
    Module module = optimize_case("cases/unused-inputs-kept-through-legalization.frag");
    assert_interface(module, "main", "%first %last %result %skipped");
    assert_matches(module, "OpDecorate %skipped Location 1");
    assert_no_match(module, "OpLoad .* %skipped");
    save_module(module, "out.spv");
    assert_contains(shell_output("spirv-cross --hlsl --shader-model 50 out.spv"),
                    "struct SPIRV_Cross_Input\n"
                    "{\n"
                    "    float4 first : TEXCOORD0;\n"
                    "    float4 skipped : TEXCOORD1;\n"
                    "    float4 last : TEXCOORD2;\n"
                    "};");
}

Test(cases, dead_code_under_unused_variable_pointers)
{
    Module module = optimize_case("cases/dead-code-under-unused-variable-pointers.spvasm");
    assert_opcode_count(module, SpvOpVariable, 2);
    assert_opcode_count(module, SpvOpLoad, 1);
    assert_opcode_count(module, SpvOpIMul, 0);
    assert_no_match(module, "Binding 2|VariablePointers");
}
