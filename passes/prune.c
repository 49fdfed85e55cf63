/* Removes what no effect depends on: values, lanes of values, stores to variables that are
 * never read, and whole selections and loops.
 *
 * One walk goes backwards, so that it meets most values after all their users. Only what turns out
 * to be needed behind it goes on a list. */
#include "ir/cfg.h"
#include "ir/debug.h"
#include "ir/edges.h"
#include "ir/memory.h"
#include "passes/passes.h"

/* The members of a value that are needed. Member i is bit i % 64. */
typedef uint64_t Demand;
static constexpr Demand EVERYTHING = UINT64_MAX;

typedef struct {
    IrModule *module;
    IrInstVector pending;  /* Behind the walk, and needed more than was known. */
    IrInstVector suspects; /* Dead, or partly so, when the walk passed them. */
    /* Stamps, in ascending order. The last two come with a Demand. */
    uint32_t passed;  /* Dead so far. */
    uint32_t waiting; /* On a variable that is not live yet; `map` chains its stores. */
    uint32_t ahead;   /* Live, and the walk has yet to come to it, or never does. */
    uint32_t live;    /* On a label, it is for its construct. */
    bool values_only, marks_types, changed_values, met_debug_info;
} Pruner;

static inline bool is_live(const Pruner *pruner, const IrInst *inst)
{
    return inst->stamp == pruner->live || inst->stamp == pruner->ahead;
}

static void revive(Pruner *pruner, IrInst *inst, Demand demand)
{
    inst->stamp = pruner->live;
    inst->number = demand;
    ir_push(pruner->module->scratch, pruner->pending, inst);
}

static IR_NO_INLINE void mark_behind(Pruner *pruner, IrInst *inst, Demand demand)
{
    if (inst->stamp == pruner->live) {
        if (demand & ~inst->number)
            revive(pruner, inst, demand | inst->number);
        return;
    }
    for (IrInst *store = inst->stamp == pruner->waiting ? inst->map : nullptr, *next; store;
         store = next) {
        next = store->map;
        revive(pruner, store, EVERYTHING);
    }
    revive(pruner, inst, demand);
}

static IR_INLINE void mark(Pruner *pruner, IrInst *inst, Demand demand)
{
    if (!demand)
        return;
    if (inst->stamp < pruner->passed) {
        inst->stamp = pruner->ahead;
        inst->number = demand;
    } else if (inst->stamp == pruner->ahead) {
        inst->number |= demand;
    } else {
        mark_behind(pruner, inst, demand);
    }
}

static void mark_edges(Pruner *pruner, const IrBlock *block)
{
    for (unsigned i = 0; i < block->edge_count; i++)
        mark(pruner, block->edges[i], EVERYTHING);
}

/* A construct that stays keeps all its ways out. */
static inline void mark_construct(Pruner *pruner, IrBlock *header)
{
    if (!header || is_live(pruner, &header->label))
        return;
    header->label.stamp = pruner->live;
    mark(pruner, header->last, EVERYTHING);
    mark_edges(pruner, header->merge);
    if (header->continue_target) {
        mark_edges(pruner, header->continue_target);
        mark(pruner, header->edges[header->edge_count - 1], EVERYTHING);
    }
}

static Demand member_bit(uint32_t index)
{
    return (Demand)1 << index % 64;
}

static void mark_insert(Pruner *pruner, const IrInst *insert, Demand demand)
{
    Demand bit = member_bit(ir_word(insert, 2));
    uint32_t count = ir_member_count(insert->type);
    if (demand & bit)
        mark(pruner, ir_arg(insert, 0), EVERYTHING);
    if (insert->count == 3 && count <= 64)
        demand &= ~bit & ir_width_mask(count);
    mark(pruner, ir_arg(insert, 1), demand);
}

static void mark_construct_members(Pruner *pruner, const IrInst *construct, Demand demand)
{
    for (unsigned i = 0, at = 0; i < construct->count; i++) {
        IrInst *member = ir_arg(construct, i);
        if (ir_is_vector(construct->type) && ir_is_vector(member->type)) {
            mark(pruner, member, demand >> at & ir_width_mask(ir_lane_count(member->type)));
            at += ir_lane_count(member->type);
        } else if (demand & member_bit(at++)) {
            mark(pruner, member, EVERYTHING);
        }
    }
}

