/* Specialization, by flags and through the C API. */

#include <pthread.h>
#include <vulkan/vulkan.h>

#include "opt/spvopt.h"
#include "tests/support/snippet.h"

static_assert(sizeof(spvopt_specialization) == sizeof(VkSpecializationInfo) &&
                  offsetof(spvopt_specialization, data) == offsetof(VkSpecializationInfo, pData) &&
                  sizeof(spvopt_map_entry) == sizeof(VkSpecializationMapEntry) &&
                  offsetof(spvopt_map_entry, offset) == offsetof(VkSpecializationMapEntry, offset),
              "engines pass Vulkan's structures");

static Module shader(const char *env)
{
    return compile_glsl(env, "comp",
                        "#version 450\n"
                        "layout(local_size_x_id = 4) in;\n"
                        "layout(binding = 0) buffer Dst { int dst[]; };\n"
                        "layout(binding = 2) buffer Extra { int extra; };\n"
                        "layout(constant_id = 0) const int taps = 1;\n"
                        "layout(constant_id = 1) const bool plain = false;\n"
                        "layout(constant_id = 2) const float gain = 1;\n"
                        "layout(constant_id = 3) const uint bias = 0;\n"
                        "const ivec2 span = ivec2(taps, taps * 2);\n"
                        "shared int cache[taps + 1];\n"
                        "void main() {\n"
                        "  if (gl_LocalInvocationIndex > 0) return;\n"
                        "  bool is_plain = plain;\n"
                        "  cache[taps] = span.yx.x;\n"
                        "  dst[0] = cache[taps] + int(bias);\n"
                        "  dst[1] = int(gain * 4) + int(gl_WorkGroupSize.x);\n"
                        "  if (!is_plain) dst[2] = extra;\n"
                        "}");
}

Test(specialize, removes_all_that_becomes_dead)
{
    Module module = optimize(shader("vulkan1.2"), "--specialize=taps=3,plain=true,2=0.5,4=8");
    assert_output(module, "106 10 0", .specialization = "3:100");
    assert_no_match(module, "Binding 2|SpecId [0124]");
    assert_matches(module, "OpTypeArray %int %int_4");
    assert_matches(module, "%gl_WorkGroupSize = OpConstantComposite %v3uint %uint_8");
    assert_opcode_count(module, SpvOpSpecConstant, 1);
    assert_opcode_count(module, SpvOpBranchConditional, 1);
    assert_interface(module, "main", "%_ %cache %gl_LocalInvocationIndex");
}

Test(specialize, spells_a_constant_workgroup_size_plainly)
{
    skip_without_current_packages();
    assert_matches(optimize(shader("vulkan1.3"), "--specialize=4=8"), "LocalSize 8 1 1");
    assert_matches(optimize(shader("vulkan1.3"), "--specialize=0=8"), "LocalSizeId");
}

Test(specialize, knows_the_names_of_the_input)
{
    assert_output(optimize(shader("vulkan1.1"), "--strip-debug -O --specialize=taps=2"),
                  "4 5 20000");
}

Test(specialize, refuses_what_does_not_fit)
{
    static const char *const rows[][2] = {
        {"9=1", "no specialization constant 9; the module has 0 (taps), 1 (plain)"},
        {"tap=1", "no specialization constant tap"},
        {"taps=2147483648", "32-bit signed integer"},
        {"taps=1.5", "does not fit"},
        {"bias=-1", "32-bit unsigned integer"},
        {"plain=2", "true or false"},
        {"gain=1e39", "32-bit float"},
        {"taps=1,0=2", "two values"},
        {"taps=-1", "the length of an array 0"},
        {"4=0", "a workgroup size 0"}};
    Module module = shader("vulkan1.1");
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_contains(optimize_error(module, format_text("--specialize=%s", rows[i][0])),
                        rows[i][1]);
}

Test(specialize, single_flags_each_take_one_step)
{
    Module module =
        optimize(shader("vulkan1.1"),
                 "--set-spec-const-default-value \"0:3 1:true 2:0x1p1 3:0xffffffff 9:1\"");
    assert_output(module, "5 9 0");
    assert_match_count(module, "SpecId", 5);
    assert_matches(optimize(module, "--fold-spec-const-op-composite"),
                   "OpSpecConstantOp %int IMul");
    module = optimize(module, "--freeze-spec-const");
    assert_no_match(module, "SpecId");
    assert_matches(module, "OpSpecConstantOp");
    module = optimize(module, "--fold-spec-const-op-composite");
    assert_no_match(module, "OpSpecConstant");
    assert_output(module, "5 9 0");
    assert_opcode_count(module, SpvOpBranchConditional, 2);
}

