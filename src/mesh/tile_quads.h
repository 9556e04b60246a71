// Meshes a loaded tile: axis by axis, side by side, and sheet by sheet.
#ifndef KARST_MESH_TILE_QUADS_H
#define KARST_MESH_TILE_QUADS_H

#include "mesh/tile_cull.h"
#include "mesh/tile_faces.h"
#include "mesh/tile_pack.h"

static ALWAYS_INLINE void queue_sheet(const karst_tile *tile, sheet_view view, sheet_rows *rows,
                                      int axis, int32_t sheet, row_queue *queue) {
    bool transition = tile->desc->transition != KARST_FACE_NONE;
    uint64_t used = tile->all_opaque && !transition
                        ? find_faces(&view, rows, true, false)
                        : find_faces(&view, rows, tile->all_opaque, transition);
    if (used == 0) {
        return;
    }
    view.low = (int32_t)lowest_bit(used) / 4 * 4;
    view.high = (int32_t)highest_bit(used) / 4 * 4 + 4;
    uint64_t place = (uint64_t)view.index << 32 | (uint64_t)sheet << 8 * axis;
    uint64_t place_step = (uint64_t)1 << 32 | (uint64_t)1 << 8 * v_axis(axis);
    if (tile->desc->ambient_occlusion) {
        shift_front(&view);
        merge_faces(&view, rows, true, place, place_step, queue);
    } else {
        merge_faces(&view, rows, false, place, place_step, queue);
    }
}

static void start_rows(const karst_tile *tile, int axis, sheet_rows *rows) {
    int32_t section = tile->desc->section;
    uint64_t columns = bits_between(tile->low[u_axis(axis)], tile->high[u_axis(axis)]);
    rows->may_join = 0;
    for (int32_t i = 0; i < TILE_CELLS; i++) {
        bool inside = i >= tile->low[v_axis(axis)] && i < tile->high[v_axis(axis)];
        bool continues = (i & (section - 1)) != 0;
        rows->inside[i] = inside ? columns : 0;
        rows->may_stack[i] = all_bits_if(continues);
        rows->may_join |= (uint64_t)continues << i;
    }
}

static void mesh_face(const karst_tile *tile, sheet_rows *rows, int axis, int positive) {
    uint64_t *planes = planes_along(tile, axis);
    for (int32_t sheet = tile->low[axis]; sheet < tile->high[axis];) {
        int32_t front = positive ? sheet + 1 : sheet - 1;
        const sheet_view first = {.cells = sheet_at(planes, 0, sheet),
                                  .front = sheet_at(planes, 0, front),
                                  .opaque_front = sheet_at(planes, tile_opaque_plane(tile), front),
                                  .batch = &tile->scratch->batch,
                                  .bit_count = tile->bit_count,
                                  .low = tile->low[v_axis(axis)] / 4 * 4,
                                  .high = (tile->high[v_axis(axis)] + 3) / 4 * 4};
        int32_t end = MIN(sheet + BATCH_SHEETS, tile->high[axis]);
        row_queue queue = {0};
        for (sheet_view view = first; sheet < end && queue.length < BATCH_ROWS; sheet++) {
            queue_sheet(tile, view, rows, axis, sheet, &queue);
            view.cells += SHEET_WORDS;
            view.front += SHEET_WORDS;
            view.opaque_front += SHEET_WORDS;
            view.index += SHEET_WORDS;
        }
        finish_batch(tile, first, queue, (karst_face)(2 * axis + positive));
    }
}

static void mesh_axis(const karst_tile *tile, sheet_rows *rows, int axis) {
    int transition = (int)tile->desc->transition;
    bool all_faces = transition == KARST_FACE_NONE;
    if (axis != 2 && (all_faces || transition / 2 <= axis)) {
        turn_tile(tile, axis);
    }
    if (tile->desc->ambient_occlusion) {
        tabulate_occlusion(tile->scratch->occlusion_table, axis);
    }
    start_rows(tile, axis, rows);
    for (int positive = 1; positive >= 0; positive--) {
        if (all_faces || transition == 2 * axis + positive) {
            mesh_face(tile, rows, axis, positive);
        }
    }
}

static void mesh_tile(const karst_tile *loaded) {
    karst_tile tile = *loaded;
    for (int32_t z = tile.low[2] - 1; !tile.all_opaque && z <= tile.high[2]; z++) {
        sort_by_opacity(&tile, sheet_at(tile.scratch->loaded, 0, z) + SHEET_START);
    }
    if (tile.desc->transition != KARST_FACE_NONE || trim_tile(&tile)) {
        sheet_rows rows = {0};
        for (int axis = 2; axis >= 0; axis--) {
            mesh_axis(&tile, &rows, axis);
        }
    }
}

#endif
