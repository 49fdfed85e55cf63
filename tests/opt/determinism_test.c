/* The same input and flags give the same bytes, so that build caches work. */

#include "tests/support/support.h"

/* Each process has other addresses, other bytes in fresh memory, and other modules behind it. */
Test(determinism, holds_across_processes)
{
    skip_without_current_packages();
    static const char *const FLAGS[] = {"-O", "-Os --canonicalize-ids",
                                        "--fix-dxc --split-entry-points"};
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++)
        shell_output(format_text(
            "run() { spvopt %s --skip-validation -j1 --out-dir \"$@\"; }; ls '%s'/*.spv >list &&"
            "LC_ALL=C MALLOC_PERTURB_=1 run first @list &&"
            "tac list | LC_ALL=C.UTF-8 MALLOC_PERTURB_=254 run second @- && diff -r first second",
            FLAGS[i], data_path("dxc/engine")));
}
