// Packs the quads of a batch. The rows take turns in a queue, giving up one quad a turn, so that
// the loop has no branch that depends on the shapes.
#ifndef KARST_MESH_TILE_PACK_H
#define KARST_MESH_TILE_PACK_H

#include "mesh/tile_shade.h"

// The fields of a karst_quad, as bits of a word.
enum {
    QUAD_OCCLUSION = 24,
    QUAD_MATERIAL = 32,
    QUAD_WIDTH = 48,
    QUAD_HEIGHT = 54,
    QUAD_FACE = 60,
};

enum { DENSE_QUADS_PER_ROW = 4 }; // From here on it pays to shade whole rows.

typedef struct batch_quads {
    const karst_tile *tile;
    sheet_view view; // Of the first sheet, whose rows run on through the others.
    uint64_t shared; // The fields that all the quads have in common.
    size_t row_count, count;
    bool merged;
    karst_quad *packed;
} batch_quads;

// How many rows after the first have bit 63 - `back`, without a break.
static ALWAYS_INLINE uint64_t stack_height(const uint64_t *first, uint32_t back) {
    for (uint64_t height = 0;; height += 4) {
        uint32_t column = words_column(words_load(first + height + 1), back);
        if (column != 0xF) {
            return height + lowest_bit(~column);
        }
    }
}

// Two of the material's bits that vary. Past the last, the plane may hold anything and counts as 0.
typedef struct bit_pair {
    const uint64_t *plane;
    uint64_t values[4]; // In their place in a packed quad.
} bit_pair;

static ALWAYS_INLINE bit_pair bit_pair_from(const batch_quads *quads, size_t first) {
    const karst_tile *tile = quads->tile;
    uint64_t low = (uint64_t)1 << (QUAD_MATERIAL + tile->bits[first]);
    uint64_t high =
        first + 1 < tile->bit_count ? (uint64_t)1 << (QUAD_MATERIAL + tile->bits[first + 1]) : 0;
    return (bit_pair){quads->view.cells + (1 + first) * PLANE_WORDS, {0, low, high, low | high}};
}

static ALWAYS_INLINE uint64_t bit_pair_at(const bit_pair *pair, size_t u, size_t row) {
    return pair
        ->values[(pair->plane[row] >> u & 1) + 2 * (pair->plane[PLANE_WORDS + row] >> u & 1)];
}

// What a batch's quads need. Each combination has a loop of its own.
enum {
    PACK_SIZES = 1,
    PACK_MATERIALS = 2,
    PACK_SHADING = 4,
    PACK_DENSE_SHADING = 8,
    PACK_COMBINATIONS = 12
};

// Afterwards, quad i is the first run of entry i in the queue.
static ALWAYS_INLINE void pack_with(const batch_quads *quads, int axis, uint32_t needs) {
    const sheet_view view = quads->view;
    karst_quad_batch *batch = view.batch;
    const uint8_t *table = (const uint8_t *)quads->tile->scratch->occlusion_table;
    const uint64_t shared = quads->shared;
    const bit_pair pair = needs & PACK_MATERIALS ? bit_pair_from(quads, 0) : (bit_pair){0};
    karst_quad *packed = quads->packed;
    size_t tail = quads->row_count;
    for (size_t i = 0, count = quads->count; i < count; i++) {
        uint64_t runs = batch->runs[i];
        uint64_t place = batch->places[i];
        batch->runs[tail] = runs & (runs - 1);
        batch->places[tail] = place;
        tail += (runs & (runs - 1)) != 0;

        uint64_t u = lowest_bit(runs);
        size_t row = place >> 32;
        uint32_t back = (uint32_t)u ^ 63;
        uint64_t quad = shared + (uint32_t)place;
        if (needs & PACK_MATERIALS) {
            quad += bit_pair_at(&pair, u, row);
        }
        if (needs & PACK_SHADING) {
            quad += shade_cell(&view, table, row, back) << QUAD_OCCLUSION;
        }
        if (needs & PACK_DENSE_SHADING) {
            quad += (uint64_t)((const uint8_t *)batch->occlusion[row])[u] << QUAD_OCCLUSION;
        }
        if (needs & PACK_SIZES) {
            uint64_t along_u = 63 - highest_bit(batch->starts[row] << back);
            uint64_t along_v = stack_height(batch->stacked + row, back);
            u -= along_u;
            quad += width_is_along_u(axis) ? along_u << QUAD_WIDTH | along_v << QUAD_HEIGHT
                                           : along_v << QUAD_WIDTH | along_u << QUAD_HEIGHT;
        }
        quad += u << 8 * u_axis(axis);
        memcpy(&packed[i], &quad, sizeof quad);
    }
}

