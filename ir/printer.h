/* The IR as text, for people. It resembles SPIR-V assembly, with the IR's own ids. */
#ifndef IR_PRINTER_H
#define IR_PRINTER_H

#include "ir/module.h"

/* The text lies in the scratch arena. */
const char *ir_print(IrModule *module);

#endif
