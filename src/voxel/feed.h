// The change feed: one ring of recent changes, and a cursor for each consumer. An entry that falls
// off the ring before a consumer has read it is merged into that consumer's dirty set, which holds
// at most one entry for each chunk that is resident, was edited, or is known to the consumer.
//
// The store's view lock guards all of it. A consumer may move its own cursor with the lock held for
// reading, and if it drains the feed and retains the chunks under one hold, it sees only whole ops.
#ifndef KARST_VOXEL_FEED_H
#define KARST_VOXEL_FEED_H

#include "base/map.h"

#include <karst/voxel.h>

enum { FEED_CAPACITY = 2048 };

typedef struct karst_cursor {
    struct karst_cursor *sibling;
    uint64_t position;
    karst_map dirty;
} karst_cursor;

typedef struct karst_feed_ring {
    karst_heap *heap;
    karst_change *entries; // Allocated while there are cursors.
    uint64_t end;
    karst_cursor *cursors;
} karst_feed_ring;

// Adds a cursor at the end of the feed, with room for `dirty` calls of karst_cursor_mark().
karst_result karst_feed_attach(karst_feed_ring *feed, karst_cursor *cursor, size_t dirty);
void karst_feed_detach(karst_feed_ring *feed, karst_cursor *cursor);

// Merges a change into a cursor's dirty set, which has room.
void karst_cursor_mark(karst_cursor *cursor, const karst_change *change);

// Makes sure that `count` pushes cannot fail.
karst_result karst_feed_reserve(karst_feed_ring *feed, size_t count);
void karst_feed_push(karst_feed_ring *feed, const karst_change *change);

// Takes the consumer's next entry. False if it has read them all.
bool karst_feed_next(const karst_feed_ring *feed, karst_cursor *cursor, karst_change *change);

#endif
