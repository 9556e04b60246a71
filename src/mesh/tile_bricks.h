// Loads a tile from bricks, a row of them at a time, with no voxel ever unpacked: a brick's masks
// become the planes' rows by a transposition of bytes.
#ifndef KARST_MESH_TILE_BRICKS_H
#define KARST_MESH_TILE_BRICKS_H

#include "mesh/tile.h"
#include "mesh/words.h"

// The planes of a row of bricks, by plane and by the brick's x, from -1.
typedef karst_mask brick_row[1 + MATERIAL_BITS][TILE_BRICKS];

static ALWAYS_INLINE void fill_mask(karst_mask *mask, uint64_t word) {
    words_store(mask->words, words_splat(word));
    words_store(mask->words + 4, words_splat(word));
}

// Turns planes of palette indices into planes of materials. `row` holds the first material already.
static void add_later_layers(const karst_tile *tile, const karst_brick_data *data, brick_row row,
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
                                     brick_row row, int32_t place) {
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

// Stores the layer of a brick at x = `bit` as one byte of a side in each of its sheets.
static ALWAYS_INLINE void store_side(const karst_mask *mask, uint32_t bit, uint64_t *side_plane,
                                     int32_t y, int32_t z) {
    uint64_t bytes = words_byte_column(words_load(mask->words), bit) |
                     (uint64_t)words_byte_column(words_load(mask->words + 4), bit) << 32;
    brick_span sheets = span_of(z);
    for (int32_t k = sheets.low; k < sheets.high; k++) {
        ((uint8_t *)sheet_at(side_plane, 0, 8 * z + k))[y] = (uint8_t)(bytes >> 8 * k);
    }
}

static void load_brick_row(const karst_tile *tile, int32_t y, int32_t z, brick_row row) {
    bool inner = y >= 0 && y < 8 && z >= 0 && z < 8;
    // Among opaque materials, it does not matter which of them lie around the tile.
    uint32_t outer_bits = tile->all_opaque ? 0 : tile->bit_count;
    uint32_t bit_count = inner ? tile->bit_count : outer_bits;
    const karst_brick *bricks = tile->scratch->bricks[z + 1][y + 1];
    int32_t first = (tile->low[0] - 1) >> BRICK_SHIFT;
    int32_t last = tile->high[0] >> BRICK_SHIFT;
    for (int32_t x = first; x <= last; x++) {
        read_brick(tile, bricks[x + 1], x >= 0 && x < 8 ? bit_count : outer_bits, row, x + 1);
    }
    for (size_t p = 0; p <= bit_count; p++) {
        uint64_t *plane = tile->scratch->loaded + p * PLANE_WORDS;
        if (inner) {
            store_inner_rows(row[p], sheet_at(plane, 0, 8 * z) + (ptrdiff_t)8 * y);
        } else {
            store_outer_rows(row[p], plane, y, z);
        }
        if (p <= outer_bits) {
            store_side(&row[p][0], 7, plane + SHEET_LOW_SIDE, y, z);
            store_side(&row[p][TILE_BRICKS - 1], 0, plane + SHEET_HIGH_SIDE, y, z);
        }
    }
}

static void load_bricks(const karst_tile *tile) {
    _Alignas(TILE_ALIGNMENT) brick_row row;
    memset(row, 0, (1 + tile->bit_count) * sizeof row[0]);
    tile_clear(tile);
    for (int32_t z = (tile->low[2] - 1) >> BRICK_SHIFT; z <= tile->high[2] >> BRICK_SHIFT; z++) {
        for (int32_t y = (tile->low[1] - 1) >> BRICK_SHIFT; y <= tile->high[1] >> BRICK_SHIFT;
             y++) {
            load_brick_row(tile, y, z, row);
        }
    }
}

#endif
