/* Moves each consumer of a pick into a branch on its tag, with one copy for each candidate.
 *
 *   x = fetch(pick(tag, a, b));   =>   if (tag == 0) x = fetch(a); else x = fetch(b);
 *
 * Neighbouring consumers with the same tag share one branch. */
#include "ir/cfg.h"
#include "ir/clone.h"
#include "ir/edges.h"
#include "ir/memory.h"
#include "passes/legalize/legalize.h"

enum { MAX_DISTANCE = 48, MAX_BYSTANDERS = 4, MAX_CONSUMERS_IN_BLOCK = 64, MAX_IDS = 6000000 };

typedef struct {
    IrModule *module;
    IrInstVector pending;
    const IrInst *pick;
    IrInstVector members; /* What moves into the arms. */
    IrBlock *head, *tail;
    IrInst **phis; /* For each member. */
} Sinker;

static IrInst *candidate_for(const IrInst *pick, IrInst *outcome)
{
    uint64_t number = 0;
    if (pick->count == 1)
        return outcome;
    ir_scalar_bits(outcome, &number);
    if (number + 1 < pick->count && ir_arg(pick, number + 1)->op != SpvOpUndef)
        return ir_arg(pick, number + 1);
    /* This pick is undefined for that tag, so any candidate will do. */
    unsigned index = 1;
    while (index + 1 < pick->count && ir_arg(pick, index)->op == SpvOpUndef)
        index++;
    return ir_arg(pick, index);
}

static IrInst *specialize_inst(const IrBuilder *builder, const IrInst *inst, const IrInst *tag,
                               IrInst *outcome, uint32_t stamp)
{
    IrInst *copy = copy_for_use(builder->module, inst);
    ir_foreach_id (copy, i)
        copy->args[i].ref = specialize(builder, ir_arg(copy, i), tag, outcome, stamp);
    IrBuilder here = *builder;
    here.location = inst->location;
    return ir_emit(&here, copy);
}

IrInst *specialize(const IrBuilder *builder, IrInst *value, const IrInst *tag, IrInst *outcome,
                   uint32_t stamp)
{
    if (value->stamp == stamp || !is_derived(value))
        return ir_mapped(value, stamp);
    IrInst *result;
    if (value->op == IR_PICK && ir_arg(value, 0) == tag &&
        (value->count > 1) == ir_is_constant(outcome)) {
        result = specialize(builder, candidate_for(value, outcome), tag, outcome, stamp);
        if (!ir_is_global(result) && result->op != SpvOpVariable)
            result->flags |= value->flags & IR_NON_UNIFORM;
    } else {
        result = specialize_inst(builder, value, tag, outcome, stamp);
    }
    ir_map(value, result, stamp);
    return result;
}

static bool has_same_tag(const IrInst *pick, const void *other)
{
    return ir_arg(pick, 0) == ir_arg(other, 0) &&
           (pick->count > 1) == (((const IrInst *)other)->count > 1);
}

static bool uses_stamped(const IrInst *inst, uint32_t stamp, unsigned type_flags)
{
    ir_foreach_id (inst, i)
        if (ir_arg(inst, i)->stamp == stamp &&
            (ir_arg(inst, i)->type->flags & type_flags) == type_flags)
            return true;
    return false;
}

static bool may_be_copied(const IrInst *inst)
{
    unsigned effects = ir_effects(inst);
    return !(effects & IR_CONVERGENT) && !(inst->type->flags & IR_OPAQUE) &&
           (effects & IR_MERGEABLE || inst->op == SpvOpLoad || inst->op == SpvOpStore);
}

/* What lies between two consumers moves ahead of the branch if it can, or else into the arms. */
static void gather_members(Sinker *sinker, IrInst *first)
{
    uint32_t dependent = first->stamp = ir_new_stamp(sinker->module), kept = 1;
    unsigned bystanders = 0, distance = 0;
    sinker->members.count = 0;
    ir_push(sinker->module->scratch, sinker->members, first);
    for (IrInst *inst = first->next, *next; inst->next && distance++ < MAX_DISTANCE; inst = next) {
        next = inst->next;
        if (inst->op == IR_DEBUG)
            continue;
        bool is_consumer = !is_derived(inst) && find_pick(inst, has_same_tag, sinker->pick);
        bool is_pure = is_derived(inst) || ir_is_read_only_load(inst) ||
                       (ir_effects(inst) & (IR_MERGEABLE | IR_CONVERGENT)) == IR_MERGEABLE;
        if (!is_consumer && is_pure && !uses_stamped(inst, dependent, 0)) {
            ir_move(first->block, first, inst);
            continue;
        }
        inst->stamp = dependent;
        if (is_derived(inst))
            continue;
        /* A 16-bit value that is only for storage is best converted in the arm. */
        bool is_needed = is_consumer || uses_stamped(inst, dependent, IR_STORAGE_ONLY);
        if (!is_needed && (!may_be_copied(inst) || ++bystanders > MAX_BYSTANDERS))
            break;
        ir_push(sinker->module->scratch, sinker->members, inst);
        if (is_needed) {
            kept = sinker->members.count;
            bystanders = distance = 0;
        }
    }
    sinker->members.count = kept;
}

