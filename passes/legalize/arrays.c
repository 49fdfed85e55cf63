/* Turns a run-time index into a local array of resources into selects among all its elements, after
 * which the array can be promoted.
 *
 *   t = a[i];   =>   t = i == 0 ? a[0] : i == 1 ? a[1] : a[2]; */
#include "ir/cfg.h"
#include "ir/memory.h"
#include "passes/legalize/legalize.h"
#include "passes/promote/promote.h"

enum { MAX_ELEMENTS = 4096 };

static IrInst *select_whole(const IrBuilder *builder, IrInst *condition, IrInst *a, IrInst *b,
                            unsigned depth)
{
    uint32_t count = ir_member_count(a->type);
    if (!count || ir_is_vector(a->type) || depth == MAX_ACCESS_DEPTH)
        return ir_build_select(builder, condition, a, b);
    IrInst *whole = ir_new_inst(builder->module, SpvOpCompositeConstruct, a->type, count);
    for (uint32_t i = 0; i < count; i++)
        whole->args[i].ref = select_whole(builder, condition, ir_build_extract(builder, a, i),
                                          ir_build_extract(builder, b, i), depth + 1);
    return ir_emit(builder, whole);
}

static void expand(IrModule *module, IrInst *access, AccessPath *path, unsigned depth,
                   uint32_t count)
{
    IrBuilder builder = ir_builder_before(module, access);
    IrInst *root = ir_root(ir_pointer(access)), *index = path->indices[depth].ref,
           *result = nullptr;
    for (uint32_t element = count; element--;) {
        path->indices[depth].ref = ir_uint_constant(module, element);
        IrInst *pointer = ir_build_chain(&builder, root, path->count, path->indices);
        IrInst *old = ir_build_load(&builder, pointer);
        IrInst *is_chosen = ir_build_is(&builder, index, element);
        if (access->op == SpvOpStore)
            ir_build_store(&builder, pointer,
                           select_whole(&builder, is_chosen, ir_store_value(access), old, 0));
        else
            result = result ? select_whole(&builder, is_chosen, old, result, 0) : old;
    }
    if (result)
        ir_replace(access, result);
    else
        ir_remove(access);
}

static bool expand_first_index(IrModule *module, IrInst *access)
{
    const IrInst *root = ir_root(ir_pointer(access));
    IrInst *type = ir_pointee(root->type);
    AccessPath path;
    if (root->op != SpvOpVariable || ir_is_global(root) ||
        !find_access_path(ir_pointer(access), &path))
        return false;
    for (unsigned depth = 0; depth < path.count && type->flags & IR_OPAQUE; depth++) {
        uint32_t member, count = ir_member_count(type);
        if (is_member_index(type, path.indices[depth].ref, &member)) {
            type = ir_member_type(type, member);
            continue;
        }
        if (!count || count > MAX_ELEMENTS)
            fail_to_repair(module, access,
                           "a local array of resources with a run-time index needs a fixed length "
                           "of at most 4,096");
        expand(module, access, &path, depth, count);
        return true;
    }
    return false;
}

bool select_array_elements(IrModule *module, IrFunction *function)
{
    bool changed = false;
    ir_foreach_in_function (function, inst)
        if (inst->op == SpvOpLoad || inst->op == SpvOpStore)
            changed |= expand_first_index(module, inst);
    /* The old access chains would keep the arrays in memory. */
    if (changed)
        pass_prune(module, function);
    return changed;
}
