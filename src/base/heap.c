// Allocation through the caller's allocator, with a count of the bytes that are held.
#include "base/heap.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static void *system_allocate(void *user, size_t size) {
    (void)user;
    return malloc(size);
}

static void system_release(void *user, void *block, size_t size) {
    (void)user;
    (void)size;
    free(block);
}

void karst_heap_init(karst_heap *heap, const karst_allocator *allocator) {
    *heap = (karst_heap){.allocator = {system_allocate, system_release, NULL}};
    if (allocator) {
        heap->allocator = *allocator;
    }
}

karst_result karst_heap_create_owner(const karst_allocator *allocator, size_t size, void **owner) {
    if (allocator && (!allocator->allocate || !allocator->release)) {
        return FAIL(KARST_ERROR_ARGUMENT, "an allocator needs both `allocate` and `release`");
    }
    karst_heap heap;
    karst_heap_init(&heap, allocator);
    *owner = karst_allocate_zeroed(&heap, size);
    if (!*owner) {
        return FAIL_MEMORY();
    }
    *(karst_heap *)*owner = heap;
    return KARST_OK;
}

void karst_heap_destroy_owner(void *owner, size_t size) {
    karst_heap heap = *(karst_heap *)owner;
    karst_release(&heap, owner, size);
}

static void *counted_allocate(void *heap, size_t size) {
    return karst_allocate(heap, size);
}

static void counted_release(void *heap, void *block, size_t size) {
    karst_release(heap, block, size);
}

karst_allocator karst_heap_allocator(karst_heap *heap) {
    return (karst_allocator){counted_allocate, counted_release, heap};
}

void *karst_allocate(karst_heap *heap, size_t size) {
    void *block = heap->allocator.allocate(heap->allocator.user, MAX(size, 1));
    if (block) {
        counter_add(&heap->bytes, (int64_t)size);
    }
    return block;
}

void *karst_allocate_zeroed(karst_heap *heap, size_t size) {
    void *block = karst_allocate(heap, size);
    return block ? memset(block, 0, size) : NULL;
}

void karst_release(karst_heap *heap, void *block, size_t size) {
    if (block) {
        counter_add(&heap->bytes, -(int64_t)size);
        heap->allocator.release(heap->allocator.user, block, MAX(size, 1));
    }
}

karst_result karst_array_grow(karst_heap *heap, void *items, size_t *capacity, size_t count,
                              size_t total, size_t item_size) {
    size_t grown = MAX(total, MAX(*capacity * 2, 8));
    void *block = grown <= SIZE_MAX / item_size ? karst_allocate(heap, grown * item_size) : NULL;
    if (!block) {
        return FAIL_MEMORY();
    }
    void *old;
    memcpy(&old, items, sizeof old);
    if (count != 0) {
        memcpy(block, old, count * item_size);
    }
    karst_release(heap, old, *capacity * item_size);
    memcpy(items, &block, sizeof block);
    *capacity = grown;
    return KARST_OK;
}
