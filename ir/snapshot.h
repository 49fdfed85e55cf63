/* A module that has been read and verified, in a form that is copied much faster than it is read.
 */
#ifndef IR_SNAPSHOT_H
#define IR_SNAPSHOT_H

#include "ir/module.h"

/* It never changes, and points into the bytes that it was read from. */
typedef struct IrSnapshot IrSnapshot;

/* Returns one block from the arena's heap. `folds` must have been tried on all of the module. */
IrSnapshot *ir_take_snapshot(IrArena *arena, IrArena *scratch, const void *bytes, size_t size,
                             unsigned folds);

IrModule *ir_restore(const IrSnapshot *snapshot, IrArena *arena, IrArena *scratch);

#endif
