// Wrapping rods in their convex hull: Quickhull (Barber, Dobkin and Huhdanpaa) in exact integers.
// It adds the farthest corner first, so it is a good hull wherever it is told to stop.
#ifndef KARST_PHYSICS_WRAP_H
#define KARST_PHYSICS_WRAP_H

#include "physics/rods.h"

enum { MAX_FACETS = 2 * KARST_MAX_HULL_VERTICES };

// A corner of a voxel that may be one of the hull's.
typedef struct wrap_corner {
    karst_int3 at;
    int32_t next; // In its facet's list, or -1.
} wrap_corner;

typedef struct wrap_facet {
    karst_int3 normal; // Outwards, and twice as long as the triangle's area.
    int32_t offset;
    int32_t outside;          // The first of the corners that lie above it, or -1.
    int32_t farthest, height; // One of them, and its product with the normal, past the offset.
    float distance_squared;
    uint8_t vertices[3];
} wrap_facet;

// Zero it, and set the heap. It can be used again and again.
typedef struct karst_wrap {
    karst_heap *heap;
    ARRAY(wrap_corner) corners;
    karst_int3 vertices[KARST_MAX_HULL_VERTICES]; // Later ones may have buried some.
    wrap_facet facets[MAX_FACETS];
    uint32_t vertex_count, facet_count;
    bool edges[KARST_MAX_HULL_VERTICES][KARST_MAX_HULL_VERTICES]; // All false between steps.
} karst_wrap;

// There is at least one rod.
karst_result karst_wrap_rods(karst_wrap *wrap, const karst_rods *rods, uint32_t max_vertices);

// Estimates the volume of the whole hull, less the air that lies between the steps of its slopes.
double karst_wrap_volume(const karst_wrap *wrap);

// Writes the hull, enlarged until it holds every corner, and moved by `offset`. There is room for
// three numbers for each of its vertices and facets.
karst_hull karst_wrap_finish(const karst_wrap *wrap, const double *offset, float *positions,
                             uint8_t *indices);

#endif
