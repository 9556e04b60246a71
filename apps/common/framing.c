// Choosing a camera: outside a model, around the subject if there is one, above the ground under an
// open sky, outside a closed level, and otherwise in a cave near the middle of the world.
#include "common/framing.h"

#include "common/frustum.h"
#include "common/places.h"

#include <math.h>
#include <stdlib.h>

// Lengths are in voxels.
enum {
    PROBE_COLUMNS = 12,
    PROBE_ROWS = 8,
    SUBJECT_CHUNKS = 40000, // More than one op spans.
    LEVEL_CHUNKS = 1 << 14, // The most that are shown whole.
    SIGHT = 320,            // How far probes look.
    SKY = 2048,             // How far above and below the middle the ground is looked for.
    OPEN_SKY = 512,         // More air overhead than any cave has.
    LOOKOUT = 160,          // The eye's height over the ground.
    HILL_STEP = 400,        // Between the places that are tried above ground.
    CAVE_STEP = 48,         // Between the places that are tried in a cave.
    WELL_LIT = 120,         // How far the headlamp shows a cave well.
    MODEL_PROBES = 48,      // Along each side of the picture.
    MODEL_SIGHT = 8192,
    FRONT_YAW = 325,
    YAW_STEP = 30, // Degrees.
};

#define MODEL_MARGIN 1.12

typedef struct search {
    karst_world *world;
    karst_box bounds;
    framing wish;
    karst_box subject;   // The one that is being tried, with its skin.
    karst_camera camera; // The caller's, with the angles that are to be kept.
    karst_camera best;
    double best_score; // Negative while no eye was in the air.
} search;

// The direction through the point (right, up) of a screen at distance 1, scaled by `length`.
static karst_int3 direction_of(const karst_camera *camera, double right, double up, double length) {
    double yaw = radians(camera->yaw);
    double pitch = radians(camera->pitch);
    double ahead = cos(pitch) - up * sin(pitch);
    return (karst_int3){(int32_t)((ahead * sin(yaw) + right * cos(yaw)) * length),
                        (int32_t)((sin(pitch) + up * cos(pitch)) * length),
                        (int32_t)((right * sin(yaw) - ahead * cos(yaw)) * length)};
}

// A ray past the coordinate limit counts as a miss.
static karst_hit cast(karst_world *world, karst_point from, karst_int3 direction, int32_t reach) {
    karst_ray ray = {from, direction, KARST_VOXELS(reach)};
    karst_hit hit = {.outcome = KARST_RAY_MISSED};
    (void)karst_world_cast(world, &ray, &hit);
    return hit;
}

// A view is worth the room in it, its changes of depth and material, and most of all its subject.
static double score_hit(const search *state, const karst_hit *hit, const karst_hit *beside) {
    if (hit->outcome != KARST_RAY_HIT) {
        return 0;
    }
    double depth = (double)hit->distance / KARST_FIXED_ONE;
    double score = sqrt(fmin(depth / WELL_LIT, WELL_LIT / fmax(depth, 1)));
    if (holds(state->subject, hit->voxel)) {
        score *= 6;
    }
    if (beside->outcome == KARST_RAY_HIT) {
        score *= 1 + 2 * (hit->material != beside->material) +
                 0.5 * (hit->distance > beside->distance * 3 / 2);
    }
    return score;
}

static double score_view(const search *state, const karst_camera *camera) {
    double half_height = tan(radians(fmin(camera->fov, 120) / 2));
    double half_width = half_height * fmin(state->wish.aspect, 4);
    double score = 0;
    for (int row = 0; row < PROBE_ROWS; row++) {
        karst_hit beside = {.outcome = KARST_RAY_MISSED};
        for (int column = 0; column < PROBE_COLUMNS; column++) {
            double right = half_width * ((2.0 * column + 1) / PROBE_COLUMNS - 1);
            double up = half_height * ((2.0 * row + 1) / PROBE_ROWS - 1);
            karst_hit hit =
                cast(state->world, camera->eye, direction_of(camera, right, up, 4096), 2 * SIGHT);
            score += score_hit(state, &hit, &beside);
            beside = hit;
        }
    }
    return score;
}

static bool is_air(const search *state, karst_int3 voxel) {
    karst_material material;
    return holds(state->bounds, voxel) &&
           karst_world_get(state->world, voxel, &material) == KARST_OK && material == KARST_AIR;
}

// Whether only air lies between the eye and a voxel, or else the subject's own solid.
static bool is_in_sight(const search *state, const karst_camera *camera, karst_int3 at,
                        double distance) {
    karst_hit hit =
        cast(state->world, camera->eye, direction_of(camera, 0, 0, 4096), (int32_t)distance);
    return hit.outcome == KARST_RAY_MISSED ||
           (holds(state->subject, hit.voxel) && !is_air(state, at));
}

