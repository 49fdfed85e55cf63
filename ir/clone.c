#include "ir/clone.h"

static void map_operands(IrInst *copy, uint32_t stamp)
{
    ir_foreach_id (copy, i)
        copy->args[i].ref = ir_mapped(ir_arg(copy, i), stamp);
}

void ir_clone_blocks(IrModule *module, IrFunction *function, IrBlock *const *blocks, uint32_t count,
                     uint32_t stamp)
{
    for (uint32_t i = 0; i < count; i++)
        ir_map(&blocks[i]->label, &ir_new_block(module, function)->label, stamp);
    for (uint32_t i = 0; i < count; i++) {
        IrBlock *block = blocks[i], *target = ir_mapped_block(block, stamp);
        target->merge = ir_mapped_block(block->merge, stamp);
        target->continue_target = ir_mapped_block(block->continue_target, stamp);
        target->control = block->control;
        target->depth = block->depth;
        target->in_continue = block->in_continue;
        target->has_exits = block->has_exits;
        ir_foreach_inst (block, inst) {
            if (inst->stamp == stamp)
                continue;
            IrInst *copy = ir_copy_inst(module, inst);
            if (inst->op != SpvOpPhi)
                map_operands(copy, stamp);
            ir_insert(target, NULL, copy);
            ir_map(inst, copy, stamp);
        }
    }
    /* Only phis can name what comes after them. */
    for (uint32_t i = 0; i < count; i++)
        ir_foreach_phi (ir_mapped_block(blocks[i], stamp), phi)
            map_operands(phi, stamp);
    function->cfg = IR_CFG_STALE;
}
