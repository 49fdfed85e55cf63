/* A process that only validates a module, with spvopt's own settings: the least that a run of the
 * command line could cost.
 *
 *   VALIDATOR [FLAG...] MODULE */
#include <stdio.h>
#include <stdlib.h>

#include "opt/cli/files.h"
#include "opt/validate.h"

static const char *find_problem(IrArena *arena, char **flags, FileContent content)
{
    if (setjmp(arena->failure->jump))
        return arena->failure->message;
    Options options;
    options_start(&options, arena);
    for (; flags[1]; flags++)
        options_add_flag(&options, *flags);
    spvopt_module module = {(const uint32_t *)content.bytes, content.size / sizeof(uint32_t)};
    /* spvopt holds a legalized result to the full rules. */
    return find_invalidity(ir_new(arena, Validator, 1), arena, module, options.environment,
                           options.switches & ~BEFORE_HLSL_LEGALIZATION, options.max_id_bound);
}

int main(int argc, char **argv)
{
    static IrFailure failure;
    static IrArena arena = {.failure = &failure};
    FileContent content = {};
    const char *problem = argc > 1 && read_file(argv[argc - 1], &content)
                              ? find_problem(&arena, argv + 1, content)
                              : "cannot read the module";
    free(content.bytes);
    if (problem)
        fprintf(stderr, "%s\n", problem);
    return problem ? EXIT_FAILURE : EXIT_SUCCESS;
}
