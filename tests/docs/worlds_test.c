// The manual's code for making, editing, streaming and saving worlds.
#include "docs/harness.h"

#pragma push_macro("check")
#undef check
#include "basics/check.inc"

TEST(a_first_dig_gives_what_its_comments_say) {
#include "basics/create.inc"

#include "basics/dig.inc"
    assert_int_equal(rock, BALL_OF_10);
#include "basics/ask.inc"
    assert_int_equal(hit.material, KARST_ORE);
    assert_true(int3_equal(hit.voxel, (karst_int3){0, 0, -6}));
    assert_int_equal(far, KARST_ERROR_NOT_LOADED);
    karst_report_destroy(report);
    karst_world_destroy(world);
}
#pragma pop_macro("check")

static karst_world *load_world(const karst_world_desc *desc) {
    karst_world *world;
    assert_ok(karst_world_create(desc, &world));
    assert_ok(karst_world_load(world, around_zero(64), NULL));
    return world;
}

TEST(the_readmes_dig_counts_ore) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(1));
    karst_op vein = op_on_box(box_cube((karst_int3){640, 256, 600}, 3), KARST_PAINT, KARST_ORE);
    vein.load_first = true;
    must_apply(world, vein);
    karst_report *report = make_report();
    uint64_t ore = 0;
#include "readme/dig.inc"
    assert_int_equal(ore, 27);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(the_terrain_starts_on_a_grassy_knoll) {
#include "generators/choose.inc"
    assert_ptr_equal(desc.generator, karst_find_generator("terrain"));
    karst_world *world = load_world(&desc);
    assert_int_equal(voxel_at(world, 0, 0, 0), KARST_AIR);
    assert_in_range(voxel_at(world, 0, -1, 0), KARST_GRASS, KARST_MEADOW);
    karst_world_destroy(world);
}

