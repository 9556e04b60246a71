// The mirror: what it uploads, in which order, and what it does when room or memory runs out.
#include "render/pictures.h"
#include "render/renderer.h"
#include "support/allocator.h"

enum { SMALLEST_BRICK = 80, SLOT = 4 };

static const karst_box room = {{512, 128, 512}, {768, 384, 768}}; // Around the cave's room.

static karst_frame_desc room_frame(float yaw) {
    return frame_from(karst_voxel_centre(640, 256, 640), yaw, 0);
}

static karst_mirror_stats draw(karst_renderer *renderer, karst_frame_desc frame) {
    assert_ok(karst_render(renderer, &frame));
    return stats_of(renderer);
}

static bool is_mirrored(const karst_renderer *renderer, karst_int3 chunk) {
    const mirror_node *node = mirror_find(&renderer->mirror, chunk_key(chunk, 0));
    return node && node->mirrored;
}

TEST(an_edit_uploads_only_the_bricks_that_it_changed) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    must_apply(world, karst_carve_sphere(karst_voxel_centre(32, 32, 32), KARST_VOXELS(25)));
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = frame_from(karst_voxel_centre(32, 32, 32), 0, 0);
    karst_mirror_stats before = draw(renderer, frame);
    assert_int_equal(draw(renderer, frame).uploaded_bytes, before.uploaded_bytes);

    // Three bricks lose some voxels, and a fourth loses them all.
    must_apply(world, op_on_box((karst_box){{1, 1, 1}, {20, 2, 2}}, KARST_CARVE, KARST_AIR));
    must_apply(world, op_on_box(box_cube(int3_splat(56), 8), KARST_CARVE, KARST_AIR));
    karst_mirror_stats after = draw(renderer, frame);
    assert_int_equal(after.uploaded_bricks - before.uploaded_bricks, 3);
    assert_int_equal(after.uploaded_bytes - before.uploaded_bytes,
                     3 * SMALLEST_BRICK + 4 * SLOT + MAP_KEY_SIZE + ENTRY_BYTES);
    destroy_both(renderer, world);
}

TEST(steady_digging_stays_exact_and_leaves_no_garbage_behind) {
    karst_world *world = make_world(&karst_cave_generator, room);
    karst_renderer *renderer = make_renderer(world);
    karst_box site = box_cube((karst_int3){600, 216, 600}, 80);
    uint64_t random = 1;
    for (int round = 0; round < 150; round++) {
        // Once, so many that the feed overflows.
        for (int ops = round == 70 ? 3 * FEED_CAPACITY : round % 4; ops > 0; ops--) {
            karst_box near = box_cube(random_voxel(&random, site), 26);
            must_apply(world, random_op(&random, near, ops > 3 ? 2 : 12));
            must_apply(world, karst_carve_sphere(random_point(&random, site), KARST_VOXELS(6)));
        }
        draw(renderer, room_frame(0));
        if (round % 10 == 0) {
            assert_agrees_with(cast_exactly, renderer, world, random_frame(&random, site));
        }
    }
    karst_renderer *fresh = make_renderer(world);
    uint64_t fixed = stats_of(fresh).used_bytes;
    uint64_t least = draw(fresh, room_frame(0)).used_bytes - fixed;
    assert_true(stats_of(renderer).used_bytes - fixed < 3 * least);
    karst_renderer_destroy(fresh);
    destroy_both(renderer, world);
}

TEST(the_picture_does_not_depend_on_where_the_pool_keeps_its_chunks) {
    karst_world *world = make_world(&karst_cave_generator, room);
    karst_renderer *renderer = make_renderer(world);
    picture expected = take_picture(renderer, room_frame(315));
    assert_ok(karst_world_unload(world, room));
    assert_int_equal(draw(renderer, room_frame(315)).chunks, 0);

    // Split the pool into holes of 64 KiB, 8 MiB apart: most lie past what one binding could reach.
    pool_block holes[48];
    for (size_t i = 0; i < COUNT_OF(holes); i++) {
        pool_block wall;
        assert_ok(karst_pool_take(&renderer->mirror.pool, (64 << 10) / 16, &holes[i]));
        assert_ok(karst_pool_take(&renderer->mirror.pool, (8 << 20) / 16, &wall));
    }
    for (size_t i = 0; i < COUNT_OF(holes); i++) {
        karst_pool_give_back(&renderer->mirror.pool, holes[i]);
    }
    assert_ok(karst_world_load(world, room, NULL));
    assert_draws(renderer, room_frame(315), expected);
    const mirror_node *home = mirror_find(&renderer->mirror, (karst_chunk_key){10, 4, 10, 0});
    assert_true(pool_range_of(&renderer->mirror.pool, home->base)->offset > (128 << 20) / 16);
    free_picture(expected);
    destroy_both(renderer, world);
}

