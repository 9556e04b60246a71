// Liquid is never made or lost unseen: not by edits, springs, reactions, saving or closed space.
#include "sim/tanks.h"
#include "support/allocator.h"

#include <stdio.h>

static const karst_box site = {{-64, -32, -32}, {64, 32, 32}};

// What each liquid's volume should be.
typedef struct ledger {
    int64_t held[MATERIAL_LIMIT];
    uint64_t lines[4];
} ledger;

static void book(ledger *own, const karst_report *report) {
    for (karst_material id = KARST_WATER; id <= (karst_material)(KARST_WATER + 1); id++) {
        for (karst_ledger_line line = KARST_LIQUID_ADDED; line <= KARST_LIQUID_DESTROYED; line++) {
            int64_t volume = (int64_t)karst_report_liquid(report, id, line);
            own->held[id] += line == KARST_LIQUID_ADDED ? volume : -volume;
            own->lines[line] += (uint64_t)volume;
        }
    }
}

static karst_world *open_world(const char *path, karst_open_mode mode, bool smooth) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_solid_generator;
    desc.workers = 0;
    desc.smooth = smooth;
    karst_world *world;
    assert_ok(path ? karst_world_open(path, mode, &desc, &world)
                   : karst_world_create(&desc, &world));
    return world;
}

static uint64_t run_mine(bool smooth, bool is_reopened) {
    const char *path = is_reopened ? "ledger_test.karst" : NULL;
    const karst_spring springs[] = {{"lava", box_of(20, 8, 0, 2, 1, 2), 200},
                                    {"WATER", box_of(-20, 6, 0, 3, 1, 1), 90},
                                    {"water", box_of(-6, -12, -4, 4, 2, 4), -30}};
    karst_sim_desc desc = karst_sim_defaults();
    desc.springs = springs;
    desc.spring_count = COUNT_OF(springs);
    karst_world *world = open_world(path, KARST_OPEN_REPLACE, smooth);
    karst_report *report = make_report();
    karst_material lava = add_liquid(world, "lava", 4);
    assert_ok(karst_world_simulate(world, &desc));
    put(world, box_of(-24, -12, -8, 48, 24, 16), KARST_AIR);
    ledger own = {0};
    uint64_t random = 3;
    for (int round = 0; round < 60; round++) {
        karst_op op = round % 6 == 5 ? random_mould(&random, box_of(-24, -16, -10, 48, 24, 20), 4)
                                     : random_op(&random, box_of(-28, -20, -12, 56, 32, 24), 6);
        op.material = round % 3 == 0                 ? KARST_WATER
                      : op.material == KARST_BEDROCK ? lava
                                                     : op.material;
        op.load_first = true;
        assert_ok(karst_world_apply(world, &op, report));
        book(&own, report);
        assert_ok(karst_world_tick(world, 4, true, report));
        assert_int_equal(karst_report_liquid(report, KARST_WATER, KARST_LIQUID_DESTROYED), 0);
        assert_true(karst_report_liquid(report, KARST_WATER, KARST_LIQUID_ADDED) <=
                    (uint64_t)4 * 3 * 90);
        book(&own, report);
        if (round % 17 == 16) {
            assert_ok(karst_world_undo(world, report));
            book(&own, report);
        }
        if (is_reopened && round % 10 == 9) {
            karst_world_destroy(world);
            world = open_world(path, KARST_OPEN_EXISTING, smooth);
        } else if (round % 10 == 4) {
            assert_ok(karst_world_unload(world, site));
        }
        assert_int_equal(volume_in(world, site, KARST_WATER), own.held[KARST_WATER]);
        assert_int_equal(volume_in(world, site, lava), own.held[lava]);
    }
    for (size_t line = 0; line < COUNT_OF(own.lines); line++) {
        assert_true(own.lines[line] > 0);
    }
    assert_replays(world);
    uint64_t hash = karst_world_hash(world);
    karst_report_destroy(report);
    karst_world_destroy(world);
    (void)remove("ledger_test.karst");
    return hash;
}

TEST(the_ledger_is_exact_through_flow_edits_undo_saving_and_unloading) {
    assert_int_equal(run_mine(false, true), run_mine(false, false));
    assert_int_equal(run_mine(true, true), run_mine(true, false));
}

