/* Value numbering, for a builder that has a table. */
#ifndef IR_NUMBERING_H
#define IR_NUMBERING_H

#include "ir/builder.h"

/* Returns an earlier value that may replace `inst`, or else enters `inst` and returns it. */
IrInst *ir_number_value(const IrBuilder *builder, IrInst *inst);

/* The value of `a op b` if it has been computed already, where the builder can use it; or null. */
IrInst *ir_find_value(const IrBuilder *builder, unsigned op, IrInst *type, IrInst *a, IrInst *b);

#endif
