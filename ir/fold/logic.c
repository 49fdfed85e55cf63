/* Comparisons, Boolean identities and selects. */
#include "ir/fold/fold.h"

static const uint16_t opposites[][2] = {
    {SpvOpLogicalEqual, SpvOpLogicalNotEqual}, {SpvOpIEqual, SpvOpINotEqual},
    {SpvOpULessThan, SpvOpUGreaterThanEqual},  {SpvOpSLessThan, SpvOpSGreaterThanEqual},
    {SpvOpUGreaterThan, SpvOpULessThanEqual},  {SpvOpSGreaterThan, SpvOpSLessThanEqual},
};

/* Float comparisons are left out: their opposites are unordered, which transpilers get wrong. */
static IrInst *fold_not(const IrBuilder *builder, IrInst *inst, IrInst *value)
{
    if (value->op == SpvOpLogicalNot)
        return ir_arg(value, 0);
    for (unsigned i = 0; i < IR_LENGTH(opposites); i++)
        for (unsigned side = 0; side < 2; side++)
            if (value->op == opposites[i][side])
                return ir_become(builder, inst, opposites[i][!side], 2, value->args);
    return nullptr;
}

static IrInst *truth(const IrBuilder *builder, const IrInst *inst, bool value)
{
    return ir_constant(builder->module, inst->type, value);
}

static IrInst *same_or_not(const IrBuilder *builder, IrInst *inst, IrInst *value, bool is_same)
{
    return is_same ? value : ir_become(builder, inst, SpvOpLogicalNot, IR_ARGS({value}));
}

static IrInst *compare_with_itself(const IrBuilder *builder, IrInst *inst)
{
    switch (inst->op) {
    case SpvOpLogicalAnd:
    case SpvOpLogicalOr:
        return ir_arg(inst, 0);
    case SpvOpLogicalEqual:
    case SpvOpIEqual:
    case SpvOpUGreaterThanEqual:
    case SpvOpSGreaterThanEqual:
    case SpvOpULessThanEqual:
    case SpvOpSLessThanEqual:
        return truth(builder, inst, true);
    case SpvOpLogicalNotEqual:
    case SpvOpINotEqual:
    case SpvOpUGreaterThan:
    case SpvOpSGreaterThan:
    case SpvOpULessThan:
    case SpvOpSLessThan:
        return truth(builder, inst, false);
    default:
        return nullptr;
    }
}

IrInst *ir_fold_logic(const IrBuilder *builder, IrInst *inst)
{
    if (inst->op == SpvOpAny || inst->op == SpvOpAll)
        return ir_splat_source(ir_arg(inst, 0));
    if (inst->op == SpvOpLogicalNot)
        return fold_not(builder, inst, ir_arg(inst, 0));
    if (inst->count != 2 || !(ir_effects(inst) & IR_LANEWISE))
        return nullptr;
    IrInst *a = ir_arg(inst, 0), *b = ir_arg(inst, 1);
    uint64_t constant;
    if (a == b)
        return compare_with_itself(builder, inst);
    if (!ir_splat_bits(b, &constant))
        return nullptr;
    switch (inst->op) {
    case SpvOpLogicalAnd:
        return constant ? a : b;
    case SpvOpLogicalOr:
        return constant ? b : a;
    case SpvOpLogicalEqual:
    case SpvOpLogicalNotEqual:
        return same_or_not(builder, inst, a, constant == (inst->op == SpvOpLogicalEqual));
    case SpvOpULessThan:
    case SpvOpUGreaterThanEqual:
        return constant ? nullptr : truth(builder, inst, inst->op == SpvOpUGreaterThanEqual);
    default:
        return nullptr;
    }
}

