// A layer under SQLite that fails on request.
#include "save/faulty_disk.h"

#include "save/files.h"

#include <sqlite3.h>
#include <stdio.h>

// Lies behind the system's own file in one block, and stands in for its methods.
typedef struct overlay {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *real;
    const char *name;
} overlay;

static faulty_disk disk;
static sqlite3_vfs *system_vfs;
static sqlite3_vfs faulty_vfs;

static const overlay *overlay_of(const sqlite3_file *file) {
    return (const overlay *)file->pMethods;
}

static bool must_fail(void) {
    bool fails = disk.countdown == 1;
    disk.countdown -= disk.countdown > 0 && !(fails && disk.stays_broken);
    disk.failures += fails;
    return fails;
}

static sqlite3_int64 size_of(sqlite3_file *file) {
    sqlite3_int64 size = 0;
    overlay_of(file)->real->xFileSize(file, &size);
    return size;
}

static int write_or_fail(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
    if (disk.is_full && offset + size > size_of(file)) {
        disk.failures++;
        return SQLITE_FULL;
    }
    if (must_fail()) {
        // As on a real disk, whole sectors of a write may get through.
        overlay_of(file)->real->xWrite(file, bytes, size / 2 / 512 * 512, offset);
        return SQLITE_IOERR_WRITE;
    }
    return overlay_of(file)->real->xWrite(file, bytes, size, offset);
}

static int truncate_or_fail(sqlite3_file *file, sqlite3_int64 size) {
    return must_fail() ? SQLITE_IOERR_TRUNCATE : overlay_of(file)->real->xTruncate(file, size);
}

static int sync_or_fail(sqlite3_file *file, int flags) {
    (void)flags;
    if (must_fail()) {
        return SQLITE_IOERR_FSYNC;
    }
    if (disk.keeps_synced && overlay_of(file)->name) {
        char path[512];
        (void)snprintf(path, sizeof path, "%s.synced", overlay_of(file)->name);
        int size = (int)size_of(file);
        uint8_t *bytes = malloc(size + 1);
        assert_int_equal(overlay_of(file)->real->xRead(file, bytes, size, 0), SQLITE_OK);
        write_file(path, bytes, size);
        free(bytes);
    }
    return SQLITE_OK;
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *out) {
    (void)vfs;
    int code = system_vfs->xOpen(system_vfs, name, file, flags, out);
    if (code == SQLITE_OK) {
        overlay *added = (overlay *)((char *)file + system_vfs->szOsFile);
        *added = (overlay){*file->pMethods, file->pMethods, name};
        added->methods.xWrite = write_or_fail;
        added->methods.xTruncate = truncate_or_fail;
        added->methods.xSync = sync_or_fail;
        file->pMethods = &added->methods;
    }
    return code;
}

faulty_disk *faulty_disk_install(void) {
    if (!system_vfs) {
        system_vfs = sqlite3_vfs_find(NULL);
        faulty_vfs = *system_vfs;
        faulty_vfs.zName = "faulty";
        faulty_vfs.szOsFile += (int)sizeof(overlay);
        faulty_vfs.xOpen = open_file;
        assert_int_equal(sqlite3_vfs_register(&faulty_vfs, 1), SQLITE_OK);
    }
    disk = (faulty_disk){0};
    return &disk;
}
