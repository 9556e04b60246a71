// Streaming on workers, while the viewer flies and other threads dig.
#include "stream/streaming.h"

static karst_world *make_threaded_world(void) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_cave_generator;
    desc.seed = 1;
    desc.workers = 3;
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    return world;
}

// A frame ends when the workers have caught up, so that the test does not depend on their speed.
// What it shows is that the streamer asks for every near chunk ahead of time, and drops none.
TEST(a_dig_is_still_there_after_a_flight_of_300_metres_and_back) {
    const karst_box dug = around_zero(64);
    karst_world *world = make_threaded_world();
    karst_viewer *viewer = add_viewer(world, viewer_desc(int3_splat(0), 2, 0, 0));
    assert_ok(karst_world_load_wanted(world, NULL));
    uint64_t untouched = hash_of(world, dug);
    must_apply(world, karst_carve_capsule(karst_voxel_centre(-40, 0, -30),
                                          karst_voxel_centre(40, 5, 30), KARST_VOXELS(20)));
    uint64_t hash = hash_of(world, dug);
    assert_int_not_equal(hash, untouched);

    // 10 m/s at 60 frames a second.
    for (int32_t frame = 0; frame <= 3600; frame++) {
        karst_int3 eye = {MIN(frame, 3600 - frame) * 10 / 6, 0, 0};
        assert_ok(karst_viewer_move(viewer, centre_of(eye), NULL));
        assert_ok(karst_world_update(world, 200));
        assert_true(karst_world_is_ready(world, box_move(around_zero(64), eye)));
        assert_ok(karst_world_load_wanted(world, NULL));
        assert_true(frame != 1800 || finest_level(world, int3_splat(0)) == -1);
    }
    assert_int_equal(hash_of(world, dug), hash);
    karst_world_destroy(world);
}

TEST(workers_go_on_after_an_update_but_unload_nothing) {
    karst_world *world = make_threaded_world();
    karst_viewer *viewer = add_viewer(world, viewer_desc(int3_splat(0), 4, 0, 0));
    assert_ok(karst_world_load_wanted(world, NULL));
    for (int32_t frame = 1; frame <= 20; frame++) {
        assert_ok(karst_viewer_move(viewer, karst_voxel_centre(100 * frame, 0, 0), NULL));
        assert_ok(karst_world_update(world, 0));
        karst_feed *feed;
        assert_ok(karst_feed_create(world, &feed));
        // Once a worker has taken the sequel, the streamer's lock is free only after it.
        karst_streamer *streamer = world->streamer;
        if (karst_jobs_cancel(world->jobs, &streamer->sequel)) {
            streamer->sequel.run(&streamer->sequel);
        }
        karst_mutex_lock(&streamer->lock);
        karst_mutex_unlock(&streamer->lock);
        for (karst_change change; karst_feed_poll(feed, &change, 1, sizeof change) != 0;) {
            assert_int_not_equal(change.cause, KARST_CAUSE_UNLOAD);
        }
        karst_feed_destroy(feed);
    }
    assert_ok(karst_world_load_wanted(world, NULL));
    assert_false(karst_world_is_loaded(world, around_zero(1)));
    karst_world_destroy(world);
}

typedef struct digger {
    karst_world *world;
    karst_atomic is_done;
    karst_result result;
} digger;

static const karst_box mine = {{-100, -30, -30}, {400, 30, 30}};

static void dig(void *context) {
    digger *work = context;
    uint64_t random = 1;
    for (int i = 0; i < 300 && work->result == KARST_OK; i++) {
        karst_op op = karst_carve_sphere(random_point(&random, mine), KARST_VOXELS(6));
        op.load_first = true;
        work->result = karst_world_apply(work->world, &op, NULL);
    }
    counter_set(&work->is_done, 1);
}

TEST(digs_from_another_thread_survive_a_viewer_that_jumps_about) {
    digger alone = {.world = make_threaded_world()};
    dig(&alone);
    digger streamed = {.world = make_threaded_world()};
    karst_viewer *viewer = add_viewer(streamed.world, viewer_desc(int3_splat(0), 1, 2, 0));
    karst_thread thread;
    assert_ok(karst_thread_start(&thread, dig, &streamed));
    uint64_t random = 2;
    while (counter_get(&streamed.is_done) == 0) {
        assert_ok(karst_viewer_move(viewer, random_point(&random, mine), NULL));
        assert_ok(karst_world_update(streamed.world, 100));
    }
    karst_thread_join(&thread);
    assert_int_equal(streamed.result, KARST_OK);
    assert_ok(karst_world_load(streamed.world, mine, NULL));
    assert_ok(karst_world_load(alone.world, mine, NULL));
    assert_int_equal(hash_of(streamed.world, mine), hash_of(alone.world, mine));
    assert_int_equal(karst_world_hash(streamed.world), karst_world_hash(alone.world));
    karst_world_destroy(streamed.world);
    karst_world_destroy(alone.world);
}

TEST(worlds_are_made_and_destroyed_with_work_in_flight) {
    for (int32_t round = 0; round < 40; round++) {
        karst_world *world = make_threaded_world();
        karst_viewer *viewer = add_viewer(world, viewer_desc(int3_splat(0), 3, 5, 30));
        for (int32_t frame = 0; frame < round % 8; frame++) {
            assert_ok(karst_viewer_move(viewer, karst_voxel_centre(200 * frame, 0, 0), NULL));
            assert_ok(karst_world_update(world, 300));
        }
        while (round % 10 == 0 &&
               !karst_world_is_loaded(
                   world, box_cube((karst_int3){200 * MAX(round % 8 - 1, 0), 0, 0}, 1))) {
            assert_ok(karst_world_update(world, 300));
        }
        if (round % 2 == 0) {
            karst_viewer_destroy(viewer);
        }
        karst_world_destroy(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dig_is_still_there_after_a_flight_of_300_metres_and_back),
        cmocka_unit_test(workers_go_on_after_an_update_but_unload_nothing),
        cmocka_unit_test(digs_from_another_thread_survive_a_viewer_that_jumps_about),
        cmocka_unit_test(worlds_are_made_and_destroyed_with_work_in_flight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
