/* Makes the calls to functions with the same code call one of them. Sweeping removes the rest. */
#include "ir/calls.h"
#include "ir/clone.h"
#include "ir/edges.h"
#include "passes/passes.h"

static void list_code(IrModule *module, const IrBlock *list, IrInstVector *code)
{
    ir_foreach_inst (list, inst)
        if (inst->op != IR_DEBUG)
            ir_push(module->scratch, *code, inst);
}

/* All that the function defines, in order. */
static IrInstVector code_of(IrModule *module, const IrFunction *function)
{
    IrInstVector code = {};
    list_code(module, &function->parameters, &code);
    list_code(module, &function->variables, &code);
    ir_foreach_block (function, block) {
        ir_push(module->scratch, code, &block->label);
        list_code(module, block, &code);
    }
    return code;
}

static uint64_t hash_code(IrModule *module, IrInstVector code)
{
    uint32_t stamp = ir_new_stamp(module);
    for (uint32_t i = 0; i < code.count; i++) {
        code.items[i]->stamp = stamp;
        code.items[i]->number = i;
    }
    uint64_t hash = 0;
    ir_foreach (code, inst) {
        hash = (hash * 31 + inst->op) * 31 + inst->type->id;
        for (unsigned i = 0; i < inst->count; i++) {
            const IrInst *operand = ir_is_ref(inst, i) ? ir_arg(inst, i) : nullptr;
            uint64_t part = !operand                  ? ir_word(inst, i)
                            : operand->stamp == stamp ? operand->number
                                                      : operand->id;
            hash = hash * 0x9E3779B97F4A7C15U + part;
        }
    }
    return hash;
}

static bool have_same_construct(IrBlock *a, const IrBlock *b, uint32_t stamp)
{
    /* Hints with parameters are rare enough to keep two functions apart. */
    return ir_mapped_block(a->merge, stamp) == b->merge &&
           ir_mapped_block(a->continue_target, stamp) == b->continue_target &&
           ir_control_hints(a) == ir_control_hints(b) &&
           ir_control_hints(a) <= SpvLoopControlDontUnrollMask;
}

static bool correspond(const IrInst *a, const IrInst *b, uint32_t stamp)
{
    if (a->op != b->op || a->type != b->type || a->count != b->count || a->flags != b->flags ||
        a->flags & IR_DECORATED)
        return false;
    for (unsigned i = 0; i < a->count; i++)
        if (ir_is_ref(a, i) ? !ir_is_ref(b, i) || ir_mapped(ir_arg(a, i), stamp) != ir_arg(b, i)
                            : a->args[i].word != b->args[i].word)
            return false;
    return a->op != SpvOpLabel || have_same_construct(a->block, b->block, stamp);
}

static bool have_same_code(IrModule *module, const IrFunction *function, IrInstVector code,
                           const IrFunction *other)
{
    IrInstVector other_code = code_of(module, other);
    uint32_t stamp = ir_new_stamp(module);
    if (code.count != other_code.count || !correspond(&function->inst, &other->inst, stamp))
        return false;
    for (uint32_t i = 0; i < code.count; i++)
        ir_map(code.items[i], other_code.items[i], stamp);
    for (uint32_t i = 0; i < code.count; i++)
        if (!correspond(code.items[i], other_code.items[i], stamp))
            return false;
    return true;
}

/* Callees come first, so callers that differed only in their callees become equal too. */
void pass_merge_functions(IrModule *module)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    IrFunctionVector functions = ir_call_order(module);
    uint32_t merged = ir_new_stamp(module);
    IrValueTable firsts;
    ir_values_start(&firsts, module->scratch, functions.count);
    ir_foreach (functions, function) {
        ir_foreach (function->calls, call)
            if (call->op == SpvOpFunctionCall)
                call->args[0].ref = ir_mapped(call->args[0].ref, merged);
        if (function->is_root || function->is_recursive || !function->entry)
            continue;
        IrInstVector code = code_of(module, function);
        IrInst *key =
            ir_make_inst(module, SpvOpNop, &ir_no_type, IR_ARGS({.word = hash_code(module, code)}));
        IrInst **slot = ir_values_slot(&firsts, key);
        key->data = function;
        if (!*slot)
            *slot = key;
        else if (have_same_code(module, function, code, (*slot)->data))
            ir_map(&function->inst, &((IrFunction *)(*slot)->data)->inst, merged);
    }
    ir_arena_release(module->scratch, mark);
}
