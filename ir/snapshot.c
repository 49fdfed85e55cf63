/* The module is read twice, into two blocks of memory. A word that differs by the distance between
 * them is a pointer into the block, so nothing here knows the layout of a record. */
#include "ir/snapshot.h"

#include "ir/constants.h"
#include "ir/reader.h"
#include "ir/verifier.h"

enum { GROUP_WORDS = 4 };

typedef struct {
    uintptr_t words[GROUP_WORDS];
} Group;

/* What a block starts with. */
typedef struct {
    IrModule *module;
    IrInstVector interned; /* The table is not kept, since addresses decide its layout. */
} Root;

struct IrSnapshot {
    size_t group_count;
    Group groups[]; /* Pointers are offsets. A byte for each group follows, with a bit for each. */
};

typedef struct {
    IrArena *arena, *scratch;
    const void *bytes;
    size_t size;
    unsigned folds;
} Source;

static IrInstVector list_interned(IrModule *module)
{
    IrInstVector interned = {};
    ir_reserve(module->arena, interned, module->interned.count);
    uint32_t stamp = ir_new_stamp(module);
    ir_values_stamp_all(&module->interned, stamp);
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        if (inst->stamp == stamp)
            interned.items[interned.count++] = inst;
    return interned;
}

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

/* Tables of constants can be most of a module, and few passes need to see them. */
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

static void read_into(IrArena *block, const Source *source)
{
    Root *root = ir_new(block, Root, 1);
    IrModule *module = root->module = ir_new_module(block, source->scratch, source->arena);
    ir_read_into(module, source->bytes, source->size, nullptr, nullptr);
    ir_verify(module);
    ir_foreach (module->functions, function)
        ir_foreach_in_function (function, inst)
            inst->folds_tried = source->folds;
    root->interned = list_interned(module);
    module->interned = (IrValueTable){};
    set_fixed_declarations_aside(module);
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
                             unsigned folds)
{
    Source source = {arena, scratch, bytes, size, folds};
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
    const Root *root = block;
    IrModule *module = root->module;
    module->arena = arena;
    module->scratch = scratch;
    ir_values_start(&module->interned, arena, root->interned.count + 32);
    ir_foreach (root->interned, inst)
        *ir_values_slot(&module->interned, inst) = inst;
    return module;
}
