/* The names of entry points and their stages. */
#include <stdlib.h>
#include <strings.h>

#include "ir/notes.h"
#include "passes/entry_points/entry_points.h"

typedef struct {
    uint32_t model;
    const char *name, *glslang_name, *hlsl_name;
} Stage;

static const Stage STAGES[] = {
    {SpvExecutionModelVertex, "vertex", "vert", "vertex"},
    {SpvExecutionModelTessellationControl, "tessellation-control", "tesc", "hull"},
    {SpvExecutionModelTessellationEvaluation, "tessellation-evaluation", "tese", "domain"},
    {SpvExecutionModelGeometry, "geometry", "geom", "geometry"},
    {SpvExecutionModelFragment, "fragment", "frag", "pixel"},
    {SpvExecutionModelGLCompute, "compute", "comp", "compute"},
    {SpvExecutionModelKernel, "kernel", "kernel", "kernel"},
    {SpvExecutionModelTaskEXT, "task", "task", "amplification"},
    {SpvExecutionModelMeshEXT, "mesh", "mesh", "mesh"},
    {SpvExecutionModelTaskNV, "task-nv", "task", "amplification"},
    {SpvExecutionModelMeshNV, "mesh-nv", "mesh", "mesh"},
    {SpvExecutionModelRayGenerationKHR, "ray-generation", "rgen", "raygeneration"},
    {SpvExecutionModelIntersectionKHR, "intersection", "rint", "intersection"},
    {SpvExecutionModelAnyHitKHR, "any-hit", "rahit", "anyhit"},
    {SpvExecutionModelClosestHitKHR, "closest-hit", "rchit", "closesthit"},
    {SpvExecutionModelMissKHR, "miss", "rmiss", "miss"},
    {SpvExecutionModelCallableKHR, "callable", "rcall", "callable"},
};

static const Stage *find_stage(uint32_t model)
{
    static const Stage unknown = {SpvExecutionModelMax, "unknown", "unknown", "unknown"};
    for (size_t i = 0; i < IR_LENGTH(STAGES); i++)
        if (STAGES[i].model == model)
            return &STAGES[i];
    return &unknown;
}

const char *stage_name(uint32_t model)
{
    return find_stage(model)->name;
}

IrInstVector list_entry_points(IrModule *module)
{
    IrInstVector entries = {};
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry)
        if (entry->op == SpvOpEntryPoint)
            ir_push(module->arena, entries, entry);
    return entries;
}

const char *display_entry_points(IrModule *module, IrInstVector entries)
{
    enum { MAX_LENGTH = 3400 }; /* A message has room for little more. */
    const char *list = entries.count ? "" : " none";
    for (uint32_t i = 0; i < entries.count; i++) {
        if (strlen(list) > MAX_LENGTH)
            return ir_format(module->arena, "%s\n  and %u more", list, entries.count - i);
        list = ir_format(module->arena, "%s\n  %s:%s", list,
                         ir_display_text(module, entry_name(entries.items[i])),
                         stage_name(entry_model(entries.items[i])));
    }
    return list;
}

static bool is_name_and_stage(const IrInst *entry, const char *pattern)
{
    size_t length = strlen(entry_name(entry));
    if (strncmp(pattern, entry_name(entry), length) != 0 || pattern[length] != ':')
        return false;
    const char *given = pattern + length + 1;
    const Stage *stage = find_stage(entry_model(entry));
    return !strcasecmp(given, stage->name) || !strcasecmp(given, stage->glslang_name) ||
           !strcasecmp(given, stage->hlsl_name) ||
           !strcasecmp(given, ir_enumerant_name(IR_KIND_EXECUTION_MODEL, entry_model(entry)));
}

IrInstVector find_entry_points(IrModule *module, IrInstVector entries, const char *pattern)
{
    IrInstVector named = {}, staged = {};
    ir_foreach (entries, entry) {
        if (!strcmp(entry_name(entry), pattern))
            ir_push(module->arena, named, entry);
        else if (is_name_and_stage(entry, pattern))
            ir_push(module->arena, staged, entry);
    }
    if (!named.count && !staged.count)
        ir_fail(module, "there is no entry point \"%s\". The entry points are:%s",
                ir_display_text(module, pattern), display_entry_points(module, entries));
    return named.count ? named : staged;
}

static int compare_entries(const void *left, const void *right)
{
    const IrInst *a = *(IrInst *const *)left, *b = *(IrInst *const *)right;
    if (entry_model(a) != entry_model(b))
        return entry_model(a) < entry_model(b) ? -1 : 1;
    return strcmp(entry_name(a), entry_name(b));
}

void check_entry_names(IrModule *module, IrInstVector entries)
{
    IrInst **sorted = ir_new(module->arena, IrInst *, entries.count);
    for (uint32_t i = 0; i < entries.count; i++)
        sorted[i] = entries.items[i];
    qsort(sorted, entries.count, sizeof(IrInst *), compare_entries);
    for (uint32_t i = 1; i < entries.count; i++)
        if (!compare_entries(&sorted[i - 1], &sorted[i]))
            ir_fail(module, "two %s entry points would be named \"%s\"",
                    stage_name(entry_model(sorted[i])),
                    ir_display_text(module, entry_name(sorted[i])));
}
