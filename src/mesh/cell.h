// The corners and edges of a cell, which is the cube between eight samples.
//
// Corner x + 2y + 4z is at (x, y, z). A cell's case has a bit for each solid corner. Edge
// 4 * axis + u + 2v runs along `axis`, at u and v on the other two axes in the order x, y, z.
#ifndef KARST_MESH_CELL_H
#define KARST_MESH_CELL_H

#include <stdint.h>

enum { CELL_CORNERS = 8, CELL_EDGES = 12, CELL_CASES = 256, CELL_MOST_INDICES = 15 };

// The corner at an edge's lower end.
static inline uint32_t edge_start(uint32_t edge) {
    static const uint8_t starts[CELL_EDGES] = {0, 2, 4, 6, 0, 1, 4, 5, 0, 1, 2, 3};
    return starts[edge];
}

static inline uint32_t edge_end(uint32_t edge) {
    return edge_start(edge) | 1U << edge / 4;
}

// The triangles of Marching Cubes for each case: from the lowest up, four bits for the edge of each
// of their corners, and in the top four bits the number of those.
extern const uint64_t karst_cell_triangles[CELL_CASES];

static inline uint32_t triangles_index_count(uint64_t triangles) {
    return (uint32_t)(triangles >> 60);
}

static inline uint32_t triangles_edge(uint64_t triangles, uint32_t index) {
    return (uint32_t)(triangles >> 4 * index & 15);
}

#endif
