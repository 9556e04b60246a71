// The order of the lighting's passes, and the images that they fill for a view.
#include "base/error.h"
#include "base/options.h"
#include "render/renderer.h"

#include <anchor_comp.h>
#include <dust_comp.h>
#include <filter_comp.h>
#include <gather_comp.h>
#include <recall_comp.h>
#include <reference_comp.h>
#include <shade_comp.h>
#include <shadow_comp.h>
#include <sky_comp.h>
#include <source_comp.h>

enum { SPAN_WIDTH = SPAN_GROUPS * GROUP_WIDTH, SPAN_TEXELS = SPAN_WIDTH * GROUP_HEIGHT };

// The workgroups that find no texel left end at once.
#define OVER_DUE_TEXELS(light)                                                                     \
    .groups = {(light)->spans_across, groups((light)->height, GROUP_HEIGHT),                       \
               SPAN_TEXELS / DUE_LANES}

#define OVER_TILES(width, height, across)                                                          \
    .groups = {groups(width, (across)*LIGHT_TILE), groups(height, LIGHT_TILE)}

const char *karst_lighting_name(karst_lighting lighting) {
    static const char *const names[] = {"full", "plain", "reference"};
    return (uint32_t)lighting < COUNT_OF(names) ? names[lighting] : NULL;
}

// A software device takes seconds to compile the full lighting, so a game's first frame is plain.
static karst_lighting choose_mode(const karst_renderer *renderer) {
    bool hurries = karst_gpu_describe(renderer->gpu)->software && !renderer->lighting.has_drawn &&
                   !renderer->desc.wait_until_current;
    return hurries || !has_mirror(renderer) ? KARST_LIGHTING_PLAIN : renderer->desc.lighting;
}

static karst_result prepare_shared(karst_renderer *renderer, const frame_constants *frame) {
    lighting_shared *shared = &renderer->lighting;
    karst_lighting mode = choose_mode(renderer);
    karst_stir_advance(&shared->stir, frame, frame->number == 0 || mode != shared->mode);
    shared->mode = mode;
    shared->has_drawn = true;
    karst_stir_add(&shared->stir, renderer->mirror.news.edited);
    renderer->mirror.news.edited = (karst_box){0};
    if (mode == KARST_LIGHTING_PLAIN) {
        return KARST_OK;
    }
    TRY(karst_emitters_prepare(renderer, frame));
    TRY(karst_lights_upload(renderer));
    return mode == KARST_LIGHTING_FULL ? karst_probes_prepare(renderer) : KARST_OK;
}

static karst_result prepare_filtering(karst_renderer *renderer, render_view *view) {
    lighting_view *own = &view->lighting;
    light_constants *light = &view->frame.light;
    uint32_t scale = renderer->desc.light_scale;
    light->shift = scale / 2;
    light->width = groups(view->frame.width, scale);
    light->height = groups(view->frame.height, scale);
    light->spans_across = groups(light->width, SPAN_WIDTH);
    light->last_interval = own->last.interval;
    light->has_history = light->has_history && light->shift == own->last.shift;

    swap_rooms(own->histories);
    swap_rooms(own->slow);
    karst_gpu *gpu = renderer->gpu;
    uint32_t width = groups(view->frame.full_width, scale);
    uint32_t height = groups(view->frame.full_height, scale);
    uint64_t texels = (uint64_t)width * height;
    uint64_t spans = (uint64_t)groups(width, SPAN_WIDTH) * groups(height, GROUP_HEIGHT);
    TRY(karst_gpu_provide(gpu, &own->due, spans * SPAN_TEXELS / 8, "the light image"));
    for (int i = 0; i < 2; i++) {
        TRY(karst_gpu_provide(gpu, &own->histories[i], texels * LIGHT_TEXEL_BYTES,
                              "the light's history"));
        TRY(karst_gpu_provide(gpu, &own->slow[i], texels * SLOW_LIGHT_BYTES,
                              "the light's history"));
        TRY(karst_gpu_provide(gpu, &own->images[i], texels * LIGHT_TEXEL_BYTES, "the light image"));
    }
    light->slow = own->slow[0].address;
    light->last_slow = own->slow[1].address;
    light->due = own->due.address;
    light->samples = own->images[1].address;
    light->history = own->histories[0].address;
    light->last_history = own->histories[1].address;
    light->unfiltered = own->images[0].address;
    light->filtered = own->images[renderer->desc.filter_passes % 2].address;
    karst_probes_describe(renderer, &view->frame);
    return KARST_OK;
}

