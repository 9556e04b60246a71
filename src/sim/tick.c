// The tick, its events, and the queries that see the world as it does.
#include "base/point.h"
#include "sim/necks.h"
#include "sim/sim.h"
#include "sim/support.h"

typedef karst_result (*sim_system)(karst_sim *sim, uint64_t limit);

// Each may work until the tick has spent so many eighths of its budget.
static const struct {
    sim_system run;
    uint64_t eighths;
} systems[] = {
    {karst_sim_loosen, 4}, {karst_sim_drop, 8}, {karst_sim_slide, 7}, {karst_sim_rain, 8}};

void karst_sim_open(karst_sim *sim, karst_editor *editor, const karst_source *source,
                    float voxel_size) {
    karst_heap *heap = editor->store->heap;
    *sim = (karst_sim){.editor = editor};
    karst_sim_state_init(&sim->state, heap);
    karst_survey_init(&sim->survey, editor->store, source, &sim->state.settings);
    karst_sheets_init(&sim->sheets, &sim->survey);
    karst_drafts_init(&sim->drafts, heap);
    karst_flow_init(&sim->flow, &sim->survey, &sim->drafts);
    masks_init(&sim->occupied, heap);
    sim->scales.survey = &sim->survey;
    sim->scales.voxel_micrometres = (uint64_t)in_micrometres(voxel_size);
}

static void release_ground_scratch(karst_sim *sim) {
    ARRAY_RELEASE(sim->state.heap, &sim->seeds);
    ARRAY_RELEASE(sim->state.heap, &sim->region);
    karst_map_release(&sim->occupied);
    karst_scales_release(&sim->scales);
    karst_survey_release(&sim->survey);
}

static void release_flow_scratch(karst_sim *sim) {
    karst_flow_release(&sim->flow);
    karst_drafts_release(&sim->drafts);
}

void karst_sim_close(karst_sim *sim) {
    karst_sim_drop_events(sim, 0);
    ARRAY_RELEASE(sim->state.heap, &sim->events);
    release_flow_scratch(sim);
    release_ground_scratch(sim);
    karst_sim_state_release(&sim->state);
}

bool karst_sim_ease(karst_sim *sim) {
    bool is_ground_due = scratch_is_due(&sim->ground_use);
    bool is_flow_due = scratch_is_due(&sim->flow_use);
    if (is_ground_due) {
        release_ground_scratch(sim);
    }
    if (is_flow_due) {
        release_flow_scratch(sim);
    }
    return is_ground_due || is_flow_due;
}

static void note_ground_use(karst_sim *sim) {
    const karst_survey *survey = &sim->survey;
    scratch_note(&sim->ground_use, survey->pieces.count * sizeof(karst_part) +
                                       survey->by_place.count * sizeof(karst_chunk_view) +
                                       survey->aloft.count * survey->aloft.entry_size);
}

// It forgets the towers, so that a later step without any does not count these.
static void note_flow_use(karst_sim *sim) {
    scratch_note(&sim->flow_use, sim->flow.towers.storeys.count * BRICK_VOXELS +
                                     sim->drafts.by_place.count * sizeof(karst_draft));
    sim->flow.towers.storeys.count = 0;
}

// Where only liquid has moved, the ground is not disturbed.
static karst_result stir(karst_sim *sim, const karst_swap *swap) {
    const karst_int3 chunk = chunk_key_place(swap->key);
    karst_mask disturbed = {{0}};
    FOR_EACH_BIT (index, &swap->bricks) {
        const karst_chunk_key key = chunk_key(place_within(chunk, index), 0);
        if (sim->sheets.by_brick.count != 0 && karst_map_find(&sim->sheets.by_brick, &key)) {
            mask_set(&disturbed, index);
        }
    }
    TRY(karst_masks_add(&sim->state.stirred[SLEEPER_LIQUID], chunk, &swap->bricks));
    return karst_sim_stir(&sim->state, chunk, &disturbed);
}

// Each system may use what those before it have left, and does some work however little that is.
static karst_result tick(karst_sim *sim) {
    karst_survey *survey = &sim->survey;
    TRY(karst_sim_refresh_falls(sim));
    TRY(karst_survey_exclude_falls(survey, &sim->state));
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        uint64_t share = sim->state.settings.budget * systems[i].eighths / 8;
        TRY(systems[i].run(sim, MAX(share, survey->work + 1)));
        TRY(karst_survey_check(survey));
    }
    TRY(karst_sheets_draft(&sim->sheets, sim->editor->layers, &sim->drafts));
    TRY(karst_flow_tick(&sim->flow, &sim->state, sim->editor));
    TRY(karst_drafts_stage(&sim->drafts, sim->editor));
    for (size_t i = 0; i < sim->editor->swaps.count; i++) {
        TRY(stir(sim, &sim->editor->swaps.items[i]));
    }
    return KARST_OK;
}

