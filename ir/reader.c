/* Puts decoded instructions in their places: sections, notes, locations, functions and blocks. */
#include "ir/reader.h"

#include "ir/declarations.h"
#include "ir/decoder.h"
#include "ir/notes.h"
#include "ir/outline.h"
#include "ir/scan.h"

typedef struct {
    IrDecoder decoder;
    IrModule *module;
    IrFunction *function;
    IrBlock *block;
    uint32_t location, function_location;
    bool is_past_globals;
    IrInst *controls[2][4]; /* The first selection and loop with each of the common hints. */
    IrInstVector group_uses;
    IrInstVector function_users; /* Of functions that may come later. */
} Reader;

static void require(const Reader *reader, bool condition, const char *problem)
{
    if (!condition)
        ir_decode_fail(&reader->decoder, problem);
}

static void set_location(Reader *reader, IrLocation location)
{
    reader->location = reader->module->locations.count;
    ir_push(reader->module->arena, reader->module->locations, location);
}

static IR_INLINE void place(Reader *reader, IrBlock *list, IrInst *inst)
{
    inst->location = reader->location;
    ir_insert(list, nullptr, inst);
}

/* Returns false for what is no line or scope. */
static bool read_location(Reader *reader, IrInst *inst)
{
    IrLocation location = reader->module->locations.items[reader->location];
    uint32_t number = inst->op == IR_DEBUG ? ir_word(inst, 1) : 0;
    if (inst->op != IR_DEBUG)
        location.line = inst->op == SpvOpLine ? inst : nullptr;
    else if (number == IR_DEBUG_NUMBER(Scope) || number == IR_DEBUG_NUMBER(NoScope))
        location.debug_scope = number == IR_DEBUG_NUMBER(Scope) ? inst : nullptr;
    else if (number == IR_DEBUG_NUMBER(Line) || number == IR_DEBUG_NUMBER(NoLine))
        location.debug_line = number == IR_DEBUG_NUMBER(Line) ? inst : nullptr;
    else
        return false;
    require(reader, inst->id_mask == 0xFFFD || number < IR_DEBUG_NUMBER(Line), "is unknown");
    set_location(reader, location);
    return true;
}

static void decorate_member(IrModule *module, IrInst *type, IrOperand member, const IrNote *note)
{
    bool has_text = note->text_mask && note->op != SpvOpDecorate;
    IrNote *copy = ir_new_note(
        module->arena, has_text ? SpvOpMemberDecorateString : SpvOpMemberDecorate, note->count + 1);
    memcpy(copy->args + 1, note->args, note->count * sizeof *note->args);
    copy->args[0] = member;
    copy->id_mask = note->id_mask << 1;
    copy->text_mask = note->text_mask << 1;
    ir_attach_note(type, copy);
}

static void apply_note(IrModule *module, const IrInst *use, const IrNote *note)
{
    bool for_members = use->op == SpvOpGroupMemberDecorate;
    for (unsigned i = 1; i < use->count; i += 1 + for_members) {
        if (for_members)
            decorate_member(module, ir_arg(use, i), use->args[i + 1], note);
        else
            ir_attach_note(ir_arg(use, i), ir_copy_note(module, note));
    }
}

static void apply_group(Reader *reader, const IrInst *use)
{
    const IrInst *group = ir_arg(use, 0);
    require(reader, group->op == SpvOpDecorationGroup, "does not name a decoration group");
    ir_foreach_id (use, i)
        require(reader, !i || ir_arg(use, i)->op != SpvOpDecorationGroup, "decorates a group");
    ir_foreach_annotation (group, note)
        if (!ir_note_is_name(note) && !ir_note_is_for_member(note))
            apply_note(reader->module, use, note);
    for (unsigned flags = group->flags & IR_DECORATION_FLAGS; flags; flags &= flags - 1) {
        IrNote *note = ir_new_note(reader->module->scratch, SpvOpDecorate, 1);
        note->args[0].word = ir_flag_decoration(flags & -flags);
        apply_note(reader->module, use, note);
    }
}

