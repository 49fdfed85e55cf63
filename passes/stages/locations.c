/* The two halves of removing dead outputs, for callers that never hold both stages at once. */
#include "passes/stages/locations.h"

#include <stdlib.h>

#include "ir/notes.h"
#include "passes/entry_points/entry_points.h"
#include "passes/stages/varyings.h"

static void list_built_ins(IrModule *module, const IrInst *target, PassNumbers *built_ins)
{
    ir_foreach_annotation (target, note)
        if (!ir_note_is_name(note) && ir_note_decoration(note) == SpvDecorationBuiltIn)
            ir_push(module->arena, *built_ins, ir_note_value(note));
}

void pass_list_inputs(IrModule *module, PassNumbers *locations, PassNumbers *built_ins)
{
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry) {
        Side side = {.module = module, .entry = entry};
        find_varyings(&side, SpvStorageClassInput);
        ir_foreach (side.varyings, input)
            for (uint32_t i = 0; i < input.location_count; i++)
                ir_push(module->arena, *locations, input.location + i);
        for (unsigned i = IR_ENTRY_INTERFACE; i < entry->count; i++) {
            const IrInst *variable = ir_arg(entry, i);
            if (ir_storage(variable) != SpvStorageClassInput)
                continue;
            list_built_ins(module, variable, built_ins);
            list_built_ins(module, ir_without_arrays(ir_pointee(variable->type)), built_ins);
        }
    }
}

static int compare_numbers(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static bool covers_any(const Varying *output, PassNumbers locations)
{
    for (uint32_t i = 0; locations.count && i < output->location_count; i++)
        if (bsearch(&(uint32_t){output->location + i}, locations.items, locations.count,
                    sizeof *locations.items, compare_numbers))
            return true;
    return false;
}

void pass_remove_outputs_except(IrModule *module, PassNumbers locations)
{
    if (locations.count)
        qsort(locations.items, locations.count, sizeof *locations.items, compare_numbers);
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry) {
        if (entry_model(entry) == SpvExecutionModelFragment)
            ir_fail(module, "no stage follows a fragment shader, so none of its outputs is dead");
        Side side = {.module = module, .entry = entry};
        find_varyings(&side, SpvStorageClassOutput);
        for (uint32_t i = 0; i < side.varyings.count; i++)
            side.varyings.items[i].is_matched = covers_any(&side.varyings.items[i], locations);
        remove_unmatched_outputs(&side);
    }
}
