#include "tests/passes/legalize/shaders.h"

#include <string.h>

#define BUFFER_ANNOTATIONS(block)                                                                  \
    "OpDecorate %object " block " OpMemberDecorate %object 0 Offset 0\n"

const ResourceKind TEXTURE = {"UniformConstant", "SampledImage",
                              .types = "%object = OpTypeImage %uint 2D 2 0 0 1 Unknown\n"
                                       "%combined = OpTypeSampledImage %object\n",
                              .capabilities = "OpCapability ImageQuery\n"};
const ResourceKind SAMPLED_IMAGE = {"UniformConstant", "SampledImage",
                                    .types = "%image = OpTypeImage %uint 2D 2 0 0 1 Unknown\n"
                                             "%object = OpTypeSampledImage %image\n"};
const ResourceKind STORAGE_IMAGE = {"UniformConstant", "StorageImage",
                                    .types = "%object = OpTypeImage %uint 2D 2 0 0 2 R32ui\n"
                                             "%texel_ptr = OpTypePointer Image %uint\n",
                                    .capabilities = "OpCapability ImageQuery\n"};
const ResourceKind TEXEL_BUFFER = {"UniformConstant", "UniformTexelBuffer",
                                   .types = "%object = OpTypeImage %uint Buffer 2 0 0 1 R32ui\n",
                                   .capabilities = "OpCapability SampledBuffer\n"};
const ResourceKind STORAGE_TEXEL_BUFFER = {"UniformConstant", "StorageTexelBuffer",
                                           .types =
                                               "%object = OpTypeImage %uint Buffer 2 0 0 2 R32ui\n",
                                           .capabilities = "OpCapability ImageBuffer\n"};
const ResourceKind SUBPASS_INPUT = {
    "UniformConstant", "InputAttachment",
    "%object = OpTypeImage %uint SubpassData 2 0 0 2 Unknown\n", "OpCapability InputAttachment\n",
    .annotations =
        "OpDecorate %r0 InputAttachmentIndex 0 OpDecorate %r1 InputAttachmentIndex 1\n"
        "OpDecorate %r2 InputAttachmentIndex 2 OpDecorate %heap InputAttachmentIndex 3\n"};
const ResourceKind ACCELERATION_STRUCTURE = {
    "UniformConstant", nullptr,
    "%object = OpTypeAccelerationStructureKHR\n"
    "%query_type = OpTypeRayQueryKHR %query_ptr = OpTypePointer Private %query_type\n"
    "%query = OpVariable %query_ptr Private\n"
    "%payload_ptr = OpTypePointer RayPayloadKHR %uint\n"
    "%payload = OpVariable %payload_ptr RayPayloadKHR\n"
    "%vec3 = OpTypeVector %float 3 %ahead = OpConstantComposite %vec3 %f0 %f0 %far\n",
    .capabilities = "OpCapability RayQueryKHR OpCapability RayTracingKHR\n"
                    "OpExtension \"SPV_KHR_ray_query\" OpExtension \"SPV_KHR_ray_tracing\"\n"};
const ResourceKind CONSTANT_BUFFER = {
    "Uniform", "UniformBuffer",
    "%object = OpTypeStruct %uvec4 %word_ptr = OpTypePointer Uniform %uint\n",
    .annotations = BUFFER_ANNOTATIONS("Block"), .is_buffer = true};
const ResourceKind BUFFER_BLOCK = {
    "Uniform", "StorageBuffer",
    "%object = OpTypeStruct %words %word_ptr = OpTypePointer Uniform %uint\n",
    .annotations = BUFFER_ANNOTATIONS("BufferBlock"), .is_buffer = true};
const ResourceKind STORAGE_BUFFER = {
    "StorageBuffer", "StorageBuffer",
    "%object = OpTypeStruct %words %word_ptr = OpTypePointer StorageBuffer %uint\n",
    .annotations = BUFFER_ANNOTATIONS("Block"), .is_buffer = true};
const ResourceKind NUMBER = {"Private", nullptr, .types = ""};

/* @ is the variable with the resource, & the one with the sampler, and $ the prefix. */
#define HANDLE "%$h = OpLoad %handle @\n"
#define COMBINE HANDLE "%$s = OpLoad %sampler & %$c = OpSampledImage %combined %$h %$s\n"
#define FIRST_LANE "\n%$result = OpCompositeExtract %uint %$v 0\n"
#define NO_RESULT "\n%$result = OpCopyObject %uint %u1\n"
#define WORD "%$h = OpLoad %handle @ %$p = OpAccessChain %word_ptr %$h %u0 %u0\n"

