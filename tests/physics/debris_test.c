// Debris: the piece that comes out is the piece that was there, and it goes back in.
#include "support/allocator.h"
#include "support/bowl.h"
#include "support/prefabs.h"

static const karst_quaternion unturned = {0, 0, 0, 1};

static karst_prefab *cut(karst_world *world, karst_op op) {
    karst_prefab *removed;
    assert_ok(karst_world_cut(world, &op, NULL, &removed));
    return removed;
}

// Takes over the prefab.
static karst_debris *make_debris(karst_world *world, karst_prefab *prefab) {
    karst_debris_desc desc = karst_debris_defaults();
    karst_debris *debris;
    assert_ok(karst_debris_create(world, prefab, &desc, &debris));
    karst_prefab_release(prefab);
    return debris;
}

static karst_debris *cut_block(karst_world *world, karst_box box) {
    must_apply(world, op_on_box(box, KARST_FILL, KARST_ROCK));
    return make_debris(world, cut(world, op_on_box(box, KARST_CARVE, KARST_AIR)));
}

static uint64_t count_solid(karst_world *world, karst_box box) {
    uint64_t air;
    assert_ok(karst_world_count(world, box, &air, 1));
    return box_volume(box) - air;
}

TEST(a_cut_gives_just_what_it_took_and_settling_puts_it_back) {
    uint64_t random = 1;
    const karst_box site = around_zero(20);
    for (int round = 0; round < 30; round++) {
        karst_world *world =
            make_world_of(&karst_solid_generator, around_zero(64), NULL, round % 2);
        for (int i = 0; i < 8; i++) {
            must_apply(world, random_op(&random, site, 6));
        }
        karst_material *before = read_voxels(world, site);
        karst_prefab *removed =
            cut(world, karst_carve_sphere(random_point(&random, around_zero(8)), KARST_VOXELS(10)));
        karst_material *after = read_voxels(world, site);
        FOR_EACH_IN_BOX (at, site) {
            size_t i = box_index(site, at);
            before[i] = before[i] == KARST_WATER ? after[i] : before[i];
            assert_int_equal(karst_prefab_get(removed, at), before[i] != after[i] ? before[i] : 0);
        }
        karst_debris *debris = make_debris(world, removed);
        assert_ok(
            karst_debris_settle(debris, karst_debris_get_body(debris)->centre, unturned, NULL));
        assert_ok(karst_world_read(world, site, after));
        assert_memory_equal(before, after, box_volume(site) * sizeof *after);
        free(before);
        free(after);
        karst_debris_destroy(debris);
        karst_world_destroy(world);
    }
}

TEST(a_block_has_the_mass_the_inertia_and_the_shape_of_a_cuboid) {
    const karst_box box = box_move((karst_box){{0, 0, 0}, {10, 4, 7}}, int3_splat((1 << 29) - 3));
    karst_world *world = make_world(&karst_empty_generator, box);
    karst_debris *debris = cut_block(world, box);
    const karst_debris_body *body = karst_debris_get_body(debris);
    karst_material_desc rock = {.size = sizeof rock};
    assert_ok(karst_world_get_material(world, KARST_ROCK, &rock));
    const double mass = rock.density * 1.0 * 0.4 * 0.7;
    const double inertia[] = {0.16 + 0.49, 1 + 0.49, 1 + 0.16};
    assert_int_equal(body->voxel_count, 280);
    assert_true(fabs(body->mass / mass - 1) < 1e-6);
    assert_int_equal(body->centre.x, KARST_VOXELS(box.min.x + 5));
    assert_int_equal(body->centre.z, KARST_VOXELS(box.min.z + 3.5));
    for (int i = 0; i < 9; i++) {
        double expected = i % 4 == 0 ? mass * inertia[i / 3] / 12 : 0;
        assert_true(fabs(body->inertia[i / 3][i % 3] - expected) < 1e-4);
    }
    karst_mesh_report mesh = {.size = sizeof mesh};
    assert_ok(karst_mesh_validate(body->mesh, NULL, &mesh));
    assert_true(mesh.closed && mesh.volume == 280 && mesh.low[0] == -5 && mesh.high[2] == 3.5F);
    assert_int_equal(body->mesh->materials[0], KARST_ROCK);
    const karst_hulls *hulls;
    assert_ok(karst_debris_get_hulls(debris, false, &hulls));
    assert_true(hulls_hold(hulls, -5, 2, 3.5) && !hulls_hold(hulls, -5.1, 0, 0));
    karst_debris_destroy(debris);
    karst_world_destroy(world);
}

