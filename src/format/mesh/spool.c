// Many streams of bytes in one scratch file. Each is a chain of extents.
#include "format/mesh/spool.h"

#include "base/error.h"

#include <errno.h>
#include <string.h>

karst_result karst_spool_open(karst_spool *spool, karst_heap *heap, const char *path) {
    spool->heap = heap;
    return karst_output_open_scratch(&spool->file, path);
}

void karst_spool_close(karst_spool *spool) {
    if (spool->file.stream) {
        karst_output_abandon(&spool->file);
    }
    ARRAY_RELEASE(spool->heap, &spool->extents);
    *spool = (karst_spool){0};
}

karst_result karst_spool_append(karst_spool *spool, spool_stream *stream, const void *bytes,
                                size_t size) {
    if (size == 0) {
        return KARST_OK;
    }
    TRY(ARRAY_RESERVE(spool->heap, &spool->extents, spool->extents.count + 1));
    spool_extent extent = {.size = size};
    FILE *file = spool->file.stream;
    if (fgetpos(file, &extent.place) != 0 || fwrite(bytes, 1, size, file) != size) {
        return FAIL(KARST_ERROR_IO, "cannot write %.400s: %s", spool->file.path, strerror(errno));
    }
    spool->extents.items[spool->extents.count++] = extent;
    *(stream->last ? &spool->extents.items[stream->last - 1].next : &stream->first) =
        spool->extents.count;
    stream->last = spool->extents.count;
    stream->size += size;
    spool->size += size;
    return KARST_OK;
}

static bool copy_extent(FILE *file, const spool_extent *extent, karst_output *output) {
    uint8_t buffer[1 << 15];
    bool sound = fsetpos(file, &extent->place) == 0;
    for (size_t left = extent->size; left > 0 && sound;) {
        size_t size = MIN(left, sizeof buffer);
        sound = fread(buffer, 1, size, file) == size;
        karst_output_write(output, buffer, sound ? size : 0);
        left -= size;
    }
    return sound;
}

void karst_spool_copy(karst_spool *spool, const spool_stream *stream, karst_output *output) {
    for (size_t next = stream->first; next != 0 && output->error == 0;) {
        const spool_extent *extent = &spool->extents.items[next - 1];
        if (!copy_extent(spool->file.stream, extent, output)) {
            output->error = errno != 0 ? errno : EIO;
        }
        next = extent->next;
    }
}
