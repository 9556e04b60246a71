// The simulation follows the viewers, and what they leave behind waits for them.
#include "sim/tanks.h"

#include <stdio.h>

#define PATH "sim_focus_test.karst"

static karst_viewer *watch(karst_world *world, int32_t x, uint32_t radius) {
    karst_viewer_desc desc = karst_viewer_defaults();
    desc.position = karst_voxel_centre(x, 0, 0);
    desc.detail_radius = 1;
    desc.mip_radius = desc.far_radius = 0;
    desc.simulation_radius = radius;
    karst_viewer *viewer;
    assert_ok(karst_viewer_create(world, &desc, &viewer));
    return viewer;
}

static void go_to(karst_viewer *viewer, int32_t x) {
    assert_ok(karst_viewer_move(viewer, karst_voxel_centre(x, 0, 0), NULL));
}

// A block in mid-air in a room, in endless rock.
static void hang_block(karst_world *world, int32_t x) {
    put(world, box_of(x, 8, 8, 24, 40, 24), KARST_AIR);
    put(world, box_of(x + 8, 32, 16, 8, 8, 8), KARST_ORE);
}

static bool has_landed(karst_world *world, int32_t x) {
    const karst_box floor = box_of(x + 8, 8, 16, 8, 8, 8);
    assert_ok(karst_world_load(world, floor, NULL));
    return is_all(world, floor, KARST_ORE);
}

TEST(a_block_falls_only_once_a_viewer_or_a_box_is_near) {
    const karst_box factory = box_of(2000, 0, 0, 1, 1, 1);
    karst_sim_desc desc = karst_sim_defaults();
    desc.active = &factory;
    desc.active_count = 1;
    karst_world *world = make_rock(desc, false);
    karst_viewer *viewer = watch(world, 0, 2);
    watch(world, 1000, 0);
    const int32_t places[] = {128, 192, 1000, 2000};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        hang_block(world, places[i]);
    }
    come_to_rest(world);
    assert_true(has_landed(world, 128) && has_landed(world, 2000));
    assert_false(has_landed(world, 192) || has_landed(world, 1000));

    go_to(viewer, 64);
    assert_false(karst_world_is_at_rest(world));
    come_to_rest(world);
    assert_true(has_landed(world, 192));
    assert_false(has_landed(world, 1000));
    assert_replays(world);
    karst_world_destroy(world);
}

TEST(water_follows_a_viewer_down_a_trough_and_none_is_lost) {
    const karst_box trough = box_of(100, 8, 8, 200, 12, 2);
    karst_world *world = make_rock(liquids_only(), false);
    karst_viewer *viewer = watch(world, 0, 1);
    put(world, trough, KARST_AIR);
    put(world, box_of(100, 8, 8, 20, 10, 2), KARST_WATER);
    for (int32_t x = 0; x <= 192; x += 64) {
        go_to(viewer, x);
        settle(world, 5000);
        assert_int_equal(water_in(world, box_of(0, 8, 8, x + 128, 12, 2)), 400 * FULL);
        assert_true(water_in(world, box_of(MIN(x + 127, 299), 8, 8, 1, 12, 2)) > 0);
    }
    karst_viewer_destroy(viewer);
    settle(world, 5000);
    assert_true(is_all(world, box_of(100, 8, 8, 200, 1, 2), KARST_WATER));
    assert_replays(world);
    karst_world_destroy(world);
}

TEST(walking_about_adds_nothing_to_the_log_even_while_work_waits) {
    karst_world *world = make_rock(karst_sim_defaults(), false);
    karst_viewer *viewer = watch(world, 0, 1);
    hang_block(world, -1000);
    come_to_rest(world);
    uint64_t before = last_sequence(world);
    for (int32_t x = 0; x < 2000; x += 50) {
        go_to(viewer, x);
        tick(world, 1);
        assert_true(karst_world_is_at_rest(world));
    }
    assert_int_equal(last_sequence(world), before);
    karst_world_destroy(world);
}

// Grains of ore, each a fall of its own.
static void scatter_grains(karst_world *world, int32_t x, int32_t side) {
    FOR_EACH_IN_BOX (at, box_of(0, 0, 0, side, 1, side)) {
        put(world, box_of(x + 2 * at.x, 40, 2 * at.z, 1, 1, 1), KARST_ORE);
    }
}

