// Loose materials. A grain falls if it can. Otherwise it looks down its slope in eight directions,
// along the line of its angle of rest, and moves to the first place where the ground lies below
// that line. Every move is downwards, so all comes to rest.
#include "field/lattice.h"
#include "sim/sim.h"
#include "sim/soil.h"

enum {
    MAX_RUN = 6,    // How far a grain looks, along and down. It stays within the bricks around.
    FALL_SPEED = 2, // Voxels a tick.
    WAYS = 8,
    GRAINS_PER_WORK = 16,
};

// Going round, so that the odd ones are the diagonals.
static const karst_int3 ways[WAYS] = {{1, 0, 0},  {1, 0, 1},   {0, 0, 1},  {-1, 0, 1},
                                      {-1, 0, 0}, {-1, 0, -1}, {0, 0, -1}, {1, 0, -1}};

// How far the ground may lie below a grain's top, some steps away along an axis and a diagonal.
typedef struct repose {
    karst_material material;
    int32_t drops[2][MAX_RUN + 1];
} repose;

typedef struct slider {
    karst_sim *sim;
    karst_soil soil;
    repose line;
    karst_masks unearthed; // Voxels that have been left, and may have held firm ground.
    karst_masks blocking;  // Closed bricks, beside which grains are tried again once they open.

    // The brick that is being worked on. Places are from its corner.
    karst_int3 brick;
    karst_plot *around[27];
} slider;

// The tangent is Padé's x (15 − x²) / (15 − 6x²), in 1/4096. The line is rounded up, but for a
// tenth.
static void find_repose(slider *work, karst_material material) {
    if (work->line.material == material) {
        return;
    }
    const int64_t one = 4096,
                  x = survey_material(&work->sim->survey, material)->repose * 12868 / 180;
    const int64_t tangent = x * (15 * one * one - x * x) / (15 * one * one - 6 * x * x);
    const int64_t slopes[2] = {tangent, tangent * 5793 / one};
    work->line.material = material;
    for (size_t diagonal = 0; diagonal < 2; diagonal++) {
        for (int32_t run = 1; run <= MAX_RUN; run++) {
            work->line.drops[diagonal][run] =
                (int32_t)((slopes[diagonal] * run + one * 9 / 10) / one);
        }
    }
}

static karst_plot *plot_of(slider *work, karst_int3 place) {
    const karst_int3 way = int3_shift_down(place, BRICK_SHIFT);
    karst_plot **plot = &work->around[13 + way.x + 3 * way.y + 9 * way.z];
    if (!*plot) {
        const karst_int3 brick = int3_add(work->brick, way);
        karst_survey *survey = &work->sim->survey;
        *plot = karst_soil_plot(&work->soil, brick);
        if ((*plot)->is_closed &&
            store_has_place(survey->store, int3_shift_down(brick, BRICK_SHIFT))) {
            survey_accepts(survey, karst_masks_add_member(&work->blocking, brick));
        }
    }
    return *plot;
}

static bool is_open(slider *work, int32_t x, int32_t y, int32_t z) {
    const karst_int3 place = {x, y, z};
    return !mask_get(&plot_of(work, place)->ground, place_index(place));
}

// Grains ------------------------------------------------------------------------------------------

// Gives up where the ground is above the line: if it is too steep further on, it starts from there.
static bool look_along(slider *work, karst_int3 grain, uint32_t way, karst_int3 *target) {
    const karst_int3 step = ways[way];
    karst_int3 at = grain;
    for (int32_t run = 1; run <= MAX_RUN; run++) {
        const int32_t drop = work->line.drops[way % 2][run], line = grain.y + 1 - drop;
        if (drop > MAX_RUN || !is_open(work, at.x + step.x, at.y, at.z + step.z) ||
            (way % 2 && !is_open(work, at.x + step.x, at.y, at.z) &&
             !is_open(work, at.x, at.y, at.z + step.z))) {
            return false;
        }
        at = int3_add(at, step);
        while (at.y >= line && is_open(work, at.x, at.y - 1, at.z)) {
            at.y--;
        }
        if (at.y != line) {
            *target = at;
            return at.y < line;
        }
    }
    return false;
}

