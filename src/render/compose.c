// From radiance to the finished frame: exposure, bloom, anti-aliasing, tone mapping and overlay.
#include "base/error.h"
#include "render/brush.h"
#include "render/renderer.h"

#include <exposure_comp.h>
#include <math.h>
#include <overlay_comp.h>
#include <scale_comp.h>
#include <tone_comp.h>

#define OPAQUE_BLACK 0xFF000000U

enum { GROUPS_ACROSS = 1024, LEAST_OVERLAY_BYTES = 1 << 20 };

// The eye takes this long to go all but 1/e of the way to a new exposure.
#define SECONDS_TO_DARKER 0.25F
#define SECONDS_TO_BRIGHTER 0.7F

static bool is_scaled(const frame_constants *frame) {
    return frame->width != frame->full_width || frame->height != frame->full_height;
}

canvas karst_view_canvas(const karst_renderer *renderer, const render_view *view,
                         const gpu_room *image) {
    uint64_t first = (uint64_t)view->lens.y * renderer->desc.width + view->lens.x;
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
    if (renderer->desc.view_count > 0) {
        karst_gpu_fill(renderer->gpu, compose->colours.buffer, 0,
                       frame_pixels(renderer) * sizeof(uint32_t), OPAQUE_BLACK);
    }
    return compose->bins.count > 0 ? upload_overlay(renderer->gpu, compose, renderer->desc.overlay)
                                   : KARST_OK;
}

const gpu_room *karst_view_exposure(const render_view *view) {
    while (view->lens.paired) {
        view--;
    }
    return &view->compose.exposure;
}

static karst_result expose(karst_renderer *renderer, render_view *view, bool overlaps) {
    const karst_frame_desc *desc = &renderer->desc;
    bool adapts = view->compose.has_exposure && view->frame.number > 0;
    view->compose.has_exposure = !view->lens.paired;
    if (view->lens.paired) {
        return KARST_OK;
    }
    TRY(karst_gpu_provide(renderer->gpu, &view->compose.exposure, EXPOSURE_BYTES, "the exposure"));
    exposure_arguments exposure = {
        .exposure = view->compose.exposure.address,
        .manual = desc->exposure,
        .factor = exp2f(desc->exposure_stops),
        .to_darker = adapts ? 1 - expf(-desc->seconds / SECONDS_TO_DARKER) : 1,
        .to_brighter = adapts ? 1 - expf(-desc->seconds / SECONDS_TO_BRIGHTER) : 1,
    };
    return karst_gpu_run(renderer->gpu, &(gpu_dispatch){SHADER(exposure), ARGUMENTS(exposure),
                                                        .groups = {1}, .overlaps = overlaps});
}

static karst_result provide_history(karst_gpu *gpu, render_view *view, tone_arguments *tone) {
    gpu_room *history = view->compose.history;
    swap_rooms(history);
    for (int i = 0; i < 2; i++) {
        TRY(karst_gpu_provide(gpu, &history[i], view_pixels(view) * RADIANCE_BYTES,
                              "anti-aliasing"));
    }
    tone->next_history = history[0].address;
    tone->history = history[1].address;
    tone->remembers = view->compose.has_history && view->frame.number > 0;
    return KARST_OK;
}

// With anti-aliasing, one program gathers, scales and tone maps. Without, it maps only the traced
// pixels, and a far cheaper one scales them.
static karst_result finish(karst_renderer *renderer, render_view *view, tone_arguments tone) {
    karst_gpu *gpu = renderer->gpu;
    const frame_constants *frame = &view->frame;
    canvas finished = karst_view_canvas(renderer, view, &renderer->compose.colours);
    bool gathers = renderer->desc.antialiasing && !frame->show_steps;
    bool scales = !gathers && is_scaled(frame);
    tone.target = finished;
    TRY(gathers ? provide_history(gpu, view, &tone) : KARST_OK);
    view->compose.has_history = gathers;
    if (scales) {
        gpu_room *room = &view->compose.traced_colours;
        TRY(karst_gpu_provide(gpu, room, view_pixels(view) * sizeof(uint32_t), "scaling up"));
        tone.target = (canvas){room->address, frame->width, frame->height, .stride = frame->width};
    }
    TRY(karst_gpu_run(
        gpu, &(gpu_dispatch){SHADER(tone),
                             .constants = {frame->show_steps, [4] = gathers, tone.bloom > 0},
                             ARGUMENTS(tone),
                             .groups = {groups(tone.target.width, TONE_WIDTH),
                                        groups(tone.target.height, TONE_HEIGHT)}}));
    karst_gpu_mark(gpu, PASS_COMPOSITE);
    if (scales) {
        scale_arguments scale = {tone.target, finished};
        TRY(karst_gpu_run(gpu, &(gpu_dispatch){SHADER(scale), ARGUMENTS(scale),
                                               .groups = {groups(finished.width, SCALE_GROUP),
                                                          groups(frame->height, SCALE_ROWS)}}));
        karst_gpu_mark(gpu, PASS_OVERLAY);
    }
    return KARST_OK;
}

karst_result karst_compose_record(karst_renderer *renderer, render_view *view) {
    tone_arguments tone = {.bloom = view->frame.show_steps ? 0 : renderer->desc.bloom};
    TRY(expose(renderer, view, tone.bloom > 0));
    tone.exposure = karst_view_exposure(view)->address;
    TRY(tone.bloom > 0 ? karst_bloom_record(renderer->gpu, view, &tone.glow) : KARST_OK);
    karst_gpu_mark(renderer->gpu, PASS_BLOOM);
    TRY(karst_brush_record(renderer, view));
    karst_gpu_mark(renderer->gpu, PASS_OVERLAY);
    return finish(renderer, view, tone);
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
