/* One row for each flag. The same table gives the help text. */
#include <errno.h>
#include <stdlib.h>

#include "opt/linking.h"
#include "opt/options.h"
#include "opt/recipes.h"
#include "opt/steps.h"
#include "opt/validate.h"

static void read_environment(Options *options, const char *argument)
{
    if (!parse_environment(argument, &options->environment))
        ir_raise(options->arena->failure,
                 "unknown target environment \"%s\"; examples are vulkan1.3 and spv1.5", argument);
}

/* Returns what follows the digits, or NULL if there is no number that fits. */
static const char *read_number(const char *text, uint32_t *number)
{
    char *end;
    errno = 0;
    unsigned long long value = strtoull(text, &end, 10);
    *number = (uint32_t)value;
    return *text < '0' || *text > '9' || errno || value > UINT32_MAX ? NULL : end;
}

static void read_push_constant_buffer(Options *options, const char *argument)
{
    Binding binding;
    const char *rest = read_number(argument, &binding.set);
    if (!rest || *rest != ':' || !(rest = read_number(rest + 1, &binding.binding)) || *rest)
        ir_raise(options->arena->failure,
                 "--uniform-to-push-constant takes SET:BINDING, such as 0:2, not \"%s\"", argument);
    ir_push(options->arena, options->push_constant_buffers, binding);
}

static void read_push_constant_size(Options *options, const char *argument)
{
    uint32_t size;
    const char *rest = read_number(argument, &size);
    if (!rest || *rest)
        ir_raise(options->arena->failure,
                 "--max-push-constant-size takes a number of bytes, not \"%s\"", argument);
    options->max_push_constant_size = size;
}

#define STEP(name, function, features, flag_traits, help)                                          \
    {                                                                                              \
        {name, NULL, help}, .step = (function), .bits = (features), .traits = (flag_traits)        \
    }
#define SWITCH(name, bit, help)                                                                    \
    {                                                                                              \
        {name, NULL, help}, .bits = (bit)                                                          \
    }
#define VALUE(name, argument, function, help)                                                      \
    {                                                                                              \
        {name, argument, help}, .read = (function)                                                 \
    }

