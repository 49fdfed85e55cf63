/* What the passes rely on in a type, a constant or a global variable. The reader checks each as it
 * comes. */
#ifndef IR_DECLARATIONS_H
#define IR_DECLARATIONS_H

#include "ir/constants.h"
#include "ir/shapes.h"
#include "ir/verifier.h"

static inline bool ir_is_type(const IrInst *inst)
{
    return ir_effects(inst) & IR_DECLARES_TYPE;
}

static inline bool ir_variable_is_sound(const IrInst *variable)
{
    return variable->type->op == SpvOpTypePointer && ir_storage(variable) == ir_word(variable, 0) &&
           (!ir_initializer(variable) ||
            ir_initializer(variable)->type == ir_pointee(variable->type));
}

static IR_INLINE bool ir_declaration_is_sound(const IrInst *inst, unsigned op)
{
    switch (op) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        return ir_word(inst, 0) > 0;
    case SpvOpTypeVector:
        return (ir_is_scalar(ir_arg(inst, 0)) || ir_is_pointer(ir_arg(inst, 0))) &&
               ir_word(inst, 1) >= 2 && ir_word(inst, 1) <= IR_MAX_LANES;
    case SpvOpTypeMatrix:
        return ir_is_vector(ir_arg(inst, 0)) && ir_word(inst, 1) >= 2 && ir_word(inst, 1) <= 4;
    case SpvOpTypeArray:
        return ir_is_type(ir_arg(inst, 0)) && ir_arg(inst, 1)->type->op == SpvOpTypeInt;
    case SpvOpTypeSampledImage:
        return ir_arg(inst, 0)->op == SpvOpTypeImage;
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeStruct:
    case SpvOpTypePointer:
    case SpvOpTypeFunction:
        ir_foreach_id (inst, i)
            if (!ir_is_type(ir_arg(inst, i)))
                return false;
        return true;
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
        return inst->type->op == SpvOpTypeBool;
    case SpvOpConstant:
        return ir_is_scalar(inst->type) && inst->type->op != SpvOpTypeBool &&
               inst->count == (ir_bit_width(inst->type) - 1) / 32 + 1;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        return ir_members_match(inst);
    case SpvOpVariable:
        return ir_variable_is_sound(inst) && ir_storage(inst) != SpvStorageClassFunction;
    default:
        return true;
    }
}

/* Of an extension's instruction with no listed effects, that is not known. */
static IR_INLINE bool ir_belongs_in_a_function(unsigned op)
{
    unsigned effects = ir_opcode_effects[op];
    if (effects & (IR_DECLARES_TYPE | IR_DECLARES_CONSTANT) || op == SpvOpVariable ||
        op == SpvOpUndef || op == SpvOpNop)
        return false;
    return effects & (IR_REMOVABLE | IR_TERMINATOR) || op < IR_FIRST_EXTENSION_OPCODE ||
           op >= IR_GLSL_BASE;
}

static inline bool ir_may_refer_forward(const IrInst *inst, const IrInst *operand)
{
    return (ir_is_type(inst) && ir_is_pointer(operand) && operand != inst) ||
           inst->op == IR_OP_CONSTANT_FUNCTION_POINTER;
}

/* What is wrong with a declaration that is about to be added, or null. */
static IR_INLINE const char *ir_declaration_problem(const IrInst *inst, IrForm form)
{
    if (ir_belongs_in_a_function(form.op))
        return "stands outside a function";
    for (unsigned i = 0; i < form.count; i++) {
        const IrInst *operand = ir_mask_has_ref(form.id_mask, i) ? ir_arg(inst, i) : nullptr;
        if (operand &&
            (operand->block ? operand->op == SpvOpLabel : !ir_may_refer_forward(inst, operand)))
            return "uses an id before its declaration";
    }
    return ir_declaration_is_sound(inst, form.op) ? nullptr : "has operands that do not fit it";
}

#endif
