/* Runs one workgroup of a compute shader on lavapipe. The module must be valid.
 *
 * A buffer at set 0 binding 0 is the output and starts as zeros. One at set 0 binding 1 holds the
 * input. Every other descriptor that the module declares is made without being asked for, and its
 * content tells where a value came from:
 *
 *   1000000 * set + 10000 * binding + 100 * array element + position
 *
 * so 1020304 is position 4 of element 3 at set 1 binding 2. Elements and positions wrap at 100.
 *
 *   Buffers         16 kB. The position counts words. They are floats if the block's first
 *                   scalar is one, and otherwise integers.
 *   Images          4 texels in each dimension, 4 layers (6 for cubes), 1 level; texel buffers have
 *                   64 texels. The position is x + 4 * y + 16 * z, in every channel. A declared
 *                   format must have 32-bit channels.
 *   Samplers        Nearest filtering. (binding + element) % 3 picks repeat, mirrored repeat or
 *                   clamp to edge, so u = 1.375 reads x = 1, 2 or 3.
 *   Runtime arrays  8 descriptors. They need skip_without_current_packages(). */
#ifndef TESTS_SUPPORT_RUN_H
#define TESTS_SUPPORT_RUN_H

#include "tests/support/module.h"
#include "tests/support/optimize.h"

/* Every member may be left out. Words are written as in "7 -2 0xff 1.5": with a point, a float. */
typedef struct {
    const char *entry;          /* By default the first compute entry point. */
    const char *input;          /* Words, followed by zeros. */
    const char *push_constants; /* Words, followed by zeros. */
    const char *specialization; /* Pairs of a SpecId and a word: "3:1 4:0.5". */
} RunOptions;

typedef struct {
    const uint32_t *output; /* 4096 words, or null if the module has no output buffer. */
    struct Resource *resources;
} RunResult;

/* These macros end with members of RunOptions: run_shader(module, .input = "1 2", .entry = "b"). */

#define run_shader(module, ...) run_with_options(module, RUN_OPTIONS(__VA_ARGS__))

/* The output starts with the words of `expected`. */
#define assert_output(module, expected, ...)                                                       \
    assert_output_with_options(module, expected, RUN_OPTIONS(__VA_ARGS__))

/* Both modules leave the same bits in every buffer and image, and they write something. */
#define assert_same_behaviour(before, after, ...)                                                  \
    assert_same_behaviour_with_options(before, after, RUN_OPTIONS(__VA_ARGS__))

/* optimize(), then assert_same_behaviour(). Returns the optimized module. */
#define optimize_keeping_behaviour(module, flags, ...)                                             \
    optimize_keeping_behaviour_with_options(module, flags, RUN_OPTIONS(__VA_ARGS__))

/* What a buffer or image held after the run. */
const uint32_t *resource_words(RunResult result, uint32_t set, uint32_t binding, uint32_t element);

#define RUN_OPTIONS(...) ((RunOptions){__VA_ARGS__})

RunResult run_with_options(Module module, RunOptions options);
void assert_output_with_options(Module module, const char *expected, RunOptions options);
void assert_same_behaviour_with_options(Module before, Module after, RunOptions options);
Module optimize_keeping_behaviour_with_options(Module module, const char *flags,
                                               RunOptions options);

#endif
