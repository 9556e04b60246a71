// Reading a finished mesh, which may have come from anywhere.
#ifndef KARST_MESH_INDEXED_H
#define KARST_MESH_INDEXED_H

#include "base/heap.h"

#include <karst/mesh_check.h>

// Copies a caller's struct, once its counts, indices and positions have proved sound.
karst_result karst_mesh_read(karst_mesh *ours, const karst_mesh *theirs);

// Gives each vertex the index of the first that it welds to, as karst_mesh_weld() describes.
karst_result karst_mesh_find_twins(karst_heap *heap, const karst_mesh *mesh, float tolerance,
                                   uint32_t *twins);

static inline uint32_t mesh_index(const karst_mesh *mesh, size_t corner) {
    return mesh->index_type == KARST_INDEX_UINT16 ? ((const uint16_t *)mesh->indices)[corner]
                                                  : ((const uint32_t *)mesh->indices)[corner];
}

static inline const float *mesh_position(const karst_mesh *mesh, size_t vertex) {
    return mesh->positions + 3 * vertex;
}

// A triangle's vertices, counter-clockwise whatever the mesh's winding.
static inline void mesh_triangle(const karst_mesh *mesh, size_t triangle, uint32_t vertices[3]) {
    bool turned = mesh->winding == KARST_CLOCKWISE;
    vertices[0] = mesh_index(mesh, 3 * triangle);
    vertices[1] = mesh_index(mesh, 3 * triangle + (turned ? 2 : 1));
    vertices[2] = mesh_index(mesh, 3 * triangle + (turned ? 1 : 2));
}

// (b - a) x (c - a): towards the side that sees a, b and c counter-clockwise, and as long as twice
// their area.
static inline void triangle_cross(const float a[3], const float b[3], const float c[3],
                                  double cross[3]) {
    for (int axis = 0; axis < 3; axis++) {
        int u = (axis + 1) % 3;
        int v = (axis + 2) % 3;
        cross[axis] = ((double)b[u] - a[u]) * ((double)c[v] - a[v]) -
                      ((double)b[v] - a[v]) * ((double)c[u] - a[u]);
    }
}

static inline double dot_product(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

#endif
