/* Edits of the control flow. Each leaves the function's analysis stale: until the next
 * ir_update_cfg, phis may hold operands of edges that are gone, and lack those of new ones. */
#ifndef IR_EDGES_H
#define IR_EDGES_H

#include "ir/module.h"

/* These make the block's terminator, or change it in place so that phis still name it. */
IrInst *ir_set_terminator(IrModule *module, IrBlock *block, unsigned op, unsigned count,
                          const IrOperand *args);
IrInst *ir_set_branch(IrModule *module, IrBlock *block, IrBlock *target);
IrInst *ir_set_conditional(IrModule *module, IrBlock *block, IrInst *condition, IrBlock *if_true,
                           IrBlock *if_false);

void ir_retarget(IrInst *terminator, const IrBlock *from, IrBlock *to);
bool ir_branches_to(const IrInst *terminator, const IrBlock *target);

/* The block heads no construct any more. */
void ir_dissolve(IrBlock *header);

/* Whether the body just runs on into the continue target, with no `continue` statement. */
bool ir_loop_never_continues(const IrBlock *loop);

/* Makes a conditional branch or a switch always go to `target`, and dissolves its selection where
 * the branches inside allow that. Returns whether anything changed. */
bool ir_fold_branch(IrModule *module, IrBlock *block, IrBlock *target);

/* Moves `first` and all after it to a new block, which takes over a selection. The old block is
 * left without a terminator. It must not head a loop: see ir_leave_loop_header. */
IrBlock *ir_split_block(IrModule *module, IrInst *first);

/* If `inst` stands in a loop header, moves all but the phis into a new block inside the loop. */
void ir_leave_loop_header(IrModule *module, const IrInst *inst);

/* Appends `next` to `block`, whose branch must be the only edge to it. */
void ir_join_blocks(IrBlock *block, IrBlock *next);

/* A phi without operands, and room for `capacity` edges. */
IrInst *ir_new_phi(IrModule *module, IrBlock *block, IrInst *type, unsigned capacity);

/* The phi must have room. */
static inline void ir_phi_append(IrInst *phi, IrInst *value, IrInst *edge)
{
    phi->args[phi->count++].ref = value;
    phi->args[phi->count++].ref = edge;
}

/* Null if the phi has no operand for the edge. */
IrInst *ir_phi_value_from(const IrInst *phi, const IrInst *edge);
IrInst *ir_first_after_phis(const IrBlock *block);

/* The SelectionControl or LoopControl mask. */
uint32_t ir_control_hints(const IrBlock *header);

#endif
