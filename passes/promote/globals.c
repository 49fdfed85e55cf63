/* Makes Private variables local where only entry points use them, so that they can be promoted,
 * and drops the stores to Private and Workgroup variables that nothing reads. */
#include "ir/calls.h"
#include "ir/memory.h"
#include "ir/notes.h"
#include "passes/promote/promote.h"

typedef struct {
    bool is_read, must_stay_global;
    IrInst *local; /* Its latest stand-in. */
} Usage;

typedef struct {
    IrInst *user;
    unsigned operand;
} Use;

typedef struct {
    IrModule *module;
    uint32_t stamp; /* On the variables in question; `data` is their Usage. */
    IR_VECTOR(Use) uses;
    IrInstVector stores, chains;
    bool has_changed;
} Globals;

static Usage *usage_of(const Globals *globals, const IrInst *variable)
{
    return variable->stamp == globals->stamp ? variable->data : nullptr;
}

bool has_variable_in(const IrModule *module, uint32_t storage)
{
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        if (inst->op == SpvOpVariable && ir_storage(inst) == storage)
            return true;
    return false;
}

bool has_private_or_shared_memory(const IrModule *module)
{
    return has_variable_in(module, SpvStorageClassPrivate) ||
           has_variable_in(module, SpvStorageClassWorkgroup);
}

IrInstVector find_own_globals(IrModule *module)
{
    IrInstVector variables = {};
    uint32_t aliased = ir_new_stamp(module), kept = 0;
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        if (inst->op == SpvOpSpecConstantOp || inst->op == SpvOpVariable)
            ir_foreach_id (inst, i)
                ir_arg(inst, i)->stamp = aliased;
        if (inst->op != SpvOpVariable)
            continue;
        bool is_shared = ir_storage(inst) == SpvStorageClassWorkgroup;
        /* Laid-out Workgroup blocks overlay one another. */
        if ((ir_storage(inst) == SpvStorageClassPrivate ||
             (is_shared && !(ir_pointee(inst->type)->flags & IR_LAID_OUT))) &&
            !(inst->flags & IR_ORDERED) && !ir_decoration(inst, SpvDecorationLinkageAttributes))
            ir_push(module->scratch, variables, inst);
    }
    ir_foreach (variables, variable)
        if (variable->stamp != aliased)
            variables.items[kept++] = variable;
    variables.count = kept;
    return variables;
}

static bool start_usages(Globals *globals)
{
    IrInstVector variables = find_own_globals(globals->module);
    ir_foreach (variables, variable) {
        Usage *usage = variable->data = ir_new(globals->module->scratch, Usage, 1);
        variable->stamp = globals->stamp;
        usage->must_stay_global = ir_storage(variable) == SpvStorageClassWorkgroup;
    }
    return variables.count;
}

/* Most instructions that take pointers are plain accesses to other variables. */
static inline bool is_other_access(const Globals *globals, const IrInst *inst)
{
    bool has_one_pointer =
        inst->op == SpvOpLoad || ir_is_chain(inst) ||
        (inst->op == SpvOpStore && ir_store_value(inst)->type->op != SpvOpTypePointer);
    return has_one_pointer && !usage_of(globals, ir_root(ir_pointer(inst)));
}

static void record_uses(Globals *globals, IrInst *inst, bool runs_once)
{
    ir_foreach_id (inst, i) {
        IrInst *operand = ir_arg(inst, i);
        Usage *usage = usage_of(globals, ir_root(operand));
        if (!usage)
            continue;
        bool is_store = inst->op == SpvOpStore && !i && !(inst->flags & IR_ORDERED);
        if (is_store)
            ir_push(globals->module->scratch, globals->stores, inst);
        if (ir_is_chain(inst))
            ir_push(globals->module->scratch, globals->chains, inst);
        usage->is_read |= !is_store && !ir_is_chain(inst);
        /* Other instructions may depend on the pointer's storage class. */
        usage->must_stay_global |=
            !runs_once || !(is_store || ir_is_chain(inst) || inst->op == SpvOpLoad);
        if (operand->op == SpvOpVariable && !usage->must_stay_global)
            ir_push(globals->module->scratch, globals->uses, (Use){inst, i});
    }
}

/* Takes the entry points out of the use counts: a function with none left runs once. */
static void discount_entry_points(const IrModule *module)
{
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry)
        if (entry->op == SpvOpEntryPoint)
            ir_entry_function(entry)->use_count--;
}

static void localize(Globals *globals, Use use)
{
    IrInst *variable = ir_arg(use.user, use.operand);
    Usage *usage = usage_of(globals, variable);
    if (usage->must_stay_global || !use.user->block)
        return;
    IrFunction *function = use.user->block->function;
    if (!usage->local || usage->local->block->function != function) {
        IrInst *local = usage->local = ir_copy_inst(globals->module, variable);
        local->type =
            ir_pointer_type(globals->module, SpvStorageClassFunction, ir_pointee(variable->type));
        local->args[0].word = SpvStorageClassFunction;
        local->location = function->inst.location;
        ir_insert(&function->variables, nullptr, local);
    }
    use.user->args[use.operand].ref = usage->local;
    globals->has_changed = true;
}

bool pass_localize_globals(IrModule *module)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Globals globals = {.module = module, .stamp = ir_new_stamp(module)};
    IrFunctionVector functions = {};
    if (start_usages(&globals)) {
        functions = ir_call_order(module);
        discount_entry_points(module);
    }
    ir_foreach (functions, function) {
        bool is_entry = !function->use_count;
        ir_foreach_inst (&function->variables, variable)
            record_uses(&globals, variable, false);
        ir_foreach_in_function (function, inst)
            if (ir_may_use_pointers(inst) && inst->op != IR_DEBUG &&
                !is_other_access(&globals, inst))
                record_uses(&globals, inst, is_entry);
    }
    ir_foreach (globals.stores, store) {
        if (!usage_of(&globals, ir_root(ir_pointer(store)))->is_read) {
            ir_remove(store);
            globals.has_changed = true;
        }
    }
    ir_foreach (globals.uses, use)
        localize(&globals, use);
    ir_foreach (globals.chains, chain)
        if (!ir_is_global(ir_root(chain)))
            chain->type = ir_pointer_type(module, SpvStorageClassFunction, ir_pointee(chain->type));
    ir_arena_release(module->scratch, mark);
    module->edits += globals.has_changed;
    return globals.has_changed;
}
