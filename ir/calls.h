/* The call graph. */
#ifndef IR_CALLS_H
#define IR_CALLS_H

#include "ir/module.h"

/* Returns the functions that entry points, exports and declarations reach, callees first, in the
 * scratch arena. Sets `calls`, `use_count` and `is_root` of each. */
IrFunctionVector ir_call_order(IrModule *module);

bool ir_is_exported(const IrInst *inst);
bool ir_uses_function(const IrInst *inst);

/* For messages: "main, helper, leaf", the way in which the input calls the function that `user`
 * came from. It holds after inlining too. */
const char *ir_display_call_path(IrModule *module, IrFunction *start, const IrInst *user);

#endif