static void read_float_mode(IrModule *module, uint32_t mode)
{
    bool is_unusual =
        mode == SpvExecutionModeDenormFlushToZero || mode == SpvExecutionModeRoundingModeRTZ;
    module->unusual_rounding |= is_unusual;
    module->exact_floats |= is_unusual || mode == SpvExecutionModeSignedZeroInfNanPreserve ||
                            mode == SpvExecutionModeDenormPreserve ||
                            mode == SpvExecutionModeContractionOff ||
                            mode == IR_MODE_FP_FAST_MATH_DEFAULT;
}

static IR_INLINE void read_declaration(Reader *reader, IrInst *inst, IrForm form)
{
    IrModule *module = reader->module;
    unsigned op = form.op;
    if (op == SpvOpTypeForwardPointer && ir_is_blank(ir_arg(inst, 0)))
        ir_arg(inst, 0)->op = SpvOpTypePointer;
    else if (op == IR_OP_CONSTANT_FUNCTION_POINTER)
        ir_push(module->scratch, reader->function_users, inst);
    const char *problem = ir_declaration_problem(inst, form);
    require(reader, !problem, problem);
    bool is_type = ir_opcode_effects[op] & IR_DECLARES_TYPE && op != SpvOpTypeForwardPointer;
    bool is_plain = !inst->flags;
    if (is_type) {
        ir_classify_type(module, inst);
        reader->decoder.types[inst->id] = inst;
    }

    bool has_no_identity =
        is_plain && op != SpvOpTypeStruct && op != SpvOpVariable &&
        (is_type || op == SpvOpConstant || ir_is_constant(inst) || op == SpvOpUndef);
    if (has_no_identity || ir_makes_unique_type(op)) {
        IrInst **slot = ir_interned_slot(module, inst);
        if (!*slot) {
            *slot = inst;
        } else if (!is_type && !inst->notes) {
            ir_decode_alias(&reader->decoder, inst, *slot);
            module->edits++;
            return;
        }
    }
    place(reader, &module->sections[IR_GLOBALS], inst);
}

static IrSection section_of(const Reader *reader, const IrInst *inst)
{
    switch (inst->op) {
    case SpvOpCapability:
    case IR_OP_CONDITIONAL_CAPABILITY:
        return IR_CAPABILITIES;
    case SpvOpExtension:
    case IR_OP_CONDITIONAL_EXTENSION:
        return IR_EXTENSIONS;
    case SpvOpExtInstImport:
        return IR_IMPORTS;
    case SpvOpMemoryModel:
    case SpvOpSamplerImageAddressingModeNV:
        return IR_MEMORY_MODEL;
    case SpvOpEntryPoint:
    case IR_OP_CONDITIONAL_ENTRY_POINT:
        return IR_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return IR_EXECUTION_MODES;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
        return IR_SOURCES;
    case SpvOpModuleProcessed:
        return IR_PROCESSES;
    default:
        break;
    }
    if (reader->is_past_globals || ir_effects(inst) & IR_GRAPH)
        return IR_EPILOGUE;
    return ir_names_a_set(inst) ? IR_DEBUG_INFO : IR_GLOBALS;
}

static void read_in_section(Reader *reader, IrSection section, IrInst *inst)
{
    IrModule *module = reader->module;
    if (inst->op == SpvOpMemoryModel) {
        module->has_addresses = ir_word(inst, 0) == SpvAddressingModelPhysical32 ||
                                ir_word(inst, 0) == SpvAddressingModelPhysical64;
        module->is_shader = ir_word(inst, 1) != SpvMemoryModelOpenCL;
        module->exact_floats |= !module->is_shader;
    } else if (section == IR_EXECUTION_MODES) {
        read_float_mode(module, ir_word(inst, 1));
    } else if (inst->op == SpvOpEntryPoint) {
        ir_push(module->scratch, reader->function_users, inst);
    } else if (section == IR_EPILOGUE) {
        reader->is_past_globals = true;
        require(reader,
                !(ir_effects(inst) & (IR_DECLARES_TYPE | IR_DECLARES_CONSTANT)) &&
                    !ir_is_variable(inst),
                "comes after the first function");
    }
    if (section >= IR_DEBUG_INFO)
        inst->location = reader->location;
    ir_insert(&module->sections[section], nullptr, inst);
}

