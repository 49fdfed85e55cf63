/* The ways to choose a resource, where NonUniform ends up, and how the code grows. */

#include "tests/passes/legalize/shaders.h"

/* Invocation 1 of four is odd, and so is 3. */
#define START                                                                                      \
    "%me = OpLoad %uint %lane %bit = OpBitwiseAnd %uint %me %u1 %odd = OpIEqual %bool %bit %u1\n"  \
    "%h0 = ~ %r0 %h1 = ~ %r1 %h2 = ~ %r2\n"

#define NON_UNIFORM_CAPABILITIES                                                                   \
    "OpCapability ShaderNonUniform OpCapability SampledImageArrayNonUniformIndexing\n"

static Module reading_chosen(const char *reader, Shader shader)
{
    const Consumer *consumer = find_consumer(reader);
    shader.kind = consumer->kind;
    shader.env = "vulkan1.2";
    shader.lanes = 4;
    shader.body = format_text("%s\n%s%%out = OpAccessChain %%io_word %%dst %%u0 %%me\n"
                              "OpStore %%out %%last_result\n",
                              shader.body, consume(consumer, "%chosen", "%filter", "last_"));
    return assemble_shader(shader);
}

/* With textures, which are values, and with buffers, which are pointers. */
static void check_way(const char *expected, Shader shader)
{
    skip_without_current_packages();
    assert_output(repair(reading_chosen("fetch", shader), "--fix-dxc"), expected);
    assert_output(repair(reading_chosen("read buffer", shader), "-O"), expected);
    repair(reading_chosen("fetch", shader), "--legalize-hlsl");
    repair(reading_chosen("read buffer", shader), "--preserve-interface --fix-dxc -Os");
}

Test(legalize_choices, ternary)
{
    check_way("1000000 1010000 1000000 1010000",
              (Shader){.body = START "%h = OpSelect %handle %odd %h1 %h0 OpStore %chosen %h"});
}

Test(legalize_choices, nested_branches)
{
    check_way("1000000 1010000 1000000 1020000",
              (Shader){.body = START
                       "OpStore %chosen %h0 %is_last = OpIEqual %bool %me %u3\n"
                       "OpSelectionMerge %end None OpBranchConditional %odd %outer %end\n"
                       "%outer = OpLabel OpStore %chosen %h1\n"
                       "OpSelectionMerge %join None OpBranchConditional %is_last %inner %join\n"
                       "%inner = OpLabel OpStore %chosen %h2 OpBranch %join\n"
                       "%join = OpLabel OpBranch %end %end = OpLabel"});
}

/* In a function this large, the records that one round of repairs drops serve the next. */
Test(legalize_choices, hundreds_of_branches)
{
    enum { COUNT = 600 };
    const char *body = START "OpStore %chosen %h0 %n0 = OpCopyObject %uint %me\n";
    uint32_t numbers[] = {0, 1, 2, 3}, chosen[4] = {};
    for (uint32_t i = 0; i < COUNT; i++) {
        body = format_text("%1$s%%m%2$u = OpIMul %%uint %%n%2$u %%u5\n"
                           "%%high%2$u = OpShiftRightLogical %%uint %%m%2$u %%u3\n"
                           "%%n%3$u = OpIAdd %%uint %%m%2$u %%high%2$u\n"
                           "%%is%2$u = OpULessThan %%bool %%n%3$u %%n%2$u\n"
                           "OpSelectionMerge %%end%2$u None\n"
                           "OpBranchConditional %%is%2$u %%then%2$u %%end%2$u\n"
                           "%%then%2$u = OpLabel OpStore %%chosen %%h%4$u OpBranch %%end%2$u\n"
                           "%%end%2$u = OpLabel\n",
                           body, i, i + 1, i % 3);
        for (unsigned lane = 0; lane < 4; lane++) {
            uint32_t next = numbers[lane] * 5 + (numbers[lane] * 5 >> 3);
            chosen[lane] = next < numbers[lane] ? i % 3 : chosen[lane];
            numbers[lane] = next;
        }
    }
    check_way(format_text("10%u0000 10%u0000 10%u0000 10%u0000", chosen[0], chosen[1], chosen[2],
                          chosen[3]),
              (Shader){.body = body});
}

Test(legalize_choices, early_return_and_out_parameter)
{
    check_way("1020000 1010000 1020000 1010000",
              (Shader){.declarations = "%picker = OpTypeFunction %void %local %bool",
                       .functions =
                           "%pick = OpFunction %void None %picker\n"
                           "%target = OpFunctionParameter %local\n"
                           "%early = OpFunctionParameter %bool %start = OpLabel\n"
                           "%first = ~ %r1 OpStore %target %first\n"
                           "OpSelectionMerge %on None OpBranchConditional %early %off %on\n"
                           "%off = OpLabel OpReturn\n"
                           "%on = OpLabel %second = ~ %r2 OpStore %target %second\n"
                           "OpReturn OpFunctionEnd",
                       .body = START "%call = OpFunctionCall %void %pick %chosen %odd"});
}

