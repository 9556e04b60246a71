// Following the change feed. A chunk that has changed is labelled again as a whole, which takes a
// few times as long as a dig, and the rooms are mended around it.
#include "air/tracker.h"

#include "base/error.h"
#include "base/options.h"

#include <string.h>

enum { WORTH_SHARING = 16 }; // Chunks, below which waking the workers costs more than it saves.

typedef struct change {
    karst_chunk *chunk; // NULL if it has been unloaded.
    karst_pockets *before, *after;
} change;

static change *nth_change(const karst_air *air, size_t index, karst_int3 *at) {
    *at = map_place_at(&air->changes, index);
    return map_value_at(&air->changes, index);
}

karst_result karst_air_make(karst_store *store, karst_jobs *jobs, karst_box region,
                            karst_air **air) {
    karst_air *made = karst_allocate(store->heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    *made = (karst_air){store, jobs, box_intersection(region, store->bounds),
                        .rooms.heap = store->heap};
    karst_map_init(&made->chunks, store->heap, sizeof(karst_pockets *));
    karst_map_init(&made->changes, store->heap, sizeof(change));
    *air = made;
    return KARST_OK;
}

static void drop_changes(karst_air *air) {
    for (size_t i = 0; i < air->changes.count; i++) {
        change *entry = map_value_at(&air->changes, i);
        karst_chunk_release(entry->chunk);
        karst_pockets_destroy(air->store->heap, entry->after);
    }
    karst_map_clear(&air->changes);
}

static void forget_all(karst_air *air) {
    if (air->is_following) {
        karst_store_unfollow(air->store, &air->cursor);
    }
    air->is_following = false;
    for (size_t i = 0; i < air->chunks.count; i++) {
        karst_pockets_destroy(air->store->heap, *(karst_pockets **)map_value_at(&air->chunks, i));
    }
    karst_map_release(&air->chunks);
    karst_rooms_release(&air->rooms);
}

void karst_air_destroy(karst_air *air) {
    if (air) {
        karst_heap *heap = air->store->heap;
        forget_all(air);
        for (size_t i = 0; i < air->labellers.count; i++) {
            karst_labeller_release(&air->labellers.items[i], heap);
        }
        ARRAY_RELEASE(heap, &air->labellers);
        karst_map_release(&air->changes);
        karst_release(heap, air, sizeof *air);
    }
}

// Hold the view lock.
static karst_result read_feed(karst_air *air) {
    karst_box chunks = box_coarsen(air->region, CHUNK_SHIFT);
    for (karst_change news; karst_feed_next(&air->store->feed, &air->cursor, &news);) {
        karst_chunk_key key = news.chunk;
        if (key.level != 0 || !box_holds(chunks, chunk_key_place(key)) ||
            karst_map_find(&air->changes, &key)) {
            continue;
        }
        change *entry = karst_map_put(&air->changes, &key);
        if (!entry) {
            return FAIL_MEMORY();
        }
        const karst_chunk *chunk = store_find(air->store, key);
        entry->chunk = chunk ? karst_chunk_retain(chunk) : NULL;
        entry->before = air_chunk(air, chunk_key_place(key));
    }
    return KARST_OK;
}

static karst_result label_one(void *context, size_t index, uint32_t lane) {
    karst_air *air = context;
    karst_int3 at;
    change *entry = nth_change(air, index, &at);
    if (entry->chunk) {
        TRY(karst_pockets_find(&air->labellers.items[lane], air->store->heap, air->region,
                               entry->chunk, at, &entry->after));
    }
    if (entry->before && entry->after) {
        karst_pockets_bequeath(entry->before, entry->after);
    }
    return KARST_OK;
}

static karst_result label_changes(karst_air *air) {
    size_t lanes = karst_jobs_workers(air->jobs) + 1;
    TRY(ARRAY_RESERVE(air->store->heap, &air->labellers, lanes));
    for (; air->labellers.count < lanes; air->labellers.count++) {
        memset(&air->labellers.items[air->labellers.count], 0, sizeof(karst_labeller));
    }
    if (air->changes.count >= WORTH_SHARING) {
        return karst_jobs_for(air->jobs, air->changes.count, label_one, air, NULL);
    }
    for (size_t i = 0; i < air->changes.count; i++) {
        TRY(label_one(air, i, 0));
    }
    return KARST_OK;
}

static karst_result remove_old(karst_air *air) {
    karst_int3 at;
    for (size_t i = 0; i < air->changes.count; i++) {
        karst_pockets *before = nth_change(air, i, &at)->before;
        TRY(before ? karst_rooms_leave(&air->rooms, before) : KARST_OK);
    }
    for (size_t i = 0; i < air->changes.count; i++) {
        karst_pockets *before = nth_change(air, i, &at)->before;
        TRY(before ? karst_rooms_unlink(&air->rooms, before) : KARST_OK);
    }
    for (size_t i = 0; i < air->changes.count; i++) {
        karst_pockets_destroy(air->store->heap, nth_change(air, i, &at)->before);
        karst_map_remove(&air->chunks, map_key_at(&air->changes, i));
    }
    return KARST_OK;
}

static karst_result add_new(karst_air *air, change *entry) {
    karst_pockets *pockets = entry->after;
    karst_chunk_key key = chunk_key(pockets->at, 0);
    TRY(karst_map_reserve(&air->chunks, 1));
    *(karst_pockets **)karst_map_put(&air->chunks, &key) = pockets;
    entry->after = NULL;
    TRY(karst_rooms_enter(&air->rooms, pockets));
    for (karst_face face = 0; face < (karst_face)FACE_COUNT; face++) {
        karst_pockets *beyond = air_chunk(air, int3_add(pockets->at, karst_face_normal(face)));
        TRY(beyond ? karst_rooms_link(&air->rooms, pockets, face, beyond) : KARST_OK);
    }
    return KARST_OK;
}

static void expose(const karst_air *air, karst_int3 at) {
    karst_pockets *pockets = air_chunk(air, at);
    uint32_t missing = 0;
    for (karst_face face = 0; pockets && face < (karst_face)FACE_COUNT; face++) {
        missing |= (uint32_t)!air_chunk(air, int3_add(at, karst_face_normal(face))) << face;
    }
    if (pockets) {
        karst_rooms_expose(pockets, missing);
    }
}

static karst_result mend_rooms(karst_air *air) {
    karst_int3 at;
    TRY(remove_old(air));
    for (size_t i = 0; i < air->changes.count; i++) {
        change *entry = nth_change(air, i, &at);
        TRY(entry->after ? add_new(air, entry) : KARST_OK);
    }
    for (size_t i = 0; i < air->changes.count; i++) {
        const change *entry = nth_change(air, i, &at);
        expose(air, at);
        for (karst_face face = 0; !entry->before != !entry->chunk && face < (karst_face)FACE_COUNT;
             face++) {
            expose(air, int3_add(at, karst_face_normal(face)));
        }
    }
    return karst_rooms_settle(&air->rooms);
}

static karst_result update(karst_air *air) {
    if (!air->is_following) {
        TRY(karst_store_follow(air->store, &air->cursor));
        air->is_following = true;
    }
    karst_read_lock(&air->store->view);
    karst_result result = read_feed(air);
    karst_read_unlock(&air->store->view);
    if (result != KARST_OK || air->changes.count == 0) {
        return result;
    }
    TRY(label_changes(air));
    return mend_rooms(air);
}

karst_result karst_air_update(karst_air *air) {
    REQUIRE(air);
    karst_result result = update(air);
    drop_changes(air);
    if (result != KARST_OK) {
        forget_all(air);
    }
    return result;
}

// Questions ---------------------------------------------------------------------------------------

// Gives NULL for no air.
static karst_result find_room(const karst_air *air, karst_int3 voxel, const karst_cavity **room) {
    *room = NULL;
    if (!box_holds(air->region, voxel)) {
        return KARST_OK;
    }
    karst_int3 at = int3_shift_down(voxel, CHUNK_SHIFT);
    karst_pockets *pockets = air_chunk(air, at);
    if (!pockets) {
        return karst_fail_not_loaded(chunk_key(at, 0));
    }
    karst_pocket *pocket = karst_pocket_at(pockets, voxel);
    *room = pocket ? room_of(pocket) : NULL;
    return KARST_OK;
}

karst_result karst_air_room(karst_air *air, karst_int3 voxel, karst_room *room) {
    karst_room whole;
    const karst_cavity *found;
    TRY(karst_options_read(&whole, sizeof whole, room, "karst_room"));
    TRY(karst_air_update(air));
    TRY(find_room(air, voxel, &found));
    whole = (karst_room){.enclosure = KARST_ENCLOSURE_NO_AIR};
    if (found) {
        const karst_air_sums *sums = &found->head->total;
        karst_enclosure inland = sums->exposed ? KARST_ENCLOSURE_UNKNOWN : KARST_ENCLOSURE_SEALED;
        whole =
            (karst_room){0, sums->at_edge ? KARST_ENCLOSURE_OPEN : inland, sums->volume, found->id};
    }
    karst_options_write(room, room->size, &whole, sizeof whole);
    return KARST_OK;
}

karst_result karst_air_are_connected(karst_air *air, karst_int3 a, karst_int3 b, bool *connected) {
    REQUIRE(connected);
    const karst_cavity *first, *second;
    *connected = false;
    TRY(karst_air_update(air));
    TRY(find_room(air, a, &first));
    TRY(find_room(air, b, &second));
    *connected = first && first == second;
    return KARST_OK;
}

karst_result karst_air_count(karst_air *air, karst_air_census *census) {
    karst_air_census whole;
    TRY(karst_options_read(&whole, sizeof whole, census, "karst_air_census"));
    TRY(karst_air_update(air));
    whole = (karst_air_census){.rooms = air->rooms.list.count};
    for (karst_link *link = air->rooms.list.first; link; link = link->next) {
        uint64_t volume = OWNER_OF(link, karst_cavity, link)->head->total.volume;
        whole.volume += volume;
        whole.largest = MAX(whole.largest, volume);
    }
    karst_options_write(census, census->size, &whole, sizeof whole);
    return KARST_OK;
}