TEST(water_waits_at_the_edge_of_the_active_space_and_wakes_when_that_grows) {
    const karst_box west = box_of(-64, 0, 0, 64, 64, 64), trough = box_of(-20, 8, 8, 40, 10, 5);
    karst_sim_desc desc = liquids_only();
    desc.active = &west;
    desc.active_count = 1;
    karst_world *world = make_rock(desc, false);
    put(world, trough, KARST_AIR);
    put(world, box_of(-20, 8, 8, 10, 8, 5), KARST_WATER);
    settle(world, 500);
    assert_int_equal(water_in(world, box_of(-1, 8, 8, 1, 10, 1)), 4 * FULL);
    assert_int_equal(water_in(world, west), 400 * FULL);
    desc.active_count = 0;
    assert_ok(karst_world_simulate(world, &desc));
    settle(world, 500);
    assert_int_equal(water_in(world, box_of(19, 8, 8, 1, 10, 1)), 2 * FULL);
    karst_world_destroy(world);
}

TEST(a_tick_that_would_flow_into_unloaded_space_is_put_off) {
    karst_world *world = make_rock(liquids_only(), false);
    put(world, box_of(40, 8, 8, 40, 10, 5), KARST_AIR);
    put(world, box_of(40, 8, 8, 24, 8, 5), KARST_WATER);
    assert_ok(karst_world_unload(world, box_of(64, 0, 0, 64, 64, 64)));
    uint64_t hash = karst_world_hash(world);
    assert_fails(karst_world_tick(world, 1, false, NULL), KARST_ERROR_NOT_LOADED, "not loaded");
    assert_int_equal(karst_world_hash(world), hash);
    settle(world, 500);
    assert_int_equal(water_in(world, box_of(79, 8, 8, 1, 10, 1)), 24 * 8 * FULL / 40);
    karst_world_destroy(world);
}

TEST(filling_displaces_water_and_destroys_it_only_in_a_full_tank) {
    for (int smooth = 0; smooth < 2; smooth++) {
        const karst_box tank = box_of(-10, -10, -10, 20, 20, 20),
                        block = box_of(-3, -10, -5, 10, 10, 8);
        karst_world *world = make_rock(liquids_only(), smooth);
        karst_report *report = make_report();
        put(world, tank, KARST_AIR);
        put(world, box_of(-10, -10, -10, 20, 15, 20), KARST_WATER);
        uint64_t before = karst_world_hash(world);
        karst_op fill = op_on_box(block, KARST_FILL, KARST_ORE);
        assert_ok(karst_world_apply(world, &fill, report));
        assert_int_equal(karst_report_added(report, KARST_ORE), 800);
        assert_int_equal(water_in(world, tank), 6000 * FULL);
        settle(world, 500);
        assert_int_equal(water_in(world, box_of(-10, -10, -10, 1, 20, 1)), 17 * FULL);
        assert_replays(world);
        assert_ok(karst_world_undo(world, NULL));
        assert_int_equal(karst_world_hash(world), before);

        must_apply(world, op_on_box(box_of(-10, 5, -10, 20, 4, 20), KARST_FILL, KARST_WATER));
        assert_ok(karst_world_apply(world, &fill, report));
        assert_int_equal(karst_report_liquid(report, KARST_WATER, KARST_LIQUID_DESTROYED),
                         400 * FULL);
        assert_int_equal(water_in(world, tank), 7200 * FULL);
        karst_report_destroy(report);
        karst_world_destroy(world);
    }
}

TEST(water_whose_surface_is_not_loaded_is_displaced_and_not_destroyed) {
    const karst_box shaft = box_of(8, 8, 8, 8, 200, 8);
    karst_world *world = make_rock(liquids_only(), false);
    put(world, shaft, KARST_AIR);
    put(world, box_of(8, 8, 8, 8, 150, 8), KARST_WATER);
    assert_ok(karst_world_unload(world, box_of(0, 64, 0, 64, 192, 64)));
    karst_op fill = op_on_box(box_of(8, 8, 8, 4, 4, 4), KARST_FILL, KARST_ORE);
    fill.load_first = false;
    assert_fails(karst_world_apply(world, &fill, NULL), KARST_ERROR_NOT_LOADED, "not loaded");
    fill.load_first = true;
    must_apply(world, fill);
    assert_int_equal(water_in(world, shaft), 64 * 150 * FULL);
    assert_replays(world);
    karst_world_destroy(world);
}

