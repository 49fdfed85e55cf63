#include "ir/writer.h"

#include "ir/cfg.h"
#include "ir/notes.h"
#include "ir/types.h"

enum { FIRST_CAPACITY = 2048 };

/* Ids are given out on first mention. Annotations come early in a module but are known last, so
 * they and the body are written apart and joined. */
typedef struct {
    IrModule *module;
    IrWords *out;
    IrWords head, names, decorations, body;
    IrInstVector notes;
    IrLocation location; /* The one in force. */
    uint32_t stamp, bound;
} Writer;

static inline uint32_t id_of(Writer *writer, IrInst *inst)
{
    if (inst->stamp != writer->stamp) {
        inst->stamp = writer->stamp;
        inst->number = writer->module->keeps_ids ? inst->id : writer->bound;
        if (inst->number >= writer->bound)
            writer->bound = inst->number + 1;
    }
    return (uint32_t)inst->number;
}

/* Returns room for an instruction of at most `count` words. */
static inline uint32_t *begin(Writer *writer, size_t count)
{
    IrWords *out = writer->out;
    while (out->capacity - out->count < count)
        out->items = ir_grow(writer->module->scratch, out->items, &out->capacity, 4);
    return out->items + out->count + 1;
}

static inline void end(Writer *writer, unsigned op, const uint32_t *at)
{
    IrWords *out = writer->out;
    size_t length = (size_t)(at - out->items) - out->count;
    if (length > IR_MAX_WORD_COUNT)
        ir_fail(writer->module, "%s would have more than 65,535 words", ir_opcode_name(op));
    out->items[out->count] = (uint32_t)length << SpvWordCountShift | op;
    out->count += length;
}

static inline size_t word_limit(const IrInst *inst)
{
    size_t count = 5 + 2 * (size_t)inst->count;
    for (unsigned i = 0; inst->text_mask >> i; i++)
        if (inst->text_mask >> i & 1)
            count += strlen(inst->args[i].text) / 4;
    return count;
}

static uint32_t *put_string(uint32_t *at, const char *text)
{
    size_t length = strlen(text);
    uint32_t *end = at + length / 4 + 1;
    end[-1] = 0;
    memcpy(at, text, length);
    for (; at < end; at++)
        *at = ir_string_word(*at);
    return end;
}

static inline uint32_t *put_operands(Writer *writer, uint32_t *at, const IrInst *inst)
{
    for (unsigned i = 0; i < inst->count; i++) {
        if (ir_is_ref(inst, i)) {
            IrInst *value = ir_arg(inst, i);
            *at++ = id_of(writer, inst->op == SpvOpPhi && i & 1 ? &value->block->label : value);
        } else if (i < 8 && inst->text_mask >> i & 1) {
            at = put_string(at, inst->args[i].text);
        } else {
            *at++ = ir_word(inst, i);
            if (inst->op == SpvOpSwitch && ir_bit_width(ir_condition(inst)->type) > 32)
                *at++ = (uint32_t)(inst->args[i].word >> 32);
        }
    }
    return at;
}

static void write_flag(Writer *writer, IrInst *target, unsigned flag, uint32_t decoration)
{
    if (!(target->flags & flag))
        return;
    uint32_t *at = begin(writer, 3);
    *at++ = id_of(writer, target);
    *at++ = decoration;
    end(writer, SpvOpDecorate, at);
}

static void write_notes(Writer *writer, IrInst *target)
{
    IrWords *out = writer->out;
    /* The list is newest first. */
    ir_foreach_annotation (target, note)
        ir_push(writer->module->scratch, writer->notes, note);
    while (writer->notes.count) {
        const IrInst *note = writer->notes.items[--writer->notes.count];
        writer->out = ir_note_is_name(note) ? &writer->names : &writer->decorations;
        uint32_t *at = begin(writer, word_limit(note));
        *at++ = id_of(writer, target);
        end(writer, note->op, put_operands(writer, at, note));
    }
    writer->out = &writer->decorations;
    write_flag(writer, target, IR_NON_UNIFORM, SpvDecorationNonUniform);
    write_flag(writer, target, IR_RELAXED, SpvDecorationRelaxedPrecision);
    write_flag(writer, target, IR_NO_CONTRACTION, SpvDecorationNoContraction);
    writer->out = out;
}

static void write_inst(Writer *writer, IrInst *inst)
{
    bool is_extended = inst->op >= IR_GLSL_BASE;
    unsigned op = is_extended ? SpvOpExtInst : inst->op;
    const IrOpcodeInfo *info = ir_opcode_info(op);
    uint32_t *at = begin(writer, word_limit(inst));
    if (info->has_type)
        *at++ = id_of(writer, inst->type);
    if (info->has_result)
        *at++ = id_of(writer, inst);
    if (ir_is_glsl_opcode(inst->op)) {
        *at++ = id_of(writer, writer->module->glsl_import);
        *at++ = inst->op - IR_GLSL_BASE;
    } else if (inst->op == IR_DEBUG && inst->flags & IR_REFERS_FORWARD) {
        op = IR_OP_EXT_INST_WITH_FORWARD_REFS;
    }
    end(writer, op, put_operands(writer, at, inst));
    if (info->has_result &&
        (inst->notes || inst->flags & (IR_NON_UNIFORM | IR_RELAXED | IR_NO_CONTRACTION)))
        write_notes(writer, inst);
}

