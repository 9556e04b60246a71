// Finding the cells that differ between two versions of a chunk.
#include "surface/difference.h"

#include <string.h>

// Walks the two palettes, which are both in rising order.
static karst_mask other_materials(karst_brick a, karst_brick b) {
    karst_mask solid_a = brick_solid(a);
    karst_mask solid_b = brick_solid(b);
    karst_mask differing = mask_or(&solid_a, &solid_b);
    for (uint32_t i = 0, j = 0; i < brick_layer_count(a) && j < brick_layer_count(b);) {
        karst_material in_a = brick_layer_material(a, i);
        karst_material in_b = brick_layer_material(b, j);
        if (in_a == in_b) {
            karst_mask voxels_a = brick_layer_voxels(a, i);
            karst_mask voxels_b = brick_layer_voxels(b, j);
            karst_mask same = mask_and(&voxels_a, &voxels_b);
            differing = mask_without(&differing, &same);
        }
        i += in_a <= in_b;
        j += in_b <= in_a;
    }
    return differing;
}

static void add_other_distances(karst_brick a, karst_brick b, karst_mask *differing) {
    uint64_t rows_a[BRICK_VOXELS / 8];
    uint64_t rows_b[BRICK_VOXELS / 8];
    karst_brick_read_channel(a, KARST_CHANNEL_DISTANCE, rows_a);
    karst_brick_read_channel(b, KARST_CHANNEL_DISTANCE, rows_b);
    for (size_t row = 0; row < COUNT_OF(rows_a); row++) {
        differing->words[row / 8] |= differing_bytes(rows_a[row], rows_b[row]) << 8 * (row % 8);
    }
}

// The bricks that are not the very same bytes.
static karst_mask moved_bricks(const karst_chunk *before, const karst_chunk *after) {
    bool shares_pages =
        before->pages[PAGE_BASE] == after->pages[PAGE_BASE] &&
        (!before->pages[PAGE_PATCH] || before->pages[PAGE_PATCH] == after->pages[PAGE_PATCH]);
    if (!shares_pages || chunk_is_uniform(before) || chunk_is_uniform(after)) {
        return mask_all(true);
    }
    karst_mask moved = mask_all(false);
    for (uint32_t row = 0; row < CHUNK_BRICKS; row += 8) {
        if (memcmp(before->slots + row, after->slots + row, 8 * sizeof *after->slots) != 0) {
            for (uint32_t index = row; index < row + 8; index++) {
                moved.words[row / 64] |= (uint64_t)(before->slots[index] != after->slots[index])
                                         << index % 64;
            }
        }
    }
    return moved;
}

size_t karst_chunk_differences(const karst_chunk *before, const karst_chunk *after,
                               bool with_distances, karst_box boxes[CHUNK_BRICKS]) {
    size_t count = 0;
    karst_mask moved = moved_bricks(before, after);
    FOR_EACH_BIT (index, &moved) {
        karst_brick a = chunk_brick(before, index);
        karst_brick b = chunk_brick(after, index);
        if (karst_brick_equal(a, b)) {
            continue;
        }
        karst_mask differing = other_materials(a, b);
        if (with_distances &&
            (brick_channels(a) | brick_channels(b)) >> KARST_CHANNEL_DISTANCE & 1) {
            add_other_distances(a, b, &differing);
        }
        if (!mask_is_empty(&differing)) {
            boxes[count++] =
                box_move(mask_bounds(&differing), int3_scale(place_at(index), KARST_BRICK_SIZE));
        }
    }
    return count;
}
