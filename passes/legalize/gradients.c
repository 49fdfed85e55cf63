/* Drivers choose one level of detail for each quad of pixels, from its first row and column.
 * OpDPdx and OpDPdy differ from pixel to pixel on most of them, and would pick other levels. */
#include "passes/legalize/gradients.h"

#include "ir/notes.h"

IrInst *single_type(IrModule *module, unsigned lanes)
{
    IrInst *single = ir_intern(module, SpvOpTypeFloat, &ir_no_type, IR_ARGS({.word = 32}));
    return ir_vector_type(module, single, lanes);
}

IrInst *build_scaled(const IrBuilder *builder, IrInst *value, IrInst *scalar)
{
    return ir_build(builder, ir_is_vector(value->type) ? SpvOpVectorTimesScalar : SpvOpFMul,
                    value->type, IR_ARGS({value}, {scalar}));
}

static IrInst *declare_frag_coord(IrModule *module)
{
    IrInst *type = ir_pointer_type(module, SpvStorageClassInput, single_type(module, 4));
    IrInst *variable =
        ir_make_inst(module, SpvOpVariable, type, IR_ARGS({.word = SpvStorageClassInput}));
    ir_insert(&module->sections[IR_GLOBALS], nullptr, variable);
    ir_decorate(module, variable,
                IR_ARGS({.word = SpvDecorationBuiltIn}, {.word = SpvBuiltInFragCoord}));
    variable->flags |= IR_READ_ONLY;
    return variable;
}

IrInst *find_frag_coord(IrModule *module)
{
    const IrBlock *entries = &module->sections[IR_ENTRY_POINTS];
    if (!entries->first || module->is_for_transpiler)
        return nullptr;
    ir_foreach_inst (entries, entry)
        if (entry->op != SpvOpEntryPoint ||
            ir_word(entry, IR_ENTRY_MODEL) != SpvExecutionModelFragment)
            return nullptr;
    IrInst *found = nullptr;
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        if (!ir_is_variable(inst) || ir_built_in(inst) != SpvBuiltInFragCoord)
            continue;
        /* An entry point may list only one. */
        if (found || ir_pointee(inst->type) != single_type(module, 4))
            return nullptr;
        found = inst;
    }
    return found ? found : declare_frag_coord(module);
}

/* 0 in the first column or row of a quad, and 1 in the second. */
static IrInst *place_in_quad(const IrBuilder *builder, IrInst *pixel, unsigned axis)
{
    IrModule *module = builder->module;
    IrInst *coordinate = ir_build_extract(builder, pixel, axis), *uint = ir_uint_type(module);
    IrInst *whole = ir_build(builder, SpvOpConvertFToU, uint, IR_ARGS({coordinate}));
    IrInst *parity =
        ir_build(builder, SpvOpBitwiseAnd, uint, IR_ARGS({whole}, {ir_uint_constant(module, 1)}));
    return ir_build(builder, SpvOpConvertUToF, coordinate->type, IR_ARGS({parity}));
}

/* A driver may answer a coarse derivative with a fine one, as lavapipe does. The mixed derivative
 * is then by how much the second row or column differs from the first; elsewhere it is zero. */
static void move_to_first_pixel(const IrBuilder *builder, IrInst *frag_coord, IrInst *gradients[2])
{
    IrInst *type = gradients[0]->type, *pixel = ir_build_load(builder, frag_coord);
    IrInst *mixed = ir_build(builder, SpvOpDPdyCoarse, type, IR_ARGS({gradients[0]}));
    for (unsigned axis = 0; axis < 2; axis++) {
        IrInst *excess = build_scaled(builder, mixed, place_in_quad(builder, pixel, !axis));
        gradients[axis] = ir_build(builder, SpvOpFSub, type, IR_ARGS({gradients[axis]}, {excess}));
    }
}

void build_quad_gradients(const IrBuilder *builder, IrInst *position, IrInst *frag_coord,
                          IrInst *gradients[2])
{
    /* GLSL ES has no coarse derivatives. In Vulkan they need no device feature. */
    bool is_coarse = !builder->module->is_for_transpiler;
    if (is_coarse)
        ir_add_capability(builder->module, SpvCapabilityDerivativeControl);
    gradients[0] = ir_build(builder, is_coarse ? SpvOpDPdxCoarse : SpvOpDPdx, position->type,
                            IR_ARGS({position}));
    gradients[1] = ir_build(builder, is_coarse ? SpvOpDPdyCoarse : SpvOpDPdy, position->type,
                            IR_ARGS({position}));
    if (frag_coord)
        move_to_first_pixel(builder, frag_coord, gradients);
}
