// Meshes a loaded tile, sheet by sheet. Each sheet's quads are listed first and packed afterwards,
// so that neither loop has a branch that depends on the shapes.
#ifndef KARST_MESH_TILE_QUADS_H
#define KARST_MESH_TILE_QUADS_H

#include "mesh/tile_cull.h"
#include "mesh/tile_faces.h"

// The fields of a karst_quad, as bits of a word.
enum {
    QUAD_OCCLUSION = 24,
    QUAD_MATERIAL = 32,
    QUAD_WIDTH = 48,
    QUAD_HEIGHT = 54,
    QUAD_FACE = 60,
};

enum { DENSE_QUADS_PER_ROW = 4 };

// Lists the quads as u + 64v, and returns their number. It may write three more.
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
                *next++ = (uint16_t)(lowest_bit_or_any(rest) + v * TILE_CELLS);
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

// Two of the material's bits that vary, or the last one twice.
typedef struct bit_pair {
    const uint64_t *planes[2];
    uint32_t values[4];
} bit_pair;

static ALWAYS_INLINE bit_pair bit_pair_from(const sheet_quads *quads, size_t first) {
    size_t second = MIN(first + 1, quads->view->bit_count - 1);
    uint32_t low = 1U << quads->tile->bits[first];
    uint32_t high = 1U << quads->tile->bits[second];
    const uint64_t *cells = quads->view->cells;
    return (bit_pair){{cells + (1 + first) * PLANE_WORDS, cells + (1 + second) * PLANE_WORDS},
                      {0, low, high, low | high}};
}

static ALWAYS_INLINE uint64_t bit_pair_at(const bit_pair *pair, size_t u, size_t v) {
    return pair->values[(pair->planes[0][v] >> u & 1) + 2 * (pair->planes[1][v] >> u & 1)];
}

// What a sheet's quads need. Each combination has a loop of its own.
enum { PACK_SIZES = 1, PACK_MATERIALS = 2, PACK_SHADING = 4, PACK_COMBINATIONS = 8 };

static ALWAYS_INLINE void pack_with(const sheet_quads *quads, int axis, uint32_t needs) {
    const uint16_t *spots = quads->tile->scratch->spots;
    const uint8_t *table = (const uint8_t *)quads->tile->scratch->occlusion_table;
    const uint64_t *opaque_front = quads->view->opaque_front;
    const sheet_rows *rows = quads->rows;
    const uint64_t shared = quads->shared;
    const bit_pair pair = needs & PACK_MATERIALS ? bit_pair_from(quads, 0) : (bit_pair){0};
    karst_quad *packed = quads->packed;
    for (size_t i = 0, count = quads->count; i < count; i++) {
        size_t u = spots[i] % TILE_CELLS;
        size_t v = spots[i] / TILE_CELLS;
        uint32_t back = (uint32_t)u ^ 63;
        uint64_t quad = shared + (v << 8 * v_axis(axis));
        if (needs & PACK_MATERIALS) {
            quad += bit_pair_at(&pair, u, v) << QUAD_MATERIAL;
        }
        if (needs & PACK_SHADING) {
            quad += shade_cell(table, opaque_front, rows, v, back) << QUAD_OCCLUSION;
        }
        if (needs & PACK_SIZES) {
            uint64_t along_u = 63 ^ highest_bit(rows->starts[v] << back);
            uint64_t along_v = stack_height(rows->stacked + v, back);
            u -= along_u;
            quad += width_is_along_u(axis) ? along_u << QUAD_WIDTH | along_v << QUAD_HEIGHT
                                           : along_v << QUAD_WIDTH | along_u << QUAD_HEIGHT;
        }
        quad += (uint64_t)u << 8 * u_axis(axis);
        memcpy(&packed[i], &quad, sizeof quad);
    }
}

static void add_material_bits(const sheet_quads *quads, size_t first) {
    const uint16_t *spots = quads->tile->scratch->spots;
    const bit_pair pair = bit_pair_from(quads, first);
    karst_quad *packed = quads->packed;
    for (size_t i = 0, count = quads->count; i < count; i++) {
        packed[i].material |=
            (karst_material)bit_pair_at(&pair, spots[i] % TILE_CELLS, spots[i] / TILE_CELLS);
    }
}

static ALWAYS_INLINE void add_dense_shading(const sheet_quads *quads, int axis) {
    karst_tile_scratch *scratch = quads->tile->scratch;
    shade_rows(quads->view, quads->rows, axis, scratch->sheet_occlusion);
    const uint8_t *occlusion = (const uint8_t *)scratch->sheet_occlusion;
    karst_quad *packed = quads->packed;
    size_t count = quads->count;
    UNROLLED for (size_t i = 0; i < count; i++) {
        packed[i].occlusion = occlusion[scratch->spots[i]];
    }
}

static ALWAYS_INLINE void pack_quads(const sheet_quads *quads, int axis, bool merged) {
    const sheet_view *view = quads->view;
    bool shaded = quads->tile->desc->ambient_occlusion;
    bool dense = quads->count > DENSE_QUADS_PER_ROW * (size_t)(view->high - view->low);
    uint32_t needs = (merged ? PACK_SIZES : 0) | (view->bit_count > 0 ? PACK_MATERIALS : 0) |
                     (shaded && !dense ? PACK_SHADING : 0);
    UNROLLED for (uint32_t combination = 0; combination < PACK_COMBINATIONS; combination++) {
        if (needs == combination) {
            pack_with(quads, axis, combination);
        }
    }
    for (size_t first = 2; first < view->bit_count; first += 2) {
        add_material_bits(quads, first);
    }
    if (shaded && dense) {
        add_dense_shading(quads, axis);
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
            mesh_face(tile, planes_along(tile, axis), rows, axis, positive);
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
        mesh_axis(&tile, &rows, 2);
        mesh_axis(&tile, &rows, 1);
        mesh_axis(&tile, &rows, 0);
    }
}

#endif
