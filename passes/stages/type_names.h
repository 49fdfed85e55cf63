/* Describes types to people. */
#ifndef PASSES_STAGES_TYPE_NAMES_H
#define PASSES_STAGES_TYPE_NAMES_H

#include "ir/module.h"

/* As GLSL spells it: "f16vec3", "mat4x3[2]". A struct goes by its name. */
const char *display_type(IrModule *module, IrInst *type);

/* A specialization constant counts with its default. 0 if the length is not known. */
uint32_t default_array_length(const IrInst *array);

#endif