/* Such a value cannot pass through a phi, but its 32-bit form can. */
static IrInst *type_for_phi(IrModule *module, IrInst *type)
{
    const IrInst *lane = ir_lane_type(type);
    if (!(type->flags & IR_STORAGE_ONLY) || !ir_is_scalar(lane))
        return type;
    IrOperand args[] = {{.word = 32}, {.word = lane->op == SpvOpTypeInt && ir_word(lane, 1)}};
    IrInst *wide = ir_intern(module, lane->op, &ir_no_type, 1 + (lane->op == SpvOpTypeInt), args);
    return ir_vector_type(module, wide, ir_lane_count(type));
}

static IrInst *change_width(const IrBuilder *builder, IrInst *value, IrInst *type)
{
    if (value->type == type)
        return value;
    const IrInst *lane = ir_lane_type(type);
    unsigned integer_op =
        lane->op == SpvOpTypeInt && ir_word(lane, 1) ? SpvOpSConvert : SpvOpUConvert;
    return ir_build(builder, lane->op == SpvOpTypeInt ? integer_op : SpvOpFConvert, type,
                    IR_ARGS({value}));
}

static IrBlock *add_arm(Sinker *sinker, IrInst *outcome)
{
    IrModule *module = sinker->module;
    IrBlock *arm = ir_new_block(module, sinker->head->function);
    IrInst *edge = ir_set_branch(module, arm, sinker->tail);
    edge->location = sinker->members.items[0]->location;
    IrBuilder builder = ir_builder_before(module, edge);
    uint32_t stamp = ir_new_stamp(module);
    for (uint32_t i = 0; i < sinker->members.count; i++) {
        IrInst *member = sinker->members.items[i];
        IrInst *copy = specialize_inst(&builder, member, ir_arg(sinker->pick, 0), outcome, stamp);
        ir_map(member, copy, stamp);
        if (sinker->phis[i])
            ir_phi_append(sinker->phis[i], change_width(&builder, copy, sinker->phis[i]->type),
                          edge);
        ir_push(module->scratch, sinker->pending, copy);
    }
    return arm;
}

static void branch_on_tag(Sinker *sinker)
{
    IrModule *module = sinker->module;
    const IrInst *pick = sinker->pick;
    IrOperand *args = ir_new(module->scratch, IrOperand, 2 * pick->count);
    unsigned count = 2;
    for (unsigned i = 1; i < pick->count; i++) {
        if (ir_arg(pick, i)->op == SpvOpUndef && (count > 2 || i + 1 < pick->count))
            continue;
        args[count++].word = i - 1;
        args[count++].ref = &add_arm(sinker, ir_uint_constant(module, i - 1))->label;
    }
    /* The last candidate is the default. */
    args[0].ref = ir_arg(pick, 0);
    args[1] = args[count - 1];
    count -= 2;
    IrBuilder builder = ir_builder_before(module, sinker->head->last);
    builder.folds = IR_FOLD_ALL;
    if (count == 2)
        ir_set_branch(module, sinker->head, args[1].ref->block);
    else if (count == 4)
        ir_set_conditional(module, sinker->head, ir_build_is(&builder, args[0].ref, args[2].word),
                           args[3].ref->block, args[1].ref->block);
    else
        ir_set_terminator(module, sinker->head, SpvOpSwitch, count, args);
    sinker->head->merge = count == 2 ? nullptr : sinker->tail;
}

