/* What an entry point reaches, and what is wrong with it. */
#ifndef OPT_REPORT_SURVEY_H
#define OPT_REPORT_SURVEY_H

#include "ir/module.h"

typedef enum {
    SURVEY_FUNCTIONS,
    SURVEY_INPUTS,
    SURVEY_OUTPUTS,
    SURVEY_DESCRIPTORS,
    SURVEY_PUSH_CONSTANTS,
    SURVEY_SPEC_CONSTANTS,
    SURVEY_KIND_COUNT,
} SurveyKind;

typedef enum {
    FAULT_RESOURCE_IN_VARIABLE,
    FAULT_RESOURCE_CHOICE,
    FAULT_POINTER_ARGUMENT,
    FAULT_LAYOUT_ON_LOCAL,
    FAULT_VARIABLE_OFFSET,
    FAULT_INTERFACE_LIST,
    FAULT_COUNT,
} Fault;

typedef struct {
    IrInstVector items[SURVEY_KIND_COUNT];
    bool has_fault[FAULT_COUNT];
    const IrInst *workgroup_size; /* An execution mode or a constant; may be null. */
} Survey;

/* What all surveys of a verified module share. */
typedef struct {
    IrModule *module;
    IrInstVector *modes; /* By the id of the function. */
    IrInst *workgroup_size;
} Surveyor;

Surveyor start_surveys(IrModule *module);

/* What the entry point uses or lists. The results lie in the scratch arena. */
Survey survey_entry_point(const Surveyor *surveyor, IrInst *entry);

/* All that the module declares, without faults. */
Survey survey_module(IrModule *module);

#endif
