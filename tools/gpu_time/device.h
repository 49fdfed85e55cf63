/* The Vulkan device, its memory and its one command buffer. All last until the process ends. */
#ifndef TOOLS_GPU_TIME_DEVICE_H
#define TOOLS_GPU_TIME_DEVICE_H

#include <vulkan/vulkan.h>

typedef struct {
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceDriverProperties driver;
    VkDevice handle;
    VkQueue queue;
    uint32_t timestamp_bits;
    VkCommandBuffer commands;
} Device;

/* The first discrete GPU, or else the first device, with its shader cache off. */
Device open_device(void);

/* In the device's memory if `mapped` is null, and otherwise in the host's. */
VkBuffer create_buffer(const Device *device, VkDeviceSize size, void **mapped);

VkCommandBuffer begin_commands(const Device *device);

/* Later commands, and the host, wait for earlier ones and see what they wrote. */
void record_barrier(const Device *device);

void submit_and_wait(const Device *device);

#endif
