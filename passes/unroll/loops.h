/* What the choice of loops hands to the copying. */
#ifndef PASSES_UNROLL_LOOPS_H
#define PASSES_UNROLL_LOOPS_H

#include "ir/clone.h"
#include "passes/passes.h"

typedef struct {
    IrBlock *header;
    IrInst *back_edge;
    uint32_t copies; /* The last one only runs as far as its exit. */
    IrInst *test;    /* If it is the only way out. */
    uint64_t size;   /* Of one copy. */
    bool is_abandoned;
} Loop;

/* It has no copies if the loop is to stay. */
Loop plan_unrolling(IrModule *module, IrBlock *header, PassUnrollGoal goal);

static inline uint32_t phi_count(const IrBlock *block)
{
    uint32_t count = 0;
    ir_foreach_phi (block, phi)
        count++;
    return count;
}

static inline void map_phis(const IrBlock *header, IrInst *const *values, uint32_t stamp)
{
    ir_foreach_phi (header, phi)
        ir_map(phi, *values++, stamp);
}

#endif
