// The two fields of the `cave` and `level` worlds, as docs/generators.md defines them. Both are
// trilinear between the points of one lattice, so those points are all that is ever hashed.
#ifndef KARST_GENERATE_CAVE_FIELD_H
#define KARST_GENERATE_CAVE_FIELD_H

#include "base/cpu.h"
#include "generate/rows.h"

enum {
    CAVE_LATTICE_SHIFT = 4, // Lattice points are 16 voxels apart.
    CAVE_ROW_SIZE = 72,     // Room for the 65 corners along a chunk, in whole vectors.
    CAVE_ORE = 224,         // Where the vein field gives ore, and crystal.
    CAVE_CRYSTAL = 240,
};

typedef struct karst_caves {
    uint32_t seed;
    karst_simd simd;
} karst_caves;

// Each of these gives `count` lattice points along x, at most 65, in an array of CAVE_ROW_SIZE.
typedef void (*karst_cave_row)(karst_caves caves, karst_int3 first, int32_t count, int16_t *values);

// How far inside the rock a point is: from -9216 to 9144, and negative in air.
void karst_cave_margins(karst_caves caves, karst_int3 first, int32_t count, int16_t *values);

// From 0 to 255.
void karst_cave_veins(karst_caves caves, karst_int3 first, int32_t count, int16_t *values);

// Gives the folded rows of a chunk of level 1 to CAVE_LATTICE_SHIFT. A cell is set if the margin
// may reach 0 anywhere in it, its far faces included.
void karst_cave_coarse_solid(karst_caves caves, karst_int3 first_cell, int32_t level,
                             karst_rows *solid);

// Gives 512 distances for the brick of level 1 to CAVE_LATTICE_SHIFT that starts at a cell: the
// margin at each cell's lowest voxel, over its usual slope. That puts the surface in the right
// place without a gradient, which cells this large could not follow.
void karst_cave_coarse_distances(karst_caves caves, karst_int3 first_cell, int32_t level,
                                 int8_t *distances);

// The way from one value to another, in 2^shift steps that round up so that no rock is lost.
static inline int16_t blend_up(int16_t from, int16_t to, int16_t steps, int shift) {
    int16_t step = (int16_t)((int16_t)(to - from + (1 << shift) - 1) >> shift);
    return (int16_t)(from + steps * step);
}

// The tuned forms of two functions in cave_field.c.
void karst_cave_hash_row_avx2(uint32_t seed, karst_int3 first, int32_t count, int16_t *bytes);
uint64_t karst_cave_solid_edges_avx2(const int16_t *from, const int16_t *to, int16_t steps,
                                     int shift);

#endif
