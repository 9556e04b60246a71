// Panels: the finished meshes of blocks and transitions. One is never changed. An edit makes a new
// one, from the old without a box of its cells and from that box meshed again.
#ifndef KARST_SURFACE_PANEL_H
#define KARST_SURFACE_PANEL_H

#include "base/heap.h"
#include "surface/hole.h"
#include "surface/section.h"

#include <karst/surface.h>

// A chunk has a slot for each block, by its first section, and one for its liquids. Then comes one
// for each transition, and one for each of the liquids' skirts.
enum {
    LIQUID_SLOT = SECTIONS,
    FIRST_TRANSITION_SLOT,
    FIRST_SKIRT_SLOT = FIRST_TRANSITION_SLOT + 6,
    PANEL_SLOTS = FIRST_SKIRT_SLOT + 6,
};

static inline karst_face slot_transition(size_t slot) {
    return slot < FIRST_TRANSITION_SLOT ? KARST_FACE_NONE
                                        : (karst_face)((slot - FIRST_TRANSITION_SLOT) % 6);
}

// The arrays that have a value for each vertex, from the widest type to the narrowest.
enum {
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
};

typedef struct karst_panel_size {
    size_t quads, vertices, indices;
} karst_panel_size;

// A mesh's arrays, which lie one after another with no gap.
typedef struct karst_geometry {
    uint32_t streams; // A bit for each that it has. The others are NULL.
    karst_winding winding;
    karst_panel_size size;
    karst_quad *quads;
    uint32_t *indices;
    uint8_t *values[STREAMS];
} karst_geometry;

enum { BURIED_IN_FINER = 1, BURIED_IN_COARSER = 2 };

typedef struct karst_panel {
    karst_surface_mesh mesh;
    karst_mesh triangles;
    karst_geometry geometry;
    size_t bytes;
    uint32_t slot;
    uint32_t patches; // Since the block was last meshed whole.
    bool is_wall;     // It is a blocky transition that is opaque all over its face.

    // The surface's lock guards these.
    struct karst_panel *sibling;
    uint32_t references;
    uint8_t burial; // BURIED_*. It is hidden while there is any.
    bool is_shown;  // These two are as they will be once the events have been delivered.
    uint32_t finer_faces;

    uint64_t arrays[];
} karst_panel;

// Returns the bytes of a geometry's arrays, and with `memory` places them there.
size_t karst_geometry_lay_out(karst_geometry *geometry, void *memory);

// The triangles from some vertex and index on, as a mesh that is full.
karst_mesh karst_geometry_mesh(const karst_geometry *geometry, size_t vertex, size_t index);

void karst_geometry_copy_vertices(const karst_geometry *target, size_t to,
                                  const karst_geometry *source, size_t from, size_t count);

// Copies the kept quads of a list that starts at quad `from`, with their triangles.
void karst_geometry_copy_remains(const karst_geometry *target, size_t to,
                                 const karst_geometry *source, size_t from,
                                 const karst_remains *remains);

// Moves the points of a stream, if it has that.
void karst_geometry_move(const karst_geometry *geometry, size_t stream, karst_int3 offset);

// `target` may be `source`.
void karst_shift_indices(uint32_t *target, const uint32_t *source, size_t count, size_t shift);

// Makes a panel with one reference, and with unset arrays of a geometry's kind and size. `cells`
// are from the chunk's corner. NULL if memory ran out.
karst_panel *karst_panel_allocate(karst_heap *heap, karst_geometry geometry, karst_chunk_key chunk,
                                  uint32_t slot, karst_box cells);

// Sets its mesh's `bounds`.
void karst_panel_measure(karst_panel *panel);

// `b` may be NULL.
bool karst_panel_equal(const karst_panel *a, const karst_panel *b);

// NULL is allowed.
void karst_panel_release(karst_heap *heap, karst_panel *panel);

#endif
