// Files that must be left exactly as they are.
#include "save/files.h"

#include "world/world.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static folder folder_with_world(void) {
    folder place = folder_create();
    karst_world *world = must_open(place.world, KARST_OPEN_NEW, NULL);
    course_run(world, 20);
    assert_ok(karst_world_set_blob(world, "score", "12", 2));
    karst_world_destroy(world);
    return place;
}

static void assert_refused(const folder *place, const karst_world_desc *desc, karst_result result,
                           const char *words) {
    contents before = read_file(place->world);
    karst_world *world;
    for (karst_open_mode mode = KARST_OPEN_OR_CREATE; mode <= KARST_OPEN_READ_ONLY; mode++) {
        assert_fails(karst_world_open(place->world, mode, desc, &world), result, words);
        assert_non_null(strstr(karst_last_error(), place->world));
        assert_null(world);
    }
    assert_unchanged(place->world, before);
    assert_int_equal(folder_count(place), 1);
}

TEST(a_newer_format_is_refused) {
    folder place = folder_with_world();
    run_sql(place.world, "PRAGMA user_version = 2");
    assert_refused(&place, NULL, KARST_ERROR_UNSUPPORTED, "format version 2");
    run_sql(place.world, "PRAGMA journal_mode = WAL");
    assert_refused(&place, NULL, KARST_ERROR_UNSUPPORTED, "newer");
    folder_destroy(&place);
}

TEST(a_file_that_is_no_world_is_refused) {
    folder place = folder_create();
    run_sql(place.world, "PRAGMA journal_mode = WAL; CREATE TABLE chunks(key, value)");
    assert_refused(&place, NULL, KARST_ERROR_FORMAT, "is not a Karst world");
    write_file(place.world, "carve sphere 0 0 0 5\n", 21);
    assert_refused(&place, NULL, KARST_ERROR_FORMAT, "is not a Karst world");

    karst_world *world;
    assert_fails(karst_world_open(place.path, KARST_OPEN_REPLACE, NULL, &world), KARST_ERROR_IO,
                 "directory");
    assert_int_equal(unlink(place.world), 0);
    assert_fails(karst_world_open(place.world, KARST_OPEN_EXISTING, NULL, &world),
                 KARST_ERROR_NO_FILE, "No such file");
    assert_fails(karst_world_open("", KARST_OPEN_NEW, NULL, &world), KARST_ERROR_ARGUMENT, "empty");
    assert_int_equal(folder_count(&place), 0);
    folder_destroy(&place);
}

TEST(a_schema_that_would_run_code_of_its_own_is_refused) {
    const char *const changes[] = {
        "CREATE TRIGGER wipe AFTER INSERT ON log BEGIN DELETE FROM chunks; END",
        "DROP TABLE log; CREATE VIEW log AS SELECT x'00' AS key, zeroblob(1e9) AS value",
    };
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        folder place = folder_with_world();
        run_sql(place.world, changes[i]);
        assert_refused(&place, NULL, KARST_ERROR_FORMAT, "table 'log' is missing or altered");
        folder_destroy(&place);
    }
}

TEST(another_generator_version_seed_or_set_of_parameters_is_refused) {
    folder place = folder_with_world();
    karst_world_desc desc = quiet_cave();
    desc.seed = 2;
    assert_refused(&place, &desc, KARST_ERROR_ARGUMENT, "the seed 1, not 2");
    desc.seed = 1;
    desc.parameters = "steep";
    desc.parameter_bytes = 5;
    assert_refused(&place, &desc, KARST_ERROR_ARGUMENT, "other parameters");
    desc = quiet_cave();
    desc.generator = &karst_solid_generator;
    assert_refused(&place, &desc, KARST_ERROR_ARGUMENT, "generator 'cave', not by");
    karst_generator changed = karst_cave_generator;
    desc.generator = &changed;
    changed.bounds = around_zero(640);
    assert_refused(&place, &desc, KARST_ERROR_ARGUMENT, "other bounds");
    changed.version = 99;
    assert_refused(&place, &desc, KARST_ERROR_ARGUMENT, "not by version 99");
    folder_destroy(&place);
}

TEST(without_its_generator_a_world_can_be_checked_but_not_written_or_guessed_at) {
    folder place = folder_create();
    karst_generator own = karst_solid_generator;
    own.name = "mine";
    karst_world_desc desc = quiet_cave();
    desc.generator = &own;
    karst_world *world = must_open(place.world, KARST_OPEN_NEW, &desc);
    course_run(world, 20);
    karst_world_destroy(world);
    assert_fails(karst_world_open(place.world, KARST_OPEN_EXISTING, NULL, &world),
                 KARST_ERROR_NOT_FOUND, "needs the generator 'mine'");
    assert_ok(karst_world_open(place.world, KARST_OPEN_READ_ONLY, NULL, &world));
    assert_ok(karst_world_check(world, NULL));
    assert_int_equal(karst_world_damage_count(world), 0);
    assert_fails(karst_world_load(world, box_cube(int3_splat(640), 1), NULL), KARST_ERROR_NOT_FOUND,
                 "not built in");
    karst_world_destroy(world);
    folder_destroy(&place);
}

