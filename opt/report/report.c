#include "opt/report/report.h"

#include <stdlib.h>

#include "ir/verifier.h"
#include "opt/report/items.h"
#include "passes/entry_points/entry_points.h"

enum { SCHEMA_VERSION = 1 };

static const char *const KIND_KEYS[SURVEY_KIND_COUNT] = {
    [SURVEY_FUNCTIONS] = "functions",
    [SURVEY_INPUTS] = "inputs",
    [SURVEY_OUTPUTS] = "outputs",
    [SURVEY_DESCRIPTORS] = "descriptors",
    [SURVEY_PUSH_CONSTANTS] = "push_constants",
    [SURVEY_SPEC_CONSTANTS] = "specialization_constants",
};

static const char *const FAULT_NAMES[FAULT_COUNT] = {
    [FAULT_RESOURCE_IN_VARIABLE] = "resource-in-variable",
    [FAULT_RESOURCE_CHOICE] = "resource-chosen-at-run-time",
    [FAULT_POINTER_ARGUMENT] = "illegal-pointer-argument",
    [FAULT_LAYOUT_ON_LOCAL] = "layout-on-local-variable",
    [FAULT_VARIABLE_OFFSET] = "variable-image-offset",
    [FAULT_INTERFACE_LIST] = "interface-list",
};

struct Report {
    Node *document, *entry_points, *removed_entry_points;
    size_t size_before, size_after;
};

/* A module, and one of its entry points. */
typedef struct {
    IrModule *module;
    Surveyor surveyor;
    IrInstVector entries;
    Survey survey;
} Snapshot;

Report *start_report(IrArena *arena, size_t input_size)
{
    Report *report = ir_new(arena, Report, 1);
    report->size_before = input_size;
    report->document = new_document(arena);
    add_number(report->document, "report_version", SCHEMA_VERSION);
    report->entry_points = add_list(report->document, "entry_points");
    report->removed_entry_points = add_list(report->document, "removed_entry_points");
    return report;
}

static Node *add_entry_point(Node *list, const IrInst *entry)
{
    Node *object = add_object(list, nullptr);
    add_string(object, "name", entry_name(entry));
    add_string(object, "stage", stage_name(entry_model(entry)));
    return object;
}

void report_removed_entry_point(Report *report, const IrInst *entry)
{
    add_entry_point(report->removed_entry_points, entry);
}

static int compare_ids(const void *left, const void *right)
{
    uint32_t a = (*(IrInst *const *)left)->id, b = (*(IrInst *const *)right)->id;
    return (a > b) - (a < b);
}

/* Describes the items of `from` that `other` lacks. */
static void add_difference(Node *parent, const char *key, SurveyKind kind, const Snapshot *from,
                           const Snapshot *other)
{
    Node *list = add_list(parent, key);
    IrInstVector others = other->survey.items[kind];
    if (others.count)
        qsort(others.items, others.count, sizeof(IrInst *), compare_ids);
    ir_foreach (from->survey.items[kind], item)
        if (!others.count ||
            !bsearch(&item, others.items, others.count, sizeof(IrInst *), compare_ids))
            describe_item(list, from->module, kind, item);
}

static void add_removed_features(Node *removed, const IrModule *before, const IrModule *after)
{
    Node *list = add_list(removed, "capabilities");
    ir_foreach_inst (&before->sections[IR_CAPABILITIES], inst)
        if (inst->op == SpvOpCapability && !ir_has_capability(after, ir_word(inst, 0)))
            add_string(list, nullptr, ir_enumerant_name(IR_KIND_CAPABILITY, ir_word(inst, 0)));
    list = add_list(removed, "extensions");
    ir_foreach_inst (&before->sections[IR_EXTENSIONS], inst)
        if (inst->op == SpvOpExtension && !ir_has_extension(after, inst->args[0].text))
            add_string(list, nullptr, inst->args[0].text);
}

static void add_contents(Node *object, const Snapshot *after)
{
    describe_workgroup_size(object, after->survey.workgroup_size);
    for (SurveyKind kind = 0; kind < SURVEY_KIND_COUNT; kind++) {
        IrInstVector items = after->survey.items[kind];
        if (kind == SURVEY_PUSH_CONSTANTS) {
            describe_push_constants(object, after->module, items.count ? items.items[0] : nullptr);
            continue;
        }
        Node *list = add_list(object, KIND_KEYS[kind]);
        ir_foreach (items, item)
            describe_item(list, after->module, kind, item);
    }
}

static void add_changes(Node *object, Snapshot *before, Snapshot *after)
{
    Node *repaired = add_list(object, "repaired");
    for (Fault fault = 0; fault < FAULT_COUNT; fault++)
        if (before->survey.has_fault[fault] && !after->survey.has_fault[fault])
            add_string(repaired, nullptr, FAULT_NAMES[fault]);
    add_difference(object, "added_inputs", SURVEY_INPUTS, after, before);
    /* A lone entry point also answers for what it never used. */
    if (before->entries.count == 1) {
        before->survey = survey_module(before->module);
        after->survey = survey_module(after->module);
    }
    Node *removed = add_object(object, "removed");
    for (SurveyKind kind = 0; kind < SURVEY_KIND_COUNT; kind++)
        add_difference(removed, KIND_KEYS[kind], kind, before, after);
    add_removed_features(removed, before->module, after->module);
}

static Snapshot start_snapshot(IrModule *module)
{
    ir_verify(module);
    return (Snapshot){
        .module = module, .surveyor = start_surveys(module), .entries = list_entry_points(module)};
}

void report_module(Report *report, IrModule *before, IrModule *after, size_t size)
{
    report->size_after += size;
    Snapshot old = start_snapshot(before), new = start_snapshot(after);
    for (uint32_t i = 0; i < old.entries.count && i < new.entries.count; i++) {
        IrArenaMark mark = ir_arena_mark(after->scratch);
        old.survey = survey_entry_point(&old.surveyor, old.entries.items[i]);
        new.survey = survey_entry_point(&new.surveyor, new.entries.items[i]);
        Node *object = add_entry_point(report->entry_points, new.entries.items[i]);
        add_number(object, "module_size", size);
        add_contents(object, &new);
        add_changes(object, &old, &new);
        ir_arena_release(after->scratch, mark);
    }
}

const char *finish_report(Report *report, bool as_json)
{
    add_number(report->document, "size_before", report->size_before);
    add_number(report->document, "size_after", report->size_after);
    return as_json ? print_json(report->document) : print_text(report->document);
}
