// What has changed the light lately, and so how much of it the histories may remember.
#ifndef KARST_RENDER_STIR_H
#define KARST_RENDER_STIR_H

#include "render/stage.h"

typedef struct karst_stir {
    uint32_t turn;      // Counts the frames, from 1.
    uint32_t age;       // The frames since all was last forgotten.
    uint32_t last_turn; // That of the last change to the world, the lights or the sun.
    karst_box box;      // Around the voxels and lights that changed in the last few frames.
    uint32_t frames_left;
    bool has_changed;              // In this frame, in any way.
    float sun_change, lamp_change; // In this frame, in units of the lag that is allowed.

    vec3 sun;
    float daylight, lamp_brightness;
} karst_stir;

// Starts a frame, given its first view.
void karst_stir_advance(karst_stir *stir, const frame_constants *frame, bool forgets);

// Notes a change in a box of voxels, which may be empty.
void karst_stir_add(karst_stir *stir, karst_box box);

// Fills in the part of a view's `light` that is about history.
void karst_stir_describe(const karst_stir *stir, frame_constants *frame);

#endif
