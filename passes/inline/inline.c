/* Replaces calls by the body of the callee.
 *
 * A function with several callers gets its own calls inlined and is tidied once, then copied. One
 * with a single caller is moved there as it is, outermost first, so no code is handled twice. */
#include "passes/inline/inline.h"

#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/clone.h"
#include "ir/debug.h"
#include "ir/edges.h"
#include "ir/memory.h"
#include "ir/notes.h"

enum {
    OPTIONAL_SIZE_LIMIT = 3000000, /* Keeps the result inside SPIR-V's bound on ids. */
    FORCED_SIZE_LIMIT = 6000000,
    MAX_NESTING = 900,
    FUNCTION_WORDS = 12,
    CALL_WORDS = 4,
    ARGUMENT_WORDS = 2, /* One more than it takes, for what folds once it is known. */
};

typedef struct {
    IrModule *module;
    PassInlineGoal goal;
    IrFunction *caller;
    IrInstVector calls; /* A stack. */
    uint32_t
        tail_stamp; /* On a block that follows an inlined body; `map` is its one edge, or null. */
    IrBlock *spare; /* Takes the copy of a body of one block, on its way to the caller. */
    bool knows_all_calls; /* Tidying a callee may have copied some. */
} Inliner;

/* In words, without what only frames it. It counts no further than `limit`. */
static uint64_t size_of(const IrFunction *function, uint64_t limit)
{
    uint64_t size = 0;
    ir_foreach_inst (&function->variables, variable)
        size += 4;
    ir_foreach_in_function (function, inst) {
        if (inst->op == IR_DEBUG || (inst_block->last == inst && !ir_targets_end(inst)))
            continue;
        size += 3 + inst->count + (inst->op >= IR_GLSL_BASE ? 2 : 0);
        /* These are likely to merge with the caller's. */
        if (ir_is_speculatable(inst) && (inst->op == SpvOpLoad || ir_is_chain(inst)))
            size -= 2 + inst->count;
        if (size > limit)
            return size;
    }
    return size;
}

/* Whether one copy for each call is smaller than the calls and the function. */
static bool is_smaller_inlined(const IrFunction *callee)
{
    uint64_t parameters = callee->inst.args[1].ref->count - 1U, calls = callee->use_count;
    if (calls + callee->is_root == 1)
        return true;
    uint64_t saved =
        calls * (CALL_WORDS + parameters * ARGUMENT_WORDS) + FUNCTION_WORDS + 4 * parameters;
    uint64_t limit = saved / (calls + callee->is_root - 1);
    return size_of(callee, limit) <= limit;
}

static bool takes_handles(const IrFunction *function)
{
    ir_foreach_inst (&function->parameters, parameter)
        if (ir_pointee(parameter->type)->flags & IR_HOLDS_HANDLE)
            return true;
    return false;
}

static bool is_worth_inlining(const Inliner *inliner, const IrFunction *callee)
{
    if (ir_word(&callee->inst, 0) & SpvFunctionControlDontInlineMask ||
        inliner->module->size > OPTIONAL_SIZE_LIMIT)
        return false;
    if (inliner->goal == PASS_INLINE_OPAQUE)
        return takes_handles(callee);
    if (inliner->goal != PASS_INLINE_FOR_SIZE)
        return inliner->goal == PASS_INLINE_ALL;
    return is_smaller_inlined(callee);
}

static bool fits_at(const IrFunction *callee, const IrBlock *site)
{
    ir_foreach_block (callee, block) {
        bool ends_invocation =
            !ir_targets_end(block->last) && !block->is_dead && !is_return(block->last);
        if ((site->in_continue && ends_invocation) || site->depth + block->depth > MAX_NESTING)
            return false;
    }
    return true;
}

