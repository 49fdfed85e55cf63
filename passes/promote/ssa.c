/* Replaces the loads and stores of a local variable by values, with phis where they meet.
 *
 * An access to a member becomes an extract or an insert, so a variable qualifies unless it has a
 * run-time index, or its address is used. That holds for lanes too: OpVectorExtractDynamic can be
 * much slower than the load that it would replace. */
#include "ir/cfg.h"
#include "ir/debug.h"
#include "ir/edges.h"
#include "ir/memory.h"
#include "passes/promote/promote.h"

enum { MAX_DECLARES = 4 };

typedef struct BlockList {
    IrBlock *block;
    struct BlockList *next;
} BlockList;

typedef struct {
    IrInst *variable;
    IrInst *value;              /* The current one, while renaming; null is undefined. */
    const IrBlock *value_block; /* Where that was set. */
    IrInstVector declares;      /* The DebugDeclares that renaming has passed. */
    BlockList *stores;
    IrBlock *scope; /* Where its first store is, if that dominates every access. */
    uint32_t last_read;
    bool is_blocked, is_accessed, crosses_blocks;
} Slot;

typedef struct {
    Slot *slot;
    IrInst *value;
    const IrBlock *value_block, *block;
} Undo;

typedef struct {
    BlockList *frontier;
    uint32_t first_access;
    const Slot *has_phi_for, *queued_for;
} BlockState;

typedef struct {
    IrModule *module;
    IrFunction *function;
    uint32_t stamp;     /* On variables and their access chains; `data` is the Slot. */
    uint32_t phi_stamp; /* On new phis, likewise. */
    IrInstVector accesses;
    BlockState *blocks;
    IR_VECTOR(Undo) undo;
    bool has_frontiers;
} Ssa;

static inline Slot *slot_of(const Ssa *ssa, const IrInst *pointer)
{
    return pointer->stamp == ssa->stamp ? pointer->data : nullptr;
}

static void prepend(Ssa *ssa, BlockList **list, IrBlock *block)
{
    BlockList *entry = ir_allocate_raw(ssa->module->scratch, sizeof *entry);
    *entry = (BlockList){block, *list};
    *list = entry;
}

static bool chain_is_static(const IrInst *chain)
{
    IrInst *type = ir_pointee(ir_pointer(chain)->type);
    for (unsigned i = 1; i < chain->count; i++) {
        uint32_t member = 0;
        if (!is_member_index(type, ir_arg(chain, i), &member))
            return false;
        type = ir_member_type(type, member);
    }
    AccessPath path;
    return find_access_path(chain, &path);
}

static void record_access(Ssa *ssa, Slot *slot, IrInst *inst)
{
    IrBlock *block = inst->block;
    bool is_store = inst->op == SpvOpStore;
    bool overwrites = is_store && ir_pointer(inst) == slot->variable;
    bool is_stored_here = slot->stores && slot->stores->block == block;
    if (!slot->is_accessed)
        slot->scope = overwrites ? block : nullptr;
    else if (slot->scope && !ir_dominates(slot->scope, block))
        slot->scope = nullptr;
    slot->is_accessed = true;
    if (!overwrites && !is_stored_here) {
        slot->crosses_blocks = true;
        slot->last_read = block->order;
    }
    if (is_store && !is_stored_here)
        prepend(ssa, &slot->stores, block);
}

static void record_inst(Ssa *ssa, IrInst *inst)
{
    ir_foreach_id (inst, i) {
        IrInst *operand = ir_arg(inst, i);
        Slot *slot = slot_of(ssa, inst->op == SpvOpPhi ? ir_root(operand) : operand);
        if (!slot)
            continue;
        if ((inst->op == SpvOpLoad || inst->op == SpvOpStore) && !i &&
            !(inst->flags & IR_ORDERED)) {
            record_access(ssa, slot, inst);
        } else if (ir_is_chain(inst)) {
            inst->stamp = ssa->stamp;
            inst->data = slot;
            slot->is_blocked = slot->is_blocked || !chain_is_static(inst);
        } else if (inst->op != IR_DEBUG) {
            slot->is_blocked = true;
        }
    }
}

static void find_frontiers(Ssa *ssa)
{
    ssa->has_frontiers = true;
    ir_foreach_block (ssa->function, block) {
        for (unsigned i = 0; block->edge_count > 1 && i < block->edge_count; i++) {
            IrBlock *at = block->edges[i]->block;
            if (at->is_dead || block->is_dead)
                continue;
            for (; at != block->dominator; at = at->dominator) {
                BlockList **frontier = &ssa->blocks[at->order].frontier;
                if (*frontier && (*frontier)->block == block)
                    break;
                prepend(ssa, frontier, block);
            }
        }
    }
}

