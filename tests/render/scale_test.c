// The render scale: the same view, traced at a lower size and scaled up.
#include "render/pictures.h"

static karst_world *make_block(void) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    must_apply(world, op_on_box((karst_box){{-15, -4, -30}, {9, 9, -20}}, KARST_FILL, KARST_ORE));
    return world;
}

static karst_frame_desc sized(uint32_t width, uint32_t height, float scale) {
    karst_frame_desc frame = frame_from(karst_voxel_corner(0, 0, 0), 0, 0);
    frame.width = width;
    frame.height = height;
    frame.render_scale = scale;
    return frame;
}

static double bilinear(picture small, uint32_t width, uint32_t height, double x, double y, int at) {
    double sum = 0;
    x = fmin(fmax(x - 0.5, 0), width - 1);
    y = fmin(fmax(y - 0.5, 0), height - 1);
    for (uint32_t row = (uint32_t)y; row <= (uint32_t)ceil(y); row++) {
        for (uint32_t column = (uint32_t)x; column <= (uint32_t)ceil(x); column++) {
            sum += (1 - fabs(x - column)) * (1 - fabs(y - row)) *
                   small.colour[4 * (row * width + column) + at];
        }
    }
    return sum;
}

TEST(a_scaled_frame_is_the_small_one_with_bilinear_colours_and_its_own_pixels_hits) {
    enum { WIDTH = 160, HEIGHT = 96 };
    karst_world *world = make_block();
    karst_renderer *renderer = make_renderer(world);
    picture whole = take_picture(renderer, sized(WIDTH, HEIGHT, 1));
    for (uint32_t parts = 2; parts < 32; parts += 3) {
        uint32_t width = WIDTH * parts / 32, height = HEIGHT * parts / 32;
        picture small = take_picture(renderer, sized(width, height, 1));
        picture large = take_picture(renderer, sized(WIDTH, HEIGHT, (float)parts / 32));
        for (uint32_t i = 0; i < large.pixels; i++) {
            uint32_t row = i / WIDTH;
            double x = (i % WIDTH + 0.5) * parts / 32, y = (row + 0.5) * parts / 32;
            for (int channel = 0; channel < 4; channel++) {
                double expected = bilinear(small, width, height, x, y, channel);
                assert_true(fabs(large.colour[4 * i + channel] - expected) <= 2);
            }
            assert_true(is_same_hit(large.hits[i], whole.hits[i]));
            assert_true(large.depth[i] == whole.depth[i]);
        }
        karst_hit hit;
        assert_ok(karst_renderer_pick(renderer, 50, 40, &hit));
        assert_int_equal(hit.outcome, KARST_RAY_HIT);
        assert_true(is_same_hit(hit, large.hits[40 * WIDTH + 50]));
        free_picture(small);
        free_picture(large);
    }
    free_picture(whole);
    destroy_both(renderer, world);
}

TEST(rounding_each_side_by_itself_leaves_the_view_as_wide_as_it_was) {
    karst_world *world = make_block();
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = sized(1000, 14, 0.1F); // 100 × 1 is traced.
    frame.camera.fov = 2;
    frame.daylight = 0;
    picture taken = take_picture(renderer, frame);
    double covered = 0;
    for (size_t x = 0; x < 1000; x++) {
        covered += taken.colour[4 * x] > 40; // The night sky is darker, and the lit ore brighter.
    }
    assert_true(fabs(covered - 24.0 / 20 * 7 / tan(RADIANS(1))) <= 20);
    free_picture(taken);
    destroy_both(renderer, world);
}

TEST(the_smallest_frames_scale_and_a_bad_scale_is_named) {
    karst_world *world = make_block();
    karst_renderer *renderer = make_renderer(world);
    picture taken = take_picture(renderer, sized(3, 2, KARST_MIN_RENDER_SCALE));
    assert_memory_equal(taken.colour, taken.colour + 20, 4);
    const float bad[] = {0, 0.06F, 1.01F, -1, NAN};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        karst_frame_desc frame = sized(9, 9, bad[i]);
        assert_fails(karst_render(renderer, &frame), KARST_ERROR_ARGUMENT, "render scale");
    }
    free_picture(taken);
    destroy_both(renderer, world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_scaled_frame_is_the_small_one_with_bilinear_colours_and_its_own_pixels_hits),
        cmocka_unit_test(rounding_each_side_by_itself_leaves_the_view_as_wide_as_it_was),
        cmocka_unit_test(the_smallest_frames_scale_and_a_bad_scale_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
