/* Whole-file input and output. The path "-" means standard input or standard output.
 *
 * On failure the functions return false and leave the cause in errno. Threads may call them at
 * once. */
#ifndef OPT_CLI_FILES_H
#define OPT_CLI_FILES_H

#include <stddef.h>
#include <stdint.h>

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

/* What follows the last separator. */
const char *file_name(const char *path);

/* Orders paths; 0 if the system takes the two spellings for one. */
int compare_paths(const char *a, const char *b);

typedef enum { FILE_MISSING, FILE_REGULAR, FILE_FOLDER, FILE_SPECIAL } FileKind;

/* Of a symbolic link, it describes the target. */
typedef struct {
    FileKind kind;
    bool is_link;
    uint64_t identity[2]; /* The same for all paths of one file, and zero for a missing one. */
} FileInfo;

FileInfo inspect_file(const char *path);

/* Visits the names in a folder, in no particular order, without "." and "..". */
bool list_folder(const char *path, void (*visit)(void *context, const char *name), void *context);

#endif
