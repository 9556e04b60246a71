// Samples from a formula, meshes on the heap, and a plain count of a surface's faults.
#ifndef KARST_TESTS_MESH_SMOOTH_FIXTURE_H
#define KARST_TESTS_MESH_SMOOTH_FIXTURE_H

#include "base/compiler.h"
#include "support/test.h"

#include <karst/mesh.h>

#include <math.h>

#define FOR_EACH_MESHER(mesher)                                                                    \
    for (karst_smooth_mesher mesher = KARST_MARCHING_CUBES; (mesher) <= KARST_DUAL_CONTOURING;     \
         (mesher)++)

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
karst_mesh mesh_block(const karst_samples *samples, karst_smooth_mesher mesher);
karst_mesh mesh_field(karst_samples samples, field shape, karst_smooth_mesher mesher);

void assert_same_mesh(const karst_mesh *a, const karst_mesh *b);

// Triangles from any number of meshes, in the world's voxels.
typedef struct soup {
    size_t count;
    double (*triangles)[3][3];
} soup;

void soup_add(soup *all, const karst_mesh *mesh, karst_int3 origin, uint32_t finer_faces);

// Corners with equal coordinates count as one vertex.
typedef struct faults {
    size_t open;      // Edges that are not run along as often in one direction as in the other.
    size_t crowded;   // Edges that are run along more than once in one direction.
    size_t pinched;   // Vertices whose triangles are not one fan. Only for a closed surface.
    size_t collapsed; // Triangles with two equal corners. The other counts leave them out.
    double volume;
} faults;

// Frees the soup.
faults count_faults(soup *all);
faults mesh_faults(const karst_mesh *mesh);

#endif
