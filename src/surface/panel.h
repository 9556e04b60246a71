// Panels: the finished meshes of blocks and transitions. One is never changed: an edit makes a new
// one from the draft's sections and the rest of the old.
#ifndef KARST_SURFACE_PANEL_H
#define KARST_SURFACE_PANEL_H

#include "surface/draft.h"

// A chunk has a slot for each block, by its first section, and then one for each transition.
enum { FIRST_TRANSITION_SLOT = SECTIONS, PANEL_SLOTS = SECTIONS + 6 };

typedef struct karst_panel {
    karst_surface_mesh mesh;
    karst_mesh triangles;
    karst_geometry geometry;
    size_t bytes;
    uint32_t slot;

    // Only the surface's own thread touches these.
    struct karst_panel *sibling;
    uint32_t references;
    bool is_shown; // These two are as they will be once the events have been delivered.
    uint32_t finer_faces;

    karst_mesh_mark starts[]; // Of each stretch, and then the end.
} karst_panel;

// Where a panel belongs.
typedef struct karst_panel_place {
    karst_chunk_key chunk;
    uint32_t slot;
    karst_box cells;   // From the chunk's corner.
    uint64_t sections; // Those that its stretches start at.
} karst_panel_place;

// Makes a panel with one reference. It gives NULL if that would be empty, and `old` itself if it
// would be the same. `old` may be NULL.
karst_result karst_panel_splice(const karst_draft *draft, const karst_panel_place *place,
                                karst_panel *old, karst_panel **panel);

// NULL is allowed.
void karst_panel_release(karst_heap *heap, karst_panel *panel);

#endif
