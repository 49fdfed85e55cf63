/* Reads a compute module and finds the buffers that it declares. */
#ifndef TOOLS_GPU_TIME_SHADER_H
#define TOOLS_GPU_TIME_SHADER_H

#include <vulkan/vulkan.h>

enum { MAX_SETS = 4, MAX_BINDINGS = 64 };

typedef struct {
    uint32_t set, binding;
    VkDescriptorType type;
} Binding;

/* Sorted by set and binding, so that a buffer's contents do not depend on the modules' order. */
typedef struct {
    Binding items[MAX_BINDINGS];
    uint32_t count;
} Bindings;

typedef struct {
    const char *path, *entry_point;
    uint32_t *words;
    size_t word_count;
} Shader;

/* Adds the module's buffers to `bindings`. The module must be valid: this is no validator. */
Shader read_shader(const char *path, Bindings *bindings);

#endif
