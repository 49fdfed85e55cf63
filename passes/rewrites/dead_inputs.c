/* Cuts the unused elements off the end of a vertex shader's input arrays. The inputs of later
 * stages keep their types, which must match those of the stage before. */
#include "ir/notes.h"
#include "passes/descriptors/variables.h"
#include "passes/rewrites/rewrites.h"

/* The `number` of a stamped array is the length that it needs. */
static void note_uses(IrInst *user, uint32_t stamp)
{
    ir_foreach_id (user, i) {
        IrInst *array = ir_arg(user, i);
        uint64_t index;
        if (array->stamp != stamp)
            continue;
        if (!ir_is_chain(user) || user->count < 2 || !ir_scalar_bits(ir_arg(user, 1), &index) ||
            index >= UINT32_MAX)
            array->stamp = 0;
        else if (index >= array->number)
            array->number = index + 1;
    }
}

static bool is_input_array(const IrInst *inst)
{
    return inst->op == SpvOpVariable && ir_storage(inst) == SpvStorageClassInput &&
           ir_pointee(inst->type)->op == SpvOpTypeArray && ir_built_in(inst) == SpvBuiltInMax;
}

bool may_shorten_input_arrays(const IrModule *module)
{
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry)
        if (entry->op != SpvOpEntryPoint ||
            ir_word(entry, IR_ENTRY_MODEL) != SpvExecutionModelVertex)
            return false;
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        if (is_input_array(inst))
            return true;
    return false;
}

void pass_shorten_input_arrays(IrModule *module)
{
    uint32_t stamp = ir_new_stamp(module);
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        if (is_input_array(inst)) {
            inst->stamp = stamp;
            inst->number = 1;
        }
    }
    ir_foreach (module->functions, function)
        ir_foreach_in_function (function, inst)
            if (inst->op != IR_DEBUG)
                note_uses(inst, stamp);
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        const IrInst *type = ir_pointee(inst->type);
        if (inst->stamp != stamp || inst->number >= ir_member_count(type))
            continue;
        IrInst *length = ir_uint_constant(module, inst->number);
        retype_variable(
            module, inst,
            ir_intern(module, SpvOpTypeArray, &ir_no_type, IR_ARGS(type->args[0], {length})));
    }
}
