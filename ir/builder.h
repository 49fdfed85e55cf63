/* Making instructions inside a function. Each is simplified as it is made. */
#ifndef IR_BUILDER_H
#define IR_BUILDER_H

#include "ir/constants.h"

/* What simplification may do. With none of these, instructions stay as they were asked for. */
enum {
    IR_FOLD_CONSTANTS = 1 << 0,
    IR_FOLD_STRUCTURE = 1 << 1, /* Copies, composites and access chains. */
    IR_FOLD_ALGEBRA = 1 << 2,
    IR_FOLD_SPECIALIZATION = 1 << 3, /* With algebra: makes OpSpecConstantOp. */
    IR_FOLD_WHOLE_VECTORS = 1 << 4,  /* With structure: widens loads of lanes. */
    IR_FOLD_ALL = (1 << 5) - 1,
};

typedef struct {
    IrModule *module;
    IrBlock *block;
    IrInst *before; /* Null appends to the block. */
    uint32_t location;
    uint16_t flags; /* Given to each new instruction. */
    uint8_t folds, depth;
    bool merges_in_block_only;
    IrValueTable *values; /* If set, equal values are merged; dominators must be known. */
} IrBuilder;

/* New instructions stand before `inst` and take its location. */
static inline IrBuilder ir_builder_before(IrModule *module, IrInst *inst)
{
    return (IrBuilder){module, inst->block, inst, inst->location, .folds = IR_FOLD_STRUCTURE};
}

/* Simplifies an instruction where it stands, with the builder's settings. Returns it, or the
 * value that has replaced it. */
IrInst *ir_simplify(const IrBuilder *builder, IrInst *inst);

/* These return the value, which may be an older one. */
IrInst *ir_emit(const IrBuilder *builder, IrInst *inst);
IrInst *ir_build(const IrBuilder *builder, unsigned op, IrInst *type, unsigned count,
                 const IrOperand *args);

IrInst *ir_build_load(const IrBuilder *builder, IrInst *pointer);
IrInst *ir_build_store(const IrBuilder *builder, IrInst *pointer, IrInst *value);
/* The indices are values. Without any, it returns `base`. */
IrInst *ir_build_chain(const IrBuilder *builder, IrInst *base, unsigned count,
                       const IrOperand *indices);
IrInst *ir_build_extract(const IrBuilder *builder, IrInst *composite, uint32_t index);
IrInst *ir_build_splat(const IrBuilder *builder, IrInst *scalar, unsigned count);
/* The condition is a scalar, and is widened where the module's version needs that. */
IrInst *ir_build_select(const IrBuilder *builder, IrInst *condition, IrInst *if_true,
                        IrInst *if_false);
/* Whether an integer equals a number. */
IrInst *ir_build_is(const IrBuilder *builder, IrInst *value, uint64_t number);

#endif
