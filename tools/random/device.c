#include "tools/random/device.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

#include "tests/support/vulkan/device.h"

enum { BINDINGS = 7, UNIFORM_BINDING = 6 };

const uint32_t SPECIALIZED_VALUES[SPECIALIZATION_IDS] = {0, 2, 7, 0xFFFFFFFD};

static const uint32_t BUFFER_AT_BINDING[BINDINGS] = {0, 1, 2, 3, 3, 1, 1};

static const char VERTEX_SHADER[] =
    "OpCapability Shader OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint Vertex %main \"main\" %index %position\n"
    "OpDecorate %index BuiltIn VertexIndex OpDecorate %position BuiltIn Position\n"
    "%void = OpTypeVoid %signature = OpTypeFunction %void %int = OpTypeInt 32 1\n"
    "%float = OpTypeFloat 32 %vec4 = OpTypeVector %float 4\n"
    "%in = OpTypePointer Input %int %out = OpTypePointer Output %vec4\n"
    "%index = OpVariable %in Input %position = OpVariable %out Output\n"
    "%low = OpConstant %float -1 %high = OpConstant %float 5 %one = OpConstant %float 1\n"
    "%corner = OpConstantComposite %vec4 %low %low %high %one\n"
    "%main = OpFunction %void None %signature %entry = OpLabel\n"
    "%i = OpLoad %int %index %moved = OpVectorInsertDynamic %vec4 %corner %high %i\n"
    "%flat = OpCompositeInsert %vec4 %one %moved 2 OpStore %position %flat\n"
    "OpReturn OpFunctionEnd\n";

static struct {
    VkDevice device;
    Memory *memory;
    VkBuffer buffer;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkCommandBuffer commands;
    VkShaderModule vertex_shader;
} state;

static void create_buffer(void)
{
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = sizeof(Memory),
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    CHECK_VULKAN(vkCreateBuffer(state.device, &info, nullptr, &state.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(state.device, state.buffer, &needs);
    VkDeviceMemory memory = allocate_device_memory(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                                              VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CHECK_VULKAN(vkBindBufferMemory(state.device, state.buffer, memory, 0));
    CHECK_VULKAN(vkMapMemory(state.device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&state.memory));
}

static VkDescriptorType type_at(uint32_t binding)
{
    return binding == UNIFORM_BINDING ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                      : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

static VkDescriptorSetLayout create_layout(void)
{
    VkDescriptorSetLayoutBinding bindings[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++)
        bindings[i] =
            (VkDescriptorSetLayoutBinding){i, type_at(i), 1, VK_SHADER_STAGE_ALL, nullptr};
    VkDescriptorSetLayoutCreateInfo set = {.sType =
                                               VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = BINDINGS,
                                           .pBindings = bindings};
    VkDescriptorSetLayout set_layout;
    CHECK_VULKAN(vkCreateDescriptorSetLayout(state.device, &set, nullptr, &set_layout));
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = 1,
                                       .pSetLayouts = &set_layout};
    CHECK_VULKAN(vkCreatePipelineLayout(state.device, &info, nullptr, &state.layout));
    return set_layout;
}

static void create_set(VkDescriptorSetLayout layout)
{
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 2,
                                       .pPoolSizes = (VkDescriptorPoolSize[]){
                                           {type_at(0), BINDINGS}, {type_at(UNIFORM_BINDING), 1}}};
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &layout};
    CHECK_VULKAN(vkCreateDescriptorPool(state.device, &pool, nullptr, &info.descriptorPool));
    CHECK_VULKAN(vkAllocateDescriptorSets(state.device, &info, &state.set));
    for (uint32_t i = 0; i < BINDINGS; i++) {
        VkDeviceSize size = BUFFER_WORDS * sizeof(uint32_t);
        VkDescriptorBufferInfo range = {state.buffer, size * BUFFER_AT_BINDING[i], size};
        VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = state.set,
                                      .dstBinding = i,
                                      .descriptorCount = 1,
                                      .descriptorType = type_at(i),
                                      .pBufferInfo = &range};
        vkUpdateDescriptorSets(state.device, 1, &write, 0, nullptr);
    }
}

static VkShaderModule create_shader(spvopt_module module)
{
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = module.word_count * sizeof(uint32_t),
                                     .pCode = module.words};
    VkShaderModule shader;
    CHECK_VULKAN(vkCreateShaderModule(state.device, &info, nullptr, &shader));
    return shader;
}

void start_device(void)
{
    state.device = open_device()->handle;
    create_buffer();
    create_set(create_layout());
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandBufferCount = 1};
    CHECK_VULKAN(vkCreateCommandPool(state.device, &pool, nullptr, &info.commandPool));
    CHECK_VULKAN(vkAllocateCommandBuffers(state.device, &info, &state.commands));
    state.vertex_shader =
        create_shader(assemble_text("vulkan1.1", VERTEX_SHADER, strlen(VERTEX_SHADER)));
}

