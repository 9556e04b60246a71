// Primary visibility: the stage that fills a view's G-buffer.
#ifndef KARST_RENDER_VISIBILITY_H
#define KARST_RENDER_VISIBILITY_H

#include "render/atlas.h"
#include "render/stage.h"

// What all views share.
typedef struct visibility_shared {
    bool contours, translucent; // This frame's variants of the walk.
    bool translucency;          // The option that the contours were made under.
    render_atlas atlas;
} visibility_shared;

// The first three specialisation constants of every program that walks rays or reads layers.
#define WALK_CONSTANTS(renderer) false, DRAWN_CONSTANTS(renderer)
#define DRAWN_CONSTANTS(renderer)                                                                  \
    (renderer)->visibility.contours, (renderer)->visibility.translucent

// What a view keeps from one frame to the next.
typedef struct visibility_view {
    gpu_room beams, hits, layers;
} visibility_view;

karst_result karst_visibility_prepare(karst_renderer *renderer, render_view *view);
karst_result karst_visibility_record_shared(karst_renderer *renderer);
karst_result karst_visibility_record(karst_renderer *renderer, render_view *view);

#endif
