// What the mips and the far shells show.
#include "stream/streaming.h"

static void apply_anywhere(karst_world *world, karst_box box, karst_mode mode,
                           karst_material material) {
    karst_op op = op_on_box(box, mode, material);
    op.load_first = true;
    must_apply(world, op);
}

// Moves the viewer away along x until it sees a voxel at the given level.
static void back_off_to_level(karst_world *world, karst_viewer *viewer, karst_int3 voxel,
                              int32_t level) {
    int32_t distance = 40 << level;
    do {
        settle_at(world, viewer, (karst_int3){voxel.x + distance, voxel.y, voxel.z});
        distance += 16 << level;
    } while (finest_level(world, voxel) < level);
    assert_int_equal(finest_level(world, voxel), level);
}

TEST(a_wall_one_voxel_thick_has_no_hole_at_any_level) {
    const karst_box wall = {{-71, -100, -90}, {-70, 110, 120}};
    karst_world *world = make_world(&karst_empty_generator, around_zero(0));
    apply_anywhere(world, wall, KARST_FILL, KARST_ORE);
    karst_viewer *viewer = add_viewer(world, viewer_desc(int3_splat(0), 2, 11, 2000));
    for (int32_t level = 0; level <= 9; level++) {
        back_off_to_level(world, viewer, (karst_int3){-71, 0, 0}, level);
        FOR_EACH_IN_BOX (at, wall) {
            assert_true(seen_at(world, at) == KARST_ORE);
        }
        assert_int_equal(seen_at(world, (karst_int3){-71 - (4 << level), 0, 0}), KARST_AIR);
    }
    karst_world_destroy(world);
}

TEST(far_edits_and_their_undoing_show_without_the_viewer_moving) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(0));
    karst_viewer *viewer = add_viewer(world, viewer_desc(int3_splat(0), 2, 11, 2000));
    for (int32_t level = 1; level <= 8; level++) {
        back_off_to_level(world, viewer, int3_splat(0), level);
        // A cell stays solid while one voxel under it is.
        karst_box cell = box_cube(int3_splat(0), 1 << level);
        apply_anywhere(world, cell, KARST_CARVE, KARST_AIR);
        assert_ok(karst_world_load_wanted(world, NULL));
        assert_int_equal(finest_level(world, cell.min), level);
        assert_int_equal(seen_at(world, cell.min), KARST_AIR);
        assert_int_equal(seen_at(world, cell.max), KARST_ROCK);

        apply_anywhere(world, box_cube(int3_splat(1), 1), KARST_FILL, KARST_ROCK);
        assert_ok(karst_world_load_wanted(world, NULL));
        assert_int_equal(seen_at(world, cell.min), KARST_ROCK);
    }
    karst_world_destroy(world);
}

TEST(an_edit_shows_even_if_it_fell_off_the_feed_and_was_unloaded) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(0));
    const karst_box tower = box_cube((karst_int3){2000, 0, 0}, 3);
    settle_at(world, add_viewer(world, viewer_desc(int3_splat(0), 2, 4, 60)), int3_splat(0));
    apply_anywhere(world, tower, KARST_FILL, KARST_ROCK);
    assert_ok(karst_world_unload(world, tower));
    for (int i = 0; i < 2 * FEED_CAPACITY; i++) {
        apply_anywhere(world, around_zero(1), KARST_REPLACE, (karst_material)(1 + i % 2));
    }
    assert_ok(karst_world_load_wanted(world, NULL));
    assert_int_equal(seen_at(world, tower.min), KARST_ROCK);
    karst_world_destroy(world);
}

typedef struct spy {
    int32_t farthest_full_detail; // In chunks along x.
    int coarse_fills;
} spy;

// A floor one voxel thick, which this generator leaves out of its coarse levels.
static karst_result fill_thin_floor(const karst_generate_request *request, karst_writer *writer) {
    spy *seen = request->state;
    if (request->level != 0) {
        seen->coarse_fills++;
        return KARST_OK;
    }
    seen->farthest_full_detail = MAX(seen->farthest_full_detail, request->cells.min.x / 64);
    karst_layer floor = {mask_of_box((karst_box){{0, 3, 0}, {8, 4, 8}}), KARST_ROCK};
    for (uint32_t brick = 0; request->cells.min.y == 0 && brick < CHUNK_BRICKS; brick++) {
        karst_write_layers(writer, brick, &floor, place_at(brick).y == 0);
    }
    return KARST_OK;
}

TEST(mips_come_from_full_detail_and_far_shells_never_do) {
    spy seen = {0};
    karst_generator generator = karst_empty_generator;
    generator.user = &seen;
    generator.is_uniform = NULL;
    generator.fill = fill_thin_floor;
    karst_world *world = make_world(&generator, around_zero(0));
    settle_at(world, add_viewer(world, viewer_desc(int3_splat(0), 2, 11, 300)), int3_splat(0));
    assert_in_range(seen.farthest_full_detail, 11, 11 + 4);
    assert_true(seen.coarse_fills > 100);
    for (int32_t x = 0; x <= 11 * 64; x++) {
        assert_int_equal(seen_at(world, (karst_int3){x, 3, 0}), KARST_ROCK);
    }
    const karst_int3 rim = {11 * 64 - 1, 3, 0};
    assert_int_equal(chunk_get(chunk_over(world, rim, 3), int3_shift_down(rim, 3)), KARST_ROCK);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wall_one_voxel_thick_has_no_hole_at_any_level),
        cmocka_unit_test(far_edits_and_their_undoing_show_without_the_viewer_moving),
        cmocka_unit_test(an_edit_shows_even_if_it_fell_off_the_feed_and_was_unloaded),
        cmocka_unit_test(mips_come_from_full_detail_and_far_shells_never_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
