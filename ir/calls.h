/* The call graph, and what each entry point reaches through it. */
#ifndef IR_CALLS_H
#define IR_CALLS_H

#include "ir/module.h"

/* Returns the functions that entry points, exports and declarations reach, callees first, in the
 * scratch arena. Sets `calls`, `use_count` and `is_root` of each. */
IrFunctionVector ir_call_order(IrModule *module);

bool ir_is_exported(const IrInst *inst);
bool ir_uses_function(const IrInst *inst);

typedef struct {
    IrInst *variable;
    IrInst *user;   /* The first that was found. */
    IrInst *writer; /* A store, copy or atomic whose target it is; may be NULL. */
} IrGlobalUse;
typedef IR_VECTOR(IrGlobalUse) IrGlobalUses;

/* The global variables that the function's static call tree uses, each once, in the scratch arena.
 * Debug information is no use. */
IrGlobalUses ir_globals_used(IrModule *module, IrFunction *function);

/* For messages: "main, helper, leaf", the way in which the input calls the function that `user`
 * came from. It holds after inlining too. */
const char *ir_display_call_path(IrModule *module, IrFunction *start, const IrInst *user);

#endif
