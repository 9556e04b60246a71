// Finding edited chunks: in memory first, then in each layer of storage, then in a replay's base.
//
// A stored chunk has a row in two tables, its own and that of the summaries, and counts as edited
// if either says so. One lost row or page therefore shows as damage, and never as untouched ground.
#include "save/state.h"

#include "voxel/mip.h"

enum { DIRECTORY_CAPACITY = 4096 };

// The directory -----------------------------------------------------------------------------------

void karst_directory_mark(karst_archive *archive, karst_chunk_key key) {
    karst_chunk_key node;
    node_over(key, &node);
    karst_mask *stored = karst_map_find(&archive->directory, &node);
    if (stored) {
        mask_set(stored, place_index(chunk_key_place(key)));
    }
}

static karst_result mark_stored(void *context, const karst_key *key, karst_reader value) {
    (void)value;
    karst_chunk_key chunk;
    if (!karst_chunk_of_key(key, &chunk)) {
        return FAIL(KARST_ERROR_FORMAT, "a chunk's key is malformed");
    }
    mask_set(context, place_index(chunk_key_place(chunk)));
    return KARST_OK;
}

// Marks the low bits of up to `limit` stored chunks under a key.
static karst_result scan_keys(karst_archive *archive, const karst_layers *layers,
                              karst_chunk_key key, size_t limit, karst_mask *stored) {
    karst_range summaries = karst_range_under(TABLE_SUMMARIES, key);
    karst_range chunks = {TABLE_CHUNKS, summaries.first, summaries.last};
    for (size_t layer = 0; layer < LAYER_COUNT; layer++) {
        karst_storage *storage = layers->storage[layer];
        if (!storage) {
            continue;
        }
        karst_result first = karst_note_damage(
            archive, storage->scan(storage, &summaries, false, limit, mark_stored, stored));
        TRY(past_damage(first));
        karst_result second = karst_note_damage(
            archive, storage->scan(storage, &chunks, false, limit, mark_stored, stored));
        TRY(first == KARST_OK ? past_damage(second) : second);
    }
    return KARST_OK;
}

// Whether storage has a chunk under a key. The answer is at least as new as the call.
static karst_result is_stored(karst_archive *archive, karst_chunk_key key, bool *answer) {
    karst_chunk_key node;
    karst_mask wanted = node_over(key, &node);
    karst_mutex_lock(&archive->lock);
    karst_layers layers = archive->layers;
    const karst_mask *known = karst_map_find(&archive->directory, &node);
    karst_mask stored = known ? *known : mask_all(false);
    karst_mutex_unlock(&archive->lock);
    bool must_scan = !known && (layers.storage[LAYER_SPILL] || layers.storage[LAYER_FILE]);
    if (must_scan && node.level > NODE_LEVELS) {
        TRY(scan_keys(archive, &layers, key, 1, &stored));
        wanted = stored;
    } else if (must_scan) {
        TRY(scan_keys(archive, &layers, node, SIZE_MAX, &stored));
        karst_mutex_lock(&archive->lock);
        if (archive->directory.count == DIRECTORY_CAPACITY) {
            karst_map_release(&archive->directory);
        }
        karst_mask *kept = archive->layers.saves == layers.saves
                               ? karst_map_put(&archive->directory, &node)
                               : NULL;
        if (kept) {
            *kept = mask_or(kept, &stored);
        }
        karst_mutex_unlock(&archive->lock);
    }
    stored = mask_and(&stored, &wanted);
    *answer = !mask_is_empty(&stored);
    return KARST_OK;
}

bool karst_archive_has_any(karst_archive *archive, karst_chunk_key key) {
    if (!karst_chunk_key_is_sound(key)) {
        return false;
    }
    karst_mutex_lock(&archive->lock);
    bool found = karst_pending_has_any(&archive->pending, key);
    karst_mutex_unlock(&archive->lock);
    return found || is_stored(archive, key, &found) != KARST_OK || found ||
           (archive->parent && karst_archive_has_any(archive->parent, key));
}

// Loading -----------------------------------------------------------------------------------------

static karst_result decode_chunk(karst_archive *archive, const karst_bytes *row,
                                 karst_writer *writer, karst_chunk **chunk, uint64_t *sequence) {
    karst_id_map map = karst_archive_ids(archive);
    karst_reader reader = reader_of(row->items, row->count);
    uint64_t drift;
    *sequence = take_varint(&reader);
    take_bytes(&reader, &drift, sizeof drift);
    TRY(karst_take_chunk(&reader, &map, archive->heap, writer, chunk));
    (*chunk)->drift = drift;
    (*chunk)->edited = true;
    return KARST_OK;
}

