/* The spvopt command: spirv-opt's syntax on top of the C API. */

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "opt/cli/config.h"
#include "opt/cli/files.h"
#include "opt/cli/help.h"
#include "opt/cli/parts.h"
#include "opt/spvopt.h"

typedef struct {
    enum { OPTIMIZE, PRINT_HELP, PRINT_VERSION } action;
    const char *input;
    const char *output;
    const char *folder;
    const char *neighbours[SPVOPT_NEXT_STAGE + 1];
    Config *configs; /* The paths above may point into them. */
    bool splits, reports, is_in_config;
} Command;

__attribute__((format(printf, 1, 2))) static bool fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("spvopt: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return false;
}

static void log_to_stderr(void *context, const char *text)
{
    (void)context;
    fputs(text, stderr);
}

/* What follows "NAME=", or "" after the name alone; NULL if the argument is another flag. */
static const char *value_of(const char *argument, const char *name)
{
    size_t length = strlen(name);
    if (strncmp(argument, name, length) != 0 || (argument[length] && argument[length] != '='))
        return NULL;
    return argument[length] ? argument + length + 1 : "";
}

static bool set_path(const char **path, const char *flag, const char *value)
{
    if (!value || !*value)
        return fail("%s needs a path: %s=PATH", flag, flag);
    if (*path)
        return fail("%s is given twice: %s and %s", flag, *path, value);
    *path = value;
    return true;
}

static bool take_flag(spvopt_optimizer *optimizer, Command *command, const char *flag)
{
    const char *value;
    if ((value = value_of(flag, "--out-dir")))
        return set_path(&command->folder, "--out-dir", value);
    if ((value = value_of(flag, "--previous-stage")))
        return set_path(&command->neighbours[SPVOPT_PREVIOUS_STAGE], "--previous-stage", value);
    if ((value = value_of(flag, "--next-stage")))
        return set_path(&command->neighbours[SPVOPT_NEXT_STAGE], "--next-stage", value);
    if (strcmp(flag, "--split-entry-points") == 0)
        return command->splits = true;
    command->reports |= value_of(flag, "--report") != NULL;
    return spvopt_add_flag(optimizer, flag) || fail("%s", spvopt_error(optimizer));
}

/* spirv-opt's help shows these two with their value as the next argument. */
static bool takes_next_argument(const char *flag)
{
    return strcmp(flag, "--set-spec-const-default-value") == 0 ||
           strcmp(flag, "--convert-to-sampled-image") == 0;
}

static bool take_flag_and_value(spvopt_optimizer *optimizer, Command *command, const char *flag,
                                const char *value)
{
    size_t size = strlen(flag) + strlen(value) + 2;
    char *joined = malloc(size);
    if (!joined)
        return fail("out of memory");
    snprintf(joined, size, "%s=%s", flag, value);
    bool succeeded = take_flag(optimizer, command, joined);
    free(joined);
    return succeeded;
}

static bool parse_arguments(char **arguments, spvopt_optimizer *optimizer, Command *command);

static bool take_config(spvopt_optimizer *optimizer, Command *command, const char *path)
{
    if (command->is_in_config)
        return fail("-Oconfig may not stand in a file that -Oconfig reads");
    if (!*path)
        return fail("-Oconfig needs a path: -Oconfig=FILE");
    if (!read_config(path, &command->configs))
        return fail("cannot read %s: %s", path, strerror(errno));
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
                return fail("-o needs a file name, or - for standard output");
            if (command->output)
                return fail("more than one output file: %s and %s", command->output, arguments[1]);
            command->output = *++arguments;
        } else if (strcmp(argument, "--out-dir") == 0) {
            if (!set_path(&command->folder, argument, *++arguments))
                return false;
        } else if (value_of(argument, "-Oconfig")) {
            if (!take_config(optimizer, command, value_of(argument, "-Oconfig")))
                return false;
        } else if (takes_next_argument(argument) && arguments[1]) {
            if (!take_flag_and_value(optimizer, command, argument, *++arguments))
                return false;
        } else if (argument[0] == '-' && !is_standard_stream(argument)) {
            if (!take_flag(optimizer, command, argument))
                return false;
        } else if (command->input) {
            return fail("more than one input file: %s and %s", command->input, argument);
        } else {
            command->input = argument;
        }
    }
    return true;
}

