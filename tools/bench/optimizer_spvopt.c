/* Lets the worker drive spvopt. */
#include "opt/spvopt.h"
#include "tools/bench/optimizer.h"

#include <stdlib.h>

struct Optimizer {
    spvopt_optimizer *handle;
};

const char *optimizer_version(void)
{
    return spvopt_version();
}

Optimizer *optimizer_create(void)
{
    Optimizer *optimizer = malloc(sizeof *optimizer);
    if (!optimizer)
        return NULL;
    optimizer->handle = spvopt_create();
    if (optimizer->handle)
        return optimizer;
    free(optimizer);
    return NULL;
}

void optimizer_destroy(Optimizer *optimizer)
{
    spvopt_destroy(optimizer->handle);
    free(optimizer);
}

bool optimizer_configure(Optimizer *optimizer, char **flags, size_t flag_count)
{
    for (size_t i = 0; i < flag_count; i++) {
        if (!spvopt_add_flag(optimizer->handle, flags[i]))
            return false;
    }
    return spvopt_add_flag(optimizer->handle, "--skip-validation");
}

bool optimizer_prepare(Optimizer *optimizer)
{
    (void)optimizer;
    return true;
}

bool optimizer_run(Optimizer *optimizer, Words input, Words *output)
{
    spvopt_module result;
    if (!spvopt_run(optimizer->handle, input.words, input.count * sizeof *input.words, &result))
        return false;
    *output = (Words){result.words, result.word_count};
    return true;
}

const char *optimizer_error(const Optimizer *optimizer)
{
    return spvopt_error(optimizer->handle);
}
