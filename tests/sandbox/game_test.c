// The sandbox's rules: strokes, undo, and ticks that do not depend on what is loaded.
#include "sandbox/brush.h"
#include "sandbox/geometry.h"
#include "sandbox/playthrough.h"
#include "sandbox/stamp.h"
#include "support/prefabs.h"

#include <math.h>
#include <string.h>

static game start(const karst_generator *generator, karst_box loaded, karst_point eye,
                  float pitch) {
    game play = {0};
    assert_int_equal(game_start(&play, make_world(generator, loaded)), STATUS_OK);
    assert_int_equal(game_place(&play, eye, 0, pitch, true), STATUS_OK);
    return play;
}

static void stop(game *play) {
    karst_world *world = play->world;
    game_stop(play);
    karst_world_destroy(world);
}

// Flying 60 voxels in front of a wall whose face is at z = -60.
static game face_a_wall(void) {
    game play = start(&karst_empty_generator, around_zero(256), karst_voxel_centre(0, 0, 0), 0);
    must_apply(play.world,
               op_on_box((karst_box){{-200, -50, -120}, {200, 50, -60}}, KARST_FILL, KARST_ROCK));
    return play;
}

static void tick(game *play, command order) {
    game_tick(play, &order);
    assert_string_equal(play->message, "");
}

static karst_material voxel_of(const game *play, int32_t x, int32_t y, int32_t z) {
    karst_material material;
    assert_ok(karst_world_get(play->world, (karst_int3){x, y, z}, &material));
    return material;
}

TEST(the_sine_is_within_a_step_of_the_true_one) {
    for (int32_t angle = -FULL_TURN; angle <= FULL_TURN; angle++) {
        assert_true(fabs(sine(angle) - UNIT * sin(angle * 2 * M_PI / FULL_TURN)) < 1.1);
    }
}

TEST(a_tool_that_does_nothing_says_why) {
    game play = face_a_wall();
    tick(&play, (command){.tool = TOOL_PAINT});
    assert_string_equal(brush_advice(&play, TOOL_PAINT), "");
    tick(&play, (command){.tilt = QUARTER_TURN});
    assert_string_equal(brush_advice(&play, TOOL_NONE), "");
    tick(&play, (command){.tool = TOOL_DIG});
    assert_string_equal(brush_advice(&play, TOOL_DIG), "Out of reach");

    assert_int_equal(game_place(&play, karst_voxel_centre(0, 0, -55), 0, 0, true), STATUS_OK);
    tick(&play, (command){.tool = TOOL_FILL});
    assert_non_null(strstr(brush_advice(&play, TOOL_FILL), "Too near"));

    assert_int_equal(game_place(&play, karst_voxel_centre(0, 0, -90), 0, 0, true), STATUS_OK);
    assert_non_null(strstr(brush_advice(&play, TOOL_NONE), "buried"));
    tick(&play, (command){.tool = TOOL_DIG});
    assert_string_equal(brush_advice(&play, TOOL_DIG), "");
    stop(&play);
}

TEST(a_flick_across_a_wall_leaves_no_gap_and_is_one_undo) {
    for (uint32_t variant = 0; variant < 3 * SHAPE_COUNT; variant++) {
        game play = face_a_wall();
        play.player.shape = variant % SHAPE_COUNT;
        play.player.radius_step = 4 + 6 * (variant / SHAPE_COUNT);
        uint64_t before = karst_world_hash(play.world);
        tick(&play, (command){.turn = -FULL_TURN / 8, .tool = TOOL_DIG});
        tick(&play, (command){.turn = FULL_TURN / 8, .tool = TOOL_DIG});
        tick(&play, (command){.turn = FULL_TURN / 8, .tool = TOOL_DIG});
        tick(&play, (command){0});
        for (int32_t x = -59; x <= 59; x++) {
            assert_int_equal(voxel_of(&play, x, 0, -61), KARST_AIR);
        }
        uint64_t after = karst_world_hash(play.world);
        tick(&play, (command){.action = ACTION_UNDO});
        assert_int_equal(karst_world_hash(play.world), before);
        assert_int_equal(play.player.tally[0].mined, 0);
        tick(&play, (command){.action = ACTION_REDO});
        assert_int_equal(karst_world_hash(play.world), after);
        stop(&play);
    }
}