static bool check_outputs(const Command *command)
{
    if (command->splits != (command->folder != NULL))
        return fail("--split-entry-points and --out-dir DIR need each other");
    if (command->splits && command->output)
        return fail("--split-entry-points writes to --out-dir, and takes no -o");
    if (!command->output && !command->splits && !command->reports)
        return fail("-o is required: spvopt [flags] INPUT -o OUTPUT (see --help)");
    if (command->reports && command->output && is_standard_stream(command->output))
        return fail("--report and -o - cannot both write to standard output");
    return true;
}

static const char *input_name(const char *path)
{
    return is_standard_stream(path) ? "standard input" : path;
}

static bool read_input(const char *path, FileContent *content)
{
    return read_file(path, content) ||
           fail("cannot read %s: %s", input_name(path), strerror(errno));
}

static bool write_module(const char *path, spvopt_module module)
{
    return replace_file(path, module.words, module.word_count * sizeof *module.words) ||
           fail("cannot write %s: %s", is_standard_stream(path) ? "standard output" : path,
                strerror(errno));
}

static bool load_neighbour(spvopt_optimizer *optimizer, const Command *command,
                           spvopt_neighbour which)
{
    const char *path = command->neighbours[which];
    if (!path)
        return true;
    FileContent content;
    bool succeeded = read_input(path, &content) &&
                     (spvopt_set_neighbour(optimizer, which, content.bytes, content.size) ||
                      fail("%s: %s", input_name(path), spvopt_error(optimizer)));
    free(content.bytes);
    return succeeded;
}

static bool write_parts(const char *folder, const char *input, spvopt_parts parts)
{
    const char *stem = is_standard_stream(input) ? "stdin" : input;
    if (strrchr(stem, '/'))
        stem = strrchr(stem, '/') + 1;
    const char *dot = strrchr(stem, '.');
    int stem_length = (int)(dot && dot != stem ? (size_t)(dot - stem) : strlen(stem));
    if (!make_folders(folder))
        return fail("cannot make %s: %s", folder, strerror(errno));
    Label *labels = label_parts(parts);
    if (!labels)
        return fail("out of memory");
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < parts.count; i++) {
        char path[PATH_MAX];
        int length = snprintf(path, sizeof path, "%s/%.*s.%s.spv", folder, stem_length, stem,
                              labels[i].text);
        succeeded = length < PATH_MAX ? write_module(path, parts.items[i].module)
                                      : fail("cannot write %s: %s", path, strerror(ENAMETOOLONG));
    }
    free(labels);
    return succeeded;
}

static bool process(spvopt_optimizer *optimizer, const Command *command, const char *input,
                    FileContent content)
{
    spvopt_module result = {0};
    spvopt_parts parts = {0};
    if (command->splits ? !spvopt_split(optimizer, content.bytes, content.size, &parts)
                        : !spvopt_run(optimizer, content.bytes, content.size, &result))
        return fail("%s: %s", input_name(input), spvopt_error(optimizer));
    if (command->splits)
        return write_parts(command->folder, input, parts);
    return !command->output || write_module(command->output, result);
}

static bool optimize_file(spvopt_optimizer *optimizer, const Command *command)
{
    const char *input = command->input ? command->input : "-";
    FileContent content = {0};
    bool succeeded = check_outputs(command) &&
                     load_neighbour(optimizer, command, SPVOPT_PREVIOUS_STAGE) &&
                     load_neighbour(optimizer, command, SPVOPT_NEXT_STAGE) &&
                     read_input(input, &content) && process(optimizer, command, input, content);
    free(content.bytes);
    return succeeded;
}

static bool run_command(spvopt_optimizer *optimizer, const Command *command)
{
    if (command->action == PRINT_HELP)
        print_help();
    else if (command->action == PRINT_VERSION)
        printf("spvopt %s\n", spvopt_version());
    else if (!optimize_file(optimizer, command))
        return false;
    else if (spvopt_report(optimizer))
        fputs(spvopt_report(optimizer), stdout);
    if (fflush(stdout) != 0 || ferror(stdout))
        return fail("cannot write standard output: %s", strerror(errno));
    return true;
}

int main(int argc, char **argv)
{
    /* A closed pipe or a limit on file size is then a failed write, reported like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    spvopt_optimizer *optimizer = spvopt_create();
    if (!optimizer) {
        fail("out of memory");
        return EXIT_FAILURE;
    }
    spvopt_set_log(optimizer, log_to_stderr, NULL);
    Command command = {.action = OPTIMIZE};
    bool succeeded =
        parse_arguments(argv + (argc > 0), optimizer, &command) && run_command(optimizer, &command);
    free_configs(command.configs);
    spvopt_destroy(optimizer);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
