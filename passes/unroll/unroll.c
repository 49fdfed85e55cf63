/* Unrolls loops whose trip count is known.
 *
 * The copies of the body follow one another inside the old loop, which then runs once and remains
 * only as the target of breaks. Simplifying folds the exit tests, and flattening dissolves it.
 * The first trips of a long loop are instead copied ahead of it, in stages. */
#include "ir/cfg.h"
#include "ir/debug.h"
#include "ir/edges.h"
#include "passes/unroll/loops.h"

enum {
    MIN_STAGED_SIZE = 4096,
    MIN_STAGED_TRIPS = 64,
    STAGE_SHARE = 3, /* A stage takes a third of the trips that remain. */
};

static IrInst *phi_at_exit(IrModule *module, Loop *loop, IrInst *value, uint32_t stamp)
{
    IrBlock *merge = loop->header->merge;
    if (value->stamp != stamp) {
        IrInst *phi = ir_new_phi(module, merge, value->type, merge->edge_count);
        phi->flags = value->flags & (IR_RELAXED | IR_NON_UNIFORM);
        for (unsigned i = 0; i < merge->edge_count; i++)
            ir_phi_append(phi, value, merge->edges[i]);
        ir_map(value, phi, stamp);
    }
    return value->map;
}

/* Makes each use after a loop with several exits go through a phi in its merge block. `loops` is by
 * block order. */
static void close_values(IrModule *module, IrFunction *function, Loop *const *loops)
{
    uint32_t stamp = ir_new_stamp(module);
    ir_foreach_in_function (function, inst) {
        ir_foreach_id (inst, i) {
            IrInst *value = ir_arg(inst, i);
            if (!value->block || !value->block->loop || value->type == &ir_no_type)
                continue;
            Loop *loop = loops[value->block->order];
            const IrInst *place = inst->op == SpvOpPhi ? ir_phi_edge(inst, i / 2) : inst;
            if (!loop || loop->test || loops[place->block->order] == loop)
                continue;
            if (inst->op == IR_DEBUG) {
                ir_forget(module, inst);
                break;
            }
            if (value->type->flags & IR_OPAQUE && loop->header->merge->edge_count > 1)
                loop->is_abandoned = true;
            else
                inst->args[i].ref = phi_at_exit(module, loop, value, stamp);
        }
    }
}

static void add_exits(IrBlock *merge, uint32_t stamp)
{
    ir_foreach_phi (merge, phi)
        for (unsigned i = 0; i < merge->edge_count; i++)
            ir_phi_append(phi, ir_mapped(ir_phi_value(phi, i), stamp),
                          ir_mapped(ir_phi_edge(phi, i), stamp));
}

/* Makes a copy of the body a loop that runs once and ends at its continue target. The last copy
 * goes straight to `exit`. */
static void catch_continues(IrModule *module, IrBlock *start, IrBlock *continue_target,
                            IrBlock *exit)
{
    if (exit) {
        ir_set_branch(module, start, exit);
        return;
    }
    start->merge = continue_target;
    start->continue_target = ir_new_block(module, start->function);
    ir_set_branch(module, start->continue_target, start);
}

typedef struct {
    IrModule *module;
    const Loop *loop;
    IrBlock *merge, *continue_target; /* The header is without them while it is copied. */
    bool continues;
    IrBlock *first, *latest; /* Where copies start. */
    IrInst *back_edge;       /* Of the latest copy; null if that runs on in `open`. */
    IrBlock *open;
} Unroller;

/* Where a copy of the block is known to go, or null. */
static IrBlock *known_target(const Unroller *unroller, const IrBlock *block, bool is_last)
{
    const IrInst *last = block->last;
    if (last == unroller->loop->test && !is_last)
        return ir_target(last, ir_target(last, 1) == unroller->merge ? 2 : 1);
    return last->op == SpvOpBranch && !block->merge ? ir_target(last, 0) : nullptr;
}

