// Lighting: the sky that the eye sees, and then the light at each pixel.
#include "base/error.h"
#include "render/renderer.h"

#include <shade_comp.h>
#include <sky_comp.h>

karst_result karst_lighting_prepare(karst_renderer *renderer, render_view *view) {
    TRY(karst_gpu_provide(renderer->gpu, &view->lighting.openness, sizeof(uint32_t), "the sky"));
    view->frame.openness = view->lighting.openness.address;
    return KARST_OK;
}

karst_result karst_lighting_record_shared(karst_renderer *renderer) {
    (void)renderer;
    return KARST_OK;
}

karst_result karst_lighting_record(karst_renderer *renderer, render_view *view) {
    karst_gpu *gpu = renderer->gpu;
    const frame_constants *frame = &view->frame;
    if (frame->show_steps) {
        return KARST_OK;
    }
    karst_gpu_clear(gpu, view->lighting.openness.buffer, 0, sizeof(uint32_t));
    karst_gpu_barrier(gpu);
    if (frame->daylight > 0) {
        TRY(karst_gpu_run(gpu, &(gpu_dispatch){SHADER(sky), .constants = {WALK_CONSTANTS(renderer)},
                                               .groups = {SKY_RAYS}}));
    }
    karst_gpu_mark(gpu, PASS_SKY);
    TRY(karst_gpu_run(gpu, &(gpu_dispatch){SHADER(shade), .constants = {WALK_CONSTANTS(renderer)},
                                           OVER_PIXELS(frame->width, frame->height)}));
    karst_gpu_mark(gpu, PASS_SHADE);
    return KARST_OK;
}

void karst_lighting_release(karst_renderer *renderer) {
    (void)renderer;
}
