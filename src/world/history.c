// A world's history: undoing, reading the log, and following another world's.
#include "world/world.h"

#include "base/options.h"

#include <inttypes.h>

karst_result karst_world_get_history(karst_world *world, karst_history *history) {
    REQUIRE(world);
    karst_history whole;
    TRY(karst_options_read(&whole, sizeof whole, history, "karst_history"));
    karst_state state = karst_archive_state(world->archive, &whole.base);
    whole.sequence = state.sequence;
    whole.tick = state.tick;
    whole.undo = state.stacks.undo;
    whole.redo = state.stacks.redo;
    karst_options_write(history, history->size, &whole, sizeof whole);
    return KARST_OK;
}

karst_result karst_world_set_tick(karst_world *world, uint64_t tick) {
    REQUIRE(world);
    karst_mutex_lock(&world->store.turn);
    karst_result result = karst_archive_set_tick(world->archive, tick);
    karst_mutex_unlock(&world->store.turn);
    return result;
}

static void set_stroke(karst_world *world, karst_stroke_state stroke) {
    karst_mutex_lock(&world->store.turn);
    world->stroke = stroke;
    karst_mutex_unlock(&world->store.turn);
}

void karst_world_begin_stroke(karst_world *world) {
    set_stroke(world, STROKE_EMPTY);
}

void karst_world_end_stroke(karst_world *world) {
    set_stroke(world, STROKE_NONE);
}

// Ops that are patches ----------------------------------------------------------------------------

// Stages an op and completes its entry, or lists the chunks that it lacks.
typedef karst_result (*stager)(karst_world *world, karst_entry *entry, const karst_id_map *map,
                               karst_missing *missing);

static karst_result run(karst_world *world, stager stage, karst_entry entry,
                        const karst_id_map *map, karst_report *report, karst_missing *missing) {
    TRY(karst_editor_begin(world->editor, report, POWER_TO_UNDO));
    TRY(stage(world, &entry, map, missing));
    return karst_world_commit(world, &entry);
}

// As for a shape, loading happens outside the turn, and the op then starts afresh.
static karst_result apply(karst_world *world, stager stage, const karst_entry *entry,
                          const karst_id_map *map, karst_report *report) {
    karst_claims claims = {0};
    karst_missing missing = {0};
    karst_result result = KARST_OK;
    for (bool is_done = false; result == KARST_OK && !is_done;) {
        missing.count = 0;
        karst_mutex_lock(&world->store.turn);
        result = karst_editor_end(world->editor, run(world, stage, *entry, map, report, &missing));
        karst_mutex_unlock(&world->store.turn);
        is_done = result != KARST_ERROR_NOT_LOADED;
        if (!is_done) {
            result = karst_world_claim(world, &claims, missing.items, missing.count);
        }
    }
    ARRAY_RELEASE(&world->heap, &missing);
    karst_world_unclaim(world, &claims);
    return catch_up(world, result);
}

// Undo --------------------------------------------------------------------------------------------

// Gathers an entry's target, and for an undo or a redo the rest of its stroke, down to `base`.
static karst_result gather(karst_world *world, karst_entry *entry, uint64_t base,
                           const karst_id_map *map, karst_run *runs, karst_reversal *reversal) {
    karst_entry taken;
    karst_image image = {.below = entry->target};
    do {
        karst_reader strings[TAPE_COUNT];
        for (karst_tape_kind tape = 0; tape < TAPE_COUNT; tape++) {
            TRY(karst_archive_read(world->archive, tape, image.below, &runs[tape], &strings[tape]));
        }
        uint64_t sequence = image.below;
        TRY(karst_reversal_add(reversal, &world->heap, strings[TAPE_RECORDS], strings[TAPE_IMAGES],
                               map, &taken, &image));
        if (taken.sequence != sequence) {
            return FAIL(KARST_ERROR_FORMAT, "op %" PRIu64 " in the log is malformed", sequence);
        }
        if (entry->kind == KARST_RECORD_REVERT && taken.kind == KARST_RECORD_SIMULATION) {
            return FAIL(KARST_ERROR_ARGUMENT,
                        "op %" PRIu64 " is the simulation's, which only undo takes back", sequence);
        }
    } while (entry->kind != KARST_RECORD_REVERT && taken.joins_stroke && image.below > base);
    entry->uncovered = image.below;
    return KARST_OK;
}

static karst_result stage_taking_back(karst_world *world, karst_entry *entry,
                                      const karst_id_map *unused, karst_missing *missing) {
    (void)unused;
    uint64_t remembered;
    karst_state state = karst_archive_state(world->archive, &remembered);
    if (entry->kind != KARST_RECORD_REVERT) {
        bool is_undo = entry->kind == KARST_RECORD_UNDO;
        entry->target = is_undo ? state.stacks.undo : state.stacks.redo;
        if (entry->target == 0) {
            return FAIL(KARST_ERROR_NOT_FOUND, "there is nothing to %s", is_undo ? "undo" : "redo");
        }
    }
    karst_id_map map = karst_archive_ids(world->archive);
    karst_run runs[TAPE_COUNT] = {0};
    karst_reversal reversal = {0};
    karst_result result = gather(world, entry, state.base, &map, runs, &reversal);
    if (result == KARST_OK) {
        result = karst_stage_reversal(world->editor, &reversal, &map, missing);
    }
    karst_reversal_release(&reversal, &world->heap);
    ARRAY_RELEASE(&world->heap, &runs[TAPE_RECORDS].bytes);
    ARRAY_RELEASE(&world->heap, &runs[TAPE_IMAGES].bytes);
    return result;
}

