/* The parts of files.h and system.h that Windows does in its own way. */
#include "opt/cli/files.h"
#include "opt/cli/system.h"

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#include "opt/cli/windows.h"

int rename_over(const char *from, const char *to)
{
    if (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING))
        return 0;
    errno = EACCES;
    return -1;
}

void sleep_for_ever(void)
{
    Sleep(INFINITE);
}

void use_binary_files(void)
{
    _fmode = _O_BINARY;
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
}

size_t count_cores(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}

const char *file_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\' || *path == ':')
            name = path + 1;
    return name;
}

static int plain_letter(char letter)
{
    return letter == '\\' ? '/' : tolower((unsigned char)letter);
}

int compare_paths(const char *a, const char *b)
{
    while (*a && plain_letter(*a) == plain_letter(*b))
        a++, b++;
    return plain_letter(*a) - plain_letter(*b);
}

FileInfo inspect_file(const char *path)
{
    HANDLE file = CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
    if (file == INVALID_HANDLE_VALUE)
        return (FileInfo){.kind = FILE_MISSING};
    BY_HANDLE_FILE_INFORMATION info;
    bool is_on_disk =
        GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &info);
    CloseHandle(file);
    if (!is_on_disk)
        return (FileInfo){.kind = FILE_SPECIAL};
    return (FileInfo){
        info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_FOLDER : FILE_REGULAR,
        GetFileAttributesA(path) & FILE_ATTRIBUTE_REPARSE_POINT,
        {info.dwVolumeSerialNumber, (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow}};
}

#endif
