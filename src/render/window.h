// The windows: for each level, the box of chunks around the eye that has entries on the GPU. A
// chunk's entry is found from the low bits of its place, so moving a window moves no entry.
#ifndef KARST_RENDER_WINDOW_H
#define KARST_RENDER_WINDOW_H

#include "base/map.h"
#include "render/shared.h"
#include "voxel/chunk.h"

typedef struct mirror_window {
    karst_box world; // The level's chunks that exist.
    karst_box box;   // Those that the window holds now. It covers the finer level's window.
    int32_t radius;
    karst_int3 edges; // Of the array of entries: powers of two.
    uint32_t first;   // Its place in the pool, in entries.
} mirror_window;

// Lays out empty windows from the start of the pool, and returns the number of their entries.
uint32_t karst_windows_init(mirror_window windows[LEVEL_COUNT], karst_box bounds, int32_t radius);

// Gives the boxes that the windows should hold for an eye in a chunk of level 0.
void karst_windows_place(const mirror_window windows[LEVEL_COUNT], karst_int3 eye,
                         karst_box boxes[LEVEL_COUNT]);

// Lists a map's keys of one level that lie in `box` and not in `except`. The time follows the
// number of such places or the size of the map, whichever is less.
karst_result karst_list_keys(karst_heap *heap, const karst_map *map, int32_t level, karst_box box,
                             karst_box except, karst_chunk_keys *keys);

static inline uint32_t window_entry(const mirror_window *window, karst_int3 at) {
    karst_int3 edges = window->edges;
    karst_int3 low_bits = {at.x & (edges.x - 1), at.y & (edges.y - 1), at.z & (edges.z - 1)};
    return window->first + (uint32_t)box_index((karst_box){{0, 0, 0}, edges}, low_bits);
}

#endif
