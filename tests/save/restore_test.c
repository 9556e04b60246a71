// Copies that another tool made of an open world, put back beside the log of another moment.
#include "save/files.h"

#include <stdio.h>
#include <unistd.h>

// Each round saves enough that every other one or so moves the log into the file.
enum { ROUNDS = 6, OPS_A_ROUND = 3, BLOB_BYTES = 5 << 19 };

typedef struct moment {
    contents file, log;
} moment;

typedef struct side_paths {
    char log[320], index[320];
} side_paths;

static side_paths beside(const folder *place) {
    side_paths paths;
    (void)snprintf(paths.log, sizeof paths.log, "%s-wal", place->world);
    (void)snprintf(paths.index, sizeof paths.index, "%s-shm", place->world);
    return paths;
}

// Copies a world after each round. It is closed and opened again after `break_round`.
static void play(moment moments[ROUNDS], int break_round) {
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
        moments[round] = (moment){read_file(place.world), read_file(beside(&place).log)};
        if (round == break_round) {
            karst_world_destroy(world);
            world = must_open(place.world, KARST_OPEN_EXISTING, &desc);
        }
    }
    free(noise);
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
    contents file = read_file(place->world), log = read_file(beside(place).log);
    karst_result result = karst_world_open(place->world, mode, &desc, &world);
    if (result != KARST_OK) {
        assert_fails(result, KARST_ERROR_FORMAT, "remove its -wal and -shm files");
    }
    assert_unchanged(place->world, file);
    assert_unchanged(beside(place).log, log);
    karst_world_destroy(world);
    return result != KARST_OK;
}

// True if the two are refused together. Otherwise they must be the world of the log's moment.
static bool mix(const moment moments[ROUNDS], int of_file, int of_log) {
    folder place = folder_create();
    side_paths paths = beside(&place);
    write_file(place.world, moments[of_file].file.bytes, moments[of_file].file.size);
    write_file(paths.log, moments[of_log].log.bytes, moments[of_log].log.size);
    bool is_mismatch = is_refused(&place, KARST_OPEN_READ_ONLY);
    if (is_mismatch) {
        assert_true(is_refused(&place, KARST_OPEN_EXISTING));
        assert_true(unlink(paths.log) == 0 && unlink(paths.index) == 0);
    }
    uint64_t last = open_sound(&place, KARST_OPEN_EXISTING);
    assert_true(is_mismatch || last == (uint64_t)(of_log + 1) * OPS_A_ROUND);
    folder_destroy(&place);
    return is_mismatch;
}

static void assert_no_mixture_opens(int break_round) {
    moment moments[ROUNDS];
    play(moments, break_round);
    for (int of_file = 0; of_file < ROUNDS; of_file++) {
        for (int of_log = 0; of_log < ROUNDS; of_log++) {
            bool is_mismatch = mix(moments, of_file, of_log);
            assert_false(is_mismatch && of_file == of_log);
            assert_true(is_mismatch || abs(of_file - of_log) < ROUNDS - 1);
        }
    }
    for (int round = 0; round < ROUNDS; round++) {
        free(moments[round].file.bytes);
        free(moments[round].log.bytes);
    }
}

TEST(a_copy_beside_the_log_of_another_moment_is_whole_or_refused) {
    assert_no_mixture_opens(ROUNDS);
}

TEST(so_is_one_from_before_the_world_was_last_closed) {
    assert_no_mixture_opens(0);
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
