// Texture atlases: which tile a face shows, which way up, and what is refused.
#include "render/rasters.h"
#include "render/surfaces.h"

#include <karst/format.h>

#include <stdio.h>

enum { TILE = 8, COLUMNS = 4, ROWS = 2, WIDTH = TILE * COLUMNS, HEIGHT = TILE * ROWS };

#define ATLAS_PATH "atlas_test.png"

// Red tells the tile. Green is on in its right half, and blue in its lower half.
static void paint_atlas(uint8_t rgba[HEIGHT][WIDTH][4]) {
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            rgba[y][x][0] = (uint8_t)(255 - 30 * (x / TILE + y / TILE * COLUMNS));
            rgba[y][x][1] = x % TILE < TILE / 2 ? 0 : 255;
            rgba[y][x][2] = y % TILE < TILE / 2 ? 0 : 255;
            rgba[y][x][3] = 255;
        }
    }
}

// One white voxel at the origin, whose face n has tile n + 1.
static karst_world *make_die(bool is_smooth) {
    karst_world *world = make_world_of(&karst_empty_generator, around_zero(64), NULL, is_smooth);
    karst_material_desc desc = karst_material_defaults();
    memcpy(desc.name, "die", 4);
    memset(desc.colour, 255, sizeof desc.colour);
    for (uint16_t face = 0; face < 6; face++) {
        desc.tiles[face] = face + 1;
    }
    karst_material die;
    assert_ok(karst_world_set_material(world, &desc, &die));
    put_box(world, box_cube(int3_splat(0), 1), die);
    return world;
}

static karst_frame_desc facing(karst_face face, int32_t away) {
    static const float yaws[] = {90, 270, 0, 0, 180, 0}, pitches[] = {0, 0, 90, -90, 0, 0};
    int32_t at[3] = {0};
    at[face / 2] = face % 2 ? away : -away;
    return frame_in(KARST_LOOK_CONTOUR, karst_voxel_centre(at[0], at[1], at[2]), yaws[face],
                    pitches[face]);
}

static void assert_shows_tiles(karst_renderer *renderer) {
    uint8_t rgba[HEIGHT][WIDTH][4];
    paint_atlas(rgba);
    assert_ok(karst_png_save(ATLAS_PATH, rgba[0][0], WIDTH, HEIGHT));
    assert_ok(karst_renderer_load_atlas(renderer, ATLAS_PATH, COLUMNS, ROWS));
    for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
        drawn_surface *surfaces = draw_surfaces(renderer, facing(face, 2));
        for (int quarter = 0; quarter < 4; quarter++) {
            int right = quarter % 2, lower = quarter / 2;
            const double *albedo =
                surfaces[PICTURE_PIXELS / 2 + (14 * lower - 7) * PICTURE_WIDTH + 14 * right - 7]
                    .albedo;
            assert_float_equal(albedo[0], albedo_of((uint8_t)(255 - 30 * (face + 1))), 0.01);
            assert_float_equal(albedo[1], right, 0.01);
            assert_float_equal(albedo[2], lower, 0.01);
        }
        free(surfaces);
    }
    // From afar a tile is its own mean, with nothing of its neighbours in it.
    drawn_surface *far = draw_surfaces(renderer, facing(KARST_FACE_POSITIVE_Z, 60));
    assert_float_equal(far[PICTURE_PIXELS / 2].albedo[0], albedo_of(255 - 30 * 6), 0.01);
    assert_float_equal(far[PICTURE_PIXELS / 2].albedo[1], 0.5, 0.06);
    free(far);
    assert_ok(karst_renderer_set_atlas(renderer, NULL, 0, 0, 0, 0));
    drawn_surface *plain = draw_surfaces(renderer, facing(KARST_FACE_POSITIVE_Z, 2));
    assert_float_equal(plain[PICTURE_PIXELS / 2].albedo[0], 1, 0.01);
    free(plain);
    assert_int_equal(remove(ATLAS_PATH), 0);
}

