#include "ir/recycle.h"

#include "ir/cfg.h"
#include "ir/debug.h"

IrCensus ir_take_census(IrModule *module, IrFunction *function)
{
    IrCensus census = {.stamp = module->census_stamp = ir_new_stamp(module)};
    /* These may refer to what has been removed, or to code from outside it. */
    if (ir_has_debug_info(module) || module->has_notes_with_ids)
        return census;
    ir_update_cfg(module, function);
    uint32_t count = function->blocks.count;
    ir_foreach_in_function (function, inst)
        count++;
    ir_reserve(module->scratch, census.records, count);
    ir_foreach_block (function, block) {
        census.records.items[census.records.count++] = &block->label;
        ir_foreach_inst (block, inst)
            census.records.items[census.records.count++] = inst;
    }
    return census;
}

/* Afterwards, nothing in it refers to a value that has been replaced. */
static void stamp_what_remains(const IrFunction *function, uint32_t stamp)
{
    ir_foreach (function->calls, call)
        call->stamp = stamp;
    ir_foreach_block (function, block) {
        block->label.stamp = stamp;
        ir_foreach_inst (block, inst) {
            inst->stamp = stamp;
            ir_foreach_id (inst, i)
                ir_arg(inst, i)->stamp = stamp;
        }
    }
}

void ir_recycle(IrModule *module, IrFunction *function, IrCensus census)
{
    if (!census.records.count || census.stamp != module->census_stamp)
        return;
    ir_update_cfg(module, function);
    uint32_t stamp = ir_new_stamp(module);
    stamp_what_remains(function, stamp);
    /* Backwards, so that they are handed out in their old order, which suits the caches. */
    for (uint32_t i = census.records.count; i--;) {
        IrInst *inst = census.records.items[i];
        if (inst->stamp == stamp || inst->count >= IR_LENGTH(module->recycled))
            continue;
        IrInst **list =
            inst->op == SpvOpLabel ? &module->recycled_labels : &module->recycled[inst->count];
        inst->next = *list;
        *list = inst;
        ASAN_POISON_MEMORY_REGION(inst, inst->op == SpvOpLabel ? sizeof(IrBlock) : sizeof *inst);
    }
}