static bool find_target(slider *work, karst_int3 grain, karst_int3 *target) {
    *target = grain;
    while (grain.y - target->y < FALL_SPEED && is_open(work, grain.x, target->y - 1, grain.z)) {
        target->y--;
    }
    if (target->y != grain.y) {
        return true;
    }
    find_repose(work, plot_material(plot_of(work, grain), place_index(grain)));
    const karst_int3 voxel = int3_add(int3_scale(work->brick, KARST_BRICK_SIZE), grain);
    const uint32_t dice = lattice_hash(0, (uint32_t)voxel.x, (uint32_t)voxel.y, (uint32_t)voxel.z);
    // Any odd stride goes through all eight.
    for (uint32_t turn = 0; turn < WAYS; turn++) {
        if (look_along(work, grain, (dice + turn * (dice / WAYS | 1)) % WAYS, target)) {
            return true;
        }
    }
    return false;
}

static bool may_hold_firm_ground(slider *work, karst_int3 place) {
    for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
        const karst_int3 beside = int3_add(place, karst_face_normal(face));
        const karst_plot *plot = plot_of(work, beside);
        if (face != KARST_FACE_NEGATIVE_Y && mask_get(&plot->ground, place_index(beside)) &&
            !mask_get(&plot->loose, place_index(beside))) {
            return true;
        }
    }
    return false;
}

static void move_grain(slider *work, karst_int3 from, karst_int3 to) {
    karst_survey *survey = &work->sim->survey;
    const karst_int3 corner = int3_scale(work->brick, KARST_BRICK_SIZE);
    karst_soil_swap(&work->soil, plot_of(work, from), place_index(from), plot_of(work, to),
                    place_index(to));
    if (may_hold_firm_ground(work, from)) {
        survey_accepts(survey, karst_masks_add_member(&work->unearthed, int3_add(corner, from)));
    }
    if (survey->store->is_smooth) {
        karst_soil_spoil(&work->soil, karst_box_around(int3_add(corner, from), BAND_VOXELS));
        karst_soil_spoil(&work->soil, karst_box_around(int3_add(corner, to), BAND_VOXELS));
    }
}

// Bricks ------------------------------------------------------------------------------------------

// What stays in a mask when it moves one place towards a face.
static karst_mask shifted_towards(const karst_mask *mask, karst_face face) {
    karst_mask moved;
    for (size_t z = 0; z < 8; z++) {
        const uint64_t word = mask->words[z];
        const uint64_t by_face[] = {
            word >> 1 & ~(EVERY_BYTE << 7), word << 1 & ~EVERY_BYTE,       word >> 8, word << 8,
            z < 7 ? mask->words[z + 1] : 0, z > 0 ? mask->words[z - 1] : 0};
        moved.words[z] = by_face[face];
    }
    return moved;
}

// The places that are open below them, or at a side.
static karst_mask find_exposed(slider *work) {
    const karst_mask all = mask_all(true);
    const karst_mask own = mask_without(&all, &plot_of(work, int3_splat(0))->ground);
    karst_mask exposed = {{0}};
    for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
        if (face != KARST_FACE_POSITIVE_Y) {
            const karst_mask within = shifted_towards(&own, face_opposite(face));
            karst_mask beyond =
                mask_without(&all, &plot_of(work, int3_scale(karst_face_normal(face), 8))->ground);
            beyond = karst_mask_across(&beyond, face_opposite(face));
            exposed = mask_or(&exposed, &within);
            exposed = mask_or(&exposed, &beyond);
        }
    }
    return exposed;
}

// A grain moves once in a tick. Those over it come later, and can follow it at once.
static void settle_brick(slider *work, karst_int3 brick) {
    work->brick = brick;
    memset(work->around, 0, sizeof work->around);
    const karst_plot *plot = plot_of(work, int3_splat(0));
    const karst_mask falling = masks_get(&work->sim->occupied, brick);
    karst_mask grains = mask_without(&plot->loose, &plot->changed);
    grains = mask_without(&grains, &falling);
    if (mask_is_empty(&grains)) {
        return;
    }
    karst_mask tried = find_exposed(work);
    tried = mask_and(&tried, &grains);
    FOR_EACH_BIT (voxel, &tried) {
        karst_int3 target;
        if (!find_target(work, place_at(voxel), &target)) {
            continue;
        }
        move_grain(work, place_at(voxel), target);
        if (place_at(voxel).y < 7 && mask_get(&grains, voxel + 8)) {
            mask_set(&tried, voxel + 8);
        }
    }
    work->sim->survey.work += 1 + mask_count(&tried) / GRAINS_PER_WORK;
}