/* Blocks that would only be joined later share one copy, without the branch between them. */
static void share_blocks(Unroller *unroller, uint32_t end, bool is_last, uint32_t stamp)
{
    IrBlock *header = unroller->loop->header;
    if (unroller->open)
        ir_map(&header->label, &unroller->open->label, stamp);
    unroller->open = nullptr;
    for (uint32_t i = header->order; i < end && !unroller->continues; i++) {
        IrBlock *block = header->function->blocks.items[i];
        IrBlock *copy = ir_map_block(unroller->module, header->function, block, stamp);
        IrBlock *next = known_target(unroller, block, is_last);
        if (next == header && !is_last)
            unroller->open = copy;
        else if (next && next->edge_count == 1 && !next->is_dead && !next->merge_of &&
                 (!next->continue_of || next->continue_of == header) && next->order < end &&
                 next->first->op != SpvOpPhi)
            ir_map(&next->label, &copy->label, stamp);
        else
            continue;
        ir_map(block->last, nullptr, stamp);
    }
}

static void add_copy(Unroller *unroller, bool is_last, uint32_t stamp)
{
    IrModule *module = unroller->module;
    IrBlock *header = unroller->loop->header, *merge = unroller->merge;
    const IrBlock *tester = unroller->loop->test ? unroller->loop->test->block : nullptr;
    bool ends_at_test =
        is_last && tester && !unroller->continues && (tester == header || tester->header == header);
    uint32_t end = ends_at_test ? tester->order + 1 : merge->order;
    share_blocks(unroller, end, is_last, stamp);
    ir_clone_blocks(module, header->function, header->function->blocks.items + header->order,
                    end - header->order, stamp, true);
    IrBlock *start = ir_mapped_block(header, stamp);
    if (!tester || is_last)
        add_exits(merge, stamp);
    else if (unroller->loop->test->map)
        ir_set_branch(module, unroller->loop->test->map->block,
                      ir_mapped_block(known_target(unroller, tester, false), stamp));
    if (ends_at_test)
        ir_set_branch(module, unroller->loop->test->map->block, merge);
    if (unroller->continues)
        catch_continues(module, start, ir_mapped_block(unroller->continue_target, stamp),
                        is_last ? merge : nullptr);
    if (unroller->back_edge)
        ir_retarget(unroller->back_edge, unroller->latest, start);
    unroller->first = unroller->first ? unroller->first : start;
    unroller->latest = start;
    unroller->back_edge = ends_at_test ? nullptr : ir_mapped(unroller->loop->back_edge, stamp);
}

static void use_last_copy(const IrBlock *header, const IrBlock *merge, uint32_t stamp)
{
    for (uint32_t i = header->order; i < merge->order; i++)
        ir_foreach_inst (header->function->blocks.items[i], inst)
            if (inst->stamp == stamp && inst->type != &ir_no_type)
                ir_replace(inst, inst->map);
}

/* Returns the stamp of the latest. The header is left dissolved. */
static uint32_t add_copies(Unroller *unroller, uint32_t count)
{
    IrModule *module = unroller->module;
    IrBlock *header = unroller->loop->header;
    ir_dissolve(header);
    IrInst **values = ir_new(module->scratch, IrInst *, phi_count(header));
    uint32_t stamp = ir_new_stamp(module);
    for (uint32_t copy = 0; copy < count; copy++) {
        IrInst **next = values;
        ir_foreach_phi (header, phi)
            *next++ = ir_mapped(ir_phi_value(phi, copy > 0), stamp);
        map_phis(header, values, stamp = ir_new_stamp(module));
        add_copy(unroller, copy + 1 == unroller->loop->copies, stamp);
    }
    return stamp;
}

/* Each stage costs a walk over the function, so the last comes once the rest is no larger. */
static bool is_staged(const Loop *loop)
{
    const IrBlock *header = loop->header;
    /* Copies ahead of such a header would land inside another construct. */
    if (!loop->test || header->merge_of || header->continue_of)
        return false;
    uint64_t size = loop->size * loop->copies;
    return loop->copies >= MIN_STAGED_TRIPS && size >= MIN_STAGED_SIZE &&
           size > header->function->value_count;
}

