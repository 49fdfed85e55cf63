/* The gradients that a sample with an implicit level of detail would use. */
#ifndef PASSES_LEGALIZE_GRADIENTS_H
#define PASSES_LEGALIZE_GRADIENTS_H

#include "ir/builder.h"

/* A 32-bit float, or a vector of them. */
IrInst *single_type(IrModule *module, unsigned lanes);
IrInst *build_scaled(const IrBuilder *builder, IrInst *value, IrInst *scalar);

/* Finds or declares the built-in. Returns null unless every entry point can read it. */
IrInst *find_frag_coord(IrModule *module);

/* Along x and along y. `frag_coord` may be null. */
void build_quad_gradients(const IrBuilder *builder, IrInst *position, IrInst *frag_coord,
                          IrInst *gradients[2]);

#endif
