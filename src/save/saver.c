// Saving: one transaction for all that is unsaved, and the rules for when it happens.
#include "save/batch.h"

#include "base/clock.h"
#include "save/group.h"

enum { MILLISECOND = 1000000, RETRY_DELAY = 250 * MILLISECOND };

// Edits wait for a save only once this much more than twice the budget is unsaved.
enum { BACKLOG_MARGIN = 16 << 20 };

static karst_result write_out(karst_batch *work) {
    karst_archive *archive = work->archive;
    karst_storage *storage =
        archive->layers.storage[archive->writes_file ? LAYER_FILE : LAYER_SPILL];
    if (!storage) {
        TRY(karst_sqlite_open_temporary(archive->heap, &storage));
        karst_mutex_lock(&archive->lock);
        archive->layers.storage[LAYER_SPILL] = storage;
        karst_mutex_unlock(&archive->lock);
    }
    karst_result result = storage->begin(storage);
    return storage->end(storage,
                        result == KARST_OK ? karst_batch_put(work, storage, storage) : result);
}

// Lets go of what has been written. Hold the lock.
static void settle(const karst_batch *work) {
    karst_archive *archive = work->archive;
    archive->layers.saves++;
    for (size_t i = 0; i < work->chunks.count; i++) {
        karst_directory_mark(archive, work->chunks.items[i].key);
        karst_pending_settle(&archive->pending, &work->chunks.items[i]);
    }
    karst_blobs_settle(archive, &work->blobs);
    if (!archive->writes_file) {
        return;
    }
    for (size_t i = 0; i < work->spans.count; i++) {
        const karst_span *part = &work->spans.items[i];
        part->block->saved = part->end;
        archive->unsaved_tape_bytes -= part->end - part->start;
    }
    archive->stored = work->state;
    archive->stored_materials_revision = work->materials_revision;
    archive->state.base = work->state.base;
    archive->state.base_hash = work->state.base_hash;
    karst_archive_trim(archive);
}

// Hold `saving` and `lock`. It lets go of `lock`.
static karst_result save_batch(karst_batch *work) {
    karst_archive *archive = work->archive;
    archive->due = 0;
    karst_result result = karst_batch_gather(work);
    karst_mutex_unlock(&archive->lock);
    bool is_needed = work->chunks.count + work->blobs.count + work->spans.count != 0 ||
                     (archive->writes_file && work->state.tick != archive->stored.tick) ||
                     work->state.base != archive->stored.base;
    if (result == KARST_OK && is_needed) {
        result = write_out(work);
    }
    karst_mutex_lock(&archive->lock);
    karst_failure_keep(&archive->failure, result);
    if (result != KARST_OK) {
        archive->due = karst_clock_now() + MAX(archive->delay, RETRY_DELAY);
        karst_archive_schedule(archive);
        karst_condition_wake_one(&archive->wake);
    } else if (is_needed) {
        settle(work);
    }
    karst_mutex_unlock(&archive->lock);
    return result;
}

bool karst_archive_lock_between_groups(karst_archive *archive, bool may_wait) {
    for (;;) {
        karst_mutex_lock(&archive->saving);
        karst_mutex_lock(&archive->lock);
        if (archive->groups == 0) {
            return true;
        }
        karst_mutex_unlock(&archive->saving);
        if (may_wait) {
            karst_condition_wait(&archive->ungrouped, &archive->lock);
        }
        karst_mutex_unlock(&archive->lock);
        if (!may_wait) {
            return false;
        }
    }
}

karst_result karst_archive_save(karst_archive *archive, karst_save_kind kind) {
    bool spills = kind == SAVE_SPILL || kind == SAVE_IF_FREE;
    if ((!archive->writes_file && !spills) ||
        !karst_archive_lock_between_groups(archive, kind != SAVE_IF_FREE)) {
        return KARST_OK;
    }
    karst_batch work = {
        .archive = archive, .is_for_file = archive->writes_file, .compacts = kind == SAVE_COMPACT};
    karst_result result = save_batch(&work);
    karst_mutex_unlock(&archive->saving);
    karst_batch_release(&work);
    return result;
}