karst_result karst_stored_chunk(karst_archive *archive, karst_storage *storage, karst_table table,
                                karst_chunk_key key, karst_writer *writer, karst_chunk **chunk,
                                uint64_t *sequence) {
    karst_key name = karst_key_of_chunk(key);
    karst_bytes row = {0};
    bool found;
    *chunk = NULL;
    karst_result result = karst_row_get(archive->heap, storage, table, &name, &row, &found);
    if (result == KARST_OK && found) {
        result = decode_chunk(archive, &row, writer, chunk, sequence);
    }
    ARRAY_RELEASE(archive->heap, &row);
    return result;
}

// Gives the newest stored version that is no later than op `latest`.
static karst_result load_stored(karst_archive *archive, karst_chunk_key key, uint64_t latest,
                                karst_writer *writer, karst_chunk **chunk) {
    bool must_exist;
    TRY(is_stored(archive, key, &must_exist));
    if (!must_exist) {
        return KARST_OK;
    }
    karst_layers layers = karst_archive_layers(archive);
    for (size_t layer = 0; layer < LAYER_COUNT && !*chunk; layer++) {
        karst_storage *storage = layers.storage[layer];
        uint64_t sequence = 0;
        if (storage) {
            TRY(karst_stored_chunk(archive, storage, TABLE_CHUNKS, key, writer, chunk, &sequence));
        }
        must_exist &= !*chunk;
        if (sequence > latest) {
            karst_chunk_release(*chunk);
            TRY(karst_stored_chunk(archive, storage, TABLE_BASE, key, writer, chunk, &sequence));
        }
    }
    return must_exist ? FAIL(KARST_ERROR_FORMAT, "it is missing from the file") : KARST_OK;
}

static karst_result load_base(karst_archive *archive, karst_chunk_key key, karst_writer *writer,
                              karst_chunk **chunk) {
    karst_archive *parent = archive->parent;
    return karst_note_damaged_chunk(
        parent, load_stored(parent, key, archive->parent_base, writer, chunk), key);
}

karst_result karst_archive_load(karst_archive *archive, karst_chunk_key key, karst_writer *writer,
                                karst_chunk **chunk) {
    *chunk = NULL;
    karst_mutex_lock(&archive->lock);
    const karst_unsaved *entry = karst_map_find(&archive->pending.chunks, &key);
    karst_chunk *unsaved = entry ? karst_chunk_retain(entry->chunk) : NULL;
    karst_mutex_unlock(&archive->lock);
    if (unsaved) {
        // The store gives a chunk its version, so it gets a copy, which shares the bricks.
        karst_writer_begin(writer, unsaved);
        karst_result result = karst_writer_finish(writer, chunk);
        karst_chunk_release(unsaved);
        return result;
    }
    if (!karst_chunk_key_is_sound(key)) {
        return KARST_OK;
    }
    TRY(karst_note_damaged_chunk(archive, load_stored(archive, key, UINT64_MAX, writer, chunk),
                                 key));
    return !*chunk && archive->parent ? load_base(archive, key, writer, chunk) : KARST_OK;
}

karst_result karst_archive_keep(karst_archive *archive, karst_chunk_key key, karst_writer *writer,
                                karst_chunk **chunk) {
    for (;;) {
        uint64_t saves = karst_archive_layers(archive).saves;
        karst_chunk *earlier;
        TRY(karst_archive_load(archive, key, writer, &earlier));
        if (earlier) {
            karst_chunk_release(*chunk);
            *chunk = earlier;
            return KARST_OK;
        }
        karst_mutex_lock(&archive->lock);
        bool is_first =
            archive->layers.saves == saves && !karst_map_find(&archive->pending.chunks, &key);
        karst_result result = karst_pending_reserve(&archive->pending, 1);
        if (is_first && result == KARST_OK) {
            karst_pending_put(&archive->pending, key, *chunk, 0);
            karst_archive_schedule(archive);
        }
        karst_mutex_unlock(&archive->lock);
        if (is_first) {
            return result;
        }
    }
}

// Summaries ---------------------------------------------------------------------------------------

karst_result karst_stored_summary(const karst_bytes *content, const karst_id_map *map,
                                  karst_brick_parts *parts, karst_brick_room *room,
                                  karst_brick *summary) {
    karst_reader reader = reader_of(content->items, content->count);
    *summary = karst_take_coarse_brick(&reader, map, parts, room);
    return reader_is_done(&reader) ? KARST_OK : FAIL(KARST_ERROR_FORMAT, "it is malformed");
}

