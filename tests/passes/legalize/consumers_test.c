/* Each kind of resource with each instruction that consumes it. */

#include "tests/passes/legalize/shaders.h"

/* By invocation: 0 takes r0, 1 takes r1, and 2 takes heap[src[0]]. 1 also takes another sampler. */
static const char CHOICE[] = "%which = OpLoad %uint %lane %is_one = OpIEqual %bool %which %u1\n"
                             "%p0 = OpAccessChain %io_word %src %u0 %u0 %index = OpLoad %uint %p0\n"
                             "%a = OpLoad %sampler %s0 %b = OpLoad %sampler %s2\n"
                             "%out = OpAccessChain %io_word %dst %u0 %which\n";

static const char *arms(const char *first, const char *second, const char *third)
{
    return format_text(
        "OpSelectionMerge %%merge None OpSwitch %%which %%third 0 %%first 1 %%second\n"
        "%%first = OpLabel %%h0 = ~ %%r0 OpStore %%chosen %%h0 %s OpBranch %%merge\n"
        "%%second = OpLabel %%h1 = ~ %%r1 OpStore %%chosen %%h1 %s OpBranch %%merge\n"
        "%%third = OpLabel %%element = OpAccessChain %%descriptor %%heap %%index\n"
        "%%h2 = ~ %%element OpStore %%chosen %%h2 %s OpBranch %%merge %%merge = OpLabel\n",
        first, second, third);
}

static const char *use(const Consumer *consumer, const char *sampler, const char *prefix)
{
    return format_text("OpStore %%filter %s %s OpStore %%out %%%sresult\n", sampler,
                       consume(consumer, "%chosen", "%filter", prefix), prefix);
}

static Module chosen(const Consumer *consumer)
{
    return raw_module(consumer->kind, .lanes = 3,
                      .body = format_text("%s%s%%either = OpSelect %%sampler %%is_one %%b %%a\n%s",
                                          CHOICE, arms("", "", ""), use(consumer, "%either", "x")));
}

/* Each arm consumes its own resource, so only plain promotion is left to do. */
static Module written_out(const Consumer *consumer)
{
    const char *body =
        arms(use(consumer, "%a", "x"), use(consumer, "%b", "y"), use(consumer, "%a", "z"));
    return repair(raw_module(consumer->kind, .lanes = 3, .body = format_text("%s%s", CHOICE, body)),
                  "--fix-dxc");
}

/* `first_words` are what the three invocations must get. */
static void check_consumer(const char *name, const char *first_words)
{
    skip_without_current_packages();
    const Consumer *consumer = find_consumer(name);
    foreach_recipe (flags) {
        Module repaired = repair(chosen(consumer), flags);
        assert_match_count(repaired, "^%(r0|r1|heap) = OpVariable", 3);
        assert_output(repaired, first_words, .input = "2");
    }
}

static void check_writer(const char *name)
{
    skip_without_current_packages();
    const Consumer *consumer = find_consumer(name);
    Module reference = written_out(consumer);
    foreach_recipe (flags) {
        Module repaired = repair(chosen(consumer), flags);
        assert_opcode_count(repaired, consumer->opcode, consumer->opcode == SpvOpStore ? 4 : 3);
        assert_same_behaviour(reference, repaired, .input = "2");
    }
}

#define FIRST_WORDS "1000000 1010000 1030200"

#define TestReader(test, name, words)                                                              \
    Test(legalize_consumers, test)                                                                 \
    {                                                                                              \
        check_consumer(name, words);                                                               \
    }

#define TestWriter(test, name)                                                                     \
    Test(legalize_consumers, test)                                                                 \
    {                                                                                              \
        check_writer(name);                                                                        \
    }

/* clang-format off */
TestReader(texture_fetch, "fetch", FIRST_WORDS)
TestReader(texture_and_sampler_chosen_apart, "sample", "1000001 1010003 1030201")
TestReader(texture_gather, "gather", "1000005 1010007 1030205")
TestReader(texture_size, "query size", "4 4 4")
TestReader(texture_levels, "query levels", "1 1 1")
TestReader(sampled_image_sample, "sample combined", FIRST_WORDS)
TestReader(sampled_image_fetch, "fetch combined", FIRST_WORDS)
TestReader(storage_image_read, "read image", FIRST_WORDS)
TestReader(storage_image_atomic, "image atomic", FIRST_WORDS)
TestReader(texel_buffer_fetch, "fetch texel", FIRST_WORDS)
TestReader(constant_buffer_member, "read constant", FIRST_WORDS)
TestReader(constant_buffer_whole, "copy constants", FIRST_WORDS)
TestReader(buffer_block_read, "read buffer block", FIRST_WORDS)
TestReader(storage_buffer_read, "read buffer", FIRST_WORDS)
TestReader(storage_buffer_length, "array length", "4096 4096 4096")
TestWriter(storage_image_write, "write image")
TestWriter(texel_buffer_write, "write texel")
TestWriter(storage_buffer_write, "write buffer")
TestWriter(counter_increment, "count")
    /* clang-format on */

    /* These cannot run in a compute shader on lavapipe. Each arm loads only its own descriptor. */
    static void check_shape(const char *name, const char *model, const char *load_and_use)
{
    const Consumer *consumer = find_consumer(name);
    const char *body =
        format_text("%%p0 = OpAccessChain %%io_word %%src %%u0 %%u0 %%which = OpLoad %%uint %%p0\n"
                    "%%p1 = OpAccessChain %%io_word %%src %%u0 %%u1 %%index = OpLoad %%uint %%p1\n"
                    "%s%s OpStore %%p0 %%result\n",
                    arms("", "", ""), consume(consumer, "%chosen", "%filter", ""));
    foreach_recipe (flags) {
        Module module = repair(
            raw_module(consumer->kind, .env = "vulkan1.2", .model = model, .body = body), flags);
        assert_opcode_count(module, consumer->opcode, 3);
        assert_matches(module, format_text("OpLabel\n.* OpLoad .* %%r0\n%s", load_and_use));
        assert_matches(module, format_text("OpLabel\n.* OpLoad .* %%r1\n%s", load_and_use));
        assert_matches(
            module,
            format_text("OpLabel\n.* OpAccessChain .* %%heap .*\n.* OpLoad .*\n%s", load_and_use));
    }
}

Test(legalize_consumers, subpass_input)
{
    check_shape("read subpass", "Fragment", ".* OpImageRead");
}

Test(legalize_consumers, trace)
{
    check_shape("trace", "RayGenerationKHR", "OpTraceRayKHR");
}

Test(legalize_consumers, ray_query)
{
    check_shape("ray query", "RayGenerationKHR", "OpRayQueryInitializeKHR");
}
