// The figures of chambers and of hearing, against geometry and plain references.
#include "acoustics/fan.h"
#include "support/allocator.h"
#include "support/chambers.h"
#include "world/world.h"

static karst_acoustics *make_acoustics(karst_world *world) {
    karst_acoustics *acoustics;
    assert_ok(karst_acoustics_create(world, &acoustics));
    return acoustics;
}

static void destroy(karst_acoustics *acoustics, karst_world *world) {
    karst_acoustics_destroy(acoustics);
    karst_world_destroy(world);
}

static karst_chamber measure(karst_acoustics *acoustics, karst_point listener) {
    karst_chamber chamber = {.size = sizeof chamber};
    assert_ok(karst_acoustics_measure(acoustics, listener, &chamber));
    return chamber;
}

static karst_hearing hear(karst_acoustics *acoustics, karst_point listener, karst_point source,
                          karst_detour *detour) {
    karst_hearing hearing = {.size = sizeof hearing};
    assert_ok(karst_acoustics_hear(acoustics, listener, source, detour, &hearing));
    return hearing;
}

static size_t count_walls(const karst_chamber *chamber) {
    size_t count = 0;
    for (size_t i = 0; i < KARST_MAX_WALLS; i++) {
        count += chamber->walls[i].id != 0;
    }
    return count;
}

typedef struct tally {
    float in_rock, entered;
    karst_material inside;
} tally;

static bool add_run(void *context, karst_material material, float distance) {
    tally *sum = context;
    sum->in_rock += sum->inside == KARST_ROCK ? distance - sum->entered : 0;
    *sum = (tally){sum->in_rock, distance, material};
    return true;
}

TEST(a_walk_finds_the_runs_that_small_steps_do) {
    const karst_int3 places[] = {{0, 0, 0}, {-(1 << 30) + 256, 1 << 29, (1 << 30) - 256}};
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        karst_world *world =
            make_world(&karst_cave_generator, box_move(around_zero(128), places[i]));
        for (int round = 0; round < 100; round++) {
            karst_point from = random_point(&random, box_move(around_zero(40), places[i]));
            karst_int3 way = random_voxel(&random, around_zero(round % 2 ? 2 : 1000));
            karst_vector ahead =
                vector_unit((karst_vector){(float)way.x, (float)way.y, (float)(way.z | 1)});
            tally walked = {0};
            karst_walk_line(&world->store, from, ahead, 80, add_run, &walked);
            add_run(&walked, KARST_AIR, 80);
            double stepped = 0;
            for (int step = 0; step < 80 * 16; step++) {
                karst_point at = point_moved(from, vector_scale(ahead, ((float)step + 0.5F) / 16));
                karst_material material;
                assert_ok(karst_world_get(world, karst_voxel_of(at), &material));
                stepped += material == KARST_ROCK ? 1.0 / 16 : 0;
            }
            assert_near(walked.in_rock, stepped, 0.6);
        }
        karst_world_destroy(world);
    }
}

TEST(the_fans_triangles_close_a_sphere) {
    karst_fan fan = {0};
    karst_fan_init(&fan);
    double solid_angle = 0;
    for (size_t i = 0; i < FAN_TRIANGLES; i++) {
        karst_vector a = fan.directions[fan.triangles[i][0]],
                     b = fan.directions[fan.triangles[i][1]],
                     c = fan.directions[fan.triangles[i][2]];
        solid_angle += 2 * atan2f(fabsf(vector_dot(a, vector_cross(b, c))),
                                  1 + vector_dot(a, b) + vector_dot(b, c) + vector_dot(c, a));
    }
    assert_near(solid_angle, 4 * PI, 1e-4);
}

TEST(a_cube_has_its_size_its_six_walls_and_eyrings_decay) {
    for (int32_t metres = 4; metres <= 36; metres *= 3) {
        karst_world *world = make_cube(metres, 0.3F);
        karst_acoustics *acoustics = make_acoustics(world);
        const double half = metres / 2.0;
        const double places[][3] = {{0, 0, 0}, {half / 3, 1.7 - half, -half / 4}};
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            const double *at = places[i];
            karst_chamber chamber = measure(acoustics, at_metres(at[0], at[1], at[2]));
            assert_near(chamber.volume / pow(metres, 3), 1, 0.06);
            assert_near(chamber.surface / (6.0 * metres * metres), 1, 0.1);
            assert_near(chamber.decay[1] / eyring_in_cube(metres, 0.3), 1, 0.08);
            assert_int_equal(count_walls(&chamber), 6);
            for (const karst_wall *wall = chamber.walls; wall < chamber.walls + 6; wall++) {
                const float *n = wall->normal;
                assert_near(wall->distance, half + n[0] * at[0] + n[1] * at[1] + n[2] * at[2],
                            0.002);
                assert_near(wall->reflection, sqrt(0.7), 1e-4);
                assert_in_range(wall->id, 1, 6);
            }
        }
        destroy(acoustics, world);
    }
}

