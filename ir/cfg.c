#include "ir/cfg.h"

#include "ir/constants.h"
#include "ir/edges.h"
#include "ir/notes.h"

enum { MAX_NESTING = 4096 };

/* The order of a block that the search has found, but that has no place in the function. */
static constexpr uint32_t UNPLACED = UINT32_MAX;
static constexpr uint32_t LEFT_OUT = UINT32_MAX - 1;

[[noreturn]] static void fail_structure(IrModule *module, IrFunction *function,
                                        const IrBlock *block)
{
    ir_fail(module, "the control flow of function %s is not structured at block %%%u",
            ir_display_name(module, &function->inst), block->label.id);
}

static IR_INLINE void enter(IrModule *module, IrBlockVector *stack, IrBlock *block, uint32_t visit)
{
    __builtin_prefetch(block->last);
    block->visit = visit;
    block->order = 0; /* Counts the successors taken, during the search. */
    block->is_dead = true;
    block->merge_of = block->continue_of = block->dominator = nullptr;
    block->has_exits = false;
    block->edge_count = block->tree_size = 0;
    ir_push(module->scratch, *stack, block);
}

/* The merge block comes first and the targets last to first, so that in reverse postorder each
 * construct is contiguous, with its continue construct at the end. */
static IrBlock *next_successor(IrBlock *block, uint32_t visit)
{
    if (block->merge && block->merge->visit != visit)
        return block->merge;
    if (block->continue_target && block->continue_target->visit != visit)
        return block->continue_target;
    const IrInst *last = block->last;
    if (last->op == SpvOpBranch)
        return ir_target(last, 0)->visit != visit ? ir_target(last, 0) : nullptr;
    unsigned end = ir_targets_end(last), first = ir_targets_first(last);
    while (first + block->order < end) {
        IrBlock *target = ir_target(last, end - 1 - block->order);
        block->order += ir_targets_step(last);
        if (target->visit != visit)
            return target;
    }
    return nullptr;
}

static IR_INLINE IrBlock *pop_block(IrBlockVector *stack)
{
    uint32_t count = --stack->count;
    if (IR_RARELY(count > IR_CACHED_BLOCKS))
        ir_fetch_ahead(stack->items[count - 2 * IR_LOOKAHEAD], stack->items[count - IR_LOOKAHEAD]);
    return stack->items[count];
}

static IrBlockVector find_postorder(IrModule *module, IrFunction *function)
{
    IrBlockVector stack = {}, postorder = {};
    ir_reserve(module->scratch, stack, function->blocks.count + 8);
    ir_reserve(module->scratch, postorder, function->blocks.count + 8);
    uint32_t visit = ir_new_stamp(module);
    enter(module, &stack, function->entry, visit);
    while (stack.count) {
        IrBlock *block = stack.items[stack.count - 1];
        for (IrBlock *next; (next = next_successor(block, visit)); block = next)
            enter(module, &stack, next, visit);
        pop_block(&stack);
        block->order = UNPLACED;
        ir_push(module->scratch, postorder, block);
    }
    return postorder;
}

/* A continue construct may not hold OpUnreachable, so there a dead block branches onward. */
static IR_NO_INLINE void empty_dead_block(IrModule *module, IrBlock *block)
{
    const IrInst *last = block->last;
    module->edits += block->first != last || block->merge;
    while (block->first != block->last)
        ir_remove(block->first);
    IrBlock *header = block->header, *onward = block->continue_of;
    if (!onward && block->in_continue) {
        onward = header->continue_target ? header->continue_target : header->merge;
        if (onward == header->continue_target && onward->order < block->order)
            onward = header;
    }
    ir_dissolve(block);
    module->edits += onward ? last->op != SpvOpBranch || ir_target(last, 0) != onward
                            : last->op != SpvOpUnreachable;
    if (onward)
        ir_rewrite(module, block->last, SpvOpBranch, IR_ARGS({&onward->label}));
    else
        ir_rewrite(module, block->last, SpvOpUnreachable, 0, nullptr);
}

static void nest(IrBlock *block, IrBlock *open)
{
    block->header = open;
    block->depth = open ? open->depth + 1 : 0;
    block->loop = open ? open->loop : nullptr;
    block->breaks = nullptr;
    block->in_continue = block->continue_of || (block->continue_target == block && !block->is_dead);
    if (!open)
        return;
    block->breaks = open->continue_target || ir_is_switch_header(open) ? open : open->breaks;
    block->in_continue |=
        open->in_continue || (open->continue_target && open->continue_target->order < block->order);
}

