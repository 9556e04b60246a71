// The renderer's answers to bad input and to missing things.
#include "render/pictures.h"
#include "support/allocator.h"

#include <ctype.h>

// Changes one field of a good frame, which must then be refused.
#define assert_refuses(field, value, result, words)                                                \
    do {                                                                                           \
        karst_frame_desc bad = frame_from(karst_voxel_centre(0, 0, 0), 0, 0);                      \
        bad.field = (value);                                                                       \
        assert_fails(karst_frame_check(&bad), result, words);                                      \
        assert_fails(karst_render(renderer, &bad), result, words);                                 \
    } while (0)

TEST(a_bad_frame_is_named_and_the_last_good_one_stays) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    karst_renderer *renderer = make_renderer(world);
    karst_hit hit;
    assert_fails(karst_renderer_pick(renderer, 0, 0, &hit), KARST_ERROR_ARGUMENT, "no frame");
    assert_true(karst_renderer_pass_ms(renderer, "hit") == 0);
    look_ahead(renderer, frame_from(karst_voxel_centre(1, 2, 3), 0, 0));

    assert_refuses(width, 0, KARST_ERROR_ARGUMENT, "0x59");
    assert_refuses(height, 100000, KARST_ERROR_LIMIT, "from 1 to 8192");
    assert_refuses(camera.yaw, NAN, KARST_ERROR_ARGUMENT, "yaw");
    assert_refuses(camera.yaw, INFINITY, KARST_ERROR_ARGUMENT, "yaw");
    assert_refuses(camera.pitch, NAN, KARST_ERROR_ARGUMENT, "pitch");
    assert_refuses(camera.pitch, 91, KARST_ERROR_ARGUMENT, "pitch");
    assert_refuses(camera.fov, NAN, KARST_ERROR_ARGUMENT, "field of view");
    assert_refuses(camera.fov, 0, KARST_ERROR_ARGUMENT, "field of view");
    assert_refuses(camera.fov, 180, KARST_ERROR_ARGUMENT, "field of view");
    assert_refuses(camera.eye.y, INT64_MIN, KARST_ERROR_LIMIT, "eye");
    assert_refuses(camera.eye.x, KARST_VOXELS(KARST_COORDINATE_LIMIT + 1), KARST_ERROR_LIMIT,
                   "eye");
    assert_refuses(headlamp, -1, KARST_ERROR_ARGUMENT, "headlamp");
    assert_refuses(daylight, NAN, KARST_ERROR_ARGUMENT, "daylight");
    assert_refuses(look, (karst_look)9, KARST_ERROR_ARGUMENT, "look");
    assert_refuses(debug_view, (karst_debug_view)9, KARST_ERROR_ARGUMENT, "debug view");
    assert_refuses(bloom, 1.5F, KARST_ERROR_ARGUMENT, "bloom");
    assert_refuses(exposure, NAN, KARST_ERROR_ARGUMENT, "exposure");
    assert_refuses(exposure_stops, 17, KARST_ERROR_ARGUMENT, "stops");
    assert_refuses(seconds, -1, KARST_ERROR_ARGUMENT, "seconds");
    assert_refuses(skips, UINT32_MAX, KARST_ERROR_ARGUMENT, "skips");
    assert_refuses(size, 0, KARST_ERROR_ARGUMENT, "size");
    assert_fails(karst_render(renderer, NULL), KARST_ERROR_ARGUMENT, "NULL");

    float depth;
    assert_fails(karst_renderer_read_depth(renderer, &depth, 0), KARST_ERROR_ARGUMENT, "room");
    assert_fails(karst_renderer_pick(renderer, 1, 0, &hit), KARST_ERROR_ARGUMENT, "outside");
    assert_ok(karst_renderer_pick(renderer, 0, 0, &hit));
    assert_true(int3_equal(hit.voxel, (karst_int3){1, 2, 3}));
    assert_true(karst_renderer_pass_ms(renderer, "hit") > 0);
    assert_true(karst_renderer_pass_ms(renderer, "no such pass") == 0);
    destroy_both(renderer, world);
}

TEST(the_most_extreme_frames_that_are_allowed_are_right) {
    karst_box corner = box_cube(int3_splat(KARST_COORDINATE_LIMIT - 128), 128);
    karst_world *world = make_world(&karst_cave_generator, corner);
    karst_point eye = karst_voxel_corner(corner.max.x - 1, corner.max.y - 20, corner.max.z - 20);
    must_apply(world,
               op_on_box(box_cube(int3_add(corner.max, int3_splat(-40)), 40), KARST_CARVE, 0));
    karst_renderer *renderer = make_renderer(world);
    const float fields[] = {1e-30F, 0.01F, 179.999F};
    for (size_t i = 0; i < 2 * COUNT_OF(fields); i++) {
        karst_frame_desc frame = frame_from(eye, 3600000 - 70, 11);
        frame.camera.fov = fields[i / 2];
        frame.width = i % 2 ? KARST_MAX_IMAGE_SIZE : 1;
        frame.height = i % 2 ? 1 : KARST_MAX_IMAGE_SIZE;
        assert_agrees_with(cast_exactly, renderer, world, frame);
    }
    destroy_both(renderer, world);
}

