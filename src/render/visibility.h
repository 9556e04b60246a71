// Primary visibility: the stage that fills a view's G-buffer.
#ifndef KARST_RENDER_VISIBILITY_H
#define KARST_RENDER_VISIBILITY_H

#include "render/atlas.h"
#include "render/shared.h"
#include "render/stage.h"

// What all views share.
typedef struct visibility_shared {
    bool contours, translucent, liquids; // This frame's variants of the walk.
    bool translucency;                   // The option that the contours were made under.
    render_atlas atlas;
} visibility_shared;

// The first three specialisation constants of every program that walks rays or reads layers.
#define WALK_CONSTANTS(renderer) false, DRAWN_CONSTANTS(renderer)
#define DRAWN_CONSTANTS(renderer) (renderer)->visibility.contours, media_of(&(renderer)->visibility)

static inline uint32_t media_of(const visibility_shared *shared) {
    return shared->liquids ? MEDIA_LIQUIDS : shared->translucent ? MEDIA_TRANSLUCENT : MEDIA_NONE;
}

// What a view keeps from one frame to the next.
typedef struct visibility_view {
    gpu_room beams, hits, layers;
} visibility_view;

karst_result karst_visibility_prepare(karst_renderer *renderer, render_view *view);
karst_result karst_visibility_record_shared(karst_renderer *renderer);
karst_result karst_visibility_record(karst_renderer *renderer, render_view *view);

#endif
