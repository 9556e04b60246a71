// Checking a world file: reading every row as loading, undoing and replaying would.
#include "save/state.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct checker {
    karst_archive *archive;
    karst_storage *file;
    const karst_progress *progress;
    uint64_t done, total;
    karst_id_map map;
    karst_keys chunks, base, blobs;
    karst_run runs[TAPE_COUNT];
    karst_bytes row;
    karst_writer *writer;
    uint64_t hash;     // Of the chunks so far.
    bool lacks_chunks; // Some are damaged, so the hash cannot add up.
    karst_brick_room room;
    karst_brick_parts parts;
} checker;

static void advance(checker *work, uint64_t steps) {
    work->done += steps;
    if (work->progress && work->progress->report) {
        work->progress->report(work->progress->user, work->done, work->total);
    }
}

// Lists damage, and goes on.
static karst_result note(checker *work, karst_result result) {
    return past_damage(karst_note_damage(work->archive, result));
}

static karst_result list_keys(checker *work, karst_table table, karst_keys *keys) {
    karst_range range = karst_range_of_table(table);
    return note(work, karst_keys_scan(work->archive->heap, work->file, &range, keys));
}

static karst_result get_row(checker *work, karst_table table, const karst_key *key) {
    bool found;
    TRY(karst_row_get(work->archive->heap, work->file, table, key, &work->row, &found));
    return found ? KARST_OK : FAIL(KARST_ERROR_FORMAT, "it is missing from the file");
}

static karst_result check_head(checker *work) {
    const char *const names[] = {HEAD_ORIGIN, HEAD_STATE, HEAD_MATERIALS, HEAD_BASE_MATERIALS};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (karst_table table = TABLE_HEAD; table <= TABLE_SPARE_HEAD; table++) {
            TRY(note(work,
                     karst_head_get(work->archive->heap, work->file, table, names[i], &work->row)));
        }
    }
    return KARST_OK;
}

// Chunks ------------------------------------------------------------------------------------------

static karst_result read_chunk(checker *work, karst_table table, karst_chunk_key key,
                               uint64_t *drift) {
    karst_chunk *chunk;
    uint64_t sequence;
    TRY(karst_stored_chunk(work->archive, work->file, table, key, work->writer, &chunk, &sequence));
    if (!chunk) {
        return FAIL(KARST_ERROR_FORMAT, "it is missing from the file");
    }
    *drift += chunk->drift;
    karst_chunk_release(chunk);
    return KARST_OK;
}

static karst_result read_summary(checker *work, const karst_key *key) {
    karst_brick summary;
    TRY(get_row(work, TABLE_SUMMARIES, key));
    return karst_stored_summary(&work->row, &work->map, &work->parts, &work->room, &summary);
}

static karst_result check_chunk(checker *work, karst_table table, const karst_key *name) {
    karst_archive *archive = work->archive;
    karst_chunk_key key;
    if (!karst_chunk_of_key(name, &key)) {
        return note(work, FAIL(KARST_ERROR_FORMAT, "a chunk's key is malformed"));
    }
    if (table == TABLE_BASE) {
        uint64_t drift = 0;
        return karst_note_damaged_row(archive, read_chunk(work, table, key, &drift), table, name);
    }
    karst_result result = read_chunk(work, table, key, &work->hash);
    work->lacks_chunks |= result != KARST_OK;
    TRY(past_damage(karst_note_damaged_chunk(archive, result, key)));
    return karst_note_damaged_row(archive, read_summary(work, name), TABLE_SUMMARIES, name);
}

static karst_result check_chunks(checker *work, karst_table table, const karst_keys *keys) {
    for (size_t i = 0; i < keys->count; i++) {
        TRY(past_damage(check_chunk(work, table, &keys->items[i])));
        advance(work, 1);
    }
    return KARST_OK;
}

// The log -----------------------------------------------------------------------------------------

static bool bricks_are_sound(checker *work, karst_reader pieces) {
    karst_piece piece;
    while (karst_take_piece(&pieces, &piece)) {
        for (uint32_t left = mask_count(&piece.bricks); left != 0; left--) {
            karst_take_brick(&piece.coded, &work->map, &work->parts, &work->room);
        }
        if (!reader_is_done(&piece.coded)) {
            return false;
        }
    }
    return true;
}

// Its bytes have been checked with the other blobs.
static bool has_asset(const checker *work, const karst_entry *entry) {
    karst_key key = karst_key_of_asset(entry->asset);
    return entry_asset_kind(entry) == ASSET_NONE ||
           (work->blobs.count != 0 &&
            bsearch(&key, work->blobs.items, work->blobs.count, sizeof key, karst_compare_keys));
}

