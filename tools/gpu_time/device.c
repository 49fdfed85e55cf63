#include "tools/gpu_time/device.h"

#include <string.h>

#include "tools/gpu_time/fail.h"

enum { MAX_DEVICES = 16, MAX_FAMILIES = 16, MAX_FEATURES = 16 };

/* Enabled where present. The structure types are numbers because older headers lack them. */
static const struct {
    const char *name;
    int features_type;
} EXTENSIONS[] = {
    {"VK_KHR_cooperative_matrix", 1000506000},
    {"VK_NV_cooperative_matrix2", 1000593000},
};
enum { EXTENSION_COUNT = sizeof EXTENSIONS / sizeof *EXTENSIONS };

typedef struct {
    VkStructureType sType;
    void *pNext;
    VkBool32 supported[MAX_FEATURES];
} ExtensionFeatures;

static VkPhysicalDevice find_physical_device(void)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkInstance instance;
    CHECK(vkCreateInstance(&info, nullptr, &instance));
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    CHECK(vkEnumeratePhysicalDevices(instance, &count, devices));
    if (count == 0)
        FAIL("no Vulkan device");
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
            return devices[i];
    }
    return devices[0];
}

static bool has_extension(const Device *device, const char *name)
{
    uint32_t count;
    CHECK(vkEnumerateDeviceExtensionProperties(device->physical, nullptr, &count, nullptr));
    VkExtensionProperties *extensions = allocate(count + 1, sizeof *extensions);
    CHECK(vkEnumerateDeviceExtensionProperties(device->physical, nullptr, &count, extensions));
    bool found = false;
    for (uint32_t i = 0; i < count; i++)
        found |= strcmp(extensions[i].extensionName, name) == 0;
    free(extensions);
    return found;
}

static uint32_t choose_queue_family(Device *device)
{
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(device->physical, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        device->timestamp_bits = families[i].timestampValidBits;
        if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT && device->timestamp_bits)
            return i;
    }
    FAIL("the device has no compute queue with timestamps");
}

static void create_logical_device(Device *device, uint32_t family)
{
    ExtensionFeatures extra[EXTENSION_COUNT];
    const char *names[EXTENSION_COUNT];
    uint32_t count = 0;
    void *chain = nullptr;
    for (uint32_t i = 0; i < EXTENSION_COUNT; i++) {
        if (!has_extension(device, EXTENSIONS[i].name))
            continue;
        extra[i] = (ExtensionFeatures){.sType = EXTENSIONS[i].features_type, .pNext = chain};
        chain = &extra[i];
        names[count++] = EXTENSIONS[i].name;
    }
    VkPhysicalDeviceVulkan13Features features13 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .pNext = chain};
    VkPhysicalDeviceVulkan12Features features12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &features13};
    VkPhysicalDeviceVulkan11Features features11 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &features12};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &features11};
    vkGetPhysicalDeviceFeatures2(device->physical, &features);
    /* Bounds checks would be timed along with the shader. */
    features.features.robustBufferAccess = VK_FALSE;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = count,
                               .ppEnabledExtensionNames = names};
    CHECK(vkCreateDevice(device->physical, &info, nullptr, &device->handle));
    vkGetDeviceQueue(device->handle, family, 0, &device->queue);
}

Device open_device(void)
{
    setenv("__GL_SHADER_DISK_CACHE", "0", 1);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    Device device = {.physical = find_physical_device(),
                     .driver.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &device.driver};
    vkGetPhysicalDeviceProperties2(device.physical, &properties);
    device.properties = properties.properties;
    if (device.properties.apiVersion < VK_API_VERSION_1_3)
        FAIL("%s lacks Vulkan 1.3", device.properties.deviceName);
    uint32_t family = choose_queue_family(&device);
    create_logical_device(&device, family);
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = family};
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandBufferCount = 1};
    CHECK(vkCreateCommandPool(device.handle, &pool, nullptr, &info.commandPool));
    CHECK(vkAllocateCommandBuffers(device.handle, &info, &device.commands));
    return device;
}

static uint32_t find_memory_type(const Device *device, uint32_t allowed,
                                 VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(device->physical, &memory);
    for (uint32_t type = 0; type < memory.memoryTypeCount; type++)
        if (allowed >> type & 1 && (memory.memoryTypes[type].propertyFlags & flags) == flags)
            return type;
    FAIL("the device has no suitable memory");
}

VkBuffer create_buffer(const Device *device, VkDeviceSize size, void **mapped)
{
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer;
    CHECK(vkCreateBuffer(device->handle, &info, nullptr, &buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device->handle, buffer, &needs);
    VkMemoryPropertyFlags flags =
        mapped ? VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT
               : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    VkMemoryAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       .allocationSize = needs.size,
                                       .memoryTypeIndex =
                                           find_memory_type(device, needs.memoryTypeBits, flags)};
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(device->handle, &allocation, nullptr, &memory));
    CHECK(vkBindBufferMemory(device->handle, buffer, memory, 0));
    if (mapped)
        CHECK(vkMapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, mapped));
    return buffer;
}

VkCommandBuffer begin_commands(const Device *device)
{
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkBeginCommandBuffer(device->commands, &info));
    return device->commands;
}

void record_barrier(const Device *device)
{
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask =
                                   VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    VkPipelineStageFlags stages =
        VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
    vkCmdPipelineBarrier(device->commands, stages, stages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, nullptr, 0, nullptr);
}

void submit_and_wait(const Device *device)
{
    CHECK(vkEndCommandBuffer(device->commands));
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .commandBufferCount = 1,
                         .pCommandBuffers = &device->commands};
    CHECK(vkQueueSubmit(device->queue, 1, &info, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(device->queue));
}