static bool may_be_live(const Ssa *ssa, const Slot *slot, const IrBlock *block)
{
    const IrBlock *scope = slot->scope;
    if (scope && (scope == block || !ir_dominates(scope, block)))
        return false;
    if (block->order <= slot->last_read || ssa->function->is_unstructured)
        return true;
    /* Past the last read, only a back edge leads to another. */
    return block->loop && (!scope || block->loop->order > scope->order);
}

static void place_phis(Ssa *ssa, Slot *slot)
{
    if (!ssa->has_frontiers)
        find_frontiers(ssa);
    for (const BlockList *store = slot->stores; store; store = store->next)
        ssa->blocks[store->block->order].queued_for = slot;
    while (slot->stores) {
        const BlockList *frontier = ssa->blocks[slot->stores->block->order].frontier;
        for (slot->stores = slot->stores->next; frontier; frontier = frontier->next) {
            IrBlock *block = frontier->block;
            BlockState *state = &ssa->blocks[block->order];
            if (state->has_phi_for == slot || !may_be_live(ssa, slot, block))
                continue;
            state->has_phi_for = slot;
            IrInst *phi =
                ir_new_phi(ssa->module, block, ir_pointee(slot->variable->type), block->edge_count);
            phi->flags = slot->variable->flags & IR_RELAXED;
            phi->stamp = ssa->phi_stamp;
            phi->data = slot;
            for (unsigned i = 0; i < block->edge_count; i++)
                ir_phi_append(phi, nullptr, block->edges[i]);
            if (state->queued_for != slot)
                prepend(ssa, &slot->stores, block);
            state->queued_for = slot;
        }
    }
}

static IrInst *current_value(Ssa *ssa, const Slot *slot)
{
    return slot->value ? ir_resolve(slot->value)
                       : ir_undef(ssa->module, ir_pointee(slot->variable->type));
}

static void set_value(Ssa *ssa, Slot *slot, IrInst *value, const IrBlock *block)
{
    ir_push(ssa->module->scratch, ssa->undo, (Undo){slot, slot->value, slot->value_block, block});
    slot->value = value;
    slot->value_block = block;
}

/* Spells the path as literals, and returns the type that it leads to. */
static IrInst *literal_path(const AccessPath *path, IrInst *type, IrOperand *literals)
{
    for (unsigned i = 0; i < path->count; i++) {
        ir_scalar_bits(path->indices[i].ref, &literals[i].word);
        type = ir_member_type(type, literals[i].word);
    }
    return type;
}

static IrInst *read_member(const IrBuilder *builder, IrInst *whole, const AccessPath *path)
{
    IrOperand args[MAX_ACCESS_DEPTH + 1];
    args[0].ref = whole;
    IrInst *type = literal_path(path, whole->type, args + 1);
    return ir_build(builder, SpvOpCompositeExtract, type, path->count + 1, args);
}

static IrInst *write_member(const IrBuilder *builder, IrInst *whole, const AccessPath *path,
                            IrInst *value)
{
    IrOperand args[MAX_ACCESS_DEPTH + 2];
    args[0].ref = value;
    args[1].ref = whole;
    literal_path(path, whole->type, args + 2);
    return ir_build(builder, SpvOpCompositeInsert, whole->type, path->count + 2, args);
}

/* Besides its owner, the parameters of inlined calls name a variable, each for a while. */
static void describe(Ssa *ssa, const Slot *slot, IrInst *value, const AccessPath *path,
                     IrInst *before)
{
    for (uint32_t i = 0; i < slot->declares.count; i++) {
        if (i == 1 && slot->declares.count > MAX_DECLARES)
            i = slot->declares.count - MAX_DECLARES + 1;
        const IrInst *declare = slot->declares.items[i];
        if (!i || ir_is_within_frame(ssa->module, before, declare))
            ir_describe(ssa->module, declare, value, path ? path->count : 0,
                        path ? path->indices : nullptr, before);
    }
}

/* No phi is placed for the sake of debug information, so past a join the value may be stale. */
static void pass_declare(Ssa *ssa, Slot *slot, IrInst *declare)
{
    const IrBlock *block = declare->block;
    for (unsigned i = 0; i < MAX_DECLARES && block != slot->value_block && block->edge_count == 1;
         i++)
        block = block->edges[0]->block;
    if (slot->value && block == slot->value_block)
        ir_describe(ssa->module, declare, current_value(ssa, slot), 0, nullptr, declare);
    ir_push(ssa->module->scratch, slot->declares, declare);
}

static void rewrite_access(Ssa *ssa, Slot *slot, IrInst *inst)
{
    AccessPath path;
    find_access_path(ir_pointer(inst), &path);
    IrBuilder builder = ir_builder_before(ssa->module, inst);
    builder.flags = slot->variable->flags & IR_RELAXED;
    if (inst->op == SpvOpLoad) {
        IrInst *value = current_value(ssa, slot);
        ir_replace(inst, path.count ? read_member(&builder, value, &path) : value);
        return;
    }
    IrInst *value = ir_store_value(inst);
    describe(ssa, slot, value, &path, inst);
    if (path.count)
        value = write_member(&builder, current_value(ssa, slot), &path, value);
    set_value(ssa, slot, value, inst->block);
    ir_remove(inst);
}

