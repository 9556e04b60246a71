// Where liquid goes, and where it comes to rest.
#include "sim/tanks.h"
#include "support/plain_flow.h"

#include "voxel/liquid.h"

static const karst_box cavern = {{-19, -13, -10}, {18, 22, 11}};

// Hollows, shelves and blobs of liquid. Bedrock never falls. With `mirror`, x becomes -1 - x.
static void build_cavern(karst_world *world, uint64_t random, karst_material liquid, int mirror) {
    for (int round = 0; round < 26; round++) {
        karst_int3 at = random_voxel(&random, cavern);
        karst_int3 size = random_voxel(&random, box_of(1, 1, 1, 20, round < 14 ? 24 : 9, 14));
        karst_box box = box_intersection(cavern, box_of(at.x - size.x / 2, at.y - size.y / 2,
                                                        at.z - size.z / 2, size.x, size.y, size.z));
        karst_box other = {{-box.max.x, box.min.y, box.min.z}, {-box.min.x, box.max.y, box.max.z}};
        karst_material material = round < 14 ? KARST_AIR : round < 18 ? KARST_BEDROCK : liquid;
        if (mirror & 1) {
            put(world, box, material);
        }
        if (mirror & 2) {
            put(world, other, material);
        }
    }
}

static karst_world *make_cavern(uint64_t seed, bool smooth, uint32_t viscosity, int mirror,
                                karst_material *liquid) {
    static const karst_box anchor = {{-20, -20, -20}, {20, 24, 20}};
    karst_sim_desc desc = liquids_only();
    desc.anchors = &anchor;
    desc.anchor_count = 1;
    karst_world *world = make_rock(desc, smooth);
    *liquid = add_liquid(world, "oil", viscosity);
    build_cavern(world, seed, *liquid, mirror);
    return world;
}

TEST(random_caverns_flow_as_the_plain_sweep_does_and_come_to_rest) {
    for (uint64_t seed = 5; seed <= 11; seed++) {
        uint32_t viscosity = seed == 7 ? 3 : 1;
        karst_material liquid;
        karst_world *world = make_cavern(seed, seed % 3 == 0, viscosity, 1, &liquid);
        plain_tank tank = plain_tank_of(world, cavern, liquid, (int)viscosity);
        uint64_t volume = volume_in(world, cavern, liquid);
        int ticks = 0;
        for (bool moves = true; moves; ticks++) {
            assert_true(ticks < 3000);
            tick(world, 1);
            moves = plain_tank_tick(&tank);
            if (ticks < 12 || ticks % 32 == 0 || !moves) {
                assert_int_equal(plain_tank_difference(&tank, world, liquid), -1);
            }
        }
        assert_true(ticks > 20 && karst_world_is_at_rest(world));
        assert_int_equal(volume_in(world, cavern, liquid), volume);
        tank.levels[5] = 7;
        assert_int_equal(plain_tank_difference(&tank, world, liquid), 5);
        plain_tank_release(&tank);
        karst_world_destroy(world);
    }
}

static int64_t column_of(karst_world *world, int32_t x, int32_t z, karst_material liquid) {
    return (int64_t)volume_in(world, box_of(x, -16, z, 1, 48, 1), liquid);
}

TEST(mirrored_scenes_end_mirrored) {
    for (uint64_t seed = 6; seed <= 11; seed++) {
        karst_material liquid;
        karst_world *worlds[3];
        for (int i = 0; i < 3; i++) {
            worlds[i] = make_cavern(seed, false, 1, i + 1, &liquid);
            settle(worlds[i], 3000);
        }
        FOR_EACH_IN_BOX (at, box_of(-19, 0, -10, 38, 1, 21)) {
            assert_true(llabs(column_of(worlds[0], at.x, at.z, liquid) -
                              column_of(worlds[1], -1 - at.x, at.z, liquid)) <= 1);
            assert_true(llabs(column_of(worlds[2], at.x, at.z, liquid) -
                              column_of(worlds[2], -1 - at.x, at.z, liquid)) <= 1);
        }
        for (int i = 0; i < 3; i++) {
            karst_world_destroy(worlds[i]);
        }
    }
}

TEST(water_rises_on_the_far_side_of_a_u_bend_to_the_same_level) {
    karst_world *world = make_rock(liquids_only(), false);
    put(world, box_of(-40, 0, 0, 10, 50, 10), KARST_AIR);
    put(world, box_of(30, 0, 0, 5, 50, 4), KARST_AIR);
    put(world, box_of(-35, -20, 2, 1, 20, 1), KARST_AIR);
    put(world, box_of(-35, -20, 2, 68, 1, 1), KARST_AIR);
    put(world, box_of(32, -20, 2, 1, 20, 1), KARST_AIR);
    put(world, box_of(-40, 0, 0, 10, 40, 10), KARST_WATER);
    settle(world, 3000);
    // The pipe holds 106 voxels, and 120 columns share the rest.
    const int64_t level = (4000 - 106) * FULL / 120;
    assert_in_range(water_in(world, box_of(-38, 0, 7, 1, 50, 1)), level, level + 1);
    assert_in_range(water_in(world, box_of(34, 0, 0, 1, 50, 1)), level, level + 1);
    karst_world_destroy(world);
}

