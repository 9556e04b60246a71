// Loads a tile from bricks, a row of them at a time, with no voxel ever unpacked: a brick's masks
// become the planes' rows by a transposition of bytes.
#ifndef KARST_MESH_TILE_BRICKS_H
#define KARST_MESH_TILE_BRICKS_H

#include "mesh/tile.h"
#include "mesh/words.h"

// The planes of a row of bricks, by plane and by the brick's x, from -1.
typedef karst_mask row_masks[1 + MATERIAL_BITS][TILE_BRICKS];

static ALWAYS_INLINE void fill_mask(karst_mask *mask, uint64_t word) {
    words_store(mask->words, words_splat(word));
    words_store(mask->words + 4, words_splat(word));
}

// Turns planes of palette indices into planes of materials. `row` holds the first material already.
static void add_later_layers(const karst_tile *tile, const karst_brick_data *data, row_masks row,
                             int32_t place) {
    const karst_mask *planes = brick_planes(data);
    uint32_t plane_count = bits_for(data->palette_size);
    for (uint32_t layer = 1; layer < data->palette_size; layer++) {
        words near = words_splat(UINT64_MAX);
        words far = near;
        for (uint32_t p = 0; p < plane_count; p++) {
            words expected = words_splat(all_bits_if(layer >> p));
            near = words_without(near, words_xor(words_load(planes[p].words), expected));
            far = words_without(far, words_xor(words_load(planes[p].words + 4), expected));
        }
        uint32_t change = data->palette[layer] ^ data->palette[0];
        for (uint32_t b = 0; b < tile->bit_count; b++) {
            words flips = words_splat(all_bits_if(change >> tile->bits[b]));
            uint64_t *mask = row[1 + b][place].words;
            words_store(mask, words_xor(words_load(mask), words_and(near, flips)));
            words_store(mask + 4, words_xor(words_load(mask + 4), words_and(far, flips)));
        }
    }
}

static ALWAYS_INLINE void read_brick(const karst_tile *tile, karst_brick brick, uint32_t bit_count,
                                     row_masks row, int32_t place) {
    karst_material first = brick.uniform;
    if (brick.data) {
        words_store(row[0][place].words, words_load(brick.data->solid.words));
        words_store(row[0][place].words + 4, words_load(brick.data->solid.words + 4));
        first = brick.data->palette_size > 0 ? brick.data->palette[0] : KARST_AIR;
    } else {
        fill_mask(&row[0][place], all_bits_if(first != KARST_AIR));
    }
    for (uint32_t b = 0; b < bit_count; b++) {
        fill_mask(&row[1 + b][place], all_bits_if(first >> tile->bits[b]));
    }
    if (bit_count > 0 && brick.data && brick.data->palette_size > 1) {
        add_later_layers(tile, brick.data, row, place);
    }
}

static ALWAYS_INLINE bool is_inner_row(int32_t y, int32_t z) {
    return y >= 0 && y < 8 && z >= 0 && z < 8;
}

// Stores the eight inner bricks of a row that lies wholly within the tile's 64 by 64.
static ALWAYS_INLINE void store_inner_rows(const karst_mask *masks, uint64_t *first_row) {
    UNROLLED for (size_t z = 0; z < 8; z += 4) {
        words square[8];
        UNROLLED for (size_t x = 0; x < 8; x++) {
            square[x] = words_load(masks[1 + x].words + z);
        }
        uint64_t *near = first_row + z * SHEET_WORDS;
        uint64_t *const rows[4] = {near, near + SHEET_WORDS, near + (size_t)2 * SHEET_WORDS,
                                   near + (size_t)3 * SHEET_WORDS};
        words_store_transposed_bytes(square, rows);
    }
}

// The cells of a brick along one axis, from `low` to before `high`, that a tile has.
typedef struct brick_span {
    int32_t low, high;
} brick_span;

static ALWAYS_INLINE brick_span span_of(int32_t brick) {
    return (brick_span){brick < 0 ? 7 : 0, brick == TILE_BRICKS - 2 ? 1 : 8};
}

// The same for a row of bricks outside those, of which only one layer counts.
static void store_outer_rows(const karst_mask *masks, uint64_t *plane, int32_t y, int32_t z) {
    brick_span rows = span_of(y);
    brick_span sheets = span_of(z);
    for (int32_t k = sheets.low; k < sheets.high; k++) {
        uint64_t *sheet = sheet_at(plane, 0, 8 * z + k);
        for (int32_t j = rows.low; j < rows.high; j++) {
            uint64_t word = 0;
            UNROLLED for (int x = 0; x < 8; x++) {
                word |= (uint64_t)((const uint8_t *)masks[1 + x].words)[8 * k + j] << 8 * x;
            }
            sheet[8 * y + j] = word;
        }
    }
}

