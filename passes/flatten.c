/* Removes control flow that does nothing: it joins blocks, skips empty ones, dissolves constructs
 * that run once, and turns a selection whose arms only compute cheap values into selects.
 *
 *   if (c) a = x + 1; else a = y;   =>   a = c ? x + 1 : y;
 *
 * The walk keeps `edges`, `merge_of` and `continue_of` true as it goes. A block that is gone is
 * left empty. No code moves into a construct, where fewer invocations might run it together. */
#include "ir/cfg.h"
#include "ir/debug.h"
#include "ir/edges.h"
#include "ir/memory.h"
#include "passes/passes.h"

enum { MAX_SPECULATED_COST = 8, MAX_HINTED_COST = 64, COSTLY = 4 };

typedef struct {
    IrModule *module;
    unsigned features;
    bool changed_values;
    /* Such as blocks that nothing reaches, or phis for edges that are gone. */
    bool leaves_loose_ends;
} Flattener;

static void release_merge(Flattener *flattener, IrBlock *header)
{
    flattener->leaves_loose_ends |= header->merge->is_dead;
    header->merge->merge_of = nullptr;
    header->function->cfg = IR_CFG_STALE;
    ir_dissolve(header);
}

static bool may_join(const IrBlock *block, const IrBlock *next)
{
    if (next->merge_of || next->is_dead || next->continue_target)
        return false;
    const IrInst *last = next->last;
    if (block->continue_target) {
        if (next->merge || (last->op != SpvOpBranch && last->op != SpvOpBranchConditional))
            return false;
        return !next->continue_of || (next->continue_of == block && ir_branches_to(last, block));
    }
    return !next->continue_of ||
           (block->header == next->continue_of && !block->merge_of && block->edge_count == 1);
}

static void join_with_predecessor(Flattener *flattener, IrBlock *next)
{
    if (next->edge_count != 1 || next->edges[0]->op != SpvOpBranch)
        return;
    IrBlock *block = next->edges[0]->block;
    if (block->is_dead || !may_join(block, next))
        return;
    /* SPIRV-Cross prints a `for` only while the increment has a block to itself. */
    if (next->continue_of && flattener->module->is_for_transpiler)
        return;
    if (next->continue_of) {
        block->continue_of = next->continue_of;
        block->continue_of->continue_target = block;
    }
    flattener->changed_values |= next->first->op == SpvOpPhi;
    ir_join_blocks(block, next);
}

/* The body flows straight to the merge block, apart perhaps from a test in the header. */
static bool loop_has_one_way_out(const IrBlock *loop)
{
    for (unsigned i = 0; i < loop->merge->edge_count; i++) {
        const IrInst *edge = ir_resolve(loop->merge->edges[i]);
        if (edge != loop->last && (edge->op != SpvOpBranch || edge->block->header != loop))
            return false;
    }
    return loop->last->op == SpvOpBranch || ir_branches_to(loop->last, loop->merge);
}

static void dissolve_if_run_once(Flattener *flattener, IrBlock *header)
{
    if (ir_is_switch_header(header) && header->last->count == 2 && !header->has_exits) {
        flattener->leaves_loose_ends = true; /* The selector loses a use. */
        release_merge(flattener, header);
        ir_set_branch(flattener->module, header, ir_target(header->last, 1));
        return;
    }
    IrBlock *latch = header->continue_target;
    /* A latch that a selection names as its merge block has to stay. */
    if (!latch || !latch->is_dead || latch->edge_count || latch->merge_of ||
        !loop_has_one_way_out(header))
        return;
    flattener->leaves_loose_ends = true;
    header->edge_count--;
    latch->first = nullptr;
    if (header->last->op == SpvOpBranch) {
        release_merge(flattener, header);
    } else {
        header->continue_target = nullptr;
        header->control = nullptr;
        header->has_exits = false;
        header->function->cfg = IR_CFG_STALE;
    }
}

/* Returns UINT16_MAX for an arm that cannot run unconditionally. */
static unsigned cost_of_arm(const IrBlock *arm, const IrBlock *merge)
{
    if (arm == merge)
        return 0;
    if (arm->edge_count != 1 || arm->merge || arm->merge_of || arm->continue_of ||
        arm->last->op != SpvOpBranch || ir_target(arm->last, 0) != merge)
        return UINT16_MAX;
    unsigned cost = 0;
    for (IrInst *inst = arm->first; inst != arm->last; inst = inst->next) {
        if (inst->op == IR_DEBUG)
            continue;
        if (!ir_is_speculatable(inst) || cost > MAX_HINTED_COST)
            return UINT16_MAX;
        if (!ir_is_chain(inst) && !ir_moves_members(inst))
            cost += ir_effects(inst) & IR_COSTLY ? COSTLY : 1;
    }
    return cost;
}

static bool can_select(const IrModule *module, IrInst *type)
{
    if (ir_is_scalar(ir_lane_type(type)))
        return true;
    return type->op == SpvOpTypeMatrix && module->version >= IR_VERSION_1_4;
}

