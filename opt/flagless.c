/* The passes and the analysis that only the library offers. */
#include "ir/reader.h"
#include "ir/verifier.h"
#include "opt/optimizer.h"
#include "opt/spec_values.h"
#include "passes/stages/locations.h"

static void remove_outputs(IrModule *module, const Options *, const Argument *argument)
{
    pass_remove_outputs_except(
        module, (PassNumbers){argument->locations.items, argument->locations.count, 0});
}

static const Flag INTERFACE_SPLITTING = {{.name = "interface splitting"},
                                         .module_pass = pass_split_interface_variables};
static const Flag OUTPUT_REMOVAL = {{.name = "output removal"}, .step_with = remove_outputs};
static const Flag SPEC_DEFAULT = {{.name = "setting a default"}, .step_with = set_spec_defaults};

bool spvopt_add_interface_splitting(spvopt_optimizer *optimizer)
{
    if (setjmp(optimizer->failure.jump))
        return false;
    ir_push(&optimizer->settings, optimizer->options.steps, (Step){.flag = &INTERFACE_SPLITTING});
    return true;
}

bool spvopt_add_output_removal(spvopt_optimizer *optimizer, const uint32_t *live_locations,
                               size_t count)
{
    if (setjmp(optimizer->failure.jump))
        return false;
    Step step = {.flag = &OUTPUT_REMOVAL};
    for (size_t i = 0; i < count; i++)
        ir_push(&optimizer->settings, step.argument.locations, live_locations[i]);
    ir_push(&optimizer->settings, optimizer->options.steps, step);
    return true;
}

bool spvopt_add_spec_default(spvopt_optimizer *optimizer, uint32_t constant_id, uint64_t bits)
{
    if (setjmp(optimizer->failure.jump))
        return false;
    Step step = {.flag = &SPEC_DEFAULT};
    ir_push(&optimizer->settings, step.argument.values,
            (SpecValue){.id = constant_id, .bits = bits});
    ir_push(&optimizer->settings, optimizer->options.steps, step);
    return true;
}

bool spvopt_list_inputs(spvopt_optimizer *optimizer, const void *bytes, size_t size,
                        spvopt_inputs *result)
{
    forget_last_run(optimizer);
    if (setjmp(optimizer->failure.jump))
        return false;
    IrModule *module = ir_read(&optimizer->arena, &optimizer->scratch, bytes, size);
    ir_verify(module);
    PassNumbers locations = {}, built_ins = {};
    pass_list_inputs(module, &locations, &built_ins);
    *result = (spvopt_inputs){locations.items, built_ins.items, locations.count, built_ins.count};
    return true;
}