Test(specialize, freezing_a_bad_length_is_no_internal_error)
{
    const char *error = optimize_error(
        shader("vulkan1.1"),
        "--set-spec-const-default-value=0:-1 --freeze-spec-const --fold-spec-const-op-composite");
    cr_assert_str_eq(error, "specialization makes the length of an array 0");
}

Test(specialize, case_frozen_constants_fold_away)
{
    Case loaded = load_case("cases/frozen-spec-constants-fold-away.comp");
    assert_no_match(optimize(loaded.module, loaded.flags), "OpSpecConstant|OpBranch");
}

static spvopt_prepared *prepare(Module module)
{
    spvopt_optimizer *optimizer = spvopt_create();
    spvopt_prepared *prepared;
    cr_assert(spvopt_add_flag(optimizer, "-O"));
    cr_assert(spvopt_prepare(optimizer, module.words, module.word_count * 4, &prepared));
    spvopt_destroy(optimizer);
    return prepared;
}

typedef struct {
    pthread_t thread;
    const spvopt_prepared *prepared;
    spvopt_optimizer *optimizer;
    int32_t taps;
    spvopt_module result;
    bool succeeded;
} Worker;

static void *specialize_often(void *context)
{
    Worker *worker = context;
    const spvopt_map_entry entries[] = {{1, 0, 4}, {0, 4, 4}};
    for (int32_t round = 20; round-- && worker->succeeded;) {
        int32_t data[] = {1, worker->taps + round};
        spvopt_specialization specialization = {2, entries, sizeof data, data};
        worker->succeeded = spvopt_specialize(worker->optimizer, worker->prepared, &specialization,
                                              &worker->result);
    }
    return nullptr;
}

Test(specialize, threads_share_a_prepared_module)
{
    spvopt_prepared *prepared = prepare(shader("vulkan1.1"));
    Worker workers[3];
    for (int32_t i = 0; i < 3; i++) {
        workers[i] = (Worker){
            .prepared = prepared, .optimizer = spvopt_create(), .taps = i + 2, .succeeded = true};
        cr_assert_eq(pthread_create(&workers[i].thread, nullptr, specialize_often, &workers[i]), 0);
    }
    for (Worker *worker = workers; worker < workers + 3; worker++) {
        pthread_join(worker->thread, nullptr);
        cr_assert(worker->succeeded, "%s", spvopt_error(worker->optimizer));
        Module module = {worker->result.words, worker->result.word_count, "vulkan1.1", "result"};
        assert_output(module, format_text("%d 5 0", 2 * worker->taps));
        assert_no_match(module, "Binding 2");
        spvopt_destroy(worker->optimizer);
    }
    spvopt_prepared_destroy(prepared);
}

/* Gives the constants 0 and 1 these values. The result is validated, and outlives what it came
 * from. */
static Module prepare_and_specialize(Module module, int32_t first, int32_t second)
{
    spvopt_prepared *prepared = prepare(module);
    spvopt_optimizer *optimizer = spvopt_create();
    spvopt_module result;
    const spvopt_map_entry entries[] = {{0, 0, 4}, {1, 4, 4}};
    spvopt_specialization values = {2, entries, 8, (int32_t[]){first, second}};
    cr_assert(spvopt_specialize(optimizer, prepared, &values, &result), "%s",
              spvopt_error(optimizer));
    module.words = copy_words(result.words, result.word_count);
    module.word_count = result.word_count;
    spvopt_destroy(optimizer);
    spvopt_prepared_destroy(prepared);
    return module;
}

Test(specialize, a_prepared_module_shares_and_sweeps_the_constants_that_it_had)
{
    Module module = prepare_and_specialize(
        compute_glsl("layout(constant_id = 0) const int extra = 1;\n"
                     "layout(constant_id = 1) const int table = 0;\n"
                     "const int low[] = {11, 22, 33}, high[] = {444, 555, 666};\n"
                     "void main() { dst[0] = extra * src[1];\n"
                     "    if (table == 0) dst[1] = high[src[0]]; else dst[1] = low[src[0]]; }"),
        22, 1);
    assert_output(module, "66 33", .input = "2 3");
    assert_match_count(module, "OpConstant %[a-z0-9_]+ 22$", 1);
    assert_no_match(module, " 555$");
}

