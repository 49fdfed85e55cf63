/* The shape of a function: block order, edges, nesting and dominators. */
#ifndef IR_CFG_H
#define IR_CFG_H

#include "ir/module.h"

/* Recomputes the analysis fields of the blocks, unless they are current. It also tidies up after
 * edits: unreachable blocks go, or are emptied if a header names them, and each phi gets one
 * operand for each edge, undefined where it had none. */
void ir_update_cfg(IrModule *module, IrFunction *function);

void ir_update_all_cfgs(IrModule *module);
/* Only as far as it takes to walk over their code. */
void ir_update_stale_cfgs(IrModule *module);

/* A block dominates itself. One made since the last update dominates nothing. */
static inline bool ir_dominates(const IrBlock *above, const IrBlock *below)
{
    return below->tree_index - above->tree_index < above->tree_size;
}

/* The continue construct and the header count as inside. */
static inline bool ir_is_inside(const IrBlock *header, const IrBlock *block)
{
    return block->function && block->order >= header->order && block->order < header->merge->order;
}

static inline bool ir_is_switch_header(const IrBlock *block)
{
    return block->merge && block->last->op == SpvOpSwitch;
}

/* Whether going from `block` to `target` breaks or continues the loop or switch around it. */
bool ir_is_structured_exit(const IrBlock *block, const IrBlock *target);

#endif
