// The edited chunks that wait to be written.
#include "save/pending.h"

#include "base/error.h"

_Static_assert(KARST_MAX_LEVEL % NODE_LEVELS == 0, "every key lies under one node");

// An empty set that has grown past this many entries gives its memory back.
enum { KEPT_CAPACITY = 1024 };

void karst_pending_init(karst_pending *pending, karst_heap *heap) {
    *pending = (karst_pending){0};
    karst_map_init(&pending->chunks, heap, sizeof(karst_unsaved));
    karst_map_init(&pending->nodes, heap, sizeof(karst_mask));
}

static void let_go(const karst_unsaved *unsaved) {
    karst_chunk_release(unsaved->chunk);
    karst_chunk_release(unsaved->made);
}

void karst_pending_release(karst_pending *pending) {
    for (size_t i = 0; i < pending->chunks.count; i++) {
        let_go(map_value_at(&pending->chunks, i));
    }
    karst_map_release(&pending->chunks);
    karst_map_release(&pending->nodes);
}

karst_result karst_pending_reserve(karst_pending *pending, size_t count) {
    count += pending->promised;
    TRY(karst_map_reserve(&pending->chunks, count));
    return karst_map_reserve(&pending->nodes, count * (KARST_MAX_LEVEL / NODE_LEVELS));
}

static karst_chunk_key node_above(karst_chunk_key key) {
    return chunk_key(int3_shift_down(chunk_key_place(key), NODE_LEVELS), key.level + NODE_LEVELS);
}

static void mark(karst_pending *pending, karst_chunk_key key) {
    for (bool is_new = true; is_new && key.level < KARST_MAX_LEVEL; key = node_above(key)) {
        karst_chunk_key node = node_above(key);
        karst_mask *children = karst_map_put(&pending->nodes, &node);
        is_new = mask_is_empty(children);
        mask_set(children, place_index(chunk_key_place(key)));
    }
}

static void unmark(karst_pending *pending, karst_chunk_key key) {
    for (; key.level < KARST_MAX_LEVEL; key = node_above(key)) {
        karst_chunk_key node = node_above(key);
        karst_mask *children = karst_map_find(&pending->nodes, &node);
        mask_clear(children, place_index(chunk_key_place(key)));
        if (!mask_is_empty(children)) {
            return;
        }
        karst_map_remove(&pending->nodes, &node);
    }
}

// Puts a chunk, or NULL, in one of an entry's places.
static void exchange(karst_pending *pending, karst_chunk **place, const karst_chunk *chunk) {
    pending->bytes += chunk ? karst_chunk_bytes(chunk) : 0;
    pending->bytes -= *place ? karst_chunk_bytes(*place) : 0;
    karst_chunk_release(*place);
    *place = chunk ? karst_chunk_retain(chunk) : NULL;
}

void karst_pending_put(karst_pending *pending, karst_chunk_key key, const karst_chunk *chunk,
                       uint64_t sequence) {
    karst_unsaved *entry = karst_map_put(&pending->chunks, &key);
    if (!entry->chunk) {
        entry->key = key;
        mark(pending, key);
    } else if (entry->sequence == 0) {
        exchange(pending, &entry->made, entry->chunk);
    }
    exchange(pending, &entry->chunk, chunk);
    entry->sequence = sequence;
}

void karst_pending_settle(karst_pending *pending, const karst_unsaved *written) {
    karst_unsaved *entry = karst_map_find(&pending->chunks, &written->key);
    exchange(pending, &entry->made, NULL);
    if (entry->chunk != written->chunk) {
        return;
    }
    exchange(pending, &entry->chunk, NULL);
    karst_map_remove(&pending->chunks, &written->key);
    unmark(pending, written->key);
    if (pending->chunks.count + pending->promised == 0 &&
        pending->chunks.capacity > KEPT_CAPACITY) {
        karst_pending_release(pending);
    }
}

static karst_mask children_under(const karst_pending *pending, karst_chunk_key key,
                                 karst_chunk_key *node) {
    karst_mask wanted = node_over(key, node);
    const karst_mask *children = karst_map_find(&pending->nodes, node);
    return children ? mask_and(children, &wanted) : mask_all(false);
}

bool karst_pending_has_any(const karst_pending *pending, karst_chunk_key key) {
    karst_chunk_key node;
    karst_mask children = children_under(pending, key, &node);
    return !mask_is_empty(&children);
}

static karst_result append(karst_heap *heap, karst_unsaved_list *list, const karst_unsaved *entry) {
    return ARRAY_APPEND(heap, list,
                        (karst_unsaved){entry->key, karst_chunk_retain(entry->chunk),
                                        entry->made ? karst_chunk_retain(entry->made) : NULL,
                                        entry->sequence});
}

karst_result karst_pending_list(const karst_pending *pending, const karst_chunk_key *key,
                                karst_unsaved_list *list) {
    karst_heap *heap = pending->chunks.heap;
    if (!key) {
        TRY(ARRAY_RESERVE(heap, list, list->count + pending->chunks.count));
        for (size_t i = 0; i < pending->chunks.count; i++) {
            TRY(append(heap, list, map_value_at(&pending->chunks, i)));
        }
        return KARST_OK;
    }
    karst_chunk_key node;
    karst_mask children = children_under(pending, *key, &node);
    FOR_EACH_BIT (index, &children) {
        karst_chunk_key child =
            chunk_key(place_within(chunk_key_place(node), index), node.level - NODE_LEVELS);
        TRY(child.level == 0 ? append(heap, list, karst_map_find(&pending->chunks, &child))
                             : karst_pending_list(pending, &child, list));
    }
    return KARST_OK;
}

void karst_unsaved_list_release(karst_heap *heap, karst_unsaved_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        let_go(&list->items[i]);
    }
    ARRAY_RELEASE(heap, list);
}
