// Sweeps and overlaps, against a test of every voxel.
#include "model.h"

#include <math.h>

#define V KARST_VOXELS

typedef struct sweep {
    karst_body body;
    karst_point from, motion;
} sweep;

typedef enum fault {
    SOUND,
    WRONG_START,
    OFF_THE_LINE,
    INSIDE,
    TUNNELLED,
    EARLY,
    WRONG_CAUSE
} fault;

static karst_point sweep_at(const sweep *path, int64_t step) {
    double steps = (double)MAX(longest_part(path->motion), 1);
    karst_point done = {llround((double)(path->motion.x * step) / steps),
                        llround((double)(path->motion.y * step) / steps),
                        llround((double)(path->motion.z * step) / steps)};
    return point_add(path->from, done);
}

static bool names_its_voxel(const model *scene, const sweep *path, karst_point blocked,
                            const karst_contact *contact) {
    if (!box_holds(scene->box, contact->voxel)) {
        return contact->outcome == KARST_CONTACT_UNLOADED && contact->material == KARST_AIR;
    }
    return contact->outcome != KARST_CONTACT_UNLOADED && contact->material != KARST_AIR &&
           contact->material != KARST_WATER &&
           contact->material == scene->voxels[box_index(scene->box, contact->voxel)] &&
           (contact->outcome == KARST_CONTACT_HIT ||
            model_touches(&path->body, blocked, contact->voxel));
}

// A normal is of unit length and faces the motion, and a sphere's voxel lies just behind it.
static bool normal_is_sound(const sweep *path, const karst_contact *contact) {
    karst_int3 n = contact->normal;
    double length = sqrt((double)n.x * n.x + (double)n.y * n.y + (double)n.z * n.z);
    karst_point pressed = {-n.x / 4096, -n.y / 4096, -n.z / 4096};
    return fabs(length - KARST_NORMAL_ONE) < 2 &&
           (n.x * path->motion.x < 0 || n.y * path->motion.y < 0 || n.z * path->motion.z < 0) &&
           (path->body.shape != KARST_BODY_SPHERE ||
            model_touches(&path->body, point_add(contact->position, pressed), contact->voxel));
}

// Looks at every `stride`th step of the way.
static fault find_fault(const model *scene, const sweep *path, const karst_contact *contact,
                        int64_t stride) {
    karst_contact_outcome start = model_overlap(scene, &path->body, path->from);
    if (start != KARST_CONTACT_NONE) {
        bool stays = contact->outcome == start && point_equal(contact->position, path->from);
        return stays && names_its_voxel(scene, path, path->from, contact) ? SOUND : WRONG_START;
    }
    karst_point back = {-path->from.x, -path->from.y, -path->from.z};
    int64_t done = longest_part(point_add(contact->position, back));
    if (done > longest_part(path->motion) ||
        !point_equal(sweep_at(path, done), contact->position)) {
        return OFF_THE_LINE;
    }
    for (int64_t step = done; step > 0; step -= stride) {
        if (model_overlap(scene, &path->body, sweep_at(path, step)) != KARST_CONTACT_NONE) {
            return step == done ? INSIDE : TUNNELLED;
        }
    }
    if (done == longest_part(path->motion)) {
        return contact->outcome == KARST_CONTACT_NONE ? SOUND : WRONG_CAUSE;
    }
    karst_point next = sweep_at(path, done + 1);
    if (model_overlap(scene, &path->body, next) == KARST_CONTACT_NONE) {
        return EARLY;
    }
    return names_its_voxel(scene, path, next, contact) && normal_is_sound(path, contact)
               ? SOUND
               : WRONG_CAUSE;
}

static karst_contact run(karst_world *world, const sweep *path) {
    karst_contact contact;
    assert_ok(karst_world_sweep(world, &path->body, path->from, path->motion, &contact));
    return contact;
}

// Half the lengths are whole or half voxels, so that bodies touch and squeeze through exactly.
static karst_fixed random_length(uint64_t *random, int32_t most) {
    return random_next(random) & 1 ? random_between(random, 1, most * 256)
                                   : 128 * (karst_fixed)random_between(random, 1, 2 * most);
}

