/* One walk in structured order that folds instructions, merges equal values, forwards loads and
 * follows constant branches. Blocks that no live edge reaches are not visited. */
#include "ir/cfg.h"
#include "ir/debug.h"
#include "ir/edges.h"
#include "passes/simplify/dependents.h"
#include "passes/simplify/loads.h"

enum { MAX_CONDITION_DEPTH = 32 };

typedef struct {
    IrBuilder builder;
    IrValueTable values;
    Loads loads;
    unsigned features;
    uint32_t reached;  /* The stamp of labels. */
    uint32_t folded;   /* The stamp of terminators that have lost targets. */
    uint32_t branched; /* The stamp of conditions; `map` is a branch that tested it. */
    bool wants_another_run;
} Simplifier;

static bool edge_is_live(const Simplifier *simplifier, const IrInst *edge, const IrBlock *target)
{
    const IrBlock *source = edge->block;
    if (source->is_dead)
        return false;
    if (source->label.stamp != simplifier->reached)
        return source->order >= target->order;
    return edge->stamp != simplifier->folded || ir_branches_to(edge, target);
}

static IrInst *only_value(const Simplifier *simplifier, IrInst *phi)
{
    IrInst *only = nullptr;
    bool has_undefined = false, is_mixed = false;
    for (unsigned i = 0; i < ir_phi_count(phi); i++) {
        IrInst *value = ir_phi_value(phi, i);
        if (value == phi || !edge_is_live(simplifier, ir_phi_edge(phi, i), phi->block))
            continue;
        if (value->op == SpvOpUndef) {
            has_undefined = true;
        } else {
            is_mixed |= only && only != value;
            only = value;
        }
    }
    if (!only)
        return ir_undef(simplifier->builder.module, phi->type);
    if (is_mixed || (has_undefined && !ir_is_global(only) &&
                     (only->block == phi->block || !ir_dominates(only->block, phi->block))))
        return nullptr;
    return only;
}

static bool simplify_phi(Simplifier *simplifier, IrInst *phi)
{
    phi->is_fresh = !ir_is_scalar(ir_lane_type(phi->type)); /* Extracts look through it. */
    IrInst *value = only_value(simplifier, phi);
    if (!value && simplifier->builder.values) {
        IrInst **slot = ir_values_slot(&simplifier->values, phi);
        if (*slot && *slot != phi && (*slot)->block == phi->block && (*slot)->flags == phi->flags)
            value = *slot;
        else
            *slot = phi;
    }
    if (value) {
        ir_replace(phi, value);
        simplifier->builder.module->edits++;
    }
    return value;
}

/* Inside an arm of a branch, its condition is known. */
static void use_known_condition(Simplifier *simplifier, IrInst *inst)
{
    IrInst *condition = ir_condition(inst);
    if (condition->stamp == simplifier->branched && condition->map->op == SpvOpBranchConditional) {
        const IrInst *branch = condition->map;
        for (unsigned side = 1; side < 3; side++) {
            const IrBlock *arm = ir_target(branch, side);
            if (arm->edge_count == 1 && ir_target(branch, 3 - side) != arm &&
                ir_dominates(arm, inst->block)) {
                ir_set_arg(inst, 0,
                           ir_constant(simplifier->builder.module, condition->type, side == 1));
                return;
            }
        }
    }
    if (inst->op == SpvOpBranchConditional) {
        condition->stamp = simplifier->branched;
        condition->map = inst;
    }
}

static void drop_negation(IrInst *branch)
{
    if (ir_condition(branch)->op != SpvOpLogicalNot)
        return;
    branch->args[0].ref = ir_arg(ir_condition(branch), 0);
    branch->block->function->cfg = IR_CFG_STALE; /* The order of blocks follows that of targets. */
    /* The targets, and the weights if there are any. */
    for (unsigned i = 1; i + 1 < branch->count; i += 2) {
        IrOperand first = branch->args[i];
        branch->args[i] = branch->args[i + 1];
        branch->args[i + 1] = first;
    }
}

static IrBlock *only_target(const IrInst *terminator)
{
    uint64_t bits;
    if (!ir_scalar_bits(ir_condition(terminator), &bits)) {
        ir_foreach_target (terminator, i)
            if (ir_target(terminator, i) != ir_target(terminator, 1))
                return nullptr;
        return ir_target(terminator, 1);
    }
    if (terminator->op == SpvOpBranchConditional)
        return ir_target(terminator, bits ? 1 : 2);
    uint64_t mask = ir_width_mask(ir_bit_width(ir_condition(terminator)->type));
    for (unsigned i = 2; i < terminator->count; i += 2)
        if ((terminator->args[i].word & mask) == bits)
            return ir_target(terminator, i + 1);
    return ir_target(terminator, 1);
}

/* Returns whether the value is a constant now. It gives up at the first operand that is none. */
static bool compute(IrModule *module, IrInst *value, unsigned depth)
{
    if (ir_is_global(value))
        return ir_is_constant(value);
    if (!depth || !(ir_effects(value) & (IR_LANEWISE | IR_SPECULATABLE)))
        return false;
    ir_foreach_id (value, i)
        if (!compute(module, ir_arg(value, i), depth - 1))
            return false;
    return ir_is_constant(ir_simplify(&(IrBuilder){module, .folds = IR_FOLD_CONSTANTS}, value));
}

