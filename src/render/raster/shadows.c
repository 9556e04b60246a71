// Light that needs no mirror: the shadows of the sun's maps, the share of the sky that the eye
// sees, and ambient occlusion.
#include "base/error.h"
#include "render/renderer.h"

#include <raster_occlusion_comp.h>
#include <raster_sky_comp.h>
#include <raster_sun_comp.h>

#define SKY_REACH_METRES 60
#define SKY_TANGENT 1.5F // Of the half angle of the upward view.

karst_result karst_shadows_record_sky(karst_renderer *renderer, const render_view *view) {
    gpu_room *sky = &renderer->raster.shadows.sky;
    TRY(karst_gpu_provide(renderer->gpu, sky, sizeof(float) * SKY_MAP_SIZE * SKY_MAP_SIZE,
                          "the view of the sky"));
    raster_lens clip = karst_perspective((vec3){0, 1, 0}, (vec3){SKY_TANGENT, 0, 0},
                                         (vec3){0, 0, -SKY_TANGENT}, (vec2){0});
    clip.z.normal.y = -RASTER_NEAR * view->frame.voxel_metres / SKY_REACH_METRES; // A far plane.
    TRY(karst_draw_casters(renderer, (cull_arguments){.lens = clip},
                           (gpu_pass){.width = SKY_MAP_SIZE, .height = SKY_MAP_SIZE}, SIDES_FRONT,
                           CASTERS_GROUND | CASTERS_GUESTS));
    karst_gpu_copy_depth(renderer->gpu, sky->buffer, 0);
    return karst_gpu_run(
        renderer->gpu, &(gpu_dispatch){SHADER(raster_sky), ARGUMENTS(sky->address), .groups = {1}});
}

// The other ways of lighting find how much light reaches a corner by themselves.
karst_result karst_shadows_prepare(karst_renderer *renderer, render_view *view) {
    if (!rasterises(renderer) || renderer->desc.ambient_occlusion == 0 ||
        renderer->lighting.mode != KARST_LIGHTING_PLAIN) {
        return KARST_OK;
    }
    // It is as large as the frame, so that a later view cannot move it.
    gpu_room *room = &renderer->raster.occlusion;
    TRY(karst_gpu_provide(renderer->gpu, room, frame_pixels(renderer) * sizeof(float),
                          "the ambient occlusion"));
    view->frame.light.occlusion = room->address;
    return KARST_OK;
}

// The rough image passes through the room of the fragments, which are spent by now.
static karst_result record_occlusion(karst_renderer *renderer, const frame_constants *frame) {
    occlusion_arguments arguments = {renderer->raster.fragments.address,
                                     renderer->desc.ambient_occlusion, 0};
    for (uint32_t blurs = 0; blurs < 2; blurs++) {
        TRY(karst_gpu_run(renderer->gpu,
                          &(gpu_dispatch){SHADER(raster_occlusion), ARGUMENTS(arguments),
                                          .constants[3] = blurs,
                                          OVER_PIXELS(frame->width, frame->height)}));
    }
    karst_gpu_mark(renderer->gpu, PASS_OCCLUSION);
    return KARST_OK;
}

static karst_result cast_shadows(karst_renderer *renderer, const render_view *view,
                                 bool of_guests) {
    const raster_shadows *shadows = &renderer->raster.shadows;
    sun_arguments arguments = karst_cascades_describe(
        of_guests ? &shadows->guests : &shadows->ground, shadows->size, view->lens.eye);
    TRY(karst_gpu_run(renderer->gpu,
                      &(gpu_dispatch){SHADER(raster_sun), ARGUMENTS(arguments),
                                      .constants[3] = of_guests,
                                      OVER_PIXELS(view->frame.width, view->frame.height)}));
    karst_gpu_mark(renderer->gpu, PASS_RAYS);
    return KARST_OK;
}

karst_result karst_shadows_record(karst_renderer *renderer, const render_view *view) {
    TRY(has_mirror(renderer) ? KARST_OK : cast_shadows(renderer, view, false));
    TRY(renderer->raster.shadows.guests.count > 0 ? cast_shadows(renderer, view, true) : KARST_OK);
    return view->frame.light.occlusion ? record_occlusion(renderer, &view->frame) : KARST_OK;
}
