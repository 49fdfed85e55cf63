/* The steps that single flags stand for. `features` comes from the flag's row. */
#ifndef OPT_STEPS_H
#define OPT_STEPS_H

#include "opt/options.h"

void eliminate_dead_branches(IrModule *module, const Options *options, unsigned features);
void eliminate_dead_code(IrModule *module, const Options *options, unsigned features);
void sweep_module(IrModule *module, const Options *options, unsigned features);
void trim_interfaces(IrModule *module, const Options *options, unsigned features);
void trim_capabilities(IrModule *module, const Options *options, unsigned features);
void strip_debug(IrModule *module, const Options *options, unsigned features);
void strip_non_semantic(IrModule *module, const Options *options, unsigned features);

#endif
