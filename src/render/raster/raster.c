// The raster stage's life, its options and its statistics.
#include "base/error.h"
#include "base/options.h"
#include "render/options.h"
#include "render/renderer.h"

#include <inttypes.h>
#include <math.h>

#define MAX_FADE_SECONDS 60

enum { MIN_SHADOW_SIZE = 64 };

_Static_assert(VIEW_WIREFRAME == KARST_DEBUG_WIREFRAME && VIEW_CHUNKS == KARST_DEBUG_CHUNKS,
               "shaders take the public values");

void karst_raster_init(karst_raster_desc *desc, size_t size) {
    karst_raster_desc defaults = {.smooth_mesher = KARST_MESHER_MARCHING_CUBES,
                                  .transitions = true,
                                  .detail_reach = karst_surface_defaults().detail_reach,
                                  .occlusion_culling = true};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static karst_result check_pool(uint64_t bytes, const char *name) {
    if (bytes < KARST_MIN_POOL_BYTES || bytes > KARST_MAX_POOL_BYTES) {
        return FAIL(KARST_ERROR_LIMIT, "`%s` is %" PRIu64 "; it must be from 1 MiB to 2 GiB", name,
                    bytes);
    }
    return KARST_OK;
}

karst_result karst_raster_read(const karst_renderer_desc *desc, karst_raster_desc *raster) {
    *raster = karst_raster_defaults();
    if (desc->raster) {
        TRY(karst_options_read(raster, sizeof *raster, desc->raster, "karst_raster_desc"));
    }
    TRY(check_pool(desc->own_mesh_bytes, "own_mesh_bytes"));
    return raster->pool_bytes == 0 ? KARST_OK : check_pool(raster->pool_bytes, "pool_bytes");
}

karst_result karst_raster_start(karst_renderer *renderer) {
    raster_shared *raster = &renderer->raster;
    const karst_gpu_info *device = karst_gpu_describe(renderer->gpu);
    raster->instances.pool_bytes = renderer->options.own_mesh_bytes;
    if (!renderer->options.raster) {
        return KARST_OK;
    }
    if (!device->draws || !device->draws_lists) {
        return FAIL(KARST_ERROR_UNSUPPORTED,
                    "the raster path needs a graphics queue, and multiDrawIndirect, "
                    "drawIndirectFirstInstance and drawIndirectCount enabled on \"%s\"",
                    device->name);
    }
    if (renderer->raster_options.counts_fragments && !device->counts) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "`counts_fragments` needs fragmentStoresAndAtomics");
    }
    return karst_ground_init(&raster->ground, &renderer->heap, renderer->gpu, renderer->world,
                             &renderer->raster_options);
}

void karst_raster_release(karst_renderer *renderer) {
    karst_ground_release(&renderer->raster.ground);
    karst_instances_release(renderer);
}

karst_result karst_raster_check(const karst_frame_desc *desc) {
    TRY(karst_check_range(desc->fade_seconds, 0, MAX_FADE_SECONDS, "fade's time in seconds"));
    TRY(karst_check_range(desc->ambient_occlusion, 0, 1, "ambient occlusion"));
    TRY(karst_check_range(desc->shadow_size, MIN_SHADOW_SIZE, KARST_MAX_SHADOW_SIZE,
                          "shadow maps' size"));
    TRY(karst_check_range(desc->shadow_cascades, 0, KARST_MAX_SHADOW_CASCADES,
                          "number of shadow cascades"));
    return karst_instances_check(desc);
}

static uint32_t fade_steps(const karst_frame_desc *desc) {
    if (desc->restart || desc->seconds >= desc->fade_seconds) {
        return FADE_STEPS;
    }
    return (uint32_t)fmaxf(roundf(FADE_STEPS * desc->seconds / desc->fade_seconds), 1);
}

karst_result karst_raster_update(karst_renderer *renderer) {
    const karst_frame_desc *desc = &renderer->desc;
    if (desc->debug_view == KARST_DEBUG_WIREFRAME &&
        !karst_gpu_describe(renderer->gpu)->draws_lines) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "the wireframe view needs fillModeNonSolid");
    }
    if (rasterises(renderer)) {
        if (desc->debug_view == KARST_DEBUG_STEPS) {
            return FAIL(KARST_ERROR_ARGUMENT, "the raster path has no steps to show");
        }
        raster_ground *ground = &renderer->raster.ground;
        TRY(desc->wait_until_current ? karst_ground_catch_up(ground) : KARST_OK);
        TRY(karst_ground_update(ground, desc->meshing_microseconds, fade_steps(desc)));
        TRY(karst_lists_prepare(renderer));
    }
    return karst_instances_upload(renderer);
}

bool karst_raster_has_guests(const karst_renderer *renderer) {
    return renderer->raster.instances.runs.count > 0;
}

void karst_raster_draw_guests(karst_renderer *renderer, const raster_lens *clip, gpu_sides sides,
                              bool lines) {
    karst_instances_draw(renderer, clip, sides, lines);
}

karst_surface *karst_renderer_surface(karst_renderer *renderer) {
    return renderer ? renderer->raster.ground.surface : NULL;
}

static karst_raster_stats measure(const karst_renderer *renderer) {
    const raster_ground *ground = &renderer->raster.ground;
    return (karst_raster_stats){
        .meshes = ground->meshes,
        .fading_meshes = ground_fading(ground),
        .refused_meshes = (uint32_t)ground->refused.count,
        .triangles = ground->triangles,
        .reserved_bytes = ground->pool.bytes,
        .used_bytes = (uint64_t)ground->pool.ranges.used * POOL_UNIT,
        .device_bytes = karst_gpu_held_bytes(renderer->gpu),
        .is_short_of_room = ground->was_short_of_room,
    };
}

static karst_result hand_back(karst_raster_stats ours, karst_raster_stats *stats) {
    karst_raster_stats theirs = {0};
    TRY(karst_options_read(&theirs, sizeof theirs, stats, "karst_raster_stats"));
    karst_options_write(stats, stats->size, &ours, sizeof ours);
    return KARST_OK;
}

karst_result karst_renderer_get_raster_stats(const karst_renderer *renderer,
                                             karst_raster_stats *stats) {
    REQUIRE(renderer);
    return hand_back(measure(renderer), stats);
}

karst_result karst_renderer_read_raster_stats(karst_renderer *renderer, karst_raster_stats *stats) {
    REQUIRE(renderer);
    uint32_t tally[TALLY_WORDS] = {0};
    if (renderer->raster.lists.buffer) {
        TRY(karst_gpu_read(renderer->gpu, renderer->raster.lists.buffer, 0, sizeof tally, tally));
    }
    karst_raster_stats ours = measure(renderer);
    ours.drawn_triangles = tally[TALLY_TRIANGLES];
    ours.shadow_triangles = tally[TALLY_TRIANGLES + 1];
    ours.fragments = tally[TALLY_FRAGMENTS];
    return hand_back(ours, stats);
}
