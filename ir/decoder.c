#include "ir/decoder.h"

#include "ir/constants.h"
#include "ir/foreign.h"
#include "ir/notes.h"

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
    uint32_t *words = memcpy(ir_allocate_raw(module->arena, size), bytes, size);
    for (size_t i = 0; is_swapped && i < size / 4; i++)
        words[i] = __builtin_bswap32(words[i]);
    return words;
}

/* A bound far above the ids in use must not cost memory. Faults are left for later. */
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
    module->input = words;
    module->input_words = size / 4;
    module->version = words[1];
    module->generator = words[2];
    module->input_id_bound = words[3];
    if (!ir_is_known_version(words[1]))
        ir_fail(module, "SPIR-V %u.%u is not supported: the newest known version is 1.6",
                words[1] >> 16, words[1] >> 8 & 0xFF);
    uint32_t bound = words[3] > size / 4 ? tight_bound(words, size / 4) : words[3];
    if (bound > MAX_SPARSE_BOUND)
        ir_fail(module, "the id bound %u is beyond the limit of %u", words[3], MAX_SPARSE_BOUND);
    IrInst **tables = ir_new(module->scratch, IrInst *, 2 * (size_t)bound);
    *decoder = (IrDecoder){.module = module,
                           .arena = module->arena,
                           .words = words,
                           .next = words + IR_HEADER_WORDS,
                           .end = words + size / 4,
                           .definitions = tables,
                           .types = tables + bound,
                           .bound = bound};
    module->next_id = bound;
}

static IR_INLINE void decode_plain(IrDecoder *decoder, IrInst *inst, const uint32_t *at,
                                   unsigned count, unsigned id_mask)
{
    inst->count = count;
    inst->id_mask = id_mask;
    ir_decode_operands(decoder, inst->args, at, count, id_mask);
}

[[noreturn]] static void fail_undefined(const IrDecoder *decoder, uint32_t id)
{
    ir_decode_fail(decoder, ir_format(decoder->arena, "uses %%%u, which is not defined", id));
}

static IR_INLINE IrInst *declare_blank(IrDecoder *decoder, IrInst *blank, uint32_t id)
{
    blank->id = id;
    blank->stamp = (uint32_t)(decoder->current - decoder->words);
    blank->data = (void *)&blank->notes;
    decoder->blank_count++;
    return decoder->definitions[id] = blank;
}

IrInst *ir_decode_blank(IrDecoder *decoder, uint32_t id)
{
    if (id >= decoder->bound)
        fail_undefined(decoder, id);
    unsigned user = *decoder->current & SpvOpCodeMask;
    if (user >= SpvOpLoopMerge && user <= SpvOpSwitch)
        return declare_blank(decoder, &ir_new_block(decoder->module, nullptr)->label, id);
    return declare_blank(decoder, ir_decode_allocate(decoder, SpvOpNop, 0), id);
}

void ir_decode_end(IrDecoder *decoder)
{
    if (decoder->bound && decoder->definitions[0] && !ir_is_blank(decoder->definitions[0]))
        ir_fail(decoder->module, "the module defines %%0, which is no valid id");
    for (uint32_t id = 0; decoder->blank_count && id < decoder->bound; id++) {
        if (decoder->definitions[id] && ir_is_blank(decoder->definitions[id])) {
            decoder->current = decoder->words + decoder->definitions[id]->stamp;
            fail_undefined(decoder, id);
        }
    }
}

void ir_decode_check_blank(const IrDecoder *decoder, const IrInst *blank, unsigned op)
{
    if (!ir_is_blank(blank))
        ir_decode_fail(decoder, ir_format(decoder->arena, "defines %%%u a second time", blank->id));
    if (blank->op != SpvOpNop && blank->op != op &&
        (blank->op != SpvOpTypePointer || op != IR_OP_UNTYPED_POINTER))
        ir_decode_fail(decoder, ir_format(decoder->arena, "defines %%%u, which was used as an %s",
                                          blank->id, ir_opcode_name(blank->op)));
}

