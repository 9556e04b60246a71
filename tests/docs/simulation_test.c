// The manual's code for collapse, liquids, explosions and rain.
#include "docs/harness.h"

static karst_box danger;

static void hurt_whoever_is_in(karst_box box, double mass) {
    assert_float_equal(mass, 2600, 0.01); // A cubic metre of rock.
    danger = box;
}

TEST(a_block_in_the_air_falls_to_the_floor) {
    karst_world *world = make_floor();
#include "collapse/start.inc"
    must_apply(world, op_on_box(box_cube((karst_int3){0, 30, 0}, 10), KARST_FILL, KARST_ROCK));
    for (int tick = 0; tick < 60; tick++) {
#include "collapse/tick.inc"
    }
    assert_true(box_holds(danger, (karst_int3){5, 0, 5}));
    assert_int_equal(voxel_at(world, 5, 0, 5), KARST_ROCK);
    assert_int_equal(voxel_at(world, 5, 35, 5), KARST_AIR);
    karst_world_destroy(world);
}

TEST(a_spring_half_fills_four_voxels_in_a_tick) {
    karst_world *world = make_floor();
    karst_report *report = make_report();
#include "liquids/spring.inc"
    assert_int_equal(karst_report_liquid(report, KARST_WATER, KARST_LIQUID_ADDED), 4 * 128);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(an_energy_of_500_clears_a_radius_of_10_and_pushes_outwards) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    karst_report *report = make_report();
    karst_point centre = karst_voxel_centre(0, 0, 0), body_position = karst_voxel_centre(5, 0, 0);
#include "weather/blast.inc"
    assert_in_range(karst_report_removed(report, KARST_ROCK), BALL_OF_10, BALL_OF_10 * 11 / 10);
    assert_true(push.x > 0 && push.y == 0 && push.z == 0);
    assert_in_range(count, 2, 16);
    for (size_t i = 0; i < count; i++) {
        karst_prefab_release(shards[i]);
    }
    karst_prefab_release(spoil);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(rain_wears_a_hill_and_its_ledger_balances) {
    karst_world *world = make_floor();
    karst_op hill = karst_carve_sphere(karst_voxel_corner(0, 0, 0), KARST_VOXELS(24));
    must_apply(world, karst_with_mode(hill, KARST_FILL, KARST_ROCK));
    karst_box box = around_zero(32);
#include "weather/rain.inc"
    assert_true(erosion.eroded > 0);
    assert_int_equal(erosion.eroded, erosion.deposited + erosion.carried);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_in_the_air_falls_to_the_floor),
        cmocka_unit_test(a_spring_half_fills_four_voxels_in_a_tick),
        cmocka_unit_test(an_energy_of_500_clears_a_radius_of_10_and_pushes_outwards),
        cmocka_unit_test(rain_wears_a_hill_and_its_ledger_balances),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
