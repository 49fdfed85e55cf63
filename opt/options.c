/* Reads one flag after another into the options. */
#include "opt/options.h"

#include "opt/recipes.h"
#include "opt/steps.h"
#include "opt/validate.h"

enum { MAX_NAME_LENGTH = 64 };

const spvopt_flag_info *spvopt_flag(size_t index)
{
    return flag_at(index) ? &flag_at(index)->info : nullptr;
}

void options_start(Options *options, IrArena *arena)
{
    *options = (Options){
        .arena = arena, .max_id_bound = IR_MAX_ID_BOUND, .max_push_constant_size = UINT64_MAX};
    parse_environment("spv1.6", &options->environment);
}

static const char *ignore_flag(Options *options, const Flag *flag)
{
    if (options->warned & flag->bits)
        return nullptr;
    options->warned |= flag->bits;
    return ir_format(options->arena, "%s is not implemented, and was not performed",
                     flag->info.name);
}

static bool is_recipe(const Flag *flag, unsigned recipe)
{
    return flag->step == run_recipe && flag->bits == recipe;
}

bool flag_includes(const Flag *flag, const Flag *other)
{
    return flag->step == eliminate_dead_code && other->step == sweep_module;
}

/* -O and -Os legalize too, so they take the place of a repair that comes just before them. That
 * saves its time, and leaves -Os the functions that it would have inlined. */
static void add_step(Options *options, Step step)
{
    Step *steps = options->steps.items;
    while (options->steps.count && flag_includes(step.flag, steps[options->steps.count - 1].flag))
        options->steps.count--;
    uint32_t at = options->steps.count;
    while (at && steps[at - 1].flag->traits & MAY_WAIT)
        at--;
    const Flag *repair = at ? steps[at - 1].flag : step.flag;
    if ((!is_recipe(step.flag, RECIPE_SPEED) && !is_recipe(step.flag, RECIPE_SIZE)) ||
        (!is_recipe(repair, RECIPE_LEGALIZE) && !is_recipe(repair, RECIPE_FIX_DXC))) {
        ir_push(options->arena, options->steps, step);
        return;
    }
    steps[at - 1] = step;
    if (is_recipe(repair, RECIPE_FIX_DXC))
        options_add_flag(options, "--trim-capabilities");
}

static const char *take_flag(Options *options, const Flag *flag, const char *text)
{
    IrFailure *failure = options->arena->failure;
    const char *name = flag->info.name;
    if (flag->support == IS_REFUSED)
        ir_raise(failure, "%s is not implemented; run spirv-opt for that step", name);
    if (flag->default_text && (!text || !*text))
        text = flag->default_text;
    if (text && !flag->info.argument)
        ir_raise(failure, "%s takes no value", name);
    if (!text && flag->info.argument)
        ir_raise(failure, "%s needs a value: =%s", name, flag->info.argument);
    Step step = {.flag = flag};
    if (text && flag->parse)
        step.argument = flag->parse(options->arena, name, text);
    if (flag->support == IS_IGNORED)
        return ignore_flag(options, flag);
    if (flag->read)
        flag->read(options, text);
    else if (flag->step || flag->step_with || flag->module_pass || flag->function_pass)
        add_step(options, step);
    else
        options->switches |= flag->bits;
    return nullptr;
}

/* How many characters must be added, removed or changed to make `name` of the text. */
static size_t edit_distance(const char *text, size_t length, const char *name)
{
    size_t row[MAX_NAME_LENGTH + 1];
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t changed = diagonal + (text[i - 1] != *name);
            size_t gapped = 1 + (row[i] < row[i - 1] ? row[i] : row[i - 1]);
            diagonal = row[i];
            row[i] = changed < gapped ? changed : gapped;
        }
    }
    return row[length];
}

/* Null if no flag is near. One that the text is the greater part of is near too. */
static const char *nearest_flag(const char *text, size_t length)
{
    const char *nearest = nullptr;
    size_t least = SIZE_MAX;
    for (size_t i = 0; length <= MAX_NAME_LENGTH && flag_at(i); i++) {
        const char *name = flag_at(i)->info.name;
        size_t distance = edit_distance(text, length, name);
        if (2 * length > strlen(name) && !strncmp(text, name, length))
            distance = 1;
        if (distance < least && distance <= 1 + length / 6) {
            least = distance;
            nearest = name;
        }
    }
    return nearest;
}

const char *options_add_flag(Options *options, const char *text)
{
    size_t length = strcspn(text, "=");
    const Flag *flag;
    for (size_t i = 0; (flag = flag_at(i)); i++)
        if (!strncmp(text, flag->info.name, length) && !flag->info.name[length])
            return take_flag(options, flag, text[length] ? text + length + 1 : nullptr);
    const char *nearest = nearest_flag(text, length);
    if (nearest)
        ir_raise(options->arena->failure, "unknown flag %s; did you mean %s?", text, nearest);
    ir_raise(options->arena->failure, "unknown flag %s; --help lists the flags", text);
}

bool options_end_with(const Options *options, void (*pass)(IrModule *module))
{
    return options->steps.count &&
           options->steps.items[options->steps.count - 1].flag->module_pass == pass;
}

PassPreserve options_preserve(const Options *options)
{
    return (PassPreserve){.interface = options->switches & PRESERVE_INTERFACE,
                          .inputs = options->language != LANGUAGE_NONE ||
                                    options->neighbours[SPVOPT_PREVIOUS_STAGE].bytes,
                          .bindings = options->switches & PRESERVE_BINDINGS,
                          .spec_constants = options->switches & PRESERVE_SPEC_CONSTANTS};
}
