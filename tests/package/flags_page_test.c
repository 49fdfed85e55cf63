#include "tests/support/support.h"

Test(flags_page, is_current)
{
    const char *root = data_path("../..");
    ShellResult difference =
        shell(format_text("spvopt --help | python3 '%s/tools/package/describe_flags.py' markdown | "
                          "diff '%s/docs/flags.md' -",
                          root, root));
    cr_assert_eq(difference.status, 0, "run `make flags-page`:\n%s%s", difference.out,
                 difference.err);
}