/* for (i = 0;; i++) if (i == tag) { consume(i); break; } */
static void count_up_to_tag(Sinker *sinker)
{
    IrModule *module = sinker->module;
    IrInst *tag = ir_arg(sinker->pick, 0);
    IrBlock *loop = ir_new_block(module, sinker->head->function);
    IrBlock *latch = ir_new_block(module, sinker->head->function);
    loop->merge = sinker->tail;
    loop->continue_target = latch;
    IrBuilder at_test = ir_builder_before(module, ir_set_branch(module, loop, latch));
    IrBuilder at_latch = ir_builder_before(module, ir_set_branch(module, latch, loop));
    IrInst *counter = ir_new_phi(module, loop, tag->type, 2);
    ir_phi_append(counter, ir_null(module, tag->type), ir_set_branch(module, sinker->head, loop));
    ir_phi_append(counter,
                  ir_build(&at_latch, SpvOpIAdd, tag->type,
                           IR_ARGS({counter}, {ir_constant(module, tag->type, 1)})),
                  latch->last);
    /* Not an equality, from which a driver would conclude that it may use the tag after all. */
    IrInst *is_reached =
        ir_build(&at_test, SpvOpUGreaterThanEqual, ir_bool_type(module), IR_ARGS({counter}, {tag}));
    ir_set_conditional(module, loop, is_reached, add_arm(sinker, counter), latch);
}

static void replace_members(const Sinker *sinker)
{
    for (uint32_t i = 0; i < sinker->members.count; i++) {
        IrInst *member = sinker->members.items[i];
        IrBuilder builder = ir_builder_before(sinker->module, member);
        if (sinker->phis[i])
            ir_replace(member, change_width(&builder, sinker->phis[i], member->type));
        else
            ir_remove(member);
    }
}

static void sink(Sinker *sinker, IrInst *consumer)
{
    IrModule *module = sinker->module;
    if (consumer->type->flags & IR_OPAQUE || ir_effects(consumer) & IR_TERMINATOR ||
        (consumer->op == SpvOpStore && ir_store_value(consumer)->type->flags & IR_OPAQUE))
        fail_to_repair(module, consumer, "it is chosen at run time, and then stored or passed on");
    if (module->next_id > MAX_IDS)
        fail_to_repair(module, consumer, "its candidates would make the module too large");
    ir_leave_loop_header(module, consumer);
    gather_members(sinker, consumer);
    sinker->head = consumer->block;
    sinker->tail = ir_split_block(module, consumer);
    ir_set_branch(module, sinker->head, sinker->tail)->location = consumer->location;
    sinker->phis = ir_new(module->scratch, IrInst *, sinker->members.count);
    for (uint32_t i = 0; i < sinker->members.count; i++) {
        IrInst *member = sinker->members.items[i];
        if (member->type == &ir_no_type || member->type->op == SpvOpTypeVoid)
            continue;
        sinker->phis[i] = ir_new_phi(module, sinker->tail, type_for_phi(module, member->type),
                                     sinker->pick->count);
        sinker->phis[i]->flags = member->flags & IR_RELAXED;
    }
    if (sinker->pick->count == 1)
        count_up_to_tag(sinker);
    else
        branch_on_tag(sinker);
    replace_members(sinker);
}

/* Each branch moves the rest of its block, so long blocks are first cut up from the end. */
static void shorten_blocks(IrModule *module, IrInstVector consumers)
{
    for (uint32_t i = consumers.count; i > MAX_CONSUMERS_IN_BLOCK; i -= MAX_CONSUMERS_IN_BLOCK) {
        IrInst *consumer = consumers.items[i - 1];
        if (consumer->block != consumers.items[i - 1 - MAX_CONSUMERS_IN_BLOCK]->block ||
            consumer->op == SpvOpPhi)
            continue;
        ir_leave_loop_header(module, consumer);
        IrBlock *head = consumer->block;
        ir_set_branch(module, head, ir_split_block(module, consumer));
    }
}

void sink_consumers(IrModule *module, IrFunction *function)
{
    ir_update_cfg(module, function);
    IrArenaMark mark = ir_arena_mark(module->scratch);
    hoist_derivatives(module, function, ir_find_uniformity(module, function));
    Sinker sinker = {.module = module};
    ir_foreach_in_function (function, inst)
        if (inst->op != IR_DEBUG && !is_derived(inst) && find_pick(inst, nullptr, nullptr))
            ir_push(module->scratch, sinker.pending, inst);
    shorten_blocks(module, sinker.pending);
    for (uint32_t i = 0; i < sinker.pending.count; i++) {
        IrInst *inst = sinker.pending.items[i];
        if (inst->block && (sinker.pick = find_pick(inst, nullptr, nullptr)))
            sink(&sinker, inst);
    }
    ir_arena_release(module->scratch, mark);
    /* What is left of the candidates must not stand in for the accesses in the arms. */
    pass_prune(module, function);
}
