#include "ir/writer.h"

#include "ir/cfg.h"
#include "ir/lists.h"
#include "ir/notes.h"
#include "ir/shapes.h"
#include "ir/types.h"

static constexpr uint32_t NO_LOCATION = UINT32_MAX;

/* `at` is where the next instruction starts. */
typedef struct {
    uint32_t *start, *at, *end;
} Stream;

/* Annotations come early in a module but are known last, so the parts are written apart. */
enum { HEAD, NAMES, PROCESSES, DECORATIONS, BODY, STREAM_COUNT };
enum { TYPICAL_WORDS = 4 }; /* Of an instruction. */
enum { SPARE_WORDS = 64 };

/* Ids are given out on first mention. */
typedef struct {
    IrModule *module;
    Stream streams[STREAM_COUNT];
    IrLocation location;     /* The one in force. */
    uint32_t location_index; /* Of an equal one, or NO_LOCATION. */
    uint32_t stamp;
    uint64_t bound;
    size_t room; /* The words ahead of the body, in its stream. */
} Writer;

static IR_INLINE uint32_t result_id(Writer *writer, IrInst *inst)
{
    if (inst->stamp != writer->stamp) {
        inst->stamp = writer->stamp;
        inst->number = writer->bound++;
    }
    return (uint32_t)inst->number;
}

static void keep_id(Writer *writer, IrInst *inst)
{
    bool is_unread = writer->module->unread && inst && inst->op == SpvOpNop;
    if (!inst || (inst->op < IR_GLSL_BASE && !ir_opcode_info(inst->op)->has_result && !is_unread))
        return;
    inst->stamp = writer->stamp;
    inst->number = inst->id;
    if (inst->id >= writer->bound)
        writer->bound = inst->id + (uint64_t)1;
}

static void keep_ids(Writer *writer)
{
    ir_foreach_list (writer->module, list) {
        keep_id(writer, ir_list_opener(list));
        ir_foreach_inst (list, inst)
            keep_id(writer, inst);
    }
}

/* A value that has been replaced is never stamped. */
static IR_INLINE uint32_t id_of(Writer *writer, IrInst *value)
{
    if (__builtin_expect(value->stamp == writer->stamp, 1))
        return (uint32_t)value->number;
    return result_id(writer, ir_resolve(value));
}

static IR_NO_INLINE uint32_t *grow(Writer *writer, Stream *out, const uint32_t *at, size_t count)
{
    size_t used = (size_t)(at - out->start), capacity = 2 * used + count;
    uint32_t *start = ir_allocate_raw(writer->module->scratch, capacity * sizeof *start);
    memcpy(start, out->start, used * sizeof *start);
    *out = (Stream){start, start + (out->at - out->start), start + capacity};
    return start + used;
}

/* Returns `at`, or where it has moved to, with room for `count` words. */
static IR_INLINE uint32_t *reserve(Writer *writer, Stream *out, uint32_t *at, size_t count)
{
    bool is_full = (uintptr_t)at + count * sizeof *at > (uintptr_t)out->end;
    return IR_RARELY(is_full) ? grow(writer, out, at, count) : at;
}

/* Returns room for the result, its type and `count` operands of one word. */
static IR_INLINE uint32_t *begin(Writer *writer, Stream *out, size_t count)
{
    return reserve(writer, out, out->at, count + 5) + 1;
}

static IR_INLINE void end(Writer *writer, Stream *out, unsigned op, uint32_t *at)
{
    size_t length = (size_t)(at - out->at);
    if (length > IR_MAX_WORD_COUNT)
        ir_fail(writer->module, "%s would have more than 65,535 words", ir_opcode_name(op));
    *out->at = (uint32_t)length << SpvWordCountShift | op;
    out->at = at;
}

static IR_INLINE uint32_t operand_word(Writer *writer, const IrInst *inst, unsigned index)
{
    return ir_is_ref(inst, index) ? id_of(writer, inst->args[index].ref) : ir_word(inst, index);
}

static IR_INLINE uint32_t *put_operands(Writer *writer, uint32_t *at, const IrOperand *args,
                                        unsigned count, unsigned id_mask)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        at[i] = ir_mask_has_ref(id_mask, i) ? id_of(writer, args[i].ref) : (uint32_t)args[i].word;
    return at + count;
}

