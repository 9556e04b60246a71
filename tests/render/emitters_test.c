// Emissive voxels as light samples: which they are, and how much light they give.
#include "render/radiance.h"

#define PI 3.14159265358979323846

static uint32_t samples_from(karst_renderer *renderer, karst_point eye) {
    karst_frame_desc frame = lit_frame(eye, 0, 0);
    frame.width = 8;
    frame.height = 8;
    frame.restart = false;
    assert_ok(karst_render(renderer, &frame));
    karst_light_stats stats = {.size = sizeof stats};
    assert_ok(karst_renderer_read_light_stats(renderer, &stats));
    return stats.samples;
}

static uint32_t samples_of(karst_renderer *renderer) {
    return samples_from(renderer, karst_voxel_centre(0, 0, 100));
}

TEST(a_cube_of_four_gives_56_samples_wherever_it_stands) {
    static const karst_int3 corners[] = {{1, 2, 3}, {6, 14, 22}, {-2, -2, -2}, {63, -67, 10}};
    karst_world *world = make_world(&karst_empty_generator, around_zero(128));
    karst_renderer *renderer = make_renderer(world);
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        put_box(world, box_cube(corners[i], 4), KARST_CRYSTAL);
        assert_int_equal(samples_of(renderer), 56);
        put_box(world, box_cube(corners[i], 4), KARST_AIR);
        assert_int_equal(samples_of(renderer), 0);
    }
    destroy_both(renderer, world);
}

TEST(a_dig_in_the_next_chunk_uncovers_samples_in_its_frame) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(128));
    karst_renderer *renderer = make_renderer(world);
    put_box(world, box_cube(int3_splat(0), 64), KARST_CRYSTAL);
    assert_int_equal(samples_of(renderer), 0);
    put_box(world, (karst_box){{-1, 10, 10}, {0, 15, 13}}, KARST_AIR);
    assert_int_equal(samples_of(renderer), 15);
    put_box(world, (karst_box){{-1, 10, 10}, {0, 15, 11}}, KARST_ROCK);
    assert_int_equal(samples_of(renderer), 10);
    destroy_both(renderer, world);
}

TEST(samples_follow_the_eye_and_the_material_table) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    karst_renderer *renderer = make_renderer(world);
    put_box(world, box_cube(int3_splat(-2), 4), add_grey(world, "wick", 255, 1, 0));
    assert_int_equal(samples_of(renderer), 0);
    add_grey(world, "wick", 255, 1, 3);
    assert_int_equal(samples_from(renderer, karst_voxel_centre(470, 0, 0)), 56);
    // From here the cube's slots in the window belong to other chunks.
    assert_int_equal(samples_from(renderer, karst_voxel_centre(1024, 0, 0)), 0);
    assert_int_equal(samples_from(renderer, karst_voxel_centre(0, -470, 0)), 56);
    destroy_both(renderer, world);
}

TEST(samples_catch_up_with_what_happened_under_plain_lighting) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    karst_renderer *renderer = make_renderer(world);
    assert_int_equal(samples_of(renderer), 0);
    put_box(world, box_cube(int3_splat(-2), 4), KARST_CRYSTAL);
    look_ahead(renderer, frame_from(karst_voxel_centre(1000, 0, 0), 0, 0));
    assert_int_equal(samples_of(renderer), 56);
    destroy_both(renderer, world);
}

static uint32_t count_exposed(karst_world *world, karst_box box, karst_material lamp) {
    static const karst_int3 steps[] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1},
                                       {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    karst_material *voxels = read_voxels(world, box);
    uint32_t count = 0;
    for (karst_int3 at = box_first(box); box_holds(box, at); box_advance(&at, box)) {
        karst_material material = voxels[box_index(box, at)];
        bool is_exposed = false;
        for (size_t i = 0; i < COUNT_OF(steps) && (material == KARST_CRYSTAL || material == lamp);
             i++) {
            karst_int3 next = int3_add(at, steps[i]);
            is_exposed |= box_holds(box, next) && voxels[box_index(box, next)] == KARST_AIR;
        }
        count += is_exposed;
    }
    free(voxels);
    return count;
}

