// Lighting: the stage that turns a view's G-buffer into radiance.
#ifndef KARST_RENDER_LIGHTING_H
#define KARST_RENDER_LIGHTING_H

#include "render/emitters.h"
#include "render/lights.h"
#include "render/probes.h"
#include "render/stir.h"

// The constants of a pass with few rays, which would not repay a software device's compiling.
#define FEW_RAYS(renderer) WALK_CONSTANTS(renderer), karst_gpu_describe((renderer)->gpu)->software

// What all views share.
typedef struct lighting_shared {
    karst_lighting mode; // Of the newest frame.
    bool has_drawn;
    karst_stir stir;
    karst_emitters emitters;
    karst_lights lights;
    karst_probes probes;
} lighting_shared;

// What a view keeps from one frame to the next.
typedef struct lighting_view {
    gpu_room openness, shadows, due;
    gpu_room histories[2]; // This frame's, and the last one's.
    gpu_room slow[2];      // Likewise.
    gpu_room images[2];    // The filter goes to and fro between them.
    light_constants last;
} lighting_view;

karst_result karst_lighting_prepare(karst_renderer *renderer, render_view *view);
karst_result karst_lighting_record_shared(karst_renderer *renderer);
karst_result karst_lighting_record(karst_renderer *renderer, render_view *view);
void karst_lighting_release(karst_renderer *renderer);

#endif
