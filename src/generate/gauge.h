// Distances from a field that is trilinear across a brick: its value over the length of its
// gradient, in 1/32 voxel. They are defined in integers, and round half away from zero.
#ifndef KARST_GENERATE_GAUGE_H
#define KARST_GENERATE_GAUGE_H

#include "generate/corners.h"

#include <karst/generate.h>

static inline bool wants_distances(const karst_generate_request *request) {
    return request->channels >> KARST_CHANNEL_DISTANCE & 1;
}

// Gives the 512 distances of a brick from the skin of a cut, negative inside. False, and they are
// not set, if the corners prove all of them to be at the limit.
bool karst_cut_distances(const karst_corner_cut *cut, uint32_t brick, int8_t *distances);

// The reference for one row along x, and the kernel for all. The corners are indexed x + 2y + 4z.
void karst_gauge_row(const int32_t corners[8], int32_t y, int32_t z, int8_t *row);
void karst_gauge_brick_avx2(const int32_t corners[8], int8_t *distances);

#endif
