/* --out-dir with many inputs. */

#include "tests/support/support.h"

static void write_inputs(void)
{
    shell_output("mkdir -p in/deep/er");
    save_module(compute_glsl("void main() { int a = src[0]; dst[0] = a; }"), "in/a.spv");
    save_module(compute_glsl("void main() { int b = src[1]; dst[0] = b; }"), "in/deep/er/b.spv");
}

TestSuite(many_files, .init = write_inputs);

static const char *files_in(const char *folder)
{
    return shell_output(format_text("cd %s && find . -type f | LC_ALL=C sort | cut -c3-", folder));
}

static void assert_is_result_of(const char *output, const char *input)
{
    shell_output(format_text("spvopt -O %s -o - | cmp - %s", input, output));
}

static const char *error_of(const char *command)
{
    ShellResult result = shell(command);
    cr_assert_eq(result.status, 1, "exit status %d from: %s", result.status, command);
    return result.err;
}

Test(many_files, keeps_the_structure_of_folders_and_is_silent)
{
    ShellResult result =
        shell("echo text >in/a.comp; cp in/a.spv c.bin; spvopt -O --out-dir x/y in/ c.bin");
    cr_assert_eq(result.status, 0, "%s", result.err);
    cr_assert_str_empty(result.err);
    cr_assert_str_empty(result.out);
    cr_assert_str_eq(files_in("x/y"), "a.spv\nc.bin\ndeep/er/b.spv\n");
    assert_is_result_of("x/y/a.spv", "in/a.spv");
    assert_is_result_of("x/y/deep/er/b.spv", "in/deep/er/b.spv");
}

Test(many_files, reads_lists)
{
    shell_output(
        "cp in/a.spv 'ä #1.spv' && printf '\\xEF\\xBB\\xBFä #1.spv\\r\\n\\r\\nin/deep' >list &&"
        "echo in/a.spv | spvopt -O --out-dir out @list @-");
    cr_assert_str_eq(files_in("out"), "a.spv\ner/b.spv\nä #1.spv\n");
    shell_output(": >empty && spvopt --out-dir none @empty && test ! -e none");
    assert_contains(error_of("spvopt --out-dir out @absent"), "list absent: No such file");
    assert_contains(error_of("spvopt --out-dir out @in/a.spv"), "one path a line");
}

Test(many_files, refuses_a_shared_output_before_any_work)
{
    assert_contains(error_of("cp in/a.spv . && spvopt --out-dir out in a.spv"),
                    "in/a.spv and a.spv give the same output, out/a.spv");
    assert_contains(error_of("cp a.spv a.bin && spvopt --split-entry-points --out-dir out a.*"),
                    "a.bin and a.spv give the same output");
    assert_lacks(shell_output("ls"), "out");
}

Test(many_files, may_replace_each_input_but_not_another)
{
    shell_output("cp -r in old && spvopt -O --out-dir in in");
    assert_is_result_of("in/deep/er/b.spv", "old/deep/er/b.spv");
    assert_contains(error_of("mkdir in/deep/deep; cp old/a.spv in/deep/deep; cp old/a.spv in/deep;"
                             "spvopt --out-dir in in/deep"),
                    "in/deep/deep/a.spv would replace the input in/deep/a.spv");
}

Test(many_files, enters_neither_its_output_nor_links_to_folders)
{
    shell_output("ln -s .. in/deep/up && ln -s a.spv in/link.spv && mkfifo in/pipe.spv &&"
                 "spvopt --out-dir in/out in && spvopt --out-dir in/out in");
    cr_assert_str_eq(files_in("in/out"), "a.spv\ndeep/er/b.spv\nlink.spv\n");
}

Test(many_files, reports_bad_inputs_in_order_and_goes_on)
{
    const char *errors = error_of(
        "mkdir none; : >in/0.spv; : >in/z.spv; spvopt -O --out-dir out -j4 absent.spv in none");
    cr_assert_str_eq(errors, "spvopt: error: cannot read absent.spv: No such file or directory\n"
                             "spvopt: error: in/0.spv: the input is empty\n"
                             "spvopt: error: in/z.spv: the input is empty\n"
                             "spvopt: error: none: the folder holds no .spv file\n");
    cr_assert_str_eq(files_in("out"), "a.spv\ndeep/er/b.spv\n");
}

