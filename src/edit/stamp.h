// A stamp: a prefab in its place, seen brick by brick from the world's side. Ops and generators
// both put prefabs in through it, which is why they agree.
#ifndef KARST_EDIT_STAMP_H
#define KARST_EDIT_STAMP_H

#include "edit/orientation.h"
#include "edit/prefab.h"

enum { STAMP_MAX_LAYERS = BRICK_VOXELS };

typedef struct karst_stamp {
    const karst_prefab *prefab;
    const karst_material *ids; // The world's, for each of the prefab's entries in turn.
    karst_placement placement;
    karst_orientation turn, turn_back;
    karst_box box; // All that it can change.
} karst_stamp;

karst_result karst_stamp_init(karst_stamp *stamp, const karst_prefab *prefab,
                              karst_placement placement, const karst_material *ids);

// Whether the stamp may change anything in a box of at most a chunk.
bool karst_stamp_touches(const karst_stamp *stamp, karst_box box);

// What the stamp wants in the brick `at`, as disjoint layers in rising order, air among them.
size_t karst_stamp_layers(const karst_stamp *stamp, karst_int3 at, karst_layer *layers);

// The same for one voxel. False if the stamp leaves it alone.
bool karst_stamp_voxel(const karst_stamp *stamp, karst_int3 voxel, karst_material *material);

// Lays the stamp's distances over those of a brick, given its layers. Signs are not settled.
void karst_stamp_blend(const karst_stamp *stamp, karst_int3 at, const karst_layer *layers,
                       size_t count, int8_t *distances);

#endif
