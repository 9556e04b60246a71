// The way into a set of colliders, for the world.
#ifndef KARST_PHYSICS_COLLIDERS_H
#define KARST_PHYSICS_COLLIDERS_H

#include "voxel/store.h"

#include <karst/collider.h>

// karst_colliders_create().
karst_result karst_colliders_make(karst_store *store, karst_collider_kind kind,
                                  karst_colliders **colliders);

#endif
