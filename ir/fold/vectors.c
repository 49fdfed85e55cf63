/* Shuffles, inserts and constructs of vectors all only move lanes. Each is traced back to where
 * its lanes were computed, and remade as the one instruction that takes them from there. */
#include "ir/fold/fold.h"

enum { MAX_STEPS = 12 };

/* At least one of the two is set, unless the lane is undefined. */
typedef struct {
    IrInst *scalar;
    IrInst *vector;
    uint32_t index;
} Lane;

static bool is_undefined(Lane lane)
{
    return !lane.scalar && !lane.vector;
}

static Lane from_scalar(IrInst *scalar)
{
    if (scalar->op == SpvOpUndef)
        return (Lane){};
    if (scalar->op == SpvOpCompositeExtract && scalar->count == 2 &&
        ir_is_vector(ir_arg(scalar, 0)->type))
        return (Lane){scalar, ir_arg(scalar, 0), ir_word(scalar, 1)};
    return (Lane){.scalar = scalar};
}

static Lane construct_lane(const IrInst *construct, uint32_t index)
{
    for (unsigned i = 0;; i++) {
        IrInst *part = ir_arg(construct, i);
        if (index < ir_lane_count(part->type))
            return ir_is_vector(part->type) ? (Lane){nullptr, part, index} : from_scalar(part);
        index -= ir_lane_count(part->type);
    }
}

static bool moves_lanes(const IrInst *value)
{
    if (value->op == SpvOpVectorShuffle)
        return ir_is_vector(ir_arg(value, 0)->type) && ir_is_vector(ir_arg(value, 1)->type);
    return value->op == SpvOpCompositeConstruct || value->op == SpvOpCompositeInsert;
}

/* Where an instruction that moves lanes takes this one from. */
static Lane step(const IrInst *vector, uint32_t index)
{
    if (vector->op == SpvOpCompositeConstruct)
        return construct_lane(vector, index);
    if (vector->op == SpvOpCompositeInsert)
        return ir_word(vector, 2) == index ? from_scalar(ir_arg(vector, 0))
                                           : (Lane){nullptr, ir_arg(vector, 1), index};
    uint32_t source = ir_word(vector, 2 + index);
    uint32_t first_count = ir_lane_count(ir_arg(vector, 0)->type);
    if (source == UINT32_MAX)
        return (Lane){};
    return source < first_count ? (Lane){nullptr, ir_arg(vector, 0), source}
                                : (Lane){nullptr, ir_arg(vector, 1), source - first_count};
}

static Lane trace(IrModule *module, Lane lane)
{
    for (unsigned i = 0; i < MAX_STEPS && lane.vector && !lane.scalar; i++) {
        IrInst *vector = lane.vector;
        if (vector->op == SpvOpUndef)
            return (Lane){};
        if (vector->op == SpvOpConstantComposite || vector->op == SpvOpSpecConstantComposite)
            return from_scalar(ir_arg(vector, lane.index));
        if (vector->op == SpvOpConstantNull)
            return (Lane){.scalar = ir_null(module, ir_lane_type(vector->type))};
        if (!moves_lanes(vector))
            break;
        lane = step(vector, lane.index);
    }
    return lane;
}

IrInst *ir_fold_lane(const IrBuilder *builder, IrInst *extract)
{
    IrInst *vector = ir_arg(extract, 0);
    Lane lane = trace(builder->module, (Lane){nullptr, vector, ir_word(extract, 1)});
    if (is_undefined(lane))
        return ir_undef(builder->module, extract->type);
    if (lane.scalar || lane.vector == vector)
        return lane.scalar;
    return ir_become(builder, extract, SpvOpCompositeExtract,
                     IR_ARGS({lane.vector}, {.word = lane.index}));
}

