#include "opt/report/survey.h"

#include "ir/built_ins.h"
#include "ir/images.h"
#include "ir/notes.h"
#include "ir/uses.h"
#include "passes/entry_points/entry_points.h"
#include "passes/inline/inline.h"
#include "passes/legalize/legalize.h"

typedef struct {
    IrModule *module;
    Survey survey;
    IrInstVector reached;
    uint32_t stamp;
} Search;

static SurveyKind kind_of(const IrInst *inst)
{
    if (inst->op == SpvOpFunction)
        return SURVEY_FUNCTIONS;
    if (!ir_is_variable(inst))
        return ir_decoration(inst, SpvDecorationSpecId) ? SURVEY_SPEC_CONSTANTS : SURVEY_KIND_COUNT;
    switch (ir_storage(inst)) {
    case SpvStorageClassInput:
        return SURVEY_INPUTS;
    case SpvStorageClassOutput:
        return SURVEY_OUTPUTS;
    case SpvStorageClassPushConstant:
        return SURVEY_PUSH_CONSTANTS;
    default:
        return ir_decoration(inst, SpvDecorationBinding) ? SURVEY_DESCRIPTORS : SURVEY_KIND_COUNT;
    }
}

static void record(IrModule *module, Survey *survey, IrInst *inst)
{
    SurveyKind kind = kind_of(inst);
    if (kind != SURVEY_KIND_COUNT)
        ir_push(module->scratch, survey->items[kind], inst);
}

static void note_faults(Search *search, const IrInst *inst)
{
    const IrModule *module = search->module;
    bool *has_fault = search->survey.has_fault;
    if (!module->is_shader)
        return;
    if (inst->op == SpvOpVariable && is_local_pointer(inst)) {
        IrInst *type = ir_pointee(inst->type);
        has_fault[FAULT_RESOURCE_IN_VARIABLE] |= (type->flags & IR_OPAQUE) != 0;
        has_fault[FAULT_LAYOUT_ON_LOCAL] |=
            type->flags & IR_LAID_OUT && module->version >= IR_VERSION_1_5;
    } else if (is_choice(inst)) {
        has_fault[FAULT_RESOURCE_CHOICE] |=
            inst->type->flags & IR_HOLDS_HANDLE ||
            (inst->type->flags & IR_HOLDS_POINTER && !may_vary(module, inst));
    } else if (inst->op == SpvOpFunctionCall) {
        has_fault[FAULT_POINTER_ARGUMENT] |= call_needs_inlining(module, inst);
    } else {
        has_fault[FAULT_VARIABLE_OFFSET] |= has_variable_offset(inst);
    }
}

static void reach(Search *search, IrInst *inst)
{
    if (inst == &ir_no_type || inst->stamp == search->stamp || !ir_is_global(inst))
        return;
    inst->stamp = search->stamp;
    ir_push(search->module->scratch, search->reached, inst);
    record(search->module, &search->survey, inst);
}

static void visit(Search *search, const IrInst *inst)
{
    if (inst->op == IR_DEBUG)
        return;
    note_faults(search, inst);
    reach(search, inst->type);
    ir_foreach_id (inst, i)
        reach(search, ir_arg(inst, i));
}

static bool has_faulty_list(IrModule *module, const IrInst *entry)
{
    IrInstVector variables =
        ir_variables_used(ir_start_uses(module), ir_entry_function(entry), nullptr);
    uint32_t listed = ir_new_stamp(module);
    bool lists_all = module->version >= IR_VERSION_1_4, is_faulty = false;
    unsigned block_count = 0;
    for (unsigned i = IR_ENTRY_INTERFACE; i < entry->count; i++) {
        IrInst *variable = ir_arg(entry, i);
        SurveyKind kind = kind_of(variable);
        is_faulty |=
            lists_all ? variable->stamp == listed : kind != SURVEY_INPUTS && kind != SURVEY_OUTPUTS;
        is_faulty |=
            kind == SURVEY_INPUTS && !ir_stage_may_read(ir_built_in(variable), entry_model(entry));
        block_count += kind == SURVEY_PUSH_CONSTANTS;
        variable->stamp = listed;
    }
    ir_foreach (variables, variable) {
        SurveyKind kind = kind_of(variable);
        is_faulty |= variable->stamp != listed &&
                     (lists_all || kind == SURVEY_INPUTS || kind == SURVEY_OUTPUTS);
    }
    return is_faulty || block_count > 1;
}

Surveyor start_surveys(IrModule *module)
{
    Surveyor surveyor = {.module = module,
                         .modes = ir_new(module->scratch, IrInstVector, module->next_id)};
    ir_foreach_inst (&module->sections[IR_EXECUTION_MODES], mode)
        ir_push(module->scratch, surveyor.modes[ir_arg(mode, 0)->id], mode);
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        if (ir_built_in(inst) == SpvBuiltInWorkgroupSize && !ir_is_variable(inst))
            surveyor.workgroup_size = inst;
    return surveyor;
}

Survey survey_entry_point(const Surveyor *surveyor, IrInst *entry)
{
    IrModule *module = surveyor->module;
    Search search = {.module = module, .stamp = ir_new_stamp(module)};
    visit(&search, entry);
    ir_foreach (surveyor->modes[ir_entry_function(entry)->inst.id], mode) {
        visit(&search, mode);
        if (ir_word(mode, 1) == SpvExecutionModeLocalSize ||
            ir_word(mode, 1) == SpvExecutionModeLocalSizeId)
            search.survey.workgroup_size = mode;
    }
    if (surveyor->workgroup_size && ir_stage_has_workgroups(entry_model(entry))) {
        reach(&search, surveyor->workgroup_size);
        search.survey.workgroup_size = surveyor->workgroup_size;
    }
    for (uint32_t i = 0; i < search.reached.count; i++) {
        IrInst *inst = search.reached.items[i];
        visit(&search, inst);
        if (inst->op != SpvOpFunction)
            continue;
        ir_foreach_inst (&((IrFunction *)inst)->variables, variable)
            visit(&search, variable);
        ir_foreach_in_function ((IrFunction *)inst, inner)
            visit(&search, inner);
    }
    search.survey.has_fault[FAULT_INTERFACE_LIST] = has_faulty_list(module, entry);
    return search.survey;
}

Survey survey_module(IrModule *module)
{
    Survey survey = {};
    ir_foreach (module->functions, function)
        record(module, &survey, &function->inst);
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        record(module, &survey, inst);
    return survey;
}
