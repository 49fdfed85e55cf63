/* Keeps derivatives out of a branch on a tag that may differ between neighbouring pixels.
 *
 *   sample(pick, uv)   =>   sampleGrad(pick, uv, ddx(uv), ddy(uv))
 *
 * A query for the level of detail has no such form, so it runs for every candidate. */
#include "ir/images.h"
#include "passes/legalize/gradients.h"
#include "passes/legalize/legalize.h"

static bool has_divergent_tag(const IrInst *pick, const void *uniformity)
{
    return !(pick->flags & PICK_IS_UNIFORM) &&
           ir_may_diverge(*(const IrUniformity *)uniformity, ir_arg(pick, 0));
}

static IrInst *first_lanes(const IrBuilder *builder, IrInst *value, unsigned count)
{
    if (ir_lane_count(value->type) == count)
        return value;
    if (count == 1)
        return ir_build_extract(builder, value, 0);
    IrOperand args[] = {{value}, {value}, {.word = 0}, {.word = 1}, {.word = 2}};
    IrInst *type = ir_vector_type(builder->module, ir_lane_type(value->type), count);
    return ir_build(builder, SpvOpVectorShuffle, type, 2 + count, args);
}

static bool is_projective(unsigned op)
{
    return op == SpvOpImageSampleProjImplicitLod || op == SpvOpImageSampleProjDrefImplicitLod ||
           op == SpvOpImageSparseSampleProjImplicitLod ||
           op == SpvOpImageSparseSampleProjDrefImplicitLod;
}

/* Derivatives exist for 32 bits only. */
static IrInst *as_single(const IrBuilder *builder, IrInst *value)
{
    IrModule *module = builder->module;
    if (ir_bit_width(value->type) == 32)
        return value;
    return ir_build(builder, SpvOpFConvert, single_type(module, ir_lane_count(value->type)),
                    IR_ARGS({value}));
}

/* Without the array layer, and after the projective division. */
static IrInst *position_of(const IrBuilder *builder, const IrInst *sample)
{
    const IrInst *image = ir_image_type(ir_arg(sample, 0)->type);
    IrInst *coordinate = ir_arg(sample, 1);
    uint32_t dim = image ? ir_word(image, IR_IMAGE_DIM) : SpvDim1D;
    unsigned count = dim == SpvDim1D ? 1 : dim == SpvDim3D || dim == SpvDimCube ? 3 : 2;
    if (!ir_is_float(coordinate->type) ||
        ir_lane_count(coordinate->type) < count + is_projective(sample->op))
        fail_to_repair(builder->module, sample, "its coordinate does not fit the image");
    coordinate = as_single(builder, coordinate);
    IrInst *position = first_lanes(builder, coordinate, count);
    if (!is_projective(sample->op))
        return position;
    IrInst *divisor = ir_build_splat(builder, ir_build_extract(builder, coordinate, count), count);
    return ir_build(builder, SpvOpFDiv, position->type, IR_ARGS({position}, {divisor}));
}

static void sample_with_gradients(IrModule *module, IrInst *sample, IrInst *frag_coord)
{
    IrBuilder builder = ir_builder_before(module, sample);
    IrImageOperands operands = ir_image_operands(sample);
    IrInst *position = position_of(&builder, sample), *scale = nullptr, *gradients[2];
    if (operands.mask & SpvImageOperandsBiasMask) {
        IrInst *bias = as_single(&builder, operands.values[SpvImageOperandsBiasShift]);
        ir_import_glsl(module);
        scale = ir_build(&builder, IR_GLSL(Exp2), bias->type, IR_ARGS({bias}));
    }
    build_quad_gradients(&builder, position, frag_coord, gradients);
    for (unsigned i = 0; scale && i < 2; i++)
        gradients[i] = build_scaled(&builder, gradients[i], scale);
    operands.mask = (operands.mask & ~SpvImageOperandsBiasMask) | SpvImageOperandsGradMask;
    operands.values[SpvImageOperandsGradShift] = gradients[0];
    operands.second_gradient = gradients[1];
    ir_set_image_operands(module, sample, &operands);
    sample->op++; /* Each ExplicitLod opcode follows its ImplicitLod one. */
}

/* A run-time index may name a descriptor that is not bound. */
static bool has_constant_indices(const IrInst *value)
{
    if (value->op == IR_PICK && value->count == 1)
        return false;
    for (unsigned i = value->op == IR_PICK; is_derived(value) && i < value->count; i++)
        if (ir_is_ref(value, i) && !has_constant_indices(ir_arg(value, i)))
            return false;
    return is_derived(value) || ir_is_global(value) || value->op == SpvOpFunctionParameter;
}

static bool has_run_time_candidate(const IrInst *pick, const void *tag)
{
    return ir_arg(pick, 0) == tag && !has_constant_indices(pick);
}

static void query_every_candidate(IrModule *module, IrInst *query, const IrInst *pick,
                                  IrInstVector *pending)
{
    if (find_pick(query, has_run_time_candidate, ir_arg(pick, 0)))
        fail_to_repair(
            module, query,
            "it needs implicit derivatives, the choice may differ between neighbouring "
            "pixels, and a candidate has a run-time index; use the resource before choosing");
    IrBuilder builder = ir_builder_before(module, query);
    IrInst *tag = ir_arg(pick, 0), *result = ir_undef(module, query->type);
    for (unsigned i = pick->count; --i;) {
        if (ir_arg(pick, i)->op == SpvOpUndef)
            continue;
        IrInst *copy = ir_copy_inst(module, query);
        uint32_t stamp = ir_new_stamp(module);
        ir_foreach_id (copy, k)
            copy->args[k].ref =
                specialize(&builder, ir_arg(query, k), tag, ir_uint_constant(module, i - 1), stamp);
        ir_push(module->scratch, *pending, ir_emit(&builder, copy));
        result = ir_build_select(&builder, ir_build_is(&builder, tag, i - 1), copy, result);
    }
    ir_replace(query, result);
}

/* SPIRV-Cross turns a depth comparison with gradients into level zero, or refuses it. */
static bool has_gradient_form(const IrModule *module, const IrInst *inst)
{
    bool compares = inst->op == SpvOpImageSampleDrefImplicitLod ||
                    inst->op == SpvOpImageSampleProjDrefImplicitLod;
    return inst->op != SpvOpImageQueryLod && !(compares && module->is_for_transpiler);
}

void hoist_derivatives(IrModule *module, IrFunction *function, IrUniformity uniformity)
{
    IrInstVector pending = {}, samples = {};
    ir_foreach_in_function (function, inst)
        if (ir_effects(inst) & IR_CONVERGENT)
            ir_push(module->scratch, pending, inst);
    while (pending.count) {
        IrInst *inst = pending.items[--pending.count];
        const IrInst *pick = find_pick(inst, has_divergent_tag, &uniformity);
        if (!pick)
            continue;
        if (!has_gradient_form(module, inst))
            query_every_candidate(module, inst, pick, &pending);
        else if (ir_effects(inst) & IR_DERIVATIVE && ir_image_mask_index(inst->op))
            ir_push(module->scratch, samples, inst);
    }
    IrInst *frag_coord = samples.count ? find_frag_coord(module) : nullptr;
    ir_foreach (samples, sample)
        sample_with_gradients(module, sample, frag_coord);
}
