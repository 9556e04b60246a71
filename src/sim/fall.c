// Falling. A region drops straight down, crushes slivers, and lands on what bears load. What it
// crushes comes out on top of it in the same tick and rides along, so the counts always balance.
#include "sim/sim.h"

enum {
    MAX_ROLLS = 32,
    BRICK_WORK = 9, // The most that a move is likely to cost for each brick: itself and two sheets.
};

// In the order in which they prevail.
typedef enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_SLIVER,
    OBSTACLE_FALL,
    OBSTACLE_CLOSED,
    OBSTACLE_GROUND,
} obstacle;

// One fall's move.
typedef struct descent {
    karst_sim *sim;
    karst_fall *fall;
    karst_masks underside; // Its voxels that have none of its own below them.
    karst_masks crushed;
    karst_masks lowered, rubble; // Where it is after the move, and the new rubble in that.
    karst_fall *met;
} descent;

static karst_int3 under(karst_int3 place) {
    return (karst_int3){place.x, place.y - 1, place.z};
}

// Returns whether all of it lies in closed space.
static bool refresh(karst_survey *survey, karst_fall *fall) {
    size_t closed = 0;
    for (size_t i = 0; i < fall->voxels.count; i++) {
        karst_site site = site_at(survey, map_place_at(&fall->voxels, i));
        if (site.view->chunk) {
            karst_mask movable = karst_survey_voxels(
                survey, site_brick(site), KARST_MATERIAL_LIQUID | KARST_MATERIAL_INDESTRUCTIBLE);
            *masks_at(&fall->voxels, i) = mask_and(masks_at(&fall->voxels, i), &movable);
        }
        closed += !site.view->chunk;
    }
    karst_masks_prune(&fall->voxels);
    fall->is_waiting = closed != 0;
    return closed != 0 && closed == fall->voxels.count;
}

static void remove_ended(karst_sim_state *state) {
    size_t kept = 0;
    for (size_t i = 0; i < state->falls.count; i++) {
        if (state->falls.items[i].is_over) {
            karst_map_release(&state->falls.items[i].voxels);
        } else {
            state->falls.items[kept++] = state->falls.items[i];
        }
    }
    state->falls.count = kept;
}

karst_result karst_sim_refresh_falls(karst_sim *sim) {
    for (size_t i = 0; i < sim->state.falls.count; i++) {
        karst_fall *fall = &sim->state.falls.items[i];
        fall->is_over = refresh(&sim->survey, fall);
        if (fall->is_over) {
            sim->survey.work++;
            TRY(karst_sim_wake(&sim->state, &fall->voxels));
            TRY(karst_sim_tell(sim, karst_sim_describe(sim, fall, KARST_FALL_SUSPENDED)));
        }
    }
    remove_ended(&sim->state);
    return KARST_OK;
}

// What is in the way ------------------------------------------------------------------------------

static karst_result find_underside(descent *move) {
    const karst_masks *voxels = &move->fall->voxels;
    for (size_t i = 0; i < voxels->count; i++) {
        karst_mask below = masks_get(voxels, under(map_place_at(voxels, i)));
        karst_mask exposed = *masks_at(voxels, i);
        for (size_t z = 0; z < 8; z++) {
            exposed.words[z] &= ~(exposed.words[z] << 8 | below.words[z] >> 56);
        }
        TRY(karst_masks_add(&move->underside, map_place_at(voxels, i), &exposed));
    }
    return KARST_OK;
}

// One that has landed in this tick is ground.
static obstacle find_other_fall(descent *move, karst_int3 brick, const karst_mask *entered) {
    for (size_t i = 0; i < move->sim->state.falls.count; i++) {
        karst_fall *other = &move->sim->state.falls.items[i];
        karst_mask theirs = masks_get(&other->voxels, brick);
        if (!other->is_over && masks_meet(&theirs, entered)) {
            move->met = other;
            return OBSTACLE_FALL;
        }
    }
    return OBSTACLE_GROUND;
}

static bool is_in_neck(const karst_fall *fall, karst_int3 brick, const karst_mask *voxels) {
    return box_covers(fall->neck, box_move(mask_bounds(voxels), int3_scale(brick, 8)));
}

static obstacle probe_brick(descent *move, karst_int3 brick, karst_mask entered) {
    karst_survey *survey = &move->sim->survey;
    karst_mask own = masks_get(&move->fall->voxels, brick);
    entered = mask_without(&entered, &own);
    if (mask_is_empty(&entered)) {
        return OBSTACLE_NONE;
    }
    karst_mask occupied = masks_get(&move->sim->occupied, brick);
    obstacle found =
        masks_meet(&occupied, &entered) ? find_other_fall(move, brick, &entered) : OBSTACLE_NONE;
    entered = mask_without(&entered, &occupied);
    const karst_site site = site_at(survey, brick);
    if (!site.view->chunk && store_has_place(survey->store, int3_shift_down(brick, BRICK_SHIFT))) {
        // What rests on it is looked at again once it opens.
        survey_accepts(survey, karst_masks_add_member(&move->sim->state.pending, brick));
        return OBSTACLE_CLOSED;
    }
    karst_span_of_pieces span = site_pieces(survey, site);
    for (uint32_t piece = span.first; piece < span.end; piece++) {
        const karst_part *part = piece_at(survey, piece);
        karst_mask hit = mask_and(&part->voxels, &entered);
        if (part->verdict != VERDICT_TAKEN && !mask_is_empty(&hit)) {
            bool yields = !part->bears || (!part->is_anchor && is_in_neck(move->fall, brick, &hit));
            found = MAX(found, yields ? OBSTACLE_SLIVER : OBSTACLE_GROUND);
            survey_accepts(survey, karst_masks_add(&move->crushed, brick, &hit));
        }
    }
    return found;
}

