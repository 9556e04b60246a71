// A mesh with positions, normals and indices, and room for any block that is timed.
#ifndef KARST_BENCH_MESH_BUFFERS_H
#define KARST_BENCH_MESH_BUFFERS_H

#include "harness/bench.h"

#include <karst/mesh.h>

#include <stdlib.h>

enum { MOST_VERTICES = 200000, SCRATCH_SIZE = 2 << 20 };

static inline karst_mesh allocate_buffers(void) {
    karst_mesh mesh = karst_mesh_defaults();
    mesh.vertex_capacity = MOST_VERTICES;
    mesh.positions = bench_allocate(MOST_VERTICES, 3 * sizeof(float));
    mesh.normals = bench_allocate(MOST_VERTICES, 3 * sizeof(float));
    mesh.index_capacity = 6 * MOST_VERTICES;
    mesh.indices = bench_allocate(mesh.index_capacity, sizeof(uint32_t));
    mesh.scratch_size = SCRATCH_SIZE;
    mesh.scratch = bench_allocate(SCRATCH_SIZE, 1);
    return mesh;
}

static inline void free_buffers(karst_mesh *mesh) {
    free(mesh->positions);
    free(mesh->normals);
    free(mesh->indices);
    free(mesh->scratch);
}

#endif
