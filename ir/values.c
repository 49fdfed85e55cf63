#include "ir/values.h"

/* Addresses decide where an entry lies, but never the output: nothing iterates over the table. */
static uint32_t hash_inst(const IrInst *inst)
{
    const uint64_t multiplier = 0x9E3779B97F4A7C15U;
    uint64_t hash = ((uintptr_t)inst->type + inst->op) * multiplier;
    for (unsigned i = 0; i < inst->count; i++)
        hash = ((hash >> 29 | hash << 35) ^ inst->args[i].word) * multiplier;
    return (uint32_t)(hash >> 32) | 1U << 31;
}

static bool are_equal(const IrInst *a, const IrInst *b)
{
    if (a->op != b->op || a->type != b->type || a->count != b->count)
        return false;
    for (unsigned i = 0; i < a->count; i++)
        if (a->args[i].word != b->args[i].word)
            return false;
    return true;
}

void ir_values_start(IrValueTable *table, IrArena *arena, uint32_t expected_count)
{
    uint32_t capacity = 64;
    while (capacity / 2 < expected_count)
        capacity *= 2;
    *table = (IrValueTable){arena, ir_allocate_raw(arena, capacity * sizeof(IrInst *)),
                            ir_new(arena, uint32_t, capacity), 0, capacity};
}

static IR_NO_INLINE void grow(IrValueTable *table)
{
    IrValueTable old = *table;
    ir_values_start(table, old.arena, old.capacity * 2);
    uint32_t mask = table->capacity - 1;
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (!old.hashes[i])
            continue;
        uint32_t at = old.hashes[i] & mask;
        while (table->hashes[at])
            at = (at + 1) & mask;
        table->hashes[at] = old.hashes[i];
        table->slots[at] = old.slots[i];
    }
    table->count = old.count;
}

IrInst **ir_values_slot(IrValueTable *table, const IrInst *key)
{
    if (IR_RARELY(table->count > table->capacity / 2))
        grow(table);
    uint32_t hash = hash_inst(key), mask = table->capacity - 1, at = hash & mask;
    for (; table->hashes[at]; at = (at + 1) & mask)
        if (table->hashes[at] == hash && (!table->slots[at] || are_equal(table->slots[at], key)))
            return &table->slots[at];
    table->hashes[at] = hash;
    table->slots[at] = NULL;
    table->count++;
    return &table->slots[at];
}
