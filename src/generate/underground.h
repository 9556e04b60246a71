// The caves and ore of the `terrain` world. Call these from within karst_with_standard_floats().
#ifndef KARST_GENERATE_UNDERGROUND_H
#define KARST_GENERATE_UNDERGROUND_H

#include "generate/corners.h"
#include "generate/land.h"
#include "generate/rows.h"

enum {
    HOLLOW_LAST_LEVEL = 3,
    HOLLOW_DEPTH = 448, // No hollow lies deeper under the surface, in voxels.
    ORE_LAST_LEVEL = 1,
};

// Gives a chunk's corners values that are not negative in caves and under overhangs. `land_corners`
// is a survey of the same corners.
void karst_find_hollows(const karst_land *land, karst_box cells, int32_t level,
                        const karst_land_sample *land_corners, karst_corners *hollows);

typedef struct karst_veins {
    karst_rows ore, crystal;
} karst_veins;

// Whether a box of cells may hold ore. If `veins` is not NULL the box is a chunk, and they are
// drawn.
bool karst_find_veins(uint32_t seed, karst_box cells, int32_t level, karst_veins *veins);

#endif
