// Finding pools: wells join into strips along x, and strips into pools.
#include "sim/liquid/pools.h"

#include "base/error.h"
#include "base/sets.h"

void karst_pools_release(karst_pools *pools) {
    karst_heap *heap = wells_heap(pools->wells);
    ARRAY_RELEASE(heap, &pools->list);
    ARRAY_RELEASE(heap, &pools->strips);
    ARRAY_RELEASE(heap, &pools->strip_of);
    ARRAY_RELEASE(heap, &pools->follows);
    ARRAY_RELEASE(heap, &pools->claimants[0]);
    ARRAY_RELEASE(heap, &pools->claimants[1]);
    ARRAY_RELEASE(heap, &pools->ranks);
}

// Each strip starts as a pool of its own.
static karst_result find_strips(karst_pools *pools) {
    const karst_wells *wells = pools->wells;
    uint8_t *follows = memset(pools->follows.items, 0, wells->count);
    for (size_t i = 0; i < wells->sides_along_x; i++) {
        karst_sides sides = wells->sides.items[i];
        if (sides.b == sides.a + 1) {
            wells->loops->touch(&wells->heights, sides, follows + sides.b);
        }
    }
    pools->strips.count = 0;
    for (uint32_t first = 0, end; first < wells->count; first = end) {
        end = first + 1;
        if (wells->heights.bed[first] == NO_BED) {
            continue;
        }
        end = (uint32_t)next_byte(follows, end, MIN(wells->count, first + MAX_RANGE), 0);
        uint32_t index = (uint32_t)pools->strips.count;
        karst_int3 at = well_place(wells, first);
        TRY(ARRAY_APPEND(wells_heap(wells), &pools->strips,
                         (karst_strip){{first, end - first}, at.x, at.z, index, NO_STRIP}));
        for (uint32_t *strip = pools->strip_of.items + first; strip < pools->strip_of.items + end;
             strip++) {
            *strip = index;
        }
    }
    return KARST_OK;
}

// Leaves each strip's `pool` at a strip of its pool that does not come after it.
static void join_strips(karst_pools *pools, karst_sides sides) {
    const karst_wells *wells = pools->wells;
    const uint32_t *strip_of = pools->strip_of.items;
    karst_strip *strips = pools->strips.items;
    uint8_t touches[MAX_RANGE];
    wells->loops->touch(&wells->heights, sides, touches);
    for (size_t i = 0; (i = next_byte(touches, i, sides.count, 1)) < sides.count;) {
        uint32_t a = strip_of[sides.a + i], b = strip_of[sides.b + i];
        sets_unite(SETS_OF(strips, pool), a, b);
        // Until one of the two strips ends, there is nothing more to learn.
        i = MIN(strips[a].wells.first + strips[a].wells.count - sides.a,
                strips[b].wells.first + strips[b].wells.count - sides.b);
        i = MIN(i, sides.count);
    }
}

static karst_result gather(karst_pools *pools) {
    const karst_wells *wells = pools->wells;
    karst_strip *strips = pools->strips.items;
    pools->list.count = 0;
    for (uint32_t i = 0; i < pools->strips.count; i++) {
        karst_strip *strip = &strips[i];
        if (strip->pool == i) {
            TRY(ARRAY_RESERVE(wells_heap(wells), &pools->list, pools->list.count + 1));
            strip->pool = (uint32_t)pools->list.count;
            pools->list.items[pools->list.count++] =
                (karst_pool){.first = NO_STRIP,
                             .surfaces = {0, INT32_MAX, INT32_MIN},
                             .west = strip->x,
                             .east = strip->x,
                             .north = strip->z};
        } else {
            strip->pool = strips[strip->pool].pool;
        }
        karst_pool *pool = &pools->list.items[strip->pool];
        strip->next = pool->first;
        pool->first = i;
        pool->count += strip->wells.count;
        pool->west = MIN(pool->west, strip->x);
        pool->east = MAX(pool->east, strip->x + (int32_t)strip->wells.count - 1);
        pool->south = strip->z;
        wells->loops->survey(&wells->heights, strip->wells, &pool->surfaces);
    }
    return KARST_OK;
}

static void mark_frontier(karst_pools *pools, const karst_tower *tower) {
    for (uint32_t z = 0; z < 8; z++) {
        karst_well_span row = wells_in_row(pools->wells, tower, z);
        for (uint32_t well = row.first; well < row.first + row.count; well++) {
            if (pools->wells->heights.bed[well] != NO_BED) {
                pool_of(pools, well)->is_frontier = true;
            }
        }
    }
}

karst_result karst_pools_find(karst_pools *pools) {
    const karst_wells *wells = pools->wells;
    TRY(ARRAY_RESERVE(wells_heap(wells), &pools->strip_of, wells->count));
    TRY(ARRAY_RESERVE(wells_heap(wells), &pools->follows, wells->count));
    TRY(find_strips(pools));
    for (size_t i = 0; i < wells->sides.count; i++) {
        join_strips(pools, wells->sides.items[i]);
    }
    TRY(gather(pools));
    for (size_t i = 0; i < wells->towers->list.count; i++) {
        if (wells->towers->list.items[i].is_frontier) {
            mark_frontier(pools, &wells->towers->list.items[i]);
        }
    }
    return KARST_OK;
}
