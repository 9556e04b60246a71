// Ground from PNG height maps.
#include "support/worlds.h"

#include <png.h>
#include <stdio.h>
#include <unistd.h>

enum { WIDTH = 13, DEPTH = 9 };

static char path[64];

static uint16_t sample_at(uint32_t x, uint32_t z, int bits) {
    return (uint16_t)(bits == 16 ? x * 4001 + z * 1000 : (x * 11 + z * 7) * 257);
}

// It claims a gamma, which must change nothing.
static void write_map(int bits, int colour_type, int interlace, bool is_tinted) {
    (void)snprintf(path, sizeof path, "relief-%d.png", (int)getpid());
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, WIDTH, DEPTH, bits, colour_type, interlace, 0, 0);
    png_set_gAMA(png, info, 0.45455);
    png_write_info(png, info);
    uint8_t bytes[DEPTH][WIDTH * 8], *rows[DEPTH];
    size_t sample_bytes = (size_t)bits / 8,
           pixel_bytes = png_get_channels(png, info) * sample_bytes;
    for (uint32_t z = 0; z < DEPTH; z++) {
        rows[z] = bytes[z];
        for (size_t i = 0; i < WIDTH * pixel_bytes; i++) {
            uint16_t sample = sample_at((uint32_t)(i / pixel_bytes), z, bits);
            bytes[z][i] = (uint8_t)(i % sample_bytes == 0 ? sample >> 8 : sample);
        }
    }
    bytes[2][pixel_bytes] ^= is_tinted;
    png_write_image(png, rows);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    assert_int_equal(fclose(file), 0);
}

TEST(every_grey_form_gives_the_same_samples) {
    const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                         PNG_COLOR_TYPE_RGBA};
    for (int form = 0; form < 16; form++) {
        int bits = form & 4 ? 16 : 8;
        write_map(bits, types[form & 3], form >> 3, false);
        karst_relief *relief;
        uint32_t width, depth;
        assert_ok(karst_relief_load(path, NULL, &relief));
        const uint16_t *samples = karst_relief_samples(relief, &width, &depth);
        assert_true(width == WIDTH && depth == DEPTH);
        for (uint32_t i = 0; i < WIDTH * DEPTH; i++) {
            assert_int_equal(samples[i], sample_at(i % WIDTH, i / WIDTH, bits));
        }
        karst_relief_destroy(relief);
    }
    assert_int_equal(remove(path), 0);
}

TEST(a_picture_in_colour_or_a_cut_file_is_refused) {
    karst_relief *relief;
    write_map(8, PNG_COLOR_TYPE_RGB, 0, true);
    assert_fails(karst_relief_load(path, NULL, &relief), KARST_ERROR_FORMAT,
                 "pixel 1,2 has a colour");
    write_map(16, PNG_COLOR_TYPE_GRAY, 0, false);
    for (int size = 90; size >= 0; size--) {
        assert_int_equal(truncate(path, size), 0);
        assert_fails(karst_relief_load(path, NULL, &relief), KARST_ERROR_FORMAT,
                     size < 8 ? "not a PNG" : "cut short");
    }
    assert_int_equal(remove(path), 0);
}

static int32_t top_at(karst_world *world, int32_t x, int32_t z) {
    karst_ray ray = {karst_voxel_centre(x, 255, z), {0, -1, 0}, KARST_VOXELS(300)};
    karst_hit hit;
    assert_ok(karst_world_cast(world, &ray, &hit));
    assert_int_equal(hit.material, KARST_GRASS);
    return hit.voxel.y + 1;
}

TEST(the_ground_runs_straight_between_samples_and_level_past_the_edges) {
    const uint16_t samples[] = {0, 65535, 13107, 26214};
    karst_relief_desc map = karst_relief_defaults();
    map.samples = samples;
    map.width = map.depth = 2;
    map.spacing = 10;
    map.height = 200;
    uint8_t bytes[24];
    size_t size = 23;
    assert_fails(karst_relief_parameters(&map, bytes, &size), KARST_ERROR_LIMIT, "24 bytes");
    assert_ok(karst_relief_parameters(&map, bytes, &size));
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_relief_generator;
    desc.parameters = bytes;
    desc.parameter_bytes = size - 2;
    karst_world *world;
    assert_fails(karst_world_create(&desc, &world), KARST_ERROR_ARGUMENT, "parameters");
    desc.parameter_bytes = size;
    for (int smooth = 0; smooth < 2; smooth++) {
        desc.smooth = smooth;
        assert_ok(karst_world_create(&desc, &world));
        assert_ok(karst_world_load(world, (karst_box){{-9, -9, -9}, {64, 256, 64}}, NULL));
        assert_int_equal(top_at(world, -5, -5), 0);
        assert_int_equal(top_at(world, 3, 0), 60);
        assert_int_equal(top_at(world, 50, 0), 200);
        assert_int_equal(top_at(world, 0, 10), 40);
        assert_int_equal(top_at(world, 5, 5), (0 + 200 + 40 + 80) / 4);
        karst_world_destroy(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_grey_form_gives_the_same_samples),
        cmocka_unit_test(a_picture_in_colour_or_a_cut_file_is_refused),
        cmocka_unit_test(the_ground_runs_straight_between_samples_and_level_past_the_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
