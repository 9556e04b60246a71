// Checks on the files that a command is about to write.
#include "common/outputs.h"

#include "common/arguments.h"
#include "common/same_file.h"

#include <karst/format.h>

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

status check_outputs_apart(const char *const *outputs, size_t output_count,
                           const char *const *inputs, size_t input_count) {
    for (size_t i = 0; i < output_count; i++) {
        for (size_t j = 0; outputs[i] && j < input_count + i; j++) {
            const char *other = j < i ? outputs[j] : inputs[j - i];
            if (other && is_same_file(outputs[i], other)) {
                return WRONG_USAGE("%s is named twice, and would be overwritten", outputs[i]);
            }
        }
    }
    return STATUS_OK;
}

status check_spares_worlds(const char *path) {
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic] = "";
    struct stat found;
    FILE *file =
        path && stat(path, &found) == 0 && S_ISREG(found.st_mode) ? fopen(path, "rb") : NULL;
    if (!file) {
        return STATUS_OK;
    }
    bool is_world =
        fread(start, sizeof start, 1, file) == 1 && memcmp(start, magic, sizeof start) == 0;
    (void)fclose(file);
    return is_world ? FAILED("%s holds a world or another database, and would be overwritten", path)
                    : STATUS_OK;
}

status check_output(const char *path, const char *extension) {
    if (!path) {
        return STATUS_OK;
    }
    STEP(check(karst_check_output(path)));
    const char *dot = strrchr(path, '.');
    if (dot && !strpbrk(dot, "/\\") && !same_word(dot, extension)) {
        return WRONG_USAGE("%s would hold a %s file, so its name should end in that", path,
                           extension);
    }
    return check_spares_worlds(path);
}

status check_new_world(const char *path, bool force) {
    struct stat file;
    if (!force && stat(path, &file) == 0 && file.st_size != 0) {
        return FAILED("%s already exists: give --force to replace it", path);
    }
    return STATUS_OK;
}
