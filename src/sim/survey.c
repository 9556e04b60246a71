// The chunks that a tick sees, and the pieces of their bricks.
#include "sim/survey.h"

enum {
    // A material is strong from this many kPa for each kg/m³: wood and steel are, and rock is not.
    STRONG_RATIO = 30,
    GENERATION_WORK = 512, // What making a chunk again costs.
    KEPT_VIEWS = 64,
    KEPT_PIECES = 8192,
};

void karst_survey_init(karst_survey *survey, const karst_store *store, const karst_source *source,
                       const karst_settings *settings) {
    *survey = (karst_survey){.store = store,
                             .source = source,
                             .settings = settings,
                             .heap = store->heap,
                             .revision = UINT64_MAX};
    masks_init(&survey->aloft, survey->heap);
    masks_init(&survey->aloft_bricks, survey->heap);
    masks_init(&survey->leant_on, survey->heap);
    karst_map_init(&survey->by_place, survey->heap, sizeof(karst_chunk_view *));
    survey->closed.split = mask_all(true);
    survey->closed.knows_whole = true;
    for (size_t i = 0; i < CHUNK_BRICKS; i++) {
        survey->closed.count[i] = 1;
    }
    for (size_t face = 0; face < FACE_COUNT; face++) {
        survey->closed.beside[face] = &survey->closed;
    }
}

static void forget_views(karst_survey *survey, size_t kept) {
    for (size_t i = 0; i < survey->by_place.count; i++) {
        karst_chunk_release(survey->views.items[i]->generated);
    }
    karst_map_clear(&survey->by_place);
    while (survey->views.count > kept) {
        karst_release(survey->heap, survey->views.items[--survey->views.count],
                      sizeof(karst_chunk_view));
    }
}

void karst_survey_release(karst_survey *survey) {
    forget_views(survey, 0);
    karst_map_release(&survey->by_place);
    karst_map_release(&survey->aloft);
    karst_map_release(&survey->aloft_bricks);
    karst_map_release(&survey->leant_on);
    ARRAY_RELEASE(survey->heap, &survey->views);
    ARRAY_RELEASE(survey->heap, &survey->pieces);
    ARRAY_RELEASE(survey->heap, &survey->queue);
    ARRAY_RELEASE(survey->heap, &survey->missing);
}

static void sort_materials(karst_survey *survey) {
    survey->revision = survey->store->materials.revision;
    survey->indestructibles = 0;
    for (uint32_t id = 1; id < survey->store->materials.count; id++) {
        uint32_t flags = survey_material(survey, (karst_material)id)->flags;
        uint64_t bit = material_bit((karst_material)id);
        survey->indestructibles |= flags & KARST_MATERIAL_INDESTRUCTIBLE ? bit : 0;
    }
}

karst_result karst_survey_begin(karst_survey *survey) {
    forget_views(survey, KEPT_VIEWS);
    karst_map_clear(&survey->aloft);
    karst_map_clear(&survey->aloft_bricks);
    karst_map_clear(&survey->leant_on);
    survey->work = survey->missing.count = survey->queue.count = 0;
    survey->result = KARST_OK;
    survey->is_query = false;
    if (survey->revision != survey->store->materials.revision) {
        sort_materials(survey);
    }
    if (survey->pieces.capacity > KEPT_PIECES) {
        ARRAY_RELEASE(survey->heap, &survey->pieces);
    }
    TRY(ARRAY_RESERVE(survey->heap, &survey->pieces, 1));
    survey->pieces.count = 1;
    survey->pieces.items[CLOSED_PIECE] = (karst_part){.voxels = mask_all(true),
                                                      .site = {&survey->closed, 0},
                                                      .bears = true,
                                                      .is_anchor = true,
                                                      .verdict = VERDICT_HELD};
    memset(survey->pieces.items[CLOSED_PIECE].faces, 0xFF, sizeof survey->pieces.items->faces);
    return KARST_OK;
}

karst_result karst_survey_exclude_falls(karst_survey *survey, const karst_sim_state *state) {
    for (size_t i = 0; i < state->falls.count; i++) {
        TRY(karst_masks_add_all(&survey->aloft, &state->falls.items[i].voxels));
    }
    return karst_masks_add_places(&survey->aloft_bricks, &survey->aloft);
}

karst_result karst_survey_check(const karst_survey *survey) {
    TRY(survey->result);
    return survey->missing.count != 0 ? karst_fail_not_loaded(survey->missing.items[0]) : KARST_OK;
}

// Chunks ------------------------------------------------------------------------------------------

static bool is_active(const karst_survey *survey, karst_chunk_key key) {
    return store_has_place(survey->store, chunk_key_place(key)) &&
           (survey->is_query || settings_activate(survey->settings, chunk_key_place(key)));
}

