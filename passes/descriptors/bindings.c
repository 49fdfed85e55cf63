/* Renumbers sets and bindings. */
#include <stdlib.h>

#include "ir/notes.h"
#include "passes/descriptors/variables.h"

void pass_switch_descriptor_set(IrModule *module, uint32_t from, uint32_t to)
{
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        const IrNote *set = ir_decoration(inst, SpvDecorationDescriptorSet);
        if (set && ir_note_value(set) == from)
            redecorate(module, inst, SpvDecorationDescriptorSet, to);
    }
}

/* How far the bindings of one entry point have got. */
typedef struct {
    uint32_t set;
    uint64_t next_binding;
} Frontier;

typedef struct {
    IrInst *variable;
    PassBinding place;
    bool is_sampler;
    Frontier *frontier;
} Use;
typedef IR_VECTOR(Use) Uses;

static int compare_uses(const void *left, const void *right)
{
    const Use *a = left, *b = right;
    if (a->place.set != b->place.set)
        return a->place.set < b->place.set ? -1 : 1;
    if (a->place.binding != b->place.binding)
        return a->place.binding < b->place.binding ? -1 : 1;
    if (a->is_sampler != b->is_sampler)
        return a->is_sampler ? 1 : -1;
    return (a->variable->id > b->variable->id) - (a->variable->id < b->variable->id);
}

static void add_uses(IrUses code, const IrInst *entry, Uses *uses)
{
    IrModule *module = code.module;
    Frontier *frontier = ir_new(module->scratch, Frontier, 1);
    IrInstVector variables = ir_variables_used(code, ir_entry_function(entry), nullptr);
    ir_foreach (variables, variable) {
        const IrInst *type = ir_without_arrays(ir_pointee(variable->type));
        Use use = {variable, {}, type->op == SpvOpTypeSampler, frontier};
        if (find_binding(use.variable, &use.place))
            ir_push(module->scratch, *uses, use);
    }
}

/* The uses are all those of one variable. */
static void place_variable(IrModule *module, const Use *uses, uint32_t count)
{
    uint32_t set = uses->place.set;
    uint64_t binding = uses->place.binding;
    for (uint32_t i = 0; i < count; i++)
        if (uses[i].frontier->set == set && uses[i].frontier->next_binding > binding)
            binding = uses[i].frontier->next_binding;
    if (binding > UINT32_MAX)
        ir_fail(module, "set %u has no binding left to resolve a conflict", set);
    for (uint32_t i = 0; i < count; i++)
        *uses[i].frontier = (Frontier){set, binding + 1};
    if (binding != uses->place.binding)
        redecorate(module, uses->variable, SpvDecorationBinding, binding);
}

bool may_share_bindings(const IrModule *module)
{
    uint64_t seen = 0;
    PassBinding place;
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        uint64_t bit =
            find_binding(inst, &place) ? (uint64_t)1 << (place.set * 13 + place.binding) % 64 : 0;
        if (seen & bit)
            return true;
        seen |= bit;
    }
    return false;
}

/* Resources conflict if one entry point uses both. They keep their order, a sampler after what
 * shares its binding, and each moves up no further than it must. */
void pass_resolve_binding_conflicts(IrModule *module)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Uses uses = {};
    IrUses code = ir_start_uses(module);
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry)
        if (entry->op == SpvOpEntryPoint)
            add_uses(code, entry, &uses);
    if (uses.count)
        qsort(uses.items, uses.count, sizeof *uses.items, compare_uses);
    for (uint32_t first = 0, end = 0; first < uses.count; first = end) {
        while (end < uses.count && uses.items[end].variable == uses.items[first].variable)
            end++;
        place_variable(module, uses.items + first, end - first);
    }
    ir_arena_release(module->scratch, mark);
}
