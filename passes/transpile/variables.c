/* Pins a variable by flagging it as if it were volatile. The flag is never written out, and the
 * inliner's copies inherit it. */
#include "ir/cfg.h"
#include "ir/memory.h"
#include "ir/notes.h"
#include "passes/legalize/legalize.h"
#include "passes/transpile/transpile.h"

/* A resource that is assigned in two places may be a choice. */
static bool may_choose_resource(IrInst *inst, uint32_t assigned)
{
    if (is_choice(inst) || inst->op == SpvOpFunctionCall)
        return inst->type->flags & IR_OPAQUE;
    if (inst->op != SpvOpStore || !(ir_store_value(inst)->type->flags & IR_OPAQUE))
        return false;
    IrInst *root = ir_root(ir_pointer(inst));
    bool is_second = root->stamp == assigned || root->op != SpvOpVariable;
    root->stamp = assigned;
    return is_second;
}

/* These repairs follow ordinary values back to constants, inputs or uniform data. */
static bool needs_values(IrModule *module)
{
    unsigned block_count = 0;
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        block_count += ir_is_variable(inst) && ir_storage(inst) == SpvStorageClassPushConstant;
    uint32_t assigned = ir_new_stamp(module);
    ir_foreach (module->functions, function) {
        ir_update_cfg(module, function);
        ir_foreach_in_function (function, inst)
            if (has_variable_offset(inst) || may_choose_resource(inst, assigned) ||
                (ir_is_interpolation(inst) && ir_storage(ir_arg(inst, 0)) != SpvStorageClassInput))
                return true;
    }
    return block_count > 1;
}

static bool is_pinnable(const IrInst *inst)
{
    return inst->op == SpvOpVariable && is_local_pointer(inst) &&
           !(ir_pointee(inst->type)->flags & (IR_OPAQUE | IR_LAID_OUT | IR_ORDERED)) &&
           !ir_decoration(inst, SpvDecorationVolatile) &&
           !ir_decoration(inst, SpvDecorationCoherent);
}

static void set_pins_in(IrBlock *list, bool is_pinned)
{
    ir_foreach_inst (list, inst)
        if (is_pinnable(inst))
            inst->flags = is_pinned ? inst->flags | IR_ORDERED : inst->flags & ~IR_ORDERED;
}

static void set_pins(IrModule *module, bool is_pinned)
{
    set_pins_in(&module->sections[IR_GLOBALS], is_pinned);
    ir_foreach (module->functions, function)
        set_pins_in(&function->variables, is_pinned);
}

void pass_pin_variables(IrModule *module)
{
    if (!needs_values(module))
        set_pins(module, true);
}

void pass_release_variables(IrModule *module)
{
    set_pins(module, false);
}
