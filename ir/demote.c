#include "ir/demote.h"

#include "ir/builder.h"
#include "ir/cfg.h"
#include "ir/debug.h"
#include "ir/edges.h"

void ir_demote_phi(IrModule *module, IrInst *phi)
{
    IrInst *variable = ir_new_variable(module, phi->block->function, phi->type);
    variable->flags = phi->flags & IR_RELAXED;
    IrBuilder builder = ir_builder_before(module, ir_first_after_phis(phi->block));
    IrInst *value = ir_build_load(&builder, variable);
    for (unsigned i = 0; i < ir_phi_count(phi); i++) {
        builder = ir_builder_before(module, ir_phi_edge(phi, i));
        ir_build_store(&builder, variable, ir_phi_value(phi, i));
    }
    ir_replace(phi, value);
}

static IrInst *variable_for(IrModule *module, IrInst *value, uint32_t stamp)
{
    if (value->stamp != stamp) {
        value->stamp = stamp;
        value->map = ir_new_variable(module, value->block->function, value->type);
        IrBuilder builder = ir_builder_before(
            module, value->op == SpvOpPhi ? ir_first_after_phis(value->block) : value->next);
        ir_build_store(&builder, value->map, value);
    }
    return value->map;
}

/* Returns a stand-in for `value` just before `place`. Pointers and handles are made again, from
 * operands that the caller then mends too. */
static IrInst *fetch(IrModule *module, IrInst *value, IrInst *place, uint32_t stamp,
                     IrInstVector *remade)
{
    bool is_derived = ir_is_chain(value) || value->op == SpvOpSampledImage ||
                      value->op == SpvOpCopyObject || value->op == SpvOpImageTexelPointer;
    if (!is_derived) {
        IrBuilder builder = ir_builder_before(module, place);
        builder.flags = value->flags & IR_NON_UNIFORM;
        return ir_build_load(&builder, variable_for(module, value, stamp));
    }
    IrInst *copy = ir_copy_inst(module, value);
    ir_insert(place->block, place, copy);
    ir_push(module->scratch, *remade, copy);
    return copy;
}

static void mend_operands(IrModule *module, IrInst *inst, uint32_t stamp, IrInstVector *remade)
{
    ir_foreach_id (inst, i) {
        IrInst *value = ir_arg(inst, i);
        if (value->type == &ir_no_type || !value->block)
            continue;
        IrInst *place = inst->op == SpvOpPhi ? ir_phi_edge(inst, i / 2) : inst;
        if (ir_dominates(value->block, place->block))
            continue;
        if (inst->op == IR_DEBUG) {
            ir_forget(module, inst);
            return;
        }
        inst->args[i].ref = fetch(module, value, place, stamp, remade);
    }
}

void ir_repair_dominance(IrModule *module, IrFunction *function)
{
    ir_update_cfg(module, function);
    uint32_t stamp = ir_new_stamp(module);
    IrInstVector remade = {};
    ir_foreach_in_function (function, inst) {
        mend_operands(module, inst, stamp, &remade);
        while (remade.count)
            mend_operands(module, remade.items[--remade.count], stamp, &remade);
    }
}