TEST(mixed_materials_weigh_as_their_voxels_add_up) {
    uint64_t random = 2;
    const karst_box site = around_zero(9);
    karst_world *world = make_world(&karst_empty_generator, site);
    for (int i = 0; i < 12; i++) {
        karst_op ball = karst_carve_sphere(random_point(&random, around_zero(5)), KARST_VOXELS(3));
        must_apply(world, karst_with_mode(ball, KARST_FILL, i % 2 ? KARST_ORE : KARST_CRYSTAL));
    }
    karst_debris *debris = make_debris(world, cut(world, op_on_box(site, KARST_CARVE, 0)));
    const karst_debris_body *body = karst_debris_get_body(debris);
    double mass = 0, moment = 0, xy = 0, zz = 0;
    FOR_EACH_IN_BOX (at, site) {
        double part = material_at(body->voxels, at).density * 1e-3;
        double x = (at.x + 0.5 - (double)body->centre.x / KARST_FIXED_ONE) / 10,
               y = (at.y + 0.5 - (double)body->centre.y / KARST_FIXED_ONE) / 10;
        mass += part;
        moment += part * x;
        xy -= part * x * y;
        zz += part * (x * x + y * y + 0.01 / 6);
    }
    assert_true(fabs(body->mass / mass - 1) < 1e-6 && fabs(moment / mass) < 0.1 / 500);
    assert_true(fabs(body->inertia[0][1] / xy - 1) < 1e-3);
    assert_true(fabs(body->inertia[2][2] / zz - 1) < 1e-4);
    karst_debris_destroy(debris);
    karst_world_destroy(world);
}

// Takes the piece that holds a voxel out of an array, and gives its size.
static size_t flood(karst_material *voxels, karst_box box, karst_int3 at,
                    const karst_prefab *piece) {
    if (!box_holds(box, at) || voxels[box_index(box, at)] == KARST_AIR) {
        return 0;
    }
    assert_int_equal(karst_prefab_get(piece, at), voxels[box_index(box, at)]);
    voxels[box_index(box, at)] = KARST_AIR;
    size_t size = 1;
    for (int32_t step = -1; step <= 1; step += 2) {
        size += flood(voxels, box, (karst_int3){at.x + step, at.y, at.z}, piece) +
                flood(voxels, box, (karst_int3){at.x, at.y + step, at.z}, piece) +
                flood(voxels, box, (karst_int3){at.x, at.y, at.z + step}, piece);
    }
    return size;
}

TEST(pieces_are_those_of_a_plain_flood_from_the_largest_down) {
    uint64_t random = 3;
    const karst_box site = {{-6, -3, 60}, {6, 5, 67}};
    karst_world *world = make_world(&karst_empty_generator, site);
    for (int round = 0; round < 40; round++) {
        karst_material voxels[12 * 8 * 7];
        for (size_t i = 0; i < COUNT_OF(voxels); i++) {
            int32_t roll = random_between(&random, -2 - round % 6, 2);
            voxels[i] = (karst_material)MAX(roll, 0);
        }
        assert_ok(karst_world_write(world, site, voxels, NULL));
        karst_prefab *whole = cut(world, op_on_box(site, KARST_CARVE, 0)), *pieces[336];
        size_t count, capacity = round % 2 ? COUNT_OF(pieces) : 3, previous = SIZE_MAX;
        assert_ok(karst_prefab_split(whole, pieces, capacity, &count));
        for (size_t i = 0; i < count; i++) {
            size_t held = 0, flooded = 0, floods = 0;
            FOR_EACH_IN_BOX (at, site) {
                bool is_held = karst_prefab_get(pieces[i], at) != KARST_AIR;
                size_t size = is_held ? flood(voxels, site, at, pieces[i]) : 0;
                assert_true(size <= previous);
                held += is_held;
                flooded += size;
                floods += size > 0;
            }
            assert_true(held == flooded && (floods == 1 || i == capacity - 1));
            previous = held;
            karst_prefab_release(pieces[i]);
        }
        assert_memory_equal(voxels, (karst_material[COUNT_OF(voxels)]){0}, sizeof voxels);
        karst_prefab_release(whole);
    }
    karst_world_destroy(world);
}

