// Files over POSIX.
#include "base/file_system.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

FILE *karst_system_open(const char *path, const char *mode) {
    return fopen(path, mode);
}

bool karst_system_is_absent(const char *path) {
    return access(path, F_OK) != 0 && errno == ENOENT;
}

FILE *karst_system_create(const char *path) {
    return fopen(path, "w+bx");
}

FILE *karst_system_input(void) {
    return stdin;
}

size_t karst_system_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

// /dev/stdout leads to one of these, which is an open descriptor even if a plain file is behind it.
static bool names_descriptor(const char *path) {
    return strncmp(path, "/dev/fd/", 8) == 0 || strncmp(path, "/proc/self/fd/", 14) == 0;
}

static bool follow_links(char path[PATH_SIZE]) {
    for (int links = 0; links < MAX_LINKS; links++) {
        char link[PATH_SIZE];
        ssize_t length = names_descriptor(path) ? -1 : readlink(path, link, sizeof link);
        if (length <= 0) {
            return true;
        }
        size_t start = link[0] == '/' ? 0 : karst_system_folder_length(path);
        if (start + length >= PATH_SIZE) {
            errno = ENAMETOOLONG;
            return false;
        }
        memcpy(path + start, link, length);
        path[start + length] = '\0';
    }
    errno = ELOOP;
    return false;
}

bool karst_system_find_target(char path[PATH_SIZE], bool *direct) {
    if (!follow_links(path)) {
        return false;
    }
    struct stat status;
    *direct = false;
    if (stat(path, &status) != 0) {
        return errno == ENOENT;
    }
    if (S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return false;
    }
    *direct = !S_ISREG(status.st_mode) || names_descriptor(path);
    return access(path, W_OK) == 0;
}

bool karst_system_sync(FILE *stream) {
    return fsync(fileno(stream)) == 0 || errno == EINVAL; // Some file systems cannot.
}

// Makes a rename durable where the file system can. The file is in place either way.
static void sync_folder_of(const char *path) {
    char folder[PATH_SIZE + 1];
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)karst_system_folder_length(path), path);
    int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        (void)fsync(descriptor);
        (void)close(descriptor);
    }
}

bool karst_system_replace(const char *from, const char *to) {
    struct stat old;
    if (stat(to, &old) == 0) {
        (void)chmod(from, old.st_mode & 0777);
    }
    if (rename(from, to) != 0) {
        return false;
    }
    sync_folder_of(to);
    return true;
}

void karst_system_remove(const char *path) {
    (void)unlink(path);
}

bool karst_system_lock(const char *path, intptr_t *lock) {
    for (;;) {
        int descriptor = open(path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (descriptor < 0) {
            return false;
        }
        struct stat held;
        struct stat named;
        if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 || fstat(descriptor, &held) != 0) {
            int error = errno == EWOULDBLOCK ? EBUSY : errno;
            (void)close(descriptor);
            errno = error;
            return false;
        }
        // The last holder may have removed the file after it was opened here.
        if (stat(path, &named) == 0 && named.st_ino == held.st_ino) {
            *lock = descriptor;
            return true;
        }
        (void)close(descriptor);
    }
}

void karst_system_unlock(const char *path, intptr_t lock) {
    (void)unlink(path);
    (void)close((int)lock);
}
