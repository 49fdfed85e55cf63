#include "tools/gpu_time/workload.h"

#include "tools/gpu_time/fail.h"

/* Random, and between -1 and 1 whether it is read as a float, two halves or two bfloats. */
static uint32_t initial_word(size_t index)
{
    uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9;
    return (bits >> 32 & 0x87FF87FF) + 0x34003400;
}

static VkDescriptorSetLayout create_set_layout(const Workload *workload, uint32_t set)
{
    const Bindings *all = &workload->dispatch.bindings;
    VkDescriptorSetLayoutBinding bindings[MAX_BINDINGS];
    VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .pBindings = bindings};
    for (uint32_t i = 0; i < all->count; i++)
        if (all->items[i].set == set)
            bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                all->items[i].binding, all->items[i].type, 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr};
    VkDescriptorSetLayout layout;
    CHECK(vkCreateDescriptorSetLayout(workload->device.handle, &info, nullptr, &layout));
    return layout;
}

static void create_layout_and_sets(Workload *workload)
{
    VkDevice device = workload->device.handle;
    VkDescriptorSetLayout layouts[MAX_SETS];
    for (uint32_t set = 0; set < MAX_SETS; set++)
        layouts[set] = create_set_layout(workload, set);
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                workload->device.properties.limits.maxPushConstantsSize};
    if (workload->dispatch.push_count * sizeof(uint32_t) > push.size)
        FAIL("the device takes only %u bytes of push constants", push.size);
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = MAX_SETS,
                                         .pSetLayouts = layouts,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &push};
    CHECK(vkCreatePipelineLayout(device, &layout, nullptr, &workload->layout));
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MAX_BINDINGS},
                                    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, MAX_BINDINGS}};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = MAX_SETS,
                                       .poolSizeCount = 2,
                                       .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo sets = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorSetCount = MAX_SETS,
                                        .pSetLayouts = layouts};
    CHECK(vkCreateDescriptorPool(device, &pool, nullptr, &sets.descriptorPool));
    CHECK(vkAllocateDescriptorSets(device, &sets, workload->sets));
}

static void bind_slice(const Workload *workload, uint32_t index)
{
    const VkPhysicalDeviceLimits *limits = &workload->device.properties.limits;
    Binding binding = workload->dispatch.bindings.items[index];
    VkDeviceSize size = workload->dispatch.buffer_size;
    VkDescriptorBufferInfo slice = {workload->buffer, index * size, size};
    if (binding.type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER && size > limits->maxUniformBufferRange)
        slice.range = limits->maxUniformBufferRange;
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = workload->sets[binding.set],
                                  .dstBinding = binding.binding,
                                  .descriptorCount = 1,
                                  .descriptorType = binding.type,
                                  .pBufferInfo = &slice};
    vkUpdateDescriptorSets(workload->device.handle, 1, &write, 0, nullptr);
}

Workload create_workload(const Dispatch *dispatch)
{
    if (dispatch->bindings.count == 0)
        FAIL("the modules declare no buffer");
    Workload workload = {.device = open_device(), .dispatch = *dispatch};
    const VkPhysicalDeviceLimits *limits = &workload.device.properties.limits;
    if (dispatch->buffer_size > limits->maxStorageBufferRange)
        FAIL("the device binds at most %u bytes of a buffer", limits->maxStorageBufferRange);
    for (int axis = 0; axis < 3; axis++)
        if (dispatch->groups[axis] > limits->maxComputeWorkGroupCount[axis])
            FAIL("the device runs at most %u workgroups in %c",
                 limits->maxComputeWorkGroupCount[axis], "XYZ"[axis]);
    VkDeviceSize size = dispatch->bindings.count * dispatch->buffer_size;
    workload.word_count = size / sizeof(uint32_t);
    workload.buffer = create_buffer(&workload.device, size, nullptr);
    workload.staging = create_buffer(&workload.device, size, (void **)&workload.staged);
    create_layout_and_sets(&workload);
    for (uint32_t i = 0; i < dispatch->bindings.count; i++)
        bind_slice(&workload, i);
    VkQueryPoolCreateInfo queries = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = 2};
    CHECK(vkCreateQueryPool(workload.device.handle, &queries, nullptr, &workload.timestamps));
    return workload;
}

