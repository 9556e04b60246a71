// Reading a file under a limit, and writing one whole or not at all.
#include "base/file.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file_system.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { READ_STEP = 1 << 16, NAME_ATTEMPTS = 100 };

// A long path is cut so that the cause still fits in the message.
static karst_result fail_io(const char *action, const char *path, int error) {
    return FAIL(KARST_ERROR_IO, "cannot %s %.400s: %s", action, path, strerror(error));
}

// The bytes that are left in a stream, or 0 if there is no telling.
static size_t measure_rest(FILE *stream) {
    long here = ftell(stream);
    if (here < 0 || fseek(stream, 0, SEEK_END) != 0) {
        return 0;
    }
    long end = ftell(stream);
    return fseek(stream, here, SEEK_SET) == 0 && end > here ? (size_t)(end - here) : 0;
}

static karst_result read_stream(karst_heap *heap, FILE *stream, const char *name, size_t limit,
                                karst_bytes *bytes) {
    size_t known = 0; // Of the length.
    while (!feof(stream)) {
        TRY(ARRAY_RESERVE(heap, bytes, known + READ_STEP));
        bytes->count += fread(bytes->items + bytes->count, 1, READ_STEP, stream);
        if (ferror(stream)) {
            return fail_io("read", name, errno);
        }
        bool is_first = known == 0 && !feof(stream);
        known = MAX(known, bytes->count) + (is_first ? measure_rest(stream) : 0);
        if (known > limit) {
            return FAIL(KARST_ERROR_LIMIT, "%s is longer than the limit of %zu bytes", name, limit);
        }
    }
    return KARST_OK;
}

karst_result karst_file_read(karst_heap *heap, const char *path, size_t limit, karst_bytes *bytes) {
    if (!path) {
        return read_stream(heap, karst_system_input(), input_name(path), limit, bytes);
    }
    FILE *stream = karst_system_open(path, "rb");
    if (!stream) {
        int error = errno;
        karst_result result = fail_io("read", path, error);
        return error == ENOENT ? KARST_ERROR_NO_FILE : result;
    }
    karst_result result = read_stream(heap, stream, path, limit, bytes);
    (void)fclose(stream);
    return result;
}

static karst_result find_target(karst_output *output, const char *path, bool *direct) {
    *output = (karst_output){.path = path};
    size_t length = strlen(path);
    if (length == 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "the name of the output file is empty");
    }
    if (length >= PATH_SIZE) {
        return fail_io("write", path, ENAMETOOLONG);
    }
    memcpy(output->target, path, length + 1);
    if (!karst_system_find_target(output->target, direct)) {
        return fail_io("write", path, errno);
    }
    return KARST_OK;
}

// A rename is one step only within a file system, so the temporary file shares the target's folder.
static karst_result open_temporary(karst_output *output) {
    int folder = (int)karst_system_folder_length(output->target);
    int error = EEXIST;
    for (uint64_t attempt = 0; attempt < NAME_ATTEMPTS && error == EEXIST; attempt++) {
        if (snprintf(output->temporary, PATH_SIZE, "%.*s.karst-%" PRIx64 ".tmp", folder,
                     output->target, karst_clock_now() + attempt) >= PATH_SIZE) {
            return fail_io("write", output->path, ENAMETOOLONG);
        }
        output->stream = karst_system_create(output->temporary);
        if (output->stream) {
            return KARST_OK;
        }
        error = errno;
    }
    return fail_io("write", output->path, error);
}

karst_result karst_output_open(karst_output *output, const char *path) {
    bool direct;
    TRY(find_target(output, path, &direct));
    if (!direct) {
        return open_temporary(output);
    }
    output->stream = karst_system_open(output->target, "ab"); // Keeps what `>>` would keep.
    return output->stream ? KARST_OK : fail_io("write", path, errno);
}

karst_result karst_output_open_scratch(karst_output *output, const char *path) {
    bool direct;
    TRY(find_target(output, path, &direct));
    if (direct) {
        output->stream = tmpfile();
        return output->stream ? KARST_OK : fail_io("write", path, errno);
    }
    TRY(open_temporary(output));
    karst_system_remove(output->temporary);
    return KARST_OK;
}

static void remember(karst_output *output, bool worked) {
    if (!worked && output->error == 0) {
        output->error = errno != 0 ? errno : EIO;
    }
}

void karst_output_write(karst_output *output, const void *bytes, size_t size) {
    if (output->error == 0) {
        remember(output, fwrite(bytes, 1, size, output->stream) == size);
    }
}

static void remove_temporary(const karst_output *output) {
    if (output->temporary[0] != '\0') {
        karst_system_remove(output->temporary);
    }
}

karst_result karst_output_commit(karst_output *output) {
    bool direct = output->temporary[0] == '\0';
    remember(output, fflush(output->stream) == 0 && (direct || karst_system_sync(output->stream)));
    remember(output, fclose(output->stream) == 0);
    if (output->error == 0 && !direct) {
        remember(output, karst_system_replace(output->temporary, output->target));
    }
    if (output->error != 0) {
        remove_temporary(output);
        return fail_io("write", output->path, output->error);
    }
    return KARST_OK;
}

void karst_output_abandon(karst_output *output) {
    (void)fclose(output->stream);
    remove_temporary(output);
}

karst_result karst_output_check(const char *path) {
    karst_output output;
    bool direct;
    TRY(find_target(&output, path, &direct));
    if (!direct) { // Opening and closing a pipe would end its reader.
        TRY(open_temporary(&output));
        karst_output_abandon(&output);
    }
    return KARST_OK;
}