// The ticks until half of what will leave a tank through a hole has left it.
static uint32_t half_life(int32_t hole, uint32_t viscosity) {
    karst_world *world = make_rock(liquids_only(), false);
    karst_material liquid = add_liquid(world, "syrup", viscosity);
    put(world, box_of(0, 0, 0, 12, 16, 12), liquid);
    put(world, box_of(14, 0, 0, 12, 16, 12), KARST_AIR);
    put(world, box_of(12, 0, 3, 2, hole, hole), KARST_AIR);
    uint32_t ticks = 0;
    for (; volume_in(world, box_of(14, 0, 0, 12, 16, 12), liquid) < (uint64_t)12 * 12 * 4 * FULL;
         ticks++) {
        assert_true(ticks < 3000);
        tick(world, 1);
    }
    karst_world_destroy(world);
    return ticks;
}

TEST(a_small_hole_and_a_thick_liquid_are_slower) {
    uint32_t quick = half_life(4, 1);
    assert_true(half_life(1, 1) > 4 * quick);
    assert_true(half_life(4, 8) > 5 * quick);
}

TEST(nothing_leaks_through_a_diagonal_gap) {
    karst_world *world = make_rock(liquids_only(), false);
    const karst_box tank = box_of(-4, -4, -4, 4, 4, 4);
    FOR_EACH_IN_BOX (way, box_of(-1, -1, -1, 3, 3, 3)) {
        if (abs(way.x) + abs(way.y) + abs(way.z) > 1) {
            put(world, box_move(tank, int3_scale(way, 4)), KARST_AIR);
        }
    }
    put(world, tank, KARST_WATER);
    settle(world, 5);
    assert_int_equal(water_in(world, tank), 64 * FULL);
    karst_world_destroy(world);
}

static karst_world *break_dam(bool smooth, uint32_t workers) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_solid_generator;
    desc.workers = (int32_t)workers;
    desc.smooth = smooth;
    karst_world *world;
    karst_sim_desc sim = liquids_only();
    assert_ok(karst_world_create(&desc, &world));
    assert_ok(karst_world_simulate(world, &sim));
    put(world, box_of(-30, -5, -7, 100, 25, 13), KARST_AIR);
    put(world, box_of(-30, -5, -7, 25, 25, 13), KARST_WATER);
    return world;
}

TEST(a_dam_break_crosses_a_voxel_a_tick_and_has_a_pinned_hash_with_any_workers) {
    static const uint64_t hashes[2] = {0xE9BA4F6E9F01C4F0U, 0x664CFA32D9BADF48U};
    for (uint32_t round = 0; round < 4; round++) {
        karst_world *world = break_dam(round % 2, round / 2 * 3);
        tick(world, 75);
        assert_true(water_in(world, box_of(69, -5, -7, 1, 25, 13)) > 0);
        assert_int_equal(karst_world_hash(world), hashes[round % 2]);
        settle(world, 600);
        FOR_EACH_IN_BOX (at, box_of(-30, -5, -7, 100, 1, 13)) {
            assert_in_range(water_in(world, box_of(at.x, -5, at.z, 1, 25, 1)), 25 * FULL / 4,
                            25 * FULL / 4 + 1);
        }
        uint64_t last = last_sequence(world);
        tick(world, 100);
        assert_int_equal(last_sequence(world), last);
        assert_replays(world);
        karst_world_destroy(world);
    }
}

TEST(undo_rewinds_the_ticks_and_the_water_then_flows_as_before) {
    karst_world *world = break_dam(false, 0);
    put(world, box_of(-5, -5, -7, 2, 25, 13), KARST_ROCK);
    settle(world, 5);
    uint64_t held = karst_world_hash(world), flooded = 0;
    for (int round = 0; round < 2; round++) {
        put(world, box_of(-5, -5, -3, 2, 6, 5), KARST_AIR);
        tick(world, 40);
        flooded = round == 0 ? karst_world_hash(world) : flooded;
        assert_int_equal(karst_world_hash(world), flooded);
        assert_ok(karst_world_undo(world, NULL));
        settle(world, 5);
        assert_int_equal(karst_world_hash(world), held);
    }
    assert_int_not_equal(flooded, held);
    karst_world_destroy(world);
}

