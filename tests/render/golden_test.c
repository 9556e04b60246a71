// Small pictures that have been looked at. They are read from the working directory; after a change
// to the look, set KARST_REDRAW to write them again, and look at them.
#include "render/pictures.h"

#include <karst/format.h>

#include <png.h>

enum { WIDTH = 192, HEIGHT = 108, PIXELS = WIDTH * HEIGHT };

// Drivers round differently, and a shadow ray that grazes an edge may go either way.
enum { ROUNDING = 2, GRAZING_PIXELS = PIXELS / 500 };

static size_t count_unlike(const char *name, karst_renderer *renderer, karst_frame_desc frame) {
    frame.width = WIDTH;
    frame.height = HEIGHT;
    picture taken = take_picture(renderer, frame);
    png_image image = {.version = PNG_IMAGE_VERSION};
    uint8_t *golden = calloc(PIXELS, 4);
    assert_true(png_image_begin_read_from_file(&image, name));
    assert_true(image.width == WIDTH && image.height == HEIGHT);
    image.format = PNG_FORMAT_RGBA;
    assert_true(png_image_finish_read(&image, NULL, golden, 0, NULL));
    size_t unlike = 0;
    for (size_t pixel = 0; pixel < PIXELS; pixel++) {
        int worst = 0;
        for (size_t i = 4 * pixel; i < 4 * pixel + 4; i++) {
            worst = MAX(worst, abs(golden[i] - taken.colour[i]));
        }
        unlike += worst > ROUNDING;
    }
    free(golden);
    free_picture(taken);
    return unlike;
}

static void assert_golden(const char *name, karst_renderer *renderer, karst_frame_desc frame) {
    if (getenv("KARST_REDRAW")) {
        frame.width = WIDTH;
        frame.height = HEIGHT;
        picture taken = take_picture(renderer, frame);
        assert_ok(karst_png_save(name, taken.colour, WIDTH, HEIGHT));
        free_picture(taken);
    }
    assert_true(count_unlike(name, renderer, frame) <= GRAZING_PIXELS);
    frame.camera.eye.x += KARST_FIXED_ONE / 2;
    assert_true(count_unlike(name, renderer, frame) > GRAZING_PIXELS);
}

TEST(a_dug_cave_by_headlamp) {
    karst_world *world =
        make_world(&karst_level_generator, (karst_box){{320, 0, 320}, {960, 512, 960}});
    karst_point vein = karst_voxel_centre(622, 258, 606);
    must_apply(world, karst_with_mode(karst_carve_sphere(vein, KARST_VOXELS(3)), KARST_REPLACE,
                                      KARST_CRYSTAL));
    must_apply(world, karst_carve_capsule(karst_voxel_centre(640, 256, 640),
                                          karst_voxel_centre(640, 240, 560), KARST_VOXELS(8)));
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = frame_from(karst_voxel_centre(640, 256, 640), 337, -4);
    frame.daylight = 0;
    assert_golden("cave.png", renderer, frame);
    destroy_both(renderer, world);
}

TEST(an_arch_in_the_sun) {
    karst_generator island = karst_empty_generator;
    island.bounds = around_zero(64);
    karst_world *world = make_world(&island, island.bounds);
    must_apply(world, op_on_box((karst_box){{-48, -8, -48}, {48, 0, 48}}, KARST_FILL, KARST_ROCK));
    must_apply(world, op_on_box((karst_box){{-20, 0, -5}, {20, 30, 5}}, KARST_FILL, KARST_ORE));
    must_apply(world, karst_carve_sphere(karst_voxel_corner(0, 9, 0), KARST_VOXELS(14)));
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = frame_from(karst_voxel_centre(-35, 32, 66), 28, -15);
    frame.camera.fov = 55;
    assert_golden("arch.png", renderer, frame);
    destroy_both(renderer, world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dug_cave_by_headlamp),
        cmocka_unit_test(an_arch_in_the_sun),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
