// The order of a frame: what all views share, each view in turn, and then the finished picture.
//
// A stage's `prepare` provides its buffers for a view, and puts in the view's constants whatever
// other stages read. Its `record` runs with those constants in place.
#include "base/error.h"
#include "render/deliver.h"
#include "render/renderer.h"

const char *karst_pass_name(uint32_t pass) {
    static const char *const names[PASS_COUNT] = {
        [PASS_UPLOAD] = "upload",
        [PASS_EMITTERS] = "emitters",

        [PASS_CONTOUR] = "contour",
        [PASS_HIT] = "hit",
        [PASS_SURFACE] = "surface",

        [PASS_SHADOW_MAPS] = "shadows",
        [PASS_CULL] = "cull",
        [PASS_OCCLUSION] = "occlusion",

        [PASS_SKY] = "sky",
        [PASS_RAYS] = "rays",
        [PASS_GATHER] = "gather",
        [PASS_DENOISE] = "denoise",
        [PASS_SHADE] = "shade",

        [PASS_BLOOM] = "bloom",
        [PASS_COMPOSITE] = "composite",
        [PASS_OVERLAY] = "overlay",
        [PASS_PRESENT] = "present",
    };
    return pass < PASS_COUNT ? names[pass] : NULL;
}

static karst_result prepare_view(karst_renderer *renderer, uint32_t index) {
    render_view *view = &renderer->views[index];
    TRY(karst_view_advance(renderer, index));
    TRY(karst_visibility_prepare(renderer, view));
    return karst_lighting_prepare(renderer, view);
}

static karst_result select_view(karst_renderer *renderer, const render_view *view) {
    return karst_gpu_set_constants(renderer->gpu, &view->frame, sizeof view->frame);
}

static karst_result record_shared(karst_renderer *renderer) {
    TRY(select_view(renderer, &renderer->views[0]));
    karst_gpu_mark(renderer->gpu, PASS_UPLOAD);
    TRY(karst_visibility_record_shared(renderer));
    return karst_lighting_record_shared(renderer);
}

static karst_result record_view(karst_renderer *renderer, render_view *view) {
    TRY(view == &renderer->views[0] ? KARST_OK : select_view(renderer, view));
    TRY(karst_visibility_record(renderer, view));
    TRY(karst_lighting_record(renderer, view));
    TRY(karst_compose_record(renderer, view));
    return karst_deliver_depths(renderer, view);
}

karst_result karst_passes_record(karst_renderer *renderer) {
    for (uint32_t i = 0; i < renderer->lenses.count; i++) {
        TRY(prepare_view(renderer, i));
    }
    TRY(karst_compose_prepare(renderer));
    TRY(karst_deliver_prepare(renderer));
    TRY(record_shared(renderer));
    for (uint32_t i = 0; i < renderer->lenses.count; i++) {
        TRY(record_view(renderer, &renderer->views[i]));
    }
    TRY(karst_compose_overlay(renderer));
    return karst_deliver_record(renderer);
}