/* These are larger than a plain blank. */
IrInst *ir_decode_opener(IrDecoder *decoder, IrInst *blank, unsigned op)
{
    if (blank)
        ir_decode_claim(decoder, blank, op);
    if (blank && blank->op == op)
        return blank;
    IrInst *inst = op == SpvOpLabel ? &ir_new_block(decoder->module, nullptr)->label
                                    : &ir_new_function(decoder->module)->inst;
    if (blank) {
        inst->flags = blank->flags;
        inst->notes = blank->notes;
        ir_replace(blank, inst);
    }
    return inst;
}

static IR_INLINE const uint32_t *decode_string(const IrDecoder *decoder, const uint32_t *at,
                                               IrOperand *operand)
{
    const uint32_t *end = decoder->next;
    uint32_t *to = ir_allocate_raw(decoder->arena, (size_t)(end - at) * 4);
    operand->text = (const char *)to;
    while (at < end) {
        uint32_t word = *at++;
        *to++ = ir_string_word(word);
        if (!(word >> 24))
            return at;
    }
    ir_decode_fail(decoder, "has a string without an end");
}

/* Such memory and image operands make an access volatile or coherent. */
static bool has_ordered_operands(const IrInst *inst)
{
    const uint32_t memory =
        ~(uint32_t)(SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask);
    const uint32_t texel = SpvImageOperandsMakeTexelVisibleMask |
                           SpvImageOperandsNonPrivateTexelMask | SpvImageOperandsVolatileTexelMask;
    switch (inst->op) {
    case SpvOpLoad:
        return ir_word(inst, 1) & memory;
    case SpvOpStore:
        return ir_word(inst, 2) & memory;
    case SpvOpImageRead:
    case SpvOpImageSparseRead:
    case SpvOpImageFetch:
        return ir_word(inst, 2) & texel;
    default:
        return false;
    }
}

/* Goes on from the plain operands. */
static IR_NO_INLINE void decode_by_grammar(IrDecoder *decoder, IrInst *inst, const uint32_t *at,
                                           bool is_note)
{
    IrOperandWalk walk;
    unsigned index = inst->count;
    ir_walk_start(&walk, inst->op, index + is_note);
    inst->id_mask &= ir_width_mask(index);
    for (; at < decoder->next; index++) {
        unsigned kind = ir_walk_next(&walk);
        if (kind == IR_KIND_END)
            ir_decode_fail(decoder, "has too many operands");
        if (IR_RARELY(index >= 8) &&
            (kind == IR_KIND_STRING ||
             (index >= 16 && ir_is_ref(inst, index) != (kind == IR_KIND_ID))))
            ir_decode_fail(decoder, "has a longer list of mixed operands than is supported");
        if (kind == IR_KIND_STRING) {
            inst->text_mask |= 1 << index;
            at = decode_string(decoder, at, &inst->args[index]);
        } else if (kind == IR_KIND_ID) {
            inst->id_mask |= index < 16 ? 1 << index : 0;
            inst->args[index].ref = ir_decode_id(decoder, *at++);
        } else {
            uint32_t word = inst->args[index].word = *at++;
            if (kind != IR_KIND_WORD && !ir_walk_feed(&walk, kind, word))
                ir_decode_fail(decoder, ir_format(decoder->arena, "has an unknown %s: %u",
                                                  &ir_grammar_text[ir_kinds[kind].name], word));
        }
    }
    inst->count = index;
    if (!ir_walk_may_end(&walk))
        ir_decode_fail(decoder, "has too few operands");
    if (has_ordered_operands(inst))
        inst->flags |= IR_ORDERED;
}

static void decode_cases(IrDecoder *decoder, IrInst *inst, const uint32_t *at)
{
    bool is_wide = ir_bit_width(ir_condition(inst)->type) > 32;
    if ((decoder->next - at) % (2 + is_wide))
        ir_decode_fail(decoder, "has a case without a label");
    for (; at < decoder->next; at += 2 + is_wide) {
        inst->args[inst->count++].word = at[0] | (is_wide ? (uint64_t)at[1] << 32 : 0);
        inst->args[inst->count++].ref = ir_decode_id(decoder, at[1 + is_wide]);
    }
}

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static void decode_glsl(IrDecoder *decoder, IrInst *inst, const uint32_t *at)
{
    if (*at >= IR_EXTENDED_LIMIT || !ir_opcode_indices[IR_GLSL_BASE + *at])
        ir_decode_fail(decoder, "names an unknown instruction of GLSL.std.450");
    inst->op = IR_GLSL_BASE + *at++;
    decode_plain(decoder, inst, at, decoder->next - at, 0xFFFF);
    if (inst->count != ir_opcode_info(inst->op)->min_count)
        ir_decode_fail(decoder, "has the wrong number of operands");
}

