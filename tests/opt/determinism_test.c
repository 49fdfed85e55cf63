/* The same input and flags give the same bytes, so that build caches work. */

#include <locale.h>
#include <stdlib.h>
#include <string.h>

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

/* A program that embeds the library may have set any locale. */
static void use_decimal_comma(void)
{
    shell("printf 'LC_NUMERIC\\ndecimal_point \",\"\\nthousands_sep \".\"\\ngrouping 3\\nEND "
          "LC_NUMERIC\\n' >source;"
          "{ echo '<escape_char> /'; echo CHARMAP; for i in {0..127}; do printf '<U%04X> "
          "/x%02x\\n' $i $i; done; echo END CHARMAP; } >map;"
          "localedef -c -f ./map -i ./source ./comma");
    setenv("LOCPATH", scratch_path(""), 1);
    if (!setlocale(LC_NUMERIC, "comma"))
        cr_skip_test("localedef cannot make a locale here");
    cr_assert_str_eq(format_text("%.1f", 0.5), "0,5");
}

Test(determinism, holds_in_a_locale_with_a_decimal_comma)
{
    Module module = compute_glsl("layout(constant_id = 0) const float scale = 1.0;\n"
                                 "void main() { dst[0] = int(src[0] * scale); }");
    const char *flags = "--specialize=0=2.5 --reduce-load-size=0.5 -O";
    Module expected = optimize(module, flags);
    use_decimal_comma();
    Module result = optimize(module, flags);
    cr_assert_eq(result.word_count, expected.word_count);
    cr_assert_eq(memcmp(result.words, expected.words, result.word_count * sizeof *result.words), 0);
}
