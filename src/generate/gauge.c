// Distances from a field that is trilinear across a brick.
#include "generate/gauge.h"

#include "base/wide.h"

#include <math.h>
#include <stdlib.h>

// Whether 32 |value| / √steepness is at least `steps` - 1/2.
static bool reaches(uint64_t value, uint64_t steepness, uint64_t steps) {
    uint64_t scaled = value * 2 * KARST_DISTANCE_ONE;
    return wide_at_most(wide_multiply((2 * steps - 1) * (2 * steps - 1), steepness),
                        wide_multiply(scaled, scaled));
}

// `steepness` is the square of the gradient's length.
static int8_t gauge(int64_t value, int64_t steepness) {
    uint64_t size = (uint64_t)llabs(value);
    if (size == 0) {
        return 0;
    }
    uint64_t steps = KARST_DISTANCE_LIMIT;
    if (!reaches(size, (uint64_t)steepness, steps)) {
        // The float only says where to look.
        steps = (uint64_t)((double)value * (value < 0 ? -KARST_DISTANCE_ONE : KARST_DISTANCE_ONE) /
                           sqrt((double)steepness));
        steps += reaches(size, (uint64_t)steepness, steps + 1);
    }
    return (int8_t)(value < 0 ? (int64_t)steps : -(int64_t)steps);
}

void karst_gauge_row(const int32_t corners[8], int32_t y, int32_t z, int8_t *row) {
    int32_t ends[2];
    int32_t rises[2];
    int32_t depths[2];
    for (int x = 0; x < 2; x++) {
        const int32_t *side = corners + x;
        int32_t low = blend_eighths(side[0], side[4], z);
        int32_t high = blend_eighths(side[2], side[6], z);
        ends[x] = blend_eighths(low, high, y);
        rises[x] = high - low;
        depths[x] = blend_eighths(side[4] - side[0], side[6] - side[2], y);
    }
    int64_t along_x = ends[1] - ends[0];
    for (int32_t x = 0; x < 8; x++) {
        int64_t along_y = blend_eighths(rises[0], rises[1], x);
        int64_t along_z = blend_eighths(depths[0], depths[1], x);
        row[x] = gauge(blend_eighths(ends[0], ends[1], x),
                       along_x * along_x + along_y * along_y + along_z * along_z);
    }
}

// No value is nearer to 0 than the corners, and no slope is steeper than that of an edge.
static bool is_far(const int32_t corners[8]) {
    int32_t lowest = corners[0];
    int32_t highest = corners[0];
    for (int corner = 1; corner < 8; corner++) {
        lowest = MIN(lowest, corners[corner]);
        highest = MAX(highest, corners[corner]);
    }
    int64_t nearest = MAX(lowest, -highest);
    int64_t steepness = 0;
    for (int axis = 1; axis < 8; axis *= 2) {
        int64_t most = 0;
        for (int corner = 0; corner < 8; corner++) {
            most = MAX(most, corners[corner] - corners[corner ^ axis]);
        }
        steepness += most * most;
    }
    nearest *= KARST_BRICK_SIZE * KARST_DISTANCE_ONE / KARST_DISTANCE_LIMIT;
    return nearest > 0 && nearest * nearest >= steepness;
}

bool karst_cut_distances(const karst_corner_cut *cut, uint32_t brick, int8_t *distances) {
    int32_t corners[8];
    cut_corners(cut, brick, corners);
    if (is_far(corners)) {
        return false;
    }
#ifdef KARST_X86_64
    if (cut->simd >= SIMD_AVX2) {
        karst_gauge_brick_avx2(corners, distances);
        return true;
    }
#endif
    for (int32_t row = 0; row < 64; row++) {
        karst_gauge_row(corners, row % 8, row / 8, distances + (size_t)8 * row);
    }
    return true;
}
