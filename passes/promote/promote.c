/* Turns local variables into values: composites are split, then SSA form is built. */
#include "passes/promote/promote.h"

#include "ir/cfg.h"
#include "ir/notes.h"

bool find_access_path(const IrInst *pointer, AccessPath *path)
{
    path->count = 0;
    for (const IrInst *chain = pointer; ir_is_chain(chain); chain = ir_pointer(chain))
        path->count += chain->count - 1U;
    if (path->count > MAX_ACCESS_DEPTH)
        return false;
    unsigned at = path->count;
    for (const IrInst *chain = pointer; ir_is_chain(chain); chain = ir_pointer(chain))
        for (unsigned i = chain->count; --i;)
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
        return NULL;
    for (unsigned i = 0; i < path.count; i++) {
        uint32_t member;
        if (!is_member_index(constant->type, path.indices[i].ref, &member))
            return NULL;
        constant = ir_build_extract(&builder, constant, member);
    }
    return constant;
}

/* A copy of a volatile buffer has that buffer's type, but is not volatile itself. */
bool is_plain_variable(const IrInst *variable)
{
    return variable->op == SpvOpVariable && !(variable->flags & IR_ORDERED);
}

/* After a first round, that is usually why they are still there. */
static bool all_have_variable_index(IrModule *module, const IrFunction *function)
{
    uint32_t unknown = ir_new_stamp(module), count = 0;
    ir_foreach_inst (&function->variables, variable) {
        if (!ir_member_count(ir_pointee(variable->type)) &&
            !ir_is_array(ir_pointee(variable->type)))
            return false;
        variable->stamp = unknown;
        count++;
    }
    ir_foreach_in_function (function, inst) {
        const IrInst *chain =
            inst->op == SpvOpLoad || inst->op == SpvOpStore ? ir_pointer(inst) : inst;
        if (chain == inst || !ir_is_chain(chain) || ir_pointer(chain)->stamp != unknown ||
            chain->count < 2 || ir_is_constant(ir_arg(chain, 1)))
            continue;
        ir_pointer(chain)->stamp = 0;
        if (!--count)
            return true;
    }
    return false;
}

bool pass_promote(IrModule *module, IrFunction *function, unsigned features)
{
    if (!function->variables.first)
        return false;
    ir_update_cfg(module, function);
    if (all_have_variable_index(module, function))
        return false;
    bool changed =
        features & PASS_SPLIT_VARIABLES && pass_split_variables(module, function, UINT32_MAX);
    IrArenaMark mark = ir_arena_mark(module->scratch);
    if (features & (PASS_PROMOTE_WITHOUT_PHIS | PASS_MAKE_PHIS))
        changed |= build_ssa(module, function, features & PASS_MAKE_PHIS);
    ir_arena_release(module->scratch, mark);
    return changed;
}
