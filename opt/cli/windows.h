/* Stands in for the POSIX calls that Windows lacks, or gives another meaning. Include it last. */
#ifndef OPT_CLI_WINDOWS_H
#define OPT_CLI_WINDOWS_H
#ifdef _WIN32

#include <direct.h>

int rename_over(const char *from, const char *to);
void sleep_for_ever(void);
void use_binary_files(void);

#define rename rename_over
#define pause sleep_for_ever
#define mkdir(path, permissions) _mkdir(path)
#define fchmod(descriptor, permissions) 0
/* An output that is a symbolic link is replaced, not followed. */
#define readlink(path, target, size) (-1)
#define strerror_r(number, text, size) strerror_s(text, size, number)

#define SEPARATORS "/\\"
#else
#define SEPARATORS "/"
#endif
#endif
