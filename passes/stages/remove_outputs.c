/* Removes the outputs that the next stage does not declare, and the stores to them. */
#include "ir/cfg.h"
#include "ir/memory.h"
#include "passes/stages/stages.h"
#include "passes/stages/varyings.h"

static bool is_plain_write(const IrInst *inst)
{
    return (inst->op == SpvOpStore || inst->op == SpvOpCopyMemory) && !ir_is_ordered(inst);
}

static void spare_operands(const IrInst *inst, uint32_t doomed)
{
    bool spares_first = !is_plain_write(inst) && !ir_is_chain(inst) && inst->op != SpvOpCopyObject;
    ir_foreach_id (inst, i) {
        IrInst *operand = ir_arg(inst, i);
        if ((i || spares_first) && ir_storage(operand) == SpvStorageClassOutput &&
            ir_root(operand)->stamp == doomed)
            ir_root(operand)->stamp = 0;
    }
}

/* Stamps the outputs that nothing reads: not the next stage, not transform feedback, not the stage
 * itself, and not whatever follows another entry point. */
static void find_unread_outputs(const Side *outputs, uint32_t doomed)
{
    IrModule *module = outputs->module;
    ir_foreach (outputs->varyings, output)
        if (!is_decorated_anywhere(output.variable, SpvDecorationOffset))
            output.variable->stamp = doomed;
    ir_foreach (outputs->varyings, output)
        if (output.is_matched)
            output.variable->stamp = 0;
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry)
        if (entry != outputs->entry)
            spare_operands(entry, doomed);
    ir_foreach (module->functions, function)
        ir_foreach_in_function (function, inst)
            if (inst->op != IR_DEBUG)
                spare_operands(inst, doomed);
}

void remove_unmatched_outputs(const Side *outputs)
{
    IrModule *module = outputs->module;
    ir_update_all_cfgs(module);
    uint32_t doomed = ir_new_stamp(module);
    find_unread_outputs(outputs, doomed);
    ir_foreach (module->functions, function)
        ir_foreach_in_function (function, inst)
            if (is_plain_write(inst) && ir_root(ir_pointer(inst))->stamp == doomed)
                ir_remove(inst);
    IrInst *entry = outputs->entry;
    unsigned count = IR_ENTRY_INTERFACE;
    for (unsigned i = IR_ENTRY_INTERFACE; i < entry->count; i++)
        if (ir_arg(entry, i)->stamp != doomed)
            entry->args[count++] = entry->args[i];
    entry->count = count;
}

void pass_remove_outputs(IrModule *module, IrModule *next)
{
    StagePair pair = pair_stages(module, next);
    remove_unmatched_outputs(&pair.outputs);
}
