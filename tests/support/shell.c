#include "tests/support/shell.h"

#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/text.h"

/* Holds the captured streams, and the test's own folder, which therefore does not show them. */
static const char *root;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_root(void)
{
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static const char *root_path(const char *name)
{
    if (!root) {
        root = mkdtemp(format_text("%s/spvopt-test-XXXXXX", P_tmpdir));
        if (!root || mkdir(format_text("%s/scratch", root), 0700) != 0)
            fail_test("cannot make a temporary folder: %s", strerror(errno));
        atexit(remove_root);
    }
    return format_text("%s/%s", root, name);
}

const char *scratch_path(const char *name)
{
    return root_path(format_text("scratch/%s", name));
}

ShellResult shell(const char *command)
{
    char *script = format_text(
        "cd '%s'; exec </dev/null >../out 2>../err; PATH='%s':'%s':$PATH\n%s", scratch_path(""),
        dirname(format_text("%s", TEST_CLI)), dirname(format_text("%s", TEST_GLSLANG)), command);
    char *arguments[] = {"bash", "-o", "pipefail", "-c", script, nullptr};
    pid_t child;
    int status;
    if (posix_spawnp(&child, "bash", nullptr, nullptr, arguments, environ) != 0 ||
        waitpid(child, &status, 0) < 0)
        fail_test("cannot run: %s", command);
    ShellResult result = {
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .err = read_whole_file(root_path("err"), nullptr),
    };
    result.out = read_whole_file(root_path("out"), &result.out_size);
    return result;
}

const char *shell_output(const char *command)
{
    ShellResult result = shell(command);
    if (result.status != 0)
        fail_test("exit status %d from: %s\n%s%s", result.status, command, result.err, result.out);
    return result.out;
}
