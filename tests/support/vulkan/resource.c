#include "tests/support/vulkan/resource.h"

#include <string.h>

#include "tests/support/inspect.h"
#include "tests/support/text.h"

enum { RUNTIME_ARRAY_LENGTH = 8, IMAGE_SIDE = 4, CUBE_FACES = 6, TEXEL_BUFFER_LENGTH = 64 };

typedef struct {
    const uint32_t *definition; /* Of a type, an integer constant or a variable. */
    uint32_t set, binding;
    bool has_binding, is_buffer_block, is_listed;
} IdFacts;

typedef struct {
    uint32_t opcode, result, sampled_type, dimension, depth, arrayed, multisampled, sampled, format;
} ImageType;

static const struct {
    SpvImageFormat declared;
    VkFormat format;
    uint32_t channel_count;
} FORMATS[] = {
    {SpvImageFormatRgba32f, VK_FORMAT_R32G32B32A32_SFLOAT, 4},
    {SpvImageFormatRgba32i, VK_FORMAT_R32G32B32A32_SINT, 4},
    {SpvImageFormatRgba32ui, VK_FORMAT_R32G32B32A32_UINT, 4},
    {SpvImageFormatRg32f, VK_FORMAT_R32G32_SFLOAT, 2},
    {SpvImageFormatRg32i, VK_FORMAT_R32G32_SINT, 2},
    {SpvImageFormatRg32ui, VK_FORMAT_R32G32_UINT, 2},
    {SpvImageFormatR32f, VK_FORMAT_R32_SFLOAT, 1},
    {SpvImageFormatR32i, VK_FORMAT_R32_SINT, 1},
    {SpvImageFormatR32ui, VK_FORMAT_R32_UINT, 1},
};

static IdFacts *gather_facts(Module module)
{
    IdFacts *ids = allocate_for_test(id_bound_of(module) * sizeof *ids);
    module_foreach (module, words) {
        SpvOp opcode = opcode_of(words);
        if ((opcode >= SpvOpTypeVoid && opcode <= SpvOpTypePointer) ||
            opcode == SpvOpTypeAccelerationStructureKHR) {
            ids[words[1]].definition = words;
        } else if (opcode == SpvOpConstant || opcode == SpvOpSpecConstant ||
                   opcode == SpvOpVariable) {
            ids[words[2]].definition = words;
        } else if (opcode == SpvOpDecorate && words[2] == SpvDecorationDescriptorSet) {
            ids[words[1]].set = words[3];
        } else if (opcode == SpvOpDecorate && words[2] == SpvDecorationBinding) {
            ids[words[1]].binding = words[3];
            ids[words[1]].has_binding = true;
        } else if (opcode == SpvOpDecorate && words[2] == SpvDecorationBufferBlock) {
            ids[words[1]].is_buffer_block = true;
        }
    }
    return ids;
}

[[noreturn]] static void fail_unsupported(const Resource *resource, const char *what)
{
    fail_test("the harness cannot make the %s at set %u binding %u", what, resource->set,
              resource->binding);
}

static bool starts_with_float(const IdFacts *ids, const uint32_t *type)
{
    while (opcode_of(type) == SpvOpTypeVector || opcode_of(type) == SpvOpTypeMatrix ||
           opcode_of(type) == SpvOpTypeArray || opcode_of(type) == SpvOpTypeRuntimeArray ||
           (opcode_of(type) == SpvOpTypeStruct && length_of(type) > 2))
        type = ids[type[2]].definition;
    return opcode_of(type) == SpvOpTypeFloat;
}

static void choose_format(Resource *resource, uint32_t declared, const uint32_t *scalar)
{
    resource->holds_floats = opcode_of(scalar) == SpvOpTypeFloat;
    if (declared == SpvImageFormatUnknown && resource->holds_floats)
        declared = SpvImageFormatRgba32f;
    else if (declared == SpvImageFormatUnknown)
        declared = scalar[3] ? SpvImageFormatRgba32i : SpvImageFormatRgba32ui;
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        if (FORMATS[i].declared == declared) {
            resource->format = FORMATS[i].format;
            resource->channel_count = FORMATS[i].channel_count;
            return;
        }
    }
    fail_unsupported(resource, "image format");
}