static IrInst *select_booleans(const IrBuilder *builder, IrInst *inst, IrInst *condition)
{
    IrInst *a = ir_arg(inst, 1), *b = ir_arg(inst, 2);
    uint64_t if_true = 1, if_false = 0;
    bool knows_true = a == condition || ir_splat_bits(a, &if_true);
    bool knows_false = b == condition || ir_splat_bits(b, &if_false);
    if (knows_true && knows_false && if_true != if_false)
        return same_or_not(builder, inst, condition, if_true);
    if (knows_true && if_true)
        return ir_become(builder, inst, SpvOpLogicalOr, IR_ARGS({condition}, {b}));
    if (knows_false && !if_false)
        return ir_become(builder, inst, SpvOpLogicalAnd, IR_ARGS({condition}, {a}));
    return nullptr;
}

static IrInst *select_lanes(const IrBuilder *builder, IrInst *inst, const IrInst *condition)
{
    unsigned count = ir_lane_count(inst->type);
    IrOperand args[IR_MAX_LANES + 2] = {inst->args[1], inst->args[2]};
    if (!ir_is_vector(inst->type) || ir_lane_count(condition->type) != count)
        return nullptr;
    for (unsigned i = 0; i < count; i++) {
        uint64_t bit;
        if (!ir_lane_bits(condition, i, &bit))
            return nullptr;
        args[2 + i].word = bit ? i : count + i;
    }
    return ir_become(builder, inst, SpvOpVectorShuffle, count + 2, args);
}

IrInst *ir_fold_select(const IrBuilder *builder, IrInst *inst)
{
    IrInst *condition = ir_condition(inst), *a = ir_arg(inst, 1), *b = ir_arg(inst, 2);
    uint64_t bit;
    if (ir_splat_bits(condition, &bit))
        return bit ? a : b;
    if (a == b || b->op == SpvOpUndef)
        return a;
    if (a->op == SpvOpUndef)
        return b;
    if (!(builder->folds & IR_FOLD_ALGEBRA))
        return nullptr;
    if (ir_is_constant(condition))
        return select_lanes(builder, inst, condition);
    if (condition->op == SpvOpLogicalNot)
        return ir_become(builder, inst, SpvOpSelect, IR_ARGS(condition->args[0], {b}, {a}));
    if (a->op == SpvOpSelect && ir_condition(a) == condition)
        return ir_become(builder, inst, SpvOpSelect, IR_ARGS({condition}, a->args[1], {b}));
    if (b->op == SpvOpSelect && ir_condition(b) == condition)
        return ir_become(builder, inst, SpvOpSelect, IR_ARGS({condition}, {a}, b->args[2]));
    IrInst *scalar =
        builder->module->version >= IR_VERSION_1_4 ? ir_splat_source(condition) : nullptr;
    if (scalar)
        return ir_become(builder, inst, SpvOpSelect, IR_ARGS({scalar}, {a}, {b}));
    return condition->type == inst->type ? select_booleans(builder, inst, condition) : nullptr;
}

/* f(c ? 1 : 2, 3)   =>   c ? f(1, 3) : f(2, 3) */
IrInst *ir_fold_over_select(const IrBuilder *builder, IrInst *inst)
{
    const IrInst *select = nullptr;
    IrOperand operands[2][3];
    if (!(ir_effects(inst) & IR_LANEWISE) || inst->op == SpvOpSelect || inst->count > 3)
        return nullptr;
    for (unsigned i = 0; i < inst->count; i++) {
        IrInst *operand = inst->args[i].ref;
        bool is_choice = operand->op == SpvOpSelect && (!select || select == operand);
        select = is_choice ? operand : select;
        for (unsigned side = 0; side < 2; side++) {
            operands[side][i].ref = is_choice ? ir_arg(operand, 1 + side) : operand;
            if (!ir_is_constant(operands[side][i].ref))
                return nullptr;
        }
    }
    if (!select || ir_lane_count(select->type) != ir_lane_count(inst->type))
        return nullptr;
    IrInst *a = ir_evaluate(builder->module, inst, operands[0]);
    IrInst *b = a ? ir_evaluate(builder->module, inst, operands[1]) : nullptr;
    if (!b)
        return nullptr;
    inst->flags &= ~IR_NO_CONTRACTION;
    return ir_become(builder, inst, SpvOpSelect, IR_ARGS({ir_condition(select)}, {a}, {b}));
}
