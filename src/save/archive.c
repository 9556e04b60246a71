// Opening and closing an archive, and binding it to its world.
#include "save/state.h"

enum { RECORD_BLOCK_BYTES = 8 << 10, IMAGE_BLOCK_BYTES = 64 << 10, DEFAULT_BUDGET = 64 << 20 };

karst_layers karst_archive_layers(karst_archive *archive) {
    karst_mutex_lock(&archive->lock);
    karst_layers layers = archive->layers;
    karst_mutex_unlock(&archive->lock);
    return layers;
}

// Reads a row of the head, from its spare copy if need be.
static karst_result read_head_row(karst_archive *archive, const char *name, karst_bytes *content) {
    karst_storage *file = archive->layers.storage[LAYER_FILE];
    karst_result result = karst_head_get(archive->heap, file, TABLE_HEAD, name, content);
    if (karst_note_damage(archive, result) == KARST_ERROR_FORMAT) {
        result = karst_head_get(archive->heap, file, TABLE_SPARE_HEAD, name, content);
    }
    return result;
}

static karst_result read_simulation(karst_archive *archive, bool at_base, karst_bytes *state) {
    karst_storage *file = archive->layers.storage[LAYER_FILE];
    karst_key key = karst_key_of_simulation(at_base);
    bool found = false;
    karst_result result =
        file ? karst_row_get(archive->heap, file, TABLE_BLOBS, &key, state, &found) : KARST_OK;
    state->count = found && result == KARST_OK ? state->count : 0;
    return karst_note_damaged_row(archive, result, TABLE_BLOBS, &key);
}

static karst_result read_heads(karst_archive *archive, karst_saved_world *saved) {
    karst_bytes *row = &archive->origin_row;
    TRY(read_head_row(archive, HEAD_STATE, row));
    TRY(karst_state_decode(row, &archive->stored));
    archive->state = archive->stored;
    TRY(read_head_row(archive, HEAD_MATERIALS, row));
    TRY(karst_materials_decode(archive->heap, row, &archive->materials));
    // A world whose simulation is damaged opens as one that has none.
    TRY(past_damage(read_simulation(archive, false, &archive->simulation)));
    TRY(read_head_row(archive, HEAD_ORIGIN, row));
    saved->materials = &archive->materials;
    return karst_origin_decode(row, &saved->origin);
}

