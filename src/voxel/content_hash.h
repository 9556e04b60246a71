// Hashes of what bricks hold, by material name. A region's hash is the sum of its bricks' hashes,
// and plain air hashes to 0, so an edit can keep a world's hash current from the bricks it changes.
#ifndef KARST_VOXEL_CONTENT_HASH_H
#define KARST_VOXEL_CONTENT_HASH_H

#include "voxel/chunk.h"
#include "voxel/materials.h"

// `at` is in bricks. Only the voxels of `part` count, or all of them if it is NULL.
uint64_t karst_brick_hash(const karst_materials *materials, karst_brick brick, karst_int3 at,
                          const karst_mask *part);

// The hash of a whole chunk of level 0, whose place is in chunks.
uint64_t karst_chunk_hash(const karst_materials *materials, const karst_chunk *chunk,
                          karst_int3 at);

#endif
