/* Turns the files, folders and lists of --out-dir into jobs. */
#ifndef OPT_CLI_PLAN_H
#define OPT_CLI_PLAN_H

#include "opt/cli/command.h"
#include "opt/cli/job.h"

typedef IR_VECTOR(Job) Jobs;

/* The jobs are in the order of the input, and lie in the command's arena. Prints the cause and
 * fails if a list cannot be read, or if one job would write a file of another. */
bool plan_jobs(const Command *command, Jobs *jobs);

/* The names of parts are known only after the work: "a.spv" and "a.main.spv" can both give
 * "a.main.vertex.spv". Prints each such pair, and then fails. */
bool check_written_parts(IrArena *arena, Jobs jobs);

#endif
