// Fields as the shapes of ops.
#include "support/allocator.h"
#include "support/shapes.h"

static karst_field *compile(karst_field_builder *builder, karst_term term) {
    karst_field *field;
    assert_ok(karst_field_compile(builder, term, &field));
    karst_field_builder_destroy(builder);
    return field;
}

// A sphere of radius 1 whose values are `steepness` times its distances.
static karst_field *make_ball(double steepness) {
    karst_field_builder *builder;
    assert_ok(karst_field_builder_create(NULL, &builder));
    const karst_term factors[] = {karst_field_sphere(builder, 1),
                                  karst_field_number(builder, steepness)};
    return compile(builder, karst_field_call(builder, "*", factors, 2, NULL, 0));
}

// Sheets that wave through all of space.
static karst_field *make_waves(void) {
    karst_field_builder *builder;
    assert_ok(karst_field_builder_create(NULL, &builder));
    karst_term waves[3];
    for (size_t axis = 0; axis < 3; axis++) {
        karst_term along =
            karst_field_call(builder, (const char *[]){"x", "y", "z"}[axis], NULL, 0, NULL, 0);
        waves[axis] = karst_field_call(builder, "sin", &along, 1, NULL, 0);
    }
    waves[1] = karst_field_call(builder, "*", waves, 2, NULL, 0);
    return compile(builder, karst_field_call(builder, "+", waves + 1, 2, NULL, 0));
}

TEST(a_field_is_as_good_as_the_sphere_that_it_describes_however_steep_and_far_out) {
    const int32_t far = KARST_COORDINATE_LIMIT - 32;
    for (int round = 0; round < 6; round++) {
        karst_field *ball = make_ball((double[]){1, 40, 0.01}[round % 3]);
        karst_box box = box_move(around_zero(16), int3_splat(round < 3 ? 0 : far));
        karst_point centre = karst_voxel_corner(box.min.x + 16, box.min.y + 16, box.min.z + 16);
        centre.x += 77;
        karst_world *plain = make_smooth_world(&karst_solid_generator, box);
        karst_world *world = make_smooth_world(&karst_solid_generator, box);
        must_apply(plain, karst_carve_sphere(centre, KARST_VOXELS(10)));
        karst_op op = karst_op_defaults();
        assert_ok(karst_op_set_field(&op, ball, centre, KARST_VOXELS(10)));
        must_apply(world, op);
        assert_int_equal(hash_of(world, box), hash_of(plain, box));
        karst_field_release(ball);
        karst_world_destroy(plain);
        karst_world_destroy(world);
    }
}

TEST(an_op_takes_just_the_voxels_of_its_box_where_the_field_is_solid) {
    karst_field *waves = make_waves();
    for (int smooth = 0; smooth < 2; smooth++) {
        karst_world *world = make_world_of(&karst_empty_generator, around_zero(64), NULL, smooth);
        karst_op op = karst_op_defaults();
        assert_fails(karst_op_set_field(&op, waves, karst_voxel_corner(1, 2, 3), KARST_VOXELS(8)),
                     KARST_ERROR_LIMIT, "no end along x");
        const karst_box box = {{-30, -21, -9}, {27, 40, 33}};
        op.a = karst_voxel_corner(box.min.x, box.min.y, box.min.z);
        op.b = karst_voxel_corner(box.max.x, box.max.y, box.max.z);
        karst_report *report = make_report();
        op = karst_with_mode(op, KARST_FILL, KARST_ORE);
        assert_ok(karst_world_apply(world, &op, report));
        karst_material *voxels = read_voxels(world, around_zero(44));
        uint64_t solid = 0;
        FOR_EACH_IN_BOX (at, around_zero(44)) {
            double value = sin((at.x - 0.5) / 8) * sin((at.y - 1.5) / 8) + sin((at.z - 2.5) / 8);
            bool is_solid = voxels[box_index(around_zero(44), at)] == KARST_ORE;
            assert_true(is_solid == (box_holds(box, at) && value <= 0) || fabs(value) < 1e-6);
            solid += is_solid;
        }
        assert_int_equal(karst_report_added(report, KARST_ORE), solid);
        assert_ok(karst_world_undo(world, NULL));
        assert_int_equal(karst_world_hash(world), 0);
        free(voxels);
        karst_report_destroy(report);
        karst_world_destroy(world);
    }
    karst_field_release(waves);
}

TEST(a_bad_field_op_says_what_is_wrong) {
    karst_field *ball = make_ball(1);
    karst_op op = karst_op_defaults();
    op.shape = KARST_SHAPE_FIELD;
    assert_fails(karst_op_check(&op), KARST_ERROR_ARGUMENT, "`field` is NULL");
    assert_fails(karst_op_set_field(&op, ball, op.a, 0), KARST_ERROR_ARGUMENT, "scale is 0");
    assert_fails(karst_op_set_field(&op, ball, op.a, KARST_VOXELS(1100)), KARST_ERROR_LIMIT,
                 "2048");
    assert_fails(karst_op_set_field(&op, ball, (karst_point){INT64_MAX, 0, 0}, 1),
                 KARST_ERROR_LIMIT, "origin");
    karst_field_release(ball);
}

TEST(failing_each_allocation_of_a_field_op_changes_nothing) {
    karst_field *ball = make_ball(1);
    karst_op op = karst_op_defaults();
    assert_ok(karst_op_set_field(&op, ball, op.a, KARST_VOXELS(3)));
    bool failed = true;
    for (int64_t turn = 1; failed; turn++) {
        test_allocator allocator = {0};
        karst_allocator hooks = test_allocator_hooks(&allocator);
        karst_world *world = make_world_of(&karst_solid_generator, around_zero(64), &hooks, true);
        test_allocator_fail_at(&allocator, turn);
        karst_result result = karst_world_apply(world, &op, NULL);
        failed = test_allocator_disarm(&allocator);
        if (result != KARST_OK) {
            assert_fails(result, KARST_ERROR_MEMORY, "memory");
            assert_int_equal(karst_world_hash(world), 0);
            must_apply(world, op);
        }
        karst_replay *replay;
        assert_ok(karst_replay_create(world, &replay));
        assert_ok(karst_replay_step(replay, 1, NULL));
        assert_true(karst_replay_matches(replay));
        karst_replay_destroy(replay);
        karst_world_destroy(world);
        assert_int_equal(counter_get(&allocator.bytes), 0);
    }
    karst_field_release(ball);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_field_is_as_good_as_the_sphere_that_it_describes_however_steep_and_far_out),
        cmocka_unit_test(an_op_takes_just_the_voxels_of_its_box_where_the_field_is_solid),
        cmocka_unit_test(a_bad_field_op_says_what_is_wrong),
        cmocka_unit_test(failing_each_allocation_of_a_field_op_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
