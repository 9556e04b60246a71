// What viewers keep in memory, and the order in which it comes and goes.
#include "stream/streaming.h"

#include <math.h>

static double distance_between(karst_int3 a, karst_int3 b, karst_shell_shape shape) {
    double x = fabs((double)a.x - b.x);
    double y = fabs((double)a.y - b.y);
    double z = fabs((double)a.z - b.z);
    return shape == KARST_SHELL_CUBE ? fmax(x, fmax(y, z)) : sqrt(x * x + y * y + z * z);
}

// Samples voxels at all distances, and checks the level of each against the radii 3, 6 and 60.
static void expect_shells(karst_world *world, karst_int3 eye, karst_shell_shape shape,
                          uint64_t *random) {
    for (int sample = 0; sample < 4000; sample++) {
        karst_box around =
            box_intersection(box_move(around_zero(128 << sample % 7), eye), box_everywhere());
        karst_int3 voxel = random_voxel(random, around);
        double chunks = distance_between(voxel, eye, shape) / 64;
        int32_t level = finest_level(world, voxel);
        assert_true(chunks > 3 || level == 0);
        assert_true(chunks > 6 || (level >= 0 && level <= 2));
        assert_true(chunks > 60 || level >= 0);
        // A chunk's diagonal, and the hysteresis.
        assert_true(chunks < 3 + 1.74 + 0.75 || level != 0);
        assert_true(level < 3 || chunks > 6 << (level - 3));
    }
}

TEST(shells_cover_their_radii_after_any_move) {
    const int32_t edge = KARST_COORDINATE_LIMIT - 10000;
    uint64_t random = 1;
    for (karst_shell_shape shape = KARST_SHELL_SPHERE; shape <= KARST_SHELL_CUBE; shape++) {
        karst_world *world = make_world(&karst_solid_generator, around_zero(0));
        karst_int3 eye = {0, 0, 0};
        karst_viewer_desc desc = viewer_desc(eye, 3, 6, 60);
        desc.shape = shape;
        karst_viewer *viewer = add_viewer(world, desc);
        for (int move = 0; move < 40; move++) {
            eye = move == 30 ? (karst_int3){edge, -edge, edge}
                             : int3_add(eye, random_voxel(&random, around_zero(2 << move % 10)));
            settle_at(world, viewer, eye);
            expect_shells(world, eye, shape, &random);
            assert_int_equal(stats_of(world).resident_chunks, stats_of(world).wanted_chunks);
        }
        settle_at(world, viewer, int3_splat(-KARST_COORDINATE_LIMIT));
        assert_int_equal(finest_level(world, int3_splat(-KARST_COORDINATE_LIMIT)), 0);
        karst_viewer_destroy(viewer);
        assert_ok(karst_world_load_wanted(world, NULL));
        assert_int_equal(stats_of(world).resident_chunks, 0);
        karst_world_destroy(world);
    }
}

TEST(pacing_across_a_chunk_border_loads_nothing_twice) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(0));
    karst_viewer *viewer = add_viewer(world, viewer_desc(int3_splat(0), 6, 12, 40));
    uint64_t made = 0;
    for (int pace = 0; pace < 10; pace++) {
        settle_at(world, viewer, (karst_int3){pace % 2 ? 14 : -14, 0, 0});
        made = pace == 1 ? stats_of(world).made_chunks : made;
    }
    assert_int_equal(stats_of(world).made_chunks, made);
    karst_world_destroy(world);
}

