/* What the code of a function names outside itself. Several questions share one walk. */
#ifndef IR_USES_H
#define IR_USES_H

#include "ir/module.h"

/* Its answers lie in the scratch arena, and hold until a function is edited. Asking changes the
 * stamps of what the answer holds, and of the values in the functions. */
typedef struct {
    IrModule *module;
    uint32_t stamp;
} IrUses;

static inline IrUses ir_start_uses(IrModule *module)
{
    return (IrUses){module, ir_new_stamp(module)};
}

/* Debug information may name it, but does not keep it alive. */
bool ir_is_described_only(const IrInst *user, const IrInst *operand);

/* Each list is in the order of first use. */
struct IrUseLists {
    IrInstVector variables, functions;
    IrInstVector others; /* Types, constants, debug information, lines and scopes. */
};

const IrUseLists *ir_uses_of(IrUses uses, IrFunction *function);

/* The global variables that the function's static call tree uses, each once. `functions` gets that
 * tree, unless it is null. */
IrInstVector ir_variables_used(IrUses uses, IrFunction *function, IrFunctionVector *functions);

#endif