TEST(a_box_is_measured_well_from_anywhere_in_it) {
    karst_world *world = make_cube(12, 0.3F);
    uint64_t random = 1;
    karst_acoustics *acoustics = make_acoustics(world);
    for (int round = 0; round < 200; round++) {
        const karst_point at = random_point(&random, around_zero(56));
        const karst_vector place = vector_scale(vector_between((karst_point){0}, at), 0.1F);
        karst_chamber chamber = measure(acoustics, at);
        assert_near(chamber.decay[1] / eyring_in_cube(12, 0.3), 1, 0.08);
        assert_int_equal(count_walls(&chamber), 6);
        for (const karst_wall *wall = chamber.walls; wall < chamber.walls + KARST_MAX_WALLS;
             wall++) {
            if (wall->id != 0) {
                assert_near(wall->distance, 6 + vector_dot(vector_load(wall->normal), place),
                            0.002);
            }
        }
        if (round % 2) { // The walls are found afresh, and then followed.
            karst_acoustics_destroy(acoustics);
            acoustics = make_acoustics(world);
        }
    }
    destroy(acoustics, world);
}

TEST(a_slanting_wall_faces_its_true_way_and_not_its_voxels) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(192));
    must_apply(world, karst_with_mode(karst_carve_sphere(at_metres(8, 0, 8), KARST_VOXELS(100)),
                                      KARST_FILL, KARST_ROCK));
    karst_acoustics *acoustics = make_acoustics(world);
    karst_chamber chamber = measure(acoustics, at_metres(0, 0, 0));
    assert_near(-(chamber.walls[0].normal[0] + chamber.walls[0].normal[2]) / sqrt(2), 1, 0.02);
    assert_near(chamber.walls[0].distance, 8 * sqrt(2) - 10, 0.15);
    destroy(acoustics, world);
}

TEST(the_decay_is_clamped_and_a_fan_from_rock_is_discarded) {
    karst_world *world = make_cube(4, 0);
    set_absorption(world, 0, 0.3F, 1);
    karst_acoustics *acoustics = make_acoustics(world);
    karst_chamber chamber = measure(acoustics, at_metres(0, 0, 0));
    assert_true(chamber.is_current && chamber.decay[0] == 8 && chamber.decay[2] == 0.05F);
    assert_true(isfinite(chamber.tail[0]) && chamber.tail[2] < 1e-9);
    karst_chamber buried = measure(acoustics, at_metres(3, 0, 0));
    assert_true(!buried.is_current && buried.volume == chamber.volume);
    destroy(acoustics, world);
}

TEST(open_sky_has_the_grounds_echo_and_no_tail) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(128));
    must_apply(world,
               op_on_box((karst_box){{-128, -8, -128}, {128, 0, 128}}, KARST_FILL, KARST_ROCK));
    karst_acoustics *acoustics = make_acoustics(world);
    assert_true(measure(acoustics, at_metres(0, 1.7, 0)).unloaded > 0.5);
    assert_ok(karst_acoustics_load(acoustics, at_metres(0, 1.7, 0)));
    karst_chamber chamber = measure(acoustics, at_metres(0, 1.7, 0));
    assert_true(chamber.unloaded == 0 && chamber.decay[1] == 0 && chamber.tail[1] == 0);
    assert_true(count_walls(&chamber) == 1 && chamber.walls[0].normal[1] == 1);
    destroy(acoustics, world);
}

TEST(a_wall_passes_what_its_runs_of_material_do) {
    karst_world *world = make_neighbours(1);
    karst_material_desc felt = karst_material_defaults();
    strcpy(felt.name, "felt");
    memcpy(felt.absorption, (float[]){0.2F, 0.5F, 0.8F}, sizeof felt.absorption);
    memcpy(felt.transmission, (float[]){0.5F, 0.3F, 0}, sizeof felt.transmission);
    karst_material id;
    assert_ok(karst_world_set_material(world, &felt, &id));
    must_apply(world, op_on_box((karst_box){{10, -20, -60}, {13, 20, 60}}, KARST_FILL, id));
    karst_acoustics *acoustics = make_acoustics(world);
    // The probes bend in air, in rock, and on the face between them.
    for (int source = 2; source <= 5; source++) {
        karst_hearing hearing = hear(acoustics, at_metres(-3, 0, 0), at_metres(source, 0, 0), NULL);
        assert_near(hearing.gain[0], sqrt(0.98 * 0.1 * 0.8 * pow(0.5, 0.3)), 1e-3);
        assert_near(hearing.gain[1], sqrt(0.96 * 0.01 * 0.5 * pow(0.3, 0.3)), 3e-4);
        assert_near(hearing.gain[2], 0, 1e-5);
    }
    assert_true(hear(acoustics, at_metres(-3, 0, 0), at_metres(-1, -1.99, 0), NULL).gain[2] == 1);
    assert_true(hear(acoustics, at_metres(-3, 0, 0), at_metres(-3, 0, 0), NULL).gain[2] == 1);
    destroy(acoustics, world);
}

