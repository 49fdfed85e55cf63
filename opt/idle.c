#include "opt/idle.h"

#include "ir/reader.h"
#include "ir/scan.h"
#include "opt/linking.h"

typedef struct {
    const Options *options;
    const void *bytes;
    size_t size;
} Input;

static bool only_steps_need_the_module(const Options *options)
{
    for (size_t index = 0; implied_step(index); index++)
        if (implied_step(index)->is_wanted(options))
            return false;
    return options->steps.count && !options->report && !options->push_constant_buffers.count &&
           options->max_push_constant_size == UINT64_MAX &&
           !(options->switches & (PRINT_ALL | TIME_REPORT));
}

bool outline_may_suffice(const Options *options)
{
    ir_foreach (options->steps, step)
        if ((step.flag->traits & TAKES_OUTLINES) != TAKES_OUTLINES)
            return false;
    return only_steps_need_the_module(options) && !(options->switches & VALIDATE_AFTER_ALL);
}

static bool may_be_idle(const Options *options)
{
    ir_foreach (options->steps, step)
        if (!step.flag->needs[0] && !step.flag->may_apply)
            return false;
    return only_steps_need_the_module(options);
}

/* `declarations` may be null. The scan also finds a module that is cut short. */
static bool is_idle(const Input *input, const IrModule *declarations)
{
    IrOpcodeSet needed = {};
    ir_foreach (input->options->steps, step) {
        if (declarations && step.flag->may_apply && !step.flag->may_apply(declarations))
            continue;
        if (!step.flag->needs[0])
            return false;
        for (unsigned i = 0; i < IR_LENGTH(step.flag->needs) && step.flag->needs[i]; i++)
            ir_add_opcode(&needed, step.flag->needs[i]);
    }
    return ir_lacks_opcodes(input->bytes, input->size, &needed);
}

static bool is_idle_after_declarations(const IrModule *module, const void *context)
{
    return is_idle(context, module);
}

IrModule *read_unless_idle(const Options *options, IrArena *arena, IrArena *scratch,
                           const void *bytes, size_t size)
{
    if (!may_be_idle(options))
        return ir_read(arena, scratch, bytes, size);
    Input input = {options, bytes, size};
    if (is_idle(&input, nullptr))
        return nullptr;
    IrModule *module = ir_new_module(arena, scratch);
    return ir_read_into(module, bytes, size, is_idle_after_declarations, &input) ? module : nullptr;
}
