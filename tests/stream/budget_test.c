// Memory budgets, readiness, and running out of memory.
#include "stream/consumer.h"
#include "stream/streaming.h"
#include "support/allocator.h"

enum { MIB = 1 << 20 };

TEST(the_radii_shrink_above_ninety_percent_and_grow_back_below_seventy) {
    karst_world *world = make_world(&karst_cave_generator, around_zero(0));
    karst_viewer *viewer = add_viewer(world, viewer_desc(int3_splat(0), 7, 0, 0));
    assert_ok(karst_world_set_budget(world, (size_t)12 * MIB));
    size_t peak = 0;
    while (!stats_of(world).is_settled) {
        assert_ok(karst_world_update(world, 500));
        peak = MAX(peak, karst_world_used_bytes(world));
    }
    float scale = stats_of(world).radius_scale;
    assert_true(scale > 0.4F && scale < 0.9F);
    assert_in_range(karst_world_used_bytes(world), 12 * MIB / 10 * 7, 12 * MIB / 10 * 9);
    assert_in_range(peak, 0, 13 * MIB);
    assert_true(karst_world_is_ready(world, around_zero(64)));

    // Between the two marks nothing swings.
    uint64_t made = stats_of(world).made_chunks;
    for (int i = 0; i < 20; i++) {
        settle_at(world, viewer, int3_splat(0));
    }
    assert_int_equal(stats_of(world).made_chunks, made);

    assert_ok(karst_world_set_budget(world, (size_t)100 * MIB));
    assert_ok(karst_world_load_wanted(world, NULL));
    assert_true(stats_of(world).radius_scale == 1);
    assert_int_equal(finest_level(world, (karst_int3){7 * 64, 0, 0}), 0);
    karst_world_destroy(world);
}

TEST(a_budget_that_cannot_be_kept_still_leaves_ground_to_stand_on) {
    karst_world *world = make_world(&karst_cave_generator, box_cube(int3_splat(5000), 400));
    assert_ok(karst_world_set_budget(world, MIB));
    karst_viewer *viewer = add_viewer(world, viewer_desc(int3_splat(0), 5, 8, 50));
    for (karst_int3 eye = {0, 0, 0}; eye.x < 300; eye.x += 3) {
        settle_at(world, viewer, eye);
        assert_true(karst_world_is_ready(world, box_move(around_zero(32), eye)));
    }
    assert_true(stats_of(world).pressure > 1);
    karst_world_destroy(world);
}

TEST(a_consumer_holds_up_readiness_and_has_a_budget_of_its_own) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(0));
    karst_consumer consumer = {0};
    karst_streamer_attach(world->streamer, &consumer);
    settle_at(world, add_viewer(world, viewer_desc(int3_splat(0), 8, 0, 0)), int3_splat(0));
    assert_false(karst_world_is_ready(world, around_zero(1)));
    consumer_report(&consumer, world->store.last_version, 0, 0);
    assert_true(karst_world_is_ready(world, around_zero(64)));
    must_apply(world, op_on_box(box_cube(int3_splat(0), 1), KARST_CARVE, KARST_AIR));
    assert_false(karst_world_is_ready(world, around_zero(64)));
    assert_true(karst_world_is_ready(world, box_cube(int3_splat(-64), 64)));

    // It has room for 1,000 chunks. One stale report must not shrink the radius again and again.
    consumer_report(&consumer, world->store.last_version, stats_of(world).resident_chunks, 1000);
    for (int frame = 0; frame < 200; frame++) {
        assert_ok(karst_world_load_wanted(world, NULL));
        if (frame >= 100) {
            consumer_report(&consumer, world->store.last_version, stats_of(world).resident_chunks,
                            1000);
        }
    }
    assert_in_range(stats_of(world).resident_chunks, 700, 900);
    karst_streamer_detach(world->streamer, &consumer);
    karst_world_destroy(world);
}

TEST(streaming_gets_over_any_failed_allocation) {
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_world *world = make_world_with(&karst_cave_generator, around_zero(0), &hooks);
    karst_world *twin = make_world(&karst_cave_generator, around_zero(64));
    karst_viewer *viewer = add_viewer(world, viewer_desc(int3_splat(0), 2, 3, 20));
    uint64_t random = 1;
    int failures = 0;
    for (int32_t step = 0; step < 1500; step++) {
        assert_ok(karst_viewer_move(viewer, karst_voxel_centre(2 * step, 0, 0), NULL));
        test_allocator_fail_at(&allocator,
                               1 + (int64_t)(random_next(&random) % (step % 2 ? 8 : 200)));
        karst_result result = karst_world_update(world, 0);
        assert_true(test_allocator_disarm(&allocator) || result == KARST_OK);
        assert_true(result == KARST_OK || result == KARST_ERROR_MEMORY);
        failures += result != KARST_OK;
    }
    assert_true(failures > 200);
    settle_at(world, viewer, int3_splat(0));
    assert_int_equal(hash_of(world, around_zero(64)), hash_of(twin, around_zero(64)));
    karst_viewer_destroy(viewer);
    assert_ok(karst_world_load_wanted(world, NULL));
    assert_int_equal(stats_of(world).resident_chunks, 0);
    karst_world_destroy(world);
    karst_world_destroy(twin);
    assert_int_equal(counter_get(&allocator.bytes), 0);
}

