// Saving: when it happens, and the one transaction that holds all the ops so far with their chunks.
#include "save/state.h"

#include "base/clock.h"
#include "voxel/mip.h"

enum { MILLISECOND = 1000000, RETRY_DELAY = 250 * MILLISECOND };

// Edits wait for a save only once this much more than twice the budget is unsaved.
enum { BACKLOG_MARGIN = 16 << 20 };

// The unsaved part of a block.
typedef struct span {
    karst_tape_kind tape;
    karst_block *block;
    size_t start, end;
    uint64_t last;
} span;

// All that was unsaved at one moment, and the means to write it.
typedef struct batch {
    karst_archive *archive;
    bool compacts;
    karst_state state;
    karst_unsaved_list chunks;
    karst_blob_list blobs;
    ARRAY(span) spans;
    karst_bytes materials; // Has no items if they need not be written.
    uint64_t materials_revision;
    karst_row_writer writer;
    karst_bytes row;
} batch;

// The snapshot ------------------------------------------------------------------------------------

static karst_result gather_spans(batch *work, karst_tape_kind kind) {
    const karst_tape *tape = &work->archive->tapes[kind];
    karst_block *const *blocks = tape->blocks.items;
    size_t first = tape->blocks.count;
    while (first != 0 && blocks[first - 1]->saved != blocks[first - 1]->used) {
        first--;
    }
    TRY(ARRAY_RESERVE(tape->heap, &work->spans, work->spans.count + tape->blocks.count - first));
    for (size_t i = first; i < tape->blocks.count; i++) {
        work->spans.items[work->spans.count++] =
            (span){kind, blocks[i], blocks[i]->saved, blocks[i]->used, blocks[i]->last};
    }
    return KARST_OK;
}

static karst_result gather(batch *work) {
    karst_archive *archive = work->archive;
    work->state = archive->state;
    TRY(karst_pending_list(&archive->pending, NULL, &work->chunks));
    TRY(ARRAY_RESERVE(archive->heap, &work->blobs, archive->blobs.count));
    for (size_t i = 0; i < archive->blobs.count; i++) {
        counter_add(&archive->blobs.items[i]->references, 1);
        work->blobs.items[work->blobs.count++] = archive->blobs.items[i];
    }
    if (!archive->writes_file) {
        return KARST_OK;
    }
    if (work->compacts) {
        work->state.base = work->state.sequence;
        work->state.base_hash = work->state.hash;
    }
    work->materials_revision = archive->materials_revision;
    if (work->compacts || archive->materials_revision != archive->stored_materials_revision) {
        TRY(karst_materials_encode(archive->heap, &work->materials, &archive->materials));
    }
    TRY(gather_spans(work, TAPE_RECORDS));
    return gather_spans(work, TAPE_IMAGES);
}

// The transaction ---------------------------------------------------------------------------------

static karst_result put_row(batch *work, karst_table table, const karst_key *key) {
    return karst_row_put(&work->writer, table, key, reader_of(work->row.items, work->row.count));
}

static karst_result put_chunk(batch *work, karst_table table, const karst_key *key,
                              const karst_chunk *chunk, uint64_t sequence) {
    karst_id_map map = ids_to_file(work->archive);
    uint8_t *out;
    work->row.count = 0;
    TRY(bytes_extend(work->archive->heap, &work->row,
                     VARINT_MAX_BYTES + sizeof chunk->drift + coded_chunk_bound(chunk), &out));
    out = put_varint(out, sequence);
    out = put_bytes(out, &chunk->drift, sizeof chunk->drift);
    bytes_settle(&work->row, karst_put_chunk(out, chunk, &map));
    return put_row(work, table, key);
}

static karst_result put_summary(batch *work, const karst_key *key, const karst_chunk *chunk) {
    karst_id_map map = ids_to_file(work->archive);
    karst_brick_room summary;
    uint8_t bytes[BRICK_MAX_BYTES];
    uint8_t *end = put_brick(bytes, karst_chunk_summary(chunk, summary.bytes), &map);
    return karst_row_put(&work->writer, TABLE_SUMMARIES, key,
                         reader_of(bytes, (size_t)(end - bytes)));
}

// A chunk that is part of the base moves to that table when it is first overwritten.
static karst_result keep_for_replay(batch *work, const karst_key *key, const karst_unsaved *entry) {
    if (entry->made) {
        return put_chunk(work, TABLE_BASE, key, entry->made, 0);
    }
    if (work->state.base == 0 && !work->archive->is_unstable) {
        return KARST_OK;
    }
    bool found;
    karst_result result = karst_row_get(work->archive->heap, work->writer.storage, TABLE_CHUNKS,
                                        key, &work->row, &found);
    if (result != KARST_OK || !found) {
        // The chunk was loaded before that damage, and a replay is not worth its newer version.
        return past_damage(karst_note_damaged_row(work->archive, result, TABLE_BASE, key));
    }
    karst_reader old = reader_of(work->row.items, work->row.count);
    return take_varint(&old) <= work->state.base ? put_row(work, TABLE_BASE, key) : KARST_OK;
}

