/* Marks 32-bit float operations RelaxedPrecision, and computes the marked ones in 16 bits.
 *
 *   relaxed c = a * b;   =>   c = float(half(a) * half(b));
 *
 * Variables, parameters, structs, arrays and image operands keep their types. A value is converted
 * once, where it is defined, for all the users that need it in the other width. */
#include "ir/edges.h"
#include "ir/images.h"
#include "passes/rewrites/rewrites.h"

typedef struct {
    IrModule *module;
    /* The `map` of a stamped value is its counterpart in the other width, once there is one. */
    uint32_t narrowed, converted;
} Converter;

/* A scalar, vector or matrix of 32-bit floats. */
static bool is_single(IrInst *type)
{
    IrInst *column = type->op == SpvOpTypeMatrix ? ir_member_type(type, 0) : type;
    return ir_is_float(column) && ir_bit_width(column) == 32;
}

static bool moves_floats(const IrInst *inst)
{
    return (inst->op >= SpvOpVectorExtractDynamic && inst->op <= SpvOpTranspose) ||
           inst->op == SpvOpPhi || inst->op == SpvOpSelect;
}

/* Whether it means the same on floats of any width. */
static bool has_half_form(const IrInst *inst)
{
    if (!is_single(inst->type) || inst->op == SpvOpBitcast || inst->op == SpvOpFConvert ||
        inst->op == SpvOpQuantizeToF16 ||
        (inst->op >= IR_GLSL(PackSnorm4x8) && inst->op <= IR_GLSL(UnpackDouble2x32)))
        return false;
    if (inst->op == SpvOpCompositeExtract) {
        unsigned source = ir_arg(inst, 0)->type->op;
        return source == SpvOpTypeVector || source == SpvOpTypeMatrix;
    }
    return moves_floats(inst) || ir_effects(inst) & IR_SPECULATABLE;
}

void pass_relax_floats(IrModule *, IrFunction *function)
{
    ir_foreach_in_function (function, inst) {
        bool is_comparison = inst->op >= SpvOpFOrdEqual && inst->op <= SpvOpFUnordGreaterThanEqual;
        bool is_read = inst->op == SpvOpLoad || inst->op == SpvOpCompositeExtract ||
                       inst->op == SpvOpFConvert || ir_image_mask_index(inst->op);
        if (is_comparison ? is_single(ir_arg(inst, 0)->type)
                          : has_half_form(inst) || (is_read && is_single(inst->type)))
            inst->flags |= IR_RELAXED;
    }
}

static IrInst *with_width(IrModule *module, IrInst *type, unsigned width)
{
    IrInst *column = type->op == SpvOpTypeMatrix ? ir_member_type(type, 0) : type;
    IrInst *lane = ir_intern(module, SpvOpTypeFloat, &ir_no_type, IR_ARGS({.word = width}));
    IrInst *vector = ir_vector_type(module, lane, ir_lane_count(column));
    if (column == type)
        return vector;
    return ir_intern(module, SpvOpTypeMatrix, &ir_no_type, IR_ARGS({vector}, type->args[1]));
}

static IrInst *convert(const IrBuilder *builder, IrInst *value, unsigned width)
{
    IrInst *type = with_width(builder->module, value->type, width);
    if (value->op == SpvOpUndef)
        return ir_undef(builder->module, type);
    if (type->op != SpvOpTypeMatrix)
        return ir_build(builder, SpvOpFConvert, type, IR_ARGS({value}));
    IrOperand columns[4];
    for (unsigned i = 0; i < ir_member_count(type); i++)
        columns[i].ref = ir_build(builder, SpvOpFConvert, ir_member_type(type, 0),
                                  IR_ARGS({ir_build_extract(builder, value, i)}));
    return ir_build(builder, SpvOpCompositeConstruct, type, ir_member_count(type), columns);
}

