// From radiance to the finished frame: tone mapping, the brush, scaling up and the overlay.
#include "base/error.h"
#include "render/brush.h"
#include "render/renderer.h"

#include <overlay_comp.h>
#include <scale_comp.h>
#include <tone_comp.h>

enum { GROUPS_ACROSS = 1024, LEAST_OVERLAY_BYTES = 1 << 20 };

static bool is_scaled(const frame_constants *frame) {
    return frame->width != frame->full_width || frame->height != frame->full_height;
}

canvas karst_view_canvas(const karst_renderer *renderer, const render_view *view,
                         const gpu_room *image) {
    uint64_t first = (uint64_t)view->top * renderer->desc.width + view->left;
    return (canvas){.first = image->address + first * sizeof(uint32_t),
                    .width = view->frame.full_width,
                    .height = view->frame.full_height,
                    .stride = renderer->desc.width};
}

static size_t item_bytes(const karst_overlay *overlay) {
    return overlay->count * sizeof *overlay->items;
}

static karst_result upload_overlay(karst_gpu *gpu, compose_shared *compose,
                                   const karst_overlay *overlay) {
    size_t bin_bytes = compose->bins.words.count * sizeof *compose->bins.words.items;
    TRY(karst_gpu_provide(gpu, &compose->overlay,
                          MAX(item_bytes(overlay) + bin_bytes, LEAST_OVERLAY_BYTES),
                          "the overlay"));
    TRY(karst_gpu_write(gpu, compose->overlay.buffer, 0, overlay->items, item_bytes(overlay)));
    return karst_gpu_write(gpu, compose->overlay.buffer, item_bytes(overlay),
                           compose->bins.words.items, bin_bytes);
}

karst_result karst_compose_prepare(karst_renderer *renderer) {
    compose_shared *compose = &renderer->compose;
    TRY(karst_gpu_provide(renderer->gpu, &compose->colours,
                          frame_pixels(renderer) * sizeof(uint32_t), "the picture"));
    return compose->bins.count > 0 ? upload_overlay(renderer->gpu, compose, renderer->desc.overlay)
                                   : KARST_OK;
}

karst_result karst_compose_record(karst_renderer *renderer, render_view *view) {
    karst_gpu *gpu = renderer->gpu;
    const frame_constants *frame = &view->frame;
    canvas finished = karst_view_canvas(renderer, view, &renderer->compose.colours);
    canvas toned = finished;
    if (is_scaled(frame)) {
        gpu_room *room = &view->compose.traced_colours;
        TRY(karst_gpu_provide(gpu, room, view_pixels(view) * sizeof(uint32_t),
                              "the traced picture"));
        toned = (canvas){room->address, frame->width, frame->height, .stride = frame->width};
    }
    TRY(karst_gpu_run(gpu, &(gpu_dispatch){SHADER(tone), ARGUMENTS(toned),
                                           OVER_PIXELS(toned.width, toned.height)}));
    karst_gpu_mark(gpu, PASS_COMPOSITE);
    TRY(karst_brush_record(renderer, view, toned));
    if (is_scaled(frame)) {
        scale_arguments scale = {toned, finished};
        TRY(karst_gpu_run(gpu, &(gpu_dispatch){SHADER(scale), ARGUMENTS(scale),
                                               .groups = {groups(finished.width, SCALE_GROUP),
                                                          groups(toned.height, SCALE_ROWS)}}));
    }
    karst_gpu_mark(gpu, PASS_OVERLAY);
    return KARST_OK;
}

karst_result karst_compose_overlay(karst_renderer *renderer) {
    const compose_shared *compose = &renderer->compose;
    const karst_frame_desc *desc = &renderer->desc;
    if (compose->bins.count == 0) {
        return KARST_OK;
    }
    overlay_arguments overlay = {
        .target = {compose->colours.address, desc->width, desc->height, .stride = desc->width},
        .items = compose->overlay.address,
        .bins = compose->overlay.address + item_bytes(desc->overlay),
        .bin_count = compose->bins.count,
    };
    uint32_t total = groups(overlay.bin_count, BINS_IN_GROUP);
    TRY(karst_gpu_run(renderer->gpu, &(gpu_dispatch){SHADER(overlay), ARGUMENTS(overlay),
                                                     .groups = {MIN(total, GROUPS_ACROSS),
                                                                groups(total, GROUPS_ACROSS)}}));
    karst_gpu_mark(renderer->gpu, PASS_OVERLAY);
    return KARST_OK;
}
