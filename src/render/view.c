// Moving a view on by a frame.
#include "base/error.h"
#include "render/frame.h"
#include "render/projection.h"
#include "render/renderer.h"
#include "world/world.h"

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
    gpu_room older = view->texels[1];
    view->texels[1] = view->texels[0];
    view->texels[0] = older;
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

karst_result karst_view_advance(karst_renderer *renderer, uint32_t index) {
    const karst_frame_desc *desc = &renderer->desc;
    render_view *view = &renderer->views[index];
    frame_constants *frame = &view->frame;
    frame_constants last = *frame;
    vec3 last_eye = voxels_between(desc->camera.eye, view->eye);
    *frame = karst_frame_constants(desc, &renderer->mirror, renderer->world->voxel_size);
    frame->view = index;
    view->eye = desc->camera.eye;
    TRY(provide_images(renderer->gpu, view));

    bool continues = index < renderer->drawn_views && !desc->restart && !last.show_steps &&
                     last.full_width == frame->full_width && last.full_height == frame->full_height;
    frame->number = continues ? MAX(last.number + 1, 1) : 0;
    frame->previous = continues ? as_previous(&last, last_eye) : as_previous(frame, (vec3){0});
    return KARST_OK;
}
