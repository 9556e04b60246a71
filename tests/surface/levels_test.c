// The mesh cache's levels of detail, on an island whose whole surface is in view and so is closed.
#include "screen.h"

#include <karst/detail.h>

typedef struct flight {
    karst_world *world;
    karst_viewer *viewer;
    screen view;
} flight;

static const karst_int3 start = {-912, 20, -150};

static flight take_off(karst_surface_desc desc, bool is_smooth) {
    flight trip = {.world = make_island((karst_int3){960, 64, 192}, is_smooth, 0, NULL)};
    trip.viewer = add_viewer(trip.world, viewer_desc(start, 1, 3, 64));
    trip.view = screen_open(trip.world, desc);
    screen_settle(&trip.view);
    return trip;
}

static void land(flight *trip) {
    screen_close(&trip->view);
    karst_world_destroy(trip->world);
}

// Returns a bit for each level that is shown.
static uint32_t check_cover(const screen *view) {
    uint32_t levels = 0;
    for (size_t i = 0; i < view->count; i++) {
        karst_chunk_key a = view->sprites[i].mesh->chunk;
        levels |= 1U << a.level;
        for (size_t k = 0; k < i; k++) {
            karst_chunk_key b = view->sprites[k].mesh->chunk;
            karst_box reach = box_grow(chunk_key_voxels(a), abs(a.level - b.level) > 1);
            assert_true(a.level == b.level ||
                        box_is_empty(box_intersection(reach, chunk_key_voxels(b))));
        }
    }
    return levels;
}

// Flies and digs with so little time that most swaps take several frames.
static void check_no_frame_has_a_hole(karst_surface_desc desc, bool is_smooth) {
    flight trip = take_off(desc, is_smooth);
    assert_int_equal(check_cover(&trip.view) & 15, 15);
    assert_int_equal(trip.view.sums.rim, 0);
    uint64_t random = 1;
    size_t removals = 0;
    for (karst_int3 at = start; at.x < -700; at = int3_add(at, (karst_int3){25, -3, 15})) {
        assert_ok(karst_viewer_move(trip.viewer, centre_of(at), NULL));
        for (int frame = 0; frame < 20 || !screen_stats(&trip.view).is_settled; frame++) {
            if (frame == 0 || frame == 15) {
                karst_op op = karst_carve_sphere(
                    random_point(&random, box_move((karst_box){{-40, -30, -40}, {260, 0, 40}}, at)),
                    KARST_VOXELS(14));
                op.load_first = true;
                must_apply(trip.world, op);
            }
            screen_frame(&trip.view, frame % 8 == 7 ? 1000 : 0);
            assert_int_equal(trip.view.sums.rim, 0);
            removals += trip.view.events[KARST_SURFACE_REMOVE];
        }
        check_cover(&trip.view);
    }
    assert_true(removals > 100);
    land(&trip);
}

TEST(smooth_levels_have_no_open_edge_in_any_frame) {
    check_no_frame_has_a_hole(surface_desc(KARST_MESHER_MARCHING_CUBES), true);
}

TEST(smooth_levels_of_a_blocky_world_have_none_either) {
    check_no_frame_has_a_hole(surface_desc(KARST_MESHER_MARCHING_CUBES), false);
}

TEST(blocky_levels_have_no_gap_in_any_frame) {
    check_no_frame_has_a_hole(surface_desc(KARST_MESHER_GREEDY), false);
}

static size_t shown_transitions(const screen *view) {
    size_t count = 0;
    for (size_t i = 0; i < view->count; i++) {
        count += view->sprites[i].mesh->transition != KARST_FACE_NONE;
    }
    return count;
}

