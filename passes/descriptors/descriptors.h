/* Rewrites of the resources that an application binds. Sets, bindings and names come out as
 * spirv-opt gives them, since applications depend on them. */
#ifndef PASSES_DESCRIPTORS_DESCRIPTORS_H
#define PASSES_DESCRIPTORS_DESCRIPTORS_H

#include "passes/passes.h"

typedef struct {
    uint32_t set, binding;
} PassBinding;

enum { PASS_SPLIT_ARRAYS = 1 << 0, PASS_SPLIT_STRUCTS = 1 << 1 };
void pass_split_descriptors(IrModule *module, unsigned features);

void pass_flatten_descriptor_arrays(IrModule *module);
void pass_branch_on_descriptor_indices(IrModule *module, IrFunction *function);

bool has_combined_samplers(const IrModule *module);
void pass_split_combined_samplers(IrModule *module);
bool has_separate_images(const IrModule *module);
void pass_combine_samplers(IrModule *module, PassBinding place);

bool may_share_bindings(const IrModule *module);
void pass_resolve_binding_conflicts(IrModule *module);
void pass_switch_descriptor_set(IrModule *module, uint32_t from, uint32_t to);

#endif
