#include "ir/debug.h"

#include "ir/clone.h"
#include "ir/constants.h"

enum { MAX_SALVAGE_DEPTH = 8, MAX_SALVAGED = 64, MAX_FRAMES = 256 };

/* The operands of DebugScope, DebugInlinedAt and DebugLine. */
enum { SCOPE = 2, SCOPE_INLINED_AT };
enum { INLINED_LINE = 2, INLINED_SCOPE, INLINED_OUTER };
enum { LINE_START = 3 };

IrInst *ir_debug_member(IrModule *module, const IrInst *debug, IrInst *subject, unsigned count,
                        const IrOperand *indexes)
{
    IrInst *copy = ir_copy_inst(module, debug);
    ir_resize(module, copy, debug->count + count);
    for (unsigned i = 0; i < count; i++)
        copy->args[debug->count + i] = indexes[i];
    copy->id_mask = (uint16_t)~2U;
    copy->args[IR_DEBUG_SUBJECT].ref = subject;
    copy->notes = nullptr;
    return copy;
}

void ir_describe(IrModule *module, const IrInst *declare, IrInst *value, unsigned count,
                 const IrOperand *indexes, IrInst *before)
{
    /* Legalizing makes handles again wherever they are used, and they have no value to show. */
    if (value->type->flags & IR_OPAQUE)
        return;
    IrInst *debug = ir_debug_member(module, declare, value, count, indexes);
    debug->args[1].word = IR_DEBUG_NUMBER(Value);
    if (ir_is_within_frame(module, declare, before) && ir_is_within_frame(module, before, declare))
        debug->location = before->location;
    ir_insert(before->block, before, debug);
}

void ir_forget(IrModule *module, IrInst *debug)
{
    IrInst *type = ir_is_debug_value(debug) ? ir_arg(debug, IR_DEBUG_SUBJECT)->type : &ir_no_type;
    bool has_fixed_place = type != &ir_no_type && type->op != SpvOpTypeVoid;
    for (unsigned i = IR_DEBUG_INDEXES; has_fixed_place && i < debug->count; i++)
        has_fixed_place = ir_arg(debug, i)->block && ir_is_global(ir_arg(debug, i));
    if (!has_fixed_place) {
        ir_remove(debug);
        return;
    }
    /* An array type could keep a specialization constant alive. */
    if (!ir_is_scalar(ir_lane_type(type)) || type->flags & IR_STORAGE_ONLY || !type->block)
        type = ir_uint_type(module);
    debug->args[IR_DEBUG_SUBJECT].ref = ir_undef(module, type);
}

void ir_forget_block(IrModule *module, const IrBlock *block, IrInst *before)
{
    ir_foreach_inst (block, inst) {
        if (inst->op != IR_DEBUG)
            continue;
        if (block != before->block)
            ir_move(before->block, before, inst);
        ir_forget(module, inst);
    }
}

typedef struct {
    IrModule *module;
    IrIntact *intact;
    const void *context;
    unsigned budget;
} Salvage;

static void salvage(Salvage *state, IrInst *debug, unsigned depth);

static void salvage_member(Salvage *state, IrInst *debug, IrInst *member, const IrOperand *path,
                           unsigned count, unsigned depth)
{
    IrOperand indexes[MAX_SALVAGE_DEPTH] = {};
    for (unsigned i = 0; i < count; i++)
        indexes[i].ref = ir_uint_constant(state->module, path[i].word);
    IrInst *part = ir_debug_member(state->module, debug, member, count, indexes);
    ir_insert(debug->block, debug, part);
    salvage(state, part, depth + 1);
}

static void salvage(Salvage *state, IrInst *debug, unsigned depth)
{
    IrInst *value = ir_arg(debug, IR_DEBUG_SUBJECT);
    if (state->intact(value, state->context))
        return;
    bool lists_members =
        value->op == SpvOpCompositeConstruct && value->count == ir_member_count(value->type);
    bool inserts = value->op == SpvOpCompositeInsert && value->count <= MAX_SALVAGE_DEPTH;
    if ((!lists_members && !inserts) || depth == MAX_SALVAGE_DEPTH ||
        value->count > state->budget) {
        ir_forget(state->module, debug);
        return;
    }
    state->budget -= value->count;
    if (inserts) {
        salvage_member(state, debug, ir_arg(value, 1), nullptr, 0, depth);
        salvage_member(state, debug, ir_arg(value, 0), value->args + 2, value->count - 2, depth);
    }
    for (unsigned i = 0; lists_members && i < value->count; i++)
        salvage_member(state, debug, ir_arg(value, i), &(IrOperand){.word = i}, 1, depth);
    ir_remove(debug);
}

void ir_salvage(IrModule *module, IrInst *debug, IrIntact *intact, const void *context)
{
    salvage(&(Salvage){module, intact, context, MAX_SALVAGED}, debug, 0);
}

