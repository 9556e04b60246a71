// Pools: the wells whose standing liquid touches. Pressure is felt at once all through a pool, so
// each tick moves its high surfaces and its low ones a part of the way to the level at which it
// would rest. That is what carries liquid along a pipe, up a U-bend and across a lake.
#ifndef KARST_SIM_LIQUID_POOLS_H
#define KARST_SIM_LIQUID_POOLS_H

#include "sim/liquid/wells.h"

// Wells of one pool that follow one another, both in their arrays and along x.
typedef struct karst_strip {
    karst_well_span wells;
    int32_t x, z; // Of the first.
    uint32_t pool;
    uint32_t next; // In the pool, or NO_STRIP.
} karst_strip;

#define NO_STRIP UINT32_MAX

// What is indexed by two is for the wells that give, and then for those that take.
typedef struct karst_pool {
    uint32_t first; // Strip.
    uint32_t count; // Of wells.
    karst_surfaces surfaces;
    int32_t west, east, north, south;
    bool is_frontier;

    int32_t ticks;          // In which the whole difference would move. 0 if it is at rest.
    int64_t lean_x, lean_z; // To which side of its middle most of it lies.
    uint64_t weights[2];
    uint64_t sections[2]; // In fill units: what those have to pass through.
} karst_pool;

// A well that ties with others for a unit that rounding has left over.
typedef struct karst_claimant {
    uint64_t rank;
    uint32_t well;
} karst_claimant;

typedef struct karst_pools {
    karst_wells *wells;
    ARRAY(karst_pool) list;
    ARRAY(karst_strip) strips;
    karst_indices strip_of; // For each well whose liquid stands.
    ARRAY(uint8_t) follows; // For each well: it is in the strip of the one before.
    ARRAY(karst_claimant) claimants[2];
    ARRAY(uint64_t) ranks;
} karst_pools;

void karst_pools_release(karst_pools *pools);

// Finds the pools of the wells.
karst_result karst_pools_find(karst_pools *pools);

// Moves the surfaces of the wells, and leaves their changes at 0.
karst_result karst_pools_level(karst_pools *pools, uint32_t viscosity);

static inline karst_pool *pool_of(const karst_pools *pools, uint32_t well) {
    return &pools->list.items[pools->strips.items[pools->strip_of.items[well]].pool];
}

#endif
