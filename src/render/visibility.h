// Primary visibility: the stage that fills a view's G-buffer.
#ifndef KARST_RENDER_VISIBILITY_H
#define KARST_RENDER_VISIBILITY_H

#include "render/stage.h"

// What all views share.
typedef struct visibility_shared {
    bool unused;
} visibility_shared;

// What a view keeps from one frame to the next.
typedef struct visibility_view {
    gpu_room beams;
} visibility_view;

karst_result karst_visibility_prepare(karst_renderer *renderer, render_view *view);
karst_result karst_visibility_record_shared(karst_renderer *renderer);
karst_result karst_visibility_record(karst_renderer *renderer, render_view *view);
void karst_visibility_release(karst_renderer *renderer);

#endif
