/* Removes the functions, variables, types and constants that nothing reaches from an entry point,
 * an export or something that the application may rely on. */
#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/debug.h"
#include "ir/lists.h"
#include "ir/notes.h"
#include "passes/passes.h"

typedef struct {
    IrModule *module;
    unsigned features;
    PassPreserve preserve;
    IrUses uses;
    IrInstVector pending;
    IrInstVector passed_over;
    /* Declarations follow what they refer to, so one walk from the last to the first finds most of
     * what is live. Until it is over, those ahead of it need not go on the list. */
    const IrBlock *ahead; /* The first of three sections. */
    uint32_t live, passed, location;
    uint32_t named; /* The stamp of declarations that the code names, or else `live`. */
} Sweeper;

static IR_INLINE void mark(Sweeper *sweeper, IrInst *inst)
{
    bool is_ahead = (uintptr_t)inst->block - (uintptr_t)sweeper->ahead <= 2 * sizeof(IrBlock);
    if (IR_RARELY(!is_ahead || inst->stamp == sweeper->passed) && inst->stamp != sweeper->live)
        ir_push(sweeper->module->scratch, sweeper->pending, inst);
    inst->stamp = sweeper->live;
}

static IR_INLINE void mark_operands(Sweeper *sweeper, const IrInst *inst)
{
    if (inst->type != &ir_no_type)
        mark(sweeper, inst->type);
    ir_foreach_id (inst, i) {
        IrInst *operand = ir_arg(inst, i);
        if (inst->op != IR_DEBUG || !ir_is_described_only(inst, operand))
            mark(sweeper, operand);
    }
    if (sweeper->module->has_notes_with_ids)
        ir_foreach_annotation (inst, note)
            ir_foreach_note_id (note, i)
                mark(sweeper, ir_note_arg(note, i));
}

static IR_NO_INLINE void mark_location(Sweeper *sweeper, const IrInst *inst)
{
    sweeper->location = inst->location;
    const IrLocation *location = &sweeper->module->locations.items[inst->location];
    IrInst *parts[] = {location->line, location->debug_line, location->debug_scope};
    for (unsigned i = 0; i < IR_LENGTH(parts); i++)
        if (parts[i])
            mark(sweeper, parts[i]);
}

static IR_INLINE void mark_uses(Sweeper *sweeper, const IrInst *inst)
{
    mark_operands(sweeper, inst);
    if (inst->location != sweeper->location)
        mark_location(sweeper, inst);
}

static void mark_list(Sweeper *sweeper, const IrBlock *list)
{
    ir_foreach_inst (list, inst) {
        inst->stamp = sweeper->live;
        mark_uses(sweeper, inst);
    }
}

static bool is_root(const IrInst *inst, unsigned features, PassPreserve preserve)
{
    if (inst->op == SpvOpTypeForwardPointer)
        return false;
    bool is_variable = ir_is_variable(inst);
    unsigned kind = is_variable                           ? PASS_SWEEP_VARIABLES
                    : ir_effects(inst) & IR_DECLARES_TYPE ? PASS_SWEEP_TYPES
                                                          : PASS_SWEEP_CONSTANTS;
    if (is_variable && features & PASS_SWEEP_ONLY_PRIVATE &&
        ir_storage(inst) != SpvStorageClassPrivate)
        return true;
    if (!(features & kind) || !ir_opcode_info(inst->op)->has_result)
        return true;
    if (!(inst->flags & IR_DECORATED))
        return false;
    if (is_variable)
        return ir_is_exported(inst) ||
               (preserve.bindings && (ir_decoration(inst, SpvDecorationBinding) ||
                                      ir_decoration(inst, SpvDecorationDescriptorSet)));
    return ir_built_in(inst) == SpvBuiltInWorkgroupSize ||
           (preserve.spec_constants && ir_decoration(inst, SpvDecorationSpecId));
}

static bool sweeps_descriptions(const IrModule *module, unsigned features)
{
    return ir_has_debug_info(module) && features == PASS_SWEEP_ALL;
}

