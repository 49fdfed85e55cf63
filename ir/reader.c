/* Puts decoded instructions in their places: sections, notes, locations, functions and blocks. */
#include "ir/reader.h"

#include "ir/constants.h"
#include "ir/decoder.h"
#include "ir/memory.h"
#include "ir/notes.h"
#include "ir/verifier.h"

typedef struct {
    IrDecoder decoder;
    IrModule *module;
    IrFunction *function;
    IrBlock *block;
    IrLocation location;
    uint32_t location_index;
    bool location_changed;
    IrInstVector group_uses;
} Reader;

static void require(const Reader *reader, bool condition, const char *problem)
{
    if (!condition)
        ir_decode_fail(&reader->decoder, problem);
}

static void set_location(Reader *reader, IrInst **field, IrInst *value)
{
    reader->location_changed |= *field != value;
    *field = value;
}

static IR_NO_INLINE void add_location(Reader *reader)
{
    reader->location_index = reader->module->locations.count;
    ir_push(reader->module->arena, reader->module->locations, reader->location);
    reader->location_changed = false;
}

static IR_INLINE void locate(Reader *reader, IrInst *inst)
{
    if (IR_RARELY(reader->location_changed))
        add_location(reader);
    inst->location = reader->location_index;
}

static IR_INLINE void place(Reader *reader, IrBlock *list, IrInst *inst)
{
    locate(reader, inst);
    ir_insert(list, NULL, inst);
}

static bool read_debug_location(Reader *reader, IrInst *inst)
{
    uint32_t number = ir_word(inst, 1);
    if (number == IR_DEBUG_NUMBER(Scope) || number == IR_DEBUG_NUMBER(NoScope))
        set_location(reader, &reader->location.debug_scope,
                     number == IR_DEBUG_NUMBER(Scope) ? inst : NULL);
    else if (number == IR_DEBUG_NUMBER(Line) || number == IR_DEBUG_NUMBER(NoLine))
        set_location(reader, &reader->location.debug_line,
                     number == IR_DEBUG_NUMBER(Line) ? inst : NULL);
    else
        return false;
    require(reader, inst->id_mask == 0xFFFD || number < IR_DEBUG_NUMBER(Line), "is unknown");
    return true;
}

static void read_note(Reader *reader, IrInst *note)
{
    IrInst *target = ir_arg(note, 0);
    note->args++;
    note->count--;
    note->id_mask = note->id_mask >> 1 | (note->id_mask & 0x8000);
    note->text_mask >>= 1;
    if (!ir_note_is_name(note)) {
        /* Types are classified and interned by the decorations that they have when defined. */
        require(reader, !target->block || !(ir_effects(target) & IR_DECLARES_TYPE),
                "comes after the type that it decorates");
        uint32_t decoration = ir_note_decoration(note);
        reader->module->exact_floats |= decoration == SpvDecorationInvariant;
    }
    ir_attach_note(target, note);
}

