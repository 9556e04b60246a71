// The air of a block of noise caves, drawn as if it were solid, while their threshold rises and
// falls. At one point the largest room suddenly takes in nearly all the others.
#include "sandbox/exhibit.h"
#include "sandbox/scene.h"

#include <math.h>

enum { EDGE = 48, VOXELS = EDGE * EDGE * EDGE, STEPS = 40, STEPS_A_SECOND = 4 };

static const karst_box block = {{0, 0, 0}, {EDGE, EDGE, EDGE}};

// The caves are a world of their own.
typedef struct caves {
    karst_world *world;
    karst_air *air;
    int step; // From 1.
    karst_air_census census;
    float noise[VOXELS];
    karst_material voxels[VOXELS];
} caves;

static karst_result start(caves *state) {
    karst_noise_desc shape = karst_noise_defaults();
    shape.frequency = 1.F / 12;
    karst_noise_grid grid = karst_noise_grid_from(block.min, block.max, 1);
    karst_noise *noise;
    ATTEMPT(karst_noise_create(&shape, NULL, &noise));
    karst_result result = karst_noise_fill(noise, &grid, state->noise);
    karst_noise_destroy(noise);
    ATTEMPT(result);
    karst_world_desc desc = karst_world_defaults();
    desc.workers = 0;
    desc.history_bytes = 1 << 20;
    ATTEMPT(state->world ? KARST_OK : karst_world_create(&desc, &state->world));
    ATTEMPT(karst_world_load(state->world, block, NULL));
    return karst_air_create(state->world, &block, &state->air);
}

static float threshold_at(int step) {
    return -0.6F + 0.6F * (float)step / STEPS;
}

// Leaves the largest room as ore in `voxels`, the others as rock, and the rock as air.
static karst_result cast_rooms(caves *state) {
    for (size_t i = 0; i < VOXELS; i++) {
        state->voxels[i] = state->noise[i] < threshold_at(state->step) ? KARST_AIR : KARST_ROCK;
    }
    ATTEMPT(karst_world_write(state->world, block, state->voxels, NULL));
    state->census.size = sizeof state->census;
    ATTEMPT(karst_air_count(state->air, &state->census));
    for (int32_t i = 0; i < VOXELS; i++) {
        karst_room room = {.size = sizeof room};
        karst_int3 at = {i % EDGE, i / EDGE % EDGE, i / (EDGE * EDGE)};
        ATTEMPT(state->voxels[i] == KARST_AIR ? karst_air_room(state->air, at, &room) : KARST_OK);
        karst_material filling = room.volume == state->census.largest ? KARST_ORE : KARST_ROCK;
        state->voxels[i] = room.volume > 0 ? filling : KARST_AIR;
    }
    return KARST_OK;
}

static karst_result show(exhibit *self, const game *play, double seconds) {
    (void)play;
    caves *state = self->state;
    ATTEMPT(state->air ? KARST_OK : start(state));
    int step = 1 + (int)fabs(remainder(seconds * STEPS_A_SECOND, 2 * (STEPS - 1)));
    if (self->is_bare || (step != state->step && !self->is_switched)) {
        state->step = step;
        ATTEMPT(cast_rooms(state));
        ATTEMPT(exhibit_cubes(self, self->pieces, state->voxels, block.max));
        place_piece(self->pieces, (karst_int3){-EDGE / 2, 0, -EDGE / 2}, 1);
    }
    const karst_air_census *census = &state->census;
    panel_print(&self->caption, COLOUR_TEXT, "Threshold %5.2f: %2.0f%% air",
                (double)threshold_at(state->step), 100.0 * (double)census->volume / VOXELS);
    panel_print(&self->caption, COLOUR_ACCENT, "The largest of %llu rooms has %.0f%%",
                (unsigned long long)census->rooms,
                100 * (double)census->largest / fmax((double)census->volume, 1));
    panel_print(&self->caption, COLOUR_QUIET, "T: %s", self->is_switched ? "go on" : "hold");
    return KARST_OK;
}

static void release(exhibit *self) {
    caves *state = self->state;
    karst_air_destroy(state->air);
    karst_world_destroy(state->world);
}

static const exhibit_kind rooms = {.state_size = sizeof(caves), .show = show, .release = release};

static const char *const autopilot[] = {"5 turn 0", NULL};

const scene percolation_scene = {
    .name = "percolate",
    .summary = "Pockets of air join into one cave as a threshold rises",
    .source = "empty",
    .build = build_exhibit_floor,
    .exhibit = &rooms,
    .eye = {44, 58, 62},
    .yaw = -35,
    .pitch = -26,
    .flies = true,
    .has_daylight = true,
    .horizon = 4,
    .autopilot = autopilot,
};
