// The brush preview, against what applying the same op really changes.
#include "render/pictures.h"
#include "support/prefabs.h"

typedef struct tally {
    size_t changed, wrong;
} tally;

// Previews an op and then applies it, with a material that the world has nowhere else.
static void compare(karst_renderer *renderer, karst_world *world, karst_frame_desc frame,
                    karst_op op, tally *pixels) {
    picture before = take_picture(renderer, frame);
    frame.preview = &op;
    picture preview = take_picture(renderer, frame);
    frame.preview = NULL;
    must_apply(world, op);
    picture after = take_picture(renderer, frame);
    for (size_t i = 0; i < before.pixels; i++) {
        bool tinted = memcmp(before.colour + 4 * i, preview.colour + 4 * i, 4) != 0;
        bool changed =
            after.hits[i].outcome == KARST_RAY_HIT && after.hits[i].material == KARST_ORE;
        pixels->changed += changed;
        pixels->wrong += tinted != changed || before.depth[i] != preview.depth[i];
    }
    free_picture(before);
    free_picture(preview);
    free_picture(after);
}

static tally compare_random_ops(karst_int3 centre, karst_mode mode) {
    karst_box room = box_cube(int3_add(centre, int3_splat(-40)), 80);
    karst_world *world = make_world(&karst_empty_generator, room);
    karst_renderer *renderer = make_renderer(world);
    karst_box ground = room;
    ground.max.y = centre.y;
    uint64_t random = 1;
    tally pixels = {0};
    for (int round = 0; round < 24; round++) {
        must_apply(world, op_on_box(room, KARST_CARVE, KARST_AIR));
        must_apply(world, op_on_box(ground, KARST_FILL, KARST_ROCK));
        karst_op op = random_op(&random, box_cube(int3_add(centre, int3_splat(-24)), 48), 14);
        karst_frame_desc frame = frame_from(
            random_point(&random, box_cube(int3_add(centre, (karst_int3){-8, 3, 9}), 16)),
            (float)random_between(&random, -50, 50), -30);
        frame.camera.eye.y |= 1; // On a face, a solid voxel and the air beside it would both do.
        frame.preview_colour = 0xFF00FF80;
        compare(renderer, world, frame, karst_with_mode(op, mode, KARST_ORE), &pixels);
    }
    destroy_both(renderer, world);
    return pixels;
}

TEST(exactly_the_voxels_that_paint_would_reach_are_tinted_however_far_from_the_origin) {
    for (int far = 0; far < 2; far++) {
        tally pixels = compare_random_ops(int3_splat(far ? -(1 << 29) : 0), KARST_PAINT);
        assert_true(pixels.changed > 2000);
        assert_int_equal(pixels.wrong, 0);
    }
}

TEST(a_fill_shows_in_the_air_where_its_voxels_would) {
    tally pixels = compare_random_ops(int3_splat(0), KARST_REPLACE);
    assert_true(pixels.changed > 10000);
    assert_true(pixels.wrong * 1000 <= pixels.changed); // Rays that only touch a voxel's edge.
}

TEST(a_stamp_shows_where_its_voxels_would_in_every_rotation) {
    uint64_t random = 9;
    karst_prefab *parts = random_prefab(&random, (karst_box){{-2, 0, -7}, {5, 3, 4}}, 1, NULL);
    karst_prefab *prefab;
    assert_ok(karst_prefab_with_materials(parts, &(karst_prefab_mapping){1, "ore"}, 1, &prefab));
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    must_apply(world, op_on_box((karst_box){{0, -2, -9}, {3, 9, -8}}, KARST_FILL, KARST_ROCK));
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = frame_from((karst_point){77, 501, 133}, 3, -7);
    frame.preview_colour = 0xFF00FF80;
    tally pixels = {0};
    for (karst_rotation rotation = 0; rotation < KARST_ROTATIONS; rotation++) {
        karst_placement place = {{1, -1, -20}, rotation, false};
        compare(renderer, world, frame, karst_stamp_prefab(prefab, place), &pixels);
        assert_ok(karst_world_undo(world, NULL));
    }
    assert_true(pixels.changed > 2000);
    assert_true(pixels.wrong <= pixels.changed / 500);
    karst_prefab_release(parts);
    karst_prefab_release(prefab);
    destroy_both(renderer, world);
}

TEST(a_brush_behind_the_eye_or_far_away_changes_nothing_and_a_bad_one_is_named) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = frame_from(karst_voxel_centre(0, 0, 0), 0, 0);
    picture bare = take_picture(renderer, frame);
    karst_op brush = karst_with_mode(
        karst_carve_sphere(karst_voxel_centre(0, 0, 30), KARST_VOXELS(9)), KARST_FILL, KARST_ROCK);
    frame.preview = &brush;
    assert_draws(renderer, frame, bare);
    brush.a = karst_voxel_centre(0, 0, -(1 << 30) + 10);
    assert_draws(renderer, frame, bare);

    brush.radius = -1;
    assert_fails(karst_render(renderer, &frame), KARST_ERROR_ARGUMENT, "the brush: the radius");
    brush = karst_carve_along((karst_ray){.direction = {0, 0, -1}, .reach = 256}, 256, 256);
    assert_fails(karst_frame_check(&frame), KARST_ERROR_ARGUMENT, "the brush is a tool");
    free_picture(bare);
    destroy_both(renderer, world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            exactly_the_voxels_that_paint_would_reach_are_tinted_however_far_from_the_origin),
        cmocka_unit_test(a_fill_shows_in_the_air_where_its_voxels_would),
        cmocka_unit_test(a_stamp_shows_where_its_voxels_would_in_every_rotation),
        cmocka_unit_test(a_brush_behind_the_eye_or_far_away_changes_nothing_and_a_bad_one_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
