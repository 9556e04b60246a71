// Ops of every shape and mode, against the dense model.
#include "edit/model.h"
#include "edit/op.h"
#include "edit/stage.h"

#include <fenv.h>

TEST(a_sphere_of_radius_ten_removes_4169_voxels) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    karst_report *report = make_report();
    karst_op dig = karst_carve_sphere(karst_voxel_centre(-1, 0, 3), KARST_VOXELS(10));
    assert_ok(karst_world_apply(world, &dig, report));
    assert_int_equal(karst_report_removed(report, KARST_ROCK), 4169);
    assert_int_equal(karst_report_sequence(report), 1);
    karst_box bounds = karst_report_bounds(report);
    assert_memory_equal(&bounds, (&(karst_box){{-11, -10, -7}, {10, 11, 14}}), sizeof bounds);

    assert_ok(karst_world_apply(world, &dig, report));
    assert_int_equal(karst_report_removed(report, KARST_ROCK), 0);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

static void write_noise(karst_world *world, model *m, karst_report *report, uint64_t *random) {
    karst_box box = box_intersection(m->box, box_cube(random_voxel(random, m->box), 13));
    karst_material voxels[13 * 13 * 13];
    for (size_t i = 0; i < COUNT_OF(voxels); i++) {
        voxels[i] = (karst_material)random_between(random, KARST_AIR, KARST_CRYSTAL);
    }
    model_write(m, box, voxels);
    assert_ok(karst_world_write(world, box, voxels, report));
}

// Makes a tool that hits something and stays inside a box. Returns the capsule that it digs.
static karst_op random_tool(karst_world *world, uint64_t *random, karst_box box, karst_op *tool) {
    karst_hit hit = {.outcome = KARST_RAY_MISSED};
    for (int tries = 0; hit.outcome != KARST_RAY_HIT; tries++) {
        assert_true(tries < 1000);
        *tool = random_op(random, box, 18);
        tool->shape = KARST_SHAPE_TOOL;
        tool->radius /= 6;
        tool->depth = random_between(random, 0, KARST_VOXELS(5));
        tool->ray = (karst_ray){tool->a, random_voxel(random, around_zero(4)), KARST_VOXELS(8)};
        (void)karst_world_cast(world, &tool->ray, &hit); // It refuses a direction of zero.
    }
    return model_tool_capsule(tool, hit);
}

