/* The module is read twice, into two blocks of memory. A word that differs by the distance between
 * them is a pointer into the block, so nothing here knows the layout of a record. */
#include "ir/snapshot.h"

#include "ir/constants.h"
#include "ir/reader.h"
#include "ir/verifier.h"

enum { GROUP_WORDS = 4, MIN_TABLE_LENGTH = 32 };

typedef struct {
    uintptr_t words[GROUP_WORDS];
} Group;

struct IrSnapshot {
    size_t group_count;
    Group groups[]; /* Pointers are offsets. A byte for each group follows, with a bit for each. */
};

typedef struct {
    IrArena *arena, *scratch;
    const void *bytes;
    size_t size;
    IrAnnotate *annotate;
} Source;

static bool is_fixed(const IrInst *inst, const IrBlock *fixed)
{
    if (!(ir_effects(inst) & IR_DECLARES_TYPE || ir_is_constant(inst)) ||
        (inst->type != &ir_no_type && inst->type->block != fixed))
        return false;
    ir_foreach_id (inst, i)
        if (ir_arg(inst, i)->block != fixed)
            return false;
    return true;
}

/* Few passes need to see them. */
static void set_fixed_declarations_aside(IrModule *module)
{
    IrBlock *fixed = &module->sections[IR_FIXED];
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        /* These make the order matter in ways that the operands do not show. */
        if (inst->op == SpvOpTypeForwardPointer || module->has_notes_with_ids)
            return;
        if (is_fixed(inst, fixed))
            ir_move(fixed, nullptr, inst);
    }
}

/* Tables can be most of a module. While they are all in use, nothing need look inside them. */
static void set_tables_aside(IrModule *module)
{
    IrBlock *tables = &module->sections[IR_TABLES];
    uint32_t member = ir_new_stamp(module), stays = ir_new_stamp(module);
    for (IrInst *inst = module->sections[IR_FIXED].last, *previous; inst; inst = previous) {
        previous = inst->prev;
        bool is_table = inst->op == SpvOpConstantComposite && inst->count >= MIN_TABLE_LENGTH &&
                        inst->stamp < member;
        bool moves = is_table || inst->stamp == member;
        if (is_table)
            ir_push(module->arena, module->tables, inst);
        if (moves)
            ir_move(tables, tables->first, inst);
        ir_foreach_id (inst, i)
            if (ir_arg(inst, i)->stamp != stays)
                ir_arg(inst, i)->stamp = moves ? member : stays;
    }
    uint32_t listed = ir_new_stamp(module);
    ir_foreach_inst (tables, inst) {
        ir_foreach_id (inst, i) {
            IrInst *operand = ir_arg(inst, i);
            if (operand->block != tables && operand->stamp != listed)
                ir_push(module->arena, module->table_operands, operand);
            operand->stamp = listed;
        }
    }
}

/* The module itself comes first. */
static void read_into(IrArena *block, const Source *source)
{
    IrModule *module = ir_read(block, source->scratch, source->bytes, source->size);
    ir_verify(module);
    set_fixed_declarations_aside(module);
    if (!ir_may_have_locations(module))
        set_tables_aside(module);
    source->annotate(module);
}

/* Reads the module into one block of the arena that has room for `size` bytes. */
static const Group *read_into_block(const Source *source, size_t size, size_t *used)
{
    char *start = ir_allocate(source->arena, size + sizeof(Group));
    IrArena block = {.cursor = start, .end = start + size, .failure = source->arena->failure};
    read_into(&block, source);
    *used = (size_t)(block.cursor - start);
    return (const Group *)start;
}

static uint8_t keep_group(Group *kept, const Group *first, const Group *second, uintptr_t base)
{
    uint8_t pointers = 0;
    for (unsigned i = 0; i < GROUP_WORDS; i++) {
        bool is_pointer =
            second->words[i] - first->words[i] == (uintptr_t)second - (uintptr_t)first;
        kept->words[i] = first->words[i] - (is_pointer ? base : 0);
        pointers |= is_pointer << i;
    }
    return pointers;
}

IrSnapshot *ir_take_snapshot(IrArena *arena, IrArena *scratch, const void *bytes, size_t size,
                             IrAnnotate *annotate)
{
    Source source = {arena, scratch, bytes, size, annotate};
    /* A first reading finds the size, and any fault. */
    IrArenaMark mark = ir_arena_mark(arena);
    read_into(arena, &source);
    size_t room = ir_arena_size_since(arena, mark) + sizeof(Group), used;
    ir_arena_release(arena, mark);
    const Group *first = read_into_block(&source, room, &used);
    const Group *second = read_into_block(&source, room, &used);
    size_t count = (used + sizeof(Group) - 1) / sizeof(Group);
    IrSnapshot *snapshot =
        ir_heap_allocate(arena->heap, sizeof *snapshot + count * (sizeof(Group) + 1));
    if (!snapshot)
        ir_raise(arena->failure, "out of memory");
    snapshot->group_count = count;
    uint8_t *pointers = (uint8_t *)(snapshot->groups + count);
    for (size_t i = 0; i < count; i++)
        pointers[i] = keep_group(snapshot->groups + i, first + i, second + i, (uintptr_t)first);
    ir_arena_release(arena, mark);
    return snapshot;
}

static void copy_groups(Group *restrict copy, const IrSnapshot *restrict snapshot)
{
    Group bases[1 << GROUP_WORDS];
    for (unsigned pointers = 0; pointers < IR_LENGTH(bases); pointers++)
        for (unsigned i = 0; i < GROUP_WORDS; i++)
            bases[pointers].words[i] = pointers >> i & 1 ? (uintptr_t)copy : 0;
    const uint8_t *pointers = (const uint8_t *)(snapshot->groups + snapshot->group_count);
    for (size_t at = 0; at < snapshot->group_count; at++)
#pragma GCC unroll 4
        for (unsigned i = 0; i < GROUP_WORDS; i++)
            copy[at].words[i] = snapshot->groups[at].words[i] + bases[pointers[at]].words[i];
}

IrModule *ir_restore(const IrSnapshot *snapshot, IrArena *arena, IrArena *scratch)
{
    void *block = ir_allocate_raw(arena, snapshot->group_count * sizeof(Group));
    copy_groups(block, snapshot);
    IrModule *module = block;
    module->arena = module->interned.arena = arena;
    module->scratch = scratch;
    return module;
}
