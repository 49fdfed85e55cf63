/* Finds what is illegal in a function, and repairs one kind of fault a round. */
#include "passes/legalize/legalize.h"

#include "ir/cfg.h"
#include "ir/demote.h"
#include "ir/memory.h"

enum { MAX_ROUNDS = 64 };

typedef struct {
    IrInst *opaque_in_memory, *opaque_composite;
    bool has_choice, has_pick, has_variable_offset, has_handles, has_non_uniform;
    bool was_repaired; /* What needs no analysis is repaired on sight. */
} Survey;

static bool is_illegal_type(const IrModule *module, const IrInst *type)
{
    if (type->flags & IR_HOLDS_HANDLE)
        return true;
    if (!(type->flags & IR_HOLDS_POINTER))
        return false;
    return ir_is_pointer(type) ? !storage_may_vary(module, ir_word(type, 0))
                               : !has_variable_pointers(module);
}

static bool reads_illegal_variable(const IrModule *module, const IrInst *load)
{
    const IrInst *root = ir_root(ir_pointer(load));
    return is_local_pointer(root) &&
           (is_illegal_type(module, ir_pointee(root->type)) || is_illegal_type(module, load->type));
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
        if (is_absent(operand) && is_illegal_type(module, operand->type))
            return true;
    }
    return false;
}

static void survey_opaque(IrModule *module, IrInst *inst, Survey *survey)
{
    survey->has_handles |= (inst->type->flags & IR_HOLDS_HANDLE) != 0;
    if (!is_choice(inst))
        return;
    survey->has_choice = true;
    if (!ir_is_aggregate(inst->type) || !is_illegal_type(module, inst->type))
        return;
    if (inst->op == SpvOpSelect) {
        survey->opaque_composite = inst;
    } else {
        ir_demote_phi(module, inst);
        survey->was_repaired = true;
    }
}

static Survey survey_function(IrModule *module, IrFunction *function)
{
    Survey survey = {};
    ir_update_cfg(module, function);
    ir_foreach_in_function (function, inst) {
        survey.has_non_uniform |= (inst->flags & IR_NON_UNIFORM) != 0;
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
        } else if (inst->op == SpvOpLoad && reads_illegal_variable(module, inst)) {
            survey.opaque_in_memory = inst;
        } else if (inst->type->flags & IR_OPAQUE) {
            survey_opaque(module, inst, &survey);
        } else if (ir_is_interpolation(inst) && !ir_is_pointer(ir_arg(inst, 0)->type)) {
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
    /* What kept a variable in memory may have been dead, and have gone since. */
    if (survey->opaque_in_memory && (select_array_elements(module, function) ||
                                     pass_promote(module, function, PASS_PROMOTE_ALL)))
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
        module->is_repaired = true;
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
    if ((survey.has_handles || survey.has_non_uniform) && place_handles(module, function))
        pass_prune(module, function);
}
