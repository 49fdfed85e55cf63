/* Reads the constant in place of a Private variable that is only ever set to that constant.
 *
 *   main: scale = 2.0;   f: x * scale   =>   f: x * 2.0
 *
 * A load that comes before any store is undefined, so it may see the constant too. */
#include "ir/calls.h"
#include "ir/memory.h"
#include "passes/promote/promote.h"

/* The `map` of a stamped variable is its constant, or null while no store has been seen. */
static void note_uses(IrModule *module, IrInst *inst, uint32_t stamp, IrInstVector *loads)
{
    ir_foreach_id (inst, i) {
        IrInst *root = ir_root(ir_arg(inst, i));
        if (root->stamp != stamp || ir_is_chain(inst))
            continue;
        bool is_plain = !(inst->flags & IR_ORDERED);
        IrInst *stored = inst->op == SpvOpStore && !i && ir_pointer(inst) == root
                             ? ir_store_value(inst)
                             : nullptr;
        if (is_plain && inst->op == SpvOpLoad)
            ir_push(module->scratch, *loads, inst);
        else if (is_plain && stored && ir_is_constant(stored) &&
                 (!root->map || root->map == stored))
            root->map = stored;
        else
            root->stamp = 0;
    }
}

static bool stamp_candidates(IrModule *module, uint32_t stamp)
{
    bool found = false;
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        if (inst->op != SpvOpVariable)
            continue;
        IrInst *initializer = ir_initializer(inst);
        if (initializer && !ir_is_constant(initializer)) {
            initializer->stamp = 0; /* It may be a variable, whose address is then taken. */
        } else if (ir_storage(inst) == SpvStorageClassPrivate &&
                   !(inst->flags & (IR_ORDERED | IR_DECORATED)) &&
                   !(ir_pointee(inst->type)->flags & (IR_OPAQUE | IR_STORAGE_ONLY))) {
            inst->stamp = stamp;
            inst->map = initializer;
            found = true;
        }
    }
    return found;
}

bool pass_forward_constant_globals(IrModule *module)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    uint32_t stamp = ir_new_stamp(module);
    IrFunctionVector functions = {};
    if (stamp_candidates(module, stamp))
        functions = ir_call_order(module);
    IrInstVector loads = {};
    ir_foreach (functions, function) {
        ir_foreach_inst (&function->variables, variable)
            note_uses(module, variable, stamp, &loads);
        ir_foreach_in_function (function, inst)
            if (ir_may_use_pointers(inst) && inst->op != IR_DEBUG)
                note_uses(module, inst, stamp, &loads);
    }
    bool changed = false;
    ir_foreach (loads, load) {
        const IrInst *root = ir_root(ir_pointer(load));
        IrInst *value =
            root->stamp == stamp && root->map ? constant_at(module, load, root->map) : nullptr;
        if (value && value->type == load->type) {
            ir_replace(load, value);
            changed = true;
        }
    }
    ir_arena_release(module->scratch, mark);
    return changed;
}
