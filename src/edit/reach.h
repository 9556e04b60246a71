// Distances past the band. A world stores them only within two voxels of its surface, so the moulds
// work the rest out from where the surface crosses the lines between voxel centres.
#ifndef KARST_EDIT_REACH_H
#define KARST_EDIT_REACH_H

#include "base/cpu.h"
#include "voxel/band.h"

enum { BLUR_RADIUS = 2 };

// The voxels of a box, x fastest. The caller owns the arrays, which have a value for each.
typedef struct karst_reach {
    karst_box box;
    int8_t *stored;
    int16_t *extended;
    int16_t *spare[2];
} karst_reach;

// Fills `extended`: a stored distance where that is short of the limit, and otherwise the distance
// to the nearest crossing, up to `range` voxels, which is at most KARST_MAX_BLEND. It holds for the
// voxels that are more than the range from the faces of the box.
//
// With `blurs`, and a range of at most 7, `spare[0]` gets a binomial blur of that, which holds
// BLUR_RADIUS further in.
void karst_reach_fill(const karst_reach *reach, int32_t range, bool blurs, karst_simd simd);
void karst_reach_fill_avx2(const karst_reach *reach, int32_t range, bool blurs);

#endif
