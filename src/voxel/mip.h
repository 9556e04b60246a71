// Reducing voxels to the next level. A cell is solid if any of the eight under it is, so no wall
// ever gains a hole, and it takes their commonest solid material, the lowest id on a tie. In a
// smooth world it also keeps the distance of its lowest voxel as it is, whatever the sign. A cell
// with a partly filled voxel of its material is filled as high as the highest of them.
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

static inline karst_chunk_key chunk_key_child(karst_chunk_key key, uint32_t octant) {
    return chunk_key(int3_add(int3_scale(chunk_key_place(key), 2), octant_at(octant)),
                     key.level - 1);
}

// The chunk of a level, no lower than the key's, that holds it.
static inline karst_chunk_key chunk_key_above(karst_chunk_key key, int32_t level) {
    return chunk_key(int3_shift_down(chunk_key_place(key), level - key.level), level);
}

// The plain reference, on arrays of 512: sets a box of `cells`, within one octant, from `voxels`.
// They may be the same array if the box starts at 0.
void karst_mip_voxels(const karst_material *voxels, karst_box box, karst_material *cells);

// Writes the 4³ bricks of one octant of a chunk from the finer chunk that lies under it.
void karst_mip_reduce(karst_writer *writer, uint32_t octant, const karst_chunk *child,
                      bool is_smooth);

// A whole chunk three levels up, where it is one brick. `bytes` is as for karst_brick_encode().
karst_brick karst_chunk_summary(const karst_chunk *chunk, bool is_smooth, void *bytes);

#endif