static void add_material_bits(const batch_quads *quads, size_t first) {
    const karst_quad_batch *batch = quads->view.batch;
    const bit_pair pair = bit_pair_from(quads, first);
    karst_quad *packed = quads->packed;
    for (size_t i = 0, count = quads->count; i < count; i++) {
        uint64_t bits = bit_pair_at(&pair, lowest_bit(batch->runs[i]), batch->places[i] >> 32);
        packed[i].material |= (karst_material)(bits >> QUAD_MATERIAL);
    }
}

static ALWAYS_INLINE void pack_quads(const batch_quads *quads, int axis) {
    const sheet_view *view = &quads->view;
    uint32_t needs = (quads->merged ? PACK_SIZES : 0) | (view->bit_count > 0 ? PACK_MATERIALS : 0);
    if (quads->tile->desc->ambient_occlusion) {
        bool dense = quads->count > DENSE_QUADS_PER_ROW * (size_t)(view->high - view->low);
        needs |= dense ? PACK_DENSE_SHADING : PACK_SHADING;
        if (dense) {
            shade_rows(view, axis);
        }
    }
    UNROLLED for (uint32_t combination = 0; combination < PACK_COMBINATIONS; combination++) {
        if (needs == combination) {
            pack_with(quads, axis, combination);
        }
    }
    for (size_t first = 2; first < view->bit_count; first += 2) {
        add_material_bits(quads, first);
    }
}

static void pack_along_x(const batch_quads *quads) {
    pack_quads(quads, 0);
}

static void pack_along_y(const batch_quads *quads) {
    pack_quads(quads, 1);
}

static void pack_along_z(const batch_quads *quads) {
    pack_quads(quads, 2);
}

// Hands a batch's quads to the sink. If they do not fit there, they are only counted.
static void finish_batch(const karst_tile *tile, sheet_view view, row_queue queue,
                         karst_face face) {
    static void (*const pack_along[3])(const batch_quads *) = {pack_along_x, pack_along_y,
                                                               pack_along_z};
    karst_quad_batch *batch = view.batch;
    karst_quad_sink *sink = tile->sink;
    size_t count = 0;
    for (size_t i = 0; i < queue.length; i++) {
        count += count_bits(batch->runs[i]);
    }
    sink->count += count;
    if (count == 0 || (!sink->drain && sink->count > sink->capacity)) {
        return;
    }
    view.low = (int32_t)(batch->places[0] >> 32) / 4 * 4;
    view.high = (int32_t)(batch->places[queue.length - 1] >> 32) / 4 * 4 + 4;
    batch_quads quads = {
        .tile = tile,
        .view = view,
        .shared = (uint64_t)face << QUAD_FACE | (uint64_t)tile->common_bits << QUAD_MATERIAL |
                  (uint64_t)(tile->offset[0] | tile->offset[1] << 8 | tile->offset[2] << 16),
        .row_count = queue.length,
        .count = count,
        .merged = queue.merged,
        .packed = sink->drain ? batch->quads : sink->quads + (sink->count - count),
    };
    pack_along[face / 2](&quads);
    if (sink->drain) {
        sink->drain(sink->user, quads.packed, count);
    }
}

#endif
