// Spheres, boxes, capsules and tools in a smooth world, against the rules written plainly.
#include "edit/model.h"

#include "edit/op.h"
#include "edit/ruler.h"
#include "support/allocator.h"
#include "support/shapes.h"

// To the nearest 1/32 voxel, with halves rounded down.
static int model_skin(const karst_op *op, karst_int3 at) {
    place centre = place_from(karst_voxel_centre(at.x, at.y, at.z), op->a);
    return (int)fmin(fmax(ceil(32 * shape_distance(op, centre) - 0.5 - 1e-9), -64), 64);
}

// Follows an op that the model has just applied to its voxels, and gives the box of all changes.
static karst_box model_distances(const model *m, const karst_op *op, int8_t *distances) {
    karst_box changed = m->bounds;
    if (op->mode == KARST_PAINT || box_is_empty(karst_op_bounds(op))) {
        return changed;
    }
    karst_box near = box_intersection(box_grow(karst_op_bounds(op), 3), m->box);
    FOR_EACH_IN_BOX (at, near) {
        size_t index = box_index(m->box, at);
        const karst_material_desc *desc = &m->materials[m->voxels[index]];
        bool is_air = m->voxels[index] == KARST_AIR;
        bool resists = desc->hardness > op->power || desc->flags & KARST_MATERIAL_INDESTRUCTIBLE;
        int old = (int)distances[index];
        int now = MIN(old, model_skin(op, at));
        if (op->mode == KARST_CARVE) {
            now = !is_air && resists ? old : MAX(old, -model_skin(op, at));
        }
        distances[index] = (int8_t)(is_air ? MAX(now, 1) : MIN(now, 0));
        changed = distances[index] != old ? box_union(changed, box_cube(at, 1)) : changed;
    }
    return changed;
}

static void follow_random_ops(karst_box box, uint64_t random) {
    karst_world *world = with_frozen_water(make_smooth_world(&karst_cave_generator, box));
    karst_report *report = make_report();
    model m;
    model_init(&m, world, box);
    int8_t *expected = read_distances(world, box);
    uint64_t first_hash = hash_of(world, box_scale(box_coarsen(box, 3), 8));
    for (int round = 0; round < 150; round++) {
        karst_op op = random_op(&random, box_grow(box, -2), 9);
        op.power = round % 3 == 0 ? (uint32_t)random_between(&random, 0, 35) : op.power;
        op.material = op.mode == KARST_CARVE ? KARST_AIR : op.material;
        assert_ok(karst_world_apply(world, &op, report));
        model_apply(&m, &op);
        for (karst_material id = 1; id < (karst_material)MODEL_MATERIALS; id++) {
            assert_int_equal(karst_report_removed(report, id), m.removed[id]);
            assert_int_equal(karst_report_added(report, id), m.added[id]);
            assert_int_equal(karst_report_too_hard(report, id), m.too_hard[id]);
        }
        karst_box changed = model_distances(&m, &op, expected);
        karst_box reported = karst_report_bounds(report);
        assert_memory_equal(&reported, &changed, sizeof changed);
        int8_t *distances = read_distances(world, box);
        assert_true(memcmp(distances, expected, box_volume(box)) == 0);
        free(distances);
    }
    assert_true(model_matches_world(&m, world));
    assert_int_equal(karst_world_hash(world),
                     hash_of(world, box_scale(box_coarsen(box, 3), 8)) - first_hash);
    while (karst_world_undo(world, report) == KARST_OK) {
        assert_int_equal(karst_report_conflicts(report), 0);
    }
    assert_int_equal(karst_world_hash(world), 0);
    free(expected);
    free(m.voxels);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(ops_count_as_in_a_blocky_world_and_keep_the_nearer_surface) {
    follow_random_ops(around_zero(20), 1);
    follow_random_ops(box_cube(int3_splat(KARST_COORDINATE_LIMIT - 40), 40), 2);
    follow_random_ops(box_cube(int3_splat(-KARST_COORDINATE_LIMIT), 40), 3);
}

TEST(the_largest_shapes_are_measured_exactly) {
    uint64_t random = 4;
    size_t in_band = 0;
    for (int round = 0; round < 300; round++) {
        karst_op op = random_op(&random, around_zero(1000), 500);
        karst_ruler ruler;
        karst_ruler_init(&ruler, &op, BAND_VOXELS, karst_simd_detect());
        karst_point on_skin = op.shape == KARST_SHAPE_BOX ? op.b : op.a;
        on_skin.y += op.shape == KARST_SHAPE_BOX ? 0 : op.a.y > op.b.y ? op.radius : -op.radius;
        karst_int3 corner = {(int32_t)(on_skin.x >> 11) * 8, (int32_t)(on_skin.y >> 11) * 8,
                             (int32_t)(on_skin.z >> 11) * 8};
        karst_mask inside;
        int8_t skin[BRICK_VOXELS];
        assert_true(karst_ruler_measure(&ruler, corner, &inside, skin));
        for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
            assert_int_equal(skin[voxel], model_skin(&op, int3_add(corner, place_at(voxel))));
            in_band += abs(skin[voxel]) < 64;
        }
    }
    assert_true(in_band > 30000);
}