static void open_construct(IrModule *module, IrFunction *function, IrBlock *header)
{
    IrBlock *merge = header->merge, *continue_target = header->continue_target;
    unsigned op = header->last->op;
    if (header->depth >= MAX_NESTING)
        ir_fail(module, "function %s nests more than %d levels of control flow",
                ir_display_name(module, &function->inst), MAX_NESTING);
    if (merge->merge_of || merge->order != UNPLACED ||
        (op != SpvOpBranchConditional && op != (continue_target ? SpvOpBranch : SpvOpSwitch)))
        fail_structure(module, function, header);
    merge->merge_of = header;
    if (!continue_target)
        return;
    if (continue_target->continue_of || continue_target == merge ||
        (continue_target != header && continue_target->order != UNPLACED))
        fail_structure(module, function, header);
    continue_target->continue_of = header;
    header->loop = header;
}

bool ir_is_structured_exit(const IrBlock *block, const IrBlock *target)
{
    /* Since the last update, a construct may have been dissolved and its header reused. */
    const IrBlock *loop = block->loop;
    if (loop && loop->continue_target &&
        (target == loop->merge || target == loop->continue_target || target == loop))
        return true;
    return block->breaks && !block->continue_target && target == block->breaks->merge &&
           target->merge_of && ir_is_switch_header(target->merge_of);
}

/* Returns whether the edge is a break, a continue or a back edge. */
static bool note_exit(IrFunction *function, const IrBlock *block, const IrBlock *target)
{
    if (target->order <= block->order && target != block->loop)
        function->is_unstructured = true;
    IrBlock *owner = target->merge_of ? target->merge_of : target->continue_of;
    if (!owner || !ir_is_structured_exit(block, target))
        return target == block->loop;
    if (block->last->op != SpvOpBranch || (owner != block->header && owner != block))
        owner->has_exits = true;
    return true;
}

/* A choice of targets that neither a selection nor an exit accounts for. */
static void note_loose_branch(IrFunction *function, IrBlock *block)
{
    if (block->continue_target)
        block->has_exits = true;
    else if (!block->merge && block->header)
        block->header->has_exits = true;
    else if (!block->merge)
        function->is_unstructured = true;
}

static IR_NO_INLINE void grow_edges(IrModule *module, IrBlock *block)
{
    IrInst **edges = ir_allocate_raw(module->arena, sizeof *edges * 2 * block->edge_count);
    block->edges = memcpy(edges, block->edges, block->edge_count * sizeof *edges);
    block->edge_capacity = 2 * block->edge_count;
}

static inline void add_edge(IrModule *module, IrBlock *target, IrInst *edge)
{
    if (target->edge_count && target->edges[target->edge_count - 1] == edge)
        return;
    if (IR_RARELY(target->edge_count == target->edge_capacity))
        grow_edges(module, target);
    target->edges[target->edge_count++] = edge;
}

static void add_edges(IrModule *module, IrFunction *function, IrBlock *block)
{
    IrInst *last = block->last;
    bool exits = block->is_dead;
    ir_foreach_target (last, i) {
        IrBlock *target = ir_target(last, i);
        add_edge(module, target, last);
        if (block->is_dead)
            continue;
        if ((target->is_dead && target->order != UNPLACED) || target == function->entry)
            fail_structure(module, function, target);
        target->is_dead = false;
        exits |= note_exit(function, block, target);
    }
    if (!exits && (last->op == SpvOpBranchConditional || last->op == SpvOpSwitch))
        note_loose_branch(function, block);
    /* Arms that join before their merge block. */
    if (block->edge_count > 1 && block->header && !block->merge_of && !block->continue_of &&
        !block->continue_target && !ir_is_switch_header(block->header))
        block->header->has_exits = true;
}

static IrBlock *common_dominator(IrBlock *a, IrBlock *b)
{
    while (a != b) {
        while (a->order > b->order)
            a = a->dominator;
        while (b->order > a->order)
            b = b->dominator;
    }
    return a;
}

/* Going from the last edge to the first, the result only climbs: long chains stay linear. */
static inline IrBlock *find_dominator(const IrFunction *function, const IrBlock *block)
{
    if (block->is_dead)
        return block->merge_of ? block->merge_of : block->continue_of;
    if (block->edge_count == 1)
        return block->edges[0]->block;
    IrBlock *dominator = nullptr;
    for (unsigned i = block->edge_count; i--;) {
        IrBlock *source = block->edges[i]->block;
        if (!source->is_dead && (source->dominator || source == function->entry))
            dominator = dominator ? common_dominator(dominator, source) : source;
    }
    return dominator;
}

/* Only a kernel may enter a construct past its header: there, merge instructions are mere hints. */
static void check_entry(IrModule *module, IrFunction *function, const IrBlock *block)
{
    const IrBlock *header =
        block->merge_of && !block->continue_of ? block->merge_of : block->header;
    if (!header || block->dominator->order >= header->order)
        return;
    if (module->is_shader)
        fail_structure(module, function, block);
    function->is_unstructured = true;
}