static const char *table_of(const char *name, int first)
{
    const char *text = format_text("const int %s[] = {%d", name, first);
    for (int i = 1; i < 40; i++)
        text = format_text("%s, %d", text, first + i);
    return format_text("%s};\n", text);
}

Test(specialize, a_prepared_module_keeps_just_the_tables_in_use)
{
    Module before = compute_glsl(format_text(
        "layout(constant_id = 0) const int at = 0; layout(constant_id = 1) const int both = 0;\n"
        "%s%s shared int tile[1002];\n"
        "void main() { dst[0] = low[src[0]] + at; tile[src[0]] = 2007;\n"
        "    if (both != 0) dst[1] = high[src[0]] + tile[src[1]]; else dst[1] = high[at]; }",
        table_of("low", 1000), table_of("high", 2000)));
    Module both = prepare_and_specialize(before, 1005, 1);
    assert_output(both, "2008 4010", .input = "3 3");
    assert_match_count(both, "OpConstant %int (1005|1002|2007)$", 3);
    Module one = prepare_and_specialize(before, 9, 0);
    assert_output(one, "1012 2009", .input = "3 3");
    assert_match_count(one, "OpConstant %[a-z0-9_]+ 20[0-9][0-9]$", 1);
    assert_match_count(one, "OpConstant %[a-z0-9_]+ 10[0-9][0-9]$", 40);
    assert_no_match(one, "Workgroup$");
}

Test(specialize, a_prepared_module_folds_all_that_a_constant_reaches)
{
    Module before = compute_glsl(
        "layout(constant_id = 0) const int scale = 1; layout(constant_id = 1) const int at = 0;\n"
        "void main() { int t[3] = int[](src[0], src[1], src[2]);\n"
        "    int n = (src[0] * scale + 4) * 3 - 12;\n"
        "    if (n != 0) t[src[1] & 1] = 9;\n"
        "    dst[0] = t[at] + n; }");
    Module after = prepare_and_specialize(before, 0, 2);
    assert_output(after, "7", .input = "5 6 7");
    assert_no_match(after, "OpIMul|OpIAdd|OpBranch|OpVariable .* Function$");
    assert_output(prepare_and_specialize(before, 1, 0), "24", .input = "5 6 7");
}

Test(specialize, a_constant_in_a_lane_that_is_never_read_stays_declared)
{
    Module before = compute_assembly(
            .notes = "OpDecorate %a SpecId 0 OpDecorate %b SpecId 1",
            .globals = "%pair = OpTypeVector %int 2 %odd = OpConstant %int 77 "
                       "%a = OpSpecConstant %int 1 %b = OpSpecConstant %int 1",
            .body = "%v = OpCompositeConstruct %pair %x %odd %w = OpCompositeConstruct %pair %y %a "
                    "%m = OpIMul %pair %v %w %n = OpIMul %pair %m %m "
                    "%r = OpCompositeExtract %int %n 0 OpStore %out0 %r OpStore %out1 %b");
    assert_output(prepare_and_specialize(before, 5, 6), "36 6", .input = "2 3");
    assert_output(optimize(before, "--specialize=0=5,1=6"), "36 6", .input = "2 3");
}

Test(specialize, equal_operations_on_constants_are_unified)
{
    Module before =
        compute_assembly(.notes = "OpDecorate %a SpecId 0",
                         .globals =
                             "%a = OpSpecConstant %int 1 %p = OpSpecConstantOp %int IMul %a %c3 "
                             "%q = OpSpecConstantOp %int IMul %a %c3 "
                             "%r = OpSpecConstantOp %int IAdd %a %c3",
                         .body = "%sum = OpIAdd %int %p %r OpStore %out0 %sum OpStore %out1 %q");
    Module after = optimize(before, "--unify-const");
    assert_opcode_count(after, SpvOpSpecConstantOp, 2);
    assert_output(after, "23 15", .specialization = "0:5");
}

Test(specialize, a_prepared_module_keeps_pointers_that_are_declared_forward)
{
    Module module = prepare_and_specialize(
        stage_glsl("comp", "EXT_buffer_reference",
                   "layout(constant_id = 0) const int length = 1;\n"
                   "layout(constant_id = 1) const int at = 0;\n"
                   "layout(buffer_reference) buffer Node;\n"
                   "layout(buffer_reference) buffer Node { Node next; int values[length]; };\n"
                   "layout(binding = 0) buffer List { Node head; };\n"
                   "void main() { head.next.values[at] = 5; }"),
        4, 3);
    assert_match_count(module, "OpTypeForwardPointer", 1);
    assert_no_match(module, "OpSpecConstant");
}

