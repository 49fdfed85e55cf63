/* Small rewrites of access chains and of the instructions that take them. */
#include "ir/cfg.h"
#include "ir/memory.h"
#include "passes/legalize/legalize.h"
#include "passes/promote/promote.h"
#include "passes/rewrites/rewrites.h"

/* Removes the stamped chains that none of the other `users` needs. They are among them. */
static void remove_unused_chains(IrModule *module, IrInstVector users, uint32_t stamp)
{
    uint32_t used = ir_new_stamp(module);
    ir_foreach (users, inst)
        if (inst->stamp != stamp && inst->block)
            ir_foreach_id (inst, i)
                for (IrInst *chain = ir_arg(inst, i); chain->stamp == stamp;
                     chain = ir_pointer(chain))
                    chain->stamp = used;
    ir_foreach (users, inst)
        if (inst->stamp == stamp && inst->block)
            ir_remove(inst);
}

void pass_combine_chains(IrModule *module, IrFunction *function)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    uint32_t stamp = ir_new_stamp(module);
    IrInstVector users = {};
    ir_foreach_in_function (function, inst) {
        if (ir_may_use_pointers(inst))
            ir_push(module->scratch, users, inst);
        if (!ir_is_chain(inst) || !ir_is_chain(ir_pointer(inst)))
            continue;
        IrBuilder builder = ir_builder_before(module, inst);
        if (inst->count > 1)
            ir_pointer(inst)->stamp = stamp;
        ir_simplify(&builder, inst);
    }
    remove_unused_chains(module, users, stamp);
    ir_arena_release(module->scratch, mark);
}

static bool has_member_indices(const IrInst *chain)
{
    IrInst *type = ir_pointee(ir_pointer(chain)->type);
    uint32_t member;
    for (unsigned i = 1; i < chain->count; i++, type = ir_member_type(type, member))
        if (!is_member_index(type, ir_arg(chain, i), &member))
            return false;
    return chain->count > 1;
}

/* Variables and their chains are stamped. */
static void rule_out_variables(IrInst *user, uint32_t stamp)
{
    ir_foreach_id (user, i) {
        IrInst *pointer = ir_arg(user, i);
        if (pointer->stamp != stamp)
            continue;
        bool is_access = (user->op == SpvOpLoad || user->op == SpvOpStore) && !i;
        if (ir_is_chain(user) && pointer->op == SpvOpVariable && has_member_indices(user))
            user->stamp = stamp;
        else if (!is_access || user->flags & IR_ORDERED)
            ir_root(pointer)->stamp = 0;
    }
}

static void access_whole_variable(IrModule *module, IrInst *access)
{
    const IrInst *chain = ir_pointer(access);
    IrBuilder builder = ir_builder_before(module, access);
    builder.folds = 0;
    builder.flags = ir_pointer(chain)->flags & IR_RELAXED;
    IrOperand args[MAX_ACCESS_DEPTH + 2] = {access->args[access->count - 1],
                                            {ir_build_load(&builder, ir_pointer(chain))}};
    for (unsigned i = 1; i < chain->count; i++)
        ir_scalar_bits(ir_arg(chain, i), &args[i + 1].word);
    if (access->op == SpvOpLoad) {
        ir_rewrite(module, access, SpvOpCompositeExtract, chain->count, args + 1);
        return;
    }
    args[0].ref = ir_store_value(access);
    IrInst *whole =
        ir_build(&builder, SpvOpCompositeInsert, args[1].ref->type, chain->count + 1, args);
    ir_rewrite(module, access, SpvOpStore, IR_ARGS({ir_pointer(chain)}, {whole}));
}

static bool is_convertible(const IrInst *variable)
{
    const IrInst *type = ir_pointee(variable->type);
    return is_plain_variable(variable) && ir_member_count(type) &&
           !(type->flags & (IR_HOLDS_STATE | IR_STORAGE_ONLY));
}

/* v.a = x;   =>   v = insert(x, v, a); */
void pass_convert_local_chains(IrModule *module, IrFunction *function)
{
    bool has_composites = false;
    ir_foreach_inst (&function->variables, variable)
        has_composites = has_composites || is_convertible(variable);
    if (!has_composites)
        return;
    IrArenaMark mark = ir_arena_mark(module->scratch);
    IrInstVector accesses = find_accesses(module, function);
    uint32_t stamp = ir_new_stamp(module);
    ir_foreach_inst (&function->variables, variable)
        variable->stamp = is_convertible(variable) ? stamp : 0;
    ir_foreach (accesses, inst)
        if (inst->op != IR_DEBUG && inst->op != SpvOpPhi)
            rule_out_variables(inst, stamp);
    ir_foreach (accesses, inst)
        if (inst->op == SpvOpPhi)
            rule_out_variables(inst, stamp);
    bool has_chains = false;
    ir_foreach (accesses, inst) {
        if (inst->stamp == stamp &&
            (ir_pointer(inst)->stamp != stamp || inst->count > MAX_ACCESS_DEPTH))
            inst->stamp = 0;
        else if ((inst->op == SpvOpLoad || inst->op == SpvOpStore) &&
                 ir_is_chain(ir_pointer(inst)) && ir_pointer(inst)->stamp == stamp)
            access_whole_variable(module, inst);
        has_chains |= inst->stamp == stamp;
    }
    ir_foreach_inst (&function->variables, variable)
        variable->stamp = 0;
    if (has_chains)
        remove_unused_chains(module, accesses, stamp);
    ir_arena_release(module->scratch, mark);
}

/* A derived pointer has the storage class of what it is derived from. */
void pass_fix_storage_classes(IrModule *module, IrFunction *function)
{
    ir_foreach_in_function (function, inst) {
        if (inst->type->op != SpvOpTypePointer ||
            !(ir_is_chain(inst) || inst->op == SpvOpCopyObject || inst->op == SpvOpPhi ||
              inst->op == SpvOpSelect))
            continue;
        uint32_t storage = ir_storage(ir_arg(inst, inst->op == SpvOpSelect));
        if (storage != ir_storage(inst))
            inst->type = ir_pointer_type(module, storage, ir_pointee(inst->type));
    }
}

void pass_fix_interpolants(IrModule *module, IrFunction *function)
{
    ir_foreach_in_function (function, inst)
        if (ir_is_interpolation(inst) && !ir_is_pointer(ir_arg(inst, 0)->type))
            fix_interpolant(module, inst);
}
