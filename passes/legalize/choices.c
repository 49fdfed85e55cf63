/* Replaces each choice among resources by a pick.
 *
 * Choices that feed one another form a group, and its other inputs are its candidates. The group
 * is mirrored by integer phis and selects that carry the number of the candidate, and once more
 * for each run-time index of a candidate. Loops need nothing special. */
#include "ir/cfg.h"
#include "ir/edges.h"
#include "ir/memory.h"
#include "passes/legalize/legalize.h"

enum { MAX_DERIVATION_DEPTH = 32, MAX_CANDIDATES = 16000 };

typedef struct Choice Choice;
typedef IR_VECTOR(Choice *) Choices;

struct Choice {
    IrInst *inst;
    Choice *leader;       /* Of its group, by union and find. */
    Choices members;      /* If it is the leader. */
    uint64_t *candidates; /* The set of those that can reach it. */
    IrInst *tag, *mirror, *pick;
    bool is_used;    /* By something other than a choice. */
    bool is_carried; /* It may hold a candidate from an earlier iteration of a loop. */
};

typedef struct {
    IrModule *module;
    IrFunction *function;
    uint32_t stamp; /* On choices; `data` is the Choice. */
    Choices all;
    /* The group at hand. */
    Choices members, used;
    IrValueTable shapes;
    IrInstVector candidates; /* Shapes. */
    IrUniformity uniformity;
} Chooser;

static Choice *choice_of(const Chooser *chooser, const IrInst *value)
{
    return value->stamp == chooser->stamp ? value->data : NULL;
}

#define foreach_input(choice, index)                                                               \
    for (unsigned index = (choice)->inst->op != SpvOpPhi; index < (choice)->inst->count;           \
         index += 1 + ((choice)->inst->op == SpvOpPhi))

static Choice *leader_of(Choice *choice)
{
    while (choice->leader != choice)
        choice = choice->leader = choice->leader->leader;
    return choice;
}

static void find_groups(Chooser *chooser)
{
    IrArena *scratch = chooser->module->scratch;
    ir_foreach_in_function (chooser->function, inst) {
        if ((inst->op != SpvOpPhi && inst->op != SpvOpSelect) || !(inst->type->flags & IR_OPAQUE) ||
            ir_is_aggregate(inst->type))
            continue;
        Choice *choice = ir_new(scratch, Choice, 1);
        *choice = (Choice){.inst = inst, .leader = choice};
        inst->stamp = chooser->stamp;
        inst->data = choice;
        ir_push(scratch, chooser->all, choice);
    }
    ir_foreach_in_function (chooser->function, inst) {
        Choice *user = choice_of(chooser, inst);
        ir_foreach_id (inst, i) {
            Choice *input = choice_of(chooser, ir_arg(inst, i));
            if (input && user)
                leader_of(input)->leader = leader_of(user);
            else if (input)
                input->is_used = true;
        }
    }
    ir_foreach (chooser->all, choice)
        ir_push(scratch, leader_of(choice)->members, choice);
}

static bool is_absent(const IrInst *input)
{
    return input->op == SpvOpUndef || input->op == SpvOpConstantNull;
}

static bool is_everywhere(const IrInst *value)
{
    return ir_is_global(value) || value->op == SpvOpVariable || value->op == SpvOpFunctionParameter;
}

static const IrInst *origin_of(const IrInst *value)
{
    for (unsigned i = 0; i < MAX_DERIVATION_DEPTH && is_derived(value) && value->op != IR_PICK &&
                         value->op != SpvOpConvertUToAccelerationStructureKHR;
         i++)
        value = ir_arg(value, 0);
    return value;
}

