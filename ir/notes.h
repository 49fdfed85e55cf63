/* Names and decorations. A note is the annotating instruction without its target. */
#ifndef IR_NOTES_H
#define IR_NOTES_H

#include "ir/module.h"

struct IrNote {
    uint16_t op, count, id_mask; /* As in an instruction. */
    uint8_t text_mask;
    uint8_t name_words; /* Of a short name that still lies in the input; else 0. */
    IrNote *next;
    IrOperand args[];
};

#define ir_foreach_annotation(inst, note)                                                          \
    for (IrNote *note = (inst)->notes; note; note = note->next)

static inline uint32_t ir_note_word(const IrNote *note, unsigned index)
{
    return (uint32_t)note->args[index].word;
}

/* For code that takes any instruction. The two share their operands. */
static inline IrInst ir_note_as_inst(const IrNote *note)
{
    return (IrInst){.op = note->op,
                    .count = note->count,
                    .id_mask = note->id_mask,
                    .args = (IrOperand *)note->args,
                    .type = &ir_no_type,
                    .text_mask = note->text_mask};
}

#define ir_foreach_note_id(note, index)                                                            \
    for (unsigned index = 0; (note)->id_mask && index < (note)->count; index++)                    \
        if (ir_mask_has_ref((note)->id_mask, index))

static inline IrInst *ir_note_arg(const IrNote *note, unsigned index)
{
    return ir_resolve(note->args[index].ref);
}

static inline bool ir_note_is_name(const IrNote *note)
{
    return note->op == SpvOpName || note->op == SpvOpMemberName;
}

static inline bool ir_annotates_member(unsigned op)
{
    return op == SpvOpMemberName || op == SpvOpMemberDecorate || op == SpvOpMemberDecorateString ||
           op == IR_OP_MEMBER_DECORATE_ID;
}

static inline bool ir_note_is_for_member(const IrNote *note)
{
    return ir_annotates_member(note->op);
}

/* Which decoration a note that is no name gives. */
static inline uint32_t ir_note_decoration(const IrNote *note)
{
    return ir_note_word(note, ir_note_is_for_member(note));
}

/* The first literal after the decoration. */
static inline uint32_t ir_note_value(const IrNote *note)
{
    return ir_note_word(note, ir_note_is_for_member(note) + 1);
}

/* The decorations that are flags of their target, and no notes. */
enum { IR_DECORATION_FLAGS = IR_NON_UNIFORM | IR_RELAXED | IR_NO_CONTRACTION };
uint32_t ir_flag_decoration(unsigned flag);

/* In no list, with unset operands, none of which is marked as an id or a string. */
static inline IrNote *ir_new_note(IrArena *arena, unsigned op, unsigned count)
{
    IrNote *note = ir_allocate_raw(arena, sizeof *note + count * sizeof(IrOperand));
    *note = (IrNote){.op = op, .count = count};
    return note;
}

/* In no list. Only a copy may get another name. */
IrNote *ir_copy_note(IrModule *module, const IrNote *note);

static inline unsigned ir_decoration_flags(uint32_t decoration)
{
    switch (decoration) {
    case SpvDecorationNonUniform:
        return IR_NON_UNIFORM;
    case SpvDecorationRelaxedPrecision:
        return IR_RELAXED;
    case SpvDecorationNoContraction:
        return IR_NO_CONTRACTION;
    case SpvDecorationVolatile:
    case SpvDecorationCoherent:
        return IR_ORDERED;
    case SpvDecorationBufferBlock:
        return IR_BUFFER_BLOCK | IR_LAID_OUT;
    case SpvDecorationBlock:
    case SpvDecorationOffset:
    case SpvDecorationArrayStride:
    case SpvDecorationMatrixStride:
        return IR_LAID_OUT;
    default:
        return 0;
    }
}

/* Sets the flags that follow from a decorating instruction. Returns false if they say it all. */
static inline bool ir_flag_target(IrInst *target, unsigned op, uint32_t decoration)
{
    unsigned flags = ir_decoration_flags(decoration);
    bool needs_note = op != SpvOpDecorate || !(flags & IR_DECORATION_FLAGS);
    target->flags |= needs_note ? (flags & ~IR_DECORATION_FLAGS) | IR_DECORATED : flags;
    return needs_note;
}

/* Takes over `note`, and sets the flags that follow from it. */
void ir_attach_note(IrInst *target, IrNote *note);
void ir_decorate(IrModule *module, IrInst *target, unsigned count, const IrOperand *args);
/* Takes from `target`, but not from its copies, the notes that `drop` accepts. */
void ir_drop_notes(IrModule *module, IrInst *target, bool (*drop)(const IrNote *note));

/* These return null if there is none. An empty name is none. */
const char *ir_name(const IrInst *target);
const IrNote *ir_decoration(const IrInst *target, uint32_t decoration);
const IrNote *ir_member_decoration(const IrInst *type, uint32_t member, uint32_t decoration);

/* Returns SpvBuiltInMax for what is no built-in. */
uint32_t ir_built_in(const IrInst *target);

/* For messages: the name, or "%id" as the input has it. Control characters become '?'. */
const char *ir_display_name(IrModule *module, const IrInst *inst);
const char *ir_display_member(IrModule *module, const IrInst *type, uint32_t member);
const char *ir_display_text(IrModule *module, const char *text);
/* For messages: "function f (file:line)", as the input has them. */
const char *ir_display_location(IrModule *module, const IrInst *inst);

#endif
