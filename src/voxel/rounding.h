// Distances for voxels that have none, so that a smooth world does not show them as cubes.
#ifndef KARST_VOXEL_ROUNDING_H
#define KARST_VOXEL_ROUNDING_H

#include "voxel/mask.h"

// Gives a brick's 512 distances, whose signs agree with the shape. Flat faces stay where they are,
// steps and edges are rounded off, and what is one voxel thick keeps about that thickness.
void karst_round_off(karst_mask_source source, const void *shape, karst_int3 brick,
                     int8_t *distances);

#endif
