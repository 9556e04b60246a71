// Drafting the meshes that are made from blocks of samples: the smooth ones, and a plug-in's.
#include "base/error.h"
#include "surface/build.h"

#include <string.h>

typedef struct sampler {
    const karst_build *build;
    karst_workshop *workshop;
    karst_samples block;
    karst_samples other; // The finer slab of a transition.
    karst_face face;
    karst_cell_arrays row; // Under a row of sections along x, which share their padding.
} sampler;

static karst_chunk_grid grid_of(const karst_build *build, int32_t level) {
    karst_tier tier = (karst_tier)(TIER_OWN + level - build->key.level);
    return (karst_chunk_grid){tier_extent(build->key, tier), build->chunks[tier]};
}

static karst_samples block_over(karst_box cells, int32_t level, int32_t padding) {
    karst_samples block = karst_samples_defaults();
    block.dimensions = int3_add(int3_subtract(cells.max, cells.min), int3_splat(2 * padding));
    block.padding = padding;
    block.level = level;
    block.origin = int3_scale(cells.min, 1 << level);
    return block;
}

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
    karst_byte_array *memory = &work->workshop->samples[which];
    TRY(ARRAY_RESERVE(work->workshop->draft.heap, memory, count * (sizeof(karst_material) + 1)));
    arrays->materials = (void *)memory->items;
    arrays->distances =
        work->build->recipe->reads_distances ? (int8_t *)(arrays->materials + count) : NULL;
    karst_chunk_grid grid = grid_of(work->build, level);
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
    karst_chunk_grid grid = grid_of(build, level);
    karst_contents found = karst_cells_survey(&grid, cells);
    bool has_air = found.has_air || (level != 0 && found.has_distances);
    return (has_air ? SIGN_AIR : 0) | (found.has_solid ? SIGN_SOLID : 0);
}

static bool may_have_surface(const karst_build *build, karst_box cells) {
    if (build->recipe->family == FAMILY_SMOOTH) {
        cells.max = int3_add(cells.max, int3_splat(1));
        return signs_in(build, build->key.level, cells) == BOTH_SIGNS;
    }
    karst_chunk_grid grid = grid_of(build, build->key.level);
    karst_contents found = karst_cells_survey(&grid, box_grow(cells, build->recipe->padding));
    return (found.has_air && found.has_solid) || found.has_materials || found.has_distances;
}

static karst_result mesh_smooth(const void *context, karst_mesh *mesh) {
    const sampler *work = context;
    return karst_mesh_smooth(&work->block, work->build->recipe->smooth, mesh);
}

static karst_result mesh_transition(const void *context, karst_mesh *mesh) {
    const sampler *work = context;
    return karst_mesh_transition(&work->block, work->face, &work->other, mesh);
}

