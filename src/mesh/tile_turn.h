// Turns a tile's planes, so that the faces on each axis can be merged within sheets.
#ifndef KARST_MESH_TILE_TURN_H
#define KARST_MESH_TILE_TURN_H

#include "mesh/tile.h"
#include "mesh/words.h"

// One step of a transposition of bits: trades the upper `width` bits of each group in `a` for the
// lower ones in `b`.
static ALWAYS_INLINE void trade_bits(words *a, words *b, uint32_t width) {
    words lower = words_splat(UINT64_MAX / (((uint64_t)1 << width) + 1));
    words difference = words_and(words_xor(words_down(*a, width), *b), lower);
    *a = words_xor(*a, words_up(difference, width));
    *b = words_xor(*b, difference);
}

static ALWAYS_INLINE void trade_among_four(words group[4], uint32_t width) {
    trade_bits(&group[0], &group[1], width);
    trade_bits(&group[2], &group[3], width);
    trade_bits(&group[0], &group[2], 2 * width);
    trade_bits(&group[1], &group[3], 2 * width);
}

// Transposes 64 by 64 bits, by halves, quarters and so on (Hacker's Delight, section 7-3). Only
// the rows from `low` to before `high` are sure to be finished.
static void transpose_rows(uint64_t *rows, int32_t low, int32_t high) {
    words group[4];
    for (size_t first = 0; first < 16; first += 4) {
        UNROLLED for (size_t i = 0; i < 4; i++) {
            group[i] = words_load(rows + first + 16 * i);
        }
        trade_among_four(group, 16);
        UNROLLED for (size_t i = 0; i < 4; i++) {
            words_store(rows + first + 16 * i, group[i]);
        }
    }
    for (int32_t first = MAX(low, 0) / 16 * 16; first < MIN(high, TILE_CELLS); first += 16) {
        UNROLLED for (size_t i = 0; i < 4; i++) {
            group[i] = words_load(rows + first + 4 * i);
        }
        trade_among_four(group, 4);
        words_transpose(group);
        trade_among_four(group, 1);
        words_transpose(group);
        UNROLLED for (size_t i = 0; i < 4; i++) {
            words_store(rows + first + 4 * i, group[i]);
        }
    }
}

static ALWAYS_INLINE void swap_words(uint64_t *a, uint64_t *b) {
    uint64_t word = *a;
    *a = *b;
    *b = word;
}

// Exchanges u and v, for the new rows from `low` to before `high`.
static void transpose_sheet(uint64_t *sheet, int32_t low, int32_t high) {
    transpose_rows(sheet, low, high);
    swap_words(&sheet[-1], &sheet[SHEET_LOW_SIDE]);
    swap_words(&sheet[TILE_CELLS], &sheet[SHEET_HIGH_SIDE]);
    uint64_t corner = sheet[SHEET_LOW_SIDE + 1];
    sheet[SHEET_LOW_SIDE + 1] = sheet[SHEET_HIGH_SIDE - 1] >> 63;
    sheet[SHEET_HIGH_SIDE - 1] = corner << 63;
}

// Exchanges v and the sheet for the rows from `low` to before `high`, each given as (v, sheet).
static void restack_rows(uint64_t *from, uint64_t *to, const int32_t low[2],
                         const int32_t high[2]) {
    const int32_t last = TILE_CELLS + 1 - 4; // A square that starts later would leave the plane.
    for (int32_t sheet = low[1]; sheet < high[1]; sheet += 4) {
        const uint64_t *source = sheet_at(from, 0, MIN(sheet, last));
        for (int32_t v = low[0]; v < high[0]; v += 4) {
            uint64_t *target = sheet_at(to, 0, MIN(v, last)) + MIN(sheet, last);
            words square[4];
            UNROLLED for (size_t i = 0; i < 4; i++) {
                square[i] = words_load(source + i * SHEET_WORDS + MIN(v, last));
            }
            words_transpose(square);
            UNROLLED for (size_t i = 0; i < 4; i++) {
                words_store(target + i * SHEET_WORDS, square[i]);
            }
        }
    }
}

// The same exchange for one side, which over all the sheets is itself a square to transpose.
static void restack_side(uint64_t *from, uint64_t *to, int side, const int32_t low[2],
                         const int32_t high[2]) {
    uint64_t memory[SHEET_WORDS] = {0};
    uint64_t *square = memory - SHEET_START;
    uint64_t ends[2] = {0, 0};
    for (int32_t i = MAX(low[1], 0); i < MIN(high[1], TILE_CELLS); i++) {
        const uint64_t *source = sheet_at(from, 0, i) + side;
        square[i] = source[0];
        ends[0] |= side_bit(source, -1) << i;
        ends[1] |= side_bit(source, TILE_CELLS) << i;
    }
    transpose_rows(square, low[0], high[0]);
    square[-1] = ends[0];
    square[TILE_CELLS] = ends[1];
    for (int32_t v = low[0]; v < high[0]; v++) {
        uint64_t *target = sheet_at(to, 0, v) + side;
        target[-1] = side_bit(sheet_at(from, 0, -1) + side, v) << 63;
        target[0] = square[v];
        target[1] = side_bit(sheet_at(from, 0, TILE_CELLS) + side, v);
    }
}

// The planes that hold the sheets along an axis, once it is that axis's turn.
static ALWAYS_INLINE uint64_t *planes_along(const karst_tile *tile, int axis) {
    return axis == 1 ? tile->scratch->turned : tile->scratch->loaded;
}

// Makes the sheets along y from those along z, or those along x from those along y.
static void turn_tile(const karst_tile *tile, int axis) {
    for (uint32_t p = 0; p < tile_plane_count(tile); p++) {
        uint64_t *from = planes_along(tile, axis + 1) + (size_t)p * PLANE_WORDS;
        uint64_t *to = planes_along(tile, axis) + (size_t)p * PLANE_WORDS;
        int32_t margin = p == 0 || !tile->all_opaque;
        const int32_t low[2] = {tile->low[axis] - margin, tile->low[axis + 1] - margin};
        const int32_t high[2] = {tile->high[axis] + margin, tile->high[axis + 1] + margin};
        for (int32_t y = low[1]; axis == 0 && y < high[1]; y++) {
            transpose_sheet(sheet_at(from, 0, y), low[0], high[0]);
        }
        restack_rows(from, to, low, high);
        // The sides along y become sheets along x. Theirs in turn matter only for shading.
        bool shades = tile->desc->ambient_occlusion && p == tile_opaque_plane(tile);
        bool has_sides = axis == 1 ? margin != 0 : shades;
        if (has_sides && tile->low[u_axis(axis)] == 0) {
            restack_side(from, to, SHEET_LOW_SIDE, low, high);
        }
        if (has_sides && tile->high[u_axis(axis)] == TILE_CELLS) {
            restack_side(from, to, SHEET_HIGH_SIDE, low, high);
        }
    }
}

#endif
