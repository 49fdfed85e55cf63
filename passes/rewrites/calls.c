/* Rewrites that prepare functions and calls for inlining, or for staying calls. */
#include "ir/calls.h"
#include "ir/edges.h"
#include "ir/memory.h"
#include "passes/rewrites/rewrites.h"

void pass_remove_dont_inline(IrModule *module)
{
    ir_foreach (module->functions, function) {
        if (!(ir_word(&function->inst, 0) & SpvFunctionControlDontInlineMask) ||
            !ir_require_code(module))
            continue;
        module->edits++;
        function->inst.args[0].word &= ~(uint64_t)SpvFunctionControlDontInlineMask;
    }
}

static IrFunction *new_wrapper(IrModule *module, unsigned terminator)
{
    IrFunction *wrapper = ir_new_function(module);
    IrInst *type = wrapper->inst.type = ir_intern(module, SpvOpTypeVoid, &ir_no_type, 0, nullptr);
    wrapper->inst.id_mask = ir_opcode_info(SpvOpFunction)->id_mask;
    wrapper->inst.args[0].word = SpvFunctionControlDontInlineMask;
    wrapper->inst.args[1].ref = ir_intern(module, SpvOpTypeFunction, &ir_no_type, IR_ARGS({type}));
    wrapper->entry = ir_new_block(module, wrapper);
    ir_set_terminator(module, wrapper->entry, terminator, 0, nullptr);
    ir_push(module->arena, wrapper->blocks, wrapper->entry);
    ir_push(module->arena, module->functions, wrapper);
    return wrapper;
}

static void wrap_kill(IrModule *module, IrBlock *block, IrFunction **wrapper)
{
    if (!*wrapper)
        *wrapper = new_wrapper(module, block->last->op);
    IrBuilder builder = ir_builder_before(module, block->last);
    ir_build(&builder, SpvOpFunctionCall, (*wrapper)->inst.type, IR_ARGS({&(*wrapper)->inst}));
    block->function->is_leaf = false;
    IrInst *type = block->function->inst.type;
    if (type->op == SpvOpTypeVoid)
        ir_set_terminator(module, block, SpvOpReturn, 0, nullptr);
    else
        ir_set_terminator(module, block, SpvOpReturnValue, IR_ARGS({ir_undef(module, type)}));
}

static bool is_wrapper(const IrFunction *function)
{
    return function->entry && function->entry->first == function->entry->last &&
           ir_word(&function->inst, 0) & SpvFunctionControlDontInlineMask;
}

/* A continue construct may call a function that kills, but may not hold the kill itself. With the
 * kill in a function of its own, the rest can be inlined there. */
void pass_wrap_kills(IrModule *module)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    IrFunctionVector order = ir_call_order(module);
    uint32_t continues = ir_new_stamp(module);
    IrFunction *wrappers[2] = {};
    for (uint32_t i = order.count; i--;) {
        IrFunction *function = order.items[i];
        bool is_in_continue = function->inst.stamp == continues;
        ir_foreach (function->calls, call)
            if (call->op == SpvOpFunctionCall && (is_in_continue || call->block->in_continue))
                ir_callee(call)->inst.stamp = continues;
        if (!is_in_continue || is_wrapper(function))
            continue;
        ir_foreach_block (function, block)
            if (block->last->op == SpvOpKill || block->last->op == SpvOpTerminateInvocation)
                wrap_kill(module, block, &wrappers[block->last->op == SpvOpKill]);
    }
    ir_arena_release(module->scratch, mark);
}

static void copy_argument(IrModule *module, IrInst *call, unsigned index)
{
    IrInst *chain = ir_arg(call, index);
    IrInst *variable = ir_new_variable(module, call->block->function, ir_pointee(chain->type));
    IrBuilder before = ir_builder_before(module, call), after = before;
    after.before = call->next;
    ir_build_store(&before, variable, ir_build_load(&before, chain));
    if (ir_memory_of(chain))
        ir_build_store(&after, chain, ir_build_load(&after, variable));
    call->args[index].ref = variable;
}

/* f(&s.a);   =>   t = s.a; f(&t); s.a = t; */
void pass_copy_chain_arguments(IrModule *module, IrFunction *function)
{
    ir_foreach_in_function (function, call) {
        if (call->op != SpvOpFunctionCall)
            continue;
        unsigned index = 0;
        ir_foreach_inst (&ir_callee(call)->parameters, parameter)
            if (ir_is_chain(ir_arg(call, ++index)) &&
                ir_storage(parameter) == SpvStorageClassFunction &&
                !(ir_pointee(parameter->type)->flags & IR_HOLDS_STATE))
                copy_argument(module, call, index);
    }
}
