// Drawing a view. Triangles leave only a few words in each pixel, and a compute pass makes those
// into surfaces, so what is drawn over costs little.
//
// Occlusion culling takes two passes. The first draws what the last frame saw. Its depths then
// decide which other meshes the second draws, so nothing ever appears a frame late.
#include "base/error.h"
#include "render/projection.h"
#include "render/renderer.h"
#include "world/world.h"

#include <raster_pyramid_comp.h>
#include <raster_resolve_comp.h>

enum { WAY_OUT_WORDS = 0x3, WAY_IN_WORDS = 0xC };

raster_lens karst_perspective(vec3 forward, vec3 across, vec3 down, vec2 lean) {
    return (raster_lens){.x.normal = clip_row(across, 1, forward, lean.x),
                         .y.normal = clip_row(down, 1, forward, lean.y),
                         .z.offset = RASTER_NEAR,
                         .w.normal = forward};
}

// With the jitter.
static raster_lens lens_of(const frame_constants *frame) {
    vec2 half = {0.5F * (float)frame->width, 0.5F * (float)frame->height};
    return karst_perspective(frame->forward, vector_scale(frame->right, half.x),
                             vector_scale(frame->up, -half.y),
                             (vec2){frame->centre.x / half.x - 1, frame->centre.y / half.y - 1});
}

static void draw_opaque(karst_renderer *renderer, const raster_lens *clip, bool with_guests,
                        bool lines) {
    gpu_style style = {.constants[CONSTANT_GROWS] = !lines, .lines = lines};
    style.constants[CONSTANT_COUNTS] = renderer->raster_options.counts_fragments && !lines;
    if (with_guests) {
        karst_raster_draw_guests(renderer, clip, SIDES_BOTH, lines);
    }
    if (rasterises(renderer)) {
        karst_lists_draw(renderer, clip, LIST_STEADY, style);
        karst_lists_draw(renderer, clip, LIST_FADING, style);
    }
}

// `nth` is 0 for the first pass, and 1 for one that adds to it.
static karst_result record_opaque(karst_renderer *renderer, const render_view *view,
                                  const raster_lens *clip, uint32_t nth) {
    gpu_pass pass = {view->frame.width, view->frame.height, .has_colour = true,
                     .keeps_colour = nth > 0, .keeps_depth = nth > 0};
    TRY(karst_gpu_begin_pass(renderer->gpu, &pass));
    draw_opaque(renderer, clip, nth == 0, false);
    if (renderer->desc.debug_view == KARST_DEBUG_WIREFRAME) {
        draw_opaque(renderer, clip, nth == 0, true);
    }
    TRY(karst_gpu_end_pass(renderer->gpu));
    karst_gpu_mark(renderer->gpu, PASS_HIT);
    return KARST_OK;
}

// The depths pass through the room of the fragments, which is free until the second pass has ended.
static karst_result build_pyramid(karst_renderer *renderer, const frame_constants *frame) {
    const raster_shared *raster = &renderer->raster;
    karst_gpu_copy_depth(renderer->gpu, raster->fragments.buffer, 0);
    for (uint32_t level = 0; level < PYRAMID_LEVELS; level++) {
        pyramid_arguments arguments = {raster->fragments.address, raster->pyramid.address, level,
                                       0};
        uint32_t tile = 1U << PYRAMID_SHIFT(level);
        TRY(karst_gpu_run(
            renderer->gpu,
            &(gpu_dispatch){SHADER(raster_pyramid), ARGUMENTS(arguments),
                            OVER_PIXELS(groups(frame->width, tile), groups(frame->height, tile))}));
    }
    return KARST_OK;
}

static karst_result cull(karst_renderer *renderer, const render_view *view, const raster_lens *clip,
                         uint32_t stage) {
    TRY(stage == CULL_THE_REST ? build_pyramid(renderer, &view->frame) : KARST_OK);
    TRY(karst_lists_cull(renderer, (cull_arguments){*clip, .seen = view->raster.seen.address,
                                                    .pyramid = renderer->raster.pyramid.address,
                                                    .stage = stage}));
    karst_gpu_mark(renderer->gpu, PASS_CULL);
    return KARST_OK;
}

static karst_result record_world(karst_renderer *renderer, render_view *view,
                                 const raster_lens *clip) {
    raster_shared *raster = &renderer->raster;
    if (!renderer->raster_options.occlusion_culling) {
        TRY(cull(renderer, view, clip, CULL_ALL));
        return record_opaque(renderer, view, clip, 0);
    }
    uint32_t tile = 1U << PYRAMID_SHIFT(0);
    uint64_t tiles =
        (uint64_t)groups(view->frame.full_width, tile) * groups(view->frame.full_height, tile);
    TRY(karst_gpu_provide(renderer->gpu, &raster->pyramid, PYRAMID_LEVELS * tiles * sizeof(float),
                          "the pyramid of depths"));
    TRY(karst_gpu_provide(renderer->gpu, &view->raster.seen,
                          raster->ground.slots.capacity * sizeof(uint32_t), "the meshes in view"));
    TRY(cull(renderer, view, clip, CULL_LIKELY));
    TRY(record_opaque(renderer, view, clip, 0));
    TRY(cull(renderer, view, clip, CULL_THE_REST));
    return record_opaque(renderer, view, clip, 1);
}