karst_result karst_archive_durable(karst_archive *archive, uint64_t *sequence) {
    karst_mutex_lock(&archive->lock);
    *sequence = archive->stored.sequence;
    karst_result result = karst_failure_raise(&archive->failure);
    karst_mutex_unlock(&archive->lock);
    return result;
}

// When to save ------------------------------------------------------------------------------------

static size_t backlog(const karst_archive *archive) {
    return archive->pending.bytes + archive->blob_bytes + archive->unsaved_tape_bytes;
}

// After a failure, only time brings the next attempt.
static bool is_past(const karst_archive *archive, size_t budget) {
    return backlog(archive) > budget && archive->failure.result == KARST_OK;
}

static bool is_due(const karst_archive *archive) {
    return is_past(archive, archive->budget) ||
           (archive->due != 0 && karst_clock_now() >= archive->due);
}

static void save_in_background(void *context) {
    karst_archive *archive = context;
    karst_mutex_lock(&archive->lock);
    while (!archive->is_closing) {
        if (archive->groups != 0) {
            karst_condition_wait(&archive->ungrouped, &archive->lock);
        } else if (is_due(archive)) {
            karst_mutex_unlock(&archive->lock);
            karst_archive_save(archive, SAVE_IF_FREE);
            karst_mutex_lock(&archive->lock);
        } else if (archive->due == 0) {
            karst_condition_wait(&archive->wake, &archive->lock);
        } else {
            uint64_t left = archive->due - MIN(karst_clock_now(), archive->due);
            karst_condition_wait_for(&archive->wake, &archive->lock,
                                     (uint32_t)MIN(left / MILLISECOND + 1, 1 << 30));
        }
    }
    karst_mutex_unlock(&archive->lock);
}

// The thread is started when first needed, and is the archive's own, as it mostly sleeps or waits
// for the disk. If it cannot be, karst_archive_catch_up() does its work.
void karst_archive_schedule(karst_archive *archive) {
    bool is_news = is_past(archive, archive->budget);
    if (archive->writes_file && archive->due == 0) {
        archive->due = karst_clock_now() + archive->delay;
        is_news = true;
    }
    if (archive->may_start_thread && (is_news || archive->due != 0)) {
        archive->may_start_thread = false;
        archive->has_thread =
            karst_thread_start(&archive->thread, save_in_background, archive) == KARST_OK;
    }
    if (is_news) {
        karst_condition_wake_one(&archive->wake);
    }
}

void karst_archive_catch_up(karst_archive *archive) {
    karst_mutex_lock(&archive->lock);
    bool must_save = archive->has_thread ? is_past(archive, 2 * archive->budget + BACKLOG_MARGIN)
                                         : is_due(archive);
    karst_mutex_unlock(&archive->lock);
    if (must_save) {
        karst_archive_save(archive, SAVE_IF_FREE); // karst_archive_durable() tells of a failure.
    }
}

void karst_archive_begin_group(karst_archive *archive) {
    karst_mutex_lock(&archive->lock);
    archive->groups++;
    karst_mutex_unlock(&archive->lock);
}

void karst_archive_end_group(karst_archive *archive) {
    karst_mutex_lock(&archive->lock);
    archive->groups--;
    karst_condition_wake_all(&archive->ungrouped);
    karst_mutex_unlock(&archive->lock);
}

void karst_archive_set_budget(karst_archive *archive, size_t bytes) {
    karst_mutex_lock(&archive->lock);
    archive->budget = MIN(bytes, SIZE_MAX / 4);
    if (is_past(archive, archive->budget)) {
        karst_archive_schedule(archive);
    }
    karst_mutex_unlock(&archive->lock);
}

void karst_archive_stop(karst_archive *archive) {
    karst_mutex_lock(&archive->lock);
    archive->is_closing = true;
    archive->may_start_thread = false;
    karst_condition_wake_one(&archive->wake);
    karst_mutex_unlock(&archive->lock);
    if (archive->has_thread) {
        karst_thread_join(&archive->thread);
    }
    karst_archive_save(archive, SAVE_FLUSH);
}
