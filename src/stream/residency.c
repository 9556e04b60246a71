// Who needs which chunks in memory, and loading and evicting them.
#include "stream/residency.h"

#include "base/error.h"

// Chunks are committed this many at a time, which keeps each hold of the locks short.
enum { BATCH = 64 };

typedef struct hold {
    uint32_t claims;
    bool pinned;
} hold;

void karst_residency_init(karst_residency *residency, karst_store *store,
                          const karst_source *source, karst_archive *archive, karst_jobs *jobs) {
    *residency =
        (karst_residency){.store = store, .source = source, .archive = archive, .jobs = jobs};
    karst_mutex_init(&residency->lock);
    karst_map_init(&residency->holds, store->heap, sizeof(hold));
    karst_map_init(&residency->loose, store->heap, 0);
}

void karst_residency_release(karst_residency *residency) {
    karst_map_release(&residency->holds);
    karst_map_release(&residency->loose);
    karst_mutex_destroy(&residency->lock);
}

// `loose` has room for every key of `holds`, so giving a claim up cannot fail. Hold the lock.
static karst_result reserve(karst_residency *residency, size_t count) {
    size_t held = residency->holds.count - residency->loose.count;
    TRY(karst_map_reserve(&residency->loose, held + count));
    return karst_map_reserve(&residency->holds, count);
}

karst_result karst_residency_expect(karst_residency *residency, size_t count) {
    karst_mutex_lock(&residency->lock);
    karst_result result = reserve(residency, count);
    karst_mutex_unlock(&residency->lock);
    TRY(result);
    karst_write_lock(&residency->store->view);
    result = karst_map_reserve(&residency->store->chunks, count);
    karst_write_unlock(&residency->store->view);
    return result;
}

karst_result karst_residency_claim(karst_residency *residency, const karst_chunk_key *keys,
                                   size_t count) {
    karst_mutex_lock(&residency->lock);
    karst_result result = reserve(residency, count);
    for (size_t i = 0; result == KARST_OK && i < count; i++) {
        hold *entry = karst_map_put(&residency->holds, &keys[i]);
        entry->claims++;
        karst_map_remove(&residency->loose, &keys[i]);
    }
    karst_mutex_unlock(&residency->lock);
    return result;
}

void karst_residency_unclaim(karst_residency *residency, const karst_chunk_key *keys, size_t count,
                             bool pin) {
    karst_mutex_lock(&residency->lock);
    for (size_t i = 0; i < count; i++) {
        hold *entry = karst_map_find(&residency->holds, &keys[i]);
        entry->pinned |= pin;
        if (--entry->claims == 0 && !entry->pinned) {
            karst_map_put(&residency->loose, &keys[i]);
        }
    }
    karst_mutex_unlock(&residency->lock);
}

karst_result karst_residency_make(const karst_residency *residency, karst_chunk_key key,
                                  karst_writer *writer, karst_chunk **chunk) {
    TRY(karst_archive_load(residency->archive, key, writer, chunk));
    if (*chunk) {
        return KARST_OK;
    }
    TRY(karst_source_make(residency->source, key, writer, chunk));
    karst_result result =
        (*chunk)->edited ? karst_archive_keep(residency->archive, key, writer, chunk) : KARST_OK;
    if (result != KARST_OK) {
        karst_chunk_release(*chunk);
        *chunk = NULL;
    }
    return result;
}

karst_result karst_residency_admit(karst_residency *residency, karst_swap *swaps, size_t count) {
    size_t absent = 0;
    for (size_t i = 0; i < count; i++) {
        if (!store_find(residency->store, swaps[i].key)) {
            karst_swap swap = swaps[i];
            swaps[i] = swaps[absent];
            swaps[absent++] = swap;
        }
    }
    return karst_store_commit(residency->store, swaps, absent, false);
}

// Loading -----------------------------------------------------------------------------------------

// What one thread of a load has made and not yet admitted.
typedef struct lane {
    karst_writer *writer;
    size_t count;
    karst_swap swaps[BATCH];
} lane;

typedef struct load {
    karst_residency *residency;
    const karst_chunk_key *keys;
    lane *lanes;
    karst_atomic damaged;
    karst_failure damage; // The first.
} load;

static karst_result admit_lane(karst_residency *residency, lane *made) {
    karst_mutex_lock(&residency->store->turn);
    karst_result result = karst_residency_admit(residency, made->swaps, made->count);
    karst_mutex_unlock(&residency->store->turn);
    karst_swaps_release(made->swaps, made->count);
    made->count = 0;
    return result;
}

