// A world's sets of colliders.
#include "world/world.h"

#include "physics/colliders.h"

karst_result karst_colliders_create(karst_world *world, karst_collider_kind kind,
                                    karst_colliders **colliders) {
    REQUIRE(colliders);
    *colliders = NULL;
    REQUIRE(world);
    TRY(karst_colliders_make(&world->store, kind, colliders));
    karst_mutex_lock(&world->consumers_lock);
    list_append(&world->colliders, &(*colliders)->link);
    karst_mutex_unlock(&world->consumers_lock);
    return KARST_OK;
}

void karst_colliders_destroy(karst_colliders *colliders) {
    if (colliders) {
        karst_world *world = OWNER_OF(colliders->maker.store, karst_world, store);
        karst_mutex_lock(&world->consumers_lock);
        list_remove(&world->colliders, &colliders->link);
        karst_mutex_unlock(&world->consumers_lock);
        karst_colliders_free(colliders);
    }
}

bool karst_world_has_colliders(karst_world *world, karst_box box) {
    bool has_all = true;
    karst_mutex_lock(&world->consumers_lock);
    for (karst_link *link = world->colliders.first; link && has_all; link = link->next) {
        has_all = karst_colliders_caught_up(OWNER_OF(link, karst_colliders, link), box);
    }
    karst_mutex_unlock(&world->consumers_lock);
    return has_all;
}
