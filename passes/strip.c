/* Removes information that does not change what a module does. */
#include "ir/debug.h"
#include "ir/lists.h"
#include "ir/notes.h"
#include "passes/passes.h"

typedef struct {
    bool (*drops_set)(const IrInst *import);
    bool (*drops_note)(const IrNote *note);
    uint32_t used;       /* The stamp of strings that remaining instructions use. */
    bool has_only_notes; /* There is no string, and no set to drop. */
} Stripper;

static bool is_plain_code(const IrInst *inst)
{
    return ir_effects(inst) & IR_REMOVABLE || inst->op == SpvOpStore || inst->op == SpvOpBranch ||
           ir_is_constant(inst);
}

static void strip_list(IrModule *module, const Stripper *stripper, IrBlock *list)
{
    if (ir_list_opener(list) && ir_list_opener(list)->notes)
        ir_drop_notes(module, ir_list_opener(list), stripper->drops_note);
    ir_foreach_inst (list, inst) {
        if (!inst->notes && (stripper->has_only_notes || is_plain_code(inst)))
            continue;
        if ((ir_names_a_set(inst) && stripper->drops_set(ir_arg(inst, 0))) ||
            (inst->op == SpvOpExtInstImport && stripper->drops_set(inst))) {
            ir_remove(inst);
            module->edits++;
            continue;
        }
        if (inst->notes)
            ir_drop_notes(module, inst, stripper->drops_note);
        if (inst->op != SpvOpSource && !is_plain_code(inst))
            ir_foreach_id (inst, i)
                if (ir_arg(inst, i)->op == SpvOpString)
                    ir_arg(inst, i)->stamp = stripper->used;
    }
}

void pass_drop_non_semantic_extensions(IrModule *module)
{
    ir_foreach_inst (&module->sections[IR_IMPORTS], import)
        if (ir_is_non_semantic_set(import))
            return;
    ir_remove_extension(module, "SPV_KHR_non_semantic_info");
    ir_remove_extension(module, "SPV_KHR_relaxed_extended_instruction");
}

static void strip(IrModule *module, Stripper *stripper)
{
    stripper->has_only_notes = true;
    ir_foreach_inst (&module->sections[IR_IMPORTS], import)
        stripper->has_only_notes &= !stripper->drops_set(import);
    ir_foreach_inst (&module->sections[IR_SOURCES], inst)
        stripper->has_only_notes &= inst->op != SpvOpString;
    ir_foreach_list (module, list)
        strip_list(module, stripper, list);
    for (uint32_t i = 0; i < module->locations.count; i++) {
        IrLocation *location = &module->locations.items[i];
        if (location->debug_line && stripper->drops_set(ir_arg(location->debug_line, 0)))
            location->debug_line = nullptr;
        if (location->debug_scope && stripper->drops_set(ir_arg(location->debug_scope, 0)))
            location->debug_scope = nullptr;
    }
    pass_drop_non_semantic_extensions(module);
}

static bool is_debug_set(const IrInst *import)
{
    return strstr(import->args[0].text, "DebugInfo");
}

void pass_strip_debug(IrModule *module)
{
    bool had_descriptions = ir_has_debug_info(module);
    Stripper stripper = {is_debug_set, ir_note_is_name, .used = ir_new_stamp(module)};
    strip(module, &stripper);
    for (uint32_t i = 0; i < module->locations.count; i++)
        module->locations.items[i].line = nullptr;
    for (IrSection section = IR_SOURCES; section <= IR_PROCESSES; section++)
        ir_foreach_inst (&module->sections[section], inst)
            if (inst->stamp != stripper.used)
                ir_remove(inst);
    /* Line numbers and sizes are constants. */
    if (had_descriptions)
        pass_sweep(module, PASS_SWEEP_DECLARATIONS, (PassPreserve){.spec_constants = true});
}

static bool is_reflection(const IrNote *note)
{
    if (ir_note_is_name(note))
        return false;
    uint32_t decoration = ir_note_decoration(note);
    return decoration == SpvDecorationUserSemantic || decoration == SpvDecorationUserTypeGOOGLE ||
           decoration == SpvDecorationCounterBuffer;
}

void pass_strip_non_semantic(IrModule *module)
{
    strip(module, &(Stripper){ir_is_non_semantic_set, is_reflection, .used = ir_new_stamp(module)});
    ir_remove_extension(module, "SPV_GOOGLE_hlsl_functionality1");
    ir_remove_extension(module, "SPV_GOOGLE_user_type");
    ir_remove_extension(module, "SPV_GOOGLE_decorate_string");
}
