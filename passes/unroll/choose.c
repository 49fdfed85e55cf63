/* Finds the trip count of a loop by letting the folder run its exit tests, and decides whether
 * unrolling it pays. */
#include "ir/cfg.h"
#include "ir/edges.h"
#include "ir/fold/fold.h"
#include "passes/legalize/legalize.h"
#include "passes/unroll/loops.h"

enum {
    MAX_TRIPS = 65536,
    MAX_SHORT_TRIPS = 16, /* Without a hint. */
    MAX_UNROLLED_SIZE = 1000000,
    MAX_UNCERTAIN_SIZE = 1000, /* Unrolled, of a loop that may be left early. */
    MAX_MERGE_EDGES = 16000,
    MAX_EXIT_TESTS = 8,
    MAX_EXPRESSION_DEPTH = 16,
    MAX_MODULE_SIZE = 3000000,
};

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

Loop plan_unrolling(IrModule *module, IrBlock *header, PassUnrollGoal goal)
{
    if (!has_simple_shape(header))
        return (Loop){};
    Loop loop = {header, header->edges[1], .test = only_test(header)};
    loop.copies = choose_copies(module, &loop, goal);
    return loop;
}
