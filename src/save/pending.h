// The edited chunks that wait in memory to be written, with a pyramid of masks over them, so that
// those under a coarse key are found without looking at the rest. Its owner does the locking.
#ifndef KARST_SAVE_PENDING_H
#define KARST_SAVE_PENDING_H

#include "base/map.h"
#include "voxel/chunk.h"

// A node of the pyramid has a bit for each of the 8³ keys three levels down.
enum { NODE_LEVELS = 3 };

typedef struct karst_unsaved {
    karst_chunk_key key;
    karst_chunk *chunk;
    karst_chunk *made; // What an unstable generator made, if that is unsaved too.
    uint64_t sequence; // The op that made `chunk`, or 0 if the generator did.
} karst_unsaved;

// Copies that hold references of their own.
typedef ARRAY(karst_unsaved) karst_unsaved_list;

typedef struct karst_pending {
    karst_map chunks; // karst_chunk_key to karst_unsaved.
    karst_map nodes;  // karst_chunk_key to karst_mask.
    size_t promised;  // Additions that an op under way has reserved.
    size_t bytes;
} karst_pending;

// The lowest node that holds all of a key, and the bits of that node that lie under the key.
static inline karst_mask node_over(karst_chunk_key key, karst_chunk_key *node) {
    int32_t level = MAX((key.level + NODE_LEVELS - 1) / NODE_LEVELS, 1) * NODE_LEVELS;
    int32_t edge = 8 >> (level - key.level);
    *node = chunk_key(int3_shift_down(chunk_key_place(key), level - key.level), level);
    karst_int3 corner = place_at(place_index(int3_scale(chunk_key_place(key), edge)));
    return mask_of_box(box_cube(corner, edge));
}

void karst_pending_init(karst_pending *pending, karst_heap *heap);
void karst_pending_release(karst_pending *pending);

// Makes room for `count` additions beyond those that are promised.
karst_result karst_pending_reserve(karst_pending *pending, size_t count);

// Retains a chunk as the newest of its key, for which there is room.
void karst_pending_put(karst_pending *pending, karst_chunk_key key, const karst_chunk *chunk,
                       uint64_t sequence);

// Lets go of what has been written, unless a newer version has come since.
void karst_pending_settle(karst_pending *pending, const karst_unsaved *written);

bool karst_pending_has_any(const karst_pending *pending, karst_chunk_key key);

// Appends the chunks under a key, or all of them if it is NULL.
karst_result karst_pending_list(const karst_pending *pending, const karst_chunk_key *key,
                                karst_unsaved_list *list);

void karst_unsaved_list_release(karst_heap *heap, karst_unsaved_list *list);

#endif
