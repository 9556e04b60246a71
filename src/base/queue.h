// A priority queue of numbers, for searches. Zero it to start, and end with ARRAY_RELEASE().
#ifndef KARST_BASE_QUEUE_H
#define KARST_BASE_QUEUE_H

#include "base/error.h"
#include "base/heap.h"

// A binary heap of priority << 32 | value. The lowest priority leaves first, then the lowest value.
typedef ARRAY(uint64_t) karst_queue;

static inline karst_result queue_push(karst_heap *heap, karst_queue *queue, uint32_t priority,
                                      uint32_t value) {
    TRY(ARRAY_RESERVE(heap, queue, queue->count + 1));
    uint64_t entry = (uint64_t)priority << 32 | value;
    size_t hole = queue->count++;
    for (; hole > 0 && entry < queue->items[(hole - 1) / 2]; hole = (hole - 1) / 2) {
        queue->items[hole] = queue->items[(hole - 1) / 2];
    }
    queue->items[hole] = entry;
    return KARST_OK;
}

// The queue is not empty.
static inline uint32_t queue_pop(karst_queue *queue) {
    uint64_t *items = queue->items;
    uint64_t first = items[0], last = items[--queue->count];
    size_t hole = 0;
    for (size_t child = 1; child < queue->count; hole = child, child = 2 * hole + 1) {
        child += child + 1 < queue->count && items[child + 1] < items[child];
        if (items[child] >= last) {
            break;
        }
        items[hole] = items[child];
    }
    items[hole] = last;
    return (uint32_t)first;
}

#endif
