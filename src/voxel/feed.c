// The change feed.
#include "voxel/feed.h"

#include "base/error.h"
#include "voxel/mask.h"

#define RING_BYTES (FEED_CAPACITY * sizeof(karst_change))

typedef struct dirty_chunk {
    karst_change change;
    bool matters; // The consumer had the chunk before these changes, or one of them is an edit.
} dirty_chunk;

karst_result karst_feed_attach(karst_feed_ring *feed, karst_cursor *cursor, size_t dirty) {
    *cursor = (karst_cursor){.sibling = feed->cursors, .position = feed->end};
    karst_map_init(&cursor->dirty, feed->heap, sizeof(dirty_chunk));
    TRY(karst_map_reserve(&cursor->dirty, dirty));
    if (!feed->entries) {
        feed->entries = karst_allocate(feed->heap, RING_BYTES);
    }
    if (!feed->entries) {
        karst_map_release(&cursor->dirty);
        return FAIL_MEMORY();
    }
    feed->cursors = cursor;
    return KARST_OK;
}

void karst_feed_detach(karst_feed_ring *feed, karst_cursor *cursor) {
    karst_cursor **link = &feed->cursors;
    while (*link != cursor) {
        link = &(*link)->sibling;
    }
    *link = cursor->sibling;
    karst_map_release(&cursor->dirty);
    if (!feed->cursors) {
        karst_release(feed->heap, feed->entries, RING_BYTES);
        feed->entries = NULL;
    }
}

void karst_cursor_mark(karst_cursor *cursor, const karst_change *change) {
    dirty_chunk *dirty = karst_map_put(&cursor->dirty, &change->chunk);
    karst_change merged = *change;
    merged.merged = true;
    if (!dirty->change.merged) {
        *dirty = (dirty_chunk){merged, change->cause != KARST_CAUSE_LOAD};
        return;
    }
    dirty->matters |= change->cause == KARST_CAUSE_EDIT;
    if (change->cause == KARST_CAUSE_UNLOAD && !dirty->matters) {
        karst_map_remove(&cursor->dirty, &change->chunk);
        return;
    }
    if (change->cause != KARST_CAUSE_UNLOAD && dirty->change.cause == KARST_CAUSE_LOAD) {
        merged.cause = KARST_CAUSE_LOAD;
    }
    merged.bricks = mask_or(&merged.bricks, &dirty->change.bricks);
    merged.channels |= dirty->change.channels;
    dirty->change = merged;
}

karst_result karst_feed_reserve(karst_feed_ring *feed, size_t count) {
    for (karst_cursor *cursor = feed->cursors; cursor; cursor = cursor->sibling) {
        size_t unread = (size_t)(feed->end - cursor->position) + count;
        TRY(karst_map_reserve(&cursor->dirty, unread > FEED_CAPACITY ? unread - FEED_CAPACITY : 0));
    }
    return KARST_OK;
}

void karst_feed_push(karst_feed_ring *feed, const karst_change *change) {
    if (!feed->cursors) {
        return;
    }
    karst_change *entry = &feed->entries[feed->end % FEED_CAPACITY];
    for (karst_cursor *cursor = feed->cursors; cursor; cursor = cursor->sibling) {
        if (feed->end - cursor->position == FEED_CAPACITY) {
            karst_cursor_mark(cursor, entry);
            cursor->position++;
        }
    }
    *entry = *change;
    feed->end++;
}

bool karst_feed_next(const karst_feed_ring *feed, karst_cursor *cursor, karst_change *change) {
    if (cursor->dirty.count != 0) {
        const dirty_chunk *dirty = map_value_at(&cursor->dirty, cursor->dirty.count - 1);
        *change = dirty->change;
        karst_map_remove(&cursor->dirty, &change->chunk);
        if (cursor->dirty.count == 0) {
            karst_map_release(&cursor->dirty);
        }
        return true;
    }
    if (cursor->position == feed->end) {
        return false;
    }
    *change = feed->entries[cursor->position++ % FEED_CAPACITY];
    return true;
}
