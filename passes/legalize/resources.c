/* Questions about handles and pointers that several steps ask. */
#include "ir/images.h"
#include "ir/memory.h"
#include "ir/notes.h"
#include "passes/legalize/legalize.h"

enum { MAX_NAMED_RESOURCES = 8 };

IrInst *copy_as_candidate(IrModule *module, const IrInst *inst)
{
    IrInst *copy = ir_copy_inst(module, inst);
    if (!(inst->flags & IR_DECORATED))
        copy->notes = nullptr;
    copy->flags |= IR_DECORATED;
    return copy;
}

IrInst *copy_for_use(IrModule *module, const IrInst *inst)
{
    IrInst *copy = ir_copy_inst(module, inst);
    if (!copy->notes)
        copy->flags &= ~IR_DECORATED;
    return copy;
}

bool is_derived(const IrInst *inst)
{
    switch (inst->op) {
    case SpvOpLoad:
        return inst->type->flags & IR_HOLDS_HANDLE &&
               ir_storage(ir_pointer(inst)) == SpvStorageClassUniformConstant;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpImageTexelPointer:
    case SpvOpSampledImage:
    case SpvOpImage:
    case SpvOpCopyObject:
    case SpvOpConvertUToAccelerationStructureKHR:
        return inst->type->flags & IR_OPAQUE;
    default:
        return inst->op == IR_PICK;
    }
}

bool has_variable_pointers(const IrModule *module)
{
    return ir_has_capability(module, SpvCapabilityVariablePointers) ||
           ir_has_capability(module, SpvCapabilityVariablePointersStorageBuffer);
}

bool storage_may_vary(const IrModule *module, uint32_t storage)
{
    if (storage == SpvStorageClassWorkgroup)
        return ir_has_capability(module, SpvCapabilityVariablePointers);
    return storage == SpvStorageClassStorageBuffer && has_variable_pointers(module);
}

bool is_descriptor_index(const IrInst *chain, unsigned operand)
{
    if (!ir_is_chain(chain) || !operand)
        return false;
    uint32_t storage = ir_storage(chain);
    if (storage == SpvStorageClassUniformConstant)
        return true;
    return (storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer) &&
           operand == 1 && ir_pointer(chain)->op == SpvOpVariable &&
           ir_is_array(ir_pointee(ir_pointer(chain)->type));
}

static uint32_t non_uniform_capability(const IrInst *chain)
{
    IrInst *type = ir_without_arrays(ir_pointee(ir_pointer(chain)->type));
    if (ir_storage(chain) == SpvStorageClassUniform && !(type->flags & IR_BUFFER_BLOCK))
        return SpvCapabilityUniformBufferArrayNonUniformIndexing;
    if (ir_storage(chain) != SpvStorageClassUniformConstant)
        return SpvCapabilityStorageBufferArrayNonUniformIndexing;
    if (type->op == SpvOpTypeAccelerationStructureKHR)
        return SpvCapabilityShaderNonUniform;
    const IrInst *image = ir_image_type(type);
    bool is_storage = image && ir_word(image, IR_IMAGE_SAMPLED) == 2;
    switch (image ? ir_word(image, IR_IMAGE_DIM) : SpvDim2D) {
    case SpvDimSubpassData:
        return SpvCapabilityInputAttachmentArrayNonUniformIndexing;
    case SpvDimBuffer:
        return is_storage ? SpvCapabilityStorageTexelBufferArrayNonUniformIndexing
                          : SpvCapabilityUniformTexelBufferArrayNonUniformIndexing;
    default:
        return is_storage ? SpvCapabilityStorageImageArrayNonUniformIndexing
                          : SpvCapabilitySampledImageArrayNonUniformIndexing;
    }
}

bool may_index_non_uniformly(const IrModule *module, const IrInst *chain)
{
    return ir_has_capability(module, non_uniform_capability(chain));
}

bool has_variable_offset(const IrInst *inst)
{
    unsigned index = ir_image_mask_index(inst->op);
    if (!index || index >= inst->count || !(ir_word(inst, index) & SpvImageOperandsOffsetMask))
        return false;
    return inst->op != SpvOpImageGather && inst->op != SpvOpImageDrefGather &&
           inst->op != SpvOpImageSparseGather && inst->op != SpvOpImageSparseDrefGather;
}

static IrInst *find_pick_within(const IrInst *inst, PickFilter *wanted, const void *context,
                                unsigned depth)
{
    ir_foreach_id (inst, i) {
        IrInst *operand = ir_arg(inst, i);
        if (!depth || !is_derived(operand))
            continue;
        if (operand->op == IR_PICK && (!wanted || wanted(operand, context)))
            return operand;
        IrInst *pick = find_pick_within(operand, wanted, context, depth - 1);
        if (pick)
            return pick;
    }
    return nullptr;
}

IrInst *find_pick(const IrInst *inst, PickFilter *wanted, const void *context)
{
    return find_pick_within(inst, wanted, context, MAX_DERIVATION_DEPTH);
}

void fail_to_repair(IrModule *module, const IrInst *inst, const char *reason)
{
    uint32_t stamp = ir_new_stamp(module);
    IrInstVector queue = {};
    const char *names = "";
    unsigned count = 0;
    ir_push(module->scratch, queue, (IrInst *)inst);
    for (uint32_t at = 0; at < queue.count && count < MAX_NAMED_RESOURCES; at++) {
        const IrInst *user = queue.items[at];
        if (user->op == SpvOpVariable || user->op == SpvOpFunctionParameter)
            names = ir_format(module->arena, "%s%s%s", names, count++ ? ", " : "",
                              ir_display_name(module, user));
        ir_foreach_id (user, i) {
            IrInst *operand = ir_arg(user, i);
            if (operand->type->flags & IR_OPAQUE && operand->stamp != stamp) {
                operand->stamp = stamp;
                ir_push(module->scratch, queue, operand);
            }
        }
    }
    ir_fail(module, "cannot repair the use of %s in %s: %s", count ? names : "a resource",
            ir_display_location(module, inst), reason);
}