// Waking ------------------------------------------------------------------------------------------

// Adds a set of bricks to another, with those that lie beyond its members towards some faces.
static karst_result add_widened(karst_masks *set, const karst_masks *source, karst_face first,
                                karst_face last) {
    for (size_t i = 0; i < source->count; i++) {
        const karst_int3 place = map_place_at(source, i);
        const karst_mask *bricks = masks_at(source, i);
        karst_mask within = *bricks;
        for (karst_face face = first; face <= last; face++) {
            const karst_mask beyond = karst_mask_across(bricks, face);
            const karst_mask shifted = shifted_towards(bricks, face);
            within = mask_or(&within, &shifted);
            TRY(karst_masks_add(set, int3_add(place, karst_face_normal(face)), &beyond));
        }
        TRY(karst_masks_add(set, place, &within));
    }
    return KARST_OK;
}

// A grain depends on the bricks around it that are level with it or lower.
static karst_result wake(karst_sim_state *state) {
    karst_masks *stirred = &state->stirred[SLEEPER_LOOSE];
    karst_masks wider;
    masks_init(&wider, state->heap);
    karst_result result =
        add_widened(&wider, stirred, KARST_FACE_NEGATIVE_X, KARST_FACE_POSITIVE_X);
    karst_map_clear(stirred);
    if (result == KARST_OK) {
        result = add_widened(stirred, &wider, KARST_FACE_NEGATIVE_Z, KARST_FACE_POSITIVE_Z);
    }
    if (result == KARST_OK) {
        result =
            add_widened(&state->unsettled, stirred, KARST_FACE_POSITIVE_Y, KARST_FACE_POSITIVE_Y);
    }
    karst_map_clear(stirred);
    karst_map_release(&wider);
    return result;
}

// The material_bit() of each that slides.
static uint64_t find_loose_materials(const karst_survey *survey) {
    uint64_t loose = 0;
    for (uint32_t id = 1; id < survey->store->materials.count; id++) {
        loose |= material_slides(survey_material(survey, (karst_material)id))
                     ? material_bit((karst_material)id)
                     : 0;
    }
    return loose;
}

// Bricks in closed space wait there, as do those that the budget does not reach.
static void settle_chunk(slider *work, size_t index, uint64_t loose, uint64_t limit) {
    karst_survey *survey = &work->sim->survey;
    const karst_int3 chunk = map_place_at(&work->sim->state.unsettled, index);
    karst_mask *waiting = masks_at(&work->sim->state.unsettled, index);
    const karst_chunk_view *view = karst_survey_view(survey, chunk);
    if (!view->chunk && store_has_place(survey->store, chunk)) {
        return;
    }
    const karst_mask bricks = view->chunk && view->chunk->materials & loose
                                  ? mask_and(waiting, &view->chunk->occupied)
                                  : mask_all(false);
    *waiting = bricks;
    FOR_EACH_BIT (brick, &bricks) {
        if (survey->work < limit) {
            settle_brick(work, place_within(chunk, brick));
            mask_clear(waiting, brick);
        }
    }
}

karst_result karst_sim_slide(karst_sim *sim, uint64_t limit) {
    karst_sim_state *state = &sim->state;
    const bool is_awake = state->stirred[SLEEPER_LOOSE].count + state->unsettled.count != 0;
    const uint64_t loose = is_awake ? find_loose_materials(&sim->survey) : 0;
    if (loose == 0) {
        karst_map_clear(&state->stirred[SLEEPER_LOOSE]);
        karst_map_clear(&state->unsettled);
        return KARST_OK;
    }
    TRY(wake(state));
    slider work = {.sim = sim};
    karst_soil_init(&work.soil, &sim->sheets);
    masks_init(&work.unearthed, state->heap);
    masks_init(&work.blocking, state->heap);
    for (size_t i = 0; i < state->unsettled.count; i++) {
        settle_chunk(&work, i, loose, limit);
    }
    karst_masks_prune(&state->unsettled);
    karst_soil_reshape(&work.soil, true);
    karst_result result = karst_sim_wake(state, &work.unearthed);
    result = result == KARST_OK ? karst_masks_add_all(&state->unsettled, &work.blocking) : result;
    karst_map_release(&work.blocking);
    karst_map_release(&work.unearthed);
    karst_soil_release(&work.soil);
    return result;
}
