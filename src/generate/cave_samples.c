// The caves' distances at coarse levels, from the margin at one voxel of each cell.
#include "generate/cave_field.h"
#include "voxel/band.h"

enum {
    USUAL_SLOPE_SHIFT = 7, // The margin changes by about 128 a voxel.
    MOST_POINTS = KARST_BRICK_SIZE + 1,
};

static int32_t blend(int32_t low, int32_t high, int32_t steps, int32_t shift) {
    return low * (1 << shift) + (high - low) * steps;
}

void karst_cave_coarse_distances(karst_caves caves, karst_int3 first_cell, int32_t level,
                                 int8_t *distances) {
    int32_t shift = CAVE_LATTICE_SHIFT - level;
    int32_t within = (1 << shift) - 1;
    int32_t count = (KARST_BRICK_SIZE >> shift) + 1;
    karst_int3 first = int3_shift_down(first_cell, shift);
    // The lattice's rows, already blended along x.
    int32_t rows[MOST_POINTS][MOST_POINTS][KARST_BRICK_SIZE] = {0};
    for (int32_t z = 0; z < count; z++) {
        for (int32_t y = 0; y < count; y++) {
            int16_t points[CAVE_ROW_SIZE];
            karst_cave_margins(caves, int3_add(first, (karst_int3){0, y, z}), count, points);
            for (int32_t x = 0; x < KARST_BRICK_SIZE; x++) {
                rows[z][y][x] =
                    blend(points[x >> shift], points[(x >> shift) + 1], x & within, shift);
            }
        }
    }
    int32_t scale = 3 * shift + level + USUAL_SLOPE_SHIFT;
    for (int32_t row = 0; row < BRICK_ROWS; row++) {
        int32_t y = row % 8;
        int32_t z = row / 8;
        int32_t(*low)[KARST_BRICK_SIZE] = &rows[z >> shift][y >> shift];
        int32_t(*high)[KARST_BRICK_SIZE] = &rows[(z >> shift) + 1][y >> shift];
        for (int32_t x = 0; x < KARST_BRICK_SIZE; x++) {
            int32_t margin =
                blend(blend(low[0][x], low[1][x], y & within, shift),
                      blend(high[0][x], high[1][x], y & within, shift), z & within, shift);
            // Rounding down keeps the sign.
            distances[8 * row + x] = clamp_distance(-(margin * KARST_DISTANCE_ONE >> scale));
        }
    }
}
