/* A constant is frozen where it stands, so that the types and constants after it may keep naming
 * it. */
#include "ir/declarations.h"
#include "ir/notes.h"
#include "passes/encoding/encoding.h"
#include "passes/specialize/specialize.h"

static bool is_spec_scalar(const IrInst *inst)
{
    return inst->op >= SpvOpSpecConstantTrue && inst->op <= SpvOpSpecConstant;
}

bool find_spec_id(const IrInst *inst, uint32_t *id)
{
    const IrNote *note = is_spec_scalar(inst) ? ir_decoration(inst, SpvDecorationSpecId) : nullptr;
    if (note)
        *id = ir_note_value(note);
    return note;
}

void set_spec_default(IrModule *module, IrInst *constant, uint64_t bits)
{
    IrInst *type = constant->type;
    unsigned width = ir_bit_width(type);
    if (constant->op != SpvOpSpecConstant) {
        constant->op = bits ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
        return;
    }
    if (!ir_is_scalar(type) || width > 64)
        ir_fail(module, "cannot set %s: it is no number of up to 64 bits",
                ir_display_name(module, constant));
    bits &= ir_width_mask(width);
    if (type->op == SpvOpTypeInt && ir_word(type, 1))
        bits = (uint64_t)ir_sign_extend(bits, width);
    ir_rewrite(module, constant, SpvOpSpecConstant, width > 32 ? 2 : 1,
               (IrOperand[]){{.word = (uint32_t)bits}, {.word = bits >> 32}});
}

static bool is_spec_id(const IrNote *note)
{
    return note->op == SpvOpDecorate && ir_note_decoration(note) == SpvDecorationSpecId;
}

void freeze_spec_constant(IrModule *module, IrInst *constant)
{
    constant->op -= SpvOpSpecConstantTrue - SpvOpConstantTrue;
    constant->is_fresh = true;
    module->edits++;
    ir_drop_notes(module, constant, is_spec_id);
    const char *problem = ir_declaration_problem(constant, ir_form_of(constant));
    if (problem)
        ir_fail(module, "the constant %s %s", ir_display_name(module, constant), problem);
}

void pass_freeze_spec_constants(IrModule *module)
{
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        if (is_spec_scalar(inst))
            freeze_spec_constant(module, inst);
}

static bool has_constant_operands(const IrInst *inst)
{
    ir_foreach_id (inst, i)
        if (!ir_is_constant(ir_arg(inst, i)) && ir_arg(inst, i)->op != SpvOpUndef)
            return false;
    return true;
}

/* Lets the folder see the operation as the instruction that it names. Null if it stays one. */
static IrInst *evaluate(IrModule *module, const IrInst *operation)
{
    uint32_t op = ir_word(operation, 0);
    if (!ir_is_core_opcode(op) || !has_constant_operands(operation))
        return nullptr;
    IrInst *inst =
        ir_make_inst(module, op, operation->type, operation->count - 1, operation->args + 1);
    if (!(ir_effects(inst) & IR_MERGEABLE) || ir_is_pointer(inst->type) ||
        inst->count < ir_opcode_info(op)->min_count || !ir_operands_fit(inst))
        return nullptr;
    IrBlock nowhere = {};
    IrBuilder builder = {module, &nowhere, .folds = IR_FOLD_CONSTANTS | IR_FOLD_STRUCTURE};
    IrInst *value = ir_emit(&builder, inst);
    return ir_is_constant(value) && value->type == operation->type ? value : nullptr;
}

/* The folder declares what it makes last of all. It nests new constants only a few levels deep. */
static void declare_before(IrInst *place, IrInst *constant, uint32_t declared)
{
    if (constant->stamp == declared || constant->block != place->block)
        return;
    declare_before(place, constant->type == &ir_no_type ? place->type : constant->type, declared);
    ir_foreach_id (constant, i)
        declare_before(place, ir_arg(constant, i), declared);
    constant->stamp = declared;
    ir_move(place->block, place, constant);
}

void pass_fold_spec_constants(IrModule *module)
{
    uint32_t declared = ir_new_stamp(module);
    bool has_folded = false;
    for (IrInst *inst = module->sections[IR_GLOBALS].first, *next; inst; inst = next) {
        IrInst *value = inst->op == SpvOpSpecConstantOp ? evaluate(module, inst) : nullptr;
        if (value)
            declare_before(inst, value, declared);
        bool was_specialized = !ir_is_constant(inst);
        next = inst->next;
        inst->stamp = declared;
        if (value && inst->flags & IR_DECORATED)
            ir_rewrite(module, inst, value->op, value->count, value->args);
        else if (value)
            ir_replace(inst, value);
        else if (inst->op == SpvOpSpecConstantComposite && has_constant_operands(inst))
            inst->op = SpvOpConstantComposite;
        inst->is_fresh |= was_specialized && ir_is_constant(inst);
        has_folded |= value != nullptr;
        module->edits += value || (was_specialized && ir_is_constant(inst));
    }
    if (has_folded)
        pass_merge_unique_types(module);
}

static void require_positive(IrModule *module, const IrInst *size, const char *what)
{
    uint64_t bits;
    if (size->type->op != SpvOpTypeInt || !ir_scalar_bits(size, &bits))
        return;
    int64_t value = ir_sign_extend(bits, ir_bit_width(size->type));
    if (!value || (value < 0 && ir_word(size->type, 1)))
        ir_fail(module, "specialization makes %s %lld", what, (long long)value);
}

void pass_check_sizes(IrModule *module)
{
    ir_foreach_inst (&module->sections[IR_EXECUTION_MODES], mode)
        if (ir_word(mode, 1) == SpvExecutionModeLocalSizeId)
            ir_foreach_id (mode, i)
                require_positive(module, ir_arg(mode, i), "a workgroup size");
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        if (inst->op == SpvOpTypeArray)
            require_positive(module, ir_arg(inst, 1), "the length of an array");
        else if (ir_built_in(inst) == SpvBuiltInWorkgroupSize)
            ir_foreach_id (inst, i)
                require_positive(module, ir_arg(inst, i), "a workgroup size");
    }
}

void pass_settle_local_sizes(IrModule *module)
{
    ir_foreach_inst (&module->sections[IR_EXECUTION_MODES], mode) {
        IrOperand args[] = {mode->args[0], {.word = SpvExecutionModeLocalSize}, {}, {}, {}};
        bool is_constant = ir_word(mode, 1) == SpvExecutionModeLocalSizeId;
        for (unsigned i = 2; is_constant && i < IR_LENGTH(args); i++)
            is_constant = ir_scalar_bits(ir_arg(mode, i), &args[i].word);
        if (is_constant)
            ir_rewrite(module, mode, SpvOpExecutionMode, IR_LENGTH(args), args);
    }
}
