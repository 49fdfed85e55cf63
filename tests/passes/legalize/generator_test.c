/* Random choices among resources. CHOICE_SEEDS="FIRST COUNT" runs others than the quick slice. */

#include <stdlib.h>

#include "tests/passes/legalize/generator.h"
#include "tests/passes/legalize/shaders.h"

enum { QUICK_COUNT = 22, SEEDS_PER_TEST = 11 };

typedef struct {
    uint32_t first, end;
} Seeds;

static void free_seeds(struct criterion_test_params *parameters)
{
    cr_free(parameters->params);
}

ParameterizedTestParameters(legalize_generated, read_the_chosen_resource)
{
    char *text = getenv("CHOICE_SEEDS");
    uint32_t first = text ? strtoul(text, &text, 10) : 0;
    uint32_t end = first + (text ? strtoul(text, nullptr, 10) : QUICK_COUNT), count = 0;
    Seeds *batches = cr_calloc((end - first) / SEEDS_PER_TEST + 1, sizeof *batches);
    for (; first < end; first += SEEDS_PER_TEST)
        batches[count++] =
            (Seeds){first, end - first < SEEDS_PER_TEST ? end : first + SEEDS_PER_TEST};
    return cr_make_param_array(Seeds, batches, count, free_seeds);
}

static void check_seed(uint32_t seed)
{
    Generated generated = generate_choices(seed);
    const char *word = format_text("%u", seed * 7919 + 13);
    const uint32_t *expected = run_shader(generated.twin, .push_constants = word).output;
    foreach_recipe (flags) {
        Module repaired = repair(generated.raw, flags);
        const uint32_t *actual = run_shader(repaired, .push_constants = word).output;
        for (unsigned lane = 0; lane < GENERATED_LANES; lane++)
            cr_expect_eq(actual[lane], expected[lane], "seed %u, after %s: invocation %u differs",
                         seed, flags, lane);
    }
}

ParameterizedTest(const Seeds *seeds, legalize_generated, read_the_chosen_resource)
{
    skip_without_current_packages();
    for (uint32_t seed = seeds->first; seed < seeds->end; seed++)
        check_seed(seed);
}
