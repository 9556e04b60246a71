// Primary visibility: the contours, the beams, the rays, and then the surfaces that they met.
#include "base/error.h"
#include "render/renderer.h"

#include <beam_comp.h>
#include <hit_comp.h>
#include <surface_comp.h>

#include <math.h>

#define EVERY_SKIP (SKIP_BEAMS | ((2U << CHUNK_SHIFT) - 1))

_Static_assert(LOOK_FACE == KARST_LOOK_FACE && LOOK_TRILINEAR == KARST_LOOK_TRILINEAR &&
                   LOOK_GRADIENT == KARST_LOOK_GRADIENT && LOOK_CONTOUR == KARST_LOOK_CONTOUR,
               "shaders take the public values");

const char *karst_look_name(karst_look look) {
    static const char *const names[] = {"face", "trilinear", "gradient", "contour"};
    return (uint32_t)look < COUNT_OF(names) ? names[look] : NULL;
}

static uint32_t layer_count(const karst_renderer *renderer) {
    uint32_t most = rasterises(renderer) ? 1 : MAX_LAYERS;
    return renderer->visibility.translucent ? most : 0;
}

static karst_result provide_images(karst_renderer *renderer, render_view *view) {
    const frame_constants *frame = &view->frame;
    visibility_view *own = &view->visibility;
    uint64_t tiles =
        (uint64_t)groups(frame->full_width, TILE_SIZE) * groups(frame->full_height, TILE_SIZE);
    bool may_slope = renderer->visibility.liquids || rasterises(renderer);
    uint64_t layer_bytes = LAYER_BYTES + (may_slope ? LAYER_NORMAL_BYTES : 0);
    TRY(karst_gpu_provide(renderer->gpu, &own->beams, tiles * BEAM_BYTES, "the beams"));
    TRY(karst_gpu_provide(renderer->gpu, &own->hits, view_pixels(view) * HIT_BYTES, "the hits"));
    return karst_gpu_provide(renderer->gpu, &own->layers,
                             view_pixels(view) * layer_count(renderer) * layer_bytes,
                             "the translucent layers");
}

static bool cuts_away(const karst_renderer *renderer, const frame_constants *frame) {
    return renderer->desc.cutaway && !rasterises(renderer) &&
           (frame->eye_outside ||
            karst_mirror_is_opaque(&renderer->mirror, int3_add(frame->eye_voxel, frame->origin)));
}

karst_result karst_visibility_prepare(karst_renderer *renderer, render_view *view) {
    karst_mirror *mirror = &renderer->mirror;
    visibility_shared *shared = &renderer->visibility;
    if (shared->translucency != renderer->desc.translucency) {
        shared->translucency = renderer->desc.translucency;
        TRY(karst_contours_switch(mirror, false));
    }
    TRY(karst_contours_switch(mirror,
                              renderer->desc.look == KARST_LOOK_CONTOUR && !rasterises(renderer)));
    shared->contours = mirror->contours.windows != 0;
    shared->liquids =
        shared->translucency && !rasterises(renderer) && karst_mirror_holds(mirror, mirror->liquid);
    bool has_clear = karst_mirror_holds(mirror, mirror->translucent) ||
                     ground_has_translucent(&renderer->raster.ground);
    shared->translucent = shared->liquids || (shared->translucency && has_clear);
    TRY(provide_images(renderer, view));
    view->frame.beams = view->visibility.beams.address;
    view->frame.look = (look_constants){
        .hits = view->visibility.hits.address,
        .layers = view->visibility.layers.address,
        .atlas = shared->atlas.texels.address,
        .tile_count = shared->atlas.tile_count,
        .tile_shift = shared->atlas.tile_shift,
        .drawn_entries = drawn_entries(&mirror->contours, &mirror->pool),
        .cuts_away = cuts_away(renderer, &view->frame),
        .detail = renderer->desc.detail,
        .layer_count = layer_count(renderer),
    };
    return KARST_OK;
}

// The chunks that lie between a view's eye and where a voxel shrinks to a pixel.
static uint32_t chunks_in_sight(const lens *view) {
    double voxels = view->height / (view->top - view->bottom);
    return (uint32_t)fmin(1 + ceil(voxels / KARST_CHUNK_SIZE), KARST_MAX_CONTOUR_RADIUS);
}

static karst_result update_contours(karst_renderer *renderer) {
    karst_int3 eyes[KARST_MAX_VIEWS];
    uint32_t sight = 0;
    for (uint32_t i = 0; i < renderer->lenses.count; i++) {
        eyes[i] = lens_voxel(&renderer->lenses.items[i]);
        sight = MAX(sight, chunks_in_sight(&renderer->lenses.items[i]));
    }
    TRY(karst_contours_follow(&renderer->mirror, eyes, renderer->lenses.count,
                              (int32_t)MIN(sight, renderer->desc.contour_radius)));
    return karst_contours_build(renderer, renderer->desc.wait_until_current);
}

karst_result karst_visibility_record_shared(karst_renderer *renderer) {
    if (!renderer->visibility.contours) {
        return KARST_OK;
    }
    renderer->mirror.sound = false;
    TRY(update_contours(renderer));
    renderer->mirror.sound = true;
    karst_gpu_mark(renderer->gpu, PASS_CONTOUR);
    return KARST_OK;
}

static gpu_dispatch describe_hits(const karst_renderer *renderer, const frame_constants *frame,
                                  bool is_cut_away, bool retries) {
    bool inspecting = frame->show_steps || frame->skips != EVERY_SKIP;
    return (gpu_dispatch){
        SHADER(hit), .constants = {inspecting, DRAWN_CONSTANTS(renderer), is_cut_away, retries},
        OVER_PIXELS(frame->width, frame->height)};
}

// The eye may go into rock or come out with any frame, and a GPU must not stop to compile then.
static karst_result record_hits(karst_renderer *renderer, const frame_constants *frame,
                                bool retries) {
    if (renderer->desc.cutaway && !karst_gpu_describe(renderer->gpu)->software) {
        gpu_dispatch other = describe_hits(renderer, frame, !frame->look.cuts_away, retries);
        TRY(karst_gpu_foresee(renderer->gpu, &other));
    }
    gpu_dispatch hits = describe_hits(renderer, frame, frame->look.cuts_away, retries);
    return karst_gpu_run(renderer->gpu, &hits);
}

static karst_result record_rays(karst_renderer *renderer, const render_view *view) {
    karst_gpu *gpu = renderer->gpu;
    const frame_constants *frame = &view->frame;
    if (frame->skips & SKIP_BEAMS) {
        TRY(karst_gpu_run(
            gpu,
            &(gpu_dispatch){SHADER(beam), .constants = {false, renderer->visibility.contours},
                            .groups = {frame->tiles_across, groups(frame->height, TILE_SIZE)}}));
    }
    TRY(record_hits(renderer, frame, false));
    TRY(renderer->visibility.liquids ? record_hits(renderer, frame, true) : KARST_OK);
    karst_gpu_mark(gpu, PASS_HIT);
    TRY(karst_gpu_run(gpu,
                      &(gpu_dispatch){SHADER(surface),
                                      .constants = {WALK_CONSTANTS(renderer), renderer->desc.look,
                                                    frame->look.tile_count > 0},
                                      OVER_PIXELS(frame->width, frame->height)}));
    karst_gpu_mark(gpu, PASS_SURFACE);
    return KARST_OK;
}

karst_result karst_visibility_record(karst_renderer *renderer, render_view *view) {
    TRY(rasterises(renderer) ? KARST_OK : record_rays(renderer, view));
    return karst_raster_record(renderer, view);
}
