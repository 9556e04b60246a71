// Reducing voxels to the next level. A cell is solid if any of the eight under it is, so no wall
// ever gains a hole, and it takes their commonest solid material, the lowest id on a tie. Coarse
// levels carry no channels.
#ifndef KARST_VOXEL_MIP_H
#define KARST_VOXEL_MIP_H

#include "voxel/writer.h"

// Children and octants are indexed x + 2y + 4z.
static inline karst_int3 octant_at(uint32_t octant) {
    return (karst_int3){(int32_t)(octant & 1), (int32_t)(octant >> 1 & 1), (int32_t)(octant >> 2)};
}

static inline uint32_t octant_of(karst_int3 child) {
    return (uint32_t)((child.x & 1) | (child.y & 1) << 1 | (child.z & 1) << 2);
}

// The commonest material other than air among `count`, the lowest on a tie; air if there is none.
karst_material karst_commonest_solid(const karst_material *materials, size_t count);

// Writes the 4³ bricks of one octant of a chunk from the finer chunk that lies under it.
void karst_mip_reduce(karst_writer *writer, uint32_t octant, const karst_chunk *child);

// A whole chunk three levels up, where it is one brick. `bytes` is as for karst_brick_encode().
karst_brick karst_chunk_summary(const karst_chunk *chunk, void *bytes);

#endif
