/* Short shaders for tests of one pass or rule. */
#ifndef TESTS_SUPPORT_SNIPPET_H
#define TESTS_SUPPORT_SNIPPET_H

#include "tests/support/support.h"

/* Pieces of assembly for a compute shader of one invocation. Each may be left out.
 *
 * The frame declares %void %bool %int %float %true %false, %c0 to %c4 (of %int), the pointer types
 * %local and %word (Function and StorageBuffer %int), and %action (the type of %main). In the block
 * %entry it loads %x and %y from the input and makes %out0 and %out1 point at the output. */
typedef struct {
    const char *env; /* By default vulkan1.1. */
    const char *capabilities, *interface, *modes, *notes, *globals, *functions, *variables;
    const char *body; /* OpReturn follows it. */
} Snippet;

#define compute_assembly(...) assemble_snippet((Snippet){__VA_ARGS__})
Module assemble_snippet(Snippet snippet);

/* GLSL 4.60 for vulkan1.2. `extensions` are separated by spaces and lack their "GL_". */
Module stage_glsl(const char *stage, const char *extensions, const char *source);

/* Joins two patterns of inspect.h, of which the second matches on some later line. */
#define THEN ".*\n(.*\n)*.*"

#endif
