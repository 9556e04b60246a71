// What lights a frame, beside the headlamp, the sun and emissive voxels; and how it is computed.
// karst/render.h includes this, and docs/lighting.md explains it.
#ifndef KARST_LIGHT_H
#define KARST_LIGHT_H

#include <karst/base.h>

// The limits of the lights and the lighting in a karst_frame_desc.
#define KARST_MAX_LIGHTS 4096
#define KARST_MAX_BOUNCES 8
#define KARST_MIN_PROBE_REACH 2
#define KARST_MAX_PROBE_REACH 14
#define KARST_MAX_FILTER_PASSES 5

// Which light is computed, and how.
typedef enum karst_lighting {
    KARST_LIGHTING_FULL,
    // The headlamp and the sun, and a flat stand-in for all other light. It needs no history.
    KARST_LIGHTING_PLAIN,
    // Unbiased path tracing, to compare with: one path a pixel in each frame, averaged for as long
    // as nothing changes.
    KARST_LIGHTING_REFERENCE,
} karst_lighting;

// "full", "plain" or "reference"; NULL for any other value. Any thread.
KARST_API const char *karst_lighting_name(karst_lighting lighting);

// A point light, or a spot light if its outer angle is below 180. It casts shadows.
typedef struct karst_light {
    uint32_t size;
    karst_point position;
    float colour[3]; // Linear. White by default.
    // What a white surface shows that faces it from 1 m. 1 by default; the headlamp's is 5.
    float intensity;
    float radius;       // In voxels. A larger light has softer shadows. 0 by default.
    float direction[3]; // Where a spot light points; of any length but 0. Down by default.
    // Degrees from that direction: it is full within the first, and ends at the second. 180 each by
    // default.
    float inner_angle, outer_angle;
} karst_light;

KARST_API void karst_light_init(karst_light *light, size_t size);

static inline karst_light karst_light_defaults(void) {
    karst_light light;
    karst_light_init(&light, sizeof light);
    return light;
}

// What the last frame's lighting worked with.
typedef struct karst_light_stats {
    uint32_t size;
    uint32_t samples; // The exposed emissive voxels that light the scene.
    uint32_t probes;  // Those that the last view traced.
} karst_light_stats;

#endif