// The same for a row of bricks that is all one material.
static ALWAYS_INLINE void fill_rows(uint64_t word, uint64_t *plane, int32_t y, int32_t z) {
    brick_span sheets = span_of(z);
    for (int32_t k = sheets.low; k < sheets.high; k++) {
        uint64_t *rows = sheet_at(plane, 0, 8 * z + k) + (ptrdiff_t)8 * y;
        if (y >= 0 && y < 8) {
            words_store(rows, words_splat(word));
            words_store(rows + 4, words_splat(word));
        } else {
            rows[span_of(y).low] = word;
        }
    }
}

static ALWAYS_INLINE void load_middle(const karst_tile *tile, karst_box bricks, int32_t y,
                                      int32_t z, uint32_t bit_count, row_masks row) {
    const karst_brick_row *source = &tile->scratch->brick_rows[z + 1][y + 1];
    uint64_t *planes = tile->scratch->loaded;
    if (source->is_uniform) {
        karst_material material = source->bricks[1].uniform;
        for (size_t p = 0; material != KARST_AIR && p <= bit_count; p++) {
            uint64_t bit = p == 0 ? 1 : material >> tile->bits[p - 1];
            fill_rows(all_bits_if(bit), planes + p * PLANE_WORDS, y, z);
        }
        return;
    }
    for (int32_t x = MAX(bricks.min.x, 0); x < MIN(bricks.max.x, 8); x++) {
        read_brick(tile, source->bricks[x + 1], bit_count, row, x + 1);
    }
    for (size_t p = 0; p <= bit_count; p++) {
        uint64_t *plane = planes + p * PLANE_WORDS;
        if (is_inner_row(y, z)) {
            store_inner_rows(row[p], sheet_at(plane, 0, 8 * z) + (ptrdiff_t)8 * y);
        } else {
            store_outer_rows(row[p], plane, y, z);
        }
    }
}

// Stores the layer of the brick at x = -1 or 8 as one byte of a side, in each of its sheets.
static ALWAYS_INLINE void load_end(const karst_tile *tile, karst_int3 at, uint32_t bit_count,
                                   row_masks row) {
    karst_brick brick = tile->scratch->brick_rows[at.z + 1][at.y + 1].bricks[at.x + 1];
    if (!brick.data && brick.uniform == KARST_AIR) {
        return;
    }
    read_brick(tile, brick, bit_count, row, at.x + 1);
    uint32_t column = (uint32_t)span_of(at.x).low;
    brick_span sheets = span_of(at.z);
    for (uint32_t p = 0; p <= bit_count; p++) {
        const uint64_t *mask = row[p][at.x + 1].words;
        uint64_t bytes = words_byte_column(words_load(mask), column) |
                         (uint64_t)words_byte_column(words_load(mask + 4), column) << 32;
        uint64_t *plane = tile->scratch->loaded + (size_t)p * PLANE_WORDS;
        ptrdiff_t side = at.x < 0 ? SHEET_LOW_SIDE : SHEET_HIGH_SIDE;
        for (int32_t k = sheets.low; k < sheets.high; k++) {
            ((uint8_t *)(sheet_at(plane, 0, 8 * at.z + k) + side))[at.y] =
                (uint8_t)(bytes >> 8 * k);
        }
    }
}

static void load_bricks(const karst_tile *tile) {
    _Alignas(TILE_ALIGNMENT) row_masks row;
    memset(row, 0, (1 + tile->bit_count) * sizeof row[0]);
    tile_clear(tile);
    // Among opaque materials, it does not matter which of them lie around the tile.
    uint32_t outer_bits = tile->all_opaque ? 0 : tile->bit_count;
    const karst_box bricks = tile_bricks(tile);
    for (int32_t z = bricks.min.z; z < bricks.max.z; z++) {
        for (int32_t y = bricks.min.y; y < bricks.max.y; y++) {
            load_middle(tile, bricks, y, z, is_inner_row(y, z) ? tile->bit_count : outer_bits, row);
            if (bricks.min.x < 0) {
                load_end(tile, (karst_int3){-1, y, z}, outer_bits, row);
            }
            if (bricks.max.x > 8) {
                load_end(tile, (karst_int3){8, y, z}, outer_bits, row);
            }
        }
    }
}

#endif
