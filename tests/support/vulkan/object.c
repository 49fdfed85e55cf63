#include "tests/support/vulkan/object.h"

#include <string.h>

#include "tests/support/text.h"
#include "tests/support/vulkan/device.h"

static size_t size_of(const Object *object)
{
    return object->resource->word_count * sizeof(uint32_t);
}

static size_t first_word_of(const Object *object)
{
    return (size_t)object->element * object->resource->word_count;
}

static VkImageSubresourceRange whole_image(const Resource *resource)
{
    return (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, resource->layer_count};
}

static void create_buffer(VkDevice device, Object *object)
{
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size_of(object),
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT,
    };
    CHECK_VULKAN(vkCreateBuffer(device, &info, nullptr, &object->buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, object->buffer, &needs);
    object->buffer_memory = allocate_device_memory(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                                              VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CHECK_VULKAN(vkBindBufferMemory(device, object->buffer, object->buffer_memory, 0));
    CHECK_VULKAN(vkMapMemory(device, object->buffer_memory, 0, VK_WHOLE_SIZE, 0, &object->mapped));
    memcpy(object->mapped, object->resource->initial_words + first_word_of(object), info.size);
}

static void create_buffer_view(VkDevice device, Object *object)
{
    VkBufferViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
        .buffer = object->buffer,
        .format = object->resource->format,
        .range = VK_WHOLE_SIZE,
    };
    CHECK_VULKAN(vkCreateBufferView(device, &info, nullptr, &object->buffer_view));
}

static void create_image(VkDevice device, Object *object)
{
    const Resource *resource = object->resource;
    bool is_cube = resource->view_type == VK_IMAGE_VIEW_TYPE_CUBE ||
                   resource->view_type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = resource->extent.depth > 1    ? VK_IMAGE_TYPE_3D
                     : resource->extent.height > 1 ? VK_IMAGE_TYPE_2D
                                                   : VK_IMAGE_TYPE_1D,
        .format = resource->format,
        .extent = resource->extent,
        .mipLevels = 1,
        .arrayLayers = resource->layer_count,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                 VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                 VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
    };
    CHECK_VULKAN(vkCreateImage(device, &info, nullptr, &object->image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, object->image, &needs);
    object->image_memory = allocate_device_memory(needs, 0);
    CHECK_VULKAN(vkBindImageMemory(device, object->image, object->image_memory, 0));
    VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = object->image,
        .viewType = resource->view_type,
        .format = resource->format,
        .subresourceRange = whole_image(resource),
    };
    CHECK_VULKAN(vkCreateImageView(device, &view, nullptr, &object->image_view));
}

static void create_sampler(VkDevice device, Object *object)
{
    static const VkSamplerAddressMode modes[] = {VK_SAMPLER_ADDRESS_MODE_REPEAT,
                                                 VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
                                                 VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};
    VkSamplerAddressMode mode =
        modes[(object->resource->binding + object->element) % COUNT_OF(modes)];
    VkSamplerCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .addressModeU = mode,
        .addressModeV = mode,
        .addressModeW = mode,
    };
    CHECK_VULKAN(vkCreateSampler(device, &info, nullptr, &object->sampler));
}

Object create_object(const Resource *resource, uint32_t element)
{
    VkDevice device = open_device()->handle;
    Object object = {.resource = resource, .element = element};
    if (resource->type == VK_DESCRIPTOR_TYPE_SAMPLER ||
        resource->type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
        create_sampler(device, &object);
    if (resource->type == VK_DESCRIPTOR_TYPE_SAMPLER)
        return object;
    create_buffer(device, &object);
    if (is_texel_buffer(resource))
        create_buffer_view(device, &object);
    else if (!is_block(resource))
        create_image(device, &object);
    return object;
}

void bind_object(const Object *object, VkDescriptorSet set)
{
    const Resource *resource = object->resource;
    VkDescriptorBufferInfo buffer = {object->buffer, 0, VK_WHOLE_SIZE};
    VkDescriptorImageInfo image = {object->sampler, object->image_view, VK_IMAGE_LAYOUT_GENERAL};
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = set,
        .dstBinding = resource->binding,
        .dstArrayElement = object->element,
        .descriptorCount = 1,
        .descriptorType = resource->type,
        .pImageInfo = &image,
        .pBufferInfo = &buffer,
        .pTexelBufferView = &object->buffer_view,
    };
    for (; write.dstArrayElement < resource->descriptor_count;
         write.dstArrayElement += resource->object_count)
        vkUpdateDescriptorSets(open_device()->handle, 1, &write, 0, nullptr);
}

static VkBufferImageCopy copy_of_whole_image(const Resource *resource)
{
    return (VkBufferImageCopy){
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, resource->layer_count},
        .imageExtent = resource->extent,
    };
}

void record_upload(const Object *object, VkCommandBuffer commands)
{
    if (!object->image)
        return;
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .image = object->image,
        .subresourceRange = whole_image(object->resource),
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1, &barrier);
    VkBufferImageCopy copy = copy_of_whole_image(object->resource);
    vkCmdCopyBufferToImage(commands, object->buffer, object->image, VK_IMAGE_LAYOUT_GENERAL, 1,
                           &copy);
}

void record_download(const Object *object, VkCommandBuffer commands)
{
    if (!object->image)
        return;
    VkBufferImageCopy copy = copy_of_whole_image(object->resource);
    vkCmdCopyImageToBuffer(commands, object->image, VK_IMAGE_LAYOUT_GENERAL, object->buffer, 1,
                           &copy);
}

void finish_object(const Object *object)
{
    if (object->mapped)
        memcpy(object->resource->final_words + first_word_of(object), object->mapped,
               size_of(object));
    VkDevice device = open_device()->handle;
    vkDestroySampler(device, object->sampler, nullptr);
    vkDestroyImageView(device, object->image_view, nullptr);
    vkDestroyImage(device, object->image, nullptr);
    vkFreeMemory(device, object->image_memory, nullptr);
    vkDestroyBufferView(device, object->buffer_view, nullptr);
    vkDestroyBuffer(device, object->buffer, nullptr);
    vkFreeMemory(device, object->buffer_memory, nullptr);
}
