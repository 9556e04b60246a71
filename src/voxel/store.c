// The voxel store.
#include "voxel/store.h"

#include "base/error.h"

_Static_assert(sizeof(karst_chunk_key) == MAP_KEY_SIZE, "chunk keys are map keys");

karst_result karst_store_init(karst_store *store, karst_heap *heap, karst_box bounds) {
    *store = (karst_store){.heap = heap, .bounds = bounds, .feed.heap = heap};
    karst_mutex_init(&store->turn);
    karst_shared_lock_init(&store->view);
    karst_map_init(&store->chunks, heap, sizeof(karst_chunk *));
    return karst_materials_init(&store->materials, heap);
}

void karst_store_release(karst_store *store) {
    for (size_t i = 0; i < store->chunks.count; i++) {
        karst_chunk_release(*(karst_chunk **)map_value_at(&store->chunks, i));
    }
    karst_map_release(&store->chunks);
    karst_materials_release(&store->materials);
    karst_shared_lock_destroy(&store->view);
    karst_mutex_destroy(&store->turn);
}

karst_chunk *karst_store_retain(karst_store *store, karst_chunk_key key) {
    karst_read_lock(&store->view);
    const karst_chunk *found = store_find(store, key);
    karst_chunk *chunk = found ? karst_chunk_retain(found) : NULL;
    karst_read_unlock(&store->view);
    return chunk;
}

static void trim_axis(const uint32_t census[64], int32_t *low, int32_t *high) {
    while (*low < *high && census[*low & 63] == 0) {
        ++*low;
    }
    while (*low < *high && census[(*high - 1) & 63] == 0) {
        --*high;
    }
}

karst_box karst_store_trim(const karst_store *store, int32_t level, karst_box chunks) {
    trim_axis(store->census[level][0], &chunks.min.x, &chunks.max.x);
    trim_axis(store->census[level][1], &chunks.min.y, &chunks.max.y);
    trim_axis(store->census[level][2], &chunks.min.z, &chunks.max.z);
    return chunks;
}

karst_result karst_fail_not_loaded(karst_chunk_key key) {
    karst_box voxels = chunk_key_voxels(key);
    return FAIL(KARST_ERROR_NOT_LOADED, "the region " BOX_FORMAT " is not loaded",
                BOX_ARGUMENTS(voxels));
}

bool karst_store_holds(const karst_store *store, karst_box box) {
    karst_box chunks = store_chunks_in(store, box);
    FOR_EACH_IN_BOX (at, chunks) {
        if (!store_find(store, chunk_key(at, 0))) {
            return false;
        }
    }
    return true;
}

// The entry that tells of a whole chunk coming or going.
static karst_change whole_chunk(const karst_store *store, karst_chunk_key key, karst_cause cause) {
    return (karst_change){.sequence = store->sequence,
                          .version = store->last_version,
                          .chunk = key,
                          .bricks = mask_all(true),
                          .channels = (1U << CHANNEL_COUNT) - 1,
                          .cause = cause};
}

static void count_in_census(karst_store *store, karst_chunk_key key, int change) {
    store->census[key.level][0][key.x & 63] += change;
    store->census[key.level][1][key.y & 63] += change;
    store->census[key.level][2][key.z & 63] += change;
}

// Gives a key a chunk, for which there is room, or none. Returns the one that it had, or NULL.
static karst_chunk *exchange(karst_map *chunks, karst_chunk_key key, karst_chunk *after) {
    if (after) {
        karst_chunk **slot = karst_map_put(chunks, &key);
        karst_chunk *before = *slot;
        *slot = after;
        return before;
    }
    karst_chunk **slot = karst_map_find(chunks, &key);
    karst_chunk *before = slot ? *slot : NULL;
    karst_map_remove(chunks, &key);
    return before;
}

static void swap_chunk(karst_store *store, karst_swap *swap, bool is_op) {
    karst_chunk *after = swap->chunk;
    karst_chunk *before = exchange(&store->chunks, swap->key, after);
    store->last_version++;
    if (swap->key.level == 0) {
        store->stamps[store_stamp_index(chunk_key_place(swap->key))] = store->last_version;
    }
    karst_change change =
        whole_chunk(store, swap->key, after ? KARST_CAUSE_LOAD : KARST_CAUSE_UNLOAD);
    if (before && after) {
        change.cause = swap->key.level == 0 ? KARST_CAUSE_EDIT : KARST_CAUSE_LEVEL;
        change.bricks = swap->bricks;
        change.channels = swap->channels;
        store->hash += is_op ? after->drift - before->drift : 0;
    }
    if (after) {
        after->version = store->last_version;
    }
    if (before || after) {
        karst_feed_push(&store->feed, &change);
    }
    if (!before != !after) {
        count_in_census(store, swap->key, after ? 1 : -1);
    }
    swap->chunk = before;
}

karst_result karst_store_commit(karst_store *store, karst_swap *swaps, size_t count, bool is_op) {
    // An op only replaces chunks that are resident, and unloading needs no room.
    size_t arrivals = 0;
    for (size_t i = 0; !is_op && i < count; i++) {
        arrivals += swaps[i].chunk != NULL;
    }
    karst_write_lock(&store->view);
    karst_result result = karst_map_reserve(&store->chunks, arrivals);
    if (result == KARST_OK) {
        result = karst_feed_reserve(&store->feed, count);
    }
    if (result == KARST_OK) {
        store->sequence += is_op;
        for (size_t i = 0; i < count; i++) {
            swap_chunk(store, &swaps[i], is_op);
        }
    }
    karst_write_unlock(&store->view);
    return result;
}

void karst_swaps_release(karst_swap *swaps, size_t count) {
    for (size_t i = 0; i < count; i++) {
        karst_chunk_release(swaps[i].chunk);
        swaps[i].chunk = NULL;
    }
}

karst_result karst_store_follow(karst_store *store, karst_cursor *cursor) {
    karst_write_lock(&store->view);
    karst_result result = karst_feed_attach(&store->feed, cursor, store->chunks.count);
    for (size_t i = 0; result == KARST_OK && i < store->chunks.count; i++) {
        const karst_chunk_key *key = map_key_at(&store->chunks, i);
        karst_change change = whole_chunk(store, *key, KARST_CAUSE_LOAD);
        change.version = (*(karst_chunk **)map_value_at(&store->chunks, i))->version;
        karst_cursor_mark(cursor, &change);
    }
    karst_write_unlock(&store->view);
    return result;
}

void karst_store_unfollow(karst_store *store, karst_cursor *cursor) {
    karst_write_lock(&store->view);
    karst_feed_detach(&store->feed, cursor);
    karst_write_unlock(&store->view);
}
