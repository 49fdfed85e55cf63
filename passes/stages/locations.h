/* Works on a stage's inputs and outputs by their locations, without the neighbouring stage. */
#ifndef PASSES_STAGES_LOCATIONS_H
#define PASSES_STAGES_LOCATIONS_H

#include "passes/passes.h"

typedef IR_VECTOR(uint32_t) PassNumbers;

/* Adds what the entry points list as inputs. A number may come more than once. */
void pass_list_inputs(IrModule *module, PassNumbers *locations, PassNumbers *built_ins);

/* Removes the outputs that cover none of the locations, which it sorts, and the stores to them. */
void pass_remove_outputs_except(IrModule *module, PassNumbers locations);

/* Fails where an index is not a constant, other than that of the vertex or of a vector's lane. */
void pass_split_interface_variables(IrModule *module);

#endif
