// Saving while the disk or the allocator fails.
#include "save/faulty_disk.h"
#include "save/files.h"
#include "support/allocator.h"

#include <stdio.h>
#include <unistd.h>

enum { FLUSHES = 3, OPS_PER_FLUSH = 4, OPS = FLUSHES * OPS_PER_FLUSH };

// Makes a file, edits, flushes, compacts and closes it, going on past failures to save. Gives the
// last op that was acknowledged, or -1 if the file was not made.
static int64_t session(const char *path, const karst_world_desc *desc) {
    karst_world *world;
    if (karst_world_open(path, KARST_OPEN_NEW, desc, &world) != KARST_OK) {
        return -1;
    }
    uint64_t durable = 0;
    for (uint64_t until = OPS_PER_FLUSH; until <= OPS; until += OPS_PER_FLUSH) {
        while (history_of(world).sequence < until) {
            karst_result result = course_step(world);
            assert_true(result == KARST_OK || result == KARST_ERROR_MEMORY);
        }
        karst_result result = until == OPS ? karst_world_compact(world) : karst_world_flush(world);
        assert_int_equal(karst_world_last_saved(world, &durable), result);
        assert_int_equal(result == KARST_OK, durable == until);
    }
    karst_world_destroy(world);
    return (int64_t)durable;
}

// The file must hold a whole start of the course, of at least that many ops.
static void assert_holds_course(const char *path, int64_t at_least) {
    karst_world_desc desc = quiet_rock();
    karst_world *world = must_open(path, KARST_OPEN_EXISTING, &desc);
    assert_true((int64_t)history_of(world).sequence >= at_least);
    karst_world *reference = make_world(&karst_solid_generator, around_zero(1));
    course_run(reference, history_of(world).sequence);
    assert_same_worlds(world, reference);
    assert_sound(world);
    karst_world_destroy(reference);
    karst_world_destroy(world);
}

static void fail_each_write(bool stays_broken) {
    karst_world_desc desc = quiet_rock();
    int64_t turn = 0;
    for (bool has_failed = true; has_failed;) {
        folder place = folder_create();
        faulty_disk *disk = faulty_disk_install();
        *disk = (faulty_disk){.countdown = ++turn, .stays_broken = stays_broken};
        int64_t acknowledged = session(place.world, &desc);
        has_failed = disk->failures != 0;
        *disk = (faulty_disk){0};
        if (acknowledged >= 0 || access(place.world, F_OK) == 0) {
            // What one failure held up is saved by the next flush, or on closing.
            assert_holds_course(place.world, acknowledged < 0 || stays_broken ? acknowledged : OPS);
        }
        assert_true(folder_count(&place) <= 1);
        folder_destroy(&place);
    }
    assert_true(turn > 50);
}

TEST(each_write_failing_in_turn_loses_nothing) {
    fail_each_write(false);
}

TEST(a_disk_that_dies_at_each_write_in_turn_keeps_every_acknowledged_op) {
    fail_each_write(true);
}

TEST(each_allocation_failing_in_turn_loses_and_leaks_nothing) {
    faulty_disk_install();
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_world_desc desc = quiet_rock();
    desc.allocator = &hooks;
    for (int64_t turn = 1, has_failed = true; has_failed; turn++) {
        folder place = folder_create();
        test_allocator_fail_at(&allocator, turn);
        int64_t acknowledged = session(place.world, &desc);
        has_failed = test_allocator_disarm(&allocator);
        assert_int_equal(counter_get(&allocator.bytes), 0);
        if (acknowledged >= 0) {
            assert_holds_course(place.world, OPS);
        }
        assert_int_equal(folder_count(&place), acknowledged >= 0);
        folder_destroy(&place);
    }
}

static karst_result read_everything(const char *path, const karst_world_desc *desc,
                                    karst_world **world, karst_replay **replay) {
    size_t size;
    char copy[400];
    (void)snprintf(copy, sizeof copy, "%s.copy", path);
    karst_result result = karst_world_open(path, KARST_OPEN_READ_ONLY, desc, world);
    result = result ? result : karst_world_undo(*world, NULL);
    result = result ? result : karst_world_get_blob(*world, "score", NULL, 0, &size);
    result = result ? result : karst_world_check(*world, NULL);
    result = result ? result : karst_world_save_as(*world, copy, KARST_OPEN_REPLACE);
    result = result ? result : karst_replay_create(*world, replay);
    return result ? result : karst_replay_step(*replay, UINT64_MAX, NULL);
}

