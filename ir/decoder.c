#include "ir/decoder.h"

#include "ir/foreign.h"
#include "ir/notes.h"
#include "ir/types.h"

enum { MAX_SPARSE_BOUND = 1 << 25 };

void ir_decode_fail(const IrDecoder *decoder, const char *problem)
{
    ir_fail(decoder->module, "%s at byte %zu %s", ir_opcode_name(*decoder->current & SpvOpCodeMask),
            (size_t)(decoder->current - decoder->words) * 4, problem);
}

/* Returns the words aligned and in the host's order. */
static const uint32_t *host_words(IrModule *module, const void *bytes, size_t size)
{
    if (!size)
        ir_fail(module, "the input is empty");
    uint32_t magic = 0;
    memcpy(&magic, bytes, size < 4 ? size : 4);
    bool is_swapped = magic == __builtin_bswap32(SpvMagicNumber);
    if (magic != SpvMagicNumber && !is_swapped)
        ir_fail(module, "%s", ir_describe_foreign_file(bytes, size));
    if (size % 4 || size / 4 < IR_HEADER_WORDS)
        ir_fail(module, "the module is truncated: it has %zu bytes", size);
    if (!is_swapped && (uintptr_t)bytes % 4 == 0)
        return bytes;
    uint32_t *words = memcpy(ir_allocate_raw(module->scratch, size), bytes, size);
    for (size_t i = 0; is_swapped && i < size / 4; i++)
        words[i] = __builtin_bswap32(words[i]);
    return words;
}

static IrInst *allocate_definition(const IrDecoder *decoder, unsigned op, unsigned count)
{
    IrModule *module = decoder->module;
    if (op == SpvOpLabel || op == SpvOpFunction) {
        if (count > ir_opcode_info(op)->plain_count)
            ir_decode_fail(decoder, "has too many operands");
        return op == SpvOpLabel ? &ir_new_block(module, NULL)->label
                                : &ir_new_function(module)->inst;
    }
    /* A string takes one operand, however long it is. */
    IrInst *inst = ir_new_inst(module, op, &ir_no_type, op == SpvOpString ? 1 : count);
    inst->count = 0;
    return inst;
}

static void allocate_definitions(IrDecoder *decoder)
{
    IrModule *module = decoder->module;
    for (const uint32_t *at = decoder->next; at < decoder->end; at += *at >> SpvWordCountShift) {
        unsigned op = *at & SpvOpCodeMask, length = *at >> SpvWordCountShift;
        if (!ir_is_core_opcode(op))
            ir_fail(module, "unknown opcode %u at byte %zu", op, (size_t)(at - decoder->words) * 4);
        const IrOpcodeInfo *info = ir_opcode_info(op);
        unsigned head = 1 + info->has_type + info->has_result;
        decoder->current = at;
        if (length > (size_t)(decoder->end - at))
            ir_decode_fail(decoder, "runs past the end: the module is truncated");
        if (length < head + info->min_count)
            ir_decode_fail(decoder, "has too few operands");
        if (!info->has_result)
            continue;
        uint32_t id = at[head - 1];
        if (!id || id >= decoder->bound)
            ir_decode_fail(decoder, "defines an id outside the module's bound");
        if (decoder->definitions[id])
            ir_decode_fail(decoder, ir_format(module->arena, "defines %%%u a second time", id));
        decoder->definitions[id] = allocate_definition(decoder, op, length - head);
        decoder->definitions[id]->id = id;
    }
}

/* A bound far above the ids in use must not cost memory. Faults are left for the next scan. */
static uint32_t tight_bound(const uint32_t *words, size_t count)
{
    uint32_t bound = 1;
    for (size_t at = IR_HEADER_WORDS; at < count && words[at] >> SpvWordCountShift;
         at += words[at] >> SpvWordCountShift) {
        unsigned op = words[at] & SpvOpCodeMask;
        const IrOpcodeInfo *info = ir_opcode_info(ir_is_core_opcode(op) ? op : SpvOpNop);
        size_t result = at + 1 + info->has_type;
        if (info->has_result && result < count && words[result] >= bound &&
            words[result] < words[3])
            bound = words[result] + 1;
    }
    return bound;
}

