/* The command's arguments and messages. */

#include "opt/spvopt.h"
#include "tests/support/support.h"

static void write_input(void)
{
    save_module(compute_glsl("void main() { int copy = src[0]; dst[0] = copy; }"), "in.spv");
}

TestSuite(cli, .init = write_input);

static const char *error_of(const char *command)
{
    ShellResult result = shell(command);
    cr_assert_eq(result.status, 1, "exit status %d from: %s", result.status, command);
    cr_assert_eq(result.out_size, 0);
    assert_contains(result.err, "spvopt: error: ");
    assert_lacks(shell_output("ls"), "out.spv");
    return result.err;
}

Test(cli, writes_what_the_library_returns_and_prints_nothing)
{
    ShellResult result = shell("spvopt --target-env=vulkan1.1 -O in.spv -o out.spv");
    cr_assert_eq(result.status, 0, "%s", result.err);
    cr_assert_str_empty(result.out);
    cr_assert_str_empty(result.err);
    save_module(optimize(load_module("vulkan1.1", scratch_path("in.spv")), "-O"), "expected.spv");
    shell_output("cmp out.spv expected.spv && ! cmp out.spv in.spv");
}

Test(cli, takes_flags_anywhere)
{
    shell_output("spvopt -O in.spv -o first.spv && spvopt -o second.spv in.spv -O");
    cr_assert_eq(shell("cmp first.spv second.spv").status, 0);
}

Test(cli, takes_a_dash_for_standard_input_and_output)
{
    shell_output("spvopt -O in.spv -o expected.spv");
    cr_assert_eq(shell("cat in.spv | spvopt -O - -o - | cmp - expected.spv").status, 0);
}

Test(cli, reads_standard_input_when_no_input_is_named)
{
    shell_output("spvopt -O in.spv -o expected.spv");
    cr_assert_eq(shell("spvopt -O -o - <in.spv | cmp - expected.spv").status, 0);
}

Test(cli, reads_a_large_module_from_a_pipe)
{
    Module module = compute_glsl("#define TEN(x) x x x x x x x x x x\n"
                                 "void main() { TEN(TEN(TEN(dst[0] += src[0]; dst[1]++;))) }");
    save_module(module, "large.spv");
    shell_output("cat large.spv | spvopt -o out.spv");
    assert_opcode_count(load_module(module.env, scratch_path("out.spv")), SpvOpStore, 2000);
}

Test(cli, reads_the_other_byte_order)
{
    Module module = load_module("vulkan1.1", scratch_path("in.spv"));
    uint32_t *swapped = allocate_for_test(module.word_count * sizeof *swapped);
    for (size_t i = 0; i < module.word_count; i++)
        swapped[i] = __builtin_bswap32(module.words[i]);
    module.words = swapped;
    save_module(module, "swapped.spv");
    shell_output("spvopt -O in.spv -o expected.spv && spvopt -O swapped.spv -o out.spv");
    cr_assert_eq(shell("cmp out.spv expected.spv").status, 0);
}

Test(cli, keeps_the_log_out_of_standard_output)
{
    ShellResult result = shell("spvopt -O --print-all --time-report in.spv -o - >out.spv");
    cr_assert_eq(result.status, 0, "%s", result.err);
    assert_contains(result.err, "OpFunction");
    shell_output("spvopt -O in.spv -o - | cmp - out.spv");
}

Test(cli, help_lists_every_flag_in_eighty_columns)
{
    const char *help = shell_output("spvopt --help");
    for (size_t i = 0; spvopt_flag(i); i++)
        assert_contains(help, format_text("\n  %s", spvopt_flag(i)->name));
    assert_contains(help, "--target-env=");
    cr_assert_str_empty(shell("spvopt --help | grep '.\\{81\\}'").out);
    cr_assert_str_eq(shell_output("spvopt -h"), help);
}

Test(cli, prints_its_version)
{
    cr_assert_str_eq(shell_output("spvopt --version"),
                     format_text("spvopt %s\n", spvopt_version()));
}

Test(cli, needs_exactly_one_output)
{
    assert_contains(error_of("spvopt"), "-o is required");
    assert_contains(error_of("spvopt in.spv"), "-o is required");
    assert_contains(error_of("spvopt in.spv -o"), "-o needs a file name");
    assert_contains(error_of("spvopt in.spv -o out.spv -o other.spv"), "out.spv and other.spv");
}

Test(cli, refuses_a_second_input)
{
    assert_contains(error_of("spvopt in.spv other.spv -o out.spv"), "in.spv and other.spv");
}

Test(cli, names_an_unknown_flag)
{
    assert_contains(error_of("spvopt --no-such-flag in.spv -o out.spv"), "--no-such-flag");
}

Test(cli, names_an_unknown_environment)
{
    assert_contains(error_of("spvopt --target-env=no-such-env in.spv -o out.spv"), "no-such-env");
}

Test(cli, names_an_input_that_cannot_be_read)
{
    assert_contains(error_of("spvopt absent.spv -o out.spv"), "absent.spv: No such file");
    assert_contains(error_of("mkdir folder; spvopt folder -o out.spv"), "folder: Is a directory");
}

Test(cli, names_an_input_that_is_not_a_module)
{
    assert_contains(error_of(": >empty.spv; spvopt empty.spv -o out.spv"), "empty.spv: ");
    assert_contains(error_of("seq 100 >text.spv; spvopt text.spv -o out.spv"), "text.spv: ");
    assert_contains(error_of("head -c -6 in.spv >cut.spv; spvopt cut.spv -o out.spv"), "cut.spv: ");
    assert_contains(error_of("spvopt -O - -o -"), "standard input: ");
}

Test(cli, writes_no_invalid_module)
{
    /* Vulkan requires a LocalSize, and no repair can know it. */
    save_module(assemble("vulkan1.1", "OpCapability Shader\n"
                                      "OpMemoryModel Logical GLSL450\n"
                                      "OpEntryPoint GLCompute %main \"main\"\n"
                                      "%void = OpTypeVoid\n"
                                      "%type = OpTypeFunction %void\n"
                                      "%main = OpFunction %void None %type\n"
                                      "%entry = OpLabel\n"
                                      "OpReturn\n"
                                      "OpFunctionEnd\n"),
                "sizeless.spv");
    const char *error = error_of("spvopt --target-env=vulkan1.1 -Os sizeless.spv -o out.spv");
    assert_contains(error, "sizeless.spv: ");
    assert_contains(error, "LocalSize");
}
