/* Members of structs, arrays and matrices. */
#include "ir/cfg.h"
#include "ir/edges.h"
#include "ir/fold/fold.h"
#include "ir/memory.h"

enum { MAX_PATH = 16, MAX_INSERTS_SKIPPED = 64, MAX_COPIED_MEMBERS = 16 };

static bool lists_members(const IrInst *value)
{
    return (value->op == SpvOpCompositeConstruct || value->op == SpvOpConstantComposite ||
            value->op == SpvOpSpecConstantComposite) &&
           !ir_is_vector(value->type) && value->count == ir_member_count(value->type);
}

/* Makes `extract` start from `source`, with `prefix` in place of its first `skipped` indices. */
static IrInst *restart(const IrBuilder *builder, IrInst *extract, IrInst *source, unsigned skipped,
                       const IrOperand *prefix, unsigned prefix_count)
{
    unsigned rest = extract->count - 1 - skipped;
    if (!rest && !prefix_count)
        return source;
    if (rest + prefix_count > MAX_PATH)
        return nullptr;
    IrOperand args[MAX_PATH + 1];
    args[0].ref = source;
    for (unsigned i = 0; i < prefix_count; i++)
        args[1 + i] = prefix[i];
    for (unsigned i = 0; i < rest; i++)
        args[1 + prefix_count + i] = extract->args[1 + skipped + i];
    return ir_become(builder, extract, SpvOpCompositeExtract, 1 + prefix_count + rest, args);
}

static IrInst *extract_like(const IrBuilder *builder, const IrInst *extract, IrInst *source)
{
    IrInst *copy = ir_copy_inst(builder->module, extract);
    copy->args[0].ref = source;
    copy->notes = nullptr;
    return ir_emit(builder, copy);
}

static IrInst *extract_from_inserts(const IrBuilder *builder, IrInst *extract)
{
    IrInst *source = ir_arg(extract, 0);
    for (unsigned i = 0; i < MAX_INSERTS_SKIPPED && source->op == SpvOpCompositeInsert; i++) {
        unsigned depth = source->count - 2U, shared = 0;
        while (shared < depth && shared + 1 < extract->count &&
               ir_word(source, 2 + shared) == ir_word(extract, 1 + shared))
            shared++;
        if (shared == depth)
            return restart(builder, extract, ir_arg(source, 0), depth, nullptr, 0);
        if (shared + 1 == extract->count)
            break;
        source = ir_arg(source, 1);
    }
    return source == ir_arg(extract, 0) ? nullptr
                                        : restart(builder, extract, source, 0, nullptr, 0);
}

/* A phi of whole composites that were only just put together becomes a phi of the member. */
static IrInst *extract_from_phi(const IrBuilder *builder, const IrInst *extract)
{
    IrInst *phi = ir_arg(extract, 0);
    if (!builder->values)
        return nullptr;
    for (unsigned i = 0; i < ir_phi_count(phi); i++) {
        const IrInst *value = ir_phi_value(phi, i);
        if (!ir_phi_edge(phi, i)->block || ir_phi_edge(phi, i)->block->order >= phi->block->order ||
            !(lists_members(value) || value->op == SpvOpUndef || value->op == SpvOpConstantNull))
            return nullptr;
    }
    IrInst *member_phi = ir_new_phi(builder->module, phi->block, extract->type, ir_phi_count(phi));
    for (unsigned i = 0; i < ir_phi_count(phi); i++) {
        IrBuilder at_edge = *builder;
        at_edge.before = ir_phi_edge(phi, i);
        at_edge.block = at_edge.before->block;
        at_edge.values = nullptr;
        ir_phi_append(member_phi, extract_like(&at_edge, extract, ir_phi_value(phi, i)),
                      at_edge.before);
    }
    return member_phi;
}

/* Handles cannot be values inside composites, so each is loaded by itself. */
static IrInst *load_member(const IrBuilder *builder, const IrInst *extract)
{
    IrOperand indices[MAX_PATH];
    if (extract->count > MAX_PATH)
        return nullptr;
    for (unsigned i = 1; i < extract->count; i++)
        indices[i - 1].ref = ir_uint_constant(builder->module, ir_word(extract, i));
    IrBuilder inner = *builder;
    inner.flags |= ir_arg(extract, 0)->flags & IR_NON_UNIFORM;
    IrInst *base = ir_pointer(ir_arg(extract, 0));
    return ir_build_load(&inner, ir_build_chain(&inner, base, extract->count - 1, indices));
}

