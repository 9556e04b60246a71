// Ops that must be refused, and must then change nothing.
#include "support/allocator.h"
#include "support/worlds.h"

static void expect_refusal(karst_op op, karst_result result, const char *words) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    karst_report *report = make_report();
    karst_op earlier = karst_carve_sphere(karst_voxel_centre(5, 5, 5), KARST_VOXELS(2));
    assert_ok(karst_world_apply(world, &earlier, report));
    uint64_t hash = hash_of(world, around_zero(64));
    assert_fails(karst_world_apply(world, &op, report), result, words);
    assert_int_equal(hash_of(world, around_zero(64)), hash);
    assert_int_equal(karst_report_removed(report, KARST_ROCK), 0);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(each_bad_op_is_refused_with_its_cause) {
    const karst_point zero = {0, 0, 0};
    const karst_op ball = karst_carve_sphere(zero, KARST_VOXELS(3));
    expect_refusal(karst_carve_sphere(zero, -1), KARST_ERROR_ARGUMENT, "radius is negative");
    expect_refusal(karst_carve_sphere(zero, INT64_MAX), KARST_ERROR_LIMIT, "limit of 1024");
    expect_refusal(karst_carve_box(zero, karst_voxel_corner(1, 2049, 1)), KARST_ERROR_LIMIT,
                   "limit of 2048");
    expect_refusal(karst_carve_box(zero, (karst_point){INT64_MIN, 0, 0}), KARST_ERROR_LIMIT,
                   "coordinate limit");
    expect_refusal(
        karst_carve_sphere(karst_voxel_centre(0, KARST_COORDINATE_LIMIT - 1, 0), KARST_VOXELS(1)),
        KARST_ERROR_LIMIT, "coordinate limit");
    expect_refusal(karst_with_mode(ball, KARST_PAINT, 999), KARST_ERROR_ARGUMENT,
                   "unknown material 999");
    expect_refusal(karst_with_mode(ball, KARST_FILL, KARST_AIR), KARST_ERROR_ARGUMENT,
                   "other than air");
    expect_refusal(karst_with_mode(ball, (karst_mode)9, KARST_ORE), KARST_ERROR_ARGUMENT,
                   "shape or mode");
    expect_refusal(karst_carve_along((karst_ray){0}, 1, 1), KARST_ERROR_ARGUMENT,
                   "direction is zero");
    expect_refusal((karst_op){0}, KARST_ERROR_ARGUMENT, "no `size`");
    expect_refusal(karst_carve_sphere(karst_voxel_centre(60, 0, 0), KARST_VOXELS(4)),
                   KARST_ERROR_NOT_LOADED, "64,0,0:128,64,64 is not loaded");
}

