#include <time.h>

#include "ir/cfg.h"
#include "ir/printer.h"
#include "ir/reader.h"
#include "ir/verifier.h"
#include "ir/writer.h"
#include "opt/idle.h"
#include "opt/linking.h"
#include "opt/optimizer.h"
#include "opt/recipes.h"
#include "passes/encoding/encoding.h"
#include "passes/legalize/legalize.h"
#include "passes/specialize/specialize.h"

enum { MAX_STEPS_AHEAD = 256 };

typedef struct {
    spvopt_optimizer *optimizer;
    const Options *options;
    const void *bytes;
    size_t size;
    IrModule *module;
    bool is_verified, is_legalized, is_changed;
    unsigned step_count; /* So far. */
    double lap_start;
} Run;

static bool is_logged(const Run *run, unsigned log_switch)
{
    return run->options->switches & log_switch && run->optimizer->log;
}

/* Reports the time since the last lap, unless `name` is null. */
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
    lap(run, nullptr);
}

static spvopt_module write_module(IrModule *module)
{
    IrWords words = ir_write(module);
    return (spvopt_module){words.items, words.count};
}

static const char *invalidity_of(Run *run, spvopt_module module, unsigned ignored_switches)
{
    return find_invalidity(&run->optimizer->validator, &run->optimizer->arena, module,
                           run->options->environment, run->options->switches & ~ignored_switches,
                           run->options->max_id_bound);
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
    pass_check_sizes(module); /* Freezing a bad default is no fault of a pass. */
    ir_fail(module, "internal error: the input is valid, but is not after %s: %s", step, problem);
}

/* Passes leave the analysis of the control flow stale, and the next one may not ask for it. */
static void verify(Run *run)
{
    if (run->is_verified)
        ir_update_all_cfgs(run->module);
    else
        ir_verify(run->module);
    run->is_verified = true;
}

static void perform(IrModule *module, const Options *options, const Step *step)
{
    const Flag *flag = step->flag;
    if (flag->step)
        flag->step(module, options, flag->bits);
    else if (flag->step_with)
        flag->step_with(module, options, &step->argument);
    else if (flag->module_pass)
        flag->module_pass(module);
    ir_foreach (module->functions, function) {
        if (function->entry && flag->function_pass)
            flag->function_pass(module, function);
        if (function->entry && flag->traits & MOVES_HANDLES &&
            may_misplace_handles(module, function))
            place_handles(module, function);
    }
    ir_update_stale_cfgs(module);
}

static void run_step(Run *run, const Step *step)
{
    const Flag *flag = step->flag;
    if (flag->may_apply && !flag->may_apply(run->module))
        return;
    print_module(run, "before", flag->info.name);
    if (!(flag->traits & IGNORES_BODIES))
        verify(run);
    perform(run->module, run->options, step);
    run->step_count++;
    run->module->edits += !(flag->traits & COUNTS_EDITS);
    run->is_changed |= run->module->edits != 0;
    run->is_legalized |= (flag->traits & LEGALIZES) != 0;
    lap(run, flag->info.name);
    if (run->options->switches & VALIDATE_AFTER_ALL) {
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
            run_step(run, &(Step){.flag = &step->flag});
}

/* A copy of the steps, with their arguments checked against the input. */
static Step *bind_steps(Run *run)
{
    Step *steps = ir_new(run->module->arena, Step, run->options->steps.count), *at = steps;
    ir_foreach (run->options->steps, step) {
        if (step.flag->bind)
            step.argument = step.flag->bind(run->module, step.argument);
        *at++ = step;
    }
    return steps;
}

static bool does_the_work_of(const Flag *flag, const Flag *other)
{
    if (flag_includes(flag, other))
        return true;
    return other->traits & SETTLES && flag->step == other->step &&
           flag->function_pass == other->function_pass && flag->bits == other->bits &&
           flag->traits == other->traits;
}

/* Returns whether it changed the module, or true if that is not known. */
static bool run_and_compare(Run *run, const Step *step, bool wants_to_know)
{
    bool counts = step->flag->traits & COUNTS_EDITS;
    uint64_t before =
        counts || !wants_to_know ? run->module->edits : module_fingerprint(run->module);
    run_step(run, step);
    if (counts)
        return run->module->edits != before;
    return !wants_to_know || module_fingerprint(run->module) != before;
}

/* A step is left out if an earlier one did its work, and nothing has changed since. */
static void run_steps(Run *run, const Step *steps, uint32_t count)
{
    uint32_t *done_at = ir_new(run->module->arena, uint32_t, count);
    uint32_t version = 1, last_done = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (done_at[i] == version)
            continue;
        if (run_and_compare(run, steps + i, last_done > i)) {
            version++;
            last_done = 0;
        }
        for (uint32_t later = i + 1; later < count && later <= i + MAX_STEPS_AHEAD; later++) {
            if (does_the_work_of(steps[i].flag, steps[later].flag)) {
                done_at[later] = version;
                last_done = later > last_done ? later : last_done;
            }
        }
    }
}

