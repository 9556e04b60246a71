// Clearance: the distance from a point to the nearest cube that is not air. It is kept squared and
// in quarter voxels, where it is exact for every point of the lattice of quarter voxels.
//
// Between two such points that are neighbours along an axis it is never less than at both ends, so
// a ball that fits at both passes from one to the other.
#ifndef KARST_AIR_CLEARANCE_H
#define KARST_AIR_CLEARANCE_H

#include "base/map.h"
#include "voxel/mask.h"

enum { QUARTERS = 4, BLOCK_EDGE = 32, BLOCK_VALUES = BLOCK_EDGE * BLOCK_EDGE * BLOCK_EDGE };

// Measures blocks of voxel centres as they are asked for, and keeps them.
typedef struct karst_clearance {
    karst_heap *heap;
    karst_mask_source air; // What is not known must not be air.
    const void *context;
    int32_t reach; // In voxels, a multiple of 8. Anything farther counts as that far.
    karst_map blocks;
    size_t stored;
    ARRAY(int16_t) scratch;
} karst_clearance;

void karst_clearance_init(karst_clearance *clearance, karst_heap *heap, karst_mask_source air,
                          const void *context, int32_t reach);
void karst_clearance_release(karst_clearance *clearance);

static inline int32_t clearance_limit(const karst_clearance *clearance) {
    return QUARTERS * QUARTERS * clearance->reach * clearance->reach;
}

// Measures the 32³ quarter points of a brick, from its lowest corner and x fastest.
karst_result karst_clearance_finely(karst_clearance *clearance, karst_int3 brick, int16_t *values);

// These two are for voxel centres. Once the blocks take 256 MiB, further ones count as solid.
karst_result karst_clearance_at(karst_clearance *clearance, karst_int3 voxel, int32_t *value);
karst_result karst_clearance_open(karst_clearance *clearance, karst_int3 brick, int32_t least,
                                  karst_mask *open);

// The places of a brick that hold at least `least`, among 32³ values. Only the low two
// bits of the brick's coordinates count.
karst_mask karst_values_at_least(const int16_t *values, karst_int3 brick, int32_t least);

#endif
