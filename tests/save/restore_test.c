// Copies that another tool made of an open world, put back beside the log of another moment.
#include "save/faulty_disk.h"
#include "save/files.h"

#include <sqlite3.h>
#include <unistd.h>

// Each round saves enough that every other one or so moves the log into the file.
enum { ROUNDS = 6, OPS_A_ROUND = 3, BLOB_BYTES = 5 << 19 };

typedef struct moment {
    contents file, log;
} moment;

// What happens half-way through a game. The last two come with opening it again.
typedef enum mishap { NONE, REOPENING, A_FAILED_SAVE, AN_IDLE_READER } mishap;

static sqlite3 *start_idle_reader(const char *path) {
    sqlite3 *reader;
    assert_int_equal(sqlite3_open_v2(path, &reader, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_exec(reader, "SELECT key FROM head", NULL, NULL, NULL), SQLITE_OK);
    return reader;
}

static void fail_a_save(karst_world *world, faulty_disk *disk) {
    assert_ok(karst_world_set_blob(world, "score", "12", 2));
    disk->is_full = true;
    assert_fails(karst_world_flush(world), KARST_ERROR_IO, "the disk is full");
    disk->is_full = false;
}

// Copies a world after each round.
static void play(moment moments[ROUNDS], mishap event) {
    faulty_disk *disk = faulty_disk_install();
    sqlite3 *reader = NULL;
    folder place = folder_create();
    karst_world_desc desc = quiet_rock();
    karst_world *world = must_open(place.world, KARST_OPEN_NEW, &desc);
    uint64_t *noise = malloc(BLOB_BYTES);
    uint64_t random = 7;
    for (int round = 0; round < ROUNDS; round++) {
        course_run(world, (uint64_t)(round + 1) * OPS_A_ROUND);
        for (size_t i = 0; i < BLOB_BYTES / sizeof *noise; i++) {
            noise[i] = random_next(&random);
        }
        assert_ok(karst_world_set_blob(world, "noise", noise, BLOB_BYTES));
        assert_ok(karst_world_flush(world));
        moments[round] =
            (moment){read_file(place.world), read_file(beside_world(&place, "-wal").path)};
        if (round + 1 == ROUNDS / 2 && event != NONE) {
            reader = event == AN_IDLE_READER ? start_idle_reader(place.world) : NULL;
            karst_world_destroy(world);
            world = must_open(place.world, KARST_OPEN_EXISTING, &desc);
            if (event == A_FAILED_SAVE) {
                fail_a_save(world, disk);
            }
        }
    }
    free(noise);
    sqlite3_close(reader);
    karst_world_destroy(world);
    folder_destroy(&place);
}

// Gives the last op of a world that must be sound.
static uint64_t open_sound(const folder *place, karst_open_mode mode) {
    karst_world_desc desc = quiet_rock();
    karst_world *world = must_open(place->world, mode, &desc);
    assert_sound(world);
    uint64_t last = history_of(world).sequence;
    karst_world_destroy(world);
    return last;
}

static bool is_refused(const folder *place, karst_open_mode mode) {
    karst_world_desc desc = quiet_rock();
    karst_world *world;
    contents file = read_file(place->world), log = read_file(beside_world(place, "-wal").path);
    karst_result result = karst_world_open(place->world, mode, &desc, &world);
    if (result != KARST_OK) {
        assert_fails(result, KARST_ERROR_CONFLICT, "move its -wal and -shm files away");
    }
    assert_unchanged(place->world, file);
    assert_unchanged(beside_world(place, "-wal").path, log);
    karst_world_destroy(world);
    return result != KARST_OK;
}

// True if the two are refused together. Otherwise they must be the world of the log's moment.
static bool mix(const moment moments[ROUNDS], int of_file, int of_log) {
    folder place = folder_create();
    const side_file log = beside_world(&place, "-wal"), index = beside_world(&place, "-shm");
    write_file(place.world, moments[of_file].file.bytes, moments[of_file].file.size);
    write_file(log.path, moments[of_log].log.bytes, moments[of_log].log.size);
    bool is_mismatch = is_refused(&place, KARST_OPEN_READ_ONLY);
    if (is_mismatch) {
        assert_true(is_refused(&place, KARST_OPEN_EXISTING));
        assert_true(unlink(log.path) == 0 && unlink(index.path) == 0);
    }
    uint64_t last = open_sound(&place, KARST_OPEN_EXISTING);
    assert_true(is_mismatch || last == (uint64_t)(of_log + 1) * OPS_A_ROUND);
    folder_destroy(&place);
    return is_mismatch;
}

static void assert_no_mixture_opens(mishap event) {
    moment moments[ROUNDS];
    play(moments, event);
    for (int of_file = 0; of_file < ROUNDS; of_file++) {
        for (int of_log = 0; of_log < ROUNDS; of_log++) {
            bool is_mismatch = mix(moments, of_file, of_log);
            assert_false(is_mismatch && of_file == of_log);
            assert_true(is_mismatch || abs(of_file - of_log) < ROUNDS - 1);
            bool lacks_the_close =
                event != NONE && of_file + 1 < ROUNDS / 2 && of_log >= ROUNDS / 2;
            assert_true(is_mismatch || !lacks_the_close);
        }
    }
    for (int round = 0; round < ROUNDS; round++) {
        free(moments[round].file.bytes);
        free(moments[round].log.bytes);
    }
}

TEST(a_copy_beside_the_log_of_another_moment_is_whole_or_refused) {
    assert_no_mixture_opens(NONE);
}

TEST(so_is_one_from_before_the_world_was_last_closed) {
    assert_no_mixture_opens(REOPENING);
    assert_no_mixture_opens(A_FAILED_SAVE);
    assert_no_mixture_opens(AN_IDLE_READER);
}

TEST(a_world_opens_and_saves_whatever_has_become_of_its_lineage) {
    static const char *const harms[] = {
        "DROP TABLE lineage",
        "DELETE FROM lineage",
        "UPDATE lineage SET commits = 'many'",
        "UPDATE lineage SET commits = 9223372036854775807",
        "UPDATE lineage SET settled = commits + 5",
        "ALTER TABLE lineage DROP COLUMN settled",
    };
    for (size_t i = 0; i < COUNT_OF(harms); i++) {
        folder place = folder_create();
        karst_world_desc desc = quiet_rock();
        karst_world_destroy(must_open(place.world, KARST_OPEN_NEW, &desc));
        run_sql(place.world, harms[i]);
        karst_world *world = must_open(place.world, KARST_OPEN_EXISTING, &desc);
        course_run(world, OPS_A_ROUND);
        assert_ok(karst_world_flush(world));
        assert_int_equal(open_sound(&place, KARST_OPEN_READ_ONLY), OPS_A_ROUND);
        karst_world_destroy(world);
        folder_destroy(&place);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_beside_the_log_of_another_moment_is_whole_or_refused),
        cmocka_unit_test(so_is_one_from_before_the_world_was_last_closed),
        cmocka_unit_test(a_world_opens_and_saves_whatever_has_become_of_its_lineage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
