/* Replaces each combined image and sampler, variable or parameter, by a pair at the same binding.
 *
 *   sampler2D t;   =>   texture2D t_image; sampler t_sampler; */
#include "ir/cfg.h"
#include "ir/notes.h"
#include "passes/descriptors/variables.h"
#include "passes/legalize/legalize.h"

enum { IMAGE, SAMPLER, HALVES };

typedef struct {
    IrModule *module;
    uint32_t split;        /* On types and values. `data` is a vector of the two halves. */
    IrInstVector replaced; /* The values. */
} Separator;

static IrInst *half_of(const IrInst *whole, unsigned half)
{
    return ((const IrInstVector *)whole->data)->items[half];
}

static void set_halves(Separator *separator, IrInst *whole, IrInst *const *halves)
{
    IrArena *scratch = separator->module->scratch;
    IrInstVector *pair = whole->data = ir_new(scratch, IrInstVector, 1);
    for (unsigned half = 0; half < HALVES; half++)
        ir_push(scratch, *pair, halves[half]);
    whole->stamp = separator->split;
    if (whole->type != &ir_no_type)
        ir_push(scratch, separator->replaced, whole);
}

static void split_type(Separator *separator, IrInst *type)
{
    IrModule *module = separator->module;
    IrInst *halves[HALVES];
    unsigned inner = type->op == SpvOpTypePointer;
    if (type->op == SpvOpTypeSampledImage) {
        halves[IMAGE] = ir_arg(type, 0);
        halves[SAMPLER] = ir_intern(module, SpvOpTypeSampler, &ir_no_type, 0, nullptr);
    } else if ((inner ? ir_word(type, 0) == SpvStorageClassUniformConstant : ir_is_array(type)) &&
               ir_arg(type, inner)->stamp == separator->split) {
        for (unsigned half = 0; half < HALVES; half++) {
            IrOperand args[] = {type->args[0], type->args[type->count - 1]};
            args[inner].ref = half_of(ir_arg(type, inner), half);
            halves[half] = ir_intern(module, type->op, &ir_no_type, type->count, args);
        }
    } else {
        return;
    }
    set_halves(separator, type, halves);
}

static void split_declaration(Separator *separator, IrInst *inst, IrInst *before)
{
    static const char *const SUFFIXES[] = {"_image", "_sampler"};
    IrInst *halves[HALVES];
    for (unsigned half = 0; half < HALVES; half++) {
        halves[half] =
            derive_declaration(separator->module, inst, half_of(inst->type, half), SUFFIXES[half]);
        ir_insert(inst->block, before, halves[half]);
    }
    set_halves(separator, inst, halves);
}

static void split_parameters(Separator *separator, IrFunction *function)
{
    uint32_t count = separator->replaced.count;
    ir_foreach_inst (&function->parameters, parameter) {
        if (parameter->type->stamp == separator->split) {
            split_declaration(separator, parameter, parameter);
            ir_remove(parameter);
        }
    }
    if (count != separator->replaced.count)
        ir_update_function_type(separator->module, function);
}

[[noreturn]] static void fail_at(IrModule *module, const IrInst *user)
{
    ir_fail(module,
            "cannot split the combined image and sampler that %s uses in %s; run --legalize-hlsl "
            "first",
            ir_opcode_name(user->op), ir_display_location(module, user));
}

static void split_arguments(Separator *separator, IrInst *call)
{
    IrModule *module = separator->module;
    IR_VECTOR(IrOperand) args = {};
    ir_push(module->scratch, args, call->args[0]);
    for (unsigned i = 1; i < call->count; i++) {
        IrInst *argument = ir_arg(call, i);
        bool is_split = argument->stamp == separator->split;
        if (argument->type->stamp != separator->split) {
            ir_push(module->scratch, args, (IrOperand){argument});
            continue;
        }
        if (!is_split && argument->op != SpvOpSampledImage)
            fail_at(module, call);
        for (unsigned half = 0; half < HALVES; half++)
            ir_push(module->scratch, args,
                    (IrOperand){is_split ? half_of(argument, half) : ir_arg(argument, half)});
    }
    ir_rewrite(module, call, SpvOpFunctionCall, args.count, args.items);
}

