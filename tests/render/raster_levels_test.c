// The raster path while levels of detail change, and while its pool is full or memory runs out.
#include "rasters.h"
#include "support/allocator.h"

enum { LENGTH = 384, STRIDE = 12 };

// A closed, lumpy tunnel along x.
static karst_world *make_tunnel(bool smooth) {
    karst_box box = {{-64, -64, -64}, {LENGTH + 64, 64, 64}};
    karst_world *world = make_world_of(&karst_solid_generator, box, NULL, smooth);
    uint64_t random = 5;
    for (int32_t x = 0; x <= LENGTH; x += 16) {
        karst_point at = random_point(&random, box_cube((karst_int3){x, -6, -6}, 12));
        must_apply(world,
                   karst_carve_sphere(at, KARST_VOXELS(24 + 14.0 * x / LENGTH + x % 48 / 8.0)));
    }
    return world;
}

typedef struct flight {
    size_t background;                 // Pixels, over all frames.
    size_t fading_frames, coarse_hits; // What shows that levels were in play.
} flight;

// The workers never catch up: each frame has a little time to stream and to mesh.
static flight fly(bool smooth, bool transitions) {
    karst_world *world = make_tunnel(smooth);
    karst_raster_desc desc = karst_raster_defaults();
    desc.transitions = transitions;
    karst_renderer *renderer = make_rasteriser(world, desc, (karst_box){0});
    karst_frame_desc frame = daylit_frame(karst_voxel_centre(0, 0, 0), 90, 0);
    karst_viewer *viewer = make_viewer(world, frame.camera.eye, 1, 10);
    frame.daylight = 0;
    frame.camera.fov = 50;
    frame.fade_seconds = 4 * frame.seconds;
    frame.meshing_microseconds = 3000;
    flight seen = {0};
    for (int32_t x = 0; x < LENGTH; x += STRIDE) {
        frame.camera.eye = karst_voxel_centre(x, 0, 0);
        frame.camera.yaw = x < LENGTH * 2 / 3 ? 90 : 270;
        assert_ok(karst_viewer_move(viewer, frame.camera.eye, NULL));
        assert_ok(karst_world_update(world, 3000));
        frame.restart = x == 0;
        frame.wait_until_current = x % (3 * STRIDE) == 0;
        picture drawn = take_picture(renderer, frame);
        for (size_t i = 0; i < drawn.pixels; i++) {
            seen.background += !isfinite(drawn.depth[i]);
            seen.coarse_hits += drawn.depth[i] > 4 * KARST_CHUNK_SIZE;
        }
        seen.fading_frames += raster_stats_of(renderer).fading_meshes > 0;
        free_picture(drawn);
    }
    destroy_both(renderer, world);
    return seen;
}

static void assert_only_transitions_close_the_seams(bool smooth) {
    flight closed = fly(smooth, true);
    assert_int_equal(closed.background, 0);
    assert_true(closed.fading_frames > 3 && closed.coarse_hits > 100);
    assert_true(fly(smooth, false).background > 0);
}

TEST(no_background_shows_in_a_flight_through_cubes_unless_transitions_are_off) {
    assert_only_transitions_close_the_seams(false);
}

TEST(no_background_shows_in_a_smooth_flight_unless_transitions_are_off) {
    assert_only_transitions_close_the_seams(true);
}

TEST(an_edit_shows_at_once_without_fading) {
    karst_world *world = make_floor();
    karst_renderer *renderer = make_rasteriser(world, karst_raster_defaults(), around_zero(64));
    karst_frame_desc frame = daylit_frame(karst_voxel_centre(5, 20, 5), 0, -90);
    assert_int_equal(look_ahead(renderer, frame).voxel.y, -1);
    must_apply(world, op_on_box((karst_box){{0, -2, 0}, {9, 0, 9}}, KARST_CARVE, KARST_AIR));
    frame.restart = false;
    assert_int_equal(look_ahead(renderer, frame).voxel.y, -3);
    assert_int_equal(raster_stats_of(renderer).fading_meshes, 0);
    destroy_both(renderer, world);
}

TEST(a_full_pool_lowers_the_detail_and_says_so) {
    karst_world *world = make_world(&karst_cave_generator, around_zero(1));
    karst_raster_desc desc = karst_raster_defaults();
    desc.pool_bytes = 20 << 20;
    karst_renderer *renderer = make_rasteriser(world, desc, (karst_box){0});
    karst_frame_desc frame = daylit_frame(karst_voxel_centre(0, 0, 0), 0, 0);
    make_viewer(world, frame.camera.eye, 4, 0);
    frame.daylight = 0;
    frame.camera.fov = 2;
    assert_ok(karst_render(renderer, &frame));
    karst_stream_stats stream = {.size = sizeof stream};
    assert_ok(karst_world_get_stream_stats(world, &stream));
    karst_raster_stats stats = raster_stats_of(renderer);
    assert_true(stats.is_short_of_room && stream.radius_scale < 1);
    assert_int_equal(stats.refused_meshes, 0);
    assert_in_range(stats.used_bytes, 1, desc.pool_bytes);
    destroy_both(renderer, world);
}

TEST(any_allocation_may_fail_and_the_picture_still_comes_whole) {
    test_allocator counter = {0};
    karst_allocator hooks = test_allocator_hooks(&counter);
    karst_world *world = make_world_with(&karst_solid_generator, around_zero(128), &hooks);
    must_apply(world, karst_carve_sphere(karst_voxel_corner(0, 0, 0), KARST_VOXELS(30)));
    must_apply(world,
               op_on_box((karst_box){{-40, -40, -40}, {40, -9, 40}}, KARST_FILL, KARST_WATER));
    karst_frame_desc frame = daylit_frame(karst_voxel_centre(0, 0, 0), 10, -20);
    frame.translucency = true;
    frame.headlamp = 1;
    const karst_box region = around_zero(64);
    karst_raster_desc desc = karst_raster_defaults();
    desc.pool_bytes = KARST_MIN_POOL_BYTES;
    desc.detail_bar = 0.5F; // A blocky world passes it over.
    karst_renderer *renderer = make_rasteriser(world, desc, region);
    picture expected = take_picture(renderer, frame);
    karst_frame_desc blind = frame; // It meshes, and draws next to nothing.
    blind.width = blind.height = 1;
    blind.daylight = 0;
    int64_t turn = 1;
    for (bool failed = true; failed; turn += 1 + turn / 16) {
        test_allocator_fail_at(&counter, turn);
        karst_result result = karst_renderer_set_world(renderer, world);
        bool has_world = result == KARST_OK;
        result = has_world ? karst_surface_set_regions(karst_renderer_surface(renderer), &region, 1)
                           : result;
        result = result == KARST_OK ? karst_render(renderer, &blind) : result;
        failed = test_allocator_disarm(&counter);
        assert_true(result == KARST_OK || (failed && result == KARST_ERROR_MEMORY));
        if (has_world) {
            assert_ok(karst_surface_set_regions(karst_renderer_surface(renderer), &region, 1));
            assert_draws(renderer, frame, expected);
        }
    }
    assert_true(turn > 30);
    free_picture(expected);
    destroy_both(renderer, world);
    assert_int_equal(counter_get(&counter.bytes), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_background_shows_in_a_flight_through_cubes_unless_transitions_are_off),
        cmocka_unit_test(no_background_shows_in_a_smooth_flight_unless_transitions_are_off),
        cmocka_unit_test(an_edit_shows_at_once_without_fading),
        cmocka_unit_test(a_full_pool_lowers_the_detail_and_says_so),
        cmocka_unit_test(any_allocation_may_fail_and_the_picture_still_comes_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
