// The tracker: the pockets of every loaded chunk in a region, and their rooms.
#ifndef KARST_AIR_TRACKER_H
#define KARST_AIR_TRACKER_H

#include "air/rooms.h"
#include "base/jobs.h"
#include "voxel/store.h"

#include <karst/air.h>

struct karst_air {
    karst_store *store;
    karst_jobs *jobs;
    karst_box region;
    karst_cursor cursor;
    bool is_following; // Otherwise it holds nothing, and the next update starts afresh.
    karst_map chunks;  // karst_chunk_key to karst_pockets *.
    karst_rooms rooms;
    karst_map changes;
    ARRAY(karst_labeller) labellers; // One for each lane.
};

// karst_air_create(), for a checked region.
karst_result karst_air_make(karst_store *store, karst_jobs *jobs, karst_box region,
                            karst_air **air);

// NULL if the chunk is not loaded, or is outside the region.
static inline karst_pockets *air_chunk(const karst_air *air, karst_int3 at) {
    karst_chunk_key key = chunk_key(at, 0);
    karst_pockets **found = karst_map_find(&air->chunks, &key);
    return found ? *found : NULL;
}

// The air of a brick, or none if its chunk is not followed. It is a karst_mask_source.
static inline karst_mask tracked_air(const void *air, karst_int3 brick) {
    const karst_pockets *pockets =
        air_chunk(air, int3_shift_down(brick, CHUNK_SHIFT - BRICK_SHIFT));
    return pockets ? karst_pockets_air(pockets, place_index(brick)) : mask_all(false);
}

#endif
