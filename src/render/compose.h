// From radiance to the finished frame: tone mapping, the brush, scaling up and the overlay.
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
    gpu_room traced_colours; // Below a render scale of 1.
} compose_view;

// A view's part of an image that has a word for each of the frame's pixels.
canvas karst_view_canvas(const karst_renderer *renderer, const render_view *view,
                         const gpu_room *image);

karst_result karst_compose_prepare(karst_renderer *renderer);
karst_result karst_compose_record(karst_renderer *renderer, render_view *view);

// After the last view.
karst_result karst_compose_overlay(karst_renderer *renderer);

#endif