static sweep random_sweep(uint64_t *random, karst_box box) {
    sweep path = {.body = {.shape = (karst_body_shape)random_between(random, 0, 2)}};
    int32_t size = random_between(random, 0, 63) == 0 ? 9 : 2;
    karst_fixed *lengths[] = {&path.body.radius, &path.body.height, &path.body.half_size.x,
                              &path.body.half_size.y, &path.body.half_size.z};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        *lengths[i] = random_length(random, size);
    }
    path.from = random_point(random, box);
    karst_box ends = {int3_splat(-20), int3_splat(20)};
    path.motion = random_point(random, ends);
    path.motion.x *= random_between(random, 0, 3) != 0;
    path.motion.y *= random_between(random, 0, 3) != 0;
    return path;
}

// Lumps, holes, water and specks.
static model make_rubble(uint64_t *random, karst_box box) {
    karst_world *world = make_world(&karst_empty_generator, box);
    for (int i = 0; i < 1500; i++) {
        karst_box near = box_cube(random_voxel(random, box), i % 3 == 0 ? 24 : 1);
        if (box_covers(box, near)) {
            must_apply(world, i % 3 == 0 ? random_op(random, near, 8)
                                         : op_on_box(near, KARST_FILL, KARST_ORE));
        }
    }
    return model_of(world, box);
}

static void sweep_through_rubble(uint64_t random, karst_box box, int count) {
    model scene = make_rubble(&random, box);
    karst_box allowed = {int3_splat(20 - KARST_COORDINATE_LIMIT),
                         int3_splat(KARST_COORDINATE_LIMIT - 20)};
    int outcomes[4] = {0};
    karst_contact last = {0};
    karst_body last_body = {0};
    for (int i = 0; i < count; i++) {
        sweep path = random_sweep(&random, box_intersection(box, allowed));
        karst_box near = box_cube(int3_add(last.voxel, int3_splat(-12)), 24);
        if (last.outcome == KARST_CONTACT_HIT && box_covers(allowed, near)) {
            path.body = last_body; // It starts in contact.
            path.from = last.position;
        }
        last = run(scene.world, &path);
        last_body = path.body;
        assert_int_equal(find_fault(&scene, &path, &last, i % 500 == 0 ? 1 : 509), SOUND);
        outcomes[last.outcome]++;
    }
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        assert_true(outcomes[i] > count / 50);
    }
    model_release(&scene);
}

TEST(random_sweeps_stop_at_the_last_free_step) {
    sweep_through_rubble(1, around_zero(64), 80000);
}

TEST(sweeps_are_as_exact_at_the_coordinate_limits) {
    sweep_through_rubble(2, box_cube(int3_splat(KARST_COORDINATE_LIMIT - 128), 128), 10000);
    sweep_through_rubble(3, box_cube(int3_splat(-KARST_COORDINATE_LIMIT), 128), 10000);
}

TEST(the_checker_finds_planted_faults) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    must_apply(world, op_on_box(box_cube(int3_splat(0), 1), KARST_FILL, KARST_ROCK));
    model scene = model_of(world, around_zero(64));
    sweep path = {karst_sphere_body(100), {V(-5), 128, 128}, {V(10), 0, 0}};
    const karst_contact right = run(world, &path);
    assert_int_equal(right.position.x, -100);
    const struct {
        karst_point shift;
        fault found;
    } plants[] = {{{0, 0, 0}, SOUND},
                  {{1, 0, 0}, INSIDE},
                  {{-1, 0, 0}, EARLY},
                  {{0, 1, 0}, OFF_THE_LINE},
                  {{V(3), 0, 0}, TUNNELLED}};
    for (size_t i = 0; i < COUNT_OF(plants); i++) {
        karst_contact wrong = right;
        wrong.position = point_add(right.position, plants[i].shift);
        assert_int_equal(find_fault(&scene, &path, &wrong, 1), plants[i].found);
    }
    karst_contact wrong = right;
    wrong.normal.x *= -1;
    assert_int_equal(find_fault(&scene, &path, &wrong, 1), WRONG_CAUSE);
    path.from.x = 0;
    assert_int_equal(find_fault(&scene, &path, &right, 1), WRONG_START);
    model_release(&scene);
}

TEST(no_body_passes_through_a_thin_wall_at_any_speed) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    must_apply(world, op_on_box((karst_box){{7, -64, -64}, {8, 64, 64}}, KARST_FILL, KARST_ROCK));
    const karst_body bodies[] = {karst_sphere_body(1), karst_cylinder_body(1, 1),
                                 karst_box_body((karst_point){1, 1, 1})};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        for (karst_fixed reach = V(KARST_MAX_SWEEP); reach > V(60); reach -= reach / 9) {
            sweep path = {bodies[i], {V(-50), 0, 0}, {reach, reach / 3, -reach / 5}};
            karst_contact contact = run(world, &path);
            assert_int_equal(contact.outcome, KARST_CONTACT_HIT);
            assert_int_equal(contact.position.x, V(7) - 1);
        }
    }
    karst_world_destroy(world);
}

