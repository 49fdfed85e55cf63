#include "tests/support/run.h"

#include <stdlib.h>
#include <string.h>

#include "tests/support/inspect.h"
#include "tests/support/text.h"
#include "tests/support/vulkan/dispatch.h"

enum { OUTPUT_BINDING = 0, INPUT_BINDING = 1, MAX_SPECIALIZATIONS = 32 };

static uint32_t parse_word(const char *text)
{
    char *end;
    uint32_t word;
    if (strchr(text, '.'))
        memcpy(&word, &(float){strtof(text, &end)}, sizeof word);
    else
        word = (uint32_t)strtoll(text, &end, strchr(text, 'x') ? 16 : 10);
    if (*end)
        fail_test("\"%s\" is not a word", text);
    return word;
}

static uint32_t parse_words(const char *text, uint32_t *words, uint32_t capacity)
{
    uint32_t count = 0;
    char *copy = format_text("%s", text ? text : ""), *rest;
    for (char *word = strtok_r(copy, " :", &rest); word; word = strtok_r(nullptr, " :", &rest)) {
        if (count == capacity)
            fail_test("more than %u words in \"%s\"", capacity, text);
        words[count++] = parse_word(word);
    }
    return count;
}

static const char *describe_word(uint32_t word)
{
    float real;
    memcpy(&real, &word, sizeof real);
    return format_text("%d (%#x, as a float %.9g)", (int32_t)word, word, real);
}

static VkSpecializationInfo parse_specialization(const char *text)
{
    uint32_t *pairs = allocate_for_test(2 * MAX_SPECIALIZATIONS * sizeof *pairs);
    uint32_t count = parse_words(text, pairs, 2 * MAX_SPECIALIZATIONS) / 2;
    VkSpecializationMapEntry *entries = allocate_for_test(count * sizeof *entries);
    for (uint32_t i = 0; i < count; i++)
        entries[i] =
            (VkSpecializationMapEntry){pairs[2 * i], (2 * i + 1) * sizeof *pairs, sizeof *pairs};
    return (VkSpecializationInfo){count, entries, 2 * count * sizeof *pairs, pairs};
}

static const char *find_entry(Module module, const char *wanted)
{
    module_foreach (module, words) {
        if (opcode_of(words) != SpvOpEntryPoint || words[1] != SpvExecutionModelGLCompute)
            continue;
        const char *name = (const char *)&words[3];
        if (!wanted || strcmp(name, wanted) == 0)
            return name;
    }
    fail_test("%s has no compute entry point %s", module.name, wanted ? wanted : "at all");
}

static Resource *find_resource(Resource *resource, uint32_t set, uint32_t binding)
{
    while (resource && (resource->set != set || resource->binding != binding))
        resource = resource->next;
    return resource;
}

static const Resource *preset_buffer(Resource *resources, uint32_t binding, const char *words)
{
    Resource *buffer = find_resource(resources, 0, binding);
    if (!buffer || !is_block(buffer))
        return nullptr;
    memset(buffer->initial_words, 0, BUFFER_WORDS * sizeof(uint32_t));
    parse_words(words, buffer->initial_words, BUFFER_WORDS);
    return buffer;
}

RunResult run_with_options(Module module, RunOptions options)
{
    /* The layout is the test's own affair, but a driver may crash on any other error. */
    const char *error = validation_error(module, "--skip-block-layout");
    if (error)
        fail_test("cannot run %s, which is invalid: %s", module.name, error);
    Job job = {
        .module = module,
        .entry = find_entry(module, options.entry),
        .specialization = parse_specialization(options.specialization),
    };
    job.resources = reflect_resources(module, job.entry);
    parse_words(options.push_constants, job.push_constants, PUSH_CONSTANT_WORDS);
    preset_buffer(job.resources, INPUT_BINDING, options.input);
    const Resource *output = preset_buffer(job.resources, OUTPUT_BINDING, nullptr);
    dispatch_job(&job);
    return (RunResult){output ? output->final_words : nullptr, job.resources};
}

const uint32_t *resource_words(RunResult result, uint32_t set, uint32_t binding, uint32_t element)
{
    const Resource *resource = find_resource(result.resources, set, binding);
    if (!resource || element >= resource->object_count)
        fail_test("there is no element %u at set %u binding %u", element, set, binding);
    return resource->final_words + (size_t)element * resource->word_count;
}

void assert_output_with_options(Module module, const char *expected, RunOptions options)
{
    uint32_t words[BUFFER_WORDS];
    uint32_t count = parse_words(expected, words, BUFFER_WORDS);
    if (count == 0)
        fail_test("no words are expected of %s", module.name);
    const uint32_t *output =
        resource_words(run_with_options(module, options), 0, OUTPUT_BINDING, 0);
    for (uint32_t i = 0; i < count; i++) {
        if (output[i] != words[i])
            fail_test("word %u from %s is %s, but the output should be %s\n%s", i, module.name,
                      describe_word(output[i]), expected, disassemble(module));
    }
}

/* Each word that `writer` changed has the same value after `other`. Returns how many there are. */
static size_t compare_writes(Module writer, RunResult written, Module other, RunResult compared)
{
    size_t count = 0;
    for (const Resource *resource = written.resources; resource; resource = resource->next) {
        const Resource *twin = find_resource(compared.resources, resource->set, resource->binding);
        uint32_t twin_length = twin ? twin->object_count * twin->word_count : 0;
        for (uint32_t i = 0; i < resource->object_count * resource->word_count; i++) {
            uint32_t word = resource->final_words[i];
            if (word == resource->initial_words[i])
                continue;
            count++;
            if (i >= twin_length || twin->final_words[i] != word)
                fail_test("word %u at set %u binding %u is %s from %s, but %s from %s", i,
                          resource->set, resource->binding, describe_word(word), writer.name,
                          i < twin_length ? describe_word(twin->final_words[i]) : "missing",
                          other.name);
        }
    }
    return count;
}

void assert_same_behaviour_with_options(Module before, Module after, RunOptions options)
{
    options.entry = find_entry(before, options.entry);
    RunResult first = run_with_options(before, options), second = run_with_options(after, options);
    compare_writes(after, second, before, first);
    if (compare_writes(before, first, after, second) == 0)
        fail_test("%s changes no word on this input, so the comparison shows nothing", before.name);
}

Module optimize_keeping_behaviour_with_options(Module module, const char *flags, RunOptions options)
{
    Module optimized = optimize(module, flags);
    assert_same_behaviour_with_options(module, optimized, options);
    return optimized;
}
