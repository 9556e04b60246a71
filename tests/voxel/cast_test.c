// Ray casts, against a walk of one voxel at a time.
#include "support/worlds.h"

#include <math.h>

static karst_hit cast(karst_world *world, karst_point origin, karst_int3 direction, double reach) {
    karst_ray ray = {origin, direction, KARST_VOXELS(reach)};
    karst_hit hit;
    assert_ok(karst_world_cast(world, &ray, &hit));
    return hit;
}

static void expect_hit(karst_hit hit, karst_int3 voxel, karst_face face, karst_fixed distance) {
    assert_int_equal(hit.outcome, KARST_RAY_HIT);
    assert_true(int3_equal(hit.voxel, voxel));
    assert_int_equal(hit.face, face);
    assert_int_equal(hit.distance, distance);
}

// Walks until something stops the ray, and gives the distance in voxels.
static karst_hit walk_plainly(karst_world *world, const karst_ray *ray, double *distance) {
    const int64_t origin[3] = {ray->origin.x, ray->origin.y, ray->origin.z};
    const int64_t d[3] = {ray->direction.x, ray->direction.y, ray->direction.z};
    int32_t at[3];
    for (int a = 0; a < 3; a++) {
        at[a] = (int32_t)floor((double)origin[a] / 256 - (d[a] < 0 ? 0.001 : 0));
    }
    karst_hit hit = {.face = KARST_FACE_NONE};
    for (*distance = 0;;) {
        hit.voxel = (karst_int3){at[0], at[1], at[2]};
        if (karst_world_get(world, hit.voxel, &hit.material) != KARST_OK ||
            hit.material != KARST_AIR) {
            hit.outcome = hit.material != KARST_AIR ? KARST_RAY_HIT : KARST_RAY_UNLOADED;
            return hit;
        }
        int axis = 0;
        int64_t gaps[3];
        for (int a = 0; a < 3; a++) {
            gaps[a] = llabs(((int64_t)at[a] + (d[a] >= 0)) * 256 - origin[a]);
            axis = gaps[a] * llabs(d[axis]) < gaps[axis] * llabs(d[a]) ? a : axis;
        }
        at[axis] += d[axis] > 0 ? 1 : -1;
        hit.face = (karst_face)(2 * axis + (d[axis] < 0));
        *distance = (double)gaps[axis] / 256 *
                    hypot(hypot((double)d[0], (double)d[1]), (double)d[2]) / (double)llabs(d[axis]);
    }
}

static void compare_with_plain_walk(karst_int3 centre) {
    karst_box box = box_move(around_zero(128), centre);
    karst_world *world = make_world(&karst_cave_generator, box);
    must_apply(world, op_on_box(box_move(around_zero(70), centre), KARST_CARVE, KARST_AIR));
    uint64_t random = 1;
    for (int i = 0; i < 3000; i++) {
        must_apply(
            world,
            op_on_box(
                box_cube(random_voxel(&random, box_move(box_cube(int3_splat(0), 64), centre)), 1),
                KARST_FILL, KARST_ORE));
    }
    int outcomes[3] = {0};
    for (int round = 0; round < 6000; round++) {
        const int32_t sizes[] = {2, 4, 1000, INT32_MAX / 2};
        karst_ray ray = {.origin = random_point(&random, box), .reach = KARST_VOXELS(150)};
        ray.direction = random_voxel(&random, around_zero(sizes[round % 4]));
        if (int3_equal(ray.direction, int3_splat(0))) {
            continue;
        }
        double distance;
        karst_hit expected = walk_plainly(world, &ray, &distance);
        karst_hit hit;
        assert_ok(karst_world_cast(world, &ray, &hit));
        outcomes[hit.outcome]++;
        assert_int_equal(hit.outcome, distance > 150 + 1e-9 ? KARST_RAY_MISSED : expected.outcome);
        if (hit.outcome != KARST_RAY_MISSED) {
            assert_true(int3_equal(hit.voxel, expected.voxel));
            assert_int_equal(hit.face, expected.face);
            assert_int_equal(hit.material, expected.material);
            assert_int_equal(hit.distance, (karst_fixed)(distance * 256 + 1e-8));
        }
    }
    assert_true(outcomes[KARST_RAY_MISSED] > 20 && outcomes[KARST_RAY_HIT] > 20 &&
                outcomes[KARST_RAY_UNLOADED] > 20);
    karst_world_destroy(world);
}

TEST(random_rays_match_the_plain_walk) {
    compare_with_plain_walk(int3_splat(0));
    compare_with_plain_walk(
        (karst_int3){KARST_COORDINATE_LIMIT - 192, -KARST_COORDINATE_LIMIT + 192, 0});
}

TEST(rays_on_borders_and_edges_follow_the_tie_rule) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    must_apply(world, op_on_box(box_cube((karst_int3){4, 3, 0}, 1), KARST_FILL, KARST_ROCK));
    must_apply(world, op_on_box(box_cube((karst_int3){3, 4, 0}, 1), KARST_FILL, KARST_ROCK));
    const karst_int3 first = {4, 3, 0};

    // Two voxels that share only an edge stop a ray aimed at that edge, 3.5 * √2 away.
    expect_hit(cast(world, karst_voxel_centre(0, 0, 0), (karst_int3){1, 1, 0}, 20), first,
               KARST_FACE_NEGATIVE_X, 1267);
    // A ray that starts on a face leaves freely, or starts inside.
    karst_point on_face = {KARST_VOXELS(4), KARST_VOXELS(3.5), KARST_VOXELS(0.5)};
    assert_int_equal(cast(world, on_face, (karst_int3){-1, 0, 0}, 20).outcome, KARST_RAY_MISSED);
    expect_hit(cast(world, on_face, (karst_int3){1, 0, 0}, 20), first, KARST_FACE_NONE, 0);
    // A ray along an edge is in the voxel whose lowest corner that edge is on. Reach is inclusive.
    expect_hit(cast(world, karst_voxel_corner(9, 3, 0), (karst_int3){INT32_MIN, 0, 0}, 4), first,
               KARST_FACE_POSITIVE_X, KARST_VOXELS(4));
    assert_int_equal(cast(world, karst_voxel_corner(9, 3, 0), (karst_int3){-1, 0, 0}, 3.99).outcome,
                     KARST_RAY_MISSED);
    assert_int_equal(cast(world, karst_voxel_corner(9, 3, 1), (karst_int3){-1, 0, 0}, 20).outcome,
                     KARST_RAY_MISSED);
    karst_world_destroy(world);
}

TEST(a_ray_from_outside_enters_a_bounded_world) {
    karst_world *world = make_world(&karst_level_generator, around_zero(64));
    expect_hit(
        cast(world, karst_voxel_centre(5, -100000, 7), (karst_int3){0, 1, 0}, KARST_MAX_REACH),
        (karst_int3){5, 0, 7}, KARST_FACE_NEGATIVE_Y, KARST_VOXELS(99999.5));
    assert_int_equal(
        cast(world, karst_voxel_centre(5, -1, 7), (karst_int3){1, 0, 1}, KARST_MAX_REACH).outcome,
        KARST_RAY_MISSED);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_rays_match_the_plain_walk),
        cmocka_unit_test(rays_on_borders_and_edges_follow_the_tie_rule),
        cmocka_unit_test(a_ray_from_outside_enters_a_bounded_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
