// Two capsules that slide over the seams between colliders, with and without mended contacts.
#include "sandbox/exhibit.h"
#include "sandbox/scenes/builder.h"

enum { START = -84, SPEED = 45, LANES = 2 };

typedef struct race {
    rigid_world lanes[LANES];
} race;

// The floor's squares are the colliders' blocks.
static status build(karst_world *world) {
    STEP(build_exhibit_floor(world));
    builder site = {world, KARST_OK};
    for (int32_t square = 0; square < 36; square++) {
        int32_t x = (square % 6 - 3) * KARST_COLLIDER_SIZE,
                z = (square / 6 - 3) * KARST_COLLIDER_SIZE;
        karst_int3 end = {x + KARST_COLLIDER_SIZE, 0, z + KARST_COLLIDER_SIZE};
        apply(&site, box_between((karst_int3){x, -1, z}, end), KARST_PAINT,
              (square + square / 6) % 2 ? "marble" : "rock");
    }
    return check(site.result);
}

static void line_up(rigid_world *lane) {
    if (lane->count > 0) {
        rigid_remove(lane, 0);
    }
    karst_point foot = karst_voxel_corner(START, 2, lane->trips_on_seams ? -16 : 16);
    rigid_body *capsule = rigid_add_capsule(lane, foot, 3, 18);
    capsule->friction = 0;
    rigid_set_motion(capsule, (double[]){SPEED, -10, 0}, (double[3]){0});
}

static karst_result tick(exhibit *self, const game *play, command *order) {
    (void)order;
    rigid_world *lanes = ((race *)self->state)->lanes;
    const karst_box hall = {{-192, -64, -128}, {192, 128, 128}};
    ATTEMPT(lanes->ode ? KARST_OK : karst_world_load(play->world, hall, NULL));
    bool starts = lanes->count == 0 || lanes->bodies[0]->age >= -2 * START * TICK_RATE / SPEED;
    for (int i = 0; i < LANES; i++) {
        lanes[i].trips_on_seams = i == 1;
        ATTEMPT(lanes[i].ode ? KARST_OK : rigid_open(&lanes[i], play->world, KARST_COLLIDER_BOXES));
        if (starts || lanes[i].count == 0) {
            line_up(&lanes[i]);
        }
        ATTEMPT(rigid_tick(&lanes[i]));
    }
    return KARST_OK;
}

static karst_result show(exhibit *self, const game *play, double seconds) {
    (void)seconds;
    const rigid_world *lanes = ((race *)self->state)->lanes;
    for (int i = 0; i < LANES && lanes[i].count > 0; i++) {
        karst_instance *piece = &self->pieces[i];
        ATTEMPT(exhibit_shape(self, piece, "material(capsule(0, -6, 0, 0, 6, 0, 3), brick)"));
        centre_piece(piece, rigid_position(lanes[i].bodies[0]), 1);
        double speed = rigid_velocity(lanes[i].bodies[0])[0];
        panel_print(&self->caption, speed > SPEED - 0.01 ? COLOUR_GOOD : COLOUR_BAD,
                    "%-22s%.3f m/s", i == 0 ? "Near: seams mended" : "Far: ODE's contacts",
                    speed * (double)karst_world_voxel_size(play->world));
    }
    return KARST_OK;
}

static void release(exhibit *self) {
    for (int i = 0; i < LANES; i++) {
        rigid_close(&((race *)self->state)->lanes[i]);
    }
}

static const exhibit_kind sliders = {
    .state_size = sizeof(race), .tick = tick, .show = show, .release = release};

static const char *const autopilot[] = {"2.5 turn 0", NULL};

const scene seams_scene = {
    .name = "seams",
    .summary = "A dynamic capsule slides over the colliders' seams",
    .source = "empty",
    .build = build,
    .exhibit = &sliders,
    .eye = {0, 44, 92},
    .pitch = -24,
    .flies = true,
    .has_daylight = true,
    .horizon = 4,
    .autopilot = autopilot,
};
