// Smooth worlds, moulds and fields in a world file, and from afar.
#include "save/files.h"
#include "stream/streaming.h"
#include "support/shapes.h"

static folder home;

static karst_world *open_new(const karst_generator *generator) {
    karst_world_desc desc = quiet_cave();
    desc.generator = generator;
    desc.smooth = true;
    return must_open(home.world, KARST_OPEN_REPLACE, &desc);
}

static karst_world *reopen(karst_world *world) {
    karst_world_desc desc = karst_world_defaults();
    desc.workers = 0;
    karst_world_destroy(world);
    return must_open(home.world, KARST_OPEN_EXISTING, &desc);
}

static void apply_anywhere(karst_world *world, karst_op op) {
    op.load_first = true;
    must_apply(world, op);
}

static double error_at(karst_world *world, const karst_op *sphere, int32_t level) {
    return surface_error(world, around_zero(16 >> level), level, KARST_MESHER_MARCHING_CUBES,
                         distance_to_op, sphere);
}

TEST(a_carved_sphere_survives_saving_undoing_and_streaming) {
    karst_world *world = open_new(&karst_solid_generator);
    karst_op sphere = karst_carve_sphere((karst_point){37, -101, 230}, KARST_VOXELS(10));
    apply_anywhere(world, sphere);
    double error = error_at(world, &sphere, 0);
    assert_true(error <= 0.05);

    apply_anywhere(world, karst_with_mode(karst_carve_sphere(sphere.a, KARST_VOXELS(12)),
                                          KARST_FILL, KARST_ORE));
    world = reopen(world);
    assert_true(karst_world_is_smooth(world));
    assert_ok(karst_world_undo(world, NULL));
    assert_true(error_at(world, &sphere, 0) == error);

    karst_viewer *viewer = add_viewer(world, viewer_desc(int3_splat(0), 1, 2, 2));
    settle_at(world, viewer, int3_splat(0));
    settle_at(world, viewer, int3_splat(100000));
    assert_false(karst_world_is_loaded(world, around_zero(1)));
    settle_at(world, viewer, int3_splat(0));
    assert_true(error_at(world, &sphere, 0) == error);
    assert_true(error_at(world, &sphere, 1) < 0.1);
    assert_sound(world);
    karst_world_destroy(world);
}

static int8_t distance_over(karst_world *world, karst_int3 voxel, int32_t level) {
    karst_chunk_key key = chunk_key(int3_shift_down(voxel, CHUNK_SHIFT + level), level);
    karst_int3 cell = int3_shift_down(voxel, level);
    karst_brick brick =
        chunk_brick(store_find(&world->store, key), place_index(int3_shift_down(cell, 3)));
    return brick_distance(brick, place_index(cell));
}

TEST(a_liquid_too_thin_to_hold_a_voxel_is_undone_too) {
    karst_world *world = open_new(&karst_solid_generator);
    karst_op thin = karst_carve_sphere(karst_voxel_corner(4, 4, 4), KARST_FIXED_ONE / 2);
    apply_anywhere(world, karst_with_mode(thin, KARST_REPLACE, KARST_WATER));
    assert_int_not_equal(karst_world_hash(world), 0);
    assert_ok(karst_world_undo(world, NULL));
    assert_int_equal(karst_world_hash(world), 0);
    karst_world_destroy(world);
}

TEST(coarse_levels_hold_point_samples_with_the_edits_saved_or_not) {
    const karst_box box = box_cube(int3_splat(0), 128);
    karst_world *world = open_new(&karst_cave_generator);
    uint64_t random = 1;
    for (int round = 0; round < 12; round++) {
        apply_anywhere(world, random_op(&random, box, 30));
        assert_ok(round == 6 ? karst_world_flush(world) : KARST_OK);
    }
    assert_ok(karst_world_load(world, box, NULL));
    int8_t *distances = read_distances(world, box);
    karst_viewer *viewer = add_viewer(world, viewer_desc(int3_splat(0), 2, 6, 40));
    for (int32_t level = 1; level <= 4; level++) {
        for (int32_t way = 0; !chunk_over(world, box.min, level); way += 32 << level) {
            settle_at(world, viewer, (karst_int3){way, 0, 0});
        }
        FOR_EACH_IN_BOX (cell, box_coarsen(box, level)) {
            karst_int3 voxel = int3_scale(cell, 1 << level);
            int8_t coarse = distance_over(world, voxel, level);
            int8_t fine = distances[box_index(box, voxel)];
            assert_true(level <= 2 ? coarse == fine : (coarse > 0) == (fine > 0));
        }
    }
    free(distances);
    karst_world_destroy(world);
}

