/* Giving specialization constants their values, and turning them into ordinary constants. */
#ifndef PASSES_SPECIALIZE_SPECIALIZE_H
#define PASSES_SPECIALIZE_SPECIALIZE_H

#include "passes/passes.h"

/* Returns false for anything but a scalar specialization constant with a SpecId. */
bool find_spec_id(const IrInst *inst, uint32_t *id);

/* These take a scalar specialization constant. */
void set_spec_default(IrModule *module, IrInst *constant, uint64_t bits);
void freeze_spec_constant(IrModule *module, IrInst *constant);

void pass_freeze_spec_constants(IrModule *module);
/* Evaluates the operations and composites whose operands are ordinary constants. */
void pass_fold_spec_constants(IrModule *module);
/* Fails if a constant workgroup size or array length is not positive. */
void pass_check_sizes(IrModule *module);
/* Spells a workgroup size that has become constant as LocalSize. */
void pass_settle_local_sizes(IrModule *module);

#endif