/* A chain, load, copy or extract is done to each half. */
static void split_access(Separator *separator, IrInst *inst)
{
    IrInst *halves[HALVES];
    for (unsigned half = 0; half < HALVES; half++) {
        halves[half] = ir_copy_inst(separator->module, inst);
        halves[half]->type = half_of(inst->type, half);
        halves[half]->args[0].ref = half_of(ir_arg(inst, 0), half);
        ir_insert(inst->block, inst, halves[half]);
    }
    set_halves(separator, inst, halves);
}

static IrInst *combine_for(IrModule *module, IrInst *user, const IrInst *whole)
{
    if (whole->type->op != SpvOpTypeSampledImage || user->op == SpvOpPhi ||
        user->op == SpvOpSelect || user->op == SpvOpReturnValue)
        fail_at(module, user);
    IrBuilder builder = ir_builder_before(module, user);
    builder.flags = whole->flags & (IR_NON_UNIFORM | IR_RELAXED);
    return ir_build(&builder, SpvOpSampledImage, whole->type,
                    IR_ARGS({half_of(whole, IMAGE)}, {half_of(whole, SAMPLER)}));
}

static void visit(Separator *separator, IrInst *inst)
{
    if (inst->op == SpvOpFunctionCall) {
        split_arguments(separator, inst);
        return;
    }
    bool is_access = ir_is_chain(inst) || inst->op == SpvOpLoad || inst->op == SpvOpCopyObject ||
                     inst->op == SpvOpCompositeExtract;
    ir_foreach_id (inst, i) {
        const IrInst *whole = ir_arg(inst, i);
        if (whole->stamp != separator->split)
            continue;
        if (inst->op == SpvOpImage)
            ir_replace(inst, half_of(whole, IMAGE));
        else if (is_access && inst->type->stamp == separator->split)
            split_access(separator, inst);
        else if (inst->op == IR_DEBUG)
            inst->args[i].ref = half_of(whole, IMAGE);
        else
            inst->args[i].ref = combine_for(separator->module, inst, whole);
    }
}

static void replace_uses(Separator *separator)
{
    IrModule *module = separator->module;
    replace_in_interfaces(module, separator->split);
    ir_foreach (module->functions, function)
        ir_foreach_in_function (function, inst)
            visit(separator, inst);
    ir_foreach (separator->replaced, whole)
        ir_replace(whole, half_of(whole, IMAGE));
    ir_foreach (module->functions, function)
        if (may_misplace_handles(module, function))
            place_handles(module, function);
}

/* The type alone is no sign: OpSampledImage makes such values from separate resources. */
bool has_combined_samplers(const IrModule *module)
{
    ir_foreach_inst (&module->sections[IR_GLOBALS], type) {
        for (unsigned i = 1;
             (type->op == SpvOpTypePointer || type->op == SpvOpTypeFunction) && i < type->count;
             i++)
            if (ir_without_arrays(ir_arg(type, i))->op == SpvOpTypeSampledImage)
                return true;
    }
    return false;
}

void pass_split_combined_samplers(IrModule *module)
{
    ir_update_all_cfgs(module);
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Separator separator = {.module = module, .split = ir_new_stamp(module)};
    IrBlock *globals = &module->sections[IR_GLOBALS];
    const IrInst *last = globals->last;
    for (IrInst *inst = globals->first; inst; inst = inst->next) {
        if (inst->op == SpvOpVariable && inst->type->stamp == separator.split)
            split_declaration(&separator, inst, nullptr);
        else
            split_type(&separator, inst);
    }
    ir_foreach (module->functions, function)
        split_parameters(&separator, function);
    if (separator.replaced.count)
        replace_uses(&separator);
    /* The types of the combined variables go: WebGPU has no such thing. */
    if (separator.replaced.count || globals->last != last)
        pass_sweep(module, PASS_SWEEP_DECLARATIONS, (PassPreserve){.spec_constants = true});
    ir_arena_release(module->scratch, mark);
}
