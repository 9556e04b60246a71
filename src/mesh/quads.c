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

// Mixed bricks are listed and fetched here, and surveyed later, so that the waits for them overlap.
typedef struct brick_survey {
    karst_tile_survey found;
    size_t mixed_count;
    const karst_brick_data *mixed[TILE_BRICKS * TILE_BRICKS * TILE_BRICKS];
} brick_survey;

static ALWAYS_INLINE void gather_brick(karst_brick_row *row, int32_t x, const karst_chunk *chunk,
                                       uint32_t first_index, brick_survey *survey) {
    karst_brick brick =
        chunk ? chunk_brick(chunk, first_index + (x & 7)) : brick_uniform(KARST_AIR);
    row->bricks[x + 1] = brick;
    if (brick.data) {
        PREFETCH(brick.data);
        PREFETCH(brick.data->palette);
        survey->mixed[survey->mixed_count++] = brick.data;
    } else {
        survey->found.any_bits |= brick.uniform;
        survey->found.common_bits &= brick.uniform == KARST_AIR ? UINT16_MAX : brick.uniform;
        survey->found.has_air |= brick.uniform == KARST_AIR;
    }
}

static karst_tile_survey survey_mixed(const brick_survey *survey) {
    karst_tile_survey found = survey->found;
    for (size_t i = 0; i < survey->mixed_count; i++) {
        const karst_brick_data *data = survey->mixed[i];
        found.has_air = found.has_air || !mask_is_full(&data->solid);
        for (uint32_t layer = 0; layer < data->palette_size; layer++) {
            found.any_bits |= data->palette[layer];
            found.common_bits &= data->palette[layer];
        }
        PREFETCH((const uint8_t *)data + brick_channels_offset(data->palette_size) - 1);
    }
    return found;
}

static ALWAYS_INLINE bool is_uniform_row(const karst_chunk *chunk, uint32_t first_index) {
    if (!chunk || chunk_is_uniform(chunk)) {
        return true;
    }
    const uint32_t *slots = chunk->slots + first_index;
    uint32_t differences = slots[0] & SLOT_MIXED;
    for (size_t x = 0; x < 8; x++) {
        differences |= slots[x] ^ slots[0];
    }
    return differences == 0;
}

// Finds the bricks under the tile's cells and the layer around them.
static karst_tile_survey gather_bricks(const karst_tile *tile, const karst_chunk *const *centre) {
    brick_survey survey;
    survey.found = (karst_tile_survey){.common_bits = UINT16_MAX};
    survey.mixed_count = 0;
    const karst_box bricks = tile_bricks(tile);
    for (int32_t z = bricks.min.z; z < bricks.max.z; z++) {
        for (int32_t y = bricks.min.y; y < bricks.max.y; y++) {
            const karst_chunk *const *chunks = centre + (ptrdiff_t)(3 * (y >> 3) + 9 * (z >> 3));
            karst_brick_row *row = &tile->scratch->brick_rows[z + 1][y + 1];
            uint32_t first_index = place_index((karst_int3){0, y, z});
            row->is_uniform = is_uniform_row(chunks[0], first_index);
            if (row->is_uniform) {
                gather_brick(row, 0, chunks[0], first_index, &survey);
            } else {
                for (int32_t x = MAX(bricks.min.x, 0); x < MIN(bricks.max.x, 8); x++) {
                    gather_brick(row, x, chunks[0], first_index, &survey);
                }
            }
            if (bricks.min.x < 0) {
                gather_brick(row, -1, chunks[-1], first_index, &survey);
            }
            if (bricks.max.x > 8) {
                gather_brick(row, 8, chunks[1], first_index, &survey);
            }
        }
    }
    return survey_mixed(&survey);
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
