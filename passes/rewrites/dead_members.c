/* Removes the members of structs that the shader never names. The others keep their offsets.
 *
 * A type stays whole if another stage or the application may see all of it, or if any instruction
 * but a load, chain, extract, insert or construct handles it. */
#include "ir/notes.h"
#include "passes/rewrites/rewrites.h"

enum { DEAD = UINT32_MAX };

/* The `data` of each struct. */
typedef struct {
    uint32_t *indices; /* The new index of each member, or DEAD. */
    uint32_t live_count;
    bool is_constructed;
} Members;

typedef struct {
    IrModule *module;
    uint32_t open; /* On the types that hold or point to a struct, until they must stay whole. */
    IrInstVector pending;
    uint64_t unused; /* Members, so far. */
} Finder;

static uint32_t *indices_of(const IrInst *type)
{
    return ((Members *)type->data)->indices;
}

static void use_member(Finder *finder, const IrInst *type, uint64_t index)
{
    finder->unused -= indices_of(type)[index] == DEAD;
    indices_of(type)[index] = 0;
}

static IR_NO_INLINE void close_types(Finder *finder, IrInst *root)
{
    ir_push(finder->module->scratch, finder->pending, root);
    while (finder->pending.count) {
        IrInst *type = finder->pending.items[--finder->pending.count];
        if (type->stamp != finder->open)
            continue;
        type->stamp = 0;
        for (unsigned i = 0; type->op == SpvOpTypeStruct && i < type->count; i++)
            use_member(finder, type, i);
        ir_foreach_id (type, i)
            ir_push(finder->module->scratch, finder->pending, ir_arg(type, i));
    }
}

static inline void keep_whole(Finder *finder, IrInst *type)
{
    if (type->stamp == finder->open)
        close_types(finder, type);
}

static bool is_seen_outside(const IrInst *pointer_type)
{
    switch (ir_word(pointer_type, 0)) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassWorkgroup:
    case SpvStorageClassPushConstant:
        return false;
    case SpvStorageClassUniform:
        return ir_pointee(pointer_type)->flags & IR_BUFFER_BLOCK;
    default:
        return true;
    }
}

/* A pointer that was declared forward is seen outside, and closes its own type. */
static void open_type(Finder *finder, IrInst *type)
{
    bool holds_struct = type->op == SpvOpTypeStruct;
    if (!holds_struct && type->op != SpvOpTypeFunction)
        ir_foreach_id (type, i)
            holds_struct |= ir_arg(type, i)->stamp == finder->open;
    if (!holds_struct)
        return;
    type->stamp = finder->open;
    if (type->op == SpvOpTypePointer && is_seen_outside(type))
        close_types(finder, type);
}

/* Where the indices of an instruction start, and the type that they lead into; null if none. */
static inline IrInst *indexed_type(const IrInst *inst, unsigned *first)
{
    *first = inst->op == SpvOpCompositeInsert ? 2 : 1;
    if (ir_is_chain(inst))
        return ir_pointee(ir_pointer(inst)->type);
    if (inst->op == SpvOpCompositeExtract || inst->op == SpvOpCompositeInsert)
        return ir_arg(inst, *first - 1)->type;
    return nullptr;
}

static uint64_t index_at(const IrInst *inst, unsigned at)
{
    uint64_t index = ir_is_chain(inst) ? 0 : ir_word(inst, at);
    if (ir_is_chain(inst))
        ir_scalar_bits(ir_arg(inst, at), &index);
    return index;
}

static bool lists_members(const IrInst *inst)
{
    return inst->op == SpvOpCompositeConstruct || inst->op == SpvOpConstantComposite ||
           inst->op == SpvOpSpecConstantComposite;
}

static bool names_no_member(const IrInst *inst)
{
    return lists_members(inst) || inst->op == SpvOpLoad || inst->op == SpvOpCompositeInsert ||
           inst->op == SpvOpVariable || inst->op == SpvOpUndef || inst->op == SpvOpConstantNull ||
           inst->op == IR_DEBUG || ir_effects(inst) & IR_DECLARES_TYPE;
}

/* True of most instructions: they give and take no struct that may still lose members. */
static bool is_unconcerned(const Finder *finder, const IrInst *inst)
{
    if (inst->op == SpvOpLoad)
        return true;
    if (ir_is_chain(inst) || inst->op == SpvOpCompositeExtract || inst->op == SpvOpStore)
        return ir_arg(inst, 0)->type->stamp != finder->open &&
               (inst->op != SpvOpStore || ir_store_value(inst)->type->stamp != finder->open);
    return ir_effects(inst) & IR_MOVES_VALUES && inst->type->op >= SpvOpTypeBool &&
           inst->type->op <= SpvOpTypeMatrix;
}

