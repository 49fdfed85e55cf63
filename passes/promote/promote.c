/* Turns local variables into values: composites are split, then SSA form is built. */
#include "passes/promote/promote.h"

#include "ir/cfg.h"
#include "ir/memory.h"

bool find_access_path(const IrInst *pointer, AccessPath *path)
{
    path->count = 0;
    for (const IrInst *chain = pointer; ir_is_chain(chain); chain = ir_pointer(chain))
        path->count += chain->count - 1U;
    if (path->count > MAX_ACCESS_DEPTH)
        return false;
    unsigned at = path->count;
    for (const IrInst *chain = pointer; at; chain = ir_pointer(chain))
        for (unsigned i = chain->count; at && --i;)
            path->indices[--at].ref = ir_arg(chain, i);
    return true;
}

bool is_member_index(const IrInst *type, const IrInst *index, uint32_t *member)
{
    uint64_t bits;
    if (!ir_scalar_bits(index, &bits) || bits >= ir_member_count(type))
        return false;
    *member = bits;
    return true;
}

IrInst *constant_at(IrModule *module, IrInst *load, IrInst *constant)
{
    AccessPath path;
    IrBuilder builder = ir_builder_before(module, load);
    if (!find_access_path(ir_pointer(load), &path))
        return nullptr;
    for (unsigned i = 0; i < path.count; i++) {
        uint32_t member;
        if (!is_member_index(constant->type, path.indices[i].ref, &member))
            return nullptr;
        constant = ir_build_extract(&builder, constant, member);
    }
    return constant;
}

/* A copy of a volatile buffer has that buffer's type, but is not volatile itself. */
bool is_plain_variable(const IrInst *variable)
{
    return variable->op == SpvOpVariable && !(variable->flags & IR_ORDERED);
}

static inline bool takes_stamped(const IrInst *inst, uint32_t stamp)
{
    ir_foreach_id (inst, i) {
        IrInst *operand = ir_arg(inst, i);
        /* A phi may name a chain that the walk has not passed. */
        if ((inst->op == SpvOpPhi ? ir_root(operand) : operand)->stamp == stamp)
            return true;
    }
    return false;
}

IrInstVector find_accesses(IrModule *module, IrFunction *function)
{
    ir_update_cfg(module, function);
    uint32_t stamp = ir_new_stamp(module);
    IrInstVector accesses = {};
    ir_reserve(module->scratch, accesses, 64);
    ir_foreach_inst (&function->variables, variable)
        variable->stamp = stamp;
    ir_foreach_in_function (function, inst) {
        bool is_load = inst->op == SpvOpLoad;
        if (is_load ? ir_pointer(inst)->stamp != stamp
                    : !ir_may_use_pointers(inst) || !takes_stamped(inst, stamp))
            continue;
        if (ir_is_chain(inst))
            inst->stamp = stamp;
        ir_push(module->scratch, accesses, inst);
    }
    return accesses;
}

void pass_note_variable_users(IrModule *module, IrFunction *function)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    IrInstVector accesses = find_accesses(module, function);
    ir_reserve(module->arena, function->variable_users, accesses.count);
    ir_foreach (accesses, inst)
        if (inst->op != SpvOpPhi && ir_is_ref(inst, 0) && ir_arg(inst, 0)->op == SpvOpVariable)
            function->variable_users.items[function->variable_users.count++] = inst;
    ir_arena_release(module->scratch, mark);
}

bool pass_may_promote(IrModule *module, IrFunction *function)
{
    if (!function->variable_users.items)
        return true;
    ir_update_cfg(module, function);
    uint32_t used = ir_new_stamp(module), indexed = ir_new_stamp(module);
    ir_foreach (function->variable_users, user) {
        if (!user->block || !user->block->tree_size || ir_arg(user, 0)->stamp == indexed)
            continue;
        bool is_indexed = ir_is_chain(user) && user->count > 1 && !ir_is_constant(ir_arg(user, 1));
        ir_arg(user, 0)->stamp = is_indexed ? indexed : used;
    }
    ir_foreach_inst (&function->variables, variable)
        if (variable->stamp == used)
            return true;
    return false;
}

bool pass_split_variables(IrModule *module, IrFunction *function, uint32_t max_members)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    bool changed = has_splittable_variable(function) &&
                   split_variables(module, function, find_accesses(module, function), max_members);
    ir_arena_release(module->scratch, mark);
    return changed;
}

bool pass_promote(IrModule *module, IrFunction *function, unsigned features)
{
    if (!function->variables.first)
        return false;
    IrArenaMark mark = ir_arena_mark(module->scratch);
    IrInstVector accesses = find_accesses(module, function);
    bool changed = false;
    if (features & PASS_FORWARD_COPIES && forward_copies(module, function, accesses)) {
        ir_arena_release(module->scratch, mark);
        accesses = find_accesses(module, function);
        changed = true;
    }
    if (features & PASS_SPLIT_VARIABLES &&
        split_variables(module, function, accesses, UINT32_MAX)) {
        ir_arena_release(module->scratch, mark);
        accesses = find_accesses(module, function);
        changed = true;
    }
    if (features & (PASS_PROMOTE_WITHOUT_PHIS | PASS_MAKE_PHIS))
        changed |= build_ssa(module, function, accesses, features & PASS_MAKE_PHIS);
    ir_arena_release(module->scratch, mark);
    return changed;
}