static void apply_group(Reader *reader, const IrInst *use)
{
    const IrInst *group = ir_arg(use, 0);
    bool for_members = use->op == SpvOpGroupMemberDecorate;
    require(reader, group->op == SpvOpDecorationGroup, "does not name a decoration group");
    for (unsigned i = 1; i < use->count; i += 1 + for_members) {
        IrInst *target = ir_arg(use, i);
        require(reader, target->op != SpvOpDecorationGroup, "decorates a group");
        ir_foreach_annotation (group, note) {
            if (ir_note_is_name(note) || ir_note_is_for_member(note))
                continue;
            IrInst *copy = ir_copy_inst(reader->module, note);
            if (for_members) {
                ir_resize(reader->module, copy, note->count + 1);
                memcpy(copy->args + 1, note->args, note->count * sizeof *note->args);
                copy->args[0] = use->args[i + 1];
                copy->id_mask <<= 1;
                copy->text_mask <<= 1;
                copy->op = note->text_mask && note->op != SpvOpDecorate ? SpvOpMemberDecorateString
                                                                        : SpvOpMemberDecorate;
            }
            ir_attach_note(target, copy);
        }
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

static void read_declaration(Reader *reader, IrInst *inst)
{
    IrModule *module = reader->module;
    const char *problem = ir_declaration_problem(inst);
    require(reader, !problem, problem);
    bool is_type = ir_effects(inst) & IR_DECLARES_TYPE && inst->op != SpvOpTypeForwardPointer;
    bool is_plain = !inst->flags;
    if (is_type)
        ir_classify_type(module, inst);

    bool has_no_identity = is_plain && inst->op != SpvOpTypeStruct &&
                           (is_type || ir_is_constant(inst) || inst->op == SpvOpUndef);
    if (has_no_identity || ir_is_unique_type(inst)) {
        IrInst **slot = ir_values_slot(&module->interned, inst);
        if (!*slot) {
            *slot = inst;
        } else if (!is_type && !inst->notes) {
            ir_decode_alias(&reader->decoder, inst, *slot);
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
    const IrModule *module = reader->module;
    if (module->functions.count || module->sections[IR_EPILOGUE].first ||
        ir_effects(inst) & IR_GRAPH)
        return IR_EPILOGUE;
    return ir_names_a_set(inst) ? IR_DEBUG_INFO : IR_GLOBALS;
}

static void read_outside_function(Reader *reader, IrInst *inst)
{
    IrModule *module = reader->module;
    IrSection section = section_of(reader, inst);
    if (section == IR_GLOBALS) {
        read_declaration(reader, inst);
        return;
    }
    if (inst->op == SpvOpMemoryModel) {
        module->has_addresses = ir_word(inst, 0) == SpvAddressingModelPhysical32 ||
                                ir_word(inst, 0) == SpvAddressingModelPhysical64;
        module->is_shader = ir_word(inst, 1) != SpvMemoryModelOpenCL;
        module->exact_floats |= !module->is_shader;
    } else if (section == IR_EXECUTION_MODES) {
        read_float_mode(module, ir_word(inst, 1));
    } else if (inst->op == SpvOpEntryPoint) {
        require(reader, ir_arg(inst, IR_ENTRY_FUNCTION)->op == SpvOpFunction, "names no function");
    } else if (section == IR_EPILOGUE) {
        require(reader,
                !(ir_effects(inst) & (IR_DECLARES_TYPE | IR_DECLARES_CONSTANT)) &&
                    !ir_is_variable(inst),
                "comes after the first function");
    }
    if (section >= IR_DEBUG_INFO)
        locate(reader, inst);
    ir_insert(&module->sections[section], NULL, inst);
}

static void start_function(Reader *reader, IrFunction *function)
{
    require(reader, !reader->function, "stands inside another function");
    reader->function = reader->location.function = function;
    reader->location_changed = true;
    locate(reader, &function->inst);
    ir_push(reader->module->arena, reader->module->functions, function);
}

static void start_block(Reader *reader, IrBlock *block)
{
    require(reader, reader->function && !reader->block, "stands where no block can start");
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
            local_block(reader, block->last->args[i].ref);
        if (block->control)
            block->merge = local_block(reader, ir_arg(block->control, 0));
        if (block->control && block->control->op == SpvOpLoopMerge)
            block->continue_target = local_block(reader, ir_arg(block->control, 1));
        ir_foreach_phi (block, phi)
            for (unsigned i = 1; i < phi->count; i += 2)
                phi->args[i].ref = local_block(reader, phi->args[i].ref)->last;
    }
    reader->function = NULL;
    reader->location = (IrLocation){0};
    reader->location_changed = true;
}

static void read_in_block(Reader *reader, IrInst *inst)
{
    IrBlock *block = reader->block;
    if (ir_is_variable(inst)) {
        place(reader, &reader->function->variables, inst);
        return;
    }
    if (inst->op == SpvOpSelectionMerge || inst->op == SpvOpLoopMerge) {
        require(reader, !block->control, "is the second merge instruction of its block");
        block->control = inst;
        return;
    }
    if (inst->op == SpvOpPhi) {
        require(reader, !block->last || block->last->op == SpvOpPhi, "does not open its block");
        require(reader, inst->count % 2 == 0, "has a value without a block");
    } else if (inst->op == SpvOpFunctionCall) {
        require(reader, ir_arg(inst, 0)->op == SpvOpFunction, "names no function");
        ir_push(reader->module->arena, reader->function->source_callees, ir_callee(inst));
    }
    place(reader, block, inst);
    if (ir_effects(inst) & IR_TERMINATOR) {
        reader->block = NULL;
        set_location(reader, &reader->location.line, NULL);
        set_location(reader, &reader->location.debug_line, NULL);
        set_location(reader, &reader->location.debug_scope, NULL);
    }
}

/* A group keeps as notes the decorations that are flags elsewhere, since members have no flags. */
static void read_annotation(Reader *reader, IrInst *inst)
{
    IrInst *target = ir_arg(inst, 0);
    read_note(reader, inst);
    if (target->op == SpvOpDecorationGroup && target->notes != inst) {
        inst->next = target->notes;
        target->notes = inst;
    }
}

/* Most instructions of a function only need their place in a block. */
static bool is_ordinary(const IrInst *inst)
{
    return ir_effects(inst) & IR_MERGEABLE || inst->op == SpvOpLoad || inst->op == SpvOpStore;
}

static void read_inst(Reader *reader, IrInst *inst)
{
    switch (inst->op) {
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
    case IR_OP_MEMBER_DECORATE_ID:
        read_annotation(reader, inst);
        return;
    case SpvOpDecorationGroup:
        return;
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        require(reader, !reader->module->sections[IR_GLOBALS].first, "comes after a declaration");
        ir_push(reader->module->scratch, reader->group_uses, inst);
        return;
    default:
        break;
    }
    for (unsigned i = 0; i < reader->group_uses.count; i++)
        apply_group(reader, reader->group_uses.items[i]);
    reader->group_uses.count = 0;

    if (inst->op == SpvOpLine || inst->op == SpvOpNoLine) {
        set_location(reader, &reader->location.line, inst->op == SpvOpLine ? inst : NULL);
    } else if (inst->op == IR_DEBUG && reader->function && read_debug_location(reader, inst)) {
        return;
    } else if (inst->op == SpvOpFunction) {
        start_function(reader, (IrFunction *)inst);
    } else if (inst->op == SpvOpFunctionEnd) {
        end_function(reader);
    } else if (inst->op == SpvOpLabel) {
        start_block(reader, inst->block);
    } else if (inst->op == SpvOpFunctionParameter) {
        require(reader, reader->function && !reader->function->entry, "follows no OpFunction");
        place(reader, &reader->function->parameters, inst);
    } else if (reader->block) {
        read_in_block(reader, inst);
    } else {
        require(reader, !reader->function, "stands between two blocks");
        read_outside_function(reader, inst);
    }
}

IrModule *ir_read(IrArena *arena, IrArena *scratch, const void *bytes, size_t size)
{
    IrArenaMark mark = ir_arena_mark(scratch);
    Reader reader = {.module = ir_new_module(arena, scratch, size / 4)};
    ir_decode_start(&reader.decoder, reader.module, bytes, size);
    for (IrInst *inst; (inst = ir_decode_next(&reader.decoder));) {
        if (reader.block && is_ordinary(inst))
            place(&reader, reader.block, inst);
        else
            read_inst(&reader, inst);
    }
    if (reader.function)
        ir_fail(reader.module, "the module is truncated: its last function has no end");
    if (!reader.module->sections[IR_MEMORY_MODEL].first)
        ir_fail(reader.module, "the module has no OpMemoryModel; it may be truncated");
    ir_classify_variables(reader.module);
    ir_arena_release(scratch, mark);
    return reader.module;
}
