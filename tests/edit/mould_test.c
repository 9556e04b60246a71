// Blending, smoothening and flattening, against the geometry that they should leave.
#include "support/shapes.h"

enum { MATERIALS = KARST_WATER + 1 };

// Rock below y = 0.25.
static karst_world *make_floor(bool smooth) {
    karst_world *world = make_world_of(&karst_empty_generator, around_zero(64), NULL, smooth);
    karst_op floor = op_on_box((karst_box){{-60, -40, -60}, {60, 0, 60}}, KARST_FILL, KARST_ROCK);
    floor.b.y += KARST_FIXED_ONE / 4;
    must_apply(world, floor);
    return world;
}

// The floor and the op's shape, with a quarter circle in the seam.
static double distance_to_blend(const void *context, place at) {
    const karst_op *op = context;
    double radius = (double)op->blend / KARST_FIXED_ONE;
    double floor = op->mode == KARST_CARVE ? 0.25 - at.y : at.y - 0.25;
    double shape = distance_to_op(op, at);
    return fmax(radius, fmin(floor, shape)) -
           hypot(fmax(radius - floor, 0), fmax(radius - shape, 0));
}

TEST(a_blend_rounds_the_seam_to_its_radius) {
    karst_world *world = make_floor(true);
    const int32_t radii[] = {1, 4, KARST_MAX_BLEND};
    for (size_t i = 0; i < 2 * COUNT_OF(radii); i++) {
        int32_t radius = radii[i / 2];
        karst_op op = karst_carve_capsule((karst_point){40, -2000, -90},
                                          (karst_point){200, 2000, 30}, KARST_VOXELS(7));
        op = karst_with_blend(karst_with_mode(op, i % 2 ? KARST_FILL : KARST_CARVE, KARST_ORE),
                              KARST_VOXELS(radius));
        must_apply(world, op);
        double error = surface_error(world, around_zero(28), 0, KARST_MESHER_MARCHING_CUBES,
                                     distance_to_blend, &op);
        assert_true(error < 0.15);
        assert_ok(karst_world_undo(world, NULL));
    }
    karst_world_destroy(world);
}

TEST(a_blend_that_meets_nothing_is_the_plain_op) {
    for (int round = 0; round < 4; round++) {
        bool is_fill = round % 2;
        karst_world *world =
            make_world_of(is_fill ? &karst_empty_generator : &karst_solid_generator,
                          around_zero(64), NULL, round / 2);
        karst_op op = karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(10));
        op = karst_with_mode(op, is_fill ? KARST_FILL : KARST_CARVE, KARST_ORE);
        karst_report *report = make_report();
        op.blend = KARST_VOXELS(5);
        assert_ok(karst_world_apply(world, &op, report));
        assert_int_equal(
            karst_report_added(report, KARST_ORE) + karst_report_removed(report, KARST_ROCK), 4169);
        karst_report_destroy(report);
        karst_world_destroy(world);
    }
}

static double distance_to_floor(const void *context, place at) {
    (void)context;
    return at.y - 0.25;
}

TEST(smoothening_wears_a_bump_down_and_leaves_a_plane_where_it_is) {
    karst_world *world = make_floor(true);
    karst_op brush = karst_carve_sphere(karst_voxel_corner(0, 0, 0), KARST_VOXELS(14));
    brush.mode = KARST_SMOOTHEN;
    uint64_t flat = karst_world_hash(world);
    must_apply(world, brush);
    assert_int_equal(karst_world_hash(world), flat);

    must_apply(world, karst_with_mode(karst_carve_sphere(brush.a, KARST_VOXELS(3)), KARST_FILL,
                                      KARST_ORE));
    double height = 3;
    for (int round = 0; round < 8; round++) {
        must_apply(world, brush);
        double lower = surface_error(world, around_zero(20), 0, KARST_MESHER_MARCHING_CUBES,
                                     distance_to_floor, NULL);
        assert_true(lower < height);
        height = lower;
    }
    assert_true(height < 1.2);
    karst_world_destroy(world);
}

