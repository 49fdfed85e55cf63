/* Use lists that are made ahead of time, and serve one run of simplification. In that run, an
 * instruction that has tried its folds need not be looked at: a change to an operand wakes it. */
#ifndef PASSES_SIMPLIFY_DEPENDENTS_H
#define PASSES_SIMPLIFY_DEPENDENTS_H

#include "passes/passes.h"

/* For `folds_tried`. Zero would say that the instruction itself has changed. */
enum { AWAKE = IR_FOLD_CONSTANTS };

/* The list ends with null, and is null if there is none. */
static inline IrInst *const *dependents_of(const IrInst *value, uint32_t stamp)
{
    return value->stamp == stamp ? value->data : nullptr;
}

static inline void wake(IrInst *const *dependents)
{
    for (; dependents && *dependents; dependents++)
        (*dependents)->folds_tried = AWAKE;
}

#endif
