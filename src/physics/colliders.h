// The way into a set of colliders, for the world.
#ifndef KARST_PHYSICS_COLLIDERS_H
#define KARST_PHYSICS_COLLIDERS_H

#include "base/list.h"
#include "physics/collider_shapes.h"

struct karst_colliders {
    karst_link link; // In its world's list.
    karst_collider_maker maker;
    karst_cursor cursor;
    ARRAY(struct collider_change) changes;

    karst_mutex lock; // Held by an update, for karst_colliders_caught_up() to read the rest.
    karst_map blocks; // By their places, as chunk keys of level 0.
    uint64_t updates, materials_revision;
    uint64_t version; // The store's, when the feed was last read.
};

// karst_colliders_create().
karst_result karst_colliders_make(karst_store *store, karst_collider_kind kind,
                                  karst_colliders **colliders);

void karst_colliders_free(karst_colliders *colliders);

// Whether those in a box that the last update was asked for are as the world is now. Any thread.
bool karst_colliders_caught_up(karst_colliders *colliders, karst_box box);

#endif
