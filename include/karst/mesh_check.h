// Checks on triangles from anywhere: welding, validation, readiness as a collider, and ray casts.
//
// These read a karst_mesh's counts, winding, positions and indices, and need neither its capacities
// nor its scratch memory. They refuse a position that is not finite and an index past the last
// vertex. Each `allocator` is copied, and may be NULL for the C library's. Any thread.
#ifndef KARST_MESH_CHECK_H
#define KARST_MESH_CHECK_H

#include <karst/mesh.h>

#define KARST_MAX_TRIANGLES (1 << 28) // In a mesh that is checked, or read from a file.

// Welding -----------------------------------------------------------------------------------------

// Merges, in place, each vertex into an earlier one that is within `tolerance` along every axis and
// equal in all other buffers that the mesh has: set a buffer to NULL to weld across it. Triangles
// that are left with a corner twice are dropped. What stays keeps its order.
KARST_API karst_result karst_mesh_weld(karst_mesh *mesh, float tolerance,
                                       const karst_allocator *allocator);

// Validation --------------------------------------------------------------------------------------

// Vertices at one position count as one, so a mesh need not be welded first. Triangles with two
// corners at one position count only in `degenerate_triangles`.
typedef struct karst_mesh_report {
    uint32_t size;
    size_t vertices, edges, triangles; // Unused vertices are left out.
    int64_t euler_number;              // 2 for each sphere, less 2 for each handle.
    size_t parts;                      // Sets of triangles that share no vertex with another.

    size_t boundary_edges;       // With an odd number of triangles, which is usually one.
    size_t miswound_edges;       // Whose triangles disagree on which side is out.
    size_t crowded_edges;        // With more than two triangles.
    size_t pinched_vertices;     // Whose triangles make more than one fan.
    size_t degenerate_triangles; // With no area.
    size_t split_vertices;       // At the position of an earlier one.
    size_t crack_ends;           // Where two boundary edges run together, as to a T-junction.

    double area;
    double volume; // Negative if the mesh is inside out. It means little unless it is closed.
    float low[3], high[3]; // The bounds of the triangles; all zero without any.

    bool closed;             // No boundary edges.
    bool manifold;           // No crowded edges or pinched vertices. It may still have a boundary.
    bool consistently_wound; // No miswound edges.

    // Readiness as a collider.
    bool usable_as_surface;    // It has triangles, all have area, and they are consistently wound.
    bool free_of_seams;        // Usable, with no split vertices or cracks for a body to snag on.
    bool fit_for_inside_tests; // Closed and consistently wound, around a positive volume.
    uint8_t reserved[2];
} karst_mesh_report;

// Fills a report, whose `size` must be set.
KARST_API karst_result karst_mesh_validate(const karst_mesh *mesh, const karst_allocator *allocator,
                                           karst_mesh_report *report);

// Ray casts ---------------------------------------------------------------------------------------

// A bounding volume hierarchy over a copy of a mesh's triangles. It never changes, so threads may
// share it.
typedef struct karst_mesh_tree karst_mesh_tree;

// The caller owns the tree.
KARST_API karst_result karst_mesh_tree_create(const karst_mesh *mesh,
                                              const karst_allocator *allocator,
                                              karst_mesh_tree **tree);

// NULL is allowed.
KARST_API void karst_mesh_tree_destroy(karst_mesh_tree *tree);

// A ray in a mesh's own coordinates. This struct will not grow.
typedef struct karst_mesh_ray {
    double origin[3];
    double direction[3]; // Of any length but zero.
    double reach;        // In the mesh's units. It may be infinite.
} karst_mesh_ray;

// The triangle that a ray met. This struct will not grow.
typedef struct karst_mesh_hit {
    bool found;       // If not, the rest is zero.
    bool from_behind; // The ray came from the solid side.
    uint32_t triangle;
    double distance;   // In the mesh's units.
    double weights[3]; // Of the triangle's corners at the hit. They add up to 1.
    double normal[3];  // The triangle's, of unit length, towards the air.
} karst_mesh_hit;

// Finds the nearest triangle, from either side. No ray slips between triangles that share an edge
// or a vertex, even if it is aimed exactly at it.
KARST_API karst_result karst_mesh_tree_cast(const karst_mesh_tree *tree, const karst_mesh_ray *ray,
                                            karst_mesh_hit *hit);

#endif
