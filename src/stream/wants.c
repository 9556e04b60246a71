// The chunks that any viewer wants.
#include "stream/wants.h"

#include "stream/coarse.h"
#include "voxel/mip.h"

// Jobs below this, such as the remeshing of edits, go ahead of all streaming.
enum { STREAMING_PRIORITY = 1 };

// Chunks this near a viewer, in voxels, are made whatever the budget: there must be ground to stand
// on.
enum { VITAL_DISTANCE = KARST_CHUNK_SIZE };

// It has a claim on its chunk for as long as it exists.
typedef struct want {
    karst_link link;
    karst_chunk_key key;
    karst_want_state state;
    uint32_t shells;
    uint32_t bytes; // Of the chunk that it put in the store, if it did.
    uint32_t dropped_lap;
    bool is_resident;
    bool is_outdated;
    karst_order *order; // While it is ordered.
} want;

static want *find(const karst_wants *wants, karst_chunk_key key) {
    want **found = karst_map_find(&wants->by_key, &key);
    return found ? *found : NULL;
}

static want *first_in(const karst_wants *wants, karst_want_state state) {
    return OWNER_OF(wants->in_state[state].first, want, link);
}

static void leave_state(karst_wants *wants, want *chunk) {
    list_remove(&wants->in_state[chunk->state], &chunk->link);
    wants->lingering_bytes -= chunk->state == WANT_LINGERING ? chunk->bytes : 0;
}

static void move_to(karst_wants *wants, want *chunk, karst_want_state state) {
    leave_state(wants, chunk);
    chunk->state = state;
    list_append(&wants->in_state[state], &chunk->link);
    wants->lingering_bytes += state == WANT_LINGERING ? chunk->bytes : 0;
}

static void release_order(karst_wants *wants, want *chunk) {
    if (chunk->order) {
        karst_swaps_release(&chunk->order->swap, 1);
        recycler_give_back(&wants->orders, chunk->order);
        chunk->order = NULL;
    }
}

static void forget(karst_wants *wants, want *chunk) {
    leave_state(wants, chunk);
    karst_residency_unclaim(wants->residency, &chunk->key, 1, false);
    karst_map_remove(&wants->by_key, &chunk->key);
    recycler_give_back(&wants->records, chunk);
}

// Moves a chunk that has no order to the state that its facts call for.
static void file(karst_wants *wants, want *chunk) {
    if (chunk->shells != 0) {
        move_to(wants, chunk, chunk->is_resident && !chunk->is_outdated ? WANT_CURRENT : WANT_DUE);
    } else if (chunk->is_resident) {
        move_to(wants, chunk, WANT_LINGERING);
    } else {
        forget(wants, chunk);
    }
}

// Takes an order back if no worker has begun it.
static bool cancel(karst_wants *wants, want *chunk) {
    if (!karst_jobs_cancel(wants->residency->jobs, &chunk->order->job)) {
        return false;
    }
    release_order(wants, chunk);
    chunk->is_outdated = chunk->is_resident;
    return true;
}

void karst_wants_init(karst_wants *wants, karst_residency *residency) {
    karst_heap *heap = residency->store->heap;
    *wants = (karst_wants){.residency = residency,
                           .records = {.heap = heap, .block_size = sizeof(want)},
                           .orders = {.heap = heap, .block_size = sizeof(karst_order)}};
    karst_maker_init(&wants->maker, residency);
    karst_map_init(&wants->by_key, heap, sizeof(want *));
}

void karst_wants_release(karst_wants *wants) {
    for (size_t i = 0; i < wants->by_key.count; i++) {
        want *chunk = *(want **)map_value_at(&wants->by_key, i);
        release_order(wants, chunk);
        recycler_give_back(&wants->records, chunk);
    }
    recycler_release(&wants->records);
    recycler_release(&wants->orders);
    karst_map_release(&wants->by_key);
    karst_maker_release(&wants->maker);
}

