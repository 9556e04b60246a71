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
    karst_int3 at;
    bool is_stacked; // It stands right on the one before it.
    bool is_uniform; // As it was read.
    bool repeats;    // It and the one before it were read as the same uniform brick.
    bool has_levels, is_changed;
} karst_storey;

// The basin's bricks at one x and z, from below. There may be gaps between them.
typedef struct karst_tower {
    int32_t x, z;        // In bricks.
    uint32_t first, end; // Its storeys.
    uint32_t in_row;     // The towers that have its z.
    uint32_t column;     // Its first, of all the towers' by z and then x.
    int32_t north;       // The tower at z - 1, or NO_TOWER.
    bool has_west;       // The one before it is at x - 1.
    bool is_frontier;
} karst_tower;

typedef struct karst_layer_bits {
    uint64_t open, wet, full;
} karst_layer_bits;

typedef struct karst_towers {
    karst_basin *basin;
    karst_material liquid;
    ARRAY(karst_tower) list; // By z, then x.
    ARRAY(karst_storey) storeys;
    ARRAY(karst_layer_bits) layers; // Eight for each storey.
    ARRAY(uint8_t) levels;          // 64 for each layer, and set where the storey `has_levels`.
    ARRAY(const karst_tract *) tracts;
} karst_towers;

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

// How many of a storey's layers, from below, may differ from the one under them. In the others
// nothing starts, ends or falls.
static inline uint32_t storey_telling_layers(const karst_storey *storey) {
    if (!storey->is_uniform || storey->is_changed) {
        return 8;
    }
    return storey->repeats && !storey[-1].is_changed ? 0 : 1;
}

// The first column of one of a tower's eight rows.
static inline size_t tower_column(const karst_tower *tower, uint32_t z) {
    return tower->column + (size_t)8 * z * tower->in_row;
}

#endif