static VkPipeline record_dispatch(VkPipelineShaderStageCreateInfo stage)
{
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = stage,
                                        .layout = state.layout};
    VkPipeline pipeline;
    CHECK_VULKAN(
        vkCreateComputePipelines(state.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    vkCmdBindPipeline(state.commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(state.commands, VK_PIPELINE_BIND_POINT_COMPUTE, state.layout, 0, 1,
                            &state.set, 0, nullptr);
    vkCmdDispatch(state.commands, 1, 1, 1);
    return pipeline;
}

static const VkRect2D PIXELS = {.extent = {INVOCATIONS, 1}};

static VkPipeline create_graphics_pipeline(VkPipelineShaderStageCreateInfo fragment)
{
    VkPipelineShaderStageCreateInfo stages[] = {fragment, fragment};
    stages[0].stage = VK_SHADER_STAGE_VERTEX_BIT;
    stages[0].module = state.vertex_shader;
    VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .pViewports = &(VkViewport){.width = INVOCATIONS, .height = 1, .maxDepth = 1},
        .scissorCount = 1,
        .pScissors = &PIXELS};
    VkPipelineRasterizationStateCreateInfo rasterization = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .stageCount = 2,
                                         .pStages = stages,
                                         .pVertexInputState = &input,
                                         .pInputAssemblyState = &assembly,
                                         .pViewportState = &viewport,
                                         .pRasterizationState = &rasterization,
                                         .pMultisampleState = &samples,
                                         .layout = state.layout};
    VkPipeline pipeline;
    CHECK_VULKAN(
        vkCreateGraphicsPipelines(state.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    return pipeline;
}

static VkPipeline record_draw(VkPipelineShaderStageCreateInfo stage)
{
    VkPipeline pipeline = create_graphics_pipeline(stage);
    VkRenderingInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = PIXELS, .layerCount = 1};
    vkCmdBeginRendering(state.commands, &rendering);
    vkCmdBindPipeline(state.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdBindDescriptorSets(state.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, state.layout, 0, 1,
                            &state.set, 0, nullptr);
    vkCmdDraw(state.commands, 3, 1, 0, 0);
    vkCmdEndRendering(state.commands);
    return pipeline;
}

static bool is_fragment_shader(spvopt_module module)
{
    const uint32_t *instruction = module.words + 5;
    while ((*instruction & SpvOpCodeMask) != SpvOpEntryPoint)
        instruction += *instruction >> SpvWordCountShift;
    return instruction[1] == SpvExecutionModelFragment;
}

/* Small numbers make comparisons go both ways, and large ones reach every bit. */
static void fill_memory(void)
{
    uint32_t random = 1;
    for (size_t i = 0; i < sizeof(Memory) / sizeof(uint32_t); i++) {
        random = random * 1664525 + 1013904223;
        uint32_t choices[] = {random >> 29, random ^ random >> 16, (random >> 28) - 8};
        state.memory->words[i] = choices[i % 3];
    }
}

static void process(spvopt_module shader, bool runs)
{
    VkSpecializationMapEntry entries[SPECIALIZATION_IDS];
    for (uint32_t i = 0; i < SPECIALIZATION_IDS; i++)
        entries[i] = (VkSpecializationMapEntry){i, i * sizeof(uint32_t), sizeof(uint32_t)};
    bool draws = is_fragment_shader(shader);
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = draws ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_COMPUTE_BIT,
        .module = create_shader(shader),
        .pName = "main",
        .pSpecializationInfo = &(VkSpecializationInfo){
            SPECIALIZATION_IDS, entries, sizeof SPECIALIZED_VALUES, SPECIALIZED_VALUES}};
    fill_memory();
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK_VULKAN(vkBeginCommandBuffer(state.commands, &begin));
    VkPipeline pipeline = draws ? record_draw(stage) : record_dispatch(stage);
    CHECK_VULKAN(vkEndCommandBuffer(state.commands));
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &state.commands};
    CHECK_VULKAN(vkQueueSubmit(open_device()->queue, runs, &submit, VK_NULL_HANDLE));
    CHECK_VULKAN(vkQueueWaitIdle(open_device()->queue));
    vkDestroyPipeline(state.device, pipeline, nullptr);
    vkDestroyShaderModule(state.device, stage.module, nullptr);
}

Memory execute(spvopt_module shader)
{
    process(shader, true);
    return *state.memory;
}

void compile(spvopt_module shader)
{
    process(shader, false);
}
