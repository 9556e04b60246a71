// Walking a line through the store as runs of material. Hold the view lock. Lengths are in voxels.
#ifndef KARST_ACOUSTICS_WALK_H
#define KARST_ACOUSTICS_WALK_H

#include "base/vector.h"
#include "voxel/store.h"

// Where a line passes from one material into another.
typedef struct karst_border {
    karst_ray_outcome outcome;
    karst_material material; // That it enters.
    float distance;
    int axis;         // Of the face that it crosses.
    karst_int3 chunk; // That it is in.
} karst_border;

// Says whether to go on.
typedef bool (*karst_border_visitor)(void *context, karst_material material, float distance);

// Shows the visitor each border in turn, as if the line came out of air, and gives the one at which
// it stopped. Without a visitor that is the first. `direction` is of length 1.
karst_border karst_walk_line(const karst_store *store, karst_point from, karst_vector direction,
                             float length, karst_border_visitor visitor, void *context);

// Whether there is only loaded air between two points.
bool karst_is_in_sight(const karst_store *store, karst_point from, karst_point to);

#endif
