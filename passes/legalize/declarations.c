/* Repairs outside function bodies: volatile built-ins, and forward references in debug
 * information. Interface lists must be right already. */
#include "ir/built_ins.h"
#include "ir/memory.h"
#include "ir/notes.h"
#include "passes/legalize/legalize.h"

static void make_loads_volatile(IrModule *module, uint32_t changing)
{
    ir_foreach (module->functions, function) {
        ir_foreach_in_function (function, inst) {
            if (inst->op != SpvOpLoad || ir_root(ir_pointer(inst))->stamp != changing)
                continue;
            if (inst->count == 1)
                ir_resize(module, inst, 2);
            inst->id_mask &= ~(1U << 1);
            inst->args[1].word |= SpvMemoryAccessVolatileMask;
            inst->flags |= IR_ORDERED;
        }
    }
}

static bool must_be_volatile(const IrModule *module, const IrInst *variable, const IrInst *entry)
{
    uint32_t built_in = ir_built_in(variable);
    return ir_built_in_is_volatile(built_in, ir_word(entry, IR_ENTRY_MODEL)) ||
           (built_in == SpvBuiltInHelperInvocation && module->version >= IR_VERSION_1_6);
}

bool lists_volatile_built_ins(const IrModule *module)
{
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry)
        for (unsigned i = IR_ENTRY_INTERFACE; entry->op == SpvOpEntryPoint && i < entry->count; i++)
            if (must_be_volatile(module, ir_arg(entry, i), entry))
                return true;
    return false;
}

void pass_mark_volatile_built_ins(IrModule *module)
{
    /* Vulkan's memory model has no such decoration. */
    bool decorates = !ir_has_capability(module, SpvCapabilityVulkanMemoryModel);
    uint32_t changing = ir_new_stamp(module);
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry) {
        for (unsigned i = IR_ENTRY_INTERFACE; entry->op == SpvOpEntryPoint && i < entry->count;
             i++) {
            IrInst *variable = ir_arg(entry, i);
            if (!must_be_volatile(module, variable, entry))
                continue;
            variable->stamp = changing;
            if (decorates && !ir_decoration(variable, SpvDecorationVolatile))
                ir_decorate(module, variable, IR_ARGS({.word = SpvDecorationVolatile}));
        }
    }
    if (!decorates)
        make_loads_volatile(module, changing);
}

void pass_declare_forward_references(IrModule *module)
{
    uint32_t seen = ir_new_stamp(module);
    ir_foreach_inst (&module->sections[IR_DEBUG_INFO], inst) {
        if (inst->op != IR_DEBUG || !ir_is_non_semantic_set(ir_arg(inst, 0)))
            continue;
        inst->flags &= ~IR_REFERS_FORWARD;
        ir_foreach_id (inst, i)
            if (ir_arg(inst, i)->op == IR_DEBUG && ir_arg(inst, i)->stamp != seen)
                inst->flags |= IR_REFERS_FORWARD;
        if (inst->flags & IR_REFERS_FORWARD)
            ir_add_extension(module, "SPV_KHR_relaxed_extended_instruction");
        inst->stamp = seen;
    }
}

void pass_legalize_declarations(IrModule *module)
{
    if (lists_volatile_built_ins(module))
        pass_mark_volatile_built_ins(module);
    pass_declare_forward_references(module);
}