/* Fewer instructions can need more declarations. If -Os is all that was asked for, and the input
 * is both smaller and valid, it is the better result. */
static spvopt_module prefer_smaller_input(Run *run, spvopt_module result)
{
    const Options *options = run->options;
    if (result.word_count * sizeof *result.words <= run->size || run->step_count != 1 ||
        options->steps.count != 1 || options->steps.items[0].flag->step != run_recipe ||
        options->steps.items[0].flag->bits != RECIPE_SIZE || options->push_constant_buffers.count ||
        run->module->is_repaired)
        return result;
    IrModule *input = ir_read(run->module->arena, run->module->scratch, run->bytes, run->size);
    spvopt_module unchanged = write_module(input);
    if (invalidity_of(run, unchanged, BEFORE_HLSL_LEGALIZATION))
        return result;
    run->module = input;
    return unchanged;
}

/* If it is invalid, it loses its words: rewriting a whole module repairs some faults. */
static spvopt_module if_valid(Run *run, spvopt_module module)
{
    if (!(run->options->switches & SKIP_VALIDATION) && invalidity_of(run, module, 0))
        module.words = nullptr;
    return module;
}

static spvopt_module keep_input(Run *run, const void *words)
{
    void *copy = memcpy(ir_allocate_raw(&run->optimizer->scratch, run->size), words, run->size);
    return if_valid(run, (spvopt_module){copy, run->size / sizeof(uint32_t)});
}

/* The result has no words if the whole module has to be read. */
static spvopt_module run_on_outline(Run run)
{
    run.module =
        ir_read_outline(&run.optimizer->arena, &run.optimizer->scratch, run.bytes, run.size);
    if (!run.module || run.module->input_id_bound > IR_MAX_ID_BOUND)
        return (spvopt_module){};
    run_steps(&run, run.options->steps.items, run.options->steps.count);
    if (run.module->is_insufficient)
        return (spvopt_module){};
    return run.module->edits ? if_valid(&run, write_module(run.module))
                             : keep_input(&run, run.module->input);
}

static spvopt_module finish(Run *run)
{
    /* Without any pass, the caller is after what reading and writing do. */
    if (!run->module->edits && run->options->steps.count &&
        run->module->input_id_bound <= IR_MAX_ID_BOUND) {
        spvopt_module input = keep_input(run, run->module->input);
        lap(run, "keeping the input");
        if (input.words)
            return input;
    }
    spvopt_module result = prefer_smaller_input(run, write_module(run->module));
    lap(run, "writing");
    if (!(run->options->switches & SKIP_VALIDATION)) {
        validate(run, result, "the passes");
        lap(run, "validation");
    }
    return result;
}

spvopt_module run_pipeline(spvopt_optimizer *optimizer, const Options *options, const void *bytes,
                           size_t size, IrModule **module)
{
    Run run = {.optimizer = optimizer, .options = options, .bytes = bytes, .size = size};
    IrArena *arena = &optimizer->arena, *scratch = &optimizer->scratch;
    if (outline_may_suffice(options)) {
        IrArenaMark mark = ir_arena_mark(arena);
        spvopt_module result = run_on_outline(run);
        if (result.words)
            return result;
        ir_arena_release(arena, mark);
    }
    lap(&run, nullptr);
    run.is_verified = options->snapshot;
    run.module = options->snapshot ? ir_restore(options->snapshot, arena, scratch)
                                   : read_unless_idle(options, arena, scratch, bytes, size);
    if (!run.module) {
        spvopt_module input = keep_input(&run, bytes);
        if (input.words)
            return input;
        run.module = ir_read(arena, scratch, bytes, size);
    }
    run.module->is_for_transpiler = options->language != LANGUAGE_NONE;
    run.module->max_id_bound = options->max_id_bound;
    lap(&run, "reading");
    IrInstVector buffers = {};
    ir_foreach (options->push_constant_buffers, buffer)
        pass_find_uniform_buffers(run.module, buffer.set, buffer.binding, &buffers);
    const Step *steps = bind_steps(&run);
    run_implied_steps(&run, false);
    run_steps(&run, steps, options->steps.count);
    run_implied_steps(&run, true);
    finish_push_constants(&run, buffers);
    print_module(&run, "after", "the last pass");
    spvopt_module result = finish(&run);
    *module = run.module;
    return result;
}
