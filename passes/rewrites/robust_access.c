/* Clamps each index into an array, matrix or vector, so that no access leaves its object.
 *
 *   a[i]   =>   a[clamp(i, 0, length - 1)]
 *
 * Indices count as signed, as in SPIR-V. What cannot be made safe is an error. */
#include "ir/cfg.h"
#include "ir/notes.h"
#include "passes/legalize/legalize.h"
#include "passes/rewrites/rewrites.h"

[[noreturn]] static void fail_at(IrModule *module, const IrInst *inst, const char *reason)
{
    ir_fail(module, "cannot make %s in %s robust: %s", ir_opcode_name(inst->op),
            ir_display_location(module, inst), reason);
}

static IrInst *build_glsl(const IrBuilder *builder, unsigned op, unsigned count,
                          const IrOperand *args)
{
    ir_import_glsl(builder->module);
    return ir_build(builder, op, args[0].ref->type, count, args);
}

static IrInst *clamp_to_count(const IrBuilder *builder, IrInst *index, uint64_t count)
{
    IrModule *module = builder->module;
    unsigned width = ir_bit_width(index->type);
    uint64_t largest = ir_width_mask(width - 1), last = count - 1 < largest ? count - 1 : largest;
    uint64_t bits;
    if (ir_scalar_bits(index, &bits))
        return bits <= last ? index : ir_constant(module, index->type, bits > largest ? 0 : last);
    return build_glsl(
        builder, IR_GLSL(SClamp),
        IR_ARGS({index}, {ir_null(module, index->type)}, {ir_constant(module, index->type, last)}));
}

static IrInst *widen(const IrBuilder *builder, unsigned op, IrInst *value, unsigned width)
{
    if (ir_bit_width(value->type) >= width)
        return value;
    IrInst *type = ir_intern(builder->module, SpvOpTypeInt, &ir_no_type,
                             IR_ARGS({.word = width}, {.word = 0}));
    return ir_build(builder, op, type, IR_ARGS({value}));
}

/* An empty array has no element to clamp to; the first is the nearest. */
static IrInst *clamp_to_length(const IrBuilder *builder, IrInst *index, IrInst *length)
{
    IrModule *module = builder->module;
    index = widen(builder, SpvOpSConvert, index, ir_bit_width(length->type));
    length = widen(builder, SpvOpUConvert, length, ir_bit_width(index->type));
    IrInst *type = index->type, *one = ir_constant(module, type, 1);
    IrInst *limit = ir_constant(module, type, ir_width_mask(ir_bit_width(type) - 1));
    ir_import_glsl(module);
    IrInst *count = ir_build(builder, IR_GLSL(UClamp), type, IR_ARGS({length}, {one}, {limit}));
    IrInst *last = ir_build(builder, SpvOpISub, type, IR_ARGS({count}, {one}));
    return build_glsl(builder, IR_GLSL(SClamp), IR_ARGS({index}, {ir_null(module, type)}, {last}));
}

/* Of the runtime array that the chain's operand `at` indexes. Earlier indices are clamped. */
static IrInst *runtime_length(const IrBuilder *builder, const IrInst *user, unsigned at)
{
    const IrInst *chain = user;
    while (at == 1) {
        chain = ir_arg(chain, 0);
        if (!ir_is_chain(chain) && chain->op != SpvOpCopyObject)
            fail_at(builder->module, user, "the length of its array is not known to the shader");
        at = chain->count;
    }
    uint64_t member = 0;
    ir_scalar_bits(ir_arg(chain, at - 1), &member);
    IrBuilder here = *builder;
    here.flags = (user->flags | chain->flags) & IR_NON_UNIFORM;
    IrInst *block = ir_build_chain(&here, ir_pointer(chain), at - 2, chain->args + 1);
    if (ir_pointee(block->type)->op != SpvOpTypeStruct)
        fail_at(builder->module, user, "the length of its array is not known to the shader");
    return ir_build(builder, SpvOpArrayLength, ir_uint_type(builder->module),
                    IR_ARGS({block}, {.word = member}));
}

static void clamp_chain(IrModule *module, IrInst *chain)
{
    IrBuilder builder = ir_builder_before(module, chain);
    builder.folds = 0;
    IrInst *type = ir_pointee(ir_pointer(chain)->type);
    for (unsigned i = 1; i < chain->count; i++) {
        IrInst *index = ir_arg(chain, i);
        uint64_t member = 0;
        builder.flags = index->flags & IR_NON_UNIFORM;
        if (type->op == SpvOpTypeStruct)
            ir_scalar_bits(index, &member);
        else if (ir_member_count(type))
            index = clamp_to_count(&builder, index, ir_member_count(type));
        else if (type->op == SpvOpTypeArray)
            index = clamp_to_length(&builder, index, ir_arg(type, 1));
        else if (type->op == SpvOpTypeRuntimeArray)
            index = clamp_to_length(&builder, index, runtime_length(&builder, chain, i));
        else
            fail_at(module, chain, "the size of what it indexes is not known");
        chain->args[i].ref = index;
        type = ir_member_type(type, member);
    }
}

static void clamp_lane(IrModule *module, IrInst *inst)
{
    IrBuilder builder = ir_builder_before(module, inst);
    IrInst *index = ir_arg(inst, inst->count - 1), *vector = ir_arg(inst, 0)->type;
    if (!ir_is_vector(vector) || index->type->op != SpvOpTypeInt)
        fail_at(module, inst, "the size of what it indexes is not known");
    inst->args[inst->count - 1].ref = clamp_to_count(&builder, index, ir_lane_count(vector));
}

static void require_logical_pointers(IrModule *module)
{
    const IrInst *model = module->sections[IR_MEMORY_MODEL].first;
    if (!module->is_shader || ir_word(model, 0) != SpvAddressingModelLogical)
        ir_fail(module, "cannot make accesses robust: the module uses physical addresses");
    if (has_variable_pointers(module))
        ir_fail(module, "cannot make accesses robust: the module uses variable pointers");
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        if (inst->op == IR_OP_UNTYPED_POINTER)
            ir_fail(module, "cannot make accesses robust: the module uses untyped pointers");
}

void pass_clamp_indices(IrModule *module)
{
    require_logical_pointers(module);
    ir_foreach (module->functions, function) {
        ir_foreach_in_function (function, inst) {
            if (ir_is_chain(inst))
                clamp_chain(module, inst);
            else if (inst->op == SpvOpVectorExtractDynamic || inst->op == SpvOpVectorInsertDynamic)
                clamp_lane(module, inst);
        }
    }
}
