// Primary visibility: the beams, the rays, and then the surfaces that they met.
#include "base/error.h"
#include "render/renderer.h"

#include <beam_comp.h>
#include <hit_comp.h>
#include <surface_comp.h>

#define EVERY_SKIP (SKIP_BEAMS | ((2U << CHUNK_SHIFT) - 1))

_Static_assert(LOOK_FACE == KARST_LOOK_FACE && LOOK_TRILINEAR == KARST_LOOK_TRILINEAR &&
                   LOOK_GRADIENT == KARST_LOOK_GRADIENT && LOOK_CONTOUR == KARST_LOOK_CONTOUR,
               "shaders take the public values");

const char *karst_look_name(karst_look look) {
    static const char *const names[] = {"face", "trilinear", "gradient", "contour"};
    return (uint32_t)look < COUNT_OF(names) ? names[look] : NULL;
}

karst_result karst_visibility_prepare(karst_renderer *renderer, render_view *view) {
    frame_constants *frame = &view->frame;
    uint64_t tiles =
        (uint64_t)groups(frame->full_width, TILE_SIZE) * groups(frame->full_height, TILE_SIZE);
    TRY(karst_gpu_provide(renderer->gpu, &view->visibility.beams, tiles * BEAM_BYTES, "the beams"));
    TRY(karst_gpu_provide(renderer->gpu, &view->visibility.hits, view_pixels(view) * HIT_BYTES,
                          "the hits"));
    frame->beams = view->visibility.beams.address;
    frame->look =
        (look_constants){.hits = view->visibility.hits.address, .detail = renderer->desc.detail};
    return KARST_OK;
}

karst_result karst_visibility_record_shared(karst_renderer *renderer) {
    (void)renderer;
    return KARST_OK;
}

karst_result karst_visibility_record(karst_renderer *renderer, render_view *view) {
    karst_gpu *gpu = renderer->gpu;
    const frame_constants *frame = &view->frame;
    if (frame->skips & SKIP_BEAMS) {
        TRY(karst_gpu_run(
            gpu, &(gpu_dispatch){SHADER(beam), .groups = {frame->tiles_across,
                                                          groups(frame->height, TILE_SIZE)}}));
    }
    bool inspecting = frame->show_steps || frame->skips != EVERY_SKIP;
    TRY(karst_gpu_run(gpu, &(gpu_dispatch){SHADER(hit), .constants = {inspecting},
                                           OVER_PIXELS(frame->width, frame->height)}));
    karst_gpu_mark(gpu, PASS_HIT);
    TRY(karst_gpu_run(gpu,
                      &(gpu_dispatch){SHADER(surface),
                                      .constants = {WALK_CONSTANTS(renderer), renderer->desc.look},
                                      OVER_PIXELS(frame->width, frame->height)}));
    karst_gpu_mark(gpu, PASS_SURFACE);
    return KARST_OK;
}

void karst_visibility_release(karst_renderer *renderer) {
    (void)renderer;
}