static void describe_image(Resource *resource, const IdFacts *ids, const uint32_t *type)
{
    ImageType image;
    memcpy(&image, type, sizeof image);
    if (image.multisampled)
        fail_unsupported(resource, "multisampled image");
    choose_format(resource, image.format, ids[image.sampled_type].definition);
    bool is_storage = image.sampled == 2;
    resource->type =
        is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    resource->extent = (VkExtent3D){IMAGE_SIDE, IMAGE_SIDE, 1};
    resource->layer_count = image.arrayed ? IMAGE_SIDE : 1;
    switch (image.dimension) {
    case SpvDim1D:
        resource->view_type = image.arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
        resource->extent.height = 1;
        break;
    case SpvDim2D:
        resource->view_type = image.arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
        break;
    case SpvDim3D:
        resource->view_type = VK_IMAGE_VIEW_TYPE_3D;
        resource->extent.depth = IMAGE_SIDE;
        break;
    case SpvDimCube:
        resource->view_type =
            image.arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
        resource->layer_count = CUBE_FACES;
        break;
    case SpvDimBuffer:
        resource->type = is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                                    : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
        resource->extent = (VkExtent3D){TEXEL_BUFFER_LENGTH, 1, 1};
        break;
    default:
        fail_unsupported(resource, "kind of image");
    }
    resource->word_count = resource->extent.width * resource->extent.height *
                           resource->extent.depth * resource->layer_count * resource->channel_count;
}

static void describe_element(Resource *resource, const IdFacts *ids, const uint32_t *type,
                             uint32_t storage_class)
{
    switch (opcode_of(type)) {
    case SpvOpTypeStruct:
        resource->type =
            storage_class == SpvStorageClassStorageBuffer || ids[type[1]].is_buffer_block
                ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
        resource->holds_floats = starts_with_float(ids, type);
        resource->channel_count = 1;
        resource->word_count = BUFFER_WORDS;
        break;
    case SpvOpTypeSampler:
        resource->type = VK_DESCRIPTOR_TYPE_SAMPLER;
        break;
    case SpvOpTypeImage:
        describe_image(resource, ids, type);
        break;
    case SpvOpTypeSampledImage:
        describe_image(resource, ids, ids[type[2]].definition);
        if (!is_texel_buffer(resource))
            resource->type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        break;
    default:
        fail_unsupported(resource, "kind of descriptor");
    }
}

static void describe_variable(Resource *resource, const IdFacts *ids, const uint32_t *variable)
{
    const uint32_t *pointer = ids[variable[1]].definition;
    const uint32_t *type = ids[pointer[3]].definition;
    uint32_t count = 1;
    if (opcode_of(type) == SpvOpTypeArray) {
        const uint32_t *length = ids[type[3]].definition;
        if (!length)
            fail_unsupported(resource, "array of computed length");
        count = length[3];
        type = ids[type[2]].definition;
    } else if (opcode_of(type) == SpvOpTypeRuntimeArray) {
        count = RUNTIME_ARRAY_LENGTH;
        type = ids[type[2]].definition;
    }
    resource->descriptor_count = count;
    resource->object_count = count < MAX_DISTINCT_ELEMENTS ? count : MAX_DISTINCT_ELEMENTS;
    describe_element(resource, ids, type, variable[3]);
}

static void fill(Resource *resource)
{
    size_t size = (size_t)resource->object_count * resource->word_count * sizeof(uint32_t);
    uint32_t *next = resource->initial_words = allocate_for_test(size);
    resource->final_words = allocate_for_test(size);
    for (uint32_t element = 0; element < resource->object_count; element++) {
        uint32_t first = 1000000 * resource->set + 10000 * resource->binding + 100 * element;
        for (uint32_t word = 0; word < resource->word_count; word++, next++) {
            *next = first + word / resource->channel_count % 100;
            if (resource->holds_floats)
                memcpy(next, &(float){(float)*next}, sizeof *next);
        }
    }
}

/* The entry points of a library may use one binding for resources of different kinds. */
static void forget_what_is_not_listed(Module module, IdFacts *ids, const char *entry)
{
    if (module.words[1] < 0x10400 || count_opcode(module, SpvOpEntryPoint) < 2)
        return;
    module_foreach (module, words) {
        if (opcode_of(words) != SpvOpEntryPoint || strcmp((const char *)&words[3], entry) != 0)
            continue;
        for (size_t i = 4 + strlen(entry) / 4; i < length_of(words); i++)
            ids[words[i]].is_listed = true;
    }
    for (uint32_t id = 0; id < id_bound_of(module); id++)
        ids[id].has_binding &= ids[id].is_listed;
}

Resource *reflect_resources(Module module, const char *entry)
{
    IdFacts *ids = gather_facts(module);
    forget_what_is_not_listed(module, ids, entry);
    Resource *resources = nullptr;
    for (const IdFacts *id = ids; id < ids + id_bound_of(module); id++) {
        if (!id->has_binding || !id->definition)
            continue;
        const Resource *alias = resources;
        while (alias && (alias->set != id->set || alias->binding != id->binding))
            alias = alias->next;
        if (alias)
            continue;
        Resource *resource = allocate_for_test(sizeof *resource);
        *resource = (Resource){.next = resources, .set = id->set, .binding = id->binding};
        describe_variable(resource, ids, id->definition);
        fill(resource);
        resources = resource;
    }
    return resources;
}