static karst_result mesh_by_plug_in(const void *context, karst_mesh *mesh) {
    const sampler *work = context;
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

static void move_points(float *points, size_t count, karst_int3 offset) {
    const float steps[3] = {(float)offset.x, (float)offset.y, (float)offset.z};
    for (size_t i = 0; points && i < 3 * count; i += 3) {
        points[i] += steps[0];
        points[i + 1] += steps[1];
        points[i + 2] += steps[2];
    }
}

// Gives a stretch its morph targets on a coarser block, or its own positions if that is NULL.
static karst_result morph(const sampler *work, karst_stretch stretch, const karst_samples *coarse) {
    const karst_draft *draft = &work->workshop->draft;
    karst_geometry geometry = karst_draft_geometry(draft, stretch.start);
    karst_mesh mesh = karst_geometry_mesh(&geometry, stretch.size, draft->winding);
    float *targets = (void *)geometry.streams[STREAM_MORPH];
    if (targets && !coarse) {
        memcpy(targets, mesh.positions, mesh.vertex_count * stream_width(STREAM_MORPH));
    }
    return targets && coarse ? karst_mesh_morph(&mesh, work->block.origin, coarse, targets, NULL)
                             : KARST_OK;
}

static karst_result reserve_scratch(const sampler *work) {
    const karst_recipe *recipe = work->build->recipe;
    karst_draft *draft = &work->workshop->draft;
    karst_mesh_sizes sizes = {.scratch = recipe->plug_in.scratch_size};
    if (work->face != KARST_FACE_NONE) {
        TRY(karst_transition_sizes(&work->block, work->face, &sizes));
    } else if (recipe->family == FAMILY_SMOOTH) {
        TRY(karst_smooth_sizes(&work->block, recipe->smooth, &sizes));
    }
    return ARRAY_RESERVE(draft->heap, &draft->scratch, sizes.scratch);
}

static karst_result draft_section(sampler *work, uint64_t section, karst_box cells) {
    const karst_recipe *recipe = work->build->recipe;
    karst_draft *draft = &work->workshop->draft;
    karst_stretch *stretch = draft->stretches[section];
    int32_t level = work->build->key.level;
    work->block = block_over(cells, level, recipe->padding);
    karst_cells_lend(&work->row, &work->block);
    TRY(reserve_scratch(work));
    TRY(karst_draft_add(draft, stretch,
                        recipe->family == FAMILY_SMOOTH ? mesh_smooth : mesh_by_plug_in, work));
    bool morphs = recipe_morphs(recipe, level) && stretch->size.vertex != 0;
    if (morphs) {
        work->other = block_over(box_coarsen(cells, 1), level + 1, MORPH_PADDING);
        TRY(read_block(work, &work->other, samples_cells(&work->other)));
    }
    TRY(morph(work, *stretch, morphs ? &work->other : NULL));
    karst_geometry added = karst_draft_geometry(draft, stretch->start);
    move_points((void *)added.streams[STREAM_POSITIONS], stretch->size.vertex,
                section_corner(section));
    move_points((void *)added.streams[STREAM_MORPH], stretch->size.vertex, section_corner(section));
    return KARST_OK;
}

static karst_result draft_transition(sampler *work) {
    const karst_build *build = work->build;
    karst_draft *draft = &work->workshop->draft;
    int32_t level = build->key.level;
    karst_box near = face_slab(chunk_key_cells(build->key), work->face, MORPH_PADDING);
    karst_box slab = transition_cells(build->key, work->face);
    karst_draft_open(draft, 1);
    if ((signs_in(build, level, near) | signs_in(build, level - 1, slab)) != BOTH_SIGNS) {
        return KARST_OK;
    }
    work->block = block_over(chunk_key_cells(build->key), level, build->recipe->padding);
    work->other = karst_samples_defaults();
    TRY(karst_transition_samples(&work->block, work->face, &work->other));
    TRY(reserve_scratch(work));
    TRY(read_block(work, &work->block, near));
    TRY(read_block(work, &work->other, slab));
    TRY(karst_draft_add(draft, draft->stretches[0], mesh_transition, work));
    return morph(work, draft->stretches[0][0], &work->block);
}

static karst_box cells_of(const sampler *work, uint64_t section, karst_int3 unit) {
    return box_move(section_box(section, unit), chunk_key_cells(work->build->key).min);
}

static karst_result draft_row(sampler *work, uint64_t sections, karst_int3 unit) {
    karst_box cells = box_union(cells_of(work, lowest_bit(sections), unit),
                                cells_of(work, highest_bit(sections), unit));
    work->row.cells = box_grow(cells, work->build->recipe->padding);
    TRY(read_cells(work, 0, work->build->key.level, work->row.cells, &work->row));
    FOR_EACH_IN_WORD (section, sections) {
        TRY(draft_section(work, section, cells_of(work, section, unit)));
    }
    return KARST_OK;
}

karst_result karst_build_sampled(const karst_build *build, karst_workshop *workshop,
                                 karst_int3 unit, karst_face transition) {
    sampler work = {.build = build, .workshop = workshop, .face = transition};
    if (transition != KARST_FACE_NONE) {
        return draft_transition(&work);
    }
    uint64_t crossed = 0;
    FOR_EACH_IN_WORD (section, sections_every(unit)) {
        if (sections_in(section_box(section, unit)) & build->sections) {
            karst_draft_open(&workshop->draft, (uint64_t)1 << section);
            crossed |= (uint64_t)may_have_surface(build, cells_of(&work, section, unit)) << section;
        }
    }
    for (uint64_t row = 0xF; row != 0; row <<= 4) {
        TRY(crossed & row ? draft_row(&work, crossed & row, unit) : KARST_OK);
    }
    return KARST_OK;
}
