/* One dispatch with its constants and buffers, which every variant of a shader runs. */
#ifndef TOOLS_GPU_TIME_WORKLOAD_H
#define TOOLS_GPU_TIME_WORKLOAD_H

#include "tools/gpu_time/device.h"
#include "tools/gpu_time/shader.h"

enum { MAX_PUSH_WORDS = 64, MAX_CONSTANTS = 64 };

typedef struct {
    uint32_t groups[3];
    uint32_t push[MAX_PUSH_WORDS], push_count;
    uint32_t constant_ids[MAX_CONSTANTS], constants[MAX_CONSTANTS], constant_count;
    VkDeviceSize buffer_size;
    Bindings bindings;
} Dispatch;

typedef struct {
    Device device;
    Dispatch dispatch;
    VkBuffer buffer, staging; /* Each binding has a slice. */
    uint32_t *staged;
    size_t word_count;
    VkDescriptorSet sets[MAX_SETS];
    VkPipelineLayout layout;
    VkQueryPool timestamps;
} Workload;

typedef struct {
    uint64_t checksum;
    size_t changed_words;
} Outcome;

Workload create_workload(const Dispatch *dispatch);

VkPipeline compile(const Workload *workload, const Shader *shader);

/* Runs once on the initial data, and leaves the buffers' contents in `staged`. */
Outcome run_once(const Workload *workload, VkPipeline pipeline);

/* The mean microseconds of `count` dispatches, one after the other. */
double time_dispatches(const Workload *workload, VkPipeline pipeline, uint32_t count);

#endif
