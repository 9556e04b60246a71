// Weight on necks, and on what sticks out of a mass of rock.
#include "sim/yard.h"

#include <math.h>

// The number of regions that break on the way to rest. Destroys the world.
static uint32_t count_breaks(karst_world *world) {
    uint32_t count = 0;
    come_to_rest(world);
    for (karst_fall_event event; karst_world_poll_falls(world, &event, 1, sizeof event) != 0;) {
        count += event.phase == KARST_FALL_BROKEN;
    }
    karst_world_destroy(world);
    return count;
}

// A neck of 8 × 24 × 8, which stands at (0, 0, 0), under a boulder of rock.
static karst_world *make_mushroom(karst_sim_desc desc, uint32_t strength, karst_box boulder) {
    karst_world *world = make_yard(desc);
    put(world, box_of(0, 0, 0, 8, 24, 8), add_weak(world, strength));
    put(world, boulder, KARST_ROCK);
    return world;
}

// Of rock or of the weak material, in kN.
static double weight_of(karst_box box) {
    return (double)box_volume(box) * 2.6 * 9.81 / 1000;
}

TEST(a_neck_is_crushed_by_the_weight_that_its_strength_predicts) {
    const karst_box boulders[] = {box_of(-8, 24, -8, 24, 20, 24), box_of(-32, 24, -32, 72, 80, 72)};
    for (size_t i = 0; i < COUNT_OF(boulders); i++) {
        double top = weight_of(boulders[i]) / 0.64, foot = top + 2.4 * 2.6 * 9.81;
        karst_sim_desc desc = karst_sim_defaults();
        assert_int_equal(count_breaks(make_mushroom(desc, (uint32_t)(1.01 * foot), boulders[i])),
                         0);
        karst_world *world = make_mushroom(desc, (uint32_t)(0.99 * top), boulders[i]);
        census before = count_in(world, yard);
        come_to_rest(world);
        assert_balanced(world, before);
        assert_true(is_all(world, box_move(boulders[i], (karst_int3){0, -24, 0}), KARST_ROCK));
        assert_replays(world);
        assert_int_equal(count_breaks(world), 1);
    }
}

// The section modulus is 0.8³ / 6 m³.
TEST(a_boulder_off_its_necks_middle_brings_it_down) {
    for (int32_t turn = 0; turn < 4; turn++) {
        int32_t off = turn % 2 ? 6 : -6;
        karst_box boulder =
            box_of(-8 + (turn / 2 ? off : 0), 24, -8 + (turn / 2 ? 0 : off), 24, 20, 24);
        double bending = weight_of(boulder) * 0.6 * 6 / 0.512;
        karst_sim_desc desc = karst_sim_defaults();
        karst_world *world = make_mushroom(desc, (uint32_t)(2 * bending), boulder);
        uint16_t stress;
        assert_ok(karst_world_read_stress(world, box_of(0, 1, 0, 1, 1, 1), &stress));
        assert_in_range(stress, 495, 505);
        assert_int_equal(count_breaks(world), 0);
        assert_int_equal(count_breaks(make_mushroom(desc, (uint32_t)(0.98 * bending), boulder)), 1);
    }
}

TEST(a_prop_relieves_a_neck_and_weight_put_on_top_is_felt) {
    karst_box roof = box_of(-8, 24, -8, 48, 8, 24);
    assert_int_equal(count_breaks(make_mushroom(karst_sim_defaults(), 1000, roof)), 1);
    for (int32_t height = 0; height <= 64; height += 64) {
        karst_world *world = make_mushroom(karst_sim_defaults(), 1000, roof);
        put(world, box_of(24, 0, 0, 8, 24, 8), add_weak(world, 1000));
        come_to_rest(world);
        put(world, height != 0 ? box_of(-8, 32, -8, 48, height, 24) : roof, KARST_ROCK);
        assert_int_equal(count_breaks(world) != 0, height != 0);
    }
}

TEST(a_waist_is_found_at_any_height_and_what_is_above_it_is_detached) {
    for (int32_t height = 8; height < 16; height++) {
        karst_sim_desc desc = karst_sim_defaults();
        desc.detaches = true;
        karst_world *world = make_yard(desc);
        karst_box head = box_of(0, height + 1, 0, 16, 24, 16);
        put(world, box_of(0, 0, 0, 16, height + 25, 16), add_weak(world, 1000));
        put(world, box_of(0, height, 0, 16, 1, 16), KARST_AIR);
        put(world, box_of(6, height, 6, 3, 1, 3), add_weak(world, 1000));
        come_to_rest(world);
        karst_fall_event event;
        assert_int_equal(karst_world_poll_falls(world, &event, 1, sizeof event), 1);
        assert_memory_equal(&event.bounds, &head, sizeof head);
        karst_prefab_release(event.prefab);
        karst_world_destroy(world);
    }
}

TEST(a_tower_has_no_neck_however_weak_and_the_ground_is_not_crushed) {
    karst_world *world = make_yard(karst_sim_defaults());
    karst_material sand = add_weak(world, 1);
    put(world, box_of(-40, 0, 0, 16, 100, 16), sand);
    put(world, box_of(0, 0, -48, 120, 12, 96), sand);
    put(world, box_of(56, 12, 0, 8, 20, 8), KARST_ROCK);
    put(world, box_of(48, 32, -8, 24, 24, 24), KARST_ROCK);
    assert_int_equal(count_breaks(world), 0);
}

