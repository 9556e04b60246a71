// Wells: the columns of the towers, cut up so that each piece holds one unbroken run of liquid at
// its bottom, or none, and air above that. Liquid moves sideways from well to well. Heights are in
// fill units, from a level that is the same for all.
#ifndef KARST_SIM_LIQUID_WELLS_H
#define KARST_SIM_LIQUID_WELLS_H

#include "sim/liquid/towers.h"

enum { NO_WELL = 0 };

typedef struct karst_well {
    int32_t floor, surface, ceiling;
    int32_t change; // What the step in hand does to the surface.
    int32_t former; // The surface that the towers hold.
    uint32_t layer; // Of the floor.
    uint32_t above; // The next well of its column.
    int32_t x, z;
    bool stands; // It holds liquid that does not fall.
    bool is_frontier;
} karst_well;

// Two wells that share a side, of which at least one stands.
typedef struct karst_side {
    uint32_t a, b;
} karst_side;

// Liquid that has gone over an edge, and starts to fall.
typedef struct karst_spill {
    uint32_t well;
    int32_t height, volume;
} karst_spill;

typedef struct karst_wells {
    karst_towers *towers;
    int32_t datum;          // The brick at whose floor heights are 0.
    ARRAY(karst_well) list; // The first is NO_WELL.
    ARRAY(karst_side) sides;
    ARRAY(karst_spill) spills;
    karst_indices lowest; // The lowest well in each column of each tower.
} karst_wells;

void karst_wells_release(karst_wells *wells, karst_heap *heap);

// Finds the wells of the towers, and the sides that they share.
karst_result karst_wells_find(karst_wells *wells);

// Moves a share of the liquid that stands beside air into that air, and writes all that has
// happened to the wells back to the towers.
karst_result karst_wells_spread(karst_wells *wells, uint32_t viscosity);

// The height over which the liquids of two wells touch, if it is above 0.
static inline int32_t wells_contact(const karst_well *a, const karst_well *b) {
    return MIN(a->surface, b->surface) - MAX(a->floor, b->floor);
}

#endif
