/* Turns a binary module into instructions, one at a time, without regard to where they stand. */
#ifndef IR_DECODER_H
#define IR_DECODER_H

#include "ir/module.h"
#include "ir/shapes.h"

/* An id that is named before its definition gets a blank instruction, which the definition fills.
 * Only a label or a function replaces its blank, so references to those need ir_resolve.
 * The `stamp` of a blank is the place of its first use, and `data` is where its notes end. */
typedef struct {
    IrModule *module;
    IrArena *arena;
    const uint32_t *words, *next, *end;
    const uint32_t *current; /* For messages. */
    IrInst **definitions;
    IrInst **types; /* Those that may be result types. The reader fills it in. */
    uint32_t bound;
    uint32_t blank_count;
} IrDecoder;

static inline bool ir_is_blank(const IrInst *inst)
{
    return inst->stamp;
}

/* Checks the header. Its memory is scratch. */
void ir_decode_start(IrDecoder *decoder, IrModule *module, const void *bytes, size_t size);

static inline unsigned ir_decode_peek(const IrDecoder *decoder)
{
    return *decoder->next & SpvOpCodeMask;
}

/* Gives the names and decorations that come next to their targets. Returns false if none do. */
bool ir_decode_notes(IrDecoder *decoder);
/* Fails if an id was never defined. */
void ir_decode_end(IrDecoder *decoder);

/* From now on, the id of `inst` stands for `value`. */
static inline void ir_decode_alias(IrDecoder *decoder, IrInst *inst, IrInst *value)
{
    decoder->definitions[inst->id] = value;
    ir_replace(inst, value);
}

/* Fails with the place of the last instruction, followed by `problem`. */
[[noreturn]] void ir_decode_fail(const IrDecoder *decoder, const char *problem);

/* The parts of ir_decode_next, which is compiled into the reader's loops. */

IR_NO_INLINE IrInst *ir_decode_blank(IrDecoder *decoder, uint32_t id);
IR_NO_INLINE void ir_decode_check_blank(const IrDecoder *decoder, const IrInst *blank, unsigned op);
IrInst *ir_decode_opener(IrDecoder *decoder, IrInst *blank, unsigned op);
IR_NO_INLINE IrInst *ir_decode_any_shape(IrDecoder *decoder);

static IR_INLINE void ir_decode_advance(IrDecoder *decoder, const uint32_t *at, unsigned length)
{
    decoder->current = at;
    if ((uintptr_t)at + length * sizeof *at > (uintptr_t)decoder->end)
        ir_decode_fail(decoder, "runs past the end: the module is truncated");
    decoder->next = at + length;
}

static IR_INLINE IrInst *ir_decode_allocate(IrDecoder *decoder, unsigned op, unsigned count)
{
    IrInst *inst = ir_allocate_raw(decoder->arena, sizeof *inst + count * sizeof(IrOperand));
    *inst = (IrInst){.op = op, .args = (IrOperand *)(inst + 1), .type = &ir_no_type};
    return inst;
}

static IR_INLINE IrInst *ir_decode_id(IrDecoder *decoder, uint32_t id)
{
    if (IR_RARELY(id >= decoder->bound || !decoder->definitions[id]))
        return ir_decode_blank(decoder, id);
    return decoder->definitions[id];
}

static IR_INLINE void ir_decode_claim(IrDecoder *decoder, IrInst *blank, unsigned op)
{
    if (!ir_is_blank(blank) || blank->op != SpvOpNop)
        ir_decode_check_blank(decoder, blank, op);
    blank->stamp = 0;
    decoder->blank_count--;
}

static IR_INLINE void ir_decode_fill(IrDecoder *decoder, IrInst *blank, unsigned op, unsigned count)
{
    ir_decode_claim(decoder, blank, op);
    blank->op = op;
    blank->args = ir_allocate_raw(decoder->arena, count * sizeof(IrOperand));
}

/* The opcode, the result and its type, with room for `count` operands. */
static IR_INLINE IrInst *ir_decode_head(IrDecoder *decoder, const uint32_t *at, unsigned head,
                                        unsigned count, bool is_opener)
{
    unsigned op = *at & SpvOpCodeMask;
    if (head == 1) {
        IrInst *inst = ir_decode_allocate(decoder, op, count);
        inst->id = decoder->module->next_id++;
        return inst;
    }
    uint32_t id = at[head - 1];
    if (id >= decoder->bound)
        ir_decode_fail(decoder, "defines an id outside the module's bound");
    IrInst **definition = &decoder->definitions[id], *inst = *definition;
    if (is_opener)
        inst = ir_decode_opener(decoder, inst, op);
    else if (inst)
        ir_decode_fill(decoder, inst, op, count);
    else
        inst = ir_decode_allocate(decoder, op, count);
    if (head == 3 && (at[1] >= decoder->bound || !(inst->type = decoder->types[at[1]])))
        ir_decode_fail(decoder, "has a result type that is no type declared before it");
    inst->id = id;
    return *definition = inst;
}

static IR_INLINE void ir_decode_operands(IrDecoder *decoder, IrOperand *args, const uint32_t *at,
                                         unsigned count, unsigned id_mask)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        if (ir_mask_has_ref(id_mask, i))
            args[i].ref = ir_decode_id(decoder, at[i]);
        else
            args[i].word = at[i];
    }
}

static IR_INLINE IrInst *ir_decode_shape(IrDecoder *decoder, const uint32_t *at, unsigned head,
                                         unsigned count, unsigned id_mask, bool is_label)
{
    ir_decode_advance(decoder, at, head + count);
    IrInst *inst = ir_decode_head(decoder, at, head, count, is_label);
    inst->count = count;
    inst->id_mask = ir_shaped_id_masks[*at & SpvOpCodeMask];
    ir_decode_operands(decoder, inst->args, at + head, count, id_mask);
    return inst;
}

#define IR_DECODE_SHAPE(head, count, id_mask, context)                                             \
    case IR_SHAPE(head, count, id_mask):                                                           \
        return ir_decode_shape(decoder, at, head, count, id_mask, false);

/* The operands of a phi still name labels. */
static IR_INLINE IrInst *ir_decode_next(IrDecoder *decoder)
{
    const uint32_t *at = decoder->next;
    if (*at & ~((IR_SHAPED_COUNTS - 1U) << SpvWordCountShift | (IR_SHAPED_OPCODES - 1U)))
        return ir_decode_any_shape(decoder);
    switch (ir_shapes_by_length[*at & SpvOpCodeMask][*at >> SpvWordCountShift]) {
        IR_FOREACH_SHAPE(IR_DECODE_SHAPE, )
    case IR_OTHER_SHAPE:
        if (*at == (2U << SpvWordCountShift | SpvOpLabel))
            return ir_decode_shape(decoder, at, 2, 0, 0, true);
        return ir_decode_any_shape(decoder);
    default:
        __builtin_unreachable();
    }
}

#endif
