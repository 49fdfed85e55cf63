/* Turns a binary module into instructions, one at a time, without regard to where they stand. */
#ifndef IR_DECODER_H
#define IR_DECODER_H

#include "ir/module.h"

typedef struct {
    IrModule *module;
    const uint32_t *words, *next, *end;
    const uint32_t *current; /* For messages. */
    IrInst *upcoming;        /* Undecoded instructions are chained by `next`. */
    IrInst **definitions;
    uint32_t bound;
} IrDecoder;

/* Checks the header, and makes all instructions, still empty, so that references may point
 * forward. Its memory is scratch. */
void ir_decode_start(IrDecoder *decoder, IrModule *module, const void *bytes, size_t size);

/* Returns NULL at the end. The operands of a phi still name labels. */
IrInst *ir_decode_next(IrDecoder *decoder);

/* From now on, the id of `inst` stands for `value`. */
static inline void ir_decode_alias(IrDecoder *decoder, IrInst *inst, IrInst *value)
{
    decoder->definitions[inst->id] = value;
    ir_replace(inst, value);
}

/* Fails with the place of the last instruction, followed by `problem`. */
_Noreturn void ir_decode_fail(const IrDecoder *decoder, const char *problem);

bool ir_is_non_semantic_set(const IrInst *import);

#endif