static karst_result add_view(karst_survey *survey, karst_chunk_key key, const karst_chunk *chunk,
                             karst_chunk_view **added) {
    size_t used = survey->by_place.count;
    TRY(karst_map_reserve(&survey->by_place, 1));
    if (used == survey->views.count) {
        TRY(ARRAY_RESERVE(survey->heap, &survey->views, used + 1));
        survey->views.items[used] = karst_allocate(survey->heap, sizeof(karst_chunk_view));
        TRY(survey->views.items[used] ? KARST_OK : FAIL_MEMORY());
        survey->views.count++;
    }
    karst_chunk_view *view = *added = survey->views.items[used];
    if (chunk) {
        memset(view, 0, offsetof(karst_chunk_view, first));
        view->chunk = chunk;
        view->at = chunk_key_place(key);
        view->has_anchors = boxes_meet(&survey->settings->anchors, chunk_key_cells(key));
    } else {
        *view = survey->closed;
    }
    *(karst_chunk_view **)karst_map_put(&survey->by_place, &key) = view;
    if (!chunk) {
        TRY(ARRAY_APPEND(survey->heap, &survey->missing, key));
    }
    return KARST_OK;
}

karst_chunk_view *karst_survey_view(karst_survey *survey, karst_int3 chunk) {
    karst_chunk_key key = chunk_key(chunk, 0);
    karst_chunk_view **known = karst_map_find(&survey->by_place, &key);
    karst_chunk_view *view = known ? *known : &survey->closed;
    if (!known && is_active(survey, key)) {
        survey_accepts(survey, add_view(survey, key, store_find(survey->store, key), &view));
    }
    return view;
}

void karst_survey_lean(karst_survey *survey, const karst_chunk_view *view, const karst_mask *bricks,
                       karst_face face) {
    karst_int3 chunk = int3_add(view->at, karst_face_normal(face));
    if (store_has_place(survey->store, chunk)) {
        karst_mask beyond = karst_mask_across(bricks, face);
        survey_accepts(survey, karst_masks_add(&survey->leant_on, chunk, &beyond));
    }
}

// A bit for each of 64 slots that is a material other than air.
static uint64_t uniform_solids(const uint32_t *slots) {
    uint8_t flags[64];
    for (size_t i = 0; i < 64; i++) {
        flags[i] = (int32_t)slots[i] > 0;
    }
    return slice_of_flags(flags);
}

const karst_mask *karst_survey_whole(karst_survey *survey, karst_chunk_view *view) {
    const karst_chunk *chunk = view->chunk;
    if (view->knows_whole) {
        return &view->whole;
    }
    karst_mask whole = chunk->occupied;
    for (size_t z = 0; z < 8 && !chunk_is_uniform(chunk); z++) {
        whole.words[z] = whole.words[z] != 0 ? uniform_solids(chunk->slots + 64 * z) : 0;
    }
    if (chunk_may_be_wet(&survey->store->materials, chunk)) {
        FOR_EACH_BIT (index, &whole) {
            karst_material material = chunk_brick(chunk, index).uniform;
            if (survey_material(survey, material)->flags & KARST_MATERIAL_LIQUID) {
                mask_clear(&whole, index);
            }
        }
    }
    karst_mask aloft = masks_get(&survey->aloft_bricks, view->at);
    view->whole = mask_without(&whole, &aloft);
    view->knows_whole = true;
    return &view->whole;
}

// Pieces ------------------------------------------------------------------------------------------

karst_mask karst_survey_voxels(const karst_survey *survey, karst_brick brick, uint32_t without) {
    karst_mask voxels = brick_solid(brick);
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        if (survey_material(survey, brick_layer_material(brick, layer))->flags & without) {
            karst_mask left_out = brick_layer_voxels(brick, layer);
            voxels = mask_without(&voxels, &left_out);
        }
    }
    return voxels;
}

// A brick's voxels by what they do.
typedef struct roles {
    karst_mask matter, fixed, strong;
} roles;

static roles find_roles(const karst_survey *survey, karst_site site) {
    karst_brick brick = site_brick(site);
    roles found = {.matter = brick_solid(brick)};
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        const karst_material_desc *desc =
            survey_material(survey, brick_layer_material(brick, layer));
        bool is_strong = desc->strength >= (uint64_t)STRONG_RATIO * desc->density;
        if (!is_strong &&
            !(desc->flags & (KARST_MATERIAL_LIQUID | KARST_MATERIAL_INDESTRUCTIBLE))) {
            continue;
        }
        karst_mask voxels = brick_layer_voxels(brick, layer);
        if (desc->flags & KARST_MATERIAL_INDESTRUCTIBLE) {
            found.fixed = mask_or(&found.fixed, &voxels);
        } else if (desc->flags & KARST_MATERIAL_LIQUID) {
            found.matter = mask_without(&found.matter, &voxels);
        } else {
            found.strong = mask_or(&found.strong, &voxels);
        }
    }
    const karst_boxes *anchors = &survey->settings->anchors;
    for (size_t i = 0; site.view->has_anchors && i < anchors->count; i++) {
        karst_box box = box_cube(int3_scale(site_place(site), 8), 8);
        karst_box inside = box_intersection(anchors->items[i], box);
        if (!box_is_empty(inside)) {
            karst_mask marked = mask_of_box(box_from(inside, box.min));
            found.fixed = mask_or(&found.fixed, &marked);
        }
    }
    const karst_mask *aloft = masks_find(&survey->aloft, site_place(site));
    found.matter = aloft ? mask_without(&found.matter, aloft) : found.matter;
    return found;
}

