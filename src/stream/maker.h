// The workers' side of streaming: orders for chunks go in, and come back filled.
#ifndef KARST_STREAM_MAKER_H
#define KARST_STREAM_MAKER_H

#include "base/error.h"
#include "base/list.h"
#include "stream/residency.h"

// Between placing and collecting it, only the maker may touch an order.
typedef struct karst_order {
    karst_job job;
    struct karst_maker *maker;
    karst_link link;
    bool is_vital; // It is filled even when the memory budget is spent.

    // The key is given. The chunk is left NULL if the resident one is right as it is, and the
    // bricks are those that differ from the resident chunk of `base_version`.
    karst_swap swap;
    uint64_t base_version;
    karst_result result;
    bool is_postponed; // The memory budget was spent.
} karst_order;

typedef struct karst_maker {
    karst_residency *residency;
    karst_atomic budget; // In bytes of the store's heap.
    karst_atomic made;

    karst_mutex lock; // Guards the rest.
    karst_condition order_filled;
    karst_list filled;
    karst_failure failure; // The first that has not been raised.
    size_t writer_count;
    karst_writer *writers[64]; // Those that are free.
} karst_maker;

void karst_maker_init(karst_maker *maker, karst_residency *residency);

// Call it once the pool has stopped.
void karst_maker_release(karst_maker *maker);

static inline bool maker_is_over_budget(const karst_maker *maker) {
    return counter_get(&maker->residency->store->heap->bytes) >= counter_get(&maker->budget);
}

// Counts a frame for the scratch memory of the writers that are free.
void karst_maker_ease(karst_maker *maker);

// Makes an order ready for the pool, to which the caller then submits its job.
void karst_maker_prepare(karst_maker *maker, karst_order *order, karst_chunk_key key);

// Takes up to `capacity` filled orders, oldest first, and returns how many.
size_t karst_maker_collect(karst_maker *maker, karst_order **orders, size_t capacity);

// Waits for a filled order, for a few milliseconds at most.
void karst_maker_wait(karst_maker *maker);

// Returns the first failure since the last call, with its message.
karst_result karst_maker_raise(karst_maker *maker);

#endif
