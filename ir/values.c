#include "ir/values.h"

void ir_values_start(IrValueTable *table, IrArena *arena, uint32_t expected_count)
{
    uint32_t capacity = 64;
    while (capacity / 2 < expected_count)
        capacity *= 2;
    *table = (IrValueTable){arena, ir_allocate_raw(arena, capacity * sizeof(IrInst *)),
                            ir_new(arena, uint32_t, capacity), 0, capacity};
}

void ir_values_grow(IrValueTable *table)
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
