// Hashes of what bricks hold, by material name. A region's hash is the sum of its bricks' hashes,
// and plain air hashes to 0, so an edit can keep a world's hash current from the bricks it changes.
#ifndef KARST_VOXEL_CONTENT_HASH_H
#define KARST_VOXEL_CONTENT_HASH_H

#include "base/hash.h"
#include "voxel/chunk.h"
#include "voxel/materials.h"

// Lanes 0 to 3 are the mask's.
enum { LANE_MATERIAL = 4, LANE_CHANNEL, LANE_PLACE, LANE_BRICK, LANE_DISTANCE };

// A brick's content is the sum of this over its layers, and of its channels' hashes.
static ALWAYS_INLINE uint64_t hash_layer(const karst_materials *materials, const karst_mask *voxels,
                                         karst_material material) {
    uint64_t shape = 0;
    for (size_t lane = 0; lane < 4; lane++) {
        shape += hash_pair(voxels->words[2 * lane], voxels->words[2 * lane + 1], lane);
    }
    return hash_pair(shape, material_entry(materials, material)->name_hash, LANE_MATERIAL);
}

// One row's part in the content, from how its distances differ from their defaults.
static ALWAYS_INLINE uint64_t hash_distance_row(uint64_t difference, uint32_t row) {
    return hash_pair(difference, (row + 1) * HASH_STEP, LANE_DISTANCE);
}

// A brick's hash, from its content and its place in bricks.
static ALWAYS_INLINE uint64_t hash_placed(uint64_t content, karst_int3 at) {
    uint64_t place =
        hash_pair((uint64_t)(uint32_t)at.y << 32 | (uint32_t)at.x, (uint32_t)at.z, LANE_PLACE);
    return content == 0 ? 0 : hash_pair(content, place, LANE_BRICK);
}

// `at` is in bricks. Only the voxels of `part` count, or all of them if it is NULL.
uint64_t karst_brick_hash(const karst_materials *materials, karst_brick brick, karst_int3 at,
                          const karst_mask *part);

// The hash of a whole chunk of level 0, whose place is in chunks.
uint64_t karst_chunk_hash(const karst_materials *materials, const karst_chunk *chunk,
                          karst_int3 at);

#endif
