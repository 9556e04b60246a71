// Meshing parts of one chunk, whatever the mesher.
#include "surface/build.h"

#include "base/error.h"

// Patches cut quads up and double the vertices on their rims, so a block is now and then made anew.
enum { MOST_PATCHES = 16 };

enum { FIRST_VERTICES = 4096, MOST_ELEMENTS = 1 << 25 };

// The rest has a size that goes with the recipe, whatever is meshed.
static void release_mesh_room(karst_workshop *workshop) {
    karst_heap *heap = workshop->heap;
    ARRAY_RELEASE(heap, &workshop->quads);
    ARRAY_RELEASE(heap, &workshop->sorted_quads);
    ARRAY_RELEASE(heap, &workshop->triangles);
    ARRAY_RELEASE(heap, &workshop->marks);
    ARRAY_RELEASE(heap, &workshop->numbers);
    ARRAY_RELEASE(heap, &workshop->moves);
    workshop->triangle_room = (karst_panel_size){0};
}

void karst_workshop_release(karst_workshop *workshop) {
    release_mesh_room(workshop);
    ARRAY_RELEASE(workshop->heap, &workshop->scratch);
    ARRAY_RELEASE(workshop->heap, &workshop->samples[0]);
    ARRAY_RELEASE(workshop->heap, &workshop->samples[1]);
}

void karst_workshop_ease(karst_workshop *workshop) {
    if (scratch_is_due(&workshop->use)) {
        release_mesh_room(workshop);
    }
}

// The one material of a chunk, or -1.
static int32_t sole_material(const karst_chunk *chunk) {
    return !chunk ? KARST_AIR : chunk_is_uniform(chunk) ? chunk_brick(chunk, 0).uniform : -1;
}

bool karst_build_is_void(const karst_build *build) {
    const karst_chunk *const *chunks = build->chunks[TIER_OWN];
    int32_t material = sole_material(chunks[NEIGHBOURHOOD_CENTRE]);
    bool is_blocky = build->recipe->family == FAMILY_BLOCKY;
    if (is_blocky && material == KARST_AIR) {
        return true;
    }
    bool is_void = material >= 0 && build->parts == PART_BODY &&
                   !(is_blocky && build->looks->opacities[material] == KARST_CUTOUT);
    for (size_t i = 0; is_void && i < NEIGHBOURHOOD_CHUNKS; i++) {
        is_void = sole_material(chunks[i]) == material;
    }
    return is_void;
}

static uint32_t common_streams(const karst_recipe *recipe) {
    uint32_t streams = 1 << STREAM_POSITIONS;
    streams |= recipe_has(recipe, KARST_VERTEX_NORMAL) ? 1 << STREAM_NORMALS : 0;
    streams |= recipe_has(recipe, KARST_VERTEX_MATERIAL) ? 1 << STREAM_MATERIALS : 0;
    streams |= recipe_has(recipe, KARST_VERTEX_TEXTURE) ? 1 << STREAM_UVS | 1 << STREAM_TILES : 0;
    return streams | (recipe_has(recipe, KARST_VERTEX_OCCLUSION) ? 1 << STREAM_OCCLUSION : 0);
}

static uint32_t ground_streams(const karst_recipe *recipe, int32_t level) {
    bool has_borders = recipe->family == FAMILY_SMOOTH && recipe->desc.transitions && level != 0;
    uint32_t streams = recipe->desc.packed_quads ? 0 : common_streams(recipe);
    streams |= recipe_has(recipe, KARST_VERTEX_MORPH) ? 1 << STREAM_MORPH : 0;
    return streams | (has_borders ? 1 << STREAM_SECONDARY | 1 << STREAM_BORDERS : 0);
}

karst_result karst_pass_make_panel(const karst_pass *pass, uint64_t block, karst_panel_size size,
                                   karst_panel **panel) {
    uint32_t slot = pass_slot(pass, block);
    *panel = NULL;
    if (size.quads + size.indices != 0) {
        karst_geometry geometry = pass->kind;
        geometry.size = size;
        scratch_note(&pass->workshop->use, karst_geometry_lay_out(&geometry, NULL));
        *panel = karst_panel_allocate(pass->workshop->heap, geometry, pass->build->key, slot,
                                      section_box(block, pass->block));
        if (!*panel) {
            return FAIL_MEMORY();
        }
        const karst_panel *base = pass_base(pass, block);
        (*panel)->patches = base ? base->patches + 1 : 0;
    }
    pass->build->after[slot] = *panel;
    return KARST_OK;
}

karst_blocky_desc karst_pass_blocky_desc(const karst_pass *pass) {
    const karst_looks *looks = pass->build->looks;
    karst_blocky_desc desc = pass->build->recipe->blocky;
    desc.section = MIN(pass->block.x, MIN(pass->block.y, pass->block.z));
    desc.transition = pass->transition;
    desc.material_count = looks->count;
    desc.opacities = looks->opacities;
    desc.tiles = pass->kind.streams >> STREAM_TILES & 1 ? looks->tiles : NULL;
    return desc;
}

