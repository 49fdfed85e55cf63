/* From bytes to the IR. */
#ifndef IR_READER_H
#define IR_READER_H

#include "ir/module.h"

/* Fails unless the encoding, the layout and the declarations are sound. Function bodies are taken
 * as they come: call ir_verify before changing one. Names stay in `bytes`. */
IrModule *ir_read(IrArena *arena, IrArena *scratch, const void *bytes, size_t size);

/* It sees the module without its functions. What is defined in those is still blank. */
typedef bool IrStopsReading(const IrModule *module, const void *context);

/* The same, for a module that is new. Returns false if `stops`, which may be null, has ended it. */
bool ir_read_into(IrModule *module, const void *bytes, size_t size, IrStopsReading *stops,
                  const void *context);

/* Returns null if the module has no outline; see ir/outline.h. */
IrModule *ir_read_outline(IrArena *arena, IrArena *scratch, const void *bytes, size_t size);

#endif
