// Letting a region go: it starts to fall, or is detached as a prefab.
#include "edit/prefab.h"
#include "sim/sim.h"

// Detaching ---------------------------------------------------------------------------------------

static karst_result describe_entry(void *survey, karst_material entry, karst_material_desc *desc) {
    *desc = *survey_material(survey, entry);
    return KARST_OK;
}

// `near` has the region and the air whose distances go with it.
static karst_result fill_prefab(karst_sim *sim, const karst_masks *voxels, const karst_masks *near,
                                karst_prefab *prefab, karst_writer *writer) {
    karst_places *bricks = &sim->sheets.order;
    TRY(karst_bricks_in_order(near, bricks));
    for (size_t i = 0; i < bricks->count;) {
        karst_int3 chunk = int3_shift_down(bricks->items[i], BRICK_SHIFT);
        karst_writer_begin(writer, NULL);
        for (;
             i < bricks->count && int3_equal(int3_shift_down(bricks->items[i], BRICK_SHIFT), chunk);
             i++) {
            karst_site site = site_at(&sim->survey, bricks->items[i]);
            karst_brick brick = site.view->chunk ? site_brick(site) : brick_uniform(KARST_AIR);
            karst_mask solid = brick_solid(brick);
            karst_mask air = mask_without(masks_find(near, bricks->items[i]), &solid);
            karst_mask kept = masks_get(voxels, bricks->items[i]);
            kept = mask_or(&kept, &air);
            karst_write_clipped(writer, site.index, brick, &kept);
        }
        TRY(karst_prefab_add_chunk(prefab, chunk, writer));
    }
    return karst_prefab_finish(prefab, describe_entry, &sim->survey);
}

static karst_result copy_out(karst_sim *sim, const karst_masks *voxels, karst_fall_event *event) {
    karst_prefab *made;
    TRY(karst_prefab_begin(&sim->state.heap->allocator, &made));
    made->box = event->bounds;
    karst_masks near;
    masks_init(&near, sim->state.heap);
    karst_writer *writer = NULL;
    karst_result result = sim->survey.store->is_smooth ? karst_masks_add_spread(&near, voxels)
                                                       : karst_masks_add_all(&near, voxels);
    result = result == KARST_OK ? karst_prefab_move_origin(made, event->bounds.min) : result;
    result = result == KARST_OK ? karst_writer_create(&made->heap, &writer) : result;
    result = result == KARST_OK ? fill_prefab(sim, voxels, &near, made, writer) : result;
    karst_writer_destroy(writer);
    karst_map_release(&near);
    return karst_prefab_hand_over(result, made, &event->prefab);
}

static karst_result detach(karst_sim *sim, const karst_fall *fall) {
    karst_fall_event event = karst_sim_describe(sim, fall, KARST_FALL_DETACHED);
    TRY(copy_out(sim, &fall->voxels, &event));
    TRY(karst_sim_tell(sim, event));
    TRY(karst_sheets_erase(&sim->sheets, &fall->voxels));
    return karst_sim_wake(&sim->state, &fall->voxels);
}

// Letting go --------------------------------------------------------------------------------------

// The state takes the fall's voxels over, if it keeps the fall.
static karst_result start(karst_sim *sim, karst_fall *fall, karst_fall_phase phase) {
    karst_sim_state *state = &sim->state;
    fall->id = ++state->fall_count;
    if (state->settings.detaches) {
        return detach(sim, fall);
    }
    TRY(karst_sim_tell(sim, karst_sim_describe(sim, fall, phase)));
    TRY(ARRAY_APPEND(state->heap, &state->falls, *fall));
    masks_init(&fall->voxels, state->heap);
    return KARST_OK;
}

// Adds what lies from a height on.
static void add_pieces(karst_survey *survey, const karst_indices *pieces, int32_t floor,
                       karst_masks *voxels) {
    for (size_t i = 0; i < pieces->count; i++) {
        const karst_part *part = piece_at(survey, pieces->items[i]);
        karst_int3 brick = site_place(part->site);
        int32_t skipped = (int32_t)MAX((int64_t)floor - 8 * (int64_t)brick.y, 0);
        karst_mask kept = mask_of_box((karst_box){{0, skipped, 0}, {8, 8, 8}});
        kept = mask_and(&kept, &part->voxels);
        survey_accepts(survey, karst_masks_add(voxels, brick, &kept));
    }
}

karst_result karst_sim_let_go(karst_sim *sim, const karst_indices *region, karst_fall_phase phase,
                              const karst_box *neck) {
    karst_survey *survey = &sim->survey;
    karst_fall fall = {.is_waiting = true};
    masks_init(&fall.voxels, survey->heap);
    add_pieces(survey, region, INT32_MIN, &fall.voxels);
    if (neck) {
        fall.neck = *neck;
        add_pieces(survey, &sim->scales.rim, neck->max.y, &fall.voxels);
    }
    survey->work += fall.voxels.count;
    bool is_touched = karst_survey_is_touched(survey, &fall.voxels, sim->editor->writer);
    for (size_t i = 0; i < region->count && !is_touched; i++) {
        piece_at(survey, region->items[i])->verdict =
            phase == KARST_FALL_LOOSENED ? VERDICT_SPARED : VERDICT_HELD;
    }
    karst_result result = karst_survey_check(survey);
    result = result == KARST_OK && is_touched ? start(sim, &fall, phase) : result;
    karst_map_release(&fall.voxels);
    return result;
}