TEST(a_moving_window_uploads_only_what_comes_into_it) {
    karst_box strip = {{-1280, 0, 0}, {1280, 64, 64}};
    karst_world *world = make_world(&karst_empty_generator, strip);
    for (int32_t x = strip.min.x; x < strip.max.x; x += 64) {
        must_apply(world, op_on_box(box_cube((karst_int3){x + 9, 9, 9}, 1), KARST_FILL, KARST_ORE));
    }
    karst_renderer_desc desc = karst_renderer_defaults();
    desc.mirror_radius = 3;
    karst_renderer *renderer = make_renderer_with(world, desc);
    for (int32_t chunk = -16; chunk <= 16; chunk++) {
        karst_frame_desc frame = frame_from(karst_voxel_centre(64 * chunk + 20, 9, 9), 90, 0);
        assert_int_equal(look_ahead(renderer, frame).voxel.x, 64 * chunk + 73);
        assert_int_equal(stats_of(renderer).uploaded_bricks, 7 + chunk + 16);
        assert_int_equal(stats_of(renderer).chunks, 7);
        frame.camera.eye.y += KARST_FIXED_ONE;
        assert_int_equal(look_ahead(renderer, frame).outcome, KARST_RAY_UNLOADED);
    }

    // An edit made out of its reach is there when the window jumps back.
    must_apply(world, op_on_box(box_cube((karst_int3){-990, 9, 9}, 1), KARST_FILL, KARST_ORE));
    draw(renderer, frame_from(karst_voxel_centre(1 << 20, 0, 0), 0, 0));
    assert_int_equal(stats_of(renderer).chunks, 0);
    karst_frame_desc back = frame_from(karst_voxel_centre(-1000, 9, 9), 90, 0);
    assert_int_equal(look_ahead(renderer, back).voxel.x, -990);
    destroy_both(renderer, world);
}

TEST(without_time_edits_still_go_up_and_loads_come_nearest_first) {
    karst_world *world = make_world(&karst_cave_generator, room);
    karst_renderer_desc desc = karst_renderer_defaults();
    desc.upload_microseconds = 0;
    karst_renderer *renderer = make_renderer_with(world, desc);
    karst_frame_desc frame = room_frame(0);
    frame.wait_until_current = false;
    uint32_t waiting = draw(renderer, frame).waiting_chunks;
    assert_true(waiting > 40 && is_mirrored(renderer, (karst_int3){10, 4, 10}));
    assert_false(is_mirrored(renderer, (karst_int3){8, 2, 8}));
    assert_false(karst_world_is_ready(world, room));

    must_apply(world, op_on_box(box_cube((karst_int3){645, 256, 640}, 1), KARST_FILL, KARST_ORE));
    frame.camera.yaw = 90;
    assert_int_equal(look_ahead(renderer, frame).material, KARST_ORE);
    for (waiting--; waiting > 0; waiting--) {
        assert_int_equal(draw(renderer, frame).waiting_chunks, waiting - 1);
    }
    assert_true(karst_world_is_ready(world, room));
    assert_agrees_with(cast_exactly, renderer, world, frame);
    destroy_both(renderer, world);
}

TEST(a_full_pool_keeps_what_is_near_and_says_so) {
    karst_box strip = {{0, 192, 576}, {1280, 320, 704}};
    karst_world *world = make_world(&karst_cave_generator, strip);
    karst_renderer_desc desc = karst_renderer_defaults();
    desc.mirror_bytes = (27 << 19) + (400 << 10); // The windows take the first 13.5 MiB.
    karst_renderer *renderer = make_renderer_with(world, desc);
    uint64_t random = 2;
    for (int32_t x = 32; x < 1280; x += 192) {
        karst_frame_desc frame = frame_from(karst_voxel_centre(x, 256, 640), 0, 0);
        draw(renderer, frame);
        if (x > 1100) {
            must_apply(world, karst_carve_sphere(frame.camera.eye, KARST_VOXELS(30)));
        }
        frame.camera.yaw = (float)random_between(&random, -20, 20);
        frame.camera.fov = 30;
        assert_agrees_with(cast_exactly, renderer, world, frame);

        karst_mirror_stats stats = stats_of(renderer);
        assert_true(stats.refused_chunks > 20 && stats.used_bytes <= stats.reserved_bytes);
        assert_int_equal(stats.chunks + stats.refused_chunks, 80);
        assert_int_equal(draw(renderer, frame).uploaded_bytes, stats.uploaded_bytes);
    }
    assert_ok(karst_world_unload(world, (karst_box){strip.min, {1024, 320, 704}}));
    assert_int_equal(draw(renderer, room_frame(0)).refused_chunks, 0);
    assert_int_equal(stats_of(renderer).chunks, 16);
    destroy_both(renderer, world);
}

