// The contours follow edits, loads and the eye, and are never stale.
#include "render/surfaces.h"

static karst_frame_desc contour_frame(karst_point eye, float yaw, float pitch) {
    karst_frame_desc frame = frame_in(KARST_LOOK_CONTOUR, eye, yaw, pitch);
    frame.contour_radius = 1;
    frame.translucency = true;
    return frame;
}

// A hall across the corner where eight chunks meet.
static karst_world *make_hall(karst_int3 at, bool smooth) {
    karst_world *world =
        make_world_of(&karst_solid_generator, box_move(around_zero(64), at), NULL, smooth);
    must_apply(world, karst_carve_sphere(karst_voxel_centre(at.x, at.y, at.z), KARST_VOXELS(24)));
    return world;
}

// Turning the look off drops every lattice, so the next frame makes them all from nothing.
static picture take_afresh(karst_renderer *renderer, karst_frame_desc frame) {
    karst_frame_desc cubes = frame;
    cubes.look = KARST_LOOK_FACE;
    (void)look_ahead(renderer, cubes);
    assert_int_equal(stats_of(renderer).contour_bytes, 0);
    return take_picture(renderer, frame);
}

TEST(an_edit_has_its_final_look_in_the_frame_that_finds_it) {
    uint64_t random = 7;
    for (int smooth = 0; smooth < 2; smooth++) {
        karst_world *world = make_hall(int3_splat(0), smooth);
        karst_renderer *renderer = make_renderer(world), *fresh = make_renderer(world);
        karst_frame_desc frame = contour_frame(karst_voxel_centre(0, 0, 18), 0, 0);
        frame.camera.fov = 110;
        free_picture(take_picture(renderer, frame));
        for (int round = 0; round < 5; round++) {
            for (int edit = 0; edit < 3; edit++) {
                must_apply(world,
                           random_op(&random, (karst_box){{-30, -30, -36}, {30, 30, 12}}, 9));
            }
            picture expected = take_afresh(fresh, frame);
            karst_frame_desc hurried = frame;
            hurried.wait_until_current = false;
            assert_draws(renderer, hurried, expected);
            assert_int_equal(stats_of(renderer).waiting_contours, 0);
            free_picture(expected);
        }
        karst_renderer_destroy(fresh);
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
    karst_renderer *renderer = make_renderer_with(world, desc),
                   *fresh = make_renderer_with(world, desc);
    uint64_t bytes = 0;
    for (int step = 0; step < 14; step++) {
        int32_t x = step < 7 ? 50 * step : step % 2 * 256 + 20;
        karst_frame_desc frame = contour_frame(karst_voxel_centre(x, 3, -2), 80, 0);
        picture expected = take_afresh(fresh, frame);
        assert_draws(renderer, frame, expected);
        free_picture(expected);
        bytes = step < 7 ? stats_of(renderer).contour_bytes : bytes;
        assert_true(bytes > 0 && stats_of(renderer).contour_bytes < bytes + bytes / 10);
    }
    karst_renderer_destroy(fresh);
    destroy_both(renderer, world);
}

TEST(skips_change_nothing_and_each_hit_names_a_solid_voxel) {
    karst_box box = {{576, 192, 576}, {704, 320, 704}};
    karst_world *world = make_world(&karst_level_generator, box);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = contour_frame(karst_voxel_centre(640, 256, 640), 337, -4);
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
    for (desc.mirror_bytes = 96 << 10; desc.mirror_bytes < 1 << 20; desc.mirror_bytes *= 4) {
        karst_renderer *renderer = make_renderer_with(world, desc);
        karst_frame_desc frame = contour_frame(karst_voxel_centre(0, 0, 0), 0, 0);
        picture taken = take_picture(renderer, frame);
        frame.look = KARST_LOOK_FACE;
        picture cubes = take_picture(renderer, frame);
        assert_memory_equal(taken.depth, cubes.depth, PICTURE_PIXELS * sizeof(float));
        free_picture(taken);
        free_picture(cubes);
        karst_renderer_destroy(renderer);
    }
    karst_world_destroy(world);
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
    return cmocka_run_group_tests(tests, NULL, NULL);
}