TEST(a_buried_blocky_seam_shows_nothing_until_a_dig_opens_it) {
    karst_world *world = make_island(int3_splat(128), false, 0, NULL);
    const karst_box all = around_zero(128);
    assert_ok(karst_world_load(world, all, NULL));
    must_apply(world, op_on_box(all, KARST_FILL, KARST_ROCK));
    add_viewer(world, viewer_desc((karst_int3){-120, 0, 0}, 1, 16, 16));
    screen view = screen_open(world, surface_desc(KARST_MESHER_GREEDY));
    screen_settle(&view);
    assert_int_equal(check_cover(&view), 3);
    assert_int_equal(shown_transitions(&view), 0);

    // The coarse level loses a tunnel so thin, and so must close it: one coarse side, and four
    // fine.
    const karst_box tunnel = {{-120, 9, 9}, {120, 10, 10}};
    for (int turn = 0; turn < 4; turn++) {
        bool digs = turn % 2 == 0;
        must_apply(world,
                   op_on_box(tunnel, digs ? KARST_CARVE : KARST_FILL, digs ? 0 : KARST_ROCK));
        screen_settle(&view);
        assert_int_equal(shown_transitions(&view), digs ? 5 : 0);
        assert_int_equal(view.sums.rim, 0);
    }
    screen_close(&view);
    karst_world_destroy(world);
}

TEST(without_transitions_the_same_sums_find_cracks) {
    const karst_mesher meshers[] = {KARST_MESHER_GREEDY, KARST_MESHER_MARCHING_CUBES};
    for (size_t i = 0; i < COUNT_OF(meshers); i++) {
        karst_surface_desc desc = surface_desc(meshers[i]);
        desc.transitions = false;
        flight trip = take_off(desc, i == 1);
        assert_int_not_equal(trip.view.sums.rim, 0);
        land(&trip);
    }
}

TEST(a_change_of_level_meshes_no_body_but_the_new_ones) {
    flight trip = take_off(surface_desc(KARST_MESHER_MARCHING_CUBES), true);
    karst_surface_stats before = screen_stats(&trip.view);
    // A region splits the one chunk of level 1 that holds it, whose neighbours are all fine enough.
    const karst_box region = box_cube((karst_int3){-712, 0, -20}, 1);
    for (size_t i = 0; i < trip.view.count; i++) {
        const karst_surface_mesh *mesh = trip.view.sprites[i].mesh;
        assert_true(!box_covers(mesh->box, region) || mesh->chunk.level == 1);
    }
    assert_ok(karst_surface_set_regions(trip.view.surface, &region, 1));
    size_t reseams = 0;
    do {
        screen_frame(&trip.view, AMPLE_MICROSECONDS);
        reseams += trip.view.events[KARST_SURFACE_RESEAM];
    } while (!screen_stats(&trip.view).is_settled);
    karst_surface_stats after = screen_stats(&trip.view);
    assert_in_range(after.meshed_cells - before.meshed_cells, 1, 8 * 64 * 64 * 64);
    assert_in_range(after.meshed_transitions - before.meshed_transitions, 1, 6);
    assert_true(reseams > 0);
    assert_int_equal(trip.view.sums.rim, 0);
    land(&trip);
}

TEST(morph_targets_follow_edits_and_are_closed_where_all_of_a_level_has_them) {
    karst_surface_desc desc = surface_desc(KARST_MESHER_MARCHING_CUBES);
    desc.attributes |= KARST_VERTEX_MORPH;
    karst_world *world = make_island(int3_splat(64), true, 0, NULL);
    add_viewer(world, viewer_desc(int3_splat(0), 4, 8, 64));
    screen view = screen_open(world, desc);
    screen_settle(&view);
    must_apply(world, karst_carve_sphere(karst_voxel_centre(3, -20, 30), KARST_VOXELS(15)));
    screen_settle(&view);
    assert_int_equal(check_cover(&view), 1);
    assert_int_equal(view.sums.morphed_rim, 0);
    const karst_surface_mesh *mesh = view.sprites[0].mesh;
    assert_memory_not_equal(mesh->morph_targets, mesh->triangles->positions,
                            mesh->triangles->vertex_count * 3 * sizeof(float));
    screen fresh = screen_open(world, desc);
    screen_settle(&fresh);
    assert_int_equal(view.sums.content, fresh.sums.content);
    screen_close(&fresh);
    screen_close(&view);
    karst_world_destroy(world);
}

