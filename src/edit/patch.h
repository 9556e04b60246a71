// Patches: whole bricks of some chunks, as bytes. They carry the ops that no shape describes, and
// the images that undo works from. A patch has a piece for each chunk, and a piece needs no other.
#ifndef KARST_EDIT_PATCH_H
#define KARST_EDIT_PATCH_H

#include "voxel/codec.h"
#include "voxel/store.h"

typedef struct karst_piece {
    karst_chunk_key key;
    karst_mask bricks;
    karst_reader coded; // Those bricks, rising, for karst_take_brick().
} karst_piece;

// The order of chunks in swaps and patches: by z, then y, then x.
static inline int compare_chunk_keys(karst_chunk_key a, karst_chunk_key b) {
    return a.z != b.z ? a.z - b.z : a.y != b.y ? a.y - b.y : a.x - b.x;
}

// A mask as a byte that marks the words that are not 0, and then those words.
uint8_t *karst_put_sparse_mask(uint8_t *out, const karst_mask *mask);
karst_mask karst_take_sparse_mask(karst_reader *reader);

// Appends the changed bricks of staged swaps: as they will be, or with `before` as that store still
// has them.
karst_result karst_patch_append(karst_heap *heap, karst_bytes *bytes, const karst_swap *swaps,
                                size_t count, const karst_store *before, const karst_id_map *map);

// Takes a patch from a reader, checking all but its bricks, and gives a reader of its pieces.
karst_reader karst_take_patch(karst_reader *reader);

// Takes the next piece. False if there is none.
bool karst_take_piece(karst_reader *pieces, karst_piece *piece);

#endif
