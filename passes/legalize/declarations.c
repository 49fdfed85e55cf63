/* Repairs outside function bodies: volatile built-ins, and forward references in debug
 * information. Interface lists must be right already. */
#include "ir/built_ins.h"
#include "ir/decoder.h"
#include "ir/memory.h"
#include "ir/notes.h"
#include "passes/legalize/legalize.h"

static void make_loads_volatile(IrModule *module, const IrInst *variable)
{
    ir_foreach (module->functions, function) {
        ir_foreach_in_function (function, inst) {
            if (inst->op != SpvOpLoad || ir_root(ir_pointer(inst)) != variable)
                continue;
            if (inst->count == 1)
                ir_resize(module, inst, 2);
            inst->args[1].word |= SpvMemoryAccessVolatileMask;
            inst->flags |= IR_ORDERED;
        }
    }
}

static void mark_volatile_built_ins(IrModule *module, const IrInst *entry)
{
    uint32_t model = ir_word(entry, IR_ENTRY_MODEL);
    for (unsigned i = IR_ENTRY_INTERFACE; i < entry->count; i++) {
        IrInst *variable = ir_arg(entry, i);
        uint32_t built_in = ir_built_in(variable);
        if (!ir_built_in_is_volatile(built_in, model) &&
            !(built_in == SpvBuiltInHelperInvocation && module->version >= IR_VERSION_1_6))
            continue;
        /* Vulkan's memory model has no such decoration. */
        if (ir_has_capability(module, SpvCapabilityVulkanMemoryModel))
            make_loads_volatile(module, variable);
        else if (!ir_decoration(variable, SpvDecorationVolatile))
            ir_decorate(module, variable, IR_ARGS({.word = SpvDecorationVolatile}));
    }
}

void pass_mark_volatile_built_ins(IrModule *module)
{
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry)
        if (entry->op == SpvOpEntryPoint)
            mark_volatile_built_ins(module, entry);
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
    pass_mark_volatile_built_ins(module);
    pass_declare_forward_references(module);
}
