// What file.c and world files need of the operating system. Paths are UTF-8, and a failure sets
// errno.
#ifndef KARST_BASE_FILE_SYSTEM_H
#define KARST_BASE_FILE_SYSTEM_H

#include "base/file.h"

FILE *karst_system_open(const char *path, const char *mode);

// Whether nothing has that name. It opens nothing, so it drops none of this program's locks.
bool karst_system_is_absent(const char *path);

// Opens a new binary file for writing and reading. errno is EEXIST if the name is taken.
FILE *karst_system_create(const char *path);

// The standard input, set to pass bytes unchanged.
FILE *karst_system_input(void);

// Follows the links at the end of `path`, in place. Fails if a folder or something read-only is
// there. `direct` says that it is a device, a pipe or an open descriptor, which must not be
// replaced.
bool karst_system_find_target(char path[PATH_SIZE], bool *direct);

// Waits until what was flushed to a stream is on the disk.
bool karst_system_sync(FILE *stream);

// Renames in one step, over any file at `to`, whose permissions are kept.
bool karst_system_replace(const char *from, const char *to);

void karst_system_remove(const char *path);

// Makes a file and holds it against every other taker, in this program too, until it is unlocked or
// the program ends. errno is EBUSY if another holds it.
bool karst_system_lock(const char *path, intptr_t *lock);

// Removes the file, and lets go of it.
void karst_system_unlock(const char *path, intptr_t lock);

// The length of a path without its last name.
size_t karst_system_folder_length(const char *path);

#endif