TEST(a_stamp_displaces_water) {
    karst_world *world = make_rock(liquids_only(), false);
    karst_prefab *boulder;
    karst_op cut = op_on_box(box_of(20, 0, 0, 4, 4, 4), KARST_CARVE, KARST_AIR);
    assert_ok(karst_world_cut(world, &cut, NULL, &boulder));
    put(world, box_of(0, 0, 0, 8, 20, 8), KARST_AIR);
    put(world, box_of(0, 0, 0, 8, 10, 8), KARST_WATER);
    must_apply(world, karst_stamp_prefab(boulder, (karst_placement){.at = {-18, 0, 2}}));
    settle(world, 500);
    assert_int_equal(water_in(world, box_of(0, 0, 0, 1, 20, 1)), 11 * FULL);
    assert_replays(world);
    karst_prefab_release(boulder);
    karst_world_destroy(world);
}

TEST(a_tool_with_a_power_digs_and_builds_under_water_and_loses_none) {
    karst_world *world = make_rock(liquids_only(), false);
    karst_report *report = make_report();
    put(world, box_of(-8, 0, -8, 16, 20, 16), KARST_AIR);
    put(world, box_of(-8, 0, -8, 16, 10, 16), KARST_WATER);
    karst_ray down = {karst_voxel_centre(0, 15, 0), {0, -1, 0}, KARST_VOXELS(30)};
    karst_op dig = karst_carve_along(down, KARST_VOXELS(3), 0);
    karst_op build = karst_with_mode(dig, KARST_FILL, KARST_ORE);
    dig.power = build.power = 50;
    assert_ok(karst_world_apply(world, &dig, report));
    assert_int_equal(karst_report_hit(report).voxel.y, -1);
    assert_true(karst_report_removed(report, KARST_ROCK) > 60);
    settle(world, 500);
    assert_ok(karst_world_apply(world, &build, report));
    assert_true(karst_report_added(report, KARST_ORE) > 40);
    assert_int_equal(water_in(world, site), 2560 * FULL);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(lava_and_water_make_rock_where_they_meet) {
    karst_world *world = make_rock(liquids_only(), false);
    karst_report *report = make_report();
    karst_material lava = add_liquid(world, "lava", 16);
    put(world, box_of(-6, 0, 0, 6, 3, 4), KARST_WATER);
    put(world, box_of(0, 0, 0, 6, 3, 4), lava);
    assert_ok(karst_world_tick(world, 300, true, report));
    assert_true(karst_world_is_at_rest(world) &&
                is_all(world, box_of(0, 0, 0, 1, 3, 4), KARST_ROCK));
    assert_int_equal(karst_report_liquid(report, lava, KARST_LIQUID_REACTED), 12 * FULL);
    assert_int_equal(karst_report_liquid(report, KARST_WATER, KARST_LIQUID_REACTED), 12 * FULL);
    assert_int_equal(water_in(world, site), 60 * FULL);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(a_spring_fills_a_pit_to_its_own_height_and_a_drain_empties_it) {
    karst_spring spring = {"water", box_of(2, 5, 2, 2, 1, 2), FULL};
    karst_sim_desc desc = liquids_only();
    desc.springs = &spring;
    desc.spring_count = 1;
    karst_world *world = make_rock(desc, false);
    put(world, box_of(0, 0, 0, 6, 12, 6), KARST_AIR);
    settle(world, 1000);
    assert_in_range(water_in(world, site), 36 * (6 * FULL - 1), 36 * 6 * FULL);
    spring = (karst_spring){"water", box_of(0, 0, 0, 2, 1, 2), -FULL};
    assert_ok(karst_world_simulate(world, &desc));
    settle(world, 1000);
    assert_true(water_in(world, site) < (uint64_t)36 * 5);
    karst_world_destroy(world);
}

TEST(running_water_leaves_a_bank_of_sand_that_nothing_has_disturbed) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    karst_material_desc desc = karst_material_defaults();
    karst_material sand;
    strcpy(desc.name, "sand");
    desc.flags |= KARST_MATERIAL_LOOSE;
    assert_ok(karst_world_set_material(world, &desc, &sand));
    const karst_box bank = box_of(40, 0, 0, 4, 8, 4);
    put(world, box_of(0, 0, 0, 50, 10, 4), KARST_AIR);
    put(world, bank, sand);
    karst_sim_desc sim = liquids_only();
    assert_ok(karst_world_simulate(world, &sim));
    put(world, box_of(0, 0, 0, 8, 10, 4), KARST_WATER);
    settle(world, 500);
    assert_true(is_all(world, bank, sand));
    assert_int_equal(water_in(world, box_of(39, 0, 0, 1, 10, 1)), 2 * FULL);
    karst_world_destroy(world);
}

// Each call fails at one allocation after another, until it has all that it needs.
static uint64_t flood_without_memory(bool fails) {
    const karst_spring spring = {"lava", box_of(-6, 3, 0, 1, 1, 1), FULL};
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_world *world = make_world_of(&karst_solid_generator, around_zero(64), &hooks, true);
    karst_sim_desc desc = liquids_only();
    desc.springs = &spring;
    desc.spring_count = 1;
    add_liquid(world, "lava", 2);
    assert_ok(karst_world_simulate(world, &desc));
    put(world, box_of(-6, -4, -2, 12, 10, 4), KARST_AIR);
    put(world, box_of(0, -2, -2, 6, 6, 4), KARST_WATER);
    const karst_op fill = op_on_box(box_of(2, -4, -1, 2, 3, 2), KARST_FILL, KARST_ORE);
    for (int64_t done = 0, turn = 1; done < 14; turn++) {
        uint64_t before = karst_world_hash(world);
        test_allocator_fail_at(&allocator, fails ? turn : INT32_MAX);
        karst_result result = done == 5 ? karst_world_apply(world, &fill, NULL)
                                        : karst_world_tick(world, 1, true, NULL);
        assert_true(test_allocator_disarm(&allocator) || result == KARST_OK);
        assert_true(result == KARST_OK || karst_world_hash(world) == before);
        done += result == KARST_OK;
        turn = result == KARST_OK ? 0 : turn;
    }
    uint64_t hash = karst_world_hash(world);
    karst_world_destroy(world);
    assert_int_equal(counter_get(&allocator.bytes), 0);
    return hash;
}

TEST(a_flood_that_runs_out_of_memory_changes_nothing) {
    assert_int_equal(flood_without_memory(true), flood_without_memory(false));
}

TEST(bad_springs_reactions_and_viscosities_are_refused) {
    karst_world *world = make_rock(liquids_only(), false);
    karst_sim_desc desc = karst_sim_defaults();
    karst_spring spring = {"water", box_of(0, 0, 0, 1, 1, 1), 256};
    desc.springs = &spring;
    desc.spring_count = 1;
    assert_fails(karst_world_simulate(world, &desc), KARST_ERROR_LIMIT, "rate of spring 0");
    spring = (karst_spring){"water", box_of(0, 0, 0, 17, 1, 1), 1};
    assert_fails(karst_world_simulate(world, &desc), KARST_ERROR_LIMIT, "longer than 16");
    desc.spring_count = KARST_MAX_SPRINGS + 1;
    assert_fails(karst_world_simulate(world, &desc), KARST_ERROR_LIMIT, "at most 1024 springs");
    desc = karst_sim_defaults();
    desc.reactions = &(karst_reaction){"lava", "", "rock"};
    desc.reaction_count = 1;
    assert_fails(karst_world_simulate(world, &desc), KARST_ERROR_ARGUMENT, "reaction 0 needs");
    desc.liquid_budget = 0;
    assert_fails(karst_world_simulate(world, &desc), KARST_ERROR_LIMIT, "budget for liquids");
    karst_material_desc tar = karst_material_defaults();
    karst_material id;
    strcpy(tar.name, "tar");
    tar.flags = KARST_MATERIAL_LIQUID;
    tar.viscosity = 256;
    assert_fails(karst_world_set_material(world, &tar, &id), KARST_ERROR_ARGUMENT,
                 "viscosity of \"tar\"");
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ledger_is_exact_through_flow_edits_undo_saving_and_unloading),
        cmocka_unit_test(water_waits_at_the_edge_of_the_active_space_and_wakes_when_that_grows),
        cmocka_unit_test(a_tick_that_would_flow_into_unloaded_space_is_put_off),
        cmocka_unit_test(filling_displaces_water_and_destroys_it_only_in_a_full_tank),
        cmocka_unit_test(water_whose_surface_is_not_loaded_is_displaced_and_not_destroyed),
        cmocka_unit_test(a_stamp_displaces_water),
        cmocka_unit_test(a_tool_with_a_power_digs_and_builds_under_water_and_loses_none),
        cmocka_unit_test(lava_and_water_make_rock_where_they_meet),
        cmocka_unit_test(a_spring_fills_a_pit_to_its_own_height_and_a_drain_empties_it),
        cmocka_unit_test(running_water_leaves_a_bank_of_sand_that_nothing_has_disturbed),
        cmocka_unit_test(a_flood_that_runs_out_of_memory_changes_nothing),
        cmocka_unit_test(bad_springs_reactions_and_viscosities_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