Test(legalize_choices, static_struct_with_a_null_initializer)
{
    check_way("1000000 1020000 1000000 1020000",
              (Shader){.declarations =
                           "%pair = OpTypeStruct %uint %handle %none = OpConstantNull %pair\n"
                           "%pair_ptr = OpTypePointer Private %pair\n"
                           "%member_ptr = OpTypePointer Private %handle\n"
                           "%static = OpVariable %pair_ptr Private %none",
                       .body = START "%member = OpAccessChain %member_ptr %static %u1\n"
                                     "%h = OpSelect %handle %odd %h2 %h0 OpStore %member %h\n"
                                     "%whole = OpLoad %pair %static\n"
                                     "%kept = OpCompositeExtract %handle %whole 1\n"
                                     "OpStore %chosen %kept"});
}

Test(legalize_choices, local_array_written_and_read_at_run_time_indices)
{
    check_way("1020000 1000000 1020000 1020000",
              (Shader){.declarations = "%row_ptr = OpTypePointer Function %row",
                       .body = "%array = OpVariable %row_ptr Function\n" START
                               "%all = OpCompositeConstruct %row %h0 %h0 %h1 OpStore %array %all\n"
                               "%at = OpUMod %uint %me %u3 %to = OpAccessChain %local %array %at\n"
                               "OpStore %to %h2 %even = OpBitwiseAnd %uint %me %u2\n"
                               "%back = OpSelect %uint %odd %u0 %even\n"
                               "%from = OpAccessChain %local %array %back\n"
                               "%h = OpLoad %handle %from OpStore %chosen %h"});
}

/* for (i = 0; i < min(me, 3); i++) chosen = heap[i]; each index is uniform where it is used. */
static const char CARRIED[] = START
    "OpStore %chosen %h0 OpBranch %head %head = OpLabel %i = OpPhi %uint %u0 %entry %next %body\n"
    "%more = OpULessThan %bool %i %me\n"
    "OpLoopMerge %end %body None OpBranchConditional %more %body %end\n"
    "%body = OpLabel %element = OpAccessChain %descriptor %heap %i %h = ~ %element\n"
    "OpStore %chosen %h %next = OpIAdd %uint %i %u1 OpBranch %head %end = OpLabel";

Test(legalize_choices, index_carried_out_of_a_divergent_loop_stays_uniform)
{
    Shader shader = {.body = CARRIED};
    check_way("1000000 1030000 1030100 1030200", shader);
    Module module = repair(reading_chosen("fetch", shader), "--fix-dxc");
    assert_opcode_count(module, SpvOpLoopMerge, 2);
    assert_no_match(module, "NonUniform");
}

static bool is_non_uniform(Module module, uint32_t id)
{
    module_foreach (module, words)
        if (opcode_of(words) == SpvOpDecorate && words[1] == id &&
            words[2] == SpvDecorationNonUniform)
            return true;
    return false;
}

/* Of the instructions with that opcode, those whose resource is NonUniform. */
static size_t count_non_uniform_accesses(Module module, SpvOp opcode)
{
    size_t count = 0;
    bool has_result = opcode != SpvOpImageWrite && opcode != SpvOpStore;
    module_foreach (module, words)
        count += opcode_of(words) == opcode && is_non_uniform(module, words[has_result ? 3 : 1]);
    return count;
}

Test(legalize_choices, carried_index_is_non_uniform_if_the_module_has_the_capability)
{
    skip_without_current_packages();
    Shader shader = {.capabilities = NON_UNIFORM_CAPABILITIES, .body = CARRIED};
    foreach_recipe (flags) {
        Module module = repair(reading_chosen("fetch", shader), flags);
        assert_opcode_count(module, SpvOpLoopMerge, 1);
        cr_assert_eq(count_non_uniform_accesses(module, SpvOpImageFetch), 1);
        assert_output(module, "1000000 1030000 1030100 1030200");
        /* The capability is not the one for buffers. */
        assert_opcode_count(repair(reading_chosen("read buffer", shader), flags), SpvOpLoopMerge,
                            2);
    }
}