IrInst *ir_fold_extract(const IrBuilder *builder, IrInst *inst)
{
    IrInst *source = ir_arg(inst, 0);
    if (ir_is_vector(source->type) && source->op != SpvOpCompositeExtract)
        return ir_fold_lane(builder, inst);
    if (lists_members(source))
        return restart(builder, inst, ir_arg(source, ir_word(inst, 1)), 1, nullptr, 0);
    if (!ir_member_count(source->type))
        return nullptr;
    switch (source->op) {
    case SpvOpUndef:
        return ir_undef(builder->module, inst->type);
    case SpvOpConstantNull:
        return inst->type->flags & IR_OPAQUE ? ir_undef(builder->module, inst->type)
                                             : ir_null(builder->module, inst->type);
    case SpvOpCompositeExtract:
        if (ir_is_vector(source->type))
            return nullptr;
        return restart(builder, inst, ir_arg(source, 0), 0, source->args + 1, source->count - 1);
    case SpvOpCompositeInsert:
        return extract_from_inserts(builder, inst);
    case SpvOpCopyLogical:
        if (ir_is_aggregate(inst->type))
            return nullptr;
        return restart(builder, inst, ir_arg(source, 0), 0, nullptr, 0);
    case SpvOpPhi:
        return extract_from_phi(builder, inst);
    case SpvOpSelect:
        if (!(source->type->flags & IR_OPAQUE))
            return nullptr;
        return ir_build_select(builder, ir_condition(source),
                               extract_like(builder, inst, ir_arg(source, 1)),
                               extract_like(builder, inst, ir_arg(source, 2)));
    case SpvOpLoad:
        if (!(source->type->flags & IR_HOLDS_HANDLE) || !ir_is_read_only_load(source))
            return nullptr;
        return load_member(builder, inst);
    default:
        return nullptr;
    }
}

/* Members that were all taken, in order, from one composite are that composite. */
static IrInst *undo_extracts(const IrBuilder *builder, IrInst *construct)
{
    const IrInst *first = ir_arg(construct, 0);
    for (unsigned i = 0; i < construct->count; i++) {
        const IrInst *member = ir_arg(construct, i);
        if (member->op != SpvOpCompositeExtract || member->count != first->count ||
            ir_arg(member, 0) != ir_arg(first, 0) || ir_word(member, member->count - 1) != i ||
            memcmp(member->args + 1, first->args + 1, (first->count - 2) * sizeof(IrOperand)) != 0)
            return nullptr;
    }
    IrInst *type = ir_arg(first, 0)->type;
    for (unsigned i = 1; i + 1 < first->count; i++)
        type = ir_member_type(type, ir_word(first, i));
    if (type != construct->type)
        return nullptr;
    if (first->count == 2)
        return ir_arg(first, 0);
    return ir_become(builder, construct, SpvOpCompositeExtract, first->count - 1, first->args);
}

static IrInst *fold_construct(const IrBuilder *builder, IrInst *inst)
{
    if (!lists_members(inst) || !inst->count)
        return nullptr;
    unsigned constants = 0, undefined = 0;
    for (unsigned i = 0; i < inst->count; i++) {
        constants += ir_is_constant(ir_arg(inst, i));
        undefined += ir_arg(inst, i)->op == SpvOpUndef;
    }
    if (undefined == inst->count)
        return ir_undef(builder->module, inst->type);
    if (constants == inst->count && !(inst->type->flags & IR_OPAQUE))
        return ir_intern(builder->module, SpvOpConstantComposite, inst->type, inst->count,
                         inst->args);
    return undo_extracts(builder, inst);
}

static IrInst *fold_insert(const IrBuilder *builder, IrInst *inst)
{
    IrInst *base = ir_arg(inst, 1);
    uint32_t count = ir_member_count(inst->type);
    bool is_open = lists_members(base) || base->op == SpvOpUndef || base->op == SpvOpConstantNull;
    if (!is_open || !count || count > MAX_COPIED_MEMBERS || inst->count > MAX_PATH)
        return nullptr;
    IrOperand members[MAX_COPIED_MEMBERS];
    for (unsigned i = 0; i < count; i++)
        members[i].ref = ir_build_extract(builder, base, i);
    IrInst **changed = &members[ir_word(inst, 2)].ref;
    if (inst->count == 3) {
        *changed = ir_arg(inst, 0);
    } else {
        IrOperand args[MAX_PATH] = {inst->args[0], {*changed}};
        memcpy(args + 2, inst->args + 3, (inst->count - 3) * sizeof *args);
        *changed = ir_build(builder, SpvOpCompositeInsert, (*changed)->type, inst->count - 1, args);
    }
    return ir_become(builder, inst, SpvOpCompositeConstruct, count, members);
}

static IrInst *fold_copy_logical(const IrBuilder *builder, IrInst *inst)
{
    IrInst *source = ir_arg(inst, 0);
    if (source->type == inst->type)
        return source;
    if (source->op == SpvOpCopyLogical)
        return ir_become(builder, inst, SpvOpCopyLogical, IR_ARGS({ir_arg(source, 0)}));
    if (!lists_members(source) || source->count != ir_member_count(inst->type))
        return nullptr;
    for (unsigned i = 0; i < source->count; i++)
        if (ir_arg(source, i)->type != ir_member_type(inst->type, i))
            return nullptr;
    return ir_become(builder, inst, SpvOpCompositeConstruct, source->count, source->args);
}

IrInst *ir_fold_aggregate(const IrBuilder *builder, IrInst *inst)
{
    switch (inst->op) {
    case SpvOpCompositeConstruct:
        return fold_construct(builder, inst);
    case SpvOpCompositeInsert:
        return fold_insert(builder, inst);
    case SpvOpCopyLogical:
        return fold_copy_logical(builder, inst);
    default:
        return nullptr;
    }
}
