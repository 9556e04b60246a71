// The mesh cache with workers, and with edits on another thread.
#include "screen.h"
#include "support/allocator.h"

#include "base/clock.h"

TEST(surfaces_and_worlds_can_be_made_moved_and_destroyed_with_jobs_in_flight) {
    test_allocator counter = {0};
    karst_allocator hooks = test_allocator_hooks(&counter);
    uint64_t random = 1;
    for (int round = 0; round < 6; round++) {
        karst_world *world = make_island((karst_int3){256, 64, 128}, round % 2, 3, &hooks);
        karst_viewer *viewer = add_viewer(world, viewer_desc(int3_splat(0), 1, 2, 8));
        for (karst_mesher mesher = KARST_MESHER_GREEDY; mesher <= KARST_MESHER_DUAL_CONTOURING;
             mesher += 1 + round % 3) {
            screen view = screen_open(world, surface_desc(mesher));
            for (int moves = 0; moves < 2; moves++) {
                karst_int3 at = random_voxel(&random, (karst_box){{-200, -9, -99}, {200, 9, 99}});
                assert_ok(karst_viewer_move(viewer, centre_of(at), NULL));
                do {
                    screen_frame(&view, 200);
                } while (view.events[KARST_SURFACE_SHOW] == 0 && !screen_stats(&view).is_settled);
            }
            screen_close(&view);
        }
        karst_world_destroy(world);
        assert_int_equal(counter_get(&counter.bytes), 0);
    }
}

typedef struct digger {
    karst_world *world;
    karst_atomic stops, failures;
} digger;

static void dig_until_told(void *context) {
    digger *self = context;
    uint64_t random = 2;
    while (counter_get(&self->stops) == 0) {
        karst_op op = random_op(&random, around_zero(24), 9);
        op.material = KARST_ORE;
        counter_add(&self->failures, karst_world_apply(self->world, &op, NULL) != KARST_OK);
        (void)karst_world_is_ready(self->world, around_zero(8));
    }
}

static void check_digging_from_another_thread(karst_mesher mesher) {
    karst_world *world = make_island(int3_splat(64), false, 2, NULL);
    screen view = screen_of_region(world, surface_desc(mesher), around_zero(128));
    digger other = {.world = world};
    karst_thread thread;
    assert_ok(karst_thread_start(&thread, dig_until_told, &other));
    size_t open_frames = 0;
    for (size_t swaps = 0; swaps < 20; swaps += view.events[KARST_SURFACE_REMOVE] != 0) {
        screen_frame(&view, 300);
        open_frames += view.sums.rim != 0;
    }
    counter_set(&other.stops, 1);
    karst_thread_join(&thread);
    assert_int_equal(open_frames, 0);
    assert_int_equal(counter_get(&other.failures), 0);
    screen_settle(&view);
    screen fresh = screen_of_region(world, surface_desc(mesher), around_zero(128));
    assert_int_equal(view.sums.content, fresh.sums.content);
    screen_close(&fresh);
    screen_close(&view);
    karst_world_destroy(world);
}

TEST(no_frame_shows_half_an_op_from_another_thread) {
    check_digging_from_another_thread(KARST_MESHER_GREEDY);
    check_digging_from_another_thread(KARST_MESHER_MARCHING_CUBES);
}

TEST(levels_stay_closed_while_workers_mesh_them) {
    karst_world *world = make_island((karst_int3){256, 64, 64}, true, 3, NULL);
    karst_viewer *viewer = add_viewer(world, viewer_desc((karst_int3){-200, 0, 0}, 1, 3, 16));
    screen view = screen_open(world, surface_desc(KARST_MESHER_MARCHING_CUBES));
    screen_settle(&view);
    for (int32_t x = -200; x < 200; x += 40) {
        assert_ok(karst_viewer_move(viewer, karst_voxel_centre(x, 0, 0), NULL));
        karst_op op = karst_carve_sphere(karst_voxel_centre(x + 70, -20, 0), KARST_VOXELS(12));
        op.load_first = true;
        must_apply(world, op);
        do {
            screen_frame(&view, 300);
            assert_int_equal(view.sums.rim, 0);
        } while (view.events[KARST_SURFACE_REMOVE] == 0 && !screen_stats(&view).is_settled);
    }
    screen_settle(&view);
    assert_int_equal(view.sums.rim, 0);
    screen_close(&view);
    karst_world_destroy(world);
}

// The frames of one step each that it takes to get from the tree's roots to a chunk. A worker's
// share of a frame is limited in time, so on a busy machine it too may need several.
static int frames_to_first_chunk(int32_t workers) {
    const uint64_t pause = workers != 0 ? 500000000 : 0;
    karst_world *world = make_island(int3_splat(64), false, workers, NULL);
    add_viewer(world, viewer_desc(int3_splat(0), 2, 0, 0));
    screen view = screen_open(world, surface_desc(KARST_MESHER_GREEDY));
    int frames = 0;
    for (bool has_chunk = false; !has_chunk; frames++) {
        assert_true(frames < 1000);
        screen_frame(&view, 0);
        uint64_t end = karst_clock_now() + pause;
        do {
            karst_surface_stats stats = screen_stats(&view);
            has_chunk = stats.waiting_chunks != 0 || stats.meshed_cells != 0;
        } while (!has_chunk && karst_clock_now() < end);
    }
    do {
        screen_frame(&view, 0);
    } while (!screen_stats(&view).is_settled);
    assert_true(view.count > 4 && view.sums.rim == 0);
    screen_close(&view);
    karst_world_destroy(world);
    return frames;
}

TEST(a_worker_goes_on_with_what_a_frame_had_no_time_for) {
    assert_true(frames_to_first_chunk(1) < frames_to_first_chunk(0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(surfaces_and_worlds_can_be_made_moved_and_destroyed_with_jobs_in_flight),
        cmocka_unit_test(no_frame_shows_half_an_op_from_another_thread),
        cmocka_unit_test(levels_stay_closed_while_workers_mesh_them),
        cmocka_unit_test(a_worker_goes_on_with_what_a_frame_had_no_time_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
