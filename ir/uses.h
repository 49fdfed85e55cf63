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

/* Each list is in the order of first use, or of declaration. */
struct IrUseLists {
    IrInstVector variables, functions;
    IrInstVector others;      /* Types, constants, debug information, lines and scopes. */
    uint32_t stamp_of_others; /* If set, the declarations that have it are among those too. */
};

const IrUseLists *ir_uses_of(IrUses uses, IrFunction *function);

/* Spares the walk over a function that uses no other, for a pass that has given `stamp` to each
 * declaration that the code names; a variable may have `other_stamp`. Those stamps must last until
 * the uses are asked for. The next update of its control flow undoes it. */
void ir_take_stamped_uses(IrUses uses, IrFunction *function, uint32_t stamp, uint32_t other_stamp);

/* The global variables that the function's static call tree uses, each once. `functions` gets that
 * tree, unless it is null. */
IrInstVector ir_variables_used(IrUses uses, IrFunction *function, IrFunctionVector *functions);

#endif