TEST(a_flood_leaves_smooth_ground_as_it_was) {
    const karst_box box = around_zero(16);
    karst_world *world = make_rock(liquids_only(), true);
    must_apply(world, karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(12.3)));
    int8_t *dry = read_distances(world, box);
    must_apply(world,
               karst_with_mode(karst_carve_sphere(karst_voxel_centre(6, 3, 2), KARST_VOXELS(9.1)),
                               KARST_FILL, KARST_WATER));
    settle(world, 1000);
    int8_t *wet = read_distances(world, box);
    karst_material *voxels = read_voxels(world, box);
    size_t near_ground = 0;
    for (size_t i = 0; i < box_volume(box); i++) {
        assert_int_equal(wet[i], voxels[i] == KARST_WATER ? -dry[i] : dry[i]);
        near_ground += voxels[i] == KARST_WATER && dry[i] < KARST_DISTANCE_LIMIT;
    }
    assert_true(near_ground > 500);
    free(dry);
    free(wet);
    free(voxels);
    karst_world_destroy(world);
}

// A sea 16 deep over rock, and under that a cave that is 48 high. Neither ends.
static karst_result fill_ocean(const karst_generate_request *request, karst_writer *writer) {
    for (uint32_t brick = 0; brick < CHUNK_BRICKS; brick++) {
        int32_t y = request->cells.min.y + 8 * place_at(brick).y;
        karst_material material = y >= 16 || (y < -8 && y >= -56) ? KARST_AIR
                                  : y >= 0                        ? KARST_WATER
                                                                  : KARST_ROCK;
        karst_write_uniform(writer, brick, request->materials[material]);
    }
    return KARST_OK;
}

static karst_world *make_ocean(uint32_t budget) {
    static karst_generator ocean;
    ocean = (karst_generator){.size = sizeof ocean,
                              .name = "ocean",
                              .version = 1,
                              .fill = fill_ocean,
                              .describe_material = karst_solid_generator.describe_material};
    karst_world *world = make_world(&ocean, around_zero(64));
    karst_sim_desc desc = liquids_only();
    desc.liquid_budget = budget;
    assert_ok(karst_world_simulate(world, &desc));
    return world;
}

TEST(a_generated_sea_sleeps_until_it_is_dug_into_and_then_sleeps_again) {
    karst_world *world = make_ocean(1024);
    assert_true(karst_world_is_at_rest(world));
    const karst_box sea = box_of(-256, -8, -256, 512, 32, 512), pit = box_of(0, -5, 0, 6, 5, 6);
    uint64_t volume = water_in(world, sea);
    put(world, pit, KARST_AIR);
    settle(world, 1000);
    assert_int_equal(water_in(world, pit), box_volume(pit) * FULL);
    assert_int_equal(water_in(world, sea), volume);
    karst_world_destroy(world);
}

TEST(an_ocean_let_into_an_endless_cave_keeps_to_the_budget_and_does_not_starve_a_pond) {
    enum { BUDGET = 1024 };
    karst_world *world = make_ocean(BUDGET);
    karst_report *report = make_report();
    const karst_box pond = box_of(5000, -100, 0, 20, 10, 4);
    put(world, box_of(-16, -8, -16, 32, 8, 32), KARST_AIR);
    for (int round = 0; round < 400; round++) {
        if (round == 200) {
            put(world, pond, KARST_AIR);
            put(world, box_of(5000, -100, 0, 4, 10, 4), KARST_WATER);
        }
        size_t chunks;
        assert_ok(karst_world_tick(world, 1, true, report));
        (void)karst_report_chunks(report, &chunks);
        assert_true(chunks < 40 &&
                    karst_report_liquid(report, KARST_WATER, KARST_LIQUID_DESTROYED) == 0);
        assert_true(karst_report_added(report, KARST_WATER) < (uint64_t)BUDGET * 64);
    }
    assert_false(karst_world_is_at_rest(world));
    assert_true(water_in(world, box_of(-64, -56, -64, 128, 48, 128)) > (uint64_t)10000 * FULL);
    assert_true(water_in(world, box_of(5019, -100, 0, 1, 10, 4)) > 0);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_caverns_flow_as_the_plain_sweep_does_and_come_to_rest),
        cmocka_unit_test(mirrored_scenes_end_mirrored),
        cmocka_unit_test(water_rises_on_the_far_side_of_a_u_bend_to_the_same_level),
        cmocka_unit_test(a_small_hole_and_a_thick_liquid_are_slower),
        cmocka_unit_test(nothing_leaks_through_a_diagonal_gap),
        cmocka_unit_test(a_dam_break_crosses_a_voxel_a_tick_and_has_a_pinned_hash_with_any_workers),
        cmocka_unit_test(undo_rewinds_the_ticks_and_the_water_then_flows_as_before),
        cmocka_unit_test(a_flood_leaves_smooth_ground_as_it_was),
        cmocka_unit_test(a_generated_sea_sleeps_until_it_is_dug_into_and_then_sleeps_again),
        cmocka_unit_test(
            an_ocean_let_into_an_endless_cave_keeps_to_the_budget_and_does_not_starve_a_pond),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
