// Convex decomposition: hulls cover the voxels, are sound meshes, and leave hollows hollow.
#include "support/allocator.h"
#include "support/bowl.h"
#include "support/prefabs.h"

#include <fenv.h>

static bool in_shell(double x, double y, double z) {
    double radius = sqrt(x * x + y * y + z * z);
    return radius >= 17 && radius <= 20;
}

static bool in_ball(double x, double y, double z) {
    return x * x + y * y + z * z <= 15 * 15;
}

static bool in_crate(double x, double y, double z) {
    return fmax(fabs(x), fmax(fabs(y), fabs(z))) > 11;
}

static bool in_ell(double x, double y, double z) {
    return fabs(z) < 3 && (x < -7 || y < -4);
}

static bool in_sheet(double x, double y, double z) {
    return y == 0.5 && fabs(x) < 9 && fabs(z) < 4;
}

static bool in_crumb(double x, double y, double z) {
    return x == 0.5 && y == 0.5 && z == 0.5;
}

// Two turns about y, of radius 16 and 16 apart.
static bool in_spiral(double x, double y, double z) {
    const double pi = acos(-1), rise = remainder(y - 8 * atan2(z, x) / pi, 16);
    return hypot(hypot(x, z) - 16, rise) <= 3 && fabs(y) < 16;
}

static karst_hulls *decompose(const karst_prefab *prefab, karst_hulls_desc desc) {
    karst_hulls *hulls;
    assert_ok(karst_hulls_create(prefab, &desc, &hulls));
    assert_in_range(karst_hulls_count(hulls), 1, desc.max_hulls);
    for (size_t i = 0; i < karst_hulls_count(hulls); i++) {
        const karst_hull *hull = karst_hulls_at(hulls, i);
        assert_in_range(hull->vertex_count, 4, desc.max_vertices);
        uint32_t indices[6 * KARST_MAX_HULL_VERTICES];
        for (uint32_t at = 0; at < hull->index_count; at++) {
            const float *corner = hull->positions + 3 * (size_t)hull->indices[at];
            assert_true(hull_holds(hull, (double)corner[0], (double)corner[1], (double)corner[2]));
            indices[at] = hull->indices[at];
        }
        karst_mesh mesh = karst_mesh_defaults();
        mesh.positions = (float *)hull->positions;
        mesh.indices = indices;
        mesh.vertex_count = mesh.vertex_capacity = hull->vertex_count;
        mesh.index_count = mesh.index_capacity = hull->index_count;
        karst_mesh_report report = {.size = sizeof report};
        assert_ok(karst_mesh_validate(&mesh, NULL, &report));
        assert_true(report.fit_for_inside_tests && report.manifold && report.free_of_seams);
        assert_true(fabs(report.volume / hull->volume - 1) < 1e-4);
    }
    assert_null(karst_hulls_at(hulls, karst_hulls_count(hulls)));
    return hulls;
}

typedef struct outcome {
    size_t count;
    double ratio;
    bool holds_origin;
} outcome;

static outcome try_shape(shape_test shape, int32_t reach) {
    karst_prefab *prefab;
    assert_ok(shape_prefab(shape, reach, NULL, &prefab));
    karst_hulls *hulls = decompose(prefab, karst_hulls_defaults());
    hull_cover cover = measure_cover(prefab, hulls);
    assert_int_equal(cover.bare_corners, 0);
    outcome found = {karst_hulls_count(hulls), cover.volume_ratio, hulls_hold(hulls, 0, -0.5, 0)};
    karst_hulls_destroy(hulls);
    karst_prefab_release(prefab);
    return found;
}

TEST(the_bowl_takes_16_hulls_and_at_most_1_6_times_its_volume) {
    outcome bowl = try_shape(in_bowl, 64);
    assert_true(bowl.ratio > 1 && bowl.ratio <= 1.6);
    assert_false(bowl.holds_origin);
}

TEST(a_shell_and_a_spiral_stay_hollow) {
    assert_false(try_shape(in_shell, 20).holds_origin);
    outcome spiral = try_shape(in_spiral, 20);
    assert_false(spiral.holds_origin);
    assert_true(spiral.ratio < 2);
}

TEST(shapes_made_of_boxes_come_out_as_those_boxes) {
    const shape_test shapes[] = {in_crumb, in_sheet, in_ell, in_crate};
    const size_t boxes[] = {1, 1, 2, 6};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        outcome found = try_shape(shapes[i], 12);
        assert_int_equal(found.count, boxes[i]);
        assert_true(fabs(found.ratio - 1) < 1e-9);
    }
}

TEST(a_ball_is_one_hull_for_all_its_steps) {
    assert_int_equal(try_shape(in_ball, 16).count, 1);
}

