// The shape of the `terrain` world as seen from above, and the noise that all of it is made from.
// Lengths are in voxels of 10 cm. Call these from within karst_with_standard_floats().
#ifndef KARST_GENERATE_LAND_H
#define KARST_GENERATE_LAND_H

#include "field/noise.h"

#include <karst/generate.h>

enum { LAND_LOWEST = -1536, LAND_HIGHEST = 6144, LAND_MAX_WIDTH = 1024 };

typedef enum karst_land_field {
    LAND_CONTINENTS,
    LAND_RANGES, // Where there are mountains.
    LAND_RIDGES,
    LAND_CRAGS,
    LAND_HILLS,
    LAND_PLATEAUS,
    LAND_BUMPS,
    LAND_FORESTS,
    LAND_SURFACE_FIELDS,
    LAND_TUNNELS = LAND_SURFACE_FIELDS, // Tunnels run where this and the next are both near 0.
    LAND_CROSS_TUNNELS,
    LAND_CAVERNS,
    LAND_FIELDS,
} karst_land_field;

typedef struct karst_land {
    karst_octave_sum fields[LAND_FIELDS];
    uint32_t seed;
    int32_t home_x, home_z; // The place in the noise that is the world's origin.
    float home_lift;        // What the ground there is raised by, to be at y = 0.
} karst_land;

typedef struct karst_land_sample {
    float height;   // The y of the surface.
    float forest;   // The share of sites that have a tree, if the slope allows.
    float cliff;    // 1 on a plateau's wall, falling to 0.
    float exposure; // From 0, where caves keep their roof, to 1, where they break the surface.
    float damp;     // Within ±1. Forests grow where it is high.
    float mottle;   // Within ±1, and different every few metres.
} karst_land_sample;

karst_result karst_land_init(karst_land *land, uint32_t seed);

// Samples `width` × `depth` places, `step` apart from (x, z), x fastest. The width is at most
// LAND_MAX_WIDTH.
void karst_land_survey(const karst_land *land, int32_t x, int32_t z, int32_t width, int32_t depth,
                       int32_t step, karst_land_sample *samples);

// 0 at `from`, 1 at `to`, and straight between.
static inline float ramp(float value, float from, float to) {
    float t = (value - from) * (1 / (to - from));
    t = t > 0 ? t : 0;
    return t < 1 ? t : 1;
}

#endif
