// For each voxel of a chunk, the nearest triangle within some reach.
#ifndef KARST_FORMAT_VOXELISE_NEAREST_H
#define KARST_FORMAT_VOXELISE_NEAREST_H

#include "base/cpu.h"
#include "voxel/mask.h"

#include <math.h>

// A triangle, in voxels from the centre of some voxel, with what measuring from it takes.
typedef struct karst_facet {
    float corners[3][3];
    float edges[3][3];   // From each corner to the next.
    float inverses[3];   // Of their squared lengths; 0 for an edge of no length.
    float inwards[3][3]; // Across each edge, in the triangle's plane.
    float normal[3];     // Of length 1, or 0 for a triangle without area.
} karst_facet;

// `corners` are in 1/256 voxel, and `origin` in voxels.
void karst_facet_init(karst_facet *facet, const karst_int3 corners[3], karst_int3 origin);

static ALWAYS_INLINE float facet_squared_distance(const karst_facet *facet, float x, float y,
                                                  float z) {
    float nearest = 1e30F, inside = 1e30F;
    for (size_t i = 0; i < 3; i++) {
        const float *corner = facet->corners[i], *edge = facet->edges[i], *in = facet->inwards[i];
        float dx = x - corner[0], dy = y - corner[1], dz = z - corner[2];
        float depth = dx * in[0] + (dy * in[1] + dz * in[2]);
        float along = (dx * edge[0] + (dy * edge[1] + dz * edge[2])) * facet->inverses[i];
        // Clamped to [0, 1] without a comparison, which compilers would not put in lanes.
        along = 0.5F * (fabsf(along) - fabsf(along - 1) + 1);
        dx -= along * edge[0];
        dy -= along * edge[1];
        dz -= along * edge[2];
        float squared = dx * dx + dy * dy + dz * dz;
        nearest = MIN(nearest, squared);
        inside = MIN(inside, depth);
    }
    const float *corner = facet->corners[0], *normal = facet->normal;
    float height =
        (x - corner[0]) * normal[0] + ((y - corner[1]) * normal[1] + (z - corner[2]) * normal[2]);
    float plane = height * height + (inside > 0 ? 0 : 1e30F);
    return MIN(plane, nearest);
}

// Visits the parts of a box that are at most `longest` cells along each axis, and may have a voxel
// within `reach` of a facet. A cell is 2^shift voxels. The work follows the facet's area.
typedef struct karst_facet_walk {
    const karst_facet *facet;
    float reach;
    int32_t shift, longest;
    karst_result (*visit)(void *context, const karst_facet *facet, karst_box cells);
    void *context;
} karst_facet_walk;

karst_result karst_facet_visit(const karst_facet_walk *walk, karst_box cells);

enum { NEAREST_ROW = KARST_CHUNK_SIZE + 8 }; // Eight voxels at a time may run past the chunk.

// Arrays are by z, y and x.
typedef struct karst_nearest {
    karst_simd simd;
    float reach;
    uint32_t triangle;  // The one that is being added.
    karst_mask touched; // The bricks in which something may be within reach.
    float squares[KARST_CHUNK_SIZE][KARST_CHUNK_SIZE][NEAREST_ROW];
    uint32_t triangles[KARST_CHUNK_SIZE][KARST_CHUNK_SIZE][NEAREST_ROW];
} karst_nearest;

// Starts a chunk, in which every squared distance is that of the reach.
void karst_nearest_clear(karst_nearest *nearest, float reach);

// Adds a facet that is measured from the chunk's first voxel. `box` holds all within its reach.
void karst_nearest_add(karst_nearest *nearest, const karst_facet *facet, uint32_t triangle,
                       karst_box box);

// Measures eight voxels along x in each row of a box. Both versions are made from this.
static ALWAYS_INLINE void measure_rows(karst_nearest *restrict nearest,
                                       const karst_facet *restrict facet, karst_box box) {
    const uint32_t triangle = nearest->triangle;
    for (int32_t z = box.min.z; z < box.max.z; z++) {
        for (int32_t y = box.min.y; y < box.max.y; y++) {
            float *squares = &nearest->squares[z][y][box.min.x];
            uint32_t *triangles = &nearest->triangles[z][y][box.min.x];
            for (int32_t x = 0; x < 8; x++) {
                float squared =
                    facet_squared_distance(facet, (float)(box.min.x + x), (float)y, (float)z);
                uint32_t is_nearer = 0U - (squared < squares[x]);
                triangles[x] = (triangle & is_nearer) | (triangles[x] & ~is_nearer);
                squares[x] = MIN(squared, squares[x]);
            }
        }
    }
}

void karst_measure_rows_avx2(karst_nearest *nearest, const karst_facet *facet, karst_box box);

#endif
