#include <string.h>

#include "tests/support/snippet.h"

Test(printer, shows_constructs_decorations_and_literals)
{
    Module module =
        compute_assembly(.notes = "OpName %x \"a\\\"b\" OpDecorate %x RelaxedPrecision",
                         .globals = "%half = OpConstant %float 0.5",
                         .body =
                             "OpBranch %loop %loop = OpLabel OpStore %out0 %x Volatile|Aligned 4\n"
                             "OpLoopMerge %end %loop None OpBranchConditional %false %loop %end "
                             "%end = OpLabel\n");
    const char *text = optimize_log(module, "--print-all");
    assert_contains(text, " 0.5\n");
    assert_contains(text, " Volatile|Aligned 4\n");
    assert_contains(text, "OpLoopMerge %");
    assert_contains(text, "; RelaxedPrecision");
    assert_contains(text, "OpName \"a\\x22b\"");
    assert_contains(text, "OpDecorate Binding 1");
}

Test(printer, shows_the_module_before_and_after_a_pass)
{
    Module module = compute_assembly(.body = "%sum = OpIAdd %int %c1 %c2 OpStore %out0 %sum");
    const char *text = optimize_log(module, "--print-all -O");
    const char *after = strstr(text, "; IR after the last pass\n");
    cr_assert(after);
    assert_contains(text, "; IR before -O\n");
    assert_contains(text, "OpIAdd");
    assert_lacks(after, "OpIAdd");
    assert_contains(after, "OpStore");
}
