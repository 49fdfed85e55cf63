#include "ir/uses.h"

#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/notes.h"

/* Values are stamped as the walk passes them, so it lists little but what lies outside. */
typedef struct {
    IrModule *module;
    IrInstVector found;
    uint32_t stamp, location;
} Lister;

bool ir_is_described_only(const IrInst *user, const IrInst *operand)
{
    bool is_specialized = ir_effects(operand) & IR_DECLARES_CONSTANT && !ir_is_constant(operand);
    return user->op == IR_DEBUG && (operand->op == SpvOpFunction || is_specialized ||
                                    (ir_is_variable(operand) && ir_is_global(operand)));
}

static IR_INLINE void add(Lister *lister, IrInst *inst)
{
    if (!inst || inst == &ir_no_type || inst->stamp == lister->stamp)
        return;
    inst->stamp = lister->stamp;
    ir_push(lister->module->scratch, lister->found, inst);
}

static IR_NO_INLINE void add_location(Lister *lister, uint32_t index)
{
    const IrLocation *location = &lister->module->locations.items[lister->location = index];
    add(lister, location->line);
    add(lister, location->debug_line);
    add(lister, location->debug_scope);
}

static IR_NO_INLINE void add_note_operands(Lister *lister, const IrInst *inst)
{
    ir_foreach_annotation (inst, note)
        ir_foreach_note_id (note, i)
            add(lister, ir_note_arg(note, i));
}

static IR_NO_INLINE void add_operand(Lister *lister, const IrInst *user, unsigned index)
{
    IrInst *operand = ir_arg(user, index);
    if (ir_is_global(operand) && (user->op != IR_DEBUG || !ir_is_described_only(user, operand)))
        add(lister, operand);
}

static void add_list(Lister *lister, const IrBlock *list)
{
    const uint32_t stamp = lister->stamp;
    for (IrInst *inst = list->first; inst; inst = inst->next) {
        inst->stamp = stamp;
        if (IR_RARELY(inst->location != lister->location))
            add_location(lister, inst->location);
        if (IR_RARELY(inst->flags & IR_DECORATED))
            add_note_operands(lister, inst);
        if (inst->type->stamp != stamp)
            add(lister, inst->type);
        const IrOperand *args = inst->args;
        for (unsigned i = 0, end = ir_values_end(inst), mask = inst->id_mask; i < end; i++)
            if (ir_mask_has_ref(mask, i) && args[i].ref->stamp != stamp)
                add_operand(lister, inst, i);
    }
}

IrInstVector ir_uses_of(IrUses uses, IrFunction *function)
{
    if (function->uses_stamp == uses.stamp)
        return function->uses;
    IrModule *module = uses.module;
    if (function->cfg == IR_CFG_STALE)
        ir_update_cfg(module, function);
    enum { FIRST_CAPACITY = 32 };
    Lister lister = {
        module,
        {ir_allocate_raw(module->scratch, FIRST_CAPACITY * sizeof(IrInst *)), 0, FIRST_CAPACITY},
        ir_new_stamp(module),
        0};
    add_list(&lister, &function->parameters);
    add_list(&lister, &function->variables);
    ir_foreach_block (function, block)
        add_list(&lister, block);
    function->uses_stamp = uses.stamp;
    return function->uses = lister.found;
}

/* Listing a function changes the stamps of its callees. */
static IrFunctionVector find_call_tree(IrUses uses, IrFunction *root)
{
    IrFunctionVector tree = {0};
    uint32_t search = root->search = ir_new_stamp(uses.module);
    ir_push(uses.module->scratch, tree, root);
    for (uint32_t i = 0; i < tree.count; i++) {
        IrInstVector used = ir_uses_of(uses, tree.items[i]);
        ir_foreach (used, inst) {
            if (inst->op != SpvOpFunction || ((IrFunction *)inst)->search == search)
                continue;
            ((IrFunction *)inst)->search = search;
            ir_push(uses.module->scratch, tree, (IrFunction *)inst);
        }
    }
    return tree;
}

IrInstVector ir_variables_used(IrUses uses, IrFunction *function, IrFunctionVector *functions)
{
    IrFunctionVector tree = find_call_tree(uses, function);
    Lister lister = {.module = uses.module, .stamp = ir_new_stamp(uses.module)};
    ir_foreach (tree, member)
        ir_foreach (member->uses, inst)
            if (ir_is_variable(inst))
                add(&lister, inst);
    /* An initializer may be another variable. */
    for (uint32_t at = 0; at < lister.found.count; at++) {
        const IrInst *variable = lister.found.items[at];
        for (unsigned i = 1; i < variable->count; i++)
            if (ir_is_variable(ir_arg(variable, i)))
                add(&lister, ir_arg(variable, i));
    }
    if (functions)
        *functions = tree;
    return lister.found;
}