static bool is_cheap_diamond(const IrModule *module, const IrBlock *header)
{
    const IrBlock *merge = header->merge;
    uint32_t hints = ir_control_hints(header);
    /* With one target, the second edge is the back edge of a loop that starts at the merge. */
    if (merge->edge_count != 2 || ir_target(header->last, 1) == ir_target(header->last, 2) ||
        hints & SpvSelectionControlDontFlattenMask)
        return false;
    unsigned cost = cost_of_arm(ir_target(header->last, 1), merge) +
                    cost_of_arm(ir_target(header->last, 2), merge);
    ir_foreach_phi (merge, phi)
        if (!can_select(module, phi->type))
            return false;
    return cost <= (hints & SpvSelectionControlFlattenMask ? MAX_HINTED_COST : MAX_SPECULATED_COST);
}

static void make_selects(Flattener *flattener, IrBlock *header)
{
    IrBlock *merge = header->merge;
    IrInst *branch = header->last, *edges[2];
    for (unsigned side = 0; side < 2; side++) {
        IrBlock *arm = ir_target(branch, 1 + side);
        edges[side] = arm == merge ? branch : arm->last;
        if (arm == merge)
            continue;
        ir_forget_block(flattener->module, arm, branch);
        while (arm->first != arm->last)
            ir_move(header, branch, arm->first);
    }
    IrBuilder builder = ir_builder_before(flattener->module, branch);
    ir_foreach_phi (merge, phi) {
        builder.flags = phi->flags & IR_RELAXED;
        ir_replace(phi,
                   ir_build_select(&builder, ir_condition(branch), ir_phi_value_from(phi, edges[0]),
                                   ir_phi_value_from(phi, edges[1])));
    }
    release_merge(flattener, header);
    merge->edges[0] = ir_set_branch(flattener->module, header, merge);
    merge->edge_count = 1;
    flattener->changed_values = true;
    for (unsigned side = 0; side < 2; side++)
        if (edges[side] != branch)
            ir_remove(edges[side]);
}

/* The block that an arm without code leads to, if the header may go there itself. */
static IrBlock *beyond_empty_arm(const IrBlock *header, const IrBlock *arm)
{
    if (!ir_has_no_code(arm) || arm->last->op != SpvOpBranch || arm->edge_count != 1 ||
        arm->merge || arm->merge_of || arm->continue_of)
        return nullptr;
    IrBlock *target = ir_target(arm->last, 0);
    if (target == header->merge)
        return target;
    bool is_exit = header->last->op == SpvOpBranchConditional && target != header->loop &&
                   ir_is_structured_exit(header, target);
    return is_exit ? target : nullptr;
}

static void skip_empty_arms(Flattener *flattener, IrBlock *header)
{
    IrInst *branch = header->last;
    bool reaches_merge = ir_branches_to(branch, header->merge);
    ir_foreach_target (branch, i) {
        IrBlock *arm = ir_target(branch, i), *target = beyond_empty_arm(header, arm);
        if (!target)
            continue;
        /* A second edge from the header could not bring other values to the phis. */
        bool is_second = target == header->merge ? reaches_merge : ir_branches_to(branch, target);
        if (is_second && (branch->op != SpvOpSwitch || target->first->op == SpvOpPhi))
            continue;
        ir_forget_block(flattener->module, arm, branch);
        if (is_second) {
            branch->args[i].ref = &target->label;
            flattener->leaves_loose_ends = true;
            header->function->cfg = IR_CFG_STALE;
            continue;
        }
        ir_retarget(branch, arm, target);
        reaches_merge |= target == header->merge;
        ir_replace(arm->last, branch);
    }
}

/* `if (c) break;` needs no merge block. */
static bool is_conditional_exit(const IrBlock *header)
{
    const IrBlock *a = ir_target(header->last, 1), *b = ir_target(header->last, 2);
    return !header->has_exits &&
           (ir_is_structured_exit(header, a) || ir_is_structured_exit(header, b));
}

static void close_selection(Flattener *flattener, IrBlock *header)
{
    bool is_conditional = header->last->op == SpvOpBranchConditional;
    if (is_conditional && flattener->features & PASS_MAKE_SELECTS &&
        is_cheap_diamond(flattener->module, header)) {
        make_selects(flattener, header);
    } else {
        skip_empty_arms(flattener, header);
        if (!is_conditional || !is_conditional_exit(header))
            return;
        release_merge(flattener, header);
    }
    join_with_predecessor(flattener, header);
}

static void drop_empty_blocks(IrFunction *function)
{
    uint32_t kept = 0;
    ir_foreach_block (function, block) {
        function->blocks.items[kept] = block;
        kept += block->first != nullptr;
        block->tree_size = 0; /* Those that are left out dominate nothing. */
    }
    function->blocks.count = kept;
    function->cfg = IR_CFG_LISTED;
}

bool pass_flatten(IrModule *module, IrFunction *function, unsigned features)
{
    ir_update_cfg(module, function);
    Flattener flattener = {.module = module, .features = features};
    /* SPIRV-Cross picks a kind of loop by its blocks, so a mere repair leaves those as written. */
    bool spares_loops = module->is_for_transpiler && !(features & PASS_MAKE_SELECTS);
    ir_foreach_block (function, block) {
        if (!block->first || (spares_loops && block->loop))
            continue;
        if (block->merge)
            dissolve_if_run_once(&flattener, block);
        if (block->merge_of && !block->merge_of->continue_target)
            close_selection(&flattener, block->merge_of);
        join_with_predecessor(&flattener, block);
    }
    if (function->cfg == IR_CFG_STALE && !flattener.leaves_loose_ends)
        drop_empty_blocks(function);
    return flattener.changed_values;
}