bool ir_has_no_code(const IrBlock *block)
{
    const IrInst *inst = block->first;
    while (inst->op == IR_DEBUG)
        inst = inst->next;
    return inst == block->last;
}

static IrInst *optional_operand(const IrInst *debug, unsigned index)
{
    bool is_there =
        debug && debug->op == IR_DEBUG && index < debug->count && ir_is_ref(debug, index);
    return is_there ? ir_arg(debug, index) : nullptr;
}

static IrInst *frame_of(const IrModule *module, const IrInst *inst)
{
    return optional_operand(module->locations.items[inst->location].debug_scope, SCOPE_INLINED_AT);
}

bool ir_is_within_frame(const IrModule *module, const IrInst *inst, const IrInst *other)
{
    const IrInst *frame = frame_of(module, inst), *wanted = frame_of(module, other);
    for (unsigned i = 0; frame && frame != wanted && i < MAX_FRAMES; i++)
        frame = optional_operand(frame, INLINED_OUTER);
    return frame == wanted;
}

/* A copy of `debug` with the operand at `index`, which is its last, set or added. */
static IrInst *with_last_operand(IrModule *module, const IrInst *debug, unsigned index,
                                 IrInst *value)
{
    IrInst *copy = ir_copy_inst(module, debug);
    ir_resize(module, copy, index + 1);
    copy->args[index].ref = value;
    copy->id_mask |= 1U << index;
    copy->flags &= ~IR_REFERS_FORWARD;
    copy->notes = nullptr;
    return copy;
}

static IrInst *frame_for_call(IrModule *module, const IrInst *call)
{
    const IrLocation *location = &module->locations.items[call->location];
    const IrInst *scope = location->debug_scope;
    if (!optional_operand(scope, SCOPE))
        return nullptr;
    uint64_t line = location->line ? ir_word(location->line, 1) : 0;
    if (optional_operand(location->debug_line, LINE_START))
        ir_scalar_bits(ir_arg(location->debug_line, LINE_START), &line);
    IrInst *outer = optional_operand(scope, SCOPE_INLINED_AT);
    IrOperand args[] = {scope->args[0],
                        {.word = IR_DEBUG_NUMBER(InlinedAt)},
                        {.word = line},
                        scope->args[SCOPE],
                        {outer}};
    IrInst *frame = ir_make_inst(module, IR_DEBUG, scope->type, outer ? 5 : 4, args);
    frame->id_mask = 1 | 1 << INLINED_SCOPE | 1 << INLINED_OUTER;
    /* Only the non-semantic set spells numbers as constants. */
    if (ir_is_non_semantic_set(ir_arg(scope, 0))) {
        frame->args[INLINED_LINE].ref = ir_uint_constant(module, line);
        frame->id_mask |= 1 << INLINED_LINE;
    }
    ir_insert(&module->sections[IR_DEBUG_INFO], nullptr, frame);
    return frame;
}

/* The chain that starts at `frame`, continued by `outermost`. */
static IrInst *extend_chain(IrModule *module, IrInst *frame, IrInst *outermost, uint32_t stamp,
                            unsigned depth)
{
    if (!optional_operand(frame, INLINED_SCOPE) || depth == MAX_FRAMES)
        return outermost;
    if (frame->stamp != stamp) {
        IrInst *outer = extend_chain(module, optional_operand(frame, INLINED_OUTER), outermost,
                                     stamp, depth + 1);
        ir_map(frame, with_last_operand(module, frame, INLINED_OUTER, outer), stamp);
        ir_insert(&module->sections[IR_DEBUG_INFO], nullptr, frame->map);
    }
    return frame->map;
}

static uint32_t inlined_location(IrModule *module, uint32_t index, IrInst *frame, uint32_t stamp)
{
    IrLocation location = module->locations.items[index];
    IrInst *scope = location.debug_scope;
    if (!optional_operand(scope, SCOPE))
        return index;
    if (scope->stamp != stamp) {
        IrInst *chain =
            extend_chain(module, optional_operand(scope, SCOPE_INLINED_AT), frame, stamp, 0);
        ir_map(scope, with_last_operand(module, scope, SCOPE_INLINED_AT, chain), stamp);
    }
    location.debug_scope = scope->map;
    ir_push(module->arena, module->locations, location);
    return module->locations.count - 1;
}

void ir_inline_scopes(IrModule *module, IrBlockVector body, const IrInst *call)
{
    IrInst *frame = frame_for_call(module, call);
    uint32_t stamp = ir_new_stamp(module), old = 0, inlined = 0;
    ir_foreach (body, block) {
        ir_foreach_inst (block, inst) {
            if (ir_is_debug_definition(inst)) {
                ir_remove(inst);
            } else if (frame) {
                if (inst->location != old)
                    inlined = inlined_location(module, old = inst->location, frame, stamp);
                inst->location = inlined;
            }
        }
    }
}
