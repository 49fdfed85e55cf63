/* A module that no pass changes comes back as it is, and one that a pass changes never does. */

#include <string.h>

#include "opt/spvopt.h"
#include "tests/support/snippet.h"

static const char FREEZING[] =
    "--freeze-spec-const --fold-spec-const-op-composite --flatten-decorations";

static const char BY_DECLARATIONS[] = "--split-combined-image-sampler --resolve-binding-conflicts";

/* Rewriting would lower its bound. */
static Module with_spare_ids(void)
{
    Module module = optimize(compute_glsl("void main() { dst[0] = src[0] + 1; }"), "-O");
    uint32_t *words = copy_words(module.words, module.word_count);
    words[3] += 7;
    module.words = words;
    return module;
}

static bool have_same_words(Module a, Module b)
{
    return a.word_count == b.word_count &&
           !memcmp(a.words, b.words, a.word_count * sizeof *a.words);
}

Test(unchanged, idle_passes_keep_every_word)
{
    Module module = with_spare_ids();
    const char *lists[] = {
        FREEZING, BY_DECLARATIONS, "--strip-nonsemantic --spread-volatile-semantics",
        "--eliminate-dead-branches --eliminate-dead-code-aggressive --trim-capabilities"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        cr_assert(have_same_words(optimize(module, lists[i]), module), "%s", lists[i]);
        Module compact = optimize(module, format_text("%s --compact-ids", lists[i]));
        cr_assert_eq(id_bound_of(compact), id_bound_of(module) - 7);
    }
}

Test(unchanged, the_result_is_in_the_byte_order_of_the_host)
{
    Module module = with_spare_ids(), swapped = module;
    uint32_t *words = copy_words(module.words, module.word_count);
    for (size_t i = 0; i < module.word_count; i++)
        words[i] = __builtin_bswap32(words[i]);
    swapped.words = words;
    cr_assert(have_same_words(optimize(swapped, FREEZING), module));
}

Test(unchanged, the_result_outlives_the_input)
{
    Module module = with_spare_ids();
    uint32_t *words = copy_words(module.words, module.word_count);
    size_t size = module.word_count * sizeof *words;
    spvopt_optimizer *optimizer = spvopt_create();
    spvopt_module result;
    cr_assert(spvopt_add_flag(optimizer, "--freeze-spec-const"));
    cr_assert(spvopt_run(optimizer, words, size, &result));
    memset(words, 0, size);
    cr_assert(
        have_same_words((Module){.words = result.words, .word_count = result.word_count}, module));
    spvopt_destroy(optimizer);
}

Test(unchanged, a_truncated_module_is_an_error_without_validation_too)
{
    Module module = with_spare_ids();
    for (int lost = 1; lost < 30; lost++) {
        module.word_count--;
        optimize_error(module, format_text("--skip-validation %s", FREEZING));
        optimize_error(module, format_text("--skip-validation %s", BY_DECLARATIONS));
    }
}

Test(unchanged, an_invalid_module_is_an_error)
{
    Module module = compute_assembly(.body = "%sum = OpFAdd %int %x %y OpStore %out0 %sum");
    assert_contains(optimize_error(module, FREEZING), "the module is invalid");
    assert_contains(optimize_error(module, BY_DECLARATIONS), "the module is invalid");
}

static bool is_accepted(Module module, const char *flag)
{
    spvopt_optimizer *optimizer = spvopt_create();
    spvopt_module result;
    bool accepted =
        spvopt_add_flag(optimizer, "--skip-validation") && spvopt_add_flag(optimizer, flag) &&
        spvopt_run(optimizer, module.words, module.word_count * sizeof *module.words, &result);
    spvopt_destroy(optimizer);
    return accepted;
}

/* After --compact-ids, the module is written whatever the pass says of its own work. */
static void assert_no_edit_is_lost(Module module)
{
    for (size_t i = 0; strcmp(spvopt_flag(i)->name, "--entry-point") != 0; i++) {
        const char *flag = spvopt_flag(i)->name;
        if (!is_accepted(module, flag))
            continue;
        Module result = optimize_unchecked(module, format_text("--skip-validation %s", flag));
        if (!have_same_words(result, module) || !strcmp(flag, "-Os"))
            continue;
        const char *difference = find_difference(
            module,
            optimize_unchecked(module, format_text("--skip-validation --compact-ids %s", flag)));
        cr_assert_null(difference, "%s loses an edit: %s", flag, difference);
    }
}

TestEachFile(unchanged, no_edit_of_a_case_is_lost, "cases/*.{comp,frag,spvasm}")
{
    if (!case_header(file->path, "heavy") && !case_header(file->path, "validity"))
        assert_no_edit_is_lost(load_case(file->path).module);
}

TestEachFile(unchanged, no_edit_of_a_dxc_module_is_lost, "dxc/interface/*.raw.spv")
{
    assert_no_edit_is_lost(load_dxc_module(file->path));
}