// A cube gains a whole layer of chunks at once, which can take it from below 70% to above 90%.
TEST(a_budget_that_falls_between_two_sizes_of_a_cube_settles) {
    for (size_t budget = MIB; budget < (size_t)2 * MIB; budget += MIB / 8) {
        karst_world *world = make_world(&karst_cave_generator, around_zero(0));
        karst_viewer_desc desc = viewer_desc(int3_splat(0), 3, 0, 0);
        desc.shape = KARST_SHELL_CUBE;
        add_viewer(world, desc);
        assert_ok(karst_world_set_budget(world, 3 * budget));
        while (!stats_of(world).is_settled) {
            assert_ok(karst_world_update(world, 500));
            assert_in_range(stats_of(world).made_chunks, 0, 4 * 8 * 8 * 8);
        }
        assert_true(stats_of(world).pressure <= 0.9F);
        assert_ok(karst_world_set_budget(world, (size_t)100 * MIB));
        assert_ok(karst_world_load_wanted(world, NULL));
        assert_true(stats_of(world).radius_scale == 1);
        karst_world_destroy(world);
    }
}

TEST(ops_that_load_first_keep_to_the_budget_without_any_update) {
    karst_world *world = make_world(&karst_cave_generator, around_zero(20));
    assert_ok(karst_world_set_budget(world, (size_t)4 * MIB));
    for (int32_t x = 0; x < 400 * 64; x += 64) {
        karst_op op = karst_carve_sphere(karst_voxel_centre(x, 0, 0), KARST_VOXELS(2));
        op.load_first = true;
        must_apply(world, op);
        assert_true(karst_world_is_loaded(world, box_cube((karst_int3){x, 0, 0}, 1)));
        assert_in_range(karst_world_used_bytes(world), 0, 5 * MIB);
    }
    assert_true(karst_world_is_loaded(world, around_zero(20)));
    while (karst_world_undo(world, NULL) == KARST_OK) {
        assert_in_range(karst_world_used_bytes(world), 0, 5 * MIB);
    }
    assert_int_equal(karst_world_hash(world), 0);
    karst_world_destroy(world);
}

static karst_result fill_unless_broken(const karst_generate_request *request,
                                       karst_writer *writer) {
    (void)writer;
    const bool *is_broken = request->state;
    return *is_broken ? karst_plug_in_error(KARST_ERROR_IO, "no map") : KARST_OK;
}

TEST(ground_that_could_not_be_made_is_tried_again_even_with_the_budget_spent) {
    bool is_broken = false;
    karst_generator generator = karst_empty_generator;
    generator.user = &is_broken;
    generator.is_uniform = NULL;
    generator.fill = fill_unless_broken;
    karst_world *world = make_world(&generator, box_cube(int3_splat(5000), 20 * 64));
    assert_ok(karst_world_set_budget(world, MIB));
    add_viewer(world, viewer_desc(int3_splat(0), 1, 0, 0));
    is_broken = true;
    assert_fails(karst_world_load_wanted(world, NULL), KARST_ERROR_IO, "no map");
    assert_true(stats_of(world).pressure > 1);
    is_broken = false;
    assert_ok(karst_world_load_wanted(world, NULL));
    assert_true(karst_world_is_ready(world, around_zero(32)));
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_radii_shrink_above_ninety_percent_and_grow_back_below_seventy),
        cmocka_unit_test(a_budget_that_cannot_be_kept_still_leaves_ground_to_stand_on),
        cmocka_unit_test(a_consumer_holds_up_readiness_and_has_a_budget_of_its_own),
        cmocka_unit_test(streaming_gets_over_any_failed_allocation),
        cmocka_unit_test(a_budget_that_falls_between_two_sizes_of_a_cube_settles),
        cmocka_unit_test(ops_that_load_first_keep_to_the_budget_without_any_update),
        cmocka_unit_test(ground_that_could_not_be_made_is_tried_again_even_with_the_budget_spent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