/* Leaves room for `more` words. */
static IR_INLINE uint32_t *put_string(Writer *writer, Stream *out, uint32_t *at, const char *text,
                                      size_t more)
{
    size_t length = strlen(text);
    at = reserve(writer, out, at, length / 4 + 1 + more);
    uint32_t *end = at + length / 4 + 1;
    end[-1] = 0;
    memcpy(at, text, length);
    for (; at < end; at++)
        *at = ir_string_word(*at);
    return end;
}

static uint32_t *put_operands_with_text(Writer *writer, Stream *out, uint32_t *at,
                                        const IrInst *inst)
{
    for (unsigned i = 0, texts = inst->text_mask; i < inst->count; i++, texts >>= 1) {
        if (texts & 1)
            at = put_string(writer, out, at, inst->args[i].text, inst->count);
        else
            *at++ = operand_word(writer, inst, i);
    }
    return at;
}

static uint32_t *put_phi_operands(Writer *writer, uint32_t *at, const IrInst *phi)
{
    for (unsigned i = 0; i < ir_phi_count(phi); i++) {
        *at++ = id_of(writer, ir_phi_value(phi, i));
        *at++ = result_id(writer, &ir_phi_edge(phi, i)->block->label);
    }
    return at;
}

static uint32_t *put_switch_operands(Writer *writer, Stream *out, uint32_t *at, const IrInst *inst)
{
    bool is_wide = ir_bit_width(ir_condition(inst)->type) > 32;
    at = reserve(writer, out, at, 2 * (size_t)inst->count);
    for (unsigned i = 0; i < inst->count; i++) {
        *at++ = operand_word(writer, inst, i);
        if (is_wide && !ir_is_ref(inst, i))
            *at++ = (uint32_t)(inst->args[i].word >> 32);
    }
    return at;
}

static void write_flag(Writer *writer, const IrInst *target, unsigned flag)
{
    Stream *out = &writer->streams[DECORATIONS];
    uint32_t *at = begin(writer, out, 1);
    *at++ = (uint32_t)target->number;
    *at++ = ir_flag_decoration(flag);
    end(writer, out, SpvOpDecorate, at);
}

static IR_NO_INLINE uint32_t *put_note_operands(Writer *writer, Stream *out, uint32_t *at,
                                                const IrNote *note)
{
    IrInst inst = ir_note_as_inst(note);
    return put_operands_with_text(writer, out, at, &inst);
}

static IR_INLINE void write_note(Writer *writer, const IrInst *target, const IrNote *note)
{
    Stream *out = &writer->streams[ir_note_is_name(note) ? NAMES : DECORATIONS];
    uint32_t *at = begin(writer, out, note->count + note->name_words);
    *at++ = (uint32_t)target->number;
    if (note->name_words) {
        *at = ir_note_word(note, 0);
        at += note->count - 1;
        const char *text = note->args[note->count - 1].text;
        do
            memcpy(at, text, sizeof *at), text += sizeof *at;
        while (*at++ >> 24);
    } else if (IR_RARELY(note->text_mask | note->id_mask)) {
        at = put_note_operands(writer, out, at, note);
    } else {
        at = put_operands(writer, at, note->args, note->count, 0);
    }
    end(writer, out, note->op, at);
}

static IR_NO_INLINE void write_notes(Writer *writer, const IrInst *target)
{
    ir_foreach_annotation (target, note)
        write_note(writer, target, note);
    for (unsigned flags = target->flags & IR_DECORATION_FLAGS; flags; flags &= flags - 1)
        write_flag(writer, target, flags & -flags);
}

static IR_INLINE uint32_t *put_head(Writer *writer, uint32_t *at, IrInst *inst, unsigned head)
{
    if (head > 2)
        *at++ = id_of(writer, inst->type);
    if (head > 1)
        *at++ = result_id(writer, inst);
    return at;
}

static IR_INLINE void write_any_notes(Writer *writer, const IrInst *inst, unsigned head)
{
    if (head > 1 && (inst->notes || inst->flags & IR_DECORATION_FLAGS))
        write_notes(writer, inst);
}

static IR_NO_INLINE void write_inst(Writer *writer, Stream *out, IrInst *inst)
{
    unsigned op = inst->op >= IR_GLSL_BASE ? SpvOpExtInst : inst->op;
    unsigned head = ir_opcode_info(op)->head;
    uint32_t *at = put_head(writer, begin(writer, out, inst->count), inst, head);
    if (ir_is_glsl_opcode(inst->op)) {
        *at++ = id_of(writer, writer->module->glsl_import);
        *at++ = inst->op - IR_GLSL_BASE;
    } else if (op != inst->op && inst->flags & IR_REFERS_FORWARD) {
        op = IR_OP_EXT_INST_WITH_FORWARD_REFS;
    }
    if (op == SpvOpPhi)
        at = put_phi_operands(writer, at, inst);
    else if (op == SpvOpSwitch)
        at = put_switch_operands(writer, out, at, inst);
    else if (inst->text_mask)
        at = put_operands_with_text(writer, out, at, inst);
    else
        at = put_operands(writer, at, inst->args, inst->count, inst->id_mask);
    end(writer, out, op, at);
    write_any_notes(writer, inst, head);
}

