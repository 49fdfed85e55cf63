/* Inputs at and beyond the limits of docs/limits.md, under caps on memory and stack. */

#include <stdio.h>
#include <stdlib.h>

#include "tests/support/support.h"

static const char HEAD[] =
    "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %f0 \"main\"\n"
    "OpExecutionMode %f0 LocalSize 1 1 1\n%void = OpTypeVoid\n%signature = OpTypeFunction %void\n"
    "%bool = OpTypeBool\n%flag = OpSpecConstantTrue %bool\n%uint = OpTypeInt 32 0\n"
    "%scope = OpConstant %uint 2\n%semantics = OpConstant %uint 264\n";
static const char EFFECT[] = "OpMemoryBarrier %scope %semantics\n";

static Module generate(void (*write)(FILE *out, unsigned size), unsigned size)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    fputs(HEAD, out);
    write(out, size);
    fclose(out);
    Module module = assemble("vulkan1.1", text);
    free(text);
    return module;
}

/* The sanitizers reserve more address space than the cap allows. */
static ShellResult run_capped(Module module, const char *flags)
{
    save_module(module, "in.spv");
    return shell(format_text("(ulimit -v 1048576; spvopt --version >/dev/null 2>&1) && "
                             "ulimit -v 1048576; ulimit -s 512; "
                             "spvopt --skip-validation %s in.spv -o out.spv",
                             flags));
}

static void write_nest(FILE *out, unsigned depth)
{
    fputs("%f0 = OpFunction %void None %signature\n", out);
    for (unsigned i = 0; i < depth; i++)
        fprintf(out,
                "%%in%u = OpLabel\n%sOpSelectionMerge %%out%u None\n"
                "OpBranchConditional %%flag %%in%u %%out%u\n",
                i, EFFECT, i, i + 1, i);
    fprintf(out, "%%in%u = OpLabel\n", depth);
    for (unsigned i = depth; i--;)
        fprintf(out, "OpBranch %%out%u\n%%out%u = OpLabel\n", i, i);
    fputs("OpReturn\nOpFunctionEnd\n", out);
}

static void write_calls(FILE *out, unsigned depth, unsigned fan_out)
{
    for (unsigned i = 0; i <= depth; i++) {
        fprintf(out, "%%f%u = OpFunction %%void None %%signature\n%%l%u = OpLabel\n%s", i, i,
                EFFECT);
        for (unsigned k = 0; i < depth && k < fan_out; k++)
            fprintf(out, "%%c%u_%u = OpFunctionCall %%void %%f%u\n", i, k, i + 1);
        fputs("OpReturn\nOpFunctionEnd\n", out);
    }
}

static void write_call_chain(FILE *out, unsigned depth)
{
    write_calls(out, depth, 1);
}

static void write_call_tree(FILE *out, unsigned depth)
{
    write_calls(out, depth, 2);
}

Test(limits, takes_the_deepest_nesting_that_spirv_allows)
{
    cr_assert_eq(run_capped(generate(write_nest, 1023), "-O").status, 0);
}

Test(limits, refuses_deeper_nesting_by_name)
{
    ShellResult result = run_capped(generate(write_nest, 20000), "-O");
    cr_assert_eq(result.status, 1);
    assert_contains(result.err, "more than 4096 levels");
}

Test(limits, does_not_recurse_on_a_long_chain_of_calls)
{
    cr_assert_eq(run_capped(generate(write_call_chain, 20000), "-O").status, 0);
}

Test(limits, stops_inlining_before_the_module_explodes)
{
    ShellResult result = run_capped(generate(write_call_tree, 40), "-O");
    cr_assert_eq(result.status, 0, "%s", result.err);
    assert_matches(optimize_unchecked(generate(write_call_tree, 40), "--skip-validation -Os"),
                   "OpFunctionCall");
}

Test(limits, leaves_a_loop_that_is_too_long_to_unroll)
{
    Module module = compute_glsl("void main() { [[unroll]] for (int i = 0; i < 2000000000; i++) "
                                 "dst[i] = i; }");
    assert_opcode_count(optimize(module, "-O"), SpvOpLoopMerge, 1);
}
