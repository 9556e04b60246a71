// The passes that mesh blocks of samples: the smooth ones, and a plug-in's.
#include "base/error.h"
#include "stream/coarse.h"
#include "surface/build.h"

#include <karst/detail.h>

#include <string.h>

enum { NARROWEST_SAMPLES = 16 }; // The smooth meshers scan shorter rows a sample at a time.

typedef struct sampler {
    const karst_pass *pass;
    const karst_build *build;
    karst_workshop *workshop;
    karst_samples block;
    karst_samples other; // The finer slab of a transition, or the coarser block to morph to.
    karst_geometry fresh;
} sampler;

// Makes arrays over some cells in one of the workshop's two, and fills the part that is in a box.
static karst_result read_cells(const sampler *work, size_t which, int32_t level, karst_box part,
                               karst_cell_arrays *arrays) {
    karst_box *cells = &arrays->cells;
    part = box_intersection(part, *cells);
    // Whole rows of bricks are quicker to read.
    part.min.x &= -KARST_BRICK_SIZE;
    part.max.x = (part.max.x + KARST_BRICK_SIZE - 1) & -KARST_BRICK_SIZE;
    *cells = box_union(*cells, part);
    size_t count = (size_t)box_volume(*cells);
    karst_bytes *memory = &work->workshop->samples[which];
    TRY(ARRAY_RESERVE(work->workshop->heap, memory, count * (sizeof(karst_material) + 1)));
    arrays->materials = (void *)memory->items;
    arrays->distances =
        work->build->recipe->reads_distances ? (int8_t *)(arrays->materials + count) : NULL;
    karst_chunk_grid grid = build_grid(work->build, level, true);
    karst_cells_read(&grid, part, arrays);
    return KARST_OK;
}

static karst_result read_block(const sampler *work, karst_samples *block, karst_box part) {
    karst_cell_arrays arrays = {.cells = samples_cells(block)};
    TRY(read_cells(work, block != &work->block, block->level, part, &arrays));
    karst_cells_lend(&arrays, block);
    return KARST_OK;
}

enum { SIGN_AIR = 1, SIGN_SOLID = 2, BOTH_SIGNS = SIGN_AIR | SIGN_SOLID };

// The signs that some cells may have. A coarse cell that is solid can have a positive distance.
static uint32_t signs_in(const karst_build *build, int32_t level, karst_box cells) {
    karst_chunk_grid grid = build_grid(build, level, true);
    karst_contents found = karst_cells_survey(&grid, cells);
    bool has_air = found.has_air || (level != 0 && found.has_distances);
    return (has_air ? SIGN_AIR : 0) | (found.has_solid ? SIGN_SOLID : 0);
}

static bool may_have_surface(const karst_build *build, karst_box cells) {
    if (build->recipe->family == FAMILY_SMOOTH) {
        cells.max = int3_add(cells.max, int3_splat(1));
        return signs_in(build, build->key.level, cells) == BOTH_SIGNS;
    }
    karst_chunk_grid grid = build_grid(build, build->key.level, true);
    karst_contents found = karst_cells_survey(&grid, box_grow(cells, build->recipe->padding));
    return (found.has_air && found.has_solid) || found.has_materials || found.has_distances;
}

static karst_result run_plug_in(const sampler *work, karst_mesh *mesh) {
    const karst_plug_in_mesher *plug_in = &work->build->recipe->plug_in;
    size_t capacity = mesh->index_capacity;
    const uint32_t *indices = mesh->indices;
    karst_set_error("the plug-in mesher failed");
    TRY(plug_in->mesh(plug_in->user, &work->block, mesh));
    bool is_sound = mesh->index_count % 3 == 0;
    for (size_t i = 0; mesh->index_count <= capacity && i < mesh->index_count; i++) {
        is_sound &= indices[i] < mesh->vertex_count;
    }
    return is_sound ? KARST_OK
                    : FAIL(KARST_ERROR_ARGUMENT,
                           "the plug-in mesher's indices are not triangles of its vertices");
}

static karst_result run_mesher(void *context, karst_mesh *mesh) {
    const sampler *work = context;
    const karst_recipe *recipe = work->build->recipe;
    karst_face face = work->pass->transition;
    karst_mesh_sizes sizes = {.scratch = recipe->plug_in.scratch_size};
    if (recipe->family == FAMILY_SMOOTH) {
        TRY(face == KARST_FACE_NONE ? karst_smooth_sizes(&work->block, recipe->smooth, &sizes)
                                    : karst_transition_sizes(&work->block, face, &sizes));
    }
    TRY(ARRAY_RESERVE(work->workshop->heap, &work->workshop->scratch, sizes.scratch));
    mesh->scratch = work->workshop->scratch.items;
    mesh->scratch_size = work->workshop->scratch.capacity;
    if (recipe->family == FAMILY_PLUG_IN) {
        return run_plug_in(work, mesh);
    }
    return face == KARST_FACE_NONE ? karst_mesh_smooth(&work->block, recipe->smooth, mesh)
                                   : karst_mesh_transition(&work->block, face, &work->other, mesh);
}

