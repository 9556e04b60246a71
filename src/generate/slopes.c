// The distances to the ground of a height field in one chunk.
#include "generate/slopes.h"

#include "voxel/band.h"

#include <math.h>

enum {
    FRACTION_BITS = 8,
    ONE = 1 << FRACTION_BITS,
    FAR_CELLS = 2 * KARST_CHUNK_SIZE, // Tops are held to this, so that no product wraps.
    LEAST_GAIN = ONE * KARST_DISTANCE_LIMIT / SLOPES_REACH,
};

static void measure_row(const float *heights, float floor, float scale, int32_t *tops,
                        int32_t *gains) {
    for (int x = 0; x < KARST_CHUNK_SIZE; x++) {
        float east = (heights[x + 1] - heights[x]) * scale;
        float south = (heights[x + SLOPES_EDGE] - heights[x]) * scale;
        float top = (heights[x] - floor) * scale;
        int32_t gain = (int32_t)(ONE * KARST_DISTANCE_ONE / sqrtf(1 + east * east + south * south));
        tops[x] = (int32_t)(MIN(MAX(top, -FAR_CELLS), FAR_CELLS) * ONE);
        gains[x] = MAX(gain, LEAST_GAIN);
    }
}

static void bound_bricks(karst_slopes *slopes, int brick_z, int brick_x) {
    int32_t lowest = INT32_MAX;
    int32_t highest = INT32_MIN;
    int32_t gain = INT32_MAX;
    for (int z = 8 * brick_z; z < 8 * brick_z + 8; z++) {
        for (int x = 8 * brick_x; x < 8 * brick_x + 8; x++) {
            lowest = MIN(lowest, slopes->tops[z][x]);
            highest = MAX(highest, slopes->tops[z][x]);
            gain = MIN(gain, slopes->gains[z][x]);
        }
    }
    int32_t reach = KARST_DISTANCE_LIMIT * ONE * ONE / gain + 1;
    slopes->lowest[brick_z][brick_x] = (lowest - reach) >> FRACTION_BITS;
    slopes->highest[brick_z][brick_x] = (highest + reach) >> FRACTION_BITS;
}

void karst_slopes_measure(karst_slopes *slopes, const float *heights, int32_t floor,
                          int32_t level) {
    for (int z = 0; z < KARST_CHUNK_SIZE; z++) {
        measure_row(heights + (size_t)z * SLOPES_EDGE, (float)floor, 1 / (float)(1 << level),
                    slopes->tops[z], slopes->gains[z]);
    }
    for (int column = 0; column < 64; column++) {
        bound_bricks(slopes, column / 8, column % 8);
    }
}

bool karst_slopes_distances(const karst_slopes *slopes, uint32_t brick, int8_t *distances) {
    karst_int3 at = place_at(brick);
    karst_int3 first = int3_scale(at, KARST_BRICK_SIZE);
    if (first.y > slopes->highest[at.z][at.x] || first.y + 7 < slopes->lowest[at.z][at.x]) {
        return false;
    }
    for (int row = 0; row < BRICK_ROWS; row++) {
        const int32_t *tops = &slopes->tops[first.z + row / 8][first.x];
        const int32_t *gains = &slopes->gains[first.z + row / 8][first.x];
        int32_t height = (first.y + row % 8) * ONE;
        for (int x = 0; x < 8; x++) {
            distances[8 * row + x] = clamp_distance(
                ((height - tops[x]) * gains[x] + ONE * ONE / 2) >> 2 * FRACTION_BITS);
        }
    }
    return true;
}