/* Of a type, a function, a scope or a variable: it matters only if something refers to it. */
static bool is_description(const IrInst *inst)
{
    uint32_t number = inst->op == IR_DEBUG ? ir_word(inst, 1) : UINT32_MAX;
    return (number <= IR_DEBUG_NUMBER(Expression) && number != IR_DEBUG_NUMBER(CompilationUnit)) ||
           number == IR_DEBUG_NUMBER(TypeMatrix);
}

static bool describes_live_global(const Sweeper *sweeper, const IrInst *inst)
{
    enum { VARIABLE = 9 };
    return ir_is_debug(inst, IR_DEBUG_NUMBER(GlobalVariable)) && inst->count > VARIABLE &&
           ir_is_ref(inst, VARIABLE) && ir_arg(inst, VARIABLE)->op != IR_DEBUG &&
           ir_arg(inst, VARIABLE)->stamp == sweeper->live;
}

/* Listing takes their stamps from what is live, and they get them back here. */
static void mark_code(Sweeper *sweeper, IrFunction *function)
{
    function->search = sweeper->live;
    if (function->is_leaf && sweeper->features == PASS_SWEEP_FUNCTIONS &&
        !ir_has_debug_info(sweeper->module))
        return;
    const IrUseLists *lists = ir_uses_of(sweeper->uses, function);
    if (lists->stamp_of_others)
        sweeper->named = lists->stamp_of_others;
    ir_foreach (lists->others, inst)
        mark(sweeper, inst);
    ir_foreach (lists->variables, variable)
        mark(sweeper, variable);
    ir_foreach (lists->functions, callee)
        if (((IrFunction *)callee)->search == sweeper->live)
            callee->stamp = sweeper->live;
        else
            mark(sweeper, callee);
}

static void propagate(Sweeper *sweeper)
{
    while (sweeper->pending.count) {
        IrInst *inst = sweeper->pending.items[--sweeper->pending.count];
        mark_uses(sweeper, inst);
        if (inst->op == SpvOpFunction)
            mark_code(sweeper, (IrFunction *)inst);
    }
}

static bool is_marked(const Sweeper *sweeper, const IrInst *declaration)
{
    return declaration->stamp == sweeper->live || declaration->stamp == sweeper->named;
}

static void walk_declarations(Sweeper *sweeper, IrSection section)
{
    for (IrInst *inst = sweeper->module->sections[section].last; inst; inst = inst->prev) {
        if (is_marked(sweeper, inst) || is_root(inst, sweeper->features, sweeper->preserve)) {
            inst->stamp = sweeper->live;
            mark_uses(sweeper, inst);
            continue;
        }
        if (inst->op == SpvOpTypeForwardPointer)
            mark_location(sweeper, inst);
        inst->stamp = sweeper->passed;
        ir_push(sweeper->module->scratch, sweeper->passed_over, inst);
    }
}

static void walk_tables(Sweeper *sweeper)
{
    ir_foreach (sweeper->module->tables, table) {
        if (!is_marked(sweeper, table)) {
            walk_declarations(sweeper, IR_TABLES);
            return;
        }
        mark(sweeper, table->type);
    }
    ir_foreach (sweeper->module->table_operands, operand)
        mark(sweeper, operand);
}

static void remove_if_dead(const Sweeper *sweeper, IrInst *inst)
{
    if ((inst->op == SpvOpTypeForwardPointer ? ir_arg(inst, 0) : inst)->stamp == sweeper->live)
        return;
    ir_remove(inst);
    sweeper->module->edits++;
}