TEST(one_touch_mines_a_half_ball_and_the_tally_says_so) {
    game play = face_a_wall();
    tick(&play, (command){.tool = TOOL_DIG});
    assert_int_equal(play.player.tally[0].material, KARST_ROCK);
    assert_int_equal(play.player.tally[0].mined, (4169 + 317) / 2); // A ball, and its middle disc.
    stop(&play);
}

TEST(a_stamp_lands_against_the_wall_where_its_preview_was_however_it_is_turned) {
    game play = face_a_wall();
    uint64_t random = 1, bare = karst_world_hash(play.world);
    karst_prefab *prefab = random_prefab(&random, (karst_box){{90, -7, 3}, {99, -2, 15}}, 3, NULL);
    assert_ok(stamp_offer(&play, prefab));
    karst_prefab_release(prefab);
    tick(&play, (command){.action = ACTION_RECEIVE});
    uint32_t seen = 0;
    for (int turn = 0; turn < KARST_ROTATIONS; turn++) {
        tick(&play, (command){.action = turn % 4 ? ACTION_NEXT_SLOT : ACTION_SHAPE});
        seen |= 1U << play.player.rotation;
        karst_ray ray = brush_sight(&play);
        karst_hit hit = brush_cast(&play);
        karst_box shown;
        assert_ok(
            karst_placement_bounds(play.prefab, stamp_aim(&play, &ray, &hit).placement, &shown));
        tick(&play, (command){.tool = TOOL_FILL});
        tick(&play, (command){.tool = TOOL_FILL}); // One press makes one stamp.
        assert_same_box(karst_report_bounds(play.report), shown);
        assert_int_equal(shown.min.z, -60);
        assert_true(abs(shown.min.x + shown.max.x) <= 1 && abs(shown.min.y + shown.max.y) <= 1);
        tick(&play, (command){.action = ACTION_UNDO});
        assert_int_equal(karst_world_hash(play.world), bare);
    }
    assert_int_equal(seen, (1U << KARST_ROTATIONS) - 1);
    stop(&play);
}

TEST(a_copied_hollow_is_stamped_only_with_its_air) {
    game play = face_a_wall();
    must_apply(play.world,
               op_on_box((karst_box){{2, 2, -66}, {5, 5, -63}}, KARST_CARVE, KARST_AIR));
    tick(&play, (command){.action = ACTION_COPY});
    tick(&play, (command){.turn = FULL_TURN / 8, .action = ACTION_STAMP});
    assert_int_equal(karst_report_removed(play.report, KARST_ROCK), 0);
    tick(&play, (command){.tool = TOOL_PAINT});
    tick(&play, (command){.tool = TOOL_FILL});
    assert_int_equal(karst_report_removed(play.report, KARST_ROCK), 27);
    assert_int_equal(karst_report_added(play.report, KARST_ROCK), 0);
    stop(&play);
}

TEST(a_post_that_is_copied_by_its_top_is_stamped_on_the_ground) {
    game play = start(&karst_empty_generator, around_zero(128), karst_voxel_centre(0, 40, 0), -90);
    karst_box floor = {{-30, -30, -90}, {30, 0, 30}}, post = {{0, 0, 0}, {1, 6, 1}};
    must_apply(play.world, op_on_box(floor, KARST_FILL, KARST_ROCK));
    must_apply(play.world, op_on_box(post, KARST_FILL, KARST_ORE));
    tick(&play, (command){.action = ACTION_COPY});
    tick(&play, (command){.tilt = FULL_TURN / 8, .action = ACTION_STAMP});
    karst_box changed = karst_report_bounds(play.report);
    assert_true(changed.min.y == 0 && changed.max.y == 6 && box_volume(changed) == 6);
    stop(&play);
}

