// Soundings, buoyancy and swimming.
#include "sim/tanks.h"

#include <math.h>

// A pool 30.5 deep from y = 0, with a bank at x = 30 that is 32 high.
static karst_world *make_pool(void) {
    karst_world *world = make_rock(liquids_only(), false);
    put(world, box_of(-30, 0, -10, 60, 62, 20), KARST_AIR);
    put(world, box_of(30, 32, -10, 30, 30, 20), KARST_AIR);
    put(world, box_of(-30, 0, -10, 60, 30, 20), KARST_WATER);
    put(world, box_of(-30, 30, -10, 30, 1, 20), KARST_WATER);
    settle(world, 500);
    return world;
}

static karst_liquid_sample sound(karst_world *world, karst_point point) {
    karst_liquid_sample found = {.size = sizeof found};
    assert_ok(karst_world_sample_liquid(world, point, &found));
    return found;
}

TEST(a_sounding_gives_the_depth_and_still_water_has_no_flow) {
    karst_world *world = make_pool();
    karst_liquid_sample found = sound(world, karst_voxel_corner(3, 10, 3));
    assert_int_equal(found.liquid, KARST_WATER);
    assert_in_range(found.depth, KARST_VOXELS(20.5) - 1, KARST_VOXELS(20.5) + 1);
    assert_int_equal(found.to_bed, KARST_VOXELS(10));
    assert_true(int3_equal(found.flow, int3_splat(0)));
    assert_int_equal(sound(world, (karst_point){0, KARST_VOXELS(30.75), 0}).liquid, KARST_AIR);
    assert_int_equal(sound(world, karst_voxel_centre(0, -1, 0)).liquid, KARST_AIR);
    assert_fails(karst_world_sample_liquid(world, karst_voxel_centre(0, 900, 0), &found),
                 KARST_ERROR_NOT_LOADED, "not loaded");
    karst_world_destroy(world);
}

TEST(the_flow_runs_downhill_and_down_a_fall) {
    karst_world *world = make_rock(liquids_only(), false);
    put(world, box_of(-40, 0, 0, 60, 20, 6), KARST_AIR);
    put(world, box_of(20, -50, 0, 20, 70, 6), KARST_AIR);
    put(world, box_of(-40, 0, 0, 30, 20, 6), KARST_WATER);
    tick(world, 25);
    karst_int3 flow = sound(world, karst_voxel_centre(0, 0, 3)).flow;
    assert_true(flow.x > KARST_FIXED_ONE / 4 && flow.y == 0 && flow.z == 0);
    tick(world, 30);
    assert_int_equal(sound(world, karst_voxel_corner(20, -10, 3)).flow.y, -KARST_FIXED_ONE);
    karst_world_destroy(world);
}

TEST(a_box_is_held_up_by_the_water_that_it_takes_the_place_of) {
    karst_world *world = make_pool();
    karst_buoyancy lift = {.size = sizeof lift};
    const karst_point low = {KARST_VOXELS(-2.25), KARST_VOXELS(26.5), 0},
                      high = {KARST_VOXELS(7.75), KARST_VOXELS(36.5), KARST_VOXELS(5)};
    assert_ok(karst_world_buoyancy(world, low, high, &lift));
    // 10 × 4 × 5 voxels of a litre each.
    assert_true(fabs(lift.mass - 200) < 0.2 && fabs(lift.share - 0.4) < 0.001);
    assert_true(llabs(lift.centre.x - KARST_VOXELS(2.75)) <= 1 &&
                llabs(lift.centre.y - KARST_VOXELS(28.5)) <= 1);
    assert_fails(karst_world_buoyancy(world, low, low, &lift), KARST_ERROR_ARGUMENT, "high corner");
    assert_fails(karst_world_buoyancy(world, low, karst_voxel_corner(200, 40, 9), &lift),
                 KARST_ERROR_LIMIT, "128");
    karst_world_destroy(world);
}

static void step(karst_controller *controller, karst_character *character,
                 karst_character_input input, int count) {
    for (int i = 0; i < count; i++) {
        assert_ok(karst_controller_step(controller, character, &input));
    }
}

TEST(a_character_floats_dives_and_climbs_out) {
    karst_world *world = make_pool();
    karst_controller_desc desc = karst_controller_defaults(0.1F);
    karst_controller *controller;
    assert_ok(karst_controller_create(world, &desc, &controller));
    karst_character swimmer = karst_character_at(karst_voxel_corner(0, 40, 0));
    step(controller, &swimmer, karst_walk(0, 0, false), 240);
    // Three quarters of its 18 voxels are under the surface.
    assert_true(swimmer.flags == KARST_CHARACTER_SWIMMING &&
                llabs(swimmer.position.y - KARST_VOXELS(17)) < 16);
    karst_character_input dive = karst_walk(0, 0, false);
    dive.dive = true;
    step(controller, &swimmer, dive, 90);
    assert_int_equal(swimmer.position.y, 0);
    step(controller, &swimmer, karst_walk(KARST_FULL_SPEED, 0, true), 60);
    assert_int_equal(swimmer.velocity.x, desc.swim_speed);
    step(controller, &swimmer, karst_walk(KARST_FULL_SPEED, 0, true), 120);
    step(controller, &swimmer, karst_walk(0, 0, false), 90);
    assert_true(swimmer.position.x > KARST_VOXELS(30) && swimmer.flags & KARST_CHARACTER_GROUNDED);
    karst_controller_destroy(controller);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sounding_gives_the_depth_and_still_water_has_no_flow),
        cmocka_unit_test(the_flow_runs_downhill_and_down_a_fall),
        cmocka_unit_test(a_box_is_held_up_by_the_water_that_it_takes_the_place_of),
        cmocka_unit_test(a_character_floats_dives_and_climbs_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
