// Wells: the columns of the towers, cut up so that each piece holds one unbroken run of liquid at
// its bottom, or none, and air above that. Liquid moves sideways from well to well.
//
// They are numbered by z, then x, then y. So over open ground, neighbours follow one another in
// long ranges, which is what the loops need.
#ifndef KARST_SIM_LIQUID_WELLS_H
#define KARST_SIM_LIQUID_WELLS_H

#include "sim/liquid/loops.h"
#include "sim/liquid/towers.h"

// Liquid that has gone over an edge, and starts to fall.
typedef struct karst_spill {
    uint32_t well;
    int32_t height, volume;
} karst_spill;

typedef struct karst_wells {
    karst_towers *towers;
    const karst_flow_loops *loops;
    int32_t datum; // The brick at whose floor heights are 0.
    uint32_t count;
    karst_heights heights;
    int32_t *floor;
    int32_t *former;         // The surface that the towers hold.
    int32_t *foot;           // Where its lowest voxel is in their levels.
    ARRAY(int32_t) room;     // For those seven.
    karst_indices firsts;    // The lowest well of each column, and at last their count.
    ARRAY(uint64_t) singles; // For each tower, the columns that have just one.
    ARRAY(karst_sides)
    sides;                // They may have pairs that do not overlap, between which nothing flows.
    size_t sides_along_x; // Those come first.
    ARRAY(karst_spill) spills;
} karst_wells;

void karst_wells_release(karst_wells *wells);

// Finds the wells of the towers, and the sides that they share.
karst_result karst_wells_find(karst_wells *wells);

// Moves a share of the liquid that stands beside air into that air, and writes all that has
// happened to the wells back to the towers.
karst_result karst_wells_spread(karst_wells *wells, uint32_t viscosity);

static inline karst_heap *wells_heap(const karst_wells *wells) {
    return wells->towers->basin->survey->heap;
}

// A well's lowest voxel.
static inline karst_int3 well_place(const karst_wells *wells, uint32_t well) {
    int32_t foot = wells->foot[well];
    karst_int3 brick = wells->towers->storeys.items[foot / BRICK_VOXELS].at;
    return int3_add(int3_scale(brick, 8), (karst_int3){foot % 8, foot / COLUMNS % 8, foot / 8 % 8});
}

// The wells of a row of eight columns of a tower.
static inline karst_well_span wells_in_row(const karst_wells *wells, const karst_tower *tower,
                                           uint32_t z) {
    const uint32_t *firsts = wells->firsts.items + tower_column(tower, z);
    return (karst_well_span){firsts[0], firsts[8] - firsts[0]};
}

#endif
