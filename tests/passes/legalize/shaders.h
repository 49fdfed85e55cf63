/* Writes modules the way `dxc -spirv -fcgl -Vd` does, for any kind of resource.
 *
 * Each has %r0, %r1, %r2 and the array %heap of three at bindings 0 to 3 of set 1, samplers %s0,
 * %s1 and %s2 in set 2, the buffers %dst and %src, and the input %lane. A variable holds a resource
 * as a %handle, which for a buffer is a pointer; a %row is an array of three. Constants %u0 to %u8
 * exist. */
#ifndef TESTS_PASSES_LEGALIZE_SHADERS_H
#define TESTS_PASSES_LEGALIZE_SHADERS_H

#include "tests/support/support.h"

typedef struct {
    const char *storage;
    const char *indexing; /* The start of the names of its indexing capabilities. */
    const char *types;    /* They declare %object, the type of one descriptor. */
    const char *capabilities, *annotations;
    bool is_buffer;
} ResourceKind;

/* NUMBER is no resource, but a private integer that holds what its first texel would. */
extern const ResourceKind TEXTURE, SAMPLED_IMAGE, STORAGE_IMAGE, TEXEL_BUFFER, STORAGE_TEXEL_BUFFER,
    SUBPASS_INPUT, ACCELERATION_STRUCTURE, CONSTANT_BUFFER, BUFFER_BLOCK, STORAGE_BUFFER, NUMBER;

typedef struct {
    const char *name;
    const ResourceKind *kind;
    SpvOp opcode; /* The instruction that touches the resource. */
    const char *code;
} Consumer;

const Consumer *find_consumer(const char *name);

/* Code that uses the resource and the sampler in two local variables, and leaves an integer in
 * %PREFIXresult. */
const char *consume(const Consumer *consumer, const char *resource, const char *sampler,
                    const char *prefix);

/* Every member but `kind` and `body` may be left out. In code, ~ turns the pointer to a descriptor
 * that follows it into a %handle. */
typedef struct {
    const ResourceKind *kind;
    const char *env;   /* By default vulkan1.1. */
    const char *model; /* By default GLCompute. */
    unsigned lanes;
    const char *capabilities, *extensions, *entry_points, *debug, *annotations, *declarations,
        *functions;
    const char *body; /* Of main, after its label and the variables %chosen and %filter. */
} Shader;

#define raw_module(...) assemble_shader((Shader){__VA_ARGS__})
Module assemble_shader(Shader shader);

/* The result must be valid, hold no opaque values, and need no new device feature. */
Module repair(Module module, const char *flags);

/* A loop over the two recipes that differ most. */
#define foreach_recipe(flags)                                                                      \
    for (const char *const *flags##_at = (const char *const[]){"--fix-dxc", "-O", nullptr},        \
                           *flags;                                                                 \
         (flags = *flags##_at); flags##_at++)

#endif
