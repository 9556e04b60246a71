// A game's own place in the change feed.
#include "world/world.h"

#include "base/error.h"
#include "base/options.h"

struct karst_feed {
    karst_store *store;
    karst_cursor cursor;
};

karst_result karst_feed_create(karst_world *world, karst_feed **feed) {
    REQUIRE(world);
    REQUIRE(feed);
    *feed = NULL;
    karst_feed *made = karst_allocate(&world->heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    made->store = &world->store;
    karst_result result = karst_store_follow(made->store, &made->cursor);
    if (result != KARST_OK) {
        karst_release(&world->heap, made, sizeof *made);
        return result;
    }
    *feed = made;
    return KARST_OK;
}

void karst_feed_destroy(karst_feed *feed) {
    if (feed) {
        karst_store_unfollow(feed->store, &feed->cursor);
        karst_release(feed->store->heap, feed, sizeof *feed);
    }
}

size_t karst_feed_poll(karst_feed *feed, karst_change *changes, size_t capacity, size_t stride) {
    size_t count = 0;
    karst_change change;
    karst_read_lock(&feed->store->view);
    while (count < capacity && karst_feed_next(&feed->store->feed, &feed->cursor, &change)) {
        karst_options_write((char *)changes + count++ * stride, MIN(stride, sizeof change), &change,
                            sizeof change);
    }
    karst_read_unlock(&feed->store->view);
    return count;
}