// Gives the fresh vertices their morph targets on a coarser block, or with NULL their own places.
static karst_result morph(const sampler *work, const karst_samples *coarse) {
    karst_mesh mesh = karst_geometry_mesh(&work->fresh, 0, 0);
    float *targets = (void *)work->fresh.values[STREAM_MORPH];
    if (targets && !coarse) {
        memcpy(targets, mesh.positions, mesh.vertex_count * 3 * sizeof *targets);
    }
    return targets && coarse ? karst_mesh_morph(&mesh, work->block.origin, coarse, targets, NULL)
                             : KARST_OK;
}

static karst_result judge_detail(const sampler *work) {
    karst_build *build = work->pass->build;
    float bar = build->recipe->desc.detail_bar;
    if (bar != 0 && build->key.level != 0) {
        karst_detail detail;
        TRY(karst_measure_detail(&work->block, 0, &detail));
        build->is_lossy = detail.local_loss > bar;
    }
    return KARST_OK;
}

// Meshes a box of the chunk's cells into `fresh`.
static karst_result mesh_cells(sampler *work, const karst_cell_arrays *arrays, karst_box cells) {
    const karst_recipe *recipe = work->build->recipe;
    int32_t level = work->build->key.level;
    karst_box placed = box_move(cells, chunk_key_cells(work->build->key).min);
    work->block = samples_over(placed, level, recipe->padding);
    karst_cells_lend(arrays, &work->block);
    TRY(karst_pass_run(work->pass, run_mesher, work, &work->fresh));
    TRY(judge_detail(work));
    bool morphs = recipe_morphs(recipe, level) && work->fresh.size.vertices != 0;
    if (morphs) {
        work->other = samples_over(box_coarsen(placed, 1), level + 1, MORPH_PADDING);
        TRY(read_block(work, &work->other, samples_cells(&work->other)));
    }
    TRY(morph(work, morphs ? &work->other : NULL));
    karst_geometry_move(&work->fresh, STREAM_POSITIONS, cells.min);
    karst_geometry_move(&work->fresh, STREAM_MORPH, cells.min);
    return KARST_OK;
}

static karst_box cells_to_mesh(const karst_pass *pass, uint64_t block) {
    karst_box whole = section_box(block, pass->block);
    karst_box cells = box_intersection(whole, pass->cells);
    int32_t least = NARROWEST_SAMPLES - 2 * pass->build->recipe->padding;
    cells.max.x = MIN(MAX(cells.max.x, cells.min.x + least), whole.max.x);
    cells.min.x = MIN(cells.min.x, cells.max.x - least);
    return cells;
}

// The blocks that the surface may cross are read as one, since they share their padding.
static karst_result mesh_body(sampler *work) {
    const karst_pass *pass = work->pass;
    karst_int3 corner = chunk_key_cells(work->build->key).min;
    karst_cell_arrays arrays = {0};
    uint64_t crossed = 0;
    FOR_EACH_IN_WORD (block, pass->blocks) {
        karst_box cells = box_move(cells_to_mesh(pass, block), corner);
        if (may_have_surface(work->build, cells)) {
            crossed |= (uint64_t)1 << block;
            arrays.cells = box_union(arrays.cells, box_grow(cells, work->build->recipe->padding));
        }
    }
    TRY(read_cells(work, 0, work->build->key.level, arrays.cells, &arrays));
    FOR_EACH_IN_WORD (block, pass->blocks) {
        karst_box cells = cells_to_mesh(pass, block);
        work->fresh.size = (karst_panel_size){0};
        TRY(crossed >> block & 1 ? mesh_cells(work, &arrays, cells) : KARST_OK);
        TRY(karst_pass_graft(pass, block, cells, &work->fresh));
    }
    return KARST_OK;
}

static karst_result mesh_transition(sampler *work) {
    const karst_build *build = work->build;
    karst_face face = work->pass->transition;
    int32_t level = build->key.level;
    karst_box near = face_slab(chunk_key_cells(build->key), face, MORPH_PADDING);
    karst_box slab = transition_cells(build->key, face);
    if ((signs_in(build, level, near) | signs_in(build, level - 1, slab)) == BOTH_SIGNS) {
        work->block = samples_over(chunk_key_cells(build->key), level, build->recipe->padding);
        work->other = karst_samples_defaults();
        TRY(karst_transition_samples(&work->block, face, &work->other));
        TRY(read_block(work, &work->block, near));
        TRY(read_block(work, &work->other, slab));
        TRY(karst_pass_run(work->pass, run_mesher, work, &work->fresh));
        TRY(morph(work, &work->block));
    }
    return karst_pass_graft(work->pass, 0, whole_chunk_cells(), &work->fresh);
}

karst_result karst_pass_sampled(const karst_pass *pass) {
    sampler work = {
        .pass = pass, .build = pass->build, .workshop = pass->workshop, .fresh = pass->kind};
    return pass->transition == KARST_FACE_NONE ? mesh_body(&work) : mesh_transition(&work);
}
