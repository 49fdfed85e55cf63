/* The Vulkan objects behind one element of a binding. */
#ifndef TESTS_SUPPORT_VULKAN_OBJECT_H
#define TESTS_SUPPORT_VULKAN_OBJECT_H

#include "tests/support/vulkan/resource.h"

/* An image's texels pass through its buffer on the way in and out. Unused handles are null. */
typedef struct {
    const Resource *resource;
    uint32_t element;
    VkBuffer buffer;
    VkDeviceMemory buffer_memory;
    void *mapped;
    VkBufferView buffer_view;
    VkImage image;
    VkDeviceMemory image_memory;
    VkImageView image_view;
    VkSampler sampler;
} Object;

Object create_object(const Resource *resource, uint32_t element);

/* Makes it every descriptor of the binding that it stands for. */
void bind_object(const Object *object, VkDescriptorSet set);

void record_upload(const Object *object, VkCommandBuffer commands);
void record_download(const Object *object, VkCommandBuffer commands);

/* Saves its content in the resource's final words, and destroys it. */
void finish_object(const Object *object);

#endif
