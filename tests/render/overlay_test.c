// The overlay, against a plain painter that visits every pixel for every item.
#include "render/compose_shared.h"
#include "render/font.h"
#include "render/pictures.h"
#include "support/allocator.h"

#define WHITE 0xFFFFFFFFU

typedef struct scene {
    karst_world *world;
    karst_renderer *renderer;
    karst_overlay *overlay;
    karst_frame_desc frame;
    picture expected;
} scene;

static scene open_scene(uint32_t width, uint32_t height, float render_scale) {
    scene s = {.world = make_world(&karst_empty_generator, around_zero(64))};
    must_apply(s.world, op_on_box((karst_box){{-9, -9, -30}, {9, 9, -20}}, KARST_FILL, KARST_ORE));
    s.renderer = make_renderer(s.world);
    s.frame = frame_from(karst_voxel_centre(0, 0, 0), 0, 0);
    s.frame.width = width;
    s.frame.height = height;
    s.frame.render_scale = render_scale;
    s.expected = take_picture(s.renderer, s.frame);
    assert_ok(karst_overlay_create(NULL, &s.overlay));
    s.frame.overlay = s.overlay;
    return s;
}

static void close_scene(scene *s) {
    free_picture(s->expected);
    karst_overlay_destroy(s->overlay);
    destroy_both(s->renderer, s->world);
}

static void paint(scene *s, int32_t x, int32_t y, uint32_t colour, double cover) {
    if ((uint32_t)x >= s->frame.width || (uint32_t)y >= s->frame.height) {
        return;
    }
    uint8_t *pixel = s->expected.colour + 4 * ((size_t)y * s->frame.width + x);
    for (int channel = 0; channel < 3; channel++) {
        double ink = colour >> (24 - 8 * channel) & 255, share = cover * (colour & 255) / 255;
        pixel[channel] = (uint8_t)lround(pixel[channel] + (ink - pixel[channel]) * share);
    }
}

static void paint_box(scene *s, int32_t x, int32_t y, int32_t width, int32_t height, uint32_t ink) {
    for (int32_t i = 0; i < width * height; i++) {
        paint(s, x + i % width, y + i / width, ink, 1);
    }
}

static void paint_line(scene *s, const float ends[4], float thickness, uint32_t colour) {
    double run_x = ends[2] - ends[0], run_y = ends[3] - ends[1];
    for (int32_t y = 0; y < (int32_t)s->frame.height; y++) {
        for (int32_t x = 0; x < (int32_t)s->frame.width; x++) {
            double at_x = x + 0.5 - ends[0], at_y = y + 0.5 - ends[1];
            double along = (at_x * run_x + at_y * run_y) / (run_x * run_x + run_y * run_y + 1e-12);
            along = fmin(fmax(along, 0), 1);
            double inside = thickness / 2 - hypot(at_x - along * run_x, at_y - along * run_y);
            paint(s, x, y, colour, fmin(fmax(inside + 0.5, 0), fmin(thickness, 1)));
        }
    }
}

static void paint_glyph(scene *s, int32_t x, int32_t y, int32_t scale, uint32_t ink, int code) {
    for (int32_t dot = 0; dot < GLYPH_COLUMNS * GLYPH_ROWS; dot++) {
        if (karst_font_dots(code - FONT_FIRST) >> dot & 1) {
            paint_box(s, x + dot / GLYPH_ROWS * scale, y + dot % GLYPH_ROWS * scale, scale, scale,
                      ink);
        }
    }
}

// The largest difference in a channel.
static int worst_error(scene *s) {
    picture taken = take_picture(s->renderer, s->frame);
    int worst = 0;
    for (size_t i = 0; i < 4 * taken.pixels; i++) {
        worst = MAX(worst, abs(taken.colour[i] - s->expected.colour[i]));
    }
    free_picture(taken);
    return worst;
}

