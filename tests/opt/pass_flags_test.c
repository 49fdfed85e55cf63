/* The flags that stand for parts of the core passes: what each does, and what it leaves alone. */

#include <string.h>

#include "tests/support/snippet.h"

/* Something for each pass, so that a flag that does too much shows. */
static Module tempting_shader(void)
{
    return compute_glsl("int twice(int x) { return x + x; }\n"
                        "void main() {\n"
                        "  int k = 3, sum = 0, pair[2];\n"
                        "  for (int i = 0; i < 2; i++) sum += src[i];\n"
                        "  int a = src[2];\n"
                        "  pair[0] = a * 1; pair[1] = (a ^ sum) + (a ^ sum);\n"
                        "  if (k > 2) dst[0] = twice(pair[0]); else dst[0] = k << a;\n"
                        "  dst[1] = pair[1];\n"
                        "}");
}

static Module run_flags(Module module, const char *flags)
{
    return optimize_keeping_behaviour(module, flags, .input = "5 6 7 8");
}

Test(pass_flags, cautious_list_rewrites_no_algebra_and_merges_nothing)
{
    Module module =
        run_flags(tempting_shader(), "--ssa-rewrite --ccp --eliminate-dead-code-aggressive "
                                     "--loop-unroll --scalar-replacement=0");
    assert_opcode_count(module, SpvOpShiftLeftLogical, 0);
    assert_opcode_count(module, SpvOpIMul, 1);
    assert_opcode_count(module, SpvOpBitwiseXor, 2);
    assert_opcode_count(module, SpvOpFunctionCall, 1);
    assert_opcode_count(module, SpvOpLoopMerge, 1);
}

Test(pass_flags, list_for_webgl_inlines_nothing_and_makes_no_phi)
{
    Module module =
        run_flags(tempting_shader(),
                  "--eliminate-dead-branches --eliminate-dead-functions --scalar-replacement "
                  "--convert-local-access-chains --eliminate-local-single-block "
                  "--eliminate-local-single-store "
                  "--simplify-instructions --eliminate-dead-code-aggressive --vector-dce "
                  "--eliminate-dead-inserts "
                  "--if-conversion --redundancy-elimination --cfg-cleanup");
    assert_opcode_count(module, SpvOpPhi, 0);
    assert_opcode_count(module, SpvOpFunctionCall, 1);
    assert_opcode_count(module, SpvOpIMul, 0);
    assert_opcode_count(module, SpvOpBitwiseXor, 1);
}

Test(pass_flags, ssa_rewrite_and_its_alias_make_phis)
{
    Module before = tempting_shader(), after = run_flags(before, "--ssa-rewrite");
    assert_opcode_count(after, SpvOpPhi, 2);
    assert_no_match(after, "%(k|sum|i|a) = OpVariable");
    assert_opcode_count(after, SpvOpSGreaterThan, 1);
    assert_equivalent(after, optimize(before, "--eliminate-local-multi-store"));
}

Test(pass_flags, single_store_makes_no_phi)
{
    Module module = run_flags(tempting_shader(), "--eliminate-local-single-store");
    assert_no_match(module, "OpLoad %int %(k|a)$");
    assert_matches(module, "OpLoad %int %sum$");
    assert_opcode_count(module, SpvOpPhi, 0);
}

Test(pass_flags, single_block_forwards_stores_to_variables_that_stay)
{
    Module module = run_flags(compute_glsl("void main() { int x = src[0]; dst[0] = x;\n"
                                           "  if (src[1] > 0) { x = src[2]; dst[1] = x; }\n"
                                           "  dst[2] = x + x; dst[3] = dst[2]; }"),
                              "--eliminate-local-single-block");
    assert_match_count(module, "OpLoad %int %x$", 1);
    assert_opcode_count(module, SpvOpLoad, 5);
    assert_opcode_count(module, SpvOpPhi, 0);
}

Test(pass_flags, simplify_instructions_merges_nothing)
{
    Module before = optimize(tempting_shader(), "--ssa-rewrite");
    Module after = run_flags(before, "--simplify-instructions");
    assert_opcode_count(after, SpvOpIMul, 0);
    assert_opcode_count(after, SpvOpBitwiseXor, 2);
    assert_equivalent(after, optimize(before, "--eliminate-insert-extract"));
}

