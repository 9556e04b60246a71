// Ambient occlusion. A face's corner is shaded by the three cells that touch it in the layer in
// front: one step for each that is opaque, and fully if the two beside the face both are.
#ifndef KARST_MESH_TILE_SHADE_H
#define KARST_MESH_TILE_SHADE_H

#include "mesh/tile_sheet.h"
#include "mesh/tile_turn.h"

static ALWAYS_INLINE void shift_front_row(const sheet_view *view, int32_t v) {
    const uint64_t *front = view->opaque_front;
    left_rows(view)[v] = front[v] << 1 | side_bit(front + SHEET_LOW_SIDE, v);
    right_rows(view)[v] = front[v] >> 1 | side_bit(front + SHEET_HIGH_SIDE, v) << 63;
}

// Fills `left` and `right`, for the rows to visit and one more at each end.
static ALWAYS_INLINE void shift_front(const sheet_view *view) {
    const uint64_t *front = view->opaque_front;
    shift_front_row(view, view->low - 1);
    shift_front_row(view, view->high);
    for (int32_t v = view->low; v < view->high; v += 4) {
        words row = words_load(front + v);
        words low = words_spread(front[SHEET_LOW_SIDE], (uint32_t)v);
        words high = words_up(words_spread(front[SHEET_HIGH_SIDE], (uint32_t)v), 63);
        words_store(left_rows(view) + v, words_or(words_up(row, 1), low));
        words_store(right_rows(view) + v, words_or(words_down(row, 1), high));
    }
}

// Gives the opaque cells in front of four rows, by their offsets along v and u, each from -1.
static ALWAYS_INLINE void load_front(const sheet_view *view, int32_t v, words front[3][3]) {
    UNROLLED for (int j = 0; j < 3; j++) {
        front[j][0] = words_load(left_rows(view) + v + j - 1);
        front[j][1] = words_load(view->opaque_front + v + j - 1);
        front[j][2] = words_load(right_rows(view) + v + j - 1);
    }
}

static ALWAYS_INLINE words not_all_equal(words a, words b, words c) {
    return words_or(words_xor(a, b), words_xor(b, c));
}

// Takes from `along_u` and `along_v` the faces whose shading changes in that direction.
static ALWAYS_INLINE void keep_evenly_shaded(const sheet_view *view, int32_t v, words *along_u,
                                             words *along_v) {
    words front[3][3];
    load_front(view, v, front);
    UNROLLED for (int i = 0; i < 3; i++) {
        *along_u = words_without(*along_u, not_all_equal(front[i][0], front[i][1], front[i][2]));
        *along_v = words_without(*along_v, not_all_equal(front[0][i], front[1][i], front[2][i]));
    }
}

// The corner between two columns of three cells, at the `end` that is 0 or 2.
static uint32_t corner_occlusion(uint32_t middle, uint32_t beside, uint32_t end) {
    uint32_t sides = (middle >> end & 1) + (beside >> 1 & 1);
    return sides == 2 ? 3 : sides + (beside >> end & 1);
}

// Tabulates a quad's occlusion by the opaque cells in front of it at u + 1, u and u - 1. Each index
// has a bit for v - 1, v and v + 1, and a fourth that does not count.
static void tabulate_occlusion(uint8_t table[16][16][16], int axis) {
    uint32_t u_step = width_is_along_u(axis) ? 2 : 4;
    uint32_t v_step = 6 - u_step;
    for (uint32_t middle = 0; middle < 8; middle++) {
        uint8_t edge[16]; // The two corners between the middle column and one beside it.
        for (uint32_t beside = 0; beside < 8; beside++) {
            edge[beside] = edge[beside + 8] =
                (uint8_t)(corner_occlusion(middle, beside, 0) | corner_occlusion(middle, beside, 2)
                                                                    << v_step);
        }
        for (uint32_t right = 0; right < 16; right++) {
            uint8_t line[16];
            for (uint32_t left = 0; left < 16; left++) {
                line[left] = (uint8_t)(edge[left] | edge[right] << u_step);
            }
            memcpy(table[right][middle], line, sizeof line);
            memcpy(table[right][middle + 8], line, sizeof line);
        }
    }
}

// The occlusion of the cell (63 - `back`, v), from the table.
static ALWAYS_INLINE uint64_t shade_cell(const sheet_view *view, const uint8_t *table, size_t v,
                                         uint32_t back) {
    return table[words_column(words_load(right_rows(view) - 1 + v), back) << 8 |
                 words_column(words_load(view->opaque_front - 1 + v), back) << 4 |
                 words_column(words_load(left_rows(view) - 1 + v), back)];
}

// The occlusion of every cell of the rows to visit, which is quicker where quads are dense.
static ALWAYS_INLINE void shade_rows(const sheet_view *view, int axis) {
    uint64_t(*occlusion)[TILE_CELLS / 8] = view->batch->occlusion + view->index;
    for (int32_t v = view->low; v < view->high; v += 4) {
        words front[3][3];
        words bits[8];
        load_front(view, v, front);
        UNROLLED for (size_t corner = 0; corner < 4; corner++) {
            size_t i = 2 * (width_is_along_u(axis) ? corner & 1 : corner >> 1);
            size_t j = 2 * (width_is_along_u(axis) ? corner >> 1 : corner & 1);
            words both = words_and(front[1][i], front[j][1]);
            words one = words_xor(front[1][i], front[j][1]);
            bits[2 * corner] = words_or(both, words_xor(one, front[j][i]));
            bits[2 * corner + 1] = words_or(both, words_and(one, front[j][i]));
        }
        trade_among_four(bits, 1);
        trade_among_four(bits + 4, 1);
        UNROLLED for (size_t i = 0; i < 4; i++) {
            trade_bits(&bits[i], &bits[i + 4], 4);
        }
        uint64_t *const four[4] = {occlusion[v], occlusion[v + 1], occlusion[v + 2],
                                   occlusion[v + 3]};
        words_store_transposed_bytes(bits, four);
    }
}

#endif
