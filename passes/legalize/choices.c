/* Replaces each choice among resources by a pick.
 *
 * A group is mirrored by integer phis and selects that carry the number of the candidate, and by
 * more that carry its run-time indices. Loops need nothing special. */
#include "ir/cfg.h"
#include "ir/edges.h"
#include "ir/memory.h"
#include "passes/legalize/groups.h"

enum { MAX_CANDIDATES = 16000, MAX_UNSHARED_MIRRORS = 4096 };

/* Where a candidate enters its group. */
typedef struct {
    const Choice *choice;
    unsigned operand;
} Input;

typedef struct {
    IrInst *shape;
    uint32_t number;
    IR_VECTOR(Input) inputs;
} Candidate;

/* A phi or select for each member of the group. A candidate with mirrors of its own keeps indices
 * that are as uniform as they were. In a large group that would take members times candidates, so
 * there they share mirrors: only one candidate is chosen at a time. */
typedef struct {
    IrInst *type, **insts;
    const Candidate *last_user;
} Mirror;

typedef struct {
    IrModule *module;
    IrFunction *function;
    Groups groups;
    IrUniformity uniformity; /* Found when it is first needed. */
    /* The group at hand. */
    Choices members, used;
    IrValueTable shapes;
    IR_VECTOR(Candidate *) candidates;
    bool shares_mirrors;
    IR_VECTOR(Mirror *) mirrors; /* The shared ones. */
} Chooser;

static bool is_everywhere(const IrInst *value)
{
    return ir_is_global(value) || value->op == SpvOpVariable || value->op == SpvOpFunctionParameter;
}

/* Equal derivations from the same values share one shape, which is a copy in no block. */
static IrInst *shape_of(Chooser *chooser, IrInst *value, unsigned depth)
{
    if (!is_derived(value))
        return value;
    if (depth == MAX_DERIVATION_DEPTH)
        fail_to_repair(chooser->module, value, "it is derived in too many steps");
    IrInst *shape = ir_copy_inst(chooser->module, value);
    ir_foreach_id (shape, i)
        shape->args[i].ref = shape_of(chooser, ir_arg(shape, i), depth + 1);
    IrInst **slot = ir_values_slot(&chooser->shapes, shape);
    if (!*slot)
        *slot = shape;
    (*slot)->flags |= value->flags & IR_NON_UNIFORM;
    return *slot;
}

static Candidate *candidate_of(Chooser *chooser, IrInst *input)
{
    IrArena *scratch = chooser->module->scratch;
    IrInst key = {.op = SpvOpNop, .count = 1, .args = &(IrOperand){shape_of(chooser, input, 0)}};
    IrInst **slot = ir_values_slot(&chooser->shapes, &key);
    if (!*slot) {
        Candidate *candidate = ir_new(scratch, Candidate, 1);
        *candidate = (Candidate){.shape = key.args[0].ref, .number = chooser->candidates.count};
        ir_push(scratch, chooser->candidates, candidate);
        *slot = ir_make_inst(chooser->module, SpvOpNop, nullptr, 1, key.args);
        (*slot)->data = candidate;
    }
    return (*slot)->data;
}

static void find_candidates(Chooser *chooser)
{
    IrModule *module = chooser->module;
    ir_foreach (chooser->members, choice) {
        foreach_input (choice, i) {
            IrInst *input = ir_arg(choice->inst, i);
            if (choice_of(&chooser->groups, input) || is_absent(input))
                continue;
            if (!is_derived(input) && !is_everywhere(input))
                fail_to_repair(module, choice->inst,
                               "it is chosen at run time, and one candidate has no known source");
            Candidate *candidate = candidate_of(chooser, input);
            if (candidate->number >= MAX_CANDIDATES)
                fail_to_repair(module, choice->inst, "it has over 16,000 candidates");
            ir_push(module->scratch, candidate->inputs, (Input){choice, i});
        }
    }
}

static bool reaches(const Candidate *candidate, const Choice *choice)
{
    return choice->candidates[candidate->number / 64] >> candidate->number % 64 & 1;
}

static bool flow_into(const Chooser *chooser, Choice *choice, const Choice *input)
{
    bool changed = input->is_carried > choice->is_carried || input->diverges > choice->diverges;
    choice->is_carried |= input->is_carried;
    choice->diverges |= input->diverges;
    for (uint32_t word = 0; word <= chooser->candidates.count / 64; word++) {
        changed |= (input->candidates[word] & ~choice->candidates[word]) != 0;
        choice->candidates[word] |= input->candidates[word];
    }
    return changed;
}