IrInst *ir_fold_dynamic_lane(const IrBuilder *builder, IrInst *inst)
{
    uint64_t index;
    IrInst *vector = ir_arg(inst, 0);
    if (!ir_scalar_bits(ir_arg(inst, inst->count - 1), &index) || !ir_is_vector(vector->type) ||
        index >= ir_lane_count(vector->type))
        return nullptr;
    if (inst->op == SpvOpVectorExtractDynamic)
        return ir_become(builder, inst, SpvOpCompositeExtract, IR_ARGS({vector}, {.word = index}));
    if (inst->type != vector->type)
        return nullptr;
    return ir_become(builder, inst, SpvOpCompositeInsert,
                     IR_ARGS(inst->args[1], {vector}, {.word = index}));
}

IrInst *ir_splat_source(IrInst *vector)
{
    bool lists_lanes =
        vector->op == SpvOpCompositeConstruct || vector->op == SpvOpConstantComposite;
    if (!lists_lanes || !ir_is_vector(vector->type) || vector->count != ir_lane_count(vector->type))
        return nullptr;
    for (unsigned i = 1; i < vector->count; i++)
        if (ir_arg(vector, i) != ir_arg(vector, 0))
            return nullptr;
    return ir_arg(vector, 0);
}

static bool is_constant_lane(Lane lane)
{
    return lane.scalar && ir_is_constant(lane.scalar);
}

/* The constant lanes in their places. The others repeat one, so as to need no further constant. */
static IrInst *constant_lanes(IrModule *module, IrInst *type, const Lane *lanes)
{
    IrOperand members[IR_MAX_LANES];
    const Lane *filler = lanes;
    while (!is_constant_lane(*filler))
        filler++;
    for (unsigned i = 0; i < ir_lane_count(type); i++)
        members[i].ref = is_constant_lane(lanes[i]) ? lanes[i].scalar : filler->scalar;
    return ir_intern(module, SpvOpConstantComposite, type, ir_lane_count(type), members);
}

/* Returns null if `inst` is that already. */
static IrInst *become_if_new(const IrBuilder *builder, IrInst *inst, unsigned op, unsigned count,
                             const IrOperand *args)
{
    if (inst->op == op && inst->count == count && !memcmp(inst->args, args, count * sizeof *args))
        return nullptr;
    return ir_become(builder, inst, op, count, args);
}

/* Whether the lanes from `first` on are one whole vector, in order. */
static bool is_whole_vector(const Lane *lanes, unsigned first, unsigned count, const IrInst *vector)
{
    if (!vector || first + ir_lane_count(vector->type) > count)
        return false;
    for (unsigned i = 0; i < ir_lane_count(vector->type); i++) {
        Lane lane = lanes[first + i];
        if (!is_undefined(lane) && (lane.vector != vector || lane.index != i))
            return false;
    }
    return true;
}

/* Returns the operand count, or 0. `extracts` counts the operands that are taken out of vectors. */
static unsigned plan_construct(IrModule *module, IrInst *type, const Lane *lanes, IrOperand *args,
                               unsigned *extracts)
{
    unsigned count = ir_lane_count(type), used = 0;
    for (unsigned i = 0; i < count; i += ir_lane_count(args[used++].ref->type)) {
        if (is_whole_vector(lanes, i, count, lanes[i].vector)) {
            args[used].ref = lanes[i].vector;
        } else if (lanes[i].scalar) {
            args[used].ref = lanes[i].scalar;
            *extracts += lanes[i].vector != nullptr;
        } else if (is_undefined(lanes[i])) {
            args[used].ref = ir_undef(module, ir_lane_type(type));
        } else {
            return 0;
        }
    }
    return used;
}