// The nearest way out of translucent voxels is drawn first, and then the nearest way in before it.
// Each pixel's pair waits in the G-buffer until its texel takes its place.
static karst_result record_clear(karst_renderer *renderer, const render_view *view,
                                 const raster_lens *clip) {
    karst_gpu *gpu = renderer->gpu;
    TRY(karst_gpu_begin_pass(gpu, &(gpu_pass){view->frame.width, view->frame.height,
                                              .has_colour = true, .keeps_depth = true}));
    gpu_style way_out = {.constants = {[CONSTANT_GROWS] = true, [CONSTANT_CLEAR] = CLEAR_WAY_OUT},
                         .sides = SIDES_BACK,
                         .kept_words = WAY_IN_WORDS};
    gpu_style way_in = {.constants = {[CONSTANT_GROWS] = true, [CONSTANT_CLEAR] = CLEAR_WAY_IN},
                        .kept_words = WAY_OUT_WORDS};
    karst_lists_draw(renderer, clip, LIST_CLEAR, way_out);
    karst_lists_draw(renderer, clip, LIST_CLEAR, way_in);
    TRY(karst_gpu_end_pass(gpu));
    karst_gpu_copy_colour(gpu, view->texels[0].buffer, 0);
    return KARST_OK;
}

// Hold the view lock.
static karst_brick brick_at(const karst_store *store, karst_int3 voxel) {
    const karst_chunk *chunk = store_find(store, chunk_key(int3_shift_down(voxel, CHUNK_SHIFT), 0));
    return chunk ? chunk_brick(chunk, place_index(int3_shift_down(voxel, BRICK_SHIFT)))
                 : brick_uniform(KARST_AIR);
}

// The translucent material that the eye is in, or air.
static karst_material medium_of(karst_store *store, const frame_constants *frame) {
    karst_int3 voxel = int3_add(frame->eye_voxel, frame->origin);
    karst_int3 above = {voxel.x, voxel.y + 1, voxel.z};
    karst_read_lock(&store->view);
    karst_brick brick = brick_at(store, voxel);
    karst_material material = brick_get(brick, place_index(voxel));
    const karst_material_desc *desc = &material_entry(&store->materials, material)->desc;
    const uint8_t *fills = karst_brick_channel(brick, KARST_CHANNEL_LIQUID);
    bool is_over_it = desc->flags & KARST_MATERIAL_LIQUID && fills &&
                      frame->eye_fraction.y * UINT8_MAX > (float)fills[place_index(voxel)] &&
                      brick_get(brick_at(store, above), place_index(above)) != material;
    bool is_clear = desc->opacity == KARST_TRANSLUCENT;
    karst_read_unlock(&store->view);
    return is_clear && !is_over_it ? material : KARST_AIR;
}

static karst_result resolve(karst_renderer *renderer, const frame_constants *frame) {
    karst_box bounds = renderer->world->store.bounds;
    bool has_layers = renderer->visibility.translucent;
    resolve_arguments arguments = {
        .fragments = renderer->raster.fragments.address,
        .background = bounds.max.x < KARST_COORDINATE_LIMIT ? OUTCOME_MISSED : OUTCOME_UNLOADED,
        .debug_view = renderer->desc.debug_view,
    };
    if (has_layers && rasterises(renderer)) {
        arguments.medium = medium_of(&renderer->world->store, frame);
    }
    return karst_gpu_run(
        renderer->gpu,
        &(gpu_dispatch){SHADER(raster_resolve), ARGUMENTS(arguments),
                        .constants = {false, false, has_layers, !rasterises(renderer),
                                      frame->look.tile_count > 0},
                        OVER_PIXELS(frame->width, frame->height)});
}

karst_result karst_raster_record(karst_renderer *renderer, render_view *view) {
    if (!rasterises(renderer) && !karst_raster_has_guests(renderer)) {
        return KARST_OK;
    }
    karst_gpu *gpu = renderer->gpu;
    gpu_room *fragments = &renderer->raster.fragments;
    raster_lens clip = lens_of(&view->frame);
    TRY(karst_gpu_provide(gpu, fragments, view_pixels(view) * GPU_COLOUR_BYTES, "the fragments"));
    TRY(rasterises(renderer) ? record_world(renderer, view, &clip)
                             : record_opaque(renderer, view, &clip, 0));
    karst_gpu_copy_colour(gpu, fragments->buffer, 0);
    if (rasterises(renderer) && renderer->visibility.translucent) {
        TRY(record_clear(renderer, view, &clip));
    }
    karst_gpu_mark(gpu, PASS_HIT);
    TRY(resolve(renderer, &view->frame));
    karst_gpu_mark(gpu, PASS_SURFACE);
    return KARST_OK;
}
