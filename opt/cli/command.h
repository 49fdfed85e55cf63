/* What the arguments ask for. */
#ifndef OPT_CLI_COMMAND_H
#define OPT_CLI_COMMAND_H

#include "ir/arena.h"
#include "opt/cli/config.h"
#include "opt/cli/files.h"
#include "opt/spvopt.h"

typedef IR_VECTOR(const char *) Strings;

/* Zeroed, with `arena` set, it is ready to be parsed into. */
typedef struct {
    IrArena *arena;
    enum { OPTIMIZE, PRINT_HELP, PRINT_VERSION } action;
    Strings flags;  /* Those of the library. */
    Strings inputs; /* At least one. */
    const char *output;
    const char *folder;
    struct {
        const char *path;
        FileContent content;
    } neighbours[SPVOPT_NEXT_STAGE + 1];
    size_t thread_count; /* 0 if it is not given. */
    Config *configs;     /* The strings above may point into them. */
    bool splits, reports, is_in_config;
} Command;

/* These print the cause of a failure. `optimizer` is the command's first: it gets the flags as they
 * are read, so that mistakes are reported in their order. */
bool parse_command(Command *command, char **arguments, spvopt_optimizer *optimizer);
/* Another optimizer like the first, or null if memory runs out. */
spvopt_optimizer *create_optimizer(const Command *command);

void free_command(Command *command);

#endif
