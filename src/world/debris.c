// A world's debris.
#include "world/world.h"

#include "physics/debris.h"

karst_result karst_debris_create(karst_world *world, const karst_prefab *voxels,
                                 const karst_debris_desc *desc, karst_debris **debris) {
    REQUIRE(debris);
    *debris = NULL;
    REQUIRE(world);
    REQUIRE(voxels);
    karst_debris_home home = {world, &world->store, world->jobs, world->voxel_size};
    const karst_debris_desc defaults = karst_debris_defaults();
    return karst_debris_make(home, voxels, desc ? desc : &defaults, debris);
}

karst_result karst_debris_settle(const karst_debris *debris, karst_point position,
                                 karst_quaternion orientation, karst_report *report) {
    if (report) {
        karst_report_clear(report);
    }
    REQUIRE(debris);
    karst_prefab *imprint;
    TRY(karst_debris_imprint(debris, position, orientation, &imprint));
    karst_op op = karst_stamp_prefab(imprint, (karst_placement){.keeps_air = false});
    bool has_room = !box_is_empty(karst_prefab_solid_bounds(imprint));
    karst_result result = has_room ? karst_world_apply(debris->home.world, &op, report) : KARST_OK;
    karst_prefab_release(imprint);
    return result;
}
