#include "opt/transpiling.h"

#include "opt/recipes.h"
#include "passes/transpile/transpile.h"

void prepare_for_transpiler(IrModule *module, const Options *options, unsigned)
{
    pass_pin_variables(module);
    run_recipe(module, options, RECIPE_FIX_DXC);
    pass_release_variables(module);
    /* The pins have also kept what is dead. */
    pass_localize_globals(module);
    ir_foreach (module->functions, function) {
        if (!function->entry)
            continue;
        pass_simplify(module, function, IR_FOLD_STRUCTURE);
        pass_prune(module, function);
    }
    pass_separate_block_types(module);
    if (options->language == LANGUAGE_MSL)
        pass_split_payload_copies(module);
    pass_sweep(module, PASS_SWEEP_ALL, options_preserve(options));
    pass_trim_capabilities(module);
}
