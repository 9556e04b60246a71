// A batch: all that an archive held unsaved at one moment, and the writing of it as rows. It holds
// whole ops with their chunks, so any transaction of one batch leaves a world that once was.
#ifndef KARST_SAVE_BATCH_H
#define KARST_SAVE_BATCH_H

#include "save/state.h"

// The unsaved part of a block.
typedef struct karst_span {
    karst_tape_kind tape;
    karst_tape_block *block;
    size_t start, end;
    uint64_t last;
} karst_span;

// Set the first three fields, and zero the rest. Hold the archive's `saving` while it is in use.
typedef struct karst_batch {
    karst_archive *archive;
    bool is_for_file; // Otherwise it has only chunks and blobs.
    bool compacts;
    karst_state state;
    karst_unsaved_list chunks;
    karst_blob_list blobs;
    ARRAY(karst_span) spans;
    karst_bytes materials; // Has no items if they need not be written.
    karst_bytes simulation;
    uint64_t materials_revision;
    karst_storage *earlier;
    karst_row_writer writer;
    karst_bytes row;
} karst_batch;

// Takes the snapshot. Hold the archive's `lock`.
karst_result karst_batch_gather(karst_batch *work);

// Writes the batch, within a transaction. `earlier` has the chunks that it replaces, or is NULL.
karst_result karst_batch_put(karst_batch *work, karst_storage *storage, karst_storage *earlier);

void karst_batch_release(karst_batch *work);

#endif
