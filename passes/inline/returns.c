/* Gives a function one return, using plain selections wherever they will do.
 *
 *   if (c) return a;  rest;        =>   if (c) result = a; else { rest; }
 *   while (..) { return a; } rest; =>   while (..) { result = a; done = true; break; }
 *                                       if (!done) { rest; }
 *
 * The second form also serves a selection that several paths leave normally. */
#include "ir/cfg.h"
#include "ir/debug.h"
#include "ir/demote.h"
#include "ir/edges.h"
#include "passes/inline/inline.h"

/* Each selection with a return nests the rest of the function one level deeper. */
enum { MAX_GUARDS = 100 };

/* A chain of blocks at one level. Where it reaches `end` or returns, it must go to `tail`. */
typedef struct {
    IrBlock *start, *end, *tail;
} Region;

typedef struct {
    IrModule *module;
    IrFunction *function;
    IrInst *result, *done;
    IR_VECTOR(Region) regions;
    uint32_t stamp; /* On the label of each construct that holds a return. */
    bool has_new_paths;
} Returns;

static bool holds_return(const Returns *returns, const IrBlock *header)
{
    return header->label.stamp == returns->stamp;
}

/* The construct that a return in this block breaks out of first; null if there is none. */
static IrBlock *construct_to_break(const IrBlock *block)
{
    return block->header && block->header->loop ? block->header->loop : block->breaks;
}

/* Returns whether selections alone can express the returns. */
static bool mark_constructs(Returns *returns)
{
    returns->stamp = ir_new_stamp(returns->module);
    unsigned guards = 0;
    bool is_tangled = false;
    ir_foreach_block (returns->function, block) {
        if (!is_return(block->last))
            continue;
        for (IrBlock *at = block->header; at && !holds_return(returns, at); at = at->header) {
            at->label.stamp = returns->stamp;
            guards += !at->breaks;
            is_tangled |=
                !at->breaks && at->has_exits && !at->continue_target && !ir_is_switch_header(at);
        }
    }
    return guards <= MAX_GUARDS && !is_tangled;
}

static void wrap_in_loop(IrModule *module, IrFunction *function)
{
    IrBlock *entry = ir_new_block(module, function), *loop = ir_new_block(module, function);
    loop->merge = ir_new_block(module, function);
    loop->continue_target = ir_new_block(module, function);
    ir_foreach_inst (function->entry, inst)
        if (ir_is_debug_definition(inst))
            ir_move(entry, nullptr, inst);
    ir_set_branch(module, entry, loop);
    ir_set_branch(module, loop, function->entry);
    ir_set_branch(module, loop->continue_target, loop);
    ir_set_terminator(module, loop->merge, SpvOpUnreachable, 0, nullptr);
    function->entry = entry;
    ir_update_cfg(module, function);
}

static void replace_return(Returns *returns, IrBlock *block, IrBlock *target)
{
    IrModule *module = returns->module;
    IrBuilder builder = ir_builder_before(module, block->last);
    if (block->last->op == SpvOpReturnValue)
        ir_build_store(&builder, returns->result, ir_arg(block->last, 0));
    ir_build_store(&builder, returns->done, ir_constant(module, ir_bool_type(module), true));
    ir_set_branch(module, block, target);
}

/* Puts a new merge block before the construct's old one, for a test of `done`. */
static void add_checkpoint(Returns *returns, IrBlock *header)
{
    IrModule *module = returns->module;
    IrBlock *merge = header->merge, *checkpoint = ir_new_block(module, returns->function);
    ir_foreach_phi (merge, phi)
        ir_demote_phi(module, phi);
    for (unsigned i = 0; i < merge->edge_count; i++)
        if (merge->edges[i]->block->order < merge->order)
            ir_retarget(merge->edges[i], merge, checkpoint);
    ir_set_branch(module, checkpoint, merge)->location = header->last->location;
    header->merge = checkpoint;
    returns->has_new_paths = true;
}

/* Returns the block that follows the checkpoint, or null if only returns lead to it. */
static IrBlock *leave_if_done(Returns *returns, IrBlock *checkpoint, IrBlock *target)
{
    IrBlock *rest = ir_target(checkpoint->last, 0);
    if (rest->is_dead) {
        ir_set_branch(returns->module, checkpoint, target);
        return nullptr;
    }
    IrBuilder builder = ir_builder_before(returns->module, checkpoint->last);
    ir_set_conditional(returns->module, checkpoint, ir_build_load(&builder, returns->done), target,
                       rest);
    return rest;
}