void ir_decode_start(IrDecoder *decoder, IrModule *module, const void *bytes, size_t size)
{
    const uint32_t *words = host_words(module, bytes, size);
    module->version = words[1];
    module->generator = words[2];
    module->input_id_bound = words[3];
    if (words[1] & 0xFF0000FF || words[1] < 0x10000 || words[1] > IR_VERSION_1_6)
        ir_fail(module, "SPIR-V %u.%u is not supported: the newest known version is 1.6",
                words[1] >> 16, words[1] >> 8 & 0xFF);
    uint32_t bound = words[3] > size / 4 ? tight_bound(words, size / 4) : words[3];
    if (bound > MAX_SPARSE_BOUND)
        ir_fail(module, "the id bound %u is beyond the limit of %u", words[3], MAX_SPARSE_BOUND);
    *decoder = (IrDecoder){.module = module,
                           .words = words,
                           .next = words + IR_HEADER_WORDS,
                           .end = words + size / 4,
                           .definitions = ir_new(module->scratch, IrInst *, bound),
                           .bound = bound};
    allocate_definitions(decoder);
    module->next_id = bound;
}

static inline IrInst *definition(const IrDecoder *decoder, uint32_t id)
{
    if (id >= decoder->bound || !decoder->definitions[id])
        ir_decode_fail(decoder,
                       ir_format(decoder->module->arena, "uses %%%u, which is not defined", id));
    return ir_resolve(decoder->definitions[id]);
}

static inline void decode_plain(const IrDecoder *decoder, IrInst *inst, const uint32_t *at)
{
    inst->count = decoder->next - at;
    for (unsigned i = 0; i < inst->count; i++) {
        if (ir_is_ref(inst, i))
            inst->args[i].ref = definition(decoder, at[i]);
        else
            inst->args[i].word = at[i];
    }
}

static const char *decode_string(const IrDecoder *decoder, const uint32_t **cursor)
{
    const uint32_t *at = *cursor;
    uint32_t *text = ir_allocate_raw(decoder->module->arena, (size_t)(decoder->next - at) * 4);
    for (uint32_t *to = text; at < decoder->next; to++) {
        *to = ir_string_word(*at);
        if (!(*at++ >> 24)) {
            *cursor = at;
            return (const char *)text;
        }
    }
    ir_decode_fail(decoder, "has a string without an end");
}

static void decode_by_grammar(const IrDecoder *decoder, IrInst *inst, const uint32_t *at)
{
    IrOperandWalk walk;
    ir_walk_start(&walk, inst->op);
    inst->id_mask = inst->count = 0;
    while (at < decoder->next) {
        unsigned kind = ir_walk_next(&walk);
        if (kind == IR_KIND_END)
            ir_decode_fail(decoder, "has too many operands");
        unsigned index = inst->count++;
        if (index < 16)
            inst->id_mask |= (kind == IR_KIND_ID) << index;
        if (ir_is_ref(inst, index) != (kind == IR_KIND_ID) || (kind == IR_KIND_STRING && index > 7))
            ir_decode_fail(decoder, "has a longer list of mixed operands than is supported");
        if (kind == IR_KIND_ID) {
            inst->args[index].ref = definition(decoder, *at++);
        } else if (kind == IR_KIND_STRING) {
            inst->text_mask |= 1 << index;
            inst->args[index].text = decode_string(decoder, &at);
        } else {
            inst->args[index].word = *at;
            if (!ir_walk_feed(&walk, kind, *at++))
                ir_decode_fail(decoder, ir_format(decoder->module->arena, "has an unknown %s: %u",
                                                  &ir_grammar_text[ir_kinds[kind].name], at[-1]));
        }
    }
    if (!ir_walk_may_end(&walk))
        ir_decode_fail(decoder, "has too few operands");
}

static void decode_switch(const IrDecoder *decoder, IrInst *inst, const uint32_t *at)
{
    inst->id_mask = IR_SWITCH_ID_MASK;
    inst->args[0].ref = definition(decoder, *at++);
    inst->args[1].ref = definition(decoder, *at++);
    inst->count = 2;
    bool is_wide = ir_bit_width(ir_condition(inst)->type) > 32;
    if ((decoder->next - at) % (2 + is_wide))
        ir_decode_fail(decoder, "has a case without a label");
    for (; at < decoder->next; at += 2 + is_wide) {
        inst->args[inst->count++].word = at[0] | (is_wide ? (uint64_t)at[1] << 32 : 0);
        inst->args[inst->count++].ref = definition(decoder, at[1 + is_wide]);
    }
}

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

