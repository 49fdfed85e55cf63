#include "ir/notes.h"

#include "ir/constants.h"

uint32_t ir_flag_decoration(unsigned flag)
{
    if (flag == IR_NON_UNIFORM)
        return SpvDecorationNonUniform;
    return flag == IR_RELAXED ? SpvDecorationRelaxedPrecision : SpvDecorationNoContraction;
}

IrNote *ir_copy_note(IrModule *module, const IrNote *note)
{
    IrNote *copy = ir_new_note(module->arena, note->op, note->count);
    copy->id_mask = note->id_mask;
    copy->text_mask = note->text_mask;
    memcpy(copy->args, note->args, note->count * sizeof *note->args);
    return copy;
}

void ir_attach_note(IrInst *target, IrNote *note)
{
    if (!ir_note_is_name(note) && !ir_flag_target(target, note->op, ir_note_decoration(note)))
        return;
    note->next = target->notes;
    target->notes = note;
}

void ir_decorate(IrModule *module, IrInst *target, unsigned count, const IrOperand *args)
{
    IrNote *note = ir_new_note(module->arena, SpvOpDecorate, count);
    memcpy(note->args, args, count * sizeof *args);
    ir_attach_note(target, note);
}

void ir_drop_notes(IrModule *module, IrInst *target, bool (*drop)(const IrNote *note))
{
    /* Copies of the target may share the list, so only its unchanged end is used as it is. */
    IrNote *rest = target->notes, **end = &target->notes;
    target->flags &= ~IR_DECORATED;
    ir_foreach_annotation (target, note) {
        if (!drop(note)) {
            target->flags |= ir_note_is_name(note) ? 0 : IR_DECORATED;
            continue;
        }
        for (; rest != note; rest = rest->next, end = &(*end)->next)
            *end = ir_copy_note(module, rest);
        *end = rest = note->next;
        module->edits++;
    }
}

const char *ir_name(const IrInst *target)
{
    ir_foreach_annotation (target, note)
        if (note->op == SpvOpName && *note->args[0].text)
            return note->args[0].text;
    return nullptr;
}

const IrNote *ir_decoration(const IrInst *target, uint32_t decoration)
{
    ir_foreach_annotation (target, note)
        if (!ir_note_is_name(note) && !ir_note_is_for_member(note) &&
            ir_note_decoration(note) == decoration)
            return note;
    return nullptr;
}

const IrNote *ir_member_decoration(const IrInst *type, uint32_t member, uint32_t decoration)
{
    ir_foreach_annotation (type, note)
        if (note->op == SpvOpMemberDecorate && ir_note_word(note, 0) == member &&
            ir_note_decoration(note) == decoration)
            return note;
    return nullptr;
}

uint32_t ir_built_in(const IrInst *target)
{
    const IrNote *note = ir_decoration(target, SpvDecorationBuiltIn);
    return note ? ir_note_value(note) : SpvBuiltInMax;
}

const char *ir_display_text(IrModule *module, const char *text)
{
    char *copy = ir_format(module->arena, "%.200s", text);
    for (char *at = copy; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7F)
            *at = '?';
    return copy;
}

const char *ir_display_name(IrModule *module, const IrInst *inst)
{
    const char *name = ir_name(inst);
    return name ? ir_display_text(module, name) : ir_format(module->arena, "%%%u", inst->id);
}

const char *ir_display_member(IrModule *module, const IrInst *type, uint32_t member)
{
    ir_foreach_annotation (type, note)
        if (note->op == SpvOpMemberName && ir_note_word(note, 0) == member && *note->args[1].text)
            return ir_display_text(module, note->args[1].text);
    return ir_format(module->arena, "%u", member);
}

const char *ir_display_location(IrModule *module, const IrInst *inst)
{
    const IrLocation *location = &module->locations.items[inst->location];
    const IrFunction *function = location->function;
    if (!function && inst->block)
        function = inst->block->function;
    const char *place =
        function ? ir_format(module->arena, "function %s", ir_display_name(module, &function->inst))
                 : "the declarations";
    const IrInst *file = nullptr;
    uint64_t line = 0;
    if (location->line) {
        file = ir_arg(location->line, 0);
        line = ir_word(location->line, 1);
    } else if (location->debug_line && location->debug_line->count > 3) {
        const IrInst *source = ir_arg(location->debug_line, 2);
        if (source->op == IR_DEBUG && source->count > 2 && ir_is_ref(source, 2) &&
            ir_scalar_bits(ir_arg(location->debug_line, 3), &line))
            file = ir_arg(source, 2);
    }
    if (!file || file->op != SpvOpString)
        return place;
    return ir_format(module->arena, "%s (%s:%u)", place,
                     ir_display_text(module, file->args[0].text), (unsigned)line);
}
