// Packed quads, from a caller's array or from the store's chunks.
#include "base/error.h"
#include "base/options.h"
#include "mesh/chunk_quads.h"
#include "mesh/tile.h"

_Static_assert(sizeof(karst_quad) == 8, "a packed quad is 8 bytes");

// One call's state, which must not be moved once it is open.
typedef struct quads_call {
    karst_blocky_desc desc;
    karst_quad_sink sink;
    karst_tile tile;
} quads_call;

void karst_quads_init(karst_quads *quads, size_t size) {
    const karst_quads empty = {0};
    karst_options_write(quads, size, &empty, sizeof empty);
}

static karst_result open_call(quads_call *call, const karst_blocky_desc *desc,
                              karst_quads *theirs) {
    karst_quads quads = {0};
    TRY(karst_options_read(&quads, sizeof quads, theirs, "karst_quads"));
    if (theirs->size < offsetof(karst_quads, count) + sizeof theirs->count) {
        return FAIL(KARST_ERROR_ARGUMENT, "the karst_quads is cut short: start from its defaults");
    }
    theirs->count = 0;
    if (quads.capacity > 0 && !quads.quads) {
        return FAIL(KARST_ERROR_ARGUMENT, "the karst_quads has a `capacity` but no `quads`");
    }
    TRY(karst_blocky_read(desc, &call->desc));
    call->sink = (karst_quad_sink){.quads = quads.quads, .capacity = quads.capacity};
    call->tile = (karst_tile){.desc = &call->desc, .sink = &call->sink};
    return karst_blocky_scratch(quads.scratch, quads.scratch_size, &call->tile.scratch);
}

static karst_result close_call(const quads_call *call, karst_quads *theirs) {
    theirs->count = call->sink.count;
    if (call->sink.count > call->sink.capacity) {
        return FAIL(KARST_ERROR_LIMIT,
                    "the mesh needs room for %zu quads, and the buffer holds %zu", call->sink.count,
                    call->sink.capacity);
    }
    return KARST_OK;
}

karst_result karst_mesh_quads(const karst_samples *samples, const karst_blocky_desc *desc,
                              karst_quads *quads) {
    quads_call call;
    karst_block block;
    TRY(open_call(&call, desc, quads));
    TRY(karst_blocky_open_block(&block, samples));
    karst_box cells = block_inner_cells(&block);
    if (!box_covers(box_cube(int3_splat(0), KARST_MAX_QUAD_CELLS), cells)) {
        return FAIL(KARST_ERROR_LIMIT,
                    "the block has %d by %d by %d inner samples, and packed quads reach only %d: "
                    "split it, or use karst_mesh_blocky()",
                    cells.max.x, cells.max.y, cells.max.z, KARST_MAX_QUAD_CELLS);
    }
    karst_box tiles = box_coarsen(cells, CHUNK_SHIFT);
    FOR_EACH_IN_BOX (at, tiles) {
        karst_int3 corner = int3_scale(at, TILE_CELLS);
        memcpy(call.tile.offset, &corner, sizeof call.tile.offset);
        karst_tile_mesh_block(&call.tile, &block, corner);
    }
    return close_call(&call, quads);
}

static bool is_uniformly_opaque(const karst_chunk *chunk, const karst_blocky_desc *desc) {
    return chunk && chunk_is_uniform(chunk) && chunk->slots[0] != KARST_AIR &&
           blocky_opacity(desc, chunk->slots[0]) == KARST_OPAQUE;
}

// Whether a chunk is air, or is buried, without a look at any brick.
static bool is_plainly_faceless(const karst_chunk *const *centre, const karst_blocky_desc *desc) {
    if (!*centre || mask_is_empty(&(*centre)->occupied)) {
        return true;
    }
    bool buried = desc->transition == KARST_FACE_NONE && is_uniformly_opaque(*centre, desc);
    for (ptrdiff_t step = 1; buried && step < NEIGHBOURHOOD_CHUNKS; step *= 3) {
        buried =
            is_uniformly_opaque(centre[-step], desc) && is_uniformly_opaque(centre[step], desc);
    }
    return buried;
}

static ALWAYS_INLINE void survey_material(karst_survey *survey, karst_material material) {
    survey->any_bits |= material;
    survey->common_bits &= material == KARST_AIR ? UINT16_MAX : material;
    survey->has_air |= material == KARST_AIR;
}

static ALWAYS_INLINE void survey_brick(karst_survey *survey, karst_brick brick) {
    if (!brick.data) {
        survey_material(survey, brick.uniform);
        return;
    }
    survey->has_air = survey->has_air || !mask_is_full(&brick.data->solid);
    for (uint32_t layer = 0; layer < brick.data->palette_size; layer++) {
        survey->any_bits |= brick.data->palette[layer];
        survey->common_bits &= brick.data->palette[layer];
    }
}

// Finds the bricks under the tile's cells and the layer around them.
static karst_survey gather_bricks(const karst_tile *tile, const karst_chunk *const *centre) {
    karst_survey survey = {.common_bits = UINT16_MAX};
    int32_t low[3];
    int32_t last[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = (tile->low[axis] - 1) >> BRICK_SHIFT;
        last[axis] = tile->high[axis] >> BRICK_SHIFT;
    }
    for (int32_t z = low[2]; z <= last[2]; z++) {
        for (int32_t y = low[1]; y <= last[1]; y++) {
            const karst_chunk *const *row = centre + (ptrdiff_t)(3 * (y >> 3) + 9 * (z >> 3));
            karst_brick *bricks = tile->scratch->bricks[z + 1][y + 1];
            for (int32_t x = low[0]; x <= last[0]; x++) {
                const karst_chunk *chunk = row[x >> 3];
                karst_brick brick = chunk ? chunk_brick(chunk, place_index((karst_int3){x, y, z}))
                                          : brick_uniform(KARST_AIR);
                survey_brick(&survey, brick);
                bricks[x + 1] = brick;
            }
        }
    }
    return survey;
}

karst_result karst_mesh_chunk_quads(const karst_chunk *const chunks[NEIGHBOURHOOD_CHUNKS],
                                    karst_box box, const karst_blocky_desc *desc,
                                    karst_quads *quads) {
    quads_call call;
    TRY(open_call(&call, desc, quads));
    box = box_intersection(box, box_cube(int3_splat(0), KARST_CHUNK_SIZE));
    const karst_chunk *const *centre = chunks + NEIGHBOURHOOD_CENTRE;
    if (box_is_empty(box) || is_plainly_faceless(centre, &call.desc)) {
        return KARST_OK;
    }
    karst_tile_set_cells(&call.tile, karst_blocky_cells(&call.desc, box));
    if (karst_tile_plan(&call.tile, gather_bricks(&call.tile, centre))) {
        const karst_tile_kernels *kernels = karst_tile_kernels_here();
        kernels->load_bricks(&call.tile);
        kernels->mesh(&call.tile);
    }
    return close_call(&call, quads);
}
