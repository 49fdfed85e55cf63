/* The rules that simplify one instruction. None makes the code longer, and none looks far.
 *
 * A rule returns null if it does not apply, the instruction if it changed it in place, or else the
 * value that replaces it. The builder stands just before the instruction. */
#ifndef IR_FOLD_FOLD_H
#define IR_FOLD_FOLD_H

#include "ir/builder.h"

/* Resolves the operands, then tries the rules that the builder allows. */
IrInst *ir_fold(const IrBuilder *builder, IrInst *inst);

/* Returns whether they are all constants of some kind. */
static IR_INLINE bool ir_resolve_operands(const IrInst *inst)
{
    unsigned shared_effects = IR_DECLARES_CONSTANT;
    ir_foreach_id (inst, i)
        shared_effects &= ir_effects(ir_arg(inst, i));
    return shared_effects;
}

/* The constant that `inst` gives for these operands, or null if that is unknown or undefined. */
IrInst *ir_evaluate(IrModule *module, const IrInst *inst, const IrOperand *operands);

/* Constants go last and other values by age, so that rules and value numbering see one order. */
void ir_order_operands(IrInst *inst);

IrInst *ir_fold_specialization(IrModule *module, const IrInst *inst);
IrInst *ir_fold_extract(const IrBuilder *builder, IrInst *inst);
IrInst *ir_fold_aggregate(const IrBuilder *builder, IrInst *inst);
IrInst *ir_fold_vector(const IrBuilder *builder, IrInst *inst);
IrInst *ir_fold_lane(const IrBuilder *builder, IrInst *extract);
IrInst *ir_fold_dynamic_lane(const IrBuilder *builder, IrInst *inst);
IrInst *ir_fold_chain(const IrBuilder *builder, IrInst *inst);
IrInst *ir_fold_load(const IrBuilder *builder, IrInst *inst);
IrInst *ir_fold_texel_pointer(IrInst *inst);
IrInst *ir_fold_image(const IrBuilder *builder, IrInst *inst);
IrInst *ir_fold_integer(const IrBuilder *builder, IrInst *inst);
IrInst *ir_drop_sign_casts(const IrBuilder *builder, IrInst *inst);
IrInst *ir_fold_conversion(const IrBuilder *builder, IrInst *inst);
IrInst *ir_fold_float(const IrBuilder *builder, IrInst *inst);
IrInst *ir_fold_logic(const IrBuilder *builder, IrInst *inst);
IrInst *ir_fold_select(const IrBuilder *builder, IrInst *inst);
IrInst *ir_fold_over_select(const IrBuilder *builder, IrInst *inst);

/* The scalar in every lane of a vector, or null. */
IrInst *ir_splat_source(IrInst *vector);

/* Whether the result may round differently, and ignore signed zeros, infinities and NaN. */
static inline bool ir_floats_are_free(const IrModule *module, const IrInst *inst)
{
    return !module->exact_floats && !(inst->flags & (IR_NO_CONTRACTION | IR_DECORATED));
}

/* Rewrites `inst` in place and returns it. */
static inline IrInst *ir_become(const IrBuilder *builder, IrInst *inst, unsigned op, unsigned count,
                                const IrOperand *args)
{
    ir_rewrite(builder->module, inst, op, count, args);
    return inst;
}

#endif