static void start_function(Reader *reader, IrFunction *function)
{
    require(reader, !reader->function, "stands inside another function");
    IrInst *line = reader->module->locations.items[reader->location].line;
    reader->function = function;
    reader->is_past_globals = true;
    set_location(reader, (IrLocation){.function = function});
    reader->function_location = reader->location;
    if (line)
        read_location(reader, line);
    function->inst.location = reader->location;
    ir_push(reader->module->arena, reader->module->functions, function);
}

static void start_block(Reader *reader, IrBlock *block)
{
    require(reader, !reader->block, "stands where no block can start");
    reader->block = block;
    block->function = reader->function;
    if (!reader->function->entry)
        reader->function->entry = block;
    ir_push(reader->module->arena, reader->function->blocks, block);
}

static IrBlock *local_block(const Reader *reader, IrInst *label)
{
    if (label->op != SpvOpLabel || label->block->function != reader->function)
        ir_fail(reader->module, "function %s refers to %%%u as a block, but has no such block",
                ir_display_name(reader->module, &reader->function->inst), label->id);
    return label->block;
}

static void end_function(Reader *reader)
{
    require(reader, reader->function && !reader->block, "stands where no function can end");
    ir_foreach_block (reader->function, block) {
        ir_foreach_target (block->last, i)
            local_block(reader, ir_arg(block->last, i));
        if (block->merge)
            block->merge = local_block(reader, ir_resolve((IrInst *)block->merge));
        if (block->continue_target)
            block->continue_target =
                local_block(reader, ir_resolve((IrInst *)block->continue_target));
        ir_foreach_phi (block, phi)
            for (unsigned i = 1; i < phi->count; i += 2)
                phi->args[i].ref = local_block(reader, ir_arg(phi, i))->last;
    }
    reader->function = nullptr;
    reader->location = 0;
}

static void apply_groups(Reader *reader)
{
    ir_foreach (reader->group_uses, use)
        apply_group(reader, use);
    reader->group_uses.count = 0;
}

/* Returns false for a declaration, which it leaves alone. */
static IR_NO_INLINE bool read_outside_block(Reader *reader, IrInst *inst)
{
    switch (inst->op) {
    case SpvOpDecorationGroup:
        reader->module->edits++;
        return true;
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        require(reader, !reader->module->sections[IR_GLOBALS].first, "comes after a declaration");
        ir_push(reader->module->scratch, reader->group_uses, inst);
        return true;
    case SpvOpLine:
    case SpvOpNoLine:
        read_location(reader, inst);
        return true;
    case SpvOpLabel:
        ir_decode_fail(&reader->decoder, "stands outside a function");
    case SpvOpFunctionParameter:
        require(reader, reader->function && !reader->function->entry, "follows no OpFunction");
        place(reader, &reader->function->parameters, inst);
        return true;
    case SpvOpFunctionEnd:
        end_function(reader);
        return true;
    default:
        break;
    }
    apply_groups(reader);
    if (inst->op == SpvOpFunction)
        start_function(reader, (IrFunction *)inst);
    else if (reader->function)
        require(reader, inst->op == IR_DEBUG && read_location(reader, inst),
                "stands between two blocks");
    else if (section_of(reader, inst) != IR_GLOBALS)
        read_in_section(reader, section_of(reader, inst), inst);
    else
        return false;
    return true;
}