TEST(residency_is_the_union_of_viewers_and_loads) {
    const karst_box pinned = box_cube((karst_int3){0, 5000, 0}, 10);
    karst_world *world = make_world(&karst_solid_generator, pinned);
    karst_viewer *walker = add_viewer(world, viewer_desc(int3_splat(0), 2, 0, 0));
    karst_viewer *sitter = add_viewer(world, viewer_desc(int3_splat(0), 2, 0, 0));
    settle_at(world, walker, int3_splat(0));
    settle_at(world, walker, (karst_int3){1000, 0, 0});
    assert_ok(karst_world_unload(world, around_zero(64)));
    assert_true(karst_world_is_ready(world, around_zero(64)));
    assert_int_equal(finest_level(world, (karst_int3){500, 0, 0}), -1);

    karst_viewer_destroy(sitter);
    assert_ok(karst_world_load_wanted(world, NULL));
    assert_false(karst_world_is_ready(world, around_zero(1)));
    assert_true(karst_world_is_ready(world, box_move(around_zero(64), (karst_int3){1000, 0, 0})));
    assert_true(karst_world_is_ready(world, pinned));
    karst_world_destroy(world);
}

TEST(the_nearest_and_what_is_in_view_come_first_and_the_rest_is_cancelled) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(0));
    karst_viewer_desc desc = viewer_desc(int3_splat(0), 8, 0, 0);
    desc.facing[0] = 1;
    karst_viewer *viewer = add_viewer(world, desc);
    // With no time and no workers, an update makes one chunk.
    const karst_int3 ahead = {0, 0, -6 * 64 + 1};
    for (int update = 0; finest_level(world, ahead) != 0; update++) {
        assert_ok(karst_world_update(world, 0));
        assert_int_equal(stats_of(world).made_chunks, update + 1);
        if (update == 60) {
            assert_ok(karst_viewer_move(viewer, desc.position, (const float[]){0, 0, -1}));
        }
    }
    assert_true(karst_world_is_ready(world, around_zero(100)));
    assert_int_equal(finest_level(world, (karst_int3){0, 0, 5 * 64}), -1);
    assert_int_equal(finest_level(world, (karst_int3){5 * 64, 0, 0}), -1);

    karst_stream_stats before = stats_of(world);
    karst_viewer_destroy(viewer);
    assert_ok(karst_world_load_wanted(world, NULL));
    assert_true(before.waiting_chunks > 1500 &&
                stats_of(world).made_chunks < before.made_chunks + 150);
    karst_world_destroy(world);
}

TEST(no_hole_opens_while_levels_swap) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(0));
    karst_viewer *viewer = add_viewer(world, viewer_desc(int3_splat(0), 4, 10, 60));
    settle_at(world, viewer, int3_splat(0));
    uint64_t random = 1;
    uint32_t most_waiting = 0;
    for (int32_t step = 0; step < 3000; step++) {
        // The viewer outruns the one chunk that each update makes.
        assert_ok(karst_viewer_move(viewer, karst_voxel_centre(MIN(step, 700), 0, 0), NULL));
        assert_ok(karst_world_update(world, 0));
        most_waiting = MAX(most_waiting, stats_of(world).waiting_chunks);
        for (int sample = 0; sample < 100; sample++) {
            assert_true(
                finest_level(world, random_voxel(&random, around_zero(300 + sample * 10))) >= 0);
        }
    }
    assert_true(most_waiting > 200);
    karst_world_destroy(world);
}

TEST(a_bounded_world_streams_only_its_own_chunks) {
    karst_generator small = karst_solid_generator;
    small.bounds = (karst_box){{0, 0, 0}, {192, 64, 128}};
    karst_world *world = make_world(&small, around_zero(0));
    settle_at(world, add_viewer(world, karst_viewer_defaults()), int3_splat(-5));
    assert_true(karst_world_is_ready(world, around_zero(5000)));
    assert_in_range(stats_of(world).resident_chunks, 3 * 2, 3 * 2 + KARST_MAX_LEVEL);
    karst_world_destroy(world);
}

