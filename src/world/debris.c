// A world's debris, and its colliders.
#include "world/world.h"

#include "physics/colliders.h"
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

karst_result karst_colliders_create(karst_world *world, karst_collider_kind kind,
                                    karst_colliders **colliders) {
    REQUIRE(colliders);
    *colliders = NULL;
    REQUIRE(world);
    TRY(karst_colliders_make(&world->store, kind, colliders));
    karst_mutex_lock(&world->surfaces_lock);
    list_append(&world->colliders, &(*colliders)->link);
    karst_mutex_unlock(&world->surfaces_lock);
    return KARST_OK;
}

void karst_colliders_destroy(karst_colliders *colliders) {
    if (colliders) {
        karst_world *world = OWNER_OF(colliders->maker.store, karst_world, store);
        karst_mutex_lock(&world->surfaces_lock);
        list_remove(&world->colliders, &colliders->link);
        karst_mutex_unlock(&world->surfaces_lock);
        karst_colliders_free(colliders);
    }
}

bool karst_world_has_colliders(karst_world *world, karst_box box) {
    bool has_all = true;
    karst_mutex_lock(&world->surfaces_lock);
    for (karst_link *link = world->colliders.first; link && has_all; link = link->next) {
        has_all = karst_colliders_caught_up(OWNER_OF(link, karst_colliders, link), box);
    }
    karst_mutex_unlock(&world->surfaces_lock);
    return has_all;
}