VkPipeline compile(const Workload *workload, const Shader *shader)
{
    const Dispatch *dispatch = &workload->dispatch;
    VkDevice device = workload->device.handle;
    VkSpecializationMapEntry entries[MAX_CONSTANTS];
    for (uint32_t i = 0; i < dispatch->constant_count; i++)
        entries[i] = (VkSpecializationMapEntry){dispatch->constant_ids[i], i * sizeof(uint32_t),
                                                sizeof(uint32_t)};
    VkSpecializationInfo constants = {dispatch->constant_count, entries,
                                      dispatch->constant_count * sizeof(uint32_t),
                                      dispatch->constants};
    VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = shader->word_count * sizeof(uint32_t),
                                       .pCode = shader->words};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = shader->entry_point,
                  .pSpecializationInfo = &constants},
        .layout = workload->layout};
    VkPipeline pipeline;
    CHECK(vkCreateShaderModule(device, &module, nullptr, &info.stage.module));
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    vkDestroyShaderModule(device, info.stage.module, nullptr);
    return pipeline;
}

static void record_dispatches(const Workload *workload, VkPipeline pipeline, uint32_t count)
{
    const Dispatch *dispatch = &workload->dispatch;
    VkCommandBuffer commands = workload->device.commands;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, workload->layout, 0, MAX_SETS,
                            workload->sets, 0, nullptr);
    if (dispatch->push_count)
        vkCmdPushConstants(commands, workload->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                           dispatch->push_count * sizeof(uint32_t), dispatch->push);
    for (uint32_t i = 0; i < count; i++) {
        vkCmdDispatch(commands, dispatch->groups[0], dispatch->groups[1], dispatch->groups[2]);
        record_barrier(&workload->device);
    }
}

static void record_copy(const Workload *workload, VkBuffer from, VkBuffer to)
{
    VkBufferCopy all = {.size = workload->word_count * sizeof(uint32_t)};
    vkCmdCopyBuffer(workload->device.commands, from, to, 1, &all);
    record_barrier(&workload->device);
}

Outcome run_once(const Workload *workload, VkPipeline pipeline)
{
    for (size_t i = 0; i < workload->word_count; i++)
        workload->staged[i] = initial_word(i);
    begin_commands(&workload->device);
    record_copy(workload, workload->staging, workload->buffer);
    record_dispatches(workload, pipeline, 1);
    record_copy(workload, workload->buffer, workload->staging);
    submit_and_wait(&workload->device);
    Outcome outcome = {};
    for (size_t i = 0; i < workload->word_count; i++) {
        outcome.checksum = (outcome.checksum ^ workload->staged[i]) * 0x100000001B3;
        outcome.changed_words += workload->staged[i] != initial_word(i);
    }
    return outcome;
}

double time_dispatches(const Workload *workload, VkPipeline pipeline, uint32_t count)
{
    const Device *device = &workload->device;
    VkCommandBuffer commands = begin_commands(device);
    vkCmdResetQueryPool(commands, workload->timestamps, 0, 2);
    /* An untimed dispatch takes the cost of changing from the last variant. */
    record_dispatches(workload, pipeline, 1);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, workload->timestamps, 0);
    record_dispatches(workload, pipeline, count);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, workload->timestamps, 1);
    submit_and_wait(device);
    uint64_t ticks[2];
    CHECK(vkGetQueryPoolResults(device->handle, workload->timestamps, 0, 2, sizeof ticks, ticks,
                                sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    uint64_t elapsed = (ticks[1] - ticks[0]) & UINT64_MAX >> (64 - device->timestamp_bits);
    return (double)elapsed * device->properties.limits.timestampPeriod / 1e3 / count;
}
