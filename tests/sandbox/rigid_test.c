// Debris and colliders in a real physics engine.
#include "sandbox/rigid.h"
#include "support/worlds.h"

#include <math.h>

static const karst_box yard = {{-256, -64, -256}, {256, 192, 256}};

// With a floor that is one voxel thick, and whose top is at 0.
static karst_world *make_yard(void) {
    karst_world *world = make_world(&karst_empty_generator, yard);
    must_apply(world,
               op_on_box((karst_box){{-256, -1, -256}, {256, 0, 256}}, KARST_FILL, KARST_ROCK));
    return world;
}

static rigid_body *add_fragment(rigid_world *bodies, karst_op shape) {
    must_apply(bodies->world, karst_with_mode(shape, KARST_FILL, KARST_ORE));
    karst_hulls_desc hulls = karst_hulls_defaults();
    hulls.max_vertices = HULL_VERTICES;
    karst_debris_desc desc = karst_debris_defaults();
    desc.hulls = &hulls;
    karst_prefab *piece;
    karst_debris *debris;
    rigid_body *body;
    assert_ok(karst_world_cut(bodies->world, &shape, NULL, &piece));
    assert_ok(karst_debris_create(bodies->world, piece, &desc, &debris));
    assert_ok(rigid_add_debris(bodies, debris, int3_splat(0), &body));
    karst_prefab_release(piece);
    return body;
}

// Crumbs, flakes, blocks and balls, thrown down at up to 12 m/s.
TEST(of_200_fragments_none_falls_through_a_thin_floor) {
    uint64_t random = 1;
    karst_world *world = make_yard();
    rigid_world bodies = {0};
    assert_ok(rigid_open(&bodies, world, KARST_COLLIDER_BOXES));
    for (int32_t i = 0; i < 200; i++) {
        karst_int3 at = {i % 15 * 14 - 100, random_between(&random, 8, 40), i / 15 * 14 - 100};
        karst_int3 size = random_voxel(&random, box_cube(int3_splat(1), 6));
        size.y = i % 4 == 1 ? 1 : size.y;
        karst_box block = {at, int3_add(at, i % 4 == 0 ? int3_splat(1) : size)};
        karst_op ball = karst_carve_sphere(karst_voxel_centre(at.x, at.y, at.z), KARST_VOXELS(3));
        rigid_body *body =
            add_fragment(&bodies, i % 4 == 3 ? ball : op_on_box(block, KARST_CARVE, KARST_AIR));
        karst_int3 push = random_voxel(&random, around_zero(10));
        rigid_set_motion(body, (double[]){push.x, -random_between(&random, 0, 120), push.z},
                         (double[]){push.z, push.y, push.x});
    }
    for (int tick = 0; tick < 240 && bodies.count > 0; tick++) {
        assert_ok(rigid_tick(&bodies));
        for (size_t i = bodies.count; i-- > 0;) {
            assert_true(rigid_position(bodies.bodies[i]).y > -KARST_FIXED_ONE / 2);
            if (bodies.bodies[i]->still_ticks == 10) {
                assert_in_range(rigid_position(bodies.bodies[i]).y, KARST_VOXELS(0.4),
                                KARST_VOXELS(9));
                rigid_remove(&bodies, i);
            }
        }
    }
    assert_int_equal(bodies.count, 0);
    rigid_close(&bodies);
    karst_world_destroy(world);
}

// Slides a capsule with no friction over a floor, and gives the share of its speed that it loses
// within a radius of a seam, and elsewhere.
static void slide(karst_collider_kind kind, bool trips_on_seams, double *at_seams, double *inside) {
    karst_world *world = make_yard();
    rigid_world bodies = {.trips_on_seams = trips_on_seams};
    assert_ok(rigid_open(&bodies, world, kind));
    rigid_body *capsule = rigid_add_capsule(&bodies, karst_voxel_corner(-160, 2, 13), 3, 18);
    capsule->friction = 0;
    rigid_set_motion(capsule, (double[]){45, -10, 0}, (double[3]){0});
    *at_seams = *inside = 0;
    while (rigid_position(capsule).x < KARST_VOXELS(150)) {
        double before = rigid_velocity(capsule)[0];
        assert_true(before > 20);
        assert_ok(rigid_tick(&bodies));
        double apart = remainder((double)rigid_position(capsule).x / KARST_FIXED_ONE, 32);
        *(fabs(apart) < 4 ? at_seams : inside) += 1 - rigid_velocity(capsule)[0] / before;
    }
    assert_true(fabs((double)rigid_position(capsule).y / KARST_FIXED_ONE - 9) < 1);
    assert_in_range(bodies.collider_count, 1, 6);
    rigid_close(&bodies);
    karst_world_destroy(world);
}

TEST(a_capsule_is_slowed_no_more_at_seams_than_between_them) {
    double at_seams, inside;
    slide(KARST_COLLIDER_BOXES, false, &at_seams, &inside);
    assert_true(fabs(at_seams) < 1e-6 && fabs(inside) < 1e-6);
    slide(KARST_COLLIDER_TRIANGLES, false, &at_seams, &inside);
    assert_true(fabs(at_seams) < 1e-6 && fabs(inside) < 1e-6);
    slide(KARST_COLLIDER_BOXES, true, &at_seams, &inside);
    assert_true(at_seams > inside + 0.01);
}

TEST(a_body_waits_over_ground_that_is_not_loaded) {
    karst_world *world = make_yard();
    rigid_world bodies = {0};
    assert_ok(rigid_open(&bodies, world, KARST_COLLIDER_TRIANGLES));
    const karst_box far = box_cube((karst_int3){1000, 0, 0}, 60);
    rigid_body *capsule = rigid_add_capsule(&bodies, karst_voxel_corner(1030, 20, 30), 3, 18);
    assert_ok(rigid_tick(&bodies));
    assert_int_equal(rigid_position(capsule).y, KARST_VOXELS(29));
    assert_ok(karst_world_load(world, box_grow(far, 64), NULL));
    assert_ok(rigid_tick(&bodies));
    assert_true(rigid_position(capsule).y < KARST_VOXELS(29));
    rigid_close(&bodies);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_200_fragments_none_falls_through_a_thin_floor),
        cmocka_unit_test(a_capsule_is_slowed_no_more_at_seams_than_between_them),
        cmocka_unit_test(a_body_waits_over_ground_that_is_not_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