TEST(a_second_writer_is_refused_and_the_first_goes_on) {
    folder place = folder_with_world();
    karst_world *second;
    contents before = read_file(place.world);
    assert_fails(karst_world_open(place.world, KARST_OPEN_NEW, NULL, &second), KARST_ERROR_EXISTS,
                 "already exists");
    assert_unchanged(place.world, before);

    karst_world *first = must_open(place.world, KARST_OPEN_EXISTING, NULL);
    const karst_open_mode modes[] = {KARST_OPEN_EXISTING, KARST_OPEN_REPLACE};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        assert_fails(karst_world_open(place.world, modes[i], NULL, &second), KARST_ERROR_BUSY,
                     "open for writing");
    }
    course_run(first, 40);
    karst_world_destroy(first);
    second = must_open(place.world, KARST_OPEN_EXISTING, NULL);
    assert_int_equal(history_of(second).sequence, 40);
    assert_sound(second);
    karst_world_destroy(second);
    folder_destroy(&place);
}

TEST(a_world_opened_to_read_can_be_edited_and_spilled_but_its_file_stays) {
    folder place = folder_with_world();
    contents before = read_file(place.world);
    karst_world *world = must_open(place.world, KARST_OPEN_READ_ONLY, NULL);
    karst_archive_set_budget(world->archive, 0);
    assert_ok(karst_world_set_blob(world, "score", NULL, 0));
    course_run(world, 60);
    assert_ok(karst_world_compact(world));
    assert_ok(karst_world_unload(world, around_zero(COURSE_REACH)));
    karst_world *reference = make_world(&karst_cave_generator, around_zero(1));
    course_run(reference, 60);
    assert_same_worlds(world, reference);
    assert_sound(world);
    size_t size;
    assert_ok(karst_world_get_blob(world, "score", NULL, 0, &size));
    assert_int_equal(size, 0);
    assert_int_equal(folder_count(&place), 1);

    folder other = folder_create();
    assert_ok(karst_world_save_as(world, other.world, KARST_OPEN_NEW));
    karst_world_destroy(world);
    world = must_open(other.world, KARST_OPEN_READ_ONLY, NULL);
    assert_same_worlds(world, reference);
    assert_sound(world);
    assert_ok(karst_world_get_blob(world, "score", NULL, 0, &size));
    assert_int_equal(size, 0);
    karst_world_destroy(world);
    folder_destroy(&other);
    karst_world_destroy(reference);
    assert_unchanged(place.world, before);
    folder_destroy(&place);
}

// Runs in a process of its own, which gives up any right to write that it has.
static bool opens_only_to_read(const char *path) {
    enum { NOBODY = 65534 };
    karst_world_desc desc = quiet_cave();
    karst_world *world;
    return (geteuid() != 0 || setuid(NOBODY) == 0) &&
           karst_world_open(path, KARST_OPEN_EXISTING, &desc, &world) == KARST_ERROR_IO &&
           karst_world_open(path, KARST_OPEN_READ_ONLY, &desc, &world) == KARST_OK &&
           karst_world_load(world, around_zero(COURSE_REACH), NULL) == KARST_OK &&
           karst_world_hash(world) != 0;
}

TEST(a_world_opens_where_nothing_can_be_written) {
    for (int was_left_open = 0; was_left_open < 2; was_left_open++) {
        folder place = folder_with_world();
        if (was_left_open) {
            run_sql(place.world, "PRAGMA journal_mode = WAL");
        }
        assert_true(chmod(place.world, 0444) == 0 && chmod(place.path, 0555) == 0);
        pid_t child = fork();
        if (child == 0) {
            _exit(opens_only_to_read(place.world) ? 0 : 1);
        }
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
        assert_int_equal(chmod(place.path, 0700), 0);
        folder_destroy(&place);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_newer_format_is_refused),
        cmocka_unit_test(a_file_that_is_no_world_is_refused),
        cmocka_unit_test(a_schema_that_would_run_code_of_its_own_is_refused),
        cmocka_unit_test(another_generator_version_seed_or_set_of_parameters_is_refused),
        cmocka_unit_test(
            without_its_generator_a_world_can_be_checked_but_not_written_or_guessed_at),
        cmocka_unit_test(a_second_writer_is_refused_and_the_first_goes_on),
        cmocka_unit_test(a_world_opened_to_read_can_be_edited_and_spilled_but_its_file_stays),
        cmocka_unit_test(a_world_opens_where_nothing_can_be_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
