/* Runs the commands of the manual. */

#include "tests/support/support.h"

/* The `sh` blocks of a page run in order, in a folder that sees the repository's tests. */
static const char *run_page(const char *name)
{
    skip_without_current_packages();
    return shell_output(format_text("ln -s '%s' tests\n"
                                    "sed -n '/^```sh$/,/^```$/{/^```/!p}' '%s' >page.sh\n"
                                    "bash -e -o pipefail page.sh",
                                    data_path(".."),
                                    data_path(format_text("../../docs/%s", name))));
}

Test(manual, libraries)
{
    const char *output = run_page("libraries.md");
    assert_contains(output, "kernels.weightedMean.spv\n");
    assert_contains(output, "\"workgroup_size\": [16, 1, 1]");
    assert_contains(output, "out.var.TEXCOORD4");
}

Test(manual, transpiling)
{
    const char *output = run_page("transpiling.md");
    assert_contains(output, "kernel void main0(");
    assert_contains(output, "in_var_TEXCOORD1 : TEXCOORD1;");
}

Test(manual, switching)
{
    assert_contains(run_page("switching.md"), "dst[1] = 15;");
}

Test(manual, many_files)
{
    assert_contains(run_page("many-files.md"),
                    "parts/library-compute-kernels.raw.weightedMean.spv\n");
}