/* The two targets are checked at the end of the function. */
static void read_merge(Reader *reader, IrBlock *block, IrInst *inst)
{
    require(reader, !block->control, "is the second merge instruction of its block");
    bool is_loop = inst->op == SpvOpLoopMerge;
    block->merge = (IrBlock *)inst->args[0].ref;
    block->continue_target = is_loop ? (IrBlock *)inst->args[1].ref : nullptr;
    block->control = inst;
    uint32_t hints = ir_word(inst, 1 + is_loop);
    if (hints >= IR_LENGTH(*reader->controls))
        return;
    IrInst **first = &reader->controls[is_loop][hints];
    if (*first)
        ir_take_back(reader->module->arena, inst, sizeof *inst + inst->count * sizeof *inst->args);
    else
        *first = inst;
    block->control = *first;
}

static void read_in_block(Reader *reader, IrBlock *block, IrInst *inst)
{
    switch (inst->op) {
    case SpvOpVariable:
    case IR_OP_UNTYPED_VARIABLE:
        place(reader, &reader->function->variables, inst);
        return;
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
        read_merge(reader, block, inst);
        return;
    case SpvOpLine:
    case SpvOpNoLine:
    case IR_DEBUG:
        if (read_location(reader, inst))
            return;
        break;
    case SpvOpPhi:
        require(reader, !block->last || block->last->op == SpvOpPhi, "does not open its block");
        require(reader, inst->count % 2 == 0, "has a value without a block");
        break;
    case SpvOpFunctionCall:
        ir_push(reader->module->scratch, reader->function_users, inst);
        break;
    case SpvOpFunction:
    case SpvOpFunctionParameter:
    case SpvOpFunctionEnd:
        read_outside_block(reader, inst); /* It says what is wrong. */
        break;
    default:
        break;
    }
    place(reader, block, inst);
    if (ir_effects(inst) & IR_TERMINATOR) {
        reader->block = nullptr;
        reader->location = reader->function_location;
    }
}

/* Most instructions of a function only need their place in a block. */
static bool is_ordinary(const IrInst *inst)
{
    return inst->op >= SpvOpLoad && inst->op < SpvOpPhi;
}

static bool is_core_declaration(unsigned op)
{
    return (op >= SpvOpTypeVoid && op <= SpvOpSpecConstantOp) || op == SpvOpVariable;
}

static IR_NO_INLINE void read_function_body(Reader *reader)
{
    IrDecoder *decoder = &reader->decoder;
    while (decoder->next < decoder->end) {
        IrInst *inst = ir_decode_next(decoder);
        IrBlock *block = reader->block;
        if (block && is_ordinary(inst)) {
            place(reader, block, inst);
        } else if (inst->op == SpvOpLabel) {
            start_block(reader, inst->block);
        } else if (block) {
            read_in_block(reader, block, inst);
        } else {
            read_outside_block(reader, inst);
            if (!reader->function)
                return;
        }
    }
}

static IR_INLINE void read_short_declaration(Reader *reader, unsigned head, IrForm form)
{
    IrDecoder *decoder = &reader->decoder;
    read_declaration(reader,
                     ir_decode_shape(decoder, decoder->next, head, form.count, form.id_mask, false),
                     form);
}

/* Returns false, and reads nothing, unless it is one of the commonest. */
static IR_INLINE bool read_common_declaration(Reader *reader)
{
    enum { FOUR_WORDS = 4 << 16 }; /* SpvWordCountShift is no constant expression. */
    switch (*reader->decoder.next) {
    case FOUR_WORDS | SpvOpTypePointer:
        read_short_declaration(reader, 2, (IrForm){SpvOpTypePointer, 2, 2});
        return true;
    case FOUR_WORDS | SpvOpTypeVector:
        read_short_declaration(reader, 2, (IrForm){SpvOpTypeVector, 2, 1});
        return true;
    case FOUR_WORDS | SpvOpConstant:
        read_short_declaration(reader, 3, (IrForm){SpvOpConstant, 1, 0});
        return true;
    case FOUR_WORDS | SpvOpVariable:
        read_short_declaration(reader, 3, (IrForm){SpvOpVariable, 1, 0});
        return true;
    default:
        return false;
    }
}

