// From radiance to the screen: anti-aliasing, bloom, exposure and dithering.
#include "render/pictures.h"

#define FACE_DISTANCE 40.0

typedef struct scene {
    karst_world *world;
    karst_renderer *renderer;
    karst_frame_desc frame;
} scene;

static const karst_box SQUARE = {{-12, -9, -41}, {14, 11, -40}};

// A glowing square at night, seen square on.
static scene open_scene(karst_box square) {
    karst_generator island = karst_empty_generator;
    island.bounds = around_zero(64);
    scene s = {make_world(&island, island.bounds), NULL,
               frame_from(karst_voxel_corner(0, 0, 0), 0, 0)};
    must_apply(s.world, op_on_box(square, KARST_FILL, KARST_CRYSTAL));
    s.renderer = make_renderer(s.world);
    s.frame.daylight = 0;
    s.frame.headlamp = 0;
    return s;
}

static void draw(scene *s, int frames) {
    for (int i = 0; i < frames; i++) {
        assert_ok(karst_render(s->renderer, &s->frame));
        s->frame.restart = false;
    }
}

typedef struct greens {
    double at[PICTURE_PIXELS];
} greens;

// The picture's green, in linear light.
static greens read_greens(const scene *s) {
    uint8_t rgba[4 * PICTURE_PIXELS];
    assert_ok(karst_renderer_read_colour(s->renderer, rgba, PICTURE_PIXELS));
    greens light;
    for (size_t i = 0; i < PICTURE_PIXELS; i++) {
        double green = rgba[4 * i + 1] / 255.0;
        light.at[i] = green > 0.04045 ? pow((green + 0.055) / 1.055, 2.4) : green / 12.92;
    }
    return light;
}

static float exposure_of(const scene *s) {
    float exposure = 0;
    assert_ok(karst_renderer_read_exposure(s->renderer, 0, &exposure));
    return exposure;
}

// So dim that tone mapping is nearly linear.
static scene open_dim_square(void) {
    scene s = open_scene(SQUARE);
    draw(&s, 1);
    float rgb[3 * PICTURE_PIXELS];
    assert_ok(karst_renderer_read_radiance(s.renderer, rgb, PICTURE_PIXELS));
    s.frame.exposure = 0.1F / rgb[3 * (PICTURE_PIXELS / 2) + 1];
    s.frame.antialiasing = true;
    s.frame.restart = true;
    return s;
}

// How far the square's left edge is drawn from where it is, in pixels, as a root mean square over
// the rows. The camera is pitched, so that the edge slants.
static double edge_error(const scene *s) {
    greens light = read_greens(s);
    double pitch = RADIANS(s->frame.camera.pitch), pixel = 2 * tan(RADIANS(35)) / PICTURE_HEIGHT;
    double left = SQUARE.min.x - (double)s->frame.camera.eye.x / KARST_FIXED_ONE;
    double sum = 0;
    int rows = 0;
    for (int y = 0; y < PICTURE_HEIGHT; y++) {
        double up = (PICTURE_HEIGHT / 2.0 - y - 0.5) * pixel;
        double time = FACE_DISTANCE / (cos(pitch) - up * sin(pitch));
        if (fabs(time * (up * cos(pitch) + sin(pitch)) - 1) < 6) {
            double edge = PICTURE_WIDTH / 2.0 + left / time / pixel;
            const double *row = &light.at[y * PICTURE_WIDTH + (int)edge - 4];
            double dark = 0;
            for (int x = 0; x < 9; x++) {
                dark += (row[8] - row[x]) / (row[8] - row[0]);
            }
            sum += pow((int)edge - 4 + dark - edge, 2);
            rows++;
        }
    }
    assert_true(rows > 10);
    return sqrt(sum / rows);
}

TEST(frames_add_up_to_an_edge_that_is_finer_than_a_pixel_at_any_render_scale) {
    scene s = open_dim_square();
    s.frame.camera.pitch = 20;
    draw(&s, 1);
    assert_true(edge_error(&s) > 0.2);
    draw(&s, 24);
    assert_true(edge_error(&s) < 0.12);
    s.frame.restart = true;
    for (int i = 0; i < 40; i++) {
        s.frame.render_scale = 0.4F + 0.03F * (float)(i * 3 % 7);
        draw(&s, 1);
        assert_true(i > 0 || edge_error(&s) > 0.3);
    }
    assert_true(edge_error(&s) < 0.2);
    destroy_both(s.renderer, s.world);
}

TEST(a_still_picture_has_settled_by_itself) {
    scene s = open_dim_square();
    s.frame.camera.pitch = 20;
    assert_ok(karst_render_still(s.renderer, &s.frame));
    assert_true(edge_error(&s) < 0.18);
    destroy_both(s.renderer, s.world);
}

