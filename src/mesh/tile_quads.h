// Meshes a loaded tile, sheet by sheet. Each sheet's quads are listed first and packed afterwards,
// so that neither loop has a branch that depends on the shapes.
#ifndef KARST_MESH_TILE_QUADS_H
#define KARST_MESH_TILE_QUADS_H

#include "mesh/tile_faces.h"

// The fields of a karst_quad, as bits of a word.
enum {
    QUAD_MATERIAL = 32,
    QUAD_WIDTH = 48,
    QUAD_HEIGHT = 54,
    QUAD_FACE = 60,
};

// For the sheets along each axis: the axes that u and v stand for.
static ALWAYS_INLINE int u_axis(int axis) {
    return axis == 0 ? 1 : 0;
}

static ALWAYS_INLINE int v_axis(int axis) {
    return axis == 2 ? 1 : 2;
}

static ALWAYS_INLINE bool width_is_along_u(int axis) {
    return u_axis(axis) == (axis + 1) % 3;
}

static uint32_t corner_occlusion(uint32_t side, uint32_t other_side, uint32_t diagonal) {
    return side & other_side & 1 ? 3 : (side & 1) + (other_side & 1) + (diagonal & 1);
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
                (uint8_t)(corner_occlusion(middle, beside >> 1, beside) |
                          corner_occlusion(middle >> 2, beside >> 1, beside >> 2) << v_step);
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

// Lists the quads as u + 256v, and returns their number. It may write three more.
static ALWAYS_INLINE size_t list_quads(const uint64_t *quads, uint64_t used_rows,
                                       uint16_t *restrict spots) {
    size_t count = 0;
    for (; used_rows != 0; used_rows &= used_rows - 1) {
        uint32_t v = lowest_bit(used_rows);
        uint64_t rest = quads[v];
        uint16_t *next = spots + count;
        count += count_bits(rest);
        do {
            UNROLLED for (int i = 0; i < 4; i++) {
                *next++ = (uint16_t)(lowest_bit_or_any(rest) + (v << 8));
                rest &= rest - 1;
            }
        } while (rest != 0);
    }
    return count;
}

// The number of rows after the first that have a bit, 63 - `back`, without a break.
static ALWAYS_INLINE uint64_t stack_height(const uint64_t *first, uint32_t back) {
    for (uint64_t height = 0;; height += STACK_LOOKAHEAD) {
        uint32_t column = words_column(words_load(first + height + 1), back) |
                          words_column(words_load(first + height + 5), back) << 4;
        if (column != 0xFF) {
            return height + lowest_bit(~column);
        }
    }
}

typedef struct sheet_quads {
    const karst_tile *tile;
    const sheet_view *view;
    const sheet_rows *rows;
    uint64_t shared; // The fields that all of them have in common.
    size_t count;
    karst_quad *packed;
} sheet_quads;

static ALWAYS_INLINE void pack_shapes(const sheet_quads *quads, int axis, bool merged) {
    const uint16_t *spots = quads->tile->scratch->spots;
    const sheet_rows *rows = quads->rows;
    const uint64_t shared = quads->shared;
    karst_quad *packed = quads->packed;
    for (size_t i = 0, count = quads->count; i < count; i++) {
        uint64_t u = spots[i] & 0xFF;
        uint64_t v = spots[i] >> 8;
        uint64_t quad = shared + (v << 8 * v_axis(axis));
        if (merged) {
            uint32_t back = (uint32_t)u ^ 63;
            uint64_t along_u = 63 ^ highest_bit(rows->starts[v] << back);
            uint64_t along_v = stack_height(rows->stacked + v, back);
            u -= along_u;
            quad += width_is_along_u(axis) ? along_u << QUAD_WIDTH | along_v << QUAD_HEIGHT
                                           : along_v << QUAD_WIDTH | along_u << QUAD_HEIGHT;
        }
        quad += u << 8 * u_axis(axis);
        memcpy(&packed[i], &quad, sizeof quad);
    }
}

// Adds one or two of the material's bits, from bit `first` of those that vary.
static ALWAYS_INLINE void pack_materials(const sheet_quads *quads, size_t first, size_t bit_count) {
    const uint16_t *spots = quads->tile->scratch->spots;
    const uint64_t *plane = quads->view->cells + (1 + first) * PLANE_WORDS;
    uint32_t low = 1U << quads->tile->bits[first];
    uint32_t high = 1U << quads->tile->bits[first + bit_count - 1];
    const uint32_t values[4] = {0, low, high, low | high};
    karst_quad *packed = quads->packed;
    for (size_t i = 0, count = quads->count; i < count; i++) {
        uint32_t u = spots[i] & 63;
        const uint64_t *row = plane + (spots[i] >> 8);
        uint64_t index = (row[0] >> u & 1) + (bit_count == 2 ? 2 * (row[PLANE_WORDS] >> u & 1) : 0);
        packed[i].material |= (karst_material)values[index];
    }
}

static void pack_occlusion(const sheet_quads *quads) {
    const karst_tile_scratch *scratch = quads->tile->scratch;
    const uint8_t *table = (const uint8_t *)scratch->occlusion;
    const uint64_t *left = quads->rows->left - SHEET_START - 1;
    const uint64_t *middle = quads->view->opaque_front - 1;
    const uint64_t *right = quads->rows->right - SHEET_START - 1;
    karst_quad *packed = quads->packed;
    for (size_t i = 0, count = quads->count; i < count; i++) {
        uint32_t back = ~(uint32_t)scratch->spots[i] & 63;
        size_t v = scratch->spots[i] >> 8;
        packed[i].occlusion = table[words_column(words_load(right + v), back) << 8 |
                                    words_column(words_load(middle + v), back) << 4 |
                                    words_column(words_load(left + v), back)];
    }
}

static ALWAYS_INLINE void pack_quads(const sheet_quads *quads, int axis, bool merged) {
    if (merged) {
        pack_shapes(quads, axis, true);
    } else {
        pack_shapes(quads, axis, false);
    }
    size_t bit_count = quads->view->bit_count;
    for (size_t first = 0; first + 1 < bit_count; first += 2) {
        pack_materials(quads, first, 2);
    }
    if (bit_count % 2 == 1) {
        pack_materials(quads, bit_count - 1, 1);
    }
    if (quads->tile->desc->ambient_occlusion) {
        pack_occlusion(quads);
    }
}

static ALWAYS_INLINE void mesh_sheet(const karst_tile *tile, sheet_view view, sheet_rows *rows,
                                     int axis, uint64_t shared) {
    bool transition = tile->desc->transition != KARST_FACE_NONE;
    uint64_t used = tile->all_opaque && !transition
                        ? find_faces(&view, rows, true, false)
                        : find_faces(&view, rows, tile->all_opaque, transition);
    if (used == 0) {
        return;
    }
    view.low = (int32_t)lowest_bit(used) / 4 * 4;
    view.high = (int32_t)highest_bit(used) / 4 * 4 + 4;
    bool merged;
    if (tile->desc->ambient_occlusion) {
        shift_front(&view, rows);
        used = merge_faces(&view, rows, true, &merged);
    } else {
        used = merge_faces(&view, rows, false, &merged);
    }
    karst_quad_sink *sink = tile->sink;
    size_t count = list_quads(rows->quads, used, tile->scratch->spots);
    sink->count += count;
    if (sink->drain || sink->count <= sink->capacity) {
        karst_quad *packed = sink->drain ? tile->scratch->batch : sink->quads + sink->count - count;
        pack_quads(&(sheet_quads){tile, &view, rows, shared, count, packed}, axis, merged);
        if (sink->drain) {
            sink->drain(sink->user, packed, count);
        }
    }
}

static void start_rows(const karst_tile *tile, int axis, sheet_rows *rows) {
    int32_t section = tile->desc->section;
    int32_t low = tile->low[u_axis(axis)];
    uint64_t columns = UINT64_MAX >> (TILE_CELLS - tile->high[u_axis(axis)] + low) << low;
    rows->may_join = 0;
    for (int32_t i = 0; i < TILE_CELLS; i++) {
        bool inside = i >= tile->low[v_axis(axis)] && i < tile->high[v_axis(axis)];
        bool continues = (i & (section - 1)) != 0;
        rows->inside[i] = inside ? columns : 0;
        rows->may_stack[i] = all_bits_if(continues);
        rows->may_join |= (uint64_t)continues << i;
    }
}

static ALWAYS_INLINE void mesh_face(const karst_tile *tile, uint64_t *planes, sheet_rows *rows,
                                    int axis, int positive) {
    uint64_t shared = (uint64_t)(2 * axis + positive) << QUAD_FACE |
                      (uint64_t)tile->common_bits << QUAD_MATERIAL |
                      (uint64_t)(tile->offset[0] | tile->offset[1] << 8 | tile->offset[2] << 16);
    for (int32_t sheet = tile->low[axis]; sheet < tile->high[axis]; sheet++) {
        int32_t front = positive ? sheet + 1 : sheet - 1;
        sheet_view view = {.cells = sheet_at(planes, 0, sheet),
                           .front = sheet_at(planes, 0, front),
                           .opaque_front = sheet_at(planes, tile_opaque_plane(tile), front),
                           .bit_count = tile->bit_count,
                           .low = tile->low[v_axis(axis)] / 4 * 4,
                           .high = (tile->high[v_axis(axis)] + 3) / 4 * 4};
        mesh_sheet(tile, view, rows, axis, shared + ((uint64_t)sheet << 8 * axis));
    }
}

static ALWAYS_INLINE void mesh_axis(const karst_tile *tile, sheet_rows *rows, int axis) {
    int transition = (int)tile->desc->transition;
    if (transition != KARST_FACE_NONE && transition / 2 != axis) {
        return;
    }
    if (axis != 2) {
        turn_tile(tile, axis);
    }
    if (tile->desc->ambient_occlusion) {
        tabulate_occlusion(tile->scratch->occlusion, axis);
    }
    start_rows(tile, axis, rows);
    uint64_t *planes = axis == 2 ? tile->scratch->loaded : tile->scratch->turned;
    for (int positive = 1; positive >= 0; positive--) {
        if (transition == KARST_FACE_NONE || transition % 2 == positive) {
            mesh_face(tile, planes, rows, axis, positive);
        }
    }
}

static void mesh_tile(const karst_tile *tile) {
    for (int32_t z = tile->low[2] - 1; !tile->all_opaque && z <= tile->high[2]; z++) {
        sort_by_opacity(tile, sheet_at(tile->scratch->loaded, 0, z) + SHEET_START);
    }
    sheet_rows rows = {0};
    mesh_axis(tile, &rows, 2);
    mesh_axis(tile, &rows, 1);
    mesh_axis(tile, &rows, 0);
}

#endif