TEST(falls_that_are_left_behind_keep_no_others_waiting_and_land_on_the_viewers_return) {
    karst_world *world = make_rock(karst_sim_defaults(), false);
    karst_viewer *viewer = watch(world, 0, 1);
    put(world, box_of(-2, 8, -2, 68, 40, 68), KARST_AIR);
    come_to_rest(world);
    _Static_assert(32 * 32 == KARST_MAX_FALLS, "the grains take all the room for falls");
    scatter_grains(world, 0, 32);
    tick(world, 8);
    go_to(viewer, 1000);
    hang_block(world, 1000);
    come_to_rest(world);
    assert_true(has_landed(world, 1000));
    const karst_box floor = box_of(0, 8, 0, 64, 1, 64);
    assert_int_equal(count_in(world, floor).of[KARST_ORE], 0);
    go_to(viewer, 0);
    come_to_rest(world);
    assert_int_equal(count_in(world, floor).of[KARST_ORE], KARST_MAX_FALLS);
    assert_replays(world);
    karst_world_destroy(world);
}

static void rise_to(karst_viewer *viewer, int32_t y) {
    assert_ok(karst_viewer_move(viewer, karst_voxel_centre(0, y, 0), NULL));
}

static karst_fall_phase last_phase(karst_world *world) {
    karst_fall_event event = {0};
    while (karst_world_poll_falls(world, &event, 1, sizeof event) == 1) {
    }
    return event.phase;
}

// The edge moves to just under the block before its first drop, or halfway down, or past it.
TEST(a_fall_at_the_edge_is_suspended_and_goes_on_when_the_viewer_is_back) {
    const struct { int32_t block, viewer; } cases[] = {{64, 128}, {90, 128}, {90, 1000}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        karst_world *world = make_rock(karst_sim_defaults(), false);
        karst_viewer *viewer = watch(world, 0, 1);
        put(world, box_of(0, 8, 8, 24, 100, 24), KARST_AIR);
        come_to_rest(world);
        put(world, box_of(8, cases[i].block, 16, 8, 8, 8), KARST_ORE);
        tick(world, 1);
        rise_to(viewer, cases[i].viewer);
        come_to_rest(world);
        assert_int_equal(last_phase(world), KARST_FALL_SUSPENDED);
        rise_to(viewer, 0);
        come_to_rest(world);
        assert_int_equal(last_phase(world), KARST_FALL_LANDED);
        assert_true(has_landed(world, 0));
        karst_world_destroy(world);
    }
}

TEST(sand_that_the_edge_held_up_slides_when_the_viewer_comes) {
    karst_world *world = make_rock(liquids_only(), false);
    karst_viewer *viewer = watch(world, 0, 1);
    const karst_material sand = add_sand(world, 34);
    put(world, box_of(120, 8, 8, 40, 24, 8), KARST_AIR);
    put(world, box_of(120, 8, 8, 8, 24, 8), sand);
    come_to_rest(world);
    assert_int_equal(count_in(world, box_of(120, 8, 8, 8, 24, 8)).of[sand], 8 * 24 * 8);
    go_to(viewer, 128);
    come_to_rest(world);
    assert_true(count_in(world, box_of(128, 8, 8, 32, 24, 8)).of[sand] > 8 * 24 * 8 / 4);
    karst_world_destroy(world);
}

TEST(rain_waits_for_a_viewer_and_never_falls_through_a_roof_that_is_not_simulated) {
    karst_rain rain = karst_rain_on(box_of(0, 0, 0, 32, 60, 32));
    rain.rate = KARST_MAX_RAIN_RATE;
    rain.sky = 60;
    karst_sim_desc desc = liquids_only();
    desc.rain = &rain;
    karst_world *world = make_rock(desc, false);
    karst_viewer *viewer = watch(world, 9000, 1);
    karst_material_desc mud = karst_material_defaults();
    strcpy(mud.name, "mud");
    mud.hardness = 0;
    karst_material id;
    assert_ok(karst_world_set_material(world, &mud, &id));
    put(world, box_of(0, 8, 0, 32, 92, 32), KARST_AIR);
    for (int32_t step = 0; step < 24; step++) {
        put(world, box_of(step, 8 + step, 0, 32 - step, 1, 32), id);
    }
    come_to_rest(world);

    karst_erosion erosion;
    rise_to(viewer, -64); // The roof at y = 100 is then outside the focus.
    tick(world, 5);
    assert_ok(karst_world_get_erosion(world, &erosion));
    assert_int_equal(erosion.eroded, 0);
    put(world, box_of(0, 100, 0, 32, 28, 32), KARST_AIR);
    rise_to(viewer, 0);
    tick(world, 5);
    assert_ok(karst_world_get_erosion(world, &erosion));
    assert_true(erosion.eroded > 0);
    karst_world_destroy(world);
}

