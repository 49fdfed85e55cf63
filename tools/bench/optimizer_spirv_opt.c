/* Lets the worker drive spirv-opt's library. Its C API takes only passes as flags, so the other
 * options of the command line are translated here. */
#include "tools/bench/optimizer.h"

#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Optimizer {
    spv_optimizer_t *handle;
    spv_optimizer_options options;
    spv_validator_options validator_options;
    spv_target_env environment;
    bool preserve_interface;
    const char **passes;
    size_t pass_count;
    spv_binary output;
};

static const struct {
    const char *flag;
    void (*set)(spv_validator_options, bool);
} VALIDATOR_FLAGS[] = {
    {"--before-hlsl-legalization", spvValidatorOptionsSetBeforeHlslLegalization},
    {"--relax-block-layout", spvValidatorOptionsSetRelaxBlockLayout},
    {"--relax-logical-pointer", spvValidatorOptionsSetRelaxLogicalPointer},
    {"--relax-struct-store", spvValidatorOptionsSetRelaxStoreStruct},
    {"--scalar-block-layout", spvValidatorOptionsSetScalarBlockLayout},
    {"--skip-block-layout", spvValidatorOptionsSetSkipBlockLayout},
    {"--workgroup-scalar-block-layout", spvValidatorOptionsSetWorkgroupScalarBlockLayout},
};

/* Global because the library's message callback has no context argument. */
static char first_error[512];

static void keep_first_error(const char *message)
{
    if (!first_error[0])
        (void)snprintf(first_error, sizeof first_error, "%s", message);
}

static void consume_message(spv_message_level_t level, const char *, const spv_position_t *,
                            const char *message)
{
    if (level <= SPV_MSG_ERROR)
        keep_first_error(message);
}

const char *optimizer_version(void)
{
    return spvSoftwareVersionString();
}

Optimizer *optimizer_create(void)
{
    Optimizer *optimizer = malloc(sizeof *optimizer);
    if (optimizer) {
        *optimizer = (Optimizer){.options = spvOptimizerOptionsCreate(),
                                 .validator_options = spvValidatorOptionsCreate(),
                                 .environment = SPV_ENV_UNIVERSAL_1_6};
    }
    return optimizer;
}

void optimizer_destroy(Optimizer *optimizer)
{
    spvBinaryDestroy(optimizer->output);
    spvOptimizerDestroy(optimizer->handle);
    spvValidatorOptionsDestroy(optimizer->validator_options);
    spvOptimizerOptionsDestroy(optimizer->options);
    free((void *)optimizer->passes);
    free(optimizer);
}

static const char *after_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : nullptr;
}

/* Returns false for anything but a well-formed option; the library then judges it. */
static bool take_option(Optimizer *optimizer, const char *flag)
{
    for (size_t i = 0; i < sizeof VALIDATOR_FLAGS / sizeof *VALIDATOR_FLAGS; i++) {
        if (strcmp(flag, VALIDATOR_FLAGS[i].flag) == 0) {
            VALIDATOR_FLAGS[i].set(optimizer->validator_options, true);
            return true;
        }
    }
    const char *environment = after_prefix(flag, "--target-env=");
    if (environment)
        return spvParseTargetEnv(environment, &optimizer->environment);

    const char *id_bound = after_prefix(flag, "--max-id-bound=");
    if (id_bound)
        spvOptimizerOptionsSetMaxIdBound(optimizer->options,
                                         (uint32_t)strtoul(id_bound, nullptr, 10));
    else if (strcmp(flag, "--preserve-bindings") == 0)
        spvOptimizerOptionsSetPreserveBindings(optimizer->options, true);
    else if (strcmp(flag, "--preserve-spec-constants") == 0)
        spvOptimizerOptionsSetPreserveSpecConstants(optimizer->options, true);
    else if (strcmp(flag, "--preserve-interface") == 0)
        optimizer->preserve_interface = true;
    else
        return strcmp(flag, "--skip-validation") == 0;
    return true;
}

bool optimizer_configure(Optimizer *optimizer, char **flags, size_t flag_count)
{
    optimizer->passes = (const char **)calloc(flag_count + 1, sizeof *optimizer->passes);
    if (!optimizer->passes) {
        keep_first_error("out of memory");
        return false;
    }
    for (size_t i = 0; i < flag_count; i++) {
        if (!take_option(optimizer, flags[i]))
            optimizer->passes[optimizer->pass_count++] = flags[i];
    }
    spvOptimizerOptionsSetValidatorOptions(optimizer->options, optimizer->validator_options);
    spvOptimizerOptionsSetRunValidator(optimizer->options, false);
    return optimizer_prepare(optimizer, (Words){});
}

/* A run uses up the registered passes: a second one would only copy the module. So each run gets a
 * new optimizer, made here, where the clock is not running. */
bool optimizer_prepare(Optimizer *optimizer, Words)
{
    first_error[0] = '\0';
    spvBinaryDestroy(optimizer->output);
    optimizer->output = nullptr;
    spvOptimizerDestroy(optimizer->handle);
    optimizer->handle = spvOptimizerCreate(optimizer->environment);
    spvOptimizerSetMessageConsumer(optimizer->handle, consume_message);
    if (optimizer->preserve_interface) {
        return spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(
            optimizer->handle, optimizer->passes, optimizer->pass_count);
    }
    return spvOptimizerRegisterPassesFromFlags(optimizer->handle, optimizer->passes,
                                               optimizer->pass_count);
}

bool optimizer_run(Optimizer *optimizer, Words input, Words *output)
{
    if (spvOptimizerRun(optimizer->handle, input.words, input.count, &optimizer->output,
                        optimizer->options) != SPV_SUCCESS)
        return false;
    *output = (Words){optimizer->output->code, optimizer->output->wordCount};
    return true;
}

const char *optimizer_error(const Optimizer *)
{
    return first_error[0] ? first_error : "failed without a message";
}