Test(legalize_choices, non_uniform_moves_from_the_index_to_what_the_access_consumes)
{
    const char *readers[] = {"fetch",       "sample",       "fetch combined", "write image",
                             "fetch texel", "image atomic", "read constant",  "write buffer"};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        const Consumer *consumer = find_consumer(readers[i]);
        Shader shader = {.capabilities = format_text("OpCapability %sArrayNonUniformIndexing",
                                                     consumer->kind->indexing),
                         .annotations = "OpDecorate %index NonUniform",
                         .body = START
                         "%third = OpUMod %uint %me %u3 %index = OpCopyObject %uint %third\n"
                         "%element = OpAccessChain %descriptor %heap %index %far_one = ~ %element\n"
                         "%h = OpSelect %handle %odd %far_one %h0 OpStore %chosen %h\n"
                         "%plain = OpLoad %sampler %s0 OpStore %filter %plain"};
        foreach_recipe (flags) {
            Module module = repair(reading_chosen(readers[i], shader), flags);
            cr_assert_eq(count_non_uniform_accesses(module, consumer->opcode), 1,
                         "%s after %s:\n%s", readers[i], flags, disassemble(module));
        }
    }
}

Test(legalize_choices, non_uniform_survives_a_helper_and_unrolling)
{
    Case loaded = load_case("cases/nonuniform-index-through-helper.comp");
    Module module = optimize(loaded.module, loaded.flags);
    cr_assert_eq(count_non_uniform_accesses(module, SpvOpImageSampleExplicitLod), 2);
    size_t pool_loads = count_matches(module, "OpLoad %(v4float|_arr|Item)");
    cr_assert_eq(count_non_uniform_accesses(module, SpvOpLoad), pool_loads + 2, "%s",
                 disassemble(module));
}

Test(legalize_choices, constant_indices_do_not_become_a_run_time_index)
{
    Shader shader = {.body = START "%e1 = OpAccessChain %descriptor %heap %u1 %a = ~ %e1\n"
                                   "%e2 = OpAccessChain %descriptor %heap %u2 %b = ~ %e2\n"
                                   "%h = OpSelect %handle %odd %a %b OpStore %chosen %h"};
    foreach_recipe (flags) {
        Module module = repair(reading_chosen("fetch", shader), flags);
        assert_match_count(module, "OpAccessChain .* %heap ", 2);
        assert_match_count(module, "OpAccessChain .* %heap %uint_[12]$", 2);
    }
}

/* The index may be out of bounds where the element is not chosen. */
Test(legalize_choices, no_element_is_named_outside_its_branch)
{
    const Consumer *read = find_consumer("read buffer");
    const char *body = format_text(
        "%sOpStore %%chosen %%h0\n"
        "OpSelectionMerge %%end None OpBranchConditional %%odd %%then %%end\n"
        "%%then = OpLabel %%element = OpAccessChain %%descriptor %%heap %%me\n"
        "OpStore %%chosen %%element OpBranch %%end %%end = OpLabel\n"
        "%s %%other = OpAccessChain %%io_word %%dst %%u0 %%u8 OpStore %%other %%xresult\n"
        "OpBranch %%later %%later = OpLabel",
        START, consume(read, "%chosen", "%filter", "x"));
    foreach_recipe (flags) {
        Module module = repair(reading_chosen("read buffer", (Shader){.body = body}), flags);
        assert_matches(module, "OpAccessChain .* %heap");
        assert_no_match(module,
                        "OpAccessChain .* %heap .*\n(%[^ ]+ = Op[^L].*\n)*OpSelectionMerge");
    }
}

/* `count` times: word = src[me + k]; if (word) chosen = heap[word >> 1]; */
static Module with_choices_in_a_row(unsigned count, const char *flags)
{
    const Consumer step = {
        .code = "%$at = OpIAdd %uint %me %$k %$p = OpAccessChain %io_word %src %u0 %$at\n"
                "%$word = OpLoad %uint %$p %$is = OpINotEqual %bool %$word %u0\n"
                "OpSelectionMerge %$end None OpBranchConditional %$is %$then %$end\n"
                "%$then = OpLabel %$i = OpShiftRightLogical %uint %$word %u1\n"
                "%$e = OpAccessChain %descriptor %heap %$i %$h = ~ %$e OpStore @ %$h\n"
                "OpBranch %$end %$end = OpLabel\n"};
    const char *body = START "OpStore %chosen %h0\n", *constants = "";
    for (unsigned k = 0; k < count; k++) {
        constants = format_text("%s%%c%uk = OpConstant %%uint %u\n", constants, k, 4 * k);
        body = format_text("%s%s", body, consume(&step, "%chosen", "", format_text("c%u", k)));
    }
    Shader shader = {.declarations = constants, .body = body};
    return repair(reading_chosen("read buffer", shader), flags);
}

