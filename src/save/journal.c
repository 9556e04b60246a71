// Putting ops through the archive, and reading the log back. An op reserves all that it needs,
// then changes the store, and is then published, which cannot fail.
#include "save/state.h"

#include <inttypes.h>

// Scratch memory that a large op has grown past this is given back at once.
enum { KEPT_SCRATCH_BYTES = 1 << 20 };

// Makes the entry's bytes, and room for them and for `count` chunks.
static karst_result reserve(karst_archive *archive, const karst_store *store, karst_entry *entry,
                            bool follows_shape, const karst_swap *swaps, size_t count) {
    entry->sequence = store->sequence + 1;
    entry->tick = archive->state.tick;
    karst_id_map map = ids_to_file(archive);
    karst_stacks stacks = archive->state.stacks;
    karst_image head = {.below = karst_stacks_advance(&stacks, entry),
                        .follows_shape = follows_shape};
    TRY(karst_record_encode(archive->heap, &archive->record, entry, swaps, count, &map));
    TRY(karst_image_encode(&archive->image, &head, entry, store, swaps, count, &map));
    if (entry->kind == KARST_RECORD_SIMULATION) {
        SCRATCH_CLEAR(archive->heap, &archive->next_simulation);
        TRY(bytes_append(archive->heap, &archive->next_simulation, entry->state.next,
                         entry->state.left));
    }

    karst_mutex_lock(&archive->lock);
    archive->pending.promised = 0;
    karst_result result = karst_pending_reserve(&archive->pending, count);
    if (result == KARST_OK) {
        archive->pending.promised = count;
        result = karst_tape_reserve(&archive->tapes[TAPE_RECORDS], archive->record.count);
    }
    if (result == KARST_OK) {
        result = karst_tape_reserve(&archive->tapes[TAPE_IMAGES], archive->image.count);
    }
    if (result == KARST_OK && entry->kind == KARST_RECORD_MATERIAL) {
        result = ARRAY_RESERVE(archive->heap, &archive->materials, archive->materials.count + 1);
    }
    karst_mutex_unlock(&archive->lock);
    return result;
}

void karst_archive_trim(karst_archive *archive) {
    for (size_t tape = 0; tape < TAPE_COUNT && !archive->is_copying; tape++) {
        karst_tape_trim(&archive->tapes[tape], archive->history_bytes / TAPE_COUNT,
                        archive->writes_file ? archive->stored.sequence : UINT64_MAX);
    }
}

static void ease_string(karst_archive *archive, karst_tape_kind kind, karst_bytes *string) {
    if (scratch_is_due(&archive->string_uses[kind]) || string->capacity > KEPT_SCRATCH_BYTES) {
        ARRAY_RELEASE(archive->heap, string);
    }
}

void karst_archive_ease(karst_archive *archive) {
    ease_string(archive, TAPE_RECORDS, &archive->record);
    ease_string(archive, TAPE_IMAGES, &archive->image);
}

static void publish_string(karst_archive *archive, karst_tape_kind kind, karst_bytes *string) {
    karst_tape *tape = &archive->tapes[kind];
    size_t added = karst_tape_add(tape, archive->state.sequence, string);
    archive->unsaved_tape_bytes += archive->writes_file ? added : 0;
    scratch_note(&archive->string_uses[kind], string->count);
    ease_string(archive, kind, string);
}

static void publish_material(karst_archive *archive, const karst_store *store,
                             karst_material material) {
    karst_id_map map = ids_to_file(archive);
    size_t id = map_id(&map, material);
    archive->materials.items[id] = material_entry(&store->materials, material)->desc;
    archive->materials.count = MAX(archive->materials.count, id + 1);
    archive->materials_revision++;
}

static void publish(karst_archive *archive, const karst_store *store, const karst_entry *entry,
                    const karst_swap *swaps, size_t count) {
    karst_mutex_lock(&archive->lock);
    archive->state.sequence = entry->sequence;
    archive->state.hash = store->hash;
    karst_stacks_advance(&archive->state.stacks, entry);
    publish_string(archive, TAPE_RECORDS, &archive->record);
    publish_string(archive, TAPE_IMAGES, &archive->image);
    karst_archive_trim(archive);
    for (size_t i = 0; i < count; i++) {
        karst_pending_put(&archive->pending, swaps[i].key, store_find(store, swaps[i].key),
                          entry->sequence);
    }
    archive->pending.promised = 0;
    if (entry->kind == KARST_RECORD_MATERIAL) {
        publish_material(archive, store, entry->material);
    } else if (entry->kind == KARST_RECORD_SIMULATION) {
        karst_bytes former = archive->simulation;
        archive->simulation = archive->next_simulation;
        archive->next_simulation = former;
    }
    karst_archive_schedule(archive);
    karst_mutex_unlock(&archive->lock);
    if (archive->tap.hear) {
        archive->tap.hear(archive->tap.context, entry, swaps, count);
    }
}

karst_tap *karst_archive_tap(karst_archive *archive) {
    return &archive->tap;
}

bool karst_archive_writes_file(const karst_archive *archive) {
    return archive->writes_file;
}

karst_result karst_archive_commit(karst_archive *archive, karst_store *store, karst_entry *entry,
                                  bool follows_shape, karst_swap *swaps, size_t count) {
    TRY(reserve(archive, store, entry, follows_shape, swaps, count));
    TRY(karst_store_commit(store, swaps, count, true));
    publish(archive, store, entry, swaps, count);
    return KARST_OK;
}

