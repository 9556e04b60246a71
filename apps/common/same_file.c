// Whether two paths name one file.
#include "common/same_file.h"

#include <stdint.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/stat.h>
#endif

// What all the names of a file have in common.
typedef struct identity {
    bool is_plain; // Not a device or a pipe.
    uint64_t volume, number;
} identity;

#ifdef _WIN32
// stat() gives every file the number 0 there.
static bool identify(const char *path, identity *found) {
    HANDLE file = CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        return false;
    }
    BY_HANDLE_FILE_INFORMATION about = {0};
    bool is_plain = GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &about);
    *found = (identity){is_plain, about.dwVolumeSerialNumber,
                        (uint64_t)about.nFileIndexHigh << 32 | about.nFileIndexLow};
    (void)CloseHandle(file);
    return true;
}
#else
static bool identify(const char *path, identity *found) {
    struct stat file;
    if (stat(path, &file) != 0) {
        return false;
    }
    *found = (identity){S_ISREG(file.st_mode), (uint64_t)file.st_dev, (uint64_t)file.st_ino};
    return true;
}
#endif

bool is_same_file(const char *a, const char *b) {
    identity first, second;
    if (!identify(a, &first) || !identify(b, &second)) {
        return strcmp(a, b) == 0;
    }
    return first.is_plain && first.number != 0 && first.number == second.number &&
           first.volume == second.volume;
}
