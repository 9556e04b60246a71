// The game's blobs: those that wait to be written, over those in storage.
#include "save/state.h"

static size_t blob_bytes(const karst_blob *blob) {
    return sizeof *blob + blob->size;
}

static void release_blob(karst_heap *heap, karst_blob *blob) {
    if (blob && counter_add(&blob->references, -1) == 1) {
        karst_release(heap, blob, blob_bytes(blob));
    }
}

void karst_blob_list_release(karst_heap *heap, karst_blob_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        release_blob(heap, list->items[i]);
    }
    ARRAY_RELEASE(heap, list);
}

// The place of the first blob whose key is not below `key`. Gives that blob if it has the key.
static size_t place_of(const karst_blob_list *list, const karst_key *key, karst_blob **exact) {
    size_t low = 0;
    size_t high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (karst_compare_keys(&list->items[middle]->key, key) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    bool is_there = low < list->count && karst_compare_keys(&list->items[low]->key, key) == 0;
    *exact = is_there ? list->items[low] : NULL;
    return low;
}

void karst_blobs_settle(karst_archive *archive, const karst_blob_list *written) {
    size_t kept = 0;
    for (size_t i = 0; i < archive->blobs.count; i++) {
        karst_blob *blob = archive->blobs.items[i];
        karst_blob *stored;
        place_of(written, &blob->key, &stored);
        if (stored == blob) {
            archive->blob_bytes -= blob_bytes(blob);
            release_blob(archive->heap, blob);
        } else {
            archive->blobs.items[kept++] = blob;
        }
    }
    archive->blobs.count = kept;
}

// Puts a blob in the list, and leaves `blob` holding the one that it displaced, or NULL.
static karst_result exchange_blob(karst_archive *archive, karst_blob **blob) {
    karst_blob_list *list = &archive->blobs;
    TRY(ARRAY_RESERVE(archive->heap, list, list->count + 1));
    karst_blob *old;
    size_t place = place_of(list, &(*blob)->key, &old);
    if (!old) {
        memmove(list->items + place + 1, list->items + place,
                (list->count++ - place) * sizeof(karst_blob *));
    }
    archive->blob_bytes += blob_bytes(*blob) - (old ? blob_bytes(old) : 0);
    list->items[place] = *blob;
    *blob = old;
    karst_archive_schedule(archive);
    return KARST_OK;
}

karst_result karst_archive_set_blob(karst_archive *archive, const karst_key *key, const void *bytes,
                                    size_t size) {
    karst_blob *blob = karst_allocate(archive->heap, sizeof *blob + size);
    if (!blob) {
        return FAIL_MEMORY();
    }
    *blob = (karst_blob){.references = {1}, .key = *key, .size = size};
    put_bytes(blob->bytes, bytes, size);
    karst_mutex_lock(&archive->lock);
    karst_result result = exchange_blob(archive, &blob);
    karst_mutex_unlock(&archive->lock);
    release_blob(archive->heap, blob);
    return result;
}

karst_result karst_archive_get_blob(karst_archive *archive, const karst_key *key, void *bytes,
                                    size_t capacity, size_t *size) {
    karst_blob *blob;
    karst_mutex_lock(&archive->lock);
    karst_layers layers = archive->layers;
    place_of(&archive->blobs, key, &blob);
    if (blob) {
        counter_add(&blob->references, 1);
    }
    karst_mutex_unlock(&archive->lock);
    karst_bytes row = {0};
    karst_result result = KARST_OK;
    bool found = blob != NULL;
    for (size_t layer = 0; layer < LAYER_COUNT && result == KARST_OK && !found; layer++) {
        if (layers.storage[layer]) {
            result =
                karst_row_get(archive->heap, layers.storage[layer], TABLE_BLOBS, key, &row, &found);
        }
    }
    *size = blob ? blob->size : found && result == KARST_OK ? row.count : 0;
    if (MIN(*size, capacity) != 0) {
        memcpy(bytes, blob ? blob->bytes : row.items, MIN(*size, capacity));
    }
    release_blob(archive->heap, blob);
    ARRAY_RELEASE(archive->heap, &row);
    return karst_note_damaged_row(archive, result, TABLE_BLOBS, key);
}

static karst_result list_unsaved(karst_archive *archive, const karst_range *range,
                                 karst_keys *keys) {
    const karst_blob_list *list = &archive->blobs;
    karst_blob *first;
    for (size_t i = place_of(list, &range->first, &first);
         i < list->count && karst_compare_keys(&list->items[i]->key, &range->last) <= 0; i++) {
        TRY(ARRAY_APPEND(archive->heap, keys, list->items[i]->key));
    }
    return KARST_OK;
}

karst_result karst_archive_find_blobs(karst_archive *archive, const karst_range *range,
                                      karst_keys *keys) {
    karst_mutex_lock(&archive->lock);
    karst_layers layers = archive->layers;
    karst_result result = list_unsaved(archive, range, keys);
    karst_mutex_unlock(&archive->lock);
    TRY(result);
    for (size_t layer = 0; layer < LAYER_COUNT; layer++) {
        if (layers.storage[layer]) {
            TRY(karst_note_damage(
                archive, karst_keys_scan(archive->heap, layers.storage[layer], range, keys)));
        }
    }
    karst_keys_sort(keys);
    // Some have been removed. A damaged one is listed, so that it does not vanish unseen.
    size_t kept = 0;
    for (size_t i = 0; i < keys->count; i++) {
        size_t size;
        result = karst_archive_get_blob(archive, &keys->items[i], NULL, 0, &size);
        TRY(past_damage(result));
        if (size != 0 || result != KARST_OK) {
            keys->items[kept++] = keys->items[i];
        }
    }
    keys->count = kept;
    return KARST_OK;
}
