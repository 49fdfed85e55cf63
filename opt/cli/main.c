/* The spvopt command: spirv-opt's syntax on top of the C API. */

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "opt/cli/files.h"
#include "opt/cli/help.h"
#include "opt/spvopt.h"

typedef struct {
    enum { OPTIMIZE, PRINT_HELP, PRINT_VERSION } action;
    const char *input;
    const char *output;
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
        } else if (argument[0] == '-' && !is_standard_stream(argument)) {
            if (!spvopt_add_flag(optimizer, argument))
                return fail("%s", spvopt_error(optimizer));
        } else if (command->input) {
            return fail("more than one input file: %s and %s", command->input, argument);
        } else {
            command->input = argument;
        }
    }
    return true;
}

static bool optimize_file(spvopt_optimizer *optimizer, const char *input, const char *output)
{
    const char *input_name = is_standard_stream(input) ? "standard input" : input;
    const char *output_name = is_standard_stream(output) ? "standard output" : output;
    FileContent content;
    spvopt_module result;
    bool succeeded = true;
    if (!read_file(input, &content))
        succeeded = fail("cannot read %s: %s", input_name, strerror(errno));
    else if (!spvopt_run(optimizer, content.bytes, content.size, &result))
        succeeded = fail("%s: %s", input_name, spvopt_error(optimizer));
    else if (!replace_file(output, result.words, result.word_count * sizeof *result.words))
        succeeded = fail("cannot write %s: %s", output_name, strerror(errno));
    free(content.bytes);
    return succeeded;
}

static bool run_command(spvopt_optimizer *optimizer, const Command *command)
{
    if (command->action == OPTIMIZE) {
        if (!command->output)
            return fail("-o is required: spvopt [flags] INPUT -o OUTPUT (see --help)");
        spvopt_set_log(optimizer, log_to_stderr, NULL);
        return optimize_file(optimizer, command->input ? command->input : "-", command->output);
    }
    if (command->action == PRINT_HELP)
        print_help();
    else
        printf("spvopt %s\n", spvopt_version());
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
    Command command = {.action = OPTIMIZE};
    bool succeeded =
        parse_arguments(argv + (argc > 0), optimizer, &command) && run_command(optimizer, &command);
    spvopt_destroy(optimizer);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
