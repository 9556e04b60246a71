// The cell as a polyhedron, from which the table of Marching Cubes is derived.
#ifndef KARST_TESTS_MESH_CUBE_H
#define KARST_TESTS_MESH_CUBE_H

#include "mesh/cell.h"
#include "mesh/polyhedron.h"

// The entry of karst_cell_triangles for a case.
static inline uint64_t derive_cell_triangles(uint32_t solid) {
    karst_polyhedron cube = {
        .edge_count = CELL_EDGES,
        .face_count = 6,
        .corners = {{0, 0, 0},
                    {1, 0, 0},
                    {0, 1, 0},
                    {1, 1, 0},
                    {0, 0, 1},
                    {1, 0, 1},
                    {0, 1, 1},
                    {1, 1, 1}},
        .faces = {{4, {0, 4, 6, 2}},
                  {4, {1, 3, 7, 5}},
                  {4, {0, 1, 5, 4}},
                  {4, {2, 6, 7, 3}},
                  {4, {0, 2, 3, 1}},
                  {4, {4, 5, 7, 6}}},
    };
    for (uint32_t edge = 0; edge < CELL_EDGES; edge++) {
        cube.edges[edge][0] = (uint8_t)edge_start(edge);
        cube.edges[edge][1] = (uint8_t)edge_end(edge);
    }
    uint8_t edges[POLYHEDRON_MOST_INDICES];
    uint64_t count = karst_polyhedron_triangles(&cube, solid, edges);
    uint64_t triangles = count << 60;
    for (uint32_t i = 0; i < count; i++) {
        triangles |= (uint64_t)edges[i] << 4 * i;
    }
    return triangles;
}

#endif
