/* From the IR to words. */
#ifndef IR_WRITER_H
#define IR_WRITER_H

#include "ir/module.h"

/* The words are in the host's order, and lie in the scratch arena. Ids are dense, unless the
 * module keeps them or is an outline. */
IrWords ir_write(IrModule *module);

#endif
