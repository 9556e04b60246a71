// A sphere of triangles, for tests and benchmarks.
#ifndef KARST_TESTS_GLOBE_H
#define KARST_TESTS_GLOBE_H

#include <karst/mesh.h>

#include <math.h>
#include <stdlib.h>

#define GLOBE_PI 3.14159265358979323846

// It has 4 * rings² triangles, of which some at the poles have no area.
static inline karst_mesh make_globe(const double centre[3], double radius, uint32_t rings) {
    const uint32_t around = 2 * rings;
    karst_mesh mesh = karst_mesh_defaults();
    mesh.vertex_capacity = (size_t)(rings + 1) * around;
    mesh.index_capacity = (size_t)6 * rings * around;
    mesh.positions = calloc(3 * mesh.vertex_capacity, sizeof(float));
    uint32_t *indices = mesh.indices = calloc(mesh.index_capacity, sizeof *indices);
    for (uint32_t ring = 0; ring <= rings; ring++) {
        double down = GLOBE_PI * ring / rings, out = ring % rings == 0 ? 0 : radius * sin(down);
        for (uint32_t step = 0; step < around; step++) {
            float *position = mesh.positions + 3 * mesh.vertex_count++;
            position[0] = (float)(centre[0] + out * cos(GLOBE_PI * step / rings));
            position[1] = (float)(centre[1] + radius * cos(down));
            position[2] = (float)(centre[2] + out * sin(GLOBE_PI * step / rings));
            uint32_t here = ring * around + step, next = ring * around + (step + 1) % around;
            const uint32_t quad[] = {here, next, here + around, next, next + around, here + around};
            for (size_t corner = 0; corner < 6 && ring < rings; corner++) {
                indices[mesh.index_count++] = quad[corner];
            }
        }
    }
    return mesh;
}

static inline void free_globe(karst_mesh *mesh) {
    free(mesh->positions);
    free(mesh->indices);
}

#endif