TEST(normals_ignore_the_seams_of_a_floor_and_follow_a_corner) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    must_apply(world, op_on_box((karst_box){{-64, -9, -64}, {0, 0, 0}}, KARST_FILL, KARST_ROCK));
    uint64_t random = 4;
    for (int i = 0; i < 500; i++) {
        sweep path = random_sweep(&random, box_cube((karst_int3){-34, 10, -34}, 4));
        path.motion.y = V(-20);
        assert_true(int3_equal(run(world, &path).normal, (karst_int3){0, KARST_NORMAL_ONE, 0}));
    }
    // The disc meets the corner at the origin when its centre is at (3, 4).
    sweep past = {karst_cylinder_body(V(5), V(2)), {V(20), V(-5), V(4)}, {V(-40), 0, 0}};
    karst_contact contact = run(world, &past);
    assert_int_equal(contact.position.x, V(3));
    assert_true(int3_equal(contact.normal, (karst_int3){9830, 0, 13107}));
    karst_world_destroy(world);
}

TEST(a_material_collides_only_while_it_has_the_flag) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    karst_body body = karst_sphere_body(V(60));
    karst_contact contact;
    assert_ok(karst_world_overlap(world, &body, (karst_point){0, 0, 0}, &contact));
    assert_int_equal(contact.outcome, KARST_CONTACT_INSIDE);
    assert_int_equal(contact.material, KARST_ROCK);
    karst_material_desc rock = karst_material_defaults();
    assert_ok(karst_world_get_material(world, KARST_ROCK, &rock));
    rock.flags = 0;
    assert_ok(karst_world_set_material(world, &rock, NULL));
    assert_ok(karst_world_overlap(world, &body, (karst_point){V(4), 0, 0}, &contact));
    assert_int_equal(contact.outcome, KARST_CONTACT_NONE);
    assert_ok(karst_world_overlap(world, &body, (karst_point){V(4) + 1, 0, 0}, &contact));
    assert_int_equal(contact.outcome, KARST_CONTACT_UNLOADED);
    karst_world_destroy(world);
}

TEST(bad_sweeps_are_refused_by_name) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(1));
    const karst_body ball = karst_sphere_body(9);
    const karst_fixed edge = V(KARST_COORDINATE_LIMIT);
    const struct {
        sweep path;
        karst_result result;
        const char *words;
    } cases[] = {
        {{.body = karst_sphere_body(0)}, KARST_ERROR_ARGUMENT, "radius"},
        {{.body = karst_sphere_body(V(64) + 1)}, KARST_ERROR_LIMIT, "64 voxels"},
        {{.body = karst_cylinder_body(1, INT64_MAX)}, KARST_ERROR_LIMIT, "height"},
        {{.body = karst_box_body((karst_point){1, -1, 1})}, KARST_ERROR_ARGUMENT, "along y"},
        {{.body = {.shape = (karst_body_shape)3}}, KARST_ERROR_ARGUMENT, "shape 3"},
        {{ball, .motion = {0, INT64_MIN, 0}}, KARST_ERROR_LIMIT, "4096 voxels"},
        {{ball, .from = {INT64_MAX, 0, 0}}, KARST_ERROR_LIMIT, "position"},
        {{ball, {edge, 0, 0}, {1, 0, 0}}, KARST_ERROR_LIMIT, "end"},
    };
    karst_contact contact;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const sweep *path = &cases[i].path;
        assert_fails(karst_world_sweep(world, &path->body, path->from, path->motion, &contact),
                     cases[i].result, cases[i].words);
    }
    assert_fails(karst_world_overlap(world, NULL, (karst_point){0, 0, 0}, &contact),
                 KARST_ERROR_ARGUMENT, "`body`");
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_sweeps_stop_at_the_last_free_step),
        cmocka_unit_test(sweeps_are_as_exact_at_the_coordinate_limits),
        cmocka_unit_test(the_checker_finds_planted_faults),
        cmocka_unit_test(no_body_passes_through_a_thin_wall_at_any_speed),
        cmocka_unit_test(normals_ignore_the_seams_of_a_floor_and_follow_a_corner),
        cmocka_unit_test(a_material_collides_only_while_it_has_the_flag),
        cmocka_unit_test(bad_sweeps_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