karst_result karst_archive_set_material(karst_archive *archive, karst_store *store,
                                        const karst_material_desc *desc, karst_material *material) {
    karst_entry entry = {.kind = KARST_RECORD_MATERIAL, .desc = *desc};
    if (!karst_materials_find(&store->materials, desc->name, &entry.material)) {
        entry.material = (karst_material)store->materials.count;
    }
    TRY(reserve(archive, store, &entry, false, NULL, 0));
    karst_write_lock(&store->view);
    karst_result result = karst_materials_set(&store->materials, desc, material);
    store->sequence += result == KARST_OK;
    karst_write_unlock(&store->view);
    TRY(result);
    publish(archive, store, &entry, NULL, 0);
    return KARST_OK;
}

karst_reader karst_archive_simulation(const karst_archive *archive) {
    return reader_of(archive->simulation.items, archive->simulation.count);
}

karst_result karst_archive_set_tick(karst_archive *archive, uint64_t tick) {
    if (tick < archive->state.tick) {
        return FAIL(KARST_ERROR_ARGUMENT, "tick %" PRIu64 " is before the world's tick, %" PRIu64,
                    tick, archive->state.tick);
    }
    if (tick != archive->state.tick) {
        karst_mutex_lock(&archive->lock);
        archive->state.tick = tick;
        karst_mutex_unlock(&archive->lock);
    }
    return KARST_OK;
}

// Reading -----------------------------------------------------------------------------------------

bool karst_archive_holds(const karst_archive *archive, uint64_t sequence) {
    return sequence > archive->state.base &&
           (sequence <= archive->stored.sequence ||
            (karst_tape_find(&archive->tapes[TAPE_RECORDS], sequence) &&
             karst_tape_find(&archive->tapes[TAPE_IMAGES], sequence)));
}

karst_state karst_archive_state(karst_archive *archive, uint64_t *remembered) {
    karst_mutex_lock(&archive->lock);
    karst_state state = archive->state;
    state.stacks.undo = karst_archive_holds(archive, state.stacks.undo) ? state.stacks.undo : 0;
    state.stacks.redo = karst_archive_holds(archive, state.stacks.redo) ? state.stacks.redo : 0;
    const karst_tape *tape = &archive->tapes[TAPE_RECORDS];
    uint64_t before_tape = tape->blocks.count != 0 ? tape->blocks.items[0]->first - 1 : 0;
    *remembered = before_tape > archive->stored.sequence ? before_tape : state.base;
    karst_mutex_unlock(&archive->lock);
    return state;
}

karst_id_map karst_archive_ids(karst_archive *archive) {
    karst_mutex_lock(&archive->lock);
    karst_id_map map = ids_from_file(archive);
    karst_mutex_unlock(&archive->lock);
    return map;
}

karst_result karst_stored_run(karst_archive *archive, karst_storage *file, karst_tape_kind tape,
                              uint64_t sequence, karst_run *run, uint64_t *last) {
    karst_range range = {table_of_tape(tape), karst_key_of_sequence(sequence),
                         karst_key_of_sequence(UINT64_MAX)};
    karst_key key;
    run->count = 0;
    karst_result result = karst_row_first(archive->heap, file, &range, &key, &run->bytes);
    if (!karst_sequence_of_key(&key, last) || *last < sequence) {
        *last = UINT64_MAX;
    }
    if (result == KARST_OK &&
        !(*last != UINT64_MAX && karst_run_open(run, *last) && run_holds(run, sequence))) {
        result = FAIL(KARST_ERROR_FORMAT, "it is missing");
        *last = run->count != 0 ? run->first - 1 : *last;
    }
    if (result == KARST_ERROR_FORMAT) {
        karst_set_error("the %s of op %" PRIu64 " is damaged: %s",
                        tape == TAPE_RECORDS ? "record" : "undo image", sequence,
                        karst_last_error());
    }
    return result;
}

static karst_result fill_run(karst_archive *archive, karst_tape_kind tape, uint64_t sequence,
                             karst_run *run) {
    karst_mutex_lock(&archive->lock);
    bool is_logged = sequence > archive->state.base;
    bool is_stored = is_logged && sequence <= archive->stored.sequence;
    const karst_tape_block *block =
        is_logged ? karst_tape_find(&archive->tapes[tape], sequence) : NULL;
    uint64_t last = block ? block->last : 0;
    run->count = run->bytes.count = 0;
    karst_result result =
        block ? bytes_append(archive->heap, &run->bytes, block->bytes, block->used) : KARST_OK;
    karst_mutex_unlock(&archive->lock);
    TRY(result);
    if (block) {
        karst_run_open(run, last);
        return KARST_OK;
    }
    if (!is_stored) {
        return FAIL(KARST_ERROR_NOT_FOUND, "op %" PRIu64 " is not in the world's history",
                    sequence);
    }
    result =
        karst_stored_run(archive, archive->layers.storage[LAYER_FILE], tape, sequence, run, &last);
    uint64_t remembered;
    if (result == KARST_ERROR_FORMAT &&
        sequence <= karst_archive_state(archive, &remembered).base) {
        return fill_run(archive, tape, sequence, run); // It has just been compacted away.
    }
    return karst_note_damage(archive, result);
}

karst_result karst_archive_read(karst_archive *archive, karst_tape_kind tape, uint64_t sequence,
                                karst_run *run, karst_reader *string) {
    if (!run_holds(run, sequence)) {
        TRY(fill_run(archive, tape, sequence, run));
    }
    *string = karst_run_string(run, sequence);
    return KARST_OK;
}
