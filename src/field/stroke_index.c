// Finds the strokes near a region.
#include "field/stroke_index.h"

#include "base/error.h"

// The root is centred on the origin. It also takes whatever is too large or too far for it.
#define ROOT_HALF_WIDTH 4294967296.0

enum { DEEPEST = 48 };

typedef struct cube {
    double centre[3];
    double half_width;
} cube;

static cube octant_of(cube whole, uint32_t octant) {
    whole.half_width /= 2;
    for (uint32_t axis = 0; axis < 3; axis++) {
        whole.centre[axis] += octant >> axis & 1 ? whole.half_width : -whole.half_width;
    }
    return whole;
}

// All that the boxes in a cell and below it can cover.
static karst_field_region loose_bounds(cube cell) {
    const double *at = cell.centre;
    karst_field_region centre = {{at[0], at[1], at[2]}, {at[0], at[1], at[2]}};
    return region_grow(centre, 2 * cell.half_width);
}

static bool fits(const karst_field_region *box, cube cell) {
    karst_field_region bounds = loose_bounds(cell);
    bool is_within = true;
    for (int axis = 0; axis < 3; axis++) {
        is_within &= box->min[axis] >= bounds.min[axis] && box->max[axis] <= bounds.max[axis] &&
                     box->max[axis] - box->min[axis] <= 2 * cell.half_width;
    }
    return is_within;
}

void karst_stroke_index_release(karst_stroke_index *index, karst_heap *heap) {
    ARRAY_RELEASE(heap, &index->cells);
    ARRAY_RELEASE(heap, &index->entries);
}

karst_result karst_stroke_index_reserve(karst_stroke_index *index, karst_heap *heap) {
    TRY(ARRAY_RESERVE(heap, &index->cells, index->cells.count + DEEPEST + 1));
    return ARRAY_RESERVE(heap, &index->entries, index->entries.count + 1);
}

static uint32_t add_cell(karst_stroke_index *index, uint32_t parent) {
    index->cells.items[index->cells.count++] = (karst_index_cell){.parent = parent};
    return (uint32_t)index->cells.count;
}

void karst_stroke_index_add(karst_stroke_index *index, const karst_field_region *box) {
    uint32_t cells_before = (uint32_t)index->cells.count;
    uint32_t cell = cells_before == 0 ? add_cell(index, 0) : 1;
    cube place = {.half_width = ROOT_HALF_WIDTH};
    for (int depth = 0; depth < DEEPEST; depth++) {
        uint32_t octant = 0;
        for (uint32_t axis = 0; axis < 3; axis++) {
            octant |= (uint32_t)(box->max[axis] - place.centre[axis] >
                                 place.centre[axis] - box->min[axis])
                      << axis;
        }
        place = octant_of(place, octant);
        if (!fits(box, place)) {
            break;
        }
        uint32_t *child = &index->cells.items[cell - 1].children[octant];
        *child = *child != 0 ? *child : add_cell(index, cell);
        cell = *child;
    }
    uint32_t *latest = &index->cells.items[cell - 1].latest;
    index->entries.items[index->entries.count++] = (karst_index_entry){cell, *latest, cells_before};
    *latest = (uint32_t)index->entries.count;
}

void karst_stroke_index_remove_latest(karst_stroke_index *index) {
    karst_index_entry entry = index->entries.items[--index->entries.count];
    karst_index_cell *cells = index->cells.items;
    cells[entry.cell - 1].latest = entry.previous;
    // The cells that came with it are one chain, which hangs from the first one's parent.
    uint32_t parent =
        index->cells.count > entry.cells_before ? cells[entry.cells_before].parent : 0;
    for (int octant = 0; parent != 0 && octant < 8; octant++) {
        if (cells[parent - 1].children[octant] > entry.cells_before) {
            cells[parent - 1].children[octant] = 0;
        }
    }
    index->cells.count = entry.cells_before;
}

typedef struct search {
    const karst_stroke_index *index;
    const karst_field_region *region;
    karst_result (*visit)(void *context, uint32_t number);
    void *context;
} search;

static karst_result search_cell(const search *self, uint32_t number, cube place) {
    const karst_index_cell *cell = &self->index->cells.items[number - 1];
    for (uint32_t entry = cell->latest; entry != 0;
         entry = self->index->entries.items[entry - 1].previous) {
        TRY(self->visit(self->context, entry - 1));
    }
    for (uint32_t octant = 0; octant < 8; octant++) {
        if (cell->children[octant] == 0) {
            continue;
        }
        cube child = octant_of(place, octant);
        karst_field_region bounds = loose_bounds(child);
        if (!regions_are_apart(&bounds, self->region, 0)) {
            TRY(search_cell(self, cell->children[octant], child));
        }
    }
    return KARST_OK;
}

karst_result karst_stroke_index_find(const karst_stroke_index *index,
                                     const karst_field_region *region,
                                     karst_result (*visit)(void *context, uint32_t number),
                                     void *context) {
    search self = {index, region, visit, context};
    return index->cells.count == 0 ? KARST_OK
                                   : search_cell(&self, 1, (cube){.half_width = ROOT_HALF_WIDTH});
}