TEST(sound_comes_from_a_tunnels_mouth_while_that_is_open) {
    karst_world *world = make_neighbours(3);
    karst_acoustics *acoustics = make_acoustics(world);
    karst_detour *detour;
    assert_ok(karst_detour_create(acoustics, &detour));
    const karst_point source = at_metres(6, 0, 0), start = at_metres(-3, 0, 0);
    assert_true(hear(acoustics, start, source, detour).detour_share == 0);
    const karst_op tunnel = karst_carve_box(at_metres(0, -0.6, -5.2), at_metres(3, 0.6, -4));
    must_apply(world, tunnel);
    for (int step = 0; step <= 100; step++) {
        double z = step * 0.03;
        karst_hearing hearing = hear(acoustics, at_metres(-3, 0, z), source, detour);
        assert_true(hearing.detour_share > 0.99 && hearing.gain[1] > 0.1);
        assert_near(atan2f(-hearing.direction[2], hearing.direction[0]), atan2(4 + z, 3), 0.1);
        assert_near(hearing.detour_length / (hypot(3, 4 + z) + 3 + 5), 1.1, 0.11);
    }
    must_apply(world, karst_with_mode(tunnel, KARST_FILL, KARST_ROCK));
    assert_true(hear(acoustics, start, source, detour).around[0] == 0);
    carve_between(world, at_metres(0, 0, 4), at_metres(3, 0.2, 4.2));
    karst_hearing crack = hear(acoustics, start, source, detour);
    assert_true(crack.direction[2] > 0.7 && crack.around[1] > 0.01 && crack.around[1] < 0.06);
    karst_detour_destroy(detour);
    destroy(acoustics, world);
}

TEST(unloaded_chunks_far_points_and_lack_of_memory_are_refused) {
    test_allocator counter = {0};
    karst_allocator hooks = test_allocator_hooks(&counter);
    karst_world *world = make_world_with(&karst_empty_generator, around_zero(64), &hooks);
    must_apply(world, op_on_box(around_zero(10), KARST_FILL, KARST_ROCK));
    const karst_point left = at_metres(-3, 0, 0), right = at_metres(3, 0, 0);
    karst_hearing hearing = {.size = sizeof hearing};
    for (int64_t turn = 1, has_failed = true; has_failed; turn++) {
        karst_acoustics *acoustics;
        karst_detour *detour = NULL;
        test_allocator_fail_at(&counter, turn);
        karst_result result = karst_acoustics_create(world, &acoustics);
        result = result ? result : karst_detour_create(acoustics, &detour);
        result = result ? result : karst_acoustics_hear(acoustics, left, right, detour, &hearing);
        has_failed = test_allocator_disarm(&counter);
        assert_int_equal(result, has_failed ? KARST_ERROR_MEMORY : KARST_OK);
        karst_detour_destroy(detour);
        karst_acoustics_destroy(acoustics);
    }
    karst_acoustics *acoustics = make_acoustics(world);
    assert_fails(karst_acoustics_hear(acoustics, left, at_metres(-9, 0, 0), NULL, &hearing),
                 KARST_ERROR_NOT_LOADED, "not loaded");
    assert_fails(
        karst_acoustics_hear(acoustics, left, (karst_point){.x = INT64_MIN}, NULL, &hearing),
        KARST_ERROR_LIMIT, "the source");
    destroy(acoustics, world);
    assert_int_equal(counter_get(&counter.bytes), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walk_finds_the_runs_that_small_steps_do),
        cmocka_unit_test(the_fans_triangles_close_a_sphere),
        cmocka_unit_test(a_cube_has_its_size_its_six_walls_and_eyrings_decay),
        cmocka_unit_test(a_box_is_measured_well_from_anywhere_in_it),
        cmocka_unit_test(a_slanting_wall_faces_its_true_way_and_not_its_voxels),
        cmocka_unit_test(the_decay_is_clamped_and_a_fan_from_rock_is_discarded),
        cmocka_unit_test(open_sky_has_the_grounds_echo_and_no_tail),
        cmocka_unit_test(a_wall_passes_what_its_runs_of_material_do),
        cmocka_unit_test(sound_comes_from_a_tunnels_mouth_while_that_is_open),
        cmocka_unit_test(unloaded_chunks_far_points_and_lack_of_memory_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
