// The player: the world streams in around them, and they walk, look and swing a pick.
#include "game.h"

#include <math.h>
#include <stdio.h>

#define BLOB "prospector.miner"
#define RADIANS(degrees) ((degrees)*0.017453293F)

enum { EYE_HEIGHT = 16, REACH = 30, PICK_RADIUS = 10, SIGHT = 200, COLUMNS = 64, ROWS = 20 };

karst_result miner_open(miner *self, karst_world *world) {
    self->world = world;
    self->state.body = karst_character_at(karst_voxel_corner(0, 0, 0));
    size_t size; // Without a blob, which a guest's copy of the world never has, nothing is copied.
    TRY(karst_world_get_blob(world, BLOB, &self->state, sizeof self->state, &size));
    TRY(karst_world_find_material(world, "ore", &self->ore));
    TRY(karst_controller_create(world, NULL, &self->controller));

    karst_viewer_desc desc = karst_viewer_defaults();
    desc.position = miner_eye(self);
    desc.detail_radius = 4;
    desc.mip_radius = desc.far_radius = 0; // Those are for a renderer.
    TRY(karst_viewer_create(world, &desc, &self->viewer));
    return karst_world_load_wanted(world, NULL);
}

// The controller holds a character still where the world has yet to load.
karst_result miner_step(miner *self, bool walks) {
    float speed = walks ? KARST_FULL_SPEED : 0, yaw = RADIANS(self->state.yaw);
    const karst_character_input input =
        karst_walk((int32_t)(sinf(yaw) * speed), (int32_t)(-cosf(yaw) * speed), false);
    TRY(karst_controller_step(self->controller, &self->state.body, &input));
    TRY(karst_viewer_move(self->viewer, miner_eye(self), NULL));
    return karst_world_update(self->world, 500);
}

// The world saves its own edits as it goes. Flushing says whether that has worked.
karst_result miner_save(const miner *self) {
    TRY(karst_world_set_blob(self->world, BLOB, &self->state, sizeof self->state));
    return karst_world_flush(self->world);
}

void miner_close(miner *self) {
    karst_viewer_destroy(self->viewer);
    karst_controller_destroy(self->controller);
}

karst_point miner_eye(const miner *self) {
    karst_point eye = self->state.body.position;
    eye.y += KARST_VOXELS(EYE_HEIGHT);
    return eye;
}

static void direction_of(float yaw, float pitch, float direction[3]) {
    direction[0] = sinf(RADIANS(yaw)) * cosf(RADIANS(pitch));
    direction[1] = sinf(RADIANS(pitch));
    direction[2] = -cosf(RADIANS(yaw)) * cosf(RADIANS(pitch));
}

void miner_facing(const miner *self, float facing[3]) {
    direction_of(self->state.yaw, self->state.pitch, facing);
}

karst_op miner_swing(const miner *self) {
    float facing[3];
    miner_facing(self, facing);
    return karst_carve_along(karst_ray_along(miner_eye(self), facing, KARST_VOXELS(REACH)),
                             KARST_VOXELS(PICK_RADIUS), 0);
}

// One ray for each letter. Ore is '$', and rock fades with distance.
karst_result miner_look(const miner *self) {
    static const char shades[] = "#%*+=-:.";
    for (int row = ROWS / 2; row > -ROWS / 2; row--) {
        for (int column = -COLUMNS / 2; column < COLUMNS / 2; column++) {
            float direction[3];
            direction_of(self->state.yaw + 1.5F * (float)column,
                         self->state.pitch + 3.F * (float)row, direction);
            const karst_ray ray = karst_ray_along(miner_eye(self), direction, KARST_VOXELS(SIGHT));
            karst_hit hit;
            TRY(karst_world_cast(self->world, &ray, &hit));
            size_t shade = (size_t)(hit.distance / KARST_VOXELS(12));
            bool is_seen = hit.outcome == KARST_RAY_HIT && shade < sizeof shades - 1;
            (void)putchar(hit.material == self->ore ? '$' : is_seen ? shades[shade] : ' ');
        }
        (void)putchar('\n');
    }
    return KARST_OK;
}