/* Each copy of a DebugLine or DebugScope gets an id of its own. */
static void change_debug_location(Writer *writer, IrInst **current, IrInst *wanted, uint32_t none)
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
    copy.id = writer->module->next_id++;
    copy.notes = NULL;
    write_inst(writer, &copy);
    *current = wanted;
}

static void change_location(Writer *writer, const IrInst *inst, bool admits_debug_info)
{
    const IrLocation *wanted = &writer->module->locations.items[inst->location];
    IrLocation *current = &writer->location;
    if (admits_debug_info) {
        change_debug_location(writer, &current->debug_scope, wanted->debug_scope,
                              IR_DEBUG_NUMBER(NoScope));
        change_debug_location(writer, &current->debug_line, wanted->debug_line,
                              IR_DEBUG_NUMBER(NoLine));
    }
    if (current->line == wanted->line)
        return;
    current->line = wanted->line;
    if (wanted->line)
        write_inst(writer, wanted->line);
    else
        end(writer, SpvOpNoLine, begin(writer, 1));
}

static void write_list(Writer *writer, const IrBlock *list)
{
    ir_foreach_inst (list, inst) {
        change_location(writer, inst, false);
        write_inst(writer, inst);
    }
}

static void write_merge(Writer *writer, IrBlock *block)
{
    unsigned first_hint = block->continue_target ? 2 : 1;
    uint32_t *at = begin(writer, block->control ? word_limit(block->control) : 4);
    *at++ = id_of(writer, &block->merge->label);
    if (block->continue_target)
        *at++ = id_of(writer, &block->continue_target->label);
    if (!block->control)
        *at++ = 0;
    for (unsigned i = first_hint; block->control && i < block->control->count; i++)
        *at++ = ir_word(block->control, i);
    end(writer, block->continue_target ? SpvOpLoopMerge : SpvOpSelectionMerge, at);
}

static void write_function(Writer *writer, IrFunction *function)
{
    change_location(writer, &function->inst, false);
    write_inst(writer, &function->inst);
    write_list(writer, &function->parameters);
    ir_foreach_block (function, block) {
        write_inst(writer, &block->label);
        if (block == function->entry)
            write_list(writer, &function->variables);
        uint32_t location = UINT32_MAX;
        ir_foreach_inst (block, inst) {
            if (inst->location != location) {
                change_location(writer, inst, inst->op != SpvOpPhi);
                location = inst->op == SpvOpPhi ? UINT32_MAX : inst->location;
            }
            if (!inst->next && block->merge)
                write_merge(writer, block);
            write_inst(writer, inst);
        }
        writer->location = (IrLocation){0};
    }
    end(writer, SpvOpFunctionEnd, begin(writer, 1));
}

static void append(IrWords *all, const IrWords *part)
{
    if (part->count)
        memcpy(all->items + all->count, part->items, part->count * sizeof *part->items);
    all->count += part->count;
}

IrWords ir_write(IrModule *module)
{
    if (module->input_id_bound > module->max_id_bound)
        ir_fail(module, "the id bound %u is beyond the limit of %u", module->input_id_bound,
                module->max_id_bound);
    /* Updating can declare undefined values, so it precedes the declarations. */
    ir_foreach (module->functions, function)
        if (function->cfg == IR_CFG_STALE)
            ir_update_cfg(module, function);
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Writer writer = {.module = module, .stamp = ir_new_stamp(module), .bound = 1};
    IrWords processes = {0};
    /* Growing from nothing would copy everything about once more. */
    IrWords *large[] = {&writer.head, &writer.names, &writer.decorations, &writer.body};
    for (unsigned i = 0; i < IR_LENGTH(large); i++)
        *large[i] = (IrWords){ir_allocate_raw(module->scratch, FIRST_CAPACITY * sizeof(uint32_t)),
                              0, FIRST_CAPACITY};
    for (IrSection section = 0; section < IR_EPILOGUE; section++) {
        writer.out = section < IR_PROCESSES    ? &writer.head
                     : section == IR_PROCESSES ? &processes
                                               : &writer.body;
        write_list(&writer, &module->sections[section]);
    }
    ir_foreach (module->functions, function)
        write_function(&writer, function);
    write_list(&writer, &module->sections[IR_EPILOGUE]);

    uint32_t header[] = {SpvMagicNumber, module->version, module->generator, writer.bound, 0};
    const IrWords parts[] = {{header, IR_HEADER_WORDS, 0}, writer.head, writer.names, processes,
                             writer.decorations,           writer.body};
    IrWords all = {0};
    for (unsigned i = 0; i < IR_LENGTH(parts); i++)
        all.capacity += parts[i].count;
    all.items = ir_allocate_raw(module->arena, all.capacity * sizeof *all.items);
    for (unsigned i = 0; i < IR_LENGTH(parts); i++)
        append(&all, &parts[i]);
    if (writer.bound > module->max_id_bound)
        ir_fail(module, "the result would need %u ids, beyond the limit of %u", writer.bound,
                module->max_id_bound);
    ir_arena_release(module->scratch, mark);
    return all;
}
