// The state of a blocky mesher while it works on one sheet of a tile.
#ifndef KARST_MESH_TILE_SHEET_H
#define KARST_MESH_TILE_SHEET_H

#include "mesh/tile.h"

enum { STACK_LOOKAHEAD = 8 };

// Rows of bits for the sheet in hand. A run is marked by its last cell, unless it says otherwise.
typedef struct sheet_rows {
    _Alignas(TILE_ALIGNMENT) uint64_t inside[TILE_CELLS]; // The cells to mesh.
    uint64_t may_stack[TILE_CELLS];                       // None, in a section's first row.
    uint64_t faces[TILE_CELLS];
    uint64_t starts[TILE_CELLS]; // The first cell of each run.
    uint64_t quads[TILE_CELLS];  // The runs that do not stack.
    uint64_t stacked[TILE_CELLS + STACK_LOOKAHEAD];
    // Sheets that say whether the cell in front of (u - 1, v), and of (u + 1, v), is opaque.
    uint64_t left[SHEET_WORDS], right[SHEET_WORDS];
    uint64_t may_join; // The cells that are not the first of a section.
} sheet_rows;

// One side of one sheet.
typedef struct sheet_view {
    const uint64_t *cells, *front; // In the first plane.
    const uint64_t *opaque_front;
    uint32_t bit_count;
    int32_t low, high; // The rows to visit, as multiples of 4.
} sheet_view;

#endif