static karst_camera turned_camera(const search *state, int yaw, int pitch) {
    karst_camera camera = state->camera;
    camera.yaw = state->wish.keep_yaw ? camera.yaw : (float)yaw;
    camera.pitch = state->wish.keep_pitch ? camera.pitch : (float)pitch;
    return camera;
}

// Tries looking at a voxel from `distance` away.
static void try_view(search *state, karst_int3 at, double distance, int yaw, int pitch) {
    karst_camera camera = turned_camera(state, yaw, pitch);
    karst_int3 ahead = direction_of(&camera, 0, 0, distance);
    karst_int3 eye = {at.x - ahead.x, at.y - ahead.y, at.z - ahead.z};
    camera.eye = karst_voxel_centre(eye.x, eye.y, eye.z);
    if (!is_air(state, eye) || !is_in_sight(state, &camera, at, distance)) {
        return;
    }
    double score = score_view(state, &camera);
    if (score > state->best_score) {
        state->best = camera;
        state->best_score = score;
    }
}

static void try_yaws(search *state, karst_int3 at, double distance, int pitch) {
    for (int yaw = 0; yaw < 360; yaw += YAW_STEP) {
        try_view(state, at, distance, yaw, pitch);
    }
}

static status load(const search *state, karst_box box) {
    // Damaged chunks stay unloaded, and whoever loads the view names them.
    karst_result result = karst_world_load(state->world, clip_to(state->bounds, box), NULL);
    return result == KARST_ERROR_FORMAT ? STATUS_OK : check(result);
}

static status circle_subject(search *state, karst_box box) {
    if (!has_voxels(box) || chunks_in(box) > SUBJECT_CHUNKS || state->best_score > 0) {
        return STATUS_OK;
    }
    state->subject = grown(box, 2, 2);
    karst_int3 middle = middle_of(box);
    double radius =
        1 + hypot(box.max.x - box.min.x, hypot(box.max.y - box.min.y, box.max.z - box.min.z)) / 2;
    double whole = 1.1 * radius / sin(radians(fmax(state->camera.fov, 30) / 2));
    int32_t reach = (int32_t)fmin(fmax(whole + 1, SIGHT), 2 * SIGHT);
    STEP(load(state, around(middle, reach, reach)));
    // From far enough to see it whole, if there is such a place; or else from within.
    try_yaws(state, middle, fmin(whole, reach - 1), -25);
    if (state->best_score <= 0) {
        for (int step = 0; step < 10; step++) {
            try_yaws(state, middle, fmin(radius, SIGHT) * step / 10, 0);
        }
    }
    return STATUS_OK;
}

// Moves `lookout` to above the ground at a place, if that is under an open sky and higher.
static status climb(const search *state, karst_int3 place, karst_int3 *lookout) {
    karst_box column = clip_to(state->bounds, around(place, 1, SKY));
    STEP(load(state, column));
    karst_point top = karst_voxel_centre(place.x, column.max.y - 1, place.z);
    karst_hit ground = cast(state->world, top, (karst_int3){0, -1, 0}, column.max.y - column.min.y);
    int32_t sky = column.max.y == state->bounds.max.y ? 1 : OPEN_SKY;
    if (ground.outcome == KARST_RAY_HIT && ground.distance >= KARST_VOXELS(sky)) {
        place.y = clamp(ground.voxel.y + LOOKOUT, column.min.y, column.max.y - 1);
        *lookout = place.y > lookout->y ? place : *lookout;
    }
    return STATUS_OK;
}

// On the highest ground nearby, so that no hill hides the distance.
static status stand_above_ground(search *state, karst_int3 middle) {
    karst_int3 lookout = {0, INT32_MIN, 0};
    STEP(climb(state, middle, &lookout));
    if (lookout.y == INT32_MIN) {
        return STATUS_OK;
    }
    for (int z = -2; z <= 2; z++) {
        for (int x = -2; x <= 2; x++) {
            karst_int3 place = {middle.x + x * HILL_STEP, middle.y, middle.z + z * HILL_STEP};
            STEP(climb(state, place, &lookout));
        }
    }
    STEP(load(state, around(lookout, 2 * SIGHT, 2 * SIGHT)));
    try_yaws(state, lookout, 0, -15);
    return STATUS_OK;
}

static frustum frustum_from(const search *state, karst_box box, int yaw, int pitch, double margin) {
    return frustum_around(middle_of(box), turned_camera(state, yaw, pitch), state->wish.aspect,
                          margin);
}

// From above a corner.
static void stand_outside(search *state, karst_box box) {
    frustum view = frustum_from(state, box, FRONT_YAW, -50, 1);
    frustum_take_in(&view, box);
    state->best = frustum_camera(&view);
    state->best_score = 1;
}

