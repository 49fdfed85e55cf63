/* Strings, files and failure messages for tests. */
#ifndef TESTS_SUPPORT_TEXT_H
#define TESTS_SUPPORT_TEXT_H

#include <stddef.h>

#define PRINTF_LIKE [[gnu::format(printf, 1, 2)]]
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

PRINTF_LIKE [[noreturn]] void fail_test(const char *format, ...);

/* Zeroed memory that lasts until the test ends. */
void *allocate_for_test(size_t size);

PRINTF_LIKE char *format_text(const char *format, ...);

/* The content, followed by a zero byte that the size leaves out. `size` may be null. */
char *read_whole_file(const char *path, size_t *size);
void write_whole_file(const char *path, const void *bytes, size_t size);

void assert_contains(const char *text, const char *fragment);
void assert_lacks(const char *text, const char *fragment);

#endif
