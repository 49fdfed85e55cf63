/* Which values are provably the same in all invocations that compute them together. */
#ifndef IR_UNIFORMITY_H
#define IR_UNIFORMITY_H

#include "ir/module.h"

/* By id, in the scratch arena. Values made after the analysis count as divergent. */
typedef struct {
    bool *diverges;
    uint32_t count;
} IrUniformity;

/* The function's control flow must be current. */
IrUniformity ir_find_uniformity(IrModule *module, const IrFunction *function);

/* Whether invocations may reach the block by different edges, or in different iterations. */
bool ir_joins_divergent_paths(IrUniformity uniformity, const IrBlock *block);

static inline bool ir_may_diverge(IrUniformity uniformity, const IrInst *value)
{
    if (ir_is_global(value))
        return false;
    return value->id >= uniformity.count || uniformity.diverges[value->id];
}

#endif
