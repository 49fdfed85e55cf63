/* The parts of inlining. */
#ifndef PASSES_INLINE_INLINE_H
#define PASSES_INLINE_INLINE_H

#include "passes/passes.h"

/* Such an instruction must stand in the entry block of its function. */
static inline bool marks_definition(const IrInst *inst)
{
    return inst->op == IR_DEBUG && ir_word(inst, 1) == IR_DEBUG_NUMBER(FunctionDefinition);
}

/* Leaves at most one return, outside every construct. */
void merge_returns(IrModule *module, IrFunction *function);

/* Whether the function is legal only once it is inlined. Its callees must have been asked. */
bool function_needs_inlining(IrFunction *function);

/* Whether the call passes a pointer that SPIR-V does not allow as an argument. */
bool call_needs_inlining(const IrModule *module, const IrInst *call);

#endif
