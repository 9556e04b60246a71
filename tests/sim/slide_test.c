// Loose materials: their angle of rest, their balance, and when they sleep.
#include "sim/yard.h"
#include "support/allocator.h"

#include <math.h>
#include <stdio.h>

#define PATH "sim_slide_test.karst"

static const uint64_t heap_hashes[2] = {0x19C40019158C515CU, 0x8FDF1A90E5A84BE7U};

static int32_t height_at(karst_world *world, int32_t x, int32_t z) {
    return 100 - (int32_t)count_in(world, box_of(x, 0, z, 1, 100, 1)).of[KARST_AIR];
}

// The angle of a cone of the same volume and height.
TEST(a_column_slumps_to_a_round_heap_at_its_angle_of_rest) {
    for (uint32_t repose = 20; repose <= 55; repose += 14) {
        karst_world *world = make_yard(karst_sim_defaults());
        const karst_material sand = add_sand(world, repose);
        put(world, box_of(-5, 0, -5, 10, 100, 10), sand);
        come_to_rest(world);
        assert_int_equal(count_in(world, yard).of[sand], 10000);
        const double height = height_at(world, 0, 0) + 0.5;
        const double radius = sqrt(3 * 10000 / (acos(-1) * height));
        assert_true(fabs(atan(height / radius) * 180 / acos(-1) - repose) < 4.5);
        const int32_t out = (int32_t)(radius * 0.35), slope = height_at(world, -out, out);
        assert_true(abs(height_at(world, out, out) - slope) <= 2);
        assert_true(abs(height_at(world, 0, (int32_t)(out * sqrt(2))) - slope) <= 2);
        karst_world_destroy(world);
    }
}

// Sand that spills off a block onto a ledge, a column of it, and a ball in the air.
static void build_heaps(karst_world *world) {
    const karst_material sand = add_sand(world, 34);
    put(world, box_of(-12, 30, -12, 24, 20, 24), KARST_BEDROCK);
    put(world, box_of(-9, 50, -9, 18, 9, 18), sand);
    put(world, box_of(4, 0, -8, 9, 6, 16), KARST_ROCK);
    put(world, box_of(-30, 0, -20, 8, 30, 8), sand);
    must_apply(world,
               karst_with_mode(karst_carve_sphere(karst_voxel_centre(30, 40, 9), 6 * 256 + 9),
                               KARST_FILL, sand));
}

TEST(sand_balances_at_every_tick_and_has_a_pinned_hash_also_on_replay) {
    for (int smooth = 0; smooth < 2; smooth++) {
        karst_world *world = lay_yard(make_world_of(&karst_empty_generator, yard, NULL, smooth),
                                      karst_sim_defaults());
        build_heaps(world);
        const census before = count_in(world, yard);
        for (int ticks = 0; !karst_world_is_at_rest(world); ticks++) {
            assert_true(ticks < 400);
            tick(world, 1);
            assert_balanced(world, before);
        }
        assert_int_equal(karst_world_hash(world), heap_hashes[smooth]);
        assert_replays(world);
        karst_world_destroy(world);
    }
}

TEST(a_slide_goes_on_after_reopening) {
    karst_world_desc desc = karst_world_defaults();
    desc.workers = 2;
    karst_world *world;
    assert_ok(karst_world_open(PATH, KARST_OPEN_REPLACE, &desc, &world));
    build_heaps(lay_yard(world, karst_sim_defaults()));
    tick(world, 9);
    karst_world_destroy(world);
    assert_ok(karst_world_open(PATH, KARST_OPEN_EXISTING, &desc, &world));
    come_to_rest(world);
    assert_int_equal(karst_world_hash(world), heap_hashes[0]);
    karst_world_destroy(world);
    assert_int_equal(remove(PATH), 0);
}

TEST(steep_sand_stands_until_it_is_disturbed) {
    karst_world *world = make_world(&karst_empty_generator, yard);
    const karst_material sand = add_sand(world, 34);
    put(world, box_of(-64, -8, -64, 192, 8, 128), KARST_BEDROCK);
    put(world, box_of(0, 0, 0, 8, 24, 8), sand);
    const karst_sim_desc desc = karst_sim_defaults();
    assert_ok(karst_world_simulate(world, &desc));
    put(world, box_of(40, 0, 0, 1, 1, 1), KARST_ROCK);
    come_to_rest(world);
    assert_int_equal(height_at(world, 0, 0), 24);
    put(world, box_of(-1, 0, -1, 1, 1, 1), KARST_ROCK);
    come_to_rest(world);
    assert_in_range(height_at(world, 4, 4), 6, 11);
    karst_world_destroy(world);
}

TEST(sand_runs_out_from_under_a_lid_which_then_falls_but_not_through_a_diagonal_gap) {
    karst_world *world = make_yard(karst_sim_defaults());
    const karst_material sand = add_sand(world, 34);
    put(world, box_of(0, 0, 0, 8, 32, 8), sand);
    put(world, box_of(0, 32, 0, 8, 8, 8), KARST_ORE);
    for (int32_t side = 0; side < 4; side++) {
        put(world, box_of(60 + (side == 0) - (side == 1), 0, (side == 2) - (side == 3), 1, 9, 1),
            KARST_BEDROCK);
    }
    put(world, box_of(60, 0, 0, 1, 9, 1), sand);
    come_to_rest(world);
    assert_int_equal(count_in(world, box_of(0, 0, 0, 8, 20, 8)).of[KARST_ORE], 512);
    assert_true(is_all(world, box_of(60, 0, 0, 1, 9, 1), sand));
    karst_world_destroy(world);
}