// What lies `depth` below the underside.
static obstacle probe(descent *move, uint32_t depth) {
    obstacle found = OBSTACLE_NONE;
    for (size_t i = 0; i < move->underside.count && found != OBSTACLE_GROUND; i++) {
        karst_int3 brick = map_place_at(&move->underside, i);
        const karst_mask *exposed = masks_at(&move->underside, i);
        obstacle within = probe_brick(move, brick, karst_mask_lowered(exposed, depth));
        obstacle below = probe_brick(move, under(brick), karst_mask_spilled(exposed, depth));
        found = MAX(found, MAX(within, below));
    }
    return found;
}

// Rubble ------------------------------------------------------------------------------------------

static karst_sheet *sheet_of(descent *move, karst_int3 voxel) {
    return karst_sheet_at(&move->sim->sheets, int3_shift_down(voxel, BRICK_SHIFT));
}

static bool is_air(descent *move, karst_int3 voxel) {
    const karst_sheet *sheet = sheet_of(move, voxel);
    return sheet && sheet->voxels[place_index(voxel)] == KARST_AIR;
}

// Moves a voxel of rubble one step down the pile, if the fall has a place for it there.
static bool roll(descent *move, karst_int3 *voxel, uint32_t turn) {
    static const karst_int3 sides[] = {{1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}};
    for (uint32_t i = 0; i < COUNT_OF(sides); i++) {
        karst_int3 beside = int3_add(*voxel, sides[(turn + i) % COUNT_OF(sides)]);
        karst_int3 target = under(beside);
        if (masks_hold(&move->lowered, under(target)) && is_air(move, beside) &&
            is_air(move, target)) {
            karst_sheets_swap(sheet_of(move, *voxel), place_index(*voxel), sheet_of(move, target),
                              place_index(target));
            *voxel = target;
            return true;
        }
    }
    return false;
}

// Each crushed voxel has risen to where the top of the run above it was.
static karst_result pile_rubble(descent *move, karst_fall_event *event) {
    double edge = (double)move->sim->scales.voxel_micrometres / 1e6;
    for (size_t i = 0; i < move->crushed.count; i++) {
        FOR_EACH_BIT (index, masks_at(&move->crushed, i)) {
            karst_int3 voxel = place_within(map_place_at(&move->crushed, i), index);
            while (masks_hold(&move->fall->voxels, (karst_int3){voxel.x, voxel.y + 1, voxel.z})) {
                voxel.y++;
            }
            const karst_sheet *sheet = sheet_of(move, voxel);
            TRY(karst_survey_check(&move->sim->survey));
            karst_material material = sheet->voxels[place_index(voxel)];
            event->mass +=
                survey_material(&move->sim->survey, material)->density * edge * edge * edge;
            uint32_t turn = move->fall->dropped + (uint32_t)event->crushed++;
            for (uint32_t rolls = 0; rolls < MAX_ROLLS && roll(move, &voxel, turn + rolls);) {
                rolls++;
            }
            TRY(karst_masks_add_member(&move->lowered, voxel));
            TRY(karst_masks_add_member(&move->rubble, voxel));
        }
    }
    if (move->sim->survey.store->is_smooth) {
        TRY(karst_skin_grow(&move->sim->sheets, &move->lowered, &move->rubble));
    }
    event->voxels += event->crushed;
    return karst_sim_wake(&move->sim->state, &move->crushed);
}

// Moving ------------------------------------------------------------------------------------------

static void vacate(karst_sim *sim, const karst_masks *voxels) {
    for (size_t i = 0; i < voxels->count; i++) {
        karst_mask *occupied = masks_find(&sim->occupied, map_place_at(voxels, i));
        *occupied = mask_without(occupied, masks_at(voxels, i));
    }
}

static karst_result lower(descent *move, karst_fall_event *event) {
    karst_sim *sim = move->sim;
    karst_fall *fall = move->fall;
    TRY(fall->dropped == 0 ? karst_sim_wake(&sim->state, &fall->voxels) : KARST_OK);
    TRY(karst_sheets_lower(&sim->sheets, &fall->voxels, event->drop));
    TRY(karst_masks_add_lowered(&move->lowered, &fall->voxels, event->drop));
    TRY(pile_rubble(move, event));
    vacate(sim, &fall->voxels);
    karst_masks former = fall->voxels;
    fall->voxels = move->lowered;
    move->lowered = former;
    fall->dropped += event->drop;
    event->bounds = karst_masks_bounds(&fall->voxels);
    event->swept = box_union(event->swept, event->bounds);
    return karst_masks_add_all(&sim->occupied, &fall->voxels);
}

