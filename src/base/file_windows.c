// Files over Win32, whose paths are UTF-16.
#include "base/file_system.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <string.h>
#include <sys/stat.h>
#include <windows.h>

static bool widen(const char *text, wchar_t wide[PATH_SIZE]) {
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, PATH_SIZE) == 0) {
        errno = EINVAL;
        return false;
    }
    return true;
}

FILE *karst_system_open(const char *path, const char *mode) {
    wchar_t wide_path[PATH_SIZE], wide_mode[PATH_SIZE];
    return widen(path, wide_path) && widen(mode, wide_mode) ? _wfopen(wide_path, wide_mode) : NULL;
}

bool karst_system_is_absent(const char *path) {
    wchar_t wide[PATH_SIZE];
    return widen(path, wide) && _waccess(wide, 0) != 0 && errno == ENOENT;
}

// The fopen() of msvcrt.dll, which MinGW links, is older than C11's "x".
FILE *karst_system_create(const char *path) {
    wchar_t wide[PATH_SIZE];
    if (!widen(path, wide)) {
        return NULL;
    }
    int descriptor = _wopen(wide, _O_RDWR | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
    FILE *stream = descriptor < 0 ? NULL : _fdopen(descriptor, "w+b");
    if (descriptor >= 0 && !stream) {
        (void)_close(descriptor);
        (void)DeleteFileW(wide);
    }
    return stream;
}

FILE *karst_system_input(void) {
    (void)_setmode(_fileno(stdin), _O_BINARY);
    return stdin;
}

size_t karst_system_folder_length(const char *path) {
    size_t length = strlen(path);
    while (length > 0 && !strchr("/\\:", path[length - 1])) {
        length--;
    }
    return length;
}

bool karst_system_find_target(char path[PATH_SIZE], bool *direct) {
    wchar_t wide[PATH_SIZE], full[PATH_SIZE];
    if (!widen(path, wide)) {
        return false;
    }
    // Devices and pipes, NUL among them, have full names that start with two backslashes and a dot.
    DWORD length = GetFullPathNameW(wide, PATH_SIZE, full, NULL);
    *direct = length > 0 && length < PATH_SIZE && wcsncmp(full, L"\\\\.\\", 4) == 0;
    DWORD attributes = *direct ? INVALID_FILE_ATTRIBUTES : GetFileAttributesW(wide);
    if (attributes != INVALID_FILE_ATTRIBUTES &&
        (attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_READONLY)) != 0) {
        errno = (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? EISDIR : EACCES;
        return false;
    }
    return true;
}

bool karst_system_sync(FILE *stream) {
    return _commit(_fileno(stream)) == 0;
}

bool karst_system_replace(const char *from, const char *to) {
    wchar_t wide_from[PATH_SIZE], wide_to[PATH_SIZE];
    if (!widen(from, wide_from) || !widen(to, wide_to)) {
        return false;
    }
    if (!MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) {
        errno = EACCES;
        return false;
    }
    return true;
}

void karst_system_remove(const char *path) {
    wchar_t wide[PATH_SIZE];
    if (widen(path, wide)) {
        (void)DeleteFileW(wide);
    }
}

bool karst_system_lock(const char *path, intptr_t *lock) {
    wchar_t wide[PATH_SIZE];
    if (!widen(path, wide)) {
        return false;
    }
    HANDLE file = CreateFileW(wide, GENERIC_WRITE, 0, NULL, OPEN_ALWAYS,
                              FILE_ATTRIBUTE_NORMAL | FILE_FLAG_DELETE_ON_CLOSE, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        DWORD error = GetLastError();
        errno = error == ERROR_SHARING_VIOLATION ? EBUSY
                : error == ERROR_PATH_NOT_FOUND  ? ENOENT
                                                 : EACCES;
        return false;
    }
    *lock = (intptr_t)file;
    return true;
}

void karst_system_unlock(const char *path, intptr_t lock) {
    (void)path;
    (void)CloseHandle((HANDLE)lock);
}
