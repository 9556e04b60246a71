// Working through the pending bricks: what has no support, or too little, falls or is detached.
#include "edit/prefab.h"
#include "sim/footing.h"
#include "sim/necks.h"
#include "sim/sim.h"
#include "sim/support.h"

enum { SEED_WORK = 4 }; // What weighing a piece is likely to cost, with its neighbours.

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
    TRY(ARRAY_RESERVE(state->heap, &state->falls, state->falls.count + 1));
    state->falls.items[state->falls.count++] = *fall;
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

// Lets a region's pieces go, unless they are as the generator made them. They then go back into the
// graph. With a neck that has failed, the part of the scales' rim above that goes too.
static karst_result let_go(karst_sim *sim, const karst_indices *region, karst_fall_phase phase,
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

static bool has_room(const karst_sim *sim) {
    return sim->state.falls.count < KARST_MAX_FALLS;
}

// A brick stays pending if there is no room for all of its falls.
static karst_result check_brick(karst_sim *sim, karst_site site, bool *is_done) {
    karst_survey *survey = &sim->survey;
    bool weighs = sim->state.settings.weighs;
    *is_done = true;
    survey->work++;
    if (mask_get(&site.view->massive, site.index) &&
        (!weighs || karst_is_sturdy(&sim->scales, site))) {
        return KARST_OK;
    }
    karst_span_of_pieces span = site_pieces(survey, site);
    for (uint32_t piece = span.first; piece < span.end; piece++) {
        if (karst_is_held(survey, piece)) {
            if (weighs && piece_at(survey, piece)->bears) {
                survey_push(survey, &sim->seeds, piece);
            }
        } else if (piece_at(survey, piece)->verdict == VERDICT_LOOSE && has_room(sim)) {
            karst_take_loose(survey, piece, &sim->region);
            TRY(let_go(sim, &sim->region, KARST_FALL_LOOSENED, NULL));
        } else {
            *is_done &= piece_at(survey, piece)->verdict != VERDICT_LOOSE;
        }
    }
    return KARST_OK;
}

// What has been done, and what has yet to be done for it.
static uint64_t work_so_far(const karst_sim *sim) {
    return sim->survey.work + SEED_WORK * sim->seeds.count;
}

// Pending bricks in closed space wait there. Waking moves the masks, so they are found afresh.
static karst_result check_chunk(karst_sim *sim, size_t index, uint64_t limit) {
    karst_masks *pending = &sim->state.pending;
    karst_view *view = karst_survey_view(&sim->survey, masks_place(pending, index));
    karst_box world = box_coarsen(sim->survey.store->bounds, CHUNK_SHIFT);
    if (!view->chunk) {
        if (!box_holds(world, masks_place(pending, index))) {
            *masks_at(pending, index) = mask_all(false);
        }
        return KARST_OK;
    }
    sim->survey.work++;
    karst_mask bricks = mask_and(masks_at(pending, index), &view->chunk->occupied);
    *masks_at(pending, index) = mask_all(false);
    uint32_t first = mask_next(&bricks, 0);
    FOR_EACH_BIT (brick, &bricks) {
        bool is_done = false;
        if (work_so_far(sim) < limit || brick == first) {
            TRY(check_brick(sim, (karst_site){view, brick}, &is_done));
        }
        if (!is_done) {
            mask_set(masks_at(pending, index), brick);
        }
    }
    return KARST_OK;
}

// One limb breaks in a tick. The others that are past their strength are looked at again.
static karst_result break_weakest(karst_sim *sim) {
    karst_scales *scales = &sim->scales;
    for (const karst_member *weakest; (weakest = karst_weakest(scales)) != NULL && has_room(sim);) {
        karst_take_limb(scales, weakest, &sim->region);
        uint64_t before = sim->state.fall_count;
        TRY(let_go(sim, &sim->region, KARST_FALL_BROKEN, NULL));
        karst_forget_limb(scales, &sim->region);
        if (sim->state.fall_count != before) {
            break;
        }
    }
    for (size_t i = 0; i < scales->members.count; i++) {
        const karst_member *member = &scales->members.items[i];
        if (member->stress > KARST_BREAKING_STRESS) {
            karst_site site = piece_at(&sim->survey, member->piece)->site;
            TRY(karst_masks_add_member(&sim->state.pending, site_place(site)));
        }
    }
    return KARST_OK;
}

static karst_result crush_necks(karst_sim *sim) {
    karst_scales *scales = &sim->scales;
    karst_sort_uprights(scales);
    for (size_t i = 0; i < scales->uprights.count; i++) {
        uint32_t upright = scales->uprights.items[i];
        karst_box neck = karst_press(scales, upright);
        if (box_is_empty(neck)) {
            continue;
        }
        if (has_room(sim)) {
            karst_take_with_slivers(scales, &scales->load);
            TRY(let_go(sim, &scales->load, KARST_FALL_BROKEN, &neck));
        } else {
            karst_site site = piece_at(&sim->survey, upright)->site;
            TRY(karst_masks_add_member(&sim->state.pending, site_place(site)));
        }
    }
    return KARST_OK;
}

// Bricks are checked with half of the share. The rest is for the flood that is then under way, and
// for the overhangs that they lead to.
karst_result karst_sim_loosen(karst_sim *sim, uint64_t limit) {
    karst_masks *pending = &sim->state.pending;
    limit -= (limit - sim->survey.work) / 2;
    sim->seeds.count = 0;
    for (size_t i = 0, count = pending->count; i < count && work_so_far(sim) < limit; i++) {
        TRY(check_chunk(sim, i, limit));
    }
    karst_masks_prune(pending);
    if (sim->seeds.count != 0) {
        karst_weigh(&sim->scales, &sim->seeds, false);
        TRY(break_weakest(sim));
        TRY(crush_necks(sim));
    }
    return karst_masks_add_all(pending, &sim->survey.leant_on);
}
