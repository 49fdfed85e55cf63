/* A module that has been read and verified, in a form that is copied much faster than it is read.
 */
#ifndef IR_SNAPSHOT_H
#define IR_SNAPSHOT_H

#include "ir/module.h"

/* It never changes, and points into the bytes that it was read from. */
typedef struct IrSnapshot IrSnapshot;

/* It may note facts in the module, which must not depend on addresses. */
typedef void IrAnnotate(IrModule *module);

/* Returns one block from the arena's heap. */
IrSnapshot *ir_take_snapshot(IrArena *arena, IrArena *scratch, const void *bytes, size_t size,
                             IrAnnotate *annotate);

IrModule *ir_restore(const IrSnapshot *snapshot, IrArena *arena, IrArena *scratch);

#endif
