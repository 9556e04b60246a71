// Damaged world files: the damage is named, the rest loads, and nothing takes its place.
#include "save/faulty_disk.h"
#include "save/files.h"

#include "save/rows.h"

enum { OPS = 60 };

// The key of chunk 0,0,0, whose coordinates are each 2^24 past the lowest.
#define FIRST_OCTANT "x'07000000000000000000'"

static const karst_box BOX = {{-64, -64, -64}, {64, 64, 64}};
static const karst_box DAMAGED = {{0, 0, 0}, {64, 64, 64}};
static const karst_box SOUND = {{-64, -64, -64}, {0, 64, 64}};

typedef struct subject {
    folder place;
    uint64_t sound_hash, whole_hash;
} subject;

// A file with rows in every table.
static subject make_subject(void) {
    subject made = {.place = folder_create()};
    karst_world *world = must_open(made.place.world, KARST_OPEN_NEW, NULL);
    course_run(world, OPS / 2);
    assert_ok(karst_world_compact(world));
    course_run(world, OPS - 10);
    assert_ok(karst_world_flush(world));
    course_run(world, OPS);
    assert_ok(karst_world_set_blob(world, "score", "12", 2));
    assert_sound(world);
    made.sound_hash = hash_of(world, SOUND);
    made.whole_hash = hash_of(world, BOX);
    karst_world_destroy(world);
    return made;
}

static bool lists(karst_world *world, const char *words) {
    karst_damage damage = {.size = sizeof damage};
    for (size_t i = 0; karst_world_get_damage(world, i, &damage) == KARST_OK; i++) {
        if (strstr(damage.message, words)) {
            return true;
        }
    }
    return false;
}

TEST(a_damaged_or_lost_chunk_is_named_and_never_generated_or_written_over) {
    const char *const harms[] = {
        "UPDATE chunks SET value = substr(value, 1, 99) WHERE key = " FIRST_OCTANT,
        "UPDATE chunks SET value = (SELECT value FROM chunks ORDER BY key) WHERE key "
        "= " FIRST_OCTANT,
        "DELETE FROM chunks WHERE key = " FIRST_OCTANT,
    };
    const char *measure = "SELECT sum(length(value)) FROM chunks WHERE key = " FIRST_OCTANT;
    for (size_t i = 0; i < COUNT_OF(harms); i++) {
        subject file = make_subject();
        run_sql(file.place.world, harms[i]);
        int64_t length = run_sql(file.place.world, measure);
        karst_world *world = must_open(file.place.world, KARST_OPEN_EXISTING, NULL);
        assert_fails(karst_world_load(world, BOX, NULL), KARST_ERROR_FORMAT,
                     "chunk 0,0,0 (the region 0,0,0:64,64,64) is damaged");
        assert_false(karst_world_is_loaded(world, DAMAGED));
        assert_int_equal(hash_of(world, SOUND), file.sound_hash);
        karst_op op = op_on_box(around_zero(9), KARST_REPLACE, KARST_ORE);
        op.load_first = true;
        assert_fails(karst_world_apply(world, &op, NULL), KARST_ERROR_FORMAT, "chunk 0,0,0");
        must_apply(world, op_on_box(SOUND, KARST_REPLACE, KARST_ORE));
        assert_ok(karst_world_compact(world));
        assert_ok(karst_world_check(world, NULL));
        karst_damage damage = {.size = sizeof damage};
        assert_int_equal(karst_world_damage_count(world), 1);
        assert_ok(karst_world_get_damage(world, 0, &damage));
        assert_true(damage.is_chunk && damage.chunk.x == 0);
        karst_world_destroy(world);
        assert_int_equal(run_sql(file.place.world, measure), length);
        folder_destroy(&file.place);
    }
}

TEST(damage_outside_the_chunks_is_named_and_costs_no_voxel) {
    const char *const cases[][2] = {
        {"UPDATE head SET value = x'00'", "'state' in the table 'head' is damaged"},
        {"DELETE FROM spare_head", "'origin' in the table 'spare_head' is damaged: it is missing"},
        {"DELETE FROM summaries", "the summary of chunk 0,0,0"},
        {"UPDATE base SET value = zeroblob(20)", "the replay's base for chunk"},
        {"UPDATE log SET value = zeroblob(20)", "the record of op 51 is damaged"},
        {"DELETE FROM undo WHERE key = (SELECT min(key) FROM undo)", "undo image of op 31"},
        {"UPDATE blobs SET value = value || 'x'", "the blob \"score\" is damaged"},
    };
    subject file = make_subject();
    contents original = read_file(file.place.world);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file(file.place.world, original.bytes, original.size);
        run_sql(file.place.world, cases[i][0]);
        karst_world *world = must_open(file.place.world, KARST_OPEN_READ_ONLY, NULL);
        assert_ok(karst_world_load(world, BOX, NULL));
        assert_int_equal(hash_of(world, BOX), file.whole_hash);
        assert_ok(karst_world_check(world, NULL));
        assert_true(lists(world, cases[i][1]));
        karst_world_destroy(world);
    }
    free(original.bytes);
    folder_destroy(&file.place);
}

