/* libFuzzer's entry. The environment variable FUZZ_TARGET picks what the bytes are taken for:
 * `reader`, `pipeline` or `flags`. Errors are expected; only a crash, a leak or a hang is a find.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "opt/cli/config.h"
#include "opt/cli/hexadecimal.h"
#include "opt/spvopt.h"

enum { GENERATOR_BYTE = 8, MAX_FLAGS = 3, SPECIALIZES = 0xE0, SPECIALIZED_IDS = 4 };

static void run(spvopt_optimizer *optimizer, const uint8_t *data, size_t size)
{
    spvopt_module result;
    spvopt_add_flag(optimizer, "--skip-validation");
    spvopt_run(optimizer, data, size, &result);
}

static void ignore_text(void *, const char *)
{
}

static void run_with(spvopt_optimizer *optimizer, const char *const *flags, const uint8_t *data,
                     size_t size)
{
    while (*flags)
        spvopt_add_flag(optimizer, *flags++);
    run(optimizer, data, size);
    spvopt_reset(optimizer);
}

static void fuzz_reader(spvopt_optimizer *optimizer, const uint8_t *data, size_t size)
{
    /* These get a module that is read only in part. */
    static const char *const ON_DECLARATIONS[] = {
        "--spread-volatile-semantics",    "--eliminate-dead-input-components", "--private-to-local",
        "--split-combined-image-sampler", "--resolve-binding-conflicts",       nullptr};
    static const char *const ON_AN_OUTLINE[] = {"--strip-nonsemantic",
                                                "--switch-descriptorset=0:1",
                                                "--eliminate-dead-functions",
                                                "--remove-dont-inline",
                                                "--modify-maximal-reconvergence=add",
                                                "--strip-debug",
                                                nullptr};
    run_with(optimizer, ON_DECLARATIONS, data, size);
    run_with(optimizer, ON_AN_OUTLINE, data, size);
    spvopt_set_log(optimizer, ignore_text, nullptr);
    spvopt_add_flag(optimizer, "--print-all");
    run(optimizer, data, size);
    if (!is_hexadecimal_module((const char *)data, size))
        return;
    Decoding measured = decode_hexadecimal((const char *)data, size, nullptr);
    char *bytes = malloc(measured.size);
    decode_hexadecimal((const char *)data, size, bytes);
    free(bytes);
}

static void specialize(spvopt_optimizer *optimizer, const uint8_t *data, size_t size,
                       uint32_t value)
{
    spvopt_prepared *prepared;
    spvopt_module result;
    spvopt_add_flag(optimizer, "--skip-validation");
    if (!spvopt_prepare(optimizer, data, size, &prepared))
        return;
    spvopt_specialize(optimizer, prepared, nullptr, &result);
    for (uint32_t id = 0; id < SPECIALIZED_IDS; id++) {
        spvopt_map_entry entry = {id, 0, sizeof value};
        spvopt_specialize(optimizer, prepared,
                          &(spvopt_specialization){1, &entry, sizeof value, &value}, &result);
    }
    spvopt_prepared_destroy(prepared);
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
    if (data[GENERATOR_BYTE] >= SPECIALIZES)
        specialize(optimizer, data, size, (data[GENERATOR_BYTE] - SPECIALIZES) / 4U);
    else
        run(optimizer, data, size);
}

/* As a file for -Oconfig. */
static void fuzz_flags(spvopt_optimizer *optimizer, const uint8_t *data, size_t size)
{
    FILE *file = tmpfile();
    if (!file || fwrite(data, 1, size, file) != size || fflush(file) != 0)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    Config *config = nullptr;
    if (!read_config(path, &config))
        abort();
    for (char **flag = config->arguments; *flag; flag++)
        spvopt_add_flag(optimizer, *flag);
    free_configs(config);
    fclose(file);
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
