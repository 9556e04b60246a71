// The allocator of the mirror's GPU memory.
#include "render/pool.h"

#include "base/error.h"
#include "voxel/mask.h"

// Eight bins for each power of two.
static uint32_t bin_of(uint32_t size) {
    uint32_t shift = highest_bit(size | 8) - 3;
    return 8 * shift + (size >> shift);
}

static void put_in_bin(karst_range_pool *pool, pool_block block) {
    pool_range *ranges = pool->ranges.items;
    uint32_t bin = bin_of(ranges[block].size);
    ranges[block].free = true;
    ranges[block].previous = 0;
    ranges[block].next = pool->bins[bin];
    ranges[pool->bins[bin]].previous = block;
    pool->bins[bin] = block;
    mask_set(&pool->filled_bins, bin);
}

static void take_from_bin(karst_range_pool *pool, pool_block block) {
    pool_range *ranges = pool->ranges.items;
    pool_range *range = &ranges[block];
    uint32_t bin = bin_of(range->size);
    range->free = false;
    ranges[range->next].previous = range->previous;
    *(range->previous ? &ranges[range->previous].next : &pool->bins[bin]) = range->next;
    if (!pool->bins[bin]) {
        mask_clear(&pool->filled_bins, bin);
    }
}

karst_result karst_pool_init(karst_range_pool *pool, karst_heap *heap, uint32_t offset,
                             uint32_t size) {
    *pool = (karst_range_pool){.heap = heap};
    TRY(ARRAY_RESERVE(heap, &pool->ranges, 2));
    pool->ranges.items[0] = (pool_range){0};
    pool->ranges.items[1] = (pool_range){.offset = offset, .size = size};
    pool->ranges.count = 2;
    put_in_bin(pool, 1);
    return KARST_OK;
}

void karst_pool_release(karst_range_pool *pool) {
    ARRAY_RELEASE(pool->heap, &pool->ranges);
}

// Frees all of a block past `size`. There is room for one more record.
static void trim(karst_range_pool *pool, pool_block block, uint32_t size) {
    pool_range *ranges = pool->ranges.items;
    pool_block rest = pool->spare;
    if (rest) {
        pool->spare = ranges[rest].next;
    } else {
        rest = (pool_block)pool->ranges.count++;
    }
    ranges[rest] = (pool_range){.offset = ranges[block].offset + size,
                                .size = ranges[block].size - size,
                                .below = block,
                                .above = ranges[block].above};
    ranges[ranges[block].above].below = rest;
    ranges[block].above = rest;
    ranges[block].size = size;
    put_in_bin(pool, rest);
}

// All ranges in the bins above a size's own are large enough. In its own, only the first is tried.
static pool_block find_room(const karst_range_pool *pool, uint32_t size) {
    uint32_t bin = bin_of(size);
    if (pool_range_of(pool, pool->bins[bin])->size < size) {
        bin = mask_next(&pool->filled_bins, bin + 1);
    }
    return bin < POOL_BINS ? pool->bins[bin] : 0;
}

karst_result karst_pool_take(karst_range_pool *pool, uint32_t size, pool_block *block) {
    TRY(ARRAY_RESERVE(pool->heap, &pool->ranges, pool->ranges.count + 1));
    *block = find_room(pool, size);
    if (*block) {
        take_from_bin(pool, *block);
        if (pool_range_of(pool, *block)->size > size) {
            trim(pool, *block, size);
        }
        pool->used += size;
    }
    return KARST_OK;
}

// Joins the range above a block to it. Neither is in a bin.
static void swallow_above(karst_range_pool *pool, pool_block block) {
    pool_range *ranges = pool->ranges.items;
    pool_block above = ranges[block].above;
    ranges[block].size += ranges[above].size;
    ranges[block].above = ranges[above].above;
    ranges[ranges[above].above].below = block;
    ranges[above].next = pool->spare;
    pool->spare = above;
}

void karst_pool_give_back(karst_range_pool *pool, pool_block block) {
    if (!block) {
        return;
    }
    const pool_range *ranges = pool->ranges.items;
    pool->used -= ranges[block].size;
    if (ranges[ranges[block].above].free) {
        take_from_bin(pool, ranges[block].above);
        swallow_above(pool, block);
    }
    if (ranges[ranges[block].below].free) {
        block = ranges[block].below;
        take_from_bin(pool, block);
        swallow_above(pool, block);
    }
    put_in_bin(pool, block);
}