Test(many_files, holds_a_message_until_earlier_inputs_are_done)
{
    /* The second thread is through with `empty` before it opens `late`, and `early` waits for that.
     */
    cr_assert_str_eq(error_of("mkfifo early late; : >empty; { : >late; : >early; } &\n"
                              "spvopt --out-dir out -j 2 early empty late"),
                     "spvopt: error: early: the input is empty\n"
                     "spvopt: error: empty: the input is empty\n"
                     "spvopt: error: late: the input is empty\n");
}

Test(many_files, gives_the_same_bytes_and_log_on_any_number_of_threads)
{
    shell_output(
        "for i in $(seq 20); do cp in/a.spv in/$i.spv; cp in/deep/er/b.spv in/$i-.spv; done\n"
        "umask 027; for n in 1 7; do\n"
        "spvopt -O --code-sink --print-all --out-dir out$n -j $n in 2>log$n || exit; done\n"
        "diff -r out1 out7 && cmp log1 log7");
    cr_assert_str_eq(shell_output("grep -c warning log7"), "1\n");
    cr_assert_str_eq(shell_output("stat -c %a out7/*.spv | sort -u"), "640\n");
}

Test(many_files, splits_each_input)
{
    shell_output("spvopt -O --split-entry-points --out-dir out -j2 in &&"
                 "spvopt -O --split-entry-points --out-dir one in/deep/er/b.spv &&"
                 "cmp one/b.main.spv out/deep/er/b.main.spv");
    cr_assert_str_eq(files_in("out"), "a.main.spv\ndeep/er/b.main.spv\n");
}

Test(many_files, fails_when_parts_of_two_inputs_share_a_name)
{
    save_module(assemble("vulkan1.1", "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
                                      "OpEntryPoint Vertex %main \"main\"\n"
                                      "OpEntryPoint GLCompute %main \"main\"\n"
                                      "%void = OpTypeVoid\n%type = OpTypeFunction %void\n"
                                      "%main = OpFunction %void None %type\n"
                                      "%entry = OpLabel\nOpReturn\nOpFunctionEnd\n"),
                "lib.spv");
    assert_contains(error_of("spvopt --rename-entry-point=main:vertex in/a.spv -o lib.main.spv;"
                             "spvopt --split-entry-points --out-dir out lib.spv lib.main.spv"),
                    "give the same output, out/lib.main.vertex.spv");
}

Test(many_files, shows_progress_and_a_summary_on_a_terminal)
{
    ShellResult result =
        shell(": >in/bad.spv; TERM=xterm script -qec 'spvopt -O --out-dir out in' /dev/null");
    cr_assert_eq(result.status, 1, "%s", result.err);
    assert_contains(result.out, "] 0/3");
    assert_contains(result.out, "\r\033[Kspvopt: error: in/bad.spv");
    assert_contains(result.out, "Optimized 2 files in ");
    assert_contains(result.out, " 1 failed.");
}

Test(many_files, leaves_only_whole_files_after_a_signal)
{
    /* Nobody writes to the pipe, so the run cannot end before the signal. */
    ShellResult result =
        shell("mkdir many && tee many/{1..500}.spv <in/a.spv >/dev/null && mkfifo pipe\n"
              "spvopt -O --skip-validation --out-dir out -j8 many pipe & child=$!\n"
              "until test -e out/1.spv; do kill -0 $child || exit; done; kill $child; wait $child");
    cr_assert_eq(result.status, 128 + 15, "%s", result.err);
    assert_lacks(shell_output("ls -A out"), "spvopt");
    cr_assert_str_eq(shell_output("cksum out/* | cut -d' ' -f1 | uniq | wc -l"), "1\n");
    assert_is_result_of("out/1.spv", "in/a.spv");
}

Test(many_files, explains_wrong_arguments)
{
    assert_contains(error_of("spvopt --out-dir out in -j"), "-j needs a number");
    assert_contains(error_of("spvopt --out-dir out in -j0"), "-j needs a number");
    assert_contains(error_of("spvopt --out-dir out -j in"), "-j needs a number");
    assert_contains(error_of("spvopt --out-dir out in --report=json"), "--report takes one input");
    assert_contains(error_of("spvopt --out-dir in/a.spv in"), "not a folder");
    assert_contains(error_of("spvopt in -o out"), "--out-dir");
}