// Only the box is loaded, and what is not loaded exposes nothing.
TEST(the_samples_are_those_that_a_plain_count_finds) {
    karst_box box = around_zero(64);
    karst_world *world = make_world(&karst_cave_generator, box);
    karst_renderer *renderer = make_renderer(world);
    karst_material materials[] = {KARST_AIR, KARST_ORE, KARST_CRYSTAL,
                                  add_grey(world, "lamp", 200, 1, 1)};
    uint64_t random = 7;
    for (int round = 0; round < 6; round++) {
        for (size_t i = 0; i < 4 * COUNT_OF(materials); i++) {
            karst_box part = box_cube(random_voxel(&random, around_zero(round % 2 ? 70 : 12)),
                                      random_between(&random, 1, 20));
            if (!box_is_empty(box_intersection(part, box))) {
                put_box(world, box_intersection(part, box), materials[i % COUNT_OF(materials)]);
            }
        }
        assert_int_equal(samples_of(renderer), count_exposed(world, box, materials[3]));
    }
    destroy_both(renderer, world);
}

// The form factor of a rectangle that has one corner straight above the point, with its sides in
// units of its height. It is odd in each side, so rectangles can be added and taken away.
static double corner_factor(double a, double b) {
    double p = sqrt(1 + a * a), q = sqrt(1 + b * b);
    return (a / p * atan(b / p) + b / q * atan(a / q)) / (2 * PI);
}

enum { PANEL_REACH = 12, PANEL_HEIGHT = 20, FLOOR_SHADE = 100 };

static double panel_factor(double x, double z) {
    double left = (-PANEL_REACH - x) / PANEL_HEIGHT, right = (PANEL_REACH - x) / PANEL_HEIGHT;
    double near = (-PANEL_REACH - z) / PANEL_HEIGHT, far = (PANEL_REACH - z) / PANEL_HEIGHT;
    return corner_factor(right, far) - corner_factor(left, far) - corner_factor(right, near) +
           corner_factor(left, near);
}

// The panel is dark and glows strongly, so it reflects next to nothing. A black rim hides its
// edges.
TEST(the_floor_under_a_panel_has_the_analytic_irradiance) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    karst_box panel = {{-PANEL_REACH, PANEL_HEIGHT, -PANEL_REACH},
                       {PANEL_REACH, PANEL_HEIGHT + 1, PANEL_REACH}};
    put_box(world, (karst_box){{-64, -1, -64}, {64, 0, 64}},
            add_grey(world, "floor", FLOOR_SHADE, 1, 0));
    put_box(world, (karst_box){{-20, PANEL_HEIGHT, -20}, {20, PANEL_HEIGHT + 2, 20}},
            add_grey(world, "rim", 0, 1, 0));
    put_box(world, panel, add_grey(world, "panel", 50, 1, 100));
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = lit_frame(karst_voxel_corner(3, 18, 0), 0, -90);
    radiance expected;
    for (size_t i = 0; i < COUNT_OF(expected.rgb); i++) {
        direction way = pixel_ray(&frame, i / 3);
        double factor = panel_factor(3 - way.x * 18 / way.y, -way.z * 18 / way.y);
        // The roughest surface still mirrors a quarter of 4%.
        expected.rgb[i] = (float)((albedo_of(FLOOR_SHADE) + 0.01) * 100 * albedo_of(50) * factor);
    }
    radiance image = expose_for(renderer, frame, 32);
    assert_within(mean_green(&image), mean_green(&expected), 0.02);
    assert_below(mean_error(&image, &expected), 0.05);

    frame.lighting = KARST_LIGHTING_REFERENCE;
    image = expose_for(renderer, frame, 32);
    assert_within(mean_green(&image), mean_green(&expected), 0.02);
    destroy_both(renderer, world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cube_of_four_gives_56_samples_wherever_it_stands),
        cmocka_unit_test(a_dig_in_the_next_chunk_uncovers_samples_in_its_frame),
        cmocka_unit_test(samples_follow_the_eye_and_the_material_table),
        cmocka_unit_test(samples_catch_up_with_what_happened_under_plain_lighting),
        cmocka_unit_test(the_samples_are_those_that_a_plain_count_finds),
        cmocka_unit_test(the_floor_under_a_panel_has_the_analytic_irradiance),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
