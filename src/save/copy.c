// Writing a whole world to a new file: the rows of each layer as they are, oldest first, and then
// what is unsaved.
#include "save/batch.h"

typedef struct row_copier {
    karst_storage *target;
    karst_table table;
} row_copier;

static karst_result copy_row(void *context, const karst_key *key, karst_reader value) {
    const row_copier *copier = context;
    return copier->target->put(copier->target, copier->table, key, value);
}

static karst_result copy_layer(karst_storage *layer, karst_storage *target) {
    for (row_copier copier = {target, 0}; layer && copier.table < TABLE_COUNT; copier.table++) {
        karst_range rows = karst_range_of_table(copier.table);
        TRY(layer->scan(layer, &rows, true, SIZE_MAX, copy_row, &copier));
    }
    return KARST_OK;
}

// Hold `saving` and `lock`. It lets go of `lock`.
static karst_result fill(karst_batch *work, karst_storage *target) {
    karst_archive *archive = work->archive;
    karst_layers layers = archive->layers;
    uint64_t stored = archive->stored.sequence;
    bool has_gap = archive->state.sequence > stored && !karst_archive_holds(archive, stored + 1);
    work->compacts = has_gap || layers.storage[LAYER_SPILL];
    archive->is_copying = true;
    karst_result result = karst_batch_gather(work);
    karst_mutex_unlock(&archive->lock);
    TRY(result);
    karst_storage *file = layers.storage[LAYER_FILE];
    TRY(target->begin(target));
    TRY(file ? copy_layer(file, target) : karst_archive_put_first_head(archive, target));
    TRY(copy_layer(layers.storage[LAYER_SPILL], target));
    return karst_batch_put(work, target, file);
}

karst_result karst_archive_copy(karst_archive *archive, const char *path, karst_open_mode mode) {
    if (archive->is_replay) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "the world of a replay cannot be saved");
    }
    karst_storage *target;
    bool is_new;
    TRY(karst_sqlite_open(archive->heap, path, mode, &target, &is_new));
    karst_batch work = {.archive = archive, .is_for_file = true};
    karst_archive_lock_between_groups(archive, true);
    karst_result result = fill(&work, target);
    karst_mutex_lock(&archive->lock);
    archive->is_copying = false;
    karst_mutex_unlock(&archive->lock);
    karst_mutex_unlock(&archive->saving);
    karst_batch_release(&work);
    result = target->end(target, result);
    target->close(target);
    return result;
}
