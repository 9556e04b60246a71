// Hands out ranges of the mirror's GPU memory in constant time. It is a two-level segregated fit
// (Masmano, Ripoll, Crespo and Real): free ranges wait in bins by size, and merge with their
// neighbours. Offsets and sizes are in whatever unit the caller likes.
#ifndef KARST_RENDER_POOL_H
#define KARST_RENDER_POOL_H

#include "base/heap.h"

#include <karst/voxel.h>

enum { POOL_BINS = 256 };

// Names a range; 0 names none.
typedef uint32_t pool_block;

typedef struct pool_range {
    uint32_t offset, size;
    pool_block below, above;   // Its neighbours in memory.
    pool_block previous, next; // Its neighbours in a bin, or among the spare records.
    bool free;
} pool_range;

typedef struct karst_range_pool {
    karst_heap *heap;
    ARRAY(pool_range) ranges; // The first is a dummy, so that links to none need no test.
    pool_block spare;
    pool_block bins[POOL_BINS];
    karst_mask filled_bins;
    uint32_t used;
} karst_range_pool;

// Starts with one free range, which is not empty. Release the pool whether or not this works.
karst_result karst_pool_init(karst_range_pool *pool, karst_heap *heap, uint32_t offset,
                             uint32_t size);
void karst_pool_release(karst_range_pool *pool);

// Gives a block, or 0 if there is no room. It fails only if the CPU's memory runs out.
karst_result karst_pool_take(karst_range_pool *pool, uint32_t size, pool_block *block);

// 0 is allowed.
void karst_pool_give_back(karst_range_pool *pool, pool_block block);

static inline const pool_range *pool_range_of(const karst_range_pool *pool, pool_block block) {
    return &pool->ranges.items[block];
}

#endif
