// The order in which waiting chunks go up, and who gives way when the pool is full.
//
// A chunk's ring is its distance from the eye in chunks of its own level. That follows its size on
// the screen, so all levels fill outward together, and a full pool shrinks them all alike.
#include "base/clock.h"
#include "base/error.h"
#include "render/mirror.h"

#include <stdlib.h>

enum {
    RINGS = 128,
    // The staging room that a frame leaves alone, so that it never has to wait for a second batch.
    STAGING_RESERVE = GPU_STAGING_BYTES / 2,
};

static uint32_t ring_of(const karst_mirror *mirror, karst_chunk_key key) {
    karst_int3 offset =
        int3_subtract(chunk_key_place(key), int3_shift_down(mirror->eye, key.level));
    int32_t x = abs(offset.x), y = abs(offset.y), z = abs(offset.z);
    // Within a seventh of the true length.
    int32_t length = (3 * MAX(x, MAX(y, z)) + x + y + z) / 4;
    return (uint32_t)MIN(length, RINGS - 1);
}

// Lists a map's keys from the nearest ring to the farthest, by a counting sort.
static karst_result sort_keys(karst_mirror *mirror, const karst_map *map,
                              karst_chunk_keys *sorted) {
    TRY(ARRAY_RESERVE(mirror->heap, sorted, map->count));
    size_t starts[RINGS + 1] = {0};
    for (size_t i = 0; i < map->count; i++) {
        starts[ring_of(mirror, *(const karst_chunk_key *)map_key_at(map, i)) + 1]++;
    }
    for (size_t ring = 1; ring < RINGS; ring++) {
        starts[ring] += starts[ring - 1];
    }
    for (size_t i = 0; i < map->count; i++) {
        karst_chunk_key key = *(const karst_chunk_key *)map_key_at(map, i);
        sorted->items[starts[ring_of(mirror, key)]++] = key;
    }
    sorted->count = map->count;
    return KARST_OK;
}

// Evicts the farthest chunk that has memory to give, if it lies beyond `ring`.
static karst_result evict_beyond(karst_mirror *mirror, uint32_t ring, bool *evicted) {
    karst_chunk_keys *victims = &mirror->victims;
    *evicted = false;
    if (victims->count == 0) {
        TRY(sort_keys(mirror, &mirror->nodes, victims));
        // The memory that is about to be freed may have been written earlier in this update.
        karst_gpu_barrier(mirror->gpu);
    }
    while (victims->count > 0 && !*evicted) {
        karst_chunk_key key = victims->items[victims->count - 1];
        if (ring_of(mirror, key) <= ring) {
            break;
        }
        victims->count--;
        const mirror_node *node = mirror_find(mirror, key);
        if (node && node->base) {
            TRY(karst_mirror_evict(mirror, key));
            *evicted = true;
        }
    }
    return KARST_OK;
}

static karst_result admit(karst_mirror *mirror, karst_chunk_key key) {
    bool fitted = false;
    TRY(karst_mirror_upload(mirror, key, &fitted));
    while (!fitted && !mirror->full) {
        bool evicted = false;
        TRY(evict_beyond(mirror, ring_of(mirror, key), &evicted));
        mirror->full = !evicted;
        TRY(karst_mirror_upload(mirror, key, &fitted));
    }
    return KARST_OK;
}

static bool is_out_of_budget(const karst_mirror *mirror, uint64_t deadline) {
    return deadline != NO_DEADLINE &&
           (karst_gpu_upload_room(mirror->gpu) < STAGING_RESERVE || karst_clock_now() > deadline);
}

karst_result karst_mirror_work_off_backlog(karst_mirror *mirror, uint64_t deadline) {
    if (mirror->full) {
        return KARST_OK;
    }
    TRY(sort_keys(mirror, &mirror->waiting, &mirror->queue));
    mirror->victims.count = 0;
    // The first always goes, so that a frame with no time to spare still makes progress.
    for (size_t i = 0; i < mirror->queue.count; i++) {
        TRY(admit(mirror, mirror->queue.items[i]));
        if (mirror->full || is_out_of_budget(mirror, deadline)) {
            break;
        }
    }
    return KARST_OK;
}
