// Choosing the plane that best parts a concave shape, and parting it.
//
// A hull costs too much to try at every plane. But the ellipsoid with a shape's second moments is
// nearly in proportion to its hull, and moments add up. So one pass over the rods prices every
// plane that faces one way.
#ifndef KARST_PHYSICS_CLEAVE_H
#define KARST_PHYSICS_CLEAVE_H

#include "physics/rods.h"

enum { CLEAVE_LAYERS = 3 * KARST_MAX_DEBRIS_SIZE + 1 };

// Sums over voxels, of 1 and of the products of their coordinates.
typedef struct cleave_moments {
    int64_t count, y, z, yy, yz, zz;
    int64_t x, xx, xy, xz;
} cleave_moments;

// Scratch memory, with any content.
typedef struct karst_cleaver {
    cleave_moments layers[CLEAVE_LAYERS];
} karst_cleaver;

// Shares out at least two voxels among two empty arrays, so that each gets some.
karst_result karst_cleave(karst_cleaver *cleaver, karst_heap *heap, const karst_rods *rods,
                          karst_rods *below, karst_rods *above);

#endif