TEST(smoothening_fills_a_dent_with_what_is_beside_it_but_never_with_bedrock) {
    for (karst_material material = KARST_ORE; material <= (karst_material)KARST_BEDROCK;
         material++) {
        karst_world *world = make_world(&karst_empty_generator, around_zero(64));
        karst_material voxels[12 * 12 * 12];
        FOR_EACH_IN_BOX (at, around_zero(6)) {
            voxels[box_index(around_zero(6), at)] =
                int3_equal(at, int3_splat(0)) ? KARST_AIR : material;
        }
        assert_ok(karst_world_write(world, around_zero(6), voxels, NULL));
        must_apply(world, op_on_box(around_zero(2), KARST_SMOOTHEN, KARST_AIR));
        karst_material found;
        assert_ok(karst_world_get(world, int3_splat(0), &found));
        assert_int_equal(found, material == KARST_BEDROCK ? KARST_AIR : material);
        karst_world_destroy(world);
    }
}

static double distance_to_ramp(const void *context, place at) {
    (void)context;
    return (at.x + 3 * (at.y - 1) - at.z) / sqrt(11);
}

TEST(flattening_leaves_the_plane_inside_its_shape_and_nothing_changed_outside) {
    karst_world *world = make_smooth_world(&karst_cave_generator, around_zero(64));
    karst_material *before = read_voxels(world, around_zero(30));
    karst_op op = karst_carve_sphere(karst_voxel_corner(0, 0, 0), KARST_VOXELS(24));
    op = karst_flatten_to(op, karst_voxel_corner(0, 1, 0), (karst_int3){1, 3, -1}, KARST_ORE);
    must_apply(world, op);
    assert_true(surface_error(world, around_zero(11), 0, KARST_MESHER_MARCHING_CUBES,
                              distance_to_ramp, NULL) < 0.04);
    karst_material *after = read_voxels(world, around_zero(30));
    FOR_EACH_IN_BOX (at, around_zero(30)) {
        place centre = {at.x + 0.5, at.y + 0.5, at.z + 0.5};
        size_t index = box_index(around_zero(30), at);
        karst_material expected = before[index];
        if (distance_to_op(&op, centre) <= 0) {
            expected = expected == KARST_AIR ? KARST_ORE : expected;
            expected = distance_to_ramp(NULL, centre) > 0 ? KARST_AIR : expected;
        }
        assert_int_equal(after[index], expected);
    }
    free(before);
    free(after);
    karst_world_destroy(world);
}

static double distance_to_level(const void *height, place at) {
    return at.y - *(const double *)height;
}

TEST(strength_goes_part_of_the_way_and_a_blend_fades_it_out) {
    karst_world *world = make_floor(true);
    karst_op op = op_on_box(around_zero(20), KARST_CARVE, KARST_AIR);
    op = karst_flatten_to(op, (karst_point){0, 4 * 256 + 64, 0}, (karst_int3){0, 1, 0}, KARST_ORE);
    op.strength = KARST_FIXED_ONE / 2;
    op.blend = KARST_VOXELS(8);
    must_apply(world, op);
    assert_true(surface_error(world, around_zero(8), 0, KARST_MESHER_MARCHING_CUBES,
                              distance_to_level, &(double){2.25}) < 0.04);
    // Two voxels inside the skin, a quarter of that is left.
    karst_box rim = {{17, -4, -4}, {18, 6, 4}};
    assert_true(surface_error(world, (karst_box){rim.min, {19, 6, 4}}, 0,
                              KARST_MESHER_MARCHING_CUBES, distance_to_level,
                              &(double){0.65}) < 0.3);
    karst_world_destroy(world);
}

