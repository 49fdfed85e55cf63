/* Makes the calls that stay cheaper: it passes values in place of pointers to temporaries, and
 * drops parameters and results that carry nothing.
 *
 *   t = x; f(&t, 4);   =>   f(x);      if each call passes a temporary, and 4 */
#include "ir/calls.h"
#include "ir/edges.h"
#include "ir/memory.h"
#include "passes/promote/promote.h"

/* The `data` of a function. */
typedef struct {
    IrInstVector calls;
} Callers;

/* The `data` of a local variable. */
typedef struct {
    IrInst *store;
    uint32_t uses;
} Temporary;

static bool may_change(const IrFunction *function)
{
    return function->entry && !function->is_root && !function->is_recursive;
}

static IrFunctionVector find_callers(IrModule *module)
{
    IrFunctionVector functions = ir_call_order(module);
    ir_foreach (functions, function)
        function->inst.data = ir_new(module->scratch, Callers, 1);
    ir_foreach (functions, function)
        ir_foreach (function->calls, call)
            if (call->op == SpvOpFunctionCall)
                ir_push(module->scratch, ((Callers *)ir_callee(call)->inst.data)->calls, call);
    return functions;
}

static IrInstVector calls_to(const IrFunction *function)
{
    return ((const Callers *)function->inst.data)->calls;
}

static void find_temporaries(IrModule *module, IrFunction *function, uint32_t stamp)
{
    ir_foreach_inst (&function->variables, variable) {
        variable->stamp = stamp;
        variable->data = ir_new(module->scratch, Temporary, 1);
    }
    ir_foreach_in_function (function, inst) {
        if (!ir_may_use_pointers(inst) || inst->op == IR_DEBUG)
            continue;
        ir_foreach_id (inst, i) {
            Temporary *temporary =
                ir_arg(inst, i)->stamp == stamp ? ir_arg(inst, i)->data : nullptr;
            if (temporary && !temporary->uses++ && inst->op == SpvOpStore && !i && !inst->flags)
                temporary->store = inst;
        }
    }
}

/* The store that fills an argument, if nothing but the call uses that variable; or null. */
static IrInst *filling_store(const IrInst *call, unsigned index, uint32_t stamp)
{
    const IrInst *argument = ir_arg(call, index);
    const Temporary *temporary = argument->stamp == stamp ? argument->data : nullptr;
    if (!temporary || temporary->uses != 2 || !temporary->store || !is_plain_variable(argument))
        return nullptr;
    return temporary->store->block == call->block ? temporary->store : nullptr;
}

static bool pass_value(IrModule *module, IrFunction *function, IrInst *parameter, unsigned index,
                       uint32_t stamp)
{
    IrInst *type = ir_pointee(parameter->type);
    IrInstVector calls = calls_to(function);
    if (type->flags & (IR_OPAQUE | IR_HOLDS_STATE) || parameter->flags & IR_DECORATED)
        return false;
    ir_foreach (calls, call)
        if (!filling_store(call, index, stamp) || ir_arg(call, index)->type != parameter->type)
            return false;
    ir_foreach (calls, call) {
        IrInst *store = filling_store(call, index, stamp);
        call->args[index].ref = ir_store_value(store);
        ir_remove(store);
    }
    IrInst *value = ir_copy_inst(module, parameter),
           *variable = ir_new_variable(module, function, type);
    value->type = type;
    variable->flags = parameter->flags & IR_RELAXED;
    variable->notes = parameter->notes;
    ir_insert(&function->parameters, parameter, value);
    ir_replace(parameter, variable);
    IrBuilder builder = ir_builder_before(module, function->entry->first);
    ir_build_store(&builder, variable, value);
    return true;
}

/* As the input had it, which takes no walk over the code. */
static bool is_any_called(IrModule *module, uint32_t times)
{
    ir_foreach (module->functions, function)
        ir_foreach (function->source_callees, callee)
            callee->inst.number = 0;
    ir_foreach (module->functions, function)
        ir_foreach (function->source_callees, callee)
            if (++callee->inst.number >= times)
                return true;
    return false;
}

