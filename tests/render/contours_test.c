// The contours follow edits, loads and the eye, and are never stale.
#include "render/surfaces.h"

// The view of the steps needs no lighting, which a software device is slow to compile.
static karst_frame_desc contour_frame(karst_point eye, float yaw, float pitch) {
    karst_frame_desc frame = frame_in(KARST_LOOK_CONTOUR, eye, yaw, pitch);
    frame.contour_radius = 1;
    frame.debug_view = KARST_DEBUG_STEPS;
    return frame;
}

// A hall across the corner where eight chunks meet.
static karst_world *make_hall(karst_int3 at, bool smooth) {
    karst_world *world =
        make_world_of(&karst_solid_generator, box_move(around_zero(64), at), NULL, smooth);
    must_apply(world, karst_carve_sphere(karst_voxel_centre(at.x, at.y, at.z), KARST_VOXELS(24)));
    return world;
}

// Makes every lattice again from nothing, and expects the same picture, which it frees.
static void assert_as_if_fresh(karst_renderer *renderer, karst_frame_desc frame, picture taken) {
    assert_ok(karst_contours_switch(&renderer->mirror, false));
    frame.wait_until_current = true;
    assert_draws(renderer, frame, taken);
    free_picture(taken);
}

TEST(an_edit_has_its_final_look_in_the_frame_that_finds_it) {
    uint64_t random = 7;
    for (int smooth = 0; smooth < 2; smooth++) {
        karst_world *world = make_hall(int3_splat(0), smooth);
        put_box(world, (karst_box){{-9, -30, -9}, {9, -20, 9}}, KARST_WATER);
        karst_renderer *renderer = make_renderer(world);
        karst_frame_desc frame = contour_frame(karst_voxel_centre(0, 0, 18), 0, 0);
        frame.camera.fov = 110;
        frame.translucency = !smooth;
        assert_ok(karst_render(renderer, &frame));
        frame.wait_until_current = false;
        for (int edit = 1; edit <= 12; edit++) {
            must_apply(world, random_op(&random, (karst_box){{-30, -30, -36}, {30, 30, 12}}, 9));
            assert_ok(karst_render(renderer, &frame));
            assert_int_equal(stats_of(renderer).waiting_contours, 0);
            if (edit % 4 == 0) {
                assert_as_if_fresh(renderer, frame, take_picture(renderer, frame));
            }
        }
        destroy_both(renderer, world);
    }
}

TEST(a_chunk_that_waits_shows_its_cubes) {
    karst_world *world = make_hall(int3_splat(0), false);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = contour_frame(karst_voxel_centre(0, 0, 10), 0, 0);
    picture smooth = take_picture(renderer, frame);
    frame.look = KARST_LOOK_FACE;
    picture cubes = take_picture(renderer, frame);
    assert_int_equal(stats_of(renderer).contour_bytes, 0);
    frame.look = KARST_LOOK_CONTOUR;
    frame.wait_until_current = false;
    int frames = 0;
    do {
        picture taken = take_picture(renderer, frame);
        size_t others = 0;
        for (size_t i = 0; i < PICTURE_PIXELS; i++) {
            float depth = taken.depth[i];
            others += depth != smooth.depth[i] && depth != cubes.depth[i];
            // Where the two meet, a ray may pass one and stop in the other.
            assert_true(fabsf(depth - cubes.depth[i]) < 2);
        }
        assert_true(others < PICTURE_PIXELS / 50);
        free_picture(taken);
        frames++;
    } while (stats_of(renderer).waiting_contours > 0);
    assert_int_equal(frames, karst_renderer_is_software(renderer) ? 8 : 1);
    assert_draws(renderer, frame, smooth);
    free_picture(smooth);
    free_picture(cubes);
    destroy_both(renderer, world);
}

