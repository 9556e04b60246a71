// Finds the visible faces of a sheet, and merges them, 256 cells at a time and with no branch.
//
// Like faces in a row join into a run. A run stacks on the row before if that has a run with the
// same ends and the same look. So a quad is a run that does not stack, and those that stack on it.
#ifndef KARST_MESH_TILE_FACES_H
#define KARST_MESH_TILE_FACES_H

#include "mesh/tile.h"
#include "mesh/tile_turn.h"
#include "mesh/words.h"

enum { STACK_LOOKAHEAD = 8 };

// Rows of bits for the sheet in hand. A run is marked by its last cell, unless it says otherwise.
typedef struct sheet_rows {
    _Alignas(TILE_ALIGNMENT) uint64_t inside[TILE_CELLS]; // The cells to mesh.
    uint64_t may_stack[TILE_CELLS];                       // None, in a section's first row.
    uint64_t faces[TILE_CELLS];
    uint64_t starts[TILE_CELLS]; // The first cell of each run.
    uint64_t quads[TILE_CELLS];  // The runs that do not stack.
    uint64_t stacked[TILE_CELLS + STACK_LOOKAHEAD];
    // Sheets that say whether the cell in front of (u - 1, v), and of (u + 1, v), is opaque.
    uint64_t left[SHEET_WORDS], right[SHEET_WORDS];
    uint64_t may_join; // The cells that are not the first of a section.
} sheet_rows;

// One side of one sheet.
typedef struct sheet_view {
    const uint64_t *cells, *front; // In the first plane.
    const uint64_t *opaque_front;
    uint32_t bit_count;
    int32_t low, high; // The rows to visit, as multiples of 4.
} sheet_view;

// Sorts a sheet's cells by opacity, one material at a time.
static void sort_by_opacity(const karst_tile *tile, uint64_t *sheet) {
    uint64_t *opaque = sheet + (size_t)tile_opaque_plane(tile) * PLANE_WORDS;
    uint64_t *translucent = opaque + PLANE_WORDS;
    uint64_t unsorted[SHEET_WORDS];
    memcpy(unsorted, sheet, sizeof unsorted);
    memset(opaque, 0, sizeof unsorted);
    memset(translucent, 0, sizeof unsorted);
    for (size_t first = 0; first < SHEET_WORDS; first++) {
        while (unsorted[first] != 0) {
            uint32_t material = tile->common_bits;
            words expected[MATERIAL_BITS];
            for (size_t b = 0; b < tile->bit_count; b++) {
                uint64_t bit = sheet[(1 + b) * PLANE_WORDS + first] >> lowest_bit(unsorted[first]);
                material |= (uint32_t)(bit & 1) << tile->bits[b];
                expected[b] = words_splat(all_bits_if(bit));
            }
            karst_opacity opacity = blocky_opacity(tile->desc, material);
            uint64_t *sorted = opacity == KARST_OPAQUE ? opaque : translucent;
            words counts = words_splat(all_bits_if(opacity != KARST_CUTOUT));
            for (size_t i = first / 4 * 4; i < SHEET_WORDS; i += 4) {
                words same = words_load(unsorted + i);
                for (size_t b = 0; b < tile->bit_count; b++) {
                    words bits = words_load(sheet + (1 + b) * PLANE_WORDS + i);
                    same = words_without(same, words_xor(bits, expected[b]));
                }
                words_store(unsorted + i, words_xor(words_load(unsorted + i), same));
                words_store(sorted + i, words_or(words_load(sorted + i), words_and(same, counts)));
            }
        }
    }
}

static ALWAYS_INLINE words translucent_cells(const sheet_view *view, int32_t v) {
    return words_load(view->cells + (size_t)(2 + view->bit_count) * PLANE_WORDS + v);
}

// The translucent cells that have their own material in front.
static ALWAYS_INLINE words immersed_cells(const sheet_view *view, int32_t v) {
    words immersed = words_and(translucent_cells(view, v), words_load(view->front + v));
    for (size_t p = 1; p <= view->bit_count; p++) {
        immersed =
            words_without(immersed, words_xor(words_load(view->cells + p * PLANE_WORDS + v),
                                              words_load(view->front + p * PLANE_WORDS + v)));
    }
    return immersed;
}

// Fills `faces`, and returns a bit for each row that has any.
static ALWAYS_INLINE uint64_t find_faces(const sheet_view *view, sheet_rows *restrict rows,
                                         bool all_opaque, bool transition) {
    uint64_t used = 0;
    for (int32_t v = view->high - 4; v >= view->low; v -= 4) {
        words cells = words_and(words_load(view->cells + v), words_load(rows->inside + v));
        words cover = words_load(view->opaque_front + v);
        words faces = transition ? words_and(cells, cover) : words_without(cells, cover);
        if (!all_opaque) {
            faces = words_without(faces, transition ? translucent_cells(view, v)
                                                    : immersed_cells(view, v));
        }
        words_store(rows->faces + v, faces);
        used = used << 4 | words_used_lanes(faces);
    }
    return used << view->low;
}

