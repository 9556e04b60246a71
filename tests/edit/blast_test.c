// Explosions: the crater's shape and size, shielding, tunnels, impulses, and their life as ops.
#include "sim/yard.h"
#include "support/allocator.h"

#include <fenv.h>
#include <math.h>

static const uint64_t quarry_hashes[2] = {0x6F997DCE557FB4CBU, 0xEB08B1277D492EC6U};

static karst_world *make_rock(bool smooth) {
    return make_world_of(&karst_solid_generator, around_zero(64), NULL, smooth);
}

static void explode(karst_world *world, karst_point centre, double energy, karst_report *report) {
    karst_op op = karst_explode(centre, KARST_ENERGY(energy));
    op.load_first = true;
    assert_ok(karst_world_apply(world, &op, report));
}

static double length_of(karst_int3 v) {
    return sqrt((double)v.x * v.x + (double)v.y * v.y + (double)v.z * v.z);
}

static double distance_to(karst_int3 voxel, karst_point centre) {
    karst_point at = karst_voxel_centre(voxel.x, voxel.y, voxel.z);
    double x = (double)(at.x - centre.x), y = (double)(at.y - centre.y);
    double z = (double)(at.z - centre.z);
    return sqrt(x * x + y * y + z * z) / KARST_FIXED_ONE;
}

static karst_int3 impulse_at(const karst_report *report, int32_t x, int32_t y, int32_t z) {
    return karst_report_impulse(report, karst_voxel_centre(x, y, z));
}

TEST(a_crater_in_rock_is_a_ball_that_the_energy_pays_for) {
    uint64_t random = 1;
    karst_report *report = make_report();
    const karst_box box = around_zero(36);
    for (int energy = 20; energy < 12000; energy *= 2) {
        const bool smooth = energy % 3 == 1;
        karst_world *world = make_rock(smooth);
        const karst_point centre = random_point(&random, around_zero(4));
        explode(world, centre, energy, report);
        const double paid = energy * 100.0 / 11, radius = cbrt(paid * 3 / (4 * acos(-1)));
        const double removed = (double)karst_report_removed(report, KARST_ROCK);
        assert_true(removed <= paid && removed > 0.97 * paid - 48);
        assert_int_equal(count_in(world, box).of[KARST_AIR], (uint64_t)removed);
        karst_material *voxels = read_voxels(world, box);
        int8_t *distances = read_distances(world, box);
        FOR_EACH_IN_BOX (at, box) {
            double inside = radius - distance_to(at, centre);
            size_t index = box_index(box, at);
            assert_true(fabs(inside) < 0.2 || (voxels[index] == KARST_AIR) == (inside > 0));
            assert_true(!smooth || fabs(distances[index] / 32.0 - fmin(fmax(inside, -2), 2)) < 0.2);
        }
        free(voxels);
        free(distances);
        karst_world_destroy(world);
    }
    karst_report_destroy(report);
}

