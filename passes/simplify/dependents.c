#include "passes/simplify/dependents.h"

static bool may_fold(const IrInst *inst)
{
    return ir_effects(inst) & IR_REMOVABLE && inst->op != SpvOpLoad;
}

/* These depend on the control flow too. */
static bool is_always_awake(const IrInst *inst)
{
    return inst->op == SpvOpPhi || inst->op == SpvOpSelect || inst->op == IR_DEBUG ||
           ir_effects(inst) & IR_TERMINATOR;
}

static bool may_be_woken(const IrInst *inst)
{
    return may_fold(inst) && !is_always_awake(inst);
}

static bool is_specialized(const IrInst *value)
{
    return ir_effects(value) & IR_DECLARES_CONSTANT && !ir_is_constant(value);
}

/* Stamps all that may change, with the number of its dependents. */
static void count_dependents(IrInst *inst, unsigned folds, uint32_t stamp)
{
    bool is_awake = is_always_awake(inst), may_change = false;
    for (unsigned i = 0; may_be_woken(inst) && i < inst->count; i++) {
        IrInst *operand = ir_is_ref(inst, i) ? ir_arg(inst, i) : nullptr;
        is_awake |= operand && is_specialized(operand);
        if (operand && operand->stamp == stamp) {
            operand->number++;
            may_change = true;
        }
    }
    inst->folds_tried = is_awake ? AWAKE : folds;
    if (may_fold(inst) && (is_awake || may_change)) {
        inst->stamp = stamp;
        inst->number = 0;
    }
}

/* Each list is filled from its end. */
static void start_list(IrModule *module, IrInst *value)
{
    uint64_t count = value->number;
    value->data = count ? (void *)(ir_new(module->arena, IrInst *, count + 1) + count) : nullptr;
}

static void join_lists(IrInst *inst, uint32_t stamp)
{
    ir_foreach_id (inst, i) {
        IrInst *operand = ir_arg(inst, i);
        if (operand->stamp != stamp)
            continue;
        IrInst **list = (IrInst **)operand->data - 1;
        *list = inst;
        operand->data = (void *)list;
    }
}

void pass_note_dependents(IrModule *module, IrFunction *function, unsigned features)
{
    uint32_t stamp = function->dependents_stamp = ir_new_stamp(module);
    ir_foreach_in_function (function, inst)
        count_dependents(inst, features & IR_FOLD_ALL, stamp);
    ir_foreach_in_function (function, inst) {
        if (may_be_woken(inst))
            join_lists(inst, stamp);
        if (inst->stamp == stamp)
            start_list(module, inst);
    }
}
