/* A hash set of instructions, by opcode, type and operands. */
#ifndef IR_VALUES_H
#define IR_VALUES_H

#include "ir/inst.h"

typedef struct {
    IrArena *arena;
    IrInst **slots;
    uint32_t *hashes;
    uint32_t count, limit, capacity;
} IrValueTable;

void ir_values_start(IrValueTable *table, IrArena *arena, uint32_t expected_count);

IR_NO_INLINE void ir_values_grow(IrValueTable *table);

/* Addresses decide where an entry lies, but never the output: nothing iterates over the table.
 * They are measured from `origin`, so a table can move together with all that it holds. */
static IR_INLINE uint32_t ir_hash_value(const IrInst *inst, uintptr_t origin)
{
    const uint64_t multiplier = 0x9E3779B97F4A7C15U;
    uintptr_t type = (uintptr_t)inst->type - (inst->type == &ir_no_type ? 0 : origin);
    uint64_t hash = (type + inst->op) * multiplier;
    for (size_t i = 0; i < inst->count; i++) {
        bool is_address = ir_mask_has_ref(inst->id_mask | inst->text_mask, i);
        uint64_t word = inst->args[i].word - (is_address ? origin : 0);
        hash = ((hash >> 29 | hash << 35) ^ word) * multiplier;
    }
    return (uint32_t)(hash >> 32) | 1;
}

static inline bool ir_are_equal_values(const IrInst *a, const IrInst *b)
{
    if (a == b)
        return true;
    if (a->op != b->op || a->type != b->type || a->count != b->count)
        return false;
    for (unsigned i = 0; i < a->count; i++)
        if (a->args[i].word != b->args[i].word)
            return false;
    return true;
}

static inline uint32_t ir_first_slot(const IrValueTable *table, uint32_t hash)
{
    return (uint32_t)((uint64_t)hash * table->capacity >> 32);
}

static inline uint32_t ir_next_slot(const IrValueTable *table, uint32_t at)
{
    return at + 1 < table->capacity ? at + 1 : 0;
}

/* Returns the slot of an equal instruction, or an empty one that the caller may fill before the
 * next call. The operands of `key` must be resolved. */
static IR_INLINE IrInst **ir_values_slot_from(IrValueTable *table, const IrInst *key,
                                              uintptr_t origin)
{
    if (IR_RARELY(table->count > table->limit))
        ir_values_grow(table);
    uint32_t hash = ir_hash_value(key, origin), at = ir_first_slot(table, hash);
    for (; table->hashes[at]; at = ir_next_slot(table, at))
        if (table->hashes[at] == hash &&
            (!table->slots[at] || ir_are_equal_values(table->slots[at], key)))
            return &table->slots[at];
    table->hashes[at] = hash;
    table->slots[at] = nullptr;
    table->count++;
    return &table->slots[at];
}

static IR_INLINE IrInst **ir_values_slot(IrValueTable *table, const IrInst *key)
{
    return ir_values_slot_from(table, key, 0);
}

#endif