TEST(any_voxels_are_covered_within_any_limits) {
    uint64_t random = 1;
    for (int round = 0; round < 60; round++) {
        karst_int3 corner = random_voxel(&random, around_zero(70));
        karst_box box = {corner,
                         int3_add(corner, random_voxel(&random, box_cube(int3_splat(2), 9)))};
        karst_prefab *prefab = random_prefab(&random, box, 2, NULL);
        karst_hulls_desc desc = karst_hulls_defaults();
        desc.max_hulls = (uint32_t)random_between(&random, 1, 30);
        desc.max_vertices = (uint32_t)random_between(&random, 8, 24);
        karst_hulls *hulls = decompose(prefab, desc);
        assert_int_equal(measure_cover(prefab, hulls).bare_corners, 0);
        karst_hulls_destroy(hulls);

        desc.origin.y = KARST_VOXELS(2); // Which shows that bare corners are counted.
        hulls = decompose(prefab, desc);
        assert_true(measure_cover(prefab, hulls).bare_corners > 0);
        karst_hulls_destroy(hulls);
        karst_prefab_release(prefab);
    }
}

TEST(the_rounding_mode_changes_no_bit) {
    karst_prefab *prefab;
    assert_ok(shape_prefab(in_spiral, 20, NULL, &prefab));
    karst_hulls_desc desc = karst_hulls_defaults();
    desc.max_vertices = 12;
    karst_hulls *nearest = decompose(prefab, desc), *upward;
    fesetround(FE_UPWARD);
    assert_ok(karst_hulls_create(prefab, &desc, &upward));
    fesetround(FE_TONEAREST);
    for (size_t i = 0; i < karst_hulls_count(nearest); i++) {
        const karst_hull *a = karst_hulls_at(nearest, i), *b = karst_hulls_at(upward, i);
        assert_memory_equal(a->positions, b->positions, 3 * sizeof(float) * a->vertex_count);
    }
    karst_hulls_destroy(nearest);
    karst_hulls_destroy(upward);
    karst_prefab_release(prefab);
}

TEST(bad_input_is_refused) {
    uint64_t random = 1;
    karst_prefab *beam = random_prefab(&random, (karst_box){{0, 0, 0}, {300, 2, 2}}, 1, NULL);
    karst_prefab *nothing = random_prefab(&random, around_zero(0), 1, NULL);
    karst_hulls_desc desc = karst_hulls_defaults();
    karst_hulls *hulls;
    assert_fails(karst_hulls_create(beam, &desc, &hulls), KARST_ERROR_LIMIT, "spans 300 by 2 by 2");
    assert_ok(karst_hulls_create(nothing, &desc, &hulls));
    assert_int_equal(karst_hulls_count(hulls), 0);
    karst_hulls_destroy(hulls);
    desc.tolerance = NAN;
    assert_fails(karst_hulls_create(nothing, &desc, &hulls), KARST_ERROR_ARGUMENT, "tolerance");
    desc.max_vertices = 7;
    assert_fails(karst_hulls_create(nothing, &desc, &hulls), KARST_ERROR_LIMIT, "max_vertices");
    desc.max_hulls = 0;
    assert_fails(karst_hulls_create(nothing, &desc, &hulls), KARST_ERROR_LIMIT, "max_hulls");
    karst_prefab_release(beam);
    karst_prefab_release(nothing);
}

TEST(running_out_of_memory_leaks_nothing) {
    test_allocator counter = {0};
    karst_allocator hooks = test_allocator_hooks(&counter);
    karst_prefab *prefab;
    assert_ok(shape_prefab(in_ell, 12, &hooks, &prefab));
    karst_hulls_desc desc = karst_hulls_defaults();
    bool failed = true;
    for (int64_t turn = 1; failed; turn++) {
        karst_hulls *hulls;
        test_allocator_fail_at(&counter, turn);
        karst_result result = karst_hulls_create(prefab, &desc, &hulls);
        failed = test_allocator_disarm(&counter);
        assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
        karst_hulls_destroy(hulls);
    }
    karst_prefab_release(prefab);
    assert_int_equal(counter_get(&counter.bytes), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bowl_takes_16_hulls_and_at_most_1_6_times_its_volume),
        cmocka_unit_test(a_shell_and_a_spiral_stay_hollow),
        cmocka_unit_test(shapes_made_of_boxes_come_out_as_those_boxes),
        cmocka_unit_test(a_ball_is_one_hull_for_all_its_steps),
        cmocka_unit_test(any_voxels_are_covered_within_any_limits),
        cmocka_unit_test(the_rounding_mode_changes_no_bit),
        cmocka_unit_test(bad_input_is_refused),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
