/* Passes that no recipe runs: each stands behind a flag of its own. */
#ifndef PASSES_REWRITES_REWRITES_H
#define PASSES_REWRITES_REWRITES_H

#include "passes/passes.h"

/* On one function. */

void pass_hoist_invariants(IrModule *module, IrFunction *function);
void pass_reduce_strength(IrModule *module, IrFunction *function);
void pass_convert_local_chains(IrModule *module, IrFunction *function);
void pass_combine_chains(IrModule *module, IrFunction *function);
void pass_fix_storage_classes(IrModule *module, IrFunction *function);
void pass_fix_interpolants(IrModule *module, IrFunction *function);
void pass_copy_chain_arguments(IrModule *module, IrFunction *function);
void pass_relax_floats(IrModule *module, IrFunction *function);

/* On the module. */

void pass_wrap_kills(IrModule *module);
void pass_remove_dont_inline(IrModule *module);
void pass_relaxed_to_half(IrModule *module);
void pass_clamp_indices(IrModule *module);
void pass_remove_dead_members(IrModule *module);
bool may_shorten_input_arrays(const IrModule *module);
void pass_shorten_input_arrays(IrModule *module);
void pass_upgrade_memory_model(IrModule *module);
void pass_set_maximal_reconvergence(IrModule *module, bool is_wanted);

#endif
