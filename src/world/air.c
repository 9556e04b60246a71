// A world's air.
#include "world/world.h"

#include "air/tracker.h"

karst_result karst_air_create(karst_world *world, const karst_box *region, karst_air **air) {
    REQUIRE(air);
    *air = NULL;
    REQUIRE(world);
    if (region && (box_is_empty(*region) || !box_covers(box_everywhere(), *region))) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "the region " BOX_FORMAT " is empty or reaches past ±2^30",
                    BOX_ARGUMENTS(*region));
    }
    return karst_air_make(&world->store, world->jobs, region ? *region : box_everywhere(), air);
}
