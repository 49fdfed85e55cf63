/* Runs programs in a folder that belongs to the test and is removed when it ends. */
#ifndef TESTS_SUPPORT_SHELL_H
#define TESTS_SUPPORT_SHELL_H

#include <stddef.h>

typedef struct {
    int status; /* 128 plus the signal's number, if one ended the command. */
    const char *out;
    size_t out_size;
    const char *err;
} ShellResult;

/* The path of a file in the test's folder. */
const char *scratch_path(const char *name);

/* Runs a bash command with empty standard input. `spvopt` is the one that was built, and Khronos's
 * programs are those that the build uses. */
ShellResult shell(const char *command);

/* The standard output of a command that must succeed. */
const char *shell_output(const char *command);

#endif
