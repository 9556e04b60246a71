// The distance channel of a chunk from a field.
#include "generate/field_distances.h"

#include "base/bits.h"
#include "base/box.h"
#include "voxel/chunk.h"

#include <math.h>

enum { WINDOW = 2 * FIELD_MARGIN + 1 };

static const ptrdiff_t strides[3] = {1, FIELD_SIDE, FIELD_SIDE *FIELD_SIDE};

// Bit n: whether number n of four, which are all below 2^15, is not 0.
static uint64_t solid_bits(const uint16_t *numbers) {
    uint64_t word;
    memcpy(&word, numbers, sizeof word);
    return ((word + 0x7FFF7FFF7FFF7FFFU) & 0x8000800080008000U) * 0x0000200040008001U >> 60;
}

static void spread_along_x(karst_field_chunk *chunk, int32_t y, int32_t z) {
    const uint16_t *row = chunk->numbers + y * strides[1] + z * strides[2];
    uint64_t first = 0;
    for (int x = 0; x < KARST_CHUNK_SIZE; x += 4) {
        first |= solid_bits(row + x) << x;
    }
    uint64_t rest = solid_bits(row + KARST_CHUNK_SIZE);
    uint64_t any = first;
    uint64_t all = first;
    for (int shift = 1; shift < WINDOW; shift++) {
        uint64_t shifted = first >> shift | rest << (64 - shift);
        any |= shifted;
        all &= shifted;
    }
    chunk->near[0][z][y] = ~all;
    chunk->near[1][z][y] = any;
}

// Each row takes in those after it, so it ends up standing for the cell in the middle of them.
static void spread_across(uint64_t rows[FIELD_SIDE][FIELD_SIDE]) {
    for (int axis = 1; axis <= 2; axis++) {
        for (int z = 0; z < (axis == 2 ? KARST_CHUNK_SIZE : FIELD_SIDE); z++) {
            for (int y = 0; y < KARST_CHUNK_SIZE; y++) {
                for (int step = 1; step < WINDOW; step++) {
                    rows[z][y] |= axis == 1 ? rows[z][y + step] : rows[z + step][y];
                }
            }
        }
    }
}

void karst_field_chunk_prepare(karst_field_chunk *chunk, const karst_field_tape *tape,
                               const karst_field_grid *grid) {
    for (int32_t z = 0; z < FIELD_SIDE; z++) {
        for (int32_t y = 0; y < FIELD_SIDE; y++) {
            spread_along_x(chunk, y, z);
        }
    }
    spread_across(chunk->near[0]);
    spread_across(chunk->near[1]);
    chunk->grid = grid;
    karst_field_tape values_alone = *tape;
    values_alone.material = tape->value;
    karst_field_region region = grid_region(grid, (karst_box){.max = grid->count}, 0);
    karst_field_tape_prune(&values_alone, &region, chunk->room, &chunk->tape);
}

// Where a field is flat, as in the middle of a thin wall, the step to a neighbour across the
// surface says more about its slope than the gradient does.
static int8_t distance_at(const float *value, const float gradient[3], double step) {
    double x = gradient[0];
    double y = gradient[1];
    double z = gradient[2];
    double slope = sqrt(x * x + y * y + z * z) * step;
    for (int side = 0; side < 6; side++) {
        float other = value[side < 3 ? strides[side] : -strides[side - 3]];
        if ((other > 0) != (*value > 0)) {
            slope = MAX(slope, fabs((double)other - *value));
        }
    }
    double size = fabsf(*value) * (double)KARST_DISTANCE_ONE;
    int32_t steps =
        size < slope * KARST_DISTANCE_LIMIT ? (int32_t)(size / slope + 0.5) : KARST_DISTANCE_LIMIT;
    return (int8_t)(*value > 0 ? MAX(steps, 1) : -steps);
}

// The cells of a brick that have a distance.
typedef struct near_cells {
    size_t count;
    double positions[3][BRICK_VOXELS];
    uint16_t voxels[BRICK_VOXELS];
} near_cells;

static void find_near_cells(const karst_field_chunk *chunk, karst_int3 corner, near_cells *cells) {
    cells->count = 0;
    for (int32_t row = 0; row < BRICK_VOXELS / 8; row++) {
        int32_t y = corner.y + row % 8;
        int32_t z = corner.z + row / 8;
        uint64_t both = (chunk->near[0][z][y] & chunk->near[1][z][y]) >> corner.x & 0xFF;
        for (; both != 0; both &= both - 1) {
            int32_t x = (int32_t)lowest_bit(both);
            const int32_t at[3] = {corner.x + x, y, z};
            for (int axis = 0; axis < 3; axis++) {
                cells->positions[axis][cells->count] =
                    grid_position(chunk->grid, axis, at[axis] + FIELD_MARGIN);
            }
            cells->voxels[cells->count++] = (uint16_t)(8 * row + x);
        }
    }
}

static const float *value_of(const karst_field_chunk *chunk, karst_int3 first, uint32_t voxel) {
    karst_int3 at = int3_add(first, place_at(voxel));
    return chunk->values + at.x + at.y * strides[1] + at.z * strides[2];
}

bool karst_field_chunk_distances(karst_field_chunk *chunk, uint32_t brick, int8_t *distances) {
    karst_int3 corner = int3_scale(place_at(brick), KARST_BRICK_SIZE);
    near_cells cells;
    find_near_cells(chunk, corner, &cells);
    if (cells.count == 0) {
        return false;
    }
    karst_int3 first = int3_add(corner, int3_splat(FIELD_MARGIN));
    karst_field_region region = grid_region(chunk->grid, box_cube(first, KARST_BRICK_SIZE), 0);
    karst_field_tape tape;
    karst_field_tape_prune(&chunk->tape, &region, chunk->room + chunk->tape.count, &tape);
    float gradients[BRICK_VOXELS][3];
    const double *positions[] = {cells.positions[0], cells.positions[1], cells.positions[2]};
    karst_field_tape_run(&tape, positions, cells.count,
                         &(karst_field_outputs){.gradients = gradients[0]});
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        distances[voxel] =
            *value_of(chunk, first, voxel) > 0 ? KARST_DISTANCE_LIMIT : -KARST_DISTANCE_LIMIT;
    }
    for (size_t i = 0; i < cells.count; i++) {
        distances[cells.voxels[i]] =
            distance_at(value_of(chunk, first, cells.voxels[i]), gradients[i], chunk->grid->step);
    }
    return true;
}
