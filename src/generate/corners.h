// A field that is known at the corners of a chunk's bricks and is trilinear between them. Eight
// corners bound their brick, so only the bricks that a threshold cuts need their voxels computed.
#ifndef KARST_GENERATE_CORNERS_H
#define KARST_GENERATE_CORNERS_H

#include "base/cpu.h"
#include "voxel/mask.h"

enum { CORNERS_PER_EDGE = 9 };

// Values and thresholds are within ±2^18, so that no blend wraps.
typedef struct karst_corners {
    int32_t values[CORNERS_PER_EDGE][CORNERS_PER_EDGE][CORNERS_PER_EDGE]; // By z, y and x.
} karst_corners;

// The part of a field that is at or above a threshold.
typedef struct karst_corner_cut {
    const karst_corners *corners;
    int32_t threshold;
    karst_simd simd;
    karst_mask touched; // The bricks that may hold some of it.
    karst_mask covered; // The bricks that surely hold nothing else.
} karst_corner_cut;

// Fills in the corners with an odd coordinate, each halfway between its neighbours. It is exact if
// the others are multiples of 8.
void karst_corners_refine(karst_corners *corners);

// The corners must outlive the cut.
karst_corner_cut karst_corners_cut(const karst_corners *corners, int32_t threshold,
                                   karst_simd simd);

static inline int32_t blend_eighths(int32_t low, int32_t high, int32_t eighths) {
    return low * (8 - eighths) + high * eighths;
}

// The corners of a brick, indexed x + 2y + 4z, less the threshold.
static inline void cut_corners(const karst_corner_cut *cut, uint32_t brick, int32_t corners[8]) {
    karst_int3 at = place_at(brick);
    for (int corner = 0; corner < 8; corner++) {
        corners[corner] =
            cut->corners->values[at.z + corner / 4][at.y + corner / 2 % 2][at.x + corner % 2] -
            cut->threshold;
    }
}

// The voxels of a brick that are in the cut. A voxel is judged at its lowest corner.
karst_mask karst_cut_voxels(const karst_corner_cut *cut, uint32_t brick);

// The kernel: the voxels where the blend of eight corners, indexed x + 2y + 4z, is not negative.
void karst_blend_signs_avx2(const int32_t corners[8], karst_mask *voxels);

#endif
