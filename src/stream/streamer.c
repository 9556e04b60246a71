// The streamer's lifetime, its viewers and consumers, and what it can be asked.
#include "stream/streamer.h"

#include <string.h>

#define DEFAULT_BUDGET ((size_t)1 << 30)

karst_result karst_streamer_create(karst_residency *residency, karst_streamer **streamer) {
    karst_streamer *made = karst_allocate_zeroed(residency->store->heap, sizeof *made);
    *streamer = made;
    if (!made) {
        return FAIL_MEMORY();
    }
    made->store = residency->store;
    made->desk.stats = (karst_stream_stats){.radius_scale = 1, .is_settled = true};
    made->sequel.run = karst_streamer_go_on;
    karst_mutex_init(&made->desk.lock);
    karst_mutex_init(&made->lock);
    karst_wants_init(&made->wants, residency);
    karst_streamer_set_budget(made, DEFAULT_BUDGET);
    return KARST_OK;
}

void karst_streamer_free_viewer(karst_streamer *streamer, karst_viewer *viewer) {
    list_remove(&streamer->viewers, &viewer->link);
    for (size_t level = 0; level < COUNT_OF(viewer->shells); level++) {
        karst_shell_release(&viewer->shells[level]);
    }
    karst_release(streamer->store->heap, viewer, sizeof *viewer);
}

void karst_streamer_destroy(karst_streamer *streamer) {
    if (!streamer) {
        return;
    }
    while (streamer->viewers.first) {
        karst_streamer_free_viewer(streamer, viewer_at(streamer->viewers.first));
    }
    if (streamer->is_following) {
        karst_store_unfollow(streamer->store, &streamer->cursor);
    }
    ARRAY_RELEASE(streamer->store->heap, &streamer->desk.demands.queue);
    karst_wants_release(&streamer->wants);
    karst_mutex_destroy(&streamer->lock);
    karst_mutex_destroy(&streamer->desk.lock);
    karst_release(streamer->store->heap, streamer, sizeof *streamer);
}

// Viewers -----------------------------------------------------------------------------------------

// Tells the desk that a viewer has come, or is leaving.
static void announce(karst_viewer *viewer) {
    karst_streamer *streamer = viewer->streamer;
    karst_mutex_lock(&streamer->desk.lock);
    (viewer->is_leaving ? list_remove : list_append)(&streamer->desk.viewers, &viewer->desk_link);
    streamer->desk.has_news = true;
    karst_mutex_unlock(&streamer->desk.lock);
}

// Growing a large map takes milliseconds, so they all grow now and not in the middle of a flight.
static karst_result make_room_for(karst_streamer *streamer, const karst_viewer_desc *desc) {
    const karst_viewer viewer = {.desc = *desc};
    size_t count = 0;
    for (int32_t level = 0; level <= KARST_MAX_LEVEL; level++) {
        karst_shell_goal goal = karst_viewer_goal(&viewer, level, 1);
        karst_box world = box_coarsen(streamer->store->bounds, CHUNK_SHIFT + level);
        count += (size_t)MIN(karst_shell_bound(&goal, level), box_volume(world));
    }
    TRY(karst_map_reserve(&streamer->wants.by_key, count));
    karst_mutex_lock(&streamer->store->turn);
    karst_result result = karst_residency_expect(streamer->wants.residency, count);
    karst_mutex_unlock(&streamer->store->turn);
    return result;
}

