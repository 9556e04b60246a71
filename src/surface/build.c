// Meshing parts of one chunk, whatever the mesher.
#include "surface/build.h"

#include "base/error.h"

void karst_workshop_release(karst_workshop *workshop) {
    karst_heap *heap = workshop->draft.heap;
    ARRAY_RELEASE(heap, &workshop->quads);
    ARRAY_RELEASE(heap, &workshop->sorted_quads);
    ARRAY_RELEASE(heap, &workshop->samples[0]);
    ARRAY_RELEASE(heap, &workshop->samples[1]);
    karst_draft_release(&workshop->draft);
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

static uint32_t streams_of(const karst_recipe *recipe, int32_t level) {
    if (recipe->desc.packed_quads) {
        return 0;
    }
    bool has_borders = recipe->family == FAMILY_SMOOTH && recipe->desc.transitions && level != 0;
    uint32_t streams = 1 << STREAM_POSITIONS;
    streams |= recipe_has(recipe, KARST_VERTEX_NORMAL) ? 1 << STREAM_NORMALS : 0;
    streams |= recipe_has(recipe, KARST_VERTEX_MATERIAL) ? 1 << STREAM_MATERIALS : 0;
    streams |= recipe_has(recipe, KARST_VERTEX_TEXTURE) ? 1 << STREAM_UVS | 1 << STREAM_TILES : 0;
    streams |= recipe_has(recipe, KARST_VERTEX_OCCLUSION) ? 1 << STREAM_OCCLUSION : 0;
    streams |= recipe_has(recipe, KARST_VERTEX_MORPH) ? 1 << STREAM_MORPH : 0;
    return streams | (has_borders ? 1 << STREAM_SECONDARY | 1 << STREAM_BORDERS : 0);
}

static karst_result make_draft(const karst_build *build, karst_workshop *workshop, karst_int3 unit,
                               karst_face transition) {
    const karst_recipe *recipe = build->recipe;
    karst_draft *draft = &workshop->draft;
    bool is_blocky = recipe->family == FAMILY_BLOCKY;
    draft->streams = streams_of(recipe, build->key.level);
    draft->has_quads = recipe->desc.packed_quads;
    draft->group_count = draft->has_quads ? QUAD_GROUPS : is_blocky ? BLOCKY_TRIANGLE_GROUPS : 1;
    draft->winding = recipe->desc.winding;
    draft->end = (karst_mesh_mark){0};
    draft->sections = 0;
    TRY(karst_draft_reserve(draft, 1, 1));
    return (is_blocky ? karst_build_blocky : karst_build_sampled)(build, workshop, unit,
                                                                  transition);
}

static karst_result build_body(karst_build *build, karst_workshop *workshop) {
    bool is_detailed = build->key.level == 0;
    karst_int3 block = is_detailed ? build->recipe->desc.block_size : int3_splat(KARST_CHUNK_SIZE);
    bool has_sections = is_detailed && build->recipe->family != FAMILY_PLUG_IN;
    karst_int3 unit = has_sections ? int3_splat(SECTION_CELLS) : block;
    const karst_draft *draft = &workshop->draft;
    TRY(make_draft(build, workshop, unit, KARST_FACE_NONE));
    build->meshed_sections =
        (uint64_t)count_bits(draft->sections) * count_bits(sections_in(section_box(0, unit)));
    FOR_EACH_IN_WORD (slot, sections_every(block)) {
        karst_box cells = section_box(slot, block);
        karst_panel_place place = {build->key, (uint32_t)slot, cells,
                                   sections_in(cells) & sections_every(unit)};
        if (place.sections & draft->sections) {
            TRY(karst_panel_splice(draft, &place, build->before[slot], &build->after[slot]));
        }
    }
    return KARST_OK;
}

static karst_result build_parts(karst_build *build, karst_workshop *workshop) {
    if (build->parts & PART_BODY) {
        TRY(build_body(build, workshop));
    }
    FOR_EACH_IN_WORD (face, build->parts & ALL_TRANSITIONS) {
        uint32_t slot = FIRST_TRANSITION_SLOT + (uint32_t)face;
        karst_panel_place place = {build->key, slot, whole_chunk_cells(), 1};
        TRY(make_draft(build, workshop, int3_splat(KARST_CHUNK_SIZE), (karst_face)face));
        TRY(karst_panel_splice(&workshop->draft, &place, build->before[slot], &build->after[slot]));
    }
    return KARST_OK;
}

karst_result karst_build_run(karst_build *build, karst_workshop *workshop) {
    karst_result result = build_parts(build, workshop);
    for (size_t slot = 0; result != KARST_OK && slot < PANEL_SLOTS; slot++) {
        if (build->after[slot] != build->before[slot]) {
            karst_panel_release(workshop->draft.heap, build->after[slot]);
            build->after[slot] = build->before[slot];
        }
    }
    return result;
}
