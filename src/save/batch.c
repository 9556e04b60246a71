// Taking a snapshot of what is unsaved, and writing it as rows.
#include "save/batch.h"

#include "voxel/mip.h"

// The snapshot ------------------------------------------------------------------------------------

static karst_result gather_spans(karst_batch *work, karst_tape_kind kind) {
    const karst_tape *tape = &work->archive->tapes[kind];
    karst_tape_block *const *blocks = tape->blocks.items;
    size_t first = tape->blocks.count;
    while (first != 0 && blocks[first - 1]->saved != blocks[first - 1]->used) {
        first--;
    }
    TRY(ARRAY_RESERVE(tape->heap, &work->spans, work->spans.count + tape->blocks.count - first));
    for (size_t i = first; i < tape->blocks.count; i++) {
        work->spans.items[work->spans.count++] =
            (karst_span){kind, blocks[i], blocks[i]->saved, blocks[i]->used, blocks[i]->last};
    }
    return KARST_OK;
}

karst_result karst_batch_gather(karst_batch *work) {
    karst_archive *archive = work->archive;
    work->state = archive->state;
    TRY(karst_pending_list(&archive->pending, NULL, &work->chunks));
    TRY(ARRAY_RESERVE(archive->heap, &work->blobs, archive->blobs.count));
    for (size_t i = 0; i < archive->blobs.count; i++) {
        counter_add(&archive->blobs.items[i]->references, 1);
        work->blobs.items[work->blobs.count++] = archive->blobs.items[i];
    }
    if (!work->is_for_file) {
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
    if (archive->simulation.count != 0) {
        TRY(bytes_append(archive->heap, &work->simulation, archive->simulation.items,
                         archive->simulation.count));
    }
    TRY(gather_spans(work, TAPE_RECORDS));
    return gather_spans(work, TAPE_IMAGES);
}

// The transaction ---------------------------------------------------------------------------------

static karst_result put_row(karst_batch *work, karst_table table, const karst_key *key) {
    return karst_row_put(&work->writer, table, key, reader_of(work->row.items, work->row.count));
}

static karst_result put_chunk(karst_batch *work, karst_table table, const karst_key *key,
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

static karst_result put_summary(karst_batch *work, const karst_key *key, const karst_chunk *chunk) {
    karst_id_map map = ids_to_file(work->archive);
    karst_brick_room summary;
    uint8_t bytes[BRICK_MAX_BYTES];
    uint8_t *end =
        put_brick(bytes, karst_chunk_summary(chunk, work->archive->is_smooth, summary.bytes), &map);
    return karst_row_put(&work->writer, TABLE_SUMMARIES, key,
                         reader_of(bytes, (size_t)(end - bytes)));
}

// A chunk that is part of the base moves to that table when it is first overwritten.
static karst_result keep_for_replay(karst_batch *work, const karst_key *key,
                                    const karst_unsaved *entry) {
    if (entry->made) {
        return put_chunk(work, TABLE_BASE, key, entry->made, 0);
    }
    if (!work->earlier || (work->state.base == 0 && !work->archive->is_unstable)) {
        return KARST_OK;
    }
    bool found;
    karst_result result =
        karst_row_get(work->archive->heap, work->earlier, TABLE_CHUNKS, key, &work->row, &found);
    if (result != KARST_OK || !found) {
        // The chunk was loaded before that damage, and a replay is not worth its newer version.
        return past_damage(karst_note_damaged_row(work->archive, result, TABLE_BASE, key));
    }
    karst_reader old = reader_of(work->row.items, work->row.count);
    return take_varint(&old) <= work->state.base ? put_row(work, TABLE_BASE, key) : KARST_OK;
}

static karst_result put_chunks(karst_batch *work) {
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

static karst_result put_blobs(karst_batch *work) {
    karst_storage *storage = work->writer.storage;
    for (size_t i = 0; i < work->blobs.count; i++) {
        const karst_blob *blob = work->blobs.items[i];
        karst_range row = range_of_key(TABLE_BLOBS, &blob->key);
        // In the temporary file an empty row hides the blob of a read-only one.
        TRY(blob->size == 0 && work->is_for_file
                ? storage->erase(storage, &row)
                : karst_row_put(&work->writer, TABLE_BLOBS, &blob->key,
                                reader_of(blob->bytes, blob->size)));
    }
    return KARST_OK;
}

static karst_result put_spans(karst_batch *work) {
    for (size_t i = 0; i < work->spans.count; i++) {
        const karst_span *part = &work->spans.items[i];
        karst_key key = karst_key_of_sequence(part->last);
        TRY(karst_row_put(&work->writer, table_of_tape(part->tape), &key,
                          reader_of(part->block->bytes + part->start, part->end - part->start)));
    }
    return KARST_OK;
}

static karst_result put_simulation(karst_batch *work, bool at_base) {
    karst_key key = karst_key_of_simulation(at_base);
    karst_reader state = reader_of(work->simulation.items, work->simulation.count);
    return state.left != 0 ? karst_row_put(&work->writer, TABLE_BLOBS, &key, state) : KARST_OK;
}

static karst_result drop_history(karst_batch *work) {
    const karst_table tables[] = {TABLE_BASE, TABLE_LOG, TABLE_UNDO};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        karst_range rows = karst_range_of_table(tables[i]);
        TRY(work->writer.storage->erase(work->writer.storage, &rows));
    }
    TRY(put_simulation(work, true));
    return karst_head_put(&work->writer, HEAD_BASE_MATERIALS, &work->materials);
}

karst_result karst_batch_put(karst_batch *work, karst_storage *storage, karst_storage *earlier) {
    work->writer = (karst_row_writer){.heap = work->archive->heap, .storage = storage};
    work->earlier = earlier;
    TRY(put_chunks(work));
    TRY(put_blobs(work));
    if (!work->is_for_file) {
        return KARST_OK;
    }
    TRY(work->compacts ? drop_history(work) : put_spans(work));
    TRY(put_simulation(work, false));
    if (work->materials.items) {
        TRY(karst_head_put(&work->writer, HEAD_MATERIALS, &work->materials));
    }
    TRY(karst_state_encode(work->archive->heap, &work->row, &work->state));
    return karst_head_put(&work->writer, HEAD_STATE, &work->row);
}

void karst_batch_release(karst_batch *work) {
    karst_heap *heap = work->archive->heap;
    karst_unsaved_list_release(heap, &work->chunks);
    karst_blob_list_release(heap, &work->blobs);
    karst_row_writer_release(&work->writer);
    ARRAY_RELEASE(heap, &work->spans);
    ARRAY_RELEASE(heap, &work->materials);
    ARRAY_RELEASE(heap, &work->simulation);
    ARRAY_RELEASE(heap, &work->row);
}