static IR_INLINE void write_shape(Writer *writer, Stream *out, IrInst *inst, unsigned head,
                                  unsigned count, unsigned id_mask)
{
    uint32_t *at = begin(writer, out, count);
    at[-1] = (head + count) << SpvWordCountShift | inst->op;
    out->at = put_operands(writer, put_head(writer, at, inst, head), inst->args, count, id_mask);
    write_any_notes(writer, inst, head);
}

#define WRITE_SHAPE(head, count, id_mask, context)                                                 \
    case IR_SHAPE(head, count, id_mask):                                                           \
        write_shape(writer, out, inst, head, count, id_mask);                                      \
        break;

static IR_INLINE void write_by_shape(Writer *writer, Stream *out, IrInst *inst)
{
    bool is_in_table = inst->op < IR_SHAPED_OPCODES && inst->count < IR_SHAPED_COUNTS;
    switch (is_in_table ? ir_shapes_by_count[inst->op][inst->count] : IR_OTHER_SHAPE) {
        IR_FOREACH_SHAPE(WRITE_SHAPE, )
    case IR_OTHER_SHAPE:
        write_inst(writer, out, inst);
        break;
    default:
        __builtin_unreachable();
    }
}

/* Each copy of a DebugLine or DebugScope gets an id of its own. */
static void change_debug_location(Writer *writer, Stream *out, IrInst **current, IrInst *wanted,
                                  uint32_t none)
{
    if (*current == wanted)
        return;
    IrInst copy = wanted ? *wanted : **current;
    IrOperand args[] = {copy.args[0], {.word = none}};
    if (!wanted) {
        copy.args = args;
        copy.count = 2;
    }
    copy.stamp = 0;
    copy.notes = nullptr;
    write_inst(writer, out, &copy);
    *current = wanted;
}

/* Only the body of a block admits DebugScope and DebugLine. */
static IR_NO_INLINE void change_location(Writer *writer, Stream *out, const IrInst *inst)
{
    const IrLocation *wanted = &writer->module->locations.items[inst->location];
    IrLocation *current = &writer->location;
    if (inst->block && inst->block->label.op == SpvOpLabel && inst->op != SpvOpPhi) {
        change_debug_location(writer, out, &current->debug_scope, wanted->debug_scope,
                              IR_DEBUG_NUMBER(NoScope));
        change_debug_location(writer, out, &current->debug_line, wanted->debug_line,
                              IR_DEBUG_NUMBER(NoLine));
    }
    bool is_reached =
        current->debug_scope == wanted->debug_scope && current->debug_line == wanted->debug_line;
    writer->location_index = is_reached ? inst->location : NO_LOCATION;
    if (current->line == wanted->line)
        return;
    current->line = wanted->line;
    if (wanted->line)
        write_inst(writer, out, wanted->line);
    else
        end(writer, out, SpvOpNoLine, begin(writer, out, 0));
}

static void write_merge(Writer *writer, Stream *out, IrBlock *block)
{
    unsigned first_hint = block->continue_target ? 2 : 1;
    uint32_t *at = begin(writer, out, block->control ? block->control->count : 3);
    *at++ = result_id(writer, &block->merge->label);
    if (block->continue_target)
        *at++ = result_id(writer, &block->continue_target->label);
    if (!block->control)
        *at++ = 0;
    for (unsigned i = first_hint; block->control && i < block->control->count; i++)
        *at++ = ir_word(block->control, i);
    end(writer, out, block->continue_target ? SpvOpLoopMerge : SpvOpSelectionMerge, at);
}

static IR_NO_INLINE void write_list(Writer *writer, Stream *out, IrBlock *list)
{
    const IrInst *after_merge = list->merge ? list->last : nullptr;
    for (IrInst *inst = list->first; inst; inst = inst->next) {
        if (IR_RARELY(inst->location != writer->location_index))
            change_location(writer, out, inst);
        if (inst == after_merge)
            write_merge(writer, out, list);
        write_by_shape(writer, out, inst);
    }
}

