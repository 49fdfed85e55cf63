/* How the command replaces its output. */

#include <unistd.h>

#include "tests/support/support.h"

static void write_files(void)
{
    save_module(compute_glsl("void main() { int copy = src[0]; dst[0] = copy; }"), "in.spv");
    shell_output("spvopt -O in.spv -o expected.spv && echo old >out.spv");
}

TestSuite(output_file, .init = write_files);

static void assert_is_result(const char *name)
{
    shell_output(format_text("cmp expected.spv %s", name));
}

static void assert_fails_and_changes_nothing(const char *command, const char *message)
{
    const char *files = shell_output("ls -AR");
    ShellResult result = shell(command);
    cr_assert_eq(result.status, 1, "exit status %d from: %s", result.status, command);
    assert_contains(result.err, message);
    cr_assert_str_eq(shell_output("cat out.spv"), "old\n");
    cr_assert_str_eq(shell_output("ls -AR"), files);
}

Test(output_file, is_replaced_and_not_rewritten)
{
    cr_assert_str_eq(shell_output("{ spvopt -O in.spv -o out.spv && cat <&3; } 3<out.spv"),
                     "old\n");
    assert_is_result("out.spv");
    assert_lacks(shell_output("ls -A"), "spvopt");
}

Test(output_file, may_be_the_input)
{
    shell_output("spvopt -O in.spv -o in.spv");
    assert_is_result("in.spv");
}

Test(output_file, may_have_the_longest_name)
{
    const char *name = format_text("%0255d", 0);
    shell_output(format_text("spvopt -O in.spv -o %s", name));
    assert_is_result(name);
}

Test(output_file, keeps_its_permissions)
{
    shell_output("chmod 764 out.spv && spvopt -O in.spv -o out.spv");
    cr_assert_str_eq(shell_output("stat -c %a out.spv"), "764\n");
}

Test(output_file, follows_the_umask_when_new)
{
    shell_output("umask 027 && spvopt -O in.spv -o new.spv");
    cr_assert_str_eq(shell_output("stat -c %a new.spv"), "640\n");
}

Test(output_file, is_reached_through_links_that_stay)
{
    shell_output("mkdir folder && ln -s ../out.spv folder/near && ln -s $PWD/folder/near far");
    shell_output("spvopt -O in.spv -o far && test -L far && test -L folder/near");
    assert_is_result("out.spv");
}

Test(output_file, is_created_behind_a_dangling_link)
{
    shell_output("ln -s new.spv link && spvopt -O in.spv -o link && test -L link");
    assert_is_result("new.spv");
}

Test(output_file, may_be_a_named_pipe)
{
    /* Holding the pipe open at both ends keeps the test from ever blocking. */
    shell_output("mkfifo pipe && exec 3<>pipe 4<pipe && spvopt -O in.spv -o pipe && "
                 "exec 3>&- && cat <&4 >received.spv && test -p pipe");
    assert_is_result("received.spv");
}

Test(output_file, may_be_the_null_device)
{
    cr_assert_eq(shell("spvopt -O in.spv -o /dev/null && test -c /dev/null").status, 0);
}

Test(output_file, may_be_an_open_descriptor)
{
    shell_output("{ spvopt -O in.spv -o /dev/stdout >out.spv && cat <&3 >seen.spv; } 3<out.spv");
    assert_is_result("seen.spv");
}

Test(output_file, stays_when_the_input_is_bad)
{
    shell_output("echo nonsense >bad.spv");
    assert_fails_and_changes_nothing("spvopt -O bad.spv -o out.spv", "bad.spv: ");
}

Test(output_file, stays_when_a_write_fails)
{
    /* The message goes through a pipe, which the limit does not apply to. */
    assert_fails_and_changes_nothing("(ulimit -f 0; spvopt in.spv -o out.spv) 2>&1 | cat >&2",
                                     "cannot write out.spv: File too large");
}

Test(output_file, stays_when_write_protected)
{
    if (geteuid() == 0)
        cr_skip_test("no file is write-protected from root");
    shell_output("chmod a-w out.spv");
    assert_fails_and_changes_nothing("spvopt -O in.spv -o out.spv", "out.spv: Permission denied");
}

Test(output_file, is_named_when_it_cannot_be_made)
{
    shell_output("mkdir folder && ln -s loop loop");
    assert_fails_and_changes_nothing("spvopt in.spv -o absent/a.spv", "absent/a.spv: No such file");
    assert_fails_and_changes_nothing("spvopt in.spv -o folder", "folder: Is a directory");
    assert_fails_and_changes_nothing("spvopt in.spv -o loop", "loop: Too many levels");
}

Test(output_file, is_named_when_it_is_a_closed_pipe)
{
    shell_output("mkfifo pipe");
    assert_fails_and_changes_nothing("exec 3<>pipe 4>pipe 3<&-; spvopt in.spv -o - >&4",
                                     "standard output: Broken pipe");
}

Test(output_file, is_named_when_the_disk_is_full)
{
    assert_fails_and_changes_nothing("spvopt in.spv -o - >/dev/full", "output: No space left");
}