TEST(an_op_is_clipped_to_a_bounded_world_and_refused_outside_it) {
    karst_world *world = make_world(&karst_level_generator, around_zero(64));
    karst_report *report = make_report();
    karst_op op = op_on_box(around_zero(2), KARST_REPLACE, KARST_ORE);
    assert_ok(karst_world_apply(world, &op, report));
    assert_int_equal(karst_report_too_hard(report, KARST_BEDROCK), 8);
    assert_int_equal(karst_report_added(report, KARST_ORE), 0);
    op = op_on_box(box_cube(int3_splat(-9), 9), KARST_FILL, KARST_ORE);
    assert_fails(karst_world_apply(world, &op, report), KARST_ERROR_ARGUMENT, "outside the world");
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(a_refused_write_changes_nothing_and_reports_nothing) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    karst_material voxels[8] = {[7] = 77};
    assert_fails(karst_world_write(world, around_zero(1), voxels, NULL), KARST_ERROR_ARGUMENT,
                 "unknown material 77");
    assert_int_equal(karst_world_hash(world), 0);

    karst_report *report = make_report();
    voxels[7] = KARST_ORE;
    assert_ok(karst_world_write(world, around_zero(1), voxels, report));
    assert_fails(karst_world_write(world, around_zero(1), NULL, report), KARST_ERROR_ARGUMENT,
                 "`voxels` is NULL");
    assert_int_equal(karst_report_added(report, KARST_ORE), 0);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(failing_each_allocation_of_an_op_leaves_the_world_as_it_was) {
    const karst_box box = around_zero(64);
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_world *world =
        make_world_with(&karst_cave_generator, box_cube(int3_splat(0), 64), &hooks);
    karst_world *twin = make_world(&karst_cave_generator, box);
    karst_report *report;
    karst_feed *feed;
    assert_ok(karst_report_create(&hooks, &report));
    assert_ok(karst_feed_create(world, &feed));
    uint64_t random = 1;
    int failures = 0;
    for (int round = 0; round < 40; round++) {
        karst_op op = random_op(&random, around_zero(40), 16);
        op.load_first = true;
        for (int64_t turn = 1;; turn++) {
            test_allocator_fail_at(&allocator, turn);
            karst_result result = karst_world_apply(world, &op, report);
            bool failed = test_allocator_disarm(&allocator);
            if (result == KARST_OK) {
                break;
            }
            assert_true(failed);
            assert_fails(result, KARST_ERROR_MEMORY, "memory");
            assert_int_equal(karst_world_hash(world), karst_world_hash(twin));
            assert_int_equal(hash_of(world, box_cube(int3_splat(0), 64)),
                             hash_of(twin, box_cube(int3_splat(0), 64)));
            failures++;
        }
        assert_int_equal(karst_report_sequence(report), round + 1);
        must_apply(twin, op);
    }
    assert_true(failures > 100);
    assert_ok(karst_world_load(world, box, NULL));
    assert_int_equal(hash_of(world, box), hash_of(twin, box));
    karst_feed_destroy(feed);
    karst_report_destroy(report);
    karst_world_destroy(world);
    karst_world_destroy(twin);
    assert_int_equal(counter_get(&allocator.bytes), 0);
}

// Applies an op as the first of a world, with one allocation failing. False if it needs fewer.
static bool try_first_op(karst_op op, int64_t turn, uint64_t expected) {
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_world *world = make_world_with(&karst_solid_generator, around_zero(64), &hooks);
    test_allocator_fail_at(&allocator, turn);
    karst_result result = karst_world_apply(world, &op, NULL);
    bool failed = test_allocator_disarm(&allocator);
    if (result != KARST_OK) {
        assert_fails(result, KARST_ERROR_MEMORY, "memory");
        assert_int_equal(karst_world_hash(world), 0);
        must_apply(world, op);
    }
    assert_int_equal(karst_world_hash(world), expected);
    karst_world_destroy(world);
    assert_int_equal(counter_get(&allocator.bytes), 0);
    return failed;
}

// Scratch memory is kept, so only a new world meets every allocation. The op has one brick in each
// chunk, so that no second brick can bring a failure to light.
TEST(failing_each_allocation_of_a_first_op_loses_no_part_of_it) {
    for (karst_mode mode = KARST_CARVE; mode <= KARST_REPLACE; mode++) {
        karst_op op = op_on_box(around_zero(2), mode, KARST_ORE);
        karst_world *twin = make_world(&karst_solid_generator, around_zero(64));
        must_apply(twin, op);
        int64_t turn = 1;
        while (try_first_op(op, turn, karst_world_hash(twin))) {
            turn++;
        }
        assert_true(turn > 1);
        karst_world_destroy(twin);
    }
}

TEST(failing_each_allocation_of_a_new_world_leaks_nothing) {
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_cave_generator;
    desc.allocator = &hooks;
    desc.workers = 1;
    bool failed = true;
    for (int64_t turn = 1; failed; turn++) {
        karst_world *world;
        test_allocator_fail_at(&allocator, turn);
        karst_result result = karst_world_create(&desc, &world);
        if (result == KARST_OK) {
            result = karst_world_load(world, around_zero(8), NULL);
        }
        karst_world_destroy(world);
        failed = test_allocator_disarm(&allocator);
        assert_true(result == KARST_OK || (failed && result == KARST_ERROR_MEMORY));
        assert_int_equal(counter_get(&allocator.bytes), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_bad_op_is_refused_with_its_cause),
        cmocka_unit_test(an_op_is_clipped_to_a_bounded_world_and_refused_outside_it),
        cmocka_unit_test(a_refused_write_changes_nothing_and_reports_nothing),
        cmocka_unit_test(failing_each_allocation_of_an_op_leaves_the_world_as_it_was),
        cmocka_unit_test(failing_each_allocation_of_a_first_op_loses_no_part_of_it),
        cmocka_unit_test(failing_each_allocation_of_a_new_world_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