static karst_result put_chunks(batch *work) {
    for (size_t i = 0; i < work->chunks.count; i++) {
        const karst_unsaved *entry = &work->chunks.items[i];
        karst_key key = karst_key_of_chunk(entry->key);
        if (!work->compacts && entry->sequence != 0) {
            TRY(keep_for_replay(work, &key, entry));
        }
        TRY(put_chunk(work, TABLE_CHUNKS, &key, entry->chunk, entry->sequence));
        TRY(put_summary(work, &key, entry->chunk));
    }
    return KARST_OK;
}

static karst_result put_blobs(batch *work) {
    karst_storage *storage = work->writer.storage;
    for (size_t i = 0; i < work->blobs.count; i++) {
        const karst_blob *blob = work->blobs.items[i];
        karst_range row = range_of_key(TABLE_BLOBS, &blob->key);
        // In the temporary file an empty row hides the blob of a read-only one.
        TRY(blob->size == 0 && work->archive->writes_file
                ? storage->erase(storage, &row)
                : karst_row_put(&work->writer, TABLE_BLOBS, &blob->key,
                                reader_of(blob->bytes, blob->size)));
    }
    return KARST_OK;
}

static karst_result put_spans(batch *work) {
    for (size_t i = 0; i < work->spans.count; i++) {
        const span *part = &work->spans.items[i];
        karst_key key = karst_key_of_sequence(part->last);
        TRY(karst_row_put(&work->writer, table_of_tape(part->tape), &key,
                          reader_of(part->block->bytes + part->start, part->end - part->start)));
    }
    return KARST_OK;
}

static karst_result drop_history(batch *work) {
    const karst_table tables[] = {TABLE_BASE, TABLE_LOG, TABLE_UNDO};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        karst_range rows = karst_range_of_table(tables[i]);
        TRY(work->writer.storage->erase(work->writer.storage, &rows));
    }
    return karst_head_put(&work->writer, HEAD_BASE_MATERIALS, &work->materials);
}

static karst_result put_all(batch *work) {
    TRY(work->writer.storage->begin(work->writer.storage));
    TRY(put_chunks(work));
    TRY(put_blobs(work));
    if (!work->archive->writes_file) {
        return KARST_OK;
    }
    TRY(work->compacts ? drop_history(work) : put_spans(work));
    if (work->materials.items) {
        TRY(karst_head_put(&work->writer, HEAD_MATERIALS, &work->materials));
    }
    TRY(karst_state_encode(work->archive->heap, &work->row, &work->state));
    return karst_head_put(&work->writer, HEAD_STATE, &work->row);
}

static karst_result write_out(batch *work) {
    karst_archive *archive = work->archive;
    karst_storage *storage =
        archive->layers.storage[archive->writes_file ? LAYER_FILE : LAYER_SPILL];
    if (!storage) {
        TRY(karst_sqlite_open_temporary(archive->heap, &storage));
        karst_mutex_lock(&archive->lock);
        archive->layers.storage[LAYER_SPILL] = storage;
        karst_mutex_unlock(&archive->lock);
    }
    work->writer = (karst_row_writer){.heap = archive->heap, .storage = storage};
    return storage->end(storage, put_all(work));
}

// Lets go of what has been written. Hold the lock.
static void settle(const batch *work) {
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
        const span *part = &work->spans.items[i];
        part->block->saved = part->end;
        archive->unsaved_tape_bytes -= part->end - part->start;
    }
    archive->stored = work->state;
    archive->stored_materials_revision = work->materials_revision;
    archive->state.base = work->state.base;
    archive->state.base_hash = work->state.base_hash;
    karst_archive_trim(archive);
}

static karst_result save_batch(batch *work) {
    karst_archive *archive = work->archive;
    karst_mutex_lock(&archive->lock);
    archive->due = 0;
    karst_result result = gather(work);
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

karst_result karst_archive_save(karst_archive *archive, karst_save_kind kind) {
    if (!archive->writes_file && kind != SAVE_SPILL) {
        return KARST_OK;
    }
    batch work = {.archive = archive, .compacts = kind == SAVE_COMPACT};
    karst_mutex_lock(&archive->saving);
    karst_result result = save_batch(&work);
    karst_mutex_unlock(&archive->saving);
    karst_heap *heap = archive->heap;
    karst_unsaved_list_release(heap, &work.chunks);
    karst_blob_list_release(heap, &work.blobs);
    karst_row_writer_release(&work.writer);
    ARRAY_RELEASE(heap, &work.spans);
    ARRAY_RELEASE(heap, &work.materials);
    ARRAY_RELEASE(heap, &work.row);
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
        if (is_due(archive)) {
            karst_mutex_unlock(&archive->lock);
            karst_archive_save(archive, SAVE_SPILL);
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
        karst_archive_save(archive, SAVE_SPILL); // karst_archive_durable() tells of a failure.
    }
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