static void describe_members(Chooser *chooser)
{
    uint32_t index = 0;
    ir_foreach (chooser->members, choice) {
        const IrBlock *block = choice->inst->block;
        choice->index = index++;
        choice->candidates =
            ir_new(chooser->module->scratch, uint64_t, chooser->candidates.count / 64 + 1);
        choice->is_carried =
            choice->inst->op == SpvOpPhi &&
            (block->continue_target || (block->merge_of && block->merge_of->continue_target));
        if ((choice->is_carried || chooser->shares_mirrors) && !chooser->uniformity.count)
            chooser->uniformity = ir_find_uniformity(chooser->module, chooser->function);
    }
    if (!chooser->uniformity.count)
        return;
    ir_foreach (chooser->members, choice)
        choice->diverges = choice->inst->op == SpvOpPhi
                               ? ir_joins_divergent_paths(chooser->uniformity, choice->inst->block)
                               : ir_may_diverge(chooser->uniformity, ir_condition(choice->inst));
}

static void spread_candidates(Chooser *chooser)
{
    ir_foreach (chooser->candidates, candidate) {
        uint32_t number = candidate->number;
        ir_foreach (candidate->inputs, input)
            input.choice->candidates[number / 64] |= (uint64_t)1 << number % 64;
    }
    for (bool changed = true; changed;) {
        changed = false;
        ir_foreach (chooser->members, choice) {
            foreach_input (choice, i) {
                const Choice *input = choice_of(&chooser->groups, ir_arg(choice->inst, i));
                changed |= input && flow_into(chooser, choice, input);
            }
        }
    }
}

/* It yields an undefined value for each candidate, until `carry` gives one. */
static Mirror *new_mirror(const Chooser *chooser, IrInst *type)
{
    IrModule *module = chooser->module;
    Mirror *mirror = ir_new(module->scratch, Mirror, 1);
    *mirror = (Mirror){type, ir_new(module->scratch, IrInst *, chooser->members.count), nullptr};
    ir_foreach (chooser->members, choice) {
        IrInst *inst = choice->inst;
        IrInst *copy = ir_make_inst(module, inst->op, type, inst->count, inst->args);
        copy->location = inst->location;
        ir_insert(inst->block, inst, copy);
        mirror->insts[choice->index] = copy;
    }
    ir_foreach (chooser->members, choice) {
        IrInst *copy = mirror->insts[choice->index];
        foreach_input (choice, i) {
            const Choice *input = choice_of(&chooser->groups, ir_arg(choice->inst, i));
            copy->args[i].ref = input ? mirror->insts[input->index] : ir_undef(module, type);
        }
        if (copy->op == SpvOpSelect && ir_is_vector(type) && module->version < IR_VERSION_1_4) {
            IrBuilder builder = ir_builder_before(module, copy);
            copy->args[0].ref = ir_build_splat(&builder, ir_condition(copy), ir_lane_count(type));
        }
    }
    return mirror;
}

static void carry(Mirror *mirror, const Candidate *candidate, IrInst *value)
{
    ir_foreach (candidate->inputs, input)
        mirror->insts[input.choice->index]->args[input.operand].ref = value;
    mirror->last_user = candidate;
}

static Mirror *mirror_value(Chooser *chooser, const Candidate *candidate, IrInst *value)
{
    Mirror *found = nullptr;
    ir_foreach (chooser->mirrors, mirror)
        if (!found && mirror->type == value->type && mirror->last_user != candidate)
            found = mirror;
    if (!found) {
        found = new_mirror(chooser, value->type);
        /* A mirror of resources is a new group, whose candidates must not mix. */
        if (chooser->shares_mirrors && !(value->type->flags & IR_OPAQUE))
            ir_push(chooser->module->scratch, chooser->mirrors, found);
    }
    carry(found, candidate, value);
    return found;
}

static IrInst *emit_before_pick(const Chooser *chooser, const Choice *choice, IrInst *inst)
{
    IrBuilder builder = ir_builder_before(chooser->module, choice->pick);
    builder.folds = 0;
    return ir_emit(&builder, inst);
}

/* An index that was uniform where it was used is not, once invocations keep it from different
 * iterations or share its mirror. If declaring that would need a new device feature, it is made
 * uniform again. */
static void mend_uniformity(const Chooser *chooser, const Choice *choice, const IrInst *shape,
                            IrInst *chain, unsigned operand)
{
    const IrInst *original = ir_arg(shape, operand);
    chain->flags |= original->flags & IR_NON_UNIFORM;
    IrInst *index = ir_arg(chain, operand);
    bool is_mirrored = index != original && !is_derived(original);
    if (chain->flags & IR_NON_UNIFORM || !is_mirrored || !choice->diverges ||
        !(chooser->shares_mirrors || (choice->is_carried && original->block->loop)))
        return;
    if (may_index_non_uniformly(chooser->module, shape)) {
        chain->flags |= IR_NON_UNIFORM;
        return;
    }
    chain->args[operand].ref = emit_before_pick(
        chooser, choice, ir_make_inst(chooser->module, IR_PICK, index->type, IR_ARGS({index})));
}

