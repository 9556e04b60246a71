// Colliders: they are the voxels that collide, they follow edits, and they stay near the bodies.
#include "mesh/soup.h"
#include "support/allocator.h"
#include "support/worlds.h"

#include <math.h>

// What a physics engine would hold.
typedef struct host {
    karst_colliders *set;
    const karst_collider *held[512];
    size_t count, changes;
} host;

static host make_host(karst_world *world, karst_collider_kind kind) {
    host made = {0};
    assert_ok(karst_colliders_create(world, kind, &made.set));
    return made;
}

static karst_result update(host *engine, karst_box region, uint32_t microseconds) {
    karst_result result = karst_colliders_update(engine->set, &region, 1, microseconds);
    karst_collider *removed, *added;
    for (engine->changes = 0;
         karst_colliders_change_at(engine->set, engine->changes, &removed, &added);
         engine->changes++) {
        for (size_t i = 0; removed; i++) {
            assert_true(i < engine->count);
            if (engine->held[i] == removed) {
                engine->held[i] = engine->held[--engine->count];
                removed = NULL;
            }
        }
        engine->held[engine->count] = added;
        engine->count += added != NULL;
    }
    return result;
}

static bool collides(karst_material material) {
    return material != KARST_AIR && material != KARST_WATER;
}

static bool is_buried(karst_world *world, karst_box box, int face) {
    int32_t *low[] = {&box.min.x, &box.min.y, &box.min.z};
    int32_t *high[] = {&box.max.x, &box.max.y, &box.max.z};
    *low[face / 2] = face % 2 ? *high[face / 2] : *low[face / 2] - 1;
    *high[face / 2] = *low[face / 2] + 1;
    uint64_t counts[KARST_WATER + 1];
    assert_ok(karst_world_count(world, box, counts, COUNT_OF(counts)));
    return counts[KARST_AIR] + counts[KARST_WATER] == 0;
}

static void expect_boxes(karst_world *world, const host *engine, karst_box site) {
    karst_material *voxels = read_voxels(world, site);
    for (size_t i = 0; i < engine->count; i++) {
        const karst_collider *collider = engine->held[i];
        for (const karst_collider_box *b = collider->boxes;
             b < collider->boxes + collider->box_count; b++) {
            karst_box box = {{b->min[0], b->min[1], b->min[2]}, {b->max[0], b->max[1], b->max[2]}};
            box = box_move(box, collider->origin);
            FOR_EACH_IN_BOX (at, box) {
                assert_true(box_holds(site, at) && collides(voxels[box_index(site, at)]));
                voxels[box_index(site, at)] = KARST_AIR;
            }
            for (int face = 0; face < 6; face++) {
                assert_int_equal(b->buried_faces >> face & 1, is_buried(world, box, face));
            }
        }
    }
    for (size_t i = 0; i < box_volume(site); i++) {
        assert_false(collides(voxels[i]));
    }
    free(voxels);
}

// Checks that the triangles make closed surfaces, and gives the volume within them.
static double enclosed_volume(const host *engine) {
    soup all = {0};
    for (size_t i = 0; i < engine->count; i++) {
        const karst_collider *collider = engine->held[i];
        karst_mesh mesh = karst_mesh_defaults();
        mesh.positions = (float *)collider->positions;
        mesh.indices = (uint32_t *)collider->indices;
        mesh.vertex_count = mesh.vertex_capacity = collider->vertex_count;
        mesh.index_count = mesh.index_capacity = collider->index_count;
        karst_mesh_report report = {.size = sizeof report};
        assert_ok(karst_mesh_validate(&mesh, NULL, &report));
        assert_int_equal(report.split_vertices + report.degenerate_triangles, 0);
        soup_add(&all, &mesh, collider->origin, 0);
    }
    faults found = count_faults(&all);
    assert_int_equal(found.open, 0);
    return found.volume;
}

TEST(boxes_and_triangles_are_the_voxels_that_collide_through_any_edits) {
    uint64_t random = 1;
    const karst_box site = around_zero(20);
    karst_world *world = make_world(&karst_empty_generator, site);
    host boxes = make_host(world, KARST_COLLIDER_BOXES);
    host triangles = make_host(world, KARST_COLLIDER_TRIANGLES);
    for (int round = 0; round < 30; round++) {
        must_apply(world, random_op(&random, site, 6));
        assert_ok(update(&boxes, site, KARST_NO_BUDGET));
        assert_ok(update(&triangles, site, KARST_NO_BUDGET));
        expect_boxes(world, &boxes, site);
        uint64_t counts[KARST_WATER + 1];
        assert_ok(karst_world_count(world, site, counts, COUNT_OF(counts)));
        uint64_t solid = box_volume(site) - counts[KARST_AIR] - counts[KARST_WATER];
        assert_true(fabs(enclosed_volume(&triangles) - (double)solid) < 1e-3);
    }
    karst_colliders_destroy(boxes.set);
    karst_colliders_destroy(triangles.set);
    karst_world_destroy(world);
}

TEST(triangles_follow_the_distances_of_a_smooth_world_and_leave_out_water) {
    karst_world *world = make_smooth_world(&karst_empty_generator, around_zero(64));
    karst_op ball = karst_carve_sphere(karst_voxel_corner(1, 2, 3), KARST_VOXELS(10));
    must_apply(world, karst_with_mode(ball, KARST_FILL, KARST_ROCK));
    must_apply(world, op_on_box(box_cube(int3_splat(18), 6), KARST_FILL, KARST_WATER));
    host engine = make_host(world, KARST_COLLIDER_TRIANGLES);
    assert_ok(update(&engine, around_zero(30), KARST_NO_BUDGET));
    assert_true(fabs(enclosed_volume(&engine) / 4188.79 - 1) < 0.01);
    karst_colliders_destroy(engine.set);
    karst_world_destroy(world);
}