// Sets the drop. Slivers are crushed one layer in a tick, and `crushed` is left with only that.
static obstacle look_ahead(descent *move, uint32_t reach, uint32_t *drop) {
    obstacle found = OBSTACLE_NONE;
    for (*drop = 0; *drop < reach && found == OBSTACLE_NONE; *drop += found == OBSTACLE_NONE) {
        found = probe(move, *drop + 1);
    }
    if (found == OBSTACLE_SLIVER && *drop == 0) {
        *drop = 1;
    } else {
        karst_map_clear(&move->crushed);
    }
    return found;
}

static karst_result conclude(descent *move, obstacle found, karst_fall_event *event) {
    karst_sim *sim = move->sim;
    karst_fall *fall = move->fall;
    if (found >= OBSTACLE_CLOSED) {
        event->phase = found == OBSTACLE_GROUND ? KARST_FALL_LANDED : KARST_FALL_SUSPENDED;
        fall->is_over = true;
        // One that could not move at all would only be found again.
        return fall->dropped != 0 ? karst_sim_wake(&sim->state, &fall->voxels) : KARST_OK;
    }
    if (found == OBSTACLE_FALL) {
        event->phase = KARST_FALL_JOINED;
        fall->is_over = move->met->is_waiting = true;
        move->met->dropped = MIN(MAX(move->met->dropped, fall->dropped), KARST_MAX_DROP - 1);
        return karst_masks_add_all(&move->met->voxels, &fall->voxels);
    }
    if (fall->dropped >= KARST_MAX_DROP) {
        event->phase = KARST_FALL_LOST;
        fall->is_over = true;
        vacate(sim, &fall->voxels);
        return karst_sheets_erase(&sim->sheets, &fall->voxels);
    }
    fall->speed = found == OBSTACLE_SLIVER ? MIN(fall->speed, KARST_FIXED_ONE) : fall->speed;
    return KARST_OK;
}

static karst_result descend(descent *move, uint32_t reach) {
    karst_fall_event event = karst_sim_describe(move->sim, move->fall, KARST_FALL_MOVED);
    TRY(find_underside(move));
    obstacle found = look_ahead(move, reach, &event.drop);
    TRY(karst_survey_check(&move->sim->survey));
    TRY(event.drop != 0 ? lower(move, &event) : KARST_OK);
    TRY(conclude(move, found, &event));
    return karst_sim_tell(move->sim, event);
}

static karst_result advance(karst_sim *sim, karst_fall *fall) {
    sim->survey.work += 1 + fall->voxels.count;
    fall->speed =
        MIN(fall->speed + sim->state.settings.gravity, KARST_MAX_FALL_SPEED * KARST_FIXED_ONE);
    uint32_t reach = (fall->progress + fall->speed) / KARST_FIXED_ONE;
    fall->progress = (fall->progress + fall->speed) % KARST_FIXED_ONE;
    if (fall->voxels.count == 0) {
        fall->is_over = true;
        return karst_sim_tell(sim, karst_sim_describe(sim, fall, KARST_FALL_LOST));
    }
    if (reach == 0) {
        return KARST_OK;
    }
    descent move = {.sim = sim, .fall = fall};
    masks_init(&move.underside, sim->state.heap);
    masks_init(&move.crushed, sim->state.heap);
    masks_init(&move.lowered, sim->state.heap);
    masks_init(&move.rubble, sim->state.heap);
    karst_result result = descend(&move, reach);
    karst_map_release(&move.underside);
    karst_map_release(&move.crushed);
    karst_map_release(&move.lowered);
    karst_map_release(&move.rubble);
    return result;
}

// The falls that have had their turn go to the back, and those that are over go.
static karst_result requeue(karst_sim_state *state, size_t served) {
    size_t count = state->falls.count;
    TRY(ARRAY_RESERVE(state->heap, &state->falls, count + served));
    karst_fall *falls = state->falls.items;
    memcpy(falls + count, falls, served * sizeof *falls);
    memmove(falls, falls + served, count * sizeof *falls);
    remove_ended(state);
    return KARST_OK;
}

karst_result karst_sim_drop(karst_sim *sim, uint64_t limit) {
    karst_sim_state *state = &sim->state;
    karst_map_clear(&sim->occupied);
    for (size_t i = 0; i < state->falls.count; i++) {
        TRY(karst_masks_add_all(&sim->occupied, &state->falls.items[i].voxels));
    }
    size_t served = 0;
    for (; served < state->falls.count && sim->survey.work < limit; served++) {
        karst_fall *fall = &state->falls.items[served];
        if (served != 0 && sim->survey.work + BRICK_WORK * fall->voxels.count > limit) {
            break; // It is the first in the next tick.
        }
        TRY(fall->is_waiting ? KARST_OK : advance(sim, fall));
    }
    return served != 0 ? requeue(state, served) : KARST_OK;
}