/* The loop's only test is known to pass in these trips. */
static void copy_first_trips(IrModule *module, const Loop *loop)
{
    IrBlock *header = loop->header;
    IrInst *entering = header->edges[0], *control = header->control;
    Unroller unroller = {module, loop, header->merge, header->continue_target, .continues = false};
    uint32_t stamp = add_copies(&unroller, loop->copies / STAGE_SHARE);
    header->merge = unroller.merge;
    header->continue_target = unroller.continue_target;
    header->control = control;
    ir_retarget(entering, header, unroller.first);
    if (unroller.back_edge)
        ir_retarget(unroller.back_edge, unroller.latest, header);
    else
        unroller.back_edge = ir_set_branch(module, unroller.open, header);
    ir_foreach_phi (header, phi) {
        ir_set_arg(phi, 0, ir_mapped(ir_phi_value(phi, 1), stamp));
        phi->args[1].ref = unroller.back_edge;
    }
}

static void unroll(IrModule *module, const Loop *loop)
{
    IrBlock *header = loop->header, *merge = header->merge;
    Unroller unroller = {module, loop, merge, header->continue_target,
                         .continues = !ir_loop_never_continues(header)};
    ir_foreach_phi (merge, phi) {
        ir_resize(module, phi, 2 * merge->edge_count * (loop->test ? 2 : loop->copies + 1));
        phi->count = 2 * merge->edge_count;
    }
    uint32_t stamp = add_copies(&unroller, loop->copies);
    if (loop->test)
        use_last_copy(header, merge, stamp);
    while (header->first != header->last)
        ir_remove(header->first);
    ir_set_branch(module, header, unroller.first);
    header->merge = merge;
    header->continue_target = ir_new_block(module, header->function);
    ir_set_branch(module, header->continue_target, header);
    /* The last copy is known to leave before its back edge. */
    if (unroller.back_edge && unroller.back_edge->op == SpvOpBranch)
        ir_set_terminator(module, unroller.back_edge->block, SpvOpUnreachable, 0, nullptr);
    else if (unroller.back_edge)
        ir_set_branch(module, unroller.back_edge->block, merge);
}

PassUnrolling pass_unroll(IrModule *module, IrFunction *function, PassUnrollGoal goal)
{
    ir_update_cfg(module, function);
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Loop **loops = nullptr;
    bool has_open_values = false;
    /* Inner loops come first; one around them waits until they have been simplified. */
    uint32_t nearest = UINT32_MAX;
    for (uint32_t i = function->blocks.count; i--;) {
        IrBlock *header = function->blocks.items[i];
        if (!header->continue_target || header->merge->order > nearest)
            continue;
        Loop loop = plan_unrolling(module, header, goal);
        if (!loop.copies)
            continue;
        has_open_values |= !loop.test;
        loops = loops ? loops : ir_new(module->scratch, Loop *, function->blocks.count);
        Loop *chosen = memcpy(ir_new(module->scratch, Loop, 1), &loop, sizeof loop);
        for (uint32_t k = nearest = i; k < header->merge->order; k++)
            loops[k] = chosen;
    }
    PassUnrolling result = PASS_NOT_UNROLLED;
    if (has_open_values)
        close_values(module, function, loops);
    for (uint32_t i = 0; loops && i < function->blocks.count; i++) {
        const Loop *loop = loops[i];
        if (!loop || loop->header->order != i || loop->is_abandoned)
            continue;
        if (goal == PASS_UNROLL_HINTED && is_staged(loop)) {
            copy_first_trips(module, loop);
            result = PASS_PARTLY_UNROLLED;
        } else {
            unroll(module, loop);
            result = result ? result : PASS_UNROLLED;
        }
    }
    ir_arena_release(module->scratch, mark);
    return result;
}
