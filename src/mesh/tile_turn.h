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

// Transposes 64 by 64 bits, by halves, quarters and so on (Hacker's Delight, section 7-3).
static void transpose_rows(uint64_t *rows) {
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
    for (size_t first = 0; first < TILE_CELLS; first += 16) {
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

// Exchanges u and v.
static void transpose_sheet(uint64_t *sheet) {
    transpose_rows(sheet);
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

static ALWAYS_INLINE uint64_t side_bit(const uint64_t *side, int32_t v) {
    return side[v >> 6] >> (v & 63) & 1;
}

// The same exchange for one side, which over all the sheets is itself a square to transpose.
static void restack_side(uint64_t *from, uint64_t *to, int side) {
    uint64_t memory[SHEET_WORDS] = {0};
    uint64_t *square = memory - SHEET_START;
    for (int32_t i = -1; i <= TILE_CELLS; i++) {
        const uint64_t *source = sheet_at(from, 0, i) + side;
        square[i] = source[0];
        square[SHEET_LOW_SIDE + (i >> 6)] |= side_bit(source, -1) << (i & 63);
        square[SHEET_HIGH_SIDE + (i >> 6)] |= side_bit(source, TILE_CELLS) << (i & 63);
    }
    transpose_sheet(square);
    for (int32_t i = -1; i <= TILE_CELLS; i++) {
        uint64_t *target = sheet_at(to, 0, i) + side;
        target[-1] = side_bit(square + SHEET_LOW_SIDE, i) << 63;
        target[0] = square[i];
        target[1] = side_bit(square + SHEET_HIGH_SIDE, i);
    }
}

// Fills the turned planes with sheets along y, as (x, z), or along x, as (y, z). The latter leaves
// the loaded planes transposed, so it comes last.
static void turn_tile(const karst_tile *tile, int axis) {
    for (uint32_t p = 0; p < tile_plane_count(tile); p++) {
        uint64_t *from = tile->scratch->loaded + (size_t)p * PLANE_WORDS;
        uint64_t *to = tile->scratch->turned + (size_t)p * PLANE_WORDS;
        int32_t margin = p == 0 || !tile->all_opaque;
        const int32_t low[2] = {tile->low[axis] - margin, tile->low[2] - margin};
        const int32_t high[2] = {tile->high[axis] + margin, tile->high[2] + margin};
        for (int32_t z = low[1]; axis == 0 && z < high[1]; z++) {
            transpose_sheet(sheet_at(from, 0, z));
        }
        restack_rows(from, to, low, high);
        if (tile->desc->ambient_occlusion && p == tile_opaque_plane(tile)) {
            restack_side(from, to, SHEET_LOW_SIDE);
            restack_side(from, to, SHEET_HIGH_SIDE);
        }
    }
}

#endif
