// Finds the strokes near a region: a loose octree, in which a box sits in the smallest cell that is
// as wide as it is and holds its centre. Boxes are numbered as they come, and leave latest first.
#ifndef KARST_FIELD_STROKE_INDEX_H
#define KARST_FIELD_STROKE_INDEX_H

#include "base/heap.h"
#include "field/region.h"

// Links are an index plus one, or 0 for none.
typedef struct karst_index_cell {
    uint32_t children[8];
    uint32_t parent;
    uint32_t latest; // Of its entries.
} karst_index_cell;

typedef struct karst_index_entry {
    uint32_t cell;
    uint32_t previous;     // In the same cell.
    uint32_t cells_before; // How many there were before it came.
} karst_index_entry;

// Zero it to start.
typedef struct karst_stroke_index {
    ARRAY(karst_index_cell) cells;
    ARRAY(karst_index_entry) entries;
} karst_stroke_index;

void karst_stroke_index_release(karst_stroke_index *index, karst_heap *heap);

// Makes room, so that the next box can be added.
karst_result karst_stroke_index_reserve(karst_stroke_index *index, karst_heap *heap);
void karst_stroke_index_add(karst_stroke_index *index, const karst_field_region *box);
void karst_stroke_index_remove_latest(karst_stroke_index *index);

// Visits every box that meets the region, and some that are near it, in no useful order.
karst_result karst_stroke_index_find(const karst_stroke_index *index,
                                     const karst_field_region *region,
                                     karst_result (*visit)(void *context, uint32_t number),
                                     void *context);

#endif