static void mark_shuffled_lanes(Pruner *pruner, const IrInst *shuffle, Demand demand)
{
    Demand sources = 0;
    unsigned first_count = ir_lane_count(ir_arg(shuffle, 0)->type);
    for (unsigned i = 2; i < shuffle->count; i++)
        if (demand & member_bit(i - 2) && ir_word(shuffle, i) != UINT32_MAX)
            sources |= member_bit(ir_word(shuffle, i));
    mark(pruner, ir_arg(shuffle, 0), sources & ir_width_mask(first_count));
    mark(pruner, ir_arg(shuffle, 1), sources >> first_count);
}

/* Whether unneeded members may be left undefined. */
static bool tracks_members(const IrInst *type)
{
    return ir_member_count(type) && !(type->flags & IR_STORAGE_ONLY);
}

static inline bool assembles_members(const IrInst *inst)
{
    if (!ir_moves_members(inst) || inst->op == SpvOpCompositeExtract)
        return false;
    if (inst->op == SpvOpVectorShuffle)
        return tracks_members(inst->type) && ir_is_vector(ir_arg(inst, 0)->type) &&
               ir_is_vector(ir_arg(inst, 1)->type);
    return tracks_members(inst->type);
}

static IR_NO_INLINE void mark_members(Pruner *pruner, const IrInst *inst, Demand demand)
{
    if (inst->op == SpvOpCompositeInsert)
        mark_insert(pruner, inst, demand);
    else if (inst->op == SpvOpCompositeConstruct)
        mark_construct_members(pruner, inst, demand);
    else
        mark_shuffled_lanes(pruner, inst, demand);
}

/* Returns whether the instruction may be left with operands that are dead. */
static IR_INLINE bool mark_operands(Pruner *pruner, IrInst *inst)
{
    const unsigned harmless = IR_LANEWISE | IR_SPECULATABLE;
    Demand demand = inst->number;
    if (pruner->marks_types && inst->type != &ir_no_type)
        inst->type->stamp = pruner->ahead;
    if ((ir_effects(inst) & harmless) == harmless) {
        demand = ir_is_vector(inst->type) ? demand : EVERYTHING;
        for (unsigned i = 0; i < inst->count; i++)
            mark(pruner, ir_arg(inst, i), demand);
    } else if (inst->op == SpvOpCompositeExtract) {
        mark(pruner, ir_arg(inst, 0), member_bit(ir_word(inst, 1)));
    } else if (inst->op == SpvOpPhi) {
        for (unsigned i = 0; i < ir_phi_count(inst); i++) {
            mark(pruner, ir_phi_value(inst, i), demand);
            mark(pruner, ir_phi_edge(inst, i), EVERYTHING);
        }
    } else if (assembles_members(inst)) {
        mark_members(pruner, inst, demand);
        return demand != EVERYTHING || inst->op != SpvOpCompositeConstruct;
    } else {
        unsigned end = ir_values_end(inst);
        ir_foreach_id_before (inst, end, i)
            mark(pruner, ir_arg(inst, i), EVERYTHING);
    }
    return false;
}

/* A loop stays for anything in its header. */
static void mark_constructs_around(Pruner *pruner, IrBlock *block)
{
    mark_construct(pruner, block->header);
    if (block->continue_target || (block->merge && is_live(pruner, block->last)))
        mark_construct(pruner, block);
}

static void propagate(Pruner *pruner)
{
    while (pruner->pending.count) {
        IrInst *inst = pruner->pending.items[--pruner->pending.count];
        mark_operands(pruner, inst);
        mark_constructs_around(pruner, inst->block);
    }
}

/* A loop that rereads one place in shared memory may be waiting for another invocation. */
static bool is_polling(IrInst *load)
{
    IrBlock *loop = load->block->loop;
    if (!(ir_memory_of(ir_pointer(load)) & (IR_MEMORY_WORKGROUP | IR_MEMORY_BUFFERS)) ||
        ir_storage(ir_pointer(load)) == SpvStorageClassFunction)
        return false;
    for (const IrInst *chain = ir_pointer(load); ir_is_chain(chain); chain = ir_pointer(chain))
        for (unsigned i = 1; i < chain->count; i++)
            if (ir_arg(chain, i)->block->loop && ir_is_inside(loop, ir_arg(chain, i)->block))
                return false;
    return true;
}

