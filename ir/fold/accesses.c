/* Access chains, loads and image instructions. */
#include "ir/fold/fold.h"
#include "ir/images.h"
#include "ir/memory.h"

enum { MAX_INDICES = 32 };

/* The validator refuses a negative constant index, even on a path that never runs. */
static IrInst *normal_index(IrModule *module, IrInst *index)
{
    return ir_is_negative_integer(index) ? ir_uint_constant(module, INT32_MAX) : index;
}

IrInst *ir_fold_chain(const IrBuilder *builder, IrInst *inst)
{
    IrModule *module = builder->module;
    IrInst *base = ir_pointer(inst);
    if (inst->count == 1)
        return base;
    if (ir_storage(inst) != ir_storage(base))
        inst->type = ir_pointer_type(module, ir_storage(base), ir_pointee(inst->type));
    for (unsigned i = 1; i < inst->count; i++)
        inst->args[i].ref = normal_index(module, inst->args[i].ref);
    unsigned count = base->count + inst->count - 1U;
    if (!ir_is_chain(base) || count > MAX_INDICES || base->flags & IR_DECORATED)
        return nullptr;
    IrOperand args[MAX_INDICES];
    for (unsigned i = 0; i < count; i++)
        args[i] = i < base->count ? base->args[i] : inst->args[i + 1 - base->count];
    inst->flags |= base->flags & IR_NON_UNIFORM;
    return ir_become(builder, inst, base->op == inst->op ? inst->op : SpvOpAccessChain, count,
                     args);
}

/* One load of a vector serves all its lanes. Narrowing undoes this where only one is used. */
IrInst *ir_fold_load(const IrBuilder *builder, IrInst *inst)
{
    const IrInst *chain = ir_pointer(inst);
    if (!builder->values || !ir_is_chain(chain) || !ir_is_scalar(inst->type) || inst->count > 1 ||
        !(builder->folds & IR_FOLD_WHOLE_VECTORS))
        return nullptr;
    IrInst *base = ir_pointer(chain), *type = ir_pointee(base->type);
    uint64_t lane = 0;
    for (unsigned i = 1; i + 1 < chain->count; i++) {
        ir_scalar_bits(ir_arg(chain, i), &lane);
        type = ir_member_type(type, lane);
    }
    /* The end of a storage buffer may cut a vector in two. */
    if (!ir_is_vector(type) || type->flags & IR_STORAGE_ONLY || !ir_is_read_only_load(inst) ||
        ir_storage(base) == SpvStorageClassStorageBuffer ||
        ir_pointee(base->type)->flags & IR_BUFFER_BLOCK ||
        !ir_scalar_bits(ir_arg(chain, chain->count - 1), &lane) || lane >= ir_lane_count(type))
        return nullptr;
    IrBuilder inner = *builder;
    inner.flags = (inst->flags | chain->flags) & IR_NON_UNIFORM;
    IrInst *vector =
        ir_build_load(&inner, ir_build_chain(&inner, base, chain->count - 2, chain->args + 1));
    return ir_become(builder, inst, SpvOpCompositeExtract, IR_ARGS({vector}, {.word = lane}));
}

/* Vulkan allows a variable offset only on gathers; DXC relies on this fold for the others. */
static IrInst *fold_offset(IrModule *module, IrInst *inst)
{
    unsigned index = ir_image_mask_index(inst->op);
    if (index && index + 1 == inst->count && !ir_word(inst, index))
        inst->count--;
    if (!index || index >= inst->count ||
        (ir_word(inst, index) & (SpvImageOperandsOffsetMask | SpvImageOperandsConstOffsetMask)) !=
            SpvImageOperandsOffsetMask)
        return nullptr;
    IrImageOperands operands = ir_image_operands(inst);
    IrInst *offset = operands.values[SpvImageOperandsOffsetShift];
    uint64_t bits;
    if (!ir_is_constant(offset))
        return nullptr;
    operands.mask &= ~SpvImageOperandsOffsetMask;
    if (!ir_splat_bits(offset, &bits) || bits) {
        operands.mask |= SpvImageOperandsConstOffsetMask;
        operands.values[SpvImageOperandsConstOffsetShift] = offset;
    }
    ir_set_image_operands(module, inst, &operands);
    return inst;
}

/* While handles are promoted, a texel pointer takes the image itself. */
IrInst *ir_fold_texel_pointer(IrInst *inst)
{
    const IrInst *image = ir_arg(inst, 0);
    if (image->op != SpvOpLoad || ir_storage(ir_pointer(image)) != SpvStorageClassUniformConstant)
        return nullptr;
    inst->flags |= image->flags & IR_NON_UNIFORM;
    inst->args[0].ref = ir_pointer(image);
    return inst;
}

IrInst *ir_fold_image(const IrBuilder *builder, IrInst *inst)
{
    if (inst->op != SpvOpImage)
        return fold_offset(builder->module, inst);
    const IrInst *sampled = ir_arg(inst, 0);
    if (sampled->op != SpvOpSampledImage || ir_arg(sampled, 0)->type != inst->type)
        return nullptr;
    inst->flags |= sampled->flags & IR_NON_UNIFORM;
    return ir_arg(sampled, 0);
}
