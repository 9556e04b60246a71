// Where a worker gathers the sections that it meshes, before they are spliced into blocks.
#ifndef KARST_SURFACE_DRAFT_H
#define KARST_SURFACE_DRAFT_H

#include "base/heap.h"
#include "surface/section.h"

#include <karst/surface.h>

// The arrays that have a value for each vertex, from the widest type to the narrowest.
typedef enum karst_vertex_stream {
    STREAM_POSITIONS,
    STREAM_NORMALS,
    STREAM_SECONDARY,
    STREAM_MORPH,
    STREAM_UVS,
    STREAM_MATERIALS,
    STREAM_BORDERS,
    STREAM_TILES,
    STREAM_OCCLUSION,
    STREAMS,
} karst_vertex_stream;

// A mesh is ordered by group and then by section. Quads have a group for each face and a last for
// what is translucent; blocky triangles have one and that last; others have one.
enum { QUAD_GROUPS = 7, BLOCKY_TRIANGLE_GROUPS = 2 };

// A place in a mesh, or an amount of one. An item is an index or a quad.
typedef struct karst_mesh_mark {
    uint32_t vertex, item;
} karst_mesh_mark;

// One group of one section.
typedef struct karst_stretch {
    karst_mesh_mark start, size;
} karst_stretch;

// A mesh's arrays. A stream that it lacks is NULL.
typedef struct karst_geometry {
    uint8_t *streams[STREAMS];
    uint8_t *items;
} karst_geometry;

typedef ARRAY(uint8_t) karst_byte_array;

typedef struct karst_draft {
    karst_heap *heap;
    uint32_t streams; // A bit for each that is in use.
    uint32_t group_count;
    bool has_quads;
    karst_winding winding;
    karst_byte_array values[STREAMS], items, scratch;
    karst_mesh_mark end;
    uint64_t
        sections; // Those that have been meshed. The indices of a stretch count from its start.
    karst_stretch stretches[SECTIONS][QUAD_GROUPS];
} karst_draft;

static inline size_t stream_width(uint64_t stream) {
    static const uint8_t widths[STREAMS] = {12, 12, 12, 12, 8, 2, 2, 2, 1};
    return widths[stream];
}

static inline size_t item_width(const karst_draft *draft) {
    return draft->has_quads ? sizeof(karst_quad) : sizeof(uint32_t);
}

void karst_draft_release(karst_draft *draft);

// Makes room for more vertices and items after the end.
karst_result karst_draft_reserve(karst_draft *draft, size_t vertices, size_t items);

// Counts sections as meshed, and as empty until something is added.
void karst_draft_open(karst_draft *draft, uint64_t sections);

// The draft's arrays from a mark on.
karst_geometry karst_draft_geometry(const karst_draft *draft, karst_mesh_mark from);

// Triangles that lie in some arrays.
karst_mesh karst_geometry_mesh(const karst_geometry *geometry, karst_mesh_mark size,
                               karst_winding winding);

typedef karst_result (*karst_triangle_maker)(const void *context, karst_mesh *mesh);

// Has a mesher add a stretch of triangles, with as much room as it turns out to need.
karst_result karst_draft_add(karst_draft *draft, karst_stretch *stretch, karst_triangle_maker make,
                             const void *context);

#endif
