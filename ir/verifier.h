/* Checks what the passes rely on. That is less than SPIR-V's rules, so DXC's raw output passes. */
#ifndef IR_VERIFIER_H
#define IR_VERIFIER_H

#include "ir/module.h"

/* Whether the operands of a construct or a constant composite make up its type. */
bool ir_members_match(const IrInst *inst);

/* Whether the types and indices of its operands are as the passes expect. */
bool ir_operands_fit(const IrInst *inst);

/* Fails on the first fault in a function. It updates each function's control flow, and classifies
 * the variables. */
void ir_verify(IrModule *module);

#endif
