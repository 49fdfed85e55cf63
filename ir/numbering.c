#include "ir/numbering.h"

#include "ir/cfg.h"
#include "ir/fold/fold.h"
#include "ir/memory.h"

enum { MAX_CONVERGENT_DISTANCE = 256, MAX_HOIST_STEPS = 24 };

/* The same invocations are active only within a block, and until something demotes some. */
static bool have_same_invocations(const IrInst *old, const IrInst *inst)
{
    unsigned distance = 0;
    for (const IrInst *between = inst->prev; between != old; between = between->prev)
        if (!between || (distance += between->op != IR_DEBUG) > MAX_CONVERGENT_DISTANCE ||
            (!(ir_effects(between) & IR_NO_WRITE) && between->op != SpvOpStore))
            return false;
    return true;
}

static bool is_arm_of(const IrBlock *block, const IrBlock *header)
{
    return block->edge_count == 1 && block->edges[0] == header->last &&
           header->last->op == SpvOpBranchConditional;
}

/* Moves `old` up to where it serves `block` too: if both arms of a branch compute it, or if it is
 * harmless and cheap. The operands dominate both places, and so the new one. */
static bool hoist(IrInst *old, const IrBlock *block)
{
    IrBlock *common = old->block;
    for (unsigned i = 0; common && !ir_dominates(common, block); i++)
        common = i < MAX_HOIST_STEPS ? common->dominator : NULL;
    if (!common || old->type->flags & IR_HOLDS_HANDLE ||
        (common->loop && (!common->loop->merge || !ir_is_inside(common->loop, old->block))))
        return false;
    if (!(is_arm_of(old->block, common) && is_arm_of(block, common)) &&
        (!ir_is_speculatable(old) || ir_effects(old) & IR_COSTLY))
        return false;
    /* Dominators may be out of date, though only ever too cautious. */
    ir_foreach_id (old, i)
        if (!ir_is_global(ir_arg(old, i)) && !ir_dominates(ir_arg(old, i)->block, common))
            return false;
    ir_move(common, common->last, old);
    return true;
}

static bool may_stand_for(const IrBuilder *builder, IrInst *old, const IrInst *inst)
{
    if (!old->block || (old->flags ^ inst->flags) & IR_NO_CONTRACTION ||
        old->flags & ~inst->flags & IR_RELAXED)
        return false;
    if (ir_effects(inst) & IR_CONVERGENT)
        return have_same_invocations(old, inst);
    if (old->block == inst->block || builder->merges_in_block_only)
        return old->block == inst->block;
    return ir_dominates(old->block, inst->block) ||
           (builder->folds & IR_FOLD_ALGEBRA && !builder->module->is_for_transpiler &&
            hoist(old, inst->block));
}

IrInst *ir_number_value(const IrBuilder *builder, IrInst *inst)
{
    if (inst->flags & (IR_DECORATED | IR_ORDERED) ||
        !(ir_effects(inst) & IR_MERGEABLE || ir_is_read_only_load(inst)))
        return inst;
    IrInst **slot = ir_values_slot(builder->values, inst);
    if (*slot && *slot != inst && may_stand_for(builder, *slot, inst))
        return *slot;
    return *slot = inst;
}

IrInst *ir_find_value(const IrBuilder *builder, unsigned op, IrInst *type, IrInst *a, IrInst *b)
{
    if (!builder->values)
        return NULL;
    IrInst key = {.op = op, .type = type, .count = 2, .args = (IrOperand[]){{a}, {b}}};
    if (ir_effects(&key) & IR_COMMUTATIVE)
        ir_order_operands(&key);
    IrInst *value = *ir_values_slot(builder->values, &key);
    bool is_usable =
        value && value->block && !value->flags && ir_dominates(value->block, builder->block);
    return is_usable ? value : NULL;
}