karst_result karst_archive_create(karst_heap *heap, const char *path, karst_open_mode mode,
                                  karst_archive **archive, karst_saved_world *saved) {
    *saved = (karst_saved_world){0};
    karst_archive *made = *archive = karst_allocate_zeroed(heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    made->heap = heap;
    made->budget = DEFAULT_BUDGET;
    made->tapes[TAPE_RECORDS] = (karst_tape){.heap = heap, .block_size = RECORD_BLOCK_BYTES};
    made->tapes[TAPE_IMAGES] = (karst_tape){.heap = heap, .block_size = IMAGE_BLOCK_BYTES};
    karst_pending_init(&made->pending, heap);
    karst_map_init(&made->assets, heap, 0);
    karst_map_init(&made->directory, heap, sizeof(karst_mask));
    karst_mutex_init(&made->lock);
    karst_mutex_init(&made->saving);
    karst_condition_init(&made->wake);
    karst_condition_init(&made->ungrouped);
    if (!path) {
        return KARST_OK;
    }
    bool is_new;
    TRY(karst_sqlite_open(heap, path, mode, &made->layers.storage[LAYER_FILE], &is_new));
    made->writes_file = mode != KARST_OPEN_READ_ONLY;
    saved->exists = !is_new;
    karst_result result = is_new ? KARST_OK : read_heads(made, saved);
    return result == KARST_ERROR_FORMAT ? FAIL(result, "%s: %s", path, karst_last_error()) : result;
}

// Starting ----------------------------------------------------------------------------------------

static karst_result copy_materials(karst_archive *archive, const karst_materials *table) {
    TRY(ARRAY_RESERVE(archive->heap, &archive->materials, table->count));
    for (uint32_t id = 0; id < table->count; id++) {
        archive->materials.items[id] = material_entry(table, (karst_material)id)->desc;
    }
    archive->materials.count = table->count;
    return KARST_OK;
}

// The file's materials keep their ids in it, and the world's others follow in order. Both tables
// then have the same length, so any material that is added later has the same id in each.
static karst_result match_ids(karst_archive *archive, const karst_materials *table) {
    archive->mapped_ids = table->count;
    archive->id_tables =
        karst_allocate_zeroed(archive->heap, 2 * sizeof(karst_material) * table->count);
    if (!archive->id_tables) {
        return FAIL_MEMORY();
    }
    karst_material *to_file = archive->id_tables;
    karst_material *from_file = archive->ids_back = to_file + table->count;
    size_t next = 1;
    for (; next < archive->materials.count; next++) {
        const char *name = archive->materials.items[next].name;
        karst_material id = KARST_AIR;
        if (!karst_materials_find(table, name, &id) || to_file[id] != KARST_AIR) {
            return FAIL(KARST_ERROR_FORMAT, "the world has two materials named \"%s\"", name);
        }
        to_file[id] = (karst_material)next;
        from_file[next] = id;
    }
    for (uint32_t id = 1; id < table->count; id++) {
        if (to_file[id] == KARST_AIR) {
            to_file[id] = (karst_material)next;
            from_file[next++] = (karst_material)id;
        }
    }
    return KARST_OK;
}

static karst_result log_changed_materials(karst_archive *archive, karst_store *store) {
    karst_id_map from_file = ids_from_file(archive);
    for (uint32_t id = 1; id < store->materials.count; id++) {
        karst_material material = map_id(&from_file, (karst_material)id);
        karst_material_desc desc = material_entry(&store->materials, material)->desc;
        if (id >= from_file.count || !karst_material_equal(&desc, &archive->materials.items[id])) {
            TRY(karst_archive_set_material(archive, store, &desc, &material));
        }
    }
    return KARST_OK;
}

karst_result karst_archive_put_first_head(karst_archive *archive, karst_storage *storage) {
    karst_row_writer writer = {.heap = archive->heap, .storage = storage};
    karst_bytes state = {0};
    const char *const names[] = {HEAD_ORIGIN, HEAD_STATE, HEAD_MATERIALS, HEAD_BASE_MATERIALS};
    const karst_bytes *const rows[] = {&archive->origin_row, &state, &archive->first_materials,
                                       &archive->first_materials};
    karst_result result = karst_state_encode(archive->heap, &state, &(karst_state){0});
    for (size_t i = 0; i < COUNT_OF(rows) && result == KARST_OK; i++) {
        result = karst_head_put(&writer, names[i], rows[i]);
    }
    karst_row_writer_release(&writer);
    ARRAY_RELEASE(archive->heap, &state);
    return result;
}

// Runs a transaction that fills a new file, or else one that only shows that it can be written.
static karst_result try_writing(karst_archive *archive, bool is_new) {
    karst_storage *file = archive->layers.storage[LAYER_FILE];
    karst_result result = file->begin(file);
    if (result == KARST_OK && is_new) {
        result = karst_archive_put_first_head(archive, file);
    }
    return file->end(file, result);
}

static karst_result start_new(karst_archive *archive, const karst_materials *table,
                              const karst_origin *origin) {
    TRY(copy_materials(archive, table));
    TRY(karst_materials_encode(archive->heap, &archive->first_materials, &archive->materials));
    TRY(karst_origin_encode(archive->heap, &archive->origin_row, origin));
    return archive->writes_file ? try_writing(archive, true) : KARST_OK;
}

karst_result karst_archive_start(karst_archive *archive, karst_store *store,
                                 const karst_origin *origin, const karst_archive_options *options) {
    archive->is_unstable = origin->is_unstable;
    archive->is_smooth = origin->is_smooth;
    archive->history_bytes = options->history_bytes;
    archive->delay = (uint64_t)options->save_delay_ms * 1000000;
    store->sequence = archive->state.sequence;
    store->hash = archive->state.hash;
    if (archive->materials.count == 0) {
        TRY(start_new(archive, &store->materials, origin));
    } else {
        TRY(match_ids(archive, &store->materials));
        TRY(log_changed_materials(archive, store));
    }
    if (archive->writes_file) {
        TRY(try_writing(archive, false));
    }
    archive->is_started = true;
    karst_mutex_lock(&archive->lock);
    archive->may_start_thread = options->may_start_thread;
    if (archive->due != 0) {
        karst_archive_schedule(archive);
    }
    karst_mutex_unlock(&archive->lock);
    return KARST_OK;
}

// Replays -----------------------------------------------------------------------------------------

static karst_result read_base_materials(karst_archive *archive, karst_material_list *materials) {
    if (!archive->layers.storage[LAYER_FILE]) {
        return karst_materials_decode(archive->heap, &archive->first_materials, materials);
    }
    karst_bytes row = {0};
    karst_result result = read_head_row(archive, HEAD_BASE_MATERIALS, &row);
    if (result == KARST_OK) {
        result = karst_materials_decode(archive->heap, &row, materials);
    }
    ARRAY_RELEASE(archive->heap, &row);
    return result;
}

// Materials that came after the base are there from the start, so that the ids agree. No op uses
// one before the record that sets it.
static karst_result order_as_world(karst_archive *archive, const karst_material_list *base,
                                   karst_material_list *materials) {
    karst_id_map from_file = ids_from_file(archive);
    TRY(ARRAY_RESERVE(archive->heap, materials, from_file.count));
    materials->count = from_file.count;
    for (uint32_t id = 0; id < from_file.count; id++) {
        materials->items[map_id(&from_file, (karst_material)id)] =
            id < base->count ? base->items[id] : archive->materials.items[id];
    }
    return KARST_OK;
}

karst_result karst_archive_base(karst_archive *archive, karst_state *state,
                                karst_material_list *materials) {
    karst_material_list base = {0};
    karst_mutex_lock(&archive->saving);
    karst_result result = read_base_materials(archive, &base);
    karst_mutex_lock(&archive->lock);
    *state = archive->state;
    if (result == KARST_OK) {
        result = order_as_world(archive, &base, materials);
    }
    karst_mutex_unlock(&archive->lock);
    karst_mutex_unlock(&archive->saving);
    ARRAY_RELEASE(archive->heap, &base);
    TRY(result);
    // What an unstable generator made is part of the base, which is only looked for in storage.
    return archive->is_unstable ? karst_archive_save(archive, SAVE_SPILL) : KARST_OK;
}

void karst_archive_branch(karst_archive *archive, karst_store *store, karst_archive *parent,
                          const karst_state *base) {
    archive->is_replay = true;
    archive->parent = base->base != 0 || parent->is_unstable ? parent : NULL;
    archive->parent_base = base->base;
    archive->state = archive->stored = (karst_state){.sequence = base->base,
                                                     .hash = base->base_hash,
                                                     .base = base->base,
                                                     .base_hash = base->base_hash};
    store->sequence = base->base;
    store->hash = base->base_hash;
}

karst_result karst_archive_inherit_simulation(karst_archive *archive, karst_archive *parent) {
    karst_bytes state = {0};
    karst_result result = read_simulation(parent, true, &state);
    if (result == KARST_OK && state.count != 0) {
        result = bytes_append(archive->heap, &archive->simulation, state.items, state.count);
    }
    ARRAY_RELEASE(parent->heap, &state);
    return result;
}

// Closing -----------------------------------------------------------------------------------------

void karst_archive_destroy(karst_archive *archive) {
    if (!archive) {
        return;
    }
    if (archive->is_started) {
        karst_archive_stop(archive);
    }
    karst_heap *heap = archive->heap;
    for (size_t layer = 0; layer < LAYER_COUNT; layer++) {
        karst_storage *storage = archive->layers.storage[layer];
        if (storage) {
            storage->close(storage);
        }
    }
    for (size_t tape = 0; tape < TAPE_COUNT; tape++) {
        karst_tape_release(&archive->tapes[tape]);
    }
    karst_pending_release(&archive->pending);
    karst_blob_list_release(heap, &archive->blobs);
    karst_map_release(&archive->assets);
    karst_map_release(&archive->directory);
    karst_release(heap, archive->id_tables, 2 * sizeof(karst_material) * archive->mapped_ids);
    ARRAY_RELEASE(heap, &archive->origin_row);
    ARRAY_RELEASE(heap, &archive->first_materials);
    ARRAY_RELEASE(heap, &archive->simulation);
    ARRAY_RELEASE(heap, &archive->next_simulation);
    ARRAY_RELEASE(heap, &archive->record);
    ARRAY_RELEASE(heap, &archive->image);
    ARRAY_RELEASE(heap, &archive->materials);
    ARRAY_RELEASE(heap, &archive->damage);
    karst_condition_destroy(&archive->wake);
    karst_condition_destroy(&archive->ungrouped);
    karst_mutex_destroy(&archive->saving);
    karst_mutex_destroy(&archive->lock);
    karst_release(heap, archive, sizeof *archive);
}
