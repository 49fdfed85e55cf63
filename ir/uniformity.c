/* A header's label stands for its construct, which diverges if invocations may take different
 * paths through it. The phis that join those paths then diverge too. */
#include "ir/uniformity.h"

#include "ir/memory.h"
#include "ir/notes.h"

static bool reads_uniform_memory(const IrInst *load)
{
    const IrInst *root = ir_root(ir_pointer(load));
    if (ir_is_ordered(load))
        return false;
    if (ir_storage(root) != SpvStorageClassInput)
        return ir_is_read_only_load(load);
    uint32_t built_in = ir_built_in(root);
    return built_in == SpvBuiltInNumWorkgroups || built_in == SpvBuiltInWorkgroupId;
}

bool ir_joins_divergent_paths(IrUniformity uniformity, const IrBlock *block)
{
    const IrBlock *owner = block->merge_of ? block->merge_of : block->continue_of;
    if (block->continue_target && uniformity.diverges[block->label.id])
        return true;
    if (!owner && !block->continue_target)
        owner = block->header;
    return block->function->is_unstructured || (owner && uniformity.diverges[owner->label.id]);
}

static bool follows_from_operands(const IrInst *inst)
{
    if (inst->op == SpvOpLoad)
        return reads_uniform_memory(inst);
    return (ir_effects(inst) & (IR_MERGEABLE | IR_CONVERGENT)) == IR_MERGEABLE &&
           !ir_is_interpolation(inst);
}

static bool diverges(IrUniformity uniformity, const IrInst *inst)
{
    unsigned effects = ir_effects(inst), end = inst->count, step = 1;
    if (inst->op == SpvOpPhi) {
        if (ir_joins_divergent_paths(uniformity, inst->block))
            return true;
        step = 2;
    } else if (effects & IR_TERMINATOR) {
        end = ir_targets_end(inst) ? ir_targets_first(inst) : 0;
    } else if (!follows_from_operands(inst)) {
        return true;
    }
    for (unsigned i = 0; i < end; i += step)
        if (ir_is_ref(inst, i) && ir_may_diverge(uniformity, ir_arg(inst, i)))
            return true;
    return inst->flags & IR_NON_UNIFORM;
}

static bool set(IrUniformity uniformity, const IrInst *inst)
{
    bool was_set = uniformity.diverges[inst->id];
    uniformity.diverges[inst->id] = true;
    return !was_set;
}

/* A break that only some invocations take splits every construct that it leaves. */
static bool spread_from_branch(IrUniformity uniformity, const IrBlock *block)
{
    bool is_split = uniformity.diverges[block->last->id], changed = false;
    if (is_split && (block->merge || block->header))
        changed = set(uniformity, block->merge ? &block->label : &block->header->label);
    ir_foreach_target (block->last, i) {
        const IrBlock *target = ir_target(block->last, i);
        const IrBlock *owner = target->merge_of ? target->merge_of : target->continue_of;
        bool leaves_split = is_split;
        for (const IrBlock *at = block->header; owner && owner != block && at; at = at->header) {
            if (leaves_split)
                changed |= set(uniformity, &at->label);
            leaves_split |= uniformity.diverges[at->label.id];
            if (at == owner)
                break;
        }
    }
    return changed;
}

IrUniformity ir_find_uniformity(IrModule *module, const IrFunction *function)
{
    IrUniformity uniformity = {ir_new(module->scratch, bool, module->next_id), module->next_id};
    ir_foreach_inst (&function->parameters, parameter)
        set(uniformity, parameter);
    for (bool changed = true; changed;) {
        changed = false;
        ir_foreach_block (function, block) {
            ir_foreach_inst (block, inst)
                if (!uniformity.diverges[inst->id] && diverges(uniformity, inst))
                    changed |= set(uniformity, inst);
            changed |= spread_from_branch(uniformity, block);
        }
    }
    return uniformity;
}