karst_result karst_pass_run(const karst_pass *pass, karst_result (*mesher)(void *, karst_mesh *),
                            void *work, karst_geometry *fresh) {
    karst_workshop *workshop = pass->workshop;
    karst_panel_size *room = &workshop->triangle_room;
    karst_mesh mesh = {.vertex_count = FIRST_VERTICES, .index_count = (size_t)6 * FIRST_VERTICES};
    karst_result result;
    do {
        if (mesh.vertex_count > MOST_ELEMENTS || mesh.index_count > MOST_ELEMENTS) {
            return FAIL(KARST_ERROR_LIMIT, "a block may have %d vertices or indices",
                        MOST_ELEMENTS);
        }
        room->vertices = MAX(room->vertices, (size_t)1 << bits_for(mesh.vertex_count));
        room->indices = MAX(room->indices, (size_t)1 << bits_for(mesh.index_count));
        fresh->size = *room;
        TRY(ARRAY_RESERVE(workshop->heap, &workshop->triangles,
                          karst_geometry_lay_out(fresh, NULL)));
        karst_geometry_lay_out(fresh, workshop->triangles.items);
        mesh = karst_geometry_mesh(fresh, 0, 0);
        mesh.vertex_count = mesh.index_count = 0;
        result = mesher(work, &mesh);
    } while (mesh.vertex_count > room->vertices || mesh.index_count > room->indices);
    fresh->size = (karst_panel_size){0, mesh.vertex_count, mesh.index_count};
    return result;
}

static karst_int3 body_block(const karst_build *build) {
    return build->key.level == 0 ? build->recipe->desc.block_size : int3_splat(KARST_CHUNK_SIZE);
}

void karst_build_aim(karst_build *build, uint64_t sections, karst_box cells) {
    karst_family family = build->recipe->family;
    // A coarse smooth mesh draws back from its block's faces, which a patch would take for its own.
    bool can_patch = family == FAMILY_BLOCKY || (family == FAMILY_SMOOTH && build->key.level == 0);
    build->cells = cells;
    FOR_EACH_IN_WORD (block, sections_every(body_block(build))) {
        karst_box whole = section_box(block, body_block(build));
        const karst_panel *old = build->before[block];
        if (sections_in(whole) & sections) {
            build->blocks |= (uint64_t)1 << block;
            bool is_whole = !can_patch || (old && old->patches >= MOST_PATCHES);
            build->cells = is_whole ? box_union(build->cells, whole) : build->cells;
        }
    }
}

karst_box karst_build_reach(const karst_build *build) {
    bool is_narrow =
        build->recipe->family == FAMILY_BLOCKY && build->parts == PART_BODY && !build->with_liquids;
    karst_box cells = box_grow(is_narrow ? build->cells : whole_chunk_cells(), 1);
    return box_move(box_coarsen(cells, CHUNK_SHIFT), chunk_key_place(build->key));
}

static karst_result build_ground(karst_pass pass) {
    karst_build *build = pass.build;
    pass.kind.streams = ground_streams(build->recipe, build->key.level);
    if (pass.transition == KARST_FACE_NONE) {
        if (build->blocks == 0) {
            return KARST_OK;
        }
        pass.block = body_block(build);
        pass.blocks = build->blocks;
        pass.cells = build->cells;
        build->meshed_cells = box_volume(build->cells);
    }
    return (build->recipe->family == FAMILY_BLOCKY ? karst_pass_blocky : karst_pass_sampled)(&pass);
}

static karst_result build_parts(karst_build *build, karst_workshop *workshop) {
    const karst_recipe *recipe = build->recipe;
    FOR_EACH_IN_WORD (part, build->parts) {
        karst_pass pass = {
            .build = build,
            .workshop = workshop,
            .transition = (karst_face)part,
            .kind.winding = recipe->desc.winding,
            .block = int3_splat(KARST_CHUNK_SIZE),
            .blocks = 1,
            .cells = whole_chunk_cells(),
        };
        TRY(build_ground(pass));
        pass.is_liquid = true;
        pass.kind.streams = common_streams(recipe);
        TRY(build->with_liquids ? karst_pass_liquids(&pass) : KARST_OK);
    }
    return KARST_OK;
}

karst_result karst_build_run(karst_build *build, karst_workshop *workshop) {
    karst_workshop_ease(workshop);
    karst_result result = build_parts(build, workshop);
    for (size_t slot = 0; slot < PANEL_SLOTS; slot++) {
        karst_panel *made = build->after[slot];
        if (made != build->before[slot] &&
            (result != KARST_OK || (made && karst_panel_equal(made, build->before[slot])))) {
            karst_panel_release(workshop->heap, made);
            build->after[slot] = build->before[slot];
        } else if (made && made != build->before[slot] && build->recipe->desc.tight_bounds) {
            karst_panel_measure(made);
        }
    }
    return result;
}
