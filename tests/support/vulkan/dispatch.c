#include "tests/support/vulkan/dispatch.h"

#include "tests/support/text.h"
#include "tests/support/vulkan/device.h"
#include "tests/support/vulkan/object.h"

enum { MAX_SETS = 8 };

typedef struct {
    const Job *job;
    VkDevice device;
    uint32_t resource_count, set_count, object_count;
    VkDescriptorSetLayout set_layouts[MAX_SETS];
    VkDescriptorSet sets[MAX_SETS];
    VkDescriptorPool descriptor_pool;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    Object *objects;
} Dispatch;

static void count_resources(Dispatch *dispatch)
{
    dispatch->set_count = 1;
    for (const Resource *resource = dispatch->job->resources; resource; resource = resource->next) {
        if (resource->set >= MAX_SETS)
            fail_test("the harness has only %d descriptor sets", MAX_SETS);
        if (resource->set >= dispatch->set_count)
            dispatch->set_count = resource->set + 1;
        dispatch->resource_count++;
        dispatch->object_count += resource->object_count;
    }
}

static void create_set_layout(Dispatch *dispatch, uint32_t set)
{
    VkDescriptorSetLayoutBinding *bindings =
        allocate_for_test(dispatch->resource_count * sizeof *bindings);
    VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .pBindings = bindings,
    };
    for (const Resource *resource = dispatch->job->resources; resource; resource = resource->next) {
        if (resource->set == set)
            bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                resource->binding, resource->type, resource->descriptor_count, VK_SHADER_STAGE_ALL,
                nullptr};
    }
    CHECK_VULKAN(
        vkCreateDescriptorSetLayout(dispatch->device, &info, nullptr, &dispatch->set_layouts[set]));
}

static void create_sets(Dispatch *dispatch)
{
    for (uint32_t set = 0; set < dispatch->set_count; set++)
        create_set_layout(dispatch, set);
    VkDescriptorPoolSize *sizes = allocate_for_test(dispatch->resource_count * sizeof *sizes);
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = dispatch->set_count,
        .pPoolSizes = sizes,
    };
    for (const Resource *resource = dispatch->job->resources; resource; resource = resource->next)
        sizes[pool.poolSizeCount++] =
            (VkDescriptorPoolSize){resource->type, resource->descriptor_count};
    CHECK_VULKAN(
        vkCreateDescriptorPool(dispatch->device, &pool, nullptr, &dispatch->descriptor_pool));
    VkDescriptorSetAllocateInfo sets = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = dispatch->descriptor_pool,
        .descriptorSetCount = dispatch->set_count,
        .pSetLayouts = dispatch->set_layouts,
    };
    CHECK_VULKAN(vkAllocateDescriptorSets(dispatch->device, &sets, dispatch->sets));
}

static void create_objects(Dispatch *dispatch)
{
    Object *object = dispatch->objects = allocate_for_test(dispatch->object_count * sizeof *object);
    for (const Resource *resource = dispatch->job->resources; resource; resource = resource->next) {
        for (uint32_t element = 0; element < resource->object_count; element++, object++) {
            *object = create_object(resource, element);
            bind_object(object, dispatch->sets[resource->set]);
        }
    }
}

static void create_pipeline(Dispatch *dispatch)
{
    const Job *job = dispatch->job;
    VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, sizeof job->push_constants};
    VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = dispatch->set_count,
        .pSetLayouts = dispatch->set_layouts,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &range,
    };
    CHECK_VULKAN(vkCreatePipelineLayout(dispatch->device, &layout, nullptr, &dispatch->layout));
    if (job->drawing) {
        dispatch->pipeline = create_graphics_pipeline(job->drawing, dispatch->layout);
        return;
    }
    VkShaderModuleCreateInfo code = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = job->module.word_count * sizeof(uint32_t),
        .pCode = job->module.words,
    };
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .pName = job->entry,
        .pSpecializationInfo = &job->specialization,
    };
    CHECK_VULKAN(vkCreateShaderModule(dispatch->device, &code, nullptr, &stage.module));
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = stage,
        .layout = dispatch->layout,
    };
    CHECK_VULKAN(vkCreateComputePipelines(dispatch->device, VK_NULL_HANDLE, 1, &info, nullptr,
                                          &dispatch->pipeline));
    vkDestroyShaderModule(dispatch->device, stage.module, nullptr);
}

static void record_full_barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, nullptr, 0, nullptr);
}

static const Object *object_of(const Dispatch *dispatch, const Resource *resource)
{
    const Object *object = dispatch->objects;
    while (object->resource != resource)
        object++;
    return object;
}

static void record(const Dispatch *dispatch, VkCommandBuffer commands)
{
    const Drawing *drawing = dispatch->job->drawing;
    VkPipelineBindPoint point =
        drawing ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK_VULKAN(vkBeginCommandBuffer(commands, &begin));
    for (uint32_t i = 0; i < dispatch->object_count; i++)
        record_upload(&dispatch->objects[i], commands);
    record_full_barrier(commands);
    vkCmdBindPipeline(commands, point, dispatch->pipeline);
    vkCmdBindDescriptorSets(commands, point, dispatch->layout, 0, dispatch->set_count,
                            dispatch->sets, 0, nullptr);
    vkCmdPushConstants(commands, dispatch->layout, VK_SHADER_STAGE_ALL, 0,
                       sizeof dispatch->job->push_constants, dispatch->job->push_constants);
    if (drawing)
        record_drawing(object_of(dispatch, drawing->vertices), object_of(dispatch, drawing->target),
                       commands);
    else
        vkCmdDispatch(commands, 1, 1, 1);
    record_full_barrier(commands);
    for (uint32_t i = 0; i < dispatch->object_count; i++)
        record_download(&dispatch->objects[i], commands);
    record_full_barrier(commands);
    CHECK_VULKAN(vkEndCommandBuffer(commands));
}

static void execute(const Dispatch *dispatch)
{
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandBufferCount = 1,
    };
    CHECK_VULKAN(vkCreateCommandPool(dispatch->device, &pool, nullptr, &info.commandPool));
    VkCommandBuffer commands;
    CHECK_VULKAN(vkAllocateCommandBuffers(dispatch->device, &info, &commands));
    record(dispatch, commands);
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &commands,
    };
    CHECK_VULKAN(vkQueueSubmit(open_device()->queue, 1, &submit, VK_NULL_HANDLE));
    CHECK_VULKAN(vkQueueWaitIdle(open_device()->queue));
    vkDestroyCommandPool(dispatch->device, info.commandPool, nullptr);
}

static void finish(const Dispatch *dispatch)
{
    vkDestroyPipeline(dispatch->device, dispatch->pipeline, nullptr);
    vkDestroyPipelineLayout(dispatch->device, dispatch->layout, nullptr);
    vkDestroyDescriptorPool(dispatch->device, dispatch->descriptor_pool, nullptr);
    for (uint32_t set = 0; set < dispatch->set_count; set++)
        vkDestroyDescriptorSetLayout(dispatch->device, dispatch->set_layouts[set], nullptr);
    for (uint32_t i = 0; i < dispatch->object_count; i++)
        finish_object(&dispatch->objects[i]);
}

void dispatch_job(const Job *job)
{
    Dispatch dispatch = {.job = job, .device = open_device()->handle};
    count_resources(&dispatch);
    create_sets(&dispatch);
    create_objects(&dispatch);
    create_pipeline(&dispatch);
    execute(&dispatch);
    finish(&dispatch);
}