static void compare_with_model(karst_box box, uint64_t random) {
    karst_world *world = with_frozen_water(make_world(&karst_cave_generator, box));
    karst_report *report = make_report();
    model m;
    model_init(&m, world, box);
    uint64_t generated = hash_of(world, box_scale(box_coarsen(box, 6), 64));
    for (int round = 0; round < 180; round++) {
        karst_op op = random_op(&random, box, round % 3 == 0 ? 20 : 6);
        karst_op shape = round % 7 == 1 ? random_tool(world, &random, box, &op) : op;
        if (round % 4 == 0) {
            shape.power = op.power =
                m.materials[random_between(&random, KARST_ROCK, KARST_CRYSTAL)].hardness;
        }
        if (round % 10 == 9) {
            write_noise(world, &m, report, &random);
        } else {
            uint64_t before = karst_world_hash(world);
            model_apply(&m, &shape);
            assert_ok(karst_world_dry_run(world, &op, report));
            assert_true(model_matches_report(&m, report));
            assert_int_equal(karst_world_hash(world), before);
            assert_ok(karst_world_apply(world, &op, report));
        }
        assert_true(model_matches_report(&m, report));
        assert_true(model_matches_world(&m, world));
    }
    uint64_t current = hash_of(world, box_scale(box_coarsen(box, 6), 64));
    assert_int_equal(karst_world_hash(world), current - generated);

    m.voxels[1234] ^= 1;
    m.too_hard[KARST_ORE]++;
    assert_false(model_matches_world(&m, world));
    assert_false(model_matches_report(&m, report));
    free(m.voxels);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(random_ops_across_zero_match_the_model) {
    compare_with_model(around_zero(28), 1);
}

TEST(random_ops_at_the_coordinate_limits_match_the_model) {
    const int32_t limit = KARST_COORDINATE_LIMIT;
    compare_with_model((karst_box){{limit - 72, -limit, limit - 44}, {limit, -limit + 44, limit}},
                       2);
    compare_with_model((karst_box){{-limit, limit - 72, -limit}, {-limit + 44, limit, -limit + 44}},
                       3);
}

// Checks the bricks along a line through a shape, and returns how many of them its skin cuts.
static int check_line_of_bricks(const karst_op *op, const karst_stencil *stencil,
                                karst_int3 start) {
    int cut = 0;
    for (int32_t x = stencil->bounds.min.x & ~7; x < stencil->bounds.max.x; x += 8) {
        karst_int3 corner = {x, start.y & ~7, start.z & ~7};
        karst_cover cover = karst_stencil_cover(stencil, corner, 8);
        karst_mask mask = mask_all(cover == COVER_ALL);
        if (cover == COVER_PART) {
            stencil->cut(stencil, corner, &mask);
        }
        cut += !mask_is_empty(&mask) && !mask_is_full(&mask);
        for (uint32_t voxel = 0; voxel < 512; voxel += cover == COVER_PART ? 1 : 73) {
            assert_true(mask_get(&mask, voxel) ==
                        model_shape_holds(op, int3_add(corner, place_at(voxel))));
        }
    }
    return cut;
}

// Checks the cuts of the chunk that holds a voxel, and returns how many voxels they hold.
static uint32_t check_cuts(const karst_op *op, const karst_stencil *stencil, karst_int3 voxel) {
    static karst_cut cuts[CHUNK_BRICKS];
    karst_box bricks = bricks_in(int3_shift_down(voxel, CHUNK_SHIFT), stencil->bounds);
    karst_mask masks[CHUNK_BRICKS] = {{{0}}};
    for (size_t i = karst_stencil_cut_bricks(stencil, bricks, cuts); i-- > 0;) {
        masks[cuts[i].brick] = cuts[i].voxels;
    }
    uint32_t held = 0, wrong = 0;
    FOR_EACH_IN_BOX (at, box_scale(bricks, KARST_BRICK_SIZE)) {
        bool is_cut =
            mask_get(&masks[place_index(int3_shift_down(at, BRICK_SHIFT))], place_index(at));
        held += is_cut;
        wrong += is_cut != model_shape_holds(op, at);
    }
    assert_int_equal(wrong, 0);
    return held;
}

TEST(spheres_that_go_by_spans_are_exact_in_every_rounding_mode) {
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    uint64_t random = 5, held = 0;
    for (int round = 0; round < 120; round++) {
        fesetround(modes[round % 4]);
        karst_int3 voxel = random_voxel(&random, around_zero(64));
        karst_op op = karst_carve_sphere(karst_voxel_centre(voxel.x, voxel.y, voxel.z),
                                         KARST_VOXELS(SPANS_MAX_RADIUS) >> round % 5);
        // The others pass exactly through voxel centres, where a root must not fall short.
        if (round % 3 != 0) {
            op.a.x += random_between(&random, 0, 255);
            op.a.y += random_between(&random, 0, 255);
            op.radius -= random_between(&random, 0, 255);
        }
        karst_stencil stencil;
        karst_stencil_init(&stencil, &op, karst_simd_detect());
        held += check_cuts(&op, &stencil, random_voxel(&random, stencil.bounds));
    }
    assert_true(held > 1000000);
}

TEST(the_largest_shapes_are_exact_in_every_rounding_mode) {
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    uint64_t random = 4;
    int cut = 0;
    for (int round = 0; round < 600; round++) {
        fesetround(modes[round % 4]);
        karst_op op = random_op(&random, around_zero(1024), round % 3 == 0 ? 1000 : 3);
        assert_ok(karst_op_check(&op));
        karst_stencil stencil;
        karst_stencil_init(&stencil, &op, karst_simd_detect());
        karst_point on_axis =
            op.shape == KARST_SHAPE_SPHERE
                ? op.a
                : (karst_point){0, (op.a.y + 3 * op.b.y) / 4, (op.a.z + 3 * op.b.z) / 4};
        if (!box_is_empty(stencil.bounds)) {
            cut += check_line_of_bricks(
                &op, &stencil,
                (karst_int3){0, (int32_t)(on_axis.y >> 8), (int32_t)(on_axis.z >> 8)});
            cut += check_line_of_bricks(&op, &stencil, random_voxel(&random, stencil.bounds));
        }
    }
    assert_true(cut > 2000);
}

TEST(a_tool_digs_from_where_its_ray_hits_to_its_depth) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    karst_report *report = make_report();
    must_apply(world, op_on_box((karst_box){{10, -20, -20}, {40, 20, 20}}, KARST_FILL, KARST_ROCK));
    karst_ray ray = {karst_voxel_centre(0, 0, 0), {7, 0, 0}, KARST_VOXELS(30)};

    karst_op build =
        karst_with_mode(karst_carve_along(ray, 0, KARST_VOXELS(2)), KARST_FILL, KARST_ORE);
    assert_ok(karst_world_dry_run(world, &build, report));
    karst_box bounds = karst_report_bounds(report);
    assert_memory_equal(&bounds, (&(karst_box){{7, 0, 0}, {10, 1, 1}}), sizeof bounds);

    // Five voxels in each of the six slices of the bore, and one at its tip.
    karst_op drill = karst_carve_along(ray, KARST_VOXELS(1), KARST_VOXELS(5));
    assert_ok(karst_world_apply(world, &drill, report));
    assert_int_equal(karst_report_removed(report, KARST_ROCK), 6 * 5 + 1);
    assert_int_equal(karst_report_hit(report).distance, KARST_VOXELS(9.5));

    drill.ray.direction.x = -1;
    assert_ok(karst_world_apply(world, &drill, report));
    assert_int_equal(karst_report_hit(report).outcome, KARST_RAY_MISSED);
    assert_int_equal(karst_report_sequence(report), 0);

    drill.ray.reach = KARST_VOXELS(300);
    assert_fails(karst_world_apply(world, &drill, report), KARST_ERROR_NOT_LOADED, "not loaded");
    drill.load_first = true;
    assert_ok(karst_world_apply(world, &drill, report));
    assert_true(karst_world_is_loaded(world, (karst_box){{-299, 0, 0}, {0, 1, 1}}));
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(the_length_of_a_tools_direction_makes_no_difference) {
    const karst_hit hit = {.outcome = KARST_RAY_HIT};
    const int32_t lengths[] = {1, 3, 1000, INT32_MAX};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        karst_ray ray = {.direction = {lengths[i], -lengths[i], 0}};
        karst_op op = karst_carve_along(ray, 0, KARST_VOXELS(KARST_MAX_OP_SIZE));
        assert_ok(karst_op_resolve(&op, &hit));
        assert_int_equal(op.b.x - op.a.x, 370727); // 2^19 / √2 is 370727.6.
        assert_int_equal(op.a.y - op.b.y, 370727);
        assert_int_equal(op.b.z, op.a.z);
    }
}

