#include "ir/types.h"

#include "ir/constants.h"

enum { MAX_MATCHED_TYPES = 256 };

static bool lacks_arithmetic(const IrModule *module, const IrInst *type)
{
    uint32_t width = ir_word(type, 0);
    if (width >= 32)
        return false;
    if (type->op == SpvOpTypeFloat)
        return type->count > 1 || !ir_has_capability(module, SpvCapabilityFloat16);
    return !ir_has_capability(module, width == 8 ? SpvCapabilityInt8 : SpvCapabilityInt16);
}

/* A pointer that was declared forward has no flags yet. */
static unsigned inherited_from(const IrInst *member)
{
    const unsigned inherited = IR_ORDERED | IR_OPAQUE | IR_HOLDS_STATE | IR_LAID_OUT |
                               IR_BUFFER_BLOCK | IR_STORAGE_ONLY | IR_HOLDS_ADDRESS;
    return (member->flags & inherited) | (ir_is_pointer(member) ? IR_HOLDS_ADDRESS : 0);
}

void ir_classify_type(IrModule *module, IrInst *type)
{
    switch (type->op) {
    case SpvOpTypeVoid:
    case SpvOpTypeBool:
    case SpvOpTypeFunction:
        break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        if (lacks_arithmetic(module, type))
            type->flags |= IR_STORAGE_ONLY;
        break;
    case SpvOpTypeImage:
    case SpvOpTypeSampler:
    case SpvOpTypeSampledImage:
    case SpvOpTypeAccelerationStructureKHR:
        if (module->is_shader && !ir_has_capability(module, SpvCapabilityBindlessTextureNV))
            type->flags |= IR_HOLDS_HANDLE;
        module->has_handles = true;
        break;
    case SpvOpTypePointer:
    case IR_OP_UNTYPED_POINTER:
        type->flags = (type->flags & ~IR_LAID_OUT) | IR_HOLDS_ADDRESS;
        if (!module->has_addresses && ir_word(type, 0) != SpvStorageClassPhysicalStorageBuffer)
            type->flags |= IR_HOLDS_POINTER;
        break;
    case SpvOpTypeStruct:
        for (unsigned i = 0; i < type->count; i++)
            type->flags |= inherited_from(type->args[i].ref);
        break;
    case SpvOpTypeRayQueryKHR:
    case SpvOpTypeHitObjectNV:
        type->flags |= IR_HOLDS_STATE;
        break;
    default:
        type->flags |= inherited_from(ir_member_type(type, 0));
    }
}

uint32_t ir_array_length(const IrInst *array)
{
    uint64_t length;
    return ir_scalar_bits(ir_arg(array, 1), &length) && length <= UINT32_MAX ? length : 0;
}

/* Types can be cyclic, or exponentially large, so what the budget does not reach counts as equal.
 */
static bool match_within(const IrInst *a, const IrInst *b, unsigned *budget)
{
    if (a == b || !*budget)
        return true;
    --*budget;
    if (a->op != b->op)
        return false;
    if (a->op == SpvOpTypePointer)
        return match_within(ir_pointee(a), ir_pointee(b), budget);
    /* Legalizing replaces a local image by the resource, whatever its format. */
    if (!ir_is_array(a) && a->op != SpvOpTypeStruct)
        return a->op == SpvOpTypeImage;
    if (ir_member_count(a) != ir_member_count(b))
        return false;
    for (unsigned i = 0; i < (ir_is_array(a) ? 1U : a->count); i++)
        if (!match_within(ir_member_type(a, i), ir_member_type(b, i), budget))
            return false;
    return true;
}

bool ir_types_match(const IrInst *a, const IrInst *b)
{
    return match_within(a, b, &(unsigned){MAX_MATCHED_TYPES});
}

IrInst *ir_without_arrays(IrInst *type)
{
    while (ir_is_array(type))
        type = ir_member_type(type, 0);
    return type;
}

IrInst *ir_bool_type(IrModule *module)
{
    return ir_intern(module, SpvOpTypeBool, &ir_no_type, 0, nullptr);
}

IrInst *ir_uint_type(IrModule *module)
{
    return ir_intern(module, SpvOpTypeInt, &ir_no_type, IR_ARGS({.word = 32}, {.word = 0}));
}

IrInst *ir_vector_type(IrModule *module, IrInst *lane, unsigned count)
{
    if (count == 1)
        return lane;
    return ir_intern(module, SpvOpTypeVector, &ir_no_type, IR_ARGS({lane}, {.word = count}));
}

IrInst *ir_pointer_type(IrModule *module, uint32_t storage, IrInst *pointee)
{
    return ir_intern(module, SpvOpTypePointer, &ir_no_type, IR_ARGS({.word = storage}, {pointee}));
}

void ir_update_function_type(IrModule *module, IrFunction *function)
{
    IR_VECTOR(IrOperand) types = {};
    ir_push(module->scratch, types, (IrOperand){function->inst.type});
    ir_foreach_inst (&function->parameters, parameter)
        ir_push(module->scratch, types, (IrOperand){parameter->type});
    function->inst.args[1].ref =
        ir_intern(module, SpvOpTypeFunction, &ir_no_type, types.count, types.items);
}
