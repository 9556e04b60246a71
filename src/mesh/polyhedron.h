// The surface inside a polyhedron whose corners are solid or air, worked out from its faces alone.
// Both the table of Marching Cubes and the transition cells come from here.
//
// Where a face could be read in two ways, its solid corners are joined. The polyhedra on either
// side of a face therefore draw the same lines on it, and a diagonal wall stays whole.
#ifndef KARST_MESH_POLYHEDRON_H
#define KARST_MESH_POLYHEDRON_H

#include <stdint.h>

enum { POLYHEDRON_EDGES = 20, POLYHEDRON_MOST_INDICES = 3 * (POLYHEDRON_EDGES - 2) };

typedef struct karst_polyhedron {
    uint8_t edge_count, face_count;
    int8_t corners[13][3]; // Only the shapes of triangles depend on where these are.
    uint8_t edges[POLYHEDRON_EDGES][2];
    struct {
        uint8_t count;
        uint8_t corners[5]; // Counter-clockwise from outside.
    } faces[9];
} karst_polyhedron;

// Writes three edges for each counter-clockwise triangle, and returns the number of edges written.
// `solid` has a bit for each corner.
uint32_t karst_polyhedron_triangles(const karst_polyhedron *shape, uint32_t solid,
                                    uint8_t edges[POLYHEDRON_MOST_INDICES]);

#endif