static bool should_inline(const Inliner *inliner, const IrInst *call)
{
    IrFunction *callee = ir_callee(call);
    if (call->op != SpvOpFunctionCall || !callee->entry || callee->is_recursive)
        return false;
    if (!is_worth_inlining(inliner, callee)) {
        if (!callee->needs_inlining && !call_needs_inlining(inliner->module, call))
            return false;
        inliner->module->is_repaired = true;
        if (inliner->module->size > FORCED_SIZE_LIMIT)
            ir_fail(inliner->module,
                    "legalizing needs %s inlined, which makes the module too large",
                    ir_display_name(inliner->module, &callee->inst));
    }
    merge_returns(inliner->module, callee);
    return fits_at(callee, call->block);
}

/* An initializer runs at each call. */
static void adopt_variable(Inliner *inliner, IrInst *variable, IrInst *call)
{
    ir_insert(&inliner->caller->variables, nullptr, variable);
    if (variable->op != SpvOpVariable || !ir_initializer(variable) ||
        variable->flags & IR_READ_ONLY)
        return;
    IrBuilder builder = ir_builder_before(inliner->module, call);
    ir_build_store(&builder, variable, ir_initializer(variable));
    variable->count = 1;
}

static IrBlockVector take_body(Inliner *inliner, IrFunction *callee, IrInst *call)
{
    unsigned index = 1;
    ir_foreach_inst (&callee->parameters, parameter)
        ir_replace(parameter, ir_arg(call, index++));
    ir_foreach_inst (&callee->variables, variable) {
        ir_remove(variable);
        adopt_variable(inliner, variable, call);
    }
    IrBlockVector body = callee->blocks;
    callee->blocks = (IrBlockVector){};
    callee->entry = nullptr;
    return body;
}

static IrBlockVector copy_body(Inliner *inliner, IrFunction *callee, IrInst *call)
{
    IrModule *module = inliner->module;
    uint32_t stamp = ir_new_stamp(module);
    unsigned index = 1;
    ir_foreach_inst (&callee->parameters, parameter) {
        IrInst *argument = ir_arg(call, index++);
        if (!ir_is_global(argument) && !ir_is_variable(argument))
            argument->flags |= parameter->flags & IR_NON_UNIFORM;
        ir_map(parameter, argument, stamp);
    }
    ir_foreach_inst (&callee->variables, variable) {
        ir_map(variable, ir_copy_inst(module, variable), stamp);
        adopt_variable(inliner, variable->map, call);
    }
    if (is_return(callee->entry->last)) {
        inliner->spare = inliner->spare ? inliner->spare : ir_new_block(module, nullptr);
        inliner->spare->first = inliner->spare->last = nullptr;
        inliner->spare->function = inliner->caller;
        ir_map(&callee->entry->label, &inliner->spare->label, stamp);
    }
    ir_clone_blocks(module, inliner->caller, callee->blocks.items, callee->blocks.count, stamp,
                    false);
    uint32_t count = callee->blocks.count;
    IrBlockVector body = {ir_new(module->scratch, IrBlock *, count), count, count};
    for (uint32_t i = 0; i < count; i++)
        body.items[i] = ir_mapped_block(callee->blocks.items[i], stamp);
    for (uint32_t i = callee->calls.count; i--;) {
        const IrInst *inner = callee->calls.items[i];
        if (!inner->block || inner->op != SpvOpFunctionCall || inner->stamp != stamp)
            continue;
        ir_callee(inner)->use_count++;
        ir_push(module->scratch, inliner->calls, inner->map);
    }
    return body;
}

/* Returns the block with what came before the call, which has no terminator. A block with many
 * calls loses its start from the second on, so that no code is moved twice. */
static IrBlock *split_before(Inliner *inliner, IrInst *call)
{
    IrBlock *block = call->block;
    if (block->label.stamp != inliner->tail_stamp) {
        ir_leave_loop_header(inliner->module, call);
        block = call->block;
        ir_split_block(inliner->module, call);
        return block;
    }
    IrBlock *head = ir_new_block(inliner->module, inliner->caller);
    head->depth = block->depth;
    head->in_continue = block->in_continue;
    while (block->first != call)
        ir_move(head, nullptr, block->first);
    if (block->label.map)
        ir_retarget(block->label.map, block, head);
    return head;
}

