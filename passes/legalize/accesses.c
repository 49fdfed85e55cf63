/* Instructions that take a pointer where promotion needs a load, or the other way round. */
#include "ir/cfg.h"
#include "ir/notes.h"
#include "passes/legalize/legalize.h"

enum { MAX_INTERPOLANT_DEPTH = 8 };

static void expose(IrModule *module, IrInst *inst)
{
    IrBuilder builder = ir_builder_before(module, inst);
    IrInst *first = ir_arg(inst, 0);
    if (first->type->op != SpvOpTypePointer)
        return;
    if (inst->op != SpvOpCopyMemory) {
        if (is_local_pointer(first))
            inst->args[0].ref = ir_build_load(&builder, first);
        return;
    }
    IrInst *source = ir_arg(inst, 1);
    if (inst->count == 2 && (is_local_pointer(first) || is_local_pointer(source)) &&
        ir_pointee(first->type) == ir_pointee(source->type))
        ir_rewrite(module, inst, SpvOpStore, IR_ARGS({first}, {ir_build_load(&builder, source)}));
}

void pass_expose_accesses(IrModule *module, IrFunction *function)
{
    ir_update_cfg(module, function);
    ir_foreach_in_function (function, inst)
        if (inst->op == SpvOpCopyMemory || inst->op == SpvOpImageTexelPointer ||
            ir_is_interpolation(inst))
            expose(module, inst);
}

/* The place in an input that `value` was loaded from, or null. */
static IrInst *input_pointer(const IrBuilder *builder, const IrInst *value, unsigned depth)
{
    if (value->op == SpvOpLoad)
        return ir_storage(ir_pointer(value)) == SpvStorageClassInput ? ir_pointer(value) : nullptr;
    if (value->op != SpvOpCompositeExtract || !depth)
        return nullptr;
    IrInst *pointer = input_pointer(builder, ir_arg(value, 0), depth - 1);
    for (unsigned i = 1; pointer && i < value->count; i++)
        pointer = ir_build_chain(builder, pointer,
                                 IR_ARGS({ir_uint_constant(builder->module, ir_word(value, i))}));
    return pointer;
}

static IrInst *interpolate(const IrBuilder *builder, IrInst *inst, IrInst *value, unsigned depth)
{
    if (ir_is_constant(value) || value->op == SpvOpUndef)
        return value;
    IrInst *pointer = input_pointer(builder, value, MAX_INTERPOLANT_DEPTH);
    IrInst *copy = ir_copy_inst(builder->module, pointer ? inst : value);
    if (pointer) {
        copy->type = value->type;
        copy->args[0].ref = pointer;
        return ir_emit(builder, copy);
    }
    if (!depth || !ir_moves_members(value))
        ir_fail(builder->module, "%s in %s interpolates a value that is no input of the stage",
                ir_opcode_name(inst->op), ir_display_location(builder->module, inst));
    ir_foreach_id (copy, i)
        copy->args[i].ref = interpolate(builder, inst, ir_arg(copy, i), depth - 1);
    return ir_emit(builder, copy);
}

/* HLSL's front ends pass the loaded value; SPIR-V wants a pointer to the input. */
void fix_interpolant(IrModule *module, IrInst *inst)
{
    IrBuilder builder = ir_builder_before(module, inst);
    ir_replace(inst, interpolate(&builder, inst, ir_arg(inst, 0), MAX_INTERPOLANT_DEPTH));
}