static bool entry_is_sound(checker *work, uint64_t sequence) {
    karst_entry entry;
    karst_image image;
    if (karst_record_decode(karst_run_string(&work->runs[TAPE_RECORDS], sequence), &work->map,
                            &entry) != KARST_OK ||
        entry.sequence != sequence || !has_asset(work, &entry)) {
        return false;
    }
    if (!run_holds(&work->runs[TAPE_IMAGES], sequence)) {
        return bricks_are_sound(work, entry.pieces);
    }
    return karst_image_decode(karst_run_string(&work->runs[TAPE_IMAGES], sequence), &entry,
                              &image) == KARST_OK &&
           bricks_are_sound(work, image.before) &&
           bricks_are_sound(work, image.is_missing ? entry.pieces : image.after);
}

static karst_result check_entries(checker *work, uint64_t first, uint64_t last) {
    for (uint64_t sequence = first; sequence <= last; sequence++) {
        if (!entry_is_sound(work, sequence)) {
            return FAIL(KARST_ERROR_FORMAT, "op %" PRIu64 " in the log is malformed", sequence);
        }
    }
    return KARST_OK;
}

static karst_result check_log(checker *work, const karst_state *state) {
    uint64_t read[TAPE_COUNT] = {0}; // The last op of each tape's latest row, sound or not.
    for (uint64_t sequence = state->base + 1; sequence <= state->sequence;) {
        for (karst_tape_kind tape = 0; tape < TAPE_COUNT; tape++) {
            if (read[tape] < sequence) {
                TRY(note(work, karst_stored_run(work->archive, work->file, tape, sequence,
                                                &work->runs[tape], &read[tape])));
            }
        }
        uint64_t last = MIN(state->sequence, MIN(read[TAPE_RECORDS], read[TAPE_IMAGES]));
        if (run_holds(&work->runs[TAPE_RECORDS], sequence)) {
            TRY(note(work, check_entries(work, sequence, last)));
        }
        advance(work, last + 1 - sequence);
        sequence = last + 1;
    }
    return KARST_OK;
}

// All of it ---------------------------------------------------------------------------------------

static karst_result check_rows(checker *work, const karst_state *state) {
    TRY(check_chunks(work, TABLE_CHUNKS, &work->chunks));
    if (!work->lacks_chunks && work->hash != state->hash) {
        TRY(note(work, FAIL(KARST_ERROR_FORMAT,
                            "the chunks do not add up to the world's hash: some are missing")));
    }
    TRY(check_chunks(work, TABLE_BASE, &work->base));
    for (size_t i = 0; i < work->blobs.count; i++) {
        const karst_key *key = &work->blobs.items[i];
        TRY(past_damage(karst_note_damaged_row(work->archive, get_row(work, TABLE_BLOBS, key),
                                               TABLE_BLOBS, key)));
        advance(work, 1);
    }
    return check_log(work, state);
}

static karst_result check_file(checker *work) {
    const karst_state *state = &work->archive->stored;
    work->map = karst_archive_ids(work->archive);
    TRY(karst_writer_create(work->archive->heap, &work->writer));
    TRY(note(work, work->file->verify(work->file)));
    TRY(check_head(work));
    TRY(list_keys(work, TABLE_CHUNKS, &work->chunks));
    TRY(list_keys(work, TABLE_SUMMARIES, &work->chunks));
    karst_keys_sort(&work->chunks);
    TRY(list_keys(work, TABLE_BASE, &work->base));
    TRY(list_keys(work, TABLE_BLOBS, &work->blobs));
    work->total =
        work->chunks.count + work->base.count + work->blobs.count + state->sequence - state->base;
    return check_rows(work, state);
}

karst_result karst_archive_check(karst_archive *archive, const karst_progress *progress) {
    karst_heap *heap = archive->heap;
    if (!archive->layers.storage[LAYER_FILE]) {
        return KARST_OK;
    }
    checker *work = karst_allocate_zeroed(heap, sizeof *work);
    if (!work) {
        return FAIL_MEMORY();
    }
    work->archive = archive;
    work->file = archive->layers.storage[LAYER_FILE];
    work->progress = progress;
    karst_mutex_lock(&archive->saving);
    karst_result result = check_file(work);
    karst_mutex_unlock(&archive->saving);
    karst_writer_destroy(work->writer);
    ARRAY_RELEASE(heap, &work->chunks);
    ARRAY_RELEASE(heap, &work->base);
    ARRAY_RELEASE(heap, &work->blobs);
    ARRAY_RELEASE(heap, &work->runs[TAPE_RECORDS].bytes);
    ARRAY_RELEASE(heap, &work->runs[TAPE_IMAGES].bytes);
    ARRAY_RELEASE(heap, &work->row);
    karst_release(heap, work, sizeof *work);
    return result;
}
