// Characters in trouble: filled in, over unloaded ground, among edits, or malformed.
#include "yard.h"

#include "base/thread.h"
#include "support/allocator.h"

TEST(a_character_that_is_filled_in_is_lifted_onto_the_fill) {
    const int32_t depths[] = {1, 5, 6, 18, 40};
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        for (int32_t speed = 0; speed <= FULL; speed += FULL) {
            yard place = yard_open(0.1F);
            yard_run(&place, karst_walk(speed, 0, false), 10);
            yard_block(&place, -40, 40, 0, depths[i]);
            yard_run(&place, karst_walk(speed, 0, false), 1);
            assert_int_equal(place.character.position.y, V(depths[i]));
            yard_wait(&place, 1);
            assert_int_equal(place.character.flags, KARST_CHARACTER_GROUNDED);
            yard_close(&place);
        }
    }
}

TEST(a_wall_that_clips_a_character_moves_it_aside) {
    yard place = yard_open(0.1F);
    yard_block(&place, 2, 10, 0, 30);
    yard_wait(&place, 1);
    assert_int_equal(place.character.flags, KARST_CHARACTER_LIFTED);
    assert_at(place, V(-1.5), 0, 0);
    yard_close(&place);
}

TEST(a_character_with_no_way_out_waits_until_it_is_dug_free) {
    yard place = yard_open(0.1F);
    yard_block(&place, -40, 40, 0, 41);
    yard_run(&place, karst_walk(FULL, FULL, true), 30);
    assert_int_equal(place.flags, KARST_CHARACTER_BURIED);
    assert_at(place, 0, 0, 0);
    must_apply(place.world, op_on_box((karst_box){{-3, 0, -3}, {3, 18, 3}}, KARST_CARVE, 0));
    yard_wait(&place, 1);
    assert_int_equal(place.character.flags, KARST_CHARACTER_GROUNDED);
    yard_close(&place);
}

TEST(a_fall_pauses_over_unloaded_ground_and_then_goes_on_as_it_would_have) {
    yard place = yard_open(0.1F);
    const karst_box ground = {{-128, 0, -128}, {128, 64, 128}};
    yard_put(&place, (karst_point){0, V(100), 0});
    yard_wait(&place, 45);
    const karst_character expected = place.character;
    yard_put(&place, (karst_point){0, V(100), 0});
    assert_ok(karst_world_unload(place.world, ground));
    int moved = 0;
    for (int tick = 0; tick < 100; tick++) {
        yard_wait(&place, 1);
        moved += place.character.flags != KARST_CHARACTER_HELD;
    }
    assert_between(place.character.position.y, V(64), V(72));
    assert_ok(karst_world_load(place.world, ground, NULL));
    yard_wait(&place, 45 - moved);
    assert_memory_equal(&place.character, &expected, sizeof expected);
    yard_close(&place);
}

TEST(a_character_stops_at_the_edge_of_what_is_loaded_and_can_turn_back) {
    yard place = yard_open(0.1F);
    yard_run(&place, karst_walk(FULL, 0, false), 300);
    assert_int_equal(place.character.flags, KARST_CHARACTER_GROUNDED | KARST_CHARACTER_HELD);
    assert_between(place.character.position.x, V(124), V(125));
    yard_run(&place, karst_walk(-FULL, 0, false), 60);
    assert_true(place.character.position.x < V(100));
    yard_close(&place);
}

TEST(a_fall_out_of_a_bounded_world_ends_at_the_coordinate_limit) {
    yard place = {.world = make_world(&karst_level_generator, box_cube(int3_splat(0), 1)),
                  .desc = karst_controller_defaults(0.1F)};
    assert_ok(karst_controller_create(place.world, &place.desc, &place.controller));
    const karst_fixed bottom = V(-KARST_COORDINATE_LIMIT);
    yard_put(&place, (karst_point){0, bottom + V(5000), 0});
    yard_wait(&place, 800);
    assert_int_equal(place.character.flags, KARST_CHARACTER_HELD);
    assert_int_equal(place.character.velocity.y, -place.desc.fall_speed);
    assert_between(place.character.position.y, bottom, bottom + V(10));
    yard_close(&place);
}

static karst_character_input to_and_fro(int tick) {
    return karst_walk(tick / 20 % 2 ? FULL : -FULL, 0, false);
}

static void pace_alone(void *context) {
    yard *place = context;
    for (int tick = 0; tick < 20000; tick++) {
        karst_character_input input = to_and_fro(tick);
        karst_controller_step(place->controller, &place->character, &input);
        place->flags |= place->character.flags;
    }
}

static void pace_in_a_crowd(void *context) {
    yard *place = context;
    karst_crowd *crowd;
    karst_crowd_create(place->controller, 1, &crowd);
    for (int tick = 0; tick < 20000; tick++) {
        karst_character_input input = to_and_fro(tick);
        karst_crowd_step(crowd, 1, &place->character, sizeof place->character, &input,
                         sizeof input);
        place->flags |= place->character.flags;
    }
    karst_crowd_destroy(crowd);
}

