// Which chunks have contours, and which of those are out of date.
#include "base/error.h"
#include "render/mirror.h"
#include "voxel/mip.h"

#include <string.h>

void karst_contours_drop(karst_mirror *mirror) {
    karst_contours *contours = &mirror->contours;
    karst_map_release(&contours->chunks);
    ARRAY_RELEASE(mirror->heap, &contours->slabs);
    ARRAY_RELEASE(mirror->heap, &contours->turns);
    ARRAY_RELEASE(mirror->heap, &contours->jobs);
    *contours = (karst_contours){
        .job_room = contours->job_room, .tasks = contours->tasks, .spares = contours->spares};
    karst_map_init(&contours->chunks, mirror->heap, sizeof(contour_chunk));
}

static void switch_off(karst_mirror *mirror) {
    karst_contours *contours = &mirror->contours;
    for (size_t i = 0; i < contours->chunks.count; i++) {
        const contour_chunk *chunk = map_value_at(&contours->chunks, i);
        karst_pool_give_back(&mirror->pool, chunk->slots);
    }
    for (size_t i = 0; i < contours->slabs.count; i++) {
        karst_pool_give_back(&mirror->pool, contours->slabs.items[i]);
    }
    karst_pool_give_back(&mirror->pool, contours->windows);
    karst_contours_drop(mirror);
    mirror->full = false;
}

karst_result karst_contours_switch(karst_mirror *mirror, bool on) {
    karst_contours *contours = &mirror->contours;
    if (!on && contours->windows) {
        switch_off(mirror);
    }
    if (!on || contours->windows) {
        return KARST_OK;
    }
    TRY(karst_pool_take(&mirror->pool, mirror->window_entries, &contours->windows));
    if (contours->windows) {
        karst_gpu_barrier(mirror->gpu);
        karst_gpu_copy(mirror->gpu, mirror->buffer, 0,
                       (uint64_t)drawn_entries(contours, &mirror->pool) * ENTRY_BYTES,
                       (uint64_t)mirror->window_entries * ENTRY_BYTES);
        karst_gpu_barrier(mirror->gpu);
    }
    return KARST_OK;
}

uint32_t karst_contours_distance(const karst_contours *contours, karst_chunk_key key) {
    const contour_reach *reach = &contours->reach[key.level];
    int64_t nearest = UINT32_MAX;
    for (uint32_t i = 0; i < reach->count; i++) {
        karst_int3 offset = int3_subtract(chunk_key_place(key), reach->centres[i]);
        int64_t x = 2 * offset.x + 1, y = 2 * offset.y + 1, z = 2 * offset.z + 1;
        nearest = MIN(nearest, x * x + y * y + z * z);
    }
    return (uint32_t)nearest;
}

static bool is_near(const karst_contours *contours, karst_chunk_key key) {
    return key.level < CONTOUR_LEVELS &&
           box_holds(contours->reach[key.level].box, chunk_key_place(key));
}

static bool is_in_reach(const karst_contours *contours, karst_chunk_key key) {
    uint32_t across = 2 * (uint32_t)contours->reach[key.level].radius;
    return karst_contours_distance(contours, key) <= across * (across + 1);
}

// Whether a brick with bytes lies in an octant that no finer chunk covers.
static bool shows_detail(const mirror_node *node) {
    bool is_mixed = !chunk_is_uniform(node->chunk);
    if (node->finer == 0 || node->finer == ENTRY_FINER) {
        return is_mixed && node->finer == 0;
    }
    for (uint32_t brick = 0; is_mixed && brick < CHUNK_BRICKS; brick++) {
        if ((node->chunk->slots[brick] & SLOT_MIXED) &&
            !(node->finer >> octant_of(int3_shift_down(place_at(brick), 2)) & 1)) {
            return true;
        }
    }
    return false;
}

bool karst_contours_want(const karst_mirror *mirror, karst_chunk_key key) {
    const mirror_node *node = is_in_reach(&mirror->contours, key) ? mirror_find(mirror, key) : NULL;
    return node && node->mirrored && (node->finer == 0 || shows_detail(node));
}

bool karst_contours_may_have_surface(const karst_mirror *mirror, karst_chunk_key key) {
    const karst_chunk *own = mirror_find(mirror, key)->chunk;
    if (!chunk_is_uniform(own)) {
        return true;
    }
    karst_box around = box_grow(box_cube(chunk_key_place(key), 1), 1);
    FOR_EACH_IN_BOX (at, around) {
        const mirror_node *node = mirror_find(mirror, chunk_key(at, key.level));
        if (node && node->mirrored &&
            (chunk_is_uniform(node->chunk) ? node->chunk->slots[0] != own->slots[0]
                                           : shows_detail(node))) {
            return true;
        }
    }
    return false;
}