Test(pass_flags, redundancy_is_sought_in_the_function_or_in_one_block)
{
    Module before = optimize(compute_glsl("void main() { int a = src[0];\n"
                                          "  dst[0] = (a ^ 9) + (a ^ 9) * 1;\n"
                                          "  if (a > 0) dst[1] = a ^ 9; }"),
                             "--ssa-rewrite");
    assert_opcode_count(run_flags(before, "--local-redundancy-elimination"), SpvOpBitwiseXor, 2);
    Module after = run_flags(before, "--redundancy-elimination");
    assert_opcode_count(after, SpvOpBitwiseXor, 1);
    assert_opcode_count(after, SpvOpIMul, 1);
}

Test(pass_flags, dead_branches_go_and_then_blocks_merge)
{
    Module folded =
        run_flags(compute_glsl("void main() { if (false) dst[0] = src[0] << 2; dst[1] = 1; }"),
                  "--eliminate-dead-branches");
    assert_opcode_count(folded, SpvOpShiftLeftLogical, 0);
    assert_opcode_count(folded, SpvOpLabel, 2);
    assert_opcode_count(run_flags(folded, "--merge-blocks"), SpvOpLabel, 1);
}

Test(pass_flags, dead_branches_compute_their_conditions_and_no_other_value)
{
    Module module = run_flags(
        compute_assembly(.body = "%sum = OpIAdd %int %c1 %c2 %less = OpSLessThan %bool %sum %c3\n"
                                 "%product = OpIMul %int %c2 %c4 OpStore %out0 %product\n"
                                 "OpSelectionMerge %end None OpBranchConditional %less %arm %end\n"
                                 "%arm = OpLabel OpStore %out0 %x OpBranch %end %end = OpLabel\n"),
        "--eliminate-dead-branches");
    assert_opcode_count(module, SpvOpStore, 1);
    assert_opcode_count(module, SpvOpIMul, 1);
}

Test(pass_flags, if_conversion_makes_selects_and_merge_blocks_does_not)
{
    Module before = optimize(
        compute_glsl("void main() { int a = src[0], b = 2; if (a > 3) b = a; dst[0] = b; }"),
        "--ssa-rewrite");
    assert_opcode_count(run_flags(before, "--if-conversion"), SpvOpSelect, 1);
    assert_opcode_count(run_flags(before, "--merge-blocks"), SpvOpSelect, 0);
}

Test(pass_flags, loop_unroll_takes_only_marked_loops)
{
    Module module = run_flags(compute_glsl("void main() {\n"
                                           "  [[unroll]] for (int i = 0; i < 3; i++) [[unroll]] "
                                           "for (int j = 0; j < i; j++) dst[i] += src[j];\n"
                                           "  for (int i = 0; i < 1; i++) dst[4] = src[i]; }"),
                              "--ssa-rewrite --loop-unroll");
    assert_match_count(module, "OpLoopMerge .* None", 1);
    assert_opcode_count(module, SpvOpLoopMerge, 1);
}

Test(pass_flags, inlining_respects_dont_inline_until_it_is_removed)
{
    Module before = compute_glsl("int f(int x) { if (x > 5) return 1; return x; }\n"
                                 "void main() { dst[0] = f(src[0]) + f(src[1]) * 1; }");
    Module inlined = run_flags(before, "--inline-entry-points-exhaustive");
    assert_opcode_count(inlined, SpvOpFunctionCall, 0);
    assert_opcode_count(inlined, SpvOpPhi, 0);
    assert_opcode_count(inlined, SpvOpIMul, 1);

    uint32_t *words = copy_words(before.words, before.word_count);
    module_foreach (before, instruction)
        if (opcode_of(instruction) == SpvOpFunction)
            words[instruction - before.words + 3] = SpvFunctionControlDontInlineMask;
    before.words = words;
    assert_opcode_count(optimize(before, "--inline-entry-points-exhaustive"), SpvOpFunctionCall, 2);
    assert_opcode_count(run_flags(before, "--remove-dont-inline --inline-entry-points-exhaustive"),
                        SpvOpFunctionCall, 0);
}

