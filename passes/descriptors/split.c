/* Gives each element of an array or struct of resources a variable and a binding of its own.
 *
 *   binding 3: t[2];   =>   binding 3: "t[0]"; binding 4: "t[1]"; */
#include "ir/cfg.h"
#include "ir/memory.h"
#include "ir/notes.h"
#include "passes/descriptors/variables.h"

enum { MAX_GLOBALS = 65535 };

typedef struct {
    IrModule *module;
    unsigned features;
    /* On a split variable, and on a load of all of it. `data` is the vector of its parts. */
    uint32_t split;
    IrInstVector variables, loads;
    uint32_t part_count;
} Splitter;

static bool is_group(const IrInst *type)
{
    return type->op == SpvOpTypeStruct && !ir_decoration(type, SpvDecorationBlock) &&
           !ir_decoration(type, SpvDecorationBufferBlock) &&
           !ir_member_decoration(type, 0, SpvDecorationOffset);
}

/* Leaves in each type's `number` how many bindings it takes. */
static void count_bindings(IrModule *module)
{
    ir_foreach_inst (&module->sections[IR_GLOBALS], type) {
        uint64_t count = 1;
        if (type->op == SpvOpTypeArray && ir_member_count(type)) {
            count = ir_member_count(type) * ir_member_type(type, 0)->number;
        } else if (is_group(type)) {
            count = 0;
            for (unsigned i = 0; i < type->count; i++)
                count += ir_is_pointer(ir_arg(type, i)) ? 1 : ir_arg(type, i)->number;
        }
        type->stamp = 0;
        type->number = count < UINT32_MAX ? count : UINT32_MAX;
    }
}

static bool should_split(const Splitter *splitter, IrInst *type)
{
    if (!ir_is_aggregate(type) || !ir_member_count(type))
        return false;
    return (splitter->features & PASS_SPLIT_ARRAYS && type->op == SpvOpTypeArray) ||
           (splitter->features & PASS_SPLIT_STRUCTS && is_group(ir_without_arrays(type)));
}

static IrInst *make_part(IrModule *module, const IrInst *variable, uint32_t index)
{
    const IrInst *whole = ir_pointee(variable->type);
    IrInst *type = ir_pointer_type(module, ir_storage(variable), ir_member_type(whole, index));
    IrInst *part = derive_declaration(
        module, variable, type,
        whole->op == SpvOpTypeArray
            ? ir_format(module->scratch, "[%u]", index)
            : ir_format(module->scratch, ".%s", ir_display_member(module, whole, index)));
    ir_foreach_annotation (whole, note)
        if (note->op == SpvOpMemberDecorate && ir_note_word(note, 0) == index)
            ir_decorate(module, part, note->count - 1, note->args + 1);
    ir_insert(variable->block, nullptr, part);
    return part;
}

static void split_variable(Splitter *splitter, IrInst *variable, uint64_t binding)
{
    IrModule *module = splitter->module;
    const IrInst *whole = ir_pointee(variable->type);
    if (ir_member_count(whole) > MAX_GLOBALS - splitter->part_count ||
        binding + whole->number > UINT32_MAX)
        ir_fail(module, "cannot split %s: it would need more variables or bindings than SPIR-V has",
                ir_display_name(module, variable));
    splitter->part_count += ir_member_count(whole);
    IrInstVector *parts = ir_new(module->scratch, IrInstVector, 1);
    for (uint32_t i = 0; i < ir_member_count(whole); i++) {
        IrInst *part = make_part(module, variable, i);
        redecorate(module, part, SpvDecorationBinding, binding);
        binding += ir_member_type(whole, i)->number;
        ir_push(module->scratch, *parts, part);
    }
    variable->stamp = splitter->split;
    variable->data = parts;
    ir_push(module->scratch, splitter->variables, variable);
}

[[noreturn]] static void fail_at(const Splitter *splitter, const IrInst *whole, const IrInst *user,
                                 const char *reason)
{
    IrModule *module = splitter->module;
    ir_fail(module, "cannot split %s: in %s, %s",
            ir_display_name(module, whole->op == SpvOpLoad ? ir_pointer(whole) : whole),
            ir_display_location(module, user), reason);
}

/* Follows the indices of a chain or an extract for as long as they lead into split variables.
 * Returns the part, and leaves the instruction with the indices that remain. */
