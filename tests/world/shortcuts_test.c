// The short ways to common jobs: the headers' helpers, NULL for the defaults, and one-call export.
#include "support/test.h"

#include <karst/karst.h>

#include <math.h>
#include <stdio.h>

static void assert_int3(karst_int3 got, int32_t x, int32_t y, int32_t z) {
    assert_int_equal(got.x, x);
    assert_int_equal(got.y, y);
    assert_int_equal(got.z, z);
}

// Air, with a block of rock from (4, 0, 0) to (6, 3, 4).
static karst_world *world_with_block(void) {
    const karst_world_desc desc = karst_world_defaults();
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    assert_ok(karst_world_load(world, karst_box_around((karst_int3){0}, 16), NULL));
    karst_op op = karst_carve_box(karst_point_at(4, 0, 0), karst_point_at(6, 3, 4));
    op = karst_with_mode(op, KARST_FILL, KARST_ROCK);
    assert_ok(karst_world_apply(world, &op, NULL));
    return world;
}

TEST(a_point_is_in_the_voxel_below_it) {
    assert_int3(karst_voxel_of(karst_point_at(-0.01, 0.99, -1)), -1, 0, -1);
    karst_box box = karst_box_around((karst_int3){1, 2, -3}, 2);
    assert_int3(box.min, -1, 0, -5);
    assert_int3(box.max, 4, 5, 0);
}

TEST(a_ray_keeps_its_direction_at_any_length) {
    karst_world *world = world_with_block();
    const karst_point eye = karst_voxel_centre(0, 0, 0);
    const float lengths[] = {1e-30F, 1, 1e30F};
    karst_hit hit;
    for (size_t i = 0; i < 3; i++) {
        const float way[] = {2 * lengths[i], lengths[i], 0};
        karst_ray ray = karst_ray_along(eye, way, KARST_VOXELS(10));
        assert_ok(karst_world_cast(world, &ray, &hit));
        assert_int3(hit.voxel, 4, 2, 0);
        assert_int3(karst_face_normal(hit.face), -1, 0, 0);
    }
    assert_int3(karst_face_normal(KARST_FACE_POSITIVE_Z), 0, 0, 1);
    assert_int3(karst_face_normal(KARST_FACE_NONE), 0, 0, 0);

    const float bad[][3] = {{0, 0, 0}, {1, NAN, 0}, {0, 1, -INFINITY}};
    for (size_t i = 0; i < 3; i++) {
        karst_ray ray = karst_ray_along(eye, bad[i], KARST_VOXELS(10));
        assert_fails(karst_world_cast(world, &ray, &hit), KARST_ERROR_ARGUMENT, "direction");
    }
    karst_world_destroy(world);
}

TEST(null_stands_for_the_defaults) {
    const karst_noise_desc desc = karst_noise_defaults();
    karst_noise *given, *implied;
    assert_ok(karst_noise_create(&desc, NULL, &given));
    assert_ok(karst_noise_create(NULL, NULL, &implied));
    const karst_int3 at = {3, 5, 7};
    assert_true(karst_noise_at(given, at, 0, 0, 0) == karst_noise_at(implied, at, 0, 0, 0));
    karst_noise_destroy(given);
    karst_noise_destroy(implied);

    karst_world *world = world_with_block();
    karst_surface *surface;
    assert_ok(karst_surface_create(world, NULL, &surface));
    karst_surface_destroy(surface);
    karst_world_destroy(world);
}

TEST(one_call_exports_a_world_in_metres_and_leaves_it_loaded) {
    const char *path = "shortcuts.glb";
    karst_world *world = world_with_block();
    assert_ok(karst_world_export(world, path, NULL, NULL, NULL));
    assert_ok(karst_world_update(world, 100000));
    assert_true(karst_world_is_loaded(world, karst_box_around((karst_int3){0}, 16)));
    karst_world_destroy(world);

    karst_mesh_file *file;
    assert_ok(karst_mesh_file_load(path, NULL, &file));
    karst_mesh_report report = {.size = sizeof report};
    assert_ok(karst_mesh_validate(karst_mesh_file_mesh(file), NULL, &report));
    assert_true(report.closed);
    assert_true(fabs(report.volume - 0.2 * 0.3 * 0.4) < 1e-6);
    karst_mesh_file_destroy(file);
    assert_int_equal(remove(path), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_point_is_in_the_voxel_below_it),
        cmocka_unit_test(a_ray_keeps_its_direction_at_any_length),
        cmocka_unit_test(null_stands_for_the_defaults),
        cmocka_unit_test(one_call_exports_a_world_in_metres_and_leaves_it_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