Test(pass_flags, opaque_inlining_takes_only_calls_with_resources)
{
    Module module =
        run_flags(compute_glsl("layout(binding = 2) uniform isampler2D image;\n"
                               "int fetch(isampler2D s) { return texelFetch(s, ivec2(1), 0).x; }\n"
                               "int twice(int x) { return x + x; }\n"
                               "void main() { dst[0] = twice(fetch(image)); }"),
                  "--inline-entry-points-opaque");
    assert_opcode_count(module, SpvOpFunctionCall, 1);
    assert_matches(module, "OpFunctionCall %int %twice");
}

Test(pass_flags, merge_return_leaves_one)
{
    Module module = run_flags(
        compute_glsl(
            "int f() { for (int i = 0; i < 4; i++) if (src[i] > 6) return i; return -1; }\n"
            "void main() { dst[0] = f(); }"),
        "--merge-return");
    assert_opcode_count(module, SpvOpReturnValue, 1);
    assert_opcode_count(module, SpvOpFunctionCall, 1);
}

Test(pass_flags, scalar_replacement_keeps_to_its_limit)
{
    Module before = compute_glsl(
        "void main() { int a[3]; a[0] = src[0]; a[2] = src[1]; dst[0] = a[0] - a[2]; }");
    assert_matches(run_flags(before, "--scalar-replacement=2"), "OpVariable %_ptr_Function__arr");
    Module after = run_flags(before, "--scalar-replacement");
    assert_no_match(after, "OpVariable %_ptr_Function__arr");
    assert_matches(after, "OpVariable %_ptr_Function_int");
}

Test(pass_flags, private_to_local_leaves_what_two_functions_share)
{
    Module module = optimize_keeping_behaviour(
        compile_glsl("vulkan1.2", "comp",
                     "#version 450\nlayout(binding = 0) buffer Dst { int dst; };\n"
                     "int own, common_; void set() { common_ = 4; }\n"
                     "void main() { own = 3; set(); dst = own + common_; }"),
        "--private-to-local");
    assert_matches(module, "%own = OpVariable .* Function");
    assert_matches(module, "%common_ = OpVariable .* Private");
}

static const char *const TABLE = "struct Row { int a, b, c, d; };\n"
                                 "layout(binding = 2) uniform Table { Row row; };\n";

Test(pass_flags, reduce_load_size_keeps_to_its_share)
{
    Module before = optimize(
        compute_glsl(format_text("%svoid main() { Row r = row; dst[0] = r.b + r.c; }", TABLE)),
        "--scalar-replacement --ssa-rewrite --simplify-instructions "
        "--eliminate-dead-code-aggressive");
    assert_matches(run_flags(before, "--reduce-load-size=0.4"), "OpLoad %Row");
    assert_no_match(run_flags(before, "--reduce-load-size --eliminate-dead-code-aggressive"),
                    "OpLoad %Row");
}

Test(pass_flags, copy_propagate_arrays_reads_the_source)
{
    Module before = compile_glsl("vulkan1.2", "comp",
                                 "#version 450\nlayout(binding = 0) buffer Dst { int dst; };\n"
                                 "layout(binding = 2) uniform Table { int table[8]; };\n"
                                 "void main() { int copy[8] = table; dst = copy[dst + 3]; }");
    assert_matches(run_flags(before, "--eliminate-dead-code-aggressive"), "%copy = ");
    assert_no_match(run_flags(before, "--copy-propagate-arrays --eliminate-dead-code-aggressive"),
                    "%copy = ");
}

Test(pass_flags, dead_inserts_go_but_dead_stores_stay)
{
    Module before =
        optimize(compute_glsl("void main() { int unread[2]; unread[src[0] & 1] = 1;\n"
                              "  ivec2 v = ivec2(src[0]); v.y = src[1] * 7; dst[0] = (v + v).x; }"),
                 "--convert-local-access-chains --ssa-rewrite");
    assert_opcode_count(before, SpvOpCompositeInsert, 1);
    Module after = run_flags(before, "--eliminate-dead-inserts");
    assert_opcode_count(after, SpvOpCompositeInsert, 0);
    assert_opcode_count(after, SpvOpStore, 2);
    assert_equivalent(after, optimize(before, "--vector-dce"));
}