static IrInst *take_indices(const Splitter *splitter, IrInst *inst)
{
    IrInst *whole = ir_arg(inst, 0);
    unsigned taken = 0;
    while (whole->stamp == splitter->split && taken + 1 < inst->count) {
        const IrInstVector *parts = whole->data;
        uint64_t index = inst->args[++taken].word;
        if (ir_is_chain(inst) && !ir_scalar_bits(ir_arg(inst, taken), &index))
            fail_at(splitter, whole, inst,
                    "its index is no constant; run --replace-desc-array-access-using-var-index "
                    "first");
        if (index >= parts->count)
            fail_at(splitter, whole, inst, "its index is out of range");
        whole = parts->items[index];
    }
    inst->count -= taken;
    memmove(inst->args + 1, inst->args + 1 + taken, (inst->count - 1) * sizeof *inst->args);
    return whole;
}

static void note_load(Splitter *splitter, IrInst *load)
{
    if (ir_pointer(load)->stamp != splitter->split)
        return;
    load->stamp = splitter->split;
    load->data = ir_pointer(load)->data;
    ir_push(splitter->module->scratch, splitter->loads, load);
}

static void redirect(Splitter *splitter, IrInst *inst)
{
    IrInst *whole = ir_arg(inst, 0), *part = take_indices(splitter, inst);
    if (whole->op == SpvOpLoad) {
        IrBuilder builder = ir_builder_before(splitter->module, whole);
        part = ir_build_load(&builder, part);
        note_load(splitter, part);
    }
    inst->args[0].ref = part;
    if (inst->count == 1)
        ir_replace(inst, part);
}

static void visit(Splitter *splitter, IrInst *inst)
{
    ir_foreach_id (inst, i) {
        IrInst *whole = ir_arg(inst, i);
        if (whole->stamp != splitter->split)
            continue;
        if (ir_is_chain(inst) || inst->op == SpvOpCompositeExtract)
            redirect(splitter, inst);
        else if (inst->op == SpvOpLoad)
            note_load(splitter, inst);
        else if (inst->op == SpvOpCopyObject)
            ir_replace(inst, whole);
        else if (inst->op == IR_DEBUG)
            ir_remove(inst);
        else
            fail_at(splitter, whole, inst, "it is used whole; run --legalize-hlsl first");
        return;
    }
}

/* Each buffer of an array has the counter of the same index. */
static void relink_counters(Splitter *splitter, IrInst *variable)
{
    const IrNote *note = ir_decoration(variable, SpvDecorationCounterBuffer);
    if (!note || ir_note_arg(note, 1)->stamp != splitter->split)
        return;
    const IrInstVector *counters = ir_note_arg(note, 1)->data;
    const IrInstVector *parts = variable->stamp == splitter->split ? variable->data : nullptr;
    if (!parts || parts->count != counters->count)
        ir_fail(splitter->module, "cannot split the counters of %s, which has another shape",
                ir_display_name(splitter->module, variable));
    for (uint32_t i = 0; i < parts->count; i++)
        ((IrNote *)ir_decoration(parts->items[i], SpvDecorationCounterBuffer))->args[1].ref =
            counters->items[i];
}

static void replace_variables(Splitter *splitter)
{
    IrModule *module = splitter->module;
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        relink_counters(splitter, inst);
    replace_in_interfaces(module, splitter->split);
    ir_foreach (module->functions, function) {
        ir_update_cfg(module, function);
        ir_foreach_in_function (function, inst)
            if (inst->op != SpvOpPhi)
                visit(splitter, inst);
        ir_foreach_block (function, block)
            ir_foreach_phi (block, phi)
                visit(splitter, phi);
    }
    ir_foreach (splitter->loads, load)
        ir_remove(load);
    ir_foreach (splitter->variables, variable)
        ir_remove(variable);
    /* This removes nothing, but lets debug information forget the old variables. */
    pass_sweep(module, 0, (PassPreserve){});
}

void pass_split_descriptors(IrModule *module, unsigned features)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Splitter splitter = {.module = module, .features = features, .split = ir_new_stamp(module)};
    count_bindings(module);
    PassBinding place;
    /* Parts join the end of the list, and so get their turn. */
    for (IrInst *inst = module->sections[IR_GLOBALS].first; inst; inst = inst->next)
        if (find_binding(inst, &place) && should_split(&splitter, ir_pointee(inst->type)))
            split_variable(&splitter, inst, place.binding);
    if (splitter.variables.count)
        replace_variables(&splitter);
    ir_arena_release(module->scratch, mark);
}