TEST(running_out_of_memory_while_reading_is_never_taken_for_damage) {
    faulty_disk_install();
    folder place = folder_create();
    karst_world_desc desc = quiet_rock();
    assert_int_equal(session(place.world, &desc), OPS);
    karst_world *world = must_open(place.world, KARST_OPEN_EXISTING, &desc);
    course_run(world, OPS + 6);
    assert_ok(karst_world_set_blob(world, "score", "12", 2));
    karst_world_destroy(world);

    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    desc.allocator = &hooks;
    for (int64_t turn = 1, has_failed = true; has_failed; turn++) {
        karst_replay *replay = NULL;
        test_allocator_fail_at(&allocator, turn);
        karst_result result = read_everything(place.world, &desc, &world, &replay);
        has_failed = test_allocator_disarm(&allocator);
        assert_true(result == KARST_OK ? karst_replay_matches(replay)
                                       : result == KARST_ERROR_MEMORY && has_failed);
        assert_true(!world || karst_world_damage_count(world) == 0);
        karst_replay_destroy(replay);
        karst_world_destroy(world);
        assert_int_equal(counter_get(&allocator.bytes), 0);
    }
    folder_destroy(&place);
}

TEST(a_full_disk_is_reported_and_all_is_saved_once_there_is_room) {
    faulty_disk *disk = faulty_disk_install();
    folder place = folder_create();
    karst_world_desc desc = quiet_rock();
    karst_world *world;
    disk->is_full = true;
    assert_fails(karst_world_open(place.world, KARST_OPEN_NEW, &desc, &world), KARST_ERROR_IO,
                 "the disk is full");
    assert_int_equal(folder_count(&place), 0);
    disk->is_full = false;
    world = must_open(place.world, KARST_OPEN_NEW, &desc);
    course_run(world, 10);
    assert_ok(karst_world_flush(world));

    disk->is_full = true;
    uint64_t durable;
    for (uint64_t until = 40; until <= 100; until += 30) {
        course_run(world, until);
        assert_fails(karst_world_flush(world), KARST_ERROR_IO, "the disk is full");
        assert_fails(karst_world_last_saved(world, &durable), KARST_ERROR_IO, place.world);
        assert_int_equal(durable, 10);
        assert_ok(karst_world_unload(world, around_zero(COURSE_REACH)));
    }
    disk->is_full = false;
    assert_ok(karst_world_flush(world));
    assert_ok(karst_world_last_saved(world, &durable));
    assert_int_equal(durable, 100);
    karst_world_destroy(world);
    assert_holds_course(place.world, 100);
    folder_destroy(&place);
}

TEST(a_file_that_is_deleted_while_in_use_is_reported_and_can_be_saved_anew) {
    faulty_disk_install();
    folder place = folder_create();
    folder rescue = folder_create();
    karst_world_desc desc = quiet_rock();
    karst_world *world = must_open(place.world, KARST_OPEN_NEW, &desc);
    course_run(world, 10);
    assert_ok(karst_world_flush(world));
    assert_int_equal(unlink(place.world), 0);
    for (uint64_t until = 20; until <= 30; until += 10) {
        course_run(world, until);
        assert_fails(karst_world_flush(world), KARST_ERROR_IO, "moved or deleted");
    }
    course_run(world, 40);
    assert_ok(karst_world_save_as(world, rescue.world, KARST_OPEN_NEW));
    karst_world_destroy(world);
    assert_holds_course(rescue.world, 40);
    folder_destroy(&place);
    folder_destroy(&rescue);
}

static void copy_synced(const folder *from, const folder *to, const char *suffix) {
    char path[400];
    (void)snprintf(path, sizeof path, "%s%s.synced", from->world, suffix);
    contents file = read_file(path);
    write_file(beside_world(to, suffix).path, file.bytes, file.size);
    free(file.bytes);
}

TEST(what_a_flush_acknowledges_has_been_synced_and_so_survives_a_power_cut) {
    faulty_disk *disk = faulty_disk_install();
    folder place = folder_create();
    karst_world_desc desc = quiet_rock();
    disk->keeps_synced = true;
    karst_world *world = must_open(place.world, KARST_OPEN_NEW, &desc);
    for (int64_t until = 5; until <= 50; until += 5) {
        course_run(world, until);
        assert_ok(karst_world_flush(world));
        folder after_cut = folder_create();
        copy_synced(&place, &after_cut, "");
        copy_synced(&place, &after_cut, "-wal");
        assert_holds_course(after_cut.world, until);
        folder_destroy(&after_cut);
    }
    karst_world_destroy(world);
    folder_destroy(&place);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_write_failing_in_turn_loses_nothing),
        cmocka_unit_test(a_disk_that_dies_at_each_write_in_turn_keeps_every_acknowledged_op),
        cmocka_unit_test(each_allocation_failing_in_turn_loses_and_leaks_nothing),
        cmocka_unit_test(running_out_of_memory_while_reading_is_never_taken_for_damage),
        cmocka_unit_test(a_full_disk_is_reported_and_all_is_saved_once_there_is_room),
        cmocka_unit_test(a_file_that_is_deleted_while_in_use_is_reported_and_can_be_saved_anew),
        cmocka_unit_test(what_a_flush_acknowledges_has_been_synced_and_so_survives_a_power_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
