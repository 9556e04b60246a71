// Shattering a prefab: each voxel goes with the nearest of some that are picked as seeds.
#include "base/hash.h"
#include "edit/canvas.h"
#include "physics/rods.h"

#include <karst/debris.h>

typedef struct shattering {
    const karst_prefab *prefab;
    karst_heap heap;
    karst_rods rods;
    karst_int3 seeds[KARST_MAX_SHARDS]; // Measured as the rods are.
    ARRAY(karst_canvas) canvases;       // One for each seed.
} shattering;

// One from each of as many equal runs of the voxels, so that no two are the same.
static size_t pick_seeds(shattering *work, size_t most) {
    const karst_rod *rod = work->rods.items;
    uint64_t total = 0, passed = 0;
    for (size_t i = 0; i < work->rods.count; i++) {
        total += (uint64_t)(rod[i].to - rod[i].from);
    }
    const size_t count = (size_t)MIN(most, total);
    for (size_t i = 0; i < count; i++) {
        uint64_t rank = i * total / count + hash_pair(i, total, 0) % (total / count);
        for (; passed + (uint64_t)(rod->to - rod->from) <= rank; rod++) {
            passed += (uint64_t)(rod->to - rod->from);
        }
        work->seeds[i] = (karst_int3){rod->from + (int32_t)(rank - passed), rod->y, rod->z};
    }
    return count;
}

static karst_canvas *nearest_canvas(const shattering *work, karst_int3 at) {
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < work->canvases.count; i++) {
        karst_int3 way = int3_subtract(at, work->seeds[i]);
        int64_t square = way.x * way.x + way.y * way.y + way.z * way.z;
        least = MIN(least, square * KARST_MAX_SHARDS + (int64_t)i);
    }
    return &work->canvases.items[least % KARST_MAX_SHARDS];
}

static karst_result draw_shards(shattering *work, size_t most) {
    TRY(karst_rods_read(work->prefab, &work->heap, &work->rods));
    const size_t count = pick_seeds(work, most);
    TRY(ARRAY_RESERVE(&work->heap, &work->canvases, count));
    while (work->canvases.count < count) {
        karst_canvas_init(&work->canvases.items[work->canvases.count++], &work->heap, SIZE_MAX);
    }
    const karst_int3 corner = karst_prefab_solid_bounds(work->prefab).min;
    for (size_t i = 0; i < work->rods.count; i++) {
        karst_rod rod = work->rods.items[i];
        for (karst_int3 at = {rod.from, rod.y, rod.z}; at.x < rod.to; at.x++) {
            karst_int3 voxel = int3_add(corner, at);
            TRY(karst_canvas_put(nearest_canvas(work, at), voxel,
                                 karst_prefab_get(work->prefab, voxel)));
        }
    }
    return KARST_OK;
}

karst_result karst_prefab_shatter(const karst_prefab *prefab, karst_prefab **shards,
                                  size_t capacity, size_t *count) {
    REQUIRE(count);
    *count = 0;
    REQUIRE(prefab);
    REQUIRE(shards);
    if (capacity == 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "there must be room for at least one shard");
    }
    shattering work = {.prefab = prefab};
    karst_heap_init(&work.heap, &prefab->heap.allocator);
    karst_result result = draw_shards(&work, MIN(capacity, KARST_MAX_SHARDS));
    for (size_t i = 0; i < work.canvases.count; i++) {
        if (result == KARST_OK) {
            result = karst_canvas_copy(&work.canvases.items[i], prefab, &shards[i]);
            *count += result == KARST_OK;
        }
        karst_canvas_release(&work.canvases.items[i]);
    }
    while (result != KARST_OK && *count > 0) {
        karst_prefab_release(shards[--*count]);
    }
    ARRAY_RELEASE(&work.heap, &work.rods);
    ARRAY_RELEASE(&work.heap, &work.canvases);
    return result;
}
