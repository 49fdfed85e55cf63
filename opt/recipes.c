#include "opt/recipes.h"

#include "ir/calls.h"
#include "ir/recycle.h"
#include "passes/descriptors/descriptors.h"

/* Each round exposes at least one more level of nested loops or of pointers in variables. */
enum { MAX_ROUNDS = 32, MAX_CLEANUPS = 4 };
enum { MANY_CALLS = 8, MANY_COPIES = 2, MANY_VALUES = 1024 };

typedef struct {
    PassInlineGoal inlining;
    unsigned simplify, flatten;
    bool unrolls, narrows_loads;
    bool is_for_size; /* It also spends time on the last few instructions. */
} Recipe;

static const Recipe RECIPES[] = {
    [RECIPE_SPEED] = {PASS_INLINE_ALL, PASS_SIMPLIFY_ALL, PASS_FLATTEN_ALL, .unrolls = true,
                      .narrows_loads = true},
    [RECIPE_SIZE] = {PASS_INLINE_FOR_SIZE, PASS_SIMPLIFY_ALL & ~IR_FOLD_SPECIALIZATION,
                     PASS_FLATTEN_ALL, .unrolls = true, .narrows_loads = true, .is_for_size = true},
    [RECIPE_LEGALIZE] = {PASS_INLINE_ALL,
                         PASS_SIMPLIFY_ALL & ~(IR_FOLD_WHOLE_VECTORS | IR_FOLD_SPECIALIZATION),
                         PASS_JOIN_BLOCKS, .unrolls = true},
    [RECIPE_FIX_DXC] = {PASS_INLINE_FOR_LEGALITY,
                        IR_FOLD_CONSTANTS | IR_FOLD_STRUCTURE | PASS_FOLD_BRANCHES,
                        .flatten = PASS_JOIN_BLOCKS},
};

/* For a callee or a stage of unrolling: whatever is left is found later. */
static void tidy_briefly(IrModule *module, IrFunction *function, const void *context)
{
    const Recipe *recipe = context;
    pass_promote(module, function, PASS_PROMOTE_ALL);
    pass_simplify(module, function, recipe->simplify);
    pass_prune(module, function);
    pass_flatten(module, function, recipe->flatten);
}

static void tidy_and_recycle(IrModule *module, IrFunction *function, PassTidy *tidy,
                             const Recipe *recipe)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    IrCensus census = ir_take_census(module, function);
    tidy(module, function, recipe);
    ir_recycle(module, function, census);
    ir_arena_release(module->scratch, mark);
}

static bool unroll_in_stages(IrModule *module, IrFunction *function, const Recipe *recipe)
{
    PassUnrollGoal goal = recipe->is_for_size ? PASS_UNROLL_FOR_SIZE : PASS_UNROLL_HINTED;
    PassUnrolling first = pass_unroll(module, function, goal), latest = first;
    for (; latest == PASS_PARTLY_UNROLLED; latest = pass_unroll(module, function, goal))
        tidy_and_recycle(module, function, tidy_briefly, recipe);
    return first;
}

/* Returns whether it unrolled a loop. */
static bool turn_memory_into_values(IrModule *module, IrFunction *function, const Recipe *recipe)
{
    bool again = true, has_unrolled = false;
    /* An index is often a variable itself, and a second look costs less than a round. */
    if (pass_promote(module, function, PASS_PROMOTE_ALL))
        pass_promote(module, function, PASS_PROMOTE_ALL | PASS_FORWARD_COPIES);
    for (unsigned round = 0; again && round < MAX_ROUNDS; round++) {
        again = pass_simplify(module, function, recipe->simplify);
        again |= pass_promote(module, function, PASS_PROMOTE_ALL | PASS_FORWARD_COPIES);
        if (!again && recipe->unrolls && unroll_in_stages(module, function, recipe)) {
            /* The copies index arrays by constants already. */
            pass_promote(module, function, PASS_PROMOTE_ALL);
            again = has_unrolled = true;
        }
    }
    return has_unrolled;
}

