// Colliders: the world as static shapes for the game's physics engine, and only near its bodies.
//
// Before each step of the physics:
//
//     karst_colliders_update(colliders, boxes_around_bodies, body_count, 1000);
//     for (size_t i = 0; karst_colliders_change_at(colliders, i, &removed, &added); i++) { ... }
//
// Then hold still each body for which karst_colliders_are_ready() is false. One thread at a time
// may use a set of colliders, while any other edits the world.
#ifndef KARST_COLLIDER_H
#define KARST_COLLIDER_H

#include <karst/voxel.h>

#define KARST_COLLIDER_SIZE 32     // The voxels along the edge of one collider's block.
#define KARST_MAX_COLLIDERS 65536  // The most blocks that an update's regions may touch, added up.
#define KARST_NO_BUDGET UINT32_MAX // Has an update do all that there is to do.

// Only materials with KARST_MATERIAL_COLLIDES are solid.
typedef enum karst_collider_kind {
    // Welded, with no T-junction, and with the same vertices on both sides of a seam. They follow
    // the distances of a smooth world.
    KARST_COLLIDER_TRIANGLES,
    KARST_COLLIDER_BOXES, // They fill the solid cubes, and do not overlap.
} karst_collider_kind;

// One box of a collider. This struct will not grow.
typedef struct karst_collider_box {
    uint8_t min[3], max[3]; // In voxels from the collider's origin, and without `max`.
    // Bit 1 << karst_face: that side lies wholly against solid. A contact whose normal leans that
    // way has caught on a seam, so take that part out of the normal.
    uint8_t buried_faces;
} karst_collider_box;

// The shapes of one block. It is never empty, and the set owns it.
typedef struct karst_collider {
    uint32_t size;
    uintptr_t user; // The caller's to set. 0.
    karst_int3 origin;
    const float *positions;  // x, y and z, in voxels from the origin.
    const uint32_t *indices; // Three for each triangle, counter-clockwise as seen from the air.
    size_t vertex_count, index_count;
    const karst_collider_box *boxes;
    size_t box_count;
} karst_collider;

// The colliders of one kind that are near some bodies.
typedef struct karst_colliders karst_colliders;

// The caller owns the set, and destroys it before the world. Destroying NULL is allowed.
KARST_API karst_result karst_colliders_create(karst_world *world, karst_collider_kind kind,
                                              karst_colliders **colliders);
KARST_API void karst_colliders_destroy(karst_colliders *colliders);

// Brings the colliders in some boxes of voxels up to date, in the order of the boxes, until the
// time is spent. It makes at least one, and loads nothing. A collider that no box has touched for
// 32 updates is removed. After a failure there may still be changes, and the rest is tried again.
KARST_API karst_result karst_colliders_update(karst_colliders *colliders, const karst_box *regions,
                                              size_t count, uint32_t microseconds);

// Gives one of the last update's changes, or false past the last. Either collider may be NULL. One
// that is removed lasts until the next update.
KARST_API bool karst_colliders_change_at(const karst_colliders *colliders, size_t index,
                                         karst_collider **removed, karst_collider **added);

// Whether the last update left a box loaded, and its colliders current.
KARST_API bool karst_colliders_are_ready(const karst_colliders *colliders, karst_box box);

#endif
