// One liquid of a basin, laid out for its flow: towers of bricks, each a pile of layers of 8 × 8
// voxels. A layer's voxel (x, z) is its column x + 8z. Whatever is neither air nor this liquid is a
// wall.
#ifndef KARST_SIM_LIQUID_TOWERS_H
#define KARST_SIM_LIQUID_TOWERS_H

#include "sim/liquid/basin.h"

enum { COLUMNS = 64, NO_TOWER = -1 };

typedef struct karst_storey {
    karst_draft *draft;
    uint32_t index; // In its chunk.
    int32_t y;      // In bricks.
    bool has_levels, is_changed;
} karst_storey;

// The basin's bricks at one x and z, from below. There may be gaps between them.
typedef struct karst_tower {
    int32_t x, z;        // In bricks.
    uint32_t first, end; // Its storeys.
    int32_t west, north; // The towers at x - 1 and at z - 1, which come before it, or NO_TOWER.
    bool is_frontier;
} karst_tower;

typedef struct karst_layer_bits {
    uint64_t open, wet, full;
} karst_layer_bits;

typedef struct karst_towers {
    karst_basin *basin;
    karst_material liquid;
    ARRAY(karst_tower) list;
    ARRAY(karst_storey) storeys;
    ARRAY(karst_layer_bits) layers; // Eight for each storey.
    ARRAY(uint8_t) levels;          // 64 for each layer, and set where the storey `has_levels`.
    ARRAY(const karst_tract *) tracts;
    karst_map by_place;
} karst_towers;

void karst_towers_init(karst_towers *towers, karst_basin *basin);
void karst_towers_release(karst_towers *towers);

// Sorts the basin's bricks into towers.
karst_result karst_towers_build(karst_towers *towers);

// Fills the layers with one liquid, and makes drafts of those that have then changed.
void karst_towers_read(karst_towers *towers, karst_material liquid);
karst_result karst_towers_write(karst_towers *towers, karst_layer *scratch);

// Lets the liquid that has room under it drop by one voxel.
void karst_towers_fall(karst_towers *towers);

// The slow half of towers_change().
void karst_towers_read_levels(karst_towers *towers, size_t storey);

// A layer's levels, to be changed. Its bits do not follow.
static inline uint8_t *towers_change(karst_towers *towers, size_t layer) {
    karst_storey *storey = &towers->storeys.items[layer / 8];
    if (!storey->has_levels) {
        karst_towers_read_levels(towers, layer / 8);
    }
    storey->is_changed = true;
    return towers->levels.items + layer * COLUMNS;
}

// Whether a storey other than its tower's first stands right on the one before it.
static inline bool storey_is_stacked(const karst_storey *storey) {
    return storey->y == storey[-1].y + 1;
}

#endif
