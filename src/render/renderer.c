// The renderer's life, and the order of a frame.
#include "render/renderer.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/options.h"
#include "render/options.h"
#include "world/world.h"

#include <inttypes.h>
#include <stddef.h>
#include <string.h>

void karst_renderer_init(karst_renderer_desc *desc, size_t size) {
    karst_renderer_desc defaults = {
        .mirror_radius = 31, .upload_microseconds = 500, .own_mesh_bytes = 32 << 20};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static karst_result read_desc(const karst_renderer_desc *theirs, karst_renderer_desc *desc) {
    karst_renderer_init(desc, sizeof *desc);
    TRY(options_read_if_given(desc, sizeof *desc, theirs, "karst_renderer_desc"));
    if (desc->mirror_radius < 1 || desc->mirror_radius > KARST_MAX_MIRROR_RADIUS) {
        return FAIL(KARST_ERROR_LIMIT, "the mirror's radius is %u chunks; it must be from 1 to %d",
                    desc->mirror_radius, KARST_MAX_MIRROR_RADIUS);
    }
    if (desc->mirror_bytes > KARST_MAX_MIRROR_BYTES) {
        return FAIL(KARST_ERROR_LIMIT, "a mirror of %" PRIu64 " bytes is past the limit of 2 GiB",
                    desc->mirror_bytes);
    }
    return KARST_OK;
}

static void leave_world(karst_renderer *renderer) {
    if (!renderer->world) {
        return;
    }
    karst_gpu_start_afresh(renderer->gpu);
    karst_streamer_detach(renderer->world->streamer, &renderer->consumer);
    karst_raster_release(renderer);
    karst_lighting_release(renderer);
    karst_mirror_release(&renderer->mirror);
    karst_ghost_release(&renderer->ghost);
    karst_bins_release(&renderer->compose.bins, &renderer->heap);
    size_t kept = offsetof(karst_renderer, world);
    memset((uint8_t *)renderer + kept, 0, sizeof *renderer - kept);
}

static karst_result enter_world(karst_renderer *renderer) {
    karst_store *store = &renderer->world->store;
    TRY(karst_raster_start(renderer));
    if (rasterises(renderer) && !renderer->raster_options.mirror) {
        return karst_mirror_init_bare(&renderer->mirror, &renderer->heap, store, renderer->gpu);
    }
    return karst_mirror_init(&renderer->mirror, &renderer->heap, store, renderer->gpu,
                             &renderer->options);
}

karst_result karst_renderer_set_world(karst_renderer *renderer, karst_world *world) {
    REQUIRE(renderer);
    REQUIRE(world);
    leave_world(renderer);
    renderer->world = world;
    // Lavapipe does most of its compiling as a program first runs, and 22.3 often misses its
    // shader cache in a batch of several parts.
    bool is_software = karst_gpu_describe(renderer->gpu)->software;
    karst_gpu_set_helpers(renderer->gpu, is_software ? 0 : karst_jobs_workers(world->jobs));
    karst_streamer_attach(world->streamer, &renderer->consumer);
    karst_result result = enter_world(renderer);
    if (result != KARST_OK) {
        leave_world(renderer);
    }
    return result;
}

karst_result karst_renderer_create(karst_world *world, const karst_renderer_desc *desc,
                                   karst_renderer **renderer) {
    REQUIRE(renderer);
    *renderer = NULL;
    REQUIRE(world);
    karst_renderer_desc whole;
    TRY(read_desc(desc, &whole));
    karst_raster_desc raster;
    TRY(karst_raster_read(&whole, &raster));
    void *owner = NULL;
    TRY(karst_heap_create_owner(&world->heap.allocator, sizeof **renderer, &owner));
    karst_renderer *made = owner;
    made->options = whole;
    made->raster_options = raster;
    karst_gpu_desc device = {whole.device, whole.validate, whole.window, whole.vulkan};
    karst_result result = karst_gpu_create(&made->heap, device, &made->gpu);
    result = result == KARST_OK ? karst_renderer_set_world(made, world) : result;
    if (result != KARST_OK) {
        karst_renderer_destroy(made);
        return result;
    }
    *renderer = made;
    return KARST_OK;
}

void karst_renderer_destroy(karst_renderer *renderer) {
    if (!renderer) {
        return;
    }
    leave_world(renderer);
    karst_gpu_destroy(renderer->gpu);
    karst_heap_destroy_owner(renderer, sizeof *renderer);
}

const char *karst_renderer_device_name(const karst_renderer *renderer) {
    return renderer ? karst_gpu_describe(renderer->gpu)->name : "";
}

bool karst_renderer_is_software(const karst_renderer *renderer) {
    return renderer && karst_gpu_describe(renderer->gpu)->software;
}

bool karst_renderer_is_integrated(const karst_renderer *renderer) {
    return renderer && karst_gpu_describe(renderer->gpu)->integrated;
}

// As the eye passes the middle of a chunk, the contours and the light samples move on. That takes
// about as long as a frame's uploads, so those give way, though never twice running.
static uint64_t upload_deadline(karst_renderer *renderer, karst_int3 eye) {
    karst_int3 middle = int3_add(eye, int3_splat(KARST_CHUNK_SIZE / 2));
    karst_int3 corner = int3_shift_down(middle, CHUNK_SHIFT);
    renderer->gave_way = renderer->drawn_views > 0 && !renderer->gave_way &&
                         !int3_equal(corner, renderer->nearest_corner);
    renderer->nearest_corner = corner;
    uint64_t microseconds = renderer->gave_way ? 0 : renderer->options.upload_microseconds;
    return renderer->desc.wait_until_current ? NO_DEADLINE
                                             : karst_clock_now() + microseconds * 1000;
}

static karst_result record(karst_renderer *renderer) {
    TRY(karst_raster_update(renderer));
    karst_int3 eye = lens_voxel(renderer->lenses.items);
    TRY(karst_mirror_update(&renderer->mirror, eye, upload_deadline(renderer, eye)));
    karst_mirror_report(&renderer->mirror, &renderer->consumer);
    return frame_pixels(renderer) > 0 ? karst_passes_record(renderer) : KARST_OK;
}

karst_result karst_render(karst_renderer *renderer, const karst_frame_desc *desc) {
    REQUIRE(renderer);
    TRY(renderer_check_world(renderer));
    karst_frame_desc whole;
    lens_list lenses;
    TRY(karst_frame_read(desc, karst_gpu_describe(renderer->gpu)->presents, &whole, &lenses));
    TRY(karst_bins_fill(&renderer->compose.bins, &renderer->heap, whole.overlay, whole.width,
                        whole.height));
    TRY(karst_gpu_begin(renderer->gpu));
    renderer->desc = whole;
    renderer->lenses = lenses;
    // What was recorded before a failure still runs, since the mirror counts on its uploads.
    karst_result recorded = record(renderer);
    karst_result submitted = karst_gpu_submit(renderer->gpu);
    if (recorded != KARST_OK || submitted != KARST_OK) {
        renderer->drawn_views = 0;
        bool has_run = submitted == KARST_OK && !karst_gpu_has_lost_batch(renderer->gpu);
        renderer->mirror.sound &= has_run;
        renderer->raster.ground.is_sound &= has_run;
        return submitted != KARST_OK ? submitted : recorded;
    }
    renderer->drawn_views = frame_pixels(renderer) > 0 ? lenses.count : 0;
    return karst_gpu_present(renderer->gpu);
}

karst_result karst_renderer_wait(karst_renderer *renderer) {
    REQUIRE(renderer);
    return karst_gpu_wait(renderer->gpu);
}

double karst_renderer_pass_ms(karst_renderer *renderer, const char *name) {
    for (uint32_t pass = 0; renderer && name && pass < PASS_COUNT; pass++) {
        if (strcmp(name, karst_pass_name(pass)) == 0) {
            return karst_gpu_span_ms(renderer->gpu, pass);
        }
    }
    return 0;
}

karst_result karst_renderer_get_mirror_stats(const karst_renderer *renderer,
                                             karst_mirror_stats *stats) {
    REQUIRE(renderer);
    karst_mirror_stats ours = {0};
    TRY(karst_options_read(&ours, sizeof ours, stats, "karst_mirror_stats"));
    ours = karst_mirror_measure(&renderer->mirror);
    karst_options_write(stats, stats->size, &ours, sizeof ours);
    return KARST_OK;
}
