/* The parts of a job that draws. */
#ifndef TESTS_SUPPORT_VULKAN_GRAPHICS_H
#define TESTS_SUPPORT_VULKAN_GRAPHICS_H

#include "tests/support/vulkan/object.h"

typedef struct {
    const Module *stages; /* Each has one entry point, named main. */
    uint32_t stage_count;
    const Resource *vertices, *target; /* Among the job's resources. */
} Drawing;

VkPipeline create_graphics_pipeline(const Drawing *drawing, VkPipelineLayout layout);
void record_drawing(const Object *vertices, const Object *target, VkCommandBuffer commands);

#endif