karst_result karst_wants_add(karst_wants *wants, karst_chunk_key key) {
    want *chunk = find(wants, key);
    wants->changes++;
    if (chunk) {
        chunk->shells++;
        if (chunk->state == WANT_LINGERING) {
            file(wants, chunk);
        }
        return KARST_OK;
    }
    TRY(karst_map_reserve(&wants->by_key, 1));
    chunk = recycler_take(&wants->records);
    if (!chunk || karst_residency_claim(wants->residency, &key, 1) != KARST_OK) {
        recycler_give_back(&wants->records, chunk);
        return FAIL_MEMORY();
    }
    *chunk = (want){.key = key, .state = WANT_DUE, .shells = 1};
    list_append(&wants->in_state[WANT_DUE], &chunk->link);
    *(want **)karst_map_put(&wants->by_key, &key) = chunk;
    return KARST_OK;
}

void karst_wants_drop(karst_wants *wants, karst_chunk_key key) {
    want *chunk = find(wants, key);
    wants->changes++;
    chunk->dropped_lap = wants->lap;
    if (--chunk->shells == 0 && (chunk->state != WANT_ORDERED || cancel(wants, chunk))) {
        file(wants, chunk);
    }
}

static void outdate(karst_wants *wants, karst_chunk_key key) {
    want *chunk = find(wants, key);
    if (chunk) {
        chunk->is_outdated = true;
        if (chunk->state == WANT_CURRENT) {
            move_to(wants, chunk, WANT_DUE);
        }
    }
}

void karst_wants_note_edit(karst_wants *wants, karst_chunk_key key) {
    for (int32_t level = 1; level <= KARST_MAX_LEVEL; level++) {
        outdate(wants, chunk_key_above(key, level));
    }
}

karst_result karst_wants_order(karst_wants *wants, karst_urgency urgency, const void *context) {
    karst_job *jobs[WANTS_STEP];
    want *chunks[WANTS_STEP];
    size_t count = 0;
    karst_result result = KARST_OK;
    for (karst_link *link = wants->in_state[WANT_DUE].first; link && count < WANTS_STEP;
         link = link->next) {
        want *chunk = OWNER_OF(link, want, link);
        chunk->order = recycler_take(&wants->orders);
        if (!chunk->order) {
            result = FAIL_MEMORY();
            break;
        }
        karst_maker_prepare(&wants->maker, chunk->order, chunk->key);
        chunk->order->job.priority = STREAMING_PRIORITY + urgency(context, chunk->key);
        chunk->order->is_vital = chunk->key.level == 0 &&
                                 chunk->order->job.priority <= STREAMING_PRIORITY + VITAL_DISTANCE;
        jobs[count] = &chunk->order->job;
        chunks[count++] = chunk;
    }
    if (result == KARST_OK && count > 0) {
        result = karst_jobs_submit_all(wants->residency->jobs, jobs, count);
    }
    for (size_t i = 0; i < count; i++) {
        if (result == KARST_OK) {
            chunks[i]->is_outdated = false;
            move_to(wants, chunks[i], WANT_ORDERED);
        } else {
            release_order(wants, chunks[i]);
        }
    }
    return result;
}

void karst_wants_hasten(karst_wants *wants, karst_int3 voxel, karst_urgency urgency,
                        const void *context) {
    karst_box near = box_cube(int3_subtract(int3_shift_down(voxel, CHUNK_SHIFT), int3_splat(1)), 3);
    FOR_EACH_IN_BOX (at, near) {
        want *chunk = find(wants, chunk_key(at, 0));
        if (chunk && chunk->state == WANT_POSTPONED &&
            urgency(context, chunk->key) <= VITAL_DISTANCE) {
            move_to(wants, chunk, WANT_DUE);
        }
    }
}

size_t karst_wants_recall(karst_wants *wants, karst_want_state state, size_t limit) {
    size_t count = MIN(MIN(limit, WANTS_STEP), wants->in_state[state].count);
    for (size_t i = 0; i < count; i++) {
        want *chunk = first_in(wants, state);
        move_to(wants, chunk, !chunk->order || cancel(wants, chunk) ? WANT_DUE : WANT_ORDERED);
    }
    return count;
}

