/* Unrolls loops whose trip count the folder can find by running their exit tests.
 *
 * The copies of the body follow one another inside the old loop, which then runs once and remains
 * only as the target of breaks. Simplifying folds the exit tests, and flattening dissolves it.
 * The first trips of a long loop are instead copied ahead of it, in stages. */
#include "ir/cfg.h"
#include "ir/clone.h"
#include "ir/debug.h"
#include "ir/edges.h"
#include "ir/fold/fold.h"
#include "passes/legalize/legalize.h"

enum {
    MAX_TRIPS = 65536,
    MAX_SHORT_TRIPS = 16, /* Without a hint. */
    MAX_UNROLLED_SIZE = 1000000,
    MAX_UNCERTAIN_SIZE = 1000, /* Unrolled, of a loop that may be left early. */
    MAX_MERGE_EDGES = 16000,
    MAX_EXIT_TESTS = 8,
    MAX_EXPRESSION_DEPTH = 16,
    MAX_MODULE_SIZE = 3000000,
    MIN_STAGED_SIZE = 4096,
    MIN_STAGED_TRIPS = 64,
    STAGE_SHARE = 3, /* A stage takes a third of the trips that remain. */
};

typedef struct {
    IrBlock *header;
    IrInst *back_edge;
    uint32_t copies; /* The last one only runs as far as its exit. */
    IrInst *test;    /* If it is the only way out. */
    uint64_t size;   /* Of one copy. */
    bool is_abandoned;
} Loop;

typedef struct {
    const IrInst *branch;
    bool exits_if;
} ExitTest;

/* What `value` is in the iteration whose header phis are mapped under `stamp`; null if unknown. */
static IrInst *evaluate(IrModule *module, IrInst *value, uint32_t stamp, unsigned depth)
{
    if (ir_is_constant(value) || value->stamp == stamp)
        return ir_mapped(value, stamp);
    IrOperand operands[4];
    if (!depth || !(ir_effects(value) & IR_MERGEABLE) || value->count > IR_LENGTH(operands))
        return nullptr;
    IrInst *result = nullptr;
    unsigned known = 0;
    while (known < value->count && ir_is_ref(value, known) &&
           (operands[known].ref = evaluate(module, ir_arg(value, known), stamp, depth - 1)))
        known++;
    if (known == value->count)
        result = ir_evaluate(module, value, operands);
    ir_map(value, result, stamp);
    return result;
}

static bool leaves_loop(const IrBlock *loop, const IrBlock *target)
{
    return target == loop->merge || (!target->merge && target->last->op == SpvOpBranch &&
                                     ir_target(target->last, 0) == loop->merge);
}

/* Only tests that every iteration passes through count. */
static unsigned find_exit_tests(const Loop *loop, ExitTest *tests)
{
    unsigned count = 0;
    for (const IrBlock *at = loop->back_edge->block;; at = at->dominator) {
        for (unsigned side = 1; side < 3 && at->last->op == SpvOpBranchConditional; side++)
            if (at->loop == loop->header && leaves_loop(loop->header, ir_target(at->last, side)))
                tests[count++ % MAX_EXIT_TESTS] = (ExitTest){at->last, side == 1};
        if (at == loop->header)
            return count < MAX_EXIT_TESTS ? count : MAX_EXIT_TESTS;
    }
}

static uint32_t phi_count(const IrBlock *block)
{
    uint32_t count = 0;
    ir_foreach_phi (block, phi)
        count++;
    return count;
}

static void map_phis(const IrBlock *header, IrInst *const *values, uint32_t stamp)
{
    ir_foreach_phi (header, phi)
        ir_map(phi, *values++, stamp);
}

/* Returns how often the header runs at most, or 0 if that is unknown or above `limit`. The values
 * of the last iteration remain, under `last_stamp`. */
static uint32_t count_iterations(IrModule *module, const Loop *loop, uint32_t limit,
                                 uint32_t *last_stamp)
{
    ExitTest tests[MAX_EXIT_TESTS];
    unsigned test_count = find_exit_tests(loop, tests), side = 0;
    IrInst **values = ir_new(module->scratch, IrInst *, phi_count(loop->header));
    uint32_t stamp = ir_new_stamp(module);
    for (uint32_t iteration = 1; iteration <= limit; iteration++, side = 1) {
        IrInst **next = values;
        ir_foreach_phi (loop->header, phi)
            *next++ = evaluate(module, ir_phi_value(phi, side), stamp, MAX_EXPRESSION_DEPTH);
        *last_stamp = stamp = ir_new_stamp(module);
        map_phis(loop->header, values, stamp);
        bool knows_any = false;
        for (unsigned i = 0; i < test_count; i++) {
            const IrInst *result =
                evaluate(module, ir_condition(tests[i].branch), stamp, MAX_EXPRESSION_DEPTH);
            uint64_t bit;
            if (result && ir_scalar_bits(result, &bit) && bit == tests[i].exits_if)
                return iteration;
            knows_any |= result != nullptr;
        }
        if (!knows_any)
            break;
    }
    return 0;
}

static bool has_simple_shape(const IrBlock *header)
{
    if (header->edge_count != 2)
        return false;
    const IrBlock *before = header->edges[0]->block, *latch = header->edges[1]->block;
    return !ir_is_inside(header, before) && ir_is_inside(header, latch) &&
           ir_dominates(header, latch) && !latch->is_dead && !header->continue_target->is_dead &&
           !header->merge->continue_target &&
           (header->last->op == SpvOpBranch || ir_branches_to(header->last, header->merge));
}

/* Its only way out is then the test that was run, so only the last copy can leave. */
static IrInst *only_test(const IrBlock *header)
{
    const IrBlock *merge = header->merge;
    bool has_one = merge->edge_count == 1 && merge->edges[0]->op == SpvOpBranchConditional &&
                   (merge->edges[0]->block == header || !merge->edges[0]->block->merge);
    return has_one ? merge->edges[0] : nullptr;
}

