/* Fits the inputs or outputs of a stage to its neighbour in the graphics pipeline.
 *
 * The neighbour is another module, which need not be verified. Both passes fail unless exactly one
 * pair of entry points can be neighbours, and each input of the later one has a matching output. */
#ifndef PASSES_STAGES_STAGES_H
#define PASSES_STAGES_STAGES_H

#include "passes/passes.h"

void pass_add_inputs(IrModule *module, IrModule *previous);

/* Only the stores go: pruning removes what computed their values. */
void pass_remove_outputs(IrModule *module, IrModule *next);

#endif