static void decode_extended(IrDecoder *decoder, IrInst *inst, const uint32_t *at)
{
    IrInst *set = inst->args[0].ref;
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
        ir_decode_fail(decoder, ir_format(decoder->arena, "uses the unknown set \"%s\"",
                                          ir_display_text(decoder->module, name)));
    if (table >= 0 && *at >= IR_EXTENDED_LIMIT)
        ir_decode_fail(decoder, "names an unknown extended instruction");
    decode_plain(decoder, inst, at - 1, decoder->next - at + 1,
                 (table < 0 ? 0xFFFF : ir_extended_id_masks[table][*at]) << 2 | 1);
}

/* Returns false unless the first literal only says that ids follow, or that nothing does. */
static bool decode_simple_rest(IrDecoder *decoder, IrInst *inst, const uint32_t *at)
{
    unsigned count = decoder->next - at;
    if (inst->op == SpvOpLoopMerge && count == 1 && *at <= SpvLoopControlDontUnrollMask) {
        inst->id_mask = 3;
        inst->args[inst->count++].word = *at;
        return true;
    }
    if (inst->op != SpvOpSpecConstantOp || count != 3 || *at >= IR_SHAPED_OPCODES ||
        ir_shapes_by_count[*at][2] != IR_SHAPE(3, 2, 3))
        return false;
    decode_plain(decoder, inst, at, count, 6);
    return true;
}

static void decode_rest(IrDecoder *decoder, IrInst *inst, const uint32_t *at)
{
    if (inst->op == SpvOpExtInst || inst->op == IR_OP_EXT_INST_WITH_FORWARD_REFS)
        decode_extended(decoder, inst, at);
    else if (inst->op == SpvOpSwitch)
        decode_cases(decoder, inst, at);
    else if (!decode_simple_rest(decoder, inst, at))
        decode_by_grammar(decoder, inst, at, false);
}

static IR_INLINE const IrOpcodeInfo *advance(IrDecoder *decoder, const uint32_t *at)
{
    unsigned op = *at & SpvOpCodeMask, length = *at >> SpvWordCountShift;
    decoder->current = at;
    if (!ir_is_core_opcode(op))
        ir_fail(decoder->module, "unknown opcode %u at byte %zu", op,
                (size_t)(at - decoder->words) * 4);
    ir_decode_advance(decoder, at, length);
    return ir_opcode_info(op);
}

static IR_INLINE unsigned count_operand_words(const IrDecoder *decoder, const IrOpcodeInfo *info)
{
    int count = (int)(*decoder->current >> SpvWordCountShift) - info->head;
    if (count < info->min_count)
        ir_decode_fail(decoder, "has too few operands");
    return count;
}

static unsigned at_most(unsigned count, unsigned limit)
{
    return count < limit ? count : limit;
}

IrInst *ir_decode_any_shape(IrDecoder *decoder)
{
    const uint32_t *at = decoder->next;
    const IrOpcodeInfo *info = advance(decoder, at);
    unsigned op = *at & SpvOpCodeMask, count = count_operand_words(decoder, info);
    IrInst *inst = ir_decode_head(decoder, at, info->head, at_most(count, info->max_count),
                                  op == SpvOpLabel || op == SpvOpFunction);
    at += info->head;
    decode_plain(decoder, inst, at, at_most(count, info->plain_count), info->id_mask);
    if (count > info->plain_count)
        decode_rest(decoder, inst, at + info->plain_count);
    return inst;
}

