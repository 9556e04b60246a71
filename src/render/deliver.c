// Sending the finished frame on: to the game's window, or to images on the game's device.
#include "render/deliver.h"

#include "base/error.h"
#include "base/options.h"
#include "gpu/host.h"
#include "render/projection.h"

#include <depth_comp.h>

karst_result karst_deliver_prepare(karst_renderer *renderer) {
    uint64_t pixels = karst_gpu_host(renderer->gpu) ? frame_pixels(renderer) : 0;
    return karst_gpu_provide(renderer->gpu, &renderer->depths, pixels * sizeof(float),
                             "the depth buffer");
}

karst_result karst_deliver_depths(karst_renderer *renderer, const render_view *view) {
    const gpu_host *host = karst_gpu_host(renderer->gpu);
    if (!host) {
        return KARST_OK;
    }
    depth_arguments depth = {karst_view_canvas(renderer, view, &renderer->depths),
                             host->desc.near_plane};
    TRY(karst_gpu_run(renderer->gpu,
                      &(gpu_dispatch){SHADER(depth), ARGUMENTS(depth),
                                      OVER_PIXELS(depth.target.width, depth.target.height)}));
    karst_gpu_mark(renderer->gpu, PASS_PRESENT);
    return KARST_OK;
}

karst_result karst_deliver_record(karst_renderer *renderer) {
    karst_gpu *gpu = renderer->gpu;
    const karst_frame_desc *desc = &renderer->desc;
    const karst_gpu_buffer *colours = renderer->compose.colours.buffer;
    if (karst_gpu_host(gpu)) {
        TRY(karst_gpu_hand_over(gpu, colours, renderer->depths.buffer, desc->width, desc->height));
    } else if (karst_gpu_describe(gpu)->presents) {
        TRY(karst_gpu_show(gpu, colours, desc->width, desc->height, desc->vsync));
    }
    karst_gpu_mark(gpu, PASS_PRESENT);
    return KARST_OK;
}

static karst_vulkan_frame describe(const gpu_host *host, const frame_constants *frame) {
    clip_rows rows = clip_rows_of(frame);
    return (karst_vulkan_frame){
        .width = frame->full_width,
        .height = frame->full_height,
        .generation = host->generation,
        .colour = host->colour.handle,
        .colour_view = host->colour.view,
        .depth = host->depth.handle,
        .depth_view = host->depth.view,
        // clang-format off
        .view_projection = {rows.x.x, rows.y.x, 0,                        rows.w.x,
                            rows.x.y, rows.y.y, 0,                        rows.w.y,
                            rows.x.z, rows.y.z, 0,                        rows.w.z,
                            0,        0,        host->desc.near_plane, 0},
        // clang-format on
    };
}

karst_result karst_renderer_vulkan_frame(const karst_renderer *renderer,
                                         karst_vulkan_frame *frame) {
    TRY(karst_renderer_check_drawn(renderer));
    const gpu_host *host = karst_gpu_host(renderer->gpu);
    if (!host) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "the renderer is not on the game's device: set `vulkan` when making it");
    }
    karst_vulkan_frame ours = {0};
    TRY(karst_options_read(&ours, sizeof ours, frame, "karst_vulkan_frame"));
    ours = describe(host, &renderer->views[0].frame);
    karst_options_write(frame, frame->size, &ours, sizeof ours);
    return KARST_OK;
}
