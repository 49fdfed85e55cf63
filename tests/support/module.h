/* Makes, validates and prints modules with Khronos's tools, independently of the product. */
#ifndef TESTS_SUPPORT_MODULE_H
#define TESTS_SUPPORT_MODULE_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint32_t *words;
    size_t word_count;
    const char *env;  /* As in --target-env. It is used to validate and to optimize the module. */
    const char *name; /* For failure messages. */
} Module;

/* The module gets the newest SPIR-V version of `env`, and need not be valid. The %names of the
 * text are lost: add an OpName for each that a test will look for. */
Module assemble(const char *env, const char *text);

/* `stage` is a file extension of glslang's, such as "comp" or "frag", and may be followed by more
 * arguments for it: "comp -gVS". */
Module compile_glsl(const char *env, const char *stage, const char *source);

/* A vulkan1.1 compute shader of one invocation. `source` holds main and whatever else it needs,
 * and may use `int dst[]` (the output), `int src[]` (the input) and attributes like [[unroll]]. */
Module compute_glsl(const char *source);

/* A binary module. A relative path starts at tests/data. */
Module load_module(const char *env, const char *path);
const char *data_path(const char *path);

/* It lasts as long as the test. */
uint32_t *copy_words(const uint32_t *words, size_t count);

/* Writes the module to the test's folder (see shell.h). */
void save_module(Module module, const char *name);

/* The validator's message, or null for a valid module. Of `flags`, which may be "", only the ones
 * about block layout count. */
const char *validation_error(Module module, const char *flags);
void assert_valid(Module module);
void assert_invalid(Module module);

/* One instruction a line with friendly names, and no header or indentation:
 * "%5 = OpIAdd %int %x %int_1\n". */
const char *disassemble(Module module);

/* Ends the test as skipped on Debian's Khronos packages. They cannot read DXC's raw output, their
 * validator misses some errors, and their lavapipe has no descriptor indexing. */
void skip_without_current_packages(void);

#endif
