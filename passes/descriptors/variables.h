/* What the descriptor rewrites share: reading bindings, and replacing a variable by several. */
#ifndef PASSES_DESCRIPTORS_VARIABLES_H
#define PASSES_DESCRIPTORS_VARIABLES_H

#include "passes/descriptors/descriptors.h"

/* Returns false for anything but a variable with a set and a binding. */
bool find_binding(const IrInst *variable, PassBinding *place);

/* Changes the value of a decoration that `target` has. */
void redecorate(IrModule *module, IrInst *target, uint32_t decoration, uint32_t value);

/* A copy in no list, with another type, and `suffix` after its name if it has one. */
IrInst *derive_declaration(IrModule *module, const IrInst *original, IrInst *type,
                           const char *suffix);

/* Gives a global variable another type, which may have been declared after it. */
void retype_variable(IrModule *module, IrInst *variable, IrInst *pointee);

/* The `data` of each stamped variable is an IrInstVector of those that take its place. */
void replace_in_interfaces(IrModule *module, uint32_t stamp);

#endif
