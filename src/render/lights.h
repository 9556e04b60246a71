// The lighting's options, and the game's point and spot lights.
#ifndef KARST_RENDER_LIGHTS_H
#define KARST_RENDER_LIGHTS_H

#include "render/stage.h"

typedef struct karst_lights {
    gpu_room room;
    ARRAY(karst_light) last; // The newest frame's, to find what the next one changes.
} karst_lights;

// Checks all of a frame's options that are about light.
karst_result karst_lights_check(const karst_frame_desc *desc);

// Of length 1.
vec3 karst_sun_direction(const karst_frame_desc *desc);

// Uploads the frame's lights, and notes those that changed. The emitters' window is in place.
karst_result karst_lights_upload(karst_renderer *renderer);

#endif
