// Lighting: the stage that turns a view's G-buffer into radiance.
#ifndef KARST_RENDER_LIGHTING_H
#define KARST_RENDER_LIGHTING_H

#include "render/stage.h"

// What all views share.
typedef struct lighting_shared {
    bool unused;
} lighting_shared;

// What a view keeps from one frame to the next.
typedef struct lighting_view {
    gpu_room openness;
} lighting_view;

karst_result karst_lighting_prepare(karst_renderer *renderer, render_view *view);
karst_result karst_lighting_record_shared(karst_renderer *renderer);
karst_result karst_lighting_record(karst_renderer *renderer, render_view *view);
void karst_lighting_release(karst_renderer *renderer);

#endif
