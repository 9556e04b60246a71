// Many small blocks that never move, cut from a few large ones and given back all at once.
#ifndef KARST_BASE_SLABS_H
#define KARST_BASE_SLABS_H

#include "base/error.h"
#include "base/heap.h"

// Zero all but `slab_size` to start.
typedef struct karst_slabs {
    size_t slab_size;
    ARRAY(uint8_t *) list;
    size_t used, left; // How many have been started, and the bytes left in the last of those.
} karst_slabs;

karst_result karst_slabs_start_next(karst_heap *heap, karst_slabs *slabs);

// Forgets every block, and keeps up to `kept` slabs for the next ones.
void karst_slabs_clear(karst_heap *heap, karst_slabs *slabs, size_t kept);

// `size` is at most a slab's. Blocks lie end to end, so they are as aligned as their sizes.
static inline karst_result slabs_cut(karst_heap *heap, karst_slabs *slabs, size_t size,
                                     void **block) {
    TRY(slabs->left < size ? karst_slabs_start_next(heap, slabs) : KARST_OK);
    *block = slabs->list.items[slabs->used - 1] + (slabs->slab_size - slabs->left);
    slabs->left -= size;
    return KARST_OK;
}

#endif