static void assert_not_made(karst_world *world, karst_renderer_desc desc, karst_result result,
                            const char *words) {
    karst_renderer *renderer;
    assert_fails(karst_renderer_create(world, &desc, &renderer), result, words);
    assert_null(renderer);
}

TEST(a_device_is_found_by_part_of_its_name) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(0));
    karst_renderer_desc desc = karst_renderer_defaults();
    karst_renderer *best = make_renderer(world);
    char part[8] = {0};
    for (size_t i = 0; i < 6; i++) {
        char letter = karst_renderer_device_name(best)[i + 1];
        part[i] = (char)(isalpha((unsigned char)letter) ? letter ^ ('a' ^ 'A') : letter);
    }
    desc.device = part;
    karst_renderer *named = make_renderer_with(world, desc);
    assert_string_equal(karst_renderer_device_name(named), karst_renderer_device_name(best));
    assert_int_equal(karst_renderer_is_software(named),
                     strstr(karst_renderer_device_name(named), "llvmpipe") != NULL);
    desc.device = "abacus";
    assert_not_made(world, desc, KARST_ERROR_NOT_FOUND, karst_renderer_device_name(best));
    drop_renderer(best);
    destroy_both(named, world);
}

TEST(a_mirror_past_its_limits_is_refused) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(0));
    karst_renderer_desc desc = karst_renderer_defaults();
    assert_not_made(NULL, desc, KARST_ERROR_ARGUMENT, "world");
    desc.mirror_bytes = 1000;
    assert_not_made(world, desc, KARST_ERROR_LIMIT, "too small");
    desc.mirror_bytes = UINT64_MAX;
    assert_not_made(world, desc, KARST_ERROR_LIMIT, "2 GiB");
    desc.mirror_radius = 0;
    assert_not_made(world, desc, KARST_ERROR_LIMIT, "radius");
    karst_world_destroy(world);
}

TEST(making_a_renderer_survives_each_allocation_failing) {
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_world *world = make_world_with(&karst_solid_generator, around_zero(64), &hooks);
    bool failed = true;
    for (int64_t turn = 1; failed; turn++) {
        karst_renderer *renderer;
        test_allocator_fail_at(&allocator, turn);
        karst_result result = karst_renderer_create(world, NULL, &renderer);
        failed = test_allocator_disarm(&allocator);
        assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
        karst_renderer_destroy(renderer);
    }
    karst_world_destroy(world);
    assert_int_equal(counter_get(&allocator.bytes), 0);
}

TEST(a_renderer_that_turns_to_another_world_is_as_new_even_after_a_failure) {
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_world *first = make_world_with(&karst_solid_generator, around_zero(64), &hooks);
    karst_world *second = make_world_with(&karst_empty_generator, around_zero(64), &hooks);
    must_apply(second, op_on_box(box_cube((karst_int3){-4, -4, -20}, 8), KARST_FILL, KARST_ORE));
    karst_frame_desc frame = frame_from(karst_voxel_centre(0, 0, 0), 0, 0);
    frame.restart = false;
    frame.exposure = 0;
    karst_renderer *renderer = make_renderer(second);
    picture expected = take_picture(renderer, frame);
    assert_ok(karst_renderer_set_world(renderer, first));
    assert_int_equal(look_ahead(renderer, frame).material, KARST_ROCK);

    assert_fails(karst_renderer_set_world(renderer, NULL), KARST_ERROR_ARGUMENT, "world");
    test_allocator_fail_at(&allocator, 1);
    assert_fails(karst_renderer_set_world(renderer, second), KARST_ERROR_MEMORY, "memory");
    assert_true(test_allocator_disarm(&allocator));
    karst_world_destroy(first);
    assert_fails(karst_render(renderer, &frame), KARST_ERROR_ARGUMENT, "no world");
    const karst_mesh mesh = karst_mesh_defaults();
    assert_fails(karst_renderer_add_mesh(renderer, &mesh, &(karst_mesh_id){0}),
                 KARST_ERROR_ARGUMENT, "no world");
    assert_int_equal(stats_of(renderer).chunks, 0);

    assert_ok(karst_renderer_set_world(renderer, second));
    assert_draws(renderer, frame, expected);
    free_picture(expected);
    destroy_both(renderer, second);
    assert_int_equal(counter_get(&allocator.bytes), 0);
}

// It hides the drivers for good, so it runs last.
TEST(without_a_driver_the_message_says_what_to_install) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(0));
    assert_int_equal(setenv("VK_DRIVER_FILES", "no-such-driver.json", 1), 0);
    assert_not_made(world, karst_renderer_defaults(), KARST_ERROR_UNSUPPORTED, "lavapipe");
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_frame_is_named_and_the_last_good_one_stays),
        cmocka_unit_test(the_most_extreme_frames_that_are_allowed_are_right),
        cmocka_unit_test(a_device_is_found_by_part_of_its_name),
        cmocka_unit_test(a_mirror_past_its_limits_is_refused),
        cmocka_unit_test(making_a_renderer_survives_each_allocation_failing),
        cmocka_unit_test(a_renderer_that_turns_to_another_world_is_as_new_even_after_a_failure),
        cmocka_unit_test(without_a_driver_the_message_says_what_to_install),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
