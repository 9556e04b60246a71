// Allocation through the caller's allocator, with a count of the bytes that are held.
#ifndef KARST_BASE_HEAP_H
#define KARST_BASE_HEAP_H

#include "base/atomic.h"

#include <karst/base.h>

// Must outlive all that is allocated from it. Any thread.
typedef struct karst_heap {
    karst_allocator allocator;
    karst_atomic bytes;
} karst_heap;

// `allocator` may be NULL for the C library's.
void karst_heap_init(karst_heap *heap, const karst_allocator *allocator);

// Allocates a zeroed object whose first member is its own heap, and initialises that heap.
karst_result karst_heap_create_owner(const karst_allocator *allocator, size_t size, void **owner);
void karst_heap_destroy_owner(void *owner, size_t size);

// An allocator that draws on the heap, so that a plug-in's memory is counted too.
karst_allocator karst_heap_allocator(karst_heap *heap);

// These return NULL when memory runs out; the caller then fails with FAIL_MEMORY().
void *karst_allocate(karst_heap *heap, size_t size);
void *karst_allocate_zeroed(karst_heap *heap, size_t size);

// `size` is the size that was asked for. NULL is allowed.
void karst_release(karst_heap *heap, void *block, size_t size);

// A growing array. Zero it to start.
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

// The items may be pointers, which clang-tidy would take for a slip.
// NOLINTBEGIN(bugprone-sizeof-expression)

// Makes room for `total` items; `items` is then not NULL. On failure the array is as it was.
#define ARRAY_RESERVE(heap, array, total)                                                          \
    ((array)->items && (total) <= (array)->capacity                                                \
         ? KARST_OK                                                                                \
         : karst_array_grow(heap, &(array)->items, &(array)->capacity, (array)->count, total,      \
                            sizeof *(array)->items))

// Adds an item, which may be a compound literal. On failure the array is as it was.
#define ARRAY_APPEND(heap, array, ...)                                                             \
    (ARRAY_RESERVE(heap, array, (array)->count + 1) == KARST_OK                                    \
         ? ((array)->items[(array)->count++] = (__VA_ARGS__), KARST_OK)                            \
         : KARST_ERROR_MEMORY)

#define ARRAY_RELEASE(heap, array)                                                                 \
    (karst_release(heap, (array)->items, (array)->capacity * sizeof *(array)->items),              \
     (array)->items = NULL, (array)->count = (array)->capacity = 0)

// NOLINTEND(bugprone-sizeof-expression)

// The slow half of ARRAY_RESERVE. `items` is the address of the array's pointer.
karst_result karst_array_grow(karst_heap *heap, void *items, size_t *capacity, size_t count,
                              size_t total, size_t item_size);

#endif