/* All forward edges of a block are known when it takes its place. */
static void place_blocks(IrModule *module, IrFunction *function, IrBlockVector postorder)
{
    if (function->blocks.capacity < postorder.count)
        ir_reserve(module->arena, function->blocks, postorder.count + postorder.count / 4);
    function->blocks.count = 0;
    function->entry->is_dead = function->is_unstructured = false;
    IrBlock *open = nullptr;
    while (postorder.count) {
        IrBlock *block = pop_block(&postorder);
        if (block->is_dead && !block->merge_of && !block->continue_of) {
            block->order = LEFT_OUT;
            continue;
        }
        if (block->merge_of) {
            if (block->merge_of != open)
                fail_structure(module, function, block);
            open = open->header;
        }
        if (block->continue_of && block->continue_of != open)
            fail_structure(module, function, block);
        block->function = function;
        block->order = function->blocks.count;
        function->blocks.items[function->blocks.count++] = block;
        nest(block, open);
        block->dominator = find_dominator(function, block);
        check_entry(module, function, block);
        if (block->is_dead) {
            empty_dead_block(module, block);
        } else if (block->merge) {
            open_construct(module, function, block);
            open = block;
        }
        add_edges(module, function, block);
    }
}

/* Back edges matter only where a loop can be entered other than through its header. */
static void refine_dominators(const IrFunction *function)
{
    for (bool changed = function->is_unstructured; changed;) {
        changed = false;
        ir_foreach_block (function, block) {
            IrBlock *dominator = find_dominator(function, block);
            changed |= dominator != block->dominator;
            block->dominator = dominator;
        }
    }
}

static bool phi_is_tidy(const IrInst *phi, const IrBlock *block)
{
    if (ir_phi_count(phi) != block->edge_count)
        return false;
    for (unsigned i = 0; i < block->edge_count; i++)
        if (ir_phi_edge(phi, i) != block->edges[i] ||
            (block->edges[i]->block->is_dead && ir_phi_value(phi, i)->op != SpvOpUndef))
            return false;
    return true;
}

/* `values` is room for one value for each block. */
static IR_NO_INLINE void tidy_phi(IrModule *module, IrInst *phi, const IrBlock *block,
                                  IrInst **values)
{
    const IrBlockVector *blocks = &block->function->blocks;
    for (unsigned i = 0; i < block->edge_count; i++)
        values[block->edges[i]->block->order] = nullptr;
    for (unsigned i = 0; i < ir_phi_count(phi); i++) {
        const IrBlock *source = ir_phi_edge(phi, i)->block;
        if (source && source->order < blocks->count && blocks->items[source->order] == source &&
            !source->is_dead)
            values[source->order] = ir_phi_value(phi, i);
    }
    ir_resize(module, phi, 2 * block->edge_count);
    for (size_t i = 0; i < block->edge_count; i++) {
        IrInst *value = values[block->edges[i]->block->order];
        phi->args[2 * i].ref = value ? value : ir_undef(module, phi->type);
        phi->args[2 * i + 1].ref = block->edges[i];
    }
}

static void number_tree_and_tidy_phis(IrModule *module, const IrFunction *function)
{
    IrBlock **blocks = function->blocks.items;
    uint32_t count = function->blocks.count;
    for (uint32_t i = count; --i;)
        blocks[i]->dominator->tree_size += ++blocks[i]->tree_size;
    blocks[0]->tree_size++;
    IrInst **values = ir_allocate_raw(module->scratch, count * sizeof(IrInst *));
    uint32_t *next_index = ir_allocate_raw(module->scratch, count * sizeof *next_index);
    for (uint32_t i = 0; ir_has_block(&function->blocks, i); i++) {
        IrBlock *block = blocks[i];
        block->tree_index = i ? next_index[block->dominator->order] : 0;
        if (i)
            next_index[block->dominator->order] += block->tree_size;
        next_index[i] = block->tree_index + 1;
        ir_foreach_phi (block, phi)
            if (!phi_is_tidy(phi, block))
                tidy_phi(module, phi, block, values);
    }
}

void ir_update_cfg(IrModule *module, IrFunction *function)
{
    if (function->cfg == IR_CFG_CURRENT || !function->entry)
        return;
    IrArenaMark mark = ir_arena_mark(module->scratch);
    /* Those that are left out dominate nothing. */
    ir_foreach_block (function, block)
        block->tree_size = 0;
    uint32_t old_count = function->blocks.count;
    place_blocks(module, function, find_postorder(module, function));
    module->edits += function->blocks.count != old_count;
    refine_dominators(function);
    number_tree_and_tidy_phis(module, function);
    function->cfg = IR_CFG_CURRENT;
    function->uses_stamp = 0;
    ir_arena_release(module->scratch, mark);
}

void ir_update_all_cfgs(IrModule *module)
{
    ir_foreach (module->functions, function)
        ir_update_cfg(module, function);
}

void ir_update_stale_cfgs(IrModule *module)
{
    ir_foreach (module->functions, function)
        if (function->cfg == IR_CFG_STALE)
            ir_update_cfg(module, function);
}
