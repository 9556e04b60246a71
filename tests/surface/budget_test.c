// The mesh cache when time or memory is short.
#include "screen.h"
#include "support/allocator.h"

static karst_op dig_at(int32_t x, int32_t y, int32_t z) {
    return karst_carve_sphere(karst_voxel_corner(x, y, z), KARST_VOXELS(10));
}

TEST(with_no_time_a_frame_takes_one_step_and_an_op_still_swaps_as_a_whole) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    screen view = screen_of_region(world, surface_desc(KARST_MESHER_GREEDY), around_zero(64));
    must_apply(world, dig_at(0, 0, 0));
    size_t prepared = 0;
    while (view.events[KARST_SURFACE_SHOW] == 0) {
        assert_false(karst_world_is_ready(world, around_zero(1)));
        uint64_t cells = screen_stats(&view).meshed_cells;
        screen_frame(&view, 0);
        size_t chunks = (screen_stats(&view).meshed_cells - cells) / ((size_t)11 * 11 * 11);
        size_t steps = chunks + view.events[KARST_SURFACE_PREPARE];
        assert_in_range(steps + (view.events[KARST_SURFACE_SHOW] != 0), 0, 1);
        prepared += view.events[KARST_SURFACE_PREPARE];
    }
    assert_int_equal(prepared, 8);
    assert_int_equal(view.events[KARST_SURFACE_SHOW], 8);
    assert_true(karst_world_is_ready(world, around_zero(64)));
    screen_close(&view);
    karst_world_destroy(world);
}

TEST(digging_in_every_frame_starves_neither_the_dig_nor_the_first_meshes) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(192));
    karst_surface_desc desc = surface_desc(KARST_MESHER_MARCHING_CUBES);
    screen view = screen_open(world, desc);
    const karst_box region = around_zero(64);
    assert_ok(karst_surface_set_regions(view.surface, &region, 1));
    size_t swaps = 0;
    for (int32_t frame = 0; swaps < 12; frame++) {
        assert_true(frame < 20000);
        karst_op op = op_on_box(around_zero(2 + frame % 7), KARST_CARVE, 0);
        must_apply(world, op_on_box(around_zero(9), KARST_FILL, KARST_ROCK));
        must_apply(world, op);
        screen_frame(&view, 0);
        bool is_all_shown = screen_stats(&view).shown_meshes == 8;
        assert_true(!is_all_shown || view.sums.rim == 0);
        swaps += is_all_shown && view.events[KARST_SURFACE_REMOVE] == 8;
    }
    screen_close(&view);
    karst_world_destroy(world);
}

TEST(the_nearest_meshes_come_first) {
    karst_world *world = make_island((karst_int3){512, 64, 64}, false, 0, NULL);
    add_viewer(world, viewer_desc((karst_int3){-300, 0, 0}, 16, 0, 0));
    assert_ok(karst_world_load_wanted(world, NULL));
    screen view = screen_open(world, surface_desc(KARST_MESHER_GREEDY));
    screen_settle(&view);
    assert_true(view.count > 100);
    int32_t farthest = 0;
    for (size_t i = 0; i < view.count; i++) {
        int32_t distance = abs(view.sprites[i].mesh->origin.x + 32 + 300);
        farthest = MAX(farthest, distance);
        assert_true(distance >= farthest * 3 / 4 - 64);
    }
    screen_close(&view);
    karst_world_destroy(world);
}

TEST(a_budget_for_meshes_shrinks_the_viewers_radii) {
    karst_world *world = make_island((karst_int3){512, 64, 128}, false, 0, NULL);
    add_viewer(world, viewer_desc(int3_splat(0), 7, 8, 64));
    karst_surface_desc desc = surface_desc(KARST_MESHER_GREEDY);
    screen view = screen_open(world, desc);
    screen_settle(&view);
    desc.budget = screen_stats(&view).shown_bytes * 3 / 4;
    screen_close(&view);
    view = screen_open(world, desc);
    for (int round = 0; round < 100; round++) {
        screen_settle(&view);
    }
    assert_true(stats_of(world).radius_scale < 1);
    assert_in_range(screen_stats(&view).shown_bytes, desc.budget / 3, desc.budget);
    assert_int_equal(view.sums.rim, 0);
    screen_close(&view);
    karst_world_destroy(world);
}

// Settles a screen while allocations keep failing, and returns how many failures were told of.
static size_t settle_through_failures(screen *view, test_allocator *counter, uint64_t *random,
                                      bool is_closed) {
    size_t failures = 0;
    do {
        assert_ok(karst_world_load_wanted(view->world, NULL));
        test_allocator_fail_at(counter, random_between(random, 1, 12));
        karst_result result = karst_surface_update(view->surface, AMPLE_MICROSECONDS);
        assert_true(result == KARST_OK || result == KARST_ERROR_MEMORY);
        failures += result != KARST_OK;
        screen_poll(view);
        test_allocator_disarm(counter);
        assert_true(!is_closed || view->sums.rim == 0);
    } while (!screen_stats(view).is_settled || !stats_of(view->world).is_settled);
    return failures;
}

static void check_failing_allocations(karst_mesher mesher) {
    test_allocator counter = {0};
    karst_allocator hooks = test_allocator_hooks(&counter);
    karst_world *world = make_island((karst_int3){256, 64, 64}, false, 0, &hooks);
    karst_viewer *viewer = add_viewer(world, viewer_desc((karst_int3){-200, 0, 0}, 1, 3, 16));
    karst_surface_desc desc = surface_desc(mesher);
    screen view = {.world = world};
    for (int64_t turn = 1; !view.surface; turn++) {
        test_allocator_fail_at(&counter, turn);
        karst_result result = karst_surface_create(world, &desc, &view.surface);
        assert_int_equal(result, test_allocator_disarm(&counter) ? KARST_ERROR_MEMORY : KARST_OK);
    }
    uint64_t random = mesher;
    assert_true(settle_through_failures(&view, &counter, &random, false) > 20);
    must_apply(world, dig_at(-192, -30, 0));
    settle_at(world, viewer, (karst_int3){-50, 0, 0});
    assert_true(settle_through_failures(&view, &counter, &random, true) > 2);

    // Levels hold on for a while, so the same way leads to the same cover.
    settle_at(world, viewer, (karst_int3){-200, 0, 0});
    uint64_t content = view.sums.content;
    screen_close(&view);
    view = screen_open(world, desc);
    screen_settle(&view);
    settle_at(world, viewer, (karst_int3){-50, 0, 0});
    screen_settle(&view);
    assert_int_equal(view.sums.content, content);
    screen_close(&view);
    karst_world_destroy(world);
    assert_int_equal(counter_get(&counter.bytes), 0);
}

TEST(failed_allocations_open_no_hole_and_lose_no_mesh) {
    check_failing_allocations(KARST_MESHER_GREEDY);
    check_failing_allocations(KARST_MESHER_MARCHING_CUBES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_time_a_frame_takes_one_step_and_an_op_still_swaps_as_a_whole),
        cmocka_unit_test(digging_in_every_frame_starves_neither_the_dig_nor_the_first_meshes),
        cmocka_unit_test(the_nearest_meshes_come_first),
        cmocka_unit_test(a_budget_for_meshes_shrinks_the_viewers_radii),
        cmocka_unit_test(failed_allocations_open_no_hole_and_lose_no_mesh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