// Admitting ---------------------------------------------------------------------------------------

// Moves the chunks of some orders into the store: those of level 0, or the coarse ones.
static karst_result commit(karst_wants *wants, karst_order **orders, size_t order_count,
                           bool is_coarse) {
    karst_store *store = wants->residency->store;
    karst_swap swaps[WANTS_STEP];
    size_t count = 0;
    for (size_t i = 0; i < order_count; i++) {
        karst_swap *swap = &orders[i]->swap;
        if (!swap->chunk || (swap->key.level != 0) != is_coarse) {
            continue;
        }
        const karst_chunk *resident = is_coarse ? store_find(store, swap->key) : NULL;
        if (resident && resident->version != orders[i]->base_version) {
            swap->bricks = mask_all(true);
        }
        find(wants, swap->key)->bytes = (uint32_t)karst_chunk_bytes(swap->chunk);
        swaps[count++] = *swap;
        swap->chunk = NULL;
    }
    if (count == 0) {
        return KARST_OK;
    }
    karst_result result = is_coarse ? karst_store_commit(store, swaps, count, false)
                                    : karst_residency_admit(wants->residency, swaps, count);
    karst_swaps_release(swaps, count);
    return result;
}

static void close_order(karst_wants *wants, const karst_order *order, bool is_committed) {
    want *chunk = find(wants, order->swap.key);
    bool is_done = is_committed && order->result == KARST_OK && !order->is_postponed;
    karst_want_state setback = order->result == KARST_ERROR_FORMAT ? WANT_DAMAGED : WANT_FAILED;
    setback = order->is_postponed ? WANT_POSTPONED : setback;
    release_order(wants, chunk);
    chunk->is_resident |= is_done;
    chunk->is_outdated |= !is_done;
    if (is_done && chunk->key.level == LAST_REDUCED_LEVEL) {
        outdate(wants, chunk_key_above(chunk->key, FIRST_FAR_LEVEL));
    }
    if (is_done || chunk->shells == 0) {
        file(wants, chunk);
    } else {
        move_to(wants, chunk, setback);
    }
}

karst_result karst_wants_admit(karst_wants *wants, size_t *admitted) {
    karst_order *orders[WANTS_STEP];
    size_t count = karst_maker_collect(&wants->maker, orders, WANTS_STEP);
    *admitted = count;
    karst_result result = commit(wants, orders, count, false);
    result = result == KARST_OK ? commit(wants, orders, count, true) : result;
    for (size_t i = 0; i < count; i++) {
        close_order(wants, orders[i], result == KARST_OK);
    }
    return result;
}

// Letting go --------------------------------------------------------------------------------------

static bool is_awaited(const want *chunk) {
    return chunk && chunk->shells != 0 && chunk->state != WANT_DAMAGED && !chunk->is_resident;
}

// Whether what will be seen in a chunk's place is there: its children, or else the nearest ancestor
// that is wanted.
static bool is_replaced(const karst_wants *wants, karst_chunk_key key) {
    for (uint32_t octant = 0; key.level != 0 && octant < 8; octant++) {
        if (is_awaited(find(wants, chunk_key_child(key, octant)))) {
            return false;
        }
    }
    for (int32_t level = key.level + 1; level <= KARST_MAX_LEVEL; level++) {
        const want *above = find(wants, chunk_key_above(key, level));
        if (above && above->shells != 0) {
            return !is_awaited(above);
        }
    }
    return true;
}

size_t karst_wants_let_go(karst_wants *wants, size_t limit, uint32_t laps, bool at_once) {
    size_t count = MIN(MIN(limit, WANTS_STEP), wants->in_state[WANT_LINGERING].count);
    for (size_t i = 0; i < count; i++) {
        want *chunk = first_in(wants, WANT_LINGERING);
        if (at_once ||
            (wants->lap - chunk->dropped_lap >= laps && is_replaced(wants, chunk->key))) {
            forget(wants, chunk);
        } else {
            move_to(wants, chunk, WANT_LINGERING);
        }
    }
    return count;
}
