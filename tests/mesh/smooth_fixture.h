// Samples from a formula, and meshes on the heap.
#ifndef KARST_TESTS_MESH_SMOOTH_FIXTURE_H
#define KARST_TESTS_MESH_SMOOTH_FIXTURE_H

#include "base/compiler.h"
#include "mesh/soup.h"
#include "support/test.h"

#include <karst/mesh.h>

#include <math.h>

#define FOR_EACH_MESHER(mesher)                                                                    \
    for (karst_mesher mesher = KARST_MESHER_MARCHING_CUBES;                                        \
         (mesher) <= KARST_MESHER_DUAL_CONTOURING; (mesher)++)

// A distance at a point, which is in voxels.
typedef struct field {
    double (*distance)(const void *context, const double point[3]);
    const void *context;
} field;

// Zeroed memory, for free().
void *allocate(size_t count, size_t size);

// A number in [low, high).
double random_real(uint64_t *state, double low, double high);

// A cube of `side` inner samples, with no data yet.
karst_samples describe_cube(int32_t side, int32_t padding, karst_int3 origin, int32_t level);
size_t sample_count(const karst_samples *samples);

// Gives the block packed float distances, and returns them for free().
float *sample_field(karst_samples *samples, field shape);

// A mesh with every buffer, each of exactly these sizes.
karst_mesh allocate_mesh(karst_mesh_sizes sizes);
void free_mesh(karst_mesh *mesh);

// Meshes a block into buffers that are just large enough.
karst_mesh mesh_block(const karst_samples *samples, karst_mesher mesher);
karst_mesh mesh_field(karst_samples samples, field shape, karst_mesher mesher);

void assert_same_mesh(const karst_mesh *a, const karst_mesh *b);

#endif
