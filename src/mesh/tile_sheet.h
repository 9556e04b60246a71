// The state of a blocky mesher while it works on one sheet of a tile.
#ifndef KARST_MESH_TILE_SHEET_H
#define KARST_MESH_TILE_SHEET_H

#include "mesh/tile.h"

typedef struct sheet_rows {
    _Alignas(TILE_ALIGNMENT) uint64_t inside[TILE_CELLS]; // The cells to mesh.
    uint64_t may_stack[TILE_CELLS];                       // None, in a section's first row.
    uint64_t faces[TILE_CELLS];
    uint64_t may_join; // The cells that are not the first of a section.
} sheet_rows;

// One side of a sheet. Each pointer is to a row 0.
typedef struct sheet_view {
    const uint64_t *cells, *front; // In the first plane.
    const uint64_t *opaque_front;
    karst_quad_batch *batch;
    size_t index; // Of row 0, in the batch.
    uint32_t bit_count;
    int32_t low, high; // The rows to visit, as multiples of 4.
} sheet_view;

static ALWAYS_INLINE uint64_t *left_rows(const sheet_view *view) {
    return view->batch->left - SHEET_START + view->index;
}

static ALWAYS_INLINE uint64_t *right_rows(const sheet_view *view) {
    return view->batch->right - SHEET_START + view->index;
}

// The rows that wait in a batch.
typedef struct row_queue {
    size_t length;
    bool merged; // Some quad is larger than a cell.
} row_queue;

#endif