TEST(soft_layers_give_way_further_and_every_voxel_is_paid_for) {
    karst_world *world = make_rock(false);
    karst_report *report = make_report();
    put(world, box_of(-64, -64, -64, 128, 60, 128), KARST_CRYSTAL);
    explode(world, karst_voxel_corner(0, 0, 0), 3000, report);
    karst_box bounds = karst_report_bounds(report);
    assert_true(bounds.max.y > -bounds.min.y * 3 / 2 && bounds.min.y < -8);
    uint64_t spent = 11 * karst_report_removed(report, KARST_ROCK) +
                     31 * karst_report_removed(report, KARST_CRYSTAL);
    assert_in_range(spent, 295000, 300000);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(a_bedrock_plate_shields_what_is_behind_it) {
    karst_report *report = make_report();
    for (int32_t test = 0; test < 12; test++) {
        karst_world *world = make_rock(test % 2);
        int32_t plate[2][3] = {{-64, -64, -64}, {64, 64, 64}}, behind[2][3], charge[3] = {0};
        const int32_t axis = test / 2 % 3, at = 5 + test;
        memcpy(behind, plate, sizeof plate);
        plate[0][axis] = at;
        plate[1][axis] = behind[0][axis] = at + 1;
        charge[axis] = test < 6 ? 0 : at; // On its very face.
        karst_box shield, shielded;
        memcpy(&shield, plate, sizeof shield);
        memcpy(&shielded, behind, sizeof shielded);
        put(world, shield, KARST_BEDROCK);
        const uint64_t before = hash_of(world, box_union(shield, shielded));
        explode(world, karst_voxel_corner(charge[0], charge[1], charge[2]), 3000, report);
        assert_true(karst_report_removed(report, KARST_ROCK) > 26000);
        assert_int_equal(hash_of(world, box_union(shield, shielded)), before);
        karst_world_destroy(world);
    }
    karst_report_destroy(report);
}

// As thin as a plate can be and still hold water: its voxels meet only at their edges or corners.
TEST(the_thinnest_slanted_plate_shields_too) {
    uint64_t random = 5;
    const karst_box box = around_zero(40);
    karst_material *voxels = calloc(box_volume(box), sizeof *voxels);
    for (int test = 0; test < 16; test++) {
        const int32_t most = test < 8 ? 1 : 9;
        karst_int3 normal = {random_between(&random, -most, most),
                             random_between(&random, -most, most),
                             random_between(&random, -most, most)};
        *(test % 3 == 0   ? &normal.x
          : test % 3 == 1 ? &normal.y
                          : &normal.z) = test % 2 ? most : -most;
        const int32_t face = most * random_between(&random, 1, 12);
        FOR_EACH_IN_BOX (at, box) {
            const int32_t depth = at.x * normal.x + at.y * normal.y + at.z * normal.z - face;
            voxels[box_index(box, at)] = (karst_material)(depth >= most ? KARST_ORE
                                                          : depth >= 0  ? KARST_BEDROCK
                                                          : test % 4    ? KARST_ROCK
                                                                        : KARST_AIR);
        }
        karst_world *world = make_rock(false);
        karst_report *report = make_report();
        assert_ok(karst_world_write(world, box, voxels, NULL));
        explode(world, karst_voxel_centre(0, 0, 0), test % 4 ? 3000 : 600, report);
        assert_true(karst_report_too_hard(report, KARST_BEDROCK) > 100);
        assert_int_equal(karst_report_removed(report, KARST_ORE), 0);
        karst_report_destroy(report);
        karst_world_destroy(world);
    }
    free(voxels);
}

TEST(what_stops_the_front_is_counted_as_too_hard) {
    karst_report *report = make_report();
    for (int smooth = 0; smooth < 2; smooth++) {
        karst_world *world = make_rock(smooth);
        put(world, around_zero(12), KARST_ORE);
        put(world, box_of(-8, -8, -5, 16, 16, 10), KARST_ROCK);
        put(world, box_of(-2, -2, -2, 2, 2, 2), KARST_WATER);
        put(world, box_of(-12, -9, -12, 24, 1, 24), KARST_BEDROCK);
        karst_op op = karst_explode(karst_voxel_centre(0, 0, 0), KARST_ENERGY(3000));
        op.power = 10;
        assert_ok(karst_world_apply(world, &op, report));
        assert_int_equal(karst_report_removed(report, KARST_ROCK), 16 * 16 * 10 - 8);
        assert_int_equal(karst_report_too_hard(report, KARST_BEDROCK), 16 * 10);
        assert_int_equal(karst_report_too_hard(report, KARST_ORE), 3 * 16 * 10 + 2 * 16 * 16);
        assert_int_equal(karst_report_too_hard(report, KARST_WATER), 0);
        karst_world_destroy(world);
    }
    karst_report_destroy(report);
}

TEST(a_small_plate_casts_a_shadow_and_power_spares_what_is_hard) {
    karst_world *world = make_rock(false);
    put(world, box_of(6, -5, -5, 1, 10, 10), KARST_ORE);
    karst_op op = karst_explode(karst_voxel_corner(0, 0, 0), KARST_ENERGY(3000));
    op.power = 10;
    must_apply(world, op);
    assert_true(is_all(world, box_of(6, -5, -5, 1, 10, 10), KARST_ORE));
    assert_true(is_all(world, box_of(7, -2, -2, 20, 4, 4), KARST_ROCK));
    assert_true(is_all(world, box_of(-17, -2, -2, 23, 4, 4), KARST_AIR));
    karst_world_destroy(world);
}

// The charge would reach 16 voxels into rock, and 36 into open air.
TEST(a_tunnel_channels_the_blast_also_round_a_corner) {
    karst_report *report = make_report();
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    explode(world, karst_voxel_centre(0, 0, 0), 2000, report);
    assert_true(impulse_at(report, 34, 0, 0).x > 0);
    assert_int_equal(length_of(impulse_at(report, 38, 0, 0)), 0);
    karst_world_destroy(world);
    for (int bends = 0; bends < 2; bends++) {
        world = make_rock(false);
        put(world, box_of(0, -1, -1, bends ? 22 : 44, 3, 3), KARST_AIR);
        put(world, box_of(19, -1, 0, 3, 3, bends ? 26 : 1), KARST_AIR);
        const karst_box door = bends ? box_of(20, 0, 26, 1, 1, 1) : box_of(44, 0, 0, 1, 1, 1);
        explode(world, karst_voxel_centre(0, 0, 0), 2000, report);
        assert_true(is_all(world, door, KARST_AIR));
        assert_true(is_all(world, box_of(-64, -64, -64, 46, 128, 128), KARST_ROCK));
        karst_int3 push = bends ? impulse_at(report, 20, 0, 18) : impulse_at(report, 40, 0, 0);
        assert_true((bends ? push.z : push.x) > 0.9 * length_of(push));
        karst_world_destroy(world);
    }
    karst_report_destroy(report);
}

TEST(impulses_point_away_fade_and_stop_at_walls) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    karst_report *report = make_report();
    put(world, box_of(-64, -64, 8, 128, 128, 1), KARST_BEDROCK);
    explode(world, karst_voxel_centre(0, 0, 0), 1000, report);
    karst_int3 near = impulse_at(report, 3, -4, 0), far = impulse_at(report, 12, -16, 0);
    assert_true(fabs(far.x / length_of(far) - 0.6) < 0.02 && far.y < 0 && far.z == 0);
    assert_true(fabs(length_of(near) - length_of(far) - 15 * 64) < 8);
    assert_true(impulse_at(report, 0, 0, 7).z > 0 && impulse_at(report, 0, 0, 0).y > 0);
    assert_int_equal(length_of(impulse_at(report, 0, 0, 10)), 0);
    assert_int_equal(length_of(karst_report_impulse(report, (karst_point){INT64_MIN, 0, 0})), 0);
    karst_op carve = karst_carve_sphere(karst_voxel_centre(0, 0, 0), 0);
    assert_ok(karst_world_apply(world, &carve, report));
    assert_int_equal(length_of(impulse_at(report, 3, -4, 0)), 0);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(liquid_lets_the_front_through_and_stays) {
    for (int smooth = 0; smooth < 2; smooth++) {
        karst_world *world = make_rock(smooth);
        put(world, around_zero(6), KARST_WATER);
        explode(world, karst_voxel_corner(0, 0, 0), 500, NULL);
        int8_t distance; // The wall that it lay against has gone.
        assert_ok(karst_world_read_distances(world, box_of(5, 0, 0, 1, 1, 1), &distance));
        assert_int_equal(distance, -KARST_DISTANCE_LIMIT);
        assert_true(is_all(world, around_zero(6), KARST_WATER));
        assert_true(is_all(world, box_of(6, -1, -1, 3, 2, 2), KARST_AIR));
        karst_world_destroy(world);
    }
}

// Across the surface, distances change by one voxel, or by up to three where the front grazed it.
TEST(a_smooth_crater_at_the_surface_leaves_no_trace_of_the_old_one) {
    karst_world *world = make_smooth_world(&karst_empty_generator, around_zero(64));
    put(world, box_of(-64, -64, -64, 128, 64, 128), KARST_ROCK);
    explode(world, karst_voxel_corner(0, -3, 0), 3000, NULL);
    const karst_box box = around_zero(48);
    int8_t *distances = read_distances(world, box);
    FOR_EACH_IN_BOX (at, box_of(-6, -6, -6, 12, 12, 12)) {
        assert_int_equal(distances[box_index(box, at)], KARST_DISTANCE_LIMIT);
    }
    FOR_EACH_IN_BOX (at, box_of(-48, -40, -48, 96, 80, 96)) {
        size_t index = box_index(box, at);
        if (distances[index] <= 0 && distances[index + 96] > 0) {
            assert_in_range(distances[index + 96] - distances[index], 1,
                            3 * KARST_DISTANCE_ONE + 4);
        }
    }
    free(distances);
    karst_world_destroy(world);
}

static uint64_t blast_quarry(karst_world *world, karst_int3 offset) {
    uint64_t random = 7;
    const karst_box quarry = box_move(around_zero(40), offset);
    for (int i = 0; i < 12; i++) {
        karst_op op = random_op(&random, quarry, 12);
        op.load_first = true;
        op.material = op.material == KARST_WATER ? KARST_CRYSTAL : op.material;
        must_apply(world, op);
        karst_point centre = random_point(&random, quarry);
        explode(world, centre, random_between(&random, 0, 1500), NULL);
    }
    return karst_world_hash(world);
}

TEST(a_quarry_has_a_pinned_hash_in_any_rounding_mode_and_replays_and_is_undone) {
    for (int smooth = 0; smooth < 2; smooth++) {
        karst_world *world = make_world_of(&karst_cave_generator, around_zero(0), NULL, smooth);
        assert_int_equal(fesetround(smooth ? FE_UPWARD : FE_TOWARDZERO), 0);
        const uint64_t hash = blast_quarry(world, int3_splat(0));
        assert_int_equal(fesetround(FE_TONEAREST), 0);
        assert_int_equal(hash, quarry_hashes[smooth]);
        assert_replays(world);
        for (int i = 0; i < 24; i++) {
            assert_ok(karst_world_undo(world, NULL));
        }
        assert_int_equal(karst_world_hash(world), 0);
        karst_world_destroy(world);
    }
}

TEST(the_same_blasts_far_from_the_origin_leave_the_same_voxels) {
    const karst_int3 far = {(1 << 30) - 509, -(1 << 30) + 333, 77};
    karst_world *worlds[2] = {make_rock(false), make_rock(false)};
    blast_quarry(worlds[0], int3_splat(0));
    blast_quarry(worlds[1], far);
    assert_ok(karst_world_load(worlds[1], box_move(around_zero(64), far), NULL));
    karst_material *here = read_voxels(worlds[0], around_zero(64));
    karst_material *there = read_voxels(worlds[1], box_move(around_zero(64), far));
    assert_memory_equal(here, there, box_volume(around_zero(64)) * sizeof *here);
    free(here);
    free(there);
    karst_world_destroy(worlds[0]);
    karst_world_destroy(worlds[1]);
}

TEST(a_blast_brings_down_what_it_cuts_loose_and_its_spoil_shatters) {
    karst_world *world = make_yard(karst_sim_defaults());
    put(world, box_of(0, 0, 0, 12, 80, 12), KARST_ROCK);
    come_to_rest(world);
    karst_report *report = make_report();
    karst_op op = karst_explode(karst_voxel_corner(6, 20, 6), KARST_ENERGY(800));
    karst_prefab *spoil, *shards[20];
    assert_ok(karst_world_cut(world, &op, report, &spoil));
    come_to_rest(world);
    assert_true(is_all(world, box_of(0, 70, 0, 12, 10, 12), KARST_AIR));

    size_t count;
    assert_fails(karst_prefab_shatter(spoil, shards, 0, &count), KARST_ERROR_ARGUMENT, "room");
    assert_ok(karst_prefab_shatter(spoil, shards, COUNT_OF(shards), &count));
    assert_int_equal(count, COUNT_OF(shards));
    uint64_t voxels = 0, sizes[COUNT_OF(shards)] = {0};
    FOR_EACH_IN_BOX (at, box_of(0, 0, 0, 12, 48, 12)) {
        uint32_t holders = 0;
        for (size_t i = 0; i < count; i++) {
            holders += karst_prefab_get(shards[i], at) == KARST_ROCK;
            sizes[i] += karst_prefab_get(shards[i], at) == KARST_ROCK;
        }
        assert_int_equal(holders, karst_prefab_get(spoil, at) == KARST_ROCK);
        voxels += holders;
    }
    assert_int_equal(voxels, karst_report_removed(report, KARST_ROCK));
    for (size_t i = 0; i < count; i++) {
        assert_in_range(sizes[i], 1, voxels / 4);
        karst_prefab_release(shards[i]);
    }
    karst_prefab_release(spoil);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(the_largest_blast_runs_down_a_shaft_to_the_end_of_its_reach) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(0));
    karst_report *report = make_report();
    put(world, box_of(-300, -8, -8, 600, 16, 16), KARST_ROCK);
    put(world, box_of(-290, -1, -1, 580, 3, 3), KARST_AIR);
    karst_op op = karst_explode(karst_voxel_centre(0, 0, 0), KARST_ENERGY(KARST_MAX_ENERGY));
    op.power = 0;
    assert_ok(karst_world_apply(world, &op, report));
    assert_true(impulse_at(report, -260, 0, 0).x < 0);
    assert_int_equal(length_of(impulse_at(report, -269, 0, 0)), 0);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(bad_blasts_are_refused_whole) {
    karst_world *world = make_rock(false);
    const karst_point zero = {0, 0, 0};
    karst_op op = karst_explode(zero, KARST_ENERGY(KARST_MAX_ENERGY) + 1);
    assert_fails(karst_world_apply(world, &op, NULL), KARST_ERROR_LIMIT, "limit of 100000");
    op.energy = -1;
    assert_fails(karst_world_apply(world, &op, NULL), KARST_ERROR_ARGUMENT, "negative");
    op = karst_with_mode(karst_explode(zero, 1), KARST_FILL, KARST_ROCK);
    assert_fails(karst_world_apply(world, &op, NULL), KARST_ERROR_ARGUMENT, "only carves");
    op = karst_explode(karst_voxel_corner((1 << 30) - 20, 0, 0), KARST_ENERGY(500));
    assert_fails(karst_world_apply(world, &op, NULL), KARST_ERROR_LIMIT, "coordinate limit");
    op.a = karst_voxel_corner(58, 0, 0);
    assert_fails(karst_world_apply(world, &op, NULL), KARST_ERROR_NOT_LOADED, "");
    explode(world, zero, 0, NULL);
    assert_int_equal(karst_world_hash(world), 0);

    karst_op carve = karst_carve_sphere(karst_voxel_corner(90, 0, 0), KARST_VOXELS(2));
    assert_false(karst_ops_commute(&op, &carve, false));
    carve.a.x = KARST_VOXELS(120);
    assert_true(karst_ops_commute(&op, &carve, false));
    karst_world_destroy(world);
}

TEST(a_blast_that_runs_out_of_memory_changes_nothing) {
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_world *world = make_world_of(&karst_solid_generator, around_zero(64), &hooks, true);
    karst_op op = karst_explode(karst_voxel_corner(0, 0, 0), KARST_ENERGY(100));
    for (int64_t turn = 1; karst_world_hash(world) == 0; turn++) {
        test_allocator_fail_at(&allocator, turn);
        karst_result result = karst_world_apply(world, &op, NULL);
        assert_true(test_allocator_disarm(&allocator) || result == KARST_OK);
        assert_int_equal(result == KARST_OK, karst_world_hash(world) != 0);
    }
    karst_world_destroy(world);
    assert_int_equal(counter_get(&allocator.bytes), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crater_in_rock_is_a_ball_that_the_energy_pays_for),
        cmocka_unit_test(soft_layers_give_way_further_and_every_voxel_is_paid_for),
        cmocka_unit_test(a_bedrock_plate_shields_what_is_behind_it),
        cmocka_unit_test(the_thinnest_slanted_plate_shields_too),
        cmocka_unit_test(what_stops_the_front_is_counted_as_too_hard),
        cmocka_unit_test(a_small_plate_casts_a_shadow_and_power_spares_what_is_hard),
        cmocka_unit_test(a_tunnel_channels_the_blast_also_round_a_corner),
        cmocka_unit_test(impulses_point_away_fade_and_stop_at_walls),
        cmocka_unit_test(liquid_lets_the_front_through_and_stays),
        cmocka_unit_test(a_smooth_crater_at_the_surface_leaves_no_trace_of_the_old_one),
        cmocka_unit_test(a_quarry_has_a_pinned_hash_in_any_rounding_mode_and_replays_and_is_undone),
        cmocka_unit_test(the_same_blasts_far_from_the_origin_leave_the_same_voxels),
        cmocka_unit_test(a_blast_brings_down_what_it_cuts_loose_and_its_spoil_shatters),
        cmocka_unit_test(the_largest_blast_runs_down_a_shaft_to_the_end_of_its_reach),
        cmocka_unit_test(bad_blasts_are_refused_whole),
        cmocka_unit_test(a_blast_that_runs_out_of_memory_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
