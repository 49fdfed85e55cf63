/* Specializing a module, in one step or from a prepared one. */
#ifndef OPT_SPECIALIZING_H
#define OPT_SPECIALIZING_H

#include "opt/optimizer.h"

void specialize_module(IrModule *module, const Options *options, const Argument *argument);

/* It lies in the heap of the input's arena. After a failure, the caller destroys what is there. */
void prepare_module(spvopt_optimizer *optimizer, IrModule *input, spvopt_module optimized,
                    spvopt_prepared **result);
spvopt_module specialize_prepared(spvopt_optimizer *optimizer, const spvopt_prepared *prepared,
                                  const spvopt_specialization *specialization);

#endif