static void place_body(Inliner *inliner, IrBlockVector body, IrInst *call)
{
    IrModule *module = inliner->module;
    IrBlock *entry = body.items[0], *exit = nullptr;
    if (ir_has_debug_info(module))
        ir_inline_scopes(module, body, call);
    ir_foreach (body, block)
        if (is_return(block->last))
            exit = block;
    IrInst *result = exit && exit->last->count ? ir_arg(exit->last, 0) : nullptr;
    if (exit && exit == entry) {
        while (entry->first != entry->last)
            ir_move(call->block, call, entry->first);
    } else {
        IrBlock *site = split_before(inliner, call), *tail = call->block;
        ir_foreach (body, block) {
            block->function = inliner->caller;
            block->depth += site->depth;
            block->in_continue |= site->in_continue;
        }
        ir_set_branch(module, site, entry)->location = call->location;
        ir_map(&tail->label, exit ? ir_set_branch(module, exit, tail) : nullptr,
               inliner->tail_stamp);
    }
    if (call->type->op == SpvOpTypeVoid)
        ir_remove(call);
    else
        ir_replace(call, result ? result : ir_undef(module, call->type));
}

static void push_calls(Inliner *inliner, const IrFunction *function)
{
    for (uint32_t i = function->calls.count; i--;)
        ir_push(inliner->module->scratch, inliner->calls, function->calls.items[i]);
}

static void inline_call(Inliner *inliner, IrInst *call)
{
    IrFunction *callee = ir_callee(call);
    inliner->caller->value_count += callee->value_count;
    inliner->knows_all_calls &= callee->is_leaf || !callee->is_visited;
    if (--callee->use_count || callee->is_root) {
        inliner->knows_all_calls &= callee->is_leaf;
        place_body(inliner, copy_body(inliner, callee, call), call);
        return;
    }
    push_calls(inliner, callee);
    place_body(inliner, take_body(inliner, callee, call), call);
}

/* First call first: the copies then lie in memory in the order in which passes walk them. */
static void inline_into(Inliner *inliner, IrFunction *caller)
{
    IrModule *module = inliner->module;
    inliner->caller = caller;
    inliner->knows_all_calls = true;
    ir_update_cfg(module, caller);
    inliner->tail_stamp = ir_new_stamp(module);
    push_calls(inliner, caller);
    caller->calls.count = 0;
    while (inliner->calls.count) {
        IrInst *call = inliner->calls.items[--inliner->calls.count];
        if (call->op == IR_FORWARD || !call->block)
            continue;
        if (should_inline(inliner, call))
            inline_call(inliner, call);
        else
            ir_push(module->arena, caller->calls, call);
    }
    caller->is_leaf = inliner->knows_all_calls && !caller->calls.count;
}

static bool is_always_inlined(PassInlineGoal goal, const IrFunction *function)
{
    return goal == PASS_INLINE_ALL &&
           !(ir_word(&function->inst, 0) & SpvFunctionControlDontInlineMask);
}

void pass_inline(IrModule *module, PassInlineGoal goal, PassTidy *tidy, const void *context)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Inliner inliner = {.module = module, .goal = goal};
    IrFunctionVector order = ir_call_order(module);
    bool inlines_all = true;
    ir_foreach (order, function)
        inlines_all &= is_always_inlined(goal, function);
    ir_foreach (order, function) {
        function->needs_inlining = !inlines_all && function_needs_inlining(function);
        function->is_visited = function->is_root || function->use_count > 1;
        if (!function->is_visited || !function->entry)
            continue;
        inline_into(&inliner, function);
        if (!function->is_root && (goal != PASS_INLINE_FOR_LEGALITY || function->needs_inlining)) {
            merge_returns(module, function);
            tidy(module, function, context);
        }
    }
    /* Those whose one call has stayed a call. */
    for (uint32_t i = order.count; i--;)
        if (!order.items[i]->is_visited && order.items[i]->entry)
            inline_into(&inliner, order.items[i]);
    ir_arena_release(module->scratch, mark);
}
