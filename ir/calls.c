#include "ir/calls.h"

#include "ir/cfg.h"
#include "ir/notes.h"

bool ir_is_exported(const IrInst *inst)
{
    const IrNote *linkage = ir_decoration(inst, SpvDecorationLinkageAttributes);
    return linkage && ir_note_word(linkage, 2) != SpvLinkageTypeImport;
}

bool ir_uses_function(const IrInst *inst)
{
    ir_foreach_id (inst, i)
        if (ir_arg(inst, i)->op == SpvOpFunction)
            return true;
    return false;
}

static void find_function_users(IrModule *module, IrFunction *function)
{
    function->calls.count = 0;
    ir_update_cfg(module, function);
    if (function->is_leaf)
        return;
    ir_foreach_in_function (function, inst)
        if (ir_may_use_functions(inst) && ir_uses_function(inst))
            ir_push(module->arena, function->calls, inst);
    function->is_leaf = !function->calls.count;
}

typedef struct {
    IrModule *module;
    IrFunctionVector stack, order;
    uint32_t stamp;
} Search;

/* A function's number is 0 until it is opened, 1 while its callees are searched, and 2 after. */
static void reach_operands(Search *search, const IrInst *user)
{
    ir_foreach_id (user, i) {
        IrFunction *function = (IrFunction *)ir_arg(user, i);
        if (function->inst.op != SpvOpFunction)
            continue;
        if (function->inst.stamp != search->stamp) {
            function->inst.stamp = search->stamp;
            function->inst.number = function->use_count = 0;
            function->is_root = false;
        }
        function->use_count++;
        function->is_root |= user->op != SpvOpFunctionCall;
        function->is_recursive |= function->inst.number == 1;
        if (!function->inst.number)
            ir_push(search->module->scratch, search->stack, function);
    }
}

IrFunctionVector ir_call_order(IrModule *module)
{
    Search search = {.module = module, .stamp = ir_new_stamp(module)};
    ir_foreach (module->functions, function) {
        IrOperand operand = {&function->inst};
        if (ir_is_exported(&function->inst))
            reach_operands(&search, &(IrInst){.count = 1, .id_mask = 1, .args = &operand});
    }
    const IrSection sections[] = {IR_ENTRY_POINTS, IR_GLOBALS, IR_DEBUG_INFO, IR_EPILOGUE};
    for (unsigned i = 0; i < IR_LENGTH(sections); i++)
        ir_foreach_inst (&module->sections[sections[i]], inst)
            if (inst->op != IR_DEBUG && (sections[i] != IR_GLOBALS || inst->op > SpvOpVariable))
                reach_operands(&search, inst);
    while (search.stack.count) {
        IrFunction *function = search.stack.items[search.stack.count - 1];
        if (function->inst.number) {
            search.stack.count--;
            if (function->inst.number++ == 1)
                ir_push(module->scratch, search.order, function);
            continue;
        }
        function->inst.number = 1;
        find_function_users(module, function);
        ir_foreach (function->calls, call)
            reach_operands(&search, call);
    }
    return search.order;
}

const char *ir_display_call_path(IrModule *module, IrFunction *start, const IrInst *user)
{
    IrFunction *goal = module->locations.items[user->location].function;
    uint32_t stamp = ir_new_stamp(module);
    IrFunctionVector queue = {};
    ir_push(module->scratch, queue, start);
    start->inst.stamp = stamp;
    start->inst.map = nullptr;
    for (uint32_t i = 0; i < queue.count; i++) {
        IrFunction *caller = queue.items[i];
        ir_foreach (caller->source_callees, callee) {
            if (callee->inst.stamp == stamp)
                continue;
            callee->inst.stamp = stamp;
            callee->inst.map = &caller->inst;
            ir_push(module->scratch, queue, callee);
        }
    }
    const IrInst *step = goal && goal->inst.stamp == stamp ? &goal->inst : &start->inst;
    const char *path = ir_display_name(module, step);
    while ((step = step->map))
        path = ir_format(module->arena, "%s, %.1000s", ir_display_name(module, step), path);
    return path;
}