static const Consumer CONSUMERS[] = {
    {"fetch", &TEXTURE, SpvOpImageFetch,
     HANDLE "%$v = OpImageFetch %uvec4 %$h %origin Lod %u0" FIRST_LANE},
    {"sample", &TEXTURE, SpvOpImageSampleExplicitLod,
     COMBINE "%$v = OpImageSampleExplicitLod %uvec4 %$c %outside Lod %f0" FIRST_LANE},
    {"gather", &TEXTURE, SpvOpImageGather,
     COMBINE "%$v = OpImageGather %uvec4 %$c %outside %u0" FIRST_LANE},
    {"query size", &TEXTURE, SpvOpImageQuerySizeLod,
     HANDLE "%$v = OpImageQuerySizeLod %uvec2 %$h %u0" FIRST_LANE},
    {"query levels", &TEXTURE, SpvOpImageQueryLevels,
     HANDLE "%$result = OpImageQueryLevels %uint %$h\n"},
    {"sample combined", &SAMPLED_IMAGE, SpvOpImageSampleExplicitLod,
     HANDLE "%$v = OpImageSampleExplicitLod %uvec4 %$h %corner Lod %f0" FIRST_LANE},
    {"fetch combined", &SAMPLED_IMAGE, SpvOpImageFetch,
     HANDLE "%$i = OpImage %image %$h %$v = OpImageFetch %uvec4 %$i %origin Lod %u0" FIRST_LANE},
    {"read image", &STORAGE_IMAGE, SpvOpImageRead,
     HANDLE "%$v = OpImageRead %uvec4 %$h %origin" FIRST_LANE},
    {"write image", &STORAGE_IMAGE, SpvOpImageWrite,
     HANDLE "OpImageWrite %$h %origin %u7" NO_RESULT},
    {"image atomic", &STORAGE_IMAGE, SpvOpAtomicUMax,
     "%$p = OpImageTexelPointer %texel_ptr @ %origin %u0\n"
     "%$result = OpAtomicUMax %uint %$p %u1 %u0 %u7\n"},
    {"fetch texel", &TEXEL_BUFFER, SpvOpImageFetch,
     HANDLE "%$v = OpImageFetch %uvec4 %$h %u0" FIRST_LANE},
    {"write texel", &STORAGE_TEXEL_BUFFER, SpvOpImageWrite,
     HANDLE "OpImageWrite %$h %u2 %u7" NO_RESULT},
    {"read constant", &CONSTANT_BUFFER, SpvOpLoad, WORD "%$result = OpLoad %uint %$p\n"},
    {"copy constants", &CONSTANT_BUFFER, SpvOpLoad,
     HANDLE "%$all = OpLoad %object %$h %$result = OpCompositeExtract %uint %$all 0 0\n"},
    {"read buffer block", &BUFFER_BLOCK, SpvOpLoad, WORD "%$result = OpLoad %uint %$p\n"},
    {"read buffer", &STORAGE_BUFFER, SpvOpLoad, WORD "%$result = OpLoad %uint %$p\n"},
    {"write buffer", &STORAGE_BUFFER, SpvOpStore, WORD "OpStore %$p %u7" NO_RESULT},
    {"count", &BUFFER_BLOCK, SpvOpAtomicIAdd,
     WORD "%$result = OpAtomicIAdd %uint %$p %u1 %u0 %u1\n"},
    {"array length", &STORAGE_BUFFER, SpvOpArrayLength,
     HANDLE "%$result = OpArrayLength %uint %$h 0\n"},
    {"read subpass", &SUBPASS_INPUT, SpvOpImageRead,
     HANDLE "%$v = OpImageRead %uvec4 %$h %origin" FIRST_LANE},
    {"trace", &ACCELERATION_STRUCTURE, SpvOpTraceRayKHR,
     HANDLE "OpTraceRayKHR %$h %u0 %u1 %u0 %u0 %u0 %ahead %f0 %ahead %far %payload" NO_RESULT},
    {"ray query", &ACCELERATION_STRUCTURE, SpvOpRayQueryInitializeKHR,
     HANDLE "OpRayQueryInitializeKHR %query %$h %u0 %u1 %ahead %f0 %ahead %far" NO_RESULT},
    {"read number", &NUMBER, SpvOpLoad, "%$result = OpLoad %uint @\n"},
    /* The number of a sampler is the texel that it makes %outside read. */
    {"sample number", &NUMBER, SpvOpLoad,
     HANDLE "%$s = OpLoad %uint & %$result = OpIAdd %uint %$h %$s\n"},
};

const Consumer *find_consumer(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(CONSUMERS); i++)
        if (strcmp(CONSUMERS[i].name, name) == 0)
            return &CONSUMERS[i];
    fail_test("there is no consumer \"%s\"", name);
}