static int32_t level_shown_at(const screen *view, karst_int3 voxel) {
    for (size_t i = 0; i < view->count; i++) {
        if (box_holds(view->sprites[i].mesh->box, voxel)) {
            return view->sprites[i].mesh->chunk.level;
        }
    }
    return -1;
}

TEST(a_thin_spire_is_refined_from_further_away_than_plain_ground) {
    const karst_int3 spire = {161, 50, 33};
    const karst_int3 plain = {-161, -1, 33};
    karst_world *world = make_island((karst_int3){256, 64, 64}, true, 0, NULL);
    const karst_box all = {{-256, -64, -64}, {256, 64, 64}};
    assert_ok(karst_world_load(world, all, NULL));
    must_apply(world,
               op_on_box((karst_box){{-300, -99, -99}, {300, 99, 99}}, KARST_FILL, KARST_ROCK));
    must_apply(world, op_on_box((karst_box){{-300, 0, -99}, {300, 99, 99}}, KARST_CARVE, 0));
    karst_op op = karst_carve_capsule(karst_voxel_centre(spire.x, 0, spire.z), centre_of(spire),
                                      KARST_VOXELS(0.8));
    must_apply(world, karst_with_mode(op, KARST_FILL, KARST_ROCK));
    add_viewer(world, viewer_desc(int3_splat(0), 2, 16, 16));
    for (int by_content = 0; by_content < 2; by_content++) {
        karst_surface_desc desc = surface_desc(KARST_MESHER_MARCHING_CUBES);
        desc.detail_bar = by_content ? KARST_DETAIL_BAR : 0;
        screen view = screen_open(world, desc);
        screen_settle(&view);
        assert_int_equal(level_shown_at(&view, spire), by_content ? 0 : -1); // Level 1 loses it.
        assert_int_equal(level_shown_at(&view, plain), 1);
        assert_int_equal(view.sums.rim, 0);
        screen_close(&view);
    }
    karst_world_destroy(world);
}

TEST(a_jump_is_not_ready_until_the_new_place_is_shown_in_full_detail) {
    flight trip = take_off(surface_desc(KARST_MESHER_GREEDY), false);
    karst_int3 there = {450, -40, 150};
    karst_box around = box_move(around_zero(8), there);
    assert_ok(karst_world_load(trip.world, around, NULL));
    must_apply(trip.world, op_on_box(around, KARST_CARVE, 0));
    settle_at(trip.world, trip.viewer, there);
    size_t frames = 0;
    for (; !karst_world_is_ready(trip.world, around); frames++) {
        screen_frame(&trip.view, 100);
    }
    assert_true(frames > 0);
    size_t detailed = 0;
    for (size_t i = 0; i < trip.view.count; i++) {
        const sprite *own = &trip.view.sprites[i];
        if (own->is_shown && !box_is_empty(box_intersection(own->mesh->box, around))) {
            assert_int_equal(own->mesh->chunk.level, 0);
            detailed++;
        }
    }
    assert_true(detailed > 0);
    screen_settle(&trip.view);
    assert_int_equal(trip.view.sums.rim, 0);

    karst_viewer_destroy(trip.viewer);
    assert_ok(karst_world_unload(trip.world, around));
    screen_settle(&trip.view);
    assert_int_equal(trip.view.count, 0);
    assert_int_equal(stats_of(trip.world).resident_chunks, 0);
    land(&trip);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(smooth_levels_have_no_open_edge_in_any_frame),
        cmocka_unit_test(smooth_levels_of_a_blocky_world_have_none_either),
        cmocka_unit_test(blocky_levels_have_no_gap_in_any_frame),
        cmocka_unit_test(a_buried_blocky_seam_shows_nothing_until_a_dig_opens_it),
        cmocka_unit_test(without_transitions_the_same_sums_find_cracks),
        cmocka_unit_test(a_change_of_level_meshes_no_body_but_the_new_ones),
        cmocka_unit_test(morph_targets_follow_edits_and_are_closed_where_all_of_a_level_has_them),
        cmocka_unit_test(a_thin_spire_is_refined_from_further_away_than_plain_ground),
        cmocka_unit_test(a_jump_is_not_ready_until_the_new_place_is_shown_in_full_detail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
