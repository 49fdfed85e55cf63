/* What memory is known to hold, during one walk over a function in structured order. */
#ifndef PASSES_SIMPLIFY_LOADS_H
#define PASSES_SIMPLIFY_LOADS_H

#include "ir/memory.h"

enum { RECENT_WRITES = 16 };

/* Each write advances a clock. Between two points without a back edge, every path runs only
 * blocks that lie between them in the order; a loop's writes are counted again at its header. */
typedef struct {
    IrModule *module;
    IrMemory *loop_writes; /* By the order of the header. */
    uint32_t stamp, clock;
    bool is_for_locals; /* Accesses to other memory stay as they are. */
    uint32_t last_write[IR_MEMORY_CLASSES];
    uint32_t reads[IR_MEMORY_CLASSES]; /* How many there have been. */
    struct {
        IrMemory memory;
        IrInst *pointer; /* Null if it is not known. */
    } recent[RECENT_WRITES];
} Loads;

void loads_start(Loads *loads, IrModule *module, IrFunction *function, bool is_for_locals);
void loads_enter_block(Loads *loads, const IrBlock *block, bool forgets_all);
/* Takes each load, and each instruction that may write. It may remove that, or an earlier store. */
void loads_visit(Loads *loads, IrInst *inst);

#endif