static karst_result add_viewer(karst_streamer *streamer, const karst_viewer_desc *desc,
                               karst_viewer **viewer) {
    TRY(make_room_for(streamer, desc));
    if (!streamer->is_following) {
        TRY(karst_store_follow(streamer->store, &streamer->cursor));
        streamer->is_following = true;
    }
    karst_viewer *made = karst_allocate(streamer->store->heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    *made = (karst_viewer){.streamer = streamer, .desc = *desc, .wish = *desc};
    for (int32_t level = 0; level <= KARST_MAX_LEVEL; level++) {
        karst_shell_init(&made->shells[level], streamer->store->heap, level);
    }
    list_append(&streamer->viewers, &made->link);
    announce(made);
    *viewer = made;
    return KARST_OK;
}

karst_result karst_streamer_add_viewer(karst_streamer *streamer, const karst_viewer_desc *desc,
                                       karst_viewer **viewer) {
    karst_viewer_desc whole;
    TRY(karst_viewer_read(desc, &whole));
    karst_mutex_lock(&streamer->lock);
    karst_result result = add_viewer(streamer, &whole, viewer);
    karst_mutex_unlock(&streamer->lock);
    return result;
}

void karst_viewer_destroy(karst_viewer *viewer) {
    if (viewer) {
        karst_streamer *streamer = viewer->streamer;
        karst_mutex_lock(&streamer->lock);
        viewer->is_leaving = true;
        announce(viewer);
        karst_mutex_unlock(&streamer->lock);
    }
}

static karst_result describe(karst_viewer *viewer, const karst_viewer_desc *desc) {
    karst_viewer_desc whole;
    TRY(karst_viewer_read(desc, &whole));
    viewer->wish = whole;
    viewer->streamer->desk.has_news = true;
    return KARST_OK;
}

karst_result karst_viewer_change(karst_viewer *viewer, const karst_viewer_desc *desc) {
    REQUIRE(viewer);
    karst_mutex_lock(&viewer->streamer->desk.lock);
    karst_result result = describe(viewer, desc);
    karst_mutex_unlock(&viewer->streamer->desk.lock);
    return result;
}

karst_result karst_viewer_move(karst_viewer *viewer, karst_point position, const float facing[3]) {
    REQUIRE(viewer);
    karst_mutex_lock(&viewer->streamer->desk.lock);
    karst_viewer_desc desc = viewer->wish;
    desc.position = position;
    if (facing) {
        memcpy(desc.facing, facing, sizeof desc.facing);
    }
    karst_result result = describe(viewer, &desc);
    karst_mutex_unlock(&viewer->streamer->desk.lock);
    return result;
}

// Consumers ---------------------------------------------------------------------------------------

void karst_streamer_attach(karst_streamer *streamer, karst_consumer *consumer) {
    karst_mutex_lock(&streamer->lock);
    karst_mutex_lock(&streamer->desk.lock);
    consumer->sibling = streamer->governor.consumers;
    streamer->governor.consumers = consumer;
    karst_mutex_unlock(&streamer->desk.lock);
    karst_mutex_unlock(&streamer->lock);
}

void karst_streamer_detach(karst_streamer *streamer, karst_consumer *consumer) {
    karst_mutex_lock(&streamer->lock);
    karst_mutex_lock(&streamer->desk.lock);
    karst_consumer **link = &streamer->governor.consumers;
    while (*link != consumer) {
        link = &(*link)->sibling;
    }
    *link = consumer->sibling;
    karst_mutex_unlock(&streamer->desk.lock);
    karst_mutex_unlock(&streamer->lock);
}

// Memory ------------------------------------------------------------------------------------------

void karst_streamer_set_budget(karst_streamer *streamer, size_t bytes) {
    counter_set(&streamer->wants.maker.budget, (int64_t)MIN(bytes, (uint64_t)INT64_MAX));
}

karst_result karst_streamer_make_room(karst_streamer *streamer) {
    bool more = maker_is_over_budget(&streamer->wants.maker);
    while (more) {
        karst_mutex_lock(&streamer->store->turn);
        karst_result result = karst_residency_evict(streamer->wants.residency, SIZE_MAX, &more);
        karst_mutex_unlock(&streamer->store->turn);
        TRY(result);
    }
    return KARST_OK;
}

// Questions ---------------------------------------------------------------------------------------

bool karst_streamer_is_ready(karst_streamer *streamer, karst_box box) {
    uint64_t shown = UINT64_MAX;
    karst_mutex_lock(&streamer->desk.lock);
    for (const karst_consumer *consumer = streamer->governor.consumers; consumer;
         consumer = consumer->sibling) {
        shown = MIN(shown, (uint64_t)counter_get(&consumer->shown_version));
    }
    karst_mutex_unlock(&streamer->desk.lock);

    karst_store *store = streamer->store;
    karst_box chunks = store_chunks_in(store, box);
    bool is_ready = true;
    karst_read_lock(&store->view);
    FOR_EACH_IN_BOX (at, chunks) {
        const karst_chunk *chunk = store_find(store, chunk_key(at, 0));
        if (!chunk || chunk->version > shown) {
            is_ready = false;
            break;
        }
    }
    karst_read_unlock(&store->view);
    return is_ready;
}

karst_stream_stats karst_streamer_stats(karst_streamer *streamer) {
    karst_mutex_lock(&streamer->desk.lock);
    karst_stream_stats stats = streamer->desk.stats;
    stats.is_settled &= !streamer->desk.has_news;
    karst_mutex_unlock(&streamer->desk.lock);
    stats.made_chunks = (uint64_t)counter_get(&streamer->wants.maker.made);
    karst_read_lock(&streamer->store->view);
    stats.resident_chunks = (uint32_t)streamer->store->chunks.count;
    karst_read_unlock(&streamer->store->view);
    return stats;
}
