#include "opt/cli/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_READ_SIZE = 1 << 16, MAX_LINK_DEPTH = 40 };

bool is_standard_stream(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* Reports the earlier failure, if there was one, in preference to its own. */
static bool close_after(int descriptor, bool succeeded)
{
    int cause = errno;
    bool closed = close(descriptor) == 0;
    if (!succeeded)
        errno = cause;
    return succeeded && closed;
}

static bool read_all(int descriptor, FileContent *content)
{
    size_t capacity = 0;
    for (;;) {
        if (content->size == capacity) {
            capacity = capacity ? 2 * capacity : FIRST_READ_SIZE;
            char *grown = realloc(content->bytes, capacity);
            if (!grown)
                return false;
            content->bytes = grown;
        }
        ssize_t count = read(descriptor, content->bytes + content->size, capacity - content->size);
        if (count <= 0)
            return count == 0;
        content->size += (size_t)count;
    }
}

bool read_file(const char *path, FileContent *content)
{
    *content = (FileContent){0};
    if (is_standard_stream(path))
        return read_all(STDIN_FILENO, content);
    int descriptor = open(path, O_RDONLY);
    return descriptor >= 0 && close_after(descriptor, read_all(descriptor, content));
}

static bool write_all(int descriptor, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t count = write(descriptor, bytes, size);
        if (count < 0)
            return false;
        bytes += count;
        size -= (size_t)count;
    }
    return true;
}

static bool write_in_place(const char *path, const void *bytes, size_t size)
{
    int descriptor = open(path, O_WRONLY | O_TRUNC);
    return descriptor >= 0 && close_after(descriptor, write_all(descriptor, bytes, size));
}

/* Makes `path` the path of `name` as seen from the directory that `path` is in. */
static bool move_to_sibling(char path[PATH_MAX], const char *name)
{
    const char *slash = strrchr(path, '/');
    size_t kept = slash && name[0] != '/' ? (size_t)(slash + 1 - path) : 0;
    size_t size = strlen(name) + 1;
    if (kept + size > PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path + kept, name, size);
    return true;
}

/* Such a path stands for a file that the caller holds open, and would not see replaced. */
static bool names_open_descriptor(const char *path)
{
    return strstr(path, "/dev/fd/") == path || strstr(path, "/proc/self/fd/") == path;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static bool follow_links(char path[PATH_MAX])
{
    for (int depth = 0; depth < MAX_LINK_DEPTH; depth++) {
        char target[PATH_MAX] = "";
        if (names_open_descriptor(path) || readlink(path, target, sizeof target - 1) < 0)
            return true;
        if (!move_to_sibling(path, target))
            return false;
    }
    errno = ELOOP;
    return false;
}

static mode_t permissions_of_new_file(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool write_and_rename(const char *path, mode_t permissions, const void *bytes, size_t size)
{
    char temporary[PATH_MAX] = "";
    if (!move_to_sibling(temporary, path) || !move_to_sibling(temporary, ".spvopt-XXXXXX"))
        return false;
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return false;
    /* File systems without permissions refuse this, and are no worse for it. */
    (void)fchmod(descriptor, permissions);
    if (close_after(descriptor, write_all(descriptor, bytes, size)) && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

bool replace_file(const char *path, const void *bytes, size_t size)
{
    if (is_standard_stream(path))
        return write_all(STDOUT_FILENO, bytes, size);

    char target[PATH_MAX] = "";
    if (!move_to_sibling(target, path) || !follow_links(target))
        return false;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && (!S_ISREG(old.st_mode) || names_open_descriptor(target)))
        return write_in_place(path, bytes, size);
    /* A rename would get past the write protection of the file. */
    if (exists && access(path, W_OK) != 0)
        return false;
    mode_t permissions = exists ? old.st_mode & 0777 : permissions_of_new_file();

    /* Signals wait until the temporary file has been renamed or removed. */
    sigset_t all, previous;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &previous);
    bool replaced = write_and_rename(target, permissions, bytes, size);
    sigprocmask(SIG_SETMASK, &previous, NULL);
    return replaced;
}

bool make_folders(const char *path)
{
    char folder[PATH_MAX] = "";
    if (!move_to_sibling(folder, path))
        return false;
    for (char *slash = folder; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        /* If this one matters, the last one fails too. */
        (void)mkdir(folder, 0777);
        *slash = '/';
    }
    return mkdir(folder, 0777) == 0 || errno == EEXIST;
}
