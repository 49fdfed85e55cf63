#include <time.h>

#include "ir/cfg.h"
#include "ir/printer.h"
#include "ir/reader.h"
#include "ir/verifier.h"
#include "ir/writer.h"
#include "opt/linking.h"
#include "opt/optimizer.h"
#include "opt/recipes.h"

typedef struct {
    spvopt_optimizer *optimizer;
    const Options *options;
    const void *bytes;
    size_t size;
    IrModule *module;
    bool is_verified, is_legalized, is_changed;
    double lap_start;
} Run;

static bool is_logged(const Run *run, unsigned log_switch)
{
    return run->options->switches & log_switch && run->optimizer->log;
}

/* Reports the time since the last lap, unless `name` is NULL. */
static void lap(Run *run, const char *name)
{
    if (!is_logged(run, TIME_REPORT))
        return;
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    double milliseconds = (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
    if (name)
        run->optimizer->log(run->optimizer->log_context,
                            ir_format(&run->optimizer->arena, "%10.3f ms  %s\n",
                                      milliseconds - run->lap_start, name));
    run->lap_start = milliseconds;
}

static void print_module(Run *run, const char *when, const char *step)
{
    if (!is_logged(run, PRINT_ALL))
        return;
    IrArena *scratch = run->module->scratch;
    IrArenaMark mark = ir_arena_mark(scratch);
    run->optimizer->log(run->optimizer->log_context,
                        ir_format(scratch, "; IR %s %s\n", when, step));
    run->optimizer->log(run->optimizer->log_context, ir_print(run->module));
    ir_arena_release(scratch, mark);
    lap(run, NULL);
}

static spvopt_module write_module(IrModule *module)
{
    IrWords words = ir_write(module);
    return (spvopt_module){words.items, words.count};
}

static const char *invalidity_of(Run *run, spvopt_module module, unsigned ignored_switches)
{
    return find_invalidity(&run->optimizer->validator, &run->optimizer->arena, module,
                           run->options->environment, run->options->switches & ~ignored_switches);
}

/* The input is validated only to say whose fault an invalid result is. */
static void validate(Run *run, spvopt_module result, const char *step)
{
    unsigned ignored = run->is_legalized ? BEFORE_HLSL_LEGALIZATION : 0;
    const char *problem = invalidity_of(run, result, ignored);
    if (!problem)
        return;
    IrModule *module = run->module;
    if (!run->is_changed)
        ir_fail(module, "the module is invalid: %s", problem);
    IrModule *input = ir_read(module->arena, module->scratch, run->bytes, run->size);
    if (invalidity_of(run, write_module(input), ignored))
        ir_fail(module, "the module is invalid, and remains so after %s: %s", step, problem);
    ir_fail(module, "internal error: the input is valid, but is not after %s: %s", step, problem);
}

static void verify(Run *run)
{
    if (!run->is_verified)
        ir_verify(run->module);
    run->is_verified = true;
}

static void run_step(Run *run, const Flag *flag)
{
    print_module(run, "before", flag->info.name);
    if (!(flag->traits & IGNORES_BODIES))
        verify(run);
    flag->step(run->module, run->options, flag->bits);
    /* Passes leave the analysis stale; the next one may not ask for it. */
    ir_foreach (run->module->functions, function)
        if (function->cfg == IR_CFG_STALE)
            ir_update_cfg(run->module, function);
    run->is_changed = true;
    run->is_legalized |= (flag->traits & LEGALIZES) != 0;
    lap(run, flag->info.name);
    if (run->options->switches & VALIDATE_AFTER_ALL) {
        ir_verify(run->module);
        validate(run, write_module(run->module), flag->info.name);
        lap(run, "validation");
    }
}

/* Last, when the indices into the buffers are as well known as they will get. */
static void finish_push_constants(Run *run, IrInstVector buffers)
{
    const Options *options = run->options;
    if (buffers.count) {
        verify(run);
        if (pass_make_push_constants(run->module, buffers))
            run_recipe(run->module, options, RECIPE_FIX_DXC);
        pass_trim_interfaces(run->module, options_preserve(options));
        run->is_changed = true;
    }
    if (run->is_legalized || buffers.count || options->max_push_constant_size != UINT64_MAX) {
        verify(run);
        pass_check_push_constants(run->module, options->max_push_constant_size);
        lap(run, "push constants");
    }
}

static void run_implied_steps(Run *run, bool is_last)
{
    const ImpliedStep *step;
    for (size_t index = 0; (step = implied_step(index)); index++)
        if (step->is_last == is_last && step->is_wanted(run->options))
            run_step(run, &step->flag);
}

spvopt_module run_pipeline(spvopt_optimizer *optimizer, const void *bytes, size_t size,
                           IrModule **module)
{
    const Options *options = &optimizer->options;
    Run run = {.optimizer = optimizer, .options = options, .bytes = bytes, .size = size};
    lap(&run, NULL);
    *module = run.module = ir_read(&optimizer->arena, &optimizer->scratch, bytes, size);
    run.module->is_for_transpiler = options->language != LANGUAGE_NONE;
    lap(&run, "reading");
    IrInstVector buffers = {0};
    ir_foreach (options->push_constant_buffers, buffer)
        pass_find_uniform_buffers(run.module, buffer.set, buffer.binding, &buffers);
    run_implied_steps(&run, false);
    ir_foreach (options->steps, step)
        run_step(&run, step);
    run_implied_steps(&run, true);
    finish_push_constants(&run, buffers);
    print_module(&run, "after", "the last pass");
    spvopt_module result = write_module(run.module);
    lap(&run, "writing");
    if (!(options->switches & SKIP_VALIDATION)) {
        validate(&run, result, "the passes");
        lap(&run, "validation");
    }
    return result;
}
