#include "tests/support/text.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_MESSAGE_SIZE = 20000 };

typedef struct Allocation {
    struct Allocation *previous;
    max_align_t content[];
} Allocation;

/* Keeps everything reachable, so that a leak checker reports only the product's leaks. */
static Allocation *allocations;

void fail_test(const char *format, ...)
{
    char message[MAX_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cr_assert_fail("%s", message);
    abort();
}

void *allocate_for_test(size_t size)
{
    Allocation *allocation = calloc(1, sizeof *allocation + size);
    if (!allocation)
        fail_test("out of memory");
    allocation->previous = allocations;
    allocations = allocation;
    return allocation->content;
}

char *format_text(const char *format, ...)
{
    char *formatted;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&formatted, format, arguments);
    va_end(arguments);
    if (length < 0)
        fail_test("out of memory");
    char *text = memcpy(allocate_for_test((size_t)length + 1), formatted, (size_t)length);
    free(formatted);
    return text;
}

char *read_whole_file(const char *path, size_t *size)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status) != 0)
        fail_test("cannot read %s: %s", path, strerror(errno));
    char *content = allocate_for_test((size_t)status.st_size + 1);
    size_t count = fread(content, 1, (size_t)status.st_size, file);
    fclose(file);
    if (size)
        *size = count;
    return content;
}

void write_whole_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        fail_test("cannot write %s: %s", path, strerror(errno));
}

void assert_contains(const char *text, const char *fragment)
{
    if (!strstr(text, fragment))
        fail_test("\"%s\" is missing from:\n%s", fragment, text);
}

void assert_lacks(const char *text, const char *fragment)
{
    if (strstr(text, fragment))
        fail_test("\"%s\" should not be in:\n%s", fragment, text);
}
