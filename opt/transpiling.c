#include "opt/transpiling.h"

#include "opt/recipes.h"

void prepare_for_transpiler(IrModule *module, const Options *options, unsigned features)
{
    (void)features;
    run_recipe(module, options, RECIPE_FIX_DXC);
}
