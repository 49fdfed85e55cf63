#include "opt/steps.h"

#include "passes/rewrites/rewrites.h"

/* Each round exposes at least one more level of nested loops. */
enum { MAX_ROUNDS = 32 };

static void leave_untidied(IrModule *, IrFunction *, const void *)
{
}

bool may_have_several_functions(const IrModule *module)
{
    return module->functions.count != 1 || !module->functions.items[0]->entry;
}

void inline_calls(IrModule *module, const Options *options, unsigned goal)
{
    pass_inline(module, goal, leave_untidied, nullptr);
    /* A callee that was moved into its only caller is left without a body. */
    pass_sweep(module, PASS_SWEEP_FUNCTIONS, options_preserve(options));
    ir_foreach (module->functions, function)
        if (function->entry)
            pass_fix_storage_classes(module, function);
}

void promote(IrModule *module, const Options *, unsigned features)
{
    ir_foreach (module->functions, function)
        if (function->entry)
            pass_promote(module, function, features);
}

void split_aggregates(IrModule *module, const Options *, const Argument *argument)
{
    ir_foreach (module->functions, function)
        if (function->entry)
            pass_split_variables(module, function,
                                 argument->number ? argument->number : UINT32_MAX);
}

void localize_globals(IrModule *module, const Options *, unsigned)
{
    pass_localize_globals(module);
    pass_sweep(module, PASS_SWEEP_INTERFACES | PASS_SWEEP_VARIABLES | PASS_SWEEP_ONLY_PRIVATE,
               (PassPreserve){.interface = true});
}

void narrow_loads(IrModule *module, const Options *, const Argument *argument)
{
    ir_foreach (module->functions, function)
        if (function->entry)
            pass_narrow_loads_below(module, function, argument->share);
}

void simplify(IrModule *module, const Options *, unsigned features)
{
    ir_foreach (module->functions, function)
        if (function->entry)
            for (unsigned round = 0; round < MAX_ROUNDS; round++)
                if (!pass_simplify(module, function, features))
                    break;
}

void flatten(IrModule *module, const Options *, unsigned features)
{
    ir_foreach (module->functions, function)
        if (function->entry)
            pass_flatten(module, function, features);
}

/* An inner loop's trip count may be known once the counter of the outer one is folded. */
void unroll(IrModule *module, IrFunction *function)
{
    unsigned rounds = 0;
    for (; rounds < MAX_ROUNDS && pass_unroll(module, function, PASS_UNROLL_ONLY_HINTED); rounds++)
        pass_simplify(module, function, IR_FOLD_CONSTANTS | PASS_FOLD_BRANCHES);
    /* The copies still stand in a loop that runs once. */
    if (rounds)
        pass_flatten(module, function, PASS_JOIN_BLOCKS);
}

void prune_values(IrModule *module, IrFunction *function)
{
    pass_prune_values(module, function);
}

void eliminate_dead_code(IrModule *module, const Options *options, unsigned)
{
    ir_foreach (module->functions, function)
        pass_prune(module, function);
    pass_sweep(module, PASS_SWEEP_ALL, options_preserve(options));
}

void sweep_module(IrModule *module, const Options *options, unsigned features)
{
    pass_sweep(module, features, options_preserve(options));
}

void trim_interfaces(IrModule *module, const Options *options, unsigned)
{
    pass_trim_interfaces(module, options_preserve(options));
}

void shorten_input_arrays(IrModule *module, const Options *options, unsigned)
{
    if (!options_preserve(options).interface)
        pass_shorten_input_arrays(module);
}

void compact_ids(IrModule *module, const Options *, unsigned)
{
    module->keeps_ids = false;
}

/* By the reader, which counts it as an edit. */
void already_done(IrModule *, const Options *, unsigned)
{
}

void split_descriptors(IrModule *module, const Options *, unsigned features)
{
    pass_split_descriptors(module, features);
}

void combine_samplers(IrModule *module, const Options *, const Argument *argument)
{
    ir_foreach (argument->bindings, binding)
        pass_combine_samplers(module, binding);
}

void switch_descriptor_set(IrModule *module, const Options *, const Argument *argument)
{
    pass_switch_descriptor_set(module, argument->number, argument->second_number);
}

void set_maximal_reconvergence(IrModule *module, const Options *, const Argument *argument)
{
    pass_set_maximal_reconvergence(module, argument->number);
}
