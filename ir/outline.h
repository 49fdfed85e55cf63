/* An outline is a module that has been read only up to its first type, for the passes that change
 * nothing after that. The rest stays as it is in the input, so all ids are kept.
 *
 * IR_GLOBALS holds an OpNop for each later result that the part before names, with its notes. A
 * function has its control mask and `source_callees`, but no code. */
#ifndef IR_OUTLINE_H
#define IR_OUTLINE_H

#include "ir/decoder.h"

/* Sets the module's `unread`, and ends the decoder there. `uses` gets the place of each OpFunction
 * and OpFunctionCall. Returns false for a module with debug information, or one that is not whole
 * and in order. */
bool ir_start_outline(IrDecoder *decoder, IrWords *uses);

/* Once the decoder has reached its end. Returns false if the module has no outline after all. */
bool ir_finish_outline(IrDecoder *decoder, IrWords uses);

#endif
