#include "tests/support/vulkan/device.h"

#include <stdlib.h>

#include "tests/support/text.h"

/* LeakSanitizer calls this: lavapipe's compiler leaks a little for each shader. */
const char *__lsan_default_suppressions(void) // NOLINT(bugprone-reserved-identifier)
{
    return "leak:libLLVM";
}

void check_vulkan(VkResult result, const char *call)
{
    if (result != VK_SUCCESS)
        fail_test("Vulkan error %d from %s", result, call);
}

static void find_physical_device(Device *device)
{
    setenv("VK_ICD_FILENAMES", TEST_LAVAPIPE, 0);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 0);
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .apiVersion = VK_API_VERSION_1_3,
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
    };
    CHECK_VULKAN(vkCreateInstance(&info, nullptr, &device->instance));
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(device->instance, &count, &device->physical) < 0 || count == 0)
        fail_test("no Vulkan device: run `tools/setup test`");
}

static void create_logical_device(Device *device)
{
    VkPhysicalDeviceVulkan13Features features13 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features features12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &features13};
    VkPhysicalDeviceVulkan11Features features11 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &features12};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &features11};
    vkGetPhysicalDeviceFeatures2(device->physical, &features);
    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueCount = 1,
        .pQueuePriorities = &(float){1},
    };
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
    };
    CHECK_VULKAN(vkCreateDevice(device->physical, &info, nullptr, &device->handle));
    vkGetDeviceQueue(device->handle, 0, 0, &device->queue);
}

const Device *open_device(void)
{
    static Device device;
    if (!device.handle) {
        find_physical_device(&device);
        create_logical_device(&device);
    }
    return &device;
}

VkDeviceMemory allocate_device_memory(VkMemoryRequirements needs, VkMemoryPropertyFlags properties)
{
    const Device *device = open_device();
    VkPhysicalDeviceMemoryProperties available;
    vkGetPhysicalDeviceMemoryProperties(device->physical, &available);
    for (uint32_t type = 0; type < available.memoryTypeCount; type++) {
        if (!(needs.memoryTypeBits >> type & 1) ||
            (available.memoryTypes[type].propertyFlags & properties) != properties)
            continue;
        VkMemoryAllocateInfo info = {
            .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
            .allocationSize = needs.size,
            .memoryTypeIndex = type,
        };
        VkDeviceMemory memory;
        CHECK_VULKAN(vkAllocateMemory(device->handle, &info, nullptr, &memory));
        return memory;
    }
    fail_test("the device has no suitable memory");
}