typedef struct {
    uint64_t size, remaining; /* Of one iteration: as it is, and once its counters are known. */
    bool has_inner_loop, leaves_function, sizes_inner_loop, indexes_array, has_variable_offset;
} Body;

/* Whether the access names one place in a local array, once the counters are known. */
static bool becomes_value(IrModule *module, const IrInst *access, uint32_t stamp)
{
    const IrInst *chain = ir_is_chain(access) ? access : ir_pointer(access);
    if (!ir_is_chain(chain) || ir_pointer(chain)->op != SpvOpVariable ||
        ir_is_global(ir_pointer(chain)) || !ir_member_count(ir_pointee(ir_pointer(chain)->type)))
        return false;
    bool depends_on_counter = false;
    for (unsigned i = 1; i < chain->count; i++) {
        depends_on_counter |= !ir_is_constant(ir_arg(chain, i));
        if (!evaluate(module, ir_arg(chain, i), stamp, MAX_EXPRESSION_DEPTH))
            return false;
    }
    return depends_on_counter;
}

static bool compares_with_counter(IrModule *module, const IrInst *branch, uint32_t stamp)
{
    const IrInst *test = branch->op == SpvOpBranchConditional ? ir_condition(branch) : branch;
    for (unsigned i = 0; ir_effects(test) & IR_LANEWISE && i < test->count; i++) {
        IrInst *operand = ir_arg(test, i);
        if (operand->op == SpvOpPhi && operand->block->continue_target && operand->stamp != stamp)
            operand = ir_phi_value(operand, 0);
        if (!ir_is_constant(operand) && evaluate(module, operand, stamp, MAX_EXPRESSION_DEPTH))
            return true;
    }
    return false;
}

static Body measure_body(IrModule *module, const IrBlock *header, uint32_t stamp)
{
    Body body = {};
    for (uint32_t i = header->order; i < header->merge->order; i++) {
        const IrBlock *block = header->function->blocks.items[i];
        bool is_nested = block != header && (block->merge || block->header != header);
        if (block->loop != header && !block->loop->continue_target->is_dead) {
            body.has_inner_loop = true;
            body.sizes_inner_loop |= ir_branches_to(block->last, block->loop->merge) &&
                                     compares_with_counter(module, block->last, stamp);
        }
        body.leaves_function |= !block->is_dead && !ir_targets_end(block->last);
        body.size += 2 + (block->merge != nullptr);
        body.remaining += is_nested ? 2 + (block->merge != nullptr) : 0;
        for (IrInst *inst = block->first; inst != block->last; inst = inst->next) {
            if (inst->op == IR_DEBUG)
                continue;
            bool is_access = ir_is_chain(inst) || inst->op == SpvOpLoad || inst->op == SpvOpStore;
            bool is_promoted = is_access && becomes_value(module, inst, stamp);
            body.size++;
            body.remaining += !is_promoted && (inst->op != SpvOpPhi || block != header) &&
                              !evaluate(module, inst, stamp, MAX_EXPRESSION_DEPTH);
            body.indexes_array |= is_promoted;
            body.has_variable_offset |= has_variable_offset(inst);
        }
    }
    return body;
}

static uint32_t choose_copies(IrModule *module, Loop *loop, PassUnrollGoal goal)
{
    const IrBlock *header = loop->header;
    uint32_t hints = ir_control_hints(header), stamp;
    bool is_hinted = (goal == PASS_UNROLL_HINTED || goal == PASS_UNROLL_ONLY_HINTED) &&
                     hints & SpvLoopControlUnrollMask;
    bool is_forced = goal == PASS_UNROLL_FOR_LEGALITY;
    if ((!is_forced && hints & SpvLoopControlDontUnrollMask) ||
        (goal == PASS_UNROLL_ONLY_HINTED && !is_hinted))
        return 0;
    uint32_t copies = count_iterations(
        module, loop, is_hinted || is_forced ? MAX_TRIPS + 1 : MAX_SHORT_TRIPS + 1, &stamp);
    if (!copies)
        return 0;
    Body body = measure_body(module, header, stamp);
    loop->size = body.size;
    if (body.size * copies > MAX_UNROLLED_SIZE || module->size > MAX_MODULE_SIZE ||
        (!loop->test && (uint64_t)header->merge->edge_count * copies > MAX_MERGE_EDGES))
        return 0;
    /* Each copy of a body that continues needs a loop of its own, which no break could leave. */
    if (!ir_loop_never_continues(header) && !(is_forced && loop->test == header->last))
        return 0;
    if (is_forced)
        return body.has_variable_offset ? copies : 0;
    /* Copies of a loop that stays a loop gain nothing here, nor do many that may never run. The
     * hint remains, for the driver. */
    bool is_wasteful = body.has_inner_loop || ((!loop->test || body.leaves_function) &&
                                               body.remaining * copies > MAX_UNCERTAIN_SIZE);
    if (is_hinted && (!is_wasteful || body.sizes_inner_loop || body.indexes_array))
        return copies;
    uint32_t trips =
        copies - (header->last->op == SpvOpBranchConditional && header->last != loop->back_edge);
    bool leaves_a_shell = header->merge->edge_count > 1 && trips > 1;
    return body.remaining * trips <= body.size && !leaves_a_shell && !module->is_for_transpiler
               ? copies
               : 0;
}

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
        if (!header->continue_target || header->merge->order > nearest || !has_simple_shape(header))
            continue;
        Loop loop = {header, header->edges[1], .test = only_test(header)};
        loop.copies = choose_copies(module, &loop, goal);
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