/* No other function can read them. */
static void treat_own_globals_as_local(const Pruner *pruner, IrInstVector variables)
{
    ir_foreach (variables, variable) {
        variable->stamp = pruner->waiting;
        variable->map = nullptr;
    }
}

/* A store to a local variable waits until that is live. */
static bool store_is_root(Pruner *pruner, IrInst *store)
{
    IrInst *root = ir_root(ir_pointer(store));
    if (root->op != SpvOpVariable || is_live(pruner, root) ||
        (ir_is_global(root) && root->stamp != pruner->waiting) ||
        (store->flags | root->flags) & IR_ORDERED)
        return true;
    store->map = root->stamp == pruner->waiting ? root->map : nullptr;
    root->stamp = pruner->waiting;
    root->map = store;
    return false;
}

static bool terminator_is_root(const IrBlock *block)
{
    const IrInst *last = block->last;
    if (!ir_targets_end(last))
        return last->op != SpvOpUnreachable;
    if (block->function->is_unstructured)
        return true;
    if (block->merge)
        return block->continue_target && block->merge->is_dead;
    ir_foreach_target (last, i)
        if (ir_is_structured_exit(block, ir_target(last, i)))
            return false;
    return last->op != SpvOpBranch;
}

static bool is_root(Pruner *pruner, IrInst *inst)
{
    if (inst->op == IR_DEBUG) {
        pruner->met_debug_info = true;
        return false;
    }
    if (pruner->values_only && !(ir_effects(inst) & IR_MERGEABLE))
        return inst->op != SpvOpPhi;
    if (inst->op == SpvOpStore)
        return store_is_root(pruner, inst);
    if (ir_effects(inst) & IR_TERMINATOR)
        return terminator_is_root(inst->block);
    if (inst->op == SpvOpLoad && inst->block->loop && is_polling(inst))
        mark_construct(pruner, inst->block->loop);
    return !ir_is_variable(inst) && !ir_is_removable(inst);
}

static void walk_back(Pruner *pruner, IrBlock *list)
{
    bool has_live = false;
    for (IrInst *inst = list->last; inst; inst = inst->prev) {
        if (inst->stamp != pruner->ahead) {
            if (inst->stamp == pruner->live)
                continue;
            if (!is_root(pruner, inst)) {
                inst->stamp = inst->stamp == pruner->waiting ? inst->stamp : pruner->passed;
                if (!(ir_effects(inst) & IR_TERMINATOR) && inst->op != IR_DEBUG)
                    ir_push(pruner->module->scratch, pruner->suspects, inst);
                continue;
            }
            inst->number = EVERYTHING;
        }
        inst->stamp = pruner->live;
        has_live = true;
        if (mark_operands(pruner, inst))
            ir_push(pruner->module->scratch, pruner->suspects, inst);
    }
    if (has_live)
        mark_constructs_around(pruner, list);
    propagate(pruner);
}

static bool is_gone(const Pruner *pruner, const IrInst *value)
{
    return !value->block || (!is_live(pruner, value) && value->block->function &&
                             value->op != SpvOpFunctionParameter);
}

static void drop_unneeded_members(Pruner *pruner, IrInst *inst)
{
    if (inst->op == SpvOpCompositeInsert && !(inst->number & member_bit(ir_word(inst, 2)))) {
        IrInst *composite = ir_arg(inst, 1);
        ir_replace(inst,
                   is_gone(pruner, composite) ? ir_undef(pruner->module, inst->type) : composite);
        pruner->changed_values = true;
        return;
    }
    ir_foreach_id (inst, i) {
        if (is_gone(pruner, ir_arg(inst, i))) {
            ir_set_arg(inst, i, ir_undef(pruner->module, ir_arg(inst, i)->type));
            pruner->changed_values = true;
        } else if (ir_is_global(ir_arg(inst, i)) && !is_live(pruner, ir_arg(inst, i))) {
            ir_arg(inst, i)->stamp = pruner->ahead; /* It stays named, though it is not needed. */
        }
    }
}

