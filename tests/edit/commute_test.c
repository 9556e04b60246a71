// Whether ops commute, against swapping them for real.
#include "edit/model.h"

#include "edit/op.h"

// The hash after two ops, which are then undone.
static uint64_t hash_after(karst_world *world, karst_op first, karst_op second) {
    karst_history history = {.size = sizeof history};
    uint64_t before = karst_world_hash(world);
    must_apply(world, first);
    must_apply(world, second);
    uint64_t hash = karst_world_hash(world);
    while (karst_world_get_history(world, &history) == KARST_OK && history.undo != 0) {
        assert_ok(karst_world_undo(world, NULL));
    }
    assert_int_equal(karst_world_hash(world), before);
    return hash;
}

static karst_op random_op_or_tool(uint64_t *random) {
    karst_op op = random_op(random, around_zero(20), 7);
    if (random_next(random) % 32 == 0) {
        op = karst_with_blend(
            karst_carve_sphere(random_point(random, around_zero(45)), op.radius / 2),
            KARST_VOXELS(2));
        op.mode = random_next(random) % 2 ? KARST_FILL : KARST_SMOOTHEN;
    }
    op.material = (karst_material)random_between(random, KARST_ROCK, KARST_BEDROCK);
    op.power = random_next(random) % 2 ? (uint32_t)random_between(random, 0, 4) : op.power;
    if (op.blend == 0 && random_next(random) % 4 == 0) {
        op.shape = KARST_SHAPE_TOOL;
        op.ray = (karst_ray){op.a, random_voxel(random, around_zero(50)), KARST_VOXELS(12)};
        op.ray.direction.x |= 1;
        op.radius /= 3;
        op.depth = KARST_VOXELS(2);
    }
    return op;
}

static karst_result fill_with_specks(const karst_generate_request *request, karst_writer *writer) {
    uint64_t random = 1;
    for (uint32_t brick = 0; brick < 512; brick++) {
        karst_material voxels[512];
        for (size_t i = 0; i < COUNT_OF(voxels); i++) {
            int32_t draw = random_between(&random, 0, 30);
            voxels[i] = request->materials[draw <= KARST_BEDROCK ? draw : KARST_AIR];
        }
        karst_write_voxels(writer, brick, voxels);
    }
    return KARST_OK;
}

static void swap_random_ops(bool smooth) {
    karst_generator specks = karst_solid_generator;
    specks.is_uniform = NULL;
    specks.fill = fill_with_specks;
    karst_world *world = make_world_of(&specks, around_zero(64), NULL, smooth);
    for (uint32_t id = KARST_ROCK; id <= KARST_CRYSTAL; id++) {
        karst_material_desc desc = karst_material_defaults();
        assert_ok(karst_world_get_material(world, (karst_material)id, &desc));
        desc.hardness = id;
        assert_ok(karst_world_set_material(world, &desc, NULL));
    }
    uint64_t random = 1;
    size_t said = 0;
    size_t differed = 0;
    for (int round = 0; round < 2000; round++) {
        karst_op a = random_op_or_tool(&random);
        karst_op b = random_op_or_tool(&random);
        bool commute = karst_ops_commute(&a, &b, smooth);
        bool same = hash_after(world, a, b) == hash_after(world, b, a);
        assert_true(same || !commute);
        assert_int_equal(karst_ops_commute(&b, &a, smooth), commute);
        said += commute;
        differed += !same;
    }
    assert_true(said > 1000 && differed > 80);
    karst_world_destroy(world);
}

TEST(ops_that_are_said_to_commute_do_in_a_world_where_others_do_not) {
    swap_random_ops(false);
    swap_random_ops(true);
}

TEST(shapes_commute_exactly_if_they_share_no_voxel_or_write_the_same) {
    const int32_t places[] = {0, KARST_COORDINATE_LIMIT - 30, 30 - KARST_COORDINATE_LIMIT};
    uint64_t random = 2;
    size_t near_misses = 0;
    for (int round = 0; round < 3000; round++) {
        karst_box box = box_move(around_zero(20), int3_splat(places[round % 3]));
        karst_op a = karst_with_mode(random_op(&random, box, 8), KARST_PAINT, KARST_ROCK);
        karst_op b = karst_with_mode(random_op(&random, box, 8), KARST_FILL, KARST_ORE);
        b.shape = round % 2 ? KARST_SHAPE_CAPSULE : b.shape;
        karst_box both = box_intersection(karst_op_bounds(&a), karst_op_bounds(&b));
        bool share = false;
        FOR_EACH_IN_BOX (at, both) {
            share = share || (model_shape_holds(&a, at) && model_shape_holds(&b, at));
        }
        assert_int_equal(karst_ops_commute(&a, &b, false), !share);
        assert_int_equal(karst_ops_commute(&a, &b, true), !share);
        karst_op carve = karst_with_mode(a, KARST_CARVE, KARST_AIR);
        assert_int_equal(karst_ops_commute(&carve, &b, false), !share);
        near_misses += !share && !box_is_empty(both);
        b.material = KARST_ROCK;
        assert_true(karst_ops_commute(&a, &b, round % 2));
        b.mode = KARST_CARVE;
        assert_true(karst_ops_commute(&carve, &b, true));
        b.power = 1;
        assert_true(karst_ops_commute(&carve, &b, false));
        assert_int_equal(karst_ops_commute(&carve, &b, true), !share);
    }
    assert_true(near_misses > 200);
}

TEST(the_largest_shapes_are_told_apart_to_the_voxel_and_bad_ops_never_commute) {
    karst_op a = karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(1000));
    karst_op b = karst_with_mode(a, KARST_FILL, KARST_ORE);
    b.a = karst_voxel_centre(1200, 1600, 0);
    assert_false(karst_ops_commute(&a, &b, false)); // They touch at voxel 600,800,0.
    b.radius--;
    assert_true(karst_ops_commute(&a, &b, false));
    b.radius = KARST_VOXELS(998); // Now the band around the fill does.
    assert_false(karst_ops_commute(&a, &b, true));
    b.radius--;
    assert_true(karst_ops_commute(&a, &b, true));
    b.radius = -1;
    assert_false(karst_ops_commute(&a, &b, false));
    assert_false(karst_ops_commute(&a, NULL, false));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ops_that_are_said_to_commute_do_in_a_world_where_others_do_not),
        cmocka_unit_test(shapes_commute_exactly_if_they_share_no_voxel_or_write_the_same),
        cmocka_unit_test(the_largest_shapes_are_told_apart_to_the_voxel_and_bad_ops_never_commute),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
