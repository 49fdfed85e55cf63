/* Gives local copies of buffer contents a type without offsets and strides, as Vulkan requires from
 * SPIR-V 1.5 on. Values change type on their way in and out. */
#include "ir/clone.h"
#include "ir/memory.h"
#include "passes/legalize/legalize.h"

enum { MAX_TYPE_DEPTH = 255 };

static IrInst *without_layout(IrModule *module, IrInst *type, uint32_t stamp, unsigned depth)
{
    if (!(type->flags & IR_LAID_OUT) || !ir_is_aggregate(type) || type->stamp == stamp ||
        depth == MAX_TYPE_DEPTH)
        return ir_mapped(type, stamp);
    IrOperand *args = ir_new(module->scratch, IrOperand, type->count);
    for (unsigned i = 0; i < type->count; i++)
        args[i].ref = without_layout(module, ir_arg(type, i), stamp, depth + 1);
    ir_map(type, ir_intern(module, type->op, &ir_no_type, type->count, args), stamp);
    return type->map;
}

static IrInst *copy_as(IrModule *module, IrInst *before, IrInst *type, IrInst *value)
{
    IrBuilder builder = ir_builder_before(module, before);
    return ir_build(&builder, SpvOpCopyLogical, type, IR_ARGS({value}));
}

static void retype_access(IrModule *module, IrInst *inst, uint32_t stamp)
{
    IrInst *pointee = ir_pointee(ir_pointer(inst)->type);
    if (ir_is_chain(inst)) {
        inst->type = ir_pointer_type(module, SpvStorageClassFunction,
                                     without_layout(module, ir_pointee(inst->type), stamp, 0));
    } else if (inst->op == SpvOpStore) {
        inst->args[1].ref = copy_as(module, inst, pointee, ir_store_value(inst));
    } else if (inst->type != pointee) {
        IrBuilder builder = ir_builder_before(module, inst);
        ir_replace(inst,
                   copy_as(module, inst, inst->type, ir_build_load(&builder, ir_pointer(inst))));
    }
}

bool strip_layouts(IrModule *module, IrFunction *function)
{
    if (module->version < IR_VERSION_1_5 || !module->is_shader)
        return false;
    uint32_t types = ir_new_stamp(module), retyped = ir_new_stamp(module);
    bool changed = false;
    ir_foreach_inst (&function->variables, variable) {
        IrInst *type = ir_pointee(variable->type), *plain = without_layout(module, type, types, 0);
        if (plain == type)
            continue;
        if (ir_initializer(variable)) {
            IrBuilder builder = ir_builder_before(module, function->entry->first);
            ir_build_store(&builder, variable, ir_initializer(variable));
            variable->count = 1;
            variable->flags &= ~IR_READ_ONLY;
        }
        variable->type = ir_pointer_type(module, SpvStorageClassFunction, plain);
        variable->stamp = retyped;
        changed = true;
    }
    if (!changed)
        return false;
    ir_foreach_in_function (function, inst)
        if ((ir_is_chain(inst) || inst->op == SpvOpLoad || inst->op == SpvOpStore) &&
            ir_root(ir_pointer(inst))->stamp == retyped)
            retype_access(module, inst, types);
    return true;
}
