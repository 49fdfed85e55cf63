/* Adds the MaximallyReconvergesKHR execution mode to every entry point, or removes it. */
#include "passes/rewrites/rewrites.h"

/* Newer than the oldest headers that the project builds with. */
enum { MODE_MAXIMALLY_RECONVERGES = 6023 };

void pass_set_maximal_reconvergence(IrModule *module, bool is_wanted)
{
    const char *extension = "SPV_KHR_maximal_reconvergence";
    IrBlock *modes = &module->sections[IR_EXECUTION_MODES];
    ir_foreach_inst (modes, mode)
        if (ir_word(mode, 1) == MODE_MAXIMALLY_RECONVERGES)
            ir_remove(mode);
    if (!is_wanted) {
        ir_remove_extension(module, extension);
        return;
    }
    uint32_t done = ir_new_stamp(module);
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry) {
        if (entry->op != SpvOpEntryPoint || ir_entry_function(entry)->inst.stamp == done)
            continue;
        IrInst *function = &ir_entry_function(entry)->inst;
        function->stamp = done;
        ir_add_extension(module, extension);
        ir_insert(modes, NULL,
                  ir_make_inst(module, SpvOpExecutionMode, &ir_no_type,
                               IR_ARGS({function}, {.word = MODE_MAXIMALLY_RECONVERGES})));
    }
}
