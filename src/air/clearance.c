// Clearance, as a distance transform along one axis after another. Each pass runs along whole rows
// of 16-bit values, which compilers put in lanes.
#include "air/clearance.h"

#include "base/error.h"
#include "voxel/chunk.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STORED = 4096 };

typedef struct block {
    int16_t *values; // NULL if all are the same.
    int16_t uniform;
} block;

void karst_clearance_init(karst_clearance *clearance, karst_heap *heap, karst_mask_source air,
                          const void *context, int32_t reach) {
    *clearance = (karst_clearance){heap, air, context, .reach = reach};
    karst_map_init(&clearance->blocks, heap, sizeof(block));
}

void karst_clearance_release(karst_clearance *clearance) {
    for (size_t i = 0; i < clearance->blocks.count; i++) {
        const block *kept = map_value_at(&clearance->blocks, i);
        karst_release(clearance->heap, kept->values, BLOCK_VALUES * sizeof *kept->values);
    }
    karst_map_release(&clearance->blocks);
    ARRAY_RELEASE(clearance->heap, &clearance->scratch);
}

// The bricks that the points of a cube can see.
static karst_box window_of(const karst_clearance *clearance, karst_int3 brick, int32_t edge) {
    return box_grow(box_cube(brick, edge / KARST_BRICK_SIZE), clearance->reach / KARST_BRICK_SIZE);
}

// Gives air the limit, and all else 0.
static void fill_window(const karst_clearance *clearance, karst_box window, int16_t *values) {
    size_t side = KARST_BRICK_SIZE * (size_t)(window.max.x - window.min.x);
    const int16_t limit = (int16_t)clearance_limit(clearance);
    FOR_EACH_IN_BOX (at, window) {
        karst_mask air = clearance->air(clearance->context, at);
        karst_int3 corner = int3_scale(int3_subtract(at, window.min), KARST_BRICK_SIZE);
        for (size_t row = 0; row < 64; row++) {
            static const int16_t bits[8] = {1, 2, 4, 8, 16, 32, 64, 128};
            int16_t *out =
                values + ((corner.z + row / 8) * side + corner.y + row % 8) * side + corner.x;
            int16_t flags = (int16_t)(air.words[row / 8] >> row % 8 * 8 & 0xFF);
            for (size_t x = 0; x < 8; x++) {
                out[x] = (int16_t)(flags & bits[x] ? limit : 0);
            }
        }
    }
}

// Each of `count` values takes the least, over the voxels within reach along an axis, of that one's
// value plus the squared gap from the point `quarter` of the way through its own voxel. `in` starts
// `reach` steps before the first.
static void reduce(int16_t *restrict out, const int16_t *restrict in, size_t count, size_t step,
                   int32_t reach, int32_t quarter) {
    const int16_t limit = (int16_t)(QUARTERS * QUARTERS * reach * reach);
    for (size_t i = 0; i < count; i++) {
        out[i] = limit;
    }
    for (int32_t offset = -reach; offset <= reach; offset++, in += step) {
        int32_t gap = MAX(MAX(QUARTERS * offset - quarter, quarter - QUARTERS * (offset + 1)), 0);
        const int16_t squared = (int16_t)(gap * gap);
        for (size_t i = 0; i < count && squared < limit; i++) {
            int16_t through = (int16_t)(in[i] + squared);
            out[i] = MIN(out[i], through);
        }
    }
}

