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
    uint32_t *words = memcpy(ir_allocate_raw(module->scratch, size), bytes, size);
    for (size_t i = 0; is_swapped && i < size / 4; i++)
        words[i] = __builtin_bswap32(words[i]);
    return words;
}

static IR_INLINE IrInst *allocate(IrModule *module, unsigned op, unsigned count)
{
    if (op == SpvOpLabel)
        return &ir_new_block(module, NULL)->label;
    if (IR_RARELY(op == SpvOpFunction))
        return &ir_new_function(module)->inst;
    IrInst *inst = ir_allocate_raw(module->arena, sizeof *inst + count * sizeof(IrOperand));
    *inst = (IrInst){.op = op, .args = (IrOperand *)(inst + 1), .type = &ir_no_type};
    return inst;
}

static _Noreturn void fail_at(IrDecoder *decoder, const uint32_t *at, const char *problem)
{
    decoder->current = at;
    ir_decode_fail(decoder, problem);
}

/* In the order of the input, so that a walk over a function moves forward through memory. */
static IR_NO_INLINE void allocate_instructions(IrDecoder *decoder)
{
    IrModule *module = decoder->module;
    IrInst **link = &decoder->upcoming, **definitions = decoder->definitions;
    for (const uint32_t *at = decoder->next, *end = decoder->end; at < end;) {
        unsigned op = *at & SpvOpCodeMask, length = *at >> SpvWordCountShift;
        if (!ir_is_core_opcode(op))
            ir_fail(module, "unknown opcode %u at byte %zu", op, (size_t)(at - decoder->words) * 4);
        const IrOpcodeInfo *info = ir_opcode_info(op);
        int count = (int)length - info->head;
        if (length > (size_t)(end - at))
            fail_at(decoder, at, "runs past the end: the module is truncated");
        if (count < info->min_count)
            fail_at(decoder, at, "has too few operands");
        IrInst *inst = *link =
            allocate(module, op, count < info->max_count ? count : info->max_count);
        link = &inst->next;
        if (info->has_result) {
            uint32_t id = inst->id = at[info->head - 1];
            if (!id || id >= decoder->bound)
                fail_at(decoder, at, "defines an id outside the module's bound");
            if (definitions[id])
                fail_at(decoder, at, ir_format(module->arena, "defines %%%u a second time", id));
            definitions[id] = inst;
        } else {
            inst->id = module->next_id++;
        }
        at += length;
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
    module->next_id = bound;
    allocate_instructions(decoder);
}

static inline IrInst *definition(const IrDecoder *decoder, uint32_t id)
{
    if (id >= decoder->bound || !decoder->definitions[id])
        ir_decode_fail(decoder,
                       ir_format(decoder->module->arena, "uses %%%u, which is not defined", id));
    return decoder->definitions[id];
}

static IR_INLINE void decode_plain(const IrDecoder *decoder, IrInst *inst, const uint32_t *at,
                                   unsigned count)
{
    inst->count = count;
    for (size_t i = 0; i < count; i++) {
        if (ir_is_ref(inst, i))
            inst->args[i].ref = definition(decoder, at[i]);
        else
            inst->args[i].word = at[i];
    }
}

static const uint32_t *decode_string(const IrDecoder *decoder, const uint32_t *at,
                                     IrOperand *operand)
{
    const uint32_t *end = decoder->next;
    uint32_t *to = ir_allocate_raw(decoder->module->arena, (size_t)(end - at) * 4);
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
static void decode_by_grammar(const IrDecoder *decoder, IrInst *inst, const uint32_t *at)
{
    IrOperandWalk walk;
    unsigned index = inst->count;
    ir_walk_start(&walk, inst->op, index);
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
            inst->args[index].ref = definition(decoder, *at++);
        } else {
            uint32_t word = inst->args[index].word = *at++;
            if (kind != IR_KIND_WORD && !ir_walk_feed(&walk, kind, word))
                ir_decode_fail(decoder, ir_format(decoder->module->arena, "has an unknown %s: %u",
                                                  &ir_grammar_text[ir_kinds[kind].name], word));
        }
    }
    inst->count = index;
    if (!ir_walk_may_end(&walk))
        ir_decode_fail(decoder, "has too few operands");
    if (has_ordered_operands(inst))
        inst->flags |= IR_ORDERED;
}

static void decode_cases(const IrDecoder *decoder, IrInst *inst, const uint32_t *at)
{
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
    if (*at >= IR_EXTENDED_LIMIT || !ir_opcode_indices[IR_GLSL_BASE + *at])
        ir_decode_fail(decoder, "names an unknown instruction of GLSL.std.450");
    inst->op = IR_GLSL_BASE + *at++;
    inst->id_mask = 0xFFFF;
    decode_plain(decoder, inst, at, decoder->next - at);
    if (inst->count != ir_opcode_info(inst->op)->min_count)
        ir_decode_fail(decoder, "has the wrong number of operands");
}

static void decode_extended(const IrDecoder *decoder, IrInst *inst, const uint32_t *at)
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
        ir_decode_fail(decoder, ir_format(decoder->module->arena, "uses the unknown set \"%s\"",
                                          ir_display_text(decoder->module, name)));
    if (table >= 0 && *at >= IR_EXTENDED_LIMIT)
        ir_decode_fail(decoder, "names an unknown extended instruction");
    inst->id_mask = (table < 0 ? 0xFFFF : ir_extended_id_masks[table][*at]) << 2 | 1;
    decode_plain(decoder, inst, at - 1, decoder->next - at + 1);
}

static IR_NO_INLINE void decode_rest(const IrDecoder *decoder, IrInst *inst, const uint32_t *at)
{
    if (inst->op == SpvOpExtInst || inst->op == IR_OP_EXT_INST_WITH_FORWARD_REFS)
        decode_extended(decoder, inst, at);
    else if (inst->op == SpvOpSwitch)
        decode_cases(decoder, inst, at);
    else
        decode_by_grammar(decoder, inst, at);
}

IrInst *ir_decode_next(IrDecoder *decoder)
{
    IrInst *inst = decoder->upcoming;
    if (!inst)
        return NULL;
    decoder->upcoming = inst->next;
    const uint32_t *at = decoder->current = decoder->next;
    const IrOpcodeInfo *info = ir_opcode_info(inst->op);
    unsigned length = *at >> SpvWordCountShift, count = length - info->head;
    decoder->next = at + length;
    if (info->has_type) {
        const IrInst *type = inst->type = definition(decoder, at[1]);
        if (!(ir_effects(type) & IR_DECLARES_TYPE) || !type->block)
            ir_decode_fail(decoder, "has a result type that is no type declared before it");
    }
    inst->id_mask = info->id_mask;
    unsigned plain_count = count < info->plain_count ? count : info->plain_count;
    decode_plain(decoder, inst, at + info->head, plain_count);
    if (plain_count < count)
        decode_rest(decoder, inst, at + info->head + plain_count);
    return inst;
}
