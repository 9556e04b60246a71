// Following the mesh cache: its events, and which of its swaps fade.
#include "render/raster/ground.h"

#include "base/clock.h"
#include "base/error.h"
#include "surface/cache.h"
#include "world/world.h"

enum {
    QUAD_INDEX_BYTES = 6 * sizeof(uint32_t) * DRAW_QUADS,
    BLOCKY_POOL_BYTES = 176 << 20,
    SMOOTH_POOL_BYTES = 384 << 20,
    ROUND_MICROSECONDS = 4000,
    PATIENCE_SECONDS = 30, // For any progress at all while catching up.
};

#define TIGHT_SHARE 0.9 // Of the pool, from which the streamer shrinks the radii.

static karst_result create_surface(raster_ground *ground, const karst_raster_desc *desc) {
    if (desc->smooth_mesher < KARST_MESHER_MARCHING_CUBES ||
        desc->smooth_mesher > KARST_MESHER_DUAL_CONTOURING) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no smooth mesher %d", (int)desc->smooth_mesher);
    }
    karst_surface_desc surface = karst_surface_defaults();
    surface.packed_quads = !karst_world_is_smooth(ground->world);
    surface.mesher = surface.packed_quads ? KARST_MESHER_GREEDY : desc->smooth_mesher;
    surface.opaque_cutouts = surface.tight_bounds = true;
    surface.block_size = int3_splat(KARST_CHUNK_SIZE);
    surface.transitions = desc->transitions;
    surface.detail_bar = surface.packed_quads ? 0 : desc->detail_bar;
    surface.detail_reach = desc->detail_reach;
    TRY(karst_surface_create(ground->world, &surface, &ground->surface));
    karst_streamer_attach(ground->world->streamer, &ground->consumer);
    consumer_report(&ground->consumer, UINT64_MAX, 0, 0);
    return KARST_OK;
}

karst_result karst_ground_init(raster_ground *ground, karst_heap *heap, karst_gpu *gpu,
                               karst_world *world, const karst_raster_desc *desc) {
    *ground = (raster_ground){.heap = heap, .gpu = gpu, .world = world, .clock = FADE_STEPS};
    uint64_t usual_bytes = karst_world_is_smooth(world) ? SMOOTH_POOL_BYTES : BLOCKY_POOL_BYTES;
    TRY(karst_mesh_pool_init(&ground->pool, gpu, heap,
                             desc->pool_bytes != 0 ? desc->pool_bytes : usual_bytes,
                             QUAD_INDEX_BYTES, "the pool of meshes"));
    TRY(karst_slots_reserve(ground));
    return create_surface(ground, desc);
}

void karst_ground_release(raster_ground *ground) {
    if (ground->surface) {
        karst_streamer_detach(ground->world->streamer, &ground->consumer);
        karst_surface_destroy(ground->surface);
    }
    if (ground->heap) {
        ARRAY_RELEASE(ground->heap, &ground->slots);
        ARRAY_RELEASE(ground->heap, &ground->spare);
        ARRAY_RELEASE(ground->heap, &ground->stirred);
        ARRAY_RELEASE(ground->heap, &ground->refused);
        ARRAY_RELEASE(ground->heap, &ground->fades);
        ARRAY_RELEASE(ground->heap, &ground->swapped);
        karst_mesh_pool_release(&ground->pool, ground->gpu);
    }
}

static void swap_slot(raster_ground *ground, uintptr_t user, slot_state state) {
    uint32_t index = (uint32_t)user - 1;
    ground_slot *slot = &ground->slots.items[index];
    slot->state = state;
    slot->mesh = state == SLOT_LEAVING ? NULL : slot->mesh;
    ground->swapped.items[ground->swapped.count++] = index;
}

// A change of level takes meshes from one level and gives them to another, and fades. What else
// touches full detail is an edit or a first mesh, which the player should see at once.
static void end_swap(raster_ground *ground) {
    uint32_t shown = ground->shown_levels, removed = ground->removed_levels;
    bool changes_level = (shown & ~removed) != 0 && (removed & ~shown) != 0;
    karst_slots_swap(ground, changes_level || ((shown | removed) & 1) == 0);
    ground->shown_levels = ground->removed_levels = 0;
}

// A mesh with new seams takes a new slot, so that the old ones last as long as its old neighbours.
static karst_result take_event(raster_ground *ground, karst_surface_event event) {
    karst_surface_mesh *mesh = event.mesh;
    uint32_t level = mesh->transition == KARST_FACE_NONE ? 1U << mesh->chunk.level : 0;
    ground->shown_levels |= event.kind == KARST_SURFACE_SHOW ? level : 0;
    ground->removed_levels |= event.kind == KARST_SURFACE_REMOVE ? level : 0;
    karst_result result = KARST_OK;
    if (event.kind == KARST_SURFACE_REMOVE || event.kind == KARST_SURFACE_RESEAM) {
        swap_slot(ground, mesh->user, SLOT_LEAVING);
    }
    if (event.kind == KARST_SURFACE_PREPARE || event.kind == KARST_SURFACE_RESEAM) {
        result = karst_slot_open(ground, mesh);
    }
    if (event.kind == KARST_SURFACE_SHOW || event.kind == KARST_SURFACE_RESEAM) {
        swap_slot(ground, mesh->user, SLOT_SHOWN);
    }
    if (event.kind != KARST_SURFACE_PREPARE && !ground->surface->handover.is_under_way) {
        end_swap(ground);
    }
    return result;
}