karst_result karst_sim_step(karst_sim *sim, karst_reader step) {
    bool ticks;
    TRY(karst_step_prepare(step, &sim->state, &ticks));
    TRY(karst_survey_begin(&sim->survey));
    karst_result result = ticks ? tick(sim) : KARST_OK;
    note_ground_use(sim);
    note_flow_use(sim);
    karst_sheets_release(&sim->sheets);
    karst_drafts_clear(&sim->drafts);
    return result;
}

// Events ------------------------------------------------------------------------------------------

karst_fall_event karst_sim_describe(karst_sim *sim, const karst_fall *fall,
                                    karst_fall_phase phase) {
    karst_box bounds = karst_masks_bounds(&fall->voxels);
    karst_fall_event event = {
        .size = sizeof event, .phase = phase, .fall = fall->id, .bounds = bounds, .swept = bounds};
    for (size_t i = 0; i < fall->voxels.count; i++) {
        karst_site site = site_at(&sim->survey, map_place_at(&fall->voxels, i));
        karst_brick brick = site.view->chunk ? site_brick(site) : brick_uniform(KARST_AIR);
        for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
            karst_mask voxels = brick_layer_voxels(brick, layer);
            voxels = mask_and(&voxels, masks_at(&fall->voxels, i));
            uint32_t count = mask_count(&voxels);
            event.voxels += count;
            event.mass +=
                (double)count *
                survey_material(&sim->survey, brick_layer_material(brick, layer))->density;
        }
    }
    double edge = (double)sim->scales.voxel_micrometres / 1e6;
    event.mass *= edge * edge * edge;
    return event;
}

karst_result karst_sim_tell(karst_sim *sim, karst_fall_event event) {
    if (sim->is_silent || (sim->events.count >= KARST_MAX_FALL_EVENTS && !event.prefab)) {
        karst_prefab_release(event.prefab);
        return KARST_OK;
    }
    karst_result result = ARRAY_RESERVE(sim->state.heap, &sim->events, sim->events.count + 1);
    if (result != KARST_OK) {
        karst_prefab_release(event.prefab);
        return result;
    }
    sim->events.items[sim->events.count++] = event;
    return KARST_OK;
}

void karst_sim_drop_events(karst_sim *sim, size_t first) {
    while (sim->events.count > first) {
        karst_prefab_release(sim->events.items[--sim->events.count].prefab);
    }
}

// Queries -----------------------------------------------------------------------------------------

static karst_result begin_query(karst_sim *sim) {
    TRY(karst_survey_begin(&sim->survey));
    sim->survey.is_query = true;
    return karst_survey_exclude_falls(&sim->survey, &sim->state);
}

static karst_result end_query(karst_sim *sim) {
    note_ground_use(sim);
    return karst_survey_check(&sim->survey);
}

karst_result karst_sim_is_supported(karst_sim *sim, karst_int3 voxel, bool *is_supported) {
    karst_survey *survey = &sim->survey;
    *is_supported = false;
    if (!box_holds(survey->store->bounds, voxel)) {
        return KARST_OK;
    }
    TRY(begin_query(sim));
    karst_span_of_pieces span =
        site_pieces(survey, site_at(survey, int3_shift_down(voxel, BRICK_SHIFT)));
    for (uint32_t piece = span.first; piece < span.end; piece++) {
        if (mask_get(&piece_at(survey, piece)->voxels, place_index(voxel))) {
            *is_supported = karst_is_held(survey, piece);
        }
    }
    return end_query(sim);
}

karst_result karst_sim_read_stress(karst_sim *sim, karst_box bricks, uint16_t *stress) {
    karst_survey *survey = &sim->survey;
    TRY(begin_query(sim));
    sim->seeds.count = 0;
    FOR_EACH_IN_BOX (brick, bricks) {
        stress[box_index(bricks, brick)] = 0;
        karst_span_of_pieces span = site_pieces(survey, site_at(survey, brick));
        for (uint32_t piece = span.first; piece < span.end; piece++) {
            if (piece_at(survey, piece)->bears && karst_is_held(survey, piece)) {
                survey_push(survey, &sim->seeds, piece);
            }
        }
    }
    karst_scales *scales = &sim->scales;
    karst_weigh(scales, &sim->seeds, true);
    karst_sort_uprights(scales);
    for (size_t i = 0; i < scales->uprights.count; i++) {
        (void)karst_press(scales, scales->uprights.items[i]);
    }
    for (uint32_t piece = CLOSED_PIECE + 1; piece < survey->pieces.count; piece++) {
        karst_int3 brick = site_place(piece_at(survey, piece)->site);
        if (box_holds(bricks, brick)) {
            uint16_t *cell = &stress[box_index(bricks, brick)];
            *cell = (uint16_t)MAX(*cell, MIN(karst_piece_stress(scales, piece), UINT16_MAX));
        }
    }
    return end_query(sim);
}