TEST(a_flick_that_flattens_levels_the_floor_at_the_height_where_it_began) {
    game play = start(&karst_empty_generator, around_zero(256), karst_voxel_centre(0, 99, 0), -90);
    karst_box floor = {{-30, -30, -250}, {30, 0, 30}}, bump = {{-1, 0, -100}, {1, 3, -98}};
    must_apply(play.world, op_on_box(floor, KARST_FILL, KARST_ROCK));
    must_apply(play.world, op_on_box(bump, KARST_FILL, KARST_ROCK));
    play.player.kit = KIT_MOULD;
    tick(&play, (command){.tool = TOOL_FILL});
    tick(&play, (command){.tilt = FULL_TURN * 67 / 360, .tool = TOOL_FILL});
    assert_int_equal(play.player.tally[0].mined, 2 * 3 * 2);
    assert_int_equal(voxel_of(&play, 0, 0, -99), KARST_AIR);
    stop(&play);
}

TEST(filling_stops_short_of_the_eye) {
    game play = face_a_wall();
    for (int i = 0; i < 5 * TICK_RATE; i++) {
        tick(&play, (command){.tool = TOOL_FILL});
    }
    assert_int_equal(voxel_of(&play, 0, 0, -20), KARST_ROCK);
    assert_int_equal(voxel_of(&play, 0, 0, -2), KARST_AIR);
    stop(&play);
}

TEST(what_built_the_scene_cannot_be_undone) {
    game play = face_a_wall();
    play.player.undo_floor = 1;
    game_tick(&play, &(command){.action = ACTION_UNDO});
    assert_string_equal(play.message, "Nothing to undo");
    assert_int_equal(voxel_of(&play, 0, 0, -61), KARST_ROCK);
    stop(&play);
}

// Any bytes make a command, as they may in a file.
static command random_command(uint64_t *seed) {
    uint64_t bits[2];
    bits[0] = random_next(seed);
    bits[1] = random_next(seed);
    command order;
    memcpy(&order, bits, sizeof order);
    order.turn /= 64;
    order.tilt /= 128;
    order.tool %= 7;
    order.action %= 40;
    return order;
}

TEST(a_tick_has_a_pinned_hash_whatever_is_loaded) {
    uint64_t seed = 1;
    karst_point eye = karst_voxel_centre(-259, 242, 188);
    game loaded = start(&karst_cave_generator, box_cube((karst_int3){-450, 50, 0}, 384), eye, 0);
    game bare = start(&karst_cave_generator, box_cube(int3_splat(0), 1), eye, 0);
    uint32_t walked = 0;
    for (int spell = 0; spell < 80; spell++) {
        command order = random_command(&seed);
        order.action = spell % 8 == 0 ? ACTION_FLY : order.action;
        order.action = spell % 8 == 4 ? ACTION_SHAPE : order.action;
        for (int i = 0; i < 6; i++, order.action = ACTION_NONE) {
            game_tick(&loaded, &order);
            game_tick(&bare, &order);
            assert_ok(karst_world_update(bare.world, 1000)); // With no viewer, it unloads.
            assert_memory_equal(&loaded.player, &bare.player, sizeof(player));
            assert_false(bare.player.body.flags & KARST_CHARACTER_HELD);
            walked += (bare.player.body.flags & KARST_CHARACTER_GROUNDED) != 0;
        }
    }
    assert_true(walked > 0);
    assert_int_equal(karst_world_hash(loaded.world), karst_world_hash(bare.world));
    // Saved play-throughs count on these rules: a change to them needs a new version of those.
    assert_int_equal(karst_world_hash(bare.world), 0x8A54A77B22BBA0A2U);
    stop(&bare);
    stop(&loaded);
}

