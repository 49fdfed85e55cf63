/* From the IR to words. */
#ifndef IR_WRITER_H
#define IR_WRITER_H

#include "ir/module.h"

typedef IR_VECTOR(uint32_t) IrWords;

/* The words are in the host's order, and lie in the scratch arena. Ids are dense. */
IrWords ir_write(IrModule *module);

#endif
