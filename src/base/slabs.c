// Many small blocks, cut from a few large ones.
#include "base/slabs.h"

karst_result karst_slabs_start_next(karst_heap *heap, karst_slabs *slabs) {
    if (slabs->used == slabs->list.count) {
        TRY(ARRAY_RESERVE(heap, &slabs->list, slabs->used + 1));
        uint8_t *slab = karst_allocate(heap, slabs->slab_size);
        if (!slab) {
            return FAIL_MEMORY();
        }
        slabs->list.items[slabs->list.count++] = slab;
    }
    slabs->used++;
    slabs->left = slabs->slab_size;
    return KARST_OK;
}

void karst_slabs_clear(karst_heap *heap, karst_slabs *slabs, size_t kept) {
    while (slabs->list.count > kept) {
        karst_release(heap, slabs->list.items[--slabs->list.count], slabs->slab_size);
    }
    if (kept == 0) {
        ARRAY_RELEASE(heap, &slabs->list);
    }
    slabs->used = slabs->left = 0;
}
