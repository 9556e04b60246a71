// Staging what the log holds: a patch as it stands, or the taking back of some ops.
#ifndef KARST_EDIT_REVERT_H
#define KARST_EDIT_REVERT_H

#include "edit/editor.h"
#include "edit/entry.h"

// Where staging lists the chunks that it needs and the store lacks, each once. It then fails with
// KARST_ERROR_NOT_LOADED.
typedef karst_chunk_keys karst_missing;

karst_result karst_stage_patch(karst_editor *editor, karst_reader pieces, const karst_id_map *map,
                               karst_missing *missing);

// Ops to take back. Zero it to start.
typedef struct karst_reversal {
    struct karst_step *steps;
    size_t step_count;
    ARRAY(struct karst_change_of_chunk) changes;
} karst_reversal;

// Adds a copy of an op that is older than those added so far. `entry` and `image` say what its
// bytes held.
karst_result karst_reversal_add(karst_reversal *reversal, karst_heap *heap, karst_reader record,
                                karst_reader image_bytes, const karst_id_map *map,
                                karst_entry *entry, karst_image *image);

void karst_reversal_release(karst_reversal *reversal, karst_heap *heap);

// Gives the voxels that still hold what the ops wrote their earlier values, channels and all, and
// counts the others as conflicts in the report.
karst_result karst_stage_reversal(karst_editor *editor, karst_reversal *reversal,
                                  const karst_id_map *map, karst_missing *missing);

#endif