bool ir_is_non_semantic_set(const IrInst *import)
{
    return starts_with(import->args[0].text, "NonSemantic.");
}

static void decode_glsl(const IrDecoder *decoder, IrInst *inst, const uint32_t *at)
{
    if (at[1] >= IR_EXTENDED_LIMIT || !ir_opcode_indices[IR_GLSL_BASE + at[1]])
        ir_decode_fail(decoder, "names an unknown instruction of GLSL.std.450");
    inst->op = IR_GLSL_BASE + at[1];
    inst->id_mask = 0xFFFF;
    decode_plain(decoder, inst, at + 2);
    if (inst->count != ir_opcode_info(inst->op)->min_count)
        ir_decode_fail(decoder, "has the wrong number of operands");
}

static void decode_extended(const IrDecoder *decoder, IrInst *inst, const uint32_t *at)
{
    IrInst *set = definition(decoder, at[0]);
    if (set->op != SpvOpExtInstImport || !set->count)
        ir_decode_fail(decoder, "does not name an imported set");
    const char *name = set->args[0].text;
    if (set == decoder->module->glsl_import || !strcmp(name, "GLSL.std.450")) {
        decoder->module->glsl_import = set;
        decode_glsl(decoder, inst, at);
        return;
    }
    if (inst->op == IR_OP_EXT_INST_WITH_FORWARD_REFS)
        inst->flags |= IR_REFERS_FORWARD;
    int table = -1;
    if (starts_with(name, "NonSemantic.Shader.DebugInfo."))
        inst->op = IR_DEBUG;
    else if (!strcmp(name, "OpenCL.DebugInfo.100"))
        inst->op = IR_DEBUG, table = IR_SET_OPENCL_DEBUG_INFO;
    else if (!strcmp(name, "DebugInfo"))
        inst->op = IR_DEBUG, table = IR_SET_DEBUG_INFO;
    else if (!strcmp(name, "OpenCL.std"))
        table = IR_SET_OPENCL;
    else if (!ir_is_non_semantic_set(set) && !starts_with(name, "SPV_AMD_") &&
             !starts_with(name, "TOSA.") && !starts_with(name, "Arm."))
        ir_decode_fail(decoder, ir_format(decoder->module->arena, "uses the unknown set \"%s\"",
                                          ir_display_text(decoder->module, name)));
    if (table >= 0 && at[1] >= IR_EXTENDED_LIMIT)
        ir_decode_fail(decoder, "names an unknown extended instruction");
    inst->id_mask = (table < 0 ? 0xFFFF : ir_extended_id_masks[table][at[1]]) << 2 | 1;
    decode_plain(decoder, inst, at);
}

IrInst *ir_decode_next(IrDecoder *decoder)
{
    const uint32_t *at = decoder->current = decoder->next;
    if (at == decoder->end)
        return NULL;
    unsigned op = *at & SpvOpCodeMask;
    decoder->next += *at++ >> SpvWordCountShift;
    const IrOpcodeInfo *info = ir_opcode_info(op);
    IrInst *type = &ir_no_type;
    if (info->has_type) {
        type = definition(decoder, *at++);
        if (!(ir_effects(type) & IR_DECLARES_TYPE) || !type->block)
            ir_decode_fail(decoder, "has a result type that is no type declared before it");
    }
    IrInst *inst = info->has_result ? decoder->definitions[*at++] : NULL;
    unsigned count = decoder->next - at;
    if (!inst) {
        bool ends_in_text = op == SpvOpName || op == SpvOpMemberName || op == SpvOpSource ||
                            op == SpvOpSourceContinued;
        inst = ir_new_inst(decoder->module, op, type, ends_in_text && count > 4 ? 4 : count);
    }
    inst->type = type;
    inst->id_mask = info->id_mask;
    if (op == SpvOpExtInst || op == IR_OP_EXT_INST_WITH_FORWARD_REFS)
        decode_extended(decoder, inst, at);
    else if (count <= info->plain_count && op != SpvOpSwitch)
        decode_plain(decoder, inst, at);
    else if (op == SpvOpSwitch)
        decode_switch(decoder, inst, at);
    else
        decode_by_grammar(decoder, inst, at);
    return inst;
}
