/* The recipe behind --for=. It runs after all other passes. */
#ifndef OPT_TRANSPILING_H
#define OPT_TRANSPILING_H

#include "opt/options.h"

void prepare_for_transpiler(IrModule *module, const Options *options, unsigned features);

#endif