// How often the material or the depth changes from one probe to the next.
static double count_details(const search *state, const karst_camera *camera, karst_box box) {
    double half_height = tan(radians(camera->fov / 2)), details = 0;
    double longest =
        fmax(box.max.x - box.min.x, fmax(box.max.y - box.min.y, box.max.z - box.min.z));
    karst_hit beside = {.outcome = KARST_RAY_MISSED};
    for (int probe = 0; probe < MODEL_PROBES * MODEL_PROBES; probe++) {
        int column = probe % MODEL_PROBES, row = probe / MODEL_PROBES;
        double right = state->wish.aspect * half_height * ((2.0 * column + 1) / MODEL_PROBES - 1);
        double up = half_height * ((2.0 * row + 1) / MODEL_PROBES - 1);
        karst_hit hit =
            cast(state->world, camera->eye, direction_of(camera, right, up, 4096), MODEL_SIGHT);
        if (hit.outcome == KARST_RAY_HIT && beside.outcome == KARST_RAY_HIT) {
            details += hit.material != beside.material || hit.face != beside.face ||
                       llabs(hit.distance - beside.distance) > KARST_VOXELS(longest / 16);
        }
        beside = hit;
    }
    return details;
}

// From above the corner that shows the most, which is the front unless another shows clearly more.
static status frame_model(search *state, karst_box box) {
    karst_box bricks = cells_of(box, 3);
    karst_int3 size = {bricks.max.x - bricks.min.x, bricks.max.y - bricks.min.y,
                       bricks.max.z - bricks.min.z};
    size_t count = (size_t)size.x * (size_t)size.y * (size_t)size.z;
    STEP(load(state, box));
    uint16_t *solids = allocate(count, sizeof *solids);
    bool is_known = karst_world_read_coarse(state->world, bricks, solids) == KARST_OK;
    for (int corner = 0; corner < 4; corner++) {
        frustum view = frustum_from(state, box, (FRONT_YAW + 90 * corner) % 360, -28, MODEL_MARGIN);
        for (size_t i = 0; i < count; i++) {
            if (solids[i] != 0 || !is_known) {
                karst_int3 at = {8 * (bricks.min.x + (int32_t)(i % size.x)) + 4,
                                 8 * (bricks.min.y + (int32_t)(i / size.x % size.y)) + 4,
                                 8 * (bricks.min.z + (int32_t)(i / size.x / size.y)) + 4};
                frustum_take_in(&view, clip_to(box, around(at, 4, 4)));
            }
        }
        karst_camera camera = frustum_camera(&view);
        karst_int3 eye = karst_voxel_of(camera.eye);
        karst_box sight = joined(box, around(eye, 1, 1));
        bool is_seen = chunks_in(sight) <= SUBJECT_CHUNKS &&
                       karst_world_load(state->world, sight, NULL) == KARST_OK;
        double score =
            (1 + (is_seen ? count_details(state, &camera, box) : 0)) * (corner == 0 ? 1.3 : 1);
        state->best = score > state->best_score ? camera : state->best;
        state->best_score = fmax(state->best_score, score);
    }
    free(solids);
    return STATUS_OK;
}

static status search_caves(search *state, karst_int3 middle) {
    STEP(load(state, around(middle, SIGHT, SIGHT)));
    for (int z = -2; z <= 2; z++) {
        for (int y = -1; y <= 1; y++) {
            for (int x = -2; x <= 2; x++) {
                karst_int3 eye = {middle.x + x * CAVE_STEP, middle.y + y * CAVE_STEP,
                                  middle.z + z * CAVE_STEP};
                try_yaws(state, eye, 0, -5);
            }
        }
    }
    return STATUS_OK;
}

status frame_world(karst_world *world, const framing *wish, karst_camera *camera) {
    search state = {.world = world, .wish = *wish, .camera = *camera, .best_score = -1};
    karst_box whole = wish->whole;
    bool is_endless = !karst_world_bounds(world, &state.bounds);
    if (is_endless && !has_voxels(wish->subject) &&
        (has_voxels(whole) || karst_world_extent(world, &whole) == KARST_OK) && has_voxels(whole)) {
        if (chunks_in(whole) <= LEVEL_CHUNKS) {
            STEP(frame_model(&state, whole));
        } else {
            stand_outside(&state, whole);
        }
        *camera = state.best;
        return STATUS_OK;
    }
    karst_int3 middle = middle_of(has_voxels(wish->detail) ? wish->detail : state.bounds);
    STEP(circle_subject(&state, wish->subject));
    STEP(circle_subject(&state, wish->detail));
    if (state.best_score <= 0) {
        STEP(stand_above_ground(&state, middle));
    }
    if (state.best_score <= 0 && wish->cuts_away && chunks_in(state.bounds) <= LEVEL_CHUNKS) {
        stand_outside(&state, state.bounds);
    }
    if (state.best_score <= 0) {
        STEP(search_caves(&state, middle));
    }
    if (state.best_score > 0) {
        *camera = state.best;
    } else {
        camera->eye = karst_voxel_centre(middle.x, middle.y, middle.z);
        note("found nothing to look at near %d,%d,%d", middle.x, middle.y, middle.z);
    }
    return STATUS_OK;
}
