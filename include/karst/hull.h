// Convex decomposition: a few hulls that together cover a prefab, for a physics engine.
//
// Any thread may call these, and the results are the same on every machine.
#ifndef KARST_HULL_H
#define KARST_HULL_H

#include <karst/prefab.h>

#define KARST_MAX_DEBRIS_SIZE 256   // The most voxels that the solid part may span along one axis.
#define KARST_MAX_HULLS 256         // Of one prefab.
#define KARST_MAX_HULL_VERTICES 255 // Of one hull.

typedef struct karst_hulls_desc {
    uint32_t size;
    uint32_t max_hulls;    // 16.
    uint32_t max_vertices; // Of one hull, from 8. A hull that needs more grows a little. 128.
    // A hull is not split once it holds less air than this share of the prefab's volume. The air
    // between the steps of a slope does not count. 0.02.
    float tolerance;
    karst_point origin; // The point of the prefab that positions are measured from. Zero.
} karst_hulls_desc;

KARST_API void karst_hulls_init(karst_hulls_desc *desc, size_t size);

static inline karst_hulls_desc karst_hulls_defaults(void) {
    karst_hulls_desc desc;
    karst_hulls_init(&desc, sizeof desc);
    return desc;
}

// A closed convex mesh. It is never flat, but neighbouring triangles may lie in one plane.
typedef struct karst_hull {
    uint32_t size;
    const float *positions; // x, y and z, in voxels.
    const uint8_t *indices; // Three for each triangle, counter-clockwise as seen from outside.
    uint32_t vertex_count, index_count;
    double volume; // In voxels.
} karst_hull;

// The hulls of one prefab.
typedef struct karst_hulls karst_hulls;

// Covers every cube that is not air. The caller owns the result, which draws on the prefab's
// allocator and may outlive the prefab. An empty prefab has no hulls. `desc` may be NULL for the
// defaults. Destroying NULL is allowed.
KARST_API karst_result karst_hulls_create(const karst_prefab *prefab, const karst_hulls_desc *desc,
                                          karst_hulls **hulls);
KARST_API void karst_hulls_destroy(karst_hulls *hulls);

// At most the `max_hulls` that was asked for.
KARST_API size_t karst_hulls_count(const karst_hulls *hulls);

// NULL past the last.
KARST_API const karst_hull *karst_hulls_at(const karst_hulls *hulls, size_t index);

#endif
