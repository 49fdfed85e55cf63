/* The steps that single flags stand for. `features` comes from the flag's row. */
#ifndef OPT_STEPS_H
#define OPT_STEPS_H

#include "opt/options.h"

void inline_calls(IrModule *module, const Options *options, unsigned goal);
void promote(IrModule *module, const Options *options, unsigned features);
void localize_globals(IrModule *module, const Options *options, unsigned features);
void simplify(IrModule *module, const Options *options, unsigned features);
void flatten(IrModule *module, const Options *options, unsigned features);
void eliminate_dead_code(IrModule *module, const Options *options, unsigned features);
void sweep_module(IrModule *module, const Options *options, unsigned features);
void trim_interfaces(IrModule *module, const Options *options, unsigned features);
void shorten_input_arrays(IrModule *module, const Options *options, unsigned features);
void compact_ids(IrModule *module, const Options *options, unsigned features);
void already_done(IrModule *module, const Options *options, unsigned features);
void split_descriptors(IrModule *module, const Options *options, unsigned features);

void prune_values(IrModule *module, IrFunction *function);
void unroll(IrModule *module, IrFunction *function);

void split_aggregates(IrModule *module, const Options *options, const Argument *argument);
void narrow_loads(IrModule *module, const Options *options, const Argument *argument);
void combine_samplers(IrModule *module, const Options *options, const Argument *argument);
void switch_descriptor_set(IrModule *module, const Options *options, const Argument *argument);
void set_maximal_reconvergence(IrModule *module, const Options *options, const Argument *argument);

bool may_have_several_functions(const IrModule *module);

#endif
