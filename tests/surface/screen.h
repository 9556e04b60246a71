// A stand-in for a game that draws a surface. It holds the events to their rules, and keeps sums
// over what is shown, from which holes and differences can be read off in any frame.
#ifndef KARST_TESTS_SURFACE_SCREEN_H
#define KARST_TESTS_SURFACE_SCREEN_H

#include "stream/streaming.h"

// Sums of hashes, which do not depend on how a surface is cut into meshes. Liquids add nothing.
typedef struct tally {
    uint64_t content;     // Over triangles, or over the single faces of quads.
    uint64_t rim;         // 0 if the surface is closed, and otherwise as good as never.
    uint64_t morphed_rim; // The same, with every vertex at its morph target.
} tally;

tally tally_mesh(const karst_surface_mesh *mesh);

typedef struct sprite {
    karst_surface_mesh *mesh;
    tally sums;
    bool is_shown;
} sprite;

typedef struct screen {
    karst_world *world;
    karst_surface *surface;
    tally sums;
    size_t count; // Of the prepared and the shown.
    sprite *sprites;
    size_t events[KARST_SURFACE_REMOVE + 1]; // Of the last frame, by kind.
} screen;

enum { AMPLE_MICROSECONDS = 10 * 1000 * 1000 };

screen screen_open(karst_world *world, karst_surface_desc desc);

// A screen with one region, that has settled.
screen screen_of_region(karst_world *world, karst_surface_desc desc, karst_box region);

void screen_close(screen *view);

// Polls until there is no more time or work.
void screen_poll(screen *view);

// Updates the world, and then the surface with a budget.
void screen_frame(screen *view, uint32_t microseconds);
void screen_settle(screen *view);

karst_surface_stats screen_stats(const screen *view);

// Options for a mesher, with packed quads if it is blocky.
karst_surface_desc surface_desc(karst_mesher mesher);

// A height map of steep hills, in a box that is centred on zero.
karst_world *make_island(karst_int3 half_size, bool is_smooth, uint32_t workers,
                         const karst_allocator *allocator);

#endif
