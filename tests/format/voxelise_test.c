// Voxelising, against the geometry of spheres and boxes.
#include "support/allocator.h"
#include "support/globe.h"
#include "support/prefabs.h"

#include <karst/voxelise.h>

static const double centre[3] = {-3.3, 70.1, 0.45};

static double radius_at(karst_int3 voxel) {
    return hypot(hypot(voxel.x + 0.5 - centre[0], voxel.y + 0.5 - centre[1]),
                 voxel.z + 0.5 - centre[2]);
}

static karst_prefab *voxelise(const karst_mesh *mesh, const karst_voxelise_desc *desc) {
    karst_prefab *prefab;
    assert_ok(karst_voxelise(mesh, desc, &prefab));
    return prefab;
}

static uint64_t count_solid(const karst_prefab *prefab) {
    uint64_t count = 0;
    karst_box box = karst_prefab_bounds(prefab);
    FOR_EACH_IN_BOX (at, box) {
        count += karst_prefab_get(prefab, at) != KARST_AIR;
    }
    return count;
}

// The voxels that are on the wrong side of two spheres, by more than the triangles are flat.
static int count_strays(karst_prefab *prefab, double inner, double outer) {
    int strays = 0;
    FOR_EACH_IN_BOX (at, box_move(around_zero(50), (karst_int3){0, 70, 0})) {
        double margin = MIN(radius_at(at) - inner, outer - radius_at(at));
        strays += fabs(margin) > 0.05 && (margin > 0) != (karst_prefab_get(prefab, at) != 0);
    }
    karst_prefab_release(prefab);
    return strays;
}

TEST(a_sphere_has_its_volume_and_its_voxels_in_either_winding) {
    karst_mesh mesh = make_globe(centre, 40, 64);
    karst_prefab *prefab = voxelise(&mesh, NULL);
    assert_true(fabs((double)count_solid(prefab) / (4 * GLOBE_PI / 3 * 40 * 40 * 40) - 1) < 0.01);
    assert_int_not_equal(count_strays(karst_prefab_retain(prefab), -1, 39.8), 0);
    assert_int_equal(count_strays(prefab, -1, 40), 0);
    uint32_t *indices = mesh.indices;
    // Every seventh triangle faces the wrong way, and then all the others do.
    for (size_t step = 21; step >= 3; step /= 7) {
        for (size_t i = 0; i < mesh.index_count; i += step) {
            uint32_t first = indices[i];
            indices[i] = indices[i + 1];
            indices[i + 1] = first;
        }
        assert_int_equal(count_strays(voxelise(&mesh, NULL), -1, 40), 0);
    }
    free_globe(&mesh);
}

TEST(small_holes_neither_flood_nor_drain_a_solid) {
    karst_mesh mesh = make_globe(centre, 40, 64);
    karst_prefab *whole = voxelise(&mesh, NULL);
    uint64_t random = 1;
    for (int hole = 0; hole < 100; hole++) {
        size_t triangle = random_next(&random) % (mesh.index_count / 3);
        memset((uint32_t *)mesh.indices + 3 * triangle, 0, 3 * sizeof(uint32_t));
    }
    karst_prefab *holed = voxelise(&mesh, NULL);
    assert_same_box(karst_prefab_bounds(holed), karst_prefab_bounds(whole));
    assert_in_range(count_solid(holed), count_solid(whole) - 20, count_solid(whole) + 20);
    karst_prefab_release(holed);
    karst_prefab_release(whole);
    free_globe(&mesh);
}

TEST(a_shell_is_as_thick_as_it_is_asked_to_be) {
    karst_mesh mesh = make_globe(centre, 40, 64);
    karst_voxelise_desc desc = karst_voxelise_defaults();
    for (int thickness = 1; thickness <= 5; thickness += 4) {
        desc.shell = (float)thickness;
        assert_int_equal(
            count_strays(voxelise(&mesh, &desc), 40 - desc.shell / 2, 40 + desc.shell / 2), 0);
    }
    free_globe(&mesh);
}

TEST(distances_follow_the_sphere_into_a_smooth_world) {
    karst_mesh mesh = make_globe(centre, 20, 96);
    karst_voxelise_desc desc = karst_voxelise_defaults();
    desc.distances = true;
    karst_prefab *prefab = voxelise(&mesh, &desc);
    karst_world *world = make_prefab_world(prefab, true);
    karst_box box = karst_prefab_bounds(prefab);
    int8_t *distances = read_distances(world, box);
    FOR_EACH_IN_BOX (at, box) {
        double expected = fmax(fmin((radius_at(at) - 20) * KARST_DISTANCE_ONE, 64), -64);
        assert_true(fabs(distances[box_index(box, at)] - expected) < 1.2);
    }
    free(distances);
    karst_world_destroy(world);
    karst_prefab_release(prefab);
    free_globe(&mesh);
}

static float positions[3 * 16];
static uint32_t indices[72];

// One or two boxes, each from a corner and an edge.
static karst_mesh make_boxes(const float (*boxes)[4], size_t count) {
    const uint32_t faces[] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                              2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
    for (size_t i = 0; i < 24 * count; i++) {
        positions[i] = boxes[i / 24][i % 3] + (i / 3 >> i % 3 & 1 ? boxes[i / 24][3] : 0);
    }
    for (uint32_t i = 0; i < 36 * count; i++) {
        indices[i] = i / 36 * 8 + faces[i % 36];
    }
    karst_mesh mesh = karst_mesh_defaults();
    mesh.positions = positions;
    mesh.indices = indices;
    mesh.vertex_count = mesh.vertex_capacity = 8 * count;
    mesh.index_count = mesh.index_capacity = 36 * count;
    return mesh;
}

