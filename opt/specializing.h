/* Giving values to specialization constants, from flags and from the C API. */
#ifndef OPT_SPECIALIZING_H
#define OPT_SPECIALIZING_H

#include "opt/optimizer.h"

/* For the flag table: "ID=VALUE,NAME=VALUE" and "ID:VALUE ID:VALUE". */
Argument parse_assignments(IrArena *arena, const char *name, const char *text);
Argument parse_defaults(IrArena *arena, const char *name, const char *text);
Argument bind_spec_values(IrModule *module, Argument argument);
void set_spec_defaults(IrModule *module, const Options *options, const Argument *argument);
void specialize_module(IrModule *module, const Options *options, const Argument *argument);

/* One block from malloc. */
spvopt_prepared *new_prepared(IrModule *input, spvopt_module optimized);
spvopt_module specialize_prepared(spvopt_optimizer *optimizer, const spvopt_prepared *prepared,
                                  const spvopt_specialization *specialization);

#endif
