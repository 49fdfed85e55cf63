/* The only use of SPIRV-Tools: its validator, and the names of its environments. */
#ifndef OPT_VALIDATE_H
#define OPT_VALIDATE_H

#include "opt/options.h"

/* Zeroed, it is ready. It keeps the validator's context from one module to the next. */
typedef struct {
    struct spv_context_t *context;
    int environment;
} Validator;

bool parse_environment(const char *name, int *environment);

/* Returns null for a valid module, or else the validator's message, in `arena`. */
const char *find_invalidity(Validator *validator, IrArena *arena, spvopt_module module,
                            int environment, unsigned switches, uint32_t max_id_bound);

void validator_free(Validator *validator);

#endif
