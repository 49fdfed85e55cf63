/* How flags are spelled, in arguments and in files, and what holds under all of them. */

#include "opt/spvopt.h"
#include "tests/support/support.h"

static Module shader(void)
{
    return compute_glsl(
        "layout(constant_id = 0) const int a = 1;\nlayout(constant_id = 1) const int b = 2;\n"
        "void main() { dst[0] = a * 10 + b; }");
}

Test(flag_syntax, config_takes_comments_blank_lines_quotes_and_crlf)
{
    const char config[] =
        "# -Os\r\n\r\n  --set-spec-const-default-value \"0:3 1:4\"\r\n"
        "--freeze-spec-const\t--fold-spec-const-op-composite # -O\r\n--strip-debug";
    write_whole_file(scratch_path("flags"), config, sizeof config - 1);
    save_module(shader(), "in.spv");
    shell_output("spvopt in.spv -Oconfig=flags -o out.spv");
    Module module = load_module("vulkan1.1", scratch_path("out.spv"));
    assert_no_match(module, "OpSpecConstant|OpName");
    assert_matches(module, "OpConstant %int 3$");
    assert_output(module, "34");
}

Test(flag_syntax, config_must_be_readable_and_may_not_nest)
{
    ShellResult result = shell("spvopt -Oconfig=missing in.spv -o out.spv");
    cr_assert_eq(result.status, 1);
    assert_contains(result.err, "cannot read missing");
    result = shell("echo -Oconfig=loop > loop; spvopt -Oconfig=loop in.spv -o out.spv");
    cr_assert_eq(result.status, 1);
    assert_contains(result.err, "may not stand in a file");
}

Test(flag_syntax, suggests_the_nearest_flag)
{
    Module module = shader();
    assert_contains(optimize_error(module, "--strip-debgu"), "did you mean --strip-debug?");
    assert_contains(optimize_error(module, "--eliminate-dead-code"),
                    "did you mean --eliminate-dead-code-aggressive?");
    assert_contains(optimize_error(module, "-target-env=spv1.0"), "did you mean --target-env?");
    assert_lacks(optimize_error(module, "--make-it-fast"), "did you mean");
}

Test(flag_syntax, names_the_flag_of_a_bad_value)
{
    static const char *const flags[] = {"--scalar-replacement=x",
                                        "--reduce-load-size=-1",
                                        "--switch-descriptorset=1",
                                        "--convert-to-sampled-image=0:1,2",
                                        "--modify-maximal-reconvergence=yes",
                                        "--modify-maximal-reconvergence",
                                        "--max-id-bound=5",
                                        "--loop-fission",
                                        "--loop-fusion=x",
                                        "--ccp=1",
                                        "--specialize=",
                                        "--specialize=1",
                                        "--set-spec-const-default-value=a:1",
                                        "--amd-ext-to-khr",
                                        "--struct-packing=S:std140",
                                        "--convert-to-untyped",
                                        "--replace-invalid-opcode",
                                        "--workaround-1209"};
    Module module = shader();
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        assert_contains(optimize_error(module, flags[i]),
                        format_text("%.*s", (int)strcspn(flags[i], "="), flags[i]));
}

Test(flag_syntax, warns_once_of_a_flag_that_only_tunes)
{
    Module module = shader();
    cr_assert_str_eq(
        optimize_log(module, "--loop-unswitch --loop-unswitch"),
        "spvopt: warning: --loop-unswitch is not implemented, and was not performed\n");
    assert_equivalent(
        module, optimize(module, "--code-sink --loop-fission=9 --loop-fusion=9 --loop-peeling "
                                 "--loop-peeling-threshold=9 --loop-unroll-partial=2"));
}

Test(flag_syntax, max_id_bound_admits_larger_ids)
{
    Module module = shader();
    uint32_t *words = copy_words(module.words, module.word_count);
    words[3] = 4194310;
    module.words = words;
    assert_contains(optimize_error(module, "--ccp"), "beyond the limit");
    assert_output(optimize(module, "--ccp --max-id-bound=4194310"), "12");
}

Test(flag_syntax, what_is_preserved_stays_under_every_flag)
{
    Module before = compile_glsl(
        "vulkan1.2", "vert",
        "#version 450\n"
        "layout(constant_id = 7) const int unused = 1;\nlayout(binding = 9) uniform Unused { vec4 "
        "v; };\n"
        "layout(location = 3) in vec4 unread[2];\nlayout(location = 5) out vec4 unwritten;\n"
        "void main() { gl_Position = vec4(1); }");
    const spvopt_flag_info *flag;
    for (size_t i = 0; (flag = spvopt_flag(i)); i++) {
        if (flag->argument || strstr(flag->help, "Not implemented") || strstr(flag->name, "freeze"))
            continue;
        Module after = optimize(
            before,
            format_text("--preserve-interface --preserve-bindings --preserve-spec-constants %s",
                        flag->name));
        assert_match_count(after, "SpecId 7$|Binding 9$|Location [35]$", 4);
        assert_matches(after, "OpVariable %_ptr_Input__arr_v4float_uint_2 Input");
    }
}

Test(flag_syntax, validate_after_all_stops_at_the_first_invalid_result)
{
    Module module = load_dxc_module("dxc/opaque/local-array-of-textures.raw.spv");
    assert_contains(optimize_error(module, "--validate-after-all --strip-debug --fix-dxc"),
                    "after --strip-debug");
    optimize(module, "--strip-debug --fix-dxc");
}

static Module with_variable_and_store(const char *variable_type, const char *value)
{
    return assemble(
        "spv1.3",
        format_text(
            "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
            "OpEntryPoint GLCompute %%main \"main\"\nOpExecutionMode %%main LocalSize 1 1 1\n"
            "%%void = OpTypeVoid\n%%signature = OpTypeFunction %%void\n%%int = OpTypeInt 32 1\n"
            "%%A = OpTypeStruct %%int\n%%B = OpTypeStruct %%int\n%%b = OpConstantNull %%B\n"
            "%%pint = OpTypePointer Private %%int\n%%global = OpVariable %%pint Private\n"
            "%%pointer = OpTypePointer Function %s\n%%main = OpFunction %%void None "
            "%%signature\n%%1 = OpLabel\n"
            "%%2 = OpVariable %%pointer Function\nOpStore %%2 %s\nOpReturn\nOpFunctionEnd\n",
            variable_type, value));
}

Test(flag_syntax, each_relaxation_admits_its_own_fault)
{
    Module pointer = with_variable_and_store("%pint", "%global");
    Module other_struct = with_variable_and_store("%A", "%b");
    assert_opcode_count(optimize_unchecked(pointer, "--relax-logical-pointer --ccp"), SpvOpStore,
                        1);
    assert_opcode_count(optimize_unchecked(other_struct, "--relax-struct-store --ccp"), SpvOpStore,
                        1);
    assert_contains(optimize_error(pointer, "--relax-struct-store --ccp"), "invalid");
    assert_contains(optimize_error(other_struct, "--relax-logical-pointer --ccp"), "invalid");
}