static void add_random_item(scene *s, uint64_t *random) {
    int32_t x = random_between(random, -30, 120), y = random_between(random, -30, 80);
    int32_t a = random_between(random, 0, 70), b = random_between(random, 0, 70);
    uint32_t colour = (uint32_t)random_next(random) | 0x80;
    int32_t kind = random_between(random, 0, 2);
    if (kind == 0) {
        assert_ok(karst_overlay_rectangle(s->overlay, x, y, a, b, colour));
        paint_box(s, x, y, a, b, colour);
    } else if (kind == 1) {
        char text[] = {(char)random_between(random, ' ', '~'), 0};
        assert_ok(karst_overlay_text(s->overlay, x, y, 1 + a % 7, colour, text));
        paint_glyph(s, x, y, 1 + a % 7, colour, text[0]);
    } else {
        float ends[] = {(float)x + 0.3F, (float)y + 0.5F, (float)(x + (a % 4 ? 3 * a - 105 : 0)),
                        (float)(y + (b % 4 ? 3 * b - 105 : 0))};
        float thickness = (float)random_between(random, 1, 40) / 4;
        assert_ok(
            karst_overlay_line(s->overlay, ends[0], ends[1], ends[2], ends[3], thickness, colour));
        paint_line(s, ends, thickness, colour);
    }
}

TEST(random_items_match_a_plain_painter_at_any_render_scale) {
    uint64_t random = 1;
    for (int scaled = 0; scaled < 2; scaled++) {
        scene s = open_scene(PICTURE_WIDTH, PICTURE_HEIGHT, scaled ? 0.3F : 1);
        static uint8_t bare[4 * PICTURE_PIXELS];
        memcpy(bare, s.expected.colour, sizeof bare);
        for (int round = 0; round < 40; round++) {
            karst_overlay_clear(s.overlay);
            memcpy(s.expected.colour, bare, sizeof bare);
            for (int item = 0; item < round; item++) {
                add_random_item(&s, &random);
            }
            assert_in_range(worst_error(&s), 0, 3);
        }
        assert_true(karst_renderer_pass_ms(s.renderer, "overlay") > 0);
        paint(&s, 7, 7, s.expected.colour[4 * (7 * PICTURE_WIDTH + 7)] > 127 ? 0xFF : WHITE, 1);
        assert_true(worst_error(&s) > 100); // A planted fault.
        close_scene(&s);
    }
}

TEST(text_is_laid_out_in_cells_with_a_box_for_what_has_no_glyph) {
    scene s = open_scene(PICTURE_WIDTH, PICTURE_HEIGHT, 1);
    const char *text = "L é€\t\r\n\xFF-";
    assert_int_equal(karst_text_columns(text), 5);
    assert_ok(karst_overlay_text(s.overlay, 3, 4, 2, 0xFF0000FF, text));
    paint_box(&s, 3, 4, 2, 14, 0xFF0000FF); // The L.
    paint_box(&s, 3, 16, 10, 2, 0xFF0000FF);
    for (int cell = 2; cell < 5; cell++) {
        paint_glyph(&s, 3 + 12 * cell, 4, 2, 0xFF0000FF, FONT_BOX);
    }
    paint_glyph(&s, 3, 24, 2, 0xFF0000FF, FONT_BOX);
    paint_box(&s, 15, 30, 10, 2, 0xFF0000FF); // The hyphen.
    assert_int_equal(worst_error(&s), 0);
    close_scene(&s);
}

TEST(every_glyph_differs_from_the_others_and_from_a_rectangle) {
    for (uint32_t a = 1; a < FONT_GLYPHS; a++) {
        assert_int_not_equal(karst_font_dots(a) & ((1 << LEFT_COLUMNS * GLYPH_ROWS) - 1), 1);
        for (uint32_t b = 0; b < a; b++) {
            assert_int_not_equal(karst_font_dots(a), karst_font_dots(b));
        }
    }
}

