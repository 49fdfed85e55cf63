/* --out-dir: many jobs on several threads, each with an optimizer that it reuses. */
#ifndef OPT_CLI_BATCH_H
#define OPT_CLI_BATCH_H

#include "opt/cli/command.h"

/* `optimizer` is the command's first. Fails if any job does. */
bool run_batch(const Command *command, spvopt_optimizer *optimizer);

#endif
