/* What lies behind the public handle. */
#ifndef OPT_OPTIMIZER_H
#define OPT_OPTIMIZER_H

#include "opt/validate.h"

struct spvopt_optimizer {
    IrFailure failure;
    IrArena settings, arena, scratch, results; /* All but the first start empty in each run. */
    Options options;
    Validator validator;
    spvopt_log_function *log;
    void *log_context;
    const char *report;
    const char *current_part; /* Opens the message of a failure while a library is being split. */
};

/* Ends the life of the last result. */
void forget_last_run(spvopt_optimizer *optimizer);

/* Bytes, reader, passes, writer, validator. Raises the optimizer's failure. `module` gets the
 * IR that the result was written from, unless the run is idle. One with a report never is. */
spvopt_module run_pipeline(spvopt_optimizer *optimizer, const Options *options, const void *bytes,
                           size_t size, IrModule **module);

#endif
