// Editing, unloading, reading and saving a world from several threads at once.
#include "save/files.h"

#include "save/group.h"
#include "world/world.h"

#include <time.h>

enum { OPS = 400 };

typedef struct crowd {
    karst_world *world;
    karst_atomic is_done;
} crowd;

static void churn_chunks(void *context) {
    crowd *all = context;
    uint64_t random = 1;
    while (!counter_get(&all->is_done)) {
        karst_box box = box_cube(random_voxel(&random, around_zero(COURSE_REACH)), 1);
        assert_ok(karst_world_load(all->world, box, NULL));
        assert_ok(karst_world_unload(all->world, box));
    }
}

static karst_result ignore_summary(void *context, karst_chunk_key key, karst_brick summary) {
    (void)context, (void)key, (void)summary;
    return KARST_OK;
}

static bool expect_next(void *sequence, const karst_record *record) {
    assert_int_equal(record->sequence, ++*(uint64_t *)sequence);
    return true;
}

static void read_and_flush(void *context) {
    crowd *all = context;
    uint64_t seen = 0;
    for (uint64_t round = 1; !counter_get(&all->is_done); round++) {
        assert_ok(karst_world_read_log(all->world, seen, expect_next, &seen));
        assert_ok(karst_archive_visit(all->world->archive, &(karst_chunk_key){-1, 0, -1, 4},
                                      ignore_summary, NULL));
        uint64_t stored;
        size_t size;
        assert_ok(karst_world_set_blob(all->world, "round", &round, sizeof round));
        assert_ok(round % 16 == 0 ? karst_world_flush(all->world) : KARST_OK);
        assert_ok(karst_world_get_blob(all->world, "round", &stored, sizeof stored, &size));
        assert_int_equal(stored, round);
    }
}

static void run_crowd(karst_world *world) {
    crowd all = {.world = world};
    karst_thread threads[2];
    karst_archive_set_budget(world->archive, 100 << 10);
    assert_ok(karst_thread_start(&threads[0], churn_chunks, &all));
    assert_ok(karst_thread_start(&threads[1], read_and_flush, &all));
    while (history_of(world).sequence < OPS) {
        // A write cannot load first, so its chunks may have gone again.
        karst_result result = course_step(world);
        assert_true(result == KARST_OK || result == KARST_ERROR_NOT_LOADED);
    }
    counter_set(&all.is_done, 1);
    karst_thread_join(&threads[0]);
    karst_thread_join(&threads[1]);
}

TEST(no_edit_is_lost_while_chunks_come_and_go_during_saves) {
    karst_world *reference = make_world(&karst_cave_generator, around_zero(1));
    course_run(reference, OPS);
    karst_world_desc desc = quiet_cave();
    desc.workers = 2;
    desc.save_delay_ms = 1;
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    run_crowd(world);
    assert_same_worlds(world, reference);
    karst_world_destroy(world);

    folder place = folder_create();
    desc.history_bytes = 0;
    world = must_open(place.world, KARST_OPEN_NEW, &desc);
    run_crowd(world);
    karst_world_destroy(world);
    world = must_open(place.world, KARST_OPEN_READ_ONLY, NULL);
    assert_same_worlds(world, reference);
    assert_sound(world);
    karst_world_destroy(world);
    karst_world_destroy(reference);
    folder_destroy(&place);
}

TEST(ops_become_durable_without_a_flush_and_closing_during_a_save_loses_none) {
    folder place = folder_create();
    karst_world_desc desc = quiet_cave();
    desc.workers = 1;
    desc.save_delay_ms = 2;
    for (uint64_t until = 10; until <= 200; until += 10) {
        karst_world *world = must_open(place.world, KARST_OPEN_OR_CREATE, &desc);
        assert_int_equal(history_of(world).sequence, until - 10);
        course_run(world, until - 5);
        for (uint64_t durable = 0; durable < until - 5;) {
            nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
            assert_ok(karst_world_last_saved(world, &durable));
        }
        course_run(world, until);
        karst_world_destroy(world);
    }
    folder_destroy(&place);
}

