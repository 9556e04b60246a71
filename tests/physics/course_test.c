// How a character takes ledges, slopes, walls and ceilings. It is 3 voxels in radius and 18 high,
// steps up 5, and walks 45 a second.
#include "yard.h"

#include <math.h>

static karst_character_input heading(double degrees, bool jump) {
    double angle = degrees * acos(-1) / 180;
    return karst_walk((int32_t)lround(FULL * cos(angle)), (int32_t)lround(FULL * sin(angle)), jump);
}

// Ground that rises by `up` for every `across` along x, from x = 0.
static void build_slope(yard *place, int32_t up, int32_t across) {
    for (int32_t x = 0; x < 128; x++) {
        yard_block(place, x, x + 1, 0, MIN((x + 1) * up / across, 100));
    }
}

TEST(a_second_of_walking_covers_exactly_the_speed) {
    const float sizes[] = {0.1F, 1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        yard place = yard_open(sizes[i]);
        yard_run(&place, karst_walk(-FULL, 0, false), 10);
        karst_fixed from = place.character.position.x;
        yard_run(&place, karst_walk(-FULL, 0, false), 60);
        assert_at(place, from - V(4.5 / sizes[i]), 0, 0);
        yard_wait(&place, 7);
        karst_character rested = place.character;
        yard_wait(&place, 100);
        assert_memory_equal(&place.character, &rested, sizeof rested);
        assert_int_equal(place.flags, KARST_CHARACTER_GROUNDED);
        yard_close(&place);
    }
}

TEST(ledges_are_climbed_up_to_the_step_height_and_no_higher) {
    for (int32_t height = 1; height <= 8; height++) {
        yard place = yard_open(0.1F);
        yard_block(&place, 0, 128, 0, height);
        for (int degrees = -80; degrees <= 80; degrees += 20) {
            yard_put(&place, (karst_point){V(-4), 0, degrees});
            yard_run(&place, heading(degrees, false), 60);
            assert_int_equal(place.highest, height <= 5 ? V(height) : 0);
            assert_true(height <= 5 || place.character.position.x == V(-3));
        }
        yard_close(&place);
    }
}

TEST(a_metre_block_is_stepped_on_and_two_are_not_even_jumped) {
    yard place = yard_open(1);
    yard_block(&place, 2, 128, 0, 1);
    yard_block(&place, 5, 128, 1, 3);
    yard_run(&place, heading(0, false), 100);
    assert_at(place, V(5) - V(0.3), V(1), 0);
    yard_run(&place, heading(0, true), 200);
    assert_int_equal(place.character.position.x, V(5) - V(0.3));
    yard_close(&place);
}

TEST(a_jump_rises_as_its_speed_says_and_gains_no_step_in_the_air) {
    for (int32_t height = 12; height <= 13; height++) {
        yard place = yard_open(0.1F);
        yard_block(&place, 5, 128, 0, height);
        yard_run(&place, heading(0, true), 2);
        yard_run(&place, heading(0, false), 60);
        assert_between(place.highest, V(12.55), V(12.65)); // 71² / (2 × 200)
        assert_int_equal(place.character.position.y, height == 12 ? V(12) : 0);
        yard_close(&place);
    }
}

TEST(a_ceiling_ends_a_jump_and_keeps_out_what_is_too_tall) {
    yard place = yard_open(0.1F);
    yard_block(&place, -20, 20, 20, 21);
    yard_block(&place, 20, 30, 18, 19);
    yard_block(&place, 30, 40, 17, 18);
    yard_block(&place, -40, -10, 0, 3);
    yard_run(&place, karst_walk(0, 0, true), 4);
    assert_int_equal(place.highest, V(2));
    assert_true(place.flags & KARST_CHARACTER_AT_CEILING && place.character.velocity.y <= 0);
    yard_run(&place, heading(0, false), 90);
    assert_at(place, V(27), 0, 0);
    yard_run(&place, heading(180, false), 90); // The ledge is low, but has no room over it.
    assert_at(place, V(-7), 0, 0);
    yard_close(&place);
}

TEST(slopes_are_walked_up_and_down_at_full_speed_without_leaving_the_ground) {
    const int32_t slopes[][2] = {{1, 7}, {1, 2}, {1, 1}, {4, 3}};
    for (size_t i = 0; i < COUNT_OF(slopes); i++) {
        yard place = yard_open(0.1F);
        build_slope(&place, slopes[i][0], slopes[i][1]);
        yard_put(&place, (karst_point){V(-10), 0, 0});
        yard_run(&place, heading(20, false), 90);
        assert_true(place.character.position.x > V(50));
        yard_run(&place, heading(200, false), 110);
        assert_int_equal(place.character.position.y, 0);
        assert_int_equal(place.flags, KARST_CHARACTER_GROUNDED);
        yard_close(&place);
    }
}

TEST(steep_slopes_are_not_climbed_by_stepping_slanting_or_jumping) {
    for (int32_t up = 2; up <= 9; up++) {
        yard place = yard_open(0.1F);
        build_slope(&place, up, 1);
        for (int degrees = 0; degrees <= 75; degrees += 15) {
            for (int jump = 0; jump < 2; jump++) {
                yard_put(&place, (karst_point){V(-10), 0, V(-120)});
                yard_run(&place, heading(degrees, jump), 300);
                assert_true(place.highest <= V(jump ? 5 + 13 : 5));
            }
        }
        yard_put(&place, (karst_point){V(5), V(90), 0});
        yard_wait(&place, 400);
        assert_true(place.flags & KARST_CHARACTER_SLIPPING && place.character.position.y <= V(5));
        yard_close(&place);
    }
}