TEST(a_blocky_file_cannot_be_opened_as_smooth) {
    karst_world_destroy(must_open(home.world, KARST_OPEN_REPLACE, NULL));
    karst_world_desc desc = quiet_cave();
    desc.smooth = true;
    karst_world *world;
    assert_fails(karst_world_open(home.world, KARST_OPEN_EXISTING, &desc, &world),
                 KARST_ERROR_ARGUMENT, "blocky");
}

static karst_op torus_op(karst_field **field) {
    karst_field_builder *builder;
    assert_ok(karst_field_builder_create(NULL, &builder));
    karst_term torus = karst_field_call(builder, "torus", NULL, 0, (double[]){3, 1}, 2);
    assert_ok(karst_field_compile(builder, torus, field));
    karst_field_builder_destroy(builder);
    karst_op op = karst_op_defaults();
    assert_ok(karst_op_set_field(&op, *field, op.a, KARST_VOXELS(3)));
    return op;
}

typedef struct applied {
    karst_op ops[24];
    size_t seen;
} applied;

static bool compare_record(void *user, const karst_record *record) {
    applied *list = user;
    const karst_op *logged = record->op;
    const karst_op *op = &list->ops[list->seen++];
    assert_true(logged->shape == op->shape && logged->mode == op->mode &&
                logged->blend == op->blend);
    assert_true(op->mode <= KARST_REPLACE || logged->strength == op->strength);
    assert_true(op->mode != KARST_FLATTEN || (int3_equal(logged->plane_normal, op->plane_normal) &&
                                              logged->plane_point.z == op->plane_point.z));
    if (op->field) {
        assert_int_equal(karst_field_hash(logged->field), karst_field_hash(op->field));
        assert_true(logged->field_scale == op->field_scale &&
                    (op->blend != 0 || op->mode > KARST_REPLACE || record->byte_count < 48));
    }
    return true;
}

TEST(moulds_and_fields_are_logged_and_replay_and_a_field_is_kept_once) {
    karst_world *world = open_new(&karst_cave_generator);
    karst_field *field;
    karst_op torus = torus_op(&field);
    applied list = {0};
    uint64_t random = 2;
    for (size_t i = 0; i < COUNT_OF(list.ops); i++) {
        karst_op op = i % 3 == 0 ? random_op(&random, around_zero(20), 8)
                                 : random_mould(&random, around_zero(20), 8);
        if (i % 2 == 0) {
            op.shape = torus.shape, op.field = field,
            op.field_scale = torus.field_scale - (int64_t)i;
            op.a = torus.a, op.b = torus.b;
        }
        apply_anywhere(world, list.ops[i] = op);
        world = i == 12 ? reopen(world) : world;
    }
    world = reopen(world);
    assert_ok(karst_world_read_log(world, 0, compare_record, &list));
    assert_int_equal(list.seen, COUNT_OF(list.ops));
    assert_sound(world);
    for (size_t i = 0; i < COUNT_OF(list.ops); i++) {
        assert_ok(karst_world_undo(world, NULL));
    }
    assert_int_equal(karst_world_hash(world), 0);
    karst_world_destroy(world);
    assert_int_equal(run_sql(home.world, "SELECT count(*) FROM blobs"), 1);
    karst_field_release(field);
}

TEST(a_lost_field_is_named_and_costs_only_the_replay) {
    karst_world *world = open_new(&karst_solid_generator);
    karst_field *field;
    karst_op torus = torus_op(&field);
    apply_anywhere(world, torus);
    karst_world_destroy(world);
    run_sql(home.world, "DELETE FROM blobs");
    world = reopen(NULL);
    assert_ok(karst_world_check(world, NULL));
    assert_int_equal(karst_world_damage_count(world), 1);
    karst_replay *replay;
    assert_ok(karst_replay_create(world, &replay));
    assert_fails(karst_replay_step(replay, 1, NULL), KARST_ERROR_FORMAT, "which the log needs");
    karst_replay_destroy(replay);
    assert_ok(karst_world_undo(world, NULL));
    assert_int_equal(karst_world_hash(world), 0);

    apply_anywhere(world, torus); // That brings the field back.
    world = reopen(world);
    assert_sound(world);
    karst_world_destroy(world);
    karst_field_release(field);
}

int main(void) {
    home = folder_create();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_carved_sphere_survives_saving_undoing_and_streaming),
        cmocka_unit_test(a_liquid_too_thin_to_hold_a_voxel_is_undone_too),
        cmocka_unit_test(coarse_levels_hold_point_samples_with_the_edits_saved_or_not),
        cmocka_unit_test(a_blocky_file_cannot_be_opened_as_smooth),
        cmocka_unit_test(moulds_and_fields_are_logged_and_replay_and_a_field_is_kept_once),
        cmocka_unit_test(a_lost_field_is_named_and_costs_only_the_replay),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    folder_destroy(&home);
    return failures;
}
