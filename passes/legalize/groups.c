/* Groups the choices of a function, and tells the legal variable pointers from the rest. */
#include "passes/legalize/groups.h"

#include "ir/memory.h"

static Choice *leader_of(Choice *choice)
{
    while (choice->leader != choice)
        choice = choice->leader = choice->leader->leader;
    return choice;
}

static void join_choices(Groups *groups, IrFunction *function)
{
    IrArena *scratch = groups->module->scratch;
    ir_foreach_in_function (function, inst) {
        if (!is_choice(inst) || !(inst->type->flags & IR_OPAQUE) || ir_is_aggregate(inst->type))
            continue;
        Choice *choice = ir_new(scratch, Choice, 1);
        *choice = (Choice){.inst = inst, .leader = choice};
        inst->stamp = groups->stamp;
        inst->data = choice;
        ir_push(scratch, groups->all, choice);
    }
    ir_foreach_in_function (function, inst) {
        Choice *user = choice_of(groups, inst);
        ir_foreach_id (inst, i) {
            Choice *input = choice_of(groups, ir_arg(inst, i));
            if (input && user)
                leader_of(input)->leader = leader_of(user);
            else if (input)
                input->is_used = true;
        }
    }
    ir_foreach (groups->all, choice)
        ir_push(scratch, leader_of(choice)->members, choice);
}

static void need_root(const Groups *groups, IrInst *pointer, Choices *pending)
{
    Choice *choice = choice_of(groups, ir_root(pointer));
    if (!choice || leader_of(choice)->is_needed)
        return;
    choice->leader->is_needed = true;
    ir_push(groups->module->scratch, *pending, choice->leader);
}

/* Whether a copy of the instruction for each candidate would not do. */
static bool needs_variable_pointer(const Groups *groups, IrInst *inst, unsigned operand)
{
    if (choice_of(groups, inst)) {
        const IrInst *root = ir_root(ir_arg(inst, operand));
        return root->type->flags & IR_OPAQUE && !is_absent(root) && root->op != SpvOpVariable &&
               root->op != IR_PICK && !choice_of(groups, root);
    }
    if (inst->op == SpvOpStore)
        return operand == 1;
    return inst->op == SpvOpFunctionCall || inst->op == SpvOpReturnValue ||
           (inst->op >= SpvOpPtrEqual && inst->op <= SpvOpPtrDiff) ||
           (inst->type->flags & IR_OPAQUE && !is_derived(inst));
}

static void find_needed_groups(const Groups *groups, IrFunction *function)
{
    Choices pending = {};
    ir_foreach_in_function (function, inst)
        ir_foreach_id (inst, i)
            if (needs_variable_pointer(groups, inst, i))
                need_root(groups, choice_of(groups, inst) ? inst : ir_arg(inst, i), &pending);
    while (pending.count) {
        const Choice *leader = pending.items[--pending.count];
        ir_foreach (leader->members, choice)
            foreach_input (choice, i)
                need_root(groups, ir_arg(choice->inst, i), &pending);
    }
}

Groups find_groups(IrModule *module, IrFunction *function)
{
    Groups groups = {.module = module, .stamp = ir_new_stamp(module)};
    join_choices(&groups, function);
    if (groups.all.count && has_variable_pointers(module))
        find_needed_groups(&groups, function);
    return groups;
}

static bool is_whole_buffer(const IrInst *pointer)
{
    return ir_storage(pointer) == SpvStorageClassStorageBuffer &&
           (pointer->op == SpvOpVariable ||
            (pointer->count == 2 && is_descriptor_index(pointer, 1)));
}

/* A pointer to a whole buffer goes if it can. It may come from HLSL, in a module that declares the
 * capability for another reason, and be used in ways that a variable pointer does not allow. */
bool group_is_legal(const Groups *groups, const Choice *leader)
{
    if (!may_vary(groups->module, leader->inst))
        return false;
    if (leader->is_needed)
        return true;
    ir_foreach (leader->members, choice) {
        foreach_input (choice, i) {
            IrInst *input = ir_arg(choice->inst, i);
            if (is_whole_buffer(input) || ir_root(input)->op == IR_PICK)
                return false;
        }
    }
    return true;
}