/* Variable pointers may stay, but not those to whole buffers: they need more than they seem to. */
static bool group_is_legal(const Chooser *chooser)
{
    const IrInst *first = chooser->members.items[0]->inst;
    if (!may_vary(chooser->module, first))
        return false;
    bool is_whole_buffer = false, has_pick = false;
    ir_foreach (chooser->members, choice) {
        foreach_input(choice, i)
        {
            const IrInst *input = ir_arg(choice->inst, i), *origin = origin_of(input);
            if (choice_of(chooser, input) || input->op == SpvOpUndef)
                continue;
            if (origin->op != SpvOpVariable && origin->op != IR_PICK && !choice_of(chooser, origin))
                return true;
            has_pick |= origin->op == IR_PICK;
            is_whole_buffer |= ir_storage(input) == SpvStorageClassStorageBuffer &&
                               (input->op == SpvOpVariable ||
                                (input->count == 2 && is_descriptor_index(input, 1)));
        }
    }
    return !is_whole_buffer && !has_pick;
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

static uint32_t candidate_number(Chooser *chooser, IrInst *input)
{
    IrInst key = {.op = SpvOpNop, .count = 1, .args = &(IrOperand){shape_of(chooser, input, 0)}};
    IrInst **slot = ir_values_slot(&chooser->shapes, &key);
    if (!*slot) {
        *slot = ir_make_inst(chooser->module, SpvOpNop, NULL, 1, key.args);
        (*slot)->number = chooser->candidates.count;
        ir_push(chooser->module->scratch, chooser->candidates, key.args[0].ref);
    }
    return (*slot)->number;
}

static bool has_candidate(const Choice *choice, uint32_t number)
{
    return choice->candidates[number / 64] >> number % 64 & 1;
}

static void number_candidates(Chooser *chooser)
{
    ir_foreach (chooser->members, choice) {
        foreach_input(choice, i)
        {
            IrInst *input = ir_arg(choice->inst, i);
            if (choice_of(chooser, input) || is_absent(input))
                continue;
            if (!is_derived(input) && !is_everywhere(input))
                fail_to_repair(chooser->module, choice->inst,
                               "it is chosen at run time, and one candidate has no known source");
            if (candidate_number(chooser, input) >= MAX_CANDIDATES)
                fail_to_repair(chooser->module, choice->inst, "it has over 16,000 candidates");
        }
    }
}

static bool flow_into(Chooser *chooser, Choice *choice, const Choice *input)
{
    bool changed = input->is_carried && !choice->is_carried;
    choice->is_carried |= input->is_carried;
    for (uint32_t word = 0; word <= chooser->candidates.count / 64; word++) {
        changed |= (input->candidates[word] & ~choice->candidates[word]) != 0;
        choice->candidates[word] |= input->candidates[word];
    }
    return changed;
}

static void spread_candidates(Chooser *chooser)
{
    ir_foreach (chooser->members, choice) {
        const IrBlock *block = choice->inst->block;
        choice->candidates =
            ir_new(chooser->module->scratch, uint64_t, chooser->candidates.count / 64 + 1);
        choice->is_carried =
            choice->inst->op == SpvOpPhi &&
            (block->continue_target || (block->merge_of && block->merge_of->continue_target));
        foreach_input(choice, i)
        {
            IrInst *input = ir_arg(choice->inst, i);
            if (!choice_of(chooser, input) && !is_absent(input)) {
                uint32_t number = candidate_number(chooser, input);
                choice->candidates[number / 64] |= (uint64_t)1 << number % 64;
            }
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        ir_foreach (chooser->members, choice)
            foreach_input(choice, i) if (choice_of(chooser, ir_arg(choice->inst, i))) changed |=
                flow_into(chooser, choice, choice_of(chooser, ir_arg(choice->inst, i)));
    }
}

/* Sets each member's `mirror` to a choice that yields `value` for the given candidate, or the
 * number of the candidate if `value` is NULL. */
static void mirror_group(Chooser *chooser, uint32_t candidate, IrInst *value)
{
    IrModule *module = chooser->module;
    IrInst *type = value ? value->type : ir_uint_type(module), *undefined = ir_undef(module, type);
    ir_foreach (chooser->members, choice) {
        choice->mirror = undefined;
        if (value && !has_candidate(choice, candidate))
            continue;
        choice->mirror =
            ir_make_inst(module, choice->inst->op, type, choice->inst->count, choice->inst->args);
        choice->mirror->location = choice->inst->location;
        choice->mirror->flags = value ? value->flags & IR_NON_UNIFORM : 0;
        ir_insert(choice->inst->block, choice->inst, choice->mirror);
    }
    ir_foreach (chooser->members, choice) {
        if (choice->mirror == undefined)
            continue;
        foreach_input(choice, i)
        {
            IrInst *input = ir_arg(choice->inst, i), *result = undefined;
            if (choice_of(chooser, input))
                result = choice_of(chooser, input)->mirror;
            else if (!is_absent(input) && !value)
                result = ir_uint_constant(module, candidate_number(chooser, input));
            else if (!is_absent(input) && candidate_number(chooser, input) == candidate)
                result = value;
            choice->mirror->args[i].ref = result;
        }
        if (choice->inst->op == SpvOpSelect && ir_is_vector(type) &&
            module->version < IR_VERSION_1_4) {
            IrBuilder builder = ir_builder_before(module, choice->mirror);
            choice->mirror->args[0].ref =
                ir_build_splat(&builder, ir_condition(choice->inst), ir_lane_count(type));
        }
    }
}

/* Just before a choice's pick. */
static IrBuilder builder_for(const Chooser *chooser, const Choice *choice)
{
    IrBuilder builder = ir_builder_before(chooser->module, choice->pick);
    builder.folds = 0;
    return builder;
}

/* An index that was uniform where it was used is not, once invocations keep it from different
 * iterations. Declaring it NonUniform would need a device feature, so it is made uniform again. */
static IrInst *keep_uniform(Chooser *chooser, const Choice *choice, IrInst *index)
{
    if (!choice->is_carried)
        return index;
    if (chooser->uniformity.count <= choice->tag->id)
        chooser->uniformity = ir_find_uniformity(chooser->module, chooser->function);
    if (!ir_may_diverge(chooser->uniformity, choice->tag))
        return index;
    IrBuilder builder = builder_for(chooser, choice);
    return ir_build(&builder, IR_PICK, index->type, IR_ARGS({index}));
}

/* Returns, for each used member that the candidate reaches, `shape` as it is there. */
static IrInst **rebuild(Chooser *chooser, uint32_t candidate, IrInst *shape, bool must_be_uniform)
{
    IrModule *module = chooser->module;
    IrInst **values = ir_new(module->scratch, IrInst *, chooser->used.count);
    bool is_copied = is_derived(shape), is_mirrored = false;
    for (uint32_t k = 0; k < chooser->used.count; k++) {
        const Choice *choice = chooser->used.items[k];
        if (!has_candidate(choice, candidate))
            continue;
        values[k] = is_copied ? ir_copy_inst(module, shape) : shape;
        if (is_copied || is_everywhere(shape) ||
            (!shape->block->loop && ir_dominates(shape->block, choice->inst->block)))
            continue;
        if (!is_mirrored)
            mirror_group(chooser, candidate, shape);
        is_mirrored = true;
        values[k] = must_be_uniform && shape->block->loop
                        ? keep_uniform(chooser, choice, choice->mirror)
                        : choice->mirror;
    }
    for (unsigned i = 0; is_copied && i < shape->count; i++) {
        if (!ir_is_ref(shape, i))
            continue;
        IrInst *operand = ir_arg(shape, i);
        bool is_uniform_index =
            is_descriptor_index(shape, i) && !((shape->flags | operand->flags) & IR_NON_UNIFORM);
        IrInst **operands = rebuild(chooser, candidate, operand, is_uniform_index);
        for (uint32_t k = 0; k < chooser->used.count; k++)
            if (values[k])
                values[k]->args[i].ref = operands[k];
    }
    for (uint32_t k = 0; is_copied && k < chooser->used.count; k++) {
        IrBuilder builder = builder_for(chooser, chooser->used.items[k]);
        if (values[k])
            ir_emit(&builder, values[k]);
    }
    return values;
}

static void add_pick(Chooser *chooser, Choice *choice)
{
    IrInst *inst = choice->inst;
    IrInst *pick = ir_new_inst(chooser->module, IR_PICK, inst->type, 1 + chooser->candidates.count);
    pick->args[0].ref = choice->tag;
    for (unsigned i = 1; i < pick->count; i++)
        pick->args[i].ref = ir_undef(chooser->module, inst->type);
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
    chooser->candidates.count = chooser->used.count = 0;
    number_candidates(chooser);
    spread_candidates(chooser);
    mirror_group(chooser, 0, NULL);
    ir_foreach (chooser->members, choice) {
        choice->tag = choice->mirror;
        if (choice->is_used && chooser->candidates.count)
            add_pick(chooser, choice);
    }
    for (uint32_t candidate = 0; candidate < chooser->candidates.count; candidate++) {
        IrInst **values = rebuild(chooser, candidate, chooser->candidates.items[candidate], false);
        for (uint32_t k = 0; k < chooser->used.count; k++)
            if (values[k])
                chooser->used.items[k]->pick->args[1 + candidate].ref = values[k];
    }
    ir_foreach (chooser->members, choice)
        ir_replace(choice->inst,
                   choice->pick ? choice->pick : ir_undef(module, choice->inst->type));
}

bool replace_choices(IrModule *module, IrFunction *function)
{
    ir_update_cfg(module, function);
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Chooser chooser = {.module = module, .function = function, .stamp = ir_new_stamp(module)};
    find_groups(&chooser);
    bool changed = false;
    ir_foreach (chooser.all, choice) {
        chooser.members = choice->members;
        if (choice->leader != choice || group_is_legal(&chooser))
            continue;
        replace_group(&chooser);
        changed = true;
    }
    ir_arena_release(module->scratch, mark);
    return changed;
}