static void clean_up(IrModule *module, IrFunction *function, const Recipe *recipe, unsigned rounds)
{
    for (unsigned round = 0;; round++) {
        bool again = pass_prune(module, function);
        if (!round && recipe->narrows_loads && pass_narrow_loads(module, function))
            pass_prune(module, function);
        again |= pass_flatten(module, function, recipe->flatten);
        if (!again || round == rounds)
            return;
        pass_simplify(module, function, recipe->simplify & ~IR_FOLD_WHOLE_VECTORS);
    }
}

static void tidy(IrModule *module, IrFunction *function, const void *context)
{
    const Recipe *recipe = context;
    bool has_unrolled = turn_memory_into_values(module, function, recipe);
    clean_up(module, function, recipe, recipe->is_for_size ? MAX_CLEANUPS : has_unrolled);
}

/* Legalizing needs every consequence of a repair drawn before it looks again. */
static void tidy_thoroughly(IrModule *module, IrFunction *function, const void *context)
{
    turn_memory_into_values(module, function, context);
    clean_up(module, function, context, MAX_CLEANUPS);
}

/* The next repair may make as much code again. */
static void tidy_after_repair(IrModule *module, IrFunction *function, const void *context)
{
    if (function->value_count > MANY_VALUES)
        tidy_and_recycle(module, function, tidy_thoroughly, context);
    else
        tidy_thoroughly(module, function, context);
}

static void optimize_functions(IrModule *module, const Recipe *recipe)
{
    pass_inline(module, recipe->inlining, recipe->is_for_size ? tidy : tidy_briefly, recipe);
    pass_localize_globals(module);
    IrArenaMark mark = ir_arena_mark(module->scratch);
    IrFunctionVector functions = ir_call_order(module);
    ir_foreach (functions, function) {
        if (!function->entry)
            continue;
        tidy(module, function, recipe);
        pass_legalize(module, function, tidy_after_repair, recipe);
    }
    ir_arena_release(module->scratch, mark);
}

/* Constants reach the functions that stay through arguments and through variables. */
static void shrink_functions(IrModule *module, const Recipe *recipe)
{
    for (unsigned round = 0; round < MAX_CLEANUPS; round++) {
        bool changed = pass_forward_constant_globals(module);
        changed |= pass_trim_signatures(module);
        if (!changed)
            break;
        optimize_functions(module, recipe);
    }
    pass_merge_functions(module);
}

/* By the calls that the input has, which takes no walk over the code. */
static bool inlining_multiplies_code(const IrModule *module)
{
    uint64_t own = 0, called = 0;
    ir_foreach (module->functions, function) {
        own += function->value_count;
        ir_foreach (function->source_callees, callee)
            called += callee->value_count;
    }
    return called > MANY_COPIES * own;
}

/* Shaders keep their settings in global variables. What those switch off need not be copied. */
static void follow_settings(IrModule *module)
{
    if (!inlining_multiplies_code(module) || !pass_forward_constant_globals(module))
        return;
    ir_foreach (module->functions, function)
        if (function->entry)
            pass_simplify(module, function, PASS_FOLD_CONDITIONS | PASS_FOLD_BRANCHES);
}

void run_recipe(IrModule *module, const Options *options, unsigned recipe)
{
    const Recipe *settings = &RECIPES[recipe];
    bool shrinks_calls = settings->is_for_size && !module->is_for_transpiler;
    ir_foreach (module->functions, function)
        pass_expose_accesses(module, function);
    bool spares_copies = recipe == RECIPE_SPEED && !module->is_for_transpiler;
    if (spares_copies)
        follow_settings(module);
    /* Where a function is copied many times, this spares each copy its loads and phis. */
    if (shrinks_calls || spares_copies)
        pass_arguments_by_value(module, shrinks_calls ? 1 : MANY_CALLS);
    optimize_functions(module, settings);
    if (shrinks_calls)
        shrink_functions(module, settings);
    pass_flatten_descriptor_arrays(module);
    pass_sweep(module, PASS_SWEEP_ALL, options_preserve(options));
    pass_legalize_declarations(module);
    if (recipe == RECIPE_FIX_DXC || recipe == RECIPE_SIZE)
        pass_trim_capabilities(module);
    else if (recipe == RECIPE_SPEED && !options_end_with(options, pass_trim_capabilities))
        pass_trim_speculative_capabilities(module);
}
