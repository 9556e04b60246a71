// A flat yard with one character in it, to build obstacles in. The ground's top is at height 0.
#ifndef KARST_TESTS_PHYSICS_YARD_H
#define KARST_TESTS_PHYSICS_YARD_H

#include "support/worlds.h"

#include <karst/physics.h>

#define V KARST_VOXELS
#define FULL KARST_FULL_SPEED

typedef struct yard {
    karst_world *world;
    karst_controller_desc desc;
    karst_controller *controller;
    karst_character character;
    karst_fixed highest; // Of the foot, so far.
    uint32_t flags;      // All that have been set so far.
} yard;

static inline void yard_fill(yard *place, karst_box box) {
    must_apply(place->world, op_on_box(box, KARST_FILL, KARST_ROCK));
}

// Fills the yard's whole width, between two places along x and two heights.
static inline void yard_block(yard *place, int32_t from, int32_t to, int32_t bottom, int32_t top) {
    yard_fill(place, (karst_box){{from, bottom, -128}, {to, top, 128}});
}

static inline void yard_put(yard *place, karst_point position) {
    place->character = karst_character_at(position);
    place->highest = position.y;
    place->flags = 0;
}

static inline yard yard_open(float voxel_size) {
    yard place = {.world = make_world(&karst_empty_generator, around_zero(128)),
                  .desc = karst_controller_defaults(voxel_size)};
    assert_ok(karst_controller_create(place.world, &place.desc, &place.controller));
    yard_block(&place, -128, 128, -1, 0);
    yard_put(&place, (karst_point){0, 0, 0});
    return place;
}

static inline void yard_close(yard *place) {
    karst_controller_destroy(place->controller);
    karst_world_destroy(place->world);
}

static inline void yard_run(yard *place, karst_character_input input, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        assert_ok(karst_controller_step(place->controller, &place->character, &input));
        place->highest = MAX(place->highest, place->character.position.y);
        place->flags |= place->character.flags;
    }
}

static inline void yard_wait(yard *place, int ticks) {
    yard_run(place, karst_walk(0, 0, false), ticks);
}

#define assert_between(value, low, high) assert_in_range((value) - (low), 0, (high) - (low))

#define assert_at(place, x_, y_, z_)                                                               \
    do {                                                                                           \
        assert_int_equal((place).character.position.x, x_);                                        \
        assert_int_equal((place).character.position.y, y_);                                        \
        assert_int_equal((place).character.position.z, z_);                                        \
    } while (0)

#endif
