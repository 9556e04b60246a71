// Primary rays: against the CPU's exact ray cast, the reference depths, and themselves.
#include "render/pictures.h"
#include "support/poses.h"

#include <stdio.h>

enum { SPECK_MATERIALS = 300 };

// Scatters shapes, and a cloud of specks in so many materials that palettes take up to nine planes.
static void clutter(karst_world *world, karst_box box) {
    uint64_t random = 5;
    for (int i = 0; i < 40; i++) {
        karst_box near = box_cube(random_voxel(&random, box_cube(box.min, 200)), 50);
        must_apply(world, random_op(&random, near, 12));
    }
    karst_material first = (karst_material)karst_world_material_count(world);
    for (int i = 0; i < SPECK_MATERIALS; i++) {
        karst_material_desc desc = karst_material_defaults();
        (void)snprintf(desc.name, sizeof desc.name, "speck%d", i);
        desc.colour[0] = (uint8_t)i;
        assert_ok(karst_world_set_material(world, &desc, NULL));
    }
    karst_box cloud = box_cube(int3_add(box.min, int3_splat(100)), 56);
    karst_material *voxels = read_voxels(world, cloud);
    FOR_EACH_IN_BOX (at, cloud) {
        bool solid = at.y < cloud.min.y + 12 || random_next(&random) % 90 == 0;
        voxels[box_index(cloud, at)] =
            solid ? (karst_material)(first + random_next(&random) % SPECK_MATERIALS) : KARST_AIR;
    }
    assert_ok(karst_world_write(world, cloud, voxels, NULL));
    free(voxels);
}

// 256³ voxels around a centre, with unloaded space beyond.
static karst_world *make_cluttered(karst_int3 centre) {
    karst_box box = box_move(around_zero(128), centre);
    karst_world *world = make_world(&karst_empty_generator, box);
    clutter(world, box);
    return world;
}

TEST(the_reference_poses_have_their_mean_depths) {
    karst_world *world = make_world(&karst_level_generator, (karst_box){{0}, {1280, 512, 1280}});
    karst_renderer *renderer = make_renderer(world);
    size_t pixels = POSE_WIDTH * POSE_HEIGHT / 16;
    float *depth = calloc(pixels, sizeof *depth);
    for (int i = 0; i < POSES; i++) {
        reference_pose pose = pose_at(i);
        karst_frame_desc frame =
            frame_from(karst_voxel_centre(pose.x, POSE_Y, pose.z), pose.yaw, 0);
        assert_agrees_with(cast_exactly, renderer, world, frame);
        frame.width = POSE_WIDTH / 4;
        frame.height = POSE_HEIGHT / 4;
        frame.headlamp = 0;
        frame.daylight = 0;
        assert_ok(karst_render(renderer, &frame));
        assert_ok(karst_renderer_read_depth(renderer, depth, pixels));
        double sum = 0;
        for (size_t pixel = 0; pixel < pixels; pixel++) {
            sum += depth[pixel];
        }
        assert_true(fabs(sum / (double)pixels - pose.mean_depth) < POSE_DEPTH_TOLERANCE);
    }
    assert_true(stats_of(renderer).used_bytes <= 48 << 20);
    free(depth);
    destroy_both(renderer, world);
}

TEST(hits_are_those_of_the_ray_cast) {
    karst_world *world = make_cluttered(int3_splat(0));
    karst_renderer *renderer = make_renderer(world);
    uint64_t random = 1;
    for (int i = 0; i < 60; i++) {
        karst_frame_desc frame = random_frame(&random, around_zero(i % 2 ? 30 : 128));
        assert_agrees_with(cast_exactly, renderer, world, frame);
    }

    // The comparison notices an edit that the picture lacks.
    karst_frame_desc frame = frame_from(karst_voxel_centre(0, 0, 0), 0, -90);
    picture before = take_picture(renderer, frame);
    must_apply(world, karst_carve_sphere(karst_voxel_centre(0, -16, 0), KARST_VOXELS(3)));
    assert_int_not_equal(count_unexplained(cast_exactly, world, frame, before), 0);
    free_picture(before);
    destroy_both(renderer, world);
}

TEST(rays_along_faces_and_through_edges_follow_the_tie_rule) {
    karst_world *world = make_cluttered(int3_splat(0));
    karst_renderer *renderer = make_renderer(world);
    uint64_t random = 2;
    for (int i = 0; i < 600; i++) {
        karst_int3 at = random_voxel(&random, around_zero(28));
        int32_t pitch = 45 * random_between(&random, -2, 2);
        int32_t yaw = random_between(&random, 0, 7) * (pitch % 90 ? 90 : 45);
        karst_point eye = (i % 3 ? karst_voxel_corner : karst_voxel_centre)(at.x, at.y, at.z);
        karst_frame_desc frame = frame_from(eye, (float)yaw, (float)pitch);
        direction way = pixel_ray(&frame, PICTURE_PIXELS / 2);
        way = (direction){round(way.x), round(way.y), round(way.z)};
        assert_true(is_same_hit(look_ahead(renderer, frame), cast_exactly(world, eye, way)));
    }
    destroy_both(renderer, world);
}

TEST(no_skip_changes_a_pixel) {
    karst_world *world = make_cluttered(int3_splat(0));
    karst_renderer *renderer = make_renderer(world);
    uint64_t random = 3;
    for (int i = 0; i < 24; i++) {
        assert_skips_change_nothing(renderer, random_frame(&random, around_zero(i % 2 ? 30 : 128)));
    }
    destroy_both(renderer, world);
}

