/* The `right:` results of tests/data/cases that concern optimizing, and variants of the cases. */
#include <string.h>

#include "tests/support/snippet.h"

/* Each variant is another way to compile a GLSL case, or other flags for it. */
static const struct {
    const char *env, *compile, *flags;
} VARIANTS[] = {
    {"vulkan1.0", "", "-Os"},
    {"vulkan1.3", "-g", "-O"},
    {"vulkan1.2", "-gVS", "--legalize-hlsl -O"},
};

static Module compile_case(const char *path, const char *env, const char *arguments)
{
    return compile_glsl(env, format_text("%s %s", strrchr(path, '.') + 1, arguments),
                        read_whole_file(data_path(path), nullptr));
}

TestEachFile(known_cases, give_their_output_in_other_versions_and_recipes,
             "cases/{debug-values,early-return,readonly-buffer,unroll-trip,value-set}*.comp")
{
    for (size_t i = 0; i < COUNT_OF(VARIANTS); i++) {
        if (!strcmp(VARIANTS[i].compile, "-gVS"))
            skip_without_current_packages();
        Module before = compile_case(file->path, VARIANTS[i].env, VARIANTS[i].compile);
        assert_output(optimize(before, VARIANTS[i].flags), case_header(file->path, "output"),
                      .input = case_header(file->path, "input"));
    }
}

static Module optimize_case(const char *name)
{
    Case loaded = load_case(format_text("cases/%s", name));
    return optimize(loaded.module, loaded.flags);
}

Test(known_cases, debug_values_of_struct_members)
{
    assert_opcode_count(optimize_case("debug-values-of-struct-members.comp"), SpvOpUndef, 0);
}

Test(known_cases, early_return_without_switch_wrapper)
{
    Module module = optimize_case("early-return-without-switch-wrapper.comp");
    assert_no_match(module, "OpFunctionCall|OpSwitch|OpLoopMerge");
    save_module(module, "out.spv");
    const char *hlsl = shell_output("spirv-cross --hlsl --shader-model 50 out.spv");
    assert_lacks(hlsl, "switch");
    assert_lacks(hlsl, "while");
    assert_lacks(hlsl, "for (");
}

Test(known_cases, fast_math_mode_forbids_reassociation)
{
    skip_without_current_packages();
    Module module = optimize_case("fast-math-mode-forbids-reassociation.spvasm");
    assert_matches(module, "OpFAdd" THEN "OpFSub" THEN "OpFMul");
    assert_match_count(module, "FPFastMathMode None", 3);
}

Test(known_cases, invariant_position_with_extra_user)
{
    const char *path = "cases/invariant-position-with-extra-user.vert";
    for (int shares = 0; shares < 2; shares++) {
        Module module = optimize(compile_case(path, "vulkan1.1", shares ? "-DSHARE" : ""), "-O");
        assert_opcode_count(module, SpvOpFMul, 2);
        assert_opcode_count(module, SpvOpFAdd, 1);
        assert_no_match(module, "Fma");
    }
}

Test(known_cases, invariant_position_through_a_function)
{
    Module before =
        stage_glsl("vert", "",
                   "layout(location = 0) in vec4 p; invariant gl_Position;\n"
                   "vec4 scale(vec4 v, float by) { return v * by; }\n"
                   "void main() { gl_Position = scale(scale(p, 0.1), 0.3) + 5 - 3; }\n");
    assert_match_count(optimize(before, "-O"), "OpVectorTimesScalar|OpFMul|OpFAdd|OpFSub", 4);
}

Test(known_cases, large_struct_returned_by_value)
{
    Module module = optimize_case("large-struct-returned-by-value.comp");
    cr_assert(count_instructions(module) < 400);
    cr_assert(id_bound_of(module) < 400);
}

Test(known_cases, many_short_unrolled_loops)
{
    assert_no_match(optimize_case("many-short-unrolled-loops.comp"), "OpLoopMerge|OpFunctionCall");
}

Test(known_cases, readonly_buffer_loads_and_table_copy)
{
    Module module = optimize_case("readonly-buffer-loads-and-table-copy.comp");
    assert_no_match(module, "OpVariable .* Function");
    assert_match_count(module, "OpLoad %int ", 2);
}

Test(known_cases, size_goal_with_shared_helpers)
{
    Case loaded = load_case("cases/size-goal-with-shared-helpers.comp");
    Module module = optimize(loaded.module, loaded.flags);
    cr_assert(module.word_count <= loaded.module.word_count);
    cr_assert(count_opcode(module, SpvOpFunction) > 1);
}

Test(known_cases, strip_debug_with_source_level_info)
{
    Module module = optimize_case("strip-debug-with-source-level-info.comp");
    assert_no_match(module, "OpString|OpSource|Name|NonSemantic");
}

Test(known_cases, subgroup_operation_before_break)
{
    Module module = optimize_case("subgroup-operation-before-break.comp");
    const char *text = disassemble(module), *loop = strstr(text, "OpLoopMerge ");
    cr_assert(loop);
    const char *merge = loop + strlen("OpLoopMerge ");
    const char *end = strstr(text, format_text("%.*s = OpLabel", (int)strcspn(merge, " "), merge));
    const char *sum = strstr(text, "OpGroupNonUniformIAdd");
    cr_assert(loop < sum && sum < end, "the sum has left the loop:\n%s", text);
}

Test(known_cases, unroll_single_block_and_unreachable_latch)
{
    assert_opcode_count(optimize_case("unroll-single-block-and-unreachable-latch.spvasm"),
                        SpvOpLoopMerge, 0);
}

Test(known_cases, unroll_trip_count_forms)
{
    assert_opcode_count(optimize_case("unroll-trip-count-forms.comp"), SpvOpLoopMerge, 0);
}

Test(known_cases, unused_block_members_keep_layout)
{
    Module module = optimize_case("unused-block-members-keep-layout.frag");
    assert_matches(module, "%Lamp = OpTypeStruct %v4float %v4float %v4float$");
    assert_matches(module, "ArrayStride 48");
    save_module(module, "out.spv");
    const char *glsl = shell_output("spirv-cross --es --version 300 out.spv");
    assert_contains(glsl, "view;");
    assert_contains(glsl, "reach;");
}

Test(known_cases, value_set_in_nested_loop)
{
    Module module = optimize_case("value-set-in-nested-loop.comp");
    assert_output(module, "0 0", .input = "0");
    assert_output(module, "12 4", .input = "3");
}
