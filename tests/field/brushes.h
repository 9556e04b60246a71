// The brushes that tapes are tested and timed with.
#ifndef KARST_TESTS_FIELD_BRUSHES_H
#define KARST_TESTS_FIELD_BRUSHES_H

#include "base/error.h"
#include "support/random.h"

#include <karst/sculpt.h>

#include <math.h>

enum { BAND = 4 };

// In steps of 1/1024, so that moving it by whole numbers is exact.
static inline double random_length(uint64_t *random, int32_t low, int32_t high) {
    return random_between(random, 1024 * low, 1024 * high) / 1024.0;
}

// Solid below y = `height`.
static inline karst_result make_ground(double height, karst_field **ground) {
    karst_field_builder *builder;
    TRY(karst_field_builder_create(NULL, &builder));
    karst_result result = karst_field_compile(
        builder, karst_field_call(builder, "height", NULL, 0, &height, 1), ground);
    karst_field_builder_destroy(builder);
    return result;
}

// A hard sphere, box or capsule, added or subtracted, somewhere in a cube at the origin.
static inline karst_brush scattered_brush(uint64_t *random, int32_t side, int32_t least,
                                          int32_t most) {
    karst_brush brush = karst_brush_defaults();
    brush.mode = (karst_brush_mode)random_between(random, KARST_BRUSH_ADD, KARST_BRUSH_SUBTRACT);
    brush.shape =
        (karst_brush_shape)random_between(random, KARST_BRUSH_SPHERE, KARST_BRUSH_CAPSULE);
    brush.radius = random_length(random, least, most);
    for (int axis = 0; axis < 3; axis++) {
        brush.position[axis] = random_length(random, 0, side);
        brush.end[axis] = brush.position[axis] + random_length(random, -most, most);
        brush.half_sizes[axis] = random_length(random, least, most);
    }
    return brush;
}

// A digger that turns a little at each step. Zero all but `random` to start.
typedef struct tunneller {
    uint64_t random;
    double position[3], heading[3];
} tunneller;

// Smooth digs of radius 6, 4 apart.
static inline karst_brush next_dig(tunneller *digger) {
    double *heading = digger->heading;
    for (int axis = 0; axis < 3; axis++) {
        heading[axis] += 0.3 * random_length(&digger->random, -1, 1);
    }
    double speed =
        sqrt(heading[0] * heading[0] + heading[1] * heading[1] + heading[2] * heading[2]);
    karst_brush dig = karst_sphere_brush(KARST_BRUSH_SUBTRACT, 0, 0, 0, 6);
    dig.blend = 1.5F;
    for (int axis = 0; axis < 3; axis++) {
        heading[axis] /= speed;
        dig.position[axis] = digger->position[axis] += 4 * heading[axis];
    }
    return dig;
}

static inline karst_field_grid cube_of_samples(karst_int3 origin, int32_t side) {
    karst_field_grid grid = karst_field_grid_defaults();
    grid.origin = origin;
    grid.count = (karst_int3){side, side, side};
    grid.band = BAND;
    return grid;
}

// The 33³ samples around the digger.
static inline karst_field_grid around_digger(const tunneller *digger) {
    const double *at = digger->position;
    return cube_of_samples(
        (karst_int3){(int32_t)at[0] - 16, (int32_t)at[1] - 16, (int32_t)at[2] - 16}, 33);
}

#endif
