// Moving a view on by a frame, and tracing its pixel centres' rays.
#include "base/error.h"
#include "render/frame.h"
#include "render/renderer.h"

#include <math.h>

#define PLASTIC_NUMBER 1.324717957244746

static previous_constants as_previous(const frame_constants *frame, vec3 eye) {
    return (previous_constants){
        .eye = eye,
        .width = frame->width,
        .height = frame->height,
        .forward = frame->forward,
        .right = frame->right,
        .up = frame->up,
        .centre = frame->centre,
        .jitter = frame->jitter,
        .texels = frame->texels,
    };
}

static karst_result provide_images(karst_gpu *gpu, render_view *view) {
    swap_rooms(view->texels);
    for (int i = 0; i < 2; i++) {
        TRY(karst_gpu_provide(gpu, &view->texels[i], view_pixels(view) * TEXEL_BYTES,
                              "the G-buffer"));
    }
    TRY(karst_gpu_provide(gpu, &view->radiance, view_pixels(view) * RADIANCE_BYTES,
                          "the radiance"));
    view->frame.texels = view->texels[0].address;
    view->frame.radiance = view->radiance.address;
    return KARST_OK;
}

// Roberts' R2 sequence, any run of which covers the pixel evenly. It starts at the centre.
static void jitter(frame_constants *frame) {
    double step = frame->number / PLASTIC_NUMBER;
    frame->jitter = (vec2){(float)remainder(step, 1), (float)remainder(step / PLASTIC_NUMBER, 1)};
    frame->centre.x -= frame->jitter.x;
    frame->centre.y -= frame->jitter.y;
}

static void share_lamp(render_view *view, const render_view *other) {
    vec3 gap = vector_between(view->lens.eye, other->lens.eye), lamp = other->frame.lamp;
    view->frame.lamp = vector_add(gap, lamp);
}

karst_result karst_view_advance(karst_renderer *renderer, uint32_t index) {
    const karst_frame_desc *desc = &renderer->desc;
    render_view *view = &renderer->views[index];
    frame_constants *frame = &view->frame;
    frame_constants last = *frame;
    vec3 last_eye = vector_between(renderer->lenses.items[index].eye, view->lens.eye);
    view->lens = renderer->lenses.items[index];
    *frame = karst_frame_constants(renderer, &view->lens, desc->render_scale);
    if (view->lens.paired) {
        share_lamp(view, view - 1);
    }
    TRY(provide_images(renderer->gpu, view));

    bool continues = index < renderer->drawn_views && !desc->restart && !last.show_steps &&
                     last.full_width == frame->full_width && last.full_height == frame->full_height;
    frame->number = continues ? MAX(last.number + 1, 1) : 0;
    if (desc->antialiasing && !frame->show_steps) {
        jitter(frame);
    }
    frame->previous = continues ? as_previous(&last, last_eye) : as_previous(frame, (vec3){0});
    return KARST_OK;
}

static karst_result trace_spare(karst_renderer *renderer, frame_constants frame,
                                const render_view **traced) {
    render_view *spare = &renderer->spare_view;
    spare->frame = frame;
    spare->frame.show_steps = false;
    TRY(karst_gpu_begin(renderer->gpu));
    TRY(karst_gpu_provide(renderer->gpu, spare->texels, view_pixels(spare) * TEXEL_BYTES,
                          "the G-buffer"));
    spare->frame.texels = spare->texels[0].address;
    TRY(karst_visibility_prepare(renderer, spare));
    TRY(karst_gpu_set_constants(renderer->gpu, &spare->frame, sizeof spare->frame));
    *traced = spare;
    return karst_visibility_record(renderer, spare);
}

karst_result karst_view_centred(karst_renderer *renderer, const render_view *view, float scale,
                                const render_view **centred) {
    frame_constants frame = karst_frame_constants(renderer, &view->lens, scale);
    *centred = view;
    bool is_centred = frame.width == view->frame.width && frame.height == view->frame.height &&
                      view->frame.jitter.x == 0 && view->frame.jitter.y == 0;
    return is_centred ? KARST_OK : trace_spare(renderer, frame, centred);
}

karst_result karst_view_pixel(karst_renderer *renderer, const render_view *view, uint32_t x,
                              uint32_t y, const render_view **pixel) {
    frame_constants frame = karst_frame_constants(renderer, &view->lens, 1);
    frame.width = frame.height = frame.full_width = frame.full_height = frame.tiles_across = 1;
    frame.centre.x -= (float)x;
    frame.centre.y -= (float)y;
    return trace_spare(renderer, frame, pixel);
}
