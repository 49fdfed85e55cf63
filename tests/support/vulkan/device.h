/* The Vulkan device that a test's runs share. */
#ifndef TESTS_SUPPORT_VULKAN_DEVICE_H
#define TESTS_SUPPORT_VULKAN_DEVICE_H

#include <vulkan/vulkan.h>

#define CHECK_VULKAN(call) check_vulkan(call, #call)

typedef struct {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice handle;
    VkQueue queue; /* Of family 0. */
} Device;

void check_vulkan(VkResult result, const char *call);

/* Lavapipe with all of its core features, unless VK_ICD_FILENAMES names another driver. */
const Device *open_device(void);

VkDeviceMemory allocate_device_memory(VkMemoryRequirements needs, VkMemoryPropertyFlags properties);

#endif