static void simplify_terminator(Simplifier *simplifier, IrInst *last)
{
    if (last->op == SpvOpBranchConditional && simplifier->features & IR_FOLD_ALGEBRA) {
        drop_negation(last);
        use_known_condition(simplifier, last);
    }
    if ((last->op == SpvOpBranchConditional || last->op == SpvOpSwitch) &&
        simplifier->features & PASS_FOLD_BRANCHES) {
        if (simplifier->features & PASS_FOLD_CONDITIONS)
            compute(simplifier->builder.module, ir_condition(last), MAX_CONDITION_DEPTH);
        IrBlock *target = only_target(last);
        if (target && ir_fold_branch(simplifier->builder.module, last->block, target)) {
            last->stamp = simplifier->folded;
            simplifier->builder.module->edits++;
        }
    }
    ir_foreach_target (last, i)
        last->args[i].ref->stamp = simplifier->reached;
}

/* Inlining can leave a declaration on what is no longer a variable. */
static void check_debug_declaration(IrInst *inst)
{
    if (ir_is_debug_declare(inst) && ir_arg(inst, IR_DEBUG_SUBJECT)->op != SpvOpVariable &&
        ir_arg(inst, IR_DEBUG_SUBJECT)->op != SpvOpFunctionParameter)
        ir_remove(inst);
}

static IR_INLINE void simplify_inst(Simplifier *simplifier, IrInst *inst, bool changes_values,
                                    bool tracks_memory)
{
    unsigned effects = ir_effects(inst);
    if (inst->op == SpvOpPhi) {
        simplify_phi(simplifier, inst);
    } else if (effects & IR_REMOVABLE) {
        if (inst->op == SpvOpSelect && simplifier->features & IR_FOLD_ALGEBRA)
            use_known_condition(simplifier, inst);
        if ((!changes_values || ir_simplify(&simplifier->builder, inst) == inst) &&
            inst->op == SpvOpLoad && tracks_memory)
            loads_visit(&simplifier->loads, inst);
    } else if (effects & IR_TERMINATOR) {
        simplify_terminator(simplifier, inst);
    } else if (inst->op == IR_DEBUG) {
        check_debug_declaration(inst);
    } else if (tracks_memory) {
        loads_visit(&simplifier->loads, inst);
    }
}

static void simplify_what_is_awake(Simplifier *simplifier, IrBlock *block, uint32_t stamp)
{
    ir_foreach_inst (block, inst) {
        if (inst->folds_tried > AWAKE)
            continue;
        IrInst *const *dependents = dependents_of(inst, stamp);
        simplify_inst(simplifier, inst, true, false);
        if (inst->is_fresh)
            wake(dependents);
    }
}

static void simplify_block(Simplifier *simplifier, IrBlock *block)
{
    bool tracks_memory = simplifier->features & PASS_FORWARD_LOADS;
    bool changes_values = simplifier->builder.folds || simplifier->builder.values;
    if (!changes_values && !tracks_memory) {
        ir_foreach_phi (block, phi)
            simplify_phi(simplifier, phi);
        simplify_terminator(simplifier, block->last);
        return;
    }
    if (tracks_memory)
        loads_enter_block(&simplifier->loads, block, simplifier->features & PASS_MERGE_IN_BLOCK);
    ir_foreach_inst (block, inst)
        simplify_inst(simplifier, inst, changes_values, tracks_memory);
}

/* A loop's phis were seen before its body, which may since have shown that they never change. */
static void revisit_loops(Simplifier *simplifier, IrFunction *function)
{
    for (uint32_t i = function->blocks.count; i--;) {
        IrBlock *block = function->blocks.items[i];
        if (block->loop != block || block->label.stamp != simplifier->reached)
            continue;
        IrBlock *latch = block->edges[block->edge_count - 1]->block;
        latch->is_dead |= latch->label.stamp != simplifier->reached;
        ir_foreach_phi (block, phi)
            simplifier->wants_another_run |= simplify_phi(simplifier, phi);
    }
}

bool pass_simplify(IrModule *module, IrFunction *function, unsigned features)
{
    ir_update_cfg(module, function);
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Simplifier simplifier = {.builder = {.module = module, .folds = features & IR_FOLD_ALL},
                             .features = features,
                             .reached = ir_new_stamp(module),
                             .folded = ir_new_stamp(module),
                             .branched = ir_new_stamp(module)};
    if (features & PASS_MERGE_VALUES) {
        ir_values_start(&simplifier.values, module->scratch,
                        function->value_count > 4 * function->blocks.count
                            ? function->value_count
                            : 4 * function->blocks.count);
        simplifier.builder.values = &simplifier.values;
        simplifier.builder.merges_in_block_only = features & PASS_MERGE_IN_BLOCK;
    }
    if (features & PASS_FORWARD_LOADS)
        loads_start(&simplifier.loads, module, function, features & PASS_FORWARD_ONLY_LOCALS);
    function->entry->label.stamp = simplifier.reached;
    ir_foreach_block (function, block) {
        if (block->label.stamp != simplifier.reached)
            continue;
        if (function->dependents_stamp)
            simplify_what_is_awake(&simplifier, block, function->dependents_stamp);
        else
            simplify_block(&simplifier, block);
    }
    function->dependents_stamp = 0;
    revisit_loops(&simplifier, function);
    if (features & PASS_MERGE_VALUES)
        function->value_count = simplifier.values.count;
    ir_arena_release(module->scratch, mark);
    return simplifier.wants_another_run;
}
