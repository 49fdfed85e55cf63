/* Turns values into local variables, so that edges can change freely. Promotion undoes it. */
#ifndef IR_DEMOTE_H
#define IR_DEMOTE_H

#include "ir/module.h"

/* Stores on each edge, and loads in the phi's place. */
void ir_demote_phi(IrModule *module, IrInst *phi);

/* After new edges: mends each use that its definition no longer dominates. */
void ir_repair_dominance(IrModule *module, IrFunction *function);

#endif
