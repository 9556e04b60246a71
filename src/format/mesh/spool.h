// Many streams of bytes that grow side by side in one scratch file, and are then copied out in
// turn.
#ifndef KARST_FORMAT_MESH_SPOOL_H
#define KARST_FORMAT_MESH_SPOOL_H

#include "base/file.h"

// Zero it to start.
typedef struct spool_stream {
    size_t first, last; // Extents, counted from 1.
    uint64_t size;
} spool_stream;

typedef struct spool_extent {
    fpos_t place;
    size_t size, next;
} spool_extent;

// Zero it to start, and close it whether or not it opens.
typedef struct karst_spool {
    karst_heap *heap;
    karst_output file;
    ARRAY(spool_extent) extents;
    uint64_t size;
} karst_spool;

// `path` is the output that the spool is for, and must outlast it.
karst_result karst_spool_open(karst_spool *spool, karst_heap *heap, const char *path);
void karst_spool_close(karst_spool *spool);

karst_result karst_spool_append(karst_spool *spool, spool_stream *stream, const void *bytes,
                                size_t size);

// Nothing may be appended after this. A failure is left for the output to report.
void karst_spool_copy(karst_spool *spool, const spool_stream *stream, karst_output *output);

#endif
