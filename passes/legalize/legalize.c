/* Finds what is illegal in a function, and repairs one kind of fault a round. */
#include "passes/legalize/legalize.h"

#include "ir/cfg.h"
#include "ir/demote.h"
#include "ir/memory.h"

enum { MAX_ROUNDS = 64 };

typedef struct {
    IrInst *opaque_in_memory, *opaque_composite;
    bool has_choice, has_pick, has_variable_offset, has_handles;
    bool was_repaired; /* What needs no analysis is repaired on sight. */
} Survey;

static bool is_illegal_value(const IrModule *module, const IrInst *value)
{
    if (value->type->flags & IR_HOLDS_HANDLE)
        return true;
    if (!(value->type->flags & IR_HOLDS_POINTER))
        return false;
    return ir_is_pointer(value->type)
               ? !may_vary(module, value)
               : !ir_has_capability(module, SpvCapabilityVariablePointers) &&
                     !ir_has_capability(module, SpvCapabilityVariablePointersStorageBuffer);
}

/* Using a resource that was never assigned is undefined behaviour, on a path that does not run. */
static bool uses_no_resource(const IrModule *module, const IrInst *inst)
{
    if (ir_effects(inst) & (IR_SPECULATABLE | IR_TERMINATOR) || inst->op == SpvOpPhi ||
        inst->op == IR_PICK || !inst->count || !ir_is_ref(inst, 0))
        return false;
    bool takes_two = inst->op == SpvOpSampledImage || inst->op == SpvOpRayQueryInitializeKHR;
    for (unsigned i = 0; i <= takes_two; i++) {
        const IrInst *operand = ir_arg(inst, i);
        if ((operand->op == SpvOpUndef || operand->op == SpvOpConstantNull) &&
            is_illegal_value(module, operand))
            return true;
    }
    return false;
}

static void survey_opaque(IrModule *module, IrInst *inst, Survey *survey)
{
    survey->has_handles |= (inst->type->flags & IR_HOLDS_HANDLE) != 0;
    if (inst->op == SpvOpLoad && !is_derived(inst) && is_illegal_value(module, inst) &&
        (ir_storage(ir_pointer(inst)) == SpvStorageClassFunction ||
         ir_storage(ir_pointer(inst)) == SpvStorageClassPrivate)) {
        survey->opaque_in_memory = inst;
    } else if (inst->op == SpvOpPhi || inst->op == SpvOpSelect) {
        survey->has_choice = true;
        if (!ir_is_aggregate(inst->type) || !is_illegal_value(module, inst))
            return;
        if (inst->op == SpvOpSelect) {
            survey->opaque_composite = inst;
        } else {
            ir_demote_phi(module, inst);
            survey->was_repaired = true;
        }
    }
}

static Survey survey_function(IrModule *module, IrFunction *function)
{
    Survey survey = {0};
    ir_update_cfg(module, function);
    ir_foreach_in_function (function, inst) {
        if (ir_effects(inst) & IR_SPECULATABLE && inst->op != SpvOpSelect)
            continue;
        if (uses_no_resource(module, inst)) {
            if (inst->type == &ir_no_type || inst->type->op == SpvOpTypeVoid)
                ir_remove(inst);
            else
                ir_replace(inst, ir_undef(module, inst->type));
            survey.was_repaired = true;
        } else if (inst->op == IR_PICK) {
            survey.has_pick = true;
        } else if (inst->type->flags & IR_OPAQUE) {
            survey_opaque(module, inst, &survey);
        } else if (is_interpolation(inst) && !ir_is_pointer(ir_arg(inst, 0)->type)) {
            fix_interpolant(module, inst);
            survey.was_repaired = true;
        } else {
            survey.has_variable_offset |= has_variable_offset(inst);
        }
    }
    return survey;
}

static bool repair(IrModule *module, IrFunction *function, const Survey *survey)
{
    if (survey->was_repaired ||
        (survey->has_variable_offset && pass_unroll(module, function, PASS_UNROLL_FOR_LEGALITY)))
        return true;
    if (survey->opaque_in_memory && select_array_elements(module, function))
        return true;
    if (survey->has_choice && replace_choices(module, function))
        return true;
    if (survey->has_pick)
        sink_consumers(module, function);
    return survey->has_pick || strip_layouts(module, function);
}

void pass_legalize(IrModule *module, IrFunction *function, PassTidy *tidy, const void *context)
{
    Survey survey = survey_function(module, function);
    for (unsigned round = 0; repair(module, function, &survey); round++) {
        if (round == MAX_ROUNDS)
            fail_to_repair(module, function->entry->first, "its choices are nested too deeply");
        tidy(module, function, context);
        survey = survey_function(module, function);
    }
    if (survey.opaque_in_memory)
        fail_to_repair(module, survey.opaque_in_memory,
                       "a resource is kept in a variable that cannot be replaced by values, since "
                       "it is shared with a function that cannot be inlined");
    if (survey.opaque_composite)
        fail_to_repair(module, survey.opaque_composite, "a composite of resources is used whole");
    if ((survey.has_handles || ir_has_capability(module, SpvCapabilityShaderNonUniform)) &&
        place_handles(module, function))
        pass_prune(module, function);
}
