// What falls, where it lands, and what becomes of all that is in its way.
#include "sim/yard.h"

#include <math.h>

static size_t poll(karst_world *world, karst_fall_event *events, size_t capacity) {
    return karst_world_poll_falls(world, events, capacity, sizeof *events);
}

TEST(a_cut_one_voxel_thick_drops_the_roof_at_all_eight_alignments) {
    for (int32_t cut = 16; cut < 24; cut++) {
        karst_world *world = make_yard(karst_sim_defaults());
        put(world, box_of(cut - 16, 0, 0, 16, 40, 16), KARST_ROCK);
        karst_box roof = box_of(-16, 40, -16, 48, 8, 48);
        put(world, roof, KARST_ORE);
        come_to_rest(world);
        assert_true(is_all(world, roof, KARST_ORE));
        put(world, box_of(-8, cut, -8, 40, 1, 40), KARST_AIR);
        census before = count_in(world, yard);
        come_to_rest(world);
        assert_true(is_all(world, box_move(roof, (karst_int3){0, -1, 0}), KARST_ORE));
        assert_balanced(world, before);
        karst_world_destroy(world);
    }
}

TEST(a_slab_on_a_sliver_falls_and_the_rubble_is_what_it_crushed) {
    karst_world *world = make_yard(karst_sim_defaults());
    put(world, box_of(11, 0, 11, 2, 32, 2), KARST_ROCK);
    put(world, box_of(0, 32, 0, 24, 8, 24), KARST_ORE);
    census before = count_in(world, yard);
    uint64_t crushed = 0;
    uint32_t dropped = 0;
    karst_fall_event event = {0};
    while (!karst_world_is_at_rest(world)) {
        tick(world, 1);
        assert_balanced(world, before);
        while (poll(world, &event, 1) != 0 && event.fall == 1) {
            crushed += event.crushed;
            dropped += event.drop;
            assert_int_equal(event.voxels, 24 * 8 * 24 + crushed);
            assert_true(fabs(event.mass - 24 * 8 * 24 * 4.5 - (double)crushed * 2.6) < 0.01);
            assert_int_equal(event.bounds.min.y, 32 - dropped);
            assert_true(box_covers(
                event.swept, box_of(0, event.bounds.min.y, 0, 24, 8 + (int32_t)event.drop, 24)));
        }
    }
    assert_true(is_all(world, box_of(0, 0, 0, 24, 8, 24), KARST_ORE));
    assert_int_equal(crushed, 2 * 32 * 2);
    assert_int_equal(count_in(world, box_of(0, 8, 0, 24, 7, 24)).of[KARST_ROCK], crushed);
    karst_world_destroy(world);
}

TEST(strong_indestructible_and_marked_slivers_bear_load) {
    const karst_material poles[] = {KARST_CRYSTAL, KARST_BEDROCK, KARST_ROCK};
    for (size_t i = 0; i < COUNT_OF(poles); i++) {
        karst_box pole = box_of(11, 0, 11, 1, 32, 1);
        karst_sim_desc desc = karst_sim_defaults();
        desc.anchors = &pole;
        desc.anchor_count = poles[i] == KARST_ROCK;
        karst_world *world = make_yard(desc);
        put(world, pole, poles[i]);
        put(world, box_of(0, 35, 0, 24, 8, 24), KARST_ORE);
        come_to_rest(world);
        assert_true(is_all(world, pole, poles[i]));
        assert_true(is_all(world, box_of(0, 32, 0, 24, 8, 24), KARST_ORE));
        desc.anchor_count = 0;
        assert_ok(karst_world_simulate(world, &desc));
        come_to_rest(world);
        assert_int_equal(is_all(world, box_of(0, 0, 0, 24, 8, 24), KARST_ORE),
                         poles[i] == KARST_ROCK);
        karst_world_destroy(world);
    }
}

// A wall that ends at x = -40, and a beam from it at y = 32.
static karst_world *make_beam(uint32_t strength, int32_t depth, int32_t length) {
    karst_world *world = make_yard(karst_sim_defaults());
    put(world, box_of(-56, 0, -8, 16, 64, 32), KARST_ROCK);
    put(world, box_of(-40, 32, 0, length, depth, 16), add_weak(world, strength));
    return world;
}

