#include "passes/descriptors/variables.h"

#include "ir/notes.h"

bool find_binding(const IrInst *variable, PassBinding *place)
{
    if (variable->op != SpvOpVariable)
        return false;
    const IrNote *set = ir_decoration(variable, SpvDecorationDescriptorSet);
    const IrNote *binding = ir_decoration(variable, SpvDecorationBinding);
    if (set && binding)
        *place = (PassBinding){ir_note_value(set), ir_note_value(binding)};
    return set && binding;
}

/* Copies of an instruction share their notes. */
static void own_notes(IrModule *module, IrInst *target)
{
    IrNote **end = &target->notes;
    ir_foreach_annotation (target, note) {
        *end = ir_copy_note(module, note);
        end = &(*end)->next;
    }
}

void redecorate(IrModule *module, IrInst *target, uint32_t decoration, uint32_t value)
{
    module->edits++;
    own_notes(module, target);
    ir_foreach_annotation (target, note)
        if (note->op == SpvOpDecorate && ir_note_decoration(note) == decoration)
            note->args[1].word = value;
}

IrInst *derive_declaration(IrModule *module, const IrInst *original, IrInst *type,
                           const char *suffix)
{
    IrInst *copy = ir_copy_inst(module, original);
    copy->type = type;
    own_notes(module, copy);
    ir_foreach_annotation (copy, note)
        if (note->op == SpvOpName)
            note->args[0].text = ir_format(module->arena, "%s%s", note->args[0].text, suffix);
    return copy;
}

void retype_variable(IrModule *module, IrInst *variable, IrInst *pointee)
{
    variable->type = ir_pointer_type(module, ir_storage(variable), pointee);
    ir_move(variable->block, nullptr, variable);
}

void replace_in_interfaces(IrModule *module, uint32_t stamp)
{
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry) {
        if (entry->op != SpvOpEntryPoint)
            continue;
        IrInstVector listed = {};
        for (unsigned i = IR_ENTRY_INTERFACE; i < entry->count; i++)
            ir_push(module->scratch, listed, ir_arg(entry, i));
        uint32_t kept = 0;
        for (uint32_t i = 0; i < listed.count; i++) {
            IrInst *variable = listed.items[i];
            if (variable->stamp != stamp) {
                listed.items[kept++] = variable;
                continue;
            }
            ir_foreach (*(IrInstVector *)variable->data, part)
                ir_push(module->scratch, listed, part);
        }
        listed.count = kept;
        ir_set_interface(module, entry, listed);
    }
}