/* Names are many and are rarely read, so they stay in the input where its byte order allows. */
static IR_INLINE IrNote *decode_name(IrDecoder *decoder, const uint32_t *at, unsigned op)
{
    unsigned first = op == SpvOpMemberName;
    IrNote *note = ir_new_note(decoder->arena, op, first + 1);
    note->text_mask = first + 1;
    note->args[0].word = *at;
    size_t words = (size_t)(decoder->next - at) - first;
    if (ir_string_word(1) == 1 && words <= UINT8_MAX && !(decoder->next[-1] >> 24)) {
        note->args[first].text = (const char *)(at + first);
        note->name_words = words;
    } else if (decode_string(decoder, at + first, &note->args[first]) != decoder->next) {
        ir_decode_fail(decoder, "has too many operands");
    }
    return note;
}

static IR_NO_INLINE void decode_note_by_grammar(IrDecoder *decoder, IrNote *note,
                                                const uint32_t *at, unsigned first)
{
    IrInst inst = ir_note_as_inst(note);
    decode_plain(decoder, &inst, at, first, 0);
    decode_by_grammar(decoder, &inst, at + first, true);
    note->count = inst.count;
    note->id_mask = inst.id_mask;
    decoder->module->has_notes_with_ids |= inst.id_mask != 0;
    note->text_mask = inst.text_mask;
}

static IR_INLINE IrNote *decode_decoration(IrDecoder *decoder, const uint32_t *at, unsigned op,
                                           unsigned first)
{
    unsigned count = decoder->next - at;
    IrNote *note = ir_new_note(decoder->arena, op, count);
    const IrEnumerant *decoration = ir_find_enumerant(IR_KIND_DECORATION, at[first]);
    if (decoration && first + 1 + decoration->literal_count == count)
        for (size_t i = 0; i < count; i++)
            note->args[i].word = at[i];
    else
        decode_note_by_grammar(decoder, note, at, first);
    return note;
}

static IR_INLINE void decode_note(IrDecoder *decoder, unsigned op)
{
    const uint32_t *at = decoder->next;
    unsigned length = *at >> SpvWordCountShift, first = ir_annotates_member(op);
    ir_decode_advance(decoder, at, length);
    if (length < 3 + first)
        ir_decode_fail(decoder, "has too few operands");
    if (at[1] >= decoder->bound)
        fail_undefined(decoder, at[1]);
    IrInst *inst = decoder->definitions[at[1]];
    if (!inst)
        inst = declare_blank(decoder, ir_decode_allocate(decoder, SpvOpNop, 0), at[1]);
    bool is_name = op == SpvOpName || op == SpvOpMemberName;
    IrNote *note =
        is_name ? decode_name(decoder, at + 2, op) : decode_decoration(decoder, at + 2, op, first);
    if (!is_name) {
        /* Types are classified and interned by the decorations that they have when defined. */
        if (inst->block && ir_effects(inst) & IR_DECLARES_TYPE)
            ir_decode_fail(decoder, "comes after the type that it decorates");
        decoder->module->exact_floats |= ir_note_word(note, first) == SpvDecorationInvariant;
        if (!ir_flag_target(inst, op, ir_note_word(note, first)))
            return;
    }
    IrNote **end = ir_is_blank(inst) ? (IrNote **)inst->data : &inst->notes;
    note->next = *end;
    *end = note;
    inst->data = (void *)&note->next;
}

static bool is_rare_note(unsigned op)
{
    return op == SpvOpDecorateId || op == SpvOpDecorateString || op == SpvOpMemberDecorateString ||
           (op == IR_OP_MEMBER_DECORATE_ID && ir_is_core_opcode(op));
}

bool ir_decode_notes(IrDecoder *decoder)
{
    const uint32_t *start = decoder->next;
    while (decoder->next < decoder->end) {
        unsigned op = ir_decode_peek(decoder);
        if (op == SpvOpName)
            decode_note(decoder, SpvOpName);
        else if (op == SpvOpDecorate)
            decode_note(decoder, SpvOpDecorate);
        else if (op == SpvOpMemberDecorate)
            decode_note(decoder, SpvOpMemberDecorate);
        else if (op == SpvOpMemberName || is_rare_note(op))
            decode_note(decoder, op);
        else
            break;
    }
    if (decoder->next == start)
        return false;
    decoder->module->preamble_words = decoder->next - decoder->words;
    return true;
}