TEST(a_carved_sphere_meshes_to_within_a_twentieth_of_a_voxel) {
    karst_world *world = make_smooth_world(&karst_solid_generator, around_zero(64));
    uint64_t random = 5;
    for (int round = 0; round < 20; round++) {
        karst_op op = karst_carve_sphere(random_point(&random, around_zero(2)), KARST_VOXELS(10));
        must_apply(world, op);
        for (karst_mesher mesher = KARST_MESHER_MARCHING_CUBES;
             mesher <= KARST_MESHER_DUAL_CONTOURING; mesher++) {
            double error = surface_error(world, around_zero(16), 0, mesher, distance_to_op, &op);
            assert_true(error <= 0.05);
        }
        assert_ok(karst_world_undo(world, NULL));
    }
    karst_world_destroy(world);

    world = make_world(&karst_solid_generator, around_zero(64));
    karst_op op = karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(10));
    must_apply(world, op);
    assert_true(surface_error(world, around_zero(16), 0, KARST_MESHER_MARCHING_CUBES,
                              distance_to_op, &op) > 0.3);
    karst_world_destroy(world);
}

TEST(an_op_needs_the_chunks_of_its_band_and_tells_the_feed_of_them) {
    karst_world *world = make_smooth_world(&karst_solid_generator, box_cube(int3_splat(0), 64));
    karst_report *report = make_report();
    karst_op op = karst_carve_sphere(karst_voxel_centre(58, 30, 30), KARST_VOXELS(5));
    assert_fails(karst_world_apply(world, &op, report), KARST_ERROR_NOT_LOADED, "not loaded");
    must_apply(world, karst_with_mode(op, KARST_PAINT, KARST_ORE));
    karst_feed *feed;
    karst_change changes[4];
    assert_ok(karst_feed_create(world, &feed));
    karst_feed_poll(feed, changes, 4, sizeof *changes);
    op.load_first = true;
    assert_ok(karst_world_apply(world, &op, report));
    assert_int_equal(karst_report_bounds(report).max.x, 65);
    assert_int_equal(karst_feed_poll(feed, changes, 4, sizeof *changes), 3);
    assert_true(changes[2].chunk.x == 1 && changes[2].cause == KARST_CAUSE_EDIT);
    assert_int_equal(changes[2].channels, 1 << KARST_CHANNEL_DISTANCE);
    karst_feed_destroy(feed);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(a_tool_digs_its_capsule_and_a_write_resets_only_what_it_turns) {
    karst_world *world = make_smooth_world(&karst_solid_generator, around_zero(64));
    karst_ray ray = {karst_voxel_centre(0, 0, 0), {3, 1, -2}, KARST_VOXELS(9)};
    karst_op tool = karst_carve_along(ray, KARST_VOXELS(6), KARST_VOXELS(7));
    karst_report *report = make_report();
    assert_ok(karst_world_apply(world, &tool, report));
    karst_op dug = model_tool_capsule(&tool, karst_report_hit(report));
    assert_true(surface_error(world, around_zero(16), 0, KARST_MESHER_MARCHING_CUBES,
                              distance_to_op, &dug) < 0.06);

    const karst_box row = {{-7, 0, 0}, {-5, 1, 1}}; // One voxel of rock, and then one of air.
    int8_t *before = read_distances(world, row);
    assert_ok(karst_world_write(world, row, (karst_material[]){KARST_ORE, KARST_ORE}, NULL));
    int8_t *after = read_distances(world, row);
    assert_true(before[0] == -32 && after[0] == -32 && before[1] == 1 && after[1] == -64);
    free(before);
    free(after);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(failing_each_allocation_leaves_nothing_half_applied) {
    uint64_t random = 6;
    for (int round = 0; round < 8; round++) {
        karst_op op = round % 2 ? random_mould(&random, around_zero(8), 5)
                                : random_op(&random, around_zero(8), 5);
        uint64_t expected = 0;
        bool failed = true;
        for (int64_t turn = 0; failed; turn++) {
            test_allocator allocator = {0};
            karst_allocator hooks = test_allocator_hooks(&allocator);
            karst_world *world =
                make_world_of(&karst_empty_generator, around_zero(64), &hooks, true);
            must_apply(world,
                       op_on_box((karst_box){{-6, -6, -6}, {6, 0, 6}}, KARST_FILL, KARST_ROCK));
            uint64_t before = hash_of(world, around_zero(32));
            test_allocator_fail_at(&allocator, turn == 0 ? 1 << 30 : turn);
            karst_result result = karst_world_apply(world, &op, NULL);
            failed = test_allocator_disarm(&allocator) || turn == 0;
            if (result != KARST_OK) {
                assert_fails(result, KARST_ERROR_MEMORY, "memory");
                assert_int_equal(hash_of(world, around_zero(32)), before);
                must_apply(world, op);
            }
            expected = turn == 0 ? karst_world_hash(world) : expected;
            assert_int_equal(karst_world_hash(world), expected);
            karst_world_destroy(world);
            assert_int_equal(counter_get(&allocator.bytes), 0);
        }
    }
}

TEST(the_results_of_ops_are_pinned) {
    karst_world *world =
        with_frozen_water(make_smooth_world(&karst_cave_generator, around_zero(64)));
    uint64_t random = 7;
    for (int round = 0; round < 100; round++) {
        must_apply(world, round % 4 ? random_op(&random, around_zero(40), 12)
                                    : random_mould(&random, around_zero(20), 8));
    }
    assert_int_equal(karst_world_hash(world), 0xF32F9839B9CB5154U);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ops_count_as_in_a_blocky_world_and_keep_the_nearer_surface),
        cmocka_unit_test(the_largest_shapes_are_measured_exactly),
        cmocka_unit_test(a_carved_sphere_meshes_to_within_a_twentieth_of_a_voxel),
        cmocka_unit_test(an_op_needs_the_chunks_of_its_band_and_tells_the_feed_of_them),
        cmocka_unit_test(a_tool_digs_its_capsule_and_a_write_resets_only_what_it_turns),
        cmocka_unit_test(failing_each_allocation_leaves_nothing_half_applied),
        cmocka_unit_test(the_results_of_ops_are_pinned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
