// The whole lighting against the reference, and the probes against walls.
#include "render/radiance.h"

enum { FRAMES = 32, REFERENCE_FRAMES = 96 };

static karst_point at(karst_int3 origin, int32_t x, int32_t y, int32_t z) {
    return karst_voxel_centre(origin.x + x, origin.y + y, origin.z + z);
}

// Two chambers and a pillar, lit by a crystal that is behind the eye.
static karst_world *make_cave(karst_int3 origin) {
    karst_world *world = make_world(&karst_solid_generator, box_move(around_zero(64), origin));
    must_apply(world, karst_carve_sphere(at(origin, 0, 0, 0), KARST_VOXELS(26)));
    must_apply(world, karst_carve_sphere(at(origin, 18, -4, -26), KARST_VOXELS(18)));
    put_box(world, box_move((karst_box){{-10, -30, -12}, {-4, 30, -6}}, origin), KARST_ORE);
    put_box(world, box_move((karst_box){{6, 2, 10}, {11, 8, 16}}, origin), KARST_CRYSTAL);
    return world;
}

static double error_against_reference(karst_renderer *renderer, karst_frame_desc frame) {
    radiance image = expose_for(renderer, frame, FRAMES);
    frame.lighting = KARST_LIGHTING_REFERENCE;
    radiance truth = expose_for(renderer, frame, REFERENCE_FRAMES);
    print_message("mean %.3f of the reference's, mean error %.3f\n",
                  mean_green(&image) / mean_green(&truth), mean_error(&image, &truth));
    return mean_error(&image, &truth);
}

TEST(a_cave_is_lit_as_in_the_reference) {
    karst_world *world = make_cave(int3_splat(0));
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = lit_frame(karst_voxel_centre(0, 0, 10), 10, -10);
    frame.camera.fov = 40;
    frame.look = KARST_LOOK_GRADIENT;
    assert_below(error_against_reference(renderer, frame), 0.1);
    destroy_both(renderer, world);
}

// The view holds no sky, and much of it is in the shade of a roof.
TEST(a_yard_under_the_sky_is_lit_as_in_the_reference) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(128));
    karst_material plaster = add_grey(world, "plaster", 190, 1, 0);
    put_box(world, (karst_box){{-128, -4, -128}, {128, 0, 128}}, KARST_ROCK);
    put_box(world, (karst_box){{-50, 0, -32}, {50, 40, -30}}, plaster);
    put_box(world, (karst_box){{-10, 30, -30}, {50, 32, 10}}, plaster);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = lit_frame(karst_voxel_centre(0, 20, 8), 0, -30);
    frame.daylight = 1;
    assert_below(error_against_reference(renderer, frame), 0.1);
    destroy_both(renderer, world);
}

// In a closed box whose walls all give off L and reflect a share a, all radiance is L / (1 - a).
TEST(bounces_add_up_in_a_glowing_box) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    put_box(world, around_zero(21), add_grey(world, "oven", 170, 1, 1));
    put_box(world, around_zero(20), KARST_AIR);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = lit_frame(karst_voxel_centre(0, 0, 0), 0, 0);
    frame.camera.fov = 20;
    frame.bounces = KARST_MAX_BOUNCES;
    double albedo = albedo_of(170);
    radiance image = expose_for(renderer, frame, FRAMES);
    assert_within(mean_green(&image), albedo / (1 - albedo), 0.05);
    frame.lighting = KARST_LIGHTING_REFERENCE;
    image = expose_for(renderer, frame, 8);
    assert_within(mean_green(&image), albedo / (1 - albedo), 0.03);
    destroy_both(renderer, world);
}

// The wall is one voxel thick, and stands at several places between the probes.
TEST(a_sealed_room_beside_a_bright_one_stays_dark) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    karst_material plaster = add_grey(world, "plaster", 220, 1, 0);
    put_box(world, around_zero(26), plaster);
    karst_material sun = add_grey(world, "sun", 255, 1, 200);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = lit_frame(karst_voxel_centre(-16, 0, 10), 60, -20);
    frame.daylight = 1;
    for (int32_t wall = -1; wall <= 5; wall += 2) {
        put_box(world, around_zero(25), KARST_AIR);
        put_box(world, box_cube((karst_int3){14, 0, 0}, 6), sun);
        put_box(world, (karst_box){{wall, -25, -25}, {wall + 1, 25, 25}}, plaster);
        radiance sealed = expose_for(renderer, frame, 4);
        assert_true(mean_green(&sealed) == 0);
        frame.look = wall < 1 ? KARST_LOOK_FACE : KARST_LOOK_CONTOUR;
    }
    put_box(world, (karst_box){{5, 15, 15}, {6, 25, 25}}, KARST_AIR);
    radiance open = continue_for(renderer, frame, 4);
    assert_true(mean_green(&open) > 0.01);
    destroy_both(renderer, world);
}

// The two halves of a frame, as views whose frusta meet in the middle.
TEST(views_that_share_the_probes_are_lit_as_one_is) {
    karst_world *world = make_cave(int3_splat(0));
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = lit_frame(karst_voxel_centre(0, 0, 10), 10, -10);
    frame.headlamp = 0.2F;
    radiance whole = expose_for(renderer, frame, 16);
    karst_view halves[2] = {karst_view_defaults(), karst_view_defaults()};
    for (uint32_t i = 0; i < 2; i++) {
        halves[i].width = LIT_WIDTH;
        halves[i].height = LIT_HEIGHT;
        assert_ok(karst_view_aim(&halves[i], &frame.camera));
        halves[i].width = LIT_WIDTH / 2;
    }
    halves[0].right = halves[1].left = 0;
    halves[1].x = LIT_WIDTH / 2;
    frame.views = halves;
    frame.view_count = 2;
    radiance split = expose_for(renderer, frame, 16);
    assert_below(mean_error(&split, &whole), 0.06);
    destroy_both(renderer, world);
}

static radiance cave_at(karst_int3 origin) {
    karst_world *world = make_cave(origin);
    karst_renderer *renderer = make_renderer(world);
    karst_light torch = karst_light_defaults();
    torch.position = at(origin, 18, 0, -26);
    karst_frame_desc frame = lit_frame(at(origin, 0, 0, 10), 10, -10);
    frame.headlamp = 1;
    frame.lights = &torch;
    frame.light_count = 1;
    expose_for(renderer, frame, 2);
    frame.camera.eye = at(origin, -1, -1, 9); // Across the edge of a chunk, and of frame space.
    radiance image = continue_for(renderer, frame, 2);
    destroy_both(renderer, world);
    return image;
}

TEST(the_picture_is_the_same_far_from_the_origin) {
    radiance near = cave_at(int3_splat(0));
    radiance far = cave_at((karst_int3){1 << 29, -(1 << 29), 1 << 29});
    assert_true(mean_green(&near) > 0);
    assert_memory_equal(&near, &far, sizeof near);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cave_is_lit_as_in_the_reference),
        cmocka_unit_test(a_yard_under_the_sky_is_lit_as_in_the_reference),
        cmocka_unit_test(bounces_add_up_in_a_glowing_box),
        cmocka_unit_test(a_sealed_room_beside_a_bright_one_stays_dark),
        cmocka_unit_test(views_that_share_the_probes_are_lit_as_one_is),
        cmocka_unit_test(the_picture_is_the_same_far_from_the_origin),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
