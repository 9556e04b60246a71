// Finding what has no support, or too little. A changed brick goes through three stages: its
// support is checked, the overhangs there are weighed, and the necks under those are pressed. A
// stage starts no job once the share is spent, and leaves the rest in the state.
#include "sim/footing.h"
#include "sim/necks.h"
#include "sim/sim.h"
#include "sim/support.h"

enum { SEED_WORK = 8 }; // What weighing a piece is likely to cost, with its neighbours.

static bool has_room(const karst_sim *sim) {
    return sim->state.falls.count < KARST_MAX_FALLS;
}

// Waiting -----------------------------------------------------------------------------------------

static karst_result defer(karst_sim *sim, uint32_t piece, karst_masks *bricks) {
    return karst_masks_add_member(bricks, site_place(piece_at(&sim->survey, piece)->site));
}

// Takes bricks out of a set until it has listed `most` pieces that bear load. Those in closed space
// start again once that is open.
static karst_result resume(karst_sim *sim, karst_masks *bricks, size_t most,
                           karst_indices *pieces) {
    karst_survey *survey = &sim->survey;
    survey->work++;
    for (size_t i = 0; i < bricks->count && pieces->count < most; i++) {
        karst_chunk_view *view = karst_survey_view(survey, map_place_at(bricks, i));
        karst_mask *left = masks_at(bricks, i);
        if (!view->chunk) {
            TRY(karst_masks_add(&sim->state.pending, map_place_at(bricks, i), left));
            *left = mask_all(false);
        }
        for (uint32_t brick; pieces->count < most && (brick = mask_next(left, 0)) < CHUNK_BRICKS;) {
            mask_clear(left, brick);
            karst_span_of_pieces span = site_pieces(survey, (karst_site){view, brick});
            for (uint32_t piece = span.first; piece < span.end; piece++) {
                if (piece_at(survey, piece)->bears && sim->state.settings.weighs) {
                    survey_push(survey, pieces, piece);
                }
            }
        }
    }
    karst_masks_prune(bricks);
    return karst_survey_check(survey);
}

// Support -----------------------------------------------------------------------------------------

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
            TRY(karst_sim_let_go(sim, &sim->region, KARST_FALL_LOOSENED, NULL));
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
    karst_chunk_view *view = karst_survey_view(&sim->survey, map_place_at(pending, index));
    if (!view->chunk) {
        if (!store_has_place(sim->survey.store, map_place_at(pending, index))) {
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

static bool is_known_held(karst_survey *survey, karst_site site) {
    karst_span_of_pieces span = site_pieces(survey, site);
    while (span.first < span.end && piece_at(survey, span.first)->verdict == VERDICT_HELD) {
        span.first++;
    }
    return span.first == span.end;
}

// A long flood spends the share at once, but has settled all the bricks that it passed.
static karst_result check_flooded(karst_sim *sim) {
    karst_survey *survey = &sim->survey;
    for (size_t i = 0, count = survey->by_place.count; i < count; i++) {
        karst_chunk_view *view = survey->views.items[i];
        karst_mask *pending = view->chunk ? masks_find(&sim->state.pending, view->at) : NULL;
        karst_mask flooded = pending ? mask_and(pending, &view->split) : mask_all(false);
        FOR_EACH_BIT (brick, &flooded) {
            bool is_done;
            if (is_known_held(survey, (karst_site){view, brick})) {
                mask_clear(pending, brick);
                TRY(check_brick(sim, (karst_site){view, brick}, &is_done));
            }
        }
    }
    return KARST_OK;
}

static karst_result check_pending(karst_sim *sim, uint64_t limit) {
    karst_masks *pending = &sim->state.pending;
    for (size_t i = 0, count = pending->count; i < count && work_so_far(sim) < limit; i++) {
        TRY(check_chunk(sim, i, limit));
    }
    TRY(sim->survey.work >= limit ? check_flooded(sim) : KARST_OK);
    karst_masks_prune(pending);
    return KARST_OK;
}

// Weight ------------------------------------------------------------------------------------------

// One limb breaks in a tick. The others that are past their strength are looked at again.
static karst_result break_weakest(karst_sim *sim) {
    karst_scales *scales = &sim->scales;
    for (const karst_member *weakest; (weakest = karst_weakest(scales)) != NULL && has_room(sim);) {
        karst_take_limb(scales, weakest, &sim->region);
        uint64_t before = sim->state.fall_count;
        TRY(karst_sim_let_go(sim, &sim->region, KARST_FALL_BROKEN, NULL));
        karst_forget_limb(scales, &sim->region);
        if (sim->state.fall_count != before) {
            break;
        }
    }
    for (size_t i = 0; i < scales->members.count; i++) {
        const karst_member *member = &scales->members.items[i];
        if (member->stress > KARST_BREAKING_STRESS) {
            TRY(defer(sim, member->piece, &sim->state.pending));
        }
    }
    return KARST_OK;
}

// A brick's uprights are pressed together, or it could wait for ever.
static karst_result crush_necks(karst_sim *sim, uint64_t limit) {
    karst_scales *scales = &sim->scales;
    karst_int3 last = int3_splat(INT32_MAX);
    karst_sort_uprights(scales);
    for (size_t i = 0; i < scales->uprights.count; i++) {
        uint32_t upright = scales->uprights.items[i];
        const karst_part *part = piece_at(&sim->survey, upright);
        if (sim->survey.work >= limit && !int3_equal(site_place(part->site), last)) {
            TRY(part->is_pressed || part->is_propped ? KARST_OK
                                                     : defer(sim, upright, &sim->state.unpressed));
            continue;
        }
        last = site_place(part->site);
        karst_box neck = karst_press(scales, upright);
        if (box_is_empty(neck)) {
            continue;
        }
        if (has_room(sim)) {
            karst_take_with_slivers(scales, &scales->load);
            TRY(karst_sim_let_go(sim, &scales->load, KARST_FALL_BROKEN, &neck));
        } else {
            TRY(defer(sim, upright, &sim->state.pending));
        }
    }
    return KARST_OK;
}

static karst_result weigh_seeds(karst_sim *sim, uint64_t limit) {
    if (sim->seeds.count == 0) {
        return KARST_OK;
    }
    karst_weigh(&sim->scales, &sim->seeds, false);
    TRY(break_weakest(sim));
    return crush_necks(sim, limit);
}

// The later stages go first, so that nothing piles up in them.
static karst_result run_stages(karst_sim *sim, uint64_t limit) {
    karst_sim_state *state = &sim->state;
    size_t most = (size_t)(limit - sim->survey.work) / SEED_WORK + 1;
    sim->seeds.count = sim->scales.uprights.count = 0;
    if (state->unpressed.count != 0) {
        TRY(resume(sim, &state->unpressed, most, &sim->scales.uprights));
        return crush_necks(sim, MAX(limit, sim->survey.work + 1));
    }
    if (state->unweighed.count != 0) {
        TRY(resume(sim, &state->unweighed, most, &sim->seeds));
        return weigh_seeds(sim, limit);
    }
    TRY(check_pending(sim, limit));
    if (work_so_far(sim) < limit) {
        return weigh_seeds(sim, limit);
    }
    for (size_t i = 0; i < sim->seeds.count; i++) {
        TRY(defer(sim, sim->seeds.items[i], &state->unweighed));
    }
    return KARST_OK;
}

karst_result karst_sim_loosen(karst_sim *sim, uint64_t limit) {
    TRY(run_stages(sim, limit));
    return karst_masks_add_all(&sim->state.pending, &sim->survey.leant_on);
}