TEST(what_a_tick_has_loaded_stays_until_its_work_is_done) {
    const karst_box room = box_of(400, 8, 8, 24, 40, 24);
    karst_world *world = make_rock(karst_sim_defaults(), false);
    watch(world, 0, 8);
    hang_block(world, 400);
    assert_ok(karst_world_load_wanted(world, NULL));
    assert_false(karst_world_is_loaded(world, room));
    tick(world, 8);
    assert_ok(karst_world_load_wanted(world, NULL));
    assert_true(karst_world_is_loaded(world, room));
    come_to_rest(world);
    assert_ok(karst_world_load_wanted(world, NULL));
    assert_false(karst_world_is_loaded(world, room));
    karst_world_destroy(world);
}

TEST(queries_see_past_the_focus) {
    karst_world *world = make_rock(karst_sim_defaults(), false);
    watch(world, 0, 1);
    hang_block(world, 1000);
    come_to_rest(world);
    assert_ok(karst_world_load(world, box_of(900, -64, -64, 256, 192, 192), NULL));
    bool is_supported;
    assert_ok(karst_world_is_supported(world, (karst_int3){1010, 34, 18}, &is_supported));
    assert_false(is_supported);
    assert_ok(karst_world_is_supported(world, (karst_int3){1010, 4, 18}, &is_supported));
    assert_true(is_supported);
    karst_world_destroy(world);
}

TEST(a_reopened_world_keeps_its_settings_and_follows_its_new_viewers) {
    karst_world_desc rock = karst_world_defaults();
    rock.generator = &karst_solid_generator;
    karst_world *world;
    assert_ok(karst_world_open(PATH, KARST_OPEN_REPLACE, &rock, &world));
    karst_sim_desc desc = karst_sim_defaults();
    desc.detaches = true;
    assert_ok(karst_world_simulate(world, &desc));
    watch(world, 0, 1);
    hang_block(world, 1000);
    come_to_rest(world);
    karst_world_destroy(world);

    assert_ok(karst_world_open(PATH, KARST_OPEN_EXISTING, NULL, &world));
    assert_ok(karst_world_simulate(world, NULL));
    watch(world, 1000, 1);
    come_to_rest(world);
    assert_true(is_all(world, box_of(1000, 8, 8, 24, 40, 24), KARST_AIR));
    assert_replays(world);
    karst_world_destroy(world);
    assert_int_equal(remove(PATH), 0);
}

TEST(a_viewer_at_the_end_of_the_world_has_a_focus_too) {
    karst_world *world = make_rock(karst_sim_defaults(), false);
    watch(world, KARST_COORDINATE_LIMIT - 1, KARST_MAX_SIMULATION_RADIUS);
    hang_block(world, KARST_COORDINATE_LIMIT - 64);
    hang_block(world, 0);
    come_to_rest(world);
    assert_true(has_landed(world, KARST_COORDINATE_LIMIT - 64));
    assert_false(has_landed(world, 0));
    assert_replays(world);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_falls_only_once_a_viewer_or_a_box_is_near),
        cmocka_unit_test(water_follows_a_viewer_down_a_trough_and_none_is_lost),
        cmocka_unit_test(walking_about_adds_nothing_to_the_log_even_while_work_waits),
        cmocka_unit_test(
            falls_that_are_left_behind_keep_no_others_waiting_and_land_on_the_viewers_return),
        cmocka_unit_test(a_fall_at_the_edge_is_suspended_and_goes_on_when_the_viewer_is_back),
        cmocka_unit_test(sand_that_the_edge_held_up_slides_when_the_viewer_comes),
        cmocka_unit_test(
            rain_waits_for_a_viewer_and_never_falls_through_a_roof_that_is_not_simulated),
        cmocka_unit_test(what_a_tick_has_loaded_stays_until_its_work_is_done),
        cmocka_unit_test(queries_see_past_the_focus),
        cmocka_unit_test(a_reopened_world_keeps_its_settings_and_follows_its_new_viewers),
        cmocka_unit_test(a_viewer_at_the_end_of_the_world_has_a_focus_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