// Fills a block from a brick's corner, with 1 point a voxel at its centre or with all 4.
static karst_result measure(karst_clearance *clearance, karst_int3 brick, size_t points,
                            int16_t *values) {
    int32_t reach = clearance->reach, first = points == 1 ? QUARTERS / 2 : 0;
    size_t size = BLOCK_EDGE / points, side = size + 2 * (size_t)reach, slice = side * side;
    TRY(ARRAY_RESERVE(clearance->heap, &clearance->scratch, (side + 3) * slice));
    int16_t *window = clearance->scratch.items, *along_z = window + side * slice;
    int16_t *along_y = along_z + slice, *along_x = along_y + slice;
    fill_window(clearance, window_of(clearance, brick, (int32_t)size), window);
    for (size_t z = 0; z < BLOCK_EDGE; z++) {
        reduce(along_z, window + z / points * slice, slice, slice, reach,
               first + (int32_t)(z % points));
        for (size_t part = 0; part < points * points; part++) {
            size_t x_part = part % points, y_part = part / points;
            if (x_part == 0) {
                reduce(along_y, along_z, size * side, side, reach, first + (int32_t)y_part);
            }
            // The rows are reduced as one, and what lies between them is not used.
            reduce(along_x, along_y, (size - 1) * side + size, 1, reach, first + (int32_t)x_part);
            for (size_t y = 0; y < size; y++) {
                int16_t *row =
                    values + (z * BLOCK_EDGE + y * points + y_part) * BLOCK_EDGE + x_part;
                for (size_t x = 0; x < size; x++) {
                    row[x * points] = along_x[y * side + x];
                }
            }
        }
    }
    return KARST_OK;
}

karst_result karst_clearance_finely(karst_clearance *clearance, karst_int3 brick, int16_t *values) {
    return measure(clearance, brick, QUARTERS, values);
}

static bool are_all(const karst_clearance *clearance, karst_box bricks, bool air) {
    FOR_EACH_IN_BOX (at, bricks) {
        karst_mask mask = clearance->air(clearance->context, at);
        if (air ? !mask_is_full(&mask) : !mask_is_empty(&mask)) {
            return false;
        }
    }
    return true;
}

static karst_result find_block(karst_clearance *clearance, karst_int3 brick, const block **found) {
    enum { BRICKS = BLOCK_EDGE / KARST_BRICK_SIZE };
    karst_int3 first = {brick.x & -BRICKS, brick.y & -BRICKS, brick.z & -BRICKS};
    karst_chunk_key key = chunk_key(first, 0);
    size_t known = clearance->blocks.count;
    block *entry = karst_map_put(&clearance->blocks, &key);
    *found = entry;
    if (!entry || clearance->blocks.count == known) {
        return entry ? KARST_OK : FAIL_MEMORY();
    }
    if (are_all(clearance, window_of(clearance, first, BLOCK_EDGE), true)) {
        entry->uniform = (int16_t)clearance_limit(clearance);
        return KARST_OK;
    }
    if (clearance->stored == MOST_STORED || are_all(clearance, box_cube(first, BRICKS), false)) {
        return KARST_OK;
    }
    clearance->stored++;
    entry->values = karst_allocate(clearance->heap, BLOCK_VALUES * sizeof *entry->values);
    return entry->values ? measure(clearance, first, 1, entry->values) : FAIL_MEMORY();
}

static size_t index_in_block(karst_int3 voxel) {
    enum { LAST = BLOCK_EDGE - 1 };
    return box_index(box_cube(int3_splat(0), BLOCK_EDGE),
                     (karst_int3){voxel.x & LAST, voxel.y & LAST, voxel.z & LAST});
}

karst_result karst_clearance_at(karst_clearance *clearance, karst_int3 voxel, int32_t *value) {
    const block *found;
    TRY(find_block(clearance, int3_shift_down(voxel, BRICK_SHIFT), &found));
    *value = found->values ? found->values[index_in_block(voxel)] : found->uniform;
    return KARST_OK;
}

karst_mask karst_values_at_least(const int16_t *values, karst_int3 brick, int32_t least) {
    const int16_t *first = values + index_in_block(int3_scale(brick, KARST_BRICK_SIZE));
    karst_mask mask;
    for (size_t z = 0; z < 8; z++) {
        uint8_t flags[64];
        for (size_t y = 0; y < 8; y++) {
            const int16_t *row = first + (z * BLOCK_EDGE + y) * BLOCK_EDGE;
            for (size_t x = 0; x < 8; x++) {
                flags[8 * y + x] = row[x] >= (int16_t)least;
            }
        }
        mask.words[z] = slice_of_flags(flags);
    }
    return mask;
}

karst_result karst_clearance_open(karst_clearance *clearance, karst_int3 brick, int32_t least,
                                  karst_mask *open) {
    const block *found;
    TRY(find_block(clearance, brick, &found));
    *open = found->values ? karst_values_at_least(found->values, brick, least)
                          : mask_all(found->uniform >= least);
    return KARST_OK;
}
