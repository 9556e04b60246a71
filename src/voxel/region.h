// Snapshots of a box of the store, and the queries that run on them without a lock.
#ifndef KARST_VOXEL_REGION_H
#define KARST_VOXEL_REGION_H

#include "voxel/store.h"

enum { REGION_INLINE_CHUNKS = 27 };

// Must not be copied or moved. Small regions allocate nothing.
typedef struct karst_region {
    const karst_store *store;
    karst_box box;            // In voxels.
    karst_box extent;         // In chunks: those of the box that lie in the world.
    const karst_chunk **held; // One for each chunk of the extent.
    const karst_chunk *few[REGION_INLINE_CHUNKS];
} karst_region;

// Retains the chunks of a box as they are now. Hold no lock but perhaps the turn. Release the
// region only if this works.
karst_result karst_region_take(karst_region *region, karst_store *store, karst_box box);
void karst_region_release(karst_region *region);

// `at` is in bricks. Outside the world there is air.
static inline karst_brick region_brick(const karst_region *region, karst_int3 at) {
    karst_int3 chunk = int3_shift_down(at, CHUNK_SHIFT - BRICK_SHIFT);
    if (!box_holds(region->extent, chunk)) {
        return brick_uniform(KARST_AIR);
    }
    return chunk_brick(region->held[box_index(region->extent, chunk)], place_index(at));
}

// Gives the material of each voxel of the box.
void karst_region_read(const karst_region *region, karst_material *voxels);

// Gives the distance of each voxel of a part of the box.
void karst_region_read_distances(const karst_region *region, karst_box part, int8_t *distances);

// The same from the ground, to which liquid is air. Hold the turn or the view lock.
void karst_region_read_ground(const karst_region *region, karst_box part, int8_t *distances);

// Gives the fill level of each voxel of the box.
void karst_region_read_levels(const karst_region *region, uint8_t *levels);

// Gives the number of solid voxels in each brick that the box touches.
void karst_region_read_coarse(const karst_region *region, uint16_t *solid_counts);

// Counts the box's voxels of each material below `capacity`.
void karst_region_count(const karst_region *region, uint64_t *counts, size_t capacity);

// Sums the fill levels of the box's voxels of each material but air.
void karst_region_sum_levels(const karst_region *region, uint64_t *sums, size_t capacity);

uint64_t karst_region_hash(const karst_region *region);

#endif
