// The light's history: what it keeps, and how soon it lets go.
#include "render/radiance.h"

#include <float.h>

enum { SETTLED = 32, SOON = 4 };

static const karst_box lamp = {{20, 8, 10}, {24, 12, 14}};
static const karst_box wall = {{12, -16, -32}, {13, 16, 32}};

static karst_world *make_hall(void) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    put_box(world, (karst_box){{-32, -16, -32}, {32, 16, 32}}, KARST_AIR);
    return world;
}

// It sees neither the lamp nor the wall.
static karst_frame_desc hall_frame(void) {
    return lit_frame(karst_voxel_centre(0, 0, 10), -60, -15);
}

// The share of the old picture that is left: 1 if nothing has changed, and 0 if all has.
static double ghost(const radiance *image, const radiance *old, const radiance *settled) {
    double left = 0, whole = 0;
    for (size_t i = 0; i < LIT_PIXELS; i++) {
        double change = green_at(old, i) - green_at(settled, i);
        left += (green_at(image, i) - green_at(settled, i)) * change;
        whole += change * change;
    }
    return fabs(left / whole);
}

// `old` is the last picture, and the change has been made.
static radiance assert_forgets(karst_renderer *renderer, karst_frame_desc frame,
                               const radiance *old) {
    radiance soon = continue_for(renderer, frame, SOON);
    radiance settled = expose_for(renderer, frame, SETTLED);
    assert_within(ghost(old, old, &settled), 1, 1e-6);
    print_message("ghost %.3f\n", ghost(&soon, old, &settled));
    assert_below(ghost(&soon, old, &settled), 0.05);
    return settled;
}

TEST(no_ghost_is_left_of_a_wall_or_of_a_glowing_block) {
    karst_world *world = make_hall();
    put_box(world, lamp, KARST_CRYSTAL);
    put_box(world, (karst_box){wall.min, {13, 16, 20}}, KARST_ROCK);
    karst_renderer *renderer = make_renderer(world);
    radiance old = expose_for(renderer, hall_frame(), SETTLED);
    put_box(world, wall, KARST_AIR);
    old = assert_forgets(renderer, hall_frame(), &old);
    put_box(world, lamp, KARST_AIR);
    assert_forgets(renderer, hall_frame(), &old);
    destroy_both(renderer, world);
}

TEST(no_ghost_is_left_when_a_spot_light_sweeps_on) {
    karst_world *world = make_hall();
    karst_renderer *renderer = make_renderer(world);
    karst_light spot = karst_light_defaults();
    spot.position = karst_voxel_centre(-12, 12, 4);
    spot.inner_angle = 15;
    spot.outer_angle = 25;
    spot.direction[0] = -0.5F;
    karst_frame_desc frame = hall_frame();
    frame.lights = &spot;
    frame.light_count = 1;
    radiance old = expose_for(renderer, frame, SETTLED);
    spot.direction[2] = -0.6F;
    old = assert_forgets(renderer, frame, &old);
    frame.light_count = 0;
    assert_forgets(renderer, frame, &old);
    destroy_both(renderer, world);
}

// It has no history of its own, but its bounces do: here they come from a white wall at first.
TEST(no_ghost_is_left_when_the_headlamp_sweeps_on) {
    karst_world *world = make_hall();
    put_box(world, (karst_box){{-32, -16, -32}, {-20, 16, 32}},
            add_grey(world, "white", 240, 1, 0));
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = lit_frame(karst_voxel_centre(-8, -6, 10), -70, -10);
    frame.headlamp = 1;
    frame.camera.fov = 120;
    expose_for(renderer, frame, SETTLED);
    frame.camera.yaw = 10;
    radiance soon = continue_for(renderer, frame, SOON);
    radiance settled = expose_for(renderer, frame, SETTLED);
    assert_below(mean_error(&soon, &settled), 0.03);
    frame.headlamp = 0;
    radiance dark = continue_for(renderer, frame, 1);
    assert_true(mean_green(&dark) == 0);
    destroy_both(renderer, world);
}

