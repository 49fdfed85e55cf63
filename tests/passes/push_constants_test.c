/* The checks on push-constant blocks, and uniform buffers turned into them. */

#include "tests/support/support.h"

#define CONVERT "--uniform-to-push-constant=1:2"

/* One block, `args`, of the members `first` and `second`. */
static Module block_module(const char *annotations, const char *members, const char *code)
{
    return assemble(
        "vulkan1.1",
        format_text(
            "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %%main "
            "\"run\"\n"
            "OpExecutionMode %%main LocalSize 1 1 1 OpName %%main \"main\" OpName %%args \"args\"\n"
            "OpName %%block \"Args\" OpMemberName %%block 0 \"first\" OpMemberName %%block 1 "
            "\"second\"\n"
            "%s OpDecorate %%io Block OpMemberDecorate %%io 0 Offset 0\n"
            "OpDecorate %%dst DescriptorSet 0 OpDecorate %%dst Binding 0\n"
            "%%void = OpTypeVoid %%action = OpTypeFunction %%void %%uint = OpTypeInt 32 0\n"
            "%%u1 = OpConstant %%uint 1 %%u3 = OpConstant %%uint 3 %%array = OpTypeArray %%uint "
            "%%u3\n"
            "%%float = OpTypeFloat 32 %%vec2 = OpTypeVector %%float 2 %%matrix = OpTypeMatrix "
            "%%vec2 3\n"
            "%%block = OpTypeStruct %s %%block_ptr = OpTypePointer PushConstant %%block\n"
            "%%args = OpVariable %%block_ptr PushConstant %%word_ptr = OpTypePointer PushConstant "
            "%%uint\n"
            "%%io = OpTypeStruct %%uint %%io_ptr = OpTypePointer StorageBuffer %%io\n"
            "%%dst = OpVariable %%io_ptr StorageBuffer\n"
            "%%main = OpFunction %%void None %%action %%entry = OpLabel\n"
            "%%p = OpAccessChain %%word_ptr %%args %%u1 %%word = OpLoad %%uint %%p %s\n"
            "%%all = OpCompositeConstruct %%io %%word OpStore %%dst %%all OpReturn OpFunctionEnd",
            annotations, members, code));
}

#define BLOCK "OpDecorate %block Block "
#define OFFSETS(first, second)                                                                     \
    "OpMemberDecorate %block 0 Offset " #first " OpMemberDecorate %block 1 Offset " #second " "
#define STRIDE "OpDecorate %array ArrayStride 4 "