TEST(each_face_shows_its_tile_upright_and_unmirrored_on_either_path) {
    karst_world *world = make_die(false);
    karst_renderer *marcher = make_renderer(world);
    assert_shows_tiles(marcher);
    drop_renderer(marcher);
    karst_renderer *rasteriser = make_rasteriser(world, karst_raster_defaults(), around_zero(1));
    assert_shows_tiles(rasteriser);
    destroy_both(rasteriser, world);
}

TEST(rasterised_smooth_ground_blends_the_tiles_that_it_leans_to) {
    uint8_t rgba[HEIGHT][WIDTH][4];
    paint_atlas(rgba);
    karst_world *world = make_die(true);
    karst_material die = (karst_material)(karst_world_material_count(world) - 1);
    karst_op ball = karst_carve_sphere(karst_voxel_corner(0, 0, 0), KARST_VOXELS(20));
    must_apply(world, karst_with_mode(ball, KARST_FILL, die));
    karst_renderer *renderer = make_rasteriser(world, karst_raster_defaults(), around_zero(32));
    assert_ok(karst_renderer_set_atlas(renderer, rgba[0][0], WIDTH, HEIGHT, COLUMNS, ROWS));
    for (int32_t y = 0; y <= 30; y += 30) { // Towards +x, and halfway to +y.
        drawn_surface *surfaces = draw_surfaces(
            renderer, frame_from(karst_voxel_corner(30, y, 0), 270, -1.5F * (float)y));
        assert_float_equal(surfaces[PICTURE_PIXELS / 2].albedo[0],
                           albedo_of((uint8_t)(255 - 30 * 2 - y)), 0.04);
        free(surfaces);
    }
    destroy_both(renderer, world);
}

static void assert_refused(karst_renderer *renderer, uint32_t columns, uint32_t rows,
                           const char *cause) {
    assert_int_not_equal(karst_renderer_load_atlas(renderer, ATLAS_PATH, columns, rows), KARST_OK);
    assert_non_null(strstr(karst_last_error(), ATLAS_PATH));
    assert_non_null(strstr(karst_last_error(), cause));
}

static void write_start(const uint8_t *bytes, size_t size) {
    FILE *file = fopen(ATLAS_PATH, "wb");
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

TEST(an_atlas_that_will_not_do_is_named_and_changes_nothing) {
    uint8_t rgba[HEIGHT][WIDTH][4], png[100];
    paint_atlas(rgba);
    karst_world *world = make_die(false);
    karst_renderer *renderer = make_renderer(world);
    assert_ok(karst_renderer_set_atlas(renderer, rgba[0][0], WIDTH, HEIGHT, COLUMNS, ROWS));
    picture expected = take_picture(renderer, facing(KARST_FACE_POSITIVE_X, 2));
    (void)remove(ATLAS_PATH);
    assert_refused(renderer, COLUMNS, ROWS, "No such file");
    assert_ok(karst_png_save(ATLAS_PATH, rgba[0][0], 24, 12));
    assert_refused(renderer, COLUMNS, ROWS, "24x12 pixels");
    assert_refused(renderer, 3, 3, "square");
    assert_refused(renderer, 0, 1, "from 1");
    FILE *file = fopen(ATLAS_PATH, "rb");
    assert_int_equal(fread(png, 1, sizeof png, file), sizeof png);
    assert_int_equal(fclose(file), 0);
    write_start(png, sizeof png);
    assert_refused(renderer, 6, 3, "damaged");
    write_start(png, 0);
    assert_refused(renderer, 6, 3, "not a PNG");
    assert_draws(renderer, facing(KARST_FACE_POSITIVE_X, 2), expected);
    free_picture(expected);
    assert_int_equal(remove(ATLAS_PATH), 0);
    destroy_both(renderer, world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_face_shows_its_tile_upright_and_unmirrored_on_either_path),
        cmocka_unit_test(rasterised_smooth_ground_blends_the_tiles_that_it_leans_to),
        cmocka_unit_test(an_atlas_that_will_not_do_is_named_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