static bool is_same_vector(vec3 a, vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static bool has_moved(const frame_constants *frame) {
    const previous_constants *last = &frame->previous;
    return !is_same_vector(last->eye, (vec3){0}) ||
           !is_same_vector(last->forward, frame->forward) ||
           !is_same_vector(last->right, frame->right) || !is_same_vector(last->up, frame->up);
}

static karst_result prepare_reference(karst_renderer *renderer, render_view *view) {
    light_constants *light = &view->frame.light;
    light->has_history =
        light->has_history && !renderer->lighting.stir.has_changed && !has_moved(&view->frame);
    light->age = light->has_history ? view->lighting.last.age + 1 : 0;
    TRY(karst_gpu_provide(renderer->gpu, &view->lighting.images[0],
                          view_pixels(view) * LIGHT_TEXEL_BYTES, "the reference image"));
    light->filtered = view->lighting.images[0].address;
    return KARST_OK;
}

karst_result karst_lighting_prepare(karst_renderer *renderer, render_view *view) {
    const lighting_shared *shared = &renderer->lighting;
    frame_constants *frame = &view->frame;
    frame->sun = karst_sun_direction(&renderer->desc);
    TRY(view == &renderer->views[0] ? prepare_shared(renderer, frame) : KARST_OK);
    TRY(karst_gpu_provide(renderer->gpu, &view->lighting.openness, sizeof(uint32_t), "the sky"));
    TRY(karst_gpu_provide(renderer->gpu, &view->lighting.shadows,
                          view_pixels(view) * sizeof(uint32_t), "the shadows"));
    karst_gpu_clear(renderer->gpu, view->lighting.openness.buffer, 0, sizeof(uint32_t));
    frame->openness = view->lighting.openness.address;
    frame->light = (light_constants){
        .nodes = shared->emitters.nodes.address,
        .masks = shared->emitters.masks.address,
        .ledger = shared->emitters.ledger.address,
        .shadows = view->lighting.shadows.address,
        .lights = shared->lights.room.address,
        .emitter_low = int3_subtract(emitters_corner(&shared->emitters), frame->origin),
        .light_count = (uint32_t)shared->lights.last.count,
        .fog = renderer->desc.fog,
        .has_history = frame->number > 0 && shared->stir.age > 0,
        .bounces = renderer->desc.bounces,
    };
    karst_stir_describe(&shared->stir, frame);
    if (shared->mode != KARST_LIGHTING_PLAIN) {
        TRY(shared->mode == KARST_LIGHTING_FULL ? prepare_filtering(renderer, view)
                                                : prepare_reference(renderer, view));
    }
    view->lighting.last = frame->light;
    return karst_shadows_prepare(renderer, view);
}

karst_result karst_lighting_record_shared(karst_renderer *renderer) {
    if (renderer->lighting.mode != KARST_LIGHTING_PLAIN) {
        TRY(karst_emitters_record(renderer));
        karst_gpu_mark(renderer->gpu, PASS_EMITTERS);
    }
    return karst_shadows_record_shared(renderer);
}

static karst_result record_sky(karst_renderer *renderer, const render_view *view) {
    karst_gpu *gpu = renderer->gpu;
    if (view->frame.daylight > 0 && !has_mirror(renderer)) {
        TRY(karst_shadows_record_sky(renderer, view));
    } else if (view->frame.daylight > 0) {
        TRY(karst_gpu_run(gpu, &(gpu_dispatch){SHADER(sky), .constants = {WALK_CONSTANTS(renderer)},
                                               .groups = {SKY_RAYS}}));
    }
    karst_gpu_mark(gpu, PASS_SKY);
    return KARST_OK;
}

static karst_result record_shadows(karst_renderer *renderer, const frame_constants *frame,
                                   uint32_t fills_in, bool overlaps) {
    uint32_t spacing = fills_in ? 1 : SHADOW_SPACING;
    uint32_t width = groups(frame->width, spacing), height = groups(frame->height, spacing);
    return karst_gpu_run(renderer->gpu,
                         &(gpu_dispatch){SHADER(shadow), .constants = {WALK_CONSTANTS(renderer)},
                                         ARGUMENTS(fills_in), OVER_PIXELS(width, height),
                                         .overlaps = overlaps});
}

// Each kind of ray has a small program of its own. Any one of them would leave much of a large GPU
// waiting for its longest rays, so they run side by side, and the shortest start last.
static karst_result record_all_rays(karst_renderer *renderer, const frame_constants *frame) {
    karst_gpu *gpu = renderer->gpu;
    const light_constants *light = &frame->light;
    TRY(karst_gpu_run(
        gpu, &(gpu_dispatch){SHADER(recall), .overlaps = true,
                             OVER_PIXELS(light->spans_across * SPAN_WIDTH, light->height)}));
    TRY(record_shadows(renderer, frame, false, false));
    TRY(karst_probes_record(renderer, light));
    TRY(karst_gpu_run(gpu, &(gpu_dispatch){SHADER(source), .constants = {FEW_RAYS(renderer)},
                                           OVER_DUE_TEXELS(light), .overlaps = true}));
    TRY(record_shadows(renderer, frame, true, true));
    if (frame->daylight > 0 && light->fog > 0) {
        TRY(karst_gpu_run(gpu, &(gpu_dispatch){SHADER(dust), .constants = {FEW_RAYS(renderer)},
                                               OVER_PIXELS(light->width, light->height),
                                               .overlaps = true}));
    }
    return karst_gpu_run(gpu, &(gpu_dispatch){SHADER(anchor), .constants = {FEW_RAYS(renderer)},
                                              OVER_DUE_TEXELS(light)});
}

static karst_result record_rays(karst_renderer *renderer, const frame_constants *frame) {
    if (renderer->lighting.mode == KARST_LIGHTING_FULL) {
        TRY(record_all_rays(renderer, frame));
    } else {
        TRY(record_shadows(renderer, frame, false, false));
        TRY(record_shadows(renderer, frame, true, false));
    }
    karst_gpu_mark(renderer->gpu, PASS_RAYS);
    return KARST_OK;
}

static karst_result record_filtered(karst_renderer *renderer, const render_view *view) {
    karst_gpu *gpu = renderer->gpu;
    const light_constants *light = &view->frame.light;
    TRY(karst_gpu_run(gpu,
                      &(gpu_dispatch){SHADER(gather), OVER_TILES(light->width, light->height, 1)}));
    karst_gpu_mark(gpu, PASS_GATHER);
    const gpu_room *images = view->lighting.images;
    for (uint32_t i = 0; i < renderer->desc.filter_passes; i++) {
        filter_arguments pass = {.source = images[i % 2].address,
                                 .target = images[1 - i % 2].address,
                                 .stride = 1U << i};
        TRY(karst_gpu_run(gpu, &(gpu_dispatch){SHADER(filter), ARGUMENTS(pass),
                                               OVER_TILES(light->width, light->height, 2)}));
    }
    karst_gpu_mark(gpu, PASS_DENOISE);
    return KARST_OK;
}

static karst_result record_reference(karst_renderer *renderer, const frame_constants *frame) {
    TRY(karst_gpu_run(renderer->gpu,
                      &(gpu_dispatch){SHADER(reference), .constants = {FEW_RAYS(renderer)},
                                      OVER_TILES(frame->width, frame->height, 1)}));
    karst_gpu_mark(renderer->gpu, PASS_GATHER);
    return KARST_OK;
}

karst_result karst_lighting_record(karst_renderer *renderer, render_view *view) {
    const frame_constants *frame = &view->frame;
    if (frame->show_steps) {
        return KARST_OK;
    }
    TRY(record_sky(renderer, view));
    TRY(has_mirror(renderer) ? record_rays(renderer, frame) : KARST_OK);
    TRY(karst_shadows_record(renderer, view));
    uint32_t shading = SHADE_PLAIN;
    if (renderer->lighting.mode == KARST_LIGHTING_FULL) {
        shading = SHADE_FILTERED;
        TRY(record_filtered(renderer, view));
    } else if (renderer->lighting.mode == KARST_LIGHTING_REFERENCE) {
        shading = SHADE_REFERENCE;
        TRY(record_reference(renderer, frame));
    }
    TRY(karst_gpu_run(renderer->gpu, &(gpu_dispatch){SHADER(shade), ARGUMENTS(shading),
                                                     .constants = {WALK_CONSTANTS(renderer)},
                                                     OVER_PIXELS(frame->width, frame->height)}));
    karst_gpu_mark(renderer->gpu, PASS_SHADE);
    return KARST_OK;
}

void karst_lighting_release(karst_renderer *renderer) {
    ARRAY_RELEASE(&renderer->heap, &renderer->lighting.lights.last);
}

static karst_result read_count(karst_gpu *gpu, const gpu_room *room, uint32_t *count) {
    *count = 0;
    return room->buffer ? karst_gpu_read(gpu, room->buffer, 0, sizeof *count, count) : KARST_OK;
}

karst_result karst_renderer_read_light_stats(karst_renderer *renderer, karst_light_stats *stats) {
    REQUIRE(renderer);
    karst_light_stats ours = {0};
    TRY(karst_options_read(&ours, sizeof ours, stats, "karst_light_stats"));
    TRY(read_count(renderer->gpu, &renderer->lighting.emitters.ledger, &ours.samples));
    TRY(read_count(renderer->gpu, &renderer->lighting.probes.queue, &ours.probes));
    karst_options_write(stats, stats->size, &ours, sizeof ours);
    return KARST_OK;
}
