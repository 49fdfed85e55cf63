/* Hashes that are the same in every run, and a walk over all the lists of a module. */
#ifndef PASSES_ENCODING_HASH_H
#define PASSES_ENCODING_HASH_H

#include "ir/module.h"

static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
    return ((hash >> 29 | hash << 35) ^ word) * 0x9E3779B97F4A7C15U + 1;
}

static inline bool is_text_operand(const IrInst *inst, unsigned index)
{
    return index < 8 && inst->text_mask >> index & 1;
}

/* Of the opcode, and the operands that are no references. */
uint64_t hash_literals(const IrInst *inst);
/* Of the names and decorations, in any order. */
uint64_t hash_notes(const IrInst *target);

/* Visits every instruction, function and label, in the order in which they are written. */
void visit_module(IrModule *module, void (*visit)(IrInst *inst, void *context), void *context);

#endif
