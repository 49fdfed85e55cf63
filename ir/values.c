#include "ir/values.h"

enum { SMALL_COUNT = 1024 };

void ir_values_start(IrValueTable *table, IrArena *arena, uint32_t expected_count)
{
    /* A sparse table is faster only as long as it fits the caches. */
    uint32_t capacity =
        64 + 2 * expected_count + (expected_count < SMALL_COUNT ? expected_count : SMALL_COUNT);
    *table = (IrValueTable){arena,
                            ir_allocate_raw(arena, capacity * sizeof(IrInst *)),
                            ir_new(arena, uint32_t, capacity),
                            0,
                            capacity - capacity / 4,
                            capacity};
}

void ir_values_grow(IrValueTable *table)
{
    IrValueTable old = *table;
    ir_values_start(table, old.arena, old.capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (!old.hashes[i])
            continue;
        uint32_t at = ir_first_slot(table, old.hashes[i]);
        while (table->hashes[at])
            at = ir_next_slot(table, at);
        table->hashes[at] = old.hashes[i];
        table->slots[at] = old.slots[i];
    }
    table->count = old.count;
}
