// PNG and Portable Float Map files.
#include "support/test.h"

#include <karst/format.h>

#include <png.h>
#include <stdio.h>

TEST(a_png_reads_back_pixel_for_pixel) {
    uint8_t written[5 * 3 * 4], read[sizeof written];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof written; i++) {
        written[i] = (uint8_t)random_next(&seed);
    }
    assert_ok(karst_png_save("image.png", written, 5, 3));

    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&image, "image.png"));
    assert_true(image.width == 5 && image.height == 3 && image.format == PNG_FORMAT_RGBA);
    assert_true(png_image_finish_read(&image, NULL, read, 0, NULL));
    assert_memory_equal(read, written, sizeof written);
}

TEST(a_pfm_is_little_endian_from_the_bottom_up) {
    static const char expected[] = "Pf\n1 2\n-1.0\n\0\0\0\x40\0\0\x80\x3F";
    assert_ok(karst_pfm_save("image.pfm", (const float[]){1, 2}, 1, 2));
    char read[64];
    FILE *file = fopen("image.pfm", "rb");
    assert_non_null(file);
    assert_int_equal(fread(read, 1, sizeof read, file), sizeof expected - 1);
    assert_int_equal(fclose(file), 0);
    assert_memory_equal(read, expected, sizeof expected - 1);
}

TEST(an_image_without_pixels_is_refused) {
    const uint8_t pixel[4] = {0};
    assert_fails(karst_png_save("none.png", pixel, 0, 1), KARST_ERROR_LIMIT, "0x1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_png_reads_back_pixel_for_pixel),
        cmocka_unit_test(a_pfm_is_little_endian_from_the_bottom_up),
        cmocka_unit_test(an_image_without_pixels_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
