// The pass over a chunk's liquids, or over one of their skirts. Liquids have faces only where they
// are open to something that can be seen through, so it reads just the box around such bricks.
#include "base/error.h"
#include "surface/build.h"

// Boxes of bricks.
typedef struct wetness {
    karst_box wet, open;
    karst_material liquid; // The first that was found. To it, any other is open.
} wetness;

static void survey_brick(const karst_build *build, karst_brick brick, karst_int3 at,
                         wetness *found) {
    bool is_wet = false;
    bool is_open = brick.data ? !mask_is_full(&brick.data->solid) ||
                                    brick.data->channels >> KARST_CHANNEL_LIQUID & 1
                              : brick.uniform == KARST_AIR;
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        karst_material material = brick_layer_material(brick, layer);
        if (looks_has_liquid(build->looks, material)) {
            found->liquid = found->liquid != KARST_AIR ? found->liquid : material;
            is_wet = true;
        }
        is_open |= material != found->liquid && build->looks->opacities[material] != KARST_OPAQUE;
    }
    found->wet = is_wet ? box_union(found->wet, box_cube(at, 1)) : found->wet;
    found->open = is_open ? box_union(found->open, box_cube(at, 1)) : found->open;
}

static karst_box cells_near(karst_box bricks, int32_t across) {
    karst_box cells = box_scale(bricks, KARST_BRICK_SIZE);
    karst_int3 margin = {across, 1, across};
    return box_is_empty(bricks)
               ? cells
               : (karst_box){int3_subtract(cells.min, margin), int3_add(cells.max, margin)};
}

// Narrows some cells of the level to those that may have faces.
static karst_box find_surface(const karst_build *build, const karst_chunk_grid *grid,
                              karst_box cells) {
    bool has_shores = build->recipe->has_smooth_shores;
    bool may_be_wet = chunk_may_look_wet(grid->chunks[NEIGHBOURHOOD_CENTRE], build->looks);
    for (size_t i = 0; has_shores && i < NEIGHBOURHOOD_CHUNKS; i++) {
        may_be_wet |= chunk_may_look_wet(grid->chunks[i], build->looks);
    }
    int32_t reach = has_shores ? KARST_SHORE_PADDING : 1;
    karst_box bricks =
        may_be_wet ? box_coarsen(box_grow(cells, reach), BRICK_SHIFT) : (karst_box){0};
    wetness found = {0};
    FOR_EACH_IN_BOX (at, bricks) {
        survey_brick(build, grid_brick(grid, at), at, &found);
    }
    return box_intersection(
        cells, box_intersection(cells_near(found.wet, reach), cells_near(found.open, reach)));
}

typedef struct liquid_pass {
    const karst_pass *pass;
    karst_samples block;
    size_t translucent_indices;
} liquid_pass;

static karst_result read_block(liquid_pass *work, const karst_chunk_grid *grid, karst_box cells) {
    const karst_build *build = work->pass->build;
    karst_workshop *workshop = work->pass->workshop;
    work->block = samples_over(cells, build->key.level, recipe_liquid_padding(build->recipe));
    karst_box whole = samples_cells(&work->block);
    whole.min.x &= -KARST_BRICK_SIZE;
    whole.max.x = (whole.max.x + KARST_BRICK_SIZE - 1) & -KARST_BRICK_SIZE;
    size_t count = (size_t)box_volume(whole);
    TRY(ARRAY_RESERVE(workshop->heap, &workshop->samples[0], count * (sizeof(karst_material) + 2)));
    karst_cell_arrays arrays = {.cells = whole, .materials = (void *)workshop->samples[0].items};
    arrays.fills = (uint8_t *)(arrays.materials + count);
    arrays.distances = build->recipe->reads_distances ? (int8_t *)(arrays.fills + count) : NULL;
    karst_cells_read(grid, whole, &arrays);
    karst_cells_lend(&arrays, &work->block);
    return KARST_OK;
}

static karst_result run_mesher(void *context, karst_mesh *mesh) {
    liquid_pass *work = context;
    karst_workshop *workshop = work->pass->workshop;
    TRY(karst_liquids_scratch_size(&work->block, &mesh->scratch_size));
    TRY(ARRAY_RESERVE(workshop->heap, &workshop->scratch, mesh->scratch_size));
    mesh->scratch = workshop->scratch.items;
    karst_blocky_desc desc = karst_pass_blocky_desc(work->pass);
    uint32_t flags = work->pass->build->recipe->has_smooth_shores ? KARST_SMOOTH_SHORES : 0;
    return karst_mesh_liquids(&work->block, &desc, flags, mesh, &work->translucent_indices);
}

karst_result karst_pass_liquids(const karst_pass *pass) {
    karst_build *build = pass->build;
    karst_chunk_grid grid = build_grid(build, build->key.level, false);
    karst_box chunk = chunk_key_cells(build->key), cells = chunk;
    if (pass->transition != KARST_FACE_NONE) {
        bool has_skirt = build->key.level != 0 && pass->transition / 2 != 1;
        cells = has_skirt ? box_intersection(face_slab(chunk, pass->transition, 1), chunk)
                          : (karst_box){0};
    }
    cells = box_is_empty(cells) ? cells : find_surface(build, &grid, cells);
    liquid_pass work = {.pass = pass};
    karst_geometry fresh = pass->kind;
    if (!box_is_empty(cells)) {
        TRY(read_block(&work, &grid, cells));
        TRY(karst_pass_run(pass, run_mesher, &work, &fresh));
        karst_geometry_move(&fresh, STREAM_POSITIONS,
                            int3_scale(int3_subtract(cells.min, chunk.min), 1 << build->key.level));
    }
    TRY(karst_pass_graft(pass, 0, whole_chunk_cells(), &fresh));
    karst_panel *panel = build->after[pass_slot(pass, 0)];
    if (panel) {
        panel->mesh.translucent_indices = (uint32_t)work.translucent_indices;
    }
    return KARST_OK;
}