TEST(a_turned_body_fills_the_air_that_it_lies_in) {
    const karst_box site = around_zero(32);
    karst_world *world = make_world(&karst_empty_generator, site);
    karst_debris *beam = cut_block(world, (karst_box){{0, 0, 0}, {24, 6, 10}});
    const karst_point origin = {0, 0, 0};

    // A quarter turn about z takes x to y.
    assert_ok(karst_debris_settle(beam, origin, (karst_quaternion){0, 0, 1, 1}, NULL));
    assert_int_equal(count_solid(world, (karst_box){{-3, -12, -5}, {3, 12, 5}}), 24 * 6 * 10);
    assert_ok(karst_world_undo(world, NULL));

    // An eighth of one lays it along x = y, and ore that is in the way stays.
    must_apply(world, op_on_box(around_zero(1), KARST_FILL, KARST_ORE));
    karst_report *report = make_report();
    assert_ok(karst_debris_settle(beam, origin, (karst_quaternion){0, 0, sqrt(2) - 1, 1}, report));
    assert_int_equal(karst_report_removed(report, KARST_ORE), 0);
    FOR_EACH_IN_BOX (at, site) {
        bool is_inside = abs(at.x + at.y + 1) < 12 * sqrt(2) && abs(at.x - at.y) < 3 * sqrt(2) &&
                         fabs(at.z + 0.5) < 5;
        assert_int_equal(count_solid(world, box_cube(at, 1)), is_inside);
    }
    karst_report_destroy(report);
    karst_debris_destroy(beam);
    karst_world_destroy(world);
}

TEST(at_any_angle_a_block_keeps_nearly_its_voxels_and_a_crumb_is_never_lost) {
    uint64_t random = 4;
    const karst_box site = around_zero(24);
    karst_world *world = make_world(&karst_empty_generator, site);
    karst_debris *block = cut_block(world, around_zero(6));
    karst_debris *crumb = cut_block(world, box_cube(int3_splat(0), 1));
    for (int round = 0; round < 100; round++) {
        karst_int3 axis = random_voxel(&random, around_zero(1000));
        karst_quaternion turn = {axis.x, axis.y, axis.z, 600};
        karst_point at = random_point(&random, around_zero(4));
        assert_ok(karst_debris_settle(round % 5 ? crumb : block, at, turn, NULL));
        assert_in_range(count_solid(world, site), round % 5 ? 1 : 1728 - 52, round % 5 ? 3 : 1780);
        assert_ok(karst_world_undo(world, NULL));
    }
    karst_debris_destroy(block);
    karst_debris_destroy(crumb);
    karst_world_destroy(world);
}

// The mean gap between a ball's surface and that which the distances near it give, in voxels.
static double roughness(karst_world *world, karst_point centre, double radius) {
    const karst_box site = around_zero(20);
    int8_t *distances = read_distances(world, site);
    double sum = 0, count = 0;
    FOR_EACH_IN_BOX (at, site) {
        karst_point p = karst_voxel_centre(at.x, at.y, at.z);
        double exact = hypot(hypot((double)(p.x - centre.x), (double)(p.y - centre.y)),
                             (double)(p.z - centre.z)) /
                           KARST_FIXED_ONE -
                       radius;
        sum += fabs(exact) < 0.7 ? fabs(distances[box_index(site, at)] / 32.0 - exact) : 0;
        count += fabs(exact) < 0.7;
    }
    free(distances);
    return sum / count;
}