TEST(sand_sinks_through_water_and_none_of_either_is_lost) {
    for (int smooth = 0; smooth < 2; smooth++) {
        karst_world *world = lay_yard(make_world_of(&karst_empty_generator, yard, NULL, smooth),
                                      karst_sim_defaults());
        const karst_material sand = add_sand(world, 34);
        put(world, box_of(-12, 0, -12, 24, 16, 24), KARST_ROCK);
        put(world, box_of(-10, 0, -10, 20, 16, 20), KARST_AIR);
        put(world, box_of(-10, 0, -10, 20, 6, 20), KARST_WATER);
        put(world, box_of(-2, 0, -2, 4, 25, 4), sand);
        uint64_t before[MATERIAL_LIMIT], after[MATERIAL_LIMIT];
        assert_ok(karst_world_measure_liquids(world, yard, before, MATERIAL_LIMIT));
        come_to_rest(world);
        assert_ok(karst_world_measure_liquids(world, yard, after, MATERIAL_LIMIT));
        assert_int_equal(after[KARST_WATER], before[KARST_WATER]);
        assert_int_equal(count_in(world, box_of(-10, 0, -10, 20, 7, 20)).of[sand], 400);
        karst_world_destroy(world);
    }
}

TEST(sand_waits_at_the_edge_of_the_active_set_and_a_small_budget_still_ends) {
    const karst_box active = box_of(0, -64, 0, 64, 128, 64);
    karst_sim_desc desc = karst_sim_defaults();
    desc.active = &active;
    desc.active_count = 1;
    desc.budget = 8;
    karst_world *world = make_yard(desc);
    const karst_material sand = add_sand(world, 34);
    put(world, box_of(0, 0, 0, 4, 20, 4), sand);
    put(world, box_of(-30, 0, 0, 4, 20, 4), sand);
    come_to_rest(world);
    assert_int_equal(count_in(world, active).of[sand], 320);
    assert_true(height_at(world, 0, 0) < 12 && height_at(world, -30, 0) == 20);
    desc.active_count = 0;
    assert_ok(karst_world_simulate(world, &desc));
    come_to_rest(world);
    assert_true(height_at(world, -30, 0) < 8);
    karst_world_destroy(world);
}

TEST(a_smooth_heap_has_a_surface_that_follows_its_grains) {
    karst_world *world =
        lay_yard(make_smooth_world(&karst_empty_generator, yard), karst_sim_defaults());
    put(world, box_of(-5, 0, -5, 10, 40, 10), add_sand(world, 34));
    come_to_rest(world);
    const karst_box box = box_of(-8, 2, -8, 16, 44, 16);
    int8_t *distances = read_distances(world, box);
    FOR_EACH_IN_BOX (at, box) {
        const int32_t above = at.y - height_at(world, at.x, at.z);
        const int8_t distance = distances[box_index(box, at)];
        assert_true(above < 7 || distance == KARST_DISTANCE_LIMIT);
        assert_true((above != 0 && above != -1) || abs(distance) < 40);
    }
    free(distances);
    karst_world_destroy(world);
}

static uint64_t slide_without_memory(bool fails) {
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_world *world =
        lay_yard(make_world_of(&karst_empty_generator, yard, &hooks, true), karst_sim_defaults());
    tick(world, 1);
    put(world, box_of(11, 0, 11, 1, 4, 2), add_sand(world, 34));
    for (int64_t turn = 1; !karst_world_is_at_rest(world); turn++) {
        test_allocator_fail_at(&allocator, fails ? turn : INT32_MAX);
        karst_result result = karst_world_tick(world, 1, true, NULL);
        assert_true(test_allocator_disarm(&allocator) || result == KARST_OK);
        turn = result == KARST_OK ? 0 : turn;
    }
    const uint64_t hash = karst_world_hash(world);
    karst_world_destroy(world);
    assert_int_equal(counter_get(&allocator.bytes), 0);
    return hash;
}

TEST(a_slide_that_runs_out_of_memory_comes_to_the_same_end) {
    assert_int_equal(slide_without_memory(true), slide_without_memory(false));
}

TEST(an_angle_of_rest_past_the_limits_is_refused) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(0));
    karst_material_desc desc = karst_material_defaults();
    strcpy(desc.name, "dust");
    desc.flags |= KARST_MATERIAL_LOOSE;
    for (desc.repose = 14; desc.repose < 100; desc.repose += 47) {
        assert_fails(karst_world_set_material(world, &desc, NULL), KARST_ERROR_ARGUMENT,
                     "from 15 to 60");
    }
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_column_slumps_to_a_round_heap_at_its_angle_of_rest),
        cmocka_unit_test(sand_balances_at_every_tick_and_has_a_pinned_hash_also_on_replay),
        cmocka_unit_test(a_slide_goes_on_after_reopening),
        cmocka_unit_test(steep_sand_stands_until_it_is_disturbed),
        cmocka_unit_test(
            sand_runs_out_from_under_a_lid_which_then_falls_but_not_through_a_diagonal_gap),
        cmocka_unit_test(sand_sinks_through_water_and_none_of_either_is_lost),
        cmocka_unit_test(sand_waits_at_the_edge_of_the_active_set_and_a_small_budget_still_ends),
        cmocka_unit_test(a_smooth_heap_has_a_surface_that_follows_its_grains),
        cmocka_unit_test(a_slide_that_runs_out_of_memory_comes_to_the_same_end),
        cmocka_unit_test(an_angle_of_rest_past_the_limits_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
