#include "ir/builder.h"

#include "ir/fold/fold.h"
#include "ir/numbering.h"

enum { MAX_DEPTH = 6, MAX_REWRITES = 12 };

/* Some rules apply only while equal values are merged. */
static unsigned folds_of(const IrBuilder *builder)
{
    return builder->folds | (builder->values ? IR_FOLD_ALL + 1 : 0);
}

/* What legality depends on is always looked at again: handles, and chains that may need joining or
 * another storage class. */
static IR_INLINE bool may_settle(const IrInst *inst)
{
    if (ir_effects(inst) & (IR_LANEWISE | IR_SPECULATABLE))
        return !(inst->type->flags & IR_OPAQUE);
    return ir_is_chain(inst) && inst->args[0].ref->op == SpvOpVariable &&
           ir_storage(inst) == ir_word(inst->args[0].ref, 0);
}

static IR_INLINE bool is_settled(const IrBuilder *builder, const IrInst *inst)
{
    if (!inst->folds_tried || folds_of(builder) & ~inst->folds_tried || !may_settle(inst))
        return false;
    ir_foreach_id (inst, i)
        if (inst->args[i].ref->is_fresh)
            return false;
    return true;
}

static IR_NO_INLINE IrInst *fold_repeatedly(const IrBuilder *builder, IrInst *inst)
{
    IrBuilder inner = {.module = builder->module,
                       .block = inst->block,
                       .before = inst,
                       .location = inst->location,
                       .flags = inst->flags & (IR_RELAXED | IR_NON_UNIFORM),
                       .folds = builder->depth < MAX_DEPTH ? builder->folds : 0,
                       .depth = builder->depth + 1,
                       .merges_in_block_only = builder->merges_in_block_only,
                       .values = builder->values};
    IrInst *folded;
    unsigned rewrites = 0;
    while ((folded = ir_fold(&inner, inst)) == inst && ++rewrites < MAX_REWRITES)
        continue;
    inst->is_fresh = rewrites || !inst->folds_tried;
    inst->folds_tried = folds_of(&inner);
    /* The rules trust more than the verifier checks. In an invalid module, a value of another type
     * would break what it did check of the users. */
    return folded && ir_may_stand_for(folded->type, inst->type) ? folded : inst;
}

/* Besides those for constant operands. */
static IR_INLINE bool has_rules(const IrBuilder *builder, const IrInst *inst)
{
    if (inst->op == SpvOpLoad)
        return builder->folds & IR_FOLD_WHOLE_VECTORS && ir_is_chain(ir_pointer(inst));
    return builder->folds & ~IR_FOLD_CONSTANTS;
}

IrInst *ir_simplify(const IrBuilder *builder, IrInst *inst)
{
    IrInst *value = inst;
    if (is_settled(builder, inst))
        inst->is_fresh = false;
    else if (has_rules(builder, inst) || ir_resolve_operands(inst))
        value = fold_repeatedly(builder, inst);
    if (value == inst && builder->values)
        value = ir_number_value(builder, inst);
    if (value != inst) {
        ir_replace(inst, value);
        builder->module->edits++;
    }
    return value;
}

IrInst *ir_emit(const IrBuilder *builder, IrInst *inst)
{
    inst->location = builder->location;
    if (inst->type != &ir_no_type)
        inst->flags |= builder->flags;
    if (ir_lane_type(inst->type)->op == SpvOpTypeBool || ir_is_pointer(inst->type))
        inst->flags &= ~IR_RELAXED;
    ir_insert(builder->block, builder->before, inst);
    return ir_simplify(builder, inst);
}

IrInst *ir_build(const IrBuilder *builder, unsigned op, IrInst *type, unsigned count,
                 const IrOperand *args)
{
    return ir_emit(builder, ir_make_inst(builder->module, op, type, count, args));
}

IrInst *ir_build_load(const IrBuilder *builder, IrInst *pointer)
{
    return ir_build(builder, SpvOpLoad, ir_pointee(pointer->type), IR_ARGS({pointer}));
}

IrInst *ir_build_store(const IrBuilder *builder, IrInst *pointer, IrInst *value)
{
    return ir_build(builder, SpvOpStore, &ir_no_type, IR_ARGS({pointer}, {value}));
}

IrInst *ir_build_chain(const IrBuilder *builder, IrInst *base, unsigned count,
                       const IrOperand *indices)
{
    if (!count)
        return base;
    IrInst *chain = ir_new_inst(builder->module, SpvOpAccessChain, &ir_no_type, count + 1);
    IrInst *type = ir_pointee(base->type);
    chain->args[0].ref = base;
    for (unsigned i = 0; i < count; i++) {
        uint64_t index = 0;
        chain->args[i + 1].ref = ir_resolve(indices[i].ref);
        ir_scalar_bits(chain->args[i + 1].ref, &index);
        type = ir_member_type(type, index);
    }
    chain->type = ir_pointer_type(builder->module, ir_storage(base), type);
    return ir_emit(builder, chain);
}

IrInst *ir_build_extract(const IrBuilder *builder, IrInst *composite, uint32_t index)
{
    return ir_build(builder, SpvOpCompositeExtract, ir_member_type(composite->type, index),
                    IR_ARGS({composite}, {.word = index}));
}

IrInst *ir_build_splat(const IrBuilder *builder, IrInst *scalar, unsigned count)
{
    if (count == 1)
        return scalar;
    IrOperand lanes[IR_MAX_LANES];
    for (unsigned i = 0; i < count; i++)
        lanes[i].ref = scalar;
    return ir_build(builder, SpvOpCompositeConstruct,
                    ir_vector_type(builder->module, scalar->type, count), count, lanes);
}

IrInst *ir_build_select(const IrBuilder *builder, IrInst *condition, IrInst *if_true,
                        IrInst *if_false)
{
    if (builder->module->version < IR_VERSION_1_4)
        condition = ir_build_splat(builder, condition, ir_lane_count(if_true->type));
    return ir_build(builder, SpvOpSelect, if_true->type,
                    IR_ARGS({condition}, {if_true}, {if_false}));
}

IrInst *ir_build_is(const IrBuilder *builder, IrInst *value, uint64_t number)
{
    IrModule *module = builder->module;
    return ir_build(builder, SpvOpIEqual, ir_bool_type(module),
                    IR_ARGS({value}, {ir_constant(module, value->type, number)}));
}