static karst_result take_back(karst_world *world, karst_record_kind kind, uint64_t target,
                              karst_report *report) {
    karst_entry entry = {.kind = kind, .target = target};
    return apply(world, stage_taking_back, &entry, NULL, report);
}

karst_result karst_world_undo(karst_world *world, karst_report *report) {
    REQUIRE(world);
    return take_back(world, KARST_RECORD_UNDO, 0, report);
}

karst_result karst_world_redo(karst_world *world, karst_report *report) {
    REQUIRE(world);
    return take_back(world, KARST_RECORD_REDO, 0, report);
}

karst_result karst_world_revert(karst_world *world, uint64_t sequence, karst_report *report) {
    REQUIRE(world);
    return take_back(world, KARST_RECORD_REVERT, sequence, report);
}

// The log -----------------------------------------------------------------------------------------

static void release_asset(karst_log_reader *reader) {
    karst_field_release(reader->field);
    karst_prefab_release(reader->prefab);
    reader->field = NULL;
    reader->prefab = NULL;
}

void karst_log_reader_release(karst_world *world, karst_log_reader *reader) {
    ARRAY_RELEASE(&world->heap, &reader->run.bytes);
    release_asset(reader);
}

static karst_result read_asset(karst_world *world, karst_log_reader *reader, karst_asset_kind kind,
                               karst_asset_id id) {
    bool has_kind = kind == ASSET_FIELD ? reader->field != NULL : reader->prefab != NULL;
    if (has_kind && memcmp(&reader->asset, &id, sizeof id) == 0) {
        return KARST_OK;
    }
    release_asset(reader);
    reader->asset = id;
    const karst_allocator *allocator = &world->heap.allocator;
    karst_bytes bytes = {0};
    karst_result result = karst_archive_get_asset(world->archive, kind, id, &bytes);
    if (result == KARST_OK) {
        result = kind == ASSET_FIELD
                     ? karst_field_decode(bytes.items, bytes.count, allocator, &reader->field)
                     : karst_prefab_decode(bytes.items, bytes.count, allocator, &reader->prefab);
    }
    ARRAY_RELEASE(&world->heap, &bytes);
    return result;
}

karst_result karst_world_read_entry(karst_world *world, uint64_t sequence, const karst_id_map *map,
                                    karst_log_reader *reader, karst_entry *entry, size_t *bytes) {
    karst_reader record;
    TRY(karst_archive_read(world->archive, TAPE_RECORDS, sequence, &reader->run, &record));
    *bytes = record.left;
    if (karst_record_decode(record, map, entry) != KARST_OK || entry->sequence != sequence) {
        return FAIL(KARST_ERROR_FORMAT, "op %" PRIu64 " in the log is malformed", sequence);
    }
    if (entry_asset_kind(entry) != ASSET_NONE) {
        TRY(read_asset(world, reader, entry_asset_kind(entry), entry->asset));
        entry->op.field = reader->field;
        entry->op.prefab = reader->prefab;
    }
    return KARST_OK;
}

static karst_result visit_records(karst_world *world, uint64_t after, karst_log_reader *reader,
                                  karst_record_visitor visit, void *user) {
    uint64_t remembered;
    uint64_t last = karst_archive_state(world->archive, &remembered).sequence;
    karst_id_map map = karst_archive_ids(world->archive);
    for (uint64_t done = MAX(after, remembered); done < last; done++) {
        karst_entry entry;
        size_t bytes;
        TRY(karst_world_read_entry(world, done + 1, &map, reader, &entry, &bytes));
        karst_record record = {.size = sizeof record,
                               .kind = entry.kind,
                               .sequence = entry.sequence,
                               .tick = entry.tick,
                               .joins_stroke = entry.joins_stroke,
                               .op = entry.kind == KARST_RECORD_SHAPE ? &entry.op : NULL,
                               .material = entry.material,
                               .target = entry.target,
                               .bytes = bytes};
        if (!visit(user, &record)) {
            break;
        }
    }
    return KARST_OK;
}

karst_result karst_world_read_log(karst_world *world, uint64_t sequence, karst_record_visitor visit,
                                  void *user) {
    REQUIRE(world);
    REQUIRE(visit);
    karst_log_reader reader = {0};
    karst_result result = visit_records(world, sequence, &reader, visit, user);
    karst_log_reader_release(world, &reader);
    return result;
}

static karst_result stage_patch(karst_world *world, karst_entry *entry, const karst_id_map *map,
                                karst_missing *missing) {
    return karst_stage_patch(world->editor, entry->pieces, map, missing);
}

karst_result karst_world_follow(karst_world *world, const karst_entry *entry,
                                const karst_id_map *map) {
    karst_mutex_lock(&world->store.turn);
    world->stroke = entry->joins_stroke ? STROKE_OPEN : STROKE_NONE;
    karst_result result = karst_archive_set_tick(world->archive, entry->tick);
    karst_mutex_unlock(&world->store.turn);
    TRY(result);
    if (entry->kind == KARST_RECORD_MATERIAL) {
        return karst_world_set_material(world, &entry->desc, NULL);
    }
    if (entry->kind == KARST_RECORD_SIMULATION) {
        return karst_simulation_follow(world, entry->step);
    }
    if (entry_has_patch(entry)) {
        return apply(world, stage_patch, entry, map, NULL);
    }
    karst_op op = entry->op;
    op.load_first = true;
    return karst_world_apply(world, &op, NULL);
}
