// Ticks as ops: the same on replay and after reopening, undone whole, and whole or not at all.
#include "sim/state.h"
#include "sim/yard.h"
#include "support/allocator.h"

#include <stdio.h>

#define PATH "sim_tick_test.karst"

static const uint64_t course_hashes[2] = {0xE6CFA13F4B7A95DEU, 0xA21DA7C9CD662B84U};

static karst_world *open_file(karst_open_mode mode, bool smooth) {
    karst_world_desc desc = karst_world_defaults();
    desc.workers = 0;
    desc.smooth = smooth;
    karst_world *world;
    assert_ok(karst_world_open(PATH, mode, &desc, &world));
    return world;
}

TEST(the_course_balances_at_every_tick_and_has_a_pinned_hash_also_on_replay) {
    for (int smooth = 0; smooth < 2; smooth++) {
        karst_world *world = lay_yard(open_file(KARST_OPEN_REPLACE, smooth), karst_sim_defaults());
        build_course(world);
        census before = count_in(world, yard);
        while (!karst_world_is_at_rest(world)) {
            tick(world, 1);
            assert_balanced(world, before);
        }
        assert_int_equal(karst_world_hash(world), course_hashes[smooth]);
        assert_replays(world);
        karst_world_destroy(world);
    }
}

// It is closed before the first tick and in mid-fall, and compacted at both times too.
TEST(a_world_that_is_reopened_goes_on_as_if_it_had_not_been) {
    for (int compacts = 0; compacts < 2; compacts++) {
        karst_world *world = lay_yard(open_file(KARST_OPEN_REPLACE, false), karst_sim_defaults());
        build_course(world);
        for (uint32_t round = 0; round < 3; round++) {
            assert_ok(compacts ? karst_world_compact(world) : KARST_OK);
            karst_world_destroy(world);
            world = open_file(KARST_OPEN_EXISTING, false);
            assert_false(karst_world_is_at_rest(world));
            tick(world, 7);
        }
        come_to_rest(world);
        assert_int_equal(karst_world_hash(world), course_hashes[0]);
        assert_replays(world);
        assert_ok(karst_world_flush(world));
        assert_ok(karst_world_check(world, NULL));
        karst_world_destroy(world);
    }
    assert_int_equal(remove(PATH), 0);
}

TEST(undo_takes_an_edit_back_with_the_ticks_after_it) {
    for (uint32_t ticks = 12; ticks < 1000; ticks *= 10) {
        karst_world *world = make_yard(karst_sim_defaults());
        put(world, box_of(0, 0, 0, 16, 60, 16), KARST_ROCK);
        uint64_t whole = karst_world_hash(world);
        put(world, box_of(0, 4, 0, 16, 40, 16), KARST_AIR);
        uint64_t cut = karst_world_hash(world);
        tick(world, ticks);
        assert_int_not_equal(karst_world_hash(world), cut);
        assert_fails(karst_world_revert(world, last_sequence(world), NULL), KARST_ERROR_ARGUMENT,
                     "only undo");
        assert_ok(karst_world_undo(world, NULL));
        come_to_rest(world);
        assert_int_equal(karst_world_hash(world), whole);
        assert_ok(karst_world_redo(world, NULL));
        come_to_rest(world);
        assert_int_equal(count_in(world, box_of(0, 0, 0, 16, 20, 16)).of[KARST_AIR], 0);
        assert_replays(world);
        karst_world_destroy(world);
    }
}

TEST(idle_ticks_and_unchanged_settings_are_not_logged) {
    karst_sim_desc desc = karst_sim_defaults();
    karst_world *world = make_yard(desc);
    come_to_rest(world);
    uint64_t last = last_sequence(world);
    tick(world, UINT32_MAX);
    assert_ok(karst_world_simulate(world, &desc));
    assert_int_equal(last_sequence(world), last);
    karst_world_destroy(world);
}

TEST(saved_settings_can_be_read_and_changed_in_part) {
    karst_world *world = open_file(KARST_OPEN_REPLACE, false);
    karst_sim_desc desc = {.size = sizeof desc};
    assert_ok(karst_world_get_simulation(world, &desc));
    assert_true(desc.gravity == 28 && desc.reaction_count == 2 && !karst_world_is_simulated(world));
    const karst_box anchor = box_of(1, 2, 3, 4, 5, 6);
    desc.anchors = &anchor;
    desc.anchor_count = 1;
    desc.detaches = true;
    assert_ok(karst_world_simulate(world, &desc));
    karst_world_destroy(world);

    world = open_file(KARST_OPEN_EXISTING, false);
    desc = karst_sim_defaults();
    assert_ok(karst_world_get_simulation(world, &desc));
    uint64_t last = last_sequence(world);
    assert_ok(karst_world_simulate(world, &desc));
    assert_int_equal(last_sequence(world), last);
    desc.gravity = 9;
    assert_ok(karst_world_simulate(world, &desc));
    assert_ok(karst_world_get_simulation(world, &desc));
    assert_true(desc.gravity == 9 && desc.detaches && desc.anchor_count == 1);
    assert_memory_equal(desc.anchors, &anchor, sizeof anchor);
    assert_string_equal(desc.reactions[0].liquid, "lava");
    assert_fails(karst_world_get_simulation(world, NULL), KARST_ERROR_ARGUMENT, "NULL");
    karst_world_destroy(world);
    assert_int_equal(remove(PATH), 0);
}

