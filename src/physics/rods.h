// A prefab's shape as rods: unbroken rows of solid voxels along x.
#ifndef KARST_PHYSICS_RODS_H
#define KARST_PHYSICS_RODS_H

#include "base/error.h"
#include "edit/prefab.h"

#include <karst/hull.h>

// Measured from the lowest corner of the prefab's solid box.
typedef struct karst_rod {
    int16_t from, to; // Without `to`.
    int16_t y, z;
} karst_rod;

// In rising order of z, then y, then x.
typedef ARRAY(karst_rod) karst_rods;

// Fails for a prefab that is larger than KARST_MAX_DEBRIS_SIZE.
karst_result karst_check_debris_size(const karst_prefab *prefab);

// Fills an empty array. Release it whether or not this works.
karst_result karst_rods_read(const karst_prefab *prefab, karst_heap *heap, karst_rods *rods);

#endif
