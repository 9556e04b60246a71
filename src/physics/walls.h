// A floor plan of the walls around a character, and how its disc slides along them.
#ifndef KARST_PHYSICS_WALLS_H
#define KARST_PHYSICS_WALLS_H

#include "physics/solids.h"
#include "physics/vector.h"

typedef struct karst_walls {
    karst_flat corner; // Of the plan, on a brick's border.
    karst_flat centre; // Of the disc, from the corner.
    karst_fixed radius;
    int32_t row_count;
    uint64_t rows[64]; // Bit x of row z: that column has a solid voxel between the two heights.
} karst_walls;

// Draws the plan, as far out as a disc needs to slide by `reach`, which is at most half its radius.
// `foot` gives the disc's centre and the lower height.
void karst_walls_find(karst_walls *walls, karst_solids *solids, karst_point foot,
                      karst_fixed height, karst_fixed radius, karst_fixed reach);

// From the nearest wall under the disc to its centre. False if there is none.
bool karst_walls_nearest(const karst_walls *walls, karst_flat *away);

// What the walls leave of a move: no longer than it, and zero if the disc cannot get on.
karst_flat karst_walls_slide(const karst_walls *walls, karst_flat move);

#endif
