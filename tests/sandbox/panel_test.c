// Where boxes of text go, in windows of any size.
#include "sandbox/panel.h"
#include "support/test.h"

// Gives the first line of a centred panel that is 120 by 100 dots without its padding.
static rectangle centre_in(int32_t width, int32_t height, int32_t scale) {
    canvas page = {NULL, width, height, scale};
    assert_ok(karst_overlay_create(NULL, &page.overlay));
    panel box = {0};
    for (int i = 0; i < 10; i++) {
        panel_print(&box, COLOUR_TEXT, "%20d", i);
    }
    rectangle first = panel_draw(&page, &box, 0.5, 0.5);
    karst_overlay_destroy(page.overlay);
    return first;
}

TEST(a_panel_shrinks_to_fit_and_stays_in_the_middle) {
    rectangle line = centre_in(1000, 250, 4);
    assert_int_equal(line.width, 2 * 120);
    assert_int_equal(line.x, 500 - 120);
}

TEST(a_panel_that_cannot_fit_keeps_its_start_in_view) {
    rectangle line = centre_in(60, 40, 1);
    assert_in_range(line.x, 0, KARST_GLYPH_WIDTH);
    assert_in_range(line.y, 0, KARST_GLYPH_HEIGHT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_panel_shrinks_to_fit_and_stays_in_the_middle),
        cmocka_unit_test(a_panel_that_cannot_fit_keeps_its_start_in_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
