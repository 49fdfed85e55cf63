/* The parts of inlining. */
#ifndef PASSES_INLINE_INLINE_H
#define PASSES_INLINE_INLINE_H

#include "passes/passes.h"

static inline bool is_return(const IrInst *inst)
{
    return inst->op == SpvOpReturn || inst->op == SpvOpReturnValue;
}

/* Leaves at most one return, outside every construct. */
void merge_returns(IrModule *module, IrFunction *function);

/* Whether the function is legal only once it is inlined. Its callees must have been asked. */
bool function_needs_inlining(IrFunction *function);

/* Whether the call passes a pointer that SPIR-V does not allow as an argument. */
bool call_needs_inlining(const IrModule *module, const IrInst *call);

#endif
