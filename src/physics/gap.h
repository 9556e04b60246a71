// The floor and the ceiling over a disc. A flat-footed cylinder fits wherever they are far enough
// apart, so one pass over a few brick masks answers for falling, stepping and jumping at once.
#ifndef KARST_PHYSICS_GAP_H
#define KARST_PHYSICS_GAP_H

#include "physics/solids.h"
#include "physics/vector.h"

#include <karst/physics.h>

typedef struct karst_disc {
    karst_fixed radius;
    int32_t span; // The most bricks that it touches along one axis.
    // For each distance from the centre up to the radius, half the chord there, rounded up.
    uint16_t half_chords[KARST_MAX_CHARACTER_RADIUS * KARST_FIXED_ONE + 1];
} karst_disc;

// Heights. Where the search found nothing, they lie at or beyond its ends.
typedef struct karst_gap {
    karst_fixed floor;      // The highest top of a voxel that is no higher than the split.
    karst_fixed ceiling;    // The lowest bottom of any other voxel.
    karst_fixed axis_floor; // The floor under the centre alone, or more than any step below.
} karst_gap;

// The voxels that a search reads. One whose top is just `below` down is a floor too.
static inline karst_box gap_voxels(const karst_disc *disc, karst_point centre, karst_fixed below,
                                   karst_fixed above) {
    return (karst_box){{voxel_at(centre.x - disc->radius), voxel_at(centre.y - below - 1),
                        voxel_at(centre.z - disc->radius)},
                       {voxel_past(centre.x + disc->radius), voxel_past(centre.y + above),
                        voxel_past(centre.z + disc->radius)}};
}

// The floor under the centre, when the bricks that hold a search's voxels have none.
static inline int32_t gap_no_floor(karst_box voxels) {
    return voxels.min.y - KARST_MAX_BODY_SIZE - 1;
}

void karst_disc_init(karst_disc *disc, karst_fixed radius);

// Searches the voxels over and under a disc, from `below` under its height to `above` over it. The
// disc's height is the split.
karst_gap karst_gap_find(karst_solids *solids, const karst_disc *disc, karst_point centre,
                         karst_fixed below, karst_fixed above);

// The most bricks that a length can touch, wherever it lies.
static inline int32_t most_bricks(karst_fixed length) {
    return (voxel_past(length) + 7) / KARST_BRICK_SIZE + 1;
}

enum { NEARBY_SPAN = 4, NEARBY_LEVELS = 8, NEARBY_ALIGNMENT = 64 };

// The masks that the copy for a disc may need.
#define NEARBY_MASKS(span) (1 + NEARBY_LEVELS * (span) * (span))

// A copy of what collides in a box of bricks, which one search leaves for the next.
typedef struct karst_nearby {
    karst_box bricks; // Empty it when they change.
    // A clear mask and then those of the occupied bricks, aligned to NEARBY_ALIGNMENT.
    karst_mask *masks;
    int32_t levels; // Of `grid` that are set, each a square of the disc's `span` a side.
    uint8_t grid[NEARBY_LEVELS * NEARBY_SPAN * NEARBY_SPAN]; // Each brick's mask.
} karst_nearby;

static inline void nearby_forget(karst_nearby *nearby) {
    nearby->bricks = (karst_box){{0, 0, 0}, {0, 0, 0}};
}

#ifdef KARST_X86_64
// The same search. `nearby` serves one disc, whose span is at most NEARBY_SPAN. It does not tell
// `solids` again of an unloaded chunk that an earlier search met.
karst_gap karst_gap_find_avx2(karst_nearby *nearby, karst_solids *solids, const karst_disc *disc,
                              const karst_point *centre, karst_fixed below, karst_fixed above);
#endif

#endif