static void rewrite_inst(Ssa *ssa, IrInst *inst)
{
    ir_foreach_id (inst, i) {
        /* Not ir_arg: a pointer that was loaded from a variable is another round's business. */
        Slot *slot = slot_of(ssa, inst->args[i].ref);
        if (!slot || slot->is_blocked)
            continue;
        if (inst->op == SpvOpLoad || inst->op == SpvOpStore) {
            rewrite_access(ssa, slot, inst);
            return;
        }
        if (ir_is_debug_declare(inst) && inst->args[i].ref == slot->variable)
            pass_declare(ssa, slot, inst);
        ir_remove(inst);
        return;
    }
}

static unsigned edge_index(const IrBlock *target, const IrBlock *source)
{
    unsigned low = 0, high = target->edge_count - 1;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (target->edges[middle]->block->order < source->order)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void rename_block(Ssa *ssa, IrBlock *block)
{
    while (ssa->undo.count && !ir_dominates(ssa->undo.items[ssa->undo.count - 1].block, block)) {
        const Undo *undo = &ssa->undo.items[--ssa->undo.count];
        undo->slot->value = undo->value;
        undo->slot->value_block = undo->value_block;
    }
    IrInst *body = ir_has_debug_info(ssa->module) ? ir_first_after_phis(block) : nullptr;
    for (IrInst *phi = block->first; phi->stamp == ssa->phi_stamp; phi = phi->next) {
        set_value(ssa, phi->data, phi, block);
        describe(ssa, phi->data, phi, nullptr, body);
    }
    const BlockState *state = &ssa->blocks[block->order];
    for (uint32_t i = state[0].first_access; i < state[1].first_access; i++)
        rewrite_inst(ssa, ssa->accesses.items[i]);
    ir_foreach_target (block->last, i) {
        const IrBlock *target = ir_target(block->last, i);
        size_t index = target->first->stamp == ssa->phi_stamp ? edge_index(target, block) : 0;
        for (IrInst *phi = target->first; phi->stamp == ssa->phi_stamp; phi = phi->next)
            phi->args[2 * index].ref =
                block->is_dead ? ir_undef(ssa->module, phi->type) : current_value(ssa, phi->data);
    }
}

static void start_slots(Ssa *ssa)
{
    ir_foreach_inst (&ssa->function->variables, variable) {
        Slot *slot = ir_allocate_raw(ssa->module->scratch, sizeof *slot);
        *slot = (Slot){.variable = variable,
                       .is_blocked = !is_plain_variable(variable) ||
                                     ir_pointee(variable->type)->flags & IR_HOLDS_STATE};
        if (!slot->is_blocked)
            slot->value = ir_initializer(variable);
        slot->value_block = ssa->function->entry;
        variable->stamp = ssa->stamp;
        variable->data = slot;
    }
}

static void start_blocks(Ssa *ssa)
{
    uint32_t count = ssa->function->blocks.count, at = 0;
    ssa->blocks = ir_new(ssa->module->scratch, BlockState, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        while (at < ssa->accesses.count &&
               ssa->accesses.items[at]->block == ssa->function->blocks.items[i])
            at++;
        ssa->blocks[i + 1].first_access = at;
    }
}

bool build_ssa(IrModule *module, IrFunction *function, IrInstVector accesses, bool makes_phis)
{
    uint32_t block_count = function->blocks.count;
    Ssa ssa = {.module = module,
               .function = function,
               .stamp = ir_new_stamp(module),
               .phi_stamp = ir_new_stamp(module),
               .accesses = accesses};
    start_slots(&ssa);
    ir_foreach (accesses, inst)
        record_inst(&ssa, inst);
    bool changed = false;
    ir_foreach_inst (&function->variables, variable) {
        Slot *slot = variable->data;
        bool needs_phis = slot->crosses_blocks && slot->stores &&
                          (slot->stores->next || slot->stores->block != slot->scope);
        slot->is_blocked |= needs_phis && !makes_phis;
        if (slot->is_blocked)
            continue;
        if (!ssa.blocks)
            start_blocks(&ssa);
        if (needs_phis)
            place_phis(&ssa, slot);
        ir_remove(variable);
        changed = true;
    }
    if (!changed)
        return false;
    IrBlock **preorder = ir_allocate_raw(module->scratch, block_count * sizeof(IrBlock *));
    ir_foreach_block (function, block)
        preorder[block->tree_index] = block;
    for (uint32_t i = 0; i < block_count; i++)
        rename_block(&ssa, preorder[i]);
    return true;
}
