// The bricks that an op is going to replace. An editor takes each chunk once and in order; drafts
// may be written in any order, read back and written again, and are staged at the end.
#ifndef KARST_EDIT_DRAFTS_H
#define KARST_EDIT_DRAFTS_H

#include "base/slabs.h"
#include "edit/editor.h"
#include "voxel/codec.h"

// One chunk's drafts. It stays where it is until the drafts are cleared.
typedef struct karst_draft {
    karst_int3 at;
    const karst_chunk *base;
    karst_mask written;
    karst_brick bricks[CHUNK_BRICKS];
} karst_draft;

typedef struct karst_drafts {
    karst_map by_place;
    ARRAY(karst_draft *) chunks;
    karst_slabs slabs; // They hold the bricks' bytes.
} karst_drafts;

void karst_drafts_init(karst_drafts *drafts, karst_heap *heap);
void karst_drafts_release(karst_drafts *drafts);

// Forgets them all, and keeps some of the memory.
void karst_drafts_clear(karst_drafts *drafts);

// Finds the drafts of a chunk, or starts them from `base`, which is the store's.
karst_result karst_drafts_open(karst_drafts *drafts, karst_int3 at, const karst_chunk *base,
                               karst_draft **draft);

// A brick as it now stands.
static inline karst_brick draft_brick(const karst_draft *draft, uint32_t index) {
    return mask_get(&draft->written, index) ? draft->bricks[index]
                                            : chunk_brick(draft->base, index);
}

// Copies a brick in.
karst_result karst_drafts_put(karst_drafts *drafts, karst_draft *draft, uint32_t index,
                              karst_brick brick);

// Stages them on an editor that has been begun, and has nothing staged.
karst_result karst_drafts_stage(karst_drafts *drafts, karst_editor *editor);

#endif
