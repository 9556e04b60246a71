// Sending the finished frame on: to the game's window, or to images on the game's device.
#include "render/deliver.h"

#include "base/error.h"
#include "base/options.h"
#include "gpu/host.h"
#include "render/projection.h"

#include <depth_comp.h>
#include <string.h>

karst_result karst_deliver_prepare(karst_renderer *renderer) {
    if (!karst_gpu_host(renderer->gpu)) {
        return KARST_OK;
    }
    uint64_t bytes = frame_pixels(renderer) * sizeof(float);
    TRY(karst_gpu_provide(renderer->gpu, &renderer->depths, bytes, "the depth buffer"));
    if (renderer->desc.view_count > 0) {
        karst_gpu_clear(renderer->gpu, renderer->depths.buffer, 0, bytes);
    }
    return KARST_OK;
}

// Jittered depths would make the game's meshes flicker where the world hides them.
karst_result karst_deliver_depths(karst_renderer *renderer, const render_view *view) {
    const gpu_host *host = karst_gpu_host(renderer->gpu);
    if (!host) {
        return KARST_OK;
    }
    const render_view *centred = NULL;
    TRY(karst_view_centred(renderer, view, renderer->desc.render_scale, &centred));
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

karst_result karst_renderer_view_projection(const karst_renderer *renderer, uint32_t view,
                                            float matrix[16]) {
    TRY(karst_renderer_check_drawn(renderer, view));
    REQUIRE(matrix);
    const gpu_host *host = karst_gpu_host(renderer->gpu);
    if (!host) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "the renderer is not on the game's device: set `vulkan` when making it");
    }
    clip_rows rows = clip_rows_of(&renderer->views[view].frame);
    // clang-format off
    const float columns[16] = {rows.x.x, rows.y.x, 0,                     rows.w.x,
                               rows.x.y, rows.y.y, 0,                     rows.w.y,
                               rows.x.z, rows.y.z, 0,                     rows.w.z,
                               0,        0,        host->desc.near_plane, 0};
    // clang-format on
    memcpy(matrix, columns, sizeof columns);
    return KARST_OK;
}

karst_result karst_renderer_vulkan_frame(const karst_renderer *renderer,
                                         karst_vulkan_frame *frame) {
    karst_vulkan_frame ours = {0};
    TRY(karst_options_read(&ours, sizeof ours, frame, "karst_vulkan_frame"));
    TRY(karst_renderer_view_projection(renderer, 0, ours.view_projection));
    const gpu_host *host = karst_gpu_host(renderer->gpu);
    ours.width = renderer->desc.width;
    ours.height = renderer->desc.height;
    ours.generation = host->generation;
    ours.colour = host->colour.handle;
    ours.colour_view = host->colour.view;
    ours.depth = host->depth.handle;
    ours.depth_view = host->depth.view;
    karst_options_write(frame, frame->size, &ours, sizeof ours);
    return KARST_OK;
}