TEST(a_bad_viewer_is_refused) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(0));
    karst_viewer *viewer;
    karst_viewer_desc desc = viewer_desc(int3_splat(0), 0, 0, 0);
    assert_fails(karst_viewer_create(world, &desc, &viewer), KARST_ERROR_ARGUMENT, "detail radius");
    desc = viewer_desc(int3_splat(0), 1, 0, 100000);
    assert_fails(karst_viewer_create(world, &desc, &viewer), KARST_ERROR_LIMIT, "far radius");
    viewer = add_viewer(world, karst_viewer_defaults());
    assert_fails(karst_viewer_move(viewer, (karst_point){INT64_MAX, 0, 0}, NULL), KARST_ERROR_LIMIT,
                 "coordinate limit");
    assert_fails(karst_viewer_move(viewer, desc.position, (const float[]){0, NAN, 0}),
                 KARST_ERROR_ARGUMENT, "finite");
    assert_fails(karst_world_set_budget(world, 512), KARST_ERROR_ARGUMENT, "in bytes");
    karst_world_destroy(world);
}

// The updates have too little time for the shells of all viewers ever to be at rest together.
TEST(chunks_leave_although_the_viewers_never_rest) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(0));
    karst_viewer *viewers[4];
    for (size_t i = 0; i < COUNT_OF(viewers); i++) {
        viewers[i] = add_viewer(world, viewer_desc(int3_splat(0), 2, 0, 0));
    }
    for (int32_t x = 0; x < 20000; x++) {
        for (size_t i = 0; i < COUNT_OF(viewers); i++) {
            assert_ok(karst_viewer_move(viewers[i], karst_voxel_centre(x, 0, 0), NULL));
        }
        assert_ok(karst_world_update(world, 0));
        karst_stream_stats stats = stats_of(world);
        assert_in_range(stats.resident_chunks, 0, 2 * stats.wanted_chunks);
    }
    assert_true(stats_of(world).made_chunks > 4000);
    karst_world_destroy(world);
}

static void run_at_once(void *user, void (*run)(void *context), void *context) {
    (void)user;
    run(context);
}

// Chunks are made as soon as they are ordered, and it is the updates that cannot keep up.
TEST(memory_stays_bounded_when_a_viewer_outruns_the_updates) {
    karst_task_system tasks = {.size = sizeof tasks, .submit = run_at_once};
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_solid_generator;
    desc.workers = 1;
    desc.tasks = &tasks;
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    karst_viewer *viewer = add_viewer(world, viewer_desc(int3_splat(0), 6, 12, 100));
    assert_ok(karst_world_load_wanted(world, NULL));
    size_t at_rest = karst_world_used_bytes(world);
    for (int32_t step = 0; step < 10000; step++) {
        assert_ok(karst_viewer_move(viewer, karst_voxel_centre(100 * step, 0, 0), NULL));
        assert_ok(karst_world_update(world, 0));
        assert_in_range(karst_world_used_bytes(world), 0, 8 * at_rest);
    }
    karst_world_destroy(world);
}

TEST(chunks_arrive_although_every_update_meets_an_edit) {
    const karst_box pit = box_cube(int3_splat(5000), 4);
    karst_world *world = make_world(&karst_solid_generator, pit);
    add_viewer(world, viewer_desc(int3_splat(0), 2, 0, 0));
    for (int frame = 0; frame < 200; frame++) {
        karst_mutex_lock(&world->store.turn);
        assert_ok(karst_world_update(world, 0));
        karst_mutex_unlock(&world->store.turn);
        must_apply(world, op_on_box(pit, KARST_CARVE, KARST_AIR));
    }
    assert_true(karst_world_is_ready(world, around_zero(64)));
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shells_cover_their_radii_after_any_move),
        cmocka_unit_test(pacing_across_a_chunk_border_loads_nothing_twice),
        cmocka_unit_test(residency_is_the_union_of_viewers_and_loads),
        cmocka_unit_test(the_nearest_and_what_is_in_view_come_first_and_the_rest_is_cancelled),
        cmocka_unit_test(no_hole_opens_while_levels_swap),
        cmocka_unit_test(a_bounded_world_streams_only_its_own_chunks),
        cmocka_unit_test(a_bad_viewer_is_refused),
        cmocka_unit_test(chunks_leave_although_the_viewers_never_rest),
        cmocka_unit_test(memory_stays_bounded_when_a_viewer_outruns_the_updates),
        cmocka_unit_test(chunks_arrive_although_every_update_meets_an_edit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
