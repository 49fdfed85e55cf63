#include "opt/linking.h"

#include "ir/reader.h"
#include "opt/transpiling.h"
#include "passes/entry_points/entry_points.h"
#include "passes/stages/stages.h"

void read_entry_point(Options *options, const char *argument)
{
    ir_push(options->arena, options->entry_points, ir_format(options->arena, "%s", argument));
}

void read_renaming(Options *options, const char *argument)
{
    char *names = ir_format(options->arena, "%s", argument), *colon = strrchr(names, ':');
    if (!colon || !colon[1])
        ir_raise(options->arena->failure,
                 "--rename-entry-point takes OLD:NEW or OLD:STAGE:NEW, not \"%s\"", argument);
    *colon = '\0';
    ir_push(options->arena, options->renamings, (Renaming){names, colon + 1});
}

void read_language(Options *options, const char *argument)
{
    Language language = !strcmp(argument, "hlsl")   ? LANGUAGE_HLSL
                        : !strcmp(argument, "msl")  ? LANGUAGE_MSL
                        : !strcmp(argument, "glsl") ? LANGUAGE_GLSL
                                                    : LANGUAGE_NONE;
    if (!language)
        ir_raise(options->arena->failure, "--for takes hlsl, msl or glsl, not \"%s\"", argument);
    if (options->language && options->language != language)
        ir_raise(options->arena->failure, "--for is given twice, with different languages");
    options->language = language;
}

void read_report_format(Options *options, const char *argument)
{
    if (strcmp(argument, "json") != 0 && strcmp(argument, "text") != 0)
        ir_raise(options->arena->failure, "--report takes json or text, not \"%s\"", argument);
    options->report = *argument == 'j' ? REPORT_JSON : REPORT_TEXT;
}

static IrModule *read_neighbour(IrModule *module, const Options *options, spvopt_neighbour which)
{
    const Neighbour *neighbour = &options->neighbours[which];
    return ir_read(module->arena, module->scratch, neighbour->bytes, neighbour->size);
}

static void trim_extract(IrModule *module, const Options *options, unsigned)
{
    pass_trim_extract(module, options_preserve(options));
}

static void add_inputs(IrModule *module, const Options *options, unsigned)
{
    pass_add_inputs(module, read_neighbour(module, options, SPVOPT_PREVIOUS_STAGE));
}

static void remove_outputs(IrModule *module, const Options *options, unsigned)
{
    pass_remove_outputs(module, read_neighbour(module, options, SPVOPT_NEXT_STAGE));
    ir_foreach (module->functions, function)
        pass_prune(module, function);
    /* Which attributes the application feeds in is not this flag's business. */
    PassPreserve preserve = options_preserve(options);
    preserve.inputs = true;
    pass_sweep(module, PASS_SWEEP_ALL, preserve);
}

static bool extracts(const Options *options)
{
    return options->splits || options->entry_points.count;
}

static bool has_previous_stage(const Options *options)
{
    return options->neighbours[SPVOPT_PREVIOUS_STAGE].bytes;
}

static bool has_next_stage(const Options *options)
{
    return options->neighbours[SPVOPT_NEXT_STAGE].bytes;
}

static bool transpiles(const Options *options)
{
    return options->language;
}

static const ImpliedStep IMPLIED_STEPS[] = {
    {{{.name = "--entry-point"}, .step = trim_extract}, extracts, false},
    {{{.name = "--previous-stage"}, .step = add_inputs}, has_previous_stage, false},
    {{{.name = "--next-stage"}, .step = remove_outputs}, has_next_stage, false},
    {{{.name = "--for"}, .step = prepare_for_transpiler, .traits = LEGALIZES}, transpiles, true},
    {{{.name = "--trim-capabilities"}, .module_pass = pass_trim_capabilities}, extracts, true},
};

const ImpliedStep *implied_step(size_t index)
{
    return index < IR_LENGTH(IMPLIED_STEPS) ? &IMPLIED_STEPS[index] : nullptr;
}
