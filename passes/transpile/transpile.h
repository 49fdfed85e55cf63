/* Passes for modules that SPIRV-Cross will turn into source code. */
#ifndef PASSES_TRANSPILE_TRANSPILE_H
#define PASSES_TRANSPILE_TRANSPILE_H

#include "passes/passes.h"

/* Keeps other passes from turning variables into values until they are released, so that the
 * source's names and loop counters survive. Those that a repair needs to see through stay free. */
void pass_pin_variables(IrModule *module);
void pass_release_variables(IrModule *module);

void pass_separate_block_types(IrModule *module);

/* SPIRV-Cross cannot copy an array from or to a task payload in MSL. */
void pass_split_payload_copies(IrModule *module);

/* For a load or store without memory operands. */
void access_by_member(IrModule *module, IrInst *access);

#endif
