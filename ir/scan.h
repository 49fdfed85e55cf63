/* A look at the opcodes of a binary module, for a tenth of the cost of reading it. */
#ifndef IR_SCAN_H
#define IR_SCAN_H

#include <stddef.h>

#include "ir/spirv.h"

/* Opcodes with the same low bits count as one. */
typedef struct {
    uint64_t bits[8];
} IrOpcodeSet;

static inline void ir_add_opcode(IrOpcodeSet *set, unsigned op)
{
    set->bits[op / 64 % 8] |= (uint64_t)1 << op % 64;
}

static inline bool ir_may_have_opcode(const IrOpcodeSet *set, unsigned op)
{
    return set->bits[op / 64 % 8] >> op % 64 & 1;
}

/* Whether the instruction has a length, and ends no later than `end`. */
static inline bool ir_fits_before(const uint32_t *inst, const uint32_t *end)
{
    return (size_t)(*inst >> SpvWordCountShift) - 1 < (size_t)(end - inst);
}

/* False also for what is not a whole module in the host's byte order, within the usual limit on
 * ids. */
bool ir_lacks_opcodes(const void *bytes, size_t size, const IrOpcodeSet *set);

/* The types and constants before the first function, as far as the words make sense. */
uint32_t ir_count_declarations(const uint32_t *words, size_t count);

#endif
