// Two scenes about air: a cave to seal, and a gate whose aperture a ball flies through.
#include "common/places.h"
#include "sandbox/exhibit.h"
#include "sandbox/geometry.h"
#include "sandbox/scenes/builder.h"

#include <math.h>

static const karst_box tracked = {{-128, -64, -128}, {128, 128, 128}};

typedef struct survey {
    karst_air *air;
    bool is_known;
    uint64_t hash; // Of the world, when the aperture was measured.
    karst_fixed aperture;
    karst_path *path;
} survey;

static karst_result start_survey(exhibit *self) {
    survey *state = self->state;
    ATTEMPT(karst_world_is_loaded(self->world, tracked)
                ? KARST_OK
                : karst_world_load(self->world, tracked, NULL));
    return state->air ? KARST_OK : karst_air_create(self->world, &tracked, &state->air);
}

static void release(exhibit *self) {
    survey *state = self->state;
    karst_path_destroy(state->path);
    karst_air_destroy(state->air);
}

// The sealed cave ---------------------------------------------------------------------------------

static status build_cave(karst_world *world) {
    STEP(build_exhibit_floor(world));
    builder site = {world, KARST_OK};
    const karst_point middle = karst_voxel_corner(0, 14, 0);
    apply(&site, karst_carve_sphere(karst_voxel_corner(0, 0, 0), KARST_VOXELS(58)), KARST_FILL,
          "rock");
    apply(&site, karst_carve_sphere(middle, KARST_VOXELS(36)), KARST_CARVE, "air");
    apply(&site, box_between((karst_int3){-40, -24, -40}, (karst_int3){40, 0, 40}), KARST_FILL,
          "moss");
    apply(&site, karst_carve_capsule(middle, karst_voxel_corner(0, 14, -70), KARST_VOXELS(6)),
          KARST_CARVE, "air");
    return check(site.result);
}

static karst_result show_room(exhibit *self, const game *play, double seconds) {
    (void)seconds;
    ATTEMPT(start_survey(self));
    karst_room room = {.size = sizeof room};
    ATTEMPT(karst_air_room(((survey *)self->state)->air, karst_voxel_of(game_eye(play)), &room));
    if (room.enclosure == KARST_ENCLOSURE_SEALED) {
        panel_print(&self->caption, COLOUR_GOOD, "Sealed, with %.1f m3 of air",
                    (double)room.volume * pow((double)karst_world_voxel_size(self->world), 3));
    } else {
        panel_print(&self->caption, COLOUR_BAD, "%s",
                    room.enclosure == KARST_ENCLOSURE_NO_AIR ? "In no room" : "Open to the sky");
    }
    panel_print(&self->caption, COLOUR_QUIET, "Plug the tunnel, or dig out");
    return KARST_OK;
}

static const exhibit_kind room = {
    .state_size = sizeof(survey), .show = show_room, .release = release};

static const char *const plugging[] = {"1 turn 9 tilt -2", "0.1 fill", "0.4 turn -18",
                                       "0.1 fill",         "1 turn 9", NULL};

const scene sealed_scene = {
    .name = "sealed",
    .summary = "Plug a tunnel, and the cave knows that it is sealed",
    .source = "empty",
    .build = build_cave,
    .exhibit = &room,
    .eye = {0, 17, 10},
    .horizon = 4,
    .autopilot = plugging,
};

// The aperture gate -------------------------------------------------------------------------------

static const karst_int3 outside = {22, 20, 22}, inside = {-14, 24, -40};

// A glass case, with one hole in its front wall.
static status build_gate(karst_world *world) {
    STEP(build_exhibit_floor(world));
    builder site = {world, KARST_OK};
    apply(&site, box_between((karst_int3){-44, 0, -68}, (karst_int3){44, 52, -8}), KARST_FILL,
          "glass");
    apply(&site, box_between((karst_int3){-42, 0, -66}, (karst_int3){42, 50, -8}), KARST_CARVE,
          "air");
    apply(&site, box_between((karst_int3){-44, 0, -8}, (karst_int3){44, 52, -4}), KARST_FILL,
          "marble");
    apply(&site,
          karst_carve_capsule(karst_voxel_centre(0, 20, -10), karst_voxel_centre(0, 20, 0),
                              KARST_VOXELS(4)),
          KARST_CARVE, "air");
    return check(site.result);
}

static karst_result measure_gate(exhibit *self) {
    survey *state = self->state;
    ATTEMPT(start_survey(self));
    if (state->is_known && state->hash == karst_world_hash(self->world)) {
        return KARST_OK;
    }
    state->is_known = true;
    state->hash = karst_world_hash(self->world);
    karst_path_destroy(state->path);
    state->path = NULL;
    ATTEMPT(karst_air_aperture(state->air, outside, inside, &state->aperture));
    karst_path_desc desc = karst_path_defaults();
    desc.from = karst_voxel_centre(outside.x, outside.y, outside.z);
    desc.to = karst_voxel_centre(inside.x, inside.y, inside.z);
    desc.radius = state->aperture;
    if (state->aperture > 0) {
        (void)karst_path_find(self->world, &desc, &state->path); // It may not fit at an end.
    }
    return KARST_OK;
}

// To and fro, with a second for each leg.
static karst_point place_on(const karst_path *path, double seconds) {
    size_t count;
    const karst_point *points = karst_path_points(path, &count);
    double legs, part = modf(fabs(remainder(seconds, 2.0 * (double)count)), &legs);
    size_t leg = (size_t)fmin(legs, (double)count - 1);
    karst_point from =
        leg > 0 ? points[leg - 1] : karst_voxel_centre(outside.x, outside.y, outside.z);
    return between(from, points[leg], (int64_t)((part + legs - (double)leg) * UNIT), UNIT);
}

static karst_result show_gate(exhibit *self, const game *play, double seconds) {
    (void)play;
    const survey *state = self->state;
    ATTEMPT(measure_gate(self));
    const double radius = (double)state->aperture / KARST_FIXED_ONE;
    ATTEMPT(exhibit_shape(self, self->pieces, "material(sphere(10), brick)"));
    centre_piece(self->pieces,
                 state->path ? place_on(state->path, seconds)
                             : karst_voxel_centre(outside.x, outside.y, outside.z),
                 (float)fmax(radius, 0.5) / 10);
    panel_print(&self->caption, radius > 0 ? COLOUR_TEXT : COLOUR_BAD,
                radius > 0 ? "A ball of radius %.2f gets in" : "Nothing gets in", radius);
    panel_print(&self->caption, COLOUR_QUIET, "Widen the hole, or fill it");
    return KARST_OK;
}

static const exhibit_kind gate = {
    .state_size = sizeof(survey), .show = show_gate, .release = release};

static const char *const widening[] = {"3 turn 5", "0.1 dig", "1.4 turn -5", NULL};

const scene gate_scene = {
    .name = "gate",
    .summary = "The largest ball that gets through a hole, and its path",
    .source = "empty",
    .build = build_gate,
    .exhibit = &gate,
    .eye = {0, 20, 60},
    .flies = true,
    .has_daylight = true,
    .horizon = 4,
    .autopilot = widening,
};
