// The headlamp, the sun and emission, against what geometry predicts.
#include "render/radiance.h"

enum { SIDE = 400 };

// Air, with a wall of rock whose face is the plane z = -distance.
static karst_world *make_wall(int32_t distance) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(256));
    karst_box wall = {{-256, -256, -distance - 1}, {256, 256, -distance}};
    must_apply(world, op_on_box(wall, KARST_FILL, KARST_ROCK));
    return world;
}

static karst_frame_desc square_frame(int32_t z) {
    karst_frame_desc frame = frame_from(karst_voxel_corner(0, 0, z), 0, 0);
    frame.width = SIDE;
    frame.height = SIDE;
    frame.daylight = 0;
    return frame;
}

// The area, in voxel faces, of the wall that is darker in one picture than in another, and the
// centre of that area.
static double darkened_area(karst_frame_desc frame, picture before, picture after, int32_t distance,
                            double centre[2]) {
    double count = 0;
    double sums[2] = {0, 0};
    for (size_t i = 0; i < after.pixels; i++) {
        if (after.hits[i].voxel.z == -distance - 1 && after.colour[4 * i] < before.colour[4 * i]) {
            direction way = pixel_ray(&frame, i);
            sums[0] += way.x * after.depth[i];
            sums[1] += way.y * after.depth[i];
            count++;
        }
    }
    centre[0] = sums[0] / count;
    centre[1] = sums[1] / count;
    return count * pow(2 * distance * tan(RADIANS(frame.camera.fov) / 2) / SIDE, 2);
}

TEST(a_slab_casts_the_shadow_that_geometry_predicts) {
    karst_world *world = make_wall(100);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = square_frame(0);
    frame.camera.fov = 30;
    picture before = take_picture(renderer, frame);
    must_apply(world, op_on_box((karst_box){{-3, -2, -21}, {3, 2, -20}}, KARST_FILL, KARST_ROCK));
    picture after = take_picture(renderer, frame);

    // Eye and lamp both see only the slab's front, which is five times as large on the wall. The
    // lamp is 2.5 voxels to the right and 1.5 down, so its shadow lies 10 to the left of what the
    // slab hides and 6 higher. What shows is a 30 × 20 rectangle, less a corner of 20 × 14.
    double centre[2];
    double area = darkened_area(frame, before, after, 100, centre);
    assert_true(fabs(area - (600 - 280)) < 320 * 0.015);
    assert_true(fabs(centre[0] - (600 * -10 - 280 * -5) / 320.0) < 0.2);
    assert_true(fabs(centre[1] - (600 * 6 - 280 * 3) / 320.0) < 0.2);
    free_picture(before);
    free_picture(after);
    destroy_both(renderer, world);
}

TEST(the_sun_casts_a_parallel_shadow) {
    karst_world *world = make_wall(100);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = square_frame(0);
    frame.headlamp = 0;
    frame.daylight = 1;
    picture before = take_picture(renderer, frame);
    must_apply(world, op_on_box((karst_box){{30, 30, -71}, {50, 40, -70}}, KARST_FILL, KARST_ROCK));
    picture after = take_picture(renderer, frame);

    // The sun lies along (16, 15, 12), so it sees the slab's front and two of its edges.
    double expected = 20 * 10 + 10 * 16 / 12.0 + 20 * 15 / 12.0;
    double centre[2];
    assert_true(fabs(darkened_area(frame, before, after, 100, centre) - expected) <
                expected * 0.02);
    free_picture(before);
    free_picture(after);
    destroy_both(renderer, world);
}

// Voxels are 8 pixels wide here and 2 there, so the grid of rays settles most pixels of the first
// view and must leave those of the second to their own rays.
TEST(no_shadow_of_a_lone_voxel_slips_through_the_grid_of_rays) {
    karst_world *world = make_wall(100);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frames[2] = {square_frame(0), square_frame(0)};
    picture before[2];
    for (int i = 0; i < 2; i++) {
        frames[i].headlamp = 0;
        frames[i].daylight = 1;
        frames[i].camera.fov = i == 0 ? 28 : 90;
        before[i] = take_picture(renderer, frames[i]);
    }
    // They hang behind the eye, along the sun's (16, 15, 12) from the middle of the wall.
    enum { VOXELS = 8 };
    for (int32_t i = 0; i < VOXELS; i++) {
        put_box(world, box_cube((karst_int3){124 + 5 * i, 115 + 7 * (i % 3), 8}, 1), KARST_ROCK);
    }
    for (int i = 0; i < 2; i++) {
        picture after = take_picture(renderer, frames[i]);
        double centre[2];
        assert_within(darkened_area(frames[i], before[i], after, 100, centre),
                      VOXELS * (1 + 16 / 12.0 + 15 / 12.0), 0.1);
        free_picture(before[i]);
        free_picture(after);
    }
    destroy_both(renderer, world);
}

// What the headlamp adds to the same piece of wall from any distance: all light there, less what is
// left with the lamp shut in a voxel.
static double lamp_light_from(karst_renderer *renderer, karst_world *world, int32_t distance) {
    karst_frame_desc frame = lit_frame(karst_voxel_corner(0, 0, distance - 100), 0, 0);
    frame.camera.fov = (float)(1200.0 / distance);
    frame.lighting = KARST_LIGHTING_PLAIN;
    frame.headlamp = 1;
    radiance open = expose_for(renderer, frame, 1);
    put_box(world, (karst_box){{2, -2, distance - 101}, {3, -1, distance - 99}}, KARST_ROCK);
    radiance shut = expose_for(renderer, frame, 1);
    return mean_green(&open) - mean_green(&shut);
}

TEST(the_headlamp_dims_with_the_square_of_distance) {
    karst_world *world = make_wall(100);
    karst_renderer *renderer = make_renderer(world);
    double far = lamp_light_from(renderer, world, 200);
    assert_within(lamp_light_from(renderer, world, 100) / far, 4, 0.03);
    destroy_both(renderer, world);
}

TEST(a_sealed_cave_is_dark_by_day_but_for_what_glows) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(128));
    must_apply(world, karst_carve_sphere(karst_voxel_corner(0, 0, 0), KARST_VOXELS(30)));
    must_apply(world, op_on_box(box_cube((karst_int3){-4, -4, -28}, 8), KARST_FILL, KARST_CRYSTAL));
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = frame_from(karst_voxel_corner(0, 0, 0), 0, 0);
    frame.headlamp = 0;
    picture day = take_picture(renderer, frame);
    for (size_t i = 0; i < day.pixels; i++) {
        uint8_t green = day.colour[4 * i + 1];
        assert_true(day.hits[i].material == KARST_CRYSTAL ? green > 150 : green < 5);
    }

    // A change to the material table reaches the next frame.
    karst_material_desc crystal = karst_material_defaults();
    assert_ok(karst_world_get_material(world, KARST_CRYSTAL, &crystal));
    crystal.emission = 0;
    assert_ok(karst_world_set_material(world, &crystal, NULL));
    picture dull = take_picture(renderer, frame);
    assert_true(dull.colour[PICTURE_PIXELS / 2 * 4 + 1] < 5);
    free_picture(day);
    free_picture(dull);
    destroy_both(renderer, world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slab_casts_the_shadow_that_geometry_predicts),
        cmocka_unit_test(the_sun_casts_a_parallel_shadow),
        cmocka_unit_test(no_shadow_of_a_lone_voxel_slips_through_the_grid_of_rays),
        cmocka_unit_test(the_headlamp_dims_with_the_square_of_distance),
        cmocka_unit_test(a_sealed_cave_is_dark_by_day_but_for_what_glows),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
