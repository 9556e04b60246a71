// The floor and the ceiling over a disc. A flat-footed cylinder fits wherever they are far enough
// apart, so one pass over a few brick masks answers for falling, stepping and jumping at once.
#ifndef KARST_PHYSICS_GAP_H
#define KARST_PHYSICS_GAP_H

#include "physics/solids.h"
#include "physics/vector.h"

#include <karst/physics.h>

typedef struct karst_disc {
    karst_fixed radius;
    // For each distance from the centre up to the radius, half the chord there, rounded up.
    uint16_t half_chords[KARST_MAX_CHARACTER_RADIUS * KARST_FIXED_ONE + 1];
} karst_disc;

// Heights. Where the search found nothing, they lie at or beyond its ends.
typedef struct karst_gap {
    karst_fixed floor;      // The highest top of a voxel that is no higher than the split.
    karst_fixed ceiling;    // The lowest bottom of any other voxel.
    karst_fixed axis_floor; // The floor under the centre alone, or more than any step below.
} karst_gap;

void karst_disc_init(karst_disc *disc, karst_fixed radius);

// Searches the voxels over and under a disc, from `below` under its height to `above` over it. The
// disc's height is the split.
karst_gap karst_gap_find(karst_solids *solids, const karst_disc *disc, karst_point centre,
                         karst_fixed below, karst_fixed above);

#endif