// Lets a thread that should be waiting show that it is not.
static void give_time_to_end(karst_atomic *is_done) {
    for (int nap = 0; nap < 100 && !counter_get(is_done); nap++) {
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
}

typedef struct backup {
    karst_world *world;
    const char *path;
    karst_atomic is_done;
} backup;

static void back_up(void *context) {
    backup *work = context;
    assert_ok(karst_world_save_as(work->world, work->path, KARST_OPEN_NEW));
    counter_set(&work->is_done, 1);
}

TEST(a_copy_that_is_asked_for_within_a_group_has_all_of_it) {
    folder place = folder_create();
    karst_world_desc desc = quiet_cave();
    backup work = {.path = place.world};
    assert_ok(karst_world_create(&desc, &work.world));
    karst_archive_begin_group(work.world->archive);
    assert_ok(karst_world_set_blob(work.world, "first", "1", 1));
    karst_thread thread;
    assert_ok(karst_thread_start(&thread, back_up, &work));
    give_time_to_end(&work.is_done);
    assert_ok(karst_world_set_blob(work.world, "second", "2", 1));
    karst_archive_end_group(work.world->archive);
    karst_thread_join(&thread);
    karst_world_destroy(work.world);

    karst_world *copy = must_open(place.world, KARST_OPEN_READ_ONLY, NULL);
    size_t first, second;
    assert_ok(karst_world_get_blob(copy, "first", NULL, 0, &first));
    assert_ok(karst_world_get_blob(copy, "second", NULL, 0, &second));
    assert_int_equal(first, 1);
    assert_int_equal(second, 1);
    karst_world_destroy(copy);
    folder_destroy(&place);
}

static karst_result fill_with_the_latest(const karst_generate_request *request,
                                         karst_writer *writer) {
    karst_write_uniform(writer, 0, request->materials[*(const karst_material *)request->state]);
    return KARST_OK;
}

typedef struct look_back {
    karst_world *world;
    karst_material found;
    karst_atomic is_done;
} look_back;

static void read_the_base(void *context) {
    look_back *work = context;
    karst_replay *replay;
    assert_ok(karst_replay_create(work->world, &replay));
    assert_ok(karst_world_load(karst_replay_world(replay), box_cube(int3_splat(0), 1), NULL));
    assert_ok(karst_world_get(karst_replay_world(replay), int3_splat(0), &work->found));
    karst_replay_destroy(replay);
    counter_set(&work->is_done, 1);
}

TEST(a_replay_that_starts_within_a_group_has_what_an_unstable_generator_made) {
    karst_material latest = KARST_ORE;
    karst_generator fickle = karst_solid_generator;
    fickle.name = "fickle";
    fickle.flags = KARST_GENERATOR_UNSTABLE;
    fickle.user = &latest;
    fickle.is_uniform = NULL;
    fickle.fill = fill_with_the_latest;
    karst_world_desc desc = quiet_cave();
    desc.generator = &fickle;
    look_back work = {0};
    assert_ok(karst_world_create(&desc, &work.world));
    assert_ok(karst_world_load(work.world, box_cube(int3_splat(0), 1), NULL));
    latest = KARST_CRYSTAL;
    karst_archive_begin_group(work.world->archive);
    karst_thread thread;
    assert_ok(karst_thread_start(&thread, read_the_base, &work));
    give_time_to_end(&work.is_done);
    karst_archive_end_group(work.world->archive);
    karst_thread_join(&thread);
    assert_int_equal(work.found, KARST_ORE);
    karst_world_destroy(work.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_edit_is_lost_while_chunks_come_and_go_during_saves),
        cmocka_unit_test(ops_become_durable_without_a_flush_and_closing_during_a_save_loses_none),
        cmocka_unit_test(a_copy_that_is_asked_for_within_a_group_has_all_of_it),
        cmocka_unit_test(a_replay_that_starts_within_a_group_has_what_an_unstable_generator_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
