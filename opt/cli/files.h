/* Whole-file input and output. The path "-" means standard input or standard output.
 *
 * On failure the functions return false and leave the cause in errno. */
#ifndef OPT_CLI_FILES_H
#define OPT_CLI_FILES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *bytes;
    size_t size;
} FileContent;

bool is_standard_stream(const char *path);

/* The caller frees content->bytes, after a failure too. */
bool read_file(const char *path, FileContent *content);

/* Replaces a regular file in one step, so that it holds either all of the old bytes or all of the
 * new. Symbolic links are followed and permissions kept. Devices and pipes are just written to. */
bool replace_file(const char *path, const void *bytes, size_t size);

/* Makes a folder, and those above it, unless they exist. */
bool make_folders(const char *path);

#endif
