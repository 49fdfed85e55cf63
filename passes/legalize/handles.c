/* Makes each handle again in every block that uses it, as SPIR-V requires, and carries NonUniform
 * from an index to the operand that an access consumes, as Vulkan does. */
#include "ir/cfg.h"
#include "ir/clone.h"
#include "passes/legalize/legalize.h"

static void inherit_non_uniform(IrModule *module, IrInst *inst)
{
    uint16_t old_flags = inst->flags;
    ir_foreach_id (inst, i) {
        const IrInst *operand = ir_arg(inst, i);
        if (operand->flags & IR_NON_UNIFORM && !ir_is_global(operand) &&
            (is_choice(inst) || operand->type->flags & IR_OPAQUE || is_descriptor_index(inst, i)))
            inst->flags |= IR_NON_UNIFORM;
    }
    module->is_repaired |= inst->flags != old_flags;
    module->edits += inst->flags != old_flags;
}

static bool must_share_block(const IrInst *value)
{
    return value->type->flags & IR_HOLDS_HANDLE && is_derived(value) &&
           value->type->op != SpvOpTypeAccelerationStructureKHR;
}

/* Each handle is mapped to its latest copy. */
static bool place_operands(IrModule *module, IrInst *user, uint32_t stamp, unsigned depth)
{
    bool changed = false;
    ir_foreach_id (user, i) {
        IrInst *handle = ir_arg(user, i);
        if (handle->block == user->block || !must_share_block(handle) ||
            depth == MAX_DERIVATION_DEPTH)
            continue;
        if (ir_mapped(handle, stamp)->block != user->block) {
            ir_map(handle, ir_copy_inst(module, handle), stamp);
            ir_insert(user->block, user, handle->map);
            place_operands(module, handle->map, stamp, depth + 1);
        }
        user->args[i].ref = handle->map;
        changed = true;
    }
    return changed;
}

static bool may_consume_handles(const IrInst *inst)
{
    if (inst->op == SpvOpStore)
        return ir_store_value(inst)->type->flags & IR_HOLDS_HANDLE;
    return inst->op != SpvOpLoad && !ir_is_chain(inst) && inst->op != IR_DEBUG &&
           !is_choice(inst) && !(ir_effects(inst) & (IR_SPECULATABLE | IR_TERMINATOR));
}

/* In one block, a handle has nowhere else to be. */
bool may_misplace_handles(const IrModule *module, const IrFunction *function)
{
    return (module->has_handles && (function->blocks.count > 1 || function->cfg == IR_CFG_STALE)) ||
           ir_has_capability(module, SpvCapabilityShaderNonUniform);
}

bool place_handles(IrModule *module, IrFunction *function)
{
    ir_update_cfg(module, function);
    uint32_t stamp = ir_new_stamp(module);
    bool changed = false;
    ir_foreach_in_function (function, inst) {
        if (inst->op == IR_PICK || (inst->type->flags & IR_OPAQUE && is_derived(inst)) ||
            (is_choice(inst) && inst->type->op == SpvOpTypeInt))
            inherit_non_uniform(module, inst);
        if (may_consume_handles(inst))
            changed |= place_operands(module, inst, stamp, 0);
    }
    module->edits += changed;
    return changed;
}
