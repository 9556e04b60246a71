// Keeps freed blocks of one size for reuse. A general allocator can take tens of microseconds over
// a small block after large ones have been freed, which a frame cannot spare. One thread at a time.
#ifndef KARST_BASE_RECYCLER_H
#define KARST_BASE_RECYCLER_H

#include "base/heap.h"

enum { RECYCLER_MOST_BLOCKS = 1024 };

// Set `heap` and `block_size`, which is at least that of a pointer, and zero the rest.
typedef struct karst_recycler {
    karst_heap *heap;
    size_t block_size;
    void *first; // Each block starts with the address of the next.
    size_t count;
} karst_recycler;

// NULL if memory ran out.
static inline void *recycler_take(karst_recycler *recycler) {
    void *block = recycler->first;
    if (!block) {
        return karst_allocate(recycler->heap, recycler->block_size);
    }
    recycler->first = *(void **)block;
    recycler->count--;
    return block;
}

// NULL is allowed.
static inline void recycler_give_back(karst_recycler *recycler, void *block) {
    if (!block || recycler->count == RECYCLER_MOST_BLOCKS) {
        karst_release(recycler->heap, block, recycler->block_size);
        return;
    }
    *(void **)block = recycler->first;
    recycler->first = block;
    recycler->count++;
}

static inline void recycler_release(karst_recycler *recycler) {
    while (recycler->first) {
        karst_release(recycler->heap, recycler_take(recycler), recycler->block_size);
    }
}

#endif
