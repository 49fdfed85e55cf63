/* The sequences of passes behind -O, -Os, --legalize-hlsl and --fix-dxc. */
#ifndef OPT_RECIPES_H
#define OPT_RECIPES_H

#include "opt/options.h"

enum { RECIPE_SPEED, RECIPE_SIZE, RECIPE_LEGALIZE, RECIPE_FIX_DXC };

void run_recipe(IrModule *module, const Options *options, unsigned recipe);

#endif
