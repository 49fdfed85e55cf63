/* libFuzzer's entry. The environment variable FUZZ_TARGET picks what the bytes are taken for:
 * `reader`, `pipeline` or `flags`. Errors are expected; only a crash, a leak or a hang is a find.
 */
#include <stdlib.h>
#include <string.h>

#include "opt/spvopt.h"

enum { GENERATOR_BYTE = 8, MAX_FLAGS = 3 };

static void run(spvopt_optimizer *optimizer, const uint8_t *data, size_t size)
{
    spvopt_module result;
    spvopt_add_flag(optimizer, "--skip-validation");
    spvopt_run(optimizer, data, size, &result);
}

static void ignore_text(void *context, const char *text)
{
    (void)context;
    (void)text;
}

static void fuzz_reader(spvopt_optimizer *optimizer, const uint8_t *data, size_t size)
{
    spvopt_set_log(optimizer, ignore_text, NULL);
    spvopt_add_flag(optimizer, "--print-all");
    run(optimizer, data, size);
}

/* The header's generator word means nothing to the optimizer, so it chooses the flags. */
static void fuzz_pipeline(spvopt_optimizer *optimizer, const uint8_t *data, size_t size)
{
    static const char *const RECIPES[] = {"-O", "-Os", "--fix-dxc", "--for=hlsl"};
    if (size <= GENERATOR_BYTE + MAX_FLAGS)
        return;
    for (unsigned i = 1; i <= MAX_FLAGS; i++) {
        const spvopt_flag_info *flag = spvopt_flag(data[GENERATOR_BYTE + i]);
        if (flag && !flag->argument && !strstr(flag->name, "validat"))
            spvopt_add_flag(optimizer, flag->name);
    }
    spvopt_add_flag(optimizer, RECIPES[data[GENERATOR_BYTE] % 4]);
    run(optimizer, data, size);
}

/* One flag a line. */
static void fuzz_flags(spvopt_optimizer *optimizer, const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size), *rest = text;
    for (const char *flag; (flag = strsep(&rest, "\n"));)
        spvopt_add_flag(optimizer, flag);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *target = getenv("FUZZ_TARGET");
    spvopt_optimizer *optimizer = spvopt_create();
    if (target && !strcmp(target, "reader"))
        fuzz_reader(optimizer, data, size);
    else if (target && !strcmp(target, "flags"))
        fuzz_flags(optimizer, data, size);
    else
        fuzz_pipeline(optimizer, data, size);
    spvopt_destroy(optimizer);
    return 0;
}