TEST(threads_share_a_controller_and_see_no_half_of_an_edit) {
    yard place = yard_open(0.1F);
    yard_wait(&place, 1);
    yard copies[2] = {place, place};
    karst_thread threads[2];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_ok(
            karst_thread_start(&threads[i], i == 0 ? pace_alone : pace_in_a_crowd, &copies[i]));
    }
    for (int i = 0; i < 300; i++) {
        karst_box floor = {{-30, -1, -8}, {30, 0, 8}};
        must_apply(place.world, op_on_box(floor, KARST_PAINT, i % 2 ? KARST_ROCK : KARST_ORE));
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        karst_thread_join(&threads[i]);
        assert_int_equal(copies[i].flags, KARST_CHARACTER_GROUNDED);
    }
    assert_memory_equal(&copies[0].character, &copies[1].character, sizeof(karst_character));
    yard_close(&place);
}

#define assert_desc_fails(field, value, result)                                                    \
    desc = karst_controller_defaults(0.1F);                                                        \
    desc.field = (value);                                                                          \
    assert_fails(karst_controller_create(world, &desc, &controller), result, #field)

TEST(bad_controllers_are_refused_by_name) {
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_world *world = make_world_with(&karst_empty_generator, around_zero(1), &hooks);
    karst_controller *controller;
    karst_controller_desc desc;
    assert_desc_fails(size, 0, KARST_ERROR_ARGUMENT);
    assert_desc_fails(tick_rate, 0, KARST_ERROR_LIMIT);
    assert_desc_fails(radius, V(KARST_MAX_CHARACTER_RADIUS) + 1, KARST_ERROR_LIMIT);
    assert_desc_fails(step_height, V(18), KARST_ERROR_ARGUMENT);
    assert_desc_fails(gravity, -1, KARST_ERROR_ARGUMENT);
    assert_desc_fails(speed, INT64_MAX, KARST_ERROR_LIMIT);
    desc = karst_controller_defaults(0);
    assert_fails(karst_controller_create(world, &desc, &controller), KARST_ERROR_LIMIT, "radius");
    desc = karst_controller_defaults(0.1F);
    test_allocator_fail_at(&allocator, 1);
    assert_fails(karst_controller_create(world, &desc, &controller), KARST_ERROR_MEMORY, "memory");
    assert_null(controller);
    karst_world_destroy(world);
}

// A character may come from a file or a packet, and a description may be at its limits.
TEST(any_bytes_of_a_character_are_refused_unchanged_or_stepped_within_the_limits) {
    yard place = yard_open(0.1F);
    uint64_t random = 1;
    for (int i = 0; i < 30; i++) {
        must_apply(place.world, random_op(&random, around_zero(60), 6));
    }
    int refused = 0;
    for (int i = 0; i < 3000; i++) {
        karst_controller_desc desc = place.desc;
        desc.radius = i % 3 == 0 ? V(KARST_MAX_CHARACTER_RADIUS) : random_between(&random, 16, 999);
        desc.speed = i % 5 == 0 ? V(KARST_MAX_SPEED) : desc.speed;
        desc.tick_rate = (uint32_t)random_between(&random, 10, 1000);
        karst_controller *controller;
        assert_ok(karst_controller_create(place.world, &desc, &controller));
        karst_character character = karst_character_at(random_point(&random, around_zero(40)));
        character.velocity = random_point(&random, around_zero(KARST_MAX_SPEED));
        size_t byte = (size_t)random_between(&random, 0, sizeof character - 1);
        ((uint8_t *)&character)[byte] ^= (uint8_t)random_between(&random, 1, 255);
        const karst_character before = character;
        karst_character_input input = karst_walk(16 * FULL, -16 * FULL, true);
        if (karst_controller_step(controller, &character, &input) == KARST_OK) {
            assert_ok(karst_controller_step(controller, &character, &input));
        } else {
            assert_memory_equal(&character, &before, sizeof before);
            refused++;
        }
        karst_controller_destroy(controller);
    }
    assert_in_range(refused, 1000, 2500);
    karst_character_input input = karst_walk(INT32_MIN, 0, false);
    assert_fails(karst_controller_step(place.controller, &place.character, &input),
                 KARST_ERROR_LIMIT, "16 times");
    yard_close(&place);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_character_that_is_filled_in_is_lifted_onto_the_fill),
        cmocka_unit_test(a_wall_that_clips_a_character_moves_it_aside),
        cmocka_unit_test(a_character_with_no_way_out_waits_until_it_is_dug_free),
        cmocka_unit_test(a_fall_pauses_over_unloaded_ground_and_then_goes_on_as_it_would_have),
        cmocka_unit_test(a_character_stops_at_the_edge_of_what_is_loaded_and_can_turn_back),
        cmocka_unit_test(a_fall_out_of_a_bounded_world_ends_at_the_coordinate_limit),
        cmocka_unit_test(threads_share_a_controller_and_see_no_half_of_an_edit),
        cmocka_unit_test(bad_controllers_are_refused_by_name),
        cmocka_unit_test(
            any_bytes_of_a_character_are_refused_unchanged_or_stepped_within_the_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
