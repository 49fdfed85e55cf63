#include "ir/uses.h"

#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/notes.h"

/* Values are stamped as the walk passes them, so it lists little but what lies outside. */
typedef struct {
    IrModule *module;
    IrUseLists lists;
    uint32_t stamp, location;
} Lister;

bool ir_is_described_only(const IrInst *user, const IrInst *operand)
{
    bool is_specialized = ir_effects(operand) & IR_DECLARES_CONSTANT && !ir_is_constant(operand);
    return user->op == IR_DEBUG && (operand->op == SpvOpFunction || is_specialized ||
                                    (ir_is_variable(operand) && ir_is_global(operand)));
}

static IR_INLINE void add_to(Lister *lister, IrInstVector *list, IrInst *inst)
{
    if (inst->stamp == lister->stamp)
        return;
    inst->stamp = lister->stamp;
    ir_push(lister->module->scratch, *list, inst);
}

static IR_INLINE void add(Lister *lister, IrInst *inst)
{
    IrUseLists *lists = &lister->lists;
    add_to(lister,
           ir_is_variable(inst)        ? &lists->variables
           : inst->op == SpvOpFunction ? &lists->functions
                                       : &lists->others,
           inst);
}

static IR_NO_INLINE void add_location(Lister *lister, uint32_t index)
{
    const IrLocation *location = &lister->module->locations.items[lister->location = index];
    IrInst *parts[] = {location->line, location->debug_line, location->debug_scope};
    for (unsigned i = 0; i < IR_LENGTH(parts); i++)
        if (parts[i])
            add(lister, parts[i]);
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
        if (inst->type != &ir_no_type)
            add_to(lister, &lister->lists.others, inst->type);
        const IrOperand *args = inst->args;
        unsigned end = ir_values_end(inst);
        ir_foreach_id_before (inst, end, i)
            if (args[i].ref->stamp != stamp)
                add_operand(lister, inst, i);
    }
}

const IrUseLists *ir_uses_of(IrUses uses, IrFunction *function)
{
    if (function->uses_stamp == uses.stamp)
        return function->uses;
    IrModule *module = uses.module;
    if (function->cfg == IR_CFG_STALE)
        ir_update_cfg(module, function);
    Lister *lister = ir_allocate_raw(module->scratch, sizeof *lister);
    *lister = (Lister){module, .stamp = ir_new_stamp(module)};
    ir_reserve(module->scratch, lister->lists.others, 32);
    ir_reserve(module->scratch, lister->lists.variables, 16);
    add_list(lister, &function->parameters);
    add_list(lister, &function->variables);
    ir_foreach_block (function, block)
        add_list(lister, block);
    if (module->unread)
        ir_foreach (function->source_callees, callee)
            add(lister, &callee->inst);
    function->uses_stamp = uses.stamp;
    return function->uses = &lister->lists;
}

void ir_take_stamped_uses(IrUses uses, IrFunction *function, uint32_t stamp, uint32_t other_stamp)
{
    IrModule *module = uses.module;
    IrUseLists *lists = function->uses = ir_new(module->arena, IrUseLists, 1);
    function->uses_stamp = uses.stamp;
    lists->stamp_of_others = stamp;
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        if (ir_is_variable(inst) && (inst->stamp == stamp || inst->stamp == other_stamp))
            ir_push(module->arena, lists->variables, inst);
}

/* Listing a function changes the stamps of its callees. */
static IrFunctionVector find_call_tree(IrUses uses, IrFunction *root)
{
    IrFunctionVector tree = {};
    uint32_t search = root->search = ir_new_stamp(uses.module);
    ir_push(uses.module->scratch, tree, root);
    for (uint32_t i = 0; i < tree.count; i++) {
        IrInstVector callees = ir_uses_of(uses, tree.items[i])->functions;
        ir_foreach (callees, inst) {
            if (((IrFunction *)inst)->search == search)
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
    IrInstVector *found = &lister.lists.variables;
    ir_reserve(uses.module->scratch, *found, function->uses->variables.count + 8);
    ir_foreach (tree, member)
        ir_foreach (member->uses->variables, variable)
            add_to(&lister, found, variable);
    /* An initializer may be another variable. */
    for (uint32_t at = 0; at < found->count; at++) {
        const IrInst *variable = found->items[at];
        for (unsigned i = 1; i < variable->count; i++)
            if (ir_is_variable(ir_arg(variable, i)))
                add_to(&lister, found, ir_arg(variable, i));
    }
    if (functions)
        *functions = tree;
    return *found;
}
