#include "tests/support/vulkan/graphics.h"

#include "tests/support/inspect.h"
#include "tests/support/text.h"
#include "tests/support/vulkan/device.h"

enum { ATTRIBUTES = 16, ATTRIBUTE_SIZE = 16, VERTICES = 63, MAX_STAGES = 5 };

static VkPipelineShaderStageCreateInfo create_stage(Module module)
{
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .pName = "main"};
    /* The first five execution models are in the order of Vulkan's stage bits. */
    module_foreach (module, words)
        if (opcode_of(words) == SpvOpEntryPoint && words[1] < MAX_STAGES)
            stage.stage = 1U << words[1];
    if (!stage.stage)
        fail_test("the harness cannot draw with the stage of %s", module.name);
    VkShaderModuleCreateInfo code = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = module.word_count * sizeof(uint32_t),
        .pCode = module.words,
    };
    CHECK_VULKAN(vkCreateShaderModule(open_device()->handle, &code, nullptr, &stage.module));
    return stage;
}

static const VkPipelineVertexInputStateCreateInfo *describe_vertices(void)
{
    static const VkVertexInputBindingDescription binding = {.stride = ATTRIBUTES * ATTRIBUTE_SIZE};
    static VkVertexInputAttributeDescription attributes[ATTRIBUTES];
    static const VkPipelineVertexInputStateCreateInfo state = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &binding,
        .vertexAttributeDescriptionCount = ATTRIBUTES,
        .pVertexAttributeDescriptions = attributes,
    };
    for (uint32_t i = 0; i < ATTRIBUTES; i++)
        attributes[i] = (VkVertexInputAttributeDescription){i, 0, VK_FORMAT_R32G32B32A32_SFLOAT,
                                                            i * ATTRIBUTE_SIZE};
    return &state;
}

static VkRect2D area_of(const Resource *target)
{
    return (VkRect2D){.extent = {target->extent.width, target->extent.height}};
}

static const VkPipelineRasterizationStateCreateInfo RASTERIZATION = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
    .depthClampEnable = VK_TRUE,
    .lineWidth = 1,
};
static const VkPipelineMultisampleStateCreateInfo ONE_SAMPLE = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
};
static const VkPipelineColorBlendAttachmentState ALL_CHANNELS = {.colorWriteMask = 0xF};
static const VkPipelineColorBlendStateCreateInfo NO_BLENDING = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
    .attachmentCount = 1,
    .pAttachments = &ALL_CHANNELS,
};
static const VkPipelineTessellationStateCreateInfo PATCHES_OF_THREE = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
    .patchControlPoints = 3,
};

VkPipeline create_graphics_pipeline(const Drawing *drawing, VkPipelineLayout layout)
{
    VkPipelineShaderStageCreateInfo *stages =
        allocate_for_test(drawing->stage_count * sizeof *stages);
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    };
    for (uint32_t i = 0; i < drawing->stage_count; i++) {
        stages[i] = create_stage(drawing->stages[i]);
        if (stages[i].stage == VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT)
            assembly.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
    }
    VkRect2D area = area_of(drawing->target);
    VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .pViewports =
            &(VkViewport){0, 0, (float)area.extent.width, (float)area.extent.height, 0, 1},
        .scissorCount = 1,
        .pScissors = &area,
    };
    VkPipelineRenderingCreateInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &drawing->target->format,
    };
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &rendering,
        .stageCount = drawing->stage_count,
        .pStages = stages,
        .pVertexInputState = describe_vertices(),
        .pInputAssemblyState = &assembly,
        .pTessellationState = &PATCHES_OF_THREE,
        .pViewportState = &viewport,
        .pRasterizationState = &RASTERIZATION,
        .pMultisampleState = &ONE_SAMPLE,
        .pColorBlendState = &NO_BLENDING,
        .layout = layout,
    };
    VkPipeline pipeline;
    VkDevice device = open_device()->handle;
    CHECK_VULKAN(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    for (uint32_t i = 0; i < drawing->stage_count; i++)
        vkDestroyShaderModule(device, stages[i].module, nullptr);
    return pipeline;
}

void record_drawing(const Object *vertices, const Object *target, VkCommandBuffer commands)
{
    VkRenderingAttachmentInfo attachment = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = target->image_view,
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
    };
    VkRenderingInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
        .renderArea = area_of(target->resource),
        .layerCount = 1,
        .colorAttachmentCount = 1,
        .pColorAttachments = &attachment,
    };
    vkCmdBeginRendering(commands, &rendering);
    vkCmdBindVertexBuffers(commands, 0, 1, &vertices->buffer, &(VkDeviceSize){});
    vkCmdDraw(commands, VERTICES, 1, 0, 0);
    vkCmdEndRendering(commands);
}