Test(push_constants, faults_are_reported_by_name)
{
    const struct {
        const char *annotations, *members, *code, *message;
    } cases[] = {
        {OFFSETS(0, 4), "%uint %uint", "", "args must be a struct that is decorated Block"},
        {BLOCK "OpMemberDecorate %block 0 Offset 0", "%uint %uint", "",
         "member second of Args has none"},
        {BLOCK OFFSETS(0, 8) STRIDE, "%array %uint", "",
         "first ends at byte 12, and second starts at byte 8"},
        {BLOCK OFFSETS(4, 4), "%uint %uint", "", "args has members that overlap"},
        {BLOCK OFFSETS(0, 16), "%array %uint", "", "args has an array without an ArrayStride"},
        {BLOCK OFFSETS(0, 32), "%matrix %uint", "", "args has a matrix without a MatrixStride"},
        {BLOCK OFFSETS(0, 4) "OpDecorate %args DescriptorSet 1", "%uint %uint", "",
         "args takes no Binding or DescriptorSet"},
        {BLOCK OFFSETS(0, 4), "%uint %uint", "OpStore %p %u3",
         "args is read-only, but function main writes to it"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Module module = block_module(cases[i].annotations, cases[i].members, cases[i].code);
        assert_contains(optimize_error(module, "--fix-dxc"), cases[i].message);
        assert_contains(optimize_error(module, "-O"), cases[i].message);
    }
}

static void assert_size(Module module, unsigned bytes)
{
    optimize(module, format_text("--max-push-constant-size=%u", bytes));
    assert_contains(
        optimize_error(module, format_text("--max-push-constant-size=%u", bytes - 1)),
        format_text("entry point \"run\" uses push-constant block args of %u bytes", bytes));
}

#define MATRIX(order, stride)                                                                      \
    "OpMemberDecorate %block 0 " order " OpMemberDecorate %block 0 MatrixStride " #stride

Test(push_constants, size_runs_to_the_last_byte_in_use)
{
    assert_size(block_module(BLOCK OFFSETS(0, 124), "%uint %uint", ""), 128);
    assert_size(block_module(BLOCK OFFSETS(16, 0) STRIDE, "%array %uint", ""), 28);
    assert_size(block_module(BLOCK OFFSETS(16, 0) MATRIX("ColMajor", 8), "%matrix %uint", ""), 40);
    assert_size(block_module(BLOCK OFFSETS(16, 0) MATRIX("RowMajor", 16), "%matrix %uint", ""), 44);
}

static Module with_buffer(const char *env, const char *members, const char *code)
{
    return compile_glsl(
        env, "comp",
        format_text("#version 450\n"
                    "#extension GL_EXT_shader_16bit_storage : require\n"
                    "#extension GL_EXT_shader_8bit_storage : require\n"
                    "layout(local_size_x = 2) in;\n"
                    "layout(binding = 0) buffer Dst { int dst[]; };\n"
                    "layout(set = 1, binding = 2) uniform Args { %s } args;\n"
                    "layout(set = 1, binding = 3) uniform Many { int x; } many[2];\n"
                    "layout(set = 1, binding = 4) uniform Other { int x; } other;\n"
                    "void main() { uint me = gl_LocalInvocationIndex; %s }",
                    members, code));
}

Test(push_constants, converted_buffer_keeps_its_offsets)
{
    const char *envs[] = {"vulkan1.0", "vulkan1.3"}, *recipes[] = {CONVERT, CONVERT " -O"};
    for (size_t i = 0; i < COUNT_OF(envs) * COUNT_OF(recipes); i++) {
        Module module = optimize(with_buffer(envs[i / 2], "int a; int b[2]; ivec2 c;",
                                             "dst[me] = args.a + args.b[args.a] + args.c[me];"),
                                 recipes[i % 2]);
        assert_matches(module, "%args = OpVariable .* PushConstant");
        assert_no_match(module, "OpDecorate %args|OpVariable %_ptr_Function__arr");
        assert_output(module, "121 221", .push_constants = "1 0 0 0  10 0 0 0  20 0 0 0  100 200");
    }
}

Test(push_constants, divergent_index_reads_a_local_copy)
{
    const char *envs[] = {"vulkan1.1", "vulkan1.3"};
    for (size_t i = 0; i < COUNT_OF(envs); i++) {
        Module module =
            optimize(with_buffer(envs[i], "ivec2 b[2];", "dst[me] = args.b[me].y;"), CONVERT " -O");
        assert_no_match(module, "OpAccessChain .* %args .* %[0-9]+( |$)");
        assert_matches(module, "OpVariable .* Function");
        assert_output(module, "2 4", .push_constants = "1 2 0 0 3 4");
    }
}

Test(push_constants, narrow_members_get_their_capabilities)
{
    const char *members = "int16_t a; int8_t b;", *code = "dst[me] = int(args.a) + int(args.b);";
    Module old = optimize(with_buffer("vulkan1.0", members, code), CONVERT);
    assert_matches(old, "OpCapability StoragePushConstant16");
    assert_matches(old, "OpCapability StoragePushConstant8");
    assert_matches(old, "SPV_KHR_8bit_storage");
    Module current = optimize(with_buffer("vulkan1.2", members, code), CONVERT " --fix-dxc");
    assert_output(current, "305", .push_constants = "0x0005012c");
    assert_no_match(optimize(with_buffer("vulkan1.2", "int a;", "dst[me] = args.a;"), CONVERT),
                    "StoragePushConstant");
}

Test(push_constants, divergent_index_into_narrow_members_is_an_error)
{
    Module module = with_buffer("vulkan1.2", "int16_t a[2];", "dst[me] = int(args.a[me]);");
    assert_contains(optimize_error(module, CONVERT " -O"), "cannot turn args into push constants");
}

Test(push_constants, wrong_binding_lists_the_candidates)
{
    Module module = with_buffer("vulkan1.1", "int a;", "dst[me] = args.a + many[1].x + other.x;");
    const char *missing = optimize_error(module, "--uniform-to-push-constant=5:5");
    assert_contains(missing, "no resource has that binding");
    assert_contains(missing, "\n  1:2 args\n  1:4 other");
    assert_contains(optimize_error(module, "--uniform-to-push-constant=1:3"),
                    "many is not a single uniform buffer");
    assert_contains(optimize_error(module, "--uniform-to-push-constant=0:0"),
                    "is not a single uniform buffer");
}

Test(push_constants, two_converted_buffers_in_one_entry_point_are_an_error)
{
    Module module = with_buffer("vulkan1.1", "int a;", "dst[me] = args.a + other.x;");
    assert_contains(optimize_error(module, CONVERT " --uniform-to-push-constant=1:4"),
                    "uses two push-constant blocks");
}

Test(push_constants, buffer_chosen_at_run_time_can_be_converted)
{
    Module raw = load_dxc_module("dxc/opaque/constant-buffer.raw.spv");
    Module module = optimize(raw, "--uniform-to-push-constant=0:2 --fix-dxc");
    assert_match_count(module, "OpVariable .* PushConstant", 1);
    assert_no_opaque_values(module);
}

#define LIBRARY_BUFFERS                                                                            \
    "--uniform-to-push-constant=1:0 --uniform-to-push-constant=1:1 "                               \
    "--uniform-to-push-constant=1:2 --uniform-to-push-constant=1:3 "

Test(push_constants, library_gets_one_block_for_each_entry_point)
{
    Module raw = load_dxc_module("dxc/interface/library-block-per-entry-point.raw.spv");
    const char *recipes[] = {"--preserve-interface --fix-dxc", "--fix-dxc -O"};
    const char *entries[] = {"fill", "scale", "transform", "blend"};
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        Module module = optimize(raw, format_text(LIBRARY_BUFFERS "%s", recipes[i]));
        assert_match_count(module, "OpVariable .* PushConstant$", 4);
        assert_no_match(module, "DescriptorSet 1|OpEntryPoint .*Args .*Args");
        for (size_t k = 0; k < COUNT_OF(entries); k++)
            assert_matches(module, format_text("\"%s\".* %%%sArgs", entries[k], entries[k]));
        assert_output(module, "6.0 6.0 6.0 6.0", .entry = "fill", .push_constants = "6 1");
    }
    assert_contains(optimize_error(raw, LIBRARY_BUFFERS "--fix-dxc --max-push-constant-size=64"),
                    "\"transform\" uses push-constant block transformArgs of 80 bytes");
}
