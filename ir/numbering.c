#include "ir/numbering.h"

#include "ir/cfg.h"
#include "ir/fold/fold.h"
#include "ir/memory.h"

enum { MAX_CONVERGENT_DISTANCE = 256 };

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

static bool may_stand_for(const IrBuilder *builder, const IrInst *old, const IrInst *inst)
{
    if (!old->block || (old->flags ^ inst->flags) & IR_NO_CONTRACTION ||
        old->flags & ~inst->flags & IR_RELAXED)
        return false;
    if (ir_effects(inst) & IR_CONVERGENT)
        return have_same_invocations(old, inst);
    /* Values are never hoisted to serve both arms of a branch: on a GPU, holding them in registers
     * for longer costs far more than the instructions that it saves. */
    return builder->merges_in_block_only ? old->block == inst->block
                                         : ir_dominates(old->block, inst->block);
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
        return nullptr;
    IrInst key = {.op = op, .type = type, .count = 2, .args = (IrOperand[]){{a}, {b}}};
    if (ir_effects(&key) & IR_COMMUTATIVE)
        ir_order_operands(&key);
    IrInst *value = *ir_values_slot(builder->values, &key);
    bool is_usable =
        value && value->block && !value->flags && ir_dominates(value->block, builder->block);
    return is_usable ? value : nullptr;
}