TEST(a_small_budget_takes_more_ticks_to_the_same_end) {
    uint64_t hashes[2], ops[2];
    for (size_t i = 0; i < 2; i++) {
        karst_sim_desc desc = karst_sim_defaults();
        desc.budget = i == 0 ? desc.budget : 1;
        karst_world *world = make_yard(desc);
        for (int32_t x = 0; x < 80; x += 20) {
            put(world, box_of(x, 20, 0, 8, 8, 8), KARST_ROCK);
        }
        come_to_rest(world);
        hashes[i] = karst_world_hash(world);
        ops[i] = last_sequence(world);
        karst_world_destroy(world);
    }
    assert_int_equal(hashes[0], hashes[1]);
    assert_true(ops[1] > 3 * ops[0]);
}

TEST(a_tick_is_put_off_until_its_chunks_are_loaded) {
    karst_world *world = make_yard(karst_sim_defaults());
    put(world, box_of(8, 70, 8, 8, 8, 8), KARST_ROCK);
    come_to_rest(world);
    put(world, box_of(24, 70, 24, 8, 8, 8), KARST_ORE);
    assert_ok(karst_world_unload(world, box_of(0, 0, 0, 64, 64, 64)));
    assert_fails(karst_world_tick(world, 100, false, NULL), KARST_ERROR_NOT_LOADED, "");
    assert_ok(karst_world_load(world, yard, NULL));
    come_to_rest(world);
    assert_true(is_all(world, box_of(24, 0, 24, 8, 8, 8), KARST_ORE));
    assert_replays(world);
    karst_world_destroy(world);
}

static uint64_t fall_without_memory(bool fails, bool detaches) {
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_sim_desc desc = karst_sim_defaults();
    desc.detaches = detaches;
    desc.gravity = 512;
    karst_world *world = lay_yard(make_world_of(&karst_empty_generator, yard, &hooks, true), desc);
    tick(world, 1);
    put(world, box_of(11, 0, 11, 1, 2, 1), KARST_ORE);
    put(world, box_of(9, 16, 9, 6, 6, 6), KARST_ROCK);
    for (int64_t turn = 1; !karst_world_is_at_rest(world); turn++) {
        uint64_t before = karst_world_hash(world);
        test_allocator_fail_at(&allocator, fails ? turn : INT32_MAX);
        karst_result result = karst_world_tick(world, 1, true, NULL);
        assert_true(test_allocator_disarm(&allocator) || result == KARST_OK);
        assert_true(result == KARST_OK || karst_world_hash(world) == before);
        turn = result == KARST_OK ? 0 : turn;
    }
    uint64_t hash = karst_world_hash(world);
    karst_world_destroy(world);
    assert_int_equal(counter_get(&allocator.bytes), 0);
    return hash;
}

TEST(a_tick_that_runs_out_of_memory_changes_nothing) {
    assert_int_equal(fall_without_memory(true, false), fall_without_memory(false, false));
    assert_int_equal(fall_without_memory(true, true), fall_without_memory(false, true));
}

TEST(bad_settings_and_questions_are_refused) {
    karst_world *world = make_world(&karst_empty_generator, yard);
    assert_fails(karst_world_tick(world, 1, true, NULL), KARST_ERROR_ARGUMENT, "simulate");
    karst_sim_desc desc = karst_sim_defaults();
    karst_box long_box = box_of(0, 0, 0, KARST_MAX_ANCHOR_SIZE + 1, 1, 1);
    desc.anchors = &long_box;
    desc.anchor_count = 1;
    assert_fails(karst_world_simulate(world, &desc), KARST_ERROR_LIMIT, "longer than 512");
    desc.cap = 0;
    assert_fails(karst_world_simulate(world, &desc), KARST_ERROR_LIMIT, "cap");
    assert_false(karst_world_is_simulated(world));
    uint16_t stress;
    bool is_supported;
    assert_fails(karst_world_read_stress(world, box_of(0, 0, 0, 33, 32, 32), &stress),
                 KARST_ERROR_LIMIT, "32768");
    assert_fails(karst_world_is_supported(world, int3_splat(999), &is_supported),
                 KARST_ERROR_NOT_LOADED, "");
    karst_world_destroy(world);
}

TEST(a_state_that_is_cut_short_or_has_other_rules_is_refused) {
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    karst_sim_state state;
    karst_sim_state_init(&state, &heap);
    state.sequence = 1;
    assert_ok(karst_masks_add_member(&state.pending, int3_splat(-9)));
    karst_bytes bytes = {0};
    assert_ok(karst_sim_state_encode(&state, &bytes));
    for (size_t size = 1; size < bytes.count; size++) {
        assert_fails(karst_sim_state_decode(reader_of(bytes.items, size), &state),
                     KARST_ERROR_FORMAT, "malformed");
    }
    assert_ok(karst_sim_state_decode(reader_of(bytes.items, bytes.count), &state));
    assert_true(masks_hold(&state.pending, int3_splat(-9)));
    bytes.items[0]++;
    assert_fails(karst_sim_state_decode(reader_of(bytes.items, bytes.count), &state),
                 KARST_ERROR_UNSUPPORTED, "version 2");
    ARRAY_RELEASE(&heap, &bytes);
    karst_sim_state_release(&state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_course_balances_at_every_tick_and_has_a_pinned_hash_also_on_replay),
        cmocka_unit_test(a_world_that_is_reopened_goes_on_as_if_it_had_not_been),
        cmocka_unit_test(undo_takes_an_edit_back_with_the_ticks_after_it),
        cmocka_unit_test(idle_ticks_and_unchanged_settings_are_not_logged),
        cmocka_unit_test(saved_settings_can_be_read_and_changed_in_part),
        cmocka_unit_test(a_small_budget_takes_more_ticks_to_the_same_end),
        cmocka_unit_test(a_tick_is_put_off_until_its_chunks_are_loaded),
        cmocka_unit_test(a_tick_that_runs_out_of_memory_changes_nothing),
        cmocka_unit_test(bad_settings_and_questions_are_refused),
        cmocka_unit_test(a_state_that_is_cut_short_or_has_other_rules_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