void karst_survey_split(karst_survey *survey, karst_site site) {
    karst_chunk_view *view = site.view;
    mask_set(&view->split, site.index);
    view->first[site.index] = (uint32_t)survey->pieces.count;
    view->count[site.index] = 0;
    if (!mask_get(&view->chunk->occupied, site.index)) {
        return;
    }
    if (!survey_accepts(survey, ARRAY_RESERVE(survey->heap, &survey->pieces,
                                              survey->pieces.count + MAX_PIECES))) {
        view->first[site.index] = CLOSED_PIECE;
        view->count[site.index] = 1;
        return;
    }
    roles found = find_roles(survey, site);
    for (bool is_full = mask_is_full(&found.matter); !mask_is_empty(&found.matter);) {
        karst_part *piece = &survey->pieces.items[survey->pieces.count++];
        *piece = (karst_part){.site = site};
        piece->voxels = is_full ? found.matter : karst_mask_take_piece(&found.matter);
        found.matter = is_full ? mask_all(false) : found.matter;
        for (uint32_t face = 0; face < FACE_COUNT; face++) {
            piece->faces[face] = is_full ? UINT64_MAX : mask_face(&piece->voxels, (karst_face)face);
        }
        piece->is_anchor = masks_meet(&piece->voxels, &found.fixed);
        // Losing voxels must never make a piece bear load, or a fall could crush its way to a stop
        // on what lets it fall again.
        piece->bears = is_full || piece->is_anchor || masks_meet(&piece->voxels, &found.strong) ||
                       mask_count(&piece->voxels) >= SLIVER_VOXELS;
        view->count[site.index]++;
        survey->work++;
    }
}

size_t karst_survey_touching(karst_survey *survey, uint32_t piece, karst_face face,
                             uint32_t touching[MAX_TOUCHING]) {
    uint64_t ours = piece_at(survey, piece)->faces[face];
    if (ours == 0) {
        return 0;
    }
    karst_site site = piece_at(survey, piece)->site;
    karst_site beyond = site_beside(survey, site, face);
    karst_span_of_pieces span = site_pieces(survey, beyond);
    if (beyond.view == &survey->closed && site.view->chunk) {
        karst_mask brick = mask_of_place(site.index);
        karst_survey_lean(survey, site.view, &brick, face);
    }
    size_t count = 0;
    for (uint32_t other = span.first; other < span.end; other++) {
        const karst_part *part = piece_at(survey, other);
        if (part->verdict != VERDICT_TAKEN && ours & part->faces[face_opposite(face)]) {
            touching[count++] = other;
        }
    }
    return count;
}

// The generator's work ----------------------------------------------------------------------------

static bool differs(karst_survey *survey, karst_site site, const karst_mask *voxels,
                    karst_writer *writer) {
    karst_chunk_view *view = site.view;
    if (!view->chunk || view->chunk->drift == 0) {
        return false;
    }
    if (survey->source->generator.flags & KARST_GENERATOR_UNSTABLE) {
        return true;
    }
    if (!view->generated) {
        survey->work += GENERATION_WORK;
        if (!survey_accepts(survey, karst_source_make(survey->source, chunk_key(view->at, 0),
                                                      writer, &view->generated))) {
            return false;
        }
    }
    karst_brick now = site_brick(site);
    karst_brick made = chunk_brick(view->generated, site.index);
    if (karst_brick_equal(now, made)) {
        return false;
    }
    FOR_EACH_BIT (voxel, voxels) {
        if (brick_get(now, voxel) != brick_get(made, voxel)) {
            return true;
        }
    }
    return false;
}

bool karst_survey_is_touched(karst_survey *survey, const karst_masks *voxels,
                             karst_writer *writer) {
    karst_masks near;
    masks_init(&near, survey->heap);
    survey_accepts(survey, karst_masks_add_spread(&near, voxels));
    bool is_touched = false;
    for (size_t i = 0; i < near.count && !is_touched; i++) {
        is_touched =
            differs(survey, site_at(survey, map_place_at(&near, i)), masks_at(&near, i), writer);
    }
    karst_map_release(&near);
    return is_touched;
}
