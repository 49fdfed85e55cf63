/* Builds a pipeline, and runs one workgroup of it or draws with it. */
#ifndef TESTS_SUPPORT_VULKAN_DISPATCH_H
#define TESTS_SUPPORT_VULKAN_DISPATCH_H

#include "tests/support/vulkan/graphics.h"

enum { PUSH_CONSTANT_WORDS = 32 };

typedef struct {
    const Drawing *drawing; /* If set, it stands in for the next three. */
    Module module;
    const char *entry;
    VkSpecializationInfo specialization;
    uint32_t push_constants[PUSH_CONSTANT_WORDS];
    Resource *resources;
} Job;

/* Sets the final words of the job's resources. */
void dispatch_job(const Job *job);

#endif
