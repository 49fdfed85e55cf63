/* A hash set of instructions, by opcode, type and operands. */
#ifndef IR_VALUES_H
#define IR_VALUES_H

#include "ir/inst.h"

typedef struct {
    IrArena *arena;
    IrInst **slots;
    uint32_t *hashes;
    uint32_t count, capacity;
} IrValueTable;

void ir_values_start(IrValueTable *table, IrArena *arena, uint32_t expected_count);

/* Returns the slot of an equal instruction, or an empty one that the caller may fill before the
 * next call. The operands of `key` must be resolved. */
IrInst **ir_values_slot(IrValueTable *table, const IrInst *key);

#endif
