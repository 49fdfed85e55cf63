/* Makes each entry point list just the variables that it must, each once.
 *
 * Before SPIR-V 1.4 those are its inputs and outputs; from 1.4 on, every global that it uses. */
#include "ir/built_ins.h"
#include "ir/notes.h"
#include "passes/passes.h"

static bool may_be_listed(const IrModule *module, const IrInst *variable)
{
    return ir_is_variable(variable) &&
           (module->version >= IR_VERSION_1_4 || ir_storage(variable) == SpvStorageClassInput ||
            ir_storage(variable) == SpvStorageClassOutput);
}

static bool triggers_sample_shading(const IrInst *input)
{
    uint32_t built_in = ir_built_in(input);
    if (built_in == SpvBuiltInSampleId || built_in == SpvBuiltInSamplePosition ||
        ir_decoration(input, SpvDecorationSample))
        return true;
    ir_foreach_annotation (ir_without_arrays(ir_pointee(input->type)), note)
        if (note->op == SpvOpMemberDecorate && ir_note_decoration(note) == SpvDecorationSample)
            return true;
    return false;
}

static bool stays_unused(const IrInst *variable, uint32_t model, PassPreserve preserve)
{
    switch (ir_storage(variable)) {
    case SpvStorageClassOutput:
        return true;
    case SpvStorageClassInput:
        /* DXC lists the built-ins of a whole library on each of its entry points. */
        return ir_stage_may_read(ir_built_in(variable), model) &&
               (preserve.interface || preserve.inputs ||
                (model == SpvExecutionModelFragment && triggers_sample_shading(variable)));
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        return preserve.interface || preserve.bindings;
    default:
        return false;
    }
}

static void trim_entry_point(IrUses uses, IrInst *entry, PassPreserve preserve)
{
    IrModule *module = uses.module;
    IrInstVector variables = ir_variables_used(uses, ir_entry_function(entry), nullptr);
    uint32_t used = ir_new_stamp(module), listed = ir_new_stamp(module);
    ir_foreach (variables, variable)
        variable->stamp = used;
    IrInstVector list = {};
    ir_reserve(module->scratch, list, entry->count);
    for (unsigned i = IR_ENTRY_INTERFACE; i < entry->count; i++) {
        IrInst *variable = ir_arg(entry, i);
        if (variable->stamp == listed || !may_be_listed(module, variable) ||
            !ir_is_global(variable) || !variable->block ||
            (variable->stamp != used &&
             !stays_unused(variable, ir_word(entry, IR_ENTRY_MODEL), preserve)))
            continue;
        variable->stamp = listed;
        ir_push(module->scratch, list, variable);
    }
    ir_foreach (variables, variable)
        if (variable->stamp != listed && may_be_listed(module, variable))
            ir_push(module->scratch, list, variable);
    ir_set_interface(module, entry, list);
}

void pass_trim_interfaces_by(IrUses uses, PassPreserve preserve)
{
    ir_foreach_inst (&uses.module->sections[IR_ENTRY_POINTS], entry)
        if (entry->op == SpvOpEntryPoint)
            trim_entry_point(uses, entry, preserve);
}

void pass_trim_interfaces(IrModule *module, PassPreserve preserve)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    pass_trim_interfaces_by(ir_start_uses(module), preserve);
    ir_arena_release(module->scratch, mark);
}