Test(specialize, what_was_settled_folds_once_its_constant_is_frozen)
{
    Module module = compute_glsl("layout(constant_id = 0) const int one = 1;\n"
                                 "layout(constant_id = 1) const int two = 2;\n"
                                 "void main() { dst[0] = src[0] * one + src[1] / (two - one); }");
    Module flags = optimize(module, "-O --freeze-spec-const --fold-spec-const-op-composite -O");
    const Module results[] = {flags, prepare_and_specialize(module, 1, 2)};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        assert_no_match(results[i], "OpIMul|OpSDiv");
        assert_output(results[i], "12", .input = "5 7");
    }
}

Test(specialize, preparing_checks_what_later_calls_rely_on)
{
    Module module = compute_assembly(.body = "%r = OpCompositeExtract %int %x 9 OpStore %out0 %r");
    spvopt_optimizer *optimizer = spvopt_create();
    spvopt_prepared *prepared;
    cr_assert(spvopt_add_flag(optimizer, "--skip-validation"));
    cr_assert_not(spvopt_prepare(optimizer, module.words, module.word_count * 4, &prepared));
    assert_contains(spvopt_error(optimizer), "do not fit");
    spvopt_destroy(optimizer);
}

Test(specialize, checks_map_entries)
{
    static const struct {
        spvopt_map_entry entry;
        const char *error;
    } rows[] = {{{9, 0, 4}, "no specialization constant 9"},
                {{1, 0, 1}, "takes 4 bytes, not 1"},
                {{0, 6, 4}, "beyond the data"}};
    spvopt_prepared *prepared = prepare(shader("vulkan1.1"));
    spvopt_optimizer *optimizer = spvopt_create();
    spvopt_module result;
    const int32_t data[] = {1, 1};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        spvopt_specialization specialization = {1, &rows[i].entry, sizeof data, data};
        cr_assert_not(spvopt_specialize(optimizer, prepared, &specialization, &result));
        assert_contains(spvopt_error(optimizer), rows[i].error);
    }
    cr_assert(spvopt_specialize(optimizer, prepared, nullptr, &result));
    spvopt_destroy(optimizer);
    spvopt_prepared_destroy(prepared);
}

Test(specialize, removes_shared_memory_that_is_no_longer_read)
{
    Module before =
        compute_glsl("layout(constant_id = 0) const bool reads = true; shared int tile[4];\n"
                     "void main() { tile[src[0] & 3] = src[1] * 5; barrier();\n"
                     "    dst[0] = reads ? tile[src[2] & 3] : 7; }");
    Module after = optimize(before, "--specialize=0=false");
    assert_match_count(after, "OpVariable .* Workgroup$", 0);
    assert_opcode_count(after, SpvOpIMul, 0);
    assert_output(after, "7", .input = "1 2 1");
}

Test(specialize, matrix_types_that_become_equal_are_merged)
{
    skip_without_current_packages();
    Module before = stage_glsl(
        "comp", "KHR_cooperative_matrix KHR_memory_scope_semantics",
        "layout(constant_id = 0) const int rows = 16; layout(constant_id = 1) const int twice = "
        "32;\n"
        "layout(local_size_x = 32) in; layout(binding = 0) buffer Data { float data[]; };\n"
        "#define MATRIX(n) coopmat<float, gl_ScopeSubgroup, n, 16, gl_MatrixUseAccumulator>\n"
        "const int halved = twice / 2;\n"
        "void main() { MATRIX(rows) a = MATRIX(rows)(1); MATRIX(halved) b;\n"
        "    coopMatLoad(b, data, 0, 16, 0); coopMatStore(a, data, 256, 16, 0);\n"
        "    coopMatStore(b, data, 512, 16, 0); }");
    cr_assert(count_matches(before, "OpTypeCooperativeMatrixKHR") > 1);
    assert_match_count(optimize(before, "--specialize=0=16,1=32"), "OpTypeCooperativeMatrixKHR", 1);
    assert_match_count(prepare_and_specialize(before, 16, 32), "OpTypeCooperativeMatrixKHR", 1);
    optimize(before, "--freeze-spec-const --fold-spec-const-op-composite");
}
