#include "ir/edges.h"

#include "ir/cfg.h"

IrInst *ir_set_terminator(IrModule *module, IrBlock *block, unsigned op, unsigned count,
                          const IrOperand *args)
{
    block->function->cfg = IR_CFG_STALE;
    if (block->last && ir_effects(block->last) & IR_TERMINATOR) {
        ir_rewrite(module, block->last, op, count, args);
    } else {
        IrInst *terminator = ir_make_inst(module, op, &ir_no_type, count, args);
        terminator->location = block->last ? block->last->location : 0;
        ir_insert(block, nullptr, terminator);
    }
    return block->last;
}

IrInst *ir_set_branch(IrModule *module, IrBlock *block, IrBlock *target)
{
    return ir_set_terminator(module, block, SpvOpBranch, IR_ARGS({&target->label}));
}

IrInst *ir_set_conditional(IrModule *module, IrBlock *block, IrInst *condition, IrBlock *if_true,
                           IrBlock *if_false)
{
    return ir_set_terminator(module, block, SpvOpBranchConditional,
                             IR_ARGS({condition}, {&if_true->label}, {&if_false->label}));
}

void ir_retarget(IrInst *terminator, const IrBlock *from, IrBlock *to)
{
    terminator->block->function->cfg = IR_CFG_STALE;
    ir_foreach_target (terminator, i)
        if (ir_target(terminator, i) == from)
            terminator->args[i].ref = &to->label;
}

bool ir_branches_to(const IrInst *terminator, const IrBlock *target)
{
    ir_foreach_target (terminator, i)
        if (ir_target(terminator, i) == target)
            return true;
    return false;
}

void ir_dissolve(IrBlock *header)
{
    header->merge = header->continue_target = nullptr;
    header->control = nullptr;
}

bool ir_loop_never_continues(const IrBlock *loop)
{
    const IrBlock *target = loop->continue_target;
    if (target == loop || !target->edge_count)
        return true;
    const IrBlock *source = target->edges[0]->block;
    if (target->edge_count > 1 || (source != loop && (source->header != loop || source->merge)))
        return false;
    return source->last->op == SpvOpBranch || ir_branches_to(source->last, loop->merge);
}

bool ir_fold_branch(IrModule *module, IrBlock *block, IrBlock *target)
{
    IrInst *last = block->last;
    bool is_selection = block->merge && !block->continue_target;
    if (is_selection && block->has_exits && target != block->merge) {
        if (last->op != SpvOpSwitch || last->count == 2)
            return false;
        ir_set_terminator(module, block, SpvOpSwitch, IR_ARGS(last->args[0], {&target->label}));
        return true;
    }
    /* A loop keeps its back edge for as long as it is a loop: a dead block takes it over. */
    IrBlock *loop = block->loop;
    if (loop && target != loop && ir_branches_to(last, loop)) {
        if (!ir_loop_never_continues(loop))
            return false;
        loop->continue_target = ir_new_block(module, block->function);
        ir_set_branch(module, loop->continue_target, loop);
    }
    if (is_selection)
        ir_dissolve(block);
    ir_set_branch(module, block, target);
    return true;
}

IrBlock *ir_split_block(IrModule *module, IrInst *first)
{
    IrBlock *block = first->block, *tail = ir_new_block(module, block->function);
    tail->first = first;
    tail->last = block->last;
    block->last = first->prev;
    *(first->prev ? &first->prev->next : &block->first) = nullptr;
    first->prev = nullptr;
    ir_foreach_inst (tail, inst)
        inst->block = tail;
    tail->in_continue = block->in_continue;
    tail->depth = block->depth;
    if (!block->continue_target) {
        tail->merge = block->merge;
        tail->control = block->control;
        ir_dissolve(block);
    }
    block->function->cfg = IR_CFG_STALE;
    return tail;
}

void ir_leave_loop_header(IrModule *module, const IrInst *inst)
{
    IrBlock *header = inst->block;
    if (!header->continue_target)
        return;
    IrBlock *body = ir_split_block(module, ir_first_after_phis(header));
    ir_set_branch(module, header, body);
    body->depth++;
    const IrInst *last = body->last;
    if (header->continue_target == header) {
        /* Only the back edge stays in the continue construct, so the body may hold anything. */
        IrBlock *latch = ir_branches_to(last, header) ? ir_split_block(module, body->last) : body;
        if (latch != body) {
            ir_set_branch(module, body, latch);
            body->in_continue = header->header && header->header->in_continue;
        }
        header->continue_target = latch;
    } else if (last->op == SpvOpBranchConditional && !ir_branches_to(last, header->merge) &&
               !ir_branches_to(last, header->continue_target)) {
        /* Both arms stay in the loop, which only a header may decide. */
        body->merge = ir_new_block(module, header->function);
        ir_set_terminator(module, body->merge, SpvOpUnreachable, 0, nullptr);
    }
}

void ir_join_blocks(IrBlock *block, IrBlock *next)
{
    ir_foreach_phi (next, phi)
        ir_replace(phi, ir_phi_value_from(phi, block->last));
    ir_remove(block->last);
    while (next->first)
        ir_move(block, nullptr, next->first);
    if (next->merge) {
        block->merge = next->merge;
        block->control = next->control;
        block->has_exits = next->has_exits;
        block->merge->merge_of = block;
    }
    block->function->cfg = IR_CFG_STALE;
}

IrInst *ir_new_phi(IrModule *module, IrBlock *block, IrInst *type, unsigned capacity)
{
    IrInst *phi = ir_new_inst(module, SpvOpPhi, type, 2 * capacity);
    phi->count = 0;
    phi->location = block->first ? block->first->location : 0;
    ir_insert(block, block->first, phi);
    return phi;
}

IrInst *ir_phi_value_from(const IrInst *phi, const IrInst *edge)
{
    for (unsigned i = 0; i < ir_phi_count(phi); i++)
        if (ir_phi_edge(phi, i) == edge)
            return ir_phi_value(phi, i);
    return nullptr;
}

IrInst *ir_first_after_phis(const IrBlock *block)
{
    IrInst *inst = block->first;
    while (inst->op == SpvOpPhi)
        inst = inst->next;
    return inst;
}

uint32_t ir_control_hints(const IrBlock *header)
{
    return header->control ? ir_word(header->control, header->continue_target ? 2 : 1) : 0;
}