// Every shape in every mode, with refusals between them.
TEST(a_script_of_every_shape_and_mode_has_its_pinned_hash) {
    const karst_box box = around_zero(64);
    karst_world *world = with_frozen_water(make_world(&karst_cave_generator, box));
    uint64_t random = 5;
    for (int round = 0; round < 96; round++) {
        karst_op op = random_op(&random, around_zero(40), 12);
        op.shape = (karst_shape)(round % 4);
        op.mode = (karst_mode)(round / 4 % 4);
        op.ray = (karst_ray){op.a, random_voxel(&random, around_zero(100)), KARST_VOXELS(12)};
        op.depth = KARST_VOXELS(6.5);
        must_apply(world, op);

        karst_op refused =
            karst_carve_capsule(op.a, karst_voxel_centre(70, 0, 0), op.radius + KARST_FIXED_ONE);
        assert_fails(karst_world_apply(world, &refused, NULL), KARST_ERROR_NOT_LOADED,
                     "not loaded");
        refused.radius = -1;
        assert_fails(karst_world_apply(world, &refused, NULL), KARST_ERROR_ARGUMENT, "negative");
    }
    assert_int_equal(karst_world_hash(world), 0x356E6468798BC515U);
    assert_int_equal(hash_of(world, box), 0x68589F02B6F8789DU);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sphere_of_radius_ten_removes_4169_voxels),
        cmocka_unit_test(random_ops_across_zero_match_the_model),
        cmocka_unit_test(random_ops_at_the_coordinate_limits_match_the_model),
        cmocka_unit_test(spheres_that_go_by_spans_are_exact_in_every_rounding_mode),
        cmocka_unit_test(the_largest_shapes_are_exact_in_every_rounding_mode),
        cmocka_unit_test(a_tool_digs_from_where_its_ray_hits_to_its_depth),
        cmocka_unit_test(the_length_of_a_tools_direction_makes_no_difference),
        cmocka_unit_test(a_script_of_every_shape_and_mode_has_its_pinned_hash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