static karst_result take_events(raster_ground *ground, uint32_t microseconds) {
    TRY(karst_surface_update(ground->surface, microseconds));
    TRY(karst_slots_reserve(ground));
    for (karst_surface_event event; karst_surface_poll(ground->surface, &event);) {
        TRY(take_event(ground, event));
        TRY(karst_slots_reserve(ground));
    }
    return KARST_OK;
}

static karst_result restore(raster_ground *ground) {
    static const uint32_t corners[] = {0, 1, 2, 2, 1, 3};
    void *staged = NULL;
    TRY(karst_gpu_upload(ground->gpu, ground->pool.buffer, 0, QUAD_INDEX_BYTES, &staged));
    for (uint32_t i = 0; i < 6 * DRAW_QUADS; i++) {
        ((uint32_t *)staged)[i] = i / 6 * 4 + corners[i % 6];
    }
    return karst_slots_restore(ground);
}

static bool report_room(raster_ground *ground) {
    uint64_t needed = (uint64_t)ground->pool.ranges.used * POOL_UNIT + ground->refused_bytes;
    uint64_t room = ground->pool.bytes - QUAD_INDEX_BYTES;
    bool is_tight = ground->refused.count > 0 || (double)needed > TIGHT_SHARE * (double)room;
    // The free room may lie in pieces that are too small.
    consumer_report(&ground->consumer, UINT64_MAX,
                    ground->refused.count > 0 ? MAX(needed, room) : needed, room);
    return is_tight;
}

karst_result karst_ground_update(raster_ground *ground, uint32_t microseconds, uint32_t steps) {
    TRY(ground->is_sound ? KARST_OK : restore(ground));
    ground->is_sound = false;
    TRY(take_events(ground, microseconds));
    // A full pool has no room to spare for what is fading out.
    TRY(karst_slots_tend(ground, ground->refused.count > 0 ? FADE_STEPS : steps));
    ground->is_sound = true;
    ground->was_short_of_room |= report_room(ground);
    return KARST_OK;
}

static void nap(void) {
    karst_mutex lock;
    karst_condition never;
    karst_mutex_init(&lock);
    karst_condition_init(&never);
    karst_mutex_lock(&lock);
    karst_condition_wait_for(&never, &lock, 1);
    karst_mutex_unlock(&lock);
    karst_condition_destroy(&never);
    karst_mutex_destroy(&lock);
}

// `progress` is a sum that moves whenever anything is made or swapped.
static karst_result take_round(raster_ground *ground, uint64_t *progress, bool *is_settled,
                               bool *is_full) {
    // A chunk that cannot be made is the game's to hear of, and leaves a gap.
    karst_result streamed = karst_world_update(ground->world, ROUND_MICROSECONDS);
    TRY(streamed == KARST_ERROR_MEMORY ? streamed : KARST_OK);
    TRY(karst_ground_update(ground, ROUND_MICROSECONDS, 0));
    karst_stream_stats stream = {.size = sizeof stream};
    karst_surface_stats surface = {.size = sizeof surface};
    TRY(karst_world_get_stream_stats(ground->world, &stream));
    TRY(karst_surface_get_stats(ground->surface, &surface));
    *progress = stream.made_chunks + surface.meshed_cells + ground->surface->handover.swaps;
    *is_settled = stream.is_settled && surface.is_settled;
    *is_full = stream.pressure >= 1;
    return KARST_OK;
}

karst_result karst_ground_catch_up(raster_ground *ground) {
    uint64_t last_progress = UINT64_MAX, moved_at = 0;
    // What the cache finds in one round it asks of the streamer, which answers in the next.
    for (int calm_rounds = 0; calm_rounds < 2;) {
        uint64_t progress = 0;
        bool is_settled = false, is_full = false;
        TRY(take_round(ground, &progress, &is_settled, &is_full));
        calm_rounds = is_settled && progress == last_progress ? calm_rounds + 1 : 0;
        if (progress != last_progress) {
            last_progress = progress;
            moved_at = karst_clock_now();
        } else if ((karst_clock_now() - moved_at) / 1000000000 >=
                   (is_full ? 1 : PATIENCE_SECONDS)) {
            break;
        } else if (!is_settled && !karst_jobs_run_one(ground->world->jobs)) {
            nap();
        }
    }
    return KARST_OK;
}
