// Value, Perlin and simplex noise in two and three dimensions, with fractal and ridged sums.
//
// A sample lies in [-1, 1], and depends only on the description and the position. It has the same
// bits on every processor, in any floating-point mode, alone or in any grid, and however the
// position is split between an integer origin and a float offset.
#ifndef KARST_NOISE_H
#define KARST_NOISE_H

#include <karst/base.h>

// The limits of a description and of a position.
#define KARST_MAX_OCTAVES 16
#define KARST_MAX_NOISE_OFFSET 16777216.0F // How far a sample may be from its origin, on each axis.
#define KARST_MIN_FREQUENCY (1.0F / 16777216) // For every octave.
#define KARST_MAX_FREQUENCY 65536.0F

// What one octave is made of.
typedef enum karst_noise_kind {
    KARST_NOISE_VALUE,   // Blends values on a square lattice. The fastest, and the most blocky.
    KARST_NOISE_PERLIN,  // Blends slopes on a square lattice.
    KARST_NOISE_SIMPLEX, // Adds round bumps on a lattice of triangles or tetrahedra.
} karst_noise_kind;

// How the octaves add up.
typedef enum karst_noise_sum {
    KARST_NOISE_FRACTAL, // The weighted mean of the octaves.
    KARST_NOISE_RIDGED,  // The weighted mean of 1 - 2|octave|, which has sharp crests.
} karst_noise_sum;

// All that a noise's samples depend on, beside their position.
typedef struct karst_noise_desc {
    uint32_t size;
    karst_noise_kind kind; // Simplex by default.
    karst_noise_sum sum;   // Fractal by default.
    uint32_t dimensions;   // 3 by default. With 2 the noise lies on the ground and ignores y.
    uint32_t seed;
    uint32_t octaves; // 1 by default.
    float frequency;  // Lattice cells a voxel, in the first octave. 1/16 by default.
    float lacunarity; // Each octave's frequency over that of the one before. 2 by default.
    float gain;       // The same for their weights, from 0 to 16. 0.5 by default.
} karst_noise_desc;

// Fills the `size` bytes of a description with the defaults. Any thread.
KARST_API void karst_noise_init(karst_noise_desc *desc, size_t size);

static inline karst_noise_desc karst_noise_defaults(void) {
    karst_noise_desc desc;
    karst_noise_init(&desc, sizeof desc);
    return desc;
}

// Sample (i, j, k) lies at origin + offset + (i, j, k) * step, in voxels. The sum is exact, once
// offsets and steps have been cut towards zero to multiples of 2^-30.
typedef struct karst_noise_grid {
    uint32_t size;
    karst_int3 origin; // Within ±2^30, both ends included.
    karst_int3 count;  // Samples along each axis.
    float offset[3];   // 0 by default.
    float step[3];     // 1 by default.
} karst_noise_grid;

// Fills the `size` bytes of a grid with one sample at the origin. Any thread.
KARST_API void karst_noise_grid_init(karst_noise_grid *grid, size_t size);

// `count` samples from `origin`, `step` voxels apart.
static inline karst_noise_grid karst_noise_grid_from(karst_int3 origin, karst_int3 count,
                                                     float step) {
    karst_noise_grid grid;
    karst_noise_grid_init(&grid, sizeof grid);
    grid.origin = origin;
    grid.count = count;
    grid.step[0] = grid.step[1] = grid.step[2] = step;
    return grid;
}

// It never changes once made, so any number of threads may sample it at once.
typedef struct karst_noise karst_noise;

// The caller owns the noise. `desc` may be NULL for the defaults. `allocator` is copied, and may be
// NULL for the C library's. Destroying NULL is allowed.
KARST_API karst_result karst_noise_create(const karst_noise_desc *desc,
                                          const karst_allocator *allocator, karst_noise **noise);
KARST_API void karst_noise_destroy(karst_noise *noise);

// The sample at origin + (x, y, z), in voxels. NaN, with a message, for a position past the limits.
KARST_API float karst_noise_at(const karst_noise *noise, karst_int3 origin, float x, float y,
                               float z);

// Writes a grid's samples, x fastest, then y, then z. Samples in a row share most of their work, so
// grids are fastest when they are long in x.
KARST_API karst_result karst_noise_fill(const karst_noise *noise, const karst_noise_grid *grid,
                                        float *samples);

#endif