/* Up to the next function. */
static IR_NO_INLINE void read_declarations(Reader *reader)
{
    IrDecoder *decoder = &reader->decoder;
    while (decoder->next < decoder->end) {
        bool expects_declaration = !reader->is_past_globals && !reader->group_uses.count;
        if (expects_declaration && read_common_declaration(reader))
            continue;
        bool is_declaration = expects_declaration && is_core_declaration(ir_decode_peek(decoder));
        if (!is_declaration && reader->function)
            return;
        if (!is_declaration && ir_decode_notes(decoder))
            continue;
        IrInst *inst = ir_decode_next(decoder);
        if (is_declaration || !read_outside_block(reader, inst))
            read_declaration(reader, inst, ir_form_of(inst));
    }
}

/* Passes take these operands for functions without resolving them. */
static void link_functions(Reader *reader)
{
    IrModule *module = reader->module;
    ir_foreach (reader->function_users, user) {
        IrInst *used = ir_arg(user, user->op == SpvOpEntryPoint ? IR_ENTRY_FUNCTION : 0);
        if (used->op != SpvOpFunction)
            ir_fail(module, "%s in %s names no function", ir_opcode_name(user->op),
                    ir_display_location(module, user));
        if (user->op == SpvOpFunctionCall)
            ir_push(module->arena, user->block->function->source_callees, (IrFunction *)used);
    }
    ir_foreach_inst (&module->sections[IR_EXECUTION_MODES], mode)
        ir_arg(mode, 0);
}

/* In a large module, counting them takes less time than growing their table. */
static uint32_t expected_declarations(const IrModule *module)
{
    enum { SMALL_WORDS = 16384, WORDS_FOR_EACH = 32, MADE_BY_PASSES = 32 };
    return MADE_BY_PASSES + (module->input_words < SMALL_WORDS
                                 ? module->input_words / WORDS_FOR_EACH
                                 : ir_count_declarations(module->input, module->input_words));
}

bool ir_read_into(IrModule *module, const void *bytes, size_t size, IrStopsReading *stops,
                  const void *context)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Reader reader = {.module = module};
    IrDecoder *decoder = &reader.decoder;
    ir_decode_start(decoder, module, bytes, size);
    ir_values_start(&module->interned, module->arena, expected_declarations(module));
    read_declarations(&reader);
    if (stops && reader.function && stops(module, context)) {
        ir_arena_release(module->scratch, mark);
        return false;
    }
    while (decoder->next < decoder->end) {
        if (reader.function)
            read_function_body(&reader);
        else
            read_declarations(&reader);
    }
    if (reader.function)
        ir_fail(module, "the module is truncated: its last function has no end");
    if (!module->sections[IR_MEMORY_MODEL].first)
        ir_fail(module, "the module has no OpMemoryModel; it may be truncated");
    ir_decode_end(decoder);
    link_functions(&reader);
    ir_arena_release(module->scratch, mark);
    return true;
}

IrModule *ir_read(IrArena *arena, IrArena *scratch, const void *bytes, size_t size)
{
    IrModule *module = ir_new_module(arena, scratch);
    ir_read_into(module, bytes, size, nullptr, nullptr);
    return module;
}

IrModule *ir_read_outline(IrArena *arena, IrArena *scratch, const void *bytes, size_t size)
{
    IrArenaMark mark = ir_arena_mark(scratch);
    Reader reader = {.module = ir_new_module(arena, scratch)};
    IrWords uses = {};
    ir_decode_start(&reader.decoder, reader.module, bytes, size);
    ir_values_start(&reader.module->interned, arena, 0);
    bool has_outline = ir_start_outline(&reader.decoder, &uses);
    if (has_outline) {
        read_declarations(&reader);
        has_outline = ir_finish_outline(&reader.decoder, uses);
    }
    if (has_outline)
        link_functions(&reader);
    ir_arena_release(scratch, mark);
    return has_outline ? reader.module : nullptr;
}
