/* The descriptors that a module declares, and what they hold. */
#ifndef TESTS_SUPPORT_VULKAN_RESOURCE_H
#define TESTS_SUPPORT_VULKAN_RESOURCE_H

#include <vulkan/vulkan.h>

#include "tests/support/module.h"

/* Longer arrays repeat their objects, so that an array of thousands is still cheap. */
enum { MAX_DISTINCT_ELEMENTS = 100, BUFFER_WORDS = 4096 };

/* One binding. */
typedef struct Resource {
    struct Resource *next;
    uint32_t set, binding;
    VkDescriptorType type;
    uint32_t descriptor_count, object_count;

    VkFormat format;
    VkImageViewType view_type;
    VkExtent3D extent;
    uint32_t layer_count;

    bool holds_floats;
    uint32_t channel_count;                /* 1 for a buffer. */
    uint32_t word_count;                   /* Of each object; 0 for a sampler. */
    uint32_t *initial_words, *final_words; /* Of all objects, one after the other. */
} Resource;

/* A list with the initial words that run.h describes, apart from those of input and output. */
Resource *reflect_resources(Module module, const char *entry);

static inline bool is_block(const Resource *resource)
{
    return resource->type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
           resource->type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
}

static inline bool is_texel_buffer(const Resource *resource)
{
    return resource->type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER ||
           resource->type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
}

#endif
