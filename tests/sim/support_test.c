// Support under random digs and fills, against a plain flood of voxels from scratch.
#include "sim/yard.h"

enum { SIDE = 48, VOXELS = SIDE * SIDE * SIDE, STEPS = 40000, INTERVAL = 500 };

// The bottom layer is bedrock. Nothing is built near the sides, so all that falls stays inside.
static const karst_box site = {{-24, -1, -24}, {24, 47, 24}};

typedef struct plain {
    karst_material voxels[VOXELS];
    bool seen[VOXELS], bears[VOXELS], is_held[VOXELS];
    karst_int3 queue[VOXELS];
} plain;

static const karst_int3 steps[] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                   {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};

static bool is_matter(const plain *flood, karst_int3 at) {
    return box_holds(site, at) && flood->voxels[box_index(site, at)] != KARST_AIR &&
           flood->voxels[box_index(site, at)] != KARST_WATER;
}

static void judge_piece(plain *flood, karst_int3 start) {
    size_t count = 1, strong = 0, fixed = 0;
    flood->queue[0] = start;
    flood->seen[box_index(site, start)] = true;
    for (size_t next = 0; next < count; next++) {
        karst_material material = flood->voxels[box_index(site, flood->queue[next])];
        strong += material == KARST_CRYSTAL;
        fixed += material == KARST_BEDROCK;
        for (size_t i = 0; i < COUNT_OF(steps); i++) {
            karst_int3 at = int3_add(flood->queue[next], steps[i]);
            if (is_matter(flood, at) && !flood->seen[box_index(site, at)] &&
                int3_equal(int3_shift_down(at, 3), int3_shift_down(start, 3))) {
                flood->seen[box_index(site, at)] = true;
                flood->queue[count++] = at;
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        flood->bears[box_index(site, flood->queue[i])] = count >= 64 || strong != 0 || fixed != 0;
    }
}

// Support never passes from a sliver to what bears load. Gives the number of loose voxels.
static size_t flood_from_scratch(karst_world *world, plain *flood) {
    memset(flood, 0, sizeof *flood);
    assert_ok(karst_world_read(world, site, flood->voxels));
    size_t matter = 0, count = 0;
    FOR_EACH_IN_BOX (at, site) {
        matter += is_matter(flood, at);
        if (is_matter(flood, at) && !flood->seen[box_index(site, at)]) {
            judge_piece(flood, at);
        }
    }
    FOR_EACH_IN_BOX (at, site) {
        if (flood->voxels[box_index(site, at)] == KARST_BEDROCK) {
            flood->is_held[box_index(site, at)] = true;
            flood->queue[count++] = at;
        }
    }
    for (size_t next = 0; next < count; next++) {
        bool bears = flood->bears[box_index(site, flood->queue[next])];
        for (size_t i = 0; i < COUNT_OF(steps); i++) {
            karst_int3 at = int3_add(flood->queue[next], steps[i]);
            if (is_matter(flood, at) && !flood->is_held[box_index(site, at)] &&
                (bears || !flood->bears[box_index(site, at)])) {
                flood->is_held[box_index(site, at)] = true;
                flood->queue[count++] = at;
            }
        }
    }
    return matter - count;
}

static void dig_or_fill(karst_world *world, uint64_t *random) {
    const karst_material fills[] = {KARST_ROCK, KARST_ROCK,    KARST_ROCK, KARST_ORE,
                                    KARST_ORE,  KARST_CRYSTAL, KARST_WATER};
    karst_box inner = {{-17, 0, -17}, {17, 40, 17}};
    karst_op op =
        karst_carve_sphere(random_point(random, inner), random_between(random, 200, 1500));
    karst_material fill = fills[random_next(random) % COUNT_OF(fills)];
    must_apply(world, random_next(random) % 5 < 2 ? karst_with_mode(op, KARST_FILL, fill) : op);
}

// So that water which runs off the floor stays in the yard.
static karst_sim_desc within_yard(void) {
    karst_sim_desc desc = karst_sim_defaults();
    desc.active = &yard;
    desc.active_count = 1;
    return desc;
}

// Things first fall through the water. Then it is taken away, as it would creep on for long.
static void settle_in_balance(karst_world *world) {
    census before = count_in(world, yard);
    tick(world, 8);
    assert_balanced(world, before);
    karst_box chunks = box_coarsen(yard, 6);
    FOR_EACH_IN_BOX (chunk, chunks) {
        karst_box box = box_cube(int3_scale(chunk, 64), 64);
        if (count_in(world, box).of[KARST_WATER] != 0) {
            karst_material *voxels = read_voxels(world, box);
            for (size_t i = 0; i < box_volume(box); i++) {
                voxels[i] = voxels[i] == KARST_WATER ? KARST_AIR : voxels[i];
            }
            assert_ok(karst_world_write(world, box, voxels, NULL));
            free(voxels);
        }
    }
    before = count_in(world, yard);
    come_to_rest(world);
    assert_balanced(world, before);
}

static void assert_same_support(karst_world *world, const plain *flood, uint64_t *random) {
    FOR_EACH_IN_BOX (at, site) {
        bool is_held = flood->is_held[box_index(site, at)];
        if (random_next(random) % (is_matter(flood, at) && !is_held ? 64 : 1024) == 0) {
            bool is_supported;
            assert_ok(karst_world_is_supported(world, at, &is_supported));
            assert_int_equal(is_supported, is_held);
        }
    }
}

// Ticks run between the edits of every other interval, so that edits also meet falls in mid-air.
TEST(support_agrees_with_a_plain_flood_and_nothing_is_left_hanging) {
    karst_world *world = make_yard(within_yard());
    plain *flood = malloc(sizeof *flood);
    assert_non_null(flood);
    uint64_t random = 1;
    size_t loose = 0;
    for (uint32_t step = 1; step <= STEPS; step++) {
        dig_or_fill(world, &random);
        bool is_live = (step - 1) / INTERVAL % 2;
        tick(world, is_live && step % 8 == 0);
        if (step % INTERVAL != 0) {
            continue;
        }
        if (!is_live) {
            loose += flood_from_scratch(world, flood);
            assert_same_support(world, flood, &random);
        }
        settle_in_balance(world);
        assert_int_equal(flood_from_scratch(world, flood), 0);
    }
    assert_true(loose > 10000); // The plain flood does find what hangs.
    free(flood);
    karst_world_destroy(world);
}

TEST(weak_materials_in_a_smooth_world_break_balance_come_to_rest_and_replay) {
    karst_world *world = lay_yard(make_smooth_world(&karst_empty_generator, yard), within_yard());
    karst_material_desc ore = karst_material_defaults();
    assert_ok(karst_world_get_material(world, KARST_ORE, &ore));
    ore.strength = 5;
    assert_ok(karst_world_set_material(world, &ore, NULL));
    uint64_t random = 2, breaks = 0;
    for (uint32_t step = 1; step <= 1000; step++) {
        dig_or_fill(world, &random);
        if (step % 100 == 0) {
            settle_in_balance(world);
        }
        for (karst_fall_event event; karst_world_poll_falls(world, &event, 1, sizeof event) != 0;) {
            breaks += event.phase == KARST_FALL_BROKEN;
        }
    }
    assert_true(breaks > 10);
    assert_replays(world);
    karst_world_destroy(world);
}

TEST(what_touches_inactive_space_is_held_and_nothing_falls_into_it) {
    karst_box active = box_of(0, 64, 0, 1, 1, 1);
    karst_sim_desc desc = karst_sim_defaults();
    desc.active = &active;
    desc.active_count = 1;
    karst_world *world = make_yard(desc);
    karst_box across = box_of(56, 96, 8, 16, 8, 8), outside = box_of(-32, 96, 8, 8, 8, 8);
    put(world, across, KARST_ROCK);
    put(world, outside, KARST_ROCK);
    put(world, box_of(16, 96, 16, 8, 8, 8), KARST_ORE);
    come_to_rest(world);
    assert_true(is_all(world, across, KARST_ROCK) && is_all(world, outside, KARST_ROCK));
    assert_true(is_all(world, box_of(16, 64, 16, 8, 8, 8), KARST_ORE));
    desc.active_count = 0;
    assert_ok(karst_world_simulate(world, &desc));
    come_to_rest(world);
    assert_true(is_all(world, box_move(outside, (karst_int3){0, -96, 0}), KARST_ROCK));
    assert_true(is_all(world, box_move(across, (karst_int3){0, -96, 0}), KARST_ROCK));
    assert_true(is_all(world, box_of(16, 0, 16, 8, 8, 8), KARST_ORE));
    karst_world_destroy(world);
}

// Of whole bricks and of parts. Only its far end reaches the border.
TEST(what_inactive_space_held_falls_once_that_is_active) {
    for (int32_t depth = 4; depth <= 8; depth += 4) {
        karst_box active = box_of(0, 0, 0, 1, 1, 1), beam = box_of(8, 32, 8, 56, depth, 8);
        karst_sim_desc desc = karst_sim_defaults();
        karst_world *world = make_yard(desc);
        put(world, beam, KARST_ROCK);
        put(world, box_of(8, 0, 8, 8, 32, 8), KARST_ROCK);
        come_to_rest(world);
        desc.active = &active;
        desc.active_count = 1;
        assert_ok(karst_world_simulate(world, &desc));
        put(world, box_of(8, 0, 8, 8, 32, 8), KARST_AIR);
        come_to_rest(world);
        assert_true(is_all(world, beam, KARST_ROCK));
        active.max.x = 65;
        assert_ok(karst_world_simulate(world, &desc));
        come_to_rest(world);
        assert_true(is_all(world, box_move(beam, (karst_int3){0, -32, 0}), KARST_ROCK));
        assert_replays(world);
        karst_world_destroy(world);
    }
}

// The block was left hanging before the simulation began, so a check near it would drop it.
TEST(flowing_water_has_no_support_checked) {
    karst_world *world = make_world(&karst_solid_generator, yard);
    karst_box block = box_of(50, 2, 2, 4, 4, 4);
    put(world, box_of(0, 0, 0, 60, 24, 8), KARST_AIR);
    put(world, block, KARST_ORE);
    karst_sim_desc desc = karst_sim_defaults();
    assert_ok(karst_world_simulate(world, &desc));
    put(world, box_of(0, 0, 0, 16, 24, 8), KARST_WATER);
    tick(world, 300);
    assert_true(is_all(world, box_of(50, 0, 2, 4, 2, 4), KARST_WATER));
    assert_true(is_all(world, block, KARST_ORE));
    put(world, box_of(56, 0, 0, 1, 1, 1), KARST_ROCK);
    tick(world, 30);
    assert_true(is_all(world, box_move(block, (karst_int3){0, -2, 0}), KARST_ORE));
    karst_world_destroy(world);
}

TEST(a_room_dug_in_endless_rock_stands_and_a_block_cut_free_in_it_drops) {
    karst_world *world = make_world(&karst_solid_generator, yard);
    karst_sim_desc desc = karst_sim_defaults();
    assert_ok(karst_world_simulate(world, &desc));
    put(world, box_of(-30, 0, -30, 61, 21, 61), KARST_AIR);
    uint64_t dug = karst_world_hash(world);
    come_to_rest(world);
    assert_int_equal(karst_world_hash(world), dug);
    const karst_box cuts[] = {box_of(-13, 21, -13, 1, 24, 26), box_of(12, 21, -13, 1, 24, 26),
                              box_of(-13, 21, -13, 26, 24, 1), box_of(-13, 21, 12, 26, 24, 1),
                              box_of(-13, 45, -13, 26, 1, 26)};
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        assert_true(is_all(world, box_of(-12, 21, -12, 24, 24, 24), KARST_ROCK));
        put(world, cuts[i], KARST_AIR);
        come_to_rest(world);
    }
    assert_true(is_all(world, box_of(-12, 0, -12, 24, 24, 24), KARST_ROCK));
    assert_true(is_all(world, box_of(-12, 24, -12, 24, 21, 24), KARST_AIR));
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(support_agrees_with_a_plain_flood_and_nothing_is_left_hanging),
        cmocka_unit_test(weak_materials_in_a_smooth_world_break_balance_come_to_rest_and_replay),
        cmocka_unit_test(what_touches_inactive_space_is_held_and_nothing_falls_into_it),
        cmocka_unit_test(what_inactive_space_held_falls_once_that_is_active),
        cmocka_unit_test(flowing_water_has_no_support_checked),
        cmocka_unit_test(a_room_dug_in_endless_rock_stands_and_a_block_cut_free_in_it_drops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
