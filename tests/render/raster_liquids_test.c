// Liquids on the raster path: their level, seeing through them, and where two levels of detail
// meet.
#include "rasters.h"
#include "support/basin.h"

static const karst_box REGION = {{-64, -64, -64}, {64, 64, 64}};

// Whether there is a translucent layer in front of each pixel, for free().
static bool *find_tinted(karst_renderer *renderer, karst_world *world, karst_frame_desc frame) {
    karst_material_desc water = karst_material_defaults();
    assert_ok(karst_world_get_material(world, KARST_WATER, &water));
    frame.translucency = true;
    picture pictures[2];
    for (int i = 0; i < 2; i++) {
        memcpy(water.colour, (uint8_t[]){i ? 0 : 255, 0, i ? 255 : 0, 255}, 4);
        assert_ok(karst_world_set_material(world, &water, &(karst_material){0}));
        pictures[i] = take_picture(renderer, frame);
    }
    bool *is_tinted = calloc(pictures[0].pixels, sizeof *is_tinted);
    for (size_t i = 0; i < pictures[0].pixels; i++) {
        is_tinted[i] = memcmp(pictures[0].colour + 4 * i, pictures[1].colour + 4 * i, 3) != 0;
    }
    free_picture(pictures[0]);
    free_picture(pictures[1]);
    return is_tinted;
}

// The height of what a pixel shows.
static double height_seen(const karst_frame_desc *frame, picture drawn, size_t pixel) {
    return (double)frame->camera.eye.y / KARST_FIXED_ONE +
           pixel_ray(frame, pixel).y * drawn.depth[pixel];
}

TEST(water_lies_at_its_fill_level_and_tints_just_the_ground_below_that) {
    basin shape = {6, 0.8, 0};
    for (int is_smooth = 0; is_smooth < 2; is_smooth++) {
        karst_world *world = make_basin(&shape, 64, is_smooth);
        karst_renderer *renderer = make_rasteriser(world, karst_raster_defaults(), REGION);
        karst_frame_desc frame = daylit_frame(karst_voxel_corner(0, 10, -45), 0, -90);
        frame.camera.fov = 100;
        karst_hit surface = look_ahead(renderer, frame);
        assert_int_equal(surface.material, KARST_WATER);
        assert_float_equal((double)surface.distance / KARST_FIXED_ONE, (10 - shape.level), 0.01);

        bool *is_tinted = find_tinted(renderer, world, frame);
        frame.translucency = true;
        picture drawn = take_picture(renderer, frame);
        size_t wet = 0;
        for (size_t i = 0; i < drawn.pixels; i++) {
            double depth = shape.level - height_seen(&frame, drawn, i);
            assert_int_equal(drawn.hits[i].material, KARST_ROCK);
            assert_true(fabs(depth) < 0.05 || is_tinted[i] == (depth > 0));
            wet += is_tinted[i];
        }
        assert_in_range(wet, PICTURE_PIXELS / 2, PICTURE_PIXELS * 9 / 10);
        free(is_tinted);
        free_picture(drawn);

        // An eye in the top voxel is under water only below its level.
        for (int tenths = 7; tenths <= 9; tenths += 2) {
            frame = daylit_frame((karst_point){0, KARST_VOXELS(tenths / 10.0), 0}, 0, 90);
            is_tinted = find_tinted(renderer, world, frame);
            assert_int_equal(is_tinted[PICTURE_PIXELS / 2], tenths == 7);
            free(is_tinted);
        }
        destroy_both(renderer, world);
    }
}

// The pixels that show the lake's bed as if it were dry. The coarser water stands higher.
static size_t count_slits(bool is_smooth, bool transitions) {
    basin shape = {30, -1, 0}; // Its voxels are full, so the mips cannot keep its level.
    karst_world *world = make_basin(&shape, 192, is_smooth);
    karst_raster_desc desc = karst_raster_defaults();
    desc.transitions = transitions;
    karst_renderer *renderer = make_rasteriser(world, desc, (karst_box){0});
    karst_frame_desc frame = daylit_frame(karst_voxel_corner(0, 2, 0), 0, -1.7F);
    frame.camera.fov = 2;
    make_viewer(world, frame.camera.eye, 1, 10);
    bool *is_tinted = find_tinted(renderer, world, frame);
    size_t slits = 0;
    for (size_t i = 0; i < PICTURE_PIXELS; i++) {
        slits += !is_tinted[i];
    }
    free(is_tinted);
    destroy_both(renderer, world);
    return slits;
}

TEST(no_slit_shows_where_water_changes_level_unless_transitions_are_off) {
    for (int is_smooth = 0; is_smooth < 2; is_smooth++) {
        assert_int_equal(count_slits(is_smooth, true), 0);
    }
    assert_true(count_slits(false, false) > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(water_lies_at_its_fill_level_and_tints_just_the_ground_below_that),
        cmocka_unit_test(no_slit_shows_where_water_changes_level_unless_transitions_are_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