static uint64_t heat_with(karst_renderer *renderer, uint32_t skips) {
    karst_frame_desc frame = frame_from(karst_voxel_centre(120, 110, 120), -45, -34);
    frame.camera.fov = 10;
    frame.debug_view = KARST_DEBUG_STEPS;
    frame.skips = skips;
    picture taken = take_picture(renderer, frame);
    uint64_t heat = 0;
    for (size_t i = 0; i < taken.pixels; i++) {
        heat += taken.colour[4 * i] + taken.colour[4 * i + 1] + taken.colour[4 * i + 2];
    }
    free_picture(taken);
    return heat;
}

TEST(each_skip_saves_steps_in_the_debug_view) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(128));
    karst_op ball = karst_carve_sphere(karst_voxel_centre(-90, -90, -90), KARST_VOXELS(30));
    must_apply(world, karst_with_mode(ball, KARST_FILL, KARST_ROCK));
    karst_renderer *renderer = make_renderer(world);
    for (uint32_t skip = 1; skip < KARST_SKIP_ALL; skip *= 2) {
        assert_true(heat_with(renderer, 2 * skip - 1) < heat_with(renderer, skip - 1));
    }
    destroy_both(renderer, world);
}

static picture picture_around(karst_int3 centre) {
    karst_world *world = make_cluttered(centre);
    karst_renderer *renderer = make_renderer(world);
    karst_point eye = karst_voxel_corner(centre.x + 40, centre.y + 9, centre.z - 3);
    eye.x += 77;
    picture taken = take_picture(renderer, frame_from(eye, 263.3F, -17.1F));
    for (size_t i = 0; i < taken.pixels; i++) {
        taken.hits[i].voxel = int3_subtract(taken.hits[i].voxel, centre);
    }
    destroy_both(renderer, world);
    return taken;
}

TEST(the_same_view_far_away_gives_the_same_picture) {
    enum { FAR = 1 << 29, EDGE = KARST_COORDINATE_LIMIT - 1024 };
    const karst_int3 centres[] = {{FAR, -FAR, FAR}, {-EDGE, EDGE, EDGE}};
    picture home = picture_around(int3_splat(0));
    for (size_t i = 0; i < COUNT_OF(centres); i++) {
        picture away = picture_around(centres[i]);
        assert_int_equal(count_differences(home, away), 0);
        free_picture(away);
    }
    free_picture(home);
}

TEST(a_bounded_world_is_seen_from_outside) {
    karst_generator island = karst_empty_generator;
    island.bounds = around_zero(128);
    karst_world *world = make_world(&island, island.bounds);
    clutter(world, island.bounds);
    must_apply(world, op_on_box((karst_box){{-128, -128, -128}, {128, -120, 128}}, KARST_FILL, 1));
    karst_renderer *renderer = make_renderer(world);
    uint64_t random = 4;
    for (int i = 0; i < 30; i++) {
        karst_frame_desc frame = random_frame(&random, around_zero(200));
        assert_agrees_with(cast_exactly, renderer, world, frame);
        if (i % 5 == 0) {
            assert_skips_change_nothing(renderer, frame);
        }
    }

    // From far past the mirror's radius, and then from past all that a frame can reach.
    karst_hit hit = look_ahead(renderer, frame_from(karst_voxel_centre(5, -125, 100000), 0, 0));
    assert_true(int3_equal(hit.voxel, (karst_int3){5, -125, 127}));
    assert_int_equal(hit.distance, KARST_VOXELS(100000.5 - 128));
    hit = look_ahead(renderer, frame_from(karst_voxel_centre(5, -125, (1 << 30) - 1), 0, 0));
    assert_int_equal(hit.outcome, KARST_RAY_MISSED);
    destroy_both(renderer, world);
}

TEST(an_eye_in_rock_or_in_unloaded_space_says_so) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    karst_renderer *renderer = make_renderer(world);
    picture buried = take_picture(renderer, frame_from(karst_voxel_centre(-3, 4, 5), 30, 10));
    picture lost = take_picture(renderer, frame_from(karst_voxel_centre(0, 0, 70), 0, 0));
    karst_hit inside = {KARST_RAY_HIT, {-3, 4, 5}, KARST_FACE_NONE, KARST_ROCK, 0};
    for (size_t i = 0; i < PICTURE_PIXELS; i++) {
        assert_true(is_same_hit(buried.hits[i], inside) && buried.depth[i] == 0);
        assert_true(lost.hits[i].outcome == KARST_RAY_UNLOADED && lost.depth[i] == INFINITY);
    }
    free_picture(buried);
    free_picture(lost);
    destroy_both(renderer, world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_poses_have_their_mean_depths),
        cmocka_unit_test(hits_are_those_of_the_ray_cast),
        cmocka_unit_test(rays_along_faces_and_through_edges_follow_the_tie_rule),
        cmocka_unit_test(no_skip_changes_a_pixel),
        cmocka_unit_test(each_skip_saves_steps_in_the_debug_view),
        cmocka_unit_test(the_same_view_far_away_gives_the_same_picture),
        cmocka_unit_test(a_bounded_world_is_seen_from_outside),
        cmocka_unit_test(an_eye_in_rock_or_in_unloaded_space_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
