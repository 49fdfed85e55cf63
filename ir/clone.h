/* Copying blocks. Each original is stamped, and its `map` is its copy. */
#ifndef IR_CLONE_H
#define IR_CLONE_H

#include "ir/module.h"

static inline void ir_map(IrInst *original, IrInst *copy, uint32_t stamp)
{
    original->stamp = stamp;
    original->map = copy;
}

static inline IrInst *ir_mapped(IrInst *value, uint32_t stamp)
{
    return value->stamp == stamp ? value->map : value;
}

static inline IrBlock *ir_mapped_block(IrBlock *block, uint32_t stamp)
{
    return block ? (IrBlock *)ir_mapped(&block->label, stamp) : nullptr;
}

/* The block's copy in `function`, which is made empty if it has none yet. */
static inline IrBlock *ir_map_block(IrModule *module, IrFunction *function, IrBlock *block,
                                    uint32_t stamp)
{
    if (block->label.stamp != stamp)
        ir_map(&block->label, &ir_new_block(module, function)->label, stamp);
    return block->label.map->block;
}

/* Copies the blocks, which are in structured order, into `function`. An instruction that the
 * caller has mapped under `stamp` is not copied, and its users take what it is mapped to.
 * A block that the caller has mapped is appended to that one. With `computes`, what then has only
 * constant operands is mapped to its value. */
void ir_clone_blocks(IrModule *module, IrFunction *function, IrBlock *const *blocks, uint32_t count,
                     uint32_t stamp, bool computes);

#endif
