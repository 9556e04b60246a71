// Events become the commands that a player means, however they fall between frames.
#include "sandbox/controls.h"
#include "support/test.h"

static void click(controls *input, bool is_down) {
    controls_handle(input,
                    &(SDL_Event){.button = {is_down ? SDL_MOUSEBUTTONDOWN : SDL_MOUSEBUTTONUP,
                                            .button = SDL_BUTTON_LEFT, .state = is_down}});
}

static void tap(controls *input, SDL_Scancode key) {
    controls_handle(input, &(SDL_Event){.key = {SDL_KEYDOWN, .state = 1, .keysym.scancode = key}});
    controls_handle(input, &(SDL_Event){.key = {SDL_KEYUP, .state = 0, .keysym.scancode = key}});
}

static void move_mouse(controls *input, int32_t counts) {
    controls_handle(input, &(SDL_Event){.motion = {SDL_MOUSEMOTION, .xrel = counts}});
}

static void move_axis(controls *input, SDL_GameControllerAxis axis, double share) {
    controls_handle(input, &(SDL_Event){.caxis = {SDL_CONTROLLERAXISMOTION, .axis = (Uint8)axis,
                                                  .value = (Sint16)(share * 32767)}});
}

// Gives the steps by which the brush grows.
static int turn_wheel(controls *input, float amount, int times) {
    for (int i = 0; i < times; i++) {
        controls_handle(input, &(SDL_Event){.wheel = {SDL_MOUSEWHEEL, .preciseY = amount}});
    }
    int steps = 0;
    for (int tick = 0; tick < 100; tick++) {
        uint8_t what = controls_next(input, 1).action;
        steps += (what == ACTION_GROW) - (what == ACTION_SHRINK);
    }
    return steps;
}

TEST(fractional_wheel_steps_add_up) {
    controls input = {0};
    assert_int_equal(turn_wheel(&input, 0.125F, 7), 0);
    assert_int_equal(turn_wheel(&input, 0.125F, 1), 1);
    assert_int_equal(turn_wheel(&input, -0.75F, 4), -3);
    assert_int_equal(turn_wheel(&input, 2.5F, 2), 5);
}

TEST(all_that_happens_in_one_slow_frame_is_played_in_order) {
    controls input = {.has_pointer = true};
    move_mouse(&input, 375); // An eighth of a turn.
    click(&input, true);
    move_mouse(&input, -375);
    click(&input, false);
    tap(&input, KEY(Z));
    tap(&input, KEY(Z));

    const command expected[] = {
        {.turn = FULL_TURN / 8, .tool = TOOL_DIG},
        {.turn = -FULL_TURN / 8, .tool = TOOL_DIG},
        {0},
        {.action = ACTION_UNDO},
        {.action = ACTION_UNDO},
        {0},
    };
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        command got = controls_next(&input, 1);
        assert_true(abs(got.turn - expected[i].turn) <= 1);
        assert_int_equal(got.tool, expected[i].tool);
        assert_int_equal(got.action, expected[i].action);
    }
}

TEST(a_flood_of_presses_leaves_no_key_stuck) {
    controls input = {0};
    tap(&input, KEY(B));
    for (int i = 0; i < QUEUED_PRESSES; i++) {
        tap(&input, KEY(W));
    }
    for (int i = 0; i < QUEUED_PRESSES - 1; i++) {
        controls_next(&input, 1);
    }
    assert_int_equal(controls_next(&input, 1).forward, FULL_PUSH); // Its release was dropped.
    assert_int_equal(controls_next(&input, 1).forward, 0);
}

TEST(the_click_that_captures_the_mouse_does_not_dig) {
    controls input = {0};
    click(&input, true);
    move_mouse(&input, 100);
    command got = controls_next(&input, 1);
    assert_int_equal(got.tool, TOOL_NONE);
    assert_int_equal(got.turn, 0);
}

TEST(a_stick_rises_smoothly_from_a_round_dead_zone) {
    controls input = {0};
    move_axis(&input, SDL_CONTROLLER_AXIS_LEFTX, 0.17);
    move_axis(&input, SDL_CONTROLLER_AXIS_LEFTY, -0.17);
    command resting = controls_next(&input, 1);
    assert_int_equal(resting.right | resting.forward, 0);

    move_axis(&input, SDL_CONTROLLER_AXIS_LEFTX, 0);
    int last = 0;
    for (int percent = 0; percent <= 100; percent++) {
        move_axis(&input, SDL_CONTROLLER_AXIS_LEFTY, -percent / 100.0);
        int push = (int)controls_next(&input, 1).forward;
        assert_in_range(push - last, 0, 2);
        last = push;
    }
    assert_int_equal(last, FULL_PUSH);
}

TEST(a_trembling_trigger_stays_down) {
    controls input = {0};
    for (int i = 0; i < 10; i++) {
        move_axis(&input, SDL_CONTROLLER_AXIS_TRIGGERRIGHT, i % 2 == 0 ? 0.45 : 0.3);
        assert_int_equal(controls_next(&input, 1).tool, TOOL_DIG);
    }
    move_axis(&input, SDL_CONTROLLER_AXIS_TRIGGERRIGHT, 0.2);
    assert_int_equal(controls_next(&input, 1).tool, TOOL_NONE);
}

TEST(no_button_is_bound_twice) {
    for (const binding *row = bindings; row < bindings + binding_count; row++) {
        for (size_t i = 0; i < 4 && row->buttons[i] != 0; i++) {
            assert_ptr_equal(find_binding(row->buttons[i]), row);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fractional_wheel_steps_add_up),
        cmocka_unit_test(all_that_happens_in_one_slow_frame_is_played_in_order),
        cmocka_unit_test(a_flood_of_presses_leaves_no_key_stuck),
        cmocka_unit_test(the_click_that_captures_the_mouse_does_not_dig),
        cmocka_unit_test(a_stick_rises_smoothly_from_a_round_dead_zone),
        cmocka_unit_test(a_trembling_trigger_stays_down),
        cmocka_unit_test(no_button_is_bound_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
