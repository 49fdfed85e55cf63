/* Says which calls stand in the way of a legal module. */
#include "ir/images.h"
#include "ir/memory.h"
#include "passes/inline/inline.h"
#include "passes/legalize/legalize.h"

/* Local memory must not hold handles or laid-out types, so it has to be seen whole and replaced. */
static bool is_doomed_memory(const IrInst *value)
{
    return is_local_pointer(value) && ir_pointee(value->type)->flags & (IR_OPAQUE | IR_LAID_OUT);
}

static bool inst_needs_inlining(const IrInst *inst)
{
    if (inst->op == SpvOpFunctionCall && ir_callee(inst)->needs_inlining)
        return true;
    if (ir_is_interpolation(inst) || has_variable_offset(inst))
        return true;
    if (inst->op != SpvOpLoad && inst->op != SpvOpStore)
        return false;
    const IrInst *root = ir_root(ir_pointer(inst));
    return ir_is_global(root) && is_doomed_memory(root);
}

bool function_needs_inlining(IrFunction *function)
{
    if (function->inst.type->flags & IR_OPAQUE)
        return true;
    ir_foreach_inst (&function->parameters, parameter)
        if (parameter->type->flags & IR_HOLDS_HANDLE || is_doomed_memory(parameter))
            return true;
    ir_foreach_in_function (function, inst)
        if (inst_needs_inlining(inst))
            return true;
    return false;
}

bool call_needs_inlining(const IrModule *module, const IrInst *call)
{
    unsigned index = 1;
    ir_foreach_inst (&ir_callee(call)->parameters, parameter) {
        const IrInst *argument = ir_arg(call, index++);
        if (argument->type != parameter->type)
            return true;
        if (!ir_is_pointer(argument->type) || !(argument->type->flags & IR_HOLDS_POINTER) ||
            may_vary(module, argument))
            continue;
        uint32_t storage = ir_storage(argument);
        if (argument->op != SpvOpVariable && argument->op != SpvOpFunctionParameter)
            return true;
        if (!is_local_pointer(argument) && storage != SpvStorageClassWorkgroup &&
            storage != SpvStorageClassUniformConstant && storage != SpvStorageClassAtomicCounter)
            return true;
    }
    return false;
}
