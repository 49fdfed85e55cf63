/* Names and decorations. A note is the annotating instruction without its target. */
#ifndef IR_NOTES_H
#define IR_NOTES_H

#include "ir/module.h"

#define ir_foreach_annotation(inst, note)                                                          \
    for (IrInst *note = (inst)->notes; note; note = note->next)

static inline bool ir_note_is_name(const IrInst *note)
{
    return note->op == SpvOpName || note->op == SpvOpMemberName;
}

static inline bool ir_note_is_for_member(const IrInst *note)
{
    return note->op == SpvOpMemberName || note->op == SpvOpMemberDecorate ||
           note->op == SpvOpMemberDecorateString || note->op == IR_OP_MEMBER_DECORATE_ID;
}

/* Which decoration a note that is no name gives. */
static inline uint32_t ir_note_decoration(const IrInst *note)
{
    return ir_word(note, ir_note_is_for_member(note));
}

/* The first literal after the decoration. */
static inline uint32_t ir_note_value(const IrInst *note)
{
    return ir_word(note, ir_note_is_for_member(note) + 1);
}

/* The decorations that are flags of their target, and no notes. */
enum { IR_DECORATION_FLAGS = IR_NON_UNIFORM | IR_RELAXED | IR_NO_CONTRACTION };
uint32_t ir_flag_decoration(unsigned flag);

/* Takes over `note`, and sets the flags that follow from it. */
void ir_attach_note(IrInst *target, IrInst *note);
void ir_decorate(IrModule *module, IrInst *target, unsigned count, const IrOperand *args);
/* Gives `target` a list of its own without the notes that `drop` accepts. */
void ir_drop_notes(IrModule *module, IrInst *target, bool (*drop)(const IrInst *note));

/* These return NULL if there is none. An empty name is none. */
const char *ir_name(const IrInst *target);
const IrInst *ir_decoration(const IrInst *target, uint32_t decoration);
const IrInst *ir_member_decoration(const IrInst *type, uint32_t member, uint32_t decoration);

/* Returns SpvBuiltInMax for what is no built-in. */
uint32_t ir_built_in(const IrInst *target);

/* For messages: the name, or "%id" as the input has it. Control characters become '?'. */
const char *ir_display_name(IrModule *module, const IrInst *inst);
const char *ir_display_member(IrModule *module, const IrInst *type, uint32_t member);
const char *ir_display_text(IrModule *module, const char *text);
/* For messages: "function f (file:line)", as the input has them. */
const char *ir_display_location(IrModule *module, const IrInst *inst);

#endif