static bool breaks(karst_world *world) {
    come_to_rest(world);
    karst_fall_event event = {0};
    bool has_broken = poll(world, &event, 1) == 1 && event.phase == KARST_FALL_BROKEN;
    karst_world_destroy(world);
    return has_broken;
}

// The stress at the root of a beam under its own weight is 3 ρ g L² / h.
TEST(a_cantilever_breaks_at_the_length_that_its_strength_predicts) {
    const struct {
        uint32_t strength;
        int32_t depth;
    } beams[] = {{2000, 8}, {8000, 8}, {2000, 24}, {10000, 4}};
    for (size_t i = 0; i < COUNT_OF(beams); i++) {
        double metres = sqrt(beams[i].strength * 1e3 * beams[i].depth * 0.1 / (3 * 2600 * 9.81));
        int32_t length = (int32_t)(10 * metres);
        assert_false(breaks(make_beam(beams[i].strength, beams[i].depth, length)));
        assert_true(breaks(make_beam(beams[i].strength, beams[i].depth, length + 2)));
    }
}

TEST(the_stress_along_a_beam_follows_the_formula) {
    karst_world *world = make_beam(10000, 8, 80);
    uint16_t stress[12];
    assert_ok(karst_world_read_stress(world, box_of(-6, 4, 0, 12, 1, 1), stress));
    assert_true(stress[0] < 10 && stress[11] == 0);
    for (int32_t i = 1; i <= 10; i++) {
        double beyond = 0.8 * (11 - i);
        assert_true(fabs(stress[i] - 3 * 2600 * 9.81 * beyond * beyond / 0.8 / 1e4) <= 1);
    }
    karst_world_destroy(world);
}

TEST(a_prop_or_a_second_wall_holds_a_beam_and_a_thin_neck_does_not_hold_a_boulder) {
    karst_box prop = box_of(8, 0, 0, 8, 32, 16);
    for (int32_t cuts = 0; cuts < 2; cuts++) {
        karst_world *world = make_beam(2000, 8, 80);
        put(world, prop, KARST_ROCK);
        come_to_rest(world);
        put(world, box_of(8, 0, 0, 8, 4 * cuts, 16), KARST_AIR);
        assert_int_equal(breaks(world), cuts);
    }
    karst_world *bridge = make_beam(2000, 8, 80);
    put(bridge, box_of(40, 0, -8, 16, 64, 32), KARST_ROCK);
    assert_false(breaks(bridge));
    for (int32_t side = 8; side <= 40; side += 32) {
        karst_world *world = make_beam(2000, 8, 16);
        put(world, box_of(-24, 32, 0, side, side, side), KARST_ROCK);
        assert_int_equal(breaks(world), side == 40);
    }
}

TEST(a_generated_island_stays_until_it_is_touched) {
    karst_material rock[16 * 16 * 13];
    for (size_t i = 0; i < COUNT_OF(rock); i++) {
        rock[i] = 1;
    }
    karst_material_desc stone = karst_material_defaults();
    strcpy(stone.name, "stone");
    karst_prefab_desc shape = karst_prefab_defaults();
    shape.box = box_of(0, 0, 0, 13, 16, 16);
    shape.voxels = rock;
    shape.palette = &stone;
    shape.palette_count = 1;
    karst_prefab *island;
    assert_ok(karst_prefab_create(&shape, &island));
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_prefab_generator;
    desc.workers = 0;
    assert_ok(karst_prefab_bytes(island, &desc.parameters, &desc.parameter_bytes));
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    karst_prefab_release(island);
    karst_sim_desc sim = karst_sim_defaults();
    assert_ok(karst_world_simulate(world, &sim));
    karst_material id;
    assert_ok(karst_world_find_material(world, "stone", &id));
    put(world, box_of(14, 0, 0, 1, 4, 4), id);
    tick(world, 20);
    assert_true(is_all(world, shape.box, id));
    put(world, box_of(0, 0, 0, 1, 1, 1), KARST_AIR);
    tick(world, 20);
    assert_true(is_all(world, shape.box, KARST_AIR));
    karst_world_destroy(world);
}

