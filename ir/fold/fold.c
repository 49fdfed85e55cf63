#include "ir/fold/fold.h"

static uint64_t age_of(const IrInst *value)
{
    if (ir_is_constant(value))
        return UINT64_MAX;
    /* Debug information may have been the first to ask for it. */
    return value->op == SpvOpUndef ? UINT64_MAX - 1 : value->id;
}

void ir_order_operands(IrInst *inst)
{
    IrInst *a = inst->args[0].ref, *b = inst->args[1].ref;
    if (age_of(a) > age_of(b)) {
        inst->args[0].ref = b;
        inst->args[1].ref = a;
    }
}

static IrInst *fold_pick(IrInst *pick)
{
    uint64_t tag;
    if (!ir_scalar_bits(ir_arg(pick, 0), &tag))
        return nullptr;
    if (pick->count == 1)
        return ir_arg(pick, 0);
    return tag < pick->count - 1U ? ir_arg(pick, tag + 1) : nullptr;
}

static IrInst *fold_structure(const IrBuilder *builder, IrInst *inst)
{
    switch (inst->op) {
    case SpvOpCopyObject:
        return inst->flags & IR_DECORATED ? nullptr : ir_arg(inst, 0);
    case SpvOpCompositeExtract:
        return ir_fold_extract(builder, inst);
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle:
    case SpvOpCopyLogical:
        return ir_is_vector(inst->type) ? ir_fold_vector(builder, inst)
                                        : ir_fold_aggregate(builder, inst);
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
        return ir_fold_dynamic_lane(builder, inst);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return ir_fold_chain(builder, inst);
    case SpvOpLoad:
        return ir_fold_load(builder, inst);
    case SpvOpImageTexelPointer:
        return ir_fold_texel_pointer(inst);
    case SpvOpSelect:
        return ir_fold_select(builder, inst);
    case IR_PICK:
        return fold_pick(inst);
    default:
        if (inst->op >= SpvOpSampledImage && inst->op <= SpvOpImageSparseRead)
            return ir_fold_image(builder, inst);
        return nullptr;
    }
}

static bool has_operand(const IrInst *inst, unsigned op, unsigned other_op)
{
    bool found = false;
    for (unsigned i = 0; ir_effects(inst) & IR_LANEWISE && i < inst->count; i++)
        found |= (inst->args[i].ref->op == op) | (inst->args[i].ref->op == other_op);
    return found;
}

static IrInst *fold_algebra(const IrBuilder *builder, IrInst *inst)
{
    if (has_operand(inst, SpvOpBitcast, SpvOpSelect) &&
        (ir_drop_sign_casts(builder, inst) || ir_fold_over_select(builder, inst)))
        return inst;
    if (inst->op >= SpvOpConvertFToU && inst->op <= SpvOpBitcast)
        return ir_fold_conversion(builder, inst);
    if (ir_bit_width(inst->type) > 64)
        return nullptr;
    switch (ir_lane_type(inst->type)->op) {
    case SpvOpTypeInt:
        return ir_fold_integer(builder, inst);
    case SpvOpTypeBool:
        return ir_fold_logic(builder, inst);
    default:
        return ir_is_float(inst->type) ? ir_fold_float(builder, inst) : nullptr;
    }
}

static bool has_precise_operand(const IrInst *inst)
{
    ir_foreach_id (inst, i) {
        const IrInst *operand = inst->args[i].ref;
        if (ir_effects(operand) & IR_LANEWISE && !(operand->flags & IR_RELAXED))
            return true;
    }
    return false;
}

IrInst *ir_fold(const IrBuilder *builder, IrInst *inst)
{
    bool takes_constants = ir_resolve_operands(inst);
    unsigned effects = ir_effects(inst);
    if (!(effects & IR_REMOVABLE))
        return nullptr;
    IrInst *result = nullptr;
    if (builder->folds & IR_FOLD_STRUCTURE)
        result = fold_structure(builder, inst);
    if (result || !(effects & (IR_LANEWISE | IR_SPECULATABLE)) || ir_moves_members(inst))
        return result;
    if (takes_constants && builder->folds & IR_FOLD_CONSTANTS)
        result = ir_evaluate(builder->module, inst, inst->args);
    if (result || !(builder->folds & IR_FOLD_ALGEBRA) || inst->flags & IR_DECORATED)
        return result;
    if (effects & IR_COMMUTATIVE)
        ir_order_operands(inst);
    /* What constants alone give and cannot be evaluated is meant: 0.0 / 0.0 is how one writes NaN.
     */
    if (takes_constants && ir_is_float(inst->type))
        return nullptr;
    bool mixes_precisions = inst->flags & IR_RELAXED && has_precise_operand(inst);
    result = fold_algebra(builder, inst);
    /* It may have taken over work that was done in full precision. */
    if (result == inst && mixes_precisions)
        inst->flags &= ~IR_RELAXED;
    if (!result && takes_constants && builder->folds & IR_FOLD_SPECIALIZATION &&
        !builder->module->is_for_transpiler)
        return ir_fold_specialization(builder->module, inst);
    return result;
}
