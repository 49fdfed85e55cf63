/* Adds the MaximallyReconvergesKHR execution mode to every entry point, or removes it. */
#include "ir/calls.h"
#include "ir/notes.h"
#include "passes/rewrites/rewrites.h"

/* Newer than the oldest headers that the project builds with. */
enum { MODE_MAXIMALLY_RECONVERGES = 6023 };

static bool regroups_invocations(unsigned op)
{
    return op == SpvOpTraceRayKHR || op == SpvOpTraceRayMotionNV || op == SpvOpExecuteCallableKHR ||
           op == SpvOpReportIntersectionKHR;
}

static void refuse_regrouping(IrModule *module)
{
    if (!ir_require_code(module))
        return;
    IrArenaMark mark = ir_arena_mark(module->scratch);
    IrFunctionVector functions = ir_call_order(module);
    ir_foreach (functions, function)
        ir_foreach_in_function (function, inst)
            if (regroups_invocations(inst->op))
                ir_fail(module, "cannot add maximal reconvergence: %s in %s regroups invocations",
                        ir_opcode_name(inst->op), ir_display_location(module, inst));
    ir_arena_release(module->scratch, mark);
}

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
    if (ir_has_extension(module, "SPV_KHR_ray_tracing") ||
        ir_has_extension(module, "SPV_NV_ray_tracing"))
        refuse_regrouping(module);
    uint32_t done = ir_new_stamp(module);
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry) {
        if (entry->op != SpvOpEntryPoint || ir_entry_function(entry)->inst.stamp == done)
            continue;
        IrInst *function = &ir_entry_function(entry)->inst;
        function->stamp = done;
        ir_add_extension(module, extension);
        ir_insert(modes, nullptr,
                  ir_make_inst(module, SpvOpExecutionMode, &ir_no_type,
                               IR_ARGS({function}, {.word = MODE_MAXIMALLY_RECONVERGES})));
    }
}
