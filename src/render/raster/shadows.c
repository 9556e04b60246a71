// Light that needs no mirror: the sun's shadow maps, the share of the sky that the eye sees, and
// ambient occlusion. Where there is a mirror, the maps hold only the game's own meshes.
//
// Cascades are squares around the first eye that move by whole texels, so their shadows neither
// crawl nor depend on where it looks. The nearest is drawn in every frame, and the others in turn.
#include "base/error.h"
#include "render/projection.h"
#include "render/renderer.h"

#include <raster_occlusion_comp.h>
#include <raster_sky_comp.h>
#include <raster_sun_comp.h>

#include <math.h>

#define SKY_REACH_METRES 60
#define SKY_TANGENT 1.5F // Of the half angle of the upward view.

enum { NEAR_CASCADES = 2 };

static const float RADII[KARST_MAX_SHADOW_CASCADES] = {128, 640, 3200, 16000}; // In voxels.

_Static_assert(sizeof(sun_arguments) <= GPU_ARGUMENT_BYTES, "they fit");

typedef struct sun_axes {
    vec3 across, up, sun;
} sun_axes;

static sun_axes axes_of(vec3 sun) {
    float level = hypotf(sun.x, sun.z);
    vec3 across = level > 1e-3F ? (vec3){sun.z / level, 0, -sun.x / level} : (vec3){1, 0, 0};
    vec3 up = {sun.y * across.z, sun.z * across.x - sun.x * across.z, -sun.y * across.x};
    return (sun_axes){across, up, sun};
}

static double along(vec3 axis, karst_point point) {
    return (axis.x * (double)point.x + axis.y * (double)point.y + axis.z * (double)point.z) /
           KARST_FIXED_ONE;
}

static sun_point in_sun_axes(const sun_axes *axes, karst_point point) {
    return (sun_point){along(axes->across, point), -along(axes->up, point),
                       along(axes->sun, point)};
}

static cascade_place place_of(const raster_shadows *shadows, uint32_t cascade, sun_point eye) {
    sun_point centre = shadows->centres[cascade];
    return (cascade_place){
        {(float)(centre.x - eye.x), (float)(centre.y - eye.y), (float)(centre.z - eye.z)},
        RADII[cascade]};
}

// `source` is as in cull_arguments.
static karst_result draw_depths(karst_renderer *renderer, const raster_lens *clip, vec3 source,
                                uint32_t size, gpu_sides sides) {
    bool has_ground = !has_mirror(renderer);
    if (has_ground) {
        uint32_t stage = sides == SIDES_BOTH ? CULL_TWO_SIDED : CULL_CASTERS;
        TRY(karst_lists_cull(renderer, (cull_arguments){*clip, source, .stage = stage}));
    }
    TRY(karst_gpu_begin_pass(renderer->gpu, &(gpu_pass){.width = size, .height = size}));
    if (has_ground) {
        karst_lists_draw(renderer, clip, LIST_STEADY, (gpu_style){.sides = sides});
    }
    karst_raster_draw_guests(renderer, clip, sides, false);
    return karst_gpu_end_pass(renderer->gpu);
}

static uint64_t map_bytes(uint32_t size) {
    return (uint64_t)size * size * sizeof(float);
}

static karst_result draw_cascade(karst_renderer *renderer, uint32_t cascade) {
    raster_shadows *shadows = &renderer->raster.shadows;
    sun_axes axes = axes_of(shadows->sun);
    sun_point eye = in_sun_axes(&axes, renderer->views[0].lens.eye);
    double texel = 2.0 * RADII[cascade] / shadows->size;
    shadows->centres[cascade] =
        (sun_point){round(eye.x / texel) * texel, round(eye.y / texel) * texel, eye.z};
    cascade_place place = place_of(shadows, cascade, eye);
    raster_lens clip = {
        {vec3_scale(axes.across, 1 / place.radius), -place.centre.x / place.radius},
        {vec3_scale(axes.up, -1 / place.radius), -place.centre.y / place.radius},
        {vec3_scale(axes.sun, 0.5F / SUN_REACH), 0.5F},
        {.offset = 1},
    };
    // The faces that look away from the sun are few, and cast the same shadows. But where a cave's
    // roof is rough, light leaks past them by a texel, which only the rock's far side stops.
    gpu_sides sides = cascade < NEAR_CASCADES ? SIDES_BOTH : SIDES_BACK;
    TRY(draw_depths(renderer, &clip, vec3_scale(axes.sun, -1), shadows->size, sides));
    karst_gpu_copy_depth(renderer->gpu, shadows->maps.buffer, cascade * map_bytes(shadows->size));
    return KARST_OK;
}