TEST(streaming_shrinks_until_it_fits_a_small_pool) {
    karst_world *world = make_world(&karst_cave_generator, around_zero(0));
    karst_renderer_desc desc = karst_renderer_defaults();
    desc.mirror_radius = 7;
    desc.mirror_bytes = 4 << 20;
    karst_renderer *renderer = make_renderer_with(world, desc);
    karst_frame_desc frame = room_frame(315);
    karst_viewer_desc wishes = karst_viewer_defaults();
    wishes.position = frame.camera.eye;
    wishes.detail_radius = 4;
    wishes.mip_radius = 0;
    wishes.far_radius = 0;
    karst_viewer *viewer;
    assert_ok(karst_viewer_create(world, &wishes, &viewer));
    assert_ok(karst_world_load_wanted(world, NULL));
    assert_true(draw(renderer, frame).refused_chunks > 0);
    for (int round = 0; round < 100 && stats_of(renderer).refused_chunks > 0; round++) {
        assert_ok(karst_world_update(world, 100000));
        draw(renderer, frame);
    }
    assert_int_equal(stats_of(renderer).refused_chunks, 0);
    assert_agrees_with(cast_exactly, renderer, world, frame);
    destroy_both(renderer, world);
}

TEST(a_frame_that_runs_out_of_memory_is_made_good_by_the_next) {
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_box small = box_cube((karst_int3){576, 192, 576}, 128);
    karst_world *world = make_world_with(&karst_cave_generator, small, &hooks);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = room_frame(315);
    karst_frame_desc away = frame_from(karst_voxel_centre(1 << 20, 0, 0), 0, 0);
    uint64_t random = 3;
    int64_t turn = 0;
    for (bool failed = true; failed;) {
        must_apply(world, karst_carve_sphere(random_point(&random, small), 0));
        renderer->mirror.sound = false; // Starting over makes every allocation again.
        test_allocator_fail_at(&allocator, ++turn);
        karst_result result = karst_render(renderer, &away);
        result = result == KARST_OK ? karst_render(renderer, &frame) : result;
        failed = test_allocator_disarm(&allocator);
        assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
        assert_agrees_with(cast_exactly, renderer, world, frame);
    }
    assert_true(turn > 3);
    destroy_both(renderer, world);
    assert_int_equal(counter_get(&allocator.bytes), 0);
}

typedef struct painter {
    karst_world *world;
    karst_atomic stop;
} painter;

static const karst_box wall = {{-128, -128, -41}, {128, 128, -40}};

static void keep_painting(void *context) {
    painter *job = context;
    for (uint32_t coat = 0; !counter_get(&job->stop); coat++) {
        karst_op op = op_on_box(wall, KARST_REPLACE, (karst_material)(KARST_ROCK + coat % 3));
        karst_world_apply(job->world, &op, NULL);
    }
}

TEST(no_frame_shows_half_an_op) {
    painter job = {make_world(&karst_empty_generator, around_zero(128)), {0}};
    must_apply(job.world, op_on_box(wall, KARST_FILL, KARST_ROCK));
    karst_renderer *renderer = make_renderer(job.world);
    karst_thread thread;
    assert_ok(karst_thread_start(&thread, keep_painting, &job));
    size_t mixed = 0;
    karst_material last = KARST_ROCK;
    for (int changes = 0; changes < 30;) {
        picture taken = take_picture(renderer, frame_from(karst_voxel_centre(0, 0, 30), 0, 0));
        changes += taken.hits[0].material != last;
        last = taken.hits[0].material;
        for (size_t i = 0; i < taken.pixels; i++) {
            mixed += taken.hits[i].material != last;
        }
        free_picture(taken);
    }
    counter_set(&job.stop, 1);
    karst_thread_join(&thread);
    assert_int_equal(mixed, 0);
    destroy_both(renderer, job.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_uploads_only_the_bricks_that_it_changed),
        cmocka_unit_test(steady_digging_stays_exact_and_leaves_no_garbage_behind),
        cmocka_unit_test(the_picture_does_not_depend_on_where_the_pool_keeps_its_chunks),
        cmocka_unit_test(a_moving_window_uploads_only_what_comes_into_it),
        cmocka_unit_test(without_time_edits_still_go_up_and_loads_come_nearest_first),
        cmocka_unit_test(a_full_pool_keeps_what_is_near_and_says_so),
        cmocka_unit_test(streaming_shrinks_until_it_fits_a_small_pool),
        cmocka_unit_test(a_frame_that_runs_out_of_memory_is_made_good_by_the_next),
        cmocka_unit_test(no_frame_shows_half_an_op),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