TEST(history_follows_a_camera_that_moves_and_turns) {
    scene s = open_dim_square();
    s.frame.camera.pitch = 14;
    for (int i = 0; i < 24; i++) {
        s.frame.camera.eye.x += 37;
        s.frame.camera.pitch += 0.25F;
        draw(&s, 1);
    }
    assert_true(edge_error(&s) < 0.22); // The square has moved by four pixels.
    destroy_both(s.renderer, s.world);
}

static size_t count_brighter(const greens *light, double bar) {
    size_t count = 0;
    for (size_t i = 0; i < PICTURE_PIXELS; i++) {
        count += light->at[i] > bar;
    }
    return count;
}

TEST(what_is_dug_away_is_gone_in_the_same_frame) {
    scene s = open_dim_square();
    s.frame.render_scale = 0.5F;
    draw(&s, 12);
    greens light = read_greens(&s);
    double night = light.at[0] + 0.001;
    assert_true(count_brighter(&light, night) > 400);
    must_apply(s.world, op_on_box(SQUARE, KARST_CARVE, KARST_AIR));
    draw(&s, 1);
    light = read_greens(&s);
    assert_int_equal(count_brighter(&light, night), 0);
    destroy_both(s.renderer, s.world);
}

// Behind it are stripes, so that the range of the new frame's colours cannot rule the old one out.
TEST(a_wall_leaves_no_ghost_on_a_busy_background) {
    scene s = open_dim_square();
    for (int32_t x = -40; x < 40; x += 3) {
        must_apply(s.world, op_on_box((karst_box){{x, -30, -61}, {x + 1, 30, -60}}, KARST_FILL,
                                      KARST_CRYSTAL));
    }
    draw(&s, 16);
    must_apply(s.world, op_on_box(SQUARE, KARST_CARVE, KARST_AIR));
    draw(&s, 1);
    greens light = read_greens(&s);
    double behind = 0, above = 0;
    for (int x = 42; x < 61; x++) {
        behind += light.at[29 * PICTURE_WIDTH + x];
        above += light.at[14 * PICTURE_WIDTH + x];
    }
    assert_true(fabs(behind / above - 1) < 0.25);
    destroy_both(s.renderer, s.world);
}

TEST(depths_and_hits_stay_those_of_the_pixel_centres_and_timing_is_the_frames) {
    scene s = open_dim_square();
    s.frame.camera.yaw = 17;
    picture still = take_picture(s.renderer, s.frame);
    s.frame.restart = false;
    picture jittered = take_picture(s.renderer, s.frame);
    assert_memory_not_equal(still.colour, jittered.colour, 4 * still.pixels);
    assert_memory_equal(still.depth, jittered.depth, still.pixels * sizeof(float));
    for (uint32_t i = 0; i < still.pixels; i++) {
        karst_hit hit = jittered.hits[i];
        if (i / PICTURE_WIDTH == 30) {
            assert_ok(karst_renderer_pick(s.renderer, i % PICTURE_WIDTH, 30, &hit));
        }
        assert_true(is_same_hit(hit, still.hits[i]));
    }
    assert_true(karst_renderer_pass_ms(s.renderer, "composite") > 0);
    free_picture(still);
    free_picture(jittered);
    destroy_both(s.renderer, s.world);
}

static double total_over(const greens *light, double floor) {
    double sum = 0;
    for (size_t i = 0; i < PICTURE_PIXELS; i++) {
        sum += light->at[i] - floor;
    }
    return sum;
}

TEST(bloom_spreads_light_evenly_around_its_source_and_adds_none) {
    scene s = open_dim_square();
    s.frame.antialiasing = false;
    draw(&s, 1);
    greens sharp = read_greens(&s);
    s.frame.bloom = 1;
    draw(&s, 1);
    greens soft = read_greens(&s);
    assert_true(fabs(total_over(&soft, 0) / total_over(&sharp, 0) - 1) < 0.04);
    const double *row = &soft.at[28 * PICTURE_WIDTH]; // The square covers columns 38 to 64.
    assert_true(row[36] > 1.5 * row[33] && row[33] > 1.5 * row[0]);
    assert_true(row[66] > 1.5 * row[69] && row[69] > 1.5 * row[100]);
    double shift = 0;
    for (int i = 0; i < PICTURE_PIXELS; i++) {
        shift += (soft.at[i] - sharp.at[i]) * (i % PICTURE_WIDTH - 51);
    }
    assert_true(fabs(shift / total_over(&sharp, 0)) < 0.5);
    destroy_both(s.renderer, s.world);
}

