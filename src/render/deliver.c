// Sending the finished frame on: to the game's window, or to images on the game's device.
#include "render/deliver.h"

#include "base/error.h"
#include "base/options.h"
#include "gpu/host.h"
#include "render/compose.h"
#include "render/view.h"

karst_result karst_deliver_prepare(karst_renderer *renderer) {
    const gpu_host *host = karst_gpu_host(renderer->gpu);
    if (!host) {
        return KARST_OK;
    }
    result_constants *result = &renderer->frame.result;
    result->near_plane = host->desc.near_plane;
    return karst_passes_provide(&renderer->passes, renderer->gpu, IMAGE_DEPTHS,
                                (uint64_t)result->width * result->height * sizeof(float),
                                &result->depths);
}

karst_result karst_deliver_record(karst_renderer *renderer, bool vsync) {
    karst_gpu *gpu = renderer->gpu;
    uint32_t width = renderer->frame.result.width, height = renderer->frame.result.height;
    if (karst_gpu_host(gpu)) {
        TRY(karst_passes_run(&renderer->passes, gpu, PROGRAM_DEPTH, groups(width, GROUP_WIDTH),
                             groups(height, GROUP_HEIGHT)));
        TRY(karst_gpu_hand_over(gpu, karst_composed(renderer),
                                renderer->passes.images[IMAGE_DEPTHS], width, height));
    } else if (karst_gpu_describe(gpu)->presents) {
        TRY(karst_gpu_show(gpu, karst_composed(renderer), width, height, vsync));
    }
    karst_gpu_mark(gpu);
    return KARST_OK;
}

static karst_vulkan_frame describe(const gpu_host *host, const frame_constants *frame) {
    clip_rows rows = clip_rows_of(frame);
    return (karst_vulkan_frame){
        .width = frame->result.width,
        .height = frame->result.height,
        .generation = host->generation,
        .colour = host->colour.handle,
        .colour_view = host->colour.view,
        .depth = host->depth.handle,
        .depth_view = host->depth.view,
        // clang-format off
        .view_projection = {rows.x.x, rows.y.x, 0,                        rows.w.x,
                            rows.x.y, rows.y.y, 0,                        rows.w.y,
                            rows.x.z, rows.y.z, 0,                        rows.w.z,
                            0,        0,        frame->result.near_plane, 0},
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
    ours = describe(host, &renderer->frame);
    karst_options_write(frame, frame->size, &ours, sizeof ours);
    return KARST_OK;
}