static void write_function(Writer *writer, IrFunction *function)
{
    Stream *out = &writer->streams[BODY];
    change_location(writer, out, &function->inst);
    write_inst(writer, out, &function->inst);
    write_list(writer, out, &function->parameters);
    ir_foreach_block (function, block) {
        write_shape(writer, out, &block->label, 2, 0, 0);
        if (block == function->entry)
            write_list(writer, out, &function->variables);
        write_list(writer, out, block);
        const IrLocation *last = &writer->location;
        if (last->line || last->debug_line || last->debug_scope) {
            writer->location = (IrLocation){};
            writer->location_index = NO_LOCATION;
        }
    }
    end(writer, out, SpvOpFunctionEnd, begin(writer, out, 0));
}

/* In an outline. */
static void write_unread(Writer *writer)
{
    const IrModule *module = writer->module;
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        write_notes(writer, inst);
    ir_foreach (module->functions, function)
        write_notes(writer, &function->inst);
    Stream *out = &writer->streams[BODY];
    size_t count = (size_t)(module->input + module->input_words - module->unread);
    out->at = reserve(writer, out, out->at, count);
    out->at = (uint32_t *)memcpy(out->at, module->unread, count * sizeof *out->at) + count;
}

static void write_body(Writer *writer)
{
    IrModule *module = writer->module;
    for (IrSection section = IR_FIXED; section < IR_EPILOGUE; section++)
        write_list(writer, &writer->streams[BODY], &module->sections[section]);
    ir_foreach (module->functions, function)
        write_function(writer, function);
    write_list(writer, &writer->streams[BODY], &module->sections[IR_EPILOGUE]);
}

/* The body is most of it, so the rest goes into the room ahead of it, which is mostly enough. */
static IrWords join_streams(Writer *writer)
{
    const IrModule *module = writer->module;
    const uint32_t header[IR_HEADER_WORDS] = {SpvMagicNumber, module->version, module->generator,
                                              (uint32_t)writer->bound};
    size_t before = IR_HEADER_WORDS, room = writer->room;
    for (unsigned i = 0; i < BODY; i++)
        before += writer->streams[i].at - writer->streams[i].start;
    Stream *body = &writer->streams[BODY];
    size_t count = (size_t)(body->at - body->start) - room;
    if (before > room) {
        reserve(writer, body, body->at, before - room);
        memmove(body->start + before, body->start + room, count * sizeof *body->start);
        room = before;
    }
    uint32_t *start = body->start + room - before;
    uint32_t *at = (uint32_t *)memcpy(start, header, sizeof header) + IR_HEADER_WORDS;
    for (const Stream *part = writer->streams; part != body; at += part->at - part->start, part++)
        memcpy(at, part->start, (part->at - part->start) * sizeof *at);
    return (IrWords){start, before + count, before + count};
}

IrWords ir_write(IrModule *module)
{
    if (module->input_id_bound > module->max_id_bound)
        ir_fail(module, "the id bound %u is beyond the limit of %u", module->input_id_bound,
                module->max_id_bound);
    /* Updating can declare undefined values, so it precedes the declarations. */
    ir_update_stale_cfgs(module);
    Writer writer = {.module = module,
                     .stamp = ir_new_stamp(module),
                     .bound = module->unread ? module->input_id_bound : 1};
    if (module->keeps_ids || module->unread)
        keep_ids(&writer);
    /* Growing from nothing would copy everything about once more. */
    size_t made = (size_t)module->size * TYPICAL_WORDS;
    size_t expected = made > module->input_words ? made : module->input_words;
    writer.room = module->preamble_words + SPARE_WORDS;
    for (unsigned i = 0; i < STREAM_COUNT; i++) {
        size_t capacity = 256 + (i == BODY ? expected : module->input_words / 16);
        uint32_t *start = ir_allocate_raw(module->scratch, capacity * sizeof *start);
        writer.streams[i] =
            (Stream){start, start + (i == BODY ? writer.room : 0), start + capacity};
    }
    for (IrSection section = 0; section <= IR_PROCESSES; section++)
        write_list(&writer, &writer.streams[section < IR_PROCESSES ? HEAD : PROCESSES],
                   &module->sections[section]);
    if (module->unread)
        write_unread(&writer);
    else
        write_body(&writer);
    if (writer.bound > module->max_id_bound)
        ir_fail(module, "the result would need %u ids, beyond the limit of %u",
                (unsigned)writer.bound, module->max_id_bound);
    return join_streams(&writer);
}
