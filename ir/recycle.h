/* Uses again the records that passes have removed from a function. With no use lists, only a walk
 * over what remains can tell that nothing refers to one, so this is for large functions. */
#ifndef IR_RECYCLE_H
#define IR_RECYCLE_H

#include "ir/module.h"

/* The instructions and labels of a function at one time. It lies in the scratch arena. */
typedef struct {
    IrInstVector records;
    uint32_t stamp;
} IrCensus;

IrCensus ir_take_census(IrModule *module, IrFunction *function);

/* Takes all of the census that is gone since. The caller may hold on to none of that. Only
 * the latest census counts: an earlier one may list records that have been recycled. */
void ir_recycle(IrModule *module, IrFunction *function, IrCensus census);

#endif