typedef struct tour {
    karst_archive *archive;
    karst_summary_visitor visit;
    void *context;
    karst_result visited; // What the visitor last said.
    karst_map seen;
    karst_unsaved_list unsaved;
    karst_keys keys;
    karst_bytes row;
    karst_writer *writer;
    karst_brick_room room;
    karst_brick_parts parts;
} tour;

static karst_result show(tour *trip, karst_chunk_key key, karst_brick summary) {
    if (!karst_map_put(&trip->seen, &key)) {
        return FAIL_MEMORY();
    }
    return trip->visited = trip->visit(trip->context, key, summary);
}

static karst_result show_row(void *context, const karst_key *key, karst_reader value) {
    tour *trip = context;
    karst_archive *archive = trip->archive;
    karst_chunk_key chunk;
    if (!karst_chunk_of_key(key, &chunk) || karst_map_find(&trip->seen, &chunk)) {
        return KARST_OK;
    }
    karst_id_map map = karst_archive_ids(archive);
    karst_brick summary;
    karst_result result = karst_row_unseal(archive->heap, TABLE_SUMMARIES, key, value, &trip->row);
    if (result == KARST_OK) {
        result = karst_stored_summary(&trip->row, &map, &trip->parts, &trip->room, &summary);
    }
    return result == KARST_OK
               ? show(trip, chunk, summary)
               : past_damage(karst_note_damaged_row(archive, result, TABLE_SUMMARIES, key));
}

// A base keeps no summaries, so they are made from its chunks.
static karst_result show_base(tour *trip, const karst_range *range) {
    karst_archive *archive = trip->archive;
    karst_layers layers = karst_archive_layers(archive->parent);
    for (size_t layer = 0; layer < LAYER_COUNT; layer++) {
        if (layers.storage[layer]) {
            TRY(karst_keys_scan(archive->heap, layers.storage[layer], range, &trip->keys));
        }
    }
    TRY(karst_writer_create(archive->heap, &trip->writer));
    for (size_t i = 0; i < trip->keys.count; i++) {
        karst_chunk_key key;
        karst_chunk *chunk = NULL;
        if (karst_chunk_of_key(&trip->keys.items[i], &key) && !karst_map_find(&trip->seen, &key)) {
            TRY(past_damage(load_base(archive, key, trip->writer, &chunk)));
        }
        karst_result result =
            chunk
                ? show(trip, key, karst_chunk_summary(chunk, archive->is_smooth, trip->room.bytes))
                : KARST_OK;
        karst_chunk_release(chunk);
        TRY(result);
    }
    return KARST_OK;
}

static karst_result go_round(tour *trip, const karst_chunk_key *key) {
    karst_archive *archive = trip->archive;
    karst_mutex_lock(&archive->lock);
    karst_layers layers = archive->layers;
    karst_result result = karst_pending_list(&archive->pending, key, &trip->unsaved);
    karst_mutex_unlock(&archive->lock);
    TRY(result);
    for (size_t i = 0; i < trip->unsaved.count; i++) {
        const karst_unsaved *entry = &trip->unsaved.items[i];
        TRY(show(trip, entry->key,
                 karst_chunk_summary(entry->chunk, archive->is_smooth, trip->room.bytes)));
    }
    karst_range range =
        key ? karst_range_under(TABLE_SUMMARIES, *key) : karst_range_of_table(TABLE_SUMMARIES);
    for (size_t layer = 0; layer < LAYER_COUNT; layer++) {
        karst_storage *storage = layers.storage[layer];
        result =
            storage ? storage->scan(storage, &range, true, SIZE_MAX, show_row, trip) : KARST_OK;
        TRY(trip->visited);
        TRY(past_damage(karst_note_damage(archive, result)));
    }
    return archive->parent ? show_base(trip, &range) : KARST_OK;
}

karst_result karst_archive_visit(karst_archive *archive, const karst_chunk_key *key,
                                 karst_summary_visitor visit, void *context) {
    if (key && !karst_archive_has_any(archive, *key)) {
        return KARST_OK;
    }
    karst_heap *heap = archive->heap;
    tour *trip = karst_allocate_zeroed(heap, sizeof *trip);
    if (!trip) {
        return FAIL_MEMORY();
    }
    trip->archive = archive;
    trip->visit = visit;
    trip->context = context;
    karst_map_init(&trip->seen, heap, 0);
    karst_result result = go_round(trip, key);
    karst_map_release(&trip->seen);
    karst_unsaved_list_release(heap, &trip->unsaved);
    karst_writer_destroy(trip->writer);
    ARRAY_RELEASE(heap, &trip->keys);
    ARRAY_RELEASE(heap, &trip->row);
    karst_release(heap, trip, sizeof *trip);
    return result;
}
