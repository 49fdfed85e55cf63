/* From bytes to the IR. */
#ifndef IR_READER_H
#define IR_READER_H

#include "ir/module.h"

/* Fails unless the encoding, the layout and the declarations are sound. Function bodies are taken
 * as they come: call ir_verify before changing one. Names stay in `bytes`. */
IrModule *ir_read(IrArena *arena, IrArena *scratch, const void *bytes, size_t size);
/* The same, for a module that is new. */
void ir_read_into(IrModule *module, const void *bytes, size_t size);

#endif
