// Pools: the wells whose standing liquid touches. Pressure is felt at once all through a pool, so
// each tick moves its high surfaces and its low ones a part of the way to the level at which it
// would rest. That is what carries liquid along a pipe, up a U-bend and across a lake.
#ifndef KARST_SIM_LIQUID_POOLS_H
#define KARST_SIM_LIQUID_POOLS_H

#include "sim/liquid/wells.h"

typedef struct karst_pool {
    uint32_t first, count;   // Its members.
    int32_t lowest, highest; // Of the surfaces that can rise, and of all.
    int32_t west, east, north, south;
    int64_t lean_x, lean_z; // To which side of its middle most of it lies.
    int64_t sum;            // Of the surfaces.
    int32_t ticks;          // In which the whole difference would move. 0 if it is at rest.
    uint64_t excess, lack;  // Above and below the level.
    uint64_t outlet, inlet; // The sections, in fill units, through which those have to pass.
    bool is_frontier;
} karst_pool;

typedef struct karst_pools {
    ARRAY(karst_pool) list;
    karst_indices of_well, members;
    ARRAY(uint64_t) ranks;
} karst_pools;

void karst_pools_release(karst_pools *pools, karst_heap *heap);

// Moves the surfaces of the wells.
karst_result karst_pools_level(karst_pools *pools, karst_wells *wells, uint32_t viscosity);

#endif