void pass_arguments_by_value(IrModule *module, uint32_t min_calls)
{
    if (!is_any_called(module, min_calls))
        return;
    IrArenaMark mark = ir_arena_mark(module->scratch);
    IrFunctionVector functions = find_callers(module);
    uint32_t stamp = ir_new_stamp(module);
    ir_foreach (functions, function) {
        bool is_caller = false;
        ir_foreach (function->calls, call)
            is_caller |= call->op == SpvOpFunctionCall && ir_callee(call)->use_count >= min_calls;
        if (is_caller)
            find_temporaries(module, function, stamp);
    }
    ir_foreach (functions, function) {
        if (!may_change(function) || function->use_count < min_calls)
            continue;
        bool changed = false;
        unsigned index = 1;
        ir_foreach_inst (&function->parameters, parameter)
            changed |= pass_value(module, function, parameter, index++, stamp);
        if (changed)
            ir_update_function_type(module, function);
    }
    ir_arena_release(module->scratch, mark);
}

/* The declaration that every call passes, or null. */
static IrInst *common_argument(IrInstVector calls, unsigned index, const IrInst *parameter)
{
    IrInst *first = ir_arg(calls.items[0], index);
    ir_foreach (calls, call)
        if (ir_arg(call, index) != first)
            return nullptr;
    return ir_is_global(first) && first->type == parameter->type ? first : nullptr;
}

static bool trim_parameters(IrModule *module, IrFunction *function, uint32_t used)
{
    IrInstVector calls = calls_to(function);
    unsigned index = 1;
    bool changed = false;
    ir_foreach_inst (&function->parameters, parameter) {
        IrInst *value = common_argument(calls, index, parameter);
        if (!value && parameter->stamp == used) {
            index++;
            continue;
        }
        ir_replace(parameter, value ? value : ir_undef(module, parameter->type));
        ir_foreach (calls, call) {
            call->count--;
            memmove(call->args + index, call->args + index + 1,
                    (call->count - index) * sizeof *call->args);
        }
        changed = true;
    }
    return changed;
}

static bool trim_result(IrModule *module, IrFunction *function, uint32_t used)
{
    IrInstVector calls = calls_to(function);
    ir_foreach (calls, call)
        if (call->stamp == used || call->type->op == SpvOpTypeVoid)
            return false;
    function->inst.type = ir_intern(module, SpvOpTypeVoid, &ir_no_type, 0, nullptr);
    function->inst.flags &= ~IR_RELAXED;
    ir_foreach (calls, call) {
        call->type = function->inst.type;
        call->flags &= ~(IR_RELAXED | IR_NON_UNIFORM);
    }
    ir_foreach_block (function, block)
        if (block->last->op == SpvOpReturnValue)
            ir_set_terminator(module, block, SpvOpReturn, 0, nullptr);
    return true;
}

static void mark_uses(const IrFunction *function, uint32_t used)
{
    ir_foreach_in_function (function, inst) {
        ir_foreach_id (inst, i) {
            IrInst *operand = ir_arg(inst, i);
            if (inst->op != IR_DEBUG &&
                (operand->op == SpvOpFunctionCall || operand->op == SpvOpFunctionParameter))
                operand->stamp = used;
        }
    }
}

bool pass_trim_signatures(IrModule *module)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    IrFunctionVector functions = find_callers(module);
    uint32_t used = ir_new_stamp(module);
    bool changed = false;
    ir_foreach (functions, function)
        if (function->calls.count || !function->is_root)
            mark_uses(function, used);
    ir_foreach (functions, function) {
        if (!may_change(function))
            continue;
        bool has_fewer_parameters = trim_parameters(module, function, used);
        if (trim_result(module, function, used) || has_fewer_parameters) {
            ir_update_function_type(module, function);
            changed = true;
        }
    }
    ir_arena_release(module->scratch, mark);
    return changed;
}