Test(legalize_choices, code_grows_in_step_with_the_candidates)
{
    skip_without_current_packages();
    foreach_recipe (flags) {
        Module half = with_choices_in_a_row(70, flags);
        cr_assert_leq(count_instructions(with_choices_in_a_row(140, flags)),
                      2 * count_instructions(half));
        assert_output(half, "1030100 1030200 1030000 1000000",
                      .input = "2 0 0 0  0 4 0 0  0 0 1 0");
    }
}

/* Merging the two arms would make an index that differs between invocations. */
Test(legalize_choices, uniform_indices_under_a_divergent_choice_stay_apart)
{
    skip_without_current_packages();
    Shader shader = {
        .body = START
        "OpBranch %head %head = OpLabel %i = OpPhi %uint %u0 %entry %next %head\n"
        "%next = OpIAdd %uint %i %u1 %e1 = OpAccessChain %descriptor %heap %i\n"
        "%e2 = OpAccessChain %descriptor %heap %next %a = ~ %e1 %b = ~ %e2\n"
        "%h = OpSelect %handle %odd %a %b OpStore %chosen %h\n"
        "%more = OpULessThan %bool %next %u2\n"
        "OpLoopMerge %end %head None OpBranchConditional %more %head %end %end = OpLabel"};
    check_way("1030200 1030100 1030200 1030100", shader);
    assert_match_count(repair(reading_chosen("read buffer", shader), "-O"),
                       "OpAccessChain .* %heap ", 2);
}

Test(legalize_choices, a_resource_that_is_never_assigned_is_no_candidate)
{
    Shader shader = {.body =
                         START "OpSelectionMerge %end None OpBranchConditional %odd %then %end\n"
                               "%then = OpLabel OpStore %chosen %h1 OpBranch %end %end = OpLabel"};
    foreach_recipe (flags)
        assert_opcode_count(repair(reading_chosen("fetch", shader), flags), SpvOpImageFetch, 1);
}

/* Such a value may not pass through a phi, so its conversion has to follow the load. */
Test(legalize_choices, value_of_a_type_that_is_only_for_storage)
{
    skip_without_current_packages();
    const ResourceKind halves = {
        "StorageBuffer",
        .types = "%ushort = OpTypeInt 16 0 %object = OpTypeStruct %ushort\n"
                 "%half_ptr = OpTypePointer StorageBuffer %ushort\n",
        .capabilities = "OpCapability StorageBuffer16BitAccess",
        .annotations = "OpDecorate %object Block OpMemberDecorate %object 0 Offset 0",
        .is_buffer = true};
    const char *branch = "OpSelectionMerge %end None OpBranchConditional %odd %then %end\n"
                         "%then = OpLabel OpStore %out %u1 OpBranch %end %end = OpLabel";
    const char *gaps[] = {"", "OpControlBarrier %u2 %u2 %u0", branch};
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        const char *body = format_text(
            "%s%%out = OpAccessChain %%io_word %%dst %%u0 %%me %%h = OpSelect %%handle %%odd %%h1 "
            "%%h0\n"
            "%%p = OpAccessChain %%half_ptr %%h %%u0 %%narrow = OpLoad %%ushort %%p %s\n"
            "%%wide = OpUConvert %%uint %%narrow OpStore %%out %%wide",
            START, gaps[i]);
        foreach_recipe (flags)
            assert_output(repair(raw_module(&halves, .lanes = 2, .body = body), flags),
                          "16960 26960");
    }
}

Test(legalize_choices, static_shared_by_two_entry_points)
{
    const Consumer *fetch = find_consumer("fetch");
    Module module = raw_module(
        &TEXTURE, .lanes = 2,
        .declarations = "%static_ptr = OpTypePointer Private %handle\n"
                        "%static = OpVariable %static_ptr Private",
        .functions = format_text(
            "%%show = OpFunction %%void None %%action %%start = OpLabel %s\n"
            "%%at = OpLoad %%uint %%lane %%out = OpAccessChain %%io_word %%dst %%u0 %%at\n"
            "OpStore %%out %%xresult OpReturn OpFunctionEnd\n"
            "%%other = OpFunction %%void None %%action %%begin = OpLabel %%third = ~ %%r2\n"
            "OpStore %%static %%third %%shown = OpFunctionCall %%void %%show OpReturn "
            "OpFunctionEnd",
            consume(fetch, "%static", "", "x")),
        .entry_points = "OpEntryPoint GLCompute %other \"other\" %lane",
        .debug = "OpExecutionMode %other LocalSize 2 1 1",
        .body = START "%h = OpSelect %handle %odd %h1 %h0 OpStore %static %h\n"
                      "%call = OpFunctionCall %void %show");
    foreach_recipe (flags) {
        Module repaired = repair(module, flags);
        assert_output(repaired, "1000000 1010000", .entry = "main");
        assert_output(repaired, "1020000 1020000", .entry = "other");
    }
}
