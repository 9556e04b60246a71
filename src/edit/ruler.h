// A ruler measures, brick by brick, how far voxels are from the skin of an op's shape. Distances
// are in 1/32 voxel and negative inside. Those of spheres, boxes and capsules are exact, with
// halves rounded down.
#ifndef KARST_EDIT_RULER_H
#define KARST_EDIT_RULER_H

#include "base/heap.h"
#include "edit/stencil.h"
#include "voxel/band.h"

enum { FIXED_PER_STEP = KARST_FIXED_ONE / KARST_DISTANCE_ONE };

typedef struct karst_ruler {
    karst_stencil shape;
    karst_stencil outer; // The shape and its halo, outside which there is nothing to measure.
    karst_stencil inner; // Inside this, all is out of reach.
    int32_t reach;       // In voxels. With 0 there are only masks.
    karst_simd simd;
    struct karst_field_ruler *field; // NULL for the other shapes.
} karst_ruler;

// Makes a ruler for a checked sphere, box or capsule, which needs no closing.
void karst_ruler_init(karst_ruler *ruler, const karst_op *op, int32_t halo, karst_simd simd);

// The same for a field too, whose op must outlive the ruler. Close it only if this works.
karst_result karst_ruler_open(karst_ruler *ruler, karst_heap *heap, const karst_op *op,
                              int32_t halo, karst_simd simd);
void karst_ruler_close(karst_ruler *ruler);

// Call this before measuring the bricks of a chunk. False if all of them are far outside.
bool karst_ruler_enter(karst_ruler *ruler, karst_int3 chunk);

// Gives the voxels of a brick in the outer bounds that the shape holds, and unless the reach is 0,
// their distances as far as the band's limit. False, and neither is set, if all are far outside.
bool karst_ruler_measure(karst_ruler *ruler, karst_int3 corner, karst_mask *inside,
                         int8_t *distances);

// The same as far as the reach, with distances that are above 0 just where a voxel is outside.
bool karst_ruler_measure_far(karst_ruler *ruler, karst_int3 corner, int16_t *distances);

// Gives each voxel of a brick the nearer of its surface and an op's skin, which is all that a union
// of shapes is. The distances are then yet to be settled.
static inline void merge_skin(const karst_op *op, const int8_t *skin, int8_t *distances) {
    bool is_carve = op->mode == KARST_CARVE;
    for (size_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        distances[voxel] = (int8_t)(is_carve ? MAX(distances[voxel], (int8_t)-skin[voxel])
                                             : MIN(distances[voxel], skin[voxel]));
    }
}

// The reference for one voxel near a sphere, box or capsule, held to ±`limit`; and the kernels for
// a brick.
int32_t karst_skin_distance(const karst_stencil *shape, karst_int3 voxel, int32_t limit);
void karst_skin_distances_avx2(const karst_stencil *shape, karst_int3 corner, int8_t *distances);
void karst_far_skin_distances_avx2(const karst_stencil *shape, karst_int3 corner, int32_t limit,
                                   int16_t *distances);

// The field's half, which knows nothing of the op's box. Measuring gives distances unless the reach
// is 0.
karst_result karst_field_ruler_create(karst_heap *heap, const karst_op *op, int32_t reach,
                                      struct karst_field_ruler **ruler);
void karst_field_ruler_destroy(struct karst_field_ruler *ruler);
bool karst_field_ruler_enter(struct karst_field_ruler *ruler, karst_box voxels);
bool karst_field_ruler_measure(struct karst_field_ruler *ruler, karst_int3 corner,
                               karst_mask *inside, int16_t *distances);

#endif
