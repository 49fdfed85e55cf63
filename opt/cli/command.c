#include "opt/cli/command.h"

#include <stdlib.h>

#include "opt/arguments.h"
#include "opt/cli/job.h"
#include "opt/cli/system.h"

/* What follows "NAME=", or "" after the name alone; null if the argument is another flag. */
static const char *value_of(const char *argument, const char *name)
{
    size_t length = strlen(name);
    if (strncmp(argument, name, length) != 0 || (argument[length] && argument[length] != '='))
        return nullptr;
    return argument[length] ? argument + length + 1 : "";
}

static bool set_path(const char **path, const char *flag, const char *value)
{
    if (!value || !*value)
        return fail(nullptr, "%s needs a path: %s=PATH", flag, flag);
    if (*path)
        return fail(nullptr, "%s is given twice: %s and %s", flag, *path, value);
    *path = value;
    return true;
}

static bool take_flag(spvopt_optimizer *optimizer, Command *command, const char *flag)
{
    const char *value;
    if ((value = value_of(flag, "--out-dir")))
        return set_path(&command->folder, "--out-dir", value);
    if ((value = value_of(flag, "--previous-stage")))
        return set_path(&command->neighbours[SPVOPT_PREVIOUS_STAGE].path, "--previous-stage",
                        value);
    if ((value = value_of(flag, "--next-stage")))
        return set_path(&command->neighbours[SPVOPT_NEXT_STAGE].path, "--next-stage", value);
    if (strcmp(flag, "--split-entry-points") == 0)
        return command->splits = true;
    command->reports |= value_of(flag, "--report") != nullptr;
    ir_push(command->arena, command->flags, flag);
    return spvopt_add_flag(optimizer, flag) || fail(nullptr, "%s", spvopt_error(optimizer));
}

/* spirv-opt's help shows these two with their value as the next argument. */
static bool takes_next_argument(const char *flag)
{
    return strcmp(flag, "--set-spec-const-default-value") == 0 ||
           strcmp(flag, "--convert-to-sampled-image") == 0;
}

static bool set_thread_count(Command *command, const char *text)
{
    uint32_t count = 0;
    const char *rest = text ? read_number(text, &count) : nullptr;
    command->thread_count = count;
    return (rest && !*rest && count) || fail(nullptr, "-j needs a number of threads, such as -j 4");
}

static bool parse_arguments(char **arguments, spvopt_optimizer *optimizer, Command *command);

static bool take_config(spvopt_optimizer *optimizer, Command *command, const char *path)
{
    if (command->is_in_config)
        return fail(nullptr, "-Oconfig may not stand in a file that -Oconfig reads");
    if (!*path)
        return fail(nullptr, "-Oconfig needs a path: -Oconfig=FILE");
    if (!read_config(path, &command->configs))
        return fail(nullptr, "cannot read %s: %s", path, system_error());
    command->is_in_config = true;
    bool succeeded = parse_arguments(command->configs->arguments, optimizer, command);
    command->is_in_config = false;
    return succeeded;
}

static bool parse_arguments(char **arguments, spvopt_optimizer *optimizer, Command *command)
{
    for (; *arguments && command->action == OPTIMIZE; arguments++) {
        const char *argument = *arguments;
        if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0) {
            command->action = PRINT_HELP;
        } else if (strcmp(argument, "--version") == 0) {
            command->action = PRINT_VERSION;
        } else if (strcmp(argument, "-o") == 0) {
            if (!arguments[1])
                return fail(nullptr, "-o needs a file name, or - for standard output");
            if (command->output)
                return fail(nullptr, "more than one output file: %s and %s", command->output,
                            arguments[1]);
            command->output = *++arguments;
        } else if (strcmp(argument, "--out-dir") == 0) {
            if (!set_path(&command->folder, argument, *++arguments))
                return false;
        } else if (strncmp(argument, "-j", 2) == 0) {
            if (!set_thread_count(command, argument[2] ? argument + 2 : *++arguments))
                return false;
        } else if (value_of(argument, "-Oconfig")) {
            if (!take_config(optimizer, command, value_of(argument, "-Oconfig")))
                return false;
        } else if (takes_next_argument(argument) && arguments[1]) {
            if (!take_flag(optimizer, command,
                           ir_format(command->arena, "%s=%s", argument, *++arguments)))
                return false;
        } else if (argument[0] == '-' && !is_standard_stream(argument)) {
            if (!take_flag(optimizer, command, argument))
                return false;
        } else {
            ir_push(command->arena, command->inputs, argument);
        }
    }
    return true;
}

static bool check_outputs(const Command *command)
{
    if (command->splits && !command->folder)
        return fail(nullptr, "--split-entry-points needs --out-dir DIR");
    if (command->folder && command->output)
        return fail(nullptr, "--out-dir names the outputs, and takes no -o");
    if (command->inputs.count > 1 && !command->folder)
        return fail(nullptr, "more than one input file: %s and %s; --out-dir DIR takes many",
                    command->inputs.items[0], command->inputs.items[1]);
    if (!command->output && !command->folder && !command->reports)
        return fail(nullptr, "-o is required: spvopt [flags] INPUT -o OUTPUT (see --help)");
    if (command->reports && command->output && is_standard_stream(command->output))
        return fail(nullptr, "--report and -o - cannot both write to standard output");
    return true;
}

static bool set_neighbour(spvopt_optimizer *optimizer, const Command *command,
                          spvopt_neighbour which)
{
    FileContent content = command->neighbours[which].content;
    return spvopt_set_neighbour(optimizer, which, content.bytes, content.size);
}

static bool load_neighbour(spvopt_optimizer *optimizer, Command *command, spvopt_neighbour which)
{
    const char *path = command->neighbours[which].path;
    return !path || (read_module(path, &command->neighbours[which].content, nullptr) &&
                     (set_neighbour(optimizer, command, which) ||
                      fail(nullptr, "%s: %s", input_name(path), spvopt_error(optimizer))));
}

bool parse_command(Command *command, char **arguments, spvopt_optimizer *optimizer)
{
    if (!parse_arguments(arguments, optimizer, command))
        return false;
    if (!command->inputs.count)
        ir_push(command->arena, command->inputs, "-");
    return command->action != OPTIMIZE ||
           (check_outputs(command) && load_neighbour(optimizer, command, SPVOPT_PREVIOUS_STAGE) &&
            load_neighbour(optimizer, command, SPVOPT_NEXT_STAGE));
}

spvopt_optimizer *create_optimizer(const Command *command)
{
    spvopt_optimizer *optimizer = spvopt_create();
    bool succeeded = optimizer && set_neighbour(optimizer, command, SPVOPT_PREVIOUS_STAGE) &&
                     set_neighbour(optimizer, command, SPVOPT_NEXT_STAGE);
    for (uint32_t i = 0; succeeded && i < command->flags.count; i++)
        succeeded = spvopt_add_flag(optimizer, command->flags.items[i]);
    if (succeeded)
        return optimizer;
    spvopt_destroy(optimizer);
    return nullptr;
}

void free_command(Command *command)
{
    for (size_t i = 0; i < IR_LENGTH(command->neighbours); i++)
        free(command->neighbours[i].content.bytes);
    free_configs(command->configs);
}