static void make_wait(karst_contours *contours, contour_chunk *chunk) {
    contours->waiting += !chunk->waiting;
    chunk->waiting = true;
}

static karst_result add_if_wanted(karst_mirror *mirror, karst_chunk_key key) {
    karst_contours *contours = &mirror->contours;
    if (!karst_contours_want(mirror, key)) {
        return KARST_OK;
    }
    size_t count = contours->chunks.count;
    contour_chunk *chunk = karst_map_put(&contours->chunks, &key);
    if (!chunk) {
        return FAIL_MEMORY();
    }
    if (contours->chunks.count > count) {
        make_wait(contours, chunk);
    }
    return KARST_OK;
}

karst_result karst_contours_unlink(karst_mirror *mirror, karst_chunk_key key) {
    if (!is_near(&mirror->contours, key)) {
        return KARST_OK;
    }
    contour_chunk *chunk = karst_map_find(&mirror->contours.chunks, &key);
    if (!chunk) {
        return add_if_wanted(mirror, key);
    }
    make_wait(&mirror->contours, chunk);
    return KARST_OK;
}

karst_result karst_contours_touch(karst_mirror *mirror, karst_chunk_key key, karst_box bricks,
                                  bool edited) {
    if (!is_near(&mirror->contours, key)) {
        return KARST_OK;
    }
    karst_box felt = box_grow(bricks, 1);
    karst_box offsets = box_coarsen(felt, CHUNK_SHIFT - BRICK_SHIFT);
    FOR_EACH_IN_BOX (offset, offsets) {
        karst_chunk_key neighbour = chunk_key(int3_add(chunk_key_place(key), offset), key.level);
        contour_chunk *chunk = karst_map_find(&mirror->contours.chunks, &neighbour);
        if (chunk) {
            karst_box part = box_intersection(box_from(felt, int3_scale(offset, 8)), ALL_BRICKS);
            chunk->stale = box_union(chunk->stale, part);
            chunk->edited = chunk->edited || edited;
            TRY(chunk->waiting ? KARST_OK : karst_mirror_rewrite_entry(mirror, neighbour));
        }
    }
    return KARST_OK;
}

static contour_reach reach_around(const karst_int3 *eyes, uint32_t count, int32_t radius,
                                  int level) {
    contour_reach reach = {.count = count, .radius = radius};
    for (uint32_t i = 0; i < count; i++) {
        karst_int3 halves = int3_shift_down(eyes[i], CHUNK_SHIFT + level - 1);
        reach.centres[i] = int3_shift_down(int3_add(halves, int3_splat(1)), 1);
        reach.box = box_union(reach.box, box_grow(box_cube(reach.centres[i], 0), radius + 1));
    }
    return reach;
}

// Chunks that have fallen out of reach wait too, for the job that retires them.
static karst_result move_reach(karst_mirror *mirror, int level) {
    karst_contours *contours = &mirror->contours;
    for (size_t i = 0; i < contours->chunks.count; i++) {
        karst_chunk_key key = *(const karst_chunk_key *)map_key_at(&contours->chunks, i);
        if (key.level == level && !is_in_reach(contours, key)) {
            make_wait(contours, map_value_at(&contours->chunks, i));
        }
    }
    const contour_reach *reach = &contours->reach[level];
    for (uint32_t i = 0; i < reach->count && mirror->level_chunks[level] > 0; i++) {
        karst_box box = box_grow(box_cube(reach->centres[i], 0), reach->radius);
        FOR_EACH_IN_BOX (at, box) {
            TRY(add_if_wanted(mirror, chunk_key(at, level)));
        }
    }
    return KARST_OK;
}

karst_result karst_contours_follow(karst_mirror *mirror, const karst_int3 *eyes, uint32_t count,
                                   int32_t radius) {
    // Coarse levels reach less far, so that they cost nothing where streaming keeps their cells
    // small.
    for (int level = 0; level < CONTOUR_LEVELS; level++) {
        contour_reach reach = reach_around(eyes, count, MAX(radius - (level > 0), 1), level);
        if (memcmp(&reach, &mirror->contours.reach[level], sizeof reach) != 0) {
            mirror->contours.reach[level] = reach;
            TRY(move_reach(mirror, level));
        }
    }
    return KARST_OK;
}
