// The basin: the bricks in which liquid may move in this tick. It is the liquid that can be reached
// from what has been stirred, as far as the budget goes, with a brick of room all round. Whatever
// lies outside it is a wall until a later tick.
#ifndef KARST_SIM_LIQUID_BASIN_H
#define KARST_SIM_LIQUID_BASIN_H

#include "edit/drafts.h"
#include "sim/survey.h"

// A chunk that the search has looked at.
typedef struct karst_tract {
    karst_int3 at;
    karst_draft *draft; // NULL if it is closed.
    karst_mask wet;     // The bricks in the basin that hold liquid.
    karst_mask bricks;  // All that are in the basin.
    uint64_t frontier;  // Bit x + 8z: the budget ran out beside that stack of bricks.
} karst_tract;

// Wet bricks, one upon another.
typedef struct karst_stack {
    karst_int3 foot;
    int32_t height;
} karst_stack;

typedef struct karst_basin {
    karst_survey *survey;
    karst_drafts *drafts;
    karst_map tracts;   // In no useful order.
    uint32_t recent[8]; // Tracts that were lately asked for, by the parity of their places.
    ARRAY(karst_stack) stacks;
    ARRAY(karst_material) liquids; // In an order that does not depend on their ids.
    uint64_t work;                 // For one liquid.
    karst_masks again;             // Bricks that stay stirred, whether or not they change.
    karst_masks seeds;             // Scratch memory.
} karst_basin;

void karst_basin_init(karst_basin *basin, karst_survey *survey, karst_drafts *drafts);
void karst_basin_release(karst_basin *basin);

// Empties it for a new tick.
void karst_basin_begin(karst_basin *basin);

// Takes bricks out of `stirred`, oldest first, and finds their basin. Failures stay in the survey.
void karst_basin_find(karst_basin *basin, karst_masks *stirred, uint32_t budget);

// The tract of a brick, which lasts until another is asked for. NULL if memory ran out.
karst_tract *karst_basin_tract(karst_basin *basin, karst_int3 brick);

static inline karst_tract *basin_tract_at(const karst_basin *basin, size_t index) {
    return map_value_at(&basin->tracts, index);
}

#endif