static Module with_leftovers(void)
{
    return assemble(
        "vulkan1.1",
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1\n"
        "OpDecorate %spec SpecId 1\n"
        "%void = OpTypeVoid\n%signature = OpTypeFunction %void\n%int = OpTypeInt 32 1\n"
        "%float = OpTypeFloat 32\n%pointer = OpTypePointer Private %int\n"
        "%seven = OpConstant %int 7\n%spec = OpSpecConstant %int 8\n%variable = OpVariable "
        "%pointer Private\n"
        "%main = OpFunction %void None %signature\n%1 = OpLabel\nOpReturn\n%2 = "
        "OpLabel\nOpReturn\nOpFunctionEnd\n"
        "%other = OpFunction %void None %signature\n%3 = OpLabel\nOpReturn\nOpFunctionEnd\n");
}

Test(pass_flags, each_sweep_takes_its_own_kind)
{
    static const struct {
        const char *flags;
        size_t functions, variables, constants, spec_constants;
    } rows[] = {{"--eliminate-dead-functions", 1, 1, 1, 1},
                {"--eliminate-dead-variables", 2, 0, 1, 1},
                {"--eliminate-dead-const", 2, 1, 0, 0},
                {"--eliminate-dead-const --preserve-spec-constants", 2, 1, 0, 1},
                {"--cfg-cleanup", 2, 1, 1, 1}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Module module = optimize(with_leftovers(), rows[i].flags);
        assert_opcode_count(module, SpvOpFunction, rows[i].functions);
        bool keeps_unreachable_block = strcmp(rows[i].flags, "--cfg-cleanup") != 0;
        assert_opcode_count(module, SpvOpLabel, rows[i].functions + keeps_unreachable_block);
        assert_opcode_count(module, SpvOpVariable, rows[i].variables);
        assert_opcode_count(module, SpvOpConstant, rows[i].constants);
        assert_opcode_count(module, SpvOpSpecConstant, rows[i].spec_constants);
        assert_opcode_count(module, SpvOpTypeFloat, 1);
    }
}

static size_t count_runs(Module module, const char *flags, const char *name)
{
    size_t count = 0;
    for (const char *log = optimize_log(module, format_text("--time-report %s", flags));
         (log = strstr(log, name)); log++)
        count++;
    return count;
}

Test(pass_flags, a_pass_runs_again_only_after_a_change)
{
    Module module = tempting_shader();
    cr_assert_eq(
        count_runs(module, "--ccp --ccp --wrap-opkill --eliminate-dead-branches --ccp", "--ccp"),
        1);
    cr_assert_eq(count_runs(module, "--ccp --ssa-rewrite --ccp", "--ccp"), 2);
    assert_opcode_count(optimize(module, "--ccp --ssa-rewrite --ccp"), SpvOpShiftLeftLogical, 0);
}

Test(pass_flags, dead_code_is_removed_again_only_after_a_branch_has_folded)
{
    const char *name = "--eliminate-dead-code-aggressive";
    const char *flags = format_text("%s --eliminate-dead-branches %s", name, name);
    Module constant = compute_assembly(
            .body = "%product = OpIMul %int %x %y\n"
                    "OpSelectionMerge %end None OpBranchConditional %false %arm %end\n"
                    "%arm = OpLabel OpStore %out0 %product OpBranch %end %end = OpLabel\n");
    assert_opcode_count(optimize(constant, flags), SpvOpIMul, 0);
    cr_assert_eq(count_runs(compute_assembly(.body = "OpStore %out0 %x"), flags, name), 1);
}

Test(pass_flags, removing_all_dead_code_does_the_work_of_the_sweeps_beside_it)
{
    Module module = tempting_shader();
    const char *all = "--eliminate-dead-code-aggressive", *some = "--eliminate-dead-const";
    const char *flags = format_text("%s --eliminate-dead-functions %s %s", some, all, some);
    cr_assert_eq(count_runs(module, flags, some), 0);
    assert_equivalent(optimize(module, flags), optimize(module, all));
    cr_assert_eq(count_runs(module, format_text("%s --ssa-rewrite %s", all, some), some), 1);
}

Test(pass_flags, a_recipe_takes_the_place_of_the_repair_before_it)
{
    Module module = tempting_shader();
    cr_assert_eq(count_runs(module, "--legalize-hlsl --compact-ids --trim-capabilities -O",
                            "--legalize-hlsl"),
                 0);
    cr_assert_eq(
        count_runs(module, "--legalize-hlsl --eliminate-dead-members -O", "--legalize-hlsl"), 1);
    cr_assert_eq(count_runs(module, "--fix-dxc -Os", "--trim-capabilities"), 1);
}