TEST(work_follows_the_change_and_keeps_to_the_budget) {
    const karst_box near = around_zero(30);
    karst_world *world = make_world(&karst_solid_generator, around_zero(128));
    host engine = make_host(world, KARST_COLLIDER_BOXES);
    for (size_t made = 1; made <= 8; made++) {
        assert_false(karst_colliders_are_ready(engine.set, near));
        assert_ok(update(&engine, near, 0));
        assert_int_equal(engine.count, made);
    }
    assert_true(karst_colliders_are_ready(engine.set, near));
    const int32_t digs[] = {10, 90};
    for (size_t i = 0; i < 2; i++) {
        must_apply(world, op_on_box(box_cube(int3_splat(digs[i]), 4), KARST_CARVE, KARST_AIR));
        assert_ok(update(&engine, near, KARST_NO_BUDGET));
        assert_int_equal(engine.changes, i == 0);
    }

    karst_material_desc rock = {.size = sizeof rock};
    assert_ok(karst_world_get_material(world, KARST_ROCK, &rock));
    for (size_t collides_again = 0; collides_again < 2; collides_again++) {
        rock.flags ^= KARST_MATERIAL_COLLIDES;
        assert_ok(karst_world_set_material(world, &rock, NULL));
        assert_ok(update(&engine, near, KARST_NO_BUDGET));
        assert_int_equal(engine.count, 8 * collides_again);
    }
    for (int away = 1; away <= 32; away++) {
        assert_ok(update(&engine, box_cube(int3_splat(70), 4), KARST_NO_BUDGET));
        assert_int_equal(engine.count, away < 32 ? 9 : 1);
    }
    karst_colliders_destroy(engine.set);
    karst_world_destroy(world);
}

TEST(unloaded_ground_is_never_ready_and_keeps_its_collider) {
    const karst_box body = box_cube(int3_splat(10), 4), ground = around_zero(64);
    karst_world *world = make_world(&karst_solid_generator, box_cube(int3_splat(0), 64));
    host engine = make_host(world, KARST_COLLIDER_BOXES);
    for (size_t step = 0; step < 3; step++) {
        assert_ok(step == 1 ? karst_world_load(world, ground, NULL) : KARST_OK);
        assert_ok(step == 2 ? karst_world_unload(world, ground) : KARST_OK);
        assert_ok(update(&engine, body, KARST_NO_BUDGET));
        assert_int_equal(karst_colliders_are_ready(engine.set, body), step == 1);
        assert_int_equal(engine.count, step > 0);
    }
    const karst_box all = {int3_splat(INT32_MIN), int3_splat(INT32_MAX)};
    assert_fails(update(&engine, all, 0), KARST_ERROR_LIMIT, "more than 65536 blocks");
    assert_false(karst_colliders_are_ready(engine.set, all));
    karst_colliders_destroy(engine.set);
    assert_fails(karst_colliders_create(world, 7, &engine.set), KARST_ERROR_ARGUMENT, "no kind");
    karst_world_destroy(world);
}

TEST(the_world_is_not_ready_until_the_colliders_that_were_asked_for_are) {
    const karst_box site = around_zero(8), elsewhere = box_cube(int3_splat(100), 4);
    karst_world *world = make_world(&karst_solid_generator, around_zero(128));
    host engine = make_host(world, KARST_COLLIDER_BOXES);
    assert_ok(update(&engine, site, 0));
    assert_true(!karst_world_is_ready(world, site) && karst_world_is_ready(world, elsewhere));
    for (int32_t size = 2; size < 4; size++) {
        assert_ok(update(&engine, site, KARST_NO_BUDGET));
        assert_true(karst_world_is_ready(world, site));
        must_apply(world, op_on_box(around_zero(size), KARST_CARVE, KARST_AIR));
        assert_false(karst_world_is_ready(world, site));
    }
    karst_colliders_destroy(engine.set);
    assert_true(karst_world_is_ready(world, site));
    karst_world_destroy(world);
}

TEST(an_update_that_runs_out_of_memory_is_made_good_by_the_next) {
    test_allocator counter = {0};
    karst_allocator hooks = test_allocator_hooks(&counter);
    karst_world *world = make_world_with(&karst_empty_generator, around_zero(64), &hooks);
    must_apply(world, op_on_box(around_zero(3), KARST_FILL, KARST_ROCK));
    bool failed = true;
    for (int64_t turn = 1; failed; turn++) {
        host engine = make_host(world, KARST_COLLIDER_TRIANGLES);
        test_allocator_fail_at(&counter, turn);
        karst_result result = update(&engine, around_zero(8), KARST_NO_BUDGET);
        failed = test_allocator_disarm(&counter);
        assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
        assert_ok(update(&engine, around_zero(8), KARST_NO_BUDGET));
        assert_true(fabs(enclosed_volume(&engine) - 216) < 1e-6);
        karst_colliders_destroy(engine.set);
    }
    karst_world_destroy(world);
    assert_int_equal(counter_get(&counter.bytes), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_and_triangles_are_the_voxels_that_collide_through_any_edits),
        cmocka_unit_test(triangles_follow_the_distances_of_a_smooth_world_and_leave_out_water),
        cmocka_unit_test(work_follows_the_change_and_keeps_to_the_budget),
        cmocka_unit_test(unloaded_ground_is_never_ready_and_keeps_its_collider),
        cmocka_unit_test(the_world_is_not_ready_until_the_colliders_that_were_asked_for_are),
        cmocka_unit_test(an_update_that_runs_out_of_memory_is_made_good_by_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
