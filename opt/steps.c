#include "opt/steps.h"

/* Steps have one signature, and most need only part of it. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

void eliminate_dead_branches(IrModule *module, const Options *options, unsigned features)
{
    ir_foreach (module->functions, function)
        if (function->entry)
            pass_simplify(module, function, IR_FOLD_CONSTANTS | PASS_FOLD_BRANCHES);
}

void eliminate_dead_code(IrModule *module, const Options *options, unsigned features)
{
    ir_foreach (module->functions, function)
        pass_prune(module, function);
    pass_trim_interfaces(module, options_preserve(options));
    pass_sweep(module, PASS_SWEEP_ALL, options_preserve(options));
}

void sweep_module(IrModule *module, const Options *options, unsigned features)
{
    pass_sweep(module, features, options_preserve(options));
}

void trim_interfaces(IrModule *module, const Options *options, unsigned features)
{
    pass_trim_interfaces(module, options_preserve(options));
}

void trim_capabilities(IrModule *module, const Options *options, unsigned features)
{
    pass_trim_capabilities(module);
}

void strip_debug(IrModule *module, const Options *options, unsigned features)
{
    pass_strip_debug(module);
}

void strip_non_semantic(IrModule *module, const Options *options, unsigned features)
{
    pass_strip_non_semantic(module);
}
