// Rain, for the tick and for karst_world_rain().
#ifndef KARST_SIM_RAIN_H
#define KARST_SIM_RAIN_H

#include "sim/sheets.h"

#include <karst/weather.h>

// Some drops, each of which follows from its number and the ground alone.
typedef struct karst_shower {
    const karst_rain *rain;
    const karst_masks *falling; // Optional. Voxels that the rain leaves alone.
    uint64_t first, count;
    uint64_t limit;         // The rest do not fall, once the survey's work has reached this.
    karst_masks *unearthed; // Optional. It gets the worn voxels that may have held an overhang.
} karst_shower;

// Reads a caller's rain into a whole one, and checks all that can be checked without a world.
karst_result karst_rain_read(const karst_rain *theirs, karst_rain *rain);

// Air if the rain names nothing, or nothing that is ground in this world.
karst_material karst_rain_sediment(const karst_materials *materials, const karst_rain *rain);

// The drops of one tick.
uint64_t karst_rain_drops(const karst_rain *rain);

// Writes to the sheets, and adds to `erosion`. Check the survey afterwards.
karst_result karst_shower_fall(const karst_shower *shower, karst_sheets *sheets,
                               karst_erosion *erosion);

#endif