TEST(a_chunk_that_has_vanished_from_both_tables_is_found_by_the_check) {
    subject file = make_subject();
    run_sql(file.place.world, "DELETE FROM chunks WHERE key = " FIRST_OCTANT
                              "; DELETE FROM summaries WHERE key = " FIRST_OCTANT);
    karst_world *world = must_open(file.place.world, KARST_OPEN_READ_ONLY, NULL);
    assert_ok(karst_world_check(world, NULL));
    assert_true(lists(world, "do not add up"));
    karst_world_destroy(world);
    folder_destroy(&file.place);
}

// Uses all of a file, whatever state it is in. Says whether it opened.
static bool exercise(const subject *file, bool must_be_true) {
    karst_world_desc desc = quiet_cave();
    karst_world *world;
    if (karst_world_open(file->place.world, KARST_OPEN_READ_ONLY, &desc, &world) != KARST_OK) {
        return false;
    }
    karst_result loaded = karst_world_load(world, BOX, NULL);
    assert_true(loaded == KARST_OK || loaded == KARST_ERROR_FORMAT);
    assert_ok(karst_world_check(world, NULL));
    assert_true(loaded == KARST_OK || karst_world_damage_count(world) != 0);
    assert_true(!must_be_true || loaded != KARST_OK || hash_of(world, BOX) == file->whole_hash);
    karst_replay *replay;
    if (karst_replay_create(world, &replay) == KARST_OK) {
        karst_replay_step(replay, UINT64_MAX, NULL);
        assert_true(!must_be_true || karst_replay_matches(replay) ||
                    karst_world_damage_count(world) != 0);
    }
    karst_replay_destroy(replay);
    for (int i = 0; i < 8; i++) {
        karst_world_undo(world, NULL);
    }
    karst_world_destroy(world);
    return true;
}

TEST(no_lost_page_but_the_first_keeps_the_world_from_opening_or_goes_unnoticed) {
    enum { PAGE = 4096 };
    subject file = make_subject();
    contents original = read_file(file.place.world);
    uint8_t *copy = malloc(original.size);
    for (size_t start = 0; start < original.size; start += PAGE) {
        memcpy(copy, original.bytes, original.size);
        memset(copy + start, 0, PAGE);
        write_file(file.place.world, copy, original.size);
        assert_int_equal(exercise(&file, true), start != 0);
    }
    free(copy);
    free(original.bytes);
    folder_destroy(&file.place);
}

TEST(random_bytes_in_the_file_never_give_wrong_voxels) {
    subject file = make_subject();
    contents bytes = read_file(file.place.world);
    uint64_t random = 1;
    for (int round = 0; round < 150; round++) {
        // Most of a page's structure is at its two ends.
        size_t place = random_next(&random) % (bytes.size / 4096) * 4096;
        place += (4096 + random_between(&random, -150, 30)) % 4096;
        uint8_t flips = (uint8_t)random_between(&random, 1, 255);
        bytes.bytes[place] ^= flips;
        write_file(file.place.world, bytes.bytes, bytes.size);
        bytes.bytes[place] ^= flips;
        exercise(&file, true);
    }
    free(bytes.bytes);
    folder_destroy(&file.place);
}

// Changes a byte of a row's content, and seals the row again so that its checksum holds.
static void forge_row(const char *path, karst_table table, uint64_t *random) {
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    karst_row_writer writer = {.heap = &heap};
    bool found;
    assert_ok(karst_sqlite_open(&heap, path, KARST_OPEN_EXISTING, &writer.storage, &found));
    karst_storage *storage = writer.storage;
    karst_range range = karst_range_of_table(table);
    karst_keys keys = {0};
    karst_bytes row = {0};
    assert_ok(karst_keys_scan(&heap, storage, &range, &keys));
    const karst_key *key = &keys.items[random_next(random) % keys.count];
    assert_ok(karst_row_get(&heap, storage, table, key, &row, &found));
    size_t place = random_next(random) % MIN(row.count, 300);
    row.items[place] ^= (uint8_t)(1 << random_between(random, 0, 7));
    assert_ok(storage->begin(storage));
    assert_ok(
        storage->end(storage, karst_row_put(&writer, table, key, reader_of(row.items, row.count))));
    storage->close(storage);
    karst_row_writer_release(&writer);
    ARRAY_RELEASE(&heap, &keys);
    ARRAY_RELEASE(&heap, &row);
}

TEST(rows_that_are_wrong_behind_a_good_checksum_are_handled_safely) {
    faulty_disk_install(); // It spares the syncs.
    subject file = make_subject();
    contents original = read_file(file.place.world);
    uint64_t random = 2;
    size_t opened = 0;
    for (int round = 0; round < 160; round++) {
        write_file(file.place.world, original.bytes, original.size);
        forge_row(file.place.world, (karst_table)(round % TABLE_COUNT), &random);
        opened += exercise(&file, false);
    }
    assert_in_range(opened, 140, 159);
    free(original.bytes);
    folder_destroy(&file.place);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_damaged_or_lost_chunk_is_named_and_never_generated_or_written_over),
        cmocka_unit_test(damage_outside_the_chunks_is_named_and_costs_no_voxel),
        cmocka_unit_test(a_chunk_that_has_vanished_from_both_tables_is_found_by_the_check),
        cmocka_unit_test(no_lost_page_but_the_first_keeps_the_world_from_opening_or_goes_unnoticed),
        cmocka_unit_test(random_bytes_in_the_file_never_give_wrong_voxels),
        cmocka_unit_test(rows_that_are_wrong_behind_a_good_checksum_are_handled_safely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
