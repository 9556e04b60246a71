// Paths, followed by the character controller and by swept balls.
#include "support/allocator.h"
#include "support/worlds.h"

static karst_controller *make_walker(karst_world *world) {
    karst_controller_desc desc = karst_controller_defaults(0.1F);
    karst_controller *walker;
    assert_ok(karst_controller_create(world, &desc, &walker));
    return walker;
}

static karst_path_desc between(karst_point from, karst_point to, const karst_controller *walker) {
    karst_path_desc desc = karst_path_defaults();
    desc.from = from;
    desc.to = to;
    desc.walker = walker;
    return desc;
}

// Returns the ticks that it took, and destroys the path.
static int follow(const karst_controller *walker, karst_path *path, karst_point from) {
    size_t count;
    const karst_point *points = karst_path_points(path, &count);
    karst_point goal = points[count - 1];
    karst_character body = karst_character_at(from);
    karst_character_input input = karst_walk(0, 0, false);
    int ticks = 0;
    for (; karst_path_advance(path, body.position); ticks++) {
        assert_true(ticks < 5000);
        assert_ok(karst_path_steer(path, &body, &input));
        assert_ok(karst_controller_step(walker, &body, &input));
    }
    assert_true(llabs(body.position.x - goal.x) + llabs(body.position.z - goal.z) <
                KARST_FIXED_ONE);
    karst_path_destroy(path);
    return ticks;
}

static void fill(karst_world *world, karst_box box) {
    must_apply(world, op_on_box(box, KARST_FILL, KARST_ROCK));
}

static void dig(karst_world *world, karst_box box) {
    must_apply(world, op_on_box(box, KARST_CARVE, KARST_AIR));
}

// Two halls with a wall between them.
static karst_world *make_halls(const karst_allocator *allocator) {
    karst_world *world = make_world_with(&karst_solid_generator, around_zero(64), allocator);
    dig(world, (karst_box){{-40, 0, -40}, {40, 50, 40}});
    fill(world, (karst_box){{-2, 0, -40}, {2, 50, 40}});
    return world;
}

TEST(a_walker_needs_a_door_that_is_wide_high_and_low_enough) {
    const struct {
        int32_t width, sill, height;
        bool passes;
    } doors[] = {{8, 0, 18, true},
                 {5, 0, 30, false},
                 {20, 0, 17, false},
                 {20, 5, 30, true},
                 {20, 6, 30, false}};
    for (size_t i = 0; i < COUNT_OF(doors); i++) {
        karst_world *world = make_halls(NULL);
        karst_controller *walker = make_walker(world);
        dig(world, (karst_box){{-2, doors[i].sill, 15},
                               {2, doors[i].sill + doors[i].height, 15 + doors[i].width}});
        karst_path_desc desc =
            between(karst_voxel_corner(-30, 0, -20), karst_voxel_centre(31, 3, -20), walker);
        karst_path *path;
        if (doors[i].passes) {
            assert_ok(karst_path_find(world, &desc, &path));
            // The straight way round is 96 voxels, which take 128 ticks.
            assert_in_range(follow(walker, path, desc.from), 120, 230);
        } else {
            assert_fails(karst_path_find(world, &desc, &path), KARST_ERROR_NOT_FOUND, "no path");
        }
        karst_controller_destroy(walker);
        karst_world_destroy(world);
    }
}

TEST(the_controller_walks_every_path_over_rough_ground) {
    karst_world *world = make_halls(NULL);
    karst_controller *walker = make_walker(world);
    const karst_box floor = {{-36, -3, -36}, {36, 6, 36}};
    uint64_t random = 1;
    dig(world, (karst_box){{-40, 0, -40}, {40, 60, 40}});
    int found = 0;
    for (int round = 0; round < 400; round++) {
        karst_op lump =
            karst_carve_sphere(random_point(&random, floor), random_between(&random, 500, 2400));
        must_apply(world, (round < 150 ? round % 3 : round % 2)
                              ? karst_with_mode(lump, KARST_FILL, KARST_ROCK)
                              : lump);
        karst_path_desc desc =
            between(random_point(&random, floor), random_point(&random, floor), walker);
        desc.from.y = desc.to.y = KARST_VOXELS(16);
        desc.drop = KARST_VOXELS(30);
        karst_path *path;
        if (karst_path_find(world, &desc, &path) == KARST_OK) {
            karst_body body = karst_cylinder_body(KARST_VOXELS(3), KARST_VOXELS(18));
            karst_contact ground;
            assert_ok(karst_world_sweep(world, &body, desc.from, (karst_point){0, -desc.drop, 0},
                                        &ground));
            follow(walker, path, ground.position);
            found++;
        }
    }
    assert_true(found > 250);
    karst_controller_destroy(walker);
    karst_world_destroy(world);
}

