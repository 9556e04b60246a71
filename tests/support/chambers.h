// Rooms to listen in, cut from endless rock. Voxels are 10 cm.
#ifndef KARST_TESTS_CHAMBERS_H
#define KARST_TESTS_CHAMBERS_H

#include "support/worlds.h"

#include <math.h>

#define assert_near(value, expected, tolerance)                                                    \
    check_near(value, expected, tolerance, #value, __FILE__, __LINE__)

static inline void check_near(double value, double expected, double tolerance, const char *what,
                              const char *file, int line) {
    if (!(fabs(value - expected) <= tolerance)) {
        print_error("%s is %g, and not within %g of %g\n", what, value, tolerance, expected);
        _fail(file, line);
    }
}

static inline karst_point at_metres(double x, double y, double z) {
    return (karst_point){KARST_VOXELS(10 * x), KARST_VOXELS(10 * y), KARST_VOXELS(10 * z)};
}

static inline void set_absorption(karst_world *world, float low, float middle, float high) {
    karst_material_desc rock = karst_material_defaults();
    assert_ok(karst_world_get_material(world, KARST_ROCK, &rock));
    memcpy(rock.absorption, (float[]){low, middle, high}, sizeof rock.absorption);
    assert_ok(karst_world_set_material(world, &rock, NULL));
}

static inline void carve_between(karst_world *world, karst_point low, karst_point high) {
    must_apply(world, karst_carve_box(low, high));
}

// A cube around the origin.
static inline karst_world *make_cube(int32_t metres, float absorption) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(5 * metres + 64));
    must_apply(world, op_on_box(around_zero(5 * metres), KARST_CARVE, KARST_AIR));
    set_absorption(world, absorption, absorption, absorption);
    return world;
}

static inline double eyring_in_cube(double metres, double absorption) {
    return 0.161 * (metres / 6) / -log(1 - absorption);
}

// Two rooms of 6 × 4 × 12 m, with a wall from x = 0 to `thickness` between them.
static inline karst_world *make_neighbours(double thickness) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(128));
    carve_between(world, at_metres(-6, -2, -6), at_metres(0, 2, 6));
    carve_between(world, at_metres(thickness, -2, -6), at_metres(thickness + 6, 2, 6));
    return world;
}

#endif