static ALWAYS_INLINE void shift_front_row(const uint64_t *front, sheet_rows *rows, int32_t v) {
    rows->left[v - SHEET_START] = front[v] << 1 | side_bit(front + SHEET_LOW_SIDE, v);
    rows->right[v - SHEET_START] = front[v] >> 1 | side_bit(front + SHEET_HIGH_SIDE, v) << 63;
}

// Fills `left` and `right`, for the rows to visit and one more at each end.
static ALWAYS_INLINE void shift_front(const sheet_view *view, sheet_rows *restrict rows) {
    const uint64_t *front = view->opaque_front;
    shift_front_row(front, rows, view->low - 1);
    shift_front_row(front, rows, view->high);
    for (int32_t v = view->low; v < view->high; v += 4) {
        words row = words_load(front + v);
        words low = words_spread(front[SHEET_LOW_SIDE], (uint32_t)v);
        words high = words_up(words_spread(front[SHEET_HIGH_SIDE], (uint32_t)v), 63);
        words_store(rows->left + v - SHEET_START, words_or(words_up(row, 1), low));
        words_store(rows->right + v - SHEET_START, words_or(words_down(row, 1), high));
    }
}

static ALWAYS_INLINE words not_all_equal(words a, words b, words c) {
    return words_or(words_xor(a, b), words_xor(b, c));
}

// Takes from `along_u` and `along_v` the faces whose shading changes in that direction.
static ALWAYS_INLINE void keep_evenly_shaded(const sheet_view *view, const sheet_rows *rows,
                                             int32_t v, words *along_u, words *along_v) {
    words front[3][3];
    UNROLLED for (int j = 0; j < 3; j++) {
        front[j][0] = words_load(rows->left - SHEET_START + v + j - 1);
        front[j][1] = words_load(view->opaque_front + v + j - 1);
        front[j][2] = words_load(rows->right - SHEET_START + v + j - 1);
    }
    UNROLLED for (int i = 0; i < 3; i++) {
        *along_u = words_without(*along_u, not_all_equal(front[i][0], front[i][1], front[i][2]));
        *along_v = words_without(*along_v, not_all_equal(front[0][i], front[1][i], front[2][i]));
    }
}

// Fills `starts`, `quads` and `stacked`. Returns a bit for each row in which a quad begins, and
// says whether any quad is larger than a cell.
static ALWAYS_INLINE uint64_t merge_faces(const sheet_view *view, sheet_rows *restrict rows,
                                          bool shaded, bool *merged) {
    words earlier_joins = words_splat(0);
    words earlier_along_v = words_splat(0);
    words any_merge = words_splat(0);
    uint64_t used = 0;
    for (int32_t v = view->low; v < view->high; v += 4) {
        words faces = words_load(rows->faces + v);
        words along_u = faces;
        words along_v = faces;
        if (shaded) {
            keep_evenly_shaded(view, rows, v, &along_u, &along_v);
        }
        // Faces that look like the one at u - 1, and like the one at v - 1.
        words joins =
            words_and(along_u, words_and(words_up(along_u, 1), words_splat(rows->may_join)));
        words fits = words_and(words_and(along_v, words_delay(earlier_along_v, along_v)),
                               words_load(rows->may_stack + v));
        for (size_t p = 1; p <= view->bit_count; p++) {
            const uint64_t *bits = view->cells + p * PLANE_WORDS + v;
            words here = words_load(bits);
            joins = words_without(joins, words_xor(here, words_up(here, 1)));
            fits = words_without(fits, words_xor(here, words_load(bits - 1)));
        }
        words other_ends = words_xor(joins, words_delay(earlier_joins, joins));
        fits = words_without(fits, words_or(other_ends, words_down(other_ends, 1)));

        // A carry from a run's start reaches its end only if every cell on the way fits.
        words starts = words_without(faces, joins);
        words ends = words_without(faces, words_down(joins, 1));
        words carried = words_add(words_without(fits, ends), starts);
        words stacked = words_and(carried, words_and(ends, fits));
        words quads = words_without(ends, stacked);
        words_store(rows->starts + v, starts);
        words_store(rows->stacked + v, stacked);
        words_store(rows->quads + v, quads);
        used |= (uint64_t)words_used_lanes(quads) << v;
        any_merge = words_or(any_merge, words_or(joins, stacked));
        earlier_joins = joins;
        earlier_along_v = along_v;
    }
    words_store(rows->stacked + view->high, words_splat(0));
    *merged = words_used_lanes(any_merge) != 0;
    return used;
}

#endif