// A hall in endless rock, whose west wall is at x = 0.
static karst_world *make_hall(void) {
    karst_box hall = box_of(0, -64, -64, 448, 128, 128);
    karst_world *world = make_world(&karst_solid_generator, hall);
    put(world, hall, KARST_AIR);
    karst_sim_desc desc = karst_sim_defaults();
    assert_ok(karst_world_simulate(world, &desc));
    return world;
}

TEST(a_beam_of_rock_from_a_mass_breaks_at_its_length_however_thick) {
    for (int32_t depth = 4; depth <= 16; depth *= 2) {
        int32_t length = (int32_t)(10 * sqrt(60e6 * depth * 0.1 / (3 * 2600 * 9.81)));
        for (int32_t more = 0; more <= 2; more += 2) {
            karst_world *world = make_hall();
            put(world, box_of(0, 0, 0, length + more, depth, 16), KARST_ROCK);
            assert_int_equal(count_breaks(world), more != 0);
        }
    }
}

TEST(a_tall_boulder_breaks_off_a_mass_once_its_neck_is_dug_thin) {
    for (int32_t length = 8; length <= 24; length += 8) {
        for (int digs = 0; digs < 2; digs++) {
            karst_world *world = make_hall();
            put(world, box_of(length, -32, -32, 64, 72, 64), KARST_ROCK);
            put(world, box_of(0, 0, 0, length, 32, 32), KARST_ROCK);
            come_to_rest(world);
            put(world, box_of(0, 8, 0, 8 * digs, 24, 32), KARST_AIR);
            put(world, box_of(0, 0, 8, 8 * digs, 8, 24), KARST_AIR);
            assert_int_equal(count_breaks(world), digs);
        }
    }
}

TEST(a_neck_on_a_mass_is_crushed_too) {
    karst_world *world = make_hall();
    put(world, box_of(64, -64, 0, 8, 16, 8), KARST_ROCK);
    put(world, box_of(64, -48, -24, 64, 64, 56), KARST_ROCK);
    assert_int_equal(count_breaks(world), 1);
}

TEST(however_small_the_budget_the_necks_and_the_beam_break) {
    for (uint32_t budget = 1; budget < 10000; budget *= 12) {
        karst_sim_desc desc = karst_sim_defaults();
        desc.budget = budget;
        karst_box boulder = box_of(-8, 24, -8, 24, 20, 24);
        karst_world *world = make_mushroom(desc, 400, boulder);
        put(world, box_of(64, 0, 0, 16, 64, 16), KARST_ROCK);
        put(world, box_of(80, 40, 0, 40, 8, 8), add_weak(world, 400));
        come_to_rest(world);
        assert_true(is_all(world, box_move(boulder, (karst_int3){0, -24, 0}), KARST_ROCK));
        assert_true(is_all(world, box_of(104, 40, 0, 16, 8, 8), KARST_AIR));
        assert_replays(world);
        karst_world_destroy(world);
    }
}

// It is past the cap, so each flood spends a tick's whole share.
TEST(a_large_structure_is_checked_in_few_ticks) {
    karst_sim_desc desc = karst_sim_defaults();
    desc.budget = 4096;
    karst_world *world = make_yard(desc);
    for (int32_t y = 16; y < 128; y += 14) {
        put(world, box_of(-64, y, -64, 192, 4, 128), KARST_ORE);
    }
    put(world, box_of(0, 16, 0, 4, 110, 64), KARST_ORE);
    tick(world, 100);
    assert_true(karst_world_is_at_rest(world));
    karst_world_destroy(world);
}

// Each costs about 250 for a move.
TEST(falls_that_do_not_fit_the_budget_wait_for_the_next_tick) {
    karst_sim_desc desc = karst_sim_defaults();
    desc.gravity = 2048;
    desc.budget = 300;
    karst_world *world = make_yard(desc);
    for (int32_t x = -64; x < 128; x += 48) {
        put(world, box_of(x + 8, 80, 0, 24, 24, 24), KARST_ROCK);
    }
    while (!karst_world_is_at_rest(world)) {
        tick(world, 1);
        uint32_t moves = 0;
        for (karst_fall_event event; karst_world_poll_falls(world, &event, 1, sizeof event) != 0;) {
            moves += event.drop != 0;
        }
        assert_in_range(moves, 0, 1);
    }
    assert_int_equal(count_in(world, box_of(-64, 0, 0, 192, 24, 24)).of[KARST_ROCK],
                     4 * 24 * 24 * 24);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_neck_is_crushed_by_the_weight_that_its_strength_predicts),
        cmocka_unit_test(a_boulder_off_its_necks_middle_brings_it_down),
        cmocka_unit_test(a_prop_relieves_a_neck_and_weight_put_on_top_is_felt),
        cmocka_unit_test(a_waist_is_found_at_any_height_and_what_is_above_it_is_detached),
        cmocka_unit_test(a_tower_has_no_neck_however_weak_and_the_ground_is_not_crushed),
        cmocka_unit_test(a_beam_of_rock_from_a_mass_breaks_at_its_length_however_thick),
        cmocka_unit_test(a_tall_boulder_breaks_off_a_mass_once_its_neck_is_dug_thin),
        cmocka_unit_test(a_neck_on_a_mass_is_crushed_too),
        cmocka_unit_test(however_small_the_budget_the_necks_and_the_beam_break),
        cmocka_unit_test(a_large_structure_is_checked_in_few_ticks),
        cmocka_unit_test(falls_that_do_not_fit_the_budget_wait_for_the_next_tick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
