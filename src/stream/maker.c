// The workers' side of streaming.
#include "stream/maker.h"

#include "stream/coarse.h"

void karst_maker_init(karst_maker *maker, karst_residency *residency) {
    *maker = (karst_maker){.residency = residency};
    karst_mutex_init(&maker->lock);
    karst_condition_init(&maker->order_filled);
}

void karst_maker_release(karst_maker *maker) {
    for (size_t i = 0; i < maker->writer_count; i++) {
        karst_writer_destroy(maker->writers[i]);
    }
    karst_condition_destroy(&maker->order_filled);
    karst_mutex_destroy(&maker->lock);
}

// Remakes a coarse chunk, and keeps it only if it differs from the resident one.
static karst_result remake(karst_order *order, const karst_chunk *resident, karst_writer *writer) {
    karst_swap *swap = &order->swap;
    TRY(karst_coarse_make(order->maker->residency, swap->key, writer, &swap->chunk));
    if (!resident) {
        return KARST_OK;
    }
    order->base_version = resident->version;
    for (uint32_t index = 0; index < CHUNK_BRICKS; index++) {
        karst_brick before = chunk_brick(resident, index);
        karst_brick after = chunk_brick(swap->chunk, index);
        if (!karst_brick_equal(before, after)) {
            mask_set(&swap->bricks, index);
            swap->channels |= brick_channels(before) | brick_channels(after);
        }
    }
    if (mask_is_empty(&swap->bricks)) {
        karst_swaps_release(swap, 1);
    }
    return KARST_OK;
}

static karst_result make(karst_order *order, const karst_chunk *resident, karst_writer **writer) {
    karst_maker *maker = order->maker;
    karst_heap *heap = maker->residency->store->heap;
    karst_swap *swap = &order->swap;
    if (resident && swap->key.level == 0) {
        return KARST_OK;
    }
    if (!resident && !order->is_vital && maker_is_over_budget(maker)) {
        order->is_postponed = true;
        return KARST_OK;
    }
    if (!*writer) {
        TRY(karst_writer_create(heap, writer));
    }
    counter_add(&maker->made, 1);
    return swap->key.level == 0
               ? karst_residency_make(maker->residency, swap->key, *writer, &swap->chunk)
               : remake(order, resident, *writer);
}

static void fill_order(karst_job *job) {
    karst_order *order = OWNER_OF(job, karst_order, job);
    karst_maker *maker = order->maker;
    karst_mutex_lock(&maker->lock);
    karst_writer *writer = maker->writer_count != 0 ? maker->writers[--maker->writer_count] : NULL;
    karst_mutex_unlock(&maker->lock);

    karst_chunk *resident = karst_store_retain(maker->residency->store, order->swap.key);
    order->result = make(order, resident, &writer);
    karst_chunk_release(resident);

    karst_mutex_lock(&maker->lock);
    if (writer && maker->writer_count < COUNT_OF(maker->writers)) {
        maker->writers[maker->writer_count++] = writer;
    } else {
        karst_writer_destroy(writer);
    }
    if (order->result != KARST_OK && maker->failure.result == KARST_OK) {
        karst_failure_keep(&maker->failure, order->result);
    }
    list_append(&maker->filled, &order->link);
    karst_mutex_unlock(&maker->lock);
    karst_condition_wake_all(&maker->order_filled);
}

void karst_maker_ease(karst_maker *maker) {
    karst_mutex_lock(&maker->lock);
    for (size_t i = 0; i < maker->writer_count; i++) {
        karst_writer_ease(maker->writers[i]);
    }
    karst_mutex_unlock(&maker->lock);
}

void karst_maker_prepare(karst_maker *maker, karst_order *order, karst_chunk_key key) {
    *order = (karst_order){.job.run = fill_order, .maker = maker, .swap.key = key};
}

size_t karst_maker_collect(karst_maker *maker, karst_order **orders, size_t capacity) {
    size_t count = 0;
    karst_mutex_lock(&maker->lock);
    for (; count < capacity && maker->filled.first; count++) {
        orders[count] = OWNER_OF(maker->filled.first, karst_order, link);
        list_remove(&maker->filled, maker->filled.first);
    }
    karst_mutex_unlock(&maker->lock);
    return count;
}

void karst_maker_wait(karst_maker *maker) {
    enum { PATIENCE_MS = 2 };
    karst_mutex_lock(&maker->lock);
    if (!maker->filled.first) {
        karst_condition_wait_for(&maker->order_filled, &maker->lock, PATIENCE_MS);
    }
    karst_mutex_unlock(&maker->lock);
}

karst_result karst_maker_raise(karst_maker *maker) {
    karst_mutex_lock(&maker->lock);
    karst_result result = karst_failure_raise(&maker->failure);
    maker->failure.result = KARST_OK;
    karst_mutex_unlock(&maker->lock);
    return result;
}
