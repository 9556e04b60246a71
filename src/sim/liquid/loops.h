// The loops over wells that lie side by side in their arrays. They have no branch, so that
// compilers vectorise them, and are compiled once for each instruction set. Heights are in fill
// units.
#ifndef KARST_SIM_LIQUID_LOOPS_H
#define KARST_SIM_LIQUID_LOOPS_H

#include "base/cpu.h"

#include <karst/voxel.h>

enum {
    NO_BED = 1 << 30,                 // Above every surface.
    HEADROOM = 8 * KARST_LIQUID_FULL, // A surface rises by less, and sees no farther ceiling.
    MAX_EXPOSURE = 1 << 20,           // A higher wall of liquid spreads no faster.
    RATE_BITS = 46,
    MAX_RANGE = 256, // Wells or sides in one call.
};

typedef struct karst_heights {
    int32_t *bed; // The floor of a well whose liquid stands on it, or else NO_BED.
    int32_t *surface, *ceiling;
    int32_t *change; // What the step in hand does to the surface.
} karst_heights;

// Wells `first` to `first + count - 1`.
typedef struct karst_well_span {
    uint32_t first, count;
} karst_well_span;

// Well a + i shares a side with well b + i, for each i below `count`.
typedef struct karst_sides {
    uint32_t a, b, count;
} karst_sides;

typedef struct karst_surfaces {
    int64_t sum;             // Of the surfaces.
    int32_t lowest, highest; // Of the surfaces that can rise, and of all.
} karst_surfaces;

typedef struct karst_filling {
    int64_t sum, area; // Of the surfaces that a level would give, and of those that rise with it.
} karst_filling;

// Wells above `upper` give, and those below `lower` take, with weights of at most `most`.
typedef struct karst_aim {
    int32_t upper, lower, most;
} karst_aim;

typedef struct karst_weights {
    uint64_t of[2];        // Of those that give, and of those that take.
    int64_t depth, moment; // The depths, alone and times the wells' places in the range.
} karst_weights;

typedef struct karst_flow_loops {
    // Flags the sides across which standing liquids touch.
    void (*touch)(const karst_heights *wells, karst_sides sides, uint8_t *flags);
    // The next three add to their results.
    void (*survey)(const karst_heights *wells, karst_well_span range, karst_surfaces *surfaces);
    void (*fill)(const karst_heights *wells, karst_well_span range, int32_t level,
                 karst_filling *filling);
    // Counts the wells that give, and that take, with at least some weights.
    void (*count)(const karst_heights *wells, karst_well_span range, const int32_t least[2],
                  size_t counts[2]);
    // Sets each change to the well's weight, which is negative for one that gives.
    karst_weights (*weigh)(const karst_heights *wells, karst_well_span range, karst_aim aim);
    // Flags the sides between wells whose changes differ in sign.
    void (*part)(const karst_heights *wells, karst_sides sides, uint8_t *flags);
    // Moves each surface by its weight times a rate, and takes that off what is `left`.
    void (*share)(const karst_heights *wells, karst_well_span range, const uint64_t rates[2],
                  size_t left[2]);
    // Moves the surfaces whose weights are above `least` by one, and clears their changes, and
    // those of the lighter ones. Gives the number of the rest.
    size_t (*round)(const karst_heights *wells, karst_well_span range, const int32_t least[2]);
    // Adds to the changes what flows across sides: the exposed height times `share` / 2^31. What
    // goes over an edge is left out of the lower well's, and is in `spills`, positive if it is for
    // b. False if there is none.
    bool (*spread)(const karst_heights *wells, karst_sides sides, uint32_t share, int32_t *spills);
} karst_flow_loops;

extern const karst_flow_loops karst_plain_flow_loops, karst_flow_loops_avx2;

#endif
