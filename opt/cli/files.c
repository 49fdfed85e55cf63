#include "opt/cli/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "opt/cli/system.h"
#include "opt/cli/windows.h"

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
    *content = (FileContent){};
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
    size_t kept = name[0] != '/' ? (size_t)(file_name(path) - path) : 0;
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

/* Not mkstemp: its file is private, and the umask cannot be read safely among threads. */
static int create_sibling(char path[PATH_MAX], mode_t permissions)
{
    static atomic_uint serial;
    for (;;) {
        char name[48];
        snprintf(name, sizeof name, ".spvopt-%ld-%u", (long)getpid(), serial++);
        if (!move_to_sibling(path, name))
            return -1;
        int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL, permissions);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

/* `old` is null if there is no such file yet. */
static bool write_and_rename(const char *path, const struct stat *old, const void *bytes,
                             size_t size)
{
    char temporary[PATH_MAX] = "";
    int descriptor =
        move_to_sibling(temporary, path) ? create_sibling(temporary, old ? 0600 : 0666) : -1;
    if (descriptor < 0)
        return false;
    /* Some file systems have no permissions. */
    if (old)
        (void)fchmod(descriptor, old->st_mode & 0777);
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

    hold_signals();
    bool replaced = write_and_rename(target, exists ? &old : nullptr, bytes, size);
    release_signals();
    return replaced;
}

bool make_folders(const char *path)
{
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    char folder[PATH_MAX] = "";
    if (!move_to_sibling(folder, path))
        return false;
    for (char *slash = folder; *slash && (slash = strpbrk(slash + 1, SEPARATORS));) {
        char separator = *slash;
        *slash = '\0';
        /* If this one matters, the last one fails too. */
        (void)mkdir(folder, 0777);
        *slash = separator;
    }
    return mkdir(folder, 0777) == 0 || errno == EEXIST;
}

#ifndef _WIN32
const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

int compare_paths(const char *a, const char *b)
{
    return strcmp(a, b);
}

FileInfo inspect_file(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return (FileInfo){.kind = FILE_MISSING};
    bool is_link = S_ISLNK(status.st_mode);
    if (is_link && stat(path, &status) != 0)
        return (FileInfo){.kind = FILE_MISSING};
    FileKind kind = S_ISREG(status.st_mode) ? FILE_REGULAR : FILE_SPECIAL;
    return (FileInfo){
        S_ISDIR(status.st_mode) ? FILE_FOLDER : kind, is_link, {status.st_dev, status.st_ino}};
}
#endif

bool list_folder(const char *path, void (*visit)(void *context, const char *name), void *context)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    const struct dirent *entry;
    for (errno = 0; (entry = readdir(folder)); errno = 0)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            visit(context, entry->d_name);
    int cause = errno;
    closedir(folder);
    errno = cause;
    return !cause;
}
