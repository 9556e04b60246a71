// The voxel store: the resident chunks of every level, their materials and their change feed.
//
// Two locks guard it. Whoever changes anything holds the turn for the whole change, and may read
// freely meanwhile. The view lock is taken for writing only for the moment that swaps the results
// in, and for reading by everyone else. Readers with long work retain chunks and let the lock go.
#ifndef KARST_VOXEL_STORE_H
#define KARST_VOXEL_STORE_H

#include "base/thread.h"
#include "voxel/chunk.h"
#include "voxel/feed.h"
#include "voxel/materials.h"

typedef struct karst_store {
    karst_heap *heap;
    karst_box bounds; // In voxels, on chunk borders. Never changes.
    bool is_smooth;   // Its bricks carry distances. Never changes.
    karst_mutex turn;
    karst_shared_lock view;
    karst_map chunks; // karst_chunk_key to karst_chunk *.
    // How many resident chunks of a level have each value of each coordinate's low six bits.
    uint32_t census[KARST_MAX_LEVEL + 1][3][64];
    karst_materials materials;
    karst_feed_ring feed;
    uint64_t last_version;
    uint64_t sequence; // Of the last op.
    uint64_t hash;     // The sum of every chunk's drift, resident or not.
    // The version of the last swap at level 0 among the chunks that share a store_stamp_index().
    uint64_t stamps[1024];
} karst_store;

// Chunks that are near one another get different indices.
static inline uint32_t store_stamp_index(karst_int3 at) {
    return (uint32_t)((at.x & 15) | (at.z & 15) << 4 | (at.y & 3) << 8);
}

// One chunk's part in a commit.
typedef struct karst_swap {
    karst_chunk_key key;
    karst_chunk *chunk; // The new chunk, not yet shared; NULL to unload.
    karst_mask bricks;  // Those that differ from the resident chunk, if there is one.
    uint32_t channels;  // Those that may differ.
} karst_swap;

// Release the store whether or not this works.
karst_result karst_store_init(karst_store *store, karst_heap *heap, karst_box bounds);
void karst_store_release(karst_store *store);

// The resident chunk, or NULL. Hold the turn or the view lock.
static inline const karst_chunk *store_find(const karst_store *store, karst_chunk_key key) {
    karst_chunk *const *found = karst_map_find(&store->chunks, &key);
    return found ? *found : NULL;
}

// The same, with a reference for the caller. Hold no lock but perhaps the turn.
karst_chunk *karst_store_retain(karst_store *store, karst_chunk_key key);

// Shaves faces that hold no resident chunk off a box of a level's chunks. It may leave some. Hold
// the turn or the view lock.
karst_box karst_store_trim(const karst_store *store, int32_t level, karst_box chunks);

// Whether a chunk of level 0 lies in the world.
static inline bool store_has_place(const karst_store *store, karst_int3 chunk) {
    return box_holds(box_coarsen(store->bounds, CHUNK_SHIFT), chunk);
}

// The chunks of the world that a box of voxels touches.
static inline karst_box store_chunks_in(const karst_store *store, karst_box box) {
    return box_coarsen(box_intersection(box, store->bounds), CHUNK_SHIFT);
}

// Fails with KARST_ERROR_NOT_LOADED, and names the chunk.
karst_result karst_fail_not_loaded(karst_chunk_key key);

// Whether the part of a box of voxels that lies in the world is resident at level 0. Hold the turn
// or the view lock.
bool karst_store_holds(const karst_store *store, karst_box box);

// Swaps chunks in and out, all at once, and tells the feed. With `is_op` the swaps are the next op
// in the sequence. Hold the turn, and not the view lock.
//
// On success each swap is left holding the chunk that it displaced, or NULL; on failure nothing has
// changed. Either way the caller then releases what the swaps hold.
karst_result karst_store_commit(karst_store *store, karst_swap *swaps, size_t count, bool is_op);

void karst_swaps_release(karst_swap *swaps, size_t count);

// Adds a consumer, whose first entries load what is resident, or removes one. Hold no lock.
karst_result karst_store_follow(karst_store *store, karst_cursor *cursor);
void karst_store_unfollow(karst_store *store, karst_cursor *cursor);

#endif
