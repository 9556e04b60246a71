// Shared libraries that are loaded at run time, and then stay.
#include "base/library.h"

#include "base/error.h"
#include "base/file.h"

#include <string.h>

#ifdef _WIN32
#include <windows.h>

static karst_result load(const char *path, DWORD flags, karst_library **library) {
    wchar_t wide[PATH_SIZE];
    bool fits = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, PATH_SIZE) != 0;
    *library = fits ? (karst_library *)LoadLibraryExW(wide, NULL, flags) : NULL;
    return *library ? KARST_OK
                    : FAIL(KARST_ERROR_NOT_FOUND, "%s: system error %lu", path, GetLastError());
}

karst_result karst_library_open(const char *path, karst_library **library) {
    return load(path, 0, library);
}

karst_result karst_library_find(const char *name, karst_library **library) {
    return load(name, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, library);
}

bool karst_library_bind(karst_library *library, const char *symbol, void *function) {
    FARPROC address = GetProcAddress((HMODULE)library, symbol);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

#else
#include <dlfcn.h>
#include <unistd.h>

karst_result karst_library_open(const char *path, karst_library **library) {
    *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return *library ? KARST_OK : FAIL(KARST_ERROR_NOT_FOUND, "%s", dlerror());
}

#ifdef __APPLE__
#define FILE_NAME "lib%s.dylib"

static size_t program_folder(char path[PATH_SIZE]) {
    return (size_t)snprintf(path, PATH_SIZE, "@executable_path/");
}
#else
#define FILE_NAME "lib%s.so"

// Gives its length with the last slash, or 0. dlopen()'s $ORIGIN would be the caller's folder.
static size_t program_folder(char path[PATH_SIZE]) {
    ssize_t length = readlink("/proc/self/exe", path, PATH_SIZE - 1);
    while (length > 0 && path[length - 1] != '/') {
        length--;
    }
    return (size_t)MAX(length, 0);
}
#endif

karst_result karst_library_find(const char *name, karst_library **library) {
    char path[PATH_SIZE];
    size_t folder = program_folder(path);
    (void)snprintf(path + folder, sizeof path - folder, FILE_NAME, name);
    return karst_library_open(path, library) == KARST_OK
               ? KARST_OK
               : karst_library_open(path + folder, library);
}

bool karst_library_bind(karst_library *library, const char *symbol, void *function) {
    void *address = dlsym(library, symbol);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}
#endif
