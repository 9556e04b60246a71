// The two fields of the `cave` and `level` worlds, as docs/generators.md defines them. Both are
// trilinear between the points of one lattice, so those points are all that is ever hashed.
#ifndef KARST_GENERATE_CAVE_FIELD_H
#define KARST_GENERATE_CAVE_FIELD_H

#include "generate/rows.h"

enum {
    CAVE_LATTICE_SHIFT = 4, // Lattice points are 16 voxels apart.
    CAVE_MAX_ROW = 65,
    CAVE_ORE = 224, // Where the vein field gives ore, and crystal.
    CAVE_CRYSTAL = 240,
};

// Each of these gives `count` lattice points along x, at most CAVE_MAX_ROW.
typedef void (*karst_cave_row)(uint32_t seed, karst_int3 first, int32_t count, int16_t *values);

// How far inside the rock a point is: from -9216 to 9144, and negative in air.
void karst_cave_margins(uint32_t seed, karst_int3 first, int32_t count, int16_t *values);

// From 0 to 255.
void karst_cave_veins(uint32_t seed, karst_int3 first, int32_t count, int16_t *values);

// Gives the folded rows of a chunk of level 1 to CAVE_LATTICE_SHIFT. A cell is set if the margin
// may reach 0 anywhere in it, its far faces included.
void karst_cave_coarse_solid(uint32_t seed, karst_int3 first_cell, int32_t level,
                             karst_rows *solid);

#endif