static const char *replace(const char *text, const char *from, const char *to)
{
    size_t size = strlen(text) + 1;
    for (const char *found = text; (found = strstr(found, from)); found++)
        size += strlen(to);
    char *result = allocate_for_test(size), *end = result;
    for (const char *found; (found = strstr(text, from)); text = found + strlen(from))
        end = stpcpy(mempcpy(end, text, found - text), to);
    stpcpy(end, text);
    return result;
}

const char *consume(const Consumer *consumer, const char *resource, const char *sampler,
                    const char *prefix)
{
    return replace(replace(replace(consumer->code, "$", prefix), "@", resource), "&", sampler);
}

static const char *or_else(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

static const char NAMES[] =
    "OpName %main \"main\" OpName %r0 \"r0\" OpName %r1 \"r1\" OpName %r2 \"r2\"\n"
    "OpName %heap \"heap\" OpName %s0 \"s0\" OpName %s1 \"s1\" OpName %s2 \"s2\"\n";

static const char BUFFERS[] =
    "OpDecorate %words ArrayStride 4 OpDecorate %io Block OpMemberDecorate %io 0 Offset 0\n"
    "OpDecorate %dst DescriptorSet 0 OpDecorate %dst Binding 0\n"
    "OpDecorate %src DescriptorSet 0 OpDecorate %src Binding 1\n"
    "OpDecorate %pushed Block OpMemberDecorate %pushed 0 Offset 0\n";

static const char BINDINGS[] = "OpDecorate %r0 DescriptorSet 1 OpDecorate %r0 Binding 0\n"
                               "OpDecorate %r1 DescriptorSet 1 OpDecorate %r1 Binding 1\n"
                               "OpDecorate %r2 DescriptorSet 1 OpDecorate %r2 Binding 2\n"
                               "OpDecorate %heap DescriptorSet 1 OpDecorate %heap Binding 3\n"
                               "OpDecorate %s0 DescriptorSet 2 OpDecorate %s0 Binding 0\n"
                               "OpDecorate %s1 DescriptorSet 2 OpDecorate %s1 Binding 1\n"
                               "OpDecorate %s2 DescriptorSet 2 OpDecorate %s2 Binding 2\n";

static const char BASICS[] =
    "%void = OpTypeVoid %action = OpTypeFunction %void %bool = OpTypeBool\n"
    "%uint = OpTypeInt 32 0 %uvec2 = OpTypeVector %uint 2 %uvec4 = OpTypeVector %uint 4\n"
    "%float = OpTypeFloat 32 %vec2 = OpTypeVector %float 2\n"
    "%u0 = OpConstant %uint 0 %u1 = OpConstant %uint 1 %u2 = OpConstant %uint 2\n"
    "%u3 = OpConstant %uint 3 %u4 = OpConstant %uint 4 %u5 = OpConstant %uint 5\n"
    "%u6 = OpConstant %uint 6 %u7 = OpConstant %uint 7 %u8 = OpConstant %uint 8\n"
    "%f0 = OpConstant %float 0 %near = OpConstant %float 0.125 %far = OpConstant %float 1.375\n"
    "%origin = OpConstantComposite %uvec2 %u0 %u0\n"
    "%corner = OpConstantComposite %vec2 %near %near\n"
    "%outside = OpConstantComposite %vec2 %far %near\n"
    "%words = OpTypeRuntimeArray %uint %io = OpTypeStruct %words\n"
    "%io_ptr = OpTypePointer StorageBuffer %io %io_word = OpTypePointer StorageBuffer %uint\n"
    "%dst = OpVariable %io_ptr StorageBuffer %src = OpVariable %io_ptr StorageBuffer\n"
    "%pushed = OpTypeStruct %uint %pushed_ptr = OpTypePointer PushConstant %pushed\n"
    "%push = OpVariable %pushed_ptr PushConstant %push_word = OpTypePointer PushConstant %uint\n"
    "%lane_ptr = OpTypePointer Input %uint %lane = OpVariable %lane_ptr Input\n";

/* # is the storage class. */
static const char DESCRIPTORS[] =
    "%descriptor = OpTypePointer # %object %objects = OpTypeArray %object %u3\n"
    "%heap_ptr = OpTypePointer # %objects %heap = OpVariable %heap_ptr #\n"
    "%r0 = OpVariable %descriptor # %r1 = OpVariable %descriptor # %r2 = OpVariable %descriptor #\n"
    "%sampler = OpTypeSampler %sampler_ptr = OpTypePointer UniformConstant %sampler\n"
    "%s0 = OpVariable %sampler_ptr UniformConstant %s1 = OpVariable %sampler_ptr UniformConstant\n"
    "%s2 = OpVariable %sampler_ptr UniformConstant\n";

static const char NUMBERS[] =
    "%n0 = OpConstant %uint 1000000 %n1 = OpConstant %uint 1010000 %n2 = OpConstant %uint 1020000\n"
    "%e0 = OpConstant %uint 1030000 %e1 = OpConstant %uint 1030100 %e2 = OpConstant %uint 1030200\n"
    "%descriptor = OpTypePointer # %uint %objects = OpTypeArray %uint %u3\n"
    "%elements = OpConstantComposite %objects %e0 %e1 %e2\n"
    "%heap_ptr = OpTypePointer # %objects %heap = OpVariable %heap_ptr # %elements\n"
    "%r0 = OpVariable %descriptor # %n0 %r1 = OpVariable %descriptor # %n1\n"
    "%r2 = OpVariable %descriptor # %n2 %s0 = OpVariable %descriptor # %u1\n"
    "%s1 = OpVariable %descriptor # %u2 %s2 = OpVariable %descriptor # %u3\n";

/* Capabilities come before extensions, and a kind's may hold both. */
static const char *preamble(const Shader *shader)
{
    const char *model = or_else(shader->model, "GLCompute"), *rest = "\n";
    if (strcmp(model, "Fragment") == 0)
        rest = "%lane OpExecutionMode %main OriginUpperLeft\n";
    else if (strcmp(model, "GLCompute") == 0)
        rest = format_text("%%lane OpExecutionMode %%main LocalSize %u 1 1\n",
                           shader->lanes ? shader->lanes : 1);
    return format_text(
        "OpCapability Shader %s %s %s\n"
        "OpMemoryModel Logical GLSL450 %s OpEntryPoint %s %%main \"main\" %s%s\n%s%s\n",
        or_else(shader->capabilities, ""), or_else(shader->kind->capabilities, ""),
        or_else(shader->extensions, ""), or_else(shader->entry_points, ""), model, rest,
        or_else(shader->debug, ""), NAMES,
        strcmp(model, "GLCompute") == 0 ? "OpDecorate %lane BuiltIn LocalInvocationIndex"
                                        : "OpDecorate %lane Location 0 OpDecorate %lane Flat");
}

Module assemble_shader(Shader shader)
{
    const ResourceKind *kind = shader.kind;
    bool is_number = kind == &NUMBER;
    const char *text = format_text(
        "%s%s%s%s\n%s\n%s%s%s%s"
        "%%local = OpTypePointer Function %%handle %%local_sampler = OpTypePointer Function "
        "%%sampler\n"
        "%s\n%s\n%%main = OpFunction %%void None %%action %%entry = OpLabel\n"
        "%%chosen = OpVariable %%local Function %%filter = OpVariable %%local_sampler Function\n"
        "%s\nOpReturn OpFunctionEnd\n",
        preamble(&shader), BUFFERS, is_number ? "" : BINDINGS, or_else(kind->annotations, ""),
        or_else(shader.annotations, ""), BASICS, kind->types,
        replace(is_number ? NUMBERS : DESCRIPTORS, "#", kind->storage),
        kind->is_buffer ? "%row = OpTypeArray %handle %u3\n" : "", or_else(shader.declarations, ""),
        or_else(shader.functions, ""), shader.body);
    text = replace(text, "~", kind->is_buffer ? "OpCopyObject %handle" : "OpLoad %handle");
    text = replace(text, "%handle",
                   is_number         ? "%uint"
                   : kind->is_buffer ? "%descriptor"
                                     : "%object");
    if (!kind->is_buffer)
        text = replace(text, "%row", "%objects");
    if (is_number)
        text = replace(text, "%sampler", "%uint");
    return assemble(or_else(shader.env, "vulkan1.1"), text);
}

static bool declares_capability(Module module, uint32_t capability)
{
    module_foreach (module, words)
        if (opcode_of(words) == SpvOpCapability && words[1] == capability)
            return true;
    return false;
}

/* Trimming may name the first two in place of a capability that implied them. */
static bool needs_a_feature(uint32_t capability)
{
    return capability != SpvCapabilityShader && capability != SpvCapabilityGroupNonUniform &&
           capability != SpvCapabilityDerivativeControl;
}

Module repair(Module module, const char *flags)
{
    Module repaired = optimize(module, flags);
    assert_no_opaque_values(repaired);
    module_foreach (repaired, words)
        if (opcode_of(words) == SpvOpCapability && needs_a_feature(words[1]) &&
            !declares_capability(module, words[1]))
            fail_test("%s adds capability %u to %s", flags, words[1], module.name);
    return repaired;
}
