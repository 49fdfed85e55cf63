/* The spvopt command: spirv-opt's syntax on top of the C API. */

#include <stdio.h>
#include <stdlib.h>

#include "opt/cli/batch.h"
#include "opt/cli/help.h"
#include "opt/cli/job.h"
#include "opt/cli/system.h"

static bool optimize(const Command *command, spvopt_optimizer *optimizer)
{
    if (command->folder)
        return run_batch(command, optimizer);
    return run_job(&(Job){.input = command->inputs.items[0], .output = command->output}, optimizer,
                   nullptr);
}

static bool run_command(const Command *command, spvopt_optimizer *optimizer)
{
    if (command->action == PRINT_HELP)
        print_help();
    else if (command->action == PRINT_VERSION)
        printf("spvopt %s\n", spvopt_version());
    else if (!optimize(command, optimizer))
        return false;
    else if (spvopt_report(optimizer))
        fputs(spvopt_report(optimizer), stdout);
    if (fflush(stdout) != 0 || ferror(stdout))
        return fail(nullptr, "cannot write standard output: %s", system_error());
    return true;
}

static bool parse_and_run(Command *command, char **arguments, spvopt_optimizer *optimizer)
{
    if (!optimizer)
        return fail(nullptr, "out of memory");
    if (setjmp(command->arena->failure->jump))
        return fail(nullptr, "%s", command->arena->failure->message);
    spvopt_set_log(optimizer, add_message, nullptr);
    return parse_command(command, arguments, optimizer) && run_command(command, optimizer);
}

int main(int argc, char **argv)
{
    prepare_process();
    IrFailure failure;
    IrArena arena = {.failure = &failure};
    Command command = {.arena = &arena};
    spvopt_optimizer *optimizer = spvopt_create();
    bool succeeded = parse_and_run(&command, argv + (argc > 0), optimizer);
    spvopt_destroy(optimizer);
    free_command(&command);
    ir_arena_free(&arena);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