TEST(the_edge_of_a_cliff_holds_a_character_and_a_crack_does_not_stop_it) {
    yard place = yard_open(0.1F);
    yard_block(&place, -60, 0, 0, 30);
    yard_put(&place, (karst_point){V(3) - 1, V(30), 0});
    yard_wait(&place, 60);
    assert_at(place, V(3) - 1, V(30), 0);
    yard_block(&place, 4, 60, 0, 32);
    yard_put(&place, (karst_point){V(-20), V(30), 0});
    yard_run(&place, heading(0, false), 60);
    assert_int_equal(place.character.position.y, V(32));
    assert_int_equal(place.flags, KARST_CHARACTER_GROUNDED);
    yard_close(&place);
}

// The wall runs through the origin, at `degrees` from x towards z, and fills the side of higher z.
static void slide_along_wall(int degrees) {
    yard place = yard_open(0.1F);
    karst_character_input along = heading(degrees, false);
    for (int32_t x = -128; x < 128; x++) {
        yard_fill(&place, (karst_box){{x, 0, (int32_t)lround((x + 0.5) * along.z / along.x)},
                                      {x + 1, 30, 128}});
    }
    for (int side = -1; side <= 1; side += 2) {
        for (int angle = 15; angle <= 60; angle += 15) {
            karst_character_input input = heading(degrees + 90 + side * (angle - 90), false);
            double expected = side * 192.0 * heading(angle, false).x / FULL;
            yard_put(&place, (karst_point){0, 0, V(-6)});
            yard_run(&place, input, 20);
            double total = 0;
            for (int tick = 0; tick < 100; tick++) {
                karst_point from = place.character.position;
                yard_run(&place, input, 1);
                karst_point to = place.character.position;
                double made =
                    (double)((to.x - from.x) * along.x + (to.z - from.z) * along.z) / FULL;
                assert_true(made / expected > 0.3);
                total += made / expected;
            }
            assert_between(lround(total), 80, 115);
        }
    }
    yard_close(&place);
}

TEST(a_wall_at_any_slant_is_slid_along_as_if_it_were_smooth) {
    const int slants[] = {0, 4, 10, 18, 27, 35, 45};
    for (size_t i = 0; i < COUNT_OF(slants); i++) {
        slide_along_wall(slants[i]);
    }
}

TEST(a_doorway_is_entered_when_aimed_at_roughly) {
    yard place = yard_open(0.1F);
    yard_fill(&place, (karst_box){{10, 0, -60}, {12, 30, -4}});
    yard_fill(&place, (karst_box){{10, 0, 3}, {12, 30, 60}});
    for (karst_fixed z = V(-3); z <= V(2); z += 32) {
        yard_put(&place, (karst_point){0, 0, z});
        yard_run(&place, heading(0, false), 60);
        assert_true(place.character.position.x > V(20));
    }
    yard_close(&place);
}

TEST(no_wall_floor_or_ceiling_is_passed_through_at_any_speed) {
    yard place = yard_open(0.1F);
    yard_block(&place, 20, 21, 0, 40);
    yard_block(&place, -128, 128, 40, 41);
    for (karst_fixed speed = V(KARST_MAX_SPEED); speed > V(200); speed -= speed / 7) {
        for (int up = -1; up <= 1; up++) {
            yard_put(&place, (karst_point){0, V(10), 0});
            place.character.velocity = (karst_point){speed, up * speed, speed / 9};
            yard_wait(&place, 10);
            assert_int_equal(place.character.position.x, V(17));
            assert_int_equal(place.character.velocity.x, 0);
            assert_true(place.character.position.y >= 0 && place.highest <= V(22));
        }
    }
    yard_close(&place);
}

TEST(the_view_glides_over_a_step) {
    yard place = yard_open(0.1F);
    yard_block(&place, 10, 128, 0, 4);
    karst_fixed view = 0;
    for (int tick = 0; tick < 60; tick++) {
        yard_run(&place, heading(0, false), 1);
        karst_fixed next = place.character.position.y + place.character.view_offset;
        assert_between(next - view, 0, V(1));
        view = next;
    }
    assert_int_equal(view, V(4));
    yard_close(&place);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_of_walking_covers_exactly_the_speed),
        cmocka_unit_test(ledges_are_climbed_up_to_the_step_height_and_no_higher),
        cmocka_unit_test(a_metre_block_is_stepped_on_and_two_are_not_even_jumped),
        cmocka_unit_test(a_jump_rises_as_its_speed_says_and_gains_no_step_in_the_air),
        cmocka_unit_test(a_ceiling_ends_a_jump_and_keeps_out_what_is_too_tall),
        cmocka_unit_test(slopes_are_walked_up_and_down_at_full_speed_without_leaving_the_ground),
        cmocka_unit_test(steep_slopes_are_not_climbed_by_stepping_slanting_or_jumping),
        cmocka_unit_test(the_edge_of_a_cliff_holds_a_character_and_a_crack_does_not_stop_it),
        cmocka_unit_test(a_wall_at_any_slant_is_slid_along_as_if_it_were_smooth),
        cmocka_unit_test(a_doorway_is_entered_when_aimed_at_roughly),
        cmocka_unit_test(no_wall_floor_or_ceiling_is_passed_through_at_any_speed),
        cmocka_unit_test(the_view_glides_over_a_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