/* These return, for each used member that the candidate reaches, a value as it is there. */

static IrInst **rebuild_value(Chooser *chooser, const Candidate *candidate, IrInst *value)
{
    IrInst **values = ir_new(chooser->module->scratch, IrInst *, chooser->used.count);
    const Mirror *mirror = nullptr;
    for (uint32_t k = 0; k < chooser->used.count; k++) {
        const Choice *choice = chooser->used.items[k];
        if (!reaches(candidate, choice))
            continue;
        values[k] = value;
        if (is_everywhere(value) ||
            (!value->block->loop && ir_dominates(value->block, choice->inst->block)))
            continue;
        mirror = mirror ? mirror : mirror_value(chooser, candidate, value);
        values[k] = mirror->insts[choice->index];
    }
    return values;
}

static IrInst **rebuild(Chooser *chooser, const Candidate *candidate, IrInst *shape)
{
    if (!is_derived(shape))
        return rebuild_value(chooser, candidate, shape);
    IrInst **values = ir_new(chooser->module->scratch, IrInst *, chooser->used.count);
    for (uint32_t k = 0; k < chooser->used.count; k++)
        if (reaches(candidate, chooser->used.items[k]))
            values[k] = copy_as_candidate(chooser->module, shape);
    ir_foreach_id (shape, i) {
        IrInst **operands = rebuild(chooser, candidate, ir_arg(shape, i));
        for (uint32_t k = 0; k < chooser->used.count; k++) {
            if (!values[k])
                continue;
            values[k]->args[i].ref = operands[k];
            if (is_descriptor_index(shape, i))
                mend_uniformity(chooser, chooser->used.items[k], shape, values[k], i);
        }
    }
    for (uint32_t k = 0; k < chooser->used.count; k++)
        if (values[k])
            emit_before_pick(chooser, chooser->used.items[k], values[k]);
    return values;
}

static void add_pick(Chooser *chooser, Choice *choice, IrInst *tag)
{
    IrInst *inst = choice->inst;
    IrInst *pick = ir_new_inst(chooser->module, IR_PICK, inst->type, 1 + chooser->candidates.count);
    IrInst *undefined = ir_undef(chooser->module, inst->type);
    pick->args[0].ref = tag;
    for (unsigned i = 1; i < pick->count; i++)
        pick->args[i].ref = undefined;
    pick->location = inst->location;
    ir_insert(inst->block, inst->op == SpvOpPhi ? ir_first_after_phis(inst->block) : inst->next,
              pick);
    choice->pick = pick;
    ir_push(chooser->module->scratch, chooser->used, choice);
}

static void replace_group(Chooser *chooser)
{
    IrModule *module = chooser->module;
    ir_values_start(&chooser->shapes, module->scratch, 0);
    chooser->candidates.count = chooser->used.count = chooser->mirrors.count = 0;
    find_candidates(chooser);
    chooser->shares_mirrors =
        (uint64_t)chooser->members.count * chooser->candidates.count > MAX_UNSHARED_MIRRORS;
    describe_members(chooser);
    spread_candidates(chooser);
    Mirror *tags = new_mirror(chooser, ir_uint_type(module));
    ir_foreach (chooser->members, choice)
        if (choice->is_used && chooser->candidates.count)
            add_pick(chooser, choice, tags->insts[choice->index]);
    ir_foreach (chooser->candidates, candidate) {
        carry(tags, candidate, ir_uint_constant(module, candidate->number));
        IrInst **values = rebuild(chooser, candidate, candidate->shape);
        for (uint32_t k = 0; k < chooser->used.count; k++)
            if (values[k])
                chooser->used.items[k]->pick->args[1 + candidate->number].ref = values[k];
    }
    ir_foreach (chooser->members, choice)
        ir_replace(choice->inst,
                   choice->pick ? choice->pick : ir_undef(module, choice->inst->type));
}

bool replace_choices(IrModule *module, IrFunction *function)
{
    ir_update_cfg(module, function);
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Chooser chooser = {
        .module = module, .function = function, .groups = find_groups(module, function)};
    bool changed = false;
    ir_foreach (chooser.groups.all, choice) {
        if (choice->leader != choice || group_is_legal(&chooser.groups, choice))
            continue;
        chooser.members = choice->members;
        replace_group(&chooser);
        changed = true;
    }
    ir_arena_release(module->scratch, mark);
    return changed;
}