/* `place` is where the user needs it. */
static IrInst *counterpart(const Converter *converter, IrInst *value, IrInst *place)
{
    bool is_narrowed = value->stamp == converter->narrowed;
    if ((is_narrowed || value->stamp == converter->converted) && value->map)
        return value->map;
    if (value->op == SpvOpFunctionParameter)
        place = value->block->function->entry->first;
    else if (!ir_is_global(value))
        place = value->op == SpvOpPhi ? ir_first_after_phis(value->block) : value->next;
    IrBuilder builder = ir_builder_before(converter->module, place);
    /* Local values are not looked into: their operands may still have the old width. */
    builder.folds = ir_is_global(value) ? IR_FOLD_CONSTANTS | IR_FOLD_STRUCTURE : 0;
    IrInst *other = convert(&builder, value, is_narrowed ? 32 : 16);
    if (!ir_is_global(value) || ir_is_global(other)) {
        value->stamp = is_narrowed ? converter->narrowed : converter->converted;
        value->map = other;
    }
    return other;
}

/* Moving halves about loses nothing, whatever its own precision. */
static bool moves_only_halves(const Converter *converter, const IrInst *inst)
{
    bool has_half = false;
    ir_foreach_id (inst, i) {
        const IrInst *operand = ir_arg(inst, i);
        if (is_single(operand->type) && operand->op != SpvOpUndef)
            return false;
        has_half |= operand->stamp == converter->narrowed;
    }
    return has_half && moves_floats(inst);
}

static void allow_half_arithmetic(IrModule *module)
{
    if (ir_has_capability(module, SpvCapabilityFloat16))
        return;
    ir_add_capability(module, SpvCapabilityFloat16);
    ir_foreach_inst (&module->sections[IR_GLOBALS], type) {
        if (ir_effects(type) & IR_DECLARES_TYPE && type->flags & IR_STORAGE_ONLY) {
            type->flags &= ~IR_STORAGE_ONLY;
            ir_classify_type(module, type);
        }
    }
}

static void choose_width(const Converter *converter, IrInst *inst)
{
    bool is_relaxed = inst->flags & IR_RELAXED;
    if (is_single(inst->type) || inst->type->op == SpvOpTypeBool)
        inst->flags &= ~IR_RELAXED;
    if (!has_half_form(inst) || !(is_relaxed || moves_only_halves(converter, inst)))
        return;
    allow_half_arithmetic(converter->module);
    inst->type = with_width(converter->module, inst->type, 16);
    inst->stamp = converter->narrowed;
    inst->map = nullptr;
}

static void convert_operands(const Converter *converter, IrInst *inst)
{
    bool wants_half = inst->stamp == converter->narrowed;
    ir_foreach_id (inst, i) {
        IrInst *value = ir_arg(inst, i);
        if (value->op == SpvOpFunction ||
            !(wants_half ? is_single(value->type) : value->stamp == converter->narrowed))
            continue;
        IrInst *place = inst->op == SpvOpPhi ? ir_phi_edge(inst, i / 2) : inst;
        ir_set_arg(inst, i, counterpart(converter, value, place));
    }
}

static void forget_precision(IrBlock *list)
{
    ir_foreach_inst (list, inst)
        if (is_single(inst->type) || is_single(ir_without_arrays(ir_pointee(inst->type))))
            inst->flags &= ~IR_RELAXED;
}

void pass_relaxed_to_half(IrModule *module)
{
    Converter converter = {module, ir_new_stamp(module), ir_new_stamp(module)};
    forget_precision(&module->sections[IR_GLOBALS]);
    ir_foreach (module->functions, function) {
        forget_precision(&function->parameters);
        forget_precision(&function->variables);
        ir_foreach_in_function (function, inst)
            choose_width(&converter, inst);
        uint32_t first_new_id = module->next_id;
        ir_foreach_in_function (function, inst)
            if (inst->id < first_new_id && inst->op != IR_DEBUG)
                convert_operands(&converter, inst);
    }
}