static uint32_t cascades_wanted(const karst_renderer *renderer) {
    uint32_t count = renderer->desc.daylight > 0 ? renderer->desc.shadow_cascades : 0;
    if (has_mirror(renderer)) {
        return karst_raster_has_guests(renderer) ? MIN(count, NEAR_CASCADES) : 0;
    }
    return count;
}

karst_result karst_shadows_record_shared(karst_renderer *renderer) {
    raster_shadows *shadows = &renderer->raster.shadows;
    const frame_constants *frame = &renderer->views[0].frame;
    uint32_t count = cascades_wanted(renderer), size = renderer->desc.shadow_size;
    bool are_kept = frame->number > 0 && count == shadows->count && size == shadows->size &&
                    frame->sun.x == shadows->sun.x && frame->sun.y == shadows->sun.y &&
                    frame->sun.z == shadows->sun.z;
    shadows->count = 0;
    shadows->size = size;
    shadows->sun = frame->sun;
    shadows->turn++;
    if (count == 0) {
        return KARST_OK;
    }
    TRY(karst_gpu_provide(renderer->gpu, &shadows->maps, count * map_bytes(size),
                          "the shadow maps"));
    for (uint32_t i = 0; i < count; i++) {
        bool is_due = !are_kept || i == 0 || i == 1 + shadows->turn % MAX(count - 1, 1);
        TRY(is_due ? draw_cascade(renderer, i) : KARST_OK);
    }
    shadows->count = count;
    karst_gpu_mark(renderer->gpu, PASS_SHADOW_MAPS);
    return KARST_OK;
}

karst_result karst_shadows_record_sky(karst_renderer *renderer, const render_view *view) {
    gpu_room *sky = &renderer->raster.shadows.sky;
    TRY(karst_gpu_provide(renderer->gpu, sky, map_bytes(SKY_MAP_SIZE), "the view of the sky"));
    raster_lens clip = karst_perspective((vec3){0, 1, 0}, (vec3){SKY_TANGENT, 0, 0},
                                         (vec3){0, 0, -SKY_TANGENT}, (vec2){0});
    clip.z.normal.y = -RASTER_NEAR * view->frame.voxel_metres / SKY_REACH_METRES; // A far plane.
    TRY(draw_depths(renderer, &clip, (vec3){0}, SKY_MAP_SIZE, SIDES_FRONT));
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

karst_result karst_shadows_record(karst_renderer *renderer, const render_view *view) {
    const raster_shadows *shadows = &renderer->raster.shadows;
    const frame_constants *frame = &view->frame;
    if (shadows->count > 0 || !has_mirror(renderer)) {
        sun_axes axes = axes_of(shadows->sun);
        sun_arguments arguments = {.across = axes.across,
                                   .size = shadows->size,
                                   .up = axes.up,
                                   .count = shadows->count,
                                   .maps = shadows->maps.address};
        for (uint32_t i = 0; i < shadows->count; i++) {
            arguments.cascades[i] = place_of(shadows, i, in_sun_axes(&axes, view->lens.eye));
        }
        TRY(karst_gpu_run(renderer->gpu,
                          &(gpu_dispatch){SHADER(raster_sun), ARGUMENTS(arguments),
                                          .constants[3] = has_mirror(renderer),
                                          OVER_PIXELS(frame->width, frame->height)}));
        karst_gpu_mark(renderer->gpu, PASS_RAYS);
    }
    return frame->light.occlusion ? record_occlusion(renderer, frame) : KARST_OK;
}
