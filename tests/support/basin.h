// A loaded world with a lake in it.
#ifndef KARST_TESTS_BASIN_H
#define KARST_TESTS_BASIN_H

#include "support/basin_generator.h"
#include "support/worlds.h"

// The shape must outlast the world.
static inline karst_world *make_basin(basin *shape, int32_t half_width, bool is_smooth) {
    const karst_generator generator = basin_generator(shape, half_width);
    return make_world_of(&generator, generator.bounds, NULL, is_smooth);
}

#endif
