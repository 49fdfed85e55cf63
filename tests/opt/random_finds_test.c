/* Reduced random programs that once showed a fault. */
#include "tests/support/support.h"

TestEachFile(random_finds, come_out_valid_and_behave_the_same, "random/*.spvasm")
{
    Case loaded = load_case(file->path);
    if (count_matches(loaded.module, "OpEntryPoint GLCompute"))
        optimize_keeping_behaviour(loaded.module, loaded.flags,
                                   .input = "1 6 3 0 5 2 7 4 9 8 1 3 5");
    else
        optimize(loaded.module, loaded.flags);
}
