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

// `liquids` are those of each brick.
static void add_other_distances(karst_brick a, karst_brick b, const karst_mask liquids[2],
                                karst_mask *differing) {
    uint64_t rows_a[BRICK_ROWS];
    uint64_t rows_b[BRICK_ROWS];
    karst_brick_read_channel(a, KARST_CHANNEL_DISTANCE, rows_a);
    karst_brick_read_channel(b, KARST_CHANNEL_DISTANCE, rows_b);
    for (size_t row = 0; row < BRICK_ROWS; row++) {
        size_t shift = 8 * (row % 8);
        uint64_t in_a = ground_row(rows_a[row], (uint8_t)(liquids[0].words[row / 8] >> shift));
        uint64_t in_b = ground_row(rows_b[row], (uint8_t)(liquids[1].words[row / 8] >> shift));
        differing->words[row / 8] |= differing_bytes(in_a, in_b) << shift;
    }
}

static karst_mask ground_of(karst_brick brick, const karst_mask *liquids) {
    karst_mask solid = brick_solid(brick);
    return mask_without(&solid, liquids);
}

// Of the voxels whose materials differ, keeps those that are ground in either brick.
static void keep_ground(karst_brick a, karst_brick b, const karst_mask liquids[2],
                        karst_mask *differing) {
    karst_mask in_a = ground_of(a, &liquids[0]), in_b = ground_of(b, &liquids[1]);
    karst_mask ground = mask_or(&in_a, &in_b);
    *differing = mask_and(differing, &ground);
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

void karst_chunk_differences(const karst_chunk *before, const karst_chunk *after,
                             const karst_looks *looks, bool with_distances,
                             karst_differences *found) {
    found->count = 0;
    found->all = (karst_box){0};
    karst_mask moved = moved_bricks(before, after);
    FOR_EACH_BIT (index, &moved) {
        karst_brick a = chunk_brick(before, index);
        karst_brick b = chunk_brick(after, index);
        if (karst_brick_equal(a, b)) {
            continue;
        }
        const karst_mask liquids[2] = {brick_liquids(a, looks), brick_liquids(b, looks)};
        karst_mask differing = other_materials(a, b);
        keep_ground(a, b, liquids, &differing);
        if (with_distances && (brick_channels(a) | brick_channels(b)) & DISTANCE_BIT) {
            add_other_distances(a, b, liquids, &differing);
        }
        karst_int3 corner = int3_scale(place_at(index), KARST_BRICK_SIZE);
        if (!mask_is_empty(&differing)) {
            found->ground[found->count] = box_move(mask_bounds(&differing), corner);
            found->all = box_union(found->all, found->ground[found->count++]);
        }
        if (!mask_is_empty(&liquids[0]) || !mask_is_empty(&liquids[1])) {
            found->all = box_union(found->all, box_cube(corner, KARST_BRICK_SIZE));
        }
    }
}