TEST(exposure_follows_the_light_at_its_own_pace_whatever_the_frame_rate) {
    scene s = open_scene((karst_box){{0, 0, 9}, {1, 1, 10}});
    s.frame.exposure = 0;
    s.frame.daylight = 1;
    draw(&s, 1);
    double dim = log2f(exposure_of(&s));
    double after_half_a_second[2];
    for (int fast = 0; fast < 2; fast++) {
        s.frame.daylight = 1;
        s.frame.restart = true;
        draw(&s, 1);
        s.frame.daylight = 32;
        s.frame.seconds = fast ? 0.05F : 0.25F;
        draw(&s, fast ? 10 : 2);
        after_half_a_second[fast] = log2f(exposure_of(&s)) - dim;
    }
    s.frame.restart = true;
    draw(&s, 1);
    double whole_way = log2f(exposure_of(&s)) - dim;
    assert_true(whole_way < -3.5 && whole_way > -5); // The light rose by five stops.
    assert_true(fabs(after_half_a_second[0] - after_half_a_second[1]) < 0.05);
    assert_true(after_half_a_second[0] > 0.95 * whole_way &&
                after_half_a_second[0] < 0.5 * whole_way);

    s.frame.exposure = 3;
    s.frame.exposure_stops = -2;
    draw(&s, 1);
    assert_true(exposure_of(&s) == 0.75F);
    destroy_both(s.renderer, s.world);
}

TEST(a_small_bright_source_does_not_darken_the_picture) {
    scene s = open_scene((karst_box){{0, 0, 9}, {1, 1, 10}});
    s.frame.exposure = 0;
    s.frame.daylight = 0.05F;
    draw(&s, 1);
    float without = exposure_of(&s);
    must_apply(s.world,
               op_on_box((karst_box){{-3, -3, -41}, {3, 3, -40}}, KARST_FILL, KARST_CRYSTAL));
    s.frame.restart = true;
    draw(&s, 1);
    assert_true(without > 2 && without < 32 && exposure_of(&s) > 0.95F * without);
    destroy_both(s.renderer, s.world);
}

TEST(dithering_shows_steps_that_are_finer_than_eight_bits) {
    scene s = open_dim_square();
    s.frame.antialiasing = false;
    s.frame.camera.fov = 1; // All pixels show one voxel.
    s.frame.camera.eye = karst_voxel_centre(0, 0, 0);
    s.frame.exposure /= 20;
    double last = 0;
    for (int i = 0; i < 6; i++) {
        s.frame.exposure *= 1.02F; // About a fifth of a step.
        s.frame.restart = true;
        draw(&s, 1);
        greens light = read_greens(&s);
        assert_true(i == 0 || fabs(total_over(&light, 0) / last - 1.02) < 0.005);
        last = total_over(&light, 0);
    }
    destroy_both(s.renderer, s.world);
}

TEST(the_wildest_frames_that_are_allowed_leave_nothing_in_the_history) {
    scene s = open_dim_square();
    s.frame.bloom = 0.1F;
    s.frame.exposure = 0;
    s.frame.seconds = INFINITY;
    draw(&s, 16);
    greens before = read_greens(&s);
    karst_frame_desc tame = s.frame;
    for (int i = 0; i < 8; i++) {
        s.frame.headlamp = s.frame.daylight = i & 1 ? 1e6F : 0;
        s.frame.exposure = i & 2 ? 1e-45F : 1e6F;
        s.frame.exposure_stops = i & 2 ? -16 : 16;
        s.frame.camera.fov = i & 4 ? 1e-30F : 179.999F;
        s.frame.camera.eye.z = i % 3 == 0   ? KARST_VOXELS(-40)
                               : i % 3 == 1 ? KARST_VOXELS(1 << 29)
                                            : 0;
        draw(&s, 1);
    }
    s.frame = tame;
    draw(&s, 16);
    greens after = read_greens(&s);
    assert_true(fabs(total_over(&after, 0) / total_over(&before, 0) - 1) < 0.05);
    destroy_both(s.renderer, s.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_add_up_to_an_edge_that_is_finer_than_a_pixel_at_any_render_scale),
        cmocka_unit_test(a_still_picture_has_settled_by_itself),
        cmocka_unit_test(history_follows_a_camera_that_moves_and_turns),
        cmocka_unit_test(what_is_dug_away_is_gone_in_the_same_frame),
        cmocka_unit_test(a_wall_leaves_no_ghost_on_a_busy_background),
        cmocka_unit_test(depths_and_hits_stay_those_of_the_pixel_centres_and_timing_is_the_frames),
        cmocka_unit_test(bloom_spreads_light_evenly_around_its_source_and_adds_none),
        cmocka_unit_test(exposure_follows_the_light_at_its_own_pace_whatever_the_frame_rate),
        cmocka_unit_test(a_small_bright_source_does_not_darken_the_picture),
        cmocka_unit_test(dithering_shows_steps_that_are_finer_than_eight_bits),
        cmocka_unit_test(the_wildest_frames_that_are_allowed_leave_nothing_in_the_history),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
