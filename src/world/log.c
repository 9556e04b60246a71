// Reading a world's log.
#include "world/world.h"

#include <inttypes.h>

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
                               .byte_count = bytes};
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

karst_result karst_world_read_tapes(karst_world *world, uint64_t sequence,
                                    karst_tape_reader *reader) {
    for (karst_tape_kind tape = 0; tape < TAPE_COUNT; tape++) {
        TRY(karst_archive_read(world->archive, tape, sequence, &reader->runs[tape],
                               &reader->strings[tape]));
    }
    return KARST_OK;
}

void karst_tape_reader_release(karst_world *world, karst_tape_reader *reader) {
    for (karst_tape_kind tape = 0; tape < TAPE_COUNT; tape++) {
        ARRAY_RELEASE(&world->heap, &reader->runs[tape].bytes);
    }
}
