#include "ir/clone.h"

#include "ir/fold/fold.h"

static void map_operands(IrInst *copy, uint32_t stamp)
{
    ir_foreach_id (copy, i) {
        IrInst *operand = ir_arg(copy, i);
        if (operand->stamp != stamp)
            continue;
        copy->args[i].ref = operand->map;
        if (operand->op == SpvOpPhi || operand->op == SpvOpFunctionParameter ||
            ir_is_constant(operand->map))
            copy->folds_tried = 0;
    }
    if (copy->folds_tried & IR_FOLD_ALGEBRA && ir_effects(copy) & IR_COMMUTATIVE)
        ir_order_operands(copy);
}

static IrInst *compute(IrModule *module, const IrInst *inst, uint32_t stamp)
{
    IrOperand operands[3];
    if (!(ir_effects(inst) & IR_LANEWISE) || inst->count > IR_LENGTH(operands))
        return nullptr;
    for (unsigned i = 0; i < inst->count; i++)
        if (!ir_is_constant(operands[i].ref = ir_mapped(ir_arg(inst, i), stamp)))
            return nullptr;
    IrInst *value = ir_evaluate(module, inst, operands);
    return value && value->type == inst->type ? value : nullptr;
}

void ir_clone_blocks(IrModule *module, IrFunction *function, IrBlock *const *blocks, uint32_t count,
                     uint32_t stamp, bool computes)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    IrInstVector phis = {};
    for (uint32_t i = 0; i < count; i++)
        ir_map_block(module, function, blocks[i], stamp);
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
            IrInst *value = computes ? compute(module, inst, stamp) : nullptr;
            if (value) {
                ir_map(inst, value, stamp);
                continue;
            }
            IrInst *copy = ir_copy_inst(module, inst);
            copy->folds_tried = inst->folds_tried;
            if (inst->op == SpvOpPhi)
                ir_push(module->scratch, phis, copy);
            else
                map_operands(copy, stamp);
            ir_insert(target, nullptr, copy);
            ir_map(inst, copy, stamp);
        }
    }
    /* Only phis can name what comes after them. */
    ir_foreach (phis, phi)
        map_operands(phi, stamp);
    ir_arena_release(module->scratch, mark);
    function->cfg = IR_CFG_STALE;
}
