#include "opt/idle.h"

#include "ir/scan.h"
#include "opt/linking.h"

bool is_idle(const Options *options, const void *bytes, size_t size)
{
    IrOpcodeSet needed = {0};
    ir_foreach (options->steps, step) {
        if (!step.flag->needs[0])
            return false;
        for (unsigned i = 0; i < IR_LENGTH(step.flag->needs) && step.flag->needs[i]; i++)
            ir_add_opcode(&needed, step.flag->needs[i]);
    }
    for (size_t index = 0; implied_step(index); index++)
        if (implied_step(index)->is_wanted(options))
            return false;
    return options->steps.count && !options->report && !options->push_constant_buffers.count &&
           options->max_push_constant_size == UINT64_MAX &&
           !(options->switches & (PRINT_ALL | TIME_REPORT)) &&
           ir_lacks_opcodes(bytes, size, &needed);
}
