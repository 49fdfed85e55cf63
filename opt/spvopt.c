#include <stdlib.h>

#include "opt/optimizer.h"

spvopt_optimizer *spvopt_create(void)
{
    spvopt_optimizer *optimizer = calloc(1, sizeof *optimizer);
    if (!optimizer)
        return NULL;
    optimizer->settings = optimizer->arena = optimizer->scratch =
        (IrArena){.failure = &optimizer->failure};
    options_start(&optimizer->options, &optimizer->settings);
    return optimizer;
}

void spvopt_destroy(spvopt_optimizer *optimizer)
{
    if (!optimizer)
        return;
    validator_free(&optimizer->validator);
    ir_arena_free(&optimizer->settings);
    ir_arena_free(&optimizer->arena);
    ir_arena_free(&optimizer->scratch);
    free(optimizer);
}

bool spvopt_add_flag(spvopt_optimizer *optimizer, const char *flag)
{
    if (setjmp(optimizer->failure.jump))
        return false;
    options_add_flag(&optimizer->options, flag);
    return true;
}

void spvopt_set_log(spvopt_optimizer *optimizer, spvopt_log_function *log, void *context)
{
    optimizer->log = log;
    optimizer->log_context = context;
}

bool spvopt_run(spvopt_optimizer *optimizer, const void *bytes, size_t size, spvopt_module *result)
{
    ir_arena_release(&optimizer->arena, (IrArenaMark){0});
    ir_arena_release(&optimizer->scratch, (IrArenaMark){0});
    if (setjmp(optimizer->failure.jump))
        return false;
    *result = run_pipeline(optimizer, bytes, size);
    return true;
}

const char *spvopt_error(const spvopt_optimizer *optimizer)
{
    return optimizer->failure.message;
}

const char *spvopt_version(void)
{
    return "0.1.0";
}