TEST(the_height_maps_parameters_are_its_defaults) {
    karst_world_desc desc = karst_world_defaults();
    desc.seed = 1;
#include "generators/heightmap.inc"
    karst_world *world = load_world(&desc);
    karst_world *usual = make_world(desc.generator, around_zero(64));
    assert_int_equal(hash_of(world, around_zero(64)), hash_of(usual, around_zero(64)));
    karst_world_destroy(usual);
    karst_world_destroy(world);
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "generators/plain.inc"
#pragma GCC diagnostic pop

TEST(the_plain_is_clay_under_zero) {
    karst_world *world = make_world(&plain, around_zero(64));
    karst_material clay;
    assert_ok(karst_world_find_material(world, "clay", &clay));
    assert_int_equal(voxel_at(world, 5, -1, -5), clay);
    assert_int_equal(voxel_at(world, 5, 0, -5), KARST_AIR);
    karst_world_destroy(world);
}

TEST(a_sample_of_noise_is_the_same_alone_and_in_a_grid) {
#include "noise/ridges.inc"
    assert_memory_equal(&first, &heights[0], sizeof first);
    assert_true(first != heights[COUNT_OF(heights) - 1]);
}

TEST(a_built_field_generates_a_ball_with_a_bore) {
#include "fields/build.inc"
    karst_world *world = load_world(&desc);
    assert_int_equal(voxel_at(world, 0, 10, 0), KARST_AIR);
    assert_int_equal(voxel_at(world, 15, 0, 0), KARST_ROCK);
    assert_int_equal(voxel_at(world, 21, 0, 0), KARST_AIR);
    karst_world_destroy(world);
    karst_field_release(field);
}

TEST(a_smooth_world_is_smooth) {
#include "smooth/choose.inc"
    karst_world *world = load_world(&desc);
    assert_true(karst_world_is_smooth(world));
    karst_world_destroy(world);
}

// The rock that an op would remove from a floor with a pole on it.
static uint64_t rock_removed_by(karst_op op) {
    karst_world *world = make_floor();
    must_apply(world, op_on_box((karst_box){{0, 0, 0}, {1, 5, 1}}, KARST_FILL, KARST_ROCK));
    karst_report *report = make_report();
    assert_ok(karst_world_dry_run(world, &op, report));
    uint64_t removed = karst_report_removed(report, KARST_ROCK);
    karst_report_destroy(report);
    karst_world_destroy(world);
    return removed;
}

TEST(the_moulds_round_a_seam_wear_a_pole_and_level_it) {
    karst_point centre = karst_voxel_corner(0, 0, 0);
#include "smooth/moulds.inc"
    assert_true(rock_removed_by(dent) > rock_removed_by(ball));
    assert_in_range(rock_removed_by(wear), 1, 5);
    assert_int_equal(rock_removed_by(road), 5);
}

TEST(a_unit_of_an_ops_field_is_twelve_voxels) {
    karst_field *field = make_field("box(1, 1, 1)");
    karst_point centre = karst_voxel_corner(0, -30, 0);
#include "smooth/field.inc"
    assert_int_equal(rock_removed_by(op), 24 * 24 * 24);
    karst_field_release(field);
}

// Writes "castle.vox": a wall of three voxels along x.
static void write_castle(void) {
    karst_world *world = make_floor();
    karst_prefab *wall;
    karst_int3 first = {0, -1, 0};
    assert_ok(karst_world_copy(world, (karst_box){first, {3, 0, 1}}, first, &wall));
    assert_ok(karst_vox_save("castle.vox", wall, NULL));
    karst_prefab_release(wall);
    karst_world_destroy(world);
}

TEST(a_castle_is_stamped_with_a_quarter_turn) {
    write_castle();
    karst_world *world = make_world(&karst_empty_generator, around_zero(1));
    karst_report *report = make_report();
#include "models/stamp.inc"
    karst_box stamped = karst_report_bounds(report), turned = {{100, 0, -43}, {101, 1, -40}};
    assert_memory_equal(&stamped, &turned, sizeof turned);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

static uint64_t played_hash;

static void play(karst_world *world) {
    karst_op dig = op_on_box(around_zero(20), KARST_REPLACE, KARST_ORE);
    dig.load_first = true;
    must_apply(world, dig);
    played_hash = karst_world_hash(world);
}

TEST(an_opened_world_keeps_what_was_played) {
    (void)remove("mine.karst");
#include "saving/open.inc"
    assert_ok(karst_world_open("mine.karst", KARST_OPEN_EXISTING, NULL, &world));
    assert_int_not_equal(played_hash, 0);
    assert_int_equal(karst_world_hash(world), played_hash);
    karst_world_destroy(world);
}

TEST(one_undo_takes_back_both_digs) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    karst_report *report = make_report();
    karst_op dig = karst_carve_sphere(karst_voxel_centre(-20, 0, 0), KARST_VOXELS(10));
    karst_op dig_on = karst_carve_sphere(karst_voxel_centre(20, 0, 0), KARST_VOXELS(10));
#include "saving/undo.inc"
    assert_int_equal(karst_report_added(report, KARST_ROCK), 2 * BALL_OF_10);
    assert_int_equal(karst_world_hash(world), 0);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

static int steps;

static void step_the_player(void) {
    steps++;
}

TEST(a_player_steps_once_the_ground_has_streamed_in) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(1));
    karst_point spawn = karst_voxel_centre(5000, 0, 0), eye = spawn;
    karst_box around_the_player = box_cube((karst_int3){4990, -10, -10}, 20);
    const float facing[3] = {0, 0, -1};
#include "streaming/viewer.inc"
    for (int frame = 0; frame < 100000 && steps == 0; frame++) {
#include "streaming/frame.inc"
    }
    assert_int_equal(steps, 1);
    assert_int_equal(voxel_at(world, 5000, 0, 0), KARST_ROCK);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_first_dig_gives_what_its_comments_say),
        cmocka_unit_test(the_readmes_dig_counts_ore),
        cmocka_unit_test(the_terrain_starts_on_a_grassy_knoll),
        cmocka_unit_test(the_height_maps_parameters_are_its_defaults),
        cmocka_unit_test(the_plain_is_clay_under_zero),
        cmocka_unit_test(a_sample_of_noise_is_the_same_alone_and_in_a_grid),
        cmocka_unit_test(a_built_field_generates_a_ball_with_a_bore),
        cmocka_unit_test(a_smooth_world_is_smooth),
        cmocka_unit_test(the_moulds_round_a_seam_wear_a_pole_and_level_it),
        cmocka_unit_test(a_unit_of_an_ops_field_is_twelve_voxels),
        cmocka_unit_test(a_castle_is_stamped_with_a_quarter_turn),
        cmocka_unit_test(an_opened_world_keeps_what_was_played),
        cmocka_unit_test(one_undo_takes_back_both_digs),
        cmocka_unit_test(a_player_steps_once_the_ground_has_streamed_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
