/* Leaves only constant indices into arrays of resources. Legalization's picks do the work.
 *
 *   x = fetch(t[i]);   =>   switch (i) { case 0: x = fetch(t[0]); ... } */
#include "ir/cfg.h"
#include "ir/notes.h"
#include "passes/descriptors/variables.h"
#include "passes/legalize/legalize.h"

enum { MAX_CASES = 16383 };

static bool has_variable_index(const IrInst *inst)
{
    PassBinding place;
    if (!ir_is_chain(inst) || inst->count < 2 || ir_is_constant(ir_arg(inst, 1)))
        return false;
    const IrInst *type = ir_pointee(ir_pointer(inst)->type);
    return type->op == SpvOpTypeArray && ir_member_count(type) &&
           find_binding(ir_pointer(inst), &place);
}

static void replace_by_pick(IrModule *module, IrInst *chain)
{
    uint32_t count = ir_member_count(ir_pointee(ir_pointer(chain)->type));
    if (count > MAX_CASES)
        ir_fail(module, "cannot branch on the index of %s: a switch has at most %d cases",
                ir_display_name(module, ir_pointer(chain)), MAX_CASES);
    IrInst *pick = ir_new_inst(module, IR_PICK, chain->type, count + 1);
    pick->args[0].ref = ir_arg(chain, 1);
    pick->location = chain->location;
    if (!((chain->flags | ir_arg(chain, 1)->flags) & IR_NON_UNIFORM))
        pick->flags = PICK_IS_UNIFORM;
    chain->flags &= ~IR_NON_UNIFORM;
    for (uint32_t i = 0; i < count; i++) {
        IrInst *candidate = pick->args[i + 1].ref = ir_copy_inst(module, chain);
        candidate->args[1].ref = ir_uint_constant(module, i);
        ir_insert(chain->block, chain, candidate);
    }
    ir_insert(chain->block, chain, pick);
    ir_replace(chain, pick);
}

static bool uses_removed(const IrInst *inst)
{
    ir_foreach_id (inst, i)
        if (!ir_arg(inst, i)->block && ir_arg(inst, i)->type->flags & IR_OPAQUE &&
            ir_arg(inst, i)->op != SpvOpFunction)
            return true;
    return false;
}

/* Every consumer has its own copies by now. */
static void remove_picks(IrModule *module, IrFunction *function)
{
    ir_update_cfg(module, function);
    ir_foreach_in_function (function, inst) {
        for (unsigned i = 1; inst->op == IR_PICK && i < inst->count; i++)
            if (ir_arg(inst, i)->block)
                ir_remove(ir_arg(inst, i));
        if (inst->op == IR_PICK || uses_removed(inst))
            ir_remove(inst);
    }
}

void pass_branch_on_descriptor_indices(IrModule *module, IrFunction *function)
{
    ir_update_cfg(module, function);
    bool has_any = false;
    ir_foreach_in_function (function, inst) {
        if (has_variable_index(inst)) {
            replace_by_pick(module, inst);
            has_any = true;
        }
    }
    if (!has_any)
        return;
    sink_consumers(module, function);
    remove_picks(module, function);
    place_handles(module, function);
}