/* Whether every member of the value will still be computed. */
static bool is_intact_within(const Pruner *pruner, const IrInst *value, unsigned depth)
{
    if (is_gone(pruner, value))
        return false;
    Demand all = ir_width_mask(ir_member_count(value->type));
    if (!is_live(pruner, value) || ir_is_global(value) || (value->number & all) == all)
        return true;
    if (assembles_members(value) || value->op == SpvOpPhi || !depth)
        return false;
    for (unsigned i = 0; ir_effects(value) & IR_LANEWISE && i < value->count; i++)
        if (!is_intact_within(pruner, ir_arg(value, i), depth - 1))
            return false;
    return true;
}

static bool is_intact(const IrInst *value, const void *pruner)
{
    return is_intact_within(pruner, value, 4);
}

static void update_debug_info(Pruner *pruner, IrInst *debug)
{
    ir_foreach_id (debug, i) {
        bool is_subject = i == IR_DEBUG_SUBJECT && ir_is_debug_value(debug);
        if (!is_subject && ir_arg(debug, i)->op != SpvOpFunction &&
            is_gone(pruner, ir_arg(debug, i))) {
            ir_remove(debug);
            return;
        }
    }
    if (ir_is_debug_value(debug))
        ir_salvage(pruner->module, debug, is_intact, pruner);
}

static void sweep_suspects(Pruner *pruner)
{
    for (uint32_t i = pruner->suspects.count; i--;) {
        IrInst *inst = pruner->suspects.items[i];
        if (!is_live(pruner, inst)) {
            ir_remove(inst);
            pruner->module->edits++;
        } else if (assembles_members(inst)) {
            drop_unneeded_members(pruner, inst);
        }
    }
    pruner->module->edits += pruner->changed_values;
}

static void skip_dead_constructs(const Pruner *pruner, const IrFunction *function)
{
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        IrBlock *block = function->blocks.items[i], *merge = block->merge;
        if (!merge || is_live(pruner, &block->label))
            continue;
        if (block->continue_target)
            ir_forget_block(pruner->module, block, block->last);
        pruner->module->edits++;
        ir_dissolve(block);
        ir_set_branch(pruner->module, block, merge);
        while (i + 1 < merge->order)
            ir_forget_block(pruner->module, function->blocks.items[++i], block->last);
    }
}

/* Returns whether it left more to simplify. */
static bool prune(Pruner *pruner, IrFunction *function, IrInstVector own_globals)
{
    IrModule *module = pruner->module;
    ir_update_cfg(module, function);
    IrArenaMark mark = ir_arena_mark(module->scratch);
    pruner->passed = ir_new_stamp(module);
    pruner->waiting = ir_new_stamp(module);
    pruner->ahead = ir_new_stamp(module);
    pruner->live = ir_new_stamp(module);
    treat_own_globals_as_local(pruner, own_globals);
    for (uint32_t i = function->blocks.count; i--;)
        walk_back(pruner, function->blocks.items[i]);
    walk_back(pruner, &function->variables);
    if (ir_has_debug_info(module))
        ir_foreach_in_function (function, inst)
            if (inst->op == IR_DEBUG)
                update_debug_info(pruner, inst);
    sweep_suspects(pruner);
    skip_dead_constructs(pruner, function);
    ir_arena_release(module->scratch, mark);
    return pruner->changed_values;
}

bool pass_prune(IrModule *module, IrFunction *function)
{
    return prune(&(Pruner){.module = module}, function, (IrInstVector){});
}

bool pass_prune_values(IrModule *module, IrFunction *function)
{
    return prune(&(Pruner){.module = module, .values_only = true}, function, (IrInstVector){});
}

void pass_prune_with_globals(IrUses uses, IrFunction *function)
{
    IrModule *module = uses.module;
    if (module->functions.count > 1) {
        pass_prune(module, function);
        return;
    }
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Pruner pruner = {.module = module, .marks_types = true};
    prune(&pruner, function, find_own_globals(module));
    ir_arena_release(module->scratch, mark);
    if (!pruner.changed_values && !pruner.met_debug_info && !ir_has_debug_info(module) &&
        !ir_may_have_locations(module) && !module->has_notes_with_ids && function->is_leaf &&
        function->cfg == IR_CFG_CURRENT)
        ir_take_stamped_uses(uses, function, pruner.ahead, pruner.live);
}