TEST(in_a_smooth_world_a_ball_flies_and_settles_round_and_a_crumb_is_never_lost) {
    uint64_t random = 6;
    const karst_box site = around_zero(24);
    karst_world *world = make_smooth_world(&karst_empty_generator, site);
    karst_op ball = karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(9.3));
    must_apply(world, karst_with_mode(ball, KARST_FILL, KARST_ROCK));
    karst_debris *round = make_debris(world, cut(world, op_on_box(site, KARST_CARVE, KARST_AIR)));
    karst_debris *crumb = cut_block(world, box_cube(int3_splat(22), 1));
    const karst_debris_body *body = karst_debris_get_body(round);
    double error = 0;
    for (const float *p = body->mesh->positions;
         p < body->mesh->positions + 3 * body->mesh->vertex_count; p += 3) {
        error +=
            fabs((double)hypotf(hypotf(p[0], p[1]), p[2]) - 9.3) / (double)body->mesh->vertex_count;
    }
    assert_true(error > 0 && error < 0.15);
    for (int i = 0; i < 40; i++) {
        karst_int3 axis = random_voxel(&random, around_zero(1000));
        karst_quaternion turn = {axis.x, axis.y, axis.z, 600};
        karst_point at = random_point(&random, around_zero(4));
        assert_ok(karst_debris_settle(i % 4 ? crumb : round, at, turn, NULL));
        double share = (double)count_solid(world, site) / (double)body->voxel_count;
        assert_true(i % 4 ? share > 0 : fabs(share - 1) < 0.01 && roughness(world, at, 9.3) < 0.15);
        assert_ok(karst_world_undo(world, NULL));
    }
    karst_debris_destroy(round);
    karst_debris_destroy(crumb);
    karst_world_destroy(world);
}

TEST(a_body_that_rests_under_water_takes_its_place) {
    for (int smooth = 0; smooth < 2; smooth++) {
        karst_world *world = make_world_of(&karst_empty_generator, around_zero(16), NULL, smooth);
        karst_debris *block = cut_block(world, around_zero(3));
        must_apply(world, op_on_box(around_zero(8), KARST_FILL, KARST_WATER));
        karst_report *report = make_report();
        assert_ok(karst_debris_settle(block, (karst_point){0, 0, 0}, unturned, report));
        assert_int_equal(karst_report_added(report, KARST_ROCK), 216);
        assert_int_equal(karst_report_removed(report, KARST_WATER), 216);
        karst_report_destroy(report);
        karst_debris_destroy(block);
        karst_world_destroy(world);
    }
}

TEST(workers_find_the_hulls_and_debris_may_go_before_they_have) {
    karst_world_desc desc = karst_world_defaults();
    desc.workers = 2;
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    uint64_t random = 5;
    karst_prefab *prefab = random_prefab(&random, around_zero(6), 3, NULL);
    karst_debris *pieces[24];
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        pieces[i] = make_debris(world, karst_prefab_retain(prefab));
    }
    for (size_t i = COUNT_OF(pieces); i-- > 0;) {
        const karst_hulls *hulls = NULL;
        while (i % 3 != 0 && !hulls) {
            assert_ok(karst_debris_get_hulls(pieces[i], i % 3 == 2, &hulls));
        }
        assert_true(!hulls || karst_hulls_count(hulls) == 16);
        karst_debris_destroy(pieces[i]);
    }
    karst_prefab_release(prefab);
    karst_world_destroy(world);
}

TEST(bad_input_is_refused) {
    karst_world *world = make_world(&karst_empty_generator, (karst_box){{0, 0, 0}, {320, 8, 8}});
    karst_debris_desc desc = karst_debris_defaults();
    karst_debris *debris;
    karst_op op = op_on_box((karst_box){{0, 0, 0}, {257, 1, 1}}, KARST_FILL, KARST_ROCK);
    karst_prefab *prefab;
    assert_fails(karst_world_cut(world, &op, NULL, &prefab), KARST_ERROR_ARGUMENT, "only a carve");
    must_apply(world, op);
    const char *const causes[] = {"spans 257 by 1 by 1", "at least one voxel"};
    for (int i = 0; i < 2; i++) {
        prefab = cut(world, karst_with_mode(op, KARST_CARVE, KARST_AIR));
        assert_fails(karst_debris_create(world, prefab, &desc, &debris),
                     i == 0 ? KARST_ERROR_LIMIT : KARST_ERROR_ARGUMENT, causes[i]);
        karst_prefab_release(prefab);
    }
    debris = cut_block(world, box_cube(int3_splat(0), 2));
    const karst_point inside = karst_voxel_corner(4, 4, 4);
    assert_fails(karst_debris_settle(debris, inside, (karst_quaternion){0, 0, 0, 0}, NULL),
                 KARST_ERROR_ARGUMENT, "no rotation");
    assert_fails(karst_debris_settle(debris, inside, (karst_quaternion){NAN, 0, 0, 1}, NULL),
                 KARST_ERROR_ARGUMENT, "no rotation");
    assert_fails(karst_debris_settle(debris, (karst_point){INT64_MIN, 0, 0}, unturned, NULL),
                 KARST_ERROR_LIMIT, "2^30");
    assert_fails(karst_debris_settle(debris, karst_voxel_corner(0, 900, 0), unturned, NULL),
                 KARST_ERROR_NOT_LOADED, "not loaded");
    karst_debris_destroy(debris);
    karst_world_destroy(world);
}