TEST(a_region_past_the_cap_stays_and_one_that_meets_nothing_is_lost) {
    karst_world *world = make_world(&karst_empty_generator, yard);
    karst_sim_desc desc = karst_sim_defaults();
    desc.cap = 64;
    assert_ok(karst_world_simulate(world, &desc));
    karst_box huge = box_of(0, 0, 0, 32, 32, 33);
    put(world, huge, KARST_ROCK);
    put(world, box_of(-16, 0, 0, 4, 4, 4), KARST_ORE);
    karst_report *report = make_report();
    assert_ok(karst_world_tick(world, 1000000, true, report));
    assert_true(karst_world_is_at_rest(world) && is_all(world, huge, KARST_ROCK));
    assert_int_equal(
        karst_report_removed(report, KARST_ORE) - karst_report_added(report, KARST_ORE), 64);
    karst_fall_event event = {0};
    while (poll(world, &event, 1) != 0) {
        assert_int_equal(event.fall, 1);
    }
    assert_int_equal(event.phase, KARST_FALL_LOST);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(a_fall_that_is_dug_away_in_mid_air_is_reported_lost) {
    karst_world *world = make_yard(karst_sim_defaults());
    put(world, box_of(0, 80, 0, 8, 8, 8), KARST_ROCK);
    tick(world, 10);
    put(world, box_of(0, 40, 0, 8, 48, 8), KARST_AIR);
    come_to_rest(world);
    karst_fall_event events[16];
    size_t count = poll(world, events, COUNT_OF(events));
    assert_true(events[count - 1].phase == KARST_FALL_LOST && events[count - 1].voxels == 0);
    karst_world_destroy(world);
}

TEST(a_detached_region_comes_out_as_it_was) {
    for (int smooth = 0; smooth < 2; smooth++) {
        karst_sim_desc desc = karst_sim_defaults();
        desc.detaches = true;
        karst_world *world =
            lay_yard(make_world_of(&karst_empty_generator, yard, NULL, smooth), desc);
        uint64_t bare = karst_world_hash(world);
        karst_box block = box_of(-5, 55, -3, 13, 14, 9);
        put(world, block, KARST_ROCK);
        put(world, box_of(-5, 55, -3, 2, 2, 2), KARST_ORE);
        come_to_rest(world);
        assert_int_equal(count_in(world, block).of[KARST_AIR], box_volume(block));
        assert_true(smooth || karst_world_hash(world) == bare);
        karst_fall_event events[2];
        assert_int_equal(poll(world, events, 2), 1);
        assert_memory_equal(&events[0].bounds, &block, sizeof block);
        karst_box local = box_from(block, block.min);
        FOR_EACH_IN_BOX (at, local) {
            assert_int_equal(karst_prefab_get(events[0].prefab, at),
                             at.x < 2 && at.y < 2 && at.z < 2 ? KARST_ORE : KARST_ROCK);
        }
        karst_prefab_release(events[0].prefab);
        karst_world_destroy(world);
    }
}

// Water fills a tank to its lid, so that it has nowhere to flow.
static void assert_ball_keeps_its_distances(bool is_wet) {
    karst_world *worlds[2];
    for (size_t i = 0; i < 2; i++) {
        worlds[i] = lay_yard(make_smooth_world(&karst_empty_generator, yard), karst_sim_defaults());
        karst_box tank = box_of(-24, 0, -24, 56, 120, 56);
        put(worlds[i], box_grow(tank, 8), KARST_ORE);
        put(worlds[i], tank, KARST_AIR);
        put(worlds[i], tank, is_wet ? KARST_WATER : KARST_AIR);
        come_to_rest(worlds[i]);
    }
    karst_op ball = karst_carve_sphere(karst_voxel_centre(3, 100, 5), 11 * 256 + 100);
    must_apply(worlds[0], karst_with_mode(ball, KARST_FILL, KARST_ROCK));
    tick(worlds[0], 30);
    for (karst_fall_event event; poll(worlds[0], &event, 1) != 0;) {
        ball.a.y -= (karst_fixed)event.drop * KARST_FIXED_ONE;
    }
    assert_true(ball.a.y < KARST_VOXELS(70));
    must_apply(worlds[1], karst_with_mode(ball, KARST_FILL, KARST_ROCK));
    karst_box box = box_of(-16, 8, -16, 40, 108, 40);
    int8_t *fallen = read_distances(worlds[0], box);
    int8_t *placed = read_distances(worlds[1], box);
    for (size_t i = 0; i < box_volume(box); i++) {
        assert_true(fallen[i] == placed[i] || MIN(abs(fallen[i]), abs(placed[i])) > 48);
    }
    free(fallen);
    free(placed);
    karst_world_destroy(worlds[0]);
    karst_world_destroy(worlds[1]);
}

TEST(a_smooth_ball_keeps_its_distances_and_leaves_none_behind) {
    assert_ball_keeps_its_distances(false);
    assert_ball_keeps_its_distances(true);
}

TEST(a_demolition_rounds_its_rubble_over_the_region) {
    karst_world *world = make_yard(karst_sim_defaults());
    karst_box site = box_of(0, -2, 0, 31, 20, 33);
    put(world, box_of(0, 9, 0, 31, 1, 33), KARST_ROCK);
    put(world, box_of(0, 12, 0, 7, 1, 3), KARST_ORE);
    assert_ok(karst_world_demolish(world, site, KARST_FIXED_ONE / 4, NULL));
    census pile = count_in(world, box_of(0, 0, 0, 31, 2, 33));
    assert_int_equal(pile.of[KARST_ROCK], 256); // A quarter of 1023, and of 21.
    assert_int_equal(pile.of[KARST_ORE], 5);
    assert_true(is_all(world, box_of(0, 2, 0, 31, 16, 33), KARST_AIR));
    assert_true(is_all(world, box_of(0, -2, 0, 31, 2, 33), KARST_BEDROCK));
    assert_fails(karst_world_demolish(world, site, -1, NULL), KARST_ERROR_ARGUMENT, "share");
    assert_fails(karst_world_demolish(world, box_of(0, 0, 0, 257, 1, 1), 0, NULL),
                 KARST_ERROR_LIMIT, "256");
    assert_fails(karst_world_demolish(world, box_of(0, 0, 0, 200, 1, 1), 0, NULL),
                 KARST_ERROR_NOT_LOADED, "");
    karst_world_destroy(world);
}

// With cubes, the distances on both sides of a face would be at the limit.
static void assert_rounded(karst_world *world, karst_box box) {
    karst_material *voxels = read_voxels(world, box);
    int8_t *distances = read_distances(world, box);
    size_t faces = 0;
    for (size_t i = 1; i < box_volume(box); i++) {
        if (voxels[i] == KARST_ROCK && voxels[i - 1] == KARST_AIR) {
            assert_in_range(distances[i - 1] - distances[i], 1, 3 * KARST_DISTANCE_ONE / 2);
            faces++;
        }
    }
    assert_true(faces > 10);
    free(voxels);
    free(distances);
}

TEST(rubble_is_rounded_in_a_smooth_world) {
    karst_world *world =
        lay_yard(make_smooth_world(&karst_empty_generator, yard), karst_sim_defaults());
    put(world, box_of(11, 0, 11, 2, 32, 2), KARST_ROCK);
    put(world, box_of(0, 32, 0, 24, 8, 24), KARST_ORE);
    come_to_rest(world);
    assert_rounded(world, box_of(0, 8, 0, 24, 8, 24));
    put(world, box_of(60, 0, 0, 12, 30, 12), KARST_ROCK);
    assert_ok(
        karst_world_demolish(world, box_of(50, 0, -10, 32, 40, 32), KARST_FIXED_ONE / 4, NULL));
    assert_rounded(world, box_of(50, 0, -10, 32, 40, 32));
    assert_replays(world);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_one_voxel_thick_drops_the_roof_at_all_eight_alignments),
        cmocka_unit_test(a_slab_on_a_sliver_falls_and_the_rubble_is_what_it_crushed),
        cmocka_unit_test(strong_indestructible_and_marked_slivers_bear_load),
        cmocka_unit_test(a_cantilever_breaks_at_the_length_that_its_strength_predicts),
        cmocka_unit_test(the_stress_along_a_beam_follows_the_formula),
        cmocka_unit_test(
            a_prop_or_a_second_wall_holds_a_beam_and_a_thin_neck_does_not_hold_a_boulder),
        cmocka_unit_test(a_generated_island_stays_until_it_is_touched),
        cmocka_unit_test(a_region_past_the_cap_stays_and_one_that_meets_nothing_is_lost),
        cmocka_unit_test(a_fall_that_is_dug_away_in_mid_air_is_reported_lost),
        cmocka_unit_test(a_detached_region_comes_out_as_it_was),
        cmocka_unit_test(a_smooth_ball_keeps_its_distances_and_leaves_none_behind),
        cmocka_unit_test(a_demolition_rounds_its_rubble_over_the_region),
        cmocka_unit_test(rubble_is_rounded_in_a_smooth_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