static karst_result load_one(void *context, size_t index, uint32_t lane_index) {
    load *work = context;
    karst_store *store = work->residency->store;
    lane *made = &work->lanes[lane_index];
    karst_read_lock(&store->view);
    bool is_resident = store_find(store, work->keys[index]) != NULL;
    karst_read_unlock(&store->view);
    if (is_resident) {
        return KARST_OK;
    }
    if (!made->writer) {
        TRY(karst_writer_create(store->heap, &made->writer));
    }
    karst_swap swap = {.key = work->keys[index]};
    karst_result result =
        karst_residency_make(work->residency, swap.key, made->writer, &swap.chunk);
    if (result == KARST_ERROR_FORMAT && counter_add(&work->damaged, 1) == 0) {
        karst_failure_keep(&work->damage, result);
    }
    if (result != KARST_OK) {
        return result == KARST_ERROR_FORMAT ? KARST_OK : result;
    }
    made->swaps[made->count++] = swap;
    return made->count == BATCH ? admit_lane(work->residency, made) : KARST_OK;
}

karst_result karst_residency_load(karst_residency *residency, const karst_chunk_key *keys,
                                  size_t count, const karst_progress *progress) {
    karst_heap *heap = residency->store->heap;
    size_t lane_count = karst_jobs_workers(residency->jobs) + 1;
    load work = {.residency = residency,
                 .keys = keys,
                 .lanes = karst_allocate(heap, lane_count * sizeof(lane))};
    if (!work.lanes) {
        return FAIL_MEMORY();
    }
    for (size_t i = 0; i < lane_count; i++) {
        work.lanes[i].writer = NULL;
        work.lanes[i].count = 0;
    }
    karst_result result = karst_jobs_for(residency->jobs, count, load_one, &work, progress);
    for (size_t i = 0; i < lane_count; i++) {
        if (result == KARST_OK && work.lanes[i].count != 0) {
            result = admit_lane(residency, &work.lanes[i]);
        }
        karst_swaps_release(work.lanes[i].swaps, work.lanes[i].count);
        karst_writer_destroy(work.lanes[i].writer);
    }
    karst_release(heap, work.lanes, lane_count * sizeof(lane));
    karst_archive_catch_up(residency->archive);
    return result == KARST_OK ? karst_failure_raise(&work.damage) : result;
}

// Evicting ----------------------------------------------------------------------------------------

// Takes loose chunks out of the store, and forgets them. Hold the turn and the lock.
static karst_result evict_batch(karst_residency *residency, karst_swap *swaps, size_t count) {
    // These chunks were last touched long ago. Looking them all up first lets the waits overlap.
    for (size_t i = 0; i < count; i++) {
        PREFETCH(store_find(residency->store, swaps[i].key));
        PREFETCH(karst_map_find(&residency->holds, &swaps[i].key));
    }
    TRY(karst_store_commit(residency->store, swaps, count, false));
    for (size_t i = 0; i < count; i++) {
        PREFETCH(swaps[i].chunk ? swaps[i].chunk->pages[PAGE_BASE] : NULL);
        karst_map_remove(&residency->holds, &swaps[i].key);
        karst_map_remove(&residency->loose, &swaps[i].key);
    }
    karst_swaps_release(swaps, count);
    return KARST_OK;
}

karst_result karst_residency_unpin(karst_residency *residency, karst_box chunks) {
    karst_swap swaps[BATCH];
    size_t count = 0;
    karst_result result = KARST_OK;
    karst_mutex_lock(&residency->lock);
    FOR_EACH_IN_BOX (at, chunks) {
        karst_chunk_key key = chunk_key(at, 0);
        hold *entry = karst_map_find(&residency->holds, &key);
        if (entry) {
            entry->pinned = false;
        }
        if (entry && entry->claims == 0) {
            karst_map_put(&residency->loose, &key);
            swaps[count++] = (karst_swap){.key = key};
        }
        if (count == BATCH) {
            result = result == KARST_OK ? evict_batch(residency, swaps, count) : result;
            count = 0;
        }
    }
    result = result == KARST_OK ? evict_batch(residency, swaps, count) : result;
    karst_mutex_unlock(&residency->lock);
    return result;
}

karst_result karst_residency_evict(karst_residency *residency, size_t limit, bool *more) {
    karst_swap swaps[BATCH];
    karst_mutex_lock(&residency->lock);
    size_t count = MIN(MIN(limit, BATCH), residency->loose.count);
    for (size_t i = 0; i < count; i++) {
        const karst_chunk_key *key = map_key_at(&residency->loose, residency->loose.count - 1 - i);
        swaps[i] = (karst_swap){.key = *key};
    }
    karst_result result = count != 0 ? evict_batch(residency, swaps, count) : KARST_OK;
    *more = residency->loose.count != 0;
    karst_mutex_unlock(&residency->lock);
    return result;
}