static void find_members(Finder *finder, IrInst *inst)
{
    if (lists_members(inst) && inst->type->op == SpvOpTypeStruct)
        ((Members *)inst->type->data)->is_constructed = true;
    if (names_no_member(inst))
        return;
    unsigned at;
    IrInst *type = indexed_type(inst, &at);
    if (!type) {
        keep_whole(finder, inst->type);
        /* A callee shows for itself which members it needs. */
        ir_foreach_id (inst, i) {
            IrInst *operand = ir_arg(inst, i);
            if (inst->op != SpvOpFunctionCall || !ir_is_pointer(operand->type) ||
                !ir_callee(inst)->entry)
                keep_whole(finder, operand->type == &ir_no_type ? operand : operand->type);
        }
        return;
    }
    for (; at < inst->count && type->stamp == finder->open;
         type = ir_member_type(type, index_at(inst, at++)))
        if (type->op == SpvOpTypeStruct)
            use_member(finder, type, index_at(inst, at));
}

static void drop_dead_operands(IrInst *inst, const IrInst *type)
{
    for (unsigned i = 0; i < inst->count; i++)
        if (indices_of(type)[i] != DEAD)
            inst->args[indices_of(type)[i]] = inst->args[i];
    inst->count = ((Members *)type->data)->live_count;
}

static void renumber_uses(IrModule *module, IrInst *inst)
{
    if (lists_members(inst) && inst->type->op == SpvOpTypeStruct)
        drop_dead_operands(inst, inst->type);
    unsigned at;
    for (IrInst *type = indexed_type(inst, &at);
         type && (type->op == SpvOpTypeStruct || ir_is_array(type)) && at < inst->count; at++) {
        uint64_t old = index_at(inst, at);
        uint64_t index = type->op == SpvOpTypeStruct ? indices_of(type)[old] : old;
        type = ir_member_type(type, old);
        if (index == old)
            continue;
        if (index == DEAD) {
            ir_replace(inst, ir_arg(inst, 1));
            return;
        }
        if (ir_is_chain(inst))
            inst->args[at].ref = ir_constant(module, ir_arg(inst, at)->type, index);
        else
            inst->args[at].word = index;
    }
}

static bool is_for_dead_member(const IrNote *note)
{
    return ir_note_is_for_member(note) && ir_note_word(note, 0) == DEAD;
}

static void shrink_type(IrModule *module, IrInst *type)
{
    ir_foreach_annotation (type, note)
        if (ir_note_is_for_member(note) && ir_note_word(note, 0) < type->count)
            note->args[0].word = indices_of(type)[ir_note_word(note, 0)];
    ir_drop_notes(module, type, is_for_dead_member);
    drop_dead_operands(type, type);
}

static void start_members(IrModule *module, IrInst *type)
{
    Members *members = type->data = ir_new(module->scratch, Members, 1);
    members->indices = ir_new(module->scratch, uint32_t, type->count);
    memset(members->indices, 0xFF, type->count * sizeof(uint32_t));
}

/* Returns whether any goes. */
static bool number_members(const IrInst *type)
{
    Members *members = type->data;
    for (unsigned i = 0; i < type->count; i++)
        if (members->indices[i] != DEAD)
            members->indices[i] = members->live_count++;
    /* Drivers refuse a composite without operands. */
    if (members->is_constructed && !members->live_count && type->count)
        members->indices[0] = members->live_count++;
    return members->live_count < type->count;
}

static void renumber_members(IrModule *module, IrInstVector structs)
{
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        if (lists_members(inst))
            renumber_uses(module, inst);
    ir_foreach (module->functions, function)
        ir_foreach_in_function (function, inst)
            if (ir_is_chain(inst) || ir_moves_members(inst))
                renumber_uses(module, inst);
    ir_foreach (structs, type)
        if (((Members *)type->data)->live_count < type->count)
            shrink_type(module, type);
}

void pass_remove_dead_members(IrModule *module)
{
    if (!module->is_shader || ir_has_capability(module, SpvCapabilityLinkage))
        return;
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Finder finder = {.module = module, .open = ir_new_stamp(module)};
    IrBlock *globals = &module->sections[IR_GLOBALS];
    IrInstVector structs = {};
    ir_foreach_inst (globals, inst) {
        if (inst->op == SpvOpTypeStruct) {
            start_members(module, inst);
            finder.unused += inst->count;
            ir_push(module->scratch, structs, inst);
        }
        if (!structs.count)
            continue;
        if (ir_effects(inst) & IR_DECLARES_TYPE)
            open_type(&finder, inst);
        else if (inst->op != SpvOpVariable && inst->op != SpvOpConstant)
            find_members(&finder, inst);
    }
    ir_foreach (module->functions, function)
        ir_foreach_block (function, block)
            for (IrInst *inst = block->first; inst && finder.unused; inst = inst->next)
                if (!is_unconcerned(&finder, inst))
                    find_members(&finder, inst);
    if (finder.unused) {
        ir_foreach (structs, type)
            module->edits += number_members(type);
        renumber_members(module, structs);
    }
    ir_arena_release(module->scratch, mark);
}
