#include "tests/support/draw.h"

#include <math.h>
#include <string.h>

#include "tests/support/text.h"
#include "tests/support/vulkan/dispatch.h"

/* The vertices and the target are resources too, in a set that no shader uses. */
enum { OWN_SET = 7, MIN_COLOUR_CHANGES = 32 };

/* The content depends only on the binding, so it stays when another binding is removed. */
static void fill_at_random(Resource *resource)
{
    size_t count = (size_t)resource->object_count * resource->word_count;
    resource->initial_words = allocate_for_test(count * sizeof(uint32_t));
    resource->final_words = allocate_for_test(count * sizeof(uint32_t));
    uint32_t state = 1000 * resource->set + resource->binding;
    for (size_t i = 0; i < count; i++) {
        state = state * 747796405U + 2891336453U;
        float value = (float)(state >> 16) / 32768 - 1;
        if (resource->type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER)
            value = value / 4 + (float)(i % 16 % 5 == 0);
        memcpy(&resource->initial_words[i], &value, sizeof value);
    }
}

static const Resource *add_resource(Job *job, Resource wanted)
{
    for (const Resource *at = job->resources; at; at = at->next)
        if (at->set == wanted.set && at->binding == wanted.binding)
            return at;
    Resource *resource = allocate_for_test(sizeof *resource);
    *resource = wanted;
    resource->next = job->resources;
    fill_at_random(resource);
    return job->resources = resource;
}

static const Resource VERTICES = {.set = OWN_SET,
                                  .binding = 0,
                                  .type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .descriptor_count = 1,
                                  .object_count = 1,
                                  .word_count = BUFFER_WORDS};

static const Resource TARGET = {.set = OWN_SET,
                                .binding = 1,
                                .type = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                .descriptor_count = 1,
                                .object_count = 1,
                                .format = VK_FORMAT_R32G32B32A32_SFLOAT,
                                .view_type = VK_IMAGE_VIEW_TYPE_2D,
                                .extent = {PICTURE_SIDE, PICTURE_SIDE, 1},
                                .layer_count = 1,
                                .word_count = PICTURE_VALUES};

static bool is_close(float a, float b)
{
    return fabsf(a - b) <= 1e-4F * (1 + fabsf(a)) || (isnan(a) && isnan(b));
}

const Picture *draw_stages(const Module *stages, uint32_t count)
{
    Drawing drawing = {.stages = stages, .stage_count = count};
    Job job = {.drawing = &drawing};
    for (uint32_t i = 0; i < count; i++) {
        assert_valid(stages[i]);
        for (const Resource *at = reflect_resources(stages[i], "main"); at; at = at->next)
            add_resource(&job, *at);
    }
    drawing.vertices = add_resource(&job, VERTICES);
    drawing.target = add_resource(&job, TARGET);
    dispatch_job(&job);
    Picture *picture = allocate_for_test(sizeof *picture);
    memcpy(picture, drawing.target->final_words, sizeof *picture);
    unsigned changes = 0;
    for (size_t i = 4; i < PICTURE_VALUES; i += 4)
        changes += !is_close(picture->values[i], picture->values[i - 4]);
    if (changes < MIN_COLOUR_CHANGES)
        fail_test("%s draws too plain a picture for a comparison to show anything", stages[0].name);
    return picture;
}

bool is_same_picture(const Picture *a, const Picture *b)
{
    for (size_t i = 0; i < PICTURE_VALUES; i++)
        if (!is_close(a->values[i], b->values[i]))
            return false;
    return true;
}