TEST(contours_follow_the_eye_and_reuse_their_memory) {
    karst_world *world =
        make_world(&karst_solid_generator, (karst_box){{-64, -64, -64}, {448, 64, 64}});
    must_apply(world, karst_carve_capsule(karst_voxel_centre(0, 0, 0),
                                          karst_voxel_centre(400, 9, -7), KARST_VOXELS(13)));
    karst_renderer_desc desc = karst_renderer_defaults();
    desc.mirror_radius = 1; // So chunks leave the mirror too, and others take their entries.
    karst_renderer *renderer = make_renderer_with(world, desc);
    static const int32_t places[] = {0, 50, 100, 150, 200, 250, 20, 276, 20, 276, 20, 276};
    karst_frame_desc frames[COUNT_OF(places)];
    picture pictures[COUNT_OF(places)];
    uint64_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        frames[i] = contour_frame(karst_voxel_centre(places[i], 3, -2), 80, 0);
        pictures[i] = take_picture(renderer, frames[i]);
        bytes = i < 8 ? MAX(bytes, stats_of(renderer).contour_bytes) : bytes;
        assert_in_range(stats_of(renderer).contour_bytes, 1, bytes);
    }
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        assert_as_if_fresh(renderer, frames[i], pictures[i]);
    }
    destroy_both(renderer, world);
}

TEST(skips_change_nothing_and_each_hit_names_a_solid_voxel) {
    karst_box box = {{576, 192, 576}, {704, 320, 704}};
    karst_world *world = make_world(&karst_level_generator, box);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = contour_frame(karst_voxel_centre(640, 256, 640), 337, -4);
    frame.debug_view = KARST_DEBUG_NONE;
    assert_skips_change_nothing(renderer, frame);
    picture taken = take_picture(renderer, frame);
    size_t hits = 0;
    for (size_t i = 0; i < PICTURE_PIXELS; i++) {
        karst_material material = KARST_AIR;
        if (taken.hits[i].outcome == KARST_RAY_HIT) {
            assert_ok(karst_world_get(world, taken.hits[i].voxel, &material));
            assert_true(material != KARST_AIR && material == taken.hits[i].material);
            assert_true(taken.hits[i].face < KARST_FACE_NONE);
            hits++;
        }
    }
    assert_true(hits > PICTURE_PIXELS / 4);
    free_picture(taken);
    destroy_both(renderer, world);
}

TEST(the_same_view_far_away_has_the_same_contours_and_detail) {
    static const karst_int3 places[] = {{0, 0, 0}, {1 << 29, -(1 << 29), 1 << 29}};
    picture pictures[2];
    for (int i = 0; i < 2; i++) {
        karst_int3 at = places[i];
        karst_world *world = make_hall(at, false);
        karst_renderer *renderer = make_renderer(world);
        karst_frame_desc frame =
            contour_frame(karst_voxel_centre(at.x - 5, at.y + 3, at.z), 33, 12);
        frame.detail = 0.3F;
        frame.debug_view = KARST_DEBUG_NONE;
        pictures[i] = take_picture(renderer, frame);
        destroy_both(renderer, world);
    }
    assert_memory_equal(pictures[0].depth, pictures[1].depth, PICTURE_PIXELS * sizeof(float));
    assert_memory_equal(pictures[0].colour, pictures[1].colour, (size_t)PICTURE_PIXELS * 4);
    free_picture(pictures[0]);
    free_picture(pictures[1]);
}

TEST(a_pool_with_no_room_for_lattices_draws_cubes) {
    karst_world *world = make_hall(int3_splat(0), false);
    karst_renderer_desc desc = karst_renderer_defaults();
    desc.mirror_radius = 1;
    desc.mirror_bytes = 512 << 10;
    karst_renderer *renderer = make_renderer_with(world, desc);
    karst_frame_desc frame = contour_frame(karst_voxel_centre(0, 0, 0), 0, 0);
    picture taken = take_picture(renderer, frame);
    frame.look = KARST_LOOK_FACE;
    picture cubes = take_picture(renderer, frame);
    assert_memory_equal(taken.depth, cubes.depth, PICTURE_PIXELS * sizeof(float));
    free_picture(taken);
    free_picture(cubes);
    destroy_both(renderer, world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_has_its_final_look_in_the_frame_that_finds_it),
        cmocka_unit_test(a_chunk_that_waits_shows_its_cubes),
        cmocka_unit_test(contours_follow_the_eye_and_reuse_their_memory),
        cmocka_unit_test(skips_change_nothing_and_each_hit_names_a_solid_voxel),
        cmocka_unit_test(the_same_view_far_away_has_the_same_contours_and_detail),
        cmocka_unit_test(a_pool_with_no_room_for_lattices_draws_cubes),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
