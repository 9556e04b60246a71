// From radiance to the finished frame: exposure, bloom, anti-aliasing, tone mapping and overlay.
#ifndef KARST_RENDER_COMPOSE_H
#define KARST_RENDER_COMPOSE_H

#include "render/bins.h"
#include "render/compose_shared.h"
#include "render/stage.h"

typedef struct compose_shared {
    gpu_room colours; // The finished frame.
    gpu_room overlay; // Its items, and then its bins.
    karst_bins bins;
} compose_shared;

typedef struct compose_view {
    gpu_room exposure;
    gpu_room bloom;          // All its levels.
    gpu_room history[2];     // With anti-aliasing: the newest, and the one before.
    gpu_room traced_colours; // Without, below a render scale of 1.
    bool has_history, has_exposure;
} compose_view;

// A view's part of an image that has a word for each of the frame's pixels.
canvas karst_view_canvas(const karst_renderer *renderer, const render_view *view,
                         const gpu_room *image);

// Its own, or that of the view that it is paired with.
const gpu_room *karst_view_exposure(const render_view *view);

// Records the blurring of a view's radiance, and gives the level that then holds it.
karst_result karst_bloom_record(karst_gpu *gpu, render_view *view, bloom_level *glow);

karst_result karst_compose_prepare(karst_renderer *renderer);
karst_result karst_compose_record(karst_renderer *renderer, render_view *view);

// After the last view.
karst_result karst_compose_overlay(karst_renderer *renderer);

#endif
