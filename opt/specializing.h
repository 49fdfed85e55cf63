/* Specializing a module, in one step or from a prepared one. */
#ifndef OPT_SPECIALIZING_H
#define OPT_SPECIALIZING_H

#include "opt/optimizer.h"

enum { SPECIALIZING_FOLDS = IR_FOLD_CONSTANTS | IR_FOLD_STRUCTURE | IR_FOLD_ALGEBRA };

void specialize_module(IrModule *module, const Options *options, const Argument *argument);

/* One block from the heap of the input's arena. */
spvopt_prepared *new_prepared(spvopt_optimizer *optimizer, IrModule *input,
                              spvopt_module optimized);
spvopt_module specialize_prepared(spvopt_optimizer *optimizer, const spvopt_prepared *prepared,
                                  const spvopt_specialization *specialization);

#endif
