/* Random compute shaders that choose among resources, as DXC would leave them. */
#ifndef TESTS_PASSES_LEGALIZE_GENERATOR_H
#define TESTS_PASSES_LEGALIZE_GENERATOR_H

#include "tests/support/module.h"

enum { GENERATED_LANES = 8 };

/* Each invocation writes a checksum of what it read. The choices depend on the invocation and on
 * one word of push constants. */
typedef struct {
    Module raw;
    Module twin; /* The same program with integers for resources, which is valid as it is. */
} Generated;

Generated generate_choices(uint32_t seed);

#endif