static bool plan_shuffle(IrModule *module, IrInst *type, const Lane *lanes, IrOperand *args)
{
    IrInst *sources[2] = {};
    unsigned count = ir_lane_count(type);
    bool has_constants = false;
    for (unsigned i = 0; i < count; i++) {
        IrInst *vector = lanes[i].vector;
        has_constants |= is_constant_lane(lanes[i]);
        if (!vector && lanes[i].scalar && !is_constant_lane(lanes[i]))
            return false;
        if (!vector || vector == sources[0] || vector == sources[1])
            continue;
        if (sources[1])
            return false;
        sources[sources[0] != nullptr] = vector;
    }
    if (!sources[0] || (has_constants && sources[1]))
        return false;
    if (!sources[1])
        sources[1] = has_constants ? constant_lanes(module, type, lanes) : sources[0];
    args[0].ref = sources[0];
    args[1].ref = sources[1];
    /* An undefined lane takes lane 0: not every consumer accepts 0xFFFFFFFF. */
    unsigned second = ir_lane_count(sources[0]->type);
    for (unsigned i = 0; i < count; i++) {
        if (lanes[i].vector)
            args[2 + i].word = lanes[i].index + (lanes[i].vector == sources[0] ? 0 : second);
        else
            args[2 + i].word = lanes[i].scalar ? second + i : 0;
    }
    return true;
}

static IrInst *remake(const IrBuilder *builder, IrInst *inst, const Lane *lanes, bool *is_settled)
{
    IrModule *module = builder->module;
    unsigned count = ir_lane_count(inst->type), undefined = 0, constants = 0, extracts = 0;
    IrInst *some_vector = nullptr;
    for (unsigned i = 0; i < count; i++) {
        undefined += is_undefined(lanes[i]);
        constants += is_constant_lane(lanes[i]);
        some_vector = lanes[i].vector ? lanes[i].vector : some_vector;
    }
    *is_settled = true;
    if (undefined == count)
        return ir_undef(module, inst->type);
    if (undefined + constants == count)
        return constant_lanes(module, inst->type, lanes);
    if (some_vector && some_vector->type == inst->type &&
        is_whole_vector(lanes, 0, count, some_vector))
        return some_vector;
    IrOperand parts[IR_MAX_LANES], shuffle[IR_MAX_LANES + 2];
    unsigned part_count = plan_construct(module, inst->type, lanes, parts, &extracts);
    bool inserts_constant = inst->op == SpvOpCompositeInsert && ir_is_constant(ir_arg(inst, 0)) &&
                            ir_arg(inst, 1) == some_vector;
    if (inserts_constant && !part_count)
        return nullptr;
    if ((!part_count || extracts) && plan_shuffle(module, inst->type, lanes, shuffle))
        return become_if_new(builder, inst, SpvOpVectorShuffle, count + 2, shuffle);
    if (part_count)
        return become_if_new(builder, inst, SpvOpCompositeConstruct, part_count, parts);
    *is_settled = false;
    return nullptr;
}

/* Lanes from too many places can still skip one of the instructions between. */
static IrInst *skip_operand(const IrBuilder *builder, IrInst *inst, const Lane *direct,
                            const Lane *traced)
{
    unsigned count = ir_lane_count(inst->type);
    for (unsigned k = 0; k < inst->count; k++) {
        if (!ir_is_ref(inst, k) || !moves_lanes(ir_arg(inst, k)))
            continue;
        for (unsigned deep = 2; deep--;) {
            Lane lanes[IR_MAX_LANES];
            for (unsigned i = 0; i < count; i++) {
                lanes[i] = direct[i];
                if (direct[i].vector == ir_arg(inst, k) && !direct[i].scalar)
                    lanes[i] = deep ? traced[i] : step(direct[i].vector, direct[i].index);
            }
            bool is_settled;
            IrInst *result = remake(builder, inst, lanes, &is_settled);
            if (result)
                return result;
        }
    }
    return nullptr;
}

IrInst *ir_fold_vector(const IrBuilder *builder, IrInst *inst)
{
    if (!moves_lanes(inst) || inst->type->flags & IR_STORAGE_ONLY)
        return nullptr;
    Lane direct[IR_MAX_LANES], traced[IR_MAX_LANES];
    for (unsigned i = 0; i < ir_lane_count(inst->type); i++) {
        direct[i] = step(inst, i);
        traced[i] = trace(builder->module, direct[i]);
    }
    bool is_settled;
    IrInst *result = remake(builder, inst, traced, &is_settled);
    if (is_settled)
        return result;
    result = skip_operand(builder, inst, direct, traced);
    return result ? result : remake(builder, inst, direct, &is_settled);
}