TEST(a_full_overlay_is_drawn_and_takes_no_more) {
    scene s = open_scene(128, 128, 1);
    for (int32_t i = 0; i < KARST_MAX_OVERLAY_ITEMS; i++) {
        if (i == KARST_MAX_OVERLAY_ITEMS - 1) {
            assert_fails(karst_overlay_text(s.overlay, 0, 0, 1, WHITE, "ab"), KARST_ERROR_LIMIT,
                         "full");
        }
        assert_ok(karst_overlay_rectangle(s.overlay, i % 128, i / 128, 1, 1, i << 12 | 0xFF));
        paint(&s, i % 128, i / 128, i << 12 | 0xFF, 1);
    }
    assert_fails(karst_overlay_line(s.overlay, 0, 0, 9, 9, 1, WHITE), KARST_ERROR_LIMIT, "16384");
    assert_int_equal(worst_error(&s), 0);
    close_scene(&s);
}

TEST(bins_that_outgrow_the_staging_ring_are_drawn_and_too_much_cover_is_refused) {
    enum { WIDTH = 2048, HEIGHT = 1024, LAYERS = KARST_MAX_OVERLAY_COVER / (WIDTH * HEIGHT) };
    scene s = open_scene(WIDTH, HEIGHT, KARST_MIN_RENDER_SCALE);
    for (uint32_t layer = 0; layer <= LAYERS; layer++) {
        if (layer == LAYERS / 2) {
            paint_box(&s, 0, 0, WIDTH, HEIGHT, (layer - 1) << 16 | 0xFF);
            assert_int_equal(worst_error(&s), 0);
        }
        assert_ok(karst_overlay_rectangle(s.overlay, -9, -9, 9999, 9999, layer << 16 | 0xFF));
    }
    assert_fails(karst_render(s.renderer, &s.frame), KARST_ERROR_LIMIT, "cover more than");
    close_scene(&s);
}

TEST(bad_items_are_named) {
    test_allocator counter = {0};
    karst_allocator allocator = test_allocator_hooks(&counter);
    karst_overlay *overlay;
    test_allocator_fail_at(&counter, 1);
    assert_fails(karst_overlay_create(&allocator, &overlay), KARST_ERROR_MEMORY, "memory");
    assert_ok(karst_overlay_create(&allocator, &overlay));
    assert_fails(karst_overlay_line(overlay, NAN, 0, 1, 1, 1, 0), KARST_ERROR_ARGUMENT, "number");
    assert_fails(karst_overlay_line(overlay, 0, 0, 1, INFINITY, 1, 0), KARST_ERROR_LIMIT, "16000");
    assert_fails(karst_overlay_line(overlay, 0, 0, 1, 1, 0, 0), KARST_ERROR_ARGUMENT, "thickness");
    assert_fails(karst_overlay_rectangle(overlay, INT32_MIN, 0, 1, 1, 0), KARST_ERROR_LIMIT, "±");
    assert_fails(karst_overlay_rectangle(overlay, 0, 0, 1, INT32_MAX, 0), KARST_ERROR_LIMIT, "±");
    assert_fails(karst_overlay_text(overlay, 0, 0, 0, 0, "a"), KARST_ERROR_ARGUMENT, "scale");
    assert_fails(karst_overlay_text(overlay, 0, 0, 65, 0, "a"), KARST_ERROR_LIMIT, "scale");
    assert_fails(karst_overlay_text(overlay, 15999, 0, 1, 0, "ab"), KARST_ERROR_LIMIT, "16005");
    assert_fails(karst_overlay_text(overlay, 0, 0, 1, 0, NULL), KARST_ERROR_ARGUMENT, "text");
    assert_fails(karst_overlay_rectangle(NULL, 0, 0, 1, 1, 0), KARST_ERROR_ARGUMENT, "overlay");
    karst_overlay_destroy(overlay);
    assert_int_equal(counter_get(&counter.bytes), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_items_match_a_plain_painter_at_any_render_scale),
        cmocka_unit_test(text_is_laid_out_in_cells_with_a_box_for_what_has_no_glyph),
        cmocka_unit_test(every_glyph_differs_from_the_others_and_from_a_rectangle),
        cmocka_unit_test(a_full_overlay_is_drawn_and_takes_no_more),
        cmocka_unit_test(
            bins_that_outgrow_the_staging_ring_are_drawn_and_too_much_cover_is_refused),
        cmocka_unit_test(bad_items_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
