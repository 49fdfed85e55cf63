#include "opt/recipes.h"

#include "ir/calls.h"

/* Each round exposes at least one more level of nested loops or of pointers in variables. */
enum { MAX_ROUNDS = 32, MAX_CLEANUPS = 4 };

typedef struct {
    PassInlineGoal inlining;
    unsigned simplify, flatten;
    bool unrolls, narrows_loads;
} Recipe;

static const Recipe RECIPES[] = {
    [RECIPE_SPEED] = {PASS_INLINE_ALL, PASS_SIMPLIFY_ALL, PASS_FLATTEN_ALL, true, true},
    [RECIPE_SIZE] = {PASS_INLINE_FOR_SIZE, PASS_SIMPLIFY_ALL, PASS_FLATTEN_ALL, false, true},
    [RECIPE_LEGALIZE] = {PASS_INLINE_ALL, PASS_SIMPLIFY_ALL, PASS_JOIN_BLOCKS, true, false},
    [RECIPE_FIX_DXC] = {PASS_INLINE_FOR_LEGALITY,
                        IR_FOLD_CONSTANTS | IR_FOLD_STRUCTURE | PASS_FOLD_BRANCHES,
                        PASS_JOIN_BLOCKS, false, false},
};

static void tidy(IrModule *module, IrFunction *function, const void *context)
{
    const Recipe *recipe = context;
    pass_promote(module, function, PASS_PROMOTE_ALL);
    bool again = true;
    for (unsigned round = 0; again && round < MAX_ROUNDS; round++) {
        again = pass_simplify(module, function, recipe->simplify);
        again |= pass_forward_copies(module, function);
        again |= pass_promote(module, function, PASS_PROMOTE_ALL);
        again = again || (recipe->unrolls && pass_unroll(module, function, PASS_UNROLL_HINTED));
    }
    for (unsigned round = 0;; round++) {
        again = pass_prune(module, function);
        again |= recipe->narrows_loads && !round && pass_narrow_loads(module, function);
        again |= pass_flatten(module, function, recipe->flatten);
        if (!again || round == MAX_CLEANUPS)
            break;
        pass_simplify(module, function, recipe->simplify);
    }
}

void run_recipe(IrModule *module, const Options *options, unsigned recipe)
{
    const Recipe *settings = &RECIPES[recipe];
    ir_foreach (module->functions, function)
        pass_expose_accesses(module, function);
    pass_inline(module, settings->inlining, tidy, settings);
    pass_localize_globals(module);
    IrArenaMark mark = ir_arena_mark(module->scratch);
    IrFunctionVector functions = ir_call_order(module);
    ir_foreach (functions, function) {
        if (!function->entry)
            continue;
        tidy(module, function, settings);
        pass_legalize(module, function, tidy, settings);
    }
    ir_arena_release(module->scratch, mark);
    pass_trim_interfaces(module, options_preserve(options));
    pass_sweep(module, PASS_SWEEP_ALL, options_preserve(options));
    pass_legalize_declarations(module);
    if (recipe == RECIPE_FIX_DXC)
        pass_trim_capabilities(module);
}
