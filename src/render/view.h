// A view: one camera's part of the frame, and what it keeps from one frame to the next.
#ifndef KARST_RENDER_VIEW_H
#define KARST_RENDER_VIEW_H

#include "render/compose.h"
#include "render/lens.h"
#include "render/lighting.h"
#include "render/raster/raster.h"
#include "render/visibility.h"

struct render_view {
    frame_constants frame; // The newest.
    lens lens;
    gpu_room texels[2]; // This frame's G-buffer, and the last one's.
    gpu_room radiance;
    visibility_view visibility;
    raster_view raster;
    lighting_view lighting;
    compose_view compose;
};

// Buffers have room for these, so that a change of render scale allocates nothing. A change of the
// full size drops the view's history.
static inline uint64_t view_pixels(const render_view *view) {
    return (uint64_t)view->frame.full_width * view->frame.full_height;
}

// Moves one of the renderer's views on to the frame in `renderer->desc`.
karst_result karst_view_advance(karst_renderer *renderer, uint32_t index);

// Gives a view whose G-buffer holds the pixel centres' rays of another, at a render scale. If the
// other's does not, they are traced, and the result lasts until the next call.
karst_result karst_view_centred(karst_renderer *renderer, const render_view *view, float scale,
                                const render_view **centred);

// Likewise, but it always traces, and only one pixel of the view's full size.
karst_result karst_view_pixel(karst_renderer *renderer, const render_view *view, uint32_t x,
                              uint32_t y, const render_view **pixel);

#endif
