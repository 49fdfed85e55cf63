/* What lies behind the public handle. */
#ifndef OPT_OPTIMIZER_H
#define OPT_OPTIMIZER_H

#include "opt/validate.h"

struct spvopt_optimizer {
    IrFailure failure;
    IrArena settings, arena, scratch; /* The last two start empty in each run. */
    Options options;
    Validator validator;
    spvopt_log_function *log;
    void *log_context;
};

/* Bytes, reader, passes, writer, validator. Raises the optimizer's failure. */
spvopt_module run_pipeline(spvopt_optimizer *optimizer, const void *bytes, size_t size);

#endif