TEST(the_history_follows_a_moving_eye_and_the_filter_calms_the_rest) {
    karst_world *world = make_hall();
    put_box(world, lamp, KARST_CRYSTAL);
    put_box(world, box_cube((karst_int3){-4, 0, 26}, 3), KARST_CRYSTAL);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = hall_frame();
    frame.light_scale = 1;
    frame.filter_passes = 0;
    for (int i = 0; i < 24; i++) {
        frame.camera.eye.x -= KARST_FIXED_ONE / 3;
        frame.camera.yaw += 0.4F;
        continue_for(renderer, frame, 1);
    }
    radiance moved = continue_for(renderer, frame, 1);
    radiance raw = expose_for(renderer, frame, 1);
    frame.filter_passes = 4;
    radiance filtered = expose_for(renderer, frame, 1);
    radiance settled = expose_for(renderer, frame, SETTLED);
    assert_below(mean_error(&moved, &settled), mean_error(&raw, &settled) / 3);
    assert_below(mean_error(&filtered, &settled), mean_error(&raw, &settled) / 2);
    destroy_both(renderer, world);
}

static uint32_t probes_traced(karst_renderer *renderer, karst_frame_desc frame, int frames) {
    uint32_t sum = 0;
    for (int i = 0; i < frames; i++) {
        karst_light_stats stats = {.size = sizeof stats};
        continue_for(renderer, frame, 1);
        assert_ok(karst_renderer_read_light_stats(renderer, &stats));
        sum += stats.probes;
    }
    return sum;
}

TEST(settled_probes_take_turns_until_something_changes) {
    karst_world *world = make_hall();
    put_box(world, lamp, KARST_CRYSTAL);
    karst_renderer *renderer = make_renderer(world);
    uint32_t all = probes_traced(renderer, hall_frame(), 1);
    continue_for(renderer, hall_frame(), 16);
    assert_within(probes_traced(renderer, hall_frame(), 8), 2 * all, 0.3);
    put_box(world, box_cube((karst_int3){28, 0, 28}, 1), KARST_ROCK);
    assert_within(probes_traced(renderer, hall_frame(), 1), all, 0.1);
    destroy_both(renderer, world);
}

// The light lies exactly on the floor, and the other numbers overflow a float when squared.
TEST(the_most_extreme_light_leaves_nothing_behind) {
    karst_world *world = make_hall();
    put_box(world, lamp, KARST_CRYSTAL);
    karst_renderer *renderer = make_renderer(world);
    radiance calm = expose_for(renderer, hall_frame(), SETTLED);

    karst_box flare = box_cube((karst_int3){-20, -16, 0}, 2);
    put_box(world, flare, add_grey(world, "flare", 255, 0, FLT_MAX));
    karst_light lights[2] = {karst_light_defaults(), karst_light_defaults()};
    karst_frame_desc frame = hall_frame();
    lights[0].position = karst_voxel_corner(-16, -16, 0);
    lights[1].position = frame.camera.eye;
    lights[0].intensity = lights[1].intensity = lights[0].colour[1] = frame.headlamp = 1e6F;
    frame.lights = lights;
    frame.light_count = 2;
    radiance blinded = continue_for(renderer, frame, SOON);
    assert_true(isfinite(mean_green(&blinded)) && mean_green(&blinded) > 100);

    put_box(world, flare, KARST_AIR);
    radiance after = continue_for(renderer, hall_frame(), SETTLED);
    assert_below(mean_error(&after, &calm), 0.1);
    destroy_both(renderer, world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_ghost_is_left_of_a_wall_or_of_a_glowing_block),
        cmocka_unit_test(no_ghost_is_left_when_a_spot_light_sweeps_on),
        cmocka_unit_test(no_ghost_is_left_when_the_headlamp_sweeps_on),
        cmocka_unit_test(the_history_follows_a_moving_eye_and_the_filter_calms_the_rest),
        cmocka_unit_test(settled_probes_take_turns_until_something_changes),
        cmocka_unit_test(the_most_extreme_light_leaves_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