static void assert_refused(karst_world *world, const char *words) {
    playthrough record;
    tape commands = {0};
    char cause[CAUSE_SIZE];
    assert_false(playthrough_read(&record, world, &commands, cause));
    assert_non_null(strstr(cause, words));
    tape_release(&commands);
}

TEST(any_changed_or_missing_byte_of_a_play_through_is_found) {
    game play = face_a_wall();
    playthrough record;
    assert_ok(playthrough_begin(&record, &play, "wall"));
    for (int i = 0; i < PAGE_TICKS + 10; i++) {
        assert_ok(playthrough_add(&record, &play, &(command){.turn = (int16_t)i}));
    }
    assert_ok(playthrough_store(&record, &play));

    const char *const names[] = {"karst.sandbox.play", "karst.sandbox.play/0",
                                 "karst.sandbox.play/1"};
    for (size_t i = 0; i < LENGTH_OF(names); i++) {
        uint8_t bytes[sizeof record.page];
        size_t size;
        assert_ok(karst_world_get_blob(play.world, names[i], bytes, sizeof bytes, &size));
        for (size_t at = 0; at < size; at++) {
            bytes[at] ^= 0x10;
            assert_ok(karst_world_set_blob(play.world, names[i], bytes, size));
            assert_refused(play.world, i == 0 && at < 8 ? "version" : "damaged");
            bytes[at] ^= 0x10;
        }
        assert_ok(karst_world_set_blob(play.world, names[i], bytes, size - 1));
        assert_refused(play.world, "damaged");
        assert_ok(karst_world_set_blob(play.world, names[i], bytes, size));
    }

    tape commands = {0};
    char cause[CAUSE_SIZE];
    assert_true(playthrough_read(&record, play.world, &commands, cause));
    assert_int_equal(commands.count, PAGE_TICKS + 10);
    assert_int_equal(commands.commands[PAGE_TICKS + 9].turn, PAGE_TICKS + 9);
    assert_true(playthrough_matches(&record, &play));
    tick(&play, (command){0});
    assert_false(playthrough_matches(&record, &play));
    tape_release(&commands);
    stop(&play);
}

TEST(a_saved_player_is_refused_or_safe_to_play) {
    game play = face_a_wall();
    const player sound = play.player;
    int refused = 0;
    for (size_t at = 0; at < sizeof sound; at += 4) {
        for (uint32_t word = INT32_MAX; word != 0; word = word == INT32_MAX ? 1U << 31 : 0) {
            player saved = sound;
            memcpy((char *)&saved + at, &word, sizeof word);
            if (game_restore(&play, &saved)) {
                game_tick(&play, &(command){1, 1, .forward = 1, .tool = TOOL_PAINT});
                game_tick(&play, &(command){.action = ACTION_HOME});
            } else {
                refused++;
            }
        }
    }
    assert_true(refused > 2 * TALLY_ROWS);
    stop(&play);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sine_is_within_a_step_of_the_true_one),
        cmocka_unit_test(a_tool_that_does_nothing_says_why),
        cmocka_unit_test(a_flick_across_a_wall_leaves_no_gap_and_is_one_undo),
        cmocka_unit_test(one_touch_mines_a_half_ball_and_the_tally_says_so),
        cmocka_unit_test(a_stamp_lands_against_the_wall_where_its_preview_was_however_it_is_turned),
        cmocka_unit_test(a_copied_hollow_is_stamped_only_with_its_air),
        cmocka_unit_test(a_post_that_is_copied_by_its_top_is_stamped_on_the_ground),
        cmocka_unit_test(a_flick_that_flattens_levels_the_floor_at_the_height_where_it_began),
        cmocka_unit_test(filling_stops_short_of_the_eye),
        cmocka_unit_test(what_built_the_scene_cannot_be_undone),
        cmocka_unit_test(a_tick_has_a_pinned_hash_whatever_is_loaded),
        cmocka_unit_test(any_changed_or_missing_byte_of_a_play_through_is_found),
        cmocka_unit_test(a_saved_player_is_refused_or_safe_to_play),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