static void check_counts(karst_world *world, karst_op op, karst_report *report) {
    const karst_box box = around_zero(24);
    karst_material *before = read_voxels(world, box);
    assert_ok(karst_world_apply(world, &op, report));
    karst_material *after = read_voxels(world, box);
    int8_t *distances = read_distances(world, box);
    uint64_t removed[MATERIALS] = {0};
    uint64_t added[MATERIALS] = {0};
    for (size_t i = 0; i < box_volume(box); i++) {
        removed[before[i]] += before[i] != after[i];
        added[after[i]] += before[i] != after[i];
        assert_true((distances[i] > 0) == (after[i] == KARST_AIR));
    }
    for (karst_material id = 1; id < (karst_material)MATERIALS; id++) {
        assert_int_equal(karst_report_removed(report, id), removed[id]);
        assert_int_equal(karst_report_added(report, id), added[id]);
    }
    assert_int_equal(removed[KARST_BEDROCK] + (op.power < 20 ? removed[KARST_ORE] : 0), 0);
    free(before);
    free(after);
    free(distances);
}

TEST(moulds_count_exactly_spare_what_resists_and_undo) {
    for (int smooth = 0; smooth < 2; smooth++) {
        karst_world *world = make_world_of(&karst_cave_generator, around_zero(64), NULL, smooth);
        karst_report *report = make_report();
        uint64_t random = 1;
        for (int round = 0; round < 60; round++) {
            karst_op op = random_mould(&random, around_zero(16), 8);
            op.power = round % 3 == 0 ? 15 : op.power;
            check_counts(world, op, report);
        }
        assert_int_not_equal(karst_world_hash(world), 0);
        while (karst_world_undo(world, report) == KARST_OK) {
            assert_int_equal(karst_report_conflicts(report), 0);
        }
        assert_int_equal(karst_world_hash(world), 0);
        karst_report_destroy(report);
        karst_world_destroy(world);
    }
}

static karst_op moved_by(karst_op op, karst_fixed way) {
    karst_point *points[] = {&op.a, &op.b, &op.plane_point};
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        *points[i] = (karst_point){points[i]->x + way, points[i]->y + way, points[i]->z + way};
    }
    return op;
}

TEST(chunk_borders_leave_no_trace) {
    const int32_t shift = 29;
    karst_world *across = make_smooth_world(&karst_empty_generator, around_zero(64));
    karst_world *within = make_smooth_world(&karst_empty_generator, box_cube(int3_splat(-64), 192));
    uint64_t random = 2;
    for (int round = 0; round < 40; round++) {
        karst_op op = random_mould(&random, around_zero(16), 8);
        must_apply(across, op);
        must_apply(within, moved_by(op, KARST_VOXELS(shift)));
    }
    int8_t *first = read_distances(across, around_zero(24));
    int8_t *second = read_distances(within, box_move(around_zero(24), int3_splat(shift)));
    assert_true(memcmp(first, second, box_volume(around_zero(24))) == 0);
    free(first);
    free(second);
    karst_world_destroy(across);
    karst_world_destroy(within);
}

TEST(a_mould_needs_the_chunks_that_it_only_reads) {
    karst_world *world = make_world(&karst_solid_generator, box_cube(int3_splat(0), 64));
    karst_op op = karst_carve_sphere(karst_voxel_centre(52, 30, 30), KARST_VOXELS(5));
    op.blend = KARST_VOXELS(4);
    assert_fails(karst_world_apply(world, &op, NULL), KARST_ERROR_NOT_LOADED, "not loaded");
    op.load_first = true;
    must_apply(world, op);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blend_rounds_the_seam_to_its_radius),
        cmocka_unit_test(a_blend_that_meets_nothing_is_the_plain_op),
        cmocka_unit_test(smoothening_wears_a_bump_down_and_leaves_a_plane_where_it_is),
        cmocka_unit_test(smoothening_fills_a_dent_with_what_is_beside_it_but_never_with_bedrock),
        cmocka_unit_test(flattening_leaves_the_plane_inside_its_shape_and_nothing_changed_outside),
        cmocka_unit_test(strength_goes_part_of_the_way_and_a_blend_fades_it_out),
        cmocka_unit_test(moulds_count_exactly_spare_what_resists_and_undo),
        cmocka_unit_test(chunk_borders_leave_no_trace),
        cmocka_unit_test(a_mould_needs_the_chunks_that_it_only_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