static void mark_reachable(Sweeper *sweeper)
{
    unsigned features = sweeper->features;
    IrModule *module = sweeper->module;
    for (IrSection section = 0; section < IR_SECTION_COUNT; section++)
        if ((section < IR_FIXED || section > IR_DEBUG_INFO) && section != IR_SOURCES)
            mark_list(sweeper, &module->sections[section]);
    ir_foreach_inst (&module->sections[IR_SOURCES], inst)
        if (inst->op != SpvOpString || !sweeps_descriptions(module, features))
            mark(sweeper, inst);
    ir_foreach_inst (&module->sections[IR_DEBUG_INFO], inst)
        if (!is_description(inst) || !sweeps_descriptions(module, features))
            mark(sweeper, inst);
    ir_foreach (module->functions, function)
        if (!(features & PASS_SWEEP_FUNCTIONS) || ir_is_exported(&function->inst))
            mark(sweeper, &function->inst);
    propagate(sweeper);
    walk_declarations(sweeper, IR_GLOBALS);
    walk_tables(sweeper);
    walk_declarations(sweeper, IR_FIXED);
    static const IrBlock NOWHERE[3];
    sweeper->ahead = NOWHERE;
    propagate(sweeper);
    ir_foreach_inst (&module->sections[IR_DEBUG_INFO], inst)
        if (describes_live_global(sweeper, inst))
            mark(sweeper, inst);
    propagate(sweeper);
}

static IrInst *debug_info_none(IrModule *module, const IrInst *user, IrInst **none)
{
    if (!*none || ir_arg(*none, 0) != ir_arg(user, 0)) {
        IrBlock *section = &module->sections[IR_DEBUG_INFO];
        *none = ir_make_inst(module, IR_DEBUG, user->type,
                             IR_ARGS(user->args[0], {.word = IR_DEBUG_NUMBER(InfoNone)}));
        (*none)->id_mask = 1;
        ir_insert(section, section->first, *none);
    }
    return *none;
}

static void forget_what_is_gone(Sweeper *sweeper, IrBlock *list, IrInst **none)
{
    ir_foreach_inst (list, inst) {
        for (unsigned i = 0; inst->op == IR_DEBUG && inst->block && i < inst->count; i++) {
            if (!ir_is_ref(inst, i) || !ir_is_described_only(inst, ir_arg(inst, i)) ||
                ir_arg(inst, i)->stamp == sweeper->live)
                continue;
            const IrInst *gone = ir_arg(inst, i);
            sweeper->module->edits++;
            bool is_length = gone->type->op == SpvOpTypeInt && gone->op != SpvOpFunction;
            if (list->function)
                ir_forget(sweeper->module, inst);
            else if (is_length) /* It must be a number; zero is unknown. */
                inst->args[i].ref = ir_uint_constant(sweeper->module, 0);
            else
                inst->args[i].ref = debug_info_none(sweeper->module, inst, none);
        }
    }
}

void pass_sweep_by(IrUses uses, unsigned features, PassPreserve preserve)
{
    IrModule *module = uses.module;
    ir_update_stale_cfgs(module);
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Sweeper sweeper = {.module = module,
                       .features = features,
                       .preserve = preserve,
                       .uses = uses,
                       .ahead = &module->sections[IR_FIXED],
                       .live = ir_new_stamp(module),
                       .passed = ir_new_stamp(module)};
    sweeper.named = sweeper.live;
    if (features & PASS_SWEEP_INTERFACES)
        pass_trim_interfaces_by(sweeper.uses, preserve);
    mark_reachable(&sweeper);
    ir_foreach (sweeper.passed_over, inst)
        remove_if_dead(&sweeper, inst);
    ir_foreach_inst (&module->sections[IR_SOURCES], inst)
        remove_if_dead(&sweeper, inst);
    ir_foreach_inst (&module->sections[IR_DEBUG_INFO], inst)
        remove_if_dead(&sweeper, inst);
    uint32_t kept = 0;
    ir_foreach (module->functions, function)
        if (function->inst.stamp == sweeper.live)
            module->functions.items[kept++] = function;
    module->edits += module->functions.count - kept;
    if (kept < module->functions.count && ir_require_code(module))
        module->functions.count = kept;
    if (ir_has_debug_info(module)) {
        IrInst *none = nullptr;
        ir_foreach_list (module, list)
            forget_what_is_gone(&sweeper, list, &none);
    }
    ir_arena_release(module->scratch, mark);
}

void pass_sweep(IrModule *module, unsigned features, PassPreserve preserve)
{
    pass_sweep_by(ir_start_uses(module), features, preserve);
}