static const Flag FLAGS[] = {
    STEP("-O", run_recipe, RECIPE_SPEED, LEGALIZES,
         "Legalize, and optimize for speed. Inlines every call that is not marked DontInline."),
    STEP("-Os", run_recipe, RECIPE_SIZE, LEGALIZES,
         "Legalize, and optimize for size. Functions with several callers stay functions."),
    STEP("--fix-dxc", run_recipe, RECIPE_FIX_DXC, LEGALIZES,
         "Make DXC's output valid and trim its capabilities, optimizing no more than that takes."),
    STEP("--legalize-hlsl", run_recipe, RECIPE_LEGALIZE, LEGALIZES,
         "Make the output of an HLSL front end valid: inline, promote, unroll hinted loops, and "
         "repair resources that are chosen at run time."),
    STEP("--eliminate-dead-branches", eliminate_dead_branches, 0, 0,
         "Follow branches whose condition is constant, and remove the code that is left out."),
    STEP("--eliminate-dead-code-aggressive", eliminate_dead_code, 0, 0,
         "Remove all code, variables, functions, types and constants that no effect depends on."),
    STEP("--eliminate-dead-functions", sweep_module, PASS_SWEEP_FUNCTIONS, 0,
         "Remove functions that no entry point or export reaches."),
    STEP("--eliminate-dead-variables", sweep_module, PASS_SWEEP_VARIABLES, 0,
         "Remove global variables that nothing refers to."),
    STEP("--remove-unused-interface-variables", trim_interfaces, 0, 0,
         "Make each entry point list just what it must. Outputs, and inputs that turn on sample "
         "shading, stay."),
    STEP("--strip-debug", strip_debug, 0, IGNORES_BODIES,
         "Remove names, source text, lines and source-level debug information."),
    STEP("--strip-nonsemantic", strip_non_semantic, 0, IGNORES_BODIES,
         "Remove non-semantic instructions, DebugPrintf included, and reflection decorations."),
    STEP("--trim-capabilities", trim_capabilities, 0, 0,
         "Remove unused capabilities, and the extensions that only they needed."),
    VALUE("--entry-point", "NAME[:STAGE]", read_entry_point,
          "Keep this entry point, and remove all that only the others need. May be repeated."),
    VALUE("--rename-entry-point", "OLD:NEW", read_renaming,
          "Rename an entry point. OLD may be NAME:STAGE. May be repeated."),
    VALUE("--for", "hlsl|msl|glsl", read_language,
          "Prepare the module for SPIRV-Cross, after all other passes: repair it, and remove what "
          "is dead, but keep interfaces, names, functions and loops."),
    VALUE("--report", "json|text", read_report_format,
          "Print what each entry point uses, and what was removed or repaired. It needs no -o."),
    VALUE("--uniform-to-push-constant", "SET:BINDING", read_push_constant_buffer,
          "Turn that uniform buffer into a push-constant block with the same offsets, after all "
          "passes. May be repeated."),
    VALUE("--max-push-constant-size", "BYTES", read_push_constant_size,
          "Fail if an entry point uses a larger push-constant block."),
    SWITCH("--preserve-interface", PRESERVE_INTERFACE,
           "Keep the unused inputs, outputs and descriptors that an entry point lists."),
    SWITCH("--preserve-bindings", PRESERVE_BINDINGS, "Keep unused descriptors."),
    SWITCH("--preserve-spec-constants", PRESERVE_SPEC_CONSTANTS,
           "Keep unused specialization constants."),
    VALUE("--target-env", "ENV", read_environment,
          "Validate for this environment, such as vulkan1.3. The default is spv1.6."),
    SWITCH("--skip-validation", SKIP_VALIDATION, "Do not validate the result."),
    SWITCH("--validate-after-all", VALIDATE_AFTER_ALL, "Validate after each pass."),
    SWITCH("--print-all", PRINT_ALL, "Print the module before each pass and after the last."),
    SWITCH("--time-report", TIME_REPORT, "Print the time that each pass takes."),
    SWITCH("--before-hlsl-legalization", BEFORE_HLSL_LEGALIZATION,
           "Let the validator accept a module that has not been legalized yet."),
    SWITCH("--relax-logical-pointer", RELAX_LOGICAL_POINTER,
           "Let the validator accept pointers in variables and as results."),
    SWITCH("--relax-block-layout", RELAX_BLOCK_LAYOUT,
           "Validate with the layout rules of VK_KHR_relaxed_block_layout."),
    SWITCH("--relax-struct-store", RELAX_STRUCT_STORE,
           "Let the validator accept a store to a struct of another type with the same layout."),
    SWITCH("--scalar-block-layout", SCALAR_BLOCK_LAYOUT,
           "Validate with the layout rules of VK_EXT_scalar_block_layout."),
    SWITCH("--workgroup-scalar-block-layout", WORKGROUP_SCALAR_BLOCK_LAYOUT,
           "Validate Workgroup blocks with scalar layout rules."),
    SWITCH("--skip-block-layout", SKIP_BLOCK_LAYOUT, "Do not validate the layout of blocks."),
};

const spvopt_flag_info *spvopt_flag(size_t index)
{
    return index < IR_LENGTH(FLAGS) ? &FLAGS[index].info : NULL;
}

void options_start(Options *options, IrArena *arena)
{
    *options = (Options){.arena = arena, .max_push_constant_size = UINT64_MAX};
    parse_environment("spv1.6", &options->environment);
}

static void take_flag(Options *options, const Flag *flag, const char *argument)
{
    if (!argument != !flag->read)
        ir_raise(options->arena->failure,
                 argument ? "%s takes no value%s" : "%s needs a value: =%s", flag->info.name,
                 argument ? "" : flag->info.argument);
    if (flag->read)
        flag->read(options, argument);
    else if (flag->step)
        ir_push(options->arena, options->steps, flag);
    else
        options->switches |= flag->bits;
}

void options_add_flag(Options *options, const char *flag)
{
    size_t length = strcspn(flag, "=");
    for (size_t i = 0; i < IR_LENGTH(FLAGS); i++) {
        if (!strncmp(flag, FLAGS[i].info.name, length) && !FLAGS[i].info.name[length]) {
            take_flag(options, &FLAGS[i], flag[length] ? flag + length + 1 : NULL);
            return;
        }
    }
    ir_raise(options->arena->failure, "unknown flag %s; --help lists the flags", flag);
}

PassPreserve options_preserve(const Options *options)
{
    return (PassPreserve){.interface = options->switches & PRESERVE_INTERFACE,
                          .inputs = options->language != LANGUAGE_NONE ||
                                    options->neighbours[SPVOPT_PREVIOUS_STAGE].bytes,
                          .bindings = options->switches & PRESERVE_BINDINGS,
                          .spec_constants = options->switches & PRESERVE_SPEC_CONSTANTS};
}