static void assert_count(const karst_mesh *mesh, uint64_t voxels) {
    karst_prefab *prefab = voxelise(mesh, NULL);
    assert_int_equal(count_solid(prefab), voxels);
    karst_prefab_release(prefab);
}

TEST(boxes_are_exact_where_they_overlap_or_lie_on_voxel_centres) {
    karst_mesh mesh = make_boxes((const float[][4]){{-70, -3, 5, 100}, {10, 7, 5, 30}}, 2);
    assert_count(&mesh, 100 * 100 * 100 + 10 * 30 * 30);
    mesh = make_boxes((const float[][4]){{0.5F, 0.5F, 0.5F, 9}}, 1);
    assert_count(&mesh, 9 * 9 * 9);
}

TEST(a_sheet_that_encloses_nothing_stays) {
    karst_mesh mesh = make_boxes((const float[][4]){{0, 0, 0.25F, 90}}, 1);
    mesh.index_count = 6;
    assert_count(&mesh, 90 * 90);
    mesh.index_count = 0;
    assert_count(&mesh, 0);
}

TEST(a_voxel_takes_the_colour_of_the_nearest_triangle) {
    karst_mesh mesh = make_boxes((const float[][4]){{0, 0, 0, 51}}, 1);
    uint8_t colours[36][4];
    for (size_t corner = 0; corner < 36; corner++) {
        memcpy(colours[corner], (uint8_t[]){(uint8_t)(corner / 6 * 10), 1, 2, 255}, 4);
    }
    for (size_t corner = 30; corner < 36; corner++) {
        colours[corner][2] = (uint8_t)(positions[3 * indices[corner] + 1] * 4);
    }
    karst_voxelise_desc desc = karst_voxelise_defaults();
    desc.colours = colours[0];
    karst_prefab *prefab = voxelise(&mesh, &desc);
    assert_string_equal(material_at(prefab, (karst_int3){9, 9, 50}).name, "rgb-0a0102");
    assert_string_equal(material_at(prefab, (karst_int3){9, 50, 9}).name, "rgb-1e0102");
    assert_string_equal(material_at(prefab, (karst_int3){25, 25, 25}).name, "rgb-000102");
    for (int32_t y = 1; y < 50; y++) {
        assert_int_equal(material_at(prefab, (karst_int3){50, y, 20}).colour[2], 4 * y + 2);
    }
    karst_prefab_release(prefab);
    desc.max_colours = 4;
    prefab = voxelise(&mesh, &desc);
    karst_world *world = make_prefab_world(prefab, false);
    assert_int_equal(karst_world_material_count(world), 1 + 4 + KARST_WATER);
    karst_world_destroy(world);
    karst_prefab_release(prefab);
}

TEST(what_is_too_large_or_malformed_is_refused) {
    karst_mesh mesh = make_boxes((const float[][4]){{0, 0, 0, 2000}}, 1);
    karst_voxelise_desc desc = karst_voxelise_defaults();
    karst_prefab *prefab;
    assert_fails(karst_voxelise(&mesh, &desc, &prefab), KARST_ERROR_LIMIT, "a solid of");
    desc.voxel_size = 0.1;
    assert_fails(karst_voxelise(&mesh, &desc, &prefab), KARST_ERROR_LIMIT, "20000 voxels long");
    desc.voxel_size = 100;
    desc.origin[1] = NAN;
    assert_fails(karst_voxelise(&mesh, &desc, &prefab), KARST_ERROR_ARGUMENT, "origin");
    desc.origin[1] = 1e12;
    assert_fails(karst_voxelise(&mesh, &desc, &prefab), KARST_ERROR_LIMIT, "coordinate limit");
    desc.shell = 0.5F;
    assert_fails(karst_voxelise(&mesh, &desc, &prefab), KARST_ERROR_ARGUMENT, "thick");
    positions[4] = NAN;
    assert_int_not_equal(karst_voxelise(&mesh, NULL, &prefab), KARST_OK);
}

TEST(a_failed_allocation_leaves_nothing_behind) {
    karst_mesh mesh = make_boxes((const float[][4]){{0, 0, 0, 3}}, 1);
    test_allocator counter = {0};
    karst_allocator allocator = test_allocator_hooks(&counter);
    karst_voxelise_desc desc = karst_voxelise_defaults();
    desc.allocator = &allocator;
    desc.colours = (const uint8_t *)positions;
    for (int64_t turn = 1, failed = true; failed; turn++) {
        test_allocator_fail_at(&counter, turn);
        karst_prefab *prefab;
        karst_result result = karst_voxelise(&mesh, &desc, &prefab);
        failed = test_allocator_disarm(&counter);
        assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
        karst_prefab_release(prefab);
        assert_int_equal(counter_get(&counter.bytes), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sphere_has_its_volume_and_its_voxels_in_either_winding),
        cmocka_unit_test(small_holes_neither_flood_nor_drain_a_solid),
        cmocka_unit_test(a_shell_is_as_thick_as_it_is_asked_to_be),
        cmocka_unit_test(distances_follow_the_sphere_into_a_smooth_world),
        cmocka_unit_test(boxes_are_exact_where_they_overlap_or_lie_on_voxel_centres),
        cmocka_unit_test(a_sheet_that_encloses_nothing_stays),
        cmocka_unit_test(a_voxel_takes_the_colour_of_the_nearest_triangle),
        cmocka_unit_test(what_is_too_large_or_malformed_is_refused),
        cmocka_unit_test(a_failed_allocation_leaves_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
