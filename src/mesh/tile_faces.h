// Finds the visible faces of a sheet, and merges them, 256 cells at a time and with no branch.
//
// Like faces in a row join into a run. A run stacks on the row before if that has a run with the
// same ends and the same look. So a quad is a run that does not stack, and those that stack on it.
#ifndef KARST_MESH_TILE_FACES_H
#define KARST_MESH_TILE_FACES_H

#include "mesh/tile_shade.h"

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

// Fills `starts` and `stacked`, and queues the rows in which quads begin. `place` is that of row 0.
static ALWAYS_INLINE void merge_faces(const sheet_view *view, const sheet_rows *rows, bool shaded,
                                      uint64_t place, uint64_t place_step, row_queue *queue) {
    karst_quad_batch *batch = view->batch;
    size_t length = queue->length;
    const uint64_t steps[4] = {0, place_step, 2 * place_step, 3 * place_step};
    words places = words_add(words_splat(place + view->low * place_step), words_load(steps));
    words earlier_joins = words_splat(0);
    words earlier_along_v = words_splat(0);
    words any_merge = words_splat(0);
    for (int32_t v = view->low; v < view->high; v += 4) {
        words faces = words_load(rows->faces + v);
        words along_u = faces;
        words along_v = faces;
        if (shaded) {
            keep_evenly_shaded(view, v, &along_u, &along_v);
        }
        // Faces that look like the one at u - 1, and like the one at v - 1.
        words joins =
            words_and(along_u, words_and(words_up(along_u, 1), words_splat(rows->may_join)));
        words before = words_delay(earlier_along_v, along_v);
        words fits = words_and(words_and(along_v, before), words_load(rows->may_stack + v));
        for (size_t p = 1; p <= view->bit_count; p++) {
            const uint64_t *bits = view->cells + p * PLANE_WORDS + v;
            words here = words_load(bits);
            joins = words_without(joins, words_xor(here, words_up(here, 1)));
            fits = words_without(fits, words_xor(here, words_load(bits - 1)));
        }
        if (!shaded) {
            // A lone face takes the first cell of a run that starts over it. That saves 1% of
            // quads.
            words beside = words_or(words_or(words_up(before, 1), words_down(before, 1)), joins);
            joins = words_without(joins, words_up(words_without(fits, beside), 1));
        }
        words other_ends = words_xor(joins, words_delay(earlier_joins, joins));
        fits = words_without(fits, words_or(other_ends, words_down(other_ends, 1)));

        // A carry from a run's start reaches its end only if every cell on the way fits.
        words starts = words_without(faces, joins);
        words ends = words_without(faces, words_down(joins, 1));
        words carried = words_add(words_without(fits, ends), starts);
        words stacked = words_and(carried, words_and(ends, fits));
        words_store(batch->starts + view->index + v, starts);
        words_store(batch->stacked + view->index + v, stacked);

        words runs = words_without(ends, stacked);
        uint32_t empty = words_zero_lanes(runs);
        words_store(batch->runs + length, words_drop(runs, empty));
        words_store(batch->places + length, words_drop(places, empty));
        length += 4 - count_bits(empty);
        places = words_add(places, words_splat(4 * place_step));
        any_merge = words_or(any_merge, words_or(joins, stacked));
        earlier_joins = joins;
        earlier_along_v = along_v;
    }
    words_store(batch->stacked + view->index + view->high, words_splat(0));
    queue->length = length;
    queue->merged |= words_used_lanes(any_merge) != 0;
}

#endif