static void turn_returns_into_breaks(Returns *returns)
{
    ir_foreach_block (returns->function, block) {
        IrBlock *outer = construct_to_break(block);
        if (outer && is_return(block->last))
            replace_return(returns, block, outer->merge);
        if (!holds_return(returns, block) ||
            !(block->continue_target || (ir_is_switch_header(block) && !block->loop)))
            continue;
        add_checkpoint(returns, block);
        if (outer)
            leave_if_done(returns, block->merge, outer->merge);
    }
}

static IrBlock *new_tail(Returns *returns, IrBlock *header, IrBlock *tail)
{
    header->merge = ir_new_block(returns->module, returns->function);
    ir_set_branch(returns->module, header->merge, tail)->location = header->last->location;
    return header->merge;
}

static void add_arms(Returns *returns, const IrBlock *header, IrBlock *end)
{
    for (unsigned i = 1; i < 3; i++) {
        IrBlock *arm = ir_target(header->last, i);
        if (arm != end && (i == 1 || arm != ir_target(header->last, 1)))
            ir_push(returns->module->scratch, returns->regions, (Region){arm, end, header->merge});
    }
}

static void rewrite_construct(Returns *returns, IrBlock *header, Region region)
{
    if (!header->continue_target && !ir_is_switch_header(header)) {
        if (header->merge->edge_count <= 1) {
            new_tail(returns, header, region.tail);
            add_arms(returns, header, region.end);
            return;
        }
        add_checkpoint(returns, header);
        add_arms(returns, header, header->merge);
    }
    IrBlock *checkpoint = header->merge;
    if (!ir_target(checkpoint->last, 0)->is_dead)
        region.tail = new_tail(returns, checkpoint, region.tail);
    region.start = leave_if_done(returns, checkpoint, region.tail);
    if (region.start)
        ir_push(returns->module->scratch, returns->regions, region);
}

static void rewrite_region(Returns *returns, Region region)
{
    IrBlock *block = region.start;
    while (!holds_return(returns, block)) {
        if (block->merge) {
            block = block->merge;
        } else if (block->last->op != SpvOpBranch) {
            if (is_return(block->last))
                replace_return(returns, block, region.tail);
            return;
        } else if (ir_target(block->last, 0) == region.end) {
            ir_retarget(block->last, region.end, region.tail);
            return;
        } else {
            block = ir_target(block->last, 0);
        }
    }
    rewrite_construct(returns, block, region);
}

/* The variables start anew at each call, which keeps them out of the caller's loops. */
static IrBlock *add_exit(Returns *returns)
{
    IrModule *module = returns->module;
    IrFunction *function = returns->function;
    IrBlock *exit = ir_new_block(module, function);
    IrInst *type = function->inst.type,
           *last = ir_set_terminator(module, exit, SpvOpReturn, 0, nullptr);
    last->location = function->blocks.items[function->blocks.count - 1]->last->location;
    IrBuilder builder = ir_builder_before(module, ir_first_after_phis(function->entry));
    returns->done = ir_new_variable(module, function, ir_bool_type(module));
    ir_build_store(&builder, returns->done, ir_null(module, ir_bool_type(module)));
    if (type->op == SpvOpTypeVoid)
        return exit;
    returns->result = ir_new_variable(module, function, type);
    returns->result->flags = function->inst.flags & IR_RELAXED;
    ir_build_store(&builder, returns->result, ir_undef(module, type));
    builder = ir_builder_before(module, last);
    ir_set_terminator(module, exit, SpvOpReturnValue,
                      IR_ARGS({ir_build_load(&builder, returns->result)}));
    return exit;
}

void merge_returns(IrModule *module, IrFunction *function)
{
    ir_update_cfg(module, function);
    unsigned count = 0;
    ir_foreach_block (function, block)
        count += is_return(block->last) ? 1 + (block->header != nullptr) : 0;
    if (count <= 1)
        return;
    module->edits++;
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Returns returns = {.module = module, .function = function};
    bool is_structured = module->is_shader && !function->is_unstructured;
    if (is_structured && !mark_constructs(&returns)) {
        wrap_in_loop(module, function);
        mark_constructs(&returns);
    }
    IrBlock *exit = add_exit(&returns);
    if (is_structured) {
        turn_returns_into_breaks(&returns);
        ir_push(module->scratch, returns.regions, (Region){function->entry, nullptr, exit});
    } else {
        ir_foreach_block (function, block)
            if (is_return(block->last))
                replace_return(&returns, block, exit);
    }
    while (returns.regions.count)
        rewrite_region(&returns, returns.regions.items[--returns.regions.count]);
    if (returns.has_new_paths)
        ir_repair_dominance(module, function);
    ir_update_cfg(module, function);
    ir_arena_release(module->scratch, mark);
}
