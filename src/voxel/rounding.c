// The share of solid voxels under a binomial filter of 5³ rises nearly evenly through a surface.
#include "voxel/rounding.h"

#include "voxel/brick.h"
#include "voxel/pieces.h"

enum {
    REACH = 2,
    SPAN = 8 + 2 * REACH,
    ROWS = 3 * 8,
    ALL_SOLID = 16 * 16 * 16,
    HALF_VOXEL = KARST_DISTANCE_ONE / 2,
    // A voxel on a flat face has 11/16 of the filter in the solid, and lies half a voxel deep.
    SHARE_IN_STEP = (11 * ALL_SOLID / 16 - ALL_SOLID / 2) / HALF_VOXEL,
};

// The voxels of the 27 bricks around one, by z and y.
typedef struct window {
    uint64_t rows[ROWS * ROWS];
} window;

// The place is measured from the middle brick's corner.
static bool is_solid(const window *around, int32_t x, int32_t y, int32_t z) {
    return around->rows[(z + 8) * ROWS + y + 8] >> (x + 8) & 1;
}

// Whether a voxel differs from both of its neighbours along some axis.
static bool is_thin(const window *around, karst_int3 at) {
    bool own = is_solid(around, at.x, at.y, at.z), found = false;
    for (int32_t axis = 0; axis < 3; axis++) {
        karst_int3 step = {axis == 0, axis == 1, axis == 2};
        found |= is_solid(around, at.x - step.x, at.y - step.y, at.z - step.z) != own &&
                 is_solid(around, at.x + step.x, at.y + step.y, at.z + step.z) != own;
    }
    return found;
}

// Filters `count` values along the axis on which they lie `step` apart.
static void blur(const int16_t *in, size_t count, size_t step, int16_t *out) {
    for (size_t i = 0; i < count; i++) {
        out[i] = (int16_t)(in[i] + 4 * in[i + step] + 6 * in[i + 2 * step] + 4 * in[i + 3 * step] +
                           in[i + 4 * step]);
    }
}

static void filter(const window *around, int16_t *shares) {
    int16_t along_y[SPAN * 64];
    for (int32_t z = 0; z < SPAN; z++) {
        int16_t along_x[SPAN * 8];
        for (int32_t y = 0; y < SPAN; y++) {
            int16_t row[SPAN];
            for (int32_t x = 0; x < SPAN; x++) {
                row[x] = is_solid(around, x - REACH, y - REACH, z - REACH);
            }
            blur(row, 8, 1, along_x + (size_t)y * 8);
        }
        blur(along_x, 64, 8, along_y + (size_t)z * 64);
    }
    blur(along_y, BRICK_VOXELS, 64, shares);
}

static int8_t distance_at(const window *around, karst_int3 at, int32_t share) {
    if (share == 0 || share == ALL_SOLID) {
        return (int8_t)(share == 0 ? KARST_DISTANCE_LIMIT : -KARST_DISTANCE_LIMIT);
    }
    int32_t distance = (ALL_SOLID / 2 - share) / SHARE_IN_STEP;
    int32_t least = is_thin(around, at) ? HALF_VOXEL : 1;
    return (int8_t)(is_solid(around, at.x, at.y, at.z) ? MIN(distance, -least)
                                                       : MAX(distance, least));
}

void karst_round_off(karst_mask_source source, const void *shape, karst_int3 brick,
                     int8_t *distances) {
    window around = {{0}};
    bool has_solid = false, has_air = false;
    FOR_EACH_IN_BOX (at, box_cube(int3_splat(0), 3)) {
        karst_mask voxels = source(shape, int3_add(brick, int3_add(at, int3_splat(-1))));
        has_solid |= !mask_is_empty(&voxels);
        has_air |= !mask_is_full(&voxels);
        mask_add_to_rows(&voxels, &around.rows[8 * (size_t)(at.z * ROWS + at.y)], 1, ROWS,
                         8 * (uint32_t)at.x);
    }
    if (!has_solid || !has_air) {
        memset(distances, has_air ? KARST_DISTANCE_LIMIT : -KARST_DISTANCE_LIMIT, BRICK_VOXELS);
        return;
    }
    int16_t shares[BRICK_VOXELS];
    filter(&around, shares);
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        distances[voxel] = distance_at(&around, place_at(voxel), shares[voxel]);
    }
}