// Cuts two blocks out, and lays one of them down again.
static karst_result go_round(karst_world *world, bool *is_cut) {
    karst_op op = op_on_box(around_zero(4), KARST_CARVE, KARST_AIR);
    karst_debris_desc desc = karst_debris_defaults();
    karst_prefab *whole, *pieces[2];
    karst_debris *debris = NULL;
    const karst_hulls *hulls;
    size_t count = 0;
    karst_result result = karst_world_cut(world, &op, NULL, &whole);
    *is_cut = result == KARST_OK;
    result = result == KARST_OK ? karst_prefab_split(whole, pieces, 2, &count) : result;
    result = result == KARST_OK ? karst_debris_create(world, pieces[1], &desc, &debris) : result;
    result = result == KARST_OK ? karst_debris_get_hulls(debris, true, &hulls) : result;
    if (result == KARST_OK) {
        result = karst_debris_settle(debris, karst_voxel_corner(20, 0, 0), unturned, NULL);
    }
    karst_debris_destroy(debris);
    for (size_t i = 0; i < count; i++) {
        karst_prefab_release(pieces[i]);
    }
    karst_prefab_release(whole);
    return result;
}

TEST(running_out_of_memory_leaks_nothing_and_a_failed_cut_takes_nothing) {
    test_allocator counter = {0};
    karst_allocator hooks = test_allocator_hooks(&counter);
    karst_world *world = make_world_with(&karst_empty_generator, around_zero(32), &hooks);
    bool failed = true, is_cut;
    for (int64_t turn = 1; failed; turn++) {
        must_apply(world, op_on_box(box_cube(int3_splat(-3), 2), KARST_FILL, KARST_ROCK));
        must_apply(world, op_on_box(box_cube(int3_splat(0), 3), KARST_FILL, KARST_ORE));
        test_allocator_fail_at(&counter, turn);
        karst_result result = go_round(world, &is_cut);
        failed = test_allocator_disarm(&counter);
        assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
        assert_int_equal(count_solid(world, around_zero(4)), is_cut ? 0 : 8 + 27);
    }
    karst_world_destroy(world);
    assert_int_equal(counter_get(&counter.bytes), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_gives_just_what_it_took_and_settling_puts_it_back),
        cmocka_unit_test(a_block_has_the_mass_the_inertia_and_the_shape_of_a_cuboid),
        cmocka_unit_test(mixed_materials_weigh_as_their_voxels_add_up),
        cmocka_unit_test(pieces_are_those_of_a_plain_flood_from_the_largest_down),
        cmocka_unit_test(a_turned_body_fills_the_air_that_it_lies_in),
        cmocka_unit_test(at_any_angle_a_block_keeps_nearly_its_voxels_and_a_crumb_is_never_lost),
        cmocka_unit_test(
            in_a_smooth_world_a_ball_flies_and_settles_round_and_a_crumb_is_never_lost),
        cmocka_unit_test(a_body_that_rests_under_water_takes_its_place),
        cmocka_unit_test(workers_find_the_hulls_and_debris_may_go_before_they_have),
        cmocka_unit_test(bad_input_is_refused),
        cmocka_unit_test(running_out_of_memory_leaks_nothing_and_a_failed_cut_takes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