// The points that a ball can fly straight through, from where the path starts.
static size_t count_flown(karst_world *world, const karst_path *path, const karst_path_desc *desc) {
    size_t count, flown = 0;
    const karst_point *points = karst_path_points(path, &count);
    karst_body ball = karst_sphere_body(desc->radius);
    karst_contact contact = {.position = desc->from};
    for (; flown < count && contact.outcome == KARST_CONTACT_NONE; flown += !contact.outcome) {
        karst_point at = contact.position, to = points[flown];
        assert_ok(karst_world_sweep(
            world, &ball, at, (karst_point){to.x - at.x, to.y - at.y, to.z - at.z}, &contact));
    }
    return flown == count ? count : 0;
}

TEST(a_flying_path_finds_the_window_and_another_once_that_is_shut) {
    karst_world *world = make_halls(NULL);
    const karst_box near = {{-2, 30, -5}, {2, 39, 4}}, far = {{-2, 3, 25}, {2, 12, 34}};
    dig(world, near);
    dig(world, far);
    karst_path_desc desc =
        between(karst_voxel_corner(-30, 20, -20), karst_voxel_corner(30, 20, -20), NULL);
    karst_path *path;
    desc.radius = KARST_VOXELS(4.6);
    assert_fails(karst_path_find(world, &desc, &path), KARST_ERROR_NOT_FOUND, "no path");
    desc.radius = KARST_VOXELS(4.5);
    assert_ok(karst_path_find(world, &desc, &path));
    assert_in_range(count_flown(world, path, &desc), 2, 6);

    bool changed;
    dig(world, box_cube((karst_int3){-45, 0, 0}, 9));
    assert_ok(karst_path_update(path, desc.from, &changed));
    assert_false(changed);
    fill(world, near);
    assert_int_equal(count_flown(world, path, &desc), 0);
    assert_ok(karst_path_update(path, desc.from, &changed));
    assert_true(changed && count_flown(world, path, &desc) != 0);
    fill(world, far);
    assert_fails(karst_path_update(path, desc.from, &changed), KARST_ERROR_NOT_FOUND, "no path");
    karst_path_destroy(path);
    karst_world_destroy(world);
}

TEST(a_walkers_path_goes_round_a_pit_that_is_dug_in_it) {
    karst_world *world = make_halls(NULL);
    karst_controller *walker = make_walker(world);
    karst_path_desc desc =
        between(karst_voxel_corner(-25, 0, -30), karst_voxel_corner(-25, 0, 30), walker);
    karst_path *path;
    bool changed;
    assert_ok(karst_path_find(world, &desc, &path));
    dig(world, (karst_box){{-40, -40, -8}, {-12, 0, 8}});
    assert_ok(karst_path_update(path, desc.from, &changed));
    assert_true(changed);
    follow(walker, path, desc.from);
    karst_controller_destroy(walker);
    karst_world_destroy(world);
}

TEST(a_search_that_cannot_start_or_finish_says_why) {
    test_allocator counter = {0};
    karst_allocator allocator = test_allocator_hooks(&counter);
    karst_world *world = make_halls(&allocator);
    karst_controller *walker = make_walker(world);
    karst_path *path;
    for (int flies = 0; flies < 2; flies++) {
        karst_path_desc desc = between(karst_voxel_corner(-30, 5, -9), karst_voxel_corner(-9, 5, 9),
                                       flies ? NULL : walker);
        desc.radius = KARST_VOXELS(2);
        for (int64_t turn = 1, failed = true; failed; turn++) {
            test_allocator_fail_at(&counter, turn);
            karst_result result = karst_path_find(world, &desc, &path);
            failed = test_allocator_disarm(&counter);
            assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
            karst_path_destroy(path);
        }
        desc.effort = 3;
        assert_fails(karst_path_find(world, &desc, &path), KARST_ERROR_LIMIT, "effort of 3");
        desc.to.x = 0;
        assert_fails(karst_path_find(world, &desc, &path), KARST_ERROR_NOT_FOUND, "does not fit");
        desc.to.x = KARST_VOXELS(500);
        assert_fails(karst_path_find(world, &desc, &path), KARST_ERROR_NOT_LOADED, "goal");
    }
    karst_controller_destroy(walker);
    karst_world_destroy(world);
    assert_int_equal(counter_get(&counter.bytes), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walker_needs_a_door_that_is_wide_high_and_low_enough),
        cmocka_unit_test(the_controller_walks_every_path_over_rough_ground),
        cmocka_unit_test(a_flying_path_finds_the_window_and_another_once_that_is_shut),
        cmocka_unit_test(a_walkers_path_goes_round_a_pit_that_is_dug_in_it),
        cmocka_unit_test(a_search_that_cannot_start_or_finish_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
