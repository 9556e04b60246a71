// Loading and unloading on request.
#include "world/world.h"

#include "base/error.h"
#include "edit/stencil.h"

#include <string.h>

karst_result karst_world_check_region(const karst_world *world, karst_box box) {
    if (box.min.x > box.max.x || box.min.y > box.max.y || box.min.z > box.max.z) {
        return FAIL(KARST_ERROR_ARGUMENT, "the region " BOX_FORMAT " ends before it starts",
                    BOX_ARGUMENTS(box));
    }
    if (!box_covers(box_everywhere(), box)) {
        return FAIL(KARST_ERROR_LIMIT,
                    "the region " BOX_FORMAT " is past the coordinate limit of ±%d voxels",
                    BOX_ARGUMENTS(box), KARST_COORDINATE_LIMIT);
    }
    if (box_volume(store_chunks_in(&world->store, box)) > KARST_MAX_REGION_CHUNKS ||
        box_volume(box) == UINT64_MAX) {
        return FAIL(KARST_ERROR_LIMIT, "the region " BOX_FORMAT " is past the limit of %d chunks",
                    BOX_ARGUMENTS(box), KARST_MAX_REGION_CHUNKS);
    }
    return KARST_OK;
}

// Claims the `added` keys that follow the list's end, and loads them.
static karst_result claim_added(karst_world *world, karst_claims *claims, size_t added,
                                const karst_progress *progress) {
    if (added == 0) {
        return KARST_OK;
    }
    const karst_chunk_key *keys = claims->items + claims->count;
    TRY(karst_residency_claim(&world->residency, keys, added));
    claims->count += added;
    TRY(karst_streamer_make_room(world->streamer));
    return karst_residency_load(&world->residency, keys, added, progress);
}

// Claims the chunks of a box of voxels; with a stencil, only those that it touches.
static karst_result claim_box(karst_world *world, karst_claims *claims, karst_box box,
                              const karst_stencil *stencil, const karst_progress *progress) {
    karst_box chunks = store_chunks_in(&world->store, box);
    TRY(ARRAY_RESERVE(&world->heap, claims, claims->count + (size_t)box_volume(chunks)));
    size_t added = 0;
    FOR_EACH_IN_BOX (at, chunks) {
        if (!stencil || stencil_touches_chunk(stencil, at)) {
            claims->items[claims->count + added++] = chunk_key(at, 0);
        }
    }
    return claim_added(world, claims, added, progress);
}

karst_result karst_world_claim(karst_world *world, karst_claims *claims,
                               const karst_chunk_key *keys, size_t count) {
    TRY(ARRAY_RESERVE(&world->heap, claims, claims->count + count));
    if (count != 0) {
        memcpy(claims->items + claims->count, keys, count * sizeof *keys);
    }
    return claim_added(world, claims, count, NULL);
}

karst_result karst_world_claim_box(karst_world *world, karst_claims *claims, karst_box box) {
    return claim_box(world, claims, box, NULL, NULL);
}

karst_result karst_world_claim_shape(karst_world *world, karst_claims *claims, const karst_op *op) {
    karst_op footprint = karst_op_footprint(op, world->store.is_smooth);
    karst_stencil stencil;
    karst_stencil_init(&stencil, &footprint, SIMD_NONE);
    return claim_box(world, claims, stencil.bounds, &stencil, NULL);
}

karst_result karst_world_cast_loading(karst_world *world, karst_claims *claims, karst_caster cast,
                                      const karst_ray *ray, karst_hit *hit) {
    TRY(cast(world, ray, hit));
    while (hit->outcome == KARST_RAY_UNLOADED) {
        if (!box_holds(box_everywhere(), hit->voxel)) {
            return FAIL(KARST_ERROR_LIMIT, "the ray runs past the coordinate limits");
        }
        TRY(karst_world_claim_box(world, claims, box_cube(hit->voxel, 1)));
        TRY(cast(world, ray, hit));
    }
    return KARST_OK;
}

static void give_up(karst_world *world, karst_claims *claims, bool pin) {
    if (claims->count != 0) {
        karst_residency_unclaim(&world->residency, claims->items, claims->count, pin);
    }
    ARRAY_RELEASE(&world->heap, claims);
}

void karst_world_unclaim(karst_world *world, karst_claims *claims) {
    give_up(world, claims, false);
}

karst_result karst_world_load(karst_world *world, karst_box box, const karst_progress *progress) {
    REQUIRE(world);
    TRY(karst_world_check_region(world, box));
    karst_claims claims = {0};
    karst_result result = claim_box(world, &claims, box, NULL, progress);
    give_up(world, &claims, result == KARST_OK || result == KARST_ERROR_FORMAT);
    return result;
}

karst_result karst_world_unload(karst_world *world, karst_box box) {
    REQUIRE(world);
    TRY(karst_world_check_region(world, box));
    karst_mutex_lock(&world->store.turn);
    karst_result result =
        karst_residency_unpin(&world->residency, store_chunks_in(&world->store, box));
    karst_mutex_unlock(&world->store.turn);
    return result;
}

bool karst_world_is_loaded(karst_world *world, karst_box box) {
    if (!box_covers(box_everywhere(), box)) {
        return false;
    }
    karst_read_lock(&world->store.view);
    bool is_loaded = karst_store_holds(&world->store, box);
    karst_read_unlock(&world->store.view);
    return is_loaded;
}
